/* Windows close in waves, and working out their figures is much of a run. So all threads share it.
 */
#pragma once

#include "feedtop/output/output.h"

struct closed_window {
    struct slice key;
    struct window window;
    uint64_t as_of; /* for the recorder */
};

/* Zeroed but for its first five fields, it is empty. The first three may be NULL. */
struct closed_windows {
    struct sharing sharing;
    struct printer *printer;
    struct recorder *recorder;
    const struct schema *schema;
    const struct shape *shape;
    ARRAY(struct closed_window) waiting;
    size_t waiting_cells;
    ARRAY(struct printer) parts;
    ARRAY(struct figures) figures; /* of each that is waiting, by column */
};

/* Takes the window's summary, unless that `is_kept`. The key must last until it is printed. */
void closed_windows_add(struct closed_windows *closed, struct slice key, struct window *window,
                        uint64_t as_of, bool is_kept);
/* Prints and records those that are waiting, in order. Call it before printing anything else. */
void closed_windows_print(struct closed_windows *closed);
void closed_windows_free(struct closed_windows *closed);
