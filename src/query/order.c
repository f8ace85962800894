/*
 * Which devices match, and in what order. With very many, ranking them takes several answers, and
 * the old order is shown meanwhile.
 */
#include "state.h"

/* The order stands still this long after the cursor moves, so that rows do not jump under it. */
#define ORDER_HOLD (3 * SECOND)

/*
 * What is firing, then what fired lately, and then missing values in coarse steps, so that healthy
 * devices keep their places.
 */
static double badness(const struct query *query, struct reckoning *reckoning) {
    const struct subject *subject = reckoning->subject;
    double firing = trouble_of(subject, reckoning->device).weight;
    double past = reckoning->device < query->past_trouble.count
                      ? query->past_trouble.items[reckoning->device]
                      : 0;
    if (firing > 0 || past > 0)
        return 100 + (firing > 0 ? firing : past);
    /* Where devices differ in their columns, those with figures to show go first among equals. */
    bool has_figures = subject->schema->is_open && query->focus < subject->schema->columns.count &&
                       has_sent(subject, &reckoning->recent, query->focus);
    double missing = recent_missing(subject, &reckoning->recent, ROW_RATE);
    return (isnan(missing) ? -1 : floor(missing * 10)) + 0.5 * has_figures;
}

static void rank_device(struct query *query, const struct subject *subject, size_t place) {
    struct known_device known = query->roster.devices.items[place];
    if (!is_still_known(subject, known))
        return;
    struct reckoning reckoning = reckoning_begin(subject, known.device);
    double rank =
        query->sort == SORT_BY_NAME ? (double)place
        : query->sort == SORT_WORST_FIRST
            ? -badness(query, &reckoning)
            : figure_value(query->figures.items[query->sort - SORT_BY_FIGURE], &reckoning);
    if (reckoning.recent.timeline.count > 0 || reckoning.recent.stops_short ||
        subject->lookback == 0)
        *ARRAY_PUSH(&query->next_ranked) = (struct ranked){known.device, (uint32_t)place,
                                                           isnan(rank)            ? INFINITY
                                                           : query->is_descending ? -rank
                                                                                  : rank};
    reckoning_end(&reckoning);
}

static int compare_ranks(const void *a, const void *b) {
    const struct ranked *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank)
                              : COMPARE(x->place_by_name, y->place_by_name);
}

size_t place_in_order(const struct query *query, uint32_t device) {
    size_t place = 0;
    while (place < query->order.count && query->order.items[place].device != device)
        place++;
    return place;
}

static void begin_filtering(struct query *query, bool shows_progress) {
    query->pass.is_filtering = true;
    query->pass.shows_progress = shows_progress;
    query->pass.filtered = query->next_order.count = 0;
}

static void go_on_ranking(const struct answer *answer, const struct subject *subject) {
    struct query *query = answer->query;
    if (query->pass.done == 0) {
        roster_update(&query->roster, answer);
        weigh_past_trouble(query, subject);
    }
    if (!query->roster.is_whole)
        return;
    while (query->pass.done < query->roster.devices.count) {
        rank_device(query, subject, query->pass.done++);
        if (is_out_of_time(answer, query->pass.done))
            return;
    }
    struct ranking old = query->ranked;
    query->ranked = query->next_ranked;
    query->next_ranked = old;
    ARRAY_SORT(&query->ranked, compare_ranks);
    query->pass.is_running = false;
    begin_filtering(query, false);
}

/* The cursor stays with its device, and on its line of the screen. */
static void show_next_order(struct query *query) {
    uint32_t selected = query->guest != NO_ID ? query->guest
                        : query->has_moved && query->cursor < query->order.count
                            ? query->order.items[query->cursor].device
                            : NO_ID;
    size_t row_on_screen = query->cursor - MIN(query->first_device, query->cursor);
    ARRAY_RESIZE(&query->order, query->next_order.count);
    for (size_t i = 0; i < query->order.count; i++)
        query->order.items[i] = query->next_order.items[i];
    size_t place = place_in_order(query, selected);
    query->guest = place < query->order.count ? NO_ID : query->guest;
    query->cursor = place < query->order.count ? place : 0;
    query->first_device = query->cursor - MIN(row_on_screen, query->cursor);
    query->pass.serial++;
}

/* It goes from the top, so the first matches of a new filter can be shown before the rest. */
static void go_on_filtering(const struct answer *answer, const struct subject *subject) {
    struct query *query = answer->query;
    bool has_filter = *query->filter.text;
    while (query->pass.filtered < query->ranked.count) {
        struct ranked ranked = query->ranked.items[query->pass.filtered++];
        if (!has_filter || (names_get(subject->devices, ranked.device).data &&
                            device_filter_passes(&query->filter, subject, ranked.device)))
            *ARRAY_PUSH(&query->next_order) = ranked;
        if (has_filter && is_out_of_time(answer, query->pass.filtered))
            break;
    }
    query->pass.is_filtering = query->pass.filtered < query->ranked.count;
    if (!query->pass.is_filtering || query->pass.shows_progress)
        show_next_order(query);
}

