#include "spells.h"

#include "feedtop/stat/rests.h"

const uint32_t spell_rows[3] = {6, 20, 3};

enum {
    NO_LIMIT = 0,
    LEAST_FINE_ROWS = 8,
    LONGEST_LEAD_IN = 200,
    FINE_ROWS_OF_A_LOG = 1000,
    FREQUENT_WITHIN_ROWS = 100,
    TIMES_LONGEST = 3,
};
/* Above the first share of stray odd cells, six in a row would come by chance. Above the second,
 * the column is not usually fine. */
#define FEW_STRAYS 0.1
#define MOST_STRAYS 0.2
#define CHANCE_A_ROW 1e-8

/* One column of one batch. */
struct pass {
    struct spells *spells;
    const struct spell_kind *kind;
    struct checker *checker;
    const struct batch *batch;
    uint32_t column;
    bool is_field_of_log;
};

VECTOR_CLONES void judge_numbers(const double *numbers, size_t rows, uint8_t if_empty,
                                 uint8_t if_invalid, uint8_t *verdicts) {
#pragma omp simd
    for (size_t row = 0; row < rows; row++)
        verdicts[row] = bits_of_double(numbers[row]) == bits_of_double(INVALID_VALUE) ? if_invalid
                        : isnan(numbers[row])                                         ? if_empty
                                              : CELL_IS_FINE;
}

static uint64_t fine_rows(const struct spell *spell) {
    return spell->last_row - spell->run - spell->strays - spell->uncounted;
}

static double stray_share(const struct spell *spell) {
    return (double)spell->strays / (double)(spell->strays + fine_rows(spell));
}

static bool is_usually_fine(const struct pass *pass, const struct spell *spell) {
    if (pass->is_field_of_log)
        return fine_rows(spell) >= FINE_ROWS_OF_A_LOG &&
               spell->strays + spell->long_runs + spell->lead_in == 0;
    return fine_rows(spell) >= MAX((unsigned)LEAST_FINE_ROWS, spell->lead_in) &&
           stray_share(spell) <= MOST_STRAYS;
}

static bool are_frequent(const struct spell *spell) {
    return fine_rows(spell) <= (uint64_t)FREQUENT_WITHIN_ROWS * (spell->long_runs + 1U);
}

/* Whether this run began at the same time of day as the last long one, or as long after it as that
 * did after its own. `length` is how long they last. */
static bool is_punctual(const struct spell *spell, timestamp length) {
    float interval = (float)(spell->start - spell->earlier_start);
    return spell->long_runs > 0 &&
           (fabsf(interval - spell->interval) <= MIN(interval / 16, (float)length / 4) ||
            rest_comes_round((struct rest){spell->earlier_start, length}, spell->start, 0));
}

/* One that is punctual may be a coincidence, where they are rare. */
static bool is_expected(const struct spell *spell, bool was_punctual) {
    return spell->is_punctual ? was_punctual || are_frequent(spell)
                              : !was_punctual && spell->long_runs > 1 && are_frequent(spell);
}

/* Sets how long the run, which has `rows` at `now`, may grow before it is reported. */
static void set_limit(const struct pass *pass, struct spell *spell, uint32_t rows, timestamp now) {
    if (!is_usually_fine(pass, spell))
        return;
    bool was_punctual = spell->is_punctual;
    double row_length = (double)(now - spell->start) / (rows - 1);
    spell->is_punctual =
        is_punctual(spell, (timestamp)MIN(row_length * spell->longest, (double)WEEK));
    double strays = stray_share(spell), limit = rows;
    if (strays > FEW_STRAYS)
        limit *= log(CHANCE_A_ROW) / log(strays) / spell_rows[SENSITIVITY_NORMAL];
    if (is_expected(spell, was_punctual))
        limit += TIMES_LONGEST * (double)spell->longest;
    spell->limit = (uint32_t)MIN(ceil(limit), (double)UINT32_MAX);
}

static void end_run(struct spell *spell) {
    if (fine_rows(spell) == 0) {
        spell->lead_in = (uint8_t)MIN(spell->run, (unsigned)LONGEST_LEAD_IN);
        spell->uncounted += spell->run;
    } else if (spell->limit == NO_LIMIT) {
        spell->strays += spell->run;
    } else {
        spell->uncounted += spell->run;
        spell->interval = spell->long_runs ? (float)(spell->start - spell->earlier_start) : 0;
        spell->earlier_start = spell->start;
        spell->longest = (uint32_t)MIN(MAX(spell->run, spell->longest), UINT32_MAX);
        spell->long_runs = (uint8_t)MIN(spell->long_runs + 1, UINT8_MAX);
    }
    spell->run = 0;
    spell->limit = NO_LIMIT;
}

static void turn(const struct pass *pass, struct spell *spell, size_t row) {
    size_t *firing = &pass->spells->columns.items[pass->column].firing;
    spell->is_firing = !spell->is_firing;
    *firing = spell->is_firing ? *firing + 1 : *firing - 1;
    *ARRAY_PUSH(&pass->spells->alerts.turns) = (struct column_turn){
        row, pass->column, spell->is_firing,
        spell->is_firing ? pass->kind->describe(pass->checker, pass->column, spell->limit,
                                                1 - stray_share(spell))
                         : NULL};
}

