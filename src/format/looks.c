/* Tells measurements from counters, ids and prose, so that the screen leads with what matters. */
#include "times.h"
#include "types.h"
#include "vocabulary.h"

#include <math.h>

enum { ENOUGH_STEPS = 30, CATEGORY_LIMIT = 40, TIMES_TESTED = 4 };

struct steps {
    size_t rises, falls, restarts, unit_rises, stays;
    double greatest;
};

static struct steps count_steps(const struct reader *reader, const struct sample *sample,
                                uint32_t column, const uint32_t *time_order) {
    struct last_seen {
        double value;
        bool is_set;
    } *last = NEW_ARRAY(struct last_seen, sample->rows.count);
    struct steps steps = {0};
    for (size_t i = 0; i < sample->rows.count && steps.falls < ENOUGH_STEPS; i++) {
        const struct sample_row *row = &sample->rows.items[time_order[i]];
        struct last_seen *own = &last[row->device];
        struct slice unit;
        double value;
        if (!cell_number(sample_cell(sample, column, time_order[i]),
                         reader->dialects.items[row->input].decimal, &value, &unit))
            continue;
        if (own->is_set) {
            steps.rises += value > own->value;
            steps.unit_rises += value == own->value + 1;
            steps.stays += value == own->value;
            if (value < own->value || value < 0)
                ++*(value >= 0 && value < own->value / 10 ? &steps.restarts : &steps.falls);
        }
        steps.greatest = fmax(steps.greatest, value);
        *own = (struct last_seen){value, true};
    }
    free(last);
    return steps;
}

static enum column_look number_look(const struct column *column, struct steps steps) {
    enum meaning meaning = name_meaning(slice_of(column->name));
    size_t moves = steps.rises + steps.falls + steps.restarts;
    if (meaning == MEANS_ID || meaning == MEANS_OCCURRENCE || meaning == MEANS_TIME ||
        meaning == MEANS_DEVICE) {
        /* NO is a gas too, and `id` the idle time. As numbers of rows, neither would fall. */
        bool measures = ((meaning != MEANS_ID && meaning != MEANS_OCCURRENCE) ||
                         slice_among(slice_of(column->name), "no id")) &&
                        steps.falls > 0 &&
                        (!slice_among(slice_of(column->name), "id") ||
                         (steps.stays > 0 && steps.greatest <= 100));
        return measures ? LOOK_MEASUREMENT : LOOK_ID;
    }
    if (moves == 0)
        return steps.stays >= ENOUGH_STEPS ? LOOK_CONSTANT : LOOK_MEASUREMENT;
    /* A level that happens to have risen so far is no counter, and its name may say so. */
    bool is_level = name_is_of_a_level(slice_of(column->name));
    if (steps.falls > 0 || steps.rises < ENOUGH_STEPS || steps.rises < 20 * steps.restarts ||
        is_level)
        return LOOK_MEASUREMENT;
    return steps.unit_rises == moves + steps.stays &&
                   name_has_word(slice_of(column->name), "n i index idx c")
               ? LOOK_ID
               : LOOK_COUNTER;
}

static enum column_look text_look(const struct sample *sample, uint32_t column) {
    struct names distinct = {0};
    size_t values = 0, size = 0, times = 0;
    for (size_t row = 0; row < sample->rows.count && values < 2000; row++) {
        struct slice cell = sample_cell(sample, column, row);
        if (cell_is_missing(cell))
            continue;
        names_add(&distinct, text_of(cell));
        times +=
            values++ < TIMES_TESTED && (cell_looks_like_time(cell) || cell_is_time_of_day(cell));
        size += cell.size;
    }
    size_t count = names_count(&distinct);
    names_free(&distinct);
    if (count == 1 && values >= ENOUGH_STEPS)
        return LOOK_CONSTANT;
    if (times > 0 && times == MIN(values, TIMES_TESTED))
        return LOOK_ID;
    if (size > 40 * values)
        return LOOK_PROSE;
    return count <= CATEGORY_LIMIT || 4 * count <= values ? LOOK_CATEGORY : LOOK_ID;
}

void decide_looks(struct reader *reader, const struct sample *sample, const uint32_t *time_order) {
    for (uint32_t index = 0; index < reader->schema.columns.count; index++) {
        struct column *column = &reader->schema.columns.items[index];
        if (column->role != ROLE_VALUE || column->is_typed_by_format ||
            (column->type == COLUMN_NUMBER && reader->tallies.items[index].is_declared))
            continue;
        if (column->type == COLUMN_NUMBER)
            column->look = number_look(column, count_steps(reader, sample, index, time_order));
        else if (column->type == COLUMN_TEXT && reader->tallies.items[index].mixture == UNMIXED)
            column->look = text_look(sample, index);
        /* A state that has been "ok" so far is still the first place to look for trouble. */
        if (column->type == COLUMN_TEXT && column->look == LOOK_CONSTANT &&
            name_has_word(slice_of(column->name), "status state level severity"))
            column->look = LOOK_CATEGORY;
    }
}
