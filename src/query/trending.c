/* The trending items of one column, and on their own screen the history of each. */
#include "state.h"

enum { MOST_LISTED = 1024 };

static enum direction direction_of_item(const struct trend_item *item) {
    return trend_item_is_rising(item)    ? DIRECTION_UP
           : trend_item_is_falling(item) ? DIRECTION_DOWN
                                         : DIRECTION_FLAT;
}

static struct series history_of(const struct item_history *history, uint32_t id,
                                struct period period, int points, struct arena *arena) {
    const struct history_tier *tier = item_history_tier(history, period.start);
    struct series series = {ARENA_NEW(arena, struct point, points),
                            tier->step ? (size_t)points : 0};
    double step = (double)(period.end - period.start) / MAX(points, 1);
    for (size_t i = 0; i < series.count; i++) {
        double own = 0, all = 0;
        timestamp time = period.start + (timestamp)(step * (double)i), end = time + (timestamp)step;
        do {
            own += history_tier_count(tier, id, time);
            all += history_tier_count(tier, NO_ID, time);
        } while ((time += tier->step) < end);
        float share = all > 0 ? (float)(100 * own / all) : NAN;
        series.points[i] = (struct point){share, share, share, 0};
    }
    return series;
}

/* Those that match: the rising ones, then the falling ones, and then the rest. */
static size_t arrange(struct trend_item *items, size_t count, const char *filter) {
    static const enum direction turns[] = {DIRECTION_UP, DIRECTION_DOWN, DIRECTION_FLAT};
    struct trend_item *all =
        memcpy(NEW_ARRAY(struct trend_item, count), items, count * sizeof *items);
    size_t kept = 0;
    TABLE_EACH (direction, turns)
        for (size_t i = 0; i < count; i++)
            if (direction_of_item(&all[i]) == *direction &&
                slice_contains_folded(all[i].text, slice_of(filter)))
                items[kept++] = all[i];
    free(all);
    return kept;
}

/* Once it has been moved, the cursor stays with its item. */
static void move_cursor(const struct answer *answer, const struct trend_item *items, size_t count) {
    struct query *query = answer->query;
    for (size_t i = 0; i < count && query->line_name.size > 0; i++)
        query->line = slice_equal(items[i].text, buffer_slice(&query->line_name)) ? i : query->line;
    answer->view->line_count = count;
    answer->view->line_cursor = query->line =
        turn_along(query->line, turns_of(answer, TURN_LINE), count);
    answer->view->first_line = query->first_line = scroll_to_show(
        query->first_line, query->line, (size_t)answer->request->room.trending, count);
    if (turns_of(answer, TURN_LINE) && count > 0) {
        query->line_name.size = 0;
        buffer_add(&query->line_name, items[query->line].text);
    }
}

static void list_items(const struct answer *answer, const struct trending *trending) {
    const struct view_request *request = answer->request;
    struct view *view = answer->view;
    bool has_own_screen = request->screen == SCREEN_TRENDING;
    size_t room = (size_t)request->room.trending;
    struct trend_item *items = NEW_ARRAY(struct trend_item, MOST_LISTED);
    size_t count =
        trending_top(trending, items, has_own_screen ? MOST_LISTED : MIN(room, MOST_LISTED));
    struct period period = has_own_screen ? chart_period(answer, NO_ID) : (struct period){0};
    if (has_own_screen)
        move_cursor(answer, items, count = arrange(items, count, request->filters[FILTER_ITEMS]));
    VIEW_RESERVE(view, trending, room);
    for (size_t i = view->first_line; i < MIN(view->first_line + room, count); i++)
        VIEW_ADD(view, trending) = (struct trending_view){
            slice_copy(&view->arena, items[i].text).data,
            items[i].share,
            items[i].usual_share,
            items[i].lift,
            direction_of_item(&items[i]),
            history_of(&trending->history, items[i].id, period,
                       has_own_screen ? request->room.spark_points : 0, &view->arena)};
    if (has_own_screen && count > 0) {
        view->chart_name = slice_copy(&view->arena, items[view->line_cursor].text).data;
        view->chart = (struct chart){history_of(&trending->history, items[view->line_cursor].id,
                                                period, request->room.chart_points, &view->arena)};
        for (size_t i = 0; i < view->chart.series.count; i++)
            view->chart.high = fmaxf(view->chart.high, view->chart.series.points[i].max);
        view->chart.has_cursor =
            answer->query->moment != TIME_NEVER && view->chart.series.count > 0;
        view->chart.cursor = moment_place(answer, period, view->chart.series.count);
    }
    free(items);
}

void answer_trending(const struct answer *answer) {
    const struct subject *subject = answer->subject;
    if (subject->trending->count == 0)
        return;
    answer->query->trending = turn_round(answer->query->trending, turns_of(answer, TURN_TRENDING),
                                         subject->trending->count);
    const struct trending_column *shown = &subject->trending->items[answer->query->trending];
    /* A device's own items have no history to go back in. */
    bool is_of_device = answer->request->is_of_device && answer->device != NO_ID &&
                        subject->schema->key.count > 0 && subject->lookback == 0;
    struct trending then = subject->lookback
                               ? trending_as_of(&shown->feed, subject->now, subject->half_life)
                               : (struct trending){0};
    answer->view->trending_column =
        arena_printf(&answer->view->arena, "%s%s%s%s", shown->counts_words ? "words in " : "",
                     subject->schema->columns.items[shown->column].name, is_of_device ? " of " : "",
                     is_of_device ? answer->view->selected : "");
    list_items(answer, is_of_device && answer->device < shown->devices.count
                           ? &shown->devices.items[answer->device]
                       : is_of_device || subject->lookback ? &then
                                                           : &shown->feed);
    ARRAY_FREE(&then.counts);
}
