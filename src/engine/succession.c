/*
 * A feed under new settings takes over the sources of the old one, and reads what they still have:
 * a file from its top, and a stream from its ring. What was delivered is not delivered again.
 */
#include "checkpoint.h"

bool feed_can_succeed(const struct feed *feed, const struct feed *old) {
    const struct feed_settings *own = feed->settings, *former = old->settings;
    bool is_same = !old->junction && !old->mirror && !old->publisher && !feed->publisher &&
                   own->is_table == former->is_table && source_keys_same(own, former) &&
                   own->sources.count == former->sources.count &&
                   strcmp(own->encoding.text ? own->encoding.text : "",
                          former->encoding.text ? former->encoding.text : "") == 0;
    for (size_t i = 0; is_same && i < own->sources.count; i++)
        is_same = strcmp(own->sources.items[i].text, former->sources.items[i].text) == 0 ||
                  file_is_same(own->sources.items[i].text, former->sources.items[i].text);
    return is_same;
}

/* Where its first chunk in the ring starts, or else where its next one will. */
static struct position ring_start(const struct inputs *inputs, uint32_t index) {
    for (size_t i = inputs->ring_first; i < inputs->ring.count; i++)
        if (inputs->ring.items[i]->start.input == index)
            return inputs->ring.items[i]->start;
    struct position next = inputs->all.items[index].live.next;
    next.line++;
    return next;
}

/* Rows from before a change of header would be read under the wrong names. */
static void blank_rows_under_old_headers(struct inputs *inputs, uint32_t index) {
    bool is_old = false;
    for (size_t i = inputs->ring_released; i-- > inputs->ring_first;) {
        struct chunk *chunk = inputs->ring.items[i];
        is_old |= chunk->start.input == index && chunk->has_header;
        if (is_old && chunk->start.input == index)
            chunk->bytes.size = chunk->lines = 0;
    }
}

static void restore_header(struct feed *feed, uint32_t index, struct position start) {
    struct chunk header = {.start = {index, start.file, 0, 1},
                           .arrival = wall_clock(),
                           .earliest = TIME_NONE,
                           .latest = TIME_NONE,
                           .was_heard = true,
                           .is_live = true};
    if (!feed->reader || index >= feed->reader->dialects.count ||
        feed->reader->dialects.items[index].header_line <= 0)
        return;
    blank_rows_under_old_headers(&feed->inputs, index);
    while (++header.lines < (uint64_t)feed->reader->dialects.items[index].header_line)
        buffer_add_char(&header.bytes, '\n');
    reader_print_names(feed->reader, index, &header.bytes);
    buffer_add_char(&header.bytes, '\n');
    inputs_put_first(&feed->inputs, &header);
    buffer_free(&header.bytes);
}

/*
 * Makes each input readable from a top again. What the ring has forgotten of a plain file is read
 * from the file. Anything else starts with the ring, under its header. The old feed can run on.
 */
static void mend_inputs(struct feed *feed) {
    for (uint32_t index = 0; index < feed->inputs.all.count; index++) {
        struct input *input = &feed->inputs.all.items[index];
        struct source *source = input->source;
        struct position start = ring_start(&feed->inputs, index);
        bool has_file = source->rest_descriptor >= 0 && source->modified != TIME_NONE;
        if (!input->has_live_chunker ||
            (!input->has_lost_lines && (has_file || source->rest_size == 0)))
            continue;
        input->has_lost_lines = false;
        source->rest_size =
            has_file && input->is_verbatim && start.file == input->lacks_line_numbers ? start.offset
                                                                                      : 0;
        if (source->rest_size == 0 && start.line > 1)
            restore_header(feed, index, start);
    }
}

bool feed_rehearse(struct feed *feed, struct feed *old, struct error *error) {
    struct error ignored;
    bool is_whole = false, is_strict = old->pipeline && old->intake.rows > 0 &&
                                       family_check(&old->family, true, false, &ignored);
    intake_pause(&old->intake);
    mend_inputs(old);
    feed->has_copied_reader =
        feed->plan->store && (feed->reader = feed_copy_reader(old, feed->settings));
    enum inference outcome =
        feed->has_copied_reader
            ? INFERENCE_DONE
            : inputs_infer(&old->inputs, feed->settings, false, &feed->reader, &is_whole, error);
    if (outcome != INFERENCE_DONE) {
        reader_free(feed->reader);
        feed->reader = NULL;
        return outcome != INFERENCE_FAILED;
    }
    feed->has_inferred = true;
    feed->is_settled = !is_whole;
    feed->inferred_at_lines = old->inputs.live_lines;
    feed_renew_pipeline(feed);
    return excerpt_check(&feed->excerpt, &old->inputs, feed->reader, error) &&
           family_check(&feed->family, is_strict, false, error);
}

static void mark_heard(struct feed *feed, const struct feed *old) {
    const struct intake *intake = &old->intake;
    size_t applied = old->inputs.ring_released +
                     (intake->is_midway && intake->slots[intake->first].chunk->is_live);
    for (size_t i = old->inputs.ring_first;
         old->is_committed && i < MIN(applied, old->inputs.ring.count); i++)
        old->inputs.ring.items[i]->was_heard = true;
    feed->resumes_delivery = old->resumes_delivery || old->family.audience != AUDIENCE_NOBODY;
    feed->has_saved_rejects = old->has_saved_rejects || old->is_committed;
    feed->pacer = old->pacer;
    if (inputs_rest_size(&old->inputs) == 0)
        feed->pacer.passed = feed->pacer.passed_before_restart = 0;
    feed->replayed_rows =
        old->is_committed ? MAX(feed->pacer.passed, old->replayed_rows) : old->replayed_rows;
}

void feed_take_over(struct feed *feed, struct feed *old) {
    if (feed->junction)
        return;
    feed->goes_on = feed->reader && feed_can_be_saved(old);
    if (!feed->goes_on) {
        feed->excerpt.bounds = old->excerpt.bounds;
        feed->family.resumed_at = old->family.resumed_at;
        feed_succeed(feed, old);
        return;
    }
    /* The start of a record that is still open goes back to where its end will come. */
    for (size_t i = 0; i < old->intake.unfinished.count; i++)
        chunker_put_back(&old->inputs.all.items[i].live,
                         buffer_slice(&old->intake.unfinished.items[i].text));
    intake_end(&old->intake);
    feed->inputs = old->inputs;
    feed->opened_at = old->opened_at;
    old->inputs = (struct inputs){0};
}

void feed_succeed(struct feed *feed, struct feed *old) {
    mark_heard(feed, old);
    family_inherit(&feed->family, &old->family, old->is_committed);
    if (feed->junction)
        return;
    old->inputs.may_forget = false;
    intake_end(&old->intake);
    feed->inputs = old->inputs;
    old->inputs = (struct inputs){0};
    feed->is_successor = true;
    feed->opened_at = old->opened_at;
    feed->sentry.has_trouble = old->sentry.has_trouble;
    feed->sentry.changed_at = old->sentry.changed_at;
    inputs_rewind(&feed->inputs);
    if (feed->reader)
        feed_restart(feed);
}
