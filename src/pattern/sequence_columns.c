#include "sequence_columns.h"

#include "feedtop/data/lineage.h"
#include "step.h"

static bool mentions_a_step(const struct feed_settings *feed, struct word source) {
    ARRAY_EACH (step, &feed->steps)
        if (expr_mentions_owner(source, step->text))
            return true;
    return false;
}

void sequence_list_row_calls(const struct feed_settings *feed, struct word_list *list,
                             struct arena *arena) {
    ARRAY_EACH (step, &feed->steps) {
        struct call_sites calls = {0};
        expr_list_calls(word_value(*step), &calls, arena);
        ARRAY_EACH (call, &calls) {
            /* A step may be named after the column that it tests, and then a bare name is the
             * column. */
            bool is_of_step = false, is_listed = false;
            ARRAY_EACH (other, &feed->steps)
                is_of_step |= expr_mentions_owner(call->whole, other->text) &&
                              !expr_mentions(call->whole, other->text);
            ARRAY_EACH (known, list)
                is_listed |= strcmp(known->text, call->whole.text) == 0;
            if (!is_of_step && !is_listed)
                *ARRAY_PUSH(list) = (struct word){call->whole.text, call->whole.text,
                                                  call->whole.place, call->whole.place};
        }
        ARRAY_FREE(&calls);
    }
}

static bool add_figure(struct sequence_plan plan, const struct call_site *call,
                       struct error *error) {
    struct capture_layout *layout = &plan.matcher->layout;
    struct step_figure figure = {call->whole.text, .kind = figure_kind_named(call->function),
                                 .column = NO_ID, .share = call->number};
    ARRAY_EACH (known, &layout->figures)
        if (strcmp(known->call, figure.call) == 0)
            return true;
    ARRAY_EACH (step, &plan.feed->steps) {
        struct slice name = slice_of(call->column ? call->column : "");
        bool is_of_step =
            slice_take(&name, step->text) && (name.size == 0 || slice_take(&name, "."));
        if (is_of_step && name.size == 0)
            return true;
        figure.step = is_of_step ? (uint32_t)(step - plan.feed->steps.items) : figure.step;
        figure.column_name = is_of_step ? name.data : figure.column_name;
    }
    if (figure.kind && figure.column_name) {
        *ARRAY_PUSH(&layout->figures) = figure;
        return true;
    }
    struct buffer kinds = {0};
    figure_kinds_list(&kinds);
    error_at(error, call->whole.place,
             "over a step's rows there are %s, each of one column, as in sum(%s.x); over the "
             "matches, give %s a window such as 1d",
             buffer_string(&kinds), plan.feed->steps.items[0].text, call->function);
    buffer_free(&kinds);
    return false;
}

bool sequence_find_figures(struct sequence_plan plan, struct arena *arena, struct error *error) {
    struct word_list sources = {0};
    struct call_sites calls = {0};
    bool is_fine = true;
    feed_list_expressions(plan.settings, plan.feed, &sources);
    ARRAY_EACH (source, &sources)
        expr_list_calls(*source, &calls, arena);
    ARRAY_EACH (call, &calls)
        is_fine = is_fine && (!call->spans_all || !mentions_a_step(plan.feed, call->whole) ||
                              add_figure(plan, call, error));
    ARRAY_FREE(&sources);
    ARRAY_FREE(&calls);
    return is_fine;
}

struct layout {
    struct schema *schema;
    struct meanings *meanings;
    struct buffer name;
};

/* The first meaning that a name is given stays. */
static void add_column(struct layout *layout, const char *prefix, struct column column,
                       struct meaning meaning) {
    layout->name.size = 0;
    buffer_printf(&layout->name, "%s%s%s", prefix, *prefix ? "." : "", column.name);
    uint32_t index = schema_add(layout->schema, buffer_slice(&layout->name));
    if (index == layout->meanings->count)
        *ARRAY_PUSH(layout->meanings) = meaning;
    if (index == NO_ID || memcmp(&layout->meanings->items[index], &meaning, sizeof meaning) != 0)
        return;
    column.name = layout->schema->columns.items[index].name;
    layout->schema->columns.items[index] = column;
}

