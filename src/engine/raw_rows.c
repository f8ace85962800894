/* The raw rows on screen: what is looked for, and the cursor among those that were found. */
#include "feedtop/data/lineage.h"
#include "mirror.h"
#include "recall.h"

#include <inttypes.h>
#include <stdio.h>

/* With the cursor this near to the edge of what was found, the search moves to it. */
enum { EDGE_ROWS = RECALLED_EACH_WAY / 2 };

void recall_rename_columns(struct schema *renamed, const struct feed *feed) {
    const struct schema *schema = &feed->reader->schema;
    ARRAY_EACH (column, &schema->columns) {
        const struct word *entry = words_find(feed->settings->rename, column->name);
        bool is_free = entry && schema_find(schema, slice_of(entry->value)) == NO_ID &&
                       schema_find(renamed, slice_of(entry->value)) == NO_ID;
        uint32_t index = schema_add(renamed, slice_of(is_free ? entry->value : column->name));
        const char *name = renamed->columns.items[index].name;
        renamed->columns.items[index] = *column;
        renamed->columns.items[index].name = name;
    }
    ARRAY_EACH (column, &schema->key)
        *ARRAY_PUSH(&renamed->key) = *column;
    renamed->time_basis = schema->time_basis;
    renamed->version = schema->version;
}

static struct scope scope_of(const struct schema *renamed, const struct feed *feed) {
    return (struct scope){renamed, feed->reader->zone, .references = feed->family.references};
}

bool recall_can_filter_by(const struct feed *feed, const char *condition) {
    struct schema renamed = {0};
    struct error ignored;
    if (!feed->reader || strlen(condition) >= TYPED_SIZE)
        return false;
    recall_rename_columns(&renamed, feed);
    bool is_fine = expr_check((struct word){.text = condition, .place = {"", 1, 1}}, EXPR_CONDITION,
                              scope_of(&renamed, feed), &ignored);
    schema_free(&renamed);
    return is_fine;
}

static void set_filter(struct recall *recall, const struct feed *feed,
                       struct rows_question question) {
    struct row_filter *filter = &recall->filter;
    const char *text =
        question.request->screen == SCREEN_ROWS ? question.request->filters[FILTER_ROWS] : "";
    if (filter->renamed.version == feed->reader->schema.version &&
        strcmp(filter->text, text) == 0 && filter->has_key == (question.key != NULL) &&
        slice_is(buffer_slice(&filter->key), question.key ? question.key : ""))
        return;
    recall_free(recall);
    snprintf(filter->text, sizeof filter->text, "%s", text);
    buffer_add_string(&filter->key, question.key ? question.key : "");
    filter->has_key = question.key;
    filter->is_key_exact =
        feed->reader->schema.key.count > 0 && !feed_makes_its_key(feed->settings) &&
        (feed_has_source(question.member->settings) || !question.member->settings->key.given);
    recall_rename_columns(&filter->renamed, feed);
    struct word source = {.text = filter->text, .place = {"", 1, 1}};
    struct scope scope = scope_of(&filter->renamed, feed);
    if (filter_is_expression(text) && expr_check(source, EXPR_CONDITION, scope, &filter->fault) &&
        expr_check(source, EXPR_ROW_VALUE, scope, &filter->fault)) {
        filter->condition = expr_new(source, EXPR_CONDITION, scope);
        filter->fault.status = EXIT_DONE;
    }
}

static void go_to(struct recall *recall, timestamp moment, size_t rows_above) {
    recall->moment = moment;
    recall->has_cursor = false;
    recall->rows_above = rows_above;
    recall_move(recall, moment != TIME_NEVER, (struct row_place){moment, UINT64_MAX, UINT64_MAX});
}

static size_t cursor_index(const struct recall *recall) {
    size_t count = recall->has_cursor    ? recall_count_up_to(recall, recall->cursor)
                   : recall->is_anchored ? recall_count_up_to(recall, recall->anchor)
                                         : recall->rows.count;
    return MAX(count, 1) - 1;
}

