/* A user's rule: it fires for a device when `when` holds, and resolves when that or `clear` says
 * so. */
#include "checker.h"
#include "feedtop/expr/template.h"

struct rule {
    bool is_compiled;
    uint32_t schema_version;
    struct expr *when, *clear;
    struct template *message;
    ARRAY(bool) is_firing; /* by device */
    struct buffer text;
};

static void drop_compiled(struct rule *rule) {
    expr_free(rule->when);
    expr_free(rule->clear);
    template_free(rule->message);
}

/* A rule that no longer suits the columns rests. The engine reports it through alerts_check_rule.
 */
static bool compile(struct checker *checker) {
    struct rule *rule = checker->state;
    const struct alert_settings *settings = checker->settings;
    if (!rule->is_compiled || rule->schema_version != checker->scope.schema->version) {
        struct error ignored;
        drop_compiled(rule);
        rule->when = expr_compile_condition(settings->when, checker->scope, &ignored);
        rule->clear = settings->clear.text
                          ? expr_compile_condition(settings->clear, checker->scope, &ignored)
                          : NULL;
        rule->message = settings->message.text
                            ? template_compile(settings->message, checker->scope, &ignored)
                            : NULL;
        rule->schema_version = checker->scope.schema->version;
        rule->is_compiled = true;
    }
    return rule->when;
}

static const char *describe(struct checker *checker, const struct batch *batch, size_t row,
                            bool is_firing) {
    struct rule *rule = checker->state;
    const struct alert_settings *settings = checker->settings;
    rule->text.size = 0;
    if (rule->message) {
        struct slice named[TEMPLATE_NAMES] = {
            slice_of(settings->name),
            slice_of(checker->feed->name),
            checker->scope.schema->key.count ? batch->keys[row].slice : slice_of(""),
            slice_of(is_firing ? "firing" : "resolved"),
            slice_of(severity_names[settings->severity ? settings->severity : SEVERITY_WARNING]),
        };
        template_render(rule->message, batch, row, named, &rule->text);
    } else {
        buffer_add_string(&rule->text, is_firing || rule->clear ? "" : "no longer: ");
        expr_explain(is_firing || !rule->clear ? rule->when : rule->clear, batch, row, &rule->text);
    }
    return slice_copy(checker->arena, buffer_slice(&rule->text)).data;
}

static void raise_at(struct checker *checker, const struct batch *batch, size_t row,
                     bool is_firing) {
    const struct column_list *columns = expr_columns(((struct rule *)checker->state)->when);
    checker_raise(checker,
                  (struct alert_event){
                      .device = batch->standings[row].device,
                      .is_firing = is_firing,
                      .is_single = checker->settings->each,
                      .time = checker->settings->each ? batch->times[row] : rule_time(batch, row),
                      .message = describe(checker, batch, row, is_firing),
                      .row = row,
                      .columns = columns->items,
                      .column_count = columns->count,
                  });
}

static void rule_observe(struct checker *checker, const struct batch *batch) {
    struct rule *rule = checker->state;
    if (!compile(checker))
        return;
    const double *holds = expr_test(rule->when, batch),
                 *clears = rule->clear ? expr_test(rule->clear, batch) : NULL;
    for (size_t row = 0; row < batch->rows; row++) {
        uint32_t device = batch->standings[row].device;
        bool is_firing = device < rule->is_firing.count && rule->is_firing.items[device];
        bool changes = !is_firing ? holds[row] == 1 : clears ? clears[row] == 1 : holds[row] == 0;
        if (!changes || (batch->standings[row].is_late && !checker->settings->each))
            continue;
        raise_at(checker, batch, row, !is_firing);
        if (checker->settings->each)
            continue;
        ARRAY_RESIZE(&rule->is_firing, MAX(rule->is_firing.count, (size_t)device + 1));
        rule->is_firing.items[device] = !is_firing;
    }
}

static void rule_forget(struct checker *checker, uint32_t device) {
    struct rule *rule = checker->state;
    if (device < rule->is_firing.count)
        rule->is_firing.items[device] = false;
}

static void rule_transfer(struct checker *checker, struct codec *codec) {
    CODEC_ARRAY(codec, &((struct rule *)checker->state)->is_firing);
}

static void rule_free(struct checker *checker) {
    struct rule *rule = checker->state;
    drop_compiled(rule);
    ARRAY_FREE(&rule->is_firing);
    buffer_free(&rule->text);
}

const struct checker_kind rule_checker = {
    .state_size = sizeof(struct rule),
    .observe = rule_observe,
    .forget = rule_forget,
    .transfer = rule_transfer,
    .free = rule_free,
};
