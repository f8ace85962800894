#include "feedtop/pipeline/closed_windows.h"

#include "recorder.h"

enum {
    WINDOWS_PER_PART = 8,
    MOST_WAITING = 512,
    MOST_WAITING_FIGURES = 16384,
    MOST_WAITING_CELLS = 256 * 1024
};

/* Leaves its figures in `into`, if there is a recorder. */
static void work_out(const struct closed_windows *closed, struct printer *printer,
                     const struct closed_window *item, struct figures *into) {
    if (!closed->printer) {
        summary_figures(&item->window.summary, closed->shape, closed->schema, into);
        return;
    }
    print_window(printer, item->key, &item->window, closed->shape);
    if (closed->recorder)
        memcpy(into, printer->figures.items, printer->figures.count * sizeof *into);
}

static struct figures *figures_of(const struct closed_windows *closed, size_t index) {
    return closed->recorder ? closed->figures.items + index * closed->schema->columns.count : NULL;
}

static void make_room_for_figures(struct closed_windows *closed, size_t windows) {
    if (closed->recorder)
        ARRAY_RESIZE(&closed->figures,
                     MAX(closed->figures.count, windows * closed->schema->columns.count + 1));
}

static void record(const struct closed_windows *closed, const struct closed_window *item,
                   size_t index) {
    if (closed->recorder)
        recorder_take_window(closed->recorder, item->key, &item->window, item->as_of,
                             figures_of(closed, index));
}

void closed_windows_add(struct closed_windows *closed, struct slice key, struct window *window,
                        uint64_t as_of, bool is_kept) {
    struct closed_window item = {key, *window, as_of};
    if (is_kept) {
        make_room_for_figures(closed, 1);
        work_out(closed, closed->printer, &item, figures_of(closed, 0));
        record(closed, &item, 0);
        return;
    }
    *ARRAY_PUSH(&closed->waiting) = item;
    closed->waiting_cells += (size_t)window->summary.raw_room * window->summary.number_count;
    window->summary = (struct summary){0};
    if (closed->waiting.count == MOST_WAITING ||
        (closed->waiting_cells >= MOST_WAITING_CELLS &&
         closed->waiting.count % (2 * (size_t)WINDOWS_PER_PART) == 0) ||
        (closed->recorder &&
         closed->waiting.count * closed->schema->columns.count >= MOST_WAITING_FIGURES))
        closed_windows_print(closed);
}

static void print_part(void *context, size_t part) {
    struct closed_windows *closed = context;
    size_t end = MIN((part + 1) * WINDOWS_PER_PART, closed->waiting.count);
    for (size_t i = part * WINDOWS_PER_PART; i < end; i++)
        work_out(closed, closed->printer ? &closed->parts.items[part] : NULL,
                 &closed->waiting.items[i], figures_of(closed, i));
}

void closed_windows_print(struct closed_windows *closed) {
    size_t count = (closed->waiting.count + WINDOWS_PER_PART - 1) / WINDOWS_PER_PART;
    struct printer *printer = closed->printer;
    if (count == 0)
        return;
    while (printer && closed->parts.count < count)
        *ARRAY_PUSH(&closed->parts) =
            (struct printer){printer->output, printer->feed, printer->schema};
    make_room_for_figures(closed, closed->waiting.count);
    sharing_run(closed->sharing, print_part, closed, count);
    for (size_t part = 0; printer && part < count; part++) {
        buffer_add(&printer->spool.pending, buffer_slice(&closed->parts.items[part].spool.pending));
        closed->parts.items[part].spool.pending.size = 0;
    }
    ARRAY_EACH (waiting, &closed->waiting) {
        record(closed, waiting, (size_t)(waiting - closed->waiting.items));
        summary_free(&waiting->window.summary);
    }
    closed->waiting.count = closed->waiting_cells = 0;
}

void closed_windows_free(struct closed_windows *closed) {
    ARRAY_FREE(&closed->figures);
    ARRAY_EACH (part, &closed->parts)
        printer_free(part);
    ARRAY_FREE(&closed->parts);
    ARRAY_FREE(&closed->waiting);
}
