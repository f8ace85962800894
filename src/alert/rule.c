/* A rule's life cycle: pending while `for` runs, firing, and resolved when `when` or `clear` says
 * so. */
#include "rule.h"

/* One evaluated row, and where its cells and its events belong. */
struct verdict {
    const struct batch *batch;
    size_t row, evaluated_row, event_row;
    double holds, clears;
    bool is_tick;
};

static void rule_begin(struct checker *checker) {
    struct rule *rule = checker->state;
    const struct alert_settings *settings = checker->settings;
    rule->when = expr_new(settings->when, EXPR_CONDITION, checker->scope);
    rule->clear =
        settings->clear.text ? expr_new(settings->clear, EXPR_CONDITION, checker->scope) : NULL;
    rule->message = settings->message.text ? template_new(settings->message, checker->scope) : NULL;
    rule->is_each = alert_is_each(settings, checker->feed);
    rule->hold = window_spec_span(settings->hold);
    rule->progress.sweep_at = TIME_NONE;
}

static const char *describe(struct checker *checker, const struct alert_event *event,
                            size_t evaluated_row) {
    struct rule *rule = checker->state;
    rule->text.size = 0;
    if (rule->message) {
        struct template_values values = template_values_of(
            checker->feed->name,
            checker->scope.schema->key.count ? event->batch->keys[event->cells_row].slice
                                             : (struct slice){0},
            event);
        template_render(rule->message, &values, buffer_add, &rule->text);
    } else {
        buffer_add_string(&rule->text, event->is_firing || rule->clear ? "" : "no longer: ");
        expr_explain(event->is_firing || !rule->clear ? rule->when : rule->clear, evaluated_row,
                     &rule->text);
    }
    return slice_copy(&checker->arena, buffer_slice(&rule->text)).data;
}

static void raise_event(struct checker *checker, const struct verdict *verdict, bool is_firing) {
    struct rule *rule = checker->state;
    const struct column_list *columns = expr_columns(rule->when);
    const struct batch *batch = verdict->batch;
    struct alert_event *event = checker_raise(
        checker,
        (struct alert_event){
            .device = batch->standings[verdict->row].device,
            .is_firing = is_firing,
            .is_single = rule->is_each,
            .time =
                rule->is_each ? batch->times[verdict->row] : batch_rule_time(batch, verdict->row),
            .row = verdict->event_row,
            .batch = verdict->is_tick ? &checker->recalled : batch,
            .cells_row = verdict->is_tick ? batch_copy_row(&checker->recalled, batch,
                                                           checker->scope.schema, verdict->row)
                                          : verdict->row,
            .columns = columns->items,
            .column_count = columns->count,
        });
    event->message = describe(checker, event, verdict->evaluated_row);
}

static void enter_phase(struct rule *rule, uint32_t device, enum phase phase) {
    rule->progress.unsettled +=
        (size_t)(phase != PHASE_CALM) - (rule->phases.items[device] != PHASE_CALM);
    rule->phases.items[device] = (uint8_t)phase;
}

/* The condition holds, and the device is not firing. Returns whether that has lasted long enough.
 */
static bool has_held(struct checker *checker, uint32_t device, const struct verdict *verdict) {
    struct rule *rule = checker->state;
    struct window_spec hold = checker->settings->hold;
    timestamp time = batch_rule_time(verdict->batch, verdict->row);
    if (hold.kind == WINDOW_UNSET)
        return true;
    if (device >= rule->waits.count)
        ARRAY_RESIZE(&rule->waits, (size_t)device + 1);
    struct rule_wait *wait = &rule->waits.items[device];
    if (rule->phases.items[device] == PHASE_CALM || time < wait->since) {
        *wait = (struct rule_wait){time, rule->phases.items[device] == PHASE_CALM ? 0 : wait->rows};
        enter_phase(rule, device, PHASE_PENDING);
        rule_schedule(rule, device);
    }
    wait->rows += !verdict->is_tick;
    return hold.kind == WINDOW_ROWS ? wait->rows >= hold.size : time - wait->since >= rule->hold;
}

/* A missing condition changes nothing. */
static void judge(struct checker *checker, const struct verdict *verdict) {
    struct rule *rule = checker->state;
    struct standing standing = verdict->batch->standings[verdict->row];
    if (rule->is_each)
        raise_event(checker, verdict, true);
    if (rule->is_each || standing.is_late)
        return;
    if (standing.device >= rule->phases.count)
        ARRAY_RESIZE(&rule->phases, (size_t)standing.device + 1);
    bool is_firing = rule->phases.items[standing.device] == PHASE_FIRING;
    if (is_firing ? verdict->clears == 1
                  : verdict->holds == 1 && has_held(checker, standing.device, verdict)) {
        enter_phase(rule, standing.device, is_firing ? PHASE_CALM : PHASE_FIRING);
        raise_event(checker, verdict, !is_firing);
    } else if (!is_firing && verdict->holds == 0) {
        enter_phase(rule, standing.device, PHASE_CALM);
    }
}

