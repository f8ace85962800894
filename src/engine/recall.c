#include "recall.h"

#include "feedtop/base/utf8.h"
#include "mirror.h"

size_t recall_count_up_to(const struct recall *recall, struct row_place place) {
    size_t count = recall->rows.count;
    while (count > 0 && row_places_compare(recall->rows.items[count - 1].place, place) > 0)
        count--;
    return count;
}

static size_t count_before_anchor(const struct recall *recall) {
    return recall->is_anchored ? recall_count_up_to(recall, recall->anchor) : recall->rows.count;
}

/* The times between which a row would be nearer than some that were found. */
static struct period wanted_times(const struct recall *recall) {
    size_t before = count_before_anchor(recall);
    return (struct period){
        before >= RECALLED_EACH_WAY ? recall->rows.items[0].place.time : TIME_NONE,
        MIN(recall->rows.count - before >= RECALLED_EACH_WAY ? ARRAY_LAST(&recall->rows).place.time
                                                             : TIME_NEVER,
            recall->plan.limit)};
}

static int compare_rows(const void *a, const void *b) {
    return row_places_compare(((const struct recalled_row *)a)->place,
                              ((const struct recalled_row *)b)->place);
}

static void drop_rows(struct recall *recall, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++)
        free(recall->rows.items[i].text);
    ARRAY_REMOVE(&recall->rows, first, count);
}

static void keep_nearest(struct recall *recall) {
    size_t kept = 0;
    ARRAY_SORT(&recall->rows, compare_rows);
    ARRAY_EACH (row, &recall->rows) {
        if (kept > 0 && compare_rows(row, &recall->rows.items[kept - 1]) == 0)
            free(row->text);
        else
            recall->rows.items[kept++] = *row;
    }
    recall->rows.count = kept;
    size_t before = count_before_anchor(recall), end = MIN(kept, before + RECALLED_EACH_WAY);
    drop_rows(recall, end, kept - end);
    drop_rows(recall, 0, before - MIN(before, RECALLED_EACH_WAY));
}

void recall_move(struct recall *recall, bool is_anchored, struct row_place anchor) {
    recall->is_anchored = is_anchored;
    recall->anchor = anchor;
    recall->plan.is_made = false;
    keep_nearest(recall);
}

static bool passes(const struct row_filter *filter, const struct parsed *parsed, size_t row) {
    struct slice record = parsed->records.items[row], key = buffer_slice(&filter->key);
    if (filter->has_key && !filter->is_key_absent &&
        !(filter->is_key_exact ? slice_equal(parsed->batch.keys[row].slice, key)
                               : slice_contains_folded(record, key)))
        return false;
    return filter->condition || filter->fault.status ||
           slice_contains_folded(record, slice_of(filter->text));
}

/* Where the rows have no time of their own, it goes on from the row before. */
static void settle_times(struct recall *recall, const struct schema *schema) {
    struct batch *batch = &recall->parsed.batch;
    for (size_t row = 0; row < batch->rows; row++) {
        if (schema->time_basis == TIME_ABSENT || batch->times[row] == TIME_NONE)
            batch->times[row] =
                recall->reading.time + (schema->time_basis == TIME_ABSENT ? SECOND : 0);
        recall->reading.time = batch->times[row];
    }
}

/* The rows are numbered by their lines in the passage, unless they have `numbers`. */
static void collect(struct recall *recall, struct passage passage, const uint64_t *numbers) {
    const struct parsed *parsed = &recall->parsed;
    const double *holds = recall->filter.condition && parsed->batch.rows > 0
                              ? expr_evaluate(recall->filter.condition, &parsed->batch).numbers
                              : NULL;
    struct period wanted = wanted_times(recall);
    struct row_place place = {.file = (uint64_t)passage.start.input << 32 | passage.start.file,
                              .line = passage.start.line};
    size_t known = recall->rows.count;
    for (size_t row = 0; row < parsed->batch.rows; row++) {
        struct slice record = parsed->records.items[row];
        place.time = parsed->batch.times[row];
        if (place.time < wanted.start || place.time > wanted.end || (holds && holds[row] != 1) ||
            !passes(&recall->filter, parsed, row))
            continue;
        place.line =
            numbers ? numbers[row]
                    : place.line + slice_count(slice_between(passage.text.data, record.data), '\n');
        passage.text.data = record.data;
        while (record.size > 0 && is_one_of(record.data[record.size - 1], "\r\n"))
            record.size--;
        struct buffer shown = {0};
        envelope_print(&shown, utf8_first(record, RECALLED_LINE_SIZE));
        *ARRAY_PUSH(&recall->rows) =
            (struct recalled_row){place, slice_duplicate(buffer_slice(&shown))};
        buffer_free(&shown);
    }
    if (recall->rows.count > known)
        keep_nearest(recall);
}

