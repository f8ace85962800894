#include "times.h"

#include "cell.h"
#include "vocabulary.h"

enum { ROWS_TRIED = 48, MOST_TIME_COLUMNS = 6 };

#define CLOCK " %H:%M:%S"

/* Earlier ones win a tie. A rival is the same with day and month the other way round. */
static const struct candidate {
    const char *format, *rival;
} candidates[] = {
    {"iso", NULL},
    {"%Y-%m-%d %H.%M.%S", NULL},
    {"%Y-%m-%d %H-%M-%S", NULL},
    {"%Y/%m/%d" CLOCK, NULL},
    {"%Y.%m.%d" CLOCK, NULL},
    {"%d/%m/%Y" CLOCK, "%m/%d/%Y" CLOCK},
    {"%d/%m/%Y %H.%M.%S", "%m/%d/%Y %H.%M.%S"},
    {"%d-%m-%Y" CLOCK, "%m-%d-%Y" CLOCK},
    {"%d.%m.%Y" CLOCK, NULL},
    {"%d.%m.%Y %H.%M.%S", NULL},
    {"%m.%d.%Y" CLOCK, NULL},
    {"%d/%m/%y" CLOCK, "%m/%d/%y" CLOCK},
    {"%d/%m/%y %H.%M.%S", "%m/%d/%y %H.%M.%S"},
    {"%d-%m-%y" CLOCK, "%m-%d-%y" CLOCK},
    {"%d.%m.%y" CLOCK, NULL},
    {"%d %b %Y" CLOCK, NULL},
    {"%d-%b-%Y" CLOCK, NULL},
    {"%d-%b-%y" CLOCK, NULL},
    {"%d %b %y" CLOCK, NULL},
    {"%d/%b/%Y:%H:%M:%S", NULL},
    {"%d/%b/%Y" CLOCK, NULL},
    {"%Y-%b-%d" CLOCK, NULL},
    {"%b %d %Y" CLOCK, NULL},
    {"%b %d" CLOCK " %Y", NULL},
    {"%b %d" CLOCK " %Z %Y", NULL},
    {"%b %d" CLOCK, NULL},
    {"%H:%M:%S %d/%m/%Y", "%H:%M:%S %m/%d/%Y"},
    {"%Y%m%dT%H%M%S", NULL},
    {"%Y%m%d" CLOCK, NULL},
};

/* Bare numbers, tried only where a name or the user says that they are a time. */
static const struct candidate numeric_candidates[] = {
    {"%Y %m %d %H %M %S", NULL},
    {"%y %m %d %H %M %S", NULL},
    {"%Y%m%d%H%M%S", NULL},
    {"%Y%m%d %H%M%S", NULL},
    {"epoch", NULL},
    {"%Y-%m", NULL},
};

bool read_time(struct slice text, const char *format, timestamp now, struct written_time *written) {
    return time_parse(text, format, now, written) || time_parse_iso(slice_trim(text), written);
}

static bool has_clock(struct slice text) {
    return memchr(text.data, ':', text.size) || text.size > 12;
}

bool cell_read_any_time(struct slice cell, struct written_time *written) {
    if (cell.size < 4 || cell.size > LONGEST_TIME ||
        (!is_digit(cell.data[0]) && !memchr(cell.data, ' ', cell.size)))
        return false;
    TABLE_EACH (candidate, candidates)
        if (time_parse(cell, candidate->format, 0, written) ||
            (candidate->rival && time_parse(cell, candidate->rival, 0, written)))
            return true;
    return false;
}

bool cell_looks_like_time(struct slice cell) {
    return cell_read_any_time(cell, &(struct written_time){0});
}

bool cell_is_time_of_day(struct slice cell) {
    struct written_time written;
    return cell.size >= 7 && cell.size <= 11 && (cell.data[1] == ':' || cell.data[2] == ':') &&
           time_parse(cell, "%H:%M:%S", 0, &written);
}

/* A guess at where the time is, with how well it reads. */
struct guess {
    uint32_t columns[MOST_TIME_COLUMNS];
    size_t count;
    const char *format, *rival;
    bool has_clock;
};

static struct slice time_text(const struct sample *sample, const struct guess *guess, size_t row,
                              struct joined_time *joined) {
    joined->size = 0;
    for (size_t i = 0; i < guess->count; i++)
        joined_time_add(joined, sample_cell(sample, guess->columns[i], row));
    return (struct slice){joined->text, joined->size};
}

struct trial {
    size_t tried, read, with_clock;
    timestamp distance_from_now;
};

