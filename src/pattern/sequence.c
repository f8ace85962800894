/* The step that turns a feed's rows into the matches of a pattern, device by device. */
#include "feedtop/base/deadlines.h"
#include "feedtop/order/clocks.h"
#include "sequence_columns.h"
#include "step.h"

struct searched_device {
    struct search search;
    timestamp newest;
    timestamp lag; /* of its own clock behind the feed's */
};

struct sequence {
    struct matcher matcher;
    struct arena arena;
    struct meanings meanings;

    /* What the conditions see: a whole batch for those that need no earlier step, and else one row.
     */
    struct schema seen;
    struct meanings seen_meanings;
    struct expr *conditions[MOST_SEQUENCE_STEPS];
    struct column_list read_of_steps;
    struct batch view, trial;
    ARRAY(uint64_t) steps_met;

    struct names keys; /* only of the devices that have a partial match */
    ARRAY(struct searched_device) devices;
    struct deadlines deadlines;
    timestamp clock;
};

static struct sequence_plan plan_of(const struct step *step) {
    return (struct sequence_plan){step->settings, step->feed, step->input.schema,
                                  &((struct sequence *)step->state)->matcher};
}

bool sequence_check_settings(const struct settings *settings, const struct feed_settings *feed,
                             struct error *error) {
    struct matcher matcher = {0};
    struct arena arena = {0};
    bool is_fine = automaton_compile(&matcher.automaton, feed, error);
    ARRAY_EACH (step, &feed->steps)
        is_fine =
            is_fine && expr_check(word_value(*step), EXPR_CONDITION, (struct scope){0}, error);
    is_fine = is_fine && sequence_find_figures(
                             (struct sequence_plan){settings, feed, NULL, &matcher}, &arena, error);
    matcher_free(&matcher);
    arena_free(&arena);
    return is_fine;
}

static struct scope scope_of_conditions(const struct step *step, struct scope scope) {
    scope.schema = &((struct sequence *)step->state)->seen;
    return scope;
}

static bool sequence_check(const struct step *step, struct scope scope, struct error *error) {
    const struct sequence *sequence = step->state;
    if (step->feed->within.given && scope.schema->time_basis == TIME_ABSENT && !scope.is_lenient)
        return error_at(error, step->feed->place,
                        "feed \"%s\" has no time, so its sequence cannot have within",
                        step->feed->from.text);
    ARRAY_EACH (entry, &step->feed->steps)
        if (!expr_check(word_value(*entry), EXPR_PAIR_CONDITION, scope_of_conditions(step, scope),
                        error))
            return false;
    ARRAY_EACH (figure, &sequence->matcher.layout.figures)
        if (figure->column != NO_ID &&
            scope.schema->columns.items[figure->column].role == ROLE_TIME)
            return error_at(
                error, step->feed->place,
                "%s is of a time; a match has start, duration and each step's last time",
                figure->call);
    return true;
}

static void put_cell(struct batch *batch, uint32_t column, size_t row, struct held_cell cell) {
    struct vector vector = batch->columns.items[column];
    if (vector.numbers)
        vector.numbers[row] = cell.number;
    if (vector.texts)
        vector.texts[row] = cell.text;
}

static bool condition_holds(void *context, uint32_t index, const struct partial_match *partial,
                            const struct held_row *row) {
    struct sequence *sequence = ((struct step *)context)->state;
    const struct column_list *columns = expr_columns(sequence->conditions[index]);
    sequence->trial.times[0] = row->time;
    ARRAY_EACH (column, columns)
        put_cell(&sequence->trial, *column, 0,
                 sequence_read(&sequence->matcher, sequence->seen_meanings.items[*column], partial,
                               row));
    return expr_evaluate(sequence->conditions[index], &sequence->trial).numbers[0] == 1;
}

