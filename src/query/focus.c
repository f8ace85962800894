/* Which columns there are to show, which one is in focus, and the figures of the device table. */
#include "state.h"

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

enum { DEVICES_SAMPLED = 16 };

/* A position says little as a chart, so it comes after the other measurements. */
static void add_columns(struct column_list *columns, const struct schema *schema,
                        enum column_look look, struct coordinates position) {
    for (int adds_position = 0; adds_position <= 1; adds_position++) {
        for (uint32_t index = 0; index < schema->columns.count; index++) {
            const struct column *column = &schema->columns.items[index];
            if (column->role == ROLE_VALUE && column->type != COLUMN_UNTYPED &&
                column->type != COLUMN_TIME && column->look == look &&
                (index == position.latitude || index == position.longitude) == adds_position)
                *ARRAY_PUSH(columns) = index;
        }
    }
}

static int rank_of(const struct schema *schema, uint32_t column) {
    return column == ROW_RATE ? RANK_USUAL : schema->columns.items[column].rank;
}

static void order_by_rank(struct column_list *columns, const struct schema *schema) {
    struct column_list ordered = {0};
    for (int rank = RANK_FIRST; rank <= RANK_LAST; rank++)
        ARRAY_EACH (column, columns)
            if (rank_of(schema, *column) == rank)
                *ARRAY_PUSH(&ordered) = *column;
    ARRAY_FREE(columns);
    *columns = ordered;
}

static void list_columns(struct query *query, const struct subject *subject) {
    const struct schema *schema = subject->schema;
    struct coordinates position = coordinates_of(schema);
    query->columns.count = 0;
    for (enum column_look look = LOOK_MEASUREMENT; look <= LOOK_PROSE; look++) {
        bool measures_nothing = look == LOOK_FLAG && query->columns.count == 0;
        if ((measures_nothing || look == LOOK_CONSTANT) && schema->time_basis != TIME_ABSENT &&
            !column_list_has(&query->columns, ROW_RATE))
            *ARRAY_PUSH(&query->columns) = ROW_RATE;
        add_columns(&query->columns, schema, look, position);
    }
    order_by_rank(&query->columns, schema);
    if (query->columns.count == 0)
        *ARRAY_PUSH(&query->columns) = ROW_RATE;
}

static bool has_values(const struct subject *subject, uint32_t column) {
    for (uint32_t device = 0; device < MIN(subject->devices->by_id.count, DEVICES_SAMPLED);
         device++) {
        struct recent recent = recent_of(subject, device);
        if (has_sent(subject, &recent, column))
            return true;
    }
    return false;
}

/* It passes over empty ones, such as those of a join's other side where nothing matched. */
static uint32_t first_charted_column(const struct answer *answer) {
    ARRAY_EACH (column, &answer->query->columns)
        if (*column == ROW_RATE || rank_of(answer->present->schema, *column) == RANK_FIRST ||
            (!is_text_column(answer->present, *column) && has_values(answer->present, *column)))
            return *column;
    return answer->query->columns.items[0];
}

/*
 * Until the user takes over, the table is about the worst device's column. After that only opening
 * a device leads to its own.
 */
static void follow_trouble(const struct answer *answer) {
    struct query *query = answer->query;
    enum screen_id screen = answer->request->screen;
    uint32_t device = selected_device(answer), column = query->fault;
    /* Going through every alert would use up each of the slices of a long pass. */
    bool is_amid_pass = query->pass.is_running || query->pass.is_filtering;
    if (screen == SCREEN_DEVICE && screen != answer->previous->screen && device != NO_ID) {
        uint32_t own = trouble_of(answer->subject, device).column;
        column = own != NO_ID ? own : column;
    } else if (screen == SCREEN_OVERVIEW && !query->has_moved && query->sort == SORT_WORST_FIRST &&
               !answer->subject->settings->sort.text && !is_amid_pass) {
        column = column_at_fault(answer->subject);
    }
    query->fault = column != NO_ID && column_list_has(&query->columns, column) &&
                           !is_text_column(answer->present, column)
                       ? column
                       : NO_ID;
}

static void turn_focus(const struct answer *answer) {
    struct query *query = answer->query;
    struct figure figure;
    struct error ignored;
    size_t index = 0;
    if (!query->has_chosen_focus) {
        follow_trouble(answer);
        query->focus = query->fault != NO_ID ? query->fault : first_charted_column(answer);
        const struct words *shown = &answer->subject->settings->show;
        for (size_t i = shown->count; i-- > 0;)
            if (figure_parse(answer->subject->schema, shown->items[i], &figure, &ignored))
                query->focus = figure.column;
    }
    for (size_t i = 0; i < query->columns.count; i++)
        index = query->columns.items[i] == query->focus ? i : index;
    int64_t turns = turns_of(answer, TURN_COLUMN) +
                    (is_heatmap_of_columns(answer) ? turns_of(answer, TURN_DEVICE) : 0);
    query->has_chosen_focus |= turns != 0;
    query->focus = query->columns.items[turn_along(index, turns, query->columns.count)];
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

void choose_columns(const struct answer *answer) {
    struct query *query = answer->query;
    list_columns(query, answer->present);
    uint32_t wanted =
        query->wanted_column.size > 0
            ? schema_find(answer->present->schema, buffer_slice(&query->wanted_column))
            : NO_ID;
    if (wanted != NO_ID && column_list_has(&query->columns, wanted)) {
        query->focus = wanted;
        query->has_chosen_focus = true;
    }
    if ((wanted != NO_ID && query->focus == wanted) || turns_of(answer, TURN_COLUMN))
        query->wanted_column.size = 0;
    turn_focus(answer);
    list_figures(answer);
}