static struct trial try_format(const struct reader *reader, const struct sample *sample,
                               const struct guess *guess, const char *format, size_t most) {
    struct trial trial = {0};
    struct joined_time joined = {0};
    size_t step = MAX(sample->rows.count / most, 1);
    for (size_t row = 0;
         row < sample->rows.count && (trial.read > 0 || trial.tried < ROWS_TRIED / 2 || step == 1);
         row += step) {
        struct slice text = time_text(sample, guess, row, &joined);
        struct written_time written;
        trial.tried += text.size > 0 || !reader->dialects.items[0].kind ||
                       !reader->dialects.items[0].kind->carries_time_over;
        if (!time_parse(text, format, reader->now, &written))
            continue;
        /* Bare digits can be read as many things, so they must give a time that a feed could have.
         */
        if (!strpbrk(format, "-/.:bi") && !reader->settings->time.given &&
            (written.time < 3000 * DAY || written.time > 47000 * DAY))
            continue;
        trial.read++;
        trial.with_clock += has_clock(text) || strcmp(format, "epoch") == 0;
        trial.distance_from_now = llabs(written.time - reader->now);
    }
    return trial;
}

static void choose_day_order(const struct reader *reader, const struct sample *sample,
                             struct guess *guess) {
    struct trial own = try_format(reader, sample, guess, guess->format, SIZE_MAX),
                 rival = try_format(reader, sample, guess, guess->rival, SIZE_MAX);
    if (rival.read > own.read ||
        (rival.read == own.read && rival.distance_from_now < own.distance_from_now)) {
        const char *unlikely = guess->format;
        guess->format = guess->rival;
        guess->rival = unlikely;
    }
    if (own.read != rival.read)
        guess->rival = NULL;
}

/* Finds the format that reads most rows, and at least half. */
static bool fit_format(const struct reader *reader, const struct sample *sample,
                       struct guess *guess, const struct candidate *table, size_t count) {
    size_t best = 0;
    for (const struct candidate *candidate = table; candidate < table + count; candidate++) {
        struct trial trial = try_format(reader, sample, guess, candidate->format, ROWS_TRIED);
        struct trial rival = candidate->rival
                                 ? try_format(reader, sample, guess, candidate->rival, ROWS_TRIED)
                                 : trial;
        trial = rival.read > trial.read ? rival : trial;
        if (trial.read > best && 2 * trial.read >= trial.tried) {
            best = trial.read;
            guess->format = candidate->format;
            guess->rival = candidate->rival;
            guess->has_clock = 2 * trial.with_clock >= trial.read;
        }
        if (best == trial.tried && best > 0)
            break;
    }
    return best > 0;
}

static bool fit(const struct reader *reader, const struct sample *sample, struct guess *guess,
                bool may_be_digits) {
    struct candidate given = {reader->settings->time_format.text, NULL};
    if (given.format)
        return fit_format(reader, sample, guess, &given, 1);
    return fit_format(reader, sample, guess, candidates, COUNT_OF(candidates)) ||
           (may_be_digits &&
            fit_format(reader, sample, guess, numeric_candidates, COUNT_OF(numeric_candidates)));
}

static struct slice name_of(const struct reader *reader, uint32_t column) {
    return slice_of(reader->schema.columns.items[column].name);
}

/* Columns named year, month, day and so on. */
static size_t count_calendar_columns(const struct reader *reader, uint32_t first) {
    static const char *const parts[MOST_TIME_COLUMNS] = {"year yy yyyy yr",  "month mm mo mon",
                                                         "day dd dy",        "hour hh hr",
                                                         "minute min mm mn", "second sec ss"};
    size_t count = 0;
    while (count < MOST_TIME_COLUMNS && first + count < reader->schema.columns.count &&
           slice_among(name_of(reader, first + (uint32_t)count), parts[count]))
        count++;
    return count;
}

static bool is_rising(const struct sample *sample, uint32_t column) {
    size_t rises = 0, falls = 0;
    for (size_t row = 1; row < MIN(sample->rows.count, 1000); row++) {
        int order =
            slice_compare(sample_cell(sample, column, row), sample_cell(sample, column, row - 1));
        rises += order > 0;
        falls += order < 0;
    }
    return rises > 10 * falls;
}

