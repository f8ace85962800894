#include "feedtop/intake/intake.h"

/* A quote that a live source has left open over several lines for this long is taken as broken. */
#define OPEN_QUOTE_PATIENCE (2 * SECOND)

void intake_begin(struct intake *intake, struct inputs *inputs, struct pool *pool,
                  struct reader *reader) {
    *intake = (struct intake){
        .inputs = inputs, .pool = pool, .reader = reader, .last_plain_time = TIME_NONE};
    ARRAY_RESIZE(&intake->unfinished, inputs->all.count);
}

static struct slot *slot_at(struct intake *intake, size_t index) {
    return &intake->slots[(intake->first + index) % INTAKE_DEPTH];
}

void intake_pause(struct intake *intake) {
    for (size_t i = intake->is_midway; i < intake->count && !intake->is_stale; i++)
        pool_withdraw(intake->pool, &slot_at(intake, i)->job);
    intake->is_stale = true;
}

static void submit(struct intake *intake, struct slot *slot) {
    const struct chunk *chunk = slot->chunk;
    slot->job.reader = intake->reader;
    slot->job.passage =
        (struct passage){chunk->is_oversized ? slice_of("") : buffer_slice(&chunk->bytes),
                         chunk->start, chunk->arrival, chunk->is_last, false};
    pool_submit(intake->pool, &slot->job);
}

static enum inputs_status fill(struct intake *intake, struct error *error) {
    for (size_t i = 0; i < intake->count && intake->is_stale; i++)
        submit(intake, slot_at(intake, i));
    intake->is_stale = false;
    if (intake->count == 0)
        intake->first = 0; /* a slow feed then keeps to one slot's memory */
    enum inputs_status status = INPUTS_CHUNK;
    size_t depth = intake->inputs->all.count == 1 && intake->inputs->all.items[0].source->is_driven
                       ? 1
                       : INTAKE_DEPTH;
    /* Two at a time, so that the first rows are not kept waiting while the queue fills. */
    for (int reads = 0; reads < 2 && status == INPUTS_CHUNK && intake->count < depth; reads++) {
        struct slot *slot = slot_at(intake, intake->count);
        status = inputs_next(intake->inputs, &slot->chunk, error);
        if (status == INPUTS_CHUNK) {
            submit(intake, slot);
            intake->count++;
        }
    }
    return status;
}

static void parse_here(struct intake *intake, struct job *job) {
    reader_parse(intake->reader, pool_parser(intake->pool), job->passage, &job->parsed);
}

static void skip(struct passage *passage, size_t size) {
    passage->start.line += slice_count(slice_first(passage->text, size), '\n');
    passage->start.offset += size;
    passage->text = slice_from(passage->text, size);
}

/* Puts the unfinished record in front of the job's text. */
static void rejoin(struct intake *intake, struct unfinished *unfinished, struct job *job) {
    intake->joined.size = 0;
    buffer_add(&intake->joined, buffer_slice(&unfinished->text));
    buffer_add(&intake->joined, job->passage.text);
    memset(intake->joined.data + intake->joined.size, 0, READ_PADDING);
    job->passage.text = buffer_slice(&intake->joined);
    job->passage.start = unfinished->start;
    unfinished->text.size = 0;
    parse_here(intake, job);
}

static bool has_waited_too_long(const struct unfinished *unfinished) {
    return slice_count(buffer_slice(&unfinished->text), '\n') > 1 &&
           steady_clock() - unfinished->since > OPEN_QUOTE_PATIENCE;
}

static void start_chunk(struct intake *intake, struct slot *slot) {
    struct unfinished *unfinished = &intake->unfinished.items[slot->chunk->start.input];
    pool_finish(intake->pool, &slot->job);
    if (unfinished->text.size > 0) {
        slot->job.passage.is_last |=
            slot->chunk->is_oversized || (slot->chunk->is_live && has_waited_too_long(unfinished));
        rejoin(intake, unfinished, &slot->job);
    }
    if (slot->chunk->is_oversized)
        *ARRAY_PUSH(&slot->job.parsed.batch.rejects) = (struct reject){
            slot->chunk->start.line, CAUSE_TOO_LONG, buffer_slice(&slot->chunk->bytes)};
}

/* Goes on from where the last parse of the first chunk stopped. Returns whether there is more of
 * it. */
static bool resume_chunk(struct intake *intake, struct job *job, bool *has_failed,
                         struct error *error) {
    if (job->parsed.stop == PARSE_DONE)
        return false;
    skip(&job->passage, job->parsed.consumed);
    if (job->parsed.stop == PARSE_INCOMPLETE) {
        struct unfinished *unfinished = &intake->unfinished.items[job->passage.start.input];
        if (unfinished->since == 0 || unfinished->start.offset != job->passage.start.offset)
            unfinished->since = steady_clock();
        unfinished->start = job->passage.start;
        buffer_add(&unfinished->text, job->passage.text);
        return false;
    }
    struct lesson lesson;
    intake_pause(intake);
    *has_failed =
        !reader_learn(intake->reader, pool_parser(intake->pool), job->passage, &lesson, error);
    intake->past_has_changed |= lesson.changes_past;
    slot_at(intake, 0)->chunk->has_header |= lesson.consumed > 0;
    skip(&job->passage, lesson.consumed);
    job->passage.is_rehearsed = lesson.has_studied_row;
    if (!*has_failed)
        parse_here(intake, job);
    return true;
}