static void scroll(struct recall *recall, int64_t turns, size_t room, timestamp first_time) {
    int64_t wanted = (int64_t)cursor_index(recall) + turns, last = (int64_t)recall->rows.count - 1;
    bool has_more_after =
        recall->is_anchored &&
        recall->rows.count - recall_count_up_to(recall, recall->anchor) >= RECALLED_EACH_WAY;
    if (turns >= TURN_FAR / 2 || (wanted > last && !has_more_after)) {
        go_to(recall, TIME_NEVER, room);
    } else if (turns <= -TURN_FAR / 2) {
        go_to(recall, first_time, 0);
        recall->anchor = (struct row_place){first_time};
    } else if (last >= 0) {
        size_t index = (size_t)CLAMP(wanted, 0, last);
        recall->rows_above =
            (size_t)CLAMP((int64_t)recall->rows_above + turns, 0, (int64_t)room - 1);
        recall->has_cursor = true;
        recall->cursor = recall->rows.items[index].place;
        recall->moment = recall->cursor.time;
        if (!recall->is_anchored ||
            llabs((int64_t)recall_count_up_to(recall, recall->anchor) - (int64_t)index) > EDGE_ROWS)
            recall_move(recall, true, recall->cursor);
    }
}

static void list_rows(struct recall *recall, const struct feed *feed, size_t room,
                      struct view *view) {
    size_t cursor = cursor_index(recall), count = recall->rows.count;
    size_t first =
        MIN(cursor - MIN(MIN(recall->rows_above, room - 1), cursor), count - MIN(count, room));
    VIEW_RESERVE(view, raw_rows, room);
    for (size_t i = first; i < MIN(first + room, count); i++) {
        const struct recalled_row *row = &recall->rows.items[i];
        bool is_relative =
            !feed->mirror && feed->inputs.all.items[row->place.file >> 32].lacks_line_numbers;
        VIEW_ADD(view, raw_rows) = (struct line_view){
            arena_printf(&view->arena, "%s%" PRIu64, is_relative ? "+" : "", row->place.line),
            arena_printf(&view->arena, "%s", row->text), NULL};
    }
    view->raw_cursor = cursor - first;
    struct buffer header = {0};
    if (feed->mirror)
        mirror_print_names(feed, &header);
    else
        reader_print_names(feed->reader,
                           count > 0 ? (uint32_t)(recall->rows.items[cursor].place.file >> 32) : 0,
                           &header);
    view->raw_header = buffer_finish(&header, &view->arena);
}

static void list_rejects(const struct feed *feed, const char *filter, struct view *view) {
    struct slice wanted = slice_of(filter_is_expression(filter) ? "" : filter);
    VIEW_RESERVE(view, rejects, feed->rejects.latest.count);
    for (size_t i = feed->rejects.latest.count; i-- > 0;) {
        const struct kept_reject *kept = &feed->rejects.latest.items[i];
        if (slice_contains_folded(slice_of(kept->text), wanted) ||
            slice_contains_folded(slice_of(kept->cause), wanted))
            VIEW_ADD(view, rejects) =
                (struct line_view){arena_printf(&view->arena, "%s", kept->place),
                                   arena_printf(&view->arena, "%s", kept->text),
                                   arena_printf(&view->arena, "%s", kept->cause)};
    }
}

static double search(struct recall *recall, struct feed *feed, struct rows_question question) {
    struct row_filter *filter = &recall->filter;
    double progress = recall_search(recall, feed, question.limit, question.deadline);
    if (progress < 1 || recall->rows.count > 0 || !filter->has_key || filter->is_key_exact ||
        filter->is_key_absent || *filter->text)
        return progress;
    filter->is_key_absent = true;
    recall_move(recall, recall->is_anchored, recall->anchor);
    return recall_search(recall, feed, question.limit, question.deadline);
}

timestamp recall_answer(struct recall *recall, struct feed *feed, struct rows_question question,
                        struct view *view) {
    size_t room = (size_t)MAX(question.request->room.raw_rows, 1);
    list_rejects(feed, question.request->filters[FILTER_ROWS], view);
    view->raw_progress = 1;
    view->raw_feed = feed_has_source(question.member->settings) ? NULL : feed->settings->name;
    if (!feed->pipeline)
        return question.moment;
    set_filter(recall, feed, question);
    if (question.moment != recall->moment)
        go_to(recall, question.moment, question.moment == TIME_NEVER ? room : room / 2);
    if (room != recall->room)
        recall->rows_above = recall->is_anchored ? room / 2 : room;
    recall->room = room;
    if (question.scroll != 0)
        scroll(recall, question.scroll, room, pipeline_subject(feed->pipeline).first_time);
    view->raw_progress = search(recall, feed, question);
    view->raw_lacks_device = recall->filter.is_key_absent;
    view->is_unfinished |= view->raw_progress < 1;
    if (question.request->screen == SCREEN_ROWS)
        view->filter_fault =
            recall->filter.fault.status
                ? arena_printf(&view->arena, "%s", error_cause(&recall->filter.fault))
                : NULL;
    list_rows(recall, feed, room, view);
    return recall->moment;
}
