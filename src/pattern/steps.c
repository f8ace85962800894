/* Puts a feed's steps in their fixed order. */
#include "feedtop/data/lineage.h"
#include "feedtop/data/matching.h"
#include "step.h"

/* Each step has its own copy of the columns before it. */
enum { MOST_DEFINITIONS = 500 };

struct steps {
    ARRAY(struct step *) all;
    struct scope scope; /* after the last step */
    const struct schema *schemas[STAGE_COUNT];
    const struct settings *settings;
    struct arena arena;
};

bool steps_check_settings(const struct settings *settings, const struct feed_settings *feed,
                          struct error *error) {
    if ((feed->sequence.text && !sequence_check_settings(settings, feed, error)) ||
        (feed->when.text && !expr_check(feed->when, EXPR_PAIR_CONDITION, (struct scope){0}, error)))
        return false;
    if (MAX(feed->by.count, feed->is_table ? feed->key.count : 0) > MOST_KEY_PARTS)
        return error_at(error, feed->place, "rows are matched on at most %d columns",
                        MOST_KEY_PARTS);
    if (feed->explode.count + feed->derive.count > MOST_DEFINITIONS)
        return error_at(error, feed->place, "a feed may derive or explode at most %d columns",
                        MOST_DEFINITIONS);
    const struct words *definitions[] = {&feed->explode, &feed->derive};
    TABLE_EACH (list, definitions)
        ARRAY_EACH (entry, *list)
            if (!expr_check(word_value(*entry),
                            *list == &feed->explode ? EXPR_ROW_ITEMS : EXPR_VALUE,
                            (struct scope){0}, error))
                return false;
    if (feed->pivot.count > 1)
        return error_at(error, feed->pivot.items[1].place,
                        "pivot takes one pair: the column of names, and the column of values");
    return !feed->where.text || expr_check(feed->where, EXPR_CONDITION, (struct scope){0}, error);
}

static struct step *add_step(struct steps *steps, const struct feed_settings *feed,
                             enum stage stage, const struct step_kind *kind) {
    struct step *step = *ARRAY_PUSH(&steps->all) = NEW(struct step);
    *step = (struct step){.kind = kind,
                          .stage = stage,
                          .settings = steps->settings,
                          .feed = feed,
                          .input = steps->scope,
                          .state = memory_zeroed(1, kind->state_size)};
    if (kind->begin)
        kind->begin(step);
    if (!kind->only_drops_rows)
        steps->scope.schema = &step->schema;
    for (; stage < STAGE_COUNT; stage++)
        steps->schemas[stage] = steps->scope.schema;
    return step;
}

static struct word source_of(const struct step *step) {
    return step->entry.value ? word_value(step->entry) : step->entry;
}

static void define(struct step *step, struct word entry, enum expr_use use) {
    step->entry = entry;
    step->use = use;
    step->expr = expr_new(source_of(step), use, step->input);
}

/* A derived column that the key names is made before the key, and so are those that it reads. */
static bool *find_early_columns(const struct feed_settings *feed) {
    bool *is_early = NEW_ARRAY(bool, feed->derive.count);
    for (size_t i = feed->derive.count; i-- > 0;) {
        is_early[i] |= words_find(feed->key, feed->derive.items[i].text) != NULL;
        for (size_t earlier = 0; is_early[i] && earlier < i; earlier++)
            is_early[earlier] |=
                expr_mentions(word_value(feed->derive.items[i]), feed->derive.items[earlier].text);
    }
    return is_early;
}

/* Its key splits its input. What its conditions remember of a device's rows is worked out once,
 * beforehand. */
static void add_sequence(struct steps *steps, const struct feed_settings *feed) {
    struct word_list calls = {0};
    sequence_list_row_calls(feed, &calls, &steps->arena);
    if (feed->key.given)
        add_step(steps, feed, STAGE_SHAPE, &step_key);
    if (calls.count > 0)
        add_step(steps, feed, STAGE_SHAPE, &step_split);
    ARRAY_EACH (call, &calls)
        define(add_step(steps, feed, STAGE_SHAPE, &step_call), *call, EXPR_VALUE);
    add_step(steps, feed, STAGE_SHAPE, &step_sequence);
    ARRAY_FREE(&calls);
}

