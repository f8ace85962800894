/* Devices by time. A cell shows the extreme of its time and its band of devices, so no spike is
 * lost. */
#include "feedtop/stat/quantiles.h"
#include "state.h"

/* Devices that fill more screens than this are put in bands, until the user says otherwise. */
enum { MOST_PAGES = 3 };

enum measure { MEASURE_HIGHEST, MEASURE_LOWEST, MEASURE_MISSING, MEASURE_RATE, MEASURE_COUNT };

static bool seeks_lowest(int64_t measure) {
    return measure == MEASURE_LOWEST || measure == MEASURE_RATE;
}

static double value_of(int64_t measure, uint32_t column, struct point point) {
    if (measure == MEASURE_MISSING)
        return point.missing > 0 || !isnan(point.mean) ? point.missing : NAN;
    return column == ROW_RATE ? point.mean : seeks_lowest(measure) ? point.min : point.max;
}

size_t heat_band(const struct answer *answer) {
    size_t room = (size_t)MAX(answer->request->room.devices, 1);
    size_t band = MAX((answer->query->order.count + room - 1) / room, 1);
    return (band > MOST_PAGES) != answer->request->flips_bands ? band : 1;
}

static void add_device(const struct answer *answer, struct heat_grid *grid, uint32_t device,
                       struct heat_cell *row, struct arena *scratch) {
    struct recent recent = recent_of(answer->present, device);
    struct series series = held_series_of(answer->present, &recent, (uint32_t)grid->key.column,
                                          grid->period, (int)grid->key.cells, scratch);
    for (size_t i = 0; i < series.count; i++) {
        double value = value_of(grid->key.measure, (uint32_t)grid->key.column, series.points[i]);
        if (isnan(row[i].value)               ? !isnan(value)
            : seeks_lowest(grid->key.measure) ? value < row[i].value
                                              : value > row[i].value)
            row[i] = (struct heat_cell){value, device};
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
    uint32_t column = query->heat_measure == MEASURE_RATE      ? ROW_RATE
                      : query->heat_measure == MEASURE_MISSING ? query->focus
                                                               : charted_column(answer);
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
            *cell = (struct heat_cell){NAN, NO_ID};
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
static void choose_scale(const struct heatmap_view *heatmap, struct heat_row *rows, size_t count) {
    ARRAY(double) values = {0};
    for (size_t i = 0; i < count * heatmap->cells; i++)
        if (isfinite(rows[i / heatmap->cells].values[i % heatmap->cells]))
            *ARRAY_PUSH(&values) = rows[i / heatmap->cells].values[i % heatmap->cells];
    ARRAY_SORT(&values, compare_numbers);
    struct sorted_values sorted = {values.items, 1, values.count};
    double low = sorted_values_quantile(sorted, 0.02), high = sorted_values_quantile(sorted, 0.98);
    double reach = high > low ? 4 * (high - low) : INFINITY;
    double least = sorted_values_quantile(sorted, 0), most = sorted_values_quantile(sorted, 1);
    for (struct heat_row *row = rows; row < rows + count; row++) {
        row->low = heatmap->is_share ? 0 : fmax(least, low - reach);
        row->high = heatmap->is_share ? 1 : fmin(most, high + reach);
        row->is_clipped =
            !heatmap->is_share && (heatmap->seeks_lowest ? row->low > least : row->high < most);
    }
    ARRAY_FREE(&values);
}

static struct heat_row describe_row(const struct answer *answer, const struct heat_grid *grid,
                                    size_t index) {
    const struct ranking *order = &answer->query->order;
    struct arena *arena = &answer->view->arena;
    size_t first = (size_t)grid->key.first + index * (size_t)grid->key.band;
    struct heat_row row = {device_name(answer->subject, order->items[first].device, arena),
                           MIN((size_t)grid->key.band, order->count - first),
                           .values = ARENA_NEW(arena, double, grid->key.cells)};
    for (size_t i = 0; i < row.devices; i++)
        row.severity =
            MAX(row.severity, worst_severity(answer->subject, order->items[first + i].device));
    for (int64_t i = 0; i < grid->key.cells; i++)
        row.values[i] = grid->cells.items[(int64_t)index * grid->key.cells + i].value;
    return row;
}

/* The time of the cell under the cursor. An old pane may reach beyond it. */
static struct period pointed_period(const struct answer *answer, struct period period) {
    const struct heatmap_view *heatmap = &answer->view->heatmap;
    double step = (double)(period.end - period.start) / (double)heatmap->cells;
    timestamp start = period.start + (timestamp)(step * (double)heatmap->cursor_cell),
              end = start + (timestamp)step;
    struct period pane = pane_period_at(answer->present, heatmap->pointed, start / 2 + end / 2);
    return local_period(answer->subject,
                        pane.end - pane.start > end - start ? pane : (struct period){start, end});
}

/* Each column has its own scale. */
static void answer_for_columns(const struct answer *answer) {
    struct query *query = answer->query;
    struct view *view = answer->view;
    int64_t measure = (int64_t)query->heat_measure;
    struct period period = chart_period(answer, answer->device);
    struct recent recent = recent_of(answer->present, answer->device);
    size_t focus = 0, room = (size_t)answer->request->room.devices,
           cells = (size_t)answer->request->room.cells;
    for (size_t i = 0; i < query->columns.count; i++)
        focus = query->columns.items[i] == query->focus ? i : focus;
    view->first_device = query->first_column =
        scroll_to_show(query->first_column, focus, room, query->columns.count);
    view->heatmap =
        (struct heatmap_view){"each column's",
                              .cells = cells,
                              focus - view->first_device,
                              moment_place(answer, period, cells),
                              1,
                              query->columns.count,
                              measure == MEASURE_MISSING,
                              seeks_lowest(measure),
                              true,
                              answer->device,
                              column_title(answer->subject, query->focus, &view->arena)};
    view->heatmap.pointed_period = pointed_period(answer, period);
    VIEW_RESERVE(view, heatmap.rows, room);
    for (size_t i = view->first_device; i < MIN(view->first_device + room, query->columns.count);
         i++) {
        uint32_t column = query->columns.items[i];
        struct series series =
            held_series_of(answer->present, &recent, column, period, (int)cells, &view->arena);
        struct heat_row row = {column_title(answer->subject, column, &view->arena), 1,
                               .values = ARENA_NEW(&view->arena, double, cells),
                               .is_text = is_text_column(answer->subject, column) &&
                                          measure != MEASURE_MISSING};
        for (size_t cell = 0; cell < cells; cell++)
            row.values[cell] = row.is_text ? NAN : value_of(measure, column, series.points[cell]);
        choose_scale(&view->heatmap, &row, 1);
        VIEW_ADD(view, heatmap.rows) = row;
    }
}

void answer_heatmap(const struct answer *answer) {
    struct query *query = answer->query;
    struct view *view = answer->view;
    struct heatmap_view *heatmap = &view->heatmap;

    query->heat_measure = turn_round(query->heat_measure, turns_of(answer, TURN_MEASURE),
                                     is_heatmap_of_columns(answer) ? MEASURE_RATE : MEASURE_COUNT);
    describe_order(answer);
    if (answer->request->room.cells == 0 || answer->request->room.devices == 0)
        return;
    if (is_heatmap_of_columns(answer) && answer->device != NO_ID) {
        answer_for_columns(answer);
        return;
    }
    const struct heat_grid *grid = keep_up(answer, chart_period(answer, NO_ID));
    if (grid->cells.count == 0 || (view->is_unfinished && answer->asking.is_only_work))
        return;
    const char *title = column_title(answer->subject, (uint32_t)grid->key.column, &view->arena);
    *heatmap = (struct heatmap_view){.measure = title,
                                     .cells = (size_t)grid->key.cells,
                                     .band = (size_t)grid->key.band,
                                     .is_share = grid->key.measure == MEASURE_MISSING,
                                     .pointed = answer->device};
    heatmap->seeks_lowest = seeks_lowest(grid->key.measure);
    heatmap->row_count = query->order.count;
    view->chart_period = local_period(answer->subject, grid->period);
    view->first_device = (size_t)grid->key.first;

    VIEW_RESERVE(view, heatmap.rows, grid->key.rows);
    for (int64_t row = 0; row < grid->key.rows &&
                          (size_t)(grid->key.first + row * grid->key.band) < query->order.count;
         row++)
        VIEW_ADD(view, heatmap.rows) = describe_row(answer, grid, (size_t)row);
    choose_scale(heatmap, heatmap->rows.items, heatmap->rows.count);
    heatmap->cursor_row = (query->cursor - MIN(view->first_device, query->cursor)) / heatmap->band;
    heatmap->cursor_cell = moment_place(answer, grid->period, heatmap->cells);
    if (heatmap->cursor_row < heatmap->rows.count) {
        uint32_t device =
            grid->cells.items[heatmap->cursor_row * heatmap->cells + heatmap->cursor_cell].device;
        heatmap->pointed = device != NO_ID && names_get(answer->subject->devices, device).data
                               ? device
                               : answer->device;
    }
    heatmap->pointed_period = pointed_period(answer, grid->period);
    heatmap->pointed_name = heatmap->pointed != NO_ID
                                ? device_name(answer->subject, heatmap->pointed, &view->arena)
                                : "";
}
