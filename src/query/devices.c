/* The device table: which devices match, in what order, and the rows of it that are in view. */
#include "feedtop/base/utf8.h"
#include "state.h"

/* The order stands still this long after the cursor moves, so that rows do not jump under it. */
#define ORDER_HOLD (3 * SECOND)

const char *device_name(const struct subject *subject, uint32_t device, struct arena *arena) {
    return slice_copy(arena, subject->schema->key.count ? names_get(subject->devices, device)
                                                        : slice_of(subject->settings->name))
        .data;
}

static enum severity worst_severity(const struct subject *subject, uint32_t device) {
    struct booked_alerts firing = book_firing(subject->book, device);
    enum severity worst = SEVERITY_NONE;
    ARRAY_EACH (alert, &firing)
        worst = MAX(worst, alert->severity);
    return worst;
}

static bool needs_attention(const struct subject *subject, uint32_t device) {
    struct booked_alerts firing = book_firing(subject->book, device);
    ARRAY_EACH (alert, &firing)
        if (!alert->is_acknowledged &&
            !book_is_muted(subject->book, alert->rule, slice_of(alert->key ? alert->key : "")))
            return true;
    return false;
}

/* Alerts, and then missing values in coarse steps, so that healthy devices keep their places. */
static double badness(struct reckoning *reckoning) {
    double missing = recent_missing(reckoning->subject, &reckoning->recent, ROW_RATE);
    size_t alerts = book_firing(reckoning->subject->book, reckoning->device).count;
    double severity = worst_severity(reckoning->subject, reckoning->device);
    return 1e5 * needs_attention(reckoning->subject, reckoning->device) + 1e4 * severity +
           100 * (double)MIN(alerts, 99) + (isnan(missing) ? -1 : floor(missing * 10));
}

static double rank_of(const struct answer *answer, uint32_t device) {
    const struct query *query = answer->query;
    if (query->sort == SORT_BY_NAME)
        return 0;
    struct reckoning reckoning = reckoning_begin(answer->subject, device);
    double rank =
        query->sort == SORT_WORST_FIRST
            ? -badness(&reckoning)
            : figure_value(query->figures.items[query->sort - SORT_BY_FIGURE], &reckoning);
    reckoning_end(&reckoning);
    return isnan(rank) ? INFINITY : query->is_descending ? -rank : rank;
}

static int compare_names(const void *a, const void *b) {
    return slice_compare_natural(((const struct ranked *)a)->name,
                                 ((const struct ranked *)b)->name);
}

static int compare_ranks(const void *a, const void *b) {
    const struct ranked *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank)
                              : COMPARE(x->place_by_name, y->place_by_name);
}

static void sort_names(struct query *query, const struct subject *subject) {
    if (query->named_version == subject->devices_version && query->by_name.count > 0)
        return;
    query->named_version = subject->devices_version;
    query->by_name.count = 0;
    for (uint32_t device = 0; device < subject->devices->by_id.count; device++)
        if (names_get(subject->devices, device).data)
            *ARRAY_PUSH(&query->by_name) =
                (struct ranked){.device = device, .name = names_get(subject->devices, device)};
    ARRAY_SORT(&query->by_name, compare_names);
    query->longest_name = subject->schema->key.count ? 0 : strlen(subject->settings->name);
    ARRAY_EACH (ranked, &query->by_name)
        if (ranked->name.size > query->longest_name / 4)
            query->longest_name =
                MAX(query->longest_name, utf8_visible_width(slice_first(ranked->name, 200)));
}

static void reorder(const struct answer *answer) {
    struct query *query = answer->query;
    uint32_t selected = query->has_moved && query->cursor < query->order.count
                            ? query->order.items[query->cursor].device
                            : NO_ID;
    struct slice filter = slice_of(answer->request->filter);
    sort_names(query, answer->subject);
    query->order.count = 0;
    for (size_t i = 0; i < query->by_name.count; i++) {
        uint32_t device = query->by_name.items[i].device;
        if (answer->request->screen == SCREEN_ROWS ||
            slice_contains_folded(names_get(answer->subject->devices, device), filter))
            *ARRAY_PUSH(&query->order) =
                (struct ranked){.device = device,
                                .rank = rank_of(answer, device),
                                .place_by_name = query->sort == SORT_BY_NAME && query->is_descending
                                                     ? query->by_name.count - i
                                                     : i};
    }
    ARRAY_SORT(&query->order, compare_ranks);
    query->ordered_version = answer->subject->version;
    size_t row_on_screen = query->cursor - query->first_device;
    query->cursor = 0;
    for (size_t i = 0; i < query->order.count; i++)
        if (query->order.items[i].device == selected)
            query->cursor = i;
    query->first_device = query->cursor - MIN(row_on_screen, query->cursor);
}

static bool has_lost_a_device(const struct answer *answer) {
    const struct names *devices = answer->subject->devices;
    if (answer->query->named_version == answer->subject->devices_version)
        return false;
    ARRAY_EACH (ranked, &answer->query->order)
        if (ranked->device >= devices->by_id.count || !names_get(devices, ranked->device).data)
            return true;
    return false;
}

