/*
 * Which columns name who reports. A name such as `device` is taken at its word. Without one, or
 * where it is not enough, the times decide: one device does not report twice at one instant.
 */
#include "keys.h"

#include "feedtop/data/lineage.h"
#include "messages.h"
#include "times.h"
#include "types.h"
#include "vocabulary.h"

#include <math.h>

enum { MOST_CANDIDATES = 24, MOST_KEY_COLUMNS = 3, TOO_FEW_TO_RECUR = 8 };

struct candidate {
    uint32_t column;
    enum meaning meaning;
    uint64_t *hashes; /* by row */
    size_t distinct, present;
    bool is_chosen;
};

struct search {
    struct reader *reader;
    const struct sample *sample;
    const uint32_t *time_order;
    ARRAY(struct candidate) candidates;
    uint64_t *chosen;   /* by row: the hash of the key so far */
    uint64_t *contents; /* by row: the hash of all its cells */
    uint64_t *scratch;
    size_t chosen_count;
};

/* Replaces each hash by a number from 0, in order of first appearance. Returns how many there are.
 */
static size_t number_hashes(uint64_t *hashes, size_t count) {
    size_t mask = 15, distinct = 0;
    while (mask < 2 * count)
        mask = 2 * mask + 1;
    struct slot {
        uint64_t hash, number;
    } *slots = NEW_ARRAY(struct slot, mask + 1);
    for (size_t i = 0; i < count; i++) {
        size_t at = hash_combine(hashes[i], 0) & mask;
        while (slots[at].number && slots[at].hash != hashes[i])
            at = (at + 1) & mask;
        if (!slots[at].number)
            slots[at] = (struct slot){hashes[i], ++distinct};
        hashes[i] = slots[at].number - 1;
    }
    free(slots);
    return distinct;
}

static uint64_t *hash_column(const struct sample *sample, uint32_t column) {
    uint64_t *hashes = NEW_ARRAY(uint64_t, sample->rows.count);
    for (size_t row = 0; row < sample->rows.count; row++)
        hashes[row] = text_of(sample_cell(sample, column, row)).hash;
    return hashes;
}

/* Whether a column of numbers measures something, although its name could be a key's. */
static bool is_measurement(const struct schema *schema, uint32_t column, enum meaning meaning) {
    struct slice name = slice_of(schema->columns.items[column].name);
    /* With no times to check it by, a bare `id` far down a row may well be "idle". */
    if (slice_among(name, "id"))
        return schema->time_basis != TIME_FROM_ROWS && column > 3;
    /* So are sensor1 and sensor2, and a lone column that leaves nothing else to measure. */
    if (name.size > 0 && !name_has_word(name, "id") &&
        (is_digit(name.data[name.size - 1]) || schema->columns.count - schema->time.count == 1))
        return true;
    return meaning == MEANS_METRIC || (name_is_of_a_level(name) && !name_has_word(name, "id"));
}

/* The column of names that `pivot` takes, or that of values. NO_ID if there is none. */
static uint32_t pivoted(const struct reader *reader, bool wants_values) {
    const struct words *pivot = &reader->settings->pivot;
    if (pivot->count == 0)
        return NO_ID;
    return schema_find(
        &reader->schema,
        slice_of(feed_source_column(reader->settings,
                                    wants_values ? word_value(pivot->items[0]) : pivot->items[0])
                     .text));
}

/* The rows of a long layout are told apart by their metric, even where that is to be pivoted. */
static uint64_t *hash_metric(const struct reader *reader, const struct sample *sample) {
    uint32_t metric = pivoted(reader, false);
    return metric == NO_ID ? NEW_ARRAY(uint64_t, sample->rows.count) : hash_column(sample, metric);
}

