#include "state.h"

enum { MOST_ZOOM = 16, LEAST_CHART_PANES = 8 };

struct query *query_new(void) {
    struct query *query = NEW(struct query);
    query->until = TIME_NEVER;
    query->focus = ROW_RATE;
    return query;
}

static struct word sort_figure(const struct feed_settings *settings) {
    struct word word = settings->sort;
    word.text += is_one_of(word.text[0], "+-");
    return word;
}

bool query_check_settings(const struct feed_settings *settings, const struct schema *schema,
                          struct error *error) {
    struct figure figure;
    ARRAY_EACH (shown, &settings->show)
        if (!figure_parse(schema, *shown, &figure, error))
            return false;
    ARRAY_EACH (name, &settings->trending) {
        if (!schema_require(schema, *name, &figure.column, error))
            return false;
        if (column_is_numeric(&schema->columns.items[figure.column]))
            return error_at(error, name->place,
                            "only text can trend, and %s is not; pass --types %s=text", name->text,
                            name->text);
    }
    return !settings->sort.text ||
           slice_among(slice_of(sort_figure(settings).text), "key name device") ||
           figure_parse(schema, sort_figure(settings), &figure, error);
}

static void list_columns(struct query *query, const struct subject *subject) {
    const struct schema *schema = subject->schema;
    query->columns.count = 0;
    for (enum column_look look = LOOK_MEASUREMENT; look <= LOOK_PROSE; look++) {
        bool measures_nothing = look == LOOK_FLAG && query->columns.count == 0;
        if ((measures_nothing || look == LOOK_CONSTANT) && schema->time_basis != TIME_ABSENT &&
            !column_list_has(&query->columns, ROW_RATE))
            *ARRAY_PUSH(&query->columns) = ROW_RATE;
        for (uint32_t index = 0; index < schema->columns.count; index++) {
            const struct column *column = &schema->columns.items[index];
            if (column->role == ROLE_VALUE && column->type != COLUMN_UNTYPED &&
                column->type != COLUMN_TIME && column->look == look)
                *ARRAY_PUSH(&query->columns) = index;
        }
    }
    if (query->columns.count == 0)
        *ARRAY_PUSH(&query->columns) = ROW_RATE;
}

static void turn_focus(const struct answer *answer) {
    struct query *query = answer->query;
    struct figure figure;
    struct error ignored;
    size_t index = 0;
    if (!query->has_chosen_focus) {
        query->focus = query->columns.items[0];
        const struct words *shown = &answer->subject->settings->show;
        for (size_t i = shown->count; i-- > 0;)
            if (figure_parse(answer->subject->schema, shown->items[i], &figure, &ignored))
                query->focus = figure.column;
    }
    for (size_t i = 0; i < query->columns.count; i++)
        index = query->columns.items[i] == query->focus ? i : index;
    query->has_chosen_focus |= TURNS(answer, column) != 0;
    query->focus = query->columns.items[CLAMP((int64_t)index + TURNS(answer, column), 0,
                                              (int64_t)query->columns.count - 1)];
}

static void add_figures(struct query *query, const char *names, uint32_t column) {
    for (struct slice rest = slice_of(names); rest.size > 0;) {
        char *name = slice_duplicate(slice_cut(&rest, ' '));
        *ARRAY_PUSH(&query->figures) = figure_named(name, column);
        free(name);
    }
}

static void list_default_figures(struct query *query, const struct schema *schema) {
    add_figures(query, schema->time_basis == TIME_ABSENT ? "rows missing" : "seen missing",
                ROW_RATE);
    if (query->focus != ROW_RATE) {
        bool is_text = schema->columns.items[query->focus].type == COLUMN_TEXT;
        add_figures(query, is_text ? "distinct top" : "last min max mean sd trend", query->focus);
        return;
    }
    add_figures(query, "rate rows", ROW_RATE);
    ARRAY_EACH (column, &query->columns)
        if (*column != ROW_RATE && schema->columns.items[*column].look == LOOK_CATEGORY &&
            query->figures.count < 6)
            add_figures(query, "top", *column);
}

static void list_figures(const struct answer *answer) {
    struct query *query = answer->query;
    const struct feed_settings *settings = answer->subject->settings;
    struct figure figure;
    struct error ignored;
    query->figures.count = 0;
    ARRAY_EACH (shown, &settings->show)
        if (figure_parse(answer->subject->schema, *shown, &figure, &ignored))
            *ARRAY_PUSH(&query->figures) = figure;
    if (query->figures.count == 0)
        list_default_figures(query, answer->subject->schema);
    if (!settings->sort.text)
        return;
    size_t sort = SORT_BY_NAME;
    if (figure_parse(answer->subject->schema, sort_figure(settings), &figure, &ignored)) {
        size_t index = 0;
        while (index < query->figures.count &&
               (query->figures.items[index].statistic != figure.statistic ||
                query->figures.items[index].column != figure.column))
            index++;
        if (index == query->figures.count)
            *ARRAY_PUSH(&query->figures) = figure;
        sort = SORT_BY_FIGURE + index;
    }
    if (!query->has_begun) {
        query->sort = sort;
        query->is_descending = settings->sort.text[0] == '-';
    }
}

struct period spark_period(const struct subject *subject, int points) {
    timestamp pane = pane_length(subject);
    /* A window to a point, or less while that would leave most of the line empty. */
    int64_t panes = MAX((subject->now - subject->first_time) / pane / MAX(points, 1), 1);
    timestamp step =
        pane * (window_spec_span(subject->window) ? MIN(panes, (int64_t)subject->panes_per_window)
                                                  : panes);
    timestamp end = round_down(subject->now, step) + step;
    return (struct period){end - step * MAX(points, 1), end};
}