static void search_passage(struct recall *recall, struct feed *feed, struct passage passage) {
    passage.keeps_records = true;
    while (passage.text.size > 0) {
        reader_parse(feed->reader, pool_parser(feed->pool), passage, &recall->parsed);
        settle_times(recall, &feed->reader->schema);
        collect(recall, passage, NULL);
        struct slice rest = slice_from(passage.text, recall->parsed.consumed);
        slice_cut(&rest, '\n'); /* a line that would teach the reader something is passed over */
        passage.start.line += slice_count(slice_between(passage.text.data, rest.data), '\n');
        passage.text = rest;
    }
}

/* A file that is compressed or converted can only be read from its top. */
static bool fetch_chunk(struct recall *recall, struct feed *feed, struct position wanted) {
    const struct input *input = &feed->inputs.all.items[wanted.input];
    struct chunk *chunk = &recall->chunk;
    struct error ignored;
    if (input->is_verbatim || recall->chunker.source != input->source ||
        chunk->start.offset > wanted.offset) {
        chunker_free(&recall->chunker);
        recall->chunker = inputs_chunker(&feed->inputs, wanted.input);
        chunk->bytes.size = chunk->start.offset = 0;
    }
    if (input->is_verbatim)
        chunker_seek(&recall->chunker, wanted);
    return wanted.offset < chunk->start.offset + chunk->bytes.size ||
           chunker_next(&recall->chunker, chunk, &ignored) == SOURCE_BYTES;
}

/* Reads one chunk of it. Returns whether that was the last. */
static bool follow_stretch(struct recall *recall, struct feed *feed, const struct lead *lead) {
    struct position *next = &recall->reading.next;
    const struct chunk *chunk = &recall->chunk;
    if (!fetch_chunk(recall, feed, *next))
        return true;
    uint64_t end = MIN(chunk->start.offset + chunk->bytes.size, lead->stop),
             start = MAX(next->offset, chunk->start.offset);
    if (end > start) {
        struct slice text = slice_first(
            slice_from(buffer_slice(&chunk->bytes), (size_t)(start - chunk->start.offset)),
            (size_t)(end - start));
        search_passage(recall, feed,
                       (struct passage){.text = slice_whole_lines(text), .start = *next});
        next->line += slice_count(text, '\n');
    }
    if (end > start || feed->inputs.all.items[next->input].is_verbatim)
        next->offset = end == lead->stop ? end : recall->chunker.next.offset;
    return next->offset >= lead->stop;
}

static bool follow(struct recall *recall, struct feed *feed, const struct lead *lead) {
    const struct inputs *inputs = &feed->inputs;
    struct period wanted = wanted_times(recall);
    if (lead->stretch.latest < wanted.start || lead->stretch.earliest > wanted.end)
        return true;
    if (feed->mirror) {
        mirror_recall_block(feed, (int64_t)lead->stop, &recall->parsed, &recall->chunk.bytes);
        collect(recall, (struct passage){.start = lead->stretch.start},
                feed->mirror->numbers.items);
        return true;
    }
    if (!recall->reading.has_begun) {
        recall->reading.next = lead->stretch.start;
        recall->reading.time =
            lead->stretch.earliest - (feed->reader->schema.time_basis == TIME_ABSENT ? SECOND : 0);
    }
    if (!lead->is_live)
        return follow_stretch(recall, feed, lead);
    if (lead->stop >= inputs->ring_removed + inputs->ring_first) {
        const struct chunk *chunk = inputs->ring.items[lead->stop - inputs->ring_removed];
        search_passage(recall, feed,
                       (struct passage){buffer_slice(&chunk->bytes), chunk->start, chunk->arrival});
    }
    return true;
}

static void add_lead(struct recall *recall, struct lead lead, bool is_seekable) {
    timestamp anchor = recall->is_anchored ? recall->anchor.time : recall->plan.limit;
    lead.distance = is_seekable
                        ? MAX(MAX(lead.stretch.earliest - anchor, anchor - lead.stretch.latest), 0)
                        : 3 * TIME_NEVER;
    *ARRAY_PUSH(&recall->leads) = lead;
}