uint32_t answer_order(const struct answer *answer) {
    struct query *query = answer->query;
    const struct view_request *request = answer->request, *previous = answer->previous;
    size_t sorts = SORT_BY_FIGURE + query->figures.count;
    bool is_resorted = TURNS(answer, sort) || TURNS(answer, reverse) % 2;
    query->sort = turn_round(query->sort < sorts ? query->sort : SORT_WORST_FIRST,
                             TURNS(answer, sort), sorts);
    if (TURNS(answer, sort))
        query->is_descending = query->sort >= SORT_BY_FIGURE;
    query->is_descending ^= TURNS(answer, reverse) % 2 != 0;
    query->has_moved &= !is_resorted;
    /* Opening a device pins it, or the charts would switch to whichever became worst. */
    query->has_moved |= TURNS(answer, device) != 0 || request->screen == SCREEN_DEVICE;
    if (TURNS(answer, device))
        query->moved_at = answer->wall;

    bool is_asked_for = !query->has_begun || is_resorted ||
                        strcmp(request->filter, previous->filter) != 0 ||
                        (request->filter[0] && request->screen != previous->screen) ||
                        (TURNS(answer, column) && query->sort >= SORT_BY_FIGURE);
    bool is_held = (query->moved_at && answer->wall - query->moved_at < ORDER_HOLD &&
                    query->named_version == answer->subject->devices_version) ||
                   request->serial != previous->serial;
    if (is_asked_for || has_lost_a_device(answer) ||
        (query->ordered_version != answer->subject->version && !is_held))
        reorder(answer);
    answer->view->matching = query->order.count;
    if (query->order.count == 0)
        return NO_ID;
    query->cursor = (size_t)CLAMP((int64_t)query->cursor + TURNS(answer, device), 0,
                                  (int64_t)query->order.count - 1);
    answer->view->cursor = query->cursor;
    return query->order.items[query->cursor].device;
}

const char *column_title(const struct subject *subject, uint32_t column, struct arena *arena) {
    if (column == ROW_RATE)
        return "rows/s";
    const struct column *described = &subject->schema->columns.items[column];
    const char *per = subject->schema->time_basis == TIME_ABSENT ? "/row" : "/s";
    return arena_printf(arena, "%s%s", described->name, described->look == LOOK_COUNTER ? per : "");
}

static void answer_headings(const struct answer *answer) {
    const struct query *query = answer->query;
    struct view *view = answer->view;
    VIEW_RESERVE(view, headings, query->figures.count);
    ARRAY_EACH (figure, &query->figures) {
        bool is_chosen = answer->subject->settings->show.count > 0;
        struct heading_view heading =
            figure_heading(*figure, answer->subject->schema,
                           is_chosen || figure->column != query->focus, &view->arena);
        if (is_chosen)
            heading.importance = -(int)view->headings.count;
        VIEW_ADD(view, headings) = heading;
    }
    view->sorted_heading = query->sort >= SORT_BY_FIGURE ? (int)(query->sort - SORT_BY_FIGURE) : -1;
    view->is_descending = query->is_descending;
    view->has_chosen_figures = answer->subject->settings->show.count > 0;
    view->longest_name = (int)query->longest_name;
    view->focus = column_title(answer->subject, query->focus, &view->arena);
    if (query->sort == SORT_WORST_FIRST)
        view->order = query->is_descending ? "best first" : "worst first";
    else
        view->order = arena_printf(
            &view->arena, "by %s",
            query->sort == SORT_BY_NAME ? "name" : view->headings.items[view->sorted_heading].name);
}

void answer_devices(const struct answer *answer) {
    struct query *query = answer->query;
    const struct subject *subject = answer->subject;
    struct view *view = answer->view;
    size_t room = (size_t)answer->request->room.devices;

    struct period period = spark_period(subject, answer->request->room.spark_points);
    view->spark_step = (period.end - period.start) / MAX(answer->request->room.spark_points, 1);
    answer_headings(answer);
    view->first_device = query->first_device =
        scroll_to_show(query->first_device, query->cursor, room, query->order.count);
    VIEW_RESERVE(view, devices, room);
    for (size_t i = query->first_device; i < MIN(query->first_device + room, query->order.count);
         i++) {
        uint32_t device = query->order.items[i].device;
        struct reckoning reckoning = reckoning_begin(subject, device);
        struct figure_view *figures =
            ARENA_NEW(&view->arena, struct figure_view, query->figures.count);
        for (size_t f = 0; f < query->figures.count; f++)
            figures[f] = figure_view(query->figures.items[f], &reckoning, &view->arena);
        uint32_t column = charted_column(answer);
        bool has_line = column == ROW_RATE || has_sent(subject, &reckoning.recent, column);
        struct series spark =
            series_of(subject, &reckoning.recent, column, period,
                      has_line ? answer->request->room.spark_points : 0, &view->arena);
        VIEW_ADD(view, devices) =
            (struct device_view){device_name(subject, device, &view->arena),
                                 worst_severity(subject, device), figures, spark};
        reckoning_end(&reckoning);
    }
}