static void count_cell(const struct pass *pass, struct spell *spell, size_t row) {
    uint64_t ordinal = pass->spells->ordinals.items[row];
    uint32_t rows = spell_rows[pass->checker->settings->sensitivity] *
                    (pass->is_field_of_log ? LOG_PATIENCE : 1);
    if (spell->last_row + 1 != ordinal && spell->run > 0)
        end_run(spell);
    spell->last_row = ordinal;
    if (pass->spells->verdicts.items[row] == CELL_SAYS_NOTHING) {
        spell->uncounted++;
        return;
    }
    if (++spell->run == 1)
        spell->start = batch_rule_time(pass->batch, row);
    if (spell->run == rows)
        set_limit(pass, spell, rows, batch_rule_time(pass->batch, row));
    if (spell->run == spell->limit)
        turn(pass, spell, row);
}

/* The first row from `row` on that is not fine, or one past the batch. A word follows the last. */
static size_t skip_fine(const uint8_t *verdicts, size_t row, size_t rows) {
    uint64_t word = 0;
    while (row < rows && (word = word_at((const char *)verdicts + row)) == 0)
        row += sizeof word;
    return word ? row + (size_t)__builtin_ctzll(word) / 8 : row;
}

static void take_column(const struct pass *pass) {
    struct spell_column *column = &pass->spells->columns.items[pass->column];
    const uint8_t *verdicts = pass->spells->verdicts.items;
    size_t rows = pass->batch->rows;
    for (size_t row = 0; (row = column->firing ? row : skip_fine(verdicts, row, rows)) < rows;
         row++) {
        if (pass->spells->ordinals.items[row] == 0)
            continue;
        uint32_t device = pass->batch->standings[row].device;
        if (device >= column->by_device.count)
            ARRAY_RESIZE(&column->by_device, pass->spells->rows.count);
        if (verdicts[row] != CELL_IS_FINE)
            count_cell(pass, &column->by_device.items[device], row);
        else if (column->by_device.items[device].is_firing)
            turn(pass, &column->by_device.items[device], row);
    }
}

static void begin_column(const struct spells *spells, const struct spell_kind *kind,
                         struct spell_column *column) {
    ARRAY_RESIZE(&column->by_device, spells->rows.count);
    for (size_t device = 0; device < spells->rows.count; device++) {
        struct spell *spell = &column->by_device.items[device];
        spell->last_row = spells->rows.items[device];
        *(kind->before_first_value == CELL_IS_ODD ? &spell->run : &spell->uncounted) =
            spell->last_row;
    }
    column->has_begun = true;
}

static void number_rows(struct spells *spells, const struct batch *batch) {
    ARRAY_RESIZE(&spells->rows, MAX(spells->rows.count, batch->devices));
    ARRAY_RESIZE(&spells->ordinals, MAX(spells->ordinals.count, batch->rows));
    ARRAY_RESIZE(&spells->verdicts, spells->ordinals.count + sizeof(uint64_t));
    uint64_t *rows = spells->rows.items, *ordinals = spells->ordinals.items;
    const struct standing *standings = batch->standings;
    for (size_t row = 0, count = batch->rows; row < count; row++)
        ordinals[row] = standings[row].is_late ? 0 : ++rows[standings[row].device];
}

void spells_observe(struct spells *spells, const struct spell_kind *kind, struct checker *checker,
                    const struct batch *batch) {
    const struct schema *schema = checker->scope.schema;
    bool is_log = schema_is_of_a_log(schema);
    ARRAY_RESIZE(&spells->columns, schema->columns.count);
    for (uint32_t index = 0; index < schema->columns.count; index++)
        if (column_has_values(&schema->columns.items[index]) &&
            !spells->columns.items[index].has_begun)
            begin_column(spells, kind, &spells->columns.items[index]);
    number_rows(spells, batch);
    for (uint32_t index = 0; index < schema->columns.count; index++) {
        if (!column_has_values(&schema->columns.items[index]))
            continue;
        kind->judge(checker, batch, index, spells->verdicts.items);
        take_column(&(struct pass){spells, kind, checker, batch, index, is_log});
    }
    column_alerts_raise(&spells->alerts, checker, batch, kind->wording);
}

void spells_forget(struct spells *spells, uint32_t device) {
    if (device < spells->rows.count)
        spells->rows.items[device] = 0;
    ARRAY_EACH (column, &spells->columns) {
        if (device < column->by_device.count) {
            column->firing -= column->by_device.items[device].is_firing;
            column->by_device.items[device] = (struct spell){0};
        }
    }
    column_alerts_forget(&spells->alerts, device);
}

void spells_transfer(struct spells *spells, struct codec *codec) {
    CODEC_ARRAY(codec, &spells->rows);
    CODEC_COUNT(codec, &spells->columns);
    ARRAY_EACH (column, &spells->columns) {
        CODEC_ARRAY(codec, &column->by_device);
        CODEC_VALUE(codec, column->firing);
        CODEC_VALUE(codec, column->has_begun);
    }
    column_alerts_transfer(&spells->alerts, codec);
}

void spells_free(struct spells *spells) {
    ARRAY_EACH (column, &spells->columns)
        ARRAY_FREE(&column->by_device);
    ARRAY_FREE(&spells->columns);
    ARRAY_FREE(&spells->rows);
    ARRAY_FREE(&spells->ordinals);
    ARRAY_FREE(&spells->verdicts);
    column_alerts_free(&spells->alerts);
}
