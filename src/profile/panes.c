#include "panes.h"

struct window *panes_at(struct history *panes, const struct window_grid *grid, timestamp time,
                        uint64_t row) {
    size_t index = history_search(panes, time);
    if (index < panes->count && panes->items[index].period.start <= time)
        return &panes->items[index];
    struct window_grid pane_grid = {window_spec_pane(grid->spec), grid->zone, grid->align};
    return history_insert(
        panes, index,
        (struct window){.period = window_grid_period(&pane_grid, time), .first_row = row});
}

void panes_fill_timed(const struct history *panes, struct window *window) {
    summary_free(&window->summary);
    for (size_t i = history_search(panes, window->period.start);
         i < panes->count && panes->items[i].period.start < window->period.end; i++)
        summary_merge(&window->summary, &panes->items[i].summary);
}

static void drop_first(struct history *panes, size_t count) {
    for (size_t i = 0; i < count; i++)
        summary_free(&panes->items[i].summary);
    ARRAY_REMOVE(panes, 0, count);
}

void panes_fill_counted(struct history *panes, struct window *window, uint64_t step) {
    size_t passed = 0;
    window->first_row = panes->items[0].first_row;
    ARRAY_EACH (pane, panes) {
        passed += window->summary.rows < step;
        summary_merge(&window->summary, &pane->summary);
        window->period = (struct period){MIN(window->period.start, pane->period.start),
                                         MAX(window->period.end, pane->period.end)};
    }
    drop_first(panes, passed);
}

void panes_fill_so_far(const struct history *panes, struct window *copy, bool is_timed) {
    struct period own = copy->period;
    copy->summary = (struct summary){0};
    copy->period = is_timed ? own : (struct period){TIME_NONE, TIME_NEVER};
    panes_fill_timed(panes, copy);
    copy->period = is_timed ? own : copy->summary.times;
}

void panes_age(struct history *panes, timestamp needed_from, timestamp whole_from) {
    drop_first(panes, history_search(panes, needed_from));
    for (size_t i = history_search(panes, whole_from);
         i-- > 0 && !panes->items[i].summary.has_lost_estimates;)
        summary_compact(&panes->items[i].summary);
}