struct steps *steps_new(const struct settings *settings, const struct feed_settings *feed,
                        struct scope input) {
    struct steps *steps = NEW(struct steps);
    *steps = (struct steps){.scope = input,
                            .schemas = {input.schema, input.schema, input.schema},
                            .settings = settings};
    bool *is_early = find_early_columns(feed);
    if (feed->from.text)
        add_step(steps, feed, STAGE_SHAPE, &step_inherit);
    if (feed->sequence.text)
        add_sequence(steps, feed);
    if (feed->rename.count > 0)
        add_step(steps, feed, STAGE_SHAPE, &step_rename);
    ARRAY_EACH (entry, &feed->explode)
        define(add_step(steps, feed, STAGE_SHAPE, &step_explode), *entry, EXPR_ROW_ITEMS);
    ARRAY_EACH (table, &feed->enrich)
        add_step(steps, feed, STAGE_SHAPE, &step_enrich)->entry = *table;
    for (size_t i = 0; i < feed->derive.count; i++)
        if (is_early[i])
            define(add_step(steps, feed, STAGE_SHAPE, &step_derive), feed->derive.items[i],
                   EXPR_ROW_VALUE);
    if (feed_makes_its_key(feed) && !feed->sequence.text)
        add_step(steps, feed, STAGE_SHAPE, &step_key);
    if (feed->pivot.count > 0)
        add_step(steps, feed, STAGE_SHAPE, &step_pivot)->entry = feed->pivot.items[0];
    if (feed->dedupe > 0)
        add_step(steps, feed, STAGE_FILTER, &step_dedupe);
    if (feed->where.text)
        define(add_step(steps, feed, STAGE_FILTER, &step_where), feed->where, EXPR_CONDITION);
    for (size_t i = 0; i < feed->derive.count; i++)
        if (!is_early[i])
            define(add_step(steps, feed, STAGE_DERIVE, &step_derive), feed->derive.items[i],
                   EXPR_VALUE);
    if (feed->keep.given)
        add_step(steps, feed, STAGE_DERIVE, &step_keep);
    free(is_early);
    return steps;
}

void steps_adapt(struct steps *steps) {
    ARRAY_EACH (step, &steps->all)
        step_adapt(*step);
}

bool steps_check(struct steps *steps, bool is_lenient, struct error *error) {
    steps_adapt(steps);
    ARRAY_EACH (step, &steps->all) {
        struct scope scope = (*step)->input;
        scope.is_lenient = is_lenient;
        if (((*step)->kind->check && !(*step)->kind->check(*step, scope, error)) ||
            ((*step)->expr && !expr_check(source_of(*step), (*step)->use, scope, error)))
            return false;
    }
    return true;
}

const struct schema *steps_schema(const struct steps *steps, enum stage after) {
    return steps->schemas[after];
}

bool steps_has_stage(const struct steps *steps, enum stage stage) {
    ARRAY_EACH (step, &steps->all)
        if ((*step)->stage == stage)
            return true;
    return false;
}

struct batch *steps_run(struct steps *steps, enum stage stage, struct batch *batch) {
    ARRAY_EACH (step, &steps->all) {
        step_adapt(*step);
        if ((*step)->stage == stage && batch->rows > 0)
            batch = (*step)->kind->apply(*step, batch);
    }
    return batch;
}

struct batch *steps_advance(struct steps *steps, timestamp now, timestamp *due) {
    struct batch *batch = NULL;
    *due = TIME_NEVER;
    ARRAY_EACH (step, &steps->all) {
        step_adapt(*step);
        if ((*step)->kind == &step_sequence)
            batch = sequence_advance(*step, now, due);
        else if (batch && batch->rows > 0 && (*step)->stage == STAGE_SHAPE)
            batch = (*step)->kind->apply(*step, batch);
    }
    return batch;
}