static uint64_t hash_what_is_read(void *context, const struct partial_match *partial) {
    struct sequence *sequence = ((struct step *)context)->state;
    uint64_t hash = 0;
    ARRAY_EACH (column, &sequence->read_of_steps) {
        struct meaning meaning = sequence->seen_meanings.items[*column];
        meaning.kind = meaning.kind == MATCH_DURATION ? MATCH_START : meaning.kind;
        struct held_cell cell =
            meaning.kind == STEP_FIGURE
                ? (struct held_cell){.text.hash = capture_hash_figure(partial->capture,
                                                                      &sequence->matcher.layout,
                                                                      meaning.index)}
                : sequence_read(&sequence->matcher, meaning, partial, NULL);
        hash = hash_combine(hash_combine(hash + 1, bits_of_double(cell.number)), cell.text.hash);
    }
    return hash;
}

static void take_match(void *context, const struct partial_match *match) {
    struct step *step = context;
    struct sequence *sequence = step->state;
    size_t row = batch_add_row(&step->own, &step->schema, match->end);
    step->own.standings[row].feed_clock = sequence->clock;
    for (uint32_t column = 0; column < sequence->meanings.count; column++) {
        struct held_cell cell =
            sequence_read(&sequence->matcher, sequence->meanings.items[column], match, NULL);
        cell.text = batch_own_text(&step->own, cell.text);
        put_cell(&step->own, column, row, cell);
    }
    batch_make_keys(&step->own, &step->schema, row);
}

static void sequence_begin(struct step *step) {
    struct sequence *sequence = step->state;
    struct error ignored;
    sequence->matcher =
        (struct matcher){.layout.steps = step->feed->steps.count,
                         .host = {condition_holds, hash_what_is_read, take_match, step},
                         .within = step->feed->within};
    automaton_compile(&sequence->matcher.automaton, step->feed, &ignored);
    sequence_find_figures(plan_of(step), &sequence->arena, &ignored);
    for (size_t i = 0; i < step->feed->steps.count; i++)
        sequence->conditions[i] =
            expr_new(word_value(step->feed->steps.items[i]), EXPR_PAIR_CONDITION,
                     scope_of_conditions(step, step->input));
}

static bool takes_no_column(const struct step *step, struct column *column) {
    return false;
}

static void sequence_adapt(struct step *step) {
    struct sequence *sequence = step->state;
    sequence_lay_out(plan_of(step), false, &step->schema, &sequence->meanings);
    sequence_lay_out(plan_of(step), true, &sequence->seen, &sequence->seen_meanings);
    if (sequence->seen.columns.count == COLUMN_LIMIT)
        step->fault = "the sequence would have more than 4,096 columns; choose fewer with keep, in "
                      "the feed that it is made from";
    sequence->read_of_steps.count = sequence->matcher.dependent_steps = 0;
    for (size_t i = 0; i < step->feed->steps.count; i++) {
        const struct column_list *columns = expr_columns(sequence->conditions[i]);
        ARRAY_EACH (column, columns) {
            if (sequence->seen_meanings.items[*column].kind == OF_ROW)
                continue;
            sequence->matcher.dependent_steps |= 1ULL << i;
            if (sequence->matcher.automaton.tested_steps >> i & 1 &&
                !column_list_has(&sequence->read_of_steps, *column))
                *ARRAY_PUSH(&sequence->read_of_steps) = *column;
        }
    }
    batch_clear(&sequence->trial);
    batch_add_row(&sequence->trial, &sequence->seen, 0);
}

static void test_rows(struct step *step, const struct batch *batch) {
    struct sequence *sequence = step->state;
    struct batch *view = &sequence->view;
    *view = (struct batch){
        .rows = batch->rows, .times = batch->times, .keys = batch->keys, .columns = view->columns};
    ARRAY_RESIZE(&view->columns, sequence->seen_meanings.count);
    for (size_t column = 0; column < view->columns.count; column++)
        if (sequence->seen_meanings.items[column].kind == OF_ROW)
            view->columns.items[column] =
                batch->columns.items[sequence->seen_meanings.items[column].index];
    sequence->steps_met.count = 0;
    ARRAY_RESIZE(&sequence->steps_met, batch->rows);
    for (size_t i = 0; i < step->feed->steps.count; i++) {
        const double *holds = sequence->matcher.dependent_steps >> i & 1
                                  ? NULL
                                  : expr_evaluate(sequence->conditions[i], view).numbers;
        for (size_t row = 0; holds && row < batch->rows; row++)
            sequence->steps_met.items[row] |= (uint64_t)(holds[row] == 1) << i;
    }
}

