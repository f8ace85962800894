#include "close_up.h"

#include "feedtop/data/lineage.h"

bool close_up_is_possible(const struct feed_settings *settings) {
    return feed_has_source(settings) && !settings->reads_in_turn && !settings->where.text &&
           !settings->dedupe && settings->pivot.count + settings->explode.count == 0 &&
           !feed_makes_its_key(settings);
}

/* Fails for a row that was too long to be kept whole. */
static bool add_row(struct close_up *close_up, const struct recalled_row *row, struct feed *feed,
                    struct parsed *parsed, struct buffer *line) {
    line->size = 0;
    buffer_printf(line, "%s\n", row->text);
    memset(line->data + line->size, 0, READ_PADDING);
    struct position start = {(uint32_t)(row->place.file >> 32), (uint32_t)row->place.file, 1,
                             row->place.line};
    reader_parse(feed->reader, pool_parser(feed->pool),
                 (struct passage){buffer_slice(line), start, .is_last = true}, parsed);
    if (parsed->batch.rows != 1 || line->size > RECALLED_LINE_SIZE - 4)
        return false;
    parsed->batch.times[0] = row->place.time;
    parsed->batch.standings[0] = (struct standing){0, false, row->place.time, row->place.time};
    profile_add(close_up->panes, &close_up->schema, (struct rows){&parsed->batch, 0, 1});
    return true;
}

static struct period covered_by(const struct recall *recall, const struct feed *feed) {
    struct subject subject = pipeline_subject(feed->pipeline);
    size_t before = recall_count_up_to(recall, recall->anchor);
    bool has_all_before =
        before < RECALLED_EACH_WAY && !feed->plan->bounds.tails && !feed->plan->bounds.since.given;
    ARRAY_EACH (input, &feed->inputs.all)
        has_all_before &= !input->has_lost_lines &&
                          (input->source->rest_size == 0 || input->source->rest_descriptor >= 0);
    return (struct period){
        has_all_before ? TIME_NONE : MAX(recall->rows.items[0].place.time, subject.first_time),
        recall->rows.count - before < RECALLED_EACH_WAY
            ? subject.now + window_spec_span(subject.window)
            : ARRAY_LAST(&recall->rows).place.time};
}

void close_up_update(struct close_up *close_up, const struct recall *recall, struct feed *feed) {
    if (recall->rows.count == 0)
        return;
    struct row_place first = recall->rows.items[0].place, last = ARRAY_LAST(&recall->rows).place;
    if (!close_up->panes || row_places_compare(first, close_up->first) != 0 ||
        row_places_compare(last, close_up->last) != 0) {
        close_up_free(close_up);
        *close_up = (struct close_up){.first = first, .last = last};
        close_up->panes =
            profile_new((struct window_grid){.spec = {WINDOW_TIME, 1}},
                        (struct profile_policy){recall->rows.count, recall->rows.count},
                        (struct window_listener){0});
        buffer_add(&close_up->key, buffer_slice(&recall->filter.key));
        recall_rename_columns(&close_up->schema, feed);
        struct parsed parsed = {0};
        struct buffer line = {0};
        bool is_whole = true;
        ARRAY_EACH (row, &recall->rows)
            is_whole = is_whole && add_row(close_up, row, feed, &parsed, &line);
        close_up->detail = (struct detail){is_whole ? close_up->panes : NULL, &close_up->schema,
                                           buffer_slice(&close_up->key)};
        parsed_free(&parsed);
        buffer_free(&line);
    }
    close_up->detail.period = covered_by(recall, feed);
}

void close_up_free(struct close_up *close_up) {
    profile_free(close_up->panes);
    schema_free(&close_up->schema);
    buffer_free(&close_up->key);
    *close_up = (struct close_up){0};
}
