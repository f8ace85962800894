/* What a feed has in place of sources under `attach`: it shows one of a monitor's feeds, as the
 * store has it. */
#pragma once

#include "feed.h"
#include "feedtop/store/alerts.h"
#include "feedtop/store/rows.h"
#include "feedtop/store/windows.h"

/* Windows on their way into the panes. */
struct staged_windows {
    ARRAY(struct staged_device) devices;

    bool slides;         /* in the edition that is being read */
    uint64_t before_row; /* those that began with a later row are left to the log */
};

struct mirror {
    struct store *store;
    struct store_pulse pulse;
    bool was_killed;
    atomic_bool is_outdated; /* the monitor has other feeds or editions by now */
    timestamp poll_at;       /* on the steady clock */
    struct editions editions;

    struct arena arena; /* of these three */
    struct feed_standing standing;
    struct notes notes;
    struct relayed_rules rules;

    struct arena alerts_arena;
    struct stored_alerts firing;
    struct names mutes;

    uint64_t applied; /* the number of the last row that it has */
    struct batch batch;
    struct row_numbers numbers;
    struct column_list fresh_rows;

    /* The history from before `recent_from` is read in slices, finely near the `focus`. */
    timestamp recent_from, focus;
    struct window_ranges ranges;
    size_t ranges_read;
    struct staged_windows older;
};

bool mirror_open(struct feed *feed, struct error *error);
enum feed_step mirror_step(struct feed *feed, struct error *error);
/* The moment that is on screen, or TIME_NEVER. */
void mirror_look_at(struct feed *feed, timestamp moment);
void mirror_free(struct mirror *mirror);

/* These are the parts of a step. */
uint32_t mirror_device(struct feed *feed, struct slice key);
/* The latest windows, and the rows that have been logged since. */
void mirror_read_recent(struct feed *feed);
void mirror_plan_older(struct feed *feed);
/* They are put in place once it has them all. */
void mirror_read_older(struct feed *feed, timestamp deadline);
void staged_windows_free(struct staged_windows *staged);
void mirror_read_alerts(struct feed *feed);

/* Asks the monitor for what has just been acknowledged or muted here. If that fails, it is taken
 * back. */
bool mirror_send_wishes(struct feed *feed, struct error *error);

enum feed_state mirror_state(const struct mirror *mirror);
void mirror_describe_inference(const struct feed *feed, struct view *view);
void mirror_describe_facts(const struct feed *feed, struct view *view);
/* Gives `parsed` a block's rows, and a line of `text` for each. */
void mirror_recall_block(struct feed *feed, int64_t id, struct parsed *parsed, struct buffer *text);
void mirror_print_names(const struct feed *feed, struct buffer *out);