bool column_could_be_key(const struct reader *reader, uint32_t column) {
    const struct column *described = &reader->schema.columns.items[column];
    enum meaning meaning = name_meaning(slice_of(described->name));
    const struct tally *tally = &reader->tallies.items[column];
    const struct word *declared = words_find(reader->settings->types, described->name);
    if (reader->settings->reads_in_turn && column == reader->source_column)
        return false; /* a device is the same one in the history and live */
    if (described->role != ROLE_VALUE || column == pivoted(reader, false) ||
        column == pivoted(reader, true) || tally_values(tally) == 0 ||
        (declared && !slice_among(slice_of(declared->value), "text")))
        return false;
    if (tally->kinds[CELL_TEXT] == 0 && is_measurement(&reader->schema, column, meaning))
        return false;
    if (meaning == MEANS_DEVICE || meaning == MEANS_ID || meaning == MEANS_GROUP ||
        meaning == MEANS_METRIC)
        return 2 * (tally->kinds[CELL_TEXT] + tally->kinds[CELL_INTEGER]) > tally_values(tally) &&
               tally->with_unit == 0;
    return meaning == MEANS_NOTHING && !tally_has_one_gap_word(tally) &&
           2 * tally->kinds[CELL_TEXT] > tally_values(tally);
}

/* Such an `id` is the key only where the times bear that out. */
static bool may_be_idle(const struct reader *reader, uint32_t column) {
    return column > 3 && reader->tallies.items[column].kinds[CELL_TEXT] == 0 &&
           slice_among(slice_of(reader->schema.columns.items[column].name), "id");
}

static void gather_candidates(struct search *search) {
    const struct sample *sample = search->sample;
    size_t rows = sample->rows.count;
    for (uint32_t column = 0; column < search->reader->schema.columns.count &&
                              search->candidates.count < MOST_CANDIDATES;
         column++) {
        enum meaning meaning =
            name_meaning(slice_of(search->reader->schema.columns.items[column].name));
        if (!column_could_be_key(search->reader, column))
            continue;
        if (may_be_idle(search->reader, column))
            meaning = MEANS_NOTHING;
        struct candidate candidate = {column,
                                      meaning,
                                      hash_column(sample, column),
                                      0,
                                      tally_values(&search->reader->tallies.items[column]),
                                      false};
        candidate.distinct = number_hashes(candidate.hashes, rows);
        *ARRAY_PUSH(&search->candidates) = candidate;
    }
}

/* A time of day with no date is no time to cut windows by, but it tells which rows go together. */
static uint64_t instant_of(const struct search *search, size_t row) {
    timestamp time = search->sample->rows.items[row].time;
    if (time != TIME_NONE)
        return (uint64_t)time;
    struct slice first = sample_cell(search->sample, 0, row);
    return cell_is_time_of_day(first) || search->reader->dialects.items[0].has_one_date
               ? text_of(first).hash
               : row;
}

/* The rows that share their key and time with a different row. `extra` (optional) joins the key. */
static size_t count_clashes(const struct search *search, const struct candidate *extra) {
    size_t rows = search->sample->rows.count;
    uint64_t *hashes = search->scratch;
    for (size_t row = 0; row < rows; row++) {
        hashes[row] =
            hash_combine(hash_combine(search->chosen[row], extra ? extra->hashes[row] : 0),
                         instant_of(search, row));
    }
    size_t instants = number_hashes(hashes, rows);
    for (size_t row = 0; row < rows; row++)
        hashes[row] = hash_combine(hashes[row], search->contents[row]);
    return number_hashes(hashes, rows) - instants;
}

/* Whether each value comes back at a steady interval, while the values take turns. */
static bool takes_turns(const struct search *search, const struct candidate *candidate) {
    struct seen {
        timestamp last, gap;
    } *seen = NEW_ARRAY(struct seen, candidate->distinct);
    size_t rows = search->sample->rows.count, steady = 0, compared = 0, turns = 0;
    for (size_t i = 0; i < rows; i++) {
        uint32_t row = search->time_order[i];
        timestamp time = search->sample->rows.items[row].time;
        struct seen *own = &seen[candidate->hashes[row]];
        timestamp gap = own->last ? time - own->last : 0;
        compared += own->gap > 0;
        steady += own->gap > 0 && llabs(gap - own->gap) <= own->gap / 5;
        turns += i > 0 && candidate->hashes[row] != candidate->hashes[search->time_order[i - 1]];
        *own = (struct seen){time, gap};
    }
    free(seen);
    return compared >= 8 && 5 * steady >= 4 * compared && 2 * turns >= rows;
}

static bool recurs(const struct search *search, const struct candidate *candidate) {
    size_t repeats = search->sample->rows.count - candidate->distinct;
    return 2 * candidate->present > search->sample->rows.count &&
           repeats * (search->sample->is_whole ? 3 : 50) >= search->sample->rows.count;
}