/* All of the history at first. Each zoom halves it, and each pan moves by a quarter of what is
 * shown. */
static struct period chart_period(const struct answer *answer, uint32_t device) {
    struct query *query = answer->query;
    const struct subject *subject = answer->subject;
    struct recent recent = recent_of(subject, device);
    timestamp pane = pane_length(subject), newest = round_down(subject->now, pane) + pane;
    timestamp oldest = recent.timeline.count
                           ? recent.timeline.windows[0].period.start - (recent.now - subject->now)
                           : subject->now;
    timestamp whole = MAX(newest - oldest, LEAST_CHART_PANES * pane);
    query->zoom = (int)CLAMP(query->zoom + TURNS(answer, zoom), TURNS(answer, pan) < 0, MOST_ZOOM);
    while (query->zoom > 0 && whole >> query->zoom < LEAST_CHART_PANES * pane)
        query->zoom--;
    timestamp length = whole >> query->zoom,
              earliest = answer->request->screen == SCREEN_ROWS ? oldest : newest - whole + length;
    timestamp end =
        MAX(MIN(query->until, newest) +
                CLAMP(TURNS(answer, pan), -4 * (whole / length + 1), 4 * (whole / length + 1)) *
                    (length / 4),
            earliest);
    query->until = end < newest ? end : TIME_NEVER;
    end = MIN(end, newest);
    answer->view->is_looking_back = end < newest;
    answer->view->chart_period = (struct period){zone_to_local(subject->zone, end - length),
                                                 zone_to_local(subject->zone, end)};
    return (struct period){end - length, end};
}

static void answer_chart(const struct answer *answer, uint32_t device) {
    const struct subject *subject = answer->subject;
    struct recent recent = recent_of(subject, device);
    uint32_t column = charted_column(answer);
    /* A device that never sent the column in focus shows the first one that it has. */
    for (size_t i = 0; column != ROW_RATE && i < answer->query->columns.count &&
                       (subject->schema->columns.items[column].type == COLUMN_TEXT ||
                        !has_sent(subject, &recent, column));
         i++)
        column = answer->query->columns.items[i];
    answer->view->chart_name = column_title(subject, column, &answer->view->arena);
    answer->view->chart = series_of(subject, &recent, column, chart_period(answer, device),
                                    answer->request->room.chart_points, &answer->view->arena);
}

static void answer_trending(const struct answer *answer, uint32_t device) {
    const struct subject *subject = answer->subject;
    struct view *view = answer->view;
    if (subject->trending->count == 0)
        return;
    answer->query->trending =
        turn_round(answer->query->trending, TURNS(answer, trending), subject->trending->count);
    const struct trending_column *shown = &subject->trending->items[answer->query->trending];
    bool is_of_device = answer->request->turns.trending_scope % 2 && device != NO_ID &&
                        subject->schema->key.count > 0;
    const struct trending *trending = !is_of_device ? &shown->feed
                                      : device < shown->devices.count
                                          ? &shown->devices.items[device]
                                          : &(struct trending){0};
    size_t most = (size_t)answer->request->room.trending;
    struct trend_item *top = ARENA_NEW(&view->arena, struct trend_item, most);
    view->trending_column =
        arena_printf(&view->arena, "%s%s%s%s", shown->counts_words ? "words in " : "",
                     subject->schema->columns.items[shown->column].name, is_of_device ? " of " : "",
                     is_of_device ? view->selected : "");
    VIEW_RESERVE(view, trending, most);
    for (size_t i = 0, count = trending_top(trending, top, most); i < count; i++) {
        enum direction direction = trend_item_is_rising(&top[i])    ? DIRECTION_UP
                                   : trend_item_is_falling(&top[i]) ? DIRECTION_DOWN
                                                                    : DIRECTION_FLAT;
        VIEW_ADD(view, trending) =
            (struct trending_view){slice_copy(&view->arena, top[i].text).data, top[i].share,
                                   top[i].usual_share, top[i].lift, direction};
    }
}

void query_answer(struct query *query, const struct subject *subject,
                  const struct view_request *request, const struct view_request *previous,
                  timestamp wall, struct view *view) {
    struct answer answer = {query, subject, request, previous, wall, view};
    view->has_rows = true;
    view->is_timed = subject->schema->time_basis != TIME_ABSENT;
    view->now = zone_to_local(subject->zone, subject->now);
    view->window = arena_printf(&view->arena, "%s", window_spec_label(subject->window).text);
    list_columns(query, subject);
    turn_focus(&answer);
    list_figures(&answer);
    uint32_t device = answer_order(&answer);
    query->has_begun = true;
    view->selected_device = device;
    if (device != NO_ID)
        view->selected = device_name(subject, device, &view->arena);
    if (request->screen == SCREEN_OVERVIEW) {
        answer_devices(&answer);
        answer_trending(&answer, device);
    }
    if (device != NO_ID)
        answer_columns(&answer, device,
                       request->screen == SCREEN_OVERVIEW
                           ? spark_period(subject, request->room.column_points)
                           : chart_period(&answer, device));
    if (device != NO_ID && request->room.chart_points > 0)
        answer_chart(&answer, device);
    answer_alerts(&answer, request->screen == SCREEN_DEVICE ? device : NO_ID);
}

timestamp query_time(const struct query *query) {
    return query->until;
}

void query_free(struct query *query) {
    if (!query)
        return;
    ARRAY_FREE(&query->columns);
    ARRAY_FREE(&query->figures);
    ARRAY_FREE(&query->order);
    ARRAY_FREE(&query->by_name);
    free(query);
}