/* The next row on which the condition holds, or whose device is not calm. Most rows are neither. */
static inline size_t find_stir(const struct rule *rule, const double *holds, size_t row,
                               size_t end) {
    const struct standing *standings = rule->segment.standings;
    const uint8_t *phases = rule->phases.items;
    size_t devices = rule->progress.unsettled > 0 ? rule->phases.count : 0;
    while (row < end && !(holds[row] > 0) &&
           (devices == 0 || standings[row].device >= devices ||
            phases[standings[row].device] == PHASE_CALM))
        row++;
    return row;
}

void rule_judge_rows(struct checker *checker, struct rows rows) {
    struct rule *rule = checker->state;
    batch_borrow(&rule->segment, rows);
    const double *holds = expr_evaluate(rule->when, &rule->segment).numbers,
                 *clears = rule->clear ? expr_evaluate(rule->clear, &rule->segment).numbers : NULL;

    for (size_t i = 0, count = rule->segment.rows; (i = find_stir(rule, holds, i, count)) < count;
         i++)
        judge(checker, &(struct verdict){rows.batch, rows.first + i, i, rows.first + i, holds[i],
                                         clears ? clears[i] : 1 - holds[i], false});
}

void rule_judge_tick(struct checker *checker, uint32_t device, timestamp time, size_t before) {
    struct rule *rule = checker->state;
    last_rows_recall(&rule->last_rows, checker->scope.schema, device, time, &rule->tick);
    double holds = expr_tick(rule->when, &rule->tick).numbers[0];
    judge(checker, &(struct verdict){&rule->tick, 0, 0, before, holds,
                                     rule->clear ? expr_tick(rule->clear, &rule->tick).numbers[0]
                                                 : 1 - holds,
                                     true});
}

static void rule_observe(struct checker *checker, const struct batch *batch) {
    struct rule *rule = checker->state;
    timestamp span = expr_shortest_span(rule->when),
              other = rule->clear ? expr_shortest_span(rule->clear) : 0;
    rule->span = span && other ? MIN(span, other) : span + other;
    if (!rule->is_each && (rule->span > 0 || rule->hold > 0))
        rule_observe_in_time(checker, batch);
    else
        rule_judge_rows(checker, (struct rows){batch, 0, batch->rows});
}

static void rule_list_pending(const struct checker *checker, struct pending_alerts *pending) {
    const struct rule *rule = checker->state;
    for (uint32_t device = 0; rule->progress.unsettled > 0 && device < rule->waits.count; device++)
        if (rule->phases.items[device] == PHASE_PENDING)
            *ARRAY_PUSH(pending) =
                (struct pending_alert){checker->settings, device, rule->waits.items[device].since};
}

static void rule_forget(struct checker *checker, uint32_t device) {
    struct rule *rule = checker->state;
    if (device < rule->phases.count)
        enter_phase(rule, device, PHASE_CALM);
    if (device < rule->devices.count)
        rule->devices.items[device] =
            (struct timed_device){.is_listed = rule->devices.items[device].is_listed};
    last_rows_forget(&rule->last_rows, device);
    expr_forget(rule->when, device);
    if (rule->clear)
        expr_forget(rule->clear, device);
}

static void rule_transfer(struct checker *checker, struct codec *codec) {
    struct rule *rule = checker->state;
    expr_transfer(rule->when, codec);
    if (rule->clear)
        expr_transfer(rule->clear, codec);
    CODEC_ARRAY(codec, &rule->phases);
    CODEC_ARRAY(codec, &rule->waits);
    CODEC_ARRAY(codec, &rule->devices);
    CODEC_ARRAY(codec, &rule->reporting);
    CODEC_ARRAY(codec, &rule->waits_in_line);
    CODEC_VALUE(codec, rule->span);
    CODEC_VALUE(codec, rule->progress);
    last_rows_transfer(&rule->last_rows, codec);
    deadlines_transfer(&rule->deadlines, codec);
}

static void rule_free(struct checker *checker) {
    struct rule *rule = checker->state;
    expr_free(rule->when);
    expr_free(rule->clear);
    template_free(rule->message);
    ARRAY_FREE(&rule->phases);
    ARRAY_FREE(&rule->waits);
    ARRAY_FREE(&rule->devices);
    ARRAY_FREE(&rule->reporting);
    ARRAY_FREE(&rule->waits_in_line);
    ARRAY_FREE(&rule->segment.columns);
    last_rows_free(&rule->last_rows);
    deadlines_free(&rule->deadlines);
    batch_free(&rule->tick);
    buffer_free(&rule->text);
}

static void rule_list_limits(const struct checker *checker, struct limits *limits) {
    expr_list_limits(((const struct rule *)checker->state)->when,
                     checker->settings->severity ? checker->settings->severity : SEVERITY_WARNING,
                     limits);
}

const struct checker_kind rule_checker = {
    .state_size = sizeof(struct rule),
    .begin = rule_begin,
    .observe = rule_observe,
    .advance = rule_advance,
    .next_due = rule_next_due,
    .list_pending = rule_list_pending,
    .list_limits = rule_list_limits,
    .forget = rule_forget,
    .transfer = rule_transfer,
    .free = rule_free,
};
