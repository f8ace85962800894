/* Each device's tumbling windows: when they close, how late rows revise them, and what is kept. */
#pragma once

#include "feedtop/base/sharing.h"
#include "feedtop/data/window_spec.h"
#include "feedtop/profile/summary.h"

struct window {
    struct period period; /* where time does not cut it, from its first row to its last */
    struct summary summary;
    uint64_t first_row; /* in the feed, from 1 */
    uint32_t revision;
    bool is_open, was_closed;
    bool is_partial; /* earlier rows of it were reported and forgotten */
};

struct profile_policy {
    size_t whole_windows; /* closed ones that keep their estimates */
    size_t kept_windows;  /* closed ones that are kept at all */
    bool rolls_up;        /* past that, merge old ones instead of forgetting them */
};

struct window_listener {
    /* If the window is not kept, the listener may take its summary and leave an empty one. */
    void (*on_close)(void *context, uint32_t device, struct window *window, bool is_kept);
    void *context;
};

struct profile *profile_new(struct window_grid grid, struct profile_policy policy,
                            struct window_listener listener);
/* The rows have their standings. */
/* Lets other threads fold the summaries that fill up together. */
void profile_share_work(struct profile *profile, struct sharing sharing);
void profile_add(struct profile *profile, const struct schema *schema, struct rows rows);
/* Closes the windows of the devices that have gone quiet by this time on the feed's clock. */
void profile_advance(struct profile *profile, timestamp feed_clock);
/* When that next may close one. */
timestamp profile_next_due(const struct profile *profile);
/* Closes every window: the earliest first, and then by key. */
void profile_finish(struct profile *profile, const struct names *keys);
/* Closes a device's windows, and drops all that is known of it. */
void profile_forget(struct profile *profile, uint32_t id);
void profile_keep_at_most(struct profile *profile, size_t windows);
/* From now on so many closed windows are kept, for late rows to revise. */
void profile_keep(struct profile *profile, size_t windows);
/* Rows up to this time went to another profile, so a window that would have had them is partial. */
void profile_begin_after(struct profile *profile, timestamp time);
uint64_t profile_rows(const struct profile *profile);
void profile_number_rows_after(struct profile *profile, uint64_t rows);
/* Each open window, with the rows that it has so far. */
void profile_visit_open(const struct profile *profile,
                        void (*visit)(void *context, uint32_t device, const struct window *window),
                        void *context);
/* Puts closed windows in place of a device's that start in `period`, and takes their summaries. One
 * that reaches into those that follow is left out. */
void profile_splice(struct profile *profile, uint32_t id, struct period period,
                    struct window *windows, size_t count);
void profile_transfer(struct profile *profile, struct codec *codec);
void profile_free(struct profile *profile);

struct timeline {
    const struct window *windows; /* oldest first */
    size_t count;
    timestamp clock; /* the device's own */
    timestamp heard; /* the feed's clock at its last row */
};

struct timeline profile_timeline(const struct profile *profile, uint32_t id);
const struct shape *profile_shape(const struct profile *profile);
/* The same, with a slot for each column that the schema now has. */
const struct shape *profile_shape_for(struct profile *profile, const struct schema *schema);
struct window_grid profile_grid(const struct profile *profile);