static bool guess_at(const struct reader *reader, const struct sample *sample, uint32_t column,
                     struct guess *guess) {
    enum meaning meaning = name_meaning(name_of(reader, column));
    const struct word *declared =
        words_find(reader->settings->types, reader->schema.columns.items[column].name);
    if (declared && !slice_among(slice_of(declared->value), "time"))
        return false;
    *guess = (struct guess){.count = count_calendar_columns(reader, column)};
    for (uint32_t i = 0; i < MOST_TIME_COLUMNS; i++)
        guess->columns[i] = column + i;
    if (guess->count >= 3 && fit(reader, sample, guess, true))
        return guess->has_clock = true;

    guess->count = 1;
    bool is_headerless =
        reader->dialects.items[0].header_line == HEADER_NONE && !reader->schema.is_open;
    bool may_be_digits = declared || meaning == MEANS_TIME ||
                         slice_among(name_of(reader, column), "month period") ||
                         (is_headerless && column == 0 && is_rising(sample, column));
    bool is_found = fit(reader, sample, guess, may_be_digits);
    if (is_found && guess->has_clock)
        return true;
    if (!is_found && !reader->settings->time_format.text)
        return false;
    /* A date may have its time of day in the next column, or in the one before. */
    uint32_t neighbours[] = {column + 1, column - 1};
    TABLE_EACH (neighbour, neighbours) {
        struct guess pair = {.columns = {column, *neighbour}, .count = 2};
        struct slice clock = sample_cell(sample, *neighbour, sample->rows.count / 2);
        if (clock.size > 0 &&
            (clock.size >= 8 || memchr(clock.data, ':', clock.size) ||
             name_meaning(name_of(reader, *neighbour)) == MEANS_TIME) &&
            fit(reader, sample, &pair, may_be_digits) && pair.has_clock) {
            *guess = pair;
            return true;
        }
    }
    return is_found;
}

/* An export may repeat the bounds of its query in every row. */
static bool is_a_bound(const struct reader *reader, const struct sample *sample, uint32_t column) {
    for (size_t row = 1; row < sample->rows.count; row++)
        if (!slice_equal(sample_cell(sample, column, row), sample_cell(sample, column, 0)))
            return false;
    return name_meaning(name_of(reader, column)) != MEANS_TIME;
}

/* A time with no offset is in some device's zone, which nobody has named. */
static bool is_absolute(const struct reader *reader, const struct sample *sample,
                        const struct guess *guess) {
    struct joined_time joined = {0};
    struct written_time written;
    for (size_t row = 0; row < sample->rows.count; row++)
        if (read_time(time_text(sample, guess, row, &joined), guess->format, reader->now, &written))
            return written.has_offset;
    return false;
}

static bool find_time_columns(const struct reader *reader, const struct sample *sample,
                              struct guess *best) {
    const struct format_kind *kind = reader->dialects.items[0].kind;
    if (kind && kind->time_column) {
        *best = (struct guess){
            {schema_find(&reader->schema, slice_of(kind->time_column))}, 1, kind->time_format};
        return best->columns[0] != NO_ID;
    }
    int best_rank = 0;
    for (uint32_t column = 0; column < reader->schema.columns.count && best_rank < 8; column++) {
        struct guess guess;
        if (column == reader->source_column || !guess_at(reader, sample, column, &guess) ||
            (sample->prefers_arrival && !reader->settings->time_format.text &&
             !is_absolute(reader, sample, &guess)))
            continue;
        int rank = 1 + 4 * guess.has_clock +
                   2 * (guess.count > 1 || !is_a_bound(reader, sample, column)) +
                   !name_has_word(name_of(reader, column),
                                  "end stop to until tot bis ende fin finish finished expires");
        if (rank > best_rank) {
            *best = guess;
            best_rank = rank;
        }
    }
    return best_rank > 0;
}

static bool use_given_columns(const struct reader *reader, const struct sample *sample,
                              struct guess *guess, struct error *error) {
    const struct words *names = &reader->settings->time;
    if (names->count > MOST_TIME_COLUMNS)
        return error_at(error, names->items[0].place, "a time is made of at most %d columns",
                        MOST_TIME_COLUMNS);
    ARRAY_EACH (name, names)
        if (!schema_require(&reader->schema, *name, &guess->columns[guess->count++], error))
            return false;
    guess->format = reader->settings->time_format.text ? reader->settings->time_format.text : "iso";
    if (sample->rows.count == 0 || fit(reader, sample, guess, true) ||
        reader->settings->time_format.text || !sample->is_final)
        return true;
    struct joined_time joined = {0};
    struct slice example = time_text(sample, guess, 0, &joined);
    return error_at(error, names->items[0].place,
                    "cannot read \"%.*s\" as a time; give its pattern with --time-format",
                    SLICE_ARGS(example));
}

/* As in "Date Time, GMT-07:00", "time (UTC+1)" or "CEST". */
static const struct zone *zone_in_name(struct slice name, struct arena *arena) {
    struct slice rest = name;
    timestamp offset;
    if (time_take_offset(&rest, &offset) && rest.size == 0 && offset != 0)
        return zone_fixed(offset, arena);
    for (; name.size > 3; name = slice_from(name, 1)) {
        rest = name;
        if (slice_among(slice_first(name, 3), "GMT UTC") && time_take_offset(&rest, &offset) &&
            offset != 0)
            return zone_fixed(offset, arena);
    }
    return NULL;
}