static int compare_leads(const void *a, const void *b) {
    const struct lead *x = a, *y = b;
    if (x->distance != y->distance)
        return COMPARE(x->distance, y->distance);
    return x->stretch.start.input != y->stretch.start.input
               ? COMPARE(x->stretch.start.input, y->stretch.start.input)
               : COMPARE(x->stretch.start.offset, y->stretch.start.offset);
}

static void add_stored_leads(struct recall *recall, const struct feed *feed, uint64_t searched_id,
                             timestamp searched_until) {
    struct row_blocks blocks = {0};
    bool has_let_in = recall->plan.limit > searched_until;
    store_list_blocks(feed->mirror->store, feed->settings->name,
                      has_let_in ? 0 : (int64_t)searched_id, &blocks);
    recall->plan.ring_serial = searched_id;
    ARRAY_EACH (block, &blocks) {
        recall->plan.ring_serial = MAX(recall->plan.ring_serial, (uint64_t)block->id);
        if ((uint64_t)block->id > searched_id || block->latest > searched_until)
            add_lead(
                recall,
                (struct lead){{{.file = (uint32_t)block->edition}, block->earliest, block->latest},
                              (uint64_t)block->id},
                true);
    }
    ARRAY_FREE(&blocks);
}

/* Lists what has not been searched yet: everything, or else what has come or been let in since. */
static void make_plan(struct recall *recall, const struct feed *feed, timestamp limit) {
    const struct inputs *inputs = &feed->inputs;
    bool is_fresh = !recall->plan.is_made || recall->plan.offered != feed->index.offered;
    timestamp searched_until = is_fresh ? TIME_NONE : recall->plan.limit;
    uint64_t searched_serial = is_fresh ? 0 : recall->plan.ring_serial;
    recall->plan = (__typeof__(recall->plan)){true, feed->index.offered,
                                              inputs->ring_removed + inputs->ring_released, limit};
    recall->leads.count = recall->leads_done = recall->reading.has_begun = 0;
    ARRAY_EACH (stretch, &feed->index.stretches) {
        bool is_last = stretch == &ARRAY_LAST(&feed->index.stretches) ||
                       stretch[1].start.input != stretch->start.input;
        if (stretch->latest > searched_until)
            add_lead(recall,
                     (struct lead){*stretch, is_last ? UINT64_MAX : stretch[1].start.offset},
                     inputs->all.items[stretch->start.input].is_verbatim);
    }
    for (size_t i = inputs->ring_first; i < inputs->ring_next; i++) {
        const struct chunk *chunk = inputs->ring.items[i];
        if (chunk->latest != TIME_NONE &&
            (inputs->ring_removed + i >= searched_serial || chunk->latest > searched_until))
            add_lead(recall,
                     (struct lead){{chunk->start, chunk->earliest, chunk->latest},
                                   inputs->ring_removed + i,
                                   true},
                     true);
    }
    if (feed->mirror)
        add_stored_leads(recall, feed, searched_serial, searched_until);
    ARRAY_SORT(&recall->leads, compare_leads);
}

double recall_search(struct recall *recall, struct feed *feed, timestamp limit,
                     timestamp deadline) {
    if (!recall->plan.is_made || recall->leads_done == recall->leads.count)
        make_plan(recall, feed, limit);
    for (bool is_first = true;
         recall->leads_done < recall->leads.count && (is_first || steady_clock() < deadline);
         is_first = false) {
        recall->reading.has_begun = !follow(recall, feed, &recall->leads.items[recall->leads_done]);
        recall->leads_done += !recall->reading.has_begun;
    }
    return recall->leads.count ? (double)recall->leads_done / (double)recall->leads.count : 1;
}

void recall_free(struct recall *recall) {
    drop_rows(recall, 0, recall->rows.count);
    ARRAY_FREE(&recall->rows);
    ARRAY_FREE(&recall->leads);
    buffer_free(&recall->filter.key);
    expr_free(recall->filter.condition);
    schema_free(&recall->filter.renamed);
    chunker_free(&recall->chunker);
    buffer_free(&recall->chunk.bytes);
    parsed_free(&recall->parsed);
    *recall = (struct recall){0};
}
