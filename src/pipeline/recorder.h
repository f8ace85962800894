/* Writes one feed's history to the store: its windows, its alerts with the rows around them, and
 * its latest rows. */
#pragma once

#include "feedtop/data/alert_event.h"
#include "feedtop/profile/profile.h"
#include "feedtop/store/feeds.h"

struct recorded_feed {
    struct store *store;
    const char *name;
    const struct schema *schema;
    struct window_spec window, natural_window;
};

/* It begins an edition with its first row, unless it has been loaded. */
struct recorder *recorder_new(struct recorded_feed feed);
/* Each has just been added to the windows. */
void recorder_take_rows(struct recorder *recorder, struct rows rows);
/* `as_of` is the number of rows that the windows had when this one closed. */
void recorder_take_window(struct recorder *recorder, struct slice key, const struct window *window,
                          uint64_t as_of, const struct figures *figures);
void recorder_take_alert(struct recorder *recorder, struct slice key,
                         const struct alert_event *event);

/*
 * Brings the store up to date for those who are attached. Rows go to a log. The open windows are
 * written only now and then, so that the log can be cut, and whenever rows come too fast for it.
 */
void recorder_publish(struct recorder *recorder, const struct profile *windows,
                      const struct names *devices);
/* The same with the open windows, as part of a checkpoint. */
void recorder_save(struct recorder *recorder, const struct profile *windows,
                   const struct names *devices, bool is_replayed);
void recorder_transfer(struct recorder *recorder, struct profile *windows, struct codec *codec);
/* Takes back all that it wrote, unless that was saved. */
void recorder_undo(struct recorder *recorder);
void recorder_free(struct recorder *recorder);
