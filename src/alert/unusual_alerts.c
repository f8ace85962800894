/* Makes one alert of the columns of a device that go wrong together, and puts it into words. */
#include "feedtop/base/number.h"
#include "unusual.h"

enum { COLUMNS_TOLD = 3, STEPS_TOGETHER = 12 };

static const struct phrase {
    const char *verb, *unit, *when;
    bool is_change;
} phrases[ASPECTS] = {
    [ASPECT_VALUE] = {"", "", ""},
    [ASPECT_HOUR] = {"", "", " at this hour"},
    [ASPECT_HOUR_SHORT] = {"averages ", "", " at this hour"},
    [ASPECT_HOUR_MEDIUM] = {"averages ", "", " at this hour"},
    [ASPECT_JUMP] = {"jumped", .is_change = true},
    [ASPECT_SHORT] = {"averages ", "", ""},
    [ASPECT_MEDIUM] = {"averages ", "", ""},
    [ASPECT_LONG] = {"averages ", "", ""},
    [ASPECT_DRIFT] = {"drifted", .is_change = true},
    [ASPECT_NOISE] = {"varies by ", " from row to row", ""},
    [ASPECT_CALM] = {"varies by only ", " from row to row", ""},
};

/* To the place of the second digit of `scale`, so that figures that far apart look it. */
static struct label rounded(double value, double scale) {
    double place = scale > 0 ? floor(log10(scale)) - 1 : 0, unit = pow(10, place);
    double nearest = round(value / unit) * unit + 0.0;
    double digits = nearest != 0 ? floor(log10(fabs(nearest))) - place + 1 : 1;
    return number_label(nearest, (int)CLAMP(digits, 1, 15));
}

static void print_finding(const char *name, struct finding finding, struct buffer *out) {
    const struct phrase *phrase = &phrases[finding.aspect];
    double gap = MAX(finding.seen - finding.high, finding.low - finding.seen),
           width = finding.high - finding.low, scale = width > 0 ? MIN(width, 10 * gap) : gap;
    struct label seen = rounded(finding.seen, scale);
    if (phrase->is_change)
        buffer_printf(out, "%s %s from %s to %s, usually by at most %s", name, phrase->verb,
                      rounded(finding.low + width / 2, scale).text, seen.text,
                      rounded(width / 2, scale).text);
    else
        buffer_printf(out, "%s %s%s%s, usually %s%s%s%s", name, phrase->verb, seen.text,
                      phrase->unit, rounded(finding.low, scale).text,
                      finding.low < 0 ? " to " : "–", rounded(finding.high, scale).text,
                      phrase->when);
}

static const char *name_of(const struct checker *checker, uint32_t column) {
    return checker->scope.schema->columns.items[column].name;
}

static void print_others(size_t count, struct buffer *out) {
    if (count > COLUMNS_TOLD)
        buffer_printf(out, "; and %zu more", count - COLUMNS_TOLD);
}

/* In the checker's arena. */
static struct column_list members_of(struct checker *checker, uint32_t device, uint32_t alert) {
    const struct unusual *unusual = checker->state;
    struct column_list members = {ARENA_NEW(&checker->arena, uint32_t, unusual->columns.count)};
    for (uint32_t column = 0; column < unusual->columns.count; column++) {
        const struct series *series = unusual_series(unusual, column, device);
        if (series && series->alert == alert)
            members.items[members.count++] = column;
    }
    return members;
}

static struct alert_event event_at(const struct batch *batch, size_t row, uint32_t alert,
                                   struct column_list members) {
    return (struct alert_event){.device = batch->standings[row].device,
                                .time = batch_rule_time(batch, row),
                                .part = alert,
                                .row = row,
                                .batch = batch,
                                .cells_row = row,
                                .columns = members.items,
                                .column_count = members.count};
}

/* A series whose alert is new enough for others to join, or NULL. */
static const struct series *find_recent_alert(const struct unusual *unusual, uint32_t device) {
    const struct rhythm *rhythm = &unusual->rhythms.items[device];
    ARRAY_EACH (column, &unusual->watched) {
        const struct series *series = unusual_series(unusual, *column, device);
        if (series && series->alert &&
            (float)(rhythm->last_row - series->alert_began) <= STEPS_TOGETHER * rhythm->step_length)
            return series;
    }
    return NULL;
}

void unusual_fire(struct checker *checker, const struct batch *batch, size_t row) {
    struct unusual *unusual = checker->state;
    uint32_t device = batch->standings[row].device;
    const struct series *recent = find_recent_alert(unusual, device);
    uint32_t alert = recent ? recent->alert : unusual->findings.items[0].column + 1;
    timestamp began = recent ? recent->alert_began : unusual->rhythms.items[device].last_row;
    ARRAY_EACH (found, &unusual->findings) {
        struct series *series = unusual_series(unusual, found->column, device);
        series->alert = alert;
        series->alert_began = began;
    }
    if (recent)
        return;
    struct buffer message = {0};
    for (size_t i = 0; i < MIN(unusual->findings.count, COLUMNS_TOLD); i++) {
        const struct column_finding *found = &unusual->findings.items[i];
        buffer_add_string(&message, i > 0 ? "; " : "");
        print_finding(name_of(checker, found->column), found->finding, &message);
    }
    print_others(unusual->findings.count, &message);
    struct alert_event event = event_at(batch, row, alert, members_of(checker, device, alert));
    event.is_firing = true;
    event.message = buffer_finish(&message, &checker->arena);
    checker_raise(checker, event);
}

void unusual_try_to_resolve(struct checker *checker, const struct batch *batch, size_t row,
                            uint32_t alert) {
    const struct unusual *unusual = checker->state;
    uint32_t device = batch->standings[row].device;
    struct column_list members = members_of(checker, device, alert);
    ARRAY_EACH (column, &members)
        if (novelty_is_in_incident(&unusual_series(unusual, *column, device)->novelty))
            return;
    struct buffer message = {0};
    for (size_t i = 0; i < members.count; i++) {
        struct series *series = unusual_series(unusual, members.items[i], device);
        if (i < COLUMNS_TOLD)
            buffer_printf(&message, "%s%s %s", i > 0 ? "; " : "",
                          name_of(checker, members.items[i]),
                          series->has_new_normal ? "has a new normal" : "is back to usual");
        series->alert = 0;
        series->has_new_normal = false;
    }
    print_others(members.count, &message);
    struct alert_event event = event_at(batch, row, alert, members);
    event.message = buffer_finish(&message, &checker->arena);
    checker_raise(checker, event);
}

void unusual_abandon_alerts(struct checker *checker, timestamp now) {
    const struct unusual *unusual = checker->state;
    for (uint32_t column = 0; column < unusual->columns.count; column++) {
        const struct unusual_column *watched = &unusual->columns.items[column];
        for (uint32_t device = 0; device < watched->series.count; device++)
            if (watched->series.items[device].alert == column + 1)
                checker_raise(checker,
                              (struct alert_event){
                                  .device = device,
                                  .time = MAX(now, watched->series.items[device].alert_began),
                                  .message = "no longer watched, at the --memory limit",
                                  .part = column + 1});
    }
}
