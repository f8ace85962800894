/* Devices by time. Where they outnumber the rows, a band of them shows its most unusual value. */
#include "feedtop/stat/quantiles.h"
#include "state.h"

/* Devices that fill more screens than this are put in bands, until the user says otherwise. */
enum { MOST_PAGES = 3 };

enum measure { MEASURE_VALUE, MEASURE_MISSING, MEASURE_RATE, MEASURE_COUNT };

size_t heat_band(const struct answer *answer) {
    size_t room = (size_t)MAX(answer->request->room.devices, 1);
    size_t band = MAX((answer->query->order.count + room - 1) / room, 1);
    return (band > MOST_PAGES) != answer->request->flips_bands ? band : 1;
}

static void add_device(const struct answer *answer, struct heat_grid *grid, uint32_t device,
                       struct heat_cell *row, struct arena *scratch) {
    struct recent recent = recent_of(answer->present, device);
    uint32_t column = grid->key.measure == MEASURE_RATE ? ROW_RATE : (uint32_t)grid->key.column;
    struct series series =
        series_of(answer->present, &recent, column, grid->period, (int)grid->key.cells, scratch);
    for (size_t i = 0; i < series.count; i++) {
        struct point point = series.points[i];
        float value = grid->key.measure != MEASURE_MISSING      ? point.mean
                      : point.missing > 0 || !isnan(point.mean) ? point.missing
                                                                : NAN;
        if (value < row[i].low)
            row[i] = (struct heat_cell){value, row[i].high, device, row[i].highest};
        if (value > row[i].high)
            row[i] = (struct heat_cell){row[i].low, value, row[i].lowest, device};
    }
    arena_reset(scratch);
}

/* Returns whether it is whole. */
static bool go_on_filling(const struct answer *answer, struct heat_grid *grid) {
    const struct ranking *order = &answer->query->order;
    size_t first = (size_t)grid->key.first, count = MIN((size_t)(grid->key.rows * grid->key.band),
                                                        order->count - MIN(first, order->count));
    struct arena scratch = {0};
    while (grid->done < count) {
        add_device(
            answer, grid, order->items[first + grid->done].device,
            &grid->cells.items[grid->done / (size_t)grid->key.band * (size_t)grid->key.cells],
            &scratch);
        if (is_out_of_time(answer, ++grid->done))
            break;
    }
    arena_free(&scratch);
    return grid->done >= count;
}