/* How much a candidate speaks for itself. 0 is not enough. */
static int standing(const struct search *search, const struct candidate *candidate) {
    size_t rows = search->sample->rows.count;
    bool varies = candidate->distinct > 1,
         is_text = search->reader->tallies.items[candidate->column].kinds[CELL_TEXT] > 0;
    bool too_early = !search->sample->is_final &&
                     (rows < TOO_FEW_TO_RECUR || (is_text && candidate->distinct == rows &&
                                                  count_clashes(search, NULL) > rows / 2));
    if (candidate->meaning == MEANS_DEVICE && 2 * candidate->present > rows &&
        (is_text || recurs(search, candidate) || !search->sample->is_final ||
         rows < TOO_FEW_TO_RECUR))
        return varies ? 6 : 2;
    if (candidate->meaning == MEANS_ID && (recurs(search, candidate) || too_early))
        return varies ? 5 : 1;
    if (!varies || !recurs(search, candidate) || candidate->meaning == MEANS_METRIC)
        return 0;
    if (takes_turns(search, candidate))
        return candidate->meaning == MEANS_GROUP ? 4 : 3;
    return 0;
}

static void choose(struct search *search, struct candidate *candidate) {
    candidate->is_chosen = true;
    search->chosen_count++;
    for (size_t row = 0; row < search->sample->rows.count; row++)
        search->chosen[row] = hash_combine(search->chosen[row], candidate->hashes[row]);
}

static void choose_by_name(struct search *search) {
    struct candidate *best = NULL;
    int best_standing = 0;
    ARRAY_EACH (candidate, &search->candidates) {
        int own = standing(search, candidate);
        if (own > best_standing) {
            best = candidate;
            best_standing = own;
        }
    }
    if (best)
        choose(search, best);
}

static bool has_value_column(const struct schema *schema) {
    ARRAY_EACH (column, &schema->columns)
        if (name_meaning(slice_of(column->name)) == MEANS_VALUE)
            return true;
    return false;
}

static void choose_metric(struct search *search) {
    if (!has_value_column(&search->reader->schema) || search->reader->settings->pivot.count > 0)
        return;
    ARRAY_EACH (candidate, &search->candidates) {
        struct slice name = slice_of(search->reader->schema.columns.items[candidate->column].name);
        bool is_metric = candidate->meaning == MEANS_METRIC ||
                         slice_among(name, "name type kind sensor sensor_type key item");
        if (!is_metric || candidate->is_chosen ||
            search->reader->tallies.items[candidate->column].kinds[CELL_TEXT] == 0)
            continue;
        for (size_t row = 0; row < search->sample->rows.count; row++)
            search->scratch[row] = search->chosen[row];
        size_t devices = number_hashes(search->scratch, search->sample->rows.count);
        for (size_t row = 0; row < search->sample->rows.count; row++)
            search->scratch[row] = hash_combine(search->scratch[row], candidate->hashes[row]);
        bool may_vary_later = candidate->meaning == MEANS_METRIC &&
                              search->sample->rows.count < TOO_FEW_TO_RECUR &&
                              !search->sample->is_final;
        if (may_vary_later || number_hashes(search->scratch, search->sample->rows.count) > devices)
            choose(search, candidate);
    }
}

/* Adds the column that best tells apart the rows of one instant, if it does so all but fully. */
static bool choose_by_clashes(struct search *search) {
    size_t rows = search->sample->rows.count, clashes = count_clashes(search, NULL),
           fewest = clashes / 20 + 1;
    struct candidate *best = NULL;
    if (4 * clashes < rows)
        return false;
    ARRAY_EACH (candidate, &search->candidates) {
        if (candidate->is_chosen || !recurs(search, candidate))
            continue;
        size_t left = count_clashes(search, candidate);
        if (left < fewest || (best && left == fewest && best->meaning == MEANS_NOTHING &&
                              candidate->meaning != MEANS_NOTHING)) {
            best = candidate;
            fewest = left;
        }
    }
    if (best)
        choose(search, best);
    return best;
}

/* Where no one column tells the rows apart, two named ones may: a site and a channel. */
static void choose_pair(struct search *search) {
    ARRAY_EACH (candidate, &search->candidates) {
        if (search->chosen_count > 0 || candidate->meaning == MEANS_NOTHING ||
            candidate->distinct < 2 || !recurs(search, candidate))
            continue;
        choose(search, candidate);
        if (choose_by_clashes(search))
            return;
        candidate->is_chosen = false;
        search->chosen_count = 0;
        free(search->chosen);
        search->chosen = hash_metric(search->reader, search->sample);
    }
}

