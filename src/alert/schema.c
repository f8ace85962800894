/*
 * The `schema` watch: a settled column appears, vanishes or changes type. The first two happen to
 * the whole feed, and the last to each device.
 */
#include "spells.h"

/* By sensitivity: normal, low, high. A device's columns are settled after so many rows. */
static const uint64_t settling_rows[] = {30, 100, 10};

enum {
    NEW_FOR_ROWS = 100, /* of each device */
    TIMES_LONGEST_ABSENCE = 4,
    MOST_ROWS_AWAITED = 10000,
};
#define SETTLED_SHARE 0.9

enum standing_of_column { UNSEEN, ON_TRIAL, NEWLY_COME, SETTLED, GONE };
enum content { NO_CONTENT, WORDS, DIGITS };

struct career {
    enum standing_of_column standing;
    enum content first_content; /* of a text column */
    bool has_been_odd;
    uint32_t bringer, present; /* on trial: the device that brought it, and its values so far */
    uint64_t since;            /* the bringer's row on trial, and after that the feed's */
    uint64_t absent, run, longest_run;
    uint64_t words; /* that a number column had before its first number */
};

struct schema_watch {
    struct spells types;
    ARRAY(struct career) careers; /* by column */
    struct column_alerts arrivals, departures;
    struct {
        uint64_t rows, devices;
    } seen;
    ARRAY(uint64_t) devices_by_row;
};

static enum content content_of(struct slice text) {
    double ignored;
    bool may_be_number =
        is_digit(text.data[text.size - 1]) && (is_digit(text.data[0]) || text.data[0] == '-');
    return may_be_number && number_parse(text, &ignored) ? DIGITS : WORDS;
}

static void judge_texts(struct career *career, const struct text *texts, size_t rows,
                        uint8_t *verdicts) {
    for (size_t row = 0; row < rows; row++) {
        enum content content = texts[row].slice.size ? content_of(texts[row].slice) : NO_CONTENT;
        career->first_content = career->first_content ? career->first_content : content;
        verdicts[row] = !content                           ? CELL_SAYS_NOTHING
                        : content == career->first_content ? CELL_IS_FINE
                                                           : CELL_IS_ODD;
    }
}

/* Until a column has had an odd cell, its gaps are not worth the memory that counting them takes.
 */
static void judge_type(struct checker *checker, const struct batch *batch, uint32_t column,
                       uint8_t *verdicts) {
    struct career *career = &((struct schema_watch *)checker->state)->careers.items[column];
    struct vector values = batch_values(batch, checker->scope.schema, column);
    if (values.numbers)
        judge_numbers(values.numbers, batch->rows, CELL_SAYS_NOTHING, CELL_IS_ODD, verdicts);
    else if (values.texts)
        judge_texts(career, values.texts, batch->rows, verdicts);
    if (career->has_been_odd)
        return;
    const uint8_t *first_odd = memchr(verdicts, CELL_IS_ODD, batch->rows);
    career->has_been_odd = first_odd;
    memset(verdicts, CELL_IS_FINE, first_odd ? (size_t)(first_odd - verdicts) : batch->rows);
}

static const char *describe_type(struct checker *checker, uint32_t column, uint32_t rows,
                                 double fine_share) {
    static const char *const usual[] = {[COLUMN_NUMBER] = "numbers",
                                        [COLUMN_BOOL] = "true or false",
                                        [COLUMN_TIME] = "times",
                                        [COLUMN_TEXT] = "numbers"};
    bool had_words =
        ((struct schema_watch *)checker->state)->careers.items[column].first_content == WORDS;
    return arena_printf(&checker->arena, "sent as %s for %s rows, usually as %s",
                        had_words ? "numbers" : "text", count_label(rows).text,
                        had_words ? "text"
                                  : usual[checker->scope.schema->columns.items[column].type]);
}

/* One column of one batch. */
struct pass {
    struct checker *checker;
    struct schema_watch *watch;
    const struct batch *batch;
    uint32_t column;
    uint64_t settling, proving; /* in rows */
    bool is_log;
};

static uint64_t feed_row(const struct pass *pass, size_t row) {
    return pass->watch->seen.rows + row + 1;
}

