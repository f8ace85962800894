/* The trending items of one column, and on their own screen the history of each. */
#include "feedtop/data/lineage.h"
#include "state.h"

enum { MOST_LISTED = 1024, LONGEST_WHOLE_ITEM = 196 };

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
        double share = all > 0 ? 100 * own / all : NAN;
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
            slice_copy(&view->arena, items[i].text).data, items[i].share, items[i].usual_share,
            direction_of_item(&items[i]),
            history_of(&trending->history, items[i].id, period,
                       has_own_screen ? request->room.spark_points : 0, &view->arena)};
    if (has_own_screen && count > 0) {
        view->chart_name = slice_copy(&view->arena, items[view->line_cursor].text).data;
        view->chart = (struct chart){history_of(&trending->history, items[view->line_cursor].id,
                                                period, request->room.chart_points, &view->arena)};
        for (size_t i = 0; i < view->chart.series.count; i++)
            view->chart.high = fmax(view->chart.high, view->chart.series.points[i].max);
        view->chart.has_cursor =
            answer->query->moment != TIME_NEVER && view->chart.series.count > 0;
        view->chart.cursor = moment_place(answer, period, view->chart.series.count);
    }
    free(items);
}

static bool is_bare_name(const char *name) {
    size_t size = 0;
    while (is_letter(name[size]) || name[size] == '_' || (size > 0 && is_digit(name[size])))
        size++;
    return !name[size] && !slice_among(slice_of(name), "time key and or not in matches true false");
}

/* NULL where raw rows cannot be asked for it: they lack the column, or the item was cut short. */
static const char *condition_for(const struct subject *subject, const struct trending_column *shown,
                                 const char *item, struct arena *arena) {
    const char *name = subject->schema->columns.items[shown->column].name;
    if (feed_makes_column(subject->settings, name) || strlen(item) > LONGEST_WHOLE_ITEM)
        return NULL;
    struct buffer text = {0};
    for (; *item; item++)
        buffer_printf(&text, "%s%c", is_one_of(*item, "\"\\") ? "\\" : "", *item);
    const char *escaped = buffer_finish(&text, arena), *tick = is_bare_name(name) ? "" : "`";
    return shown->counts_words
               ? arena_printf(arena, "\"%s\" in words(%s%s%s)", escaped, tick, name, tick)
               : arena_printf(arena, "%s%s%s == \"%s\"", tick, name, tick, escaped);
}

/* History is counted in steps, so it stops at the last one that was over by the moment. */
static struct trending trending_then(const struct answer *answer, const struct trending *trending) {
    const struct subject *subject = answer->subject;
    const struct history_tier *tier =
        item_history_tier(&trending->history, subject->now - TRENDING_MEMORY * subject->half_life);
    timestamp end = round_down(subject->now + 1, MAX(tier->step, 1));
    answer->view->trending_until = zone_to_local(subject->zone, end);
    return trending_as_of(trending, end - 1, subject->half_life);
}

/* Trouble shows first in a status or a level, so the round starts there. */
static size_t first_trending(const struct subject *subject) {
    for (size_t i = 0; i < subject->trending->count && !subject->settings->trending.given; i++)
        if (slice_among(
                slice_of(subject->schema->columns.items[subject->trending->items[i].column].name),
                "status level severity"))
            return i;
    return 0;
}

void answer_trending(const struct answer *answer) {
    const struct subject *subject = answer->subject;
    if (subject->trending->count == 0)
        return;
    answer->query->trending = turn_round(answer->query->trending, turns_of(answer, TURN_TRENDING),
                                         subject->trending->count);
    const struct trending_column *shown =
        &subject->trending->items[(first_trending(subject) + answer->query->trending) %
                                  subject->trending->count];
    /* A device's own items have no history to go back in. */
    bool is_of_device = answer->request->is_of_device && answer->device != NO_ID &&
                        subject->schema->key.count > 0 && subject->lookback == 0;
    struct trending then =
        subject->lookback ? trending_then(answer, &shown->feed) : (struct trending){0};
    answer->view->trending_column =
        arena_printf(&answer->view->arena, "%s%s%s%s", shown->counts_words ? "words in " : "",
                     subject->schema->columns.items[shown->column].name, is_of_device ? " of " : "",
                     is_of_device ? answer->view->selected : "");
    list_items(answer, is_of_device && answer->device < shown->devices.count
                           ? &shown->devices.items[answer->device]
                       : is_of_device || subject->lookback ? &then
                                                           : &shown->feed);
    if (answer->request->screen == SCREEN_TRENDING && answer->view->chart_name)
        answer->view->item_condition =
            condition_for(subject, shown, answer->view->chart_name, &answer->view->arena);
    ARRAY_FREE(&then.counts);
}
