#include "filter.h"

#include <stdio.h>

bool filter_is_expression(const char *filter) {
    return strpbrk(filter, "<>") || strstr(filter, "==") || strstr(filter, "!=") ||
           strstr(filter, " in [") || strstr(filter, " in words(") || strstr(filter, " matches ") ||
           strstr(filter, "missing(");
}

static void add_figure(struct device_filter *filter, const struct subject *subject,
                       const char *name) {
    struct figure figure;
    struct error ignored;
    uint32_t own = schema_find(subject->schema, slice_of(name));
    if (own != NO_ID)
        figure = figure_named(is_text_column(subject, own) ? "top" : "last", own);
    else if (!figure_parse(subject->schema, (struct word){.text = name}, &figure, &ignored))
        return;
    if (schema_add(&filter->figures, slice_of(name)) != filter->by_column.count)
        return;
    bool is_bool = own != NO_ID && subject->schema->columns.items[own].type == COLUMN_BOOL;
    ARRAY_LAST(&filter->figures.columns).type = figure_is_text(figure) ? COLUMN_TEXT
                                                : is_bool              ? COLUMN_BOOL
                                                                       : COLUMN_NUMBER;
    ARRAY_LAST(&filter->figures.columns).holds_numbers = true;
    *ARRAY_PUSH(&filter->by_column) = figure;
}

/* A counter's own figures are of its reading, as in a rule, so its rate has a name of its own. */
static void add_counter(struct device_filter *filter, const struct column *counter,
                        uint32_t column) {
    struct buffer name = {0};
    buffer_printf(&name, "%s.rate", counter->name);
    *ARRAY_PUSH(&filter->counters) = column;
    if (schema_add(&filter->figures, buffer_slice(&name)) == filter->by_column.count) {
        ARRAY_LAST(&filter->figures.columns).type = COLUMN_NUMBER;
        *ARRAY_PUSH(&filter->rates) = (uint32_t)filter->by_column.count;
        *ARRAY_PUSH(&filter->by_column) = figure_named("mean", column);
    }
    buffer_free(&name);
}

/* A column's name stands for its last value, and a dot leads to its other figures. */
static void list_figures(struct device_filter *filter, const struct subject *subject) {
    struct buffer name = {0};
    ARRAY_EACH (column, &subject->schema->columns) {
        if (column->role == ROLE_VALUE)
            add_figure(filter, subject, column->name);
        if (column->role == ROLE_VALUE && column->look == LOOK_COUNTER &&
            strstr(filter->text, column->name))
            add_counter(filter, column, (uint32_t)(column - subject->schema->columns.items));
        for (size_t i = 0;
             column->role == ROLE_VALUE && strstr(filter->text, column->name) && statistic_name(i);
             i++) {
            name.size = 0;
            buffer_printf(&name, "%s.%s", column->name, statistic_name(i));
            add_figure(filter, subject, buffer_string(&name));
        }
    }
    buffer_free(&name);
    for (size_t i = 0; statistic_name(i); i++)
        add_figure(filter, subject, statistic_name(i));
    const struct column_list *key = &subject->schema->key;
    uint32_t named = key->count == 1
                         ? schema_add(&filter->figures,
                                      slice_of(subject->schema->columns.items[key->items[0]].name))
                         : schema_add(&filter->figures, slice_of("key"));
    if (named != filter->by_column.count)
        return;
    filter->figures.columns.items[named].type = COLUMN_TEXT;
    filter->figures.columns.items[named].holds_numbers = true;
    *ARRAY_PUSH(&filter->figures.key) = named;
}

bool device_filter_set(struct device_filter *filter, const struct subject *subject,
                       const char *text) {
    bool has_changed = strcmp(filter->text, text) != 0;
    if (!has_changed && filter->is_current && filter->schema_version == subject->schema->version)
        return false;
    device_filter_free(filter);
    snprintf(filter->text, sizeof filter->text, "%s", text);
    filter->schema_version = subject->schema->version;
    filter->is_current = true;
    if (!filter_is_expression(text))
        return has_changed;
    list_figures(filter, subject);
    filter->figures.time_basis = TIME_ABSENT;
    struct word source = {.text = filter->text, .place = {"", 1, 1}};
    struct scope scope = {&filter->figures, subject->zone, .references = subject->references};
    if (expr_check(source, EXPR_CONDITION, scope, &filter->fault) &&
        expr_check(source, EXPR_ROW_VALUE, scope, &filter->fault)) {
        filter->condition = expr_new(source, EXPR_CONDITION, scope);
        filter->fault.status = EXIT_DONE;
        batch_add_row(&filter->row, &filter->figures, 0);
    }
    return has_changed;
}

static double mean_rate(const struct subject *subject, const struct recent *recent,
                        uint32_t counter) {
    struct subject as_rates = *subject;
    as_rates.raw_counters.count = 0;
    struct moments moments = recent_moments(&as_rates, recent, counter);
    return moments_mean(&moments);
}

bool device_filter_passes(struct device_filter *filter, const struct subject *subject,
                          uint32_t device) {
    struct text key = subject->devices->by_id.items[device];
    if (!filter->condition) /* half of an expression leaves the table as it is */
        return filter->fault.status != EXIT_DONE ||
               slice_contains_folded(key.slice, slice_of(filter->text));
    struct subject as_read = *subject;
    as_read.raw_counters = filter->counters;
    as_read.usual_window = 0; /* as in any expression, a rate is by the second */
    struct reckoning reckoning = reckoning_begin(&as_read, device);
    filter->row.keys[0] = key;
    ARRAY_EACH (column, expr_columns(filter->condition)) {
        struct vector cell = filter->row.columns.items[*column];
        if (*column >= filter->by_column.count)
            cell.texts[0] = key;
        else if (column_list_has(&filter->rates, *column))
            cell.numbers[0] =
                mean_rate(&as_read, &reckoning.recent, filter->by_column.items[*column].column);
        else if (column_is_text(&filter->figures.columns.items[*column]))
            cell.texts[0] = figure_text(filter->by_column.items[*column], &reckoning);
        else
            cell.numbers[0] = figure_value(filter->by_column.items[*column], &reckoning);
    }
    bool passes = expr_evaluate(filter->condition, &filter->row).numbers[0] == 1;
    reckoning_end(&reckoning);
    return passes;
}

void device_filter_free(struct device_filter *filter) {
    expr_free(filter->condition);
    schema_free(&filter->figures);
    ARRAY_FREE(&filter->by_column);
    ARRAY_FREE(&filter->counters);
    ARRAY_FREE(&filter->rates);
    batch_free(&filter->row);
    *filter = (struct device_filter){0};
}