static void add_step_columns(struct sequence_plan plan, struct layout *layout, uint32_t step) {
    const char *prefix = plan.feed->steps.items[step].text;
    const struct schema *input = plan.input;
    add_column(layout, prefix, (struct column){"count", COLUMN_NUMBER},
               (struct meaning){STEP_COUNT, step});
    if (input->time_basis != TIME_ABSENT)
        add_column(layout, prefix, (struct column){"time", COLUMN_TIME},
                   (struct meaning){STEP_TIME, step});
    for (uint32_t index = 0; index < input->columns.count; index++) {
        struct column column = input->columns.items[index];
        bool is_time = column.role == ROLE_TIME;
        if (!column.is_call &&
            column_is_passed_on(plan.settings, prefix, &column, column.role != ROLE_VALUE))
            add_column(layout, prefix, column,
                       (struct meaning){is_time ? STEP_TIME : OF_STEP, step, is_time ? 0 : index});
    }
}

void sequence_lay_out(struct sequence_plan plan, bool is_for_conditions, struct schema *schema,
                      struct meanings *meanings) {
    struct layout layout = {schema, meanings};
    const struct schema *input = plan.input;
    for (uint32_t index = 0; index < input->columns.count; index++) {
        const struct column *column = &input->columns.items[index];
        if (is_for_conditions ? column->role != ROLE_DROPPED : column->role == ROLE_KEY)
            add_column(&layout, "", *column,
                       (struct meaning){is_for_conditions ? OF_ROW : OF_KEY, 0, index});
    }
    schema->key.count = 0;
    ARRAY_EACH (column, &input->key)
        *ARRAY_PUSH(&schema->key) =
            schema_find(schema, slice_of(input->columns.items[*column].name));
    if (input->time_basis != TIME_ABSENT) {
        add_column(&layout, "", (struct column){"start", COLUMN_TIME},
                   (struct meaning){MATCH_START});
        add_column(&layout, "", (struct column){"duration", COLUMN_NUMBER, .unit = "s"},
                   (struct meaning){MATCH_DURATION});
    }
    for (uint32_t step = 0; step < plan.feed->steps.count; step++)
        if (plan.matcher->automaton.captured_steps >> step & 1)
            add_step_columns(plan, &layout, step);
    ARRAY_EACH (figure, &plan.matcher->layout.figures) {
        figure->column = schema_find(input, slice_of(figure->column_name));
        if (figure->column == NO_ID || input->columns.items[figure->column].role == ROLE_TIME)
            continue;
        figure->is_of_flags = input->columns.items[figure->column].type == COLUMN_BOOL;
        add_column(&layout, "", (struct column){figure->call, COLUMN_NUMBER, .is_call = true},
                   (struct meaning){STEP_FIGURE, figure->step,
                                    (uint32_t)(figure - plan.matcher->layout.figures.items)});
    }
    schema->time_basis = input->time_basis;
    schema->is_open = input->is_open;
    schema->missing_marks = input->missing_marks;
    schema->version++;
    buffer_free(&layout.name);
}

struct held_cell sequence_read(const struct matcher *matcher, struct meaning meaning,
                               const struct partial_match *partial, const struct held_row *row) {
    const struct capture *capture = partial->capture;
    while (meaning.kind == OF_KEY && !capture->steps[meaning.step].last)
        meaning.step++;
    struct captured_step step = capture ? capture->steps[meaning.step] : (struct captured_step){0};
    switch (meaning.kind) {
    case OF_ROW:
        return row_cell(row, meaning.index);
    case STEP_TIME:
        return (struct held_cell){step.last ? seconds_of(step.last->time) : NAN};
    case STEP_COUNT:
        return (struct held_cell){(double)step.count};
    case STEP_FIGURE:
        return (struct held_cell){capture_figure(capture, &matcher->layout, meaning.index)};
    case MATCH_START:
        return (struct held_cell){seconds_of(partial->start)};
    case MATCH_DURATION:
        return (struct held_cell){seconds_of((row ? row->time : partial->end) - partial->start)};
    default:
        return row_cell(step.last, meaning.index);
    }
}