static void settle_device(struct sequence *sequence, uint32_t id) {
    struct searched_device *device = &sequence->devices.items[id];
    timestamp due = matcher_next_due(&sequence->matcher, &device->search);
    if (device->search.partials.count == 0)
        names_remove(&sequence->keys, id);
    else if (due != TIME_NEVER)
        deadlines_set_if_sooner(&sequence->deadlines, id, due + device->lag);
}

static void pass_time(struct sequence *sequence, timestamp now) {
    uint32_t id;
    while (deadlines_next(&sequence->deadlines) <= now &&
           deadlines_take(&sequence->deadlines, now, &id, &sequence->clock)) {
        struct searched_device *device = &sequence->devices.items[id];
        if (device->search.partials.count == 0)
            continue;
        sequence->trial.keys[0] = sequence->keys.by_id.items[id];
        matcher_pass_time(&sequence->matcher, &device->search, sequence->clock - device->lag);
        settle_device(sequence, id);
    }
    sequence->clock = now;
}

static void take_row(struct step *step, const struct batch *batch, size_t row, struct text key) {
    struct sequence *sequence = step->state;
    uint32_t id = names_find(&sequence->keys, key);
    timestamp time = batch_rule_time(batch, row);
    if (id == NO_ID && !matcher_may_start(&sequence->matcher, sequence->steps_met.items[row]))
        return;
    id = id == NO_ID ? names_add(&sequence->keys, key) : id;
    if (id >= sequence->devices.count)
        ARRAY_RESIZE(&sequence->devices, (size_t)id + 1);
    struct searched_device *device = &sequence->devices.items[id];
    sequence->trial.keys[0] = key;
    if (device->search.partials.count > 0 &&
        time < device->newest - JITTER) /* its clock was set back */
        matcher_pass_time(&sequence->matcher, &device->search, TIME_NEVER);
    struct held_row *held = row_hold(batch, step->input.schema, row);
    held->steps_met = sequence->steps_met.items[row];
    held->time = device->newest =
        device->search.partials.count > 0 ? MAX(time, device->newest) : time;
    device->lag = MAX(sequence->clock - held->time, 0);
    matcher_take_row(&sequence->matcher, &device->search, held);
    settle_device(sequence, id);
}

static struct batch *matches_so_far(struct step *step) {
    if (((struct sequence *)step->state)->matcher.has_overflowed)
        step->warning = "a device has more than 10,000 partial matches, so the latest are dropped; "
                        "give the sequence a key, or a shorter within";
    batch_reserve(&step->own, &step->schema, 0);
    return &step->own;
}

static struct batch *sequence_apply(struct step *step, struct batch *batch) {
    struct text only_key = text_of(slice_of(""));
    batch_clear(&step->own);
    test_rows(step, batch);
    for (size_t row = 0; row < batch->rows; row++) {
        pass_time(step->state, batch->standings[row].feed_clock);
        if (!batch->standings[row].is_late)
            take_row(step, batch, row,
                     step->input.schema->key.count > 0 ? batch->keys[row] : only_key);
    }
    step->absorbed += batch->rows;
    return matches_so_far(step);
}

/* The earliest start first. */
static void end_searches(struct sequence *sequence, double share, bool keeps_matches) {
    struct heap oldest = {0};
    ARRAY_EACH (device, &sequence->devices)
        if (device->search.partials.count > 0)
            heap_push(&oldest,
                      keeps_matches ? device->search.partials.items[0].start : device->newest,
                      (uint64_t)(device - sequence->devices.items));
    for (size_t count = (size_t)ceil(share * (double)oldest.entries.count); count > 0; count--) {
        uint32_t id = (uint32_t)heap_pop(&oldest).value;
        if (keeps_matches)
            matcher_pass_time(&sequence->matcher, &sequence->devices.items[id].search, TIME_NEVER);
        search_free(&sequence->matcher, &sequence->devices.items[id].search);
        names_remove(&sequence->keys, id);
    }
    ARRAY_FREE(&oldest.entries);
}