static void search_key(struct reader *reader, const struct sample *sample,
                       const uint32_t *time_order) {
    size_t rows = sample->rows.count;
    struct search search = {reader,
                            sample,
                            time_order,
                            {0},
                            hash_metric(reader, sample),
                            NEW_ARRAY(uint64_t, rows),
                            NEW_ARRAY(uint64_t, rows),
                            0};
    gather_candidates(&search);
    for (uint32_t column = 0;
         column < MIN(sample->columns.count, 32) && search.candidates.count > 0; column++)
        for (size_t row = 0; row < rows; row++)
            search.contents[row] =
                hash_combine(search.contents[row], text_of(sample_cell(sample, column, row)).hash);
    choose_by_name(&search);
    choose_metric(&search);
    if (search.chosen_count < MOST_KEY_COLUMNS && !choose_by_clashes(&search))
        choose_pair(&search);

    bool any_varies = false;
    ARRAY_EACH (candidate, &search.candidates)
        any_varies |= candidate->is_chosen && candidate->distinct > 1;
    ARRAY_EACH (candidate, &search.candidates) {
        if (candidate->is_chosen && (candidate->distinct > 1 || !any_varies || !sample->is_final))
            *ARRAY_PUSH(&reader->schema.key) = candidate->column;
        else if (candidate->distinct > 1 && recurs(&search, candidate))
            *ARRAY_PUSH(&reader->key_candidates) = candidate->column;
        free(candidate->hashes);
    }
    ARRAY_FREE(&search.candidates);
    free(search.chosen);
    free(search.contents);
    free(search.scratch);
}

static void choose_key(struct reader *reader, const struct sample *sample,
                       const uint32_t *time_order) {
    struct schema *schema = &reader->schema;
    const struct format_kind *kind = reader->dialects.items[0].kind;
    uint32_t settled =
        kind && kind->key_column ? schema_find(schema, slice_of(kind->key_column)) : NO_ID;
    if (settled == NO_ID) {
        if (!(kind && kind->has_no_devices))
            search_key(reader, sample, time_order);
        messages_choose_key(reader, sample);
        return;
    }
    /* Several exporters have the same series. Only a file before them is their history. */
    if (reader->source_column != NO_ID &&
        (!reader->settings->reads_in_turn || reader->dialects.items[0].envelopes))
        *ARRAY_PUSH(&schema->key) = reader->source_column;
    *ARRAY_PUSH(&schema->key) = settled;
}

bool infer_key(struct reader *reader, struct sample *sample, const uint32_t *time_order,
               struct error *error) {
    struct schema *schema = &reader->schema;
    ARRAY_EACH (name, &reader->settings->key) {
        bool may_be_enriched =
            reader->settings->enrich.count > 0 &&
            schema_find(schema, slice_of(feed_source_column(reader->settings, *name).text)) ==
                NO_ID;
        if (may_be_enriched || feed_makes_column(reader->settings, name->text))
            continue;
        if (!schema_require(schema, feed_source_column(reader->settings, *name),
                            ARRAY_PUSH(&schema->key), error))
            return false;
        if (schema->columns.items[ARRAY_LAST(&schema->key)].role == ROLE_TIME)
            return error_at(
                error, name->place,
                "\"%s\" is the time, so it cannot be the key too; pass --time none to use it so",
                name->text);
    }
    if (!reader->settings->key.given)
        choose_key(reader, sample, time_order);

    if (pivoted(reader, false) != NO_ID)
        schema->columns.items[pivoted(reader, false)].is_code = true;
    uint64_t *devices = hash_metric(reader, sample);
    ARRAY_EACH (column, &schema->key) {
        schema->columns.items[*column].role = ROLE_KEY;
        for (size_t row = 0; row < sample->rows.count; row++)
            devices[row] =
                hash_combine(devices[row], text_of(sample_cell(sample, *column, row)).hash);
    }
    number_hashes(devices, sample->rows.count);
    for (size_t row = 0; row < sample->rows.count; row++)
        sample->rows.items[row].device = (uint32_t)devices[row];
    free(devices);
    return true;
}
