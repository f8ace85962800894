#include "closed_windows.h"

enum { WINDOWS_PER_PART = 16, MOST_WAITING = 512 };

void closed_windows_add(struct closed_windows *closed, struct slice key, struct window *window) {
    *ARRAY_PUSH(&closed->waiting) = (struct closed_window){key, *window};
    window->summary = (struct summary){0};
    if (closed->waiting.count == MOST_WAITING)
        closed_windows_print(closed);
}

static void print_part(void *context, size_t part) {
    struct closed_windows *closed = context;
    size_t end = MIN((part + 1) * WINDOWS_PER_PART, closed->waiting.count);
    for (size_t i = part * WINDOWS_PER_PART; i < end; i++)
        print_window(&closed->parts.items[part], closed->waiting.items[i].key,
                     &closed->waiting.items[i].window, closed->shape);
}

void closed_windows_print(struct closed_windows *closed) {
    size_t count = (closed->waiting.count + WINDOWS_PER_PART - 1) / WINDOWS_PER_PART;
    const struct printer *printer = closed->printer;
    while (closed->parts.count < count)
        *ARRAY_PUSH(&closed->parts) =
            (struct printer){printer->output, printer->feed, printer->schema};
    pool_share(closed->pool, print_part, closed, count);
    for (size_t part = 0; part < count; part++) {
        buffer_add(&closed->printer->spool.pending,
                   buffer_slice(&closed->parts.items[part].spool.pending));
        closed->parts.items[part].spool.pending.size = 0;
    }
    ARRAY_EACH (waiting, &closed->waiting)
        summary_free(&waiting->window.summary);
    closed->waiting.count = 0;
}

void closed_windows_free(struct closed_windows *closed) {
    ARRAY_EACH (part, &closed->parts)
        printer_free(part);
    ARRAY_FREE(&closed->parts);
    ARRAY_FREE(&closed->waiting);
}