static const char *describe_arrival(const struct pass *pass, const struct career *career,
                                    size_t row) {
    struct arena *arena = &pass->checker->arena;
    if (career->words >= pass->settling)
        return arena_printf(arena, "sent as numbers for %s rows, usually as text",
                            count_label(pass->proving).text);
    struct slice key =
        pass->checker->scope.schema->key.count ? pass->batch->keys[row].slice : (struct slice){0};
    return arena_printf(arena, "appeared%s%.*s, after %s rows without", key.data ? " on " : "",
                        SLICE_ARGS(key), count_label(career->since - 1).text);
}

/*
 * A column is new if a settled device starts to send it, and keeps on. A new device may bring any.
 * One that had only text, in a file where numbers won, is as good as new.
 */
static void await_first_value(const struct pass *pass, struct career *career, size_t row) {
    const struct schema *schema = pass->checker->scope.schema;
    const struct column *column = &schema->columns.items[pass->column];
    uint64_t ordinal = pass->watch->types.ordinals.items[row];
    if (!batch_has_value(pass->batch, schema, pass->column, row)) {
        career->words += column->type == COLUMN_NUMBER &&
                         bits_of_double(pass->batch->columns.items[pass->column].numbers[row]) ==
                             bits_of_double(INVALID_VALUE);
        return;
    }
    bool is_new =
        ordinal > pass->settling && (column->is_optional || career->words >= pass->settling);
    career->standing = is_new ? ON_TRIAL : SETTLED;
    career->bringer = pass->batch->standings[row].device;
    career->since = is_new ? ordinal : feed_row(pass, row);
}

static void try_newcomer(const struct pass *pass, struct career *career, size_t row) {
    uint64_t ordinal = pass->watch->types.ordinals.items[row];
    if (pass->batch->standings[row].device != career->bringer || ordinal == 0)
        return;
    career->present += batch_has_value(pass->batch, pass->checker->scope.schema, pass->column, row);
    bool is_proven = career->present == pass->proving;
    if (is_proven)
        *ARRAY_PUSH(&pass->watch->arrivals.turns) =
            (struct column_turn){row, pass->column, true, describe_arrival(pass, career, row)};
    if (is_proven || ordinal - career->since > career->present) {
        career->standing = is_proven ? NEWLY_COME : SETTLED;
        career->since = feed_row(pass, row);
    }
}

static void follow_arrival(const struct pass *pass, struct career *career, size_t row) {
    if (career->standing == UNSEEN)
        await_first_value(pass, career, row);
    if (career->standing == ON_TRIAL)
        try_newcomer(pass, career, row);
    if (career->standing == NEWLY_COME &&
        feed_row(pass, row) - career->since >=
            NEW_FOR_ROWS * pass->watch->devices_by_row.items[row]) {
        *ARRAY_PUSH(&pass->watch->arrivals.turns) = (struct column_turn){row, pass->column};
        career->standing = SETTLED;
    }
}

/* It has gone once every device has had time to leave it out, if nearly all rows used to have it.
 */
static void count_absence(const struct pass *pass, struct career *career, size_t row) {
    uint64_t devices = MIN(pass->watch->devices_by_row.items[row], (unsigned)MOST_ROWS_AWAITED);
    uint64_t before = feed_row(pass, row) - career->since - career->run++;
    uint64_t limit =
        MAX(MAX(2 * pass->proving, devices + 1), TIMES_LONGEST_ABSENCE * career->longest_run);
    double share = 1 - (double)career->absent / (double)MAX(before, 1U);
    if (career->standing == GONE || career->run < limit || before < pass->settling ||
        share < SETTLED_SHARE || (pass->is_log && (career->absent > 0 || career->since > 1)))
        return;
    career->standing = GONE;
    *ARRAY_PUSH(&pass->watch->departures.turns) = (struct column_turn){
        row, pass->column, true,
        arena_printf(&pass->checker->arena, "left out of the last %s rows, usually in %s of them",
                     count_label(career->run).text, percent_label(share).text)};
}

static void end_absence(const struct pass *pass, struct career *career, size_t row) {
    if (career->standing == GONE)
        *ARRAY_PUSH(&pass->watch->departures.turns) = (struct column_turn){row, pass->column};
    career->standing = SETTLED;
    career->absent += career->run;
    career->longest_run = MAX(career->longest_run, career->run);
    career->run = 0;
}

