#include "feedtop/store/windows.h"

#include "feedtop/output/json_text.h"
#include "feedtop/output/output.h"
#include "sql.h"

static void write_figures(struct store *store, int64_t edition, timestamp span,
                          const struct stored_window *stored, const struct column *column,
                          const struct figures *figures) {
    const struct moments *moments = &figures->moments;
    bool has_items = column_is_text(column) && figures->has_items,
         has_numbers = !column_is_text(column) && figures->count > 0;
    double values[NUMBER_FIGURES + 4] = {[NUMBER_FIGURES] = moments->last_time,
                                         moments->mean_time,
                                         moments->time_squares,
                                         moments->cross};
    number_figures_of(figures, values);
    for (size_t i = 0; !has_numbers && i < COUNT_OF(values); i++)
        values[i] = NAN;
    store->scratch.size = 0;
    if (has_items)
        json_print_items(&store->scratch, figures->top, figures->top_count);
    SQL_DEFER(
        store,
        "insert into figures values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict do update set (" FIGURE_VALUES
        ") = (?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, "
        "?23, ?24, ?25, ?26, ?27, ?28, ?29) where rows <= ?11",
        INTEGER(edition), INTEGER(span / SECOND), INTEGER(stored->window.period.start),
        TEXT(stored->key.data ? stored->key : slice_of("")), INTEGER(stored->window.first_row),
        STRING(column->name), INTEGER(stored->window.period.end),
        INTEGER(stored->window.summary.times.start), INTEGER(stored->window.summary.times.end),
        INTEGER(stored->as_of), INTEGER(stored->window.summary.rows), INTEGER(figures->count),
        INTEGER(figures->invalid), REAL(values[0]), REAL(values[1]), REAL(values[2]),
        REAL(values[3]), REAL(values[4]), REAL(values[5]), REAL(values[6]), REAL(values[10]),
        REAL(values[11]), REAL(values[12]), REAL(values[13]), REAL(values[7]), REAL(values[8]),
        REAL(values[9]), REAL(has_items ? (double)figures->distinct : NAN),
        TEXT(has_items ? buffer_slice(&store->scratch) : (struct slice){0}));
}

/* Once for each period and transaction. */
static void note_change(struct store *store, struct edition *edition, timestamp span,
                        timestamp start) {
    timestamp above = span_above(span == SPAN_CLOSED ? edition->grain : span),
              period = above ? round_down(start, above) : start;
    if (span == SPAN_OPEN || (period == edition->marked.period &&
                              store->pulse.tick == edition->marked.tick && span == SPAN_CLOSED))
        return;
    if (above > 0)
        SQL_DEFER(store, "insert or ignore into to_roll_up values (?, ?, ?)", INTEGER(edition->id),
                  INTEGER(above / SECOND), INTEGER(period));
    if (span != SPAN_CLOSED)
        return;
    SQL_DEFER(
        store,
        "update editions set unsaved_from = min(coalesce(unsaved_from, ?2), ?2) where id = ?1",
        INTEGER(edition->id), INTEGER(period));
    edition->marked.period = period;
    edition->marked.tick = store->pulse.tick;
}

void store_write_window(struct store *store, struct edition *edition, timestamp span,
                        const struct stored_window *stored, const struct schema *schema,
                        const struct figures *figures) {
    bool has_column = false;
    ARRAY_EACH (column, &schema->columns) {
        const struct figures *own = &figures[column - schema->columns.items];
        if (is_in_window(column, own))
            write_figures(store, edition->id, span, stored, column, own);
        has_column |= is_in_window(column, own);
    }
    if (!has_column)
        write_figures(store, edition->id, span, stored, &(struct column){""}, &(struct figures){0});
    note_change(store, edition, span, stored->window.period.start);
}

void store_clear_open_windows(struct store *store, int64_t edition, uint64_t as_of) {
    SQL_RUN(store, "update editions set open_as_of = ? where id = ?", INTEGER(as_of),
            INTEGER(edition));
    SQL_RUN(store, "delete from figures where edition = ? and span = -1", INTEGER(edition));
}

/* As read_tally and store_read_windows select them. */
enum {
    START,
    KEY,
    FIRST_ROW,
    NAME,
    END,
    EARLIEST,
    LATEST,
    AS_OF,
    ROWS,
    COUNT,
    INVALID,
    LEAST,
    MOST,
    LAST,
    SUM,
    MEAN,
    SD,
    SKEW,
    LAST_TIME,
    MEAN_TIME,
    TIME_SQUARES,
    TIME_CROSS
};

