/* Windows close in waves, and working out their figures is much of a run. So all threads share it.
 */
#pragma once

#include "feedtop/output/output.h"
#include "pool.h"

struct closed_window {
    struct slice key;
    struct window window;
};

/* Zeroed but for its first three fields, it is empty. `pool` may be NULL. */
struct closed_windows {
    struct pool *pool;
    struct printer *printer;
    const struct shape *shape;
    ARRAY(struct closed_window) waiting;
    ARRAY(struct printer) parts;
};

/* Takes the window's summary. The key must last until it is printed. */
void closed_windows_add(struct closed_windows *closed, struct slice key, struct window *window);
/* Prints those that are waiting, in order. Call it before printing anything else. */
void closed_windows_print(struct closed_windows *closed);
void closed_windows_free(struct closed_windows *closed);