struct batch *sequence_advance(struct step *step, timestamp now, timestamp *due) {
    struct sequence *sequence = step->state;
    batch_clear(&step->own);
    if (now == TIME_NEVER)
        end_searches(sequence, 1, true);
    else
        pass_time(sequence, now);
    *due = deadlines_next(&sequence->deadlines);
    return matches_so_far(step);
}

/* `x+` is compiled as `x x*`, and no later row can tell those two positions apart. */
static bool are_alike(const struct automaton_position *a, const struct automaton_position *b) {
    return a->kind == b->kind && a->step == b->step && a->accepts == b->accepts &&
           a->follow.count == b->follow.count &&
           (a->follow.count == 0 || memcmp(a->follow.items, b->follow.items,
                                           a->follow.count * sizeof *a->follow.items) == 0);
}

/* `states` has a position for each state, in the order in which they are first reached. */
static uint32_t state_of(const struct automaton *automaton, struct column_list *states,
                         uint32_t position) {
    uint32_t state = 1;
    while (state < states->count && !are_alike(&automaton->positions.items[states->items[state]],
                                               &automaton->positions.items[position]))
        state++;
    if (state == states->count)
        *ARRAY_PUSH(states) = position;
    return state;
}

void sequence_add_to_picture(const struct step *step, struct sequence_picture *picture) {
    const struct sequence *sequence = step->state;
    const struct automaton *automaton = &sequence->matcher.automaton;
    struct column_list states = {0};
    *ARRAY_PUSH(&states) = 0;
    for (uint32_t state = 0; state < states.count; state++) {
        const struct automaton_position *position =
            &automaton->positions.items[states.items[state]];
        *ARRAY_PUSH(&picture->states) =
            (struct pictured_state){state == 0 ? "" : step->feed->steps.items[position->step].text,
                                    false, position->accepts};
        ARRAY_EACH (next, &position->follow)
            ARRAY_LAST(&picture->states).repeats |= state_of(automaton, &states, *next) == state;
    }
    for (uint32_t id = 0; id < sequence->devices.count; id++)
        ARRAY_EACH (partial, &sequence->devices.items[id].search.partials)
            *ARRAY_PUSH(&picture->matches) = (struct pictured_match){
                names_get(&sequence->keys, id), state_of(automaton, &states, partial->position),
                partial->last_row - partial->first_row + 1, partial->start};
    ARRAY_FREE(&states);
}

static void sequence_shed(struct step *step, double share, struct column_list *retired) {
    end_searches(step->state, share, false);
}

static void sequence_transfer(struct step *step, struct codec *codec) {
    struct sequence *sequence = step->state;
    names_transfer(&sequence->keys, codec);
    deadlines_transfer(&sequence->deadlines, codec);
    CODEC_VALUE(codec, sequence->clock);
    CODEC_ARRAY(codec, &sequence->meanings);
    CODEC_COUNT(codec, &sequence->devices);
    ARRAY_EACH (device, &sequence->devices) {
        CODEC_VALUE(codec, device->newest);
        CODEC_VALUE(codec, device->lag);
        search_transfer(&sequence->matcher, &device->search, codec);
    }
}

static void sequence_free(struct step *step) {
    struct sequence *sequence = step->state;
    ARRAY_EACH (device, &sequence->devices)
        search_free(&sequence->matcher, &device->search);
    TABLE_EACH (condition, sequence->conditions)
        expr_free(*condition);
    matcher_free(&sequence->matcher);
    arena_free(&sequence->arena);
    schema_free(&sequence->seen);
    batch_free(&sequence->trial);
    names_free(&sequence->keys);
    deadlines_free(&sequence->deadlines);
    ARRAY_FREE(&sequence->meanings);
    ARRAY_FREE(&sequence->seen_meanings);
    ARRAY_FREE(&sequence->read_of_steps);
    ARRAY_FREE(&sequence->view.columns);
    ARRAY_FREE(&sequence->steps_met);
    ARRAY_FREE(&sequence->devices);
}

const struct step_kind step_sequence = {
    .state_size = sizeof(struct sequence),
    .begin = sequence_begin,
    .check = sequence_check,
    .adjust = takes_no_column,
    .adapt = sequence_adapt,
    .apply = sequence_apply,
    .shed = sequence_shed,
    .transfer = sequence_transfer,
    .free = sequence_free,
};
