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

/* To the second digit of `scale`, so that figures that far apart look it, and to `least_digits`. */
static struct label rounded(double value, double scale, int least_digits) {
    if (fabs(value) < 1 / LARGEST_VALUE)
        return number_label(0, 1);
    int leading = (int)floor(log10(fabs(value))),
        digits = CLAMP(scale > 0 ? leading - (int)floor(log10(scale)) + 2 : 0, least_digits, 15);
    double unit = pow(10, leading + 1 - digits), units = round(value / unit);
    for (int64_t rest = (int64_t)units; digits > 1 && rest % 10 == 0; rest /= 10)
        digits--;
    return number_label(units * unit + 0.0, digits);
}

static void print_finding(const char *name, struct finding finding, struct buffer *out) {
    const struct phrase *phrase = &phrases[finding.aspect];
    double gap = MAX(finding.seen - finding.high, finding.low - finding.seen),
           width = finding.high - finding.low, scale = width > 0 ? MIN(width, 10 * gap) : gap;
    struct label seen = rounded(finding.seen, scale, 3);
    if (phrase->is_change)
        buffer_printf(out, "%s %s from %s to %s, usually by at most %s", name, phrase->verb,
                      rounded(finding.low + width / 2, scale, 3).text, seen.text,
                      rounded(width / 2, scale, 2).text);
    else
        buffer_printf(out, "%s %s%s%s, usually %s%s%s%s", name, phrase->verb, seen.text,
                      phrase->unit, rounded(finding.low, scale, 2).text,
                      finding.low < 0 ? " to " : "–", rounded(finding.high, scale, 2).text,
                      phrase->when);
}

static const char *name_of(const struct checker *checker, uint32_t slot) {
    const struct unusual *unusual = checker->state;
    return checker->scope.schema->columns.items[unusual->columns.items[slot].index].name;
}

static void print_others(size_t count, struct buffer *out) {
    if (count > COLUMNS_TOLD)
        buffer_printf(out, "; and %zu more", count - COLUMNS_TOLD);
}

static struct alert_event *raise_at(struct checker *checker, struct cursor at, uint32_t alert) {
    const struct unusual *unusual = checker->state;
    uint32_t *columns = ARENA_NEW(&checker->arena, uint32_t, at.device->series.count);
    size_t count = 0;
    for (size_t slot = 0; slot < at.device->series.count; slot++)
        if (at.device->series.items[slot].alert == alert)
            columns[count++] = unusual->columns.items[slot].index;
    return checker_raise(checker, (struct alert_event){.device = at.batch->standings[at.row].device,
                                                       .time = batch_rule_time(at.batch, at.row),
                                                       .part = alert,
                                                       .row = at.row,
                                                       .batch = at.batch,
                                                       .cells_row = at.row,
                                                       .columns = columns,
                                                       .column_count = count});
}

/* A series whose alert is new enough for others to join, or NULL. */
static const struct series *find_recent_alert(const struct unusual_device *device) {
    ARRAY_EACH (series, &device->series)
        if (series->alert && (float)(device->rhythm.last_row - series->alert_began) <=
                                 STEPS_TOGETHER * device->rhythm.step_length)
            return series;
    return NULL;
}

void unusual_fire(struct checker *checker, struct cursor at) {
    const struct unusual *unusual = checker->state;
    const struct series *recent = find_recent_alert(at.device);
    uint32_t alert = recent ? recent->alert : unusual->findings.items[0].slot + 1;
    timestamp began = recent ? recent->alert_began : at.device->rhythm.last_row;
    ARRAY_EACH (found, &unusual->findings) {
        at.device->series.items[found->slot].alert = alert;
        at.device->series.items[found->slot].alert_began = began;
    }
    if (recent)
        return;
    struct buffer message = {0};
    for (size_t i = 0; i < MIN(unusual->findings.count, COLUMNS_TOLD); i++) {
        const struct slot_finding *found = &unusual->findings.items[i];
        buffer_add_string(&message, i > 0 ? "; " : "");
        print_finding(name_of(checker, found->slot), found->finding, &message);
    }
    print_others(unusual->findings.count, &message);
    struct alert_event *event = raise_at(checker, at, alert);
    event->is_firing = true;
    event->message = buffer_finish(&message, &checker->arena);
}

void unusual_try_to_resolve(struct checker *checker, struct cursor at, uint32_t alert) {
    ARRAY_EACH (series, &at.device->series)
        if (series->alert == alert && novelty_is_in_incident(&series->novelty))
            return;
    struct alert_event *event = raise_at(checker, at, alert);
    struct buffer message = {0};
    for (uint32_t slot = 0, told = 0; slot < at.device->series.count; slot++) {
        struct series *series = &at.device->series.items[slot];
        if (series->alert != alert)
            continue;
        if (told++ < COLUMNS_TOLD)
            buffer_printf(&message, "%s%s %s", told > 1 ? "; " : "", name_of(checker, slot),
                          series->has_new_normal ? "has a new normal" : "is back to usual");
        series->alert = 0;
        series->has_new_normal = false;
    }
    print_others(event->column_count, &message);
    event->message = buffer_finish(&message, &checker->arena);
}

void unusual_abandon_alerts(struct checker *checker, timestamp now) {
    const struct unusual *unusual = checker->state;
    for (uint32_t id = 0; id < unusual->devices.count; id++) {
        const struct unusual_device *device = &unusual->devices.items[id];
        for (uint32_t slot = 0; slot < device->series.count; slot++)
            if (device->series.items[slot].alert == slot + 1)
                checker_raise(checker, (struct alert_event){
                                           .device = id,
                                           .time = MAX(now, device->series.items[slot].alert_began),
                                           .message = "no longer watched, at the --memory limit",
                                           .part = slot + 1});
    }
}