/* Returns the grid to show: the one being filled, unless it only brings a whole one up to date. */
static const struct heat_grid *keep_up(const struct answer *answer, struct period period) {
    struct query *query = answer->query;
    struct heat_grid *next = &query->next_heat;
    size_t band = heat_band(answer), room = (size_t)answer->request->room.devices;
    uint32_t column = query->heat_measure == MEASURE_VALUE ? charted_column(answer) : query->focus;
    query->first_device =
        band > 1 ? 0 : scroll_to_show(query->first_device, query->cursor, room, query->order.count);
    __typeof__(next->key) key = {query->pass.serial,
                                 query->length,
                                 query->length ? query->end : 0,
                                 (int64_t)query->heat_measure,
                                 column,
                                 (int64_t)query->first_device,
                                 (int64_t)band,
                                 (int64_t)MIN(room, (query->order.count + band - 1) / band),
                                 answer->request->room.cells};
    if (memcmp(&key, &query->heat.key, sizeof key) == 0)
        return &query->heat;
    if (memcmp(&key, &next->key, sizeof key) != 0) {
        next->key = key;
        next->period = period;
        next->done = 0;
        ARRAY_RESIZE(&next->cells, (size_t)(key.rows * key.cells));
        ARRAY_EACH (cell, &next->cells)
            *cell = (struct heat_cell){INFINITY, -INFINITY, NO_ID, NO_ID};
    }
    if (!go_on_filling(answer, next)) {
        answer->view->is_unfinished = true;
        key.order_serial = query->heat.key.order_serial;
        return memcmp(&key, &query->heat.key, sizeof key) == 0 ? &query->heat : next;
    }
    struct heat_grid old = query->heat;
    query->heat = *next;
    *next = (struct heat_grid){.cells = old.cells};
    return &query->heat;
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* The scale takes in the extremes, unless they are so far out that all else would look alike. */
static double choose_scale(const struct heat_grid *grid, struct heatmap_view *heatmap) {
    ARRAY(double) values = {0};
    ARRAY_EACH (cell, &grid->cells) {
        if (isfinite(cell->high - cell->low)) {
            *ARRAY_PUSH(&values) = cell->low;
            *ARRAY_PUSH(&values) = cell->high;
        }
    }
    ARRAY_SORT(&values, compare_numbers);
    struct sorted_values sorted = {values.items, 1, values.count};
    double low = sorted_values_quantile(sorted, 0.02), high = sorted_values_quantile(sorted, 0.98),
           median = sorted_values_quantile(sorted, 0.5);
    double reach = high > low ? 2 * (high - low) : INFINITY;
    heatmap->low =
        heatmap->is_share ? 0 : (float)fmax(sorted_values_quantile(sorted, 0), low - reach);
    heatmap->high =
        heatmap->is_share ? 1 : (float)fmin(sorted_values_quantile(sorted, 1), high + reach);
    heatmap->is_clipped = heatmap->high < (float)sorted_values_quantile(sorted, 1) ||
                          heatmap->low > (float)sorted_values_quantile(sorted, 0);
    ARRAY_FREE(&values);
    return heatmap->is_share ? 0 : median;
}

static bool is_high_further(struct heat_cell cell, double usual) {
    return cell.high - usual >= usual - cell.low;
}

static struct heat_row describe_row(const struct answer *answer, const struct heat_grid *grid,
                                    size_t index, double usual) {
    const struct ranking *order = &answer->query->order;
    struct arena *arena = &answer->view->arena;
    size_t first = (size_t)grid->key.first + index * (size_t)grid->key.band;
    struct heat_row row = {device_name(answer->subject, order->items[first].device, arena),
                           MIN((size_t)grid->key.band, order->count - first),
                           .values = ARENA_NEW(arena, float, grid->key.cells)};
    for (size_t i = 0; i < row.devices; i++)
        row.severity =
            MAX(row.severity, worst_severity(answer->subject, order->items[first + i].device));
    for (int64_t i = 0; i < grid->key.cells; i++) {
        struct heat_cell cell = grid->cells.items[(int64_t)index * grid->key.cells + i];
        row.values[i] = cell.low > cell.high           ? NAN
                        : is_high_further(cell, usual) ? cell.high
                                                       : cell.low;
    }
    return row;
}

void answer_heatmap(const struct answer *answer) {
    struct query *query = answer->query;
    struct view *view = answer->view;
    struct heatmap_view *heatmap = &view->heatmap;
    const struct heat_grid *grid = &query->heat;
    query->heat_measure =
        turn_round(query->heat_measure, turns_of(answer, TURN_MEASURE), MEASURE_COUNT);
    describe_order(answer);
    if (answer->request->room.cells > 0 && answer->request->room.devices > 0)
        grid = keep_up(answer, chart_period(answer, NO_ID));
    if (grid->cells.count == 0 || (view->is_unfinished && answer->asking.is_only_work))
        return;
    const char *title = column_title(
        answer->subject, grid->key.measure == MEASURE_RATE ? ROW_RATE : (uint32_t)grid->key.column,
        &view->arena);
    *heatmap = (struct heatmap_view){.measure = title,
                                     .cells = (size_t)grid->key.cells,
                                     .band = (size_t)grid->key.band,
                                     .is_share = grid->key.measure == MEASURE_MISSING,
                                     .pointed = answer->device};
    if (heatmap->is_share)
        heatmap->measure = arena_printf(&view->arena, "%s missing", title);
    view->chart_period = local_period(answer->subject, grid->period);
    view->first_device = (size_t)grid->key.first;
    double usual = choose_scale(grid, heatmap);
    VIEW_RESERVE(view, heatmap.rows, grid->key.rows);
    for (int64_t row = 0; row < grid->key.rows &&
                          (size_t)(grid->key.first + row * grid->key.band) < query->order.count;
         row++)
        VIEW_ADD(view, heatmap.rows) = describe_row(answer, grid, (size_t)row, usual);
    heatmap->cursor_row = (query->cursor - MIN(view->first_device, query->cursor)) / heatmap->band;
    heatmap->cursor_cell = moment_place(answer, grid->period, heatmap->cells);
    if (heatmap->cursor_row < heatmap->rows.count) {
        struct heat_cell cell =
            grid->cells.items[heatmap->cursor_row * heatmap->cells + heatmap->cursor_cell];
        uint32_t device = is_high_further(cell, usual) ? cell.highest : cell.lowest;
        heatmap->pointed = device != NO_ID && names_get(answer->subject->devices, device).data
                               ? device
                               : answer->device;
    }
    heatmap->pointed_name = heatmap->pointed != NO_ID
                                ? device_name(answer->subject, heatmap->pointed, &view->arena)
                                : "";
}