void steps_picture_sequence(const struct steps *steps, struct sequence_picture *picture) {
    ARRAY_EACH (step, &steps->all)
        if ((*step)->kind == &step_sequence)
            sequence_add_to_picture(*step, picture);
}

static struct step *find_pivot(const struct steps *steps) {
    ARRAY_EACH (step, &steps->all)
        if ((*step)->kind == &step_pivot)
            return *step;
    return NULL;
}

bool steps_hold_rows(const struct steps *steps) {
    return find_pivot(steps) && pivot_holds_rows(find_pivot(steps));
}

struct batch *steps_release_rows(struct steps *steps) {
    steps_adapt(steps);
    return pivot_release_rows(find_pivot(steps));
}

uint64_t steps_filtered(const struct steps *steps) {
    uint64_t filtered = 0;
    ARRAY_EACH (step, &steps->all)
        filtered += (*step)->filtered;
    return filtered;
}

uint64_t steps_absorbed(const struct steps *steps) {
    uint64_t absorbed = 0;
    ARRAY_EACH (step, &steps->all)
        absorbed += (*step)->absorbed;
    return absorbed;
}

const char *steps_warning(const struct steps *steps) {
    ARRAY_EACH (step, &steps->all)
        if ((*step)->warning)
            return (*step)->warning;
    return NULL;
}

const char *steps_fault(const struct steps *steps) {
    ARRAY_EACH (step, &steps->all)
        if ((*step)->fault)
            return (*step)->fault;
    return NULL;
}

void steps_forget(struct steps *steps, enum stage stage, uint32_t device) {
    ARRAY_EACH (step, &steps->all) {
        if ((*step)->stage == stage && (*step)->expr)
            expr_forget((*step)->expr, device);
        if ((*step)->stage == stage && (*step)->kind->forget)
            (*step)->kind->forget(*step, device);
    }
}

void steps_shed(struct steps *steps, double share) {
    struct column_list retired = {0};
    ARRAY_EACH (step, &steps->all)
        if ((*step)->kind->shed)
            (*step)->kind->shed(*step, share, &retired);
    ARRAY_EACH (device, &retired)
        steps_forget(steps, STAGE_SHAPE, *device);
    ARRAY_FREE(&retired);
}

/* The order of a step's columns depends on when they came, so it is part of the state. */
void steps_transfer(struct steps *steps, struct codec *codec) {
    ARRAY_EACH (each, &steps->all) {
        struct step *step = *each;
        if (!codec_is_loading(codec))
            step_adapt(step);
        schema_transfer(&step->schema, codec);
        CODEC_ARRAY(codec, &step->origins);
        CODEC_ARRAY(codec, &step->places);
        CODEC_VALUE(codec, step->layout);
        if (codec_is_loading(codec)) {
            step->schema.missing_marks = step->input.schema->missing_marks;
            step->layout.is_adapted = false; /* a table may have other columns by now */
        }
        CODEC_VALUE(codec, step->filtered);
        CODEC_VALUE(codec, step->absorbed);
        if (step->expr)
            expr_transfer(step->expr, codec);
        if (step->kind->transfer)
            step->kind->transfer(step, codec);
    }
}

void steps_free(struct steps *steps) {
    ARRAY_EACH (each, &steps->all) {
        struct step *step = *each;
        if (step->kind->free)
            step->kind->free(step);
        expr_free(step->expr);
        schema_free(&step->schema);
        batch_free(&step->own);
        ARRAY_FREE(&step->view.columns);
        ARRAY_FREE(&step->origins);
        ARRAY_FREE(&step->places);
        ARRAY_FREE(&step->rows);
        free(step->state);
        free(step);
    }
    ARRAY_FREE(&steps->all);
    arena_free(&steps->arena);
    free(steps);
}