static void adopt(struct reader *reader, struct sample *sample, struct guess *guess) {
    if (guess->rival)
        choose_day_order(reader, sample, guess);
    reader->schema.time_basis = TIME_FROM_ROWS;
    reader->time_format = guess->format;
    reader->rival_time_format = guess->rival;
    for (size_t i = 0; i < guess->count; i++) {
        *ARRAY_PUSH(&reader->schema.time) = guess->columns[i];
        reader->schema.columns.items[guess->columns[i]].role = ROLE_TIME;
        if (!reader->zone)
            reader->zone = zone_in_name(name_of(reader, guess->columns[i]), &reader->arena);
    }
    struct joined_time joined = {0};
    for (size_t row = sample->rows.count; row-- > 0;) {
        struct written_time written;
        if (read_time(time_text(sample, guess, row, &joined), reader->time_format, reader->now,
                      &written))
            reader->first_time = sample->rows.items[row].time =
                written.has_offset ? written.time : zone_to_utc(reader->zone, written.time, NULL);
    }
}

/* How many of the sample's cells it reads, in the columns that are declared to be times. */
static size_t count_declared_times(const struct reader *reader, const struct sample *sample,
                                   const char *format, size_t most, double *total) {
    size_t count = 0;
    ARRAY_EACH (declared, &reader->settings->types) {
        uint32_t column = schema_find(&reader->schema, slice_of(declared->text));
        struct written_time written;
        for (size_t row = 0, tried = 0;
             column != NO_ID && slice_among(slice_of(declared->value), "time") &&
             row < sample->rows.count && tried < most;
             row++) {
            struct slice cell = sample_cell(sample, column, row);
            tried += cell.size > 0;
            if (cell.size > 0 && time_parse(cell, format, reader->now, &written)) {
                count++;
                *total += seconds_of(written.time) * (double)count;
            }
        }
    }
    return count;
}

/* Rows with no time of their own, such as a table's, may still have columns of times. */
static bool infer_declared_times(struct reader *reader, const struct sample *sample,
                                 struct error *error) {
    const struct candidate *best = NULL;
    double total = 0, rival_total = 0;
    size_t most = 0;
    reader->time_format = reader->settings->time_format.text;
    for (size_t i = 0;
         !reader->time_format && i < COUNT_OF(candidates) + COUNT_OF(numeric_candidates); i++) {
        const struct candidate *candidate = i < COUNT_OF(candidates)
                                                ? &candidates[i]
                                                : &numeric_candidates[i - COUNT_OF(candidates)];
        size_t count =
            MAX(count_declared_times(reader, sample, candidate->format, ROWS_TRIED, &total),
                candidate->rival
                    ? count_declared_times(reader, sample, candidate->rival, ROWS_TRIED, &total)
                    : 0);
        best = count > most ? candidate : best;
        most = MAX(most, count);
    }
    if (!best)
        return true;
    total = 0;
    size_t own = count_declared_times(reader, sample, best->format, SIZE_MAX, &total),
           rival = best->rival
                       ? count_declared_times(reader, sample, best->rival, SIZE_MAX, &rival_total)
                       : 0;
    reader->time_format = rival > own ? best->rival : best->format;
    return own != rival || total == rival_total ||
           error_set(error,
                     "%s: its dates could have the day or the month first; set time_format to "
                     "\"%s\" or \"%s\"",
                     reader->dialects.items[0].name, best->format, best->rival);
}

bool infer_time(struct reader *reader, struct sample *sample, bool is_stream, struct error *error) {
    const struct feed_settings *settings = reader->settings;
    struct guess guess = {0};
    reader->zone = settings->zone;
    if (settings->time.count > 0 && !use_given_columns(reader, sample, &guess, error))
        return false;
    /* A date that is given once is wrong after a day, and a stream may run for longer. */
    bool may_outlive_date =
        is_stream && !sample->is_final && reader->dialects.items[0].has_one_date;
    if (settings->time.count > 0 ||
        (!settings->time.given && !may_outlive_date && find_time_columns(reader, sample, &guess))) {
        adopt(reader, sample, &guess);
        return true;
    }
    if (settings->time_format.text && !settings->time.given && sample->rows.count > 0)
        return error_at(
            error, settings->time_format.place,
            "no column has times like \"%s\"; check the pattern, or name the column with --time",
            settings->time_format.text);
    reader->schema.time_basis = is_stream ? TIME_OF_ARRIVAL : TIME_ABSENT;
    return infer_declared_times(reader, sample, error);
}