static struct moments read_moments(struct sql_rows *row, double count) {
    /* The origin is one of the values, so that a sum of whole numbers stays whole. */
    double last = sql_real(row, LAST), sd = sql_real(row, SD), skew = sql_real(row, SKEW);
    double squares = isnan(sd) ? 0 : sd * sd * (count - 1);
    return (struct moments){
        count,
        last,
        sql_real(row, SUM) - last * count,
        squares,
        isnan(skew) ? 0 : skew * squares * sqrt(squares) * (count - 2) / (count * sqrt(count - 1)),
        sql_real(row, LEAST),
        sql_real(row, MOST),
        last,
        sql_real(row, LAST_TIME),
        sql_real(row, MEAN_TIME),
        sql_real(row, TIME_SQUARES),
        sql_real(row, TIME_CROSS)};
}

/* A column that had another type then is left out. */
static void read_tally(struct sql_rows *row, const struct window_reader *reader,
                       struct summary *summary) {
    uint32_t column = schema_find(reader->schema, sql_bytes(row, NAME));
    double count = (double)MIN((uint64_t)sql_count(row, COUNT), summary->rows);
    if (column == NO_ID)
        return;
    bool is_text = column_is_text(&reader->schema->columns.items[column]);
    if (count == 0 || is_text == sql_is_null(row, LEAST))
        summary_set_tally(summary, reader->shape, reader->schema, column,
                          (struct tallied){is_text || count == 0 ? (struct moments){count}
                                                                 : read_moments(row, count),
                                           (double)sql_count(row, INVALID)});
}

timestamp store_read_windows(struct store *store, struct window_range range,
                             struct window_reader reader) {
    struct stored_window stored = {0};
    struct buffer key = {0};
    SQL_EACH (row, store,
              "select start, key, first_row, name, end, earliest, latest, as_of, rows, count, "
              "invalid, min, max, last, sum, mean, sd, skew, last_time, mean_time, time_squares, "
              "time_cross from figures where edition = ? and span = ? and start >= ? and start < ? "
              "and rows > 0 order by start, key, first_row",
              INTEGER(range.edition), INTEGER(range.span / SECOND), INTEGER(range.starts.start),
              INTEGER(range.starts.end)) {
        timestamp start = sql_time(row, START);
        uint64_t first_row = (uint64_t)sql_integer(row, FIRST_ROW);
        if (stored.key.data && start != stored.window.period.start &&
            steady_clock() > reader.deadline) {
            range.starts.end = start;
            sql_stop(row);
            break;
        }
        if (!stored.key.data || start != stored.window.period.start ||
            first_row != stored.window.first_row || !slice_equal(sql_bytes(row, KEY), stored.key)) {
            if (stored.key.data)
                reader.take(reader.context, &stored);
            key.size = 0;
            buffer_add(&key, sql_bytes(row, KEY));
            stored =
                (struct stored_window){buffer_slice(&key),
                                       {{start, MAX(sql_time(row, END), start)},
                                        {.rows = (uint64_t)sql_count(row, ROWS),
                                         .times = {sql_time(row, EARLIEST), sql_time(row, LATEST)},
                                         .has_lost_estimates = true},
                                        first_row,
                                        .is_open = range.span == SPAN_OPEN},
                                       (uint64_t)sql_count(row, AS_OF)};
        }
        read_tally(row, &reader, &stored.window.summary);
    }
    if (stored.key.data)
        reader.take(reader.context, &stored);
    buffer_free(&key);
    return range.starts.end;
}

timestamp store_first_start(struct store *store, struct window_range range) {
    return SQL_NUMBER(store, TIME_NEVER,
                      "select min(start) from figures where edition = ? and span = ? and start >= "
                      "? and start < ?",
                      INTEGER(range.edition), INTEGER(range.span / SECOND),
                      INTEGER(range.starts.start), INTEGER(range.starts.end));
}

void window_list_add(struct window_list *list, struct window window, bool slides) {
    size_t at = list->count;
    while (at > 0 && list->items[at - 1].period.start > window.period.start)
        at--;
    struct window *before = at > 0 ? &list->items[at - 1] : NULL;
    bool starts_alike = before && before->period.start == window.period.start;
    if (starts_alike && window.is_open &&
        before->first_row == window.first_row) { /* one window, twice */
        bool is_newer = window.summary.rows > before->summary.rows;
        summary_free(is_newer ? &before->summary : &window.summary);
        *before = is_newer ? window : *before;
    } else if (starts_alike || (before && before->period.end > window.period.start)) {
        if (starts_alike || !slides) {
            summary_merge(&before->summary, &window.summary);
            before->period.end = MAX(before->period.end, window.period.end);
        }
        summary_free(&window.summary);
        at--;
    } else {
        ARRAY_RESIZE(list, list->count + 1);
        memmove(&list->items[at + 1], &list->items[at], (list->count - 1 - at) * sizeof window);
        list->items[at] = window;
    }
    if (at + 1 < list->count)
        list->items[at].period.end =
            MIN(list->items[at].period.end, list->items[at + 1].period.start);
}

void window_list_free(struct window_list *list) {
    ARRAY_EACH (window, list)
        summary_free(&window->summary);
    ARRAY_FREE(list);
}