static void drop_retired(struct ranking *ranking, const struct subject *subject) {
    size_t kept = 0;
    ARRAY_EACH (ranked, ranking)
        if (names_get(subject->devices, ranked->device).data)
            ranking->items[kept++] = *ranked;
    ranking->count = kept;
}

static bool turn_sort(const struct answer *answer) {
    struct query *query = answer->query;
    size_t sorts = SORT_BY_FIGURE + query->figures.count;
    bool is_reversed = turns_of(answer, TURN_REVERSE) % 2 != 0;
    query->sort = turn_round(query->sort < sorts ? query->sort : SORT_WORST_FIRST,
                             turns_of(answer, TURN_SORT), sorts);
    if (turns_of(answer, TURN_SORT))
        query->is_descending = query->sort >= SORT_BY_FIGURE;
    query->is_descending ^= is_reversed;
    return is_reversed || turns_of(answer, TURN_SORT);
}

/* Where time runs across the screen, a cursor that moves along it must not reorder the rows. */
static const struct subject *ranked_subject(const struct answer *answer) {
    bool is_of_moment =
        shows_figures_of_window(answer->request->screen) || answer->asking.horizon != TIME_NEVER;
    return is_of_moment ? answer->subject : answer->present;
}

static void rank(const struct answer *answer) {
    struct query *query = answer->query;
    const struct subject *subject = ranked_subject(answer);
    timestamp moment = subject->lookback ? subject->now : TIME_NEVER;
    bool is_resorted = turn_sort(answer),
         is_refiltered =
             device_filter_set(&query->filter, subject, answer->request->filters[FILTER_DEVICES]);
    query->has_moved &= !is_resorted;
    query->guest = is_resorted || is_refiltered ? NO_ID : query->guest;
    bool is_asked_for = !query->has_begun || is_resorted || moment != query->pass.moment ||
                        (turns_of(answer, TURN_COLUMN) &&
                         (query->sort >= SORT_BY_FIGURE || subject->schema->is_open));
    bool is_held = query->moved_at && answer->asking.wall - query->moved_at < ORDER_HOLD &&
                   query->roster.version == subject->devices_version;
    if (is_asked_for || (answer->asking.is_refresh && !query->pass.is_running &&
                         query->pass.version != subject->version && !is_held)) {
        query->pass.is_running = true;
        query->pass.done = query->next_ranked.count = 0;
        query->pass.version = subject->version;
        query->pass.moment = moment;
    }

    if (query->pass.retired != subject->retired) {
        struct ranking *rankings[] = {&query->ranked, &query->next_ranked, &query->order};
        TABLE_EACH (ranking, rankings)
            drop_retired(*ranking, subject);
        if (query->pass.is_filtering)
            begin_filtering(query, query->pass.shows_progress);
        query->guest = query->guest != NO_ID && names_get(subject->devices, query->guest).data
                           ? query->guest
                           : NO_ID;
        query->pass.retired = subject->retired;
    }
    if (is_refiltered)
        begin_filtering(query, true);
    if (query->pass.is_filtering)
        go_on_filtering(answer, subject);
    if (query->pass.is_running && !query->pass.is_filtering) {
        go_on_ranking(answer, subject);
        if (query->pass.is_filtering)
            go_on_filtering(answer, subject);
    }
    answer->view->is_unfinished |= query->pass.is_running || query->pass.is_filtering;
}

uint32_t answer_order(const struct answer *answer) {
    struct query *query = answer->query;
    int64_t turns = turns_of(answer, TURN_DEVICE);
    enum screen_id screen = answer->request->screen;
    /* Opening a device pins it, or the charts would switch to whichever became worst. */
    query->has_moved |= turns != 0 || screen == SCREEN_DEVICE || screen == SCREEN_COMPARE ||
                        (screen == SCREEN_ROWS && answer->request->is_of_device);
    query->moved_at = turns ? answer->asking.wall : query->moved_at;
    rank(answer);
    if (turns || (screen != answer->previous->screen && screen == SCREEN_OVERVIEW &&
                  !query->pass.is_running))
        query->guest = NO_ID;
    answer->view->matching = query->order.count;
    answer->view->cursor = query->cursor = turn_along(
        query->cursor, turns * (screen == SCREEN_HEATMAP ? (int64_t)heat_band(answer) : 1),
        query->order.count);
    return selected_device(answer);
}