/* When nothing more is coming for now, a record that is still open is parsed as it is. */
static bool start_leftover(struct intake *intake, enum inputs_status status) {
    ARRAY_EACH (unfinished, &intake->unfinished) {
        bool may_continue =
            status == INPUTS_WAITING ||
            (status == INPUTS_CAUGHT_UP &&
             intake->inputs->all.items[unfinished - intake->unfinished.items].source->follows);
        if (unfinished->text.size == 0 || (may_continue && !has_waited_too_long(unfinished)))
            continue;
        struct slot *slot = slot_at(intake, intake->count++);
        intake->leftover =
            (struct chunk){.start = unfinished->start, .is_live = status != INPUTS_CAUGHT_UP};
        slot->chunk = &intake->leftover;
        slot->job.passage = (struct passage){.arrival = wall_clock(), .is_last = true};
        rejoin(intake, unfinished, &slot->job);
        return true;
    }
    return false;
}

/* The times that depend on the rows before are settled here, in the file's order. */
static void settle_times(struct intake *intake, struct parsed *parsed) {
    struct batch *batch = &parsed->batch;
    const struct schema *schema = &intake->reader->schema;
    for (size_t row = 0; row < batch->rows && schema->time_basis == TIME_ABSENT; row++)
        batch->times[row] = (timestamp)(intake->rows + row + 1) * SECOND;
    for (size_t row = 0; row < batch->rows && parsed->has_untimed_rows; row++)
        if (batch->times[row] == TIME_NONE)
            batch->times[row] = row > 0            ? batch->times[row - 1]
                                : intake->rows > 0 ? intake->last_plain_time
                                                   : intake->reader->first_time;
    intake->rows += batch->rows;
    size_t next_plain = 0;
    ARRAY_EACH (repeated, &parsed->repeated_times) {
        if (repeated->row > next_plain)
            intake->last_plain_time = batch->times[repeated->row - 1];
        next_plain = repeated->row + 1;
        struct text key = schema->key.count ? batch->keys[repeated->row] : text_of(slice_of(""));
        batch->times[repeated->row] =
            repeated_hour_settle(&intake->repeated_hour, key, batch->times[repeated->row],
                                 repeated->later_by, intake->last_plain_time);
    }
    if (batch->rows > next_plain)
        intake->last_plain_time = batch->times[batch->rows - 1];
}

static void keep_evidence(struct intake *intake, const struct parsed *parsed) {
    intake->day_order_mattered |= parsed->day_order_mattered;
    intake->has_local_times = parsed->has_local_times;
    ARRAY_RESIZE(&intake->fits, MAX(intake->fits.count, parsed->fits.count));
    for (size_t column = 0; column < parsed->fits.count; column++) {
        intake->fits.items[column].agree += parsed->fits.items[column].agree;
        intake->fits.items[column].disagree += parsed->fits.items[column].disagree;
    }
}

static void drop_first(struct intake *intake) {
    if (slot_at(intake, 0)->chunk != &intake->leftover)
        inputs_release(intake->inputs, slot_at(intake, 0)->chunk);
    intake->first = (intake->first + 1) % INTAKE_DEPTH;
    intake->count--;
    intake->is_midway = false;
}

enum inputs_status intake_next(struct intake *intake, struct batch **batch, struct chunk **chunk,
                               struct error *error) {
    bool has_failed = false;
    if (intake->is_midway && !resume_chunk(intake, &slot_at(intake, 0)->job, &has_failed, error))
        drop_first(intake);
    if (has_failed)
        return INPUTS_FAILED;
    if (!intake->is_midway) {
        enum inputs_status status = fill(intake, error);
        if (status != INPUTS_FAILED && intake->count > 0)
            start_chunk(intake, slot_at(intake, 0));
        else if (status == INPUTS_FAILED || !start_leftover(intake, status))
            return status;
        intake->is_midway = true;
    }
    struct slot *slot = slot_at(intake, 0);
    settle_times(intake, &slot->job.parsed);
    keep_evidence(intake, &slot->job.parsed);
    *batch = &slot->job.parsed.batch;
    *chunk = slot->chunk;
    return INPUTS_CHUNK;
}

void intake_admit_inputs(struct intake *intake) {
    while (intake->reader && intake->reader->dialects.count < intake->inputs->all.count) {
        intake_pause(intake);
        reader_add_input(intake->reader,
                         intake->inputs->all.items[intake->reader->dialects.count].source->name);
        ARRAY_RESIZE(&intake->unfinished, intake->inputs->all.count);
    }
}

bool intake_is_between_chunks(const struct intake *intake) {
    return !intake->is_midway || intake->slots[intake->first].job.parsed.stop != PARSE_LESSON;
}

bool intake_has_unfinished(const struct intake *intake) {
    ARRAY_EACH (unfinished, &intake->unfinished)
        if (unfinished->text.size > 0)
            return true;
    return false;
}

void intake_end(struct intake *intake) {
    intake_pause(intake);
    while (intake->count > 0)
        drop_first(intake);
    TABLE_EACH (slot, intake->slots)
        parsed_free(&slot->job.parsed);
    ARRAY_EACH (unfinished, &intake->unfinished)
        buffer_free(&unfinished->text);
    ARRAY_FREE(&intake->unfinished);
    ARRAY_FREE(&intake->fits);
    buffer_free(&intake->joined);
    repeated_hour_free(&intake->repeated_hour);
    *intake = (struct intake){0};
}