VECTOR_CLONES static bool has_absent_number(const double *numbers, size_t rows) {
    uint64_t absent = 0;
#pragma omp simd reduction(| : absent)
    for (size_t row = 0; row < rows; row++)
        absent |= bits_of_double(numbers[row]) == bits_of_double(ABSENT_VALUE);
    return absent;
}

static void follow_career(const struct pass *pass) {
    struct career *career = &pass->watch->careers.items[pass->column];
    struct vector values = batch_values(pass->batch, pass->checker->scope.schema, pass->column);
    size_t row = 0, rows = pass->batch->rows;
    for (; row < rows && career->standing < SETTLED; row++)
        follow_arrival(pass, career, row);
    if (career->run == 0 && values.numbers && !has_absent_number(values.numbers, rows))
        return;
    for (; row < rows; row++) {
        if (vector_is_absent(values, row))
            count_absence(pass, career, row);
        else if (career->run > 0)
            end_absence(pass, career, row);
    }
}

static void count_devices(struct schema_watch *watch, size_t rows) {
    ARRAY_RESIZE(&watch->devices_by_row, MAX(watch->devices_by_row.count, rows));
    uint64_t devices = watch->seen.devices;
    for (size_t row = 0; row < rows; row++)
        watch->devices_by_row.items[row] = devices += watch->types.ordinals.items[row] == 1;
    watch->seen.devices = devices;
}

static void schema_observe(struct checker *checker, const struct batch *batch) {
    static const struct spell_kind types = {judge_type,
                                            describe_type,
                                            CELL_SAYS_NOTHING,
                                            {"back to its type", "still of another type"}};
    struct schema_watch *watch = checker->state;
    const struct schema *schema = checker->scope.schema;
    enum sensitivity sensitivity = checker->settings->sensitivity;
    bool is_log = schema_is_of_a_log(schema);
    uint64_t patience = is_log ? LOG_PATIENCE : 1;
    ARRAY_RESIZE(&watch->careers, schema->columns.count);
    spells_observe(&watch->types, &types, checker, batch);
    count_devices(watch, batch->rows);
    for (uint32_t column = 0; column < schema->columns.count; column++)
        if (column_has_values(&schema->columns.items[column]))
            follow_career(&(struct pass){checker, watch, batch, column,
                                         patience * settling_rows[sensitivity],
                                         patience * spell_rows[sensitivity], is_log});
    watch->seen.rows += batch->rows;
    column_alerts_raise(&watch->arrivals, checker, batch,
                        (struct alert_wording){"no longer new", "still new", true});
    column_alerts_raise(&watch->departures, checker, batch,
                        (struct alert_wording){"sent again", "still left out", true});
}

static void schema_forget(struct checker *checker, uint32_t device) {
    struct schema_watch *watch = checker->state;
    watch->seen.devices -= device < watch->types.rows.count && watch->types.rows.items[device] > 0;
    ARRAY_EACH (career, &watch->careers)
        if (career->standing == ON_TRIAL && career->bringer == device)
            *career = (struct career){.first_content = career->first_content};
    spells_forget(&watch->types, device);
}

static void schema_watch_transfer(struct checker *checker, struct codec *codec) {
    struct schema_watch *watch = checker->state;
    spells_transfer(&watch->types, codec);
    CODEC_ARRAY(codec, &watch->careers);
    column_alerts_transfer(&watch->arrivals, codec);
    column_alerts_transfer(&watch->departures, codec);
    CODEC_VALUE(codec, watch->seen);
}

static void schema_watch_free(struct checker *checker) {
    struct schema_watch *watch = checker->state;
    spells_free(&watch->types);
    ARRAY_FREE(&watch->careers);
    column_alerts_free(&watch->arrivals);
    column_alerts_free(&watch->departures);
    ARRAY_FREE(&watch->devices_by_row);
}

const struct checker_kind watch_schema = {
    .name = "schema",
    .state_size = sizeof(struct schema_watch),
    .observe = schema_observe,
    .forget = schema_forget,
    .transfer = schema_watch_transfer,
    .free = schema_watch_free,
};
