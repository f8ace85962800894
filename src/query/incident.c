/* One alert, at the moment that it fired: what had changed, and who else had it. */
#include "feedtop/data/incident.h"

#include "state.h"

enum { WINDOWS_CHARTED = 16, GRAINS_CHARTED = 4, WINDOWS_BEFORE = 10, SIBLINGS_NAMED = 12 };

struct found_alerts {
    const struct booked_alert **items;
    size_t count, capacity;
};

static void find_in(const struct booked_alerts *list, uint64_t rule, struct period period,
                    struct found_alerts *found) {
    ARRAY_EACH (alert, list)
        if (alert->since <= period.end && alert->until >= period.start && alert->rule_hash == rule)
            *ARRAY_PUSH(found) = alert;
}

/* The rule's alerts that were firing at some time in the period. */
static struct found_alerts find_alerts(const struct book *book, uint64_t rule,
                                       struct period period) {
    struct found_alerts found = {0};
    find_in(&book->past, rule, period, &found);
    ARRAY_EACH (list, &book->firing)
        find_in(list, rule, period, &found);
    return found;
}

static bool is_before(const struct booked_alert *a, const struct booked_alert *b) {
    return a->since != b->since ? a->since < b->since : a->device < b->device;
}

/* Of a storm, the first. */
static const struct booked_alert *find_target(const struct book *book, struct alert_target target) {
    struct found_alerts found =
        target.is_storm ? find_alerts(book, target.rule, target.began) : (struct found_alerts){0};
    struct booked_alerts own[] = {book->past, book_firing(book, target.device)};
    for (size_t i = 0; i < COUNT_OF(own) && !target.is_storm; i++)
        find_in(&own[i], target.rule, target.began, &found);
    const struct booked_alert *first = NULL;
    ARRAY_EACH (alert, &found)
        if ((*alert)->since >= target.began.start &&
            (target.is_storm || (*alert)->device == target.device) &&
            (!first || is_before(*alert, first)))
            first = *alert;
    ARRAY_FREE(&found);
    return first;
}

static bool has_device(const struct subject *subject, const struct booked_alert *alert) {
    return alert->device < subject->devices->by_id.count &&
           slice_is(names_get(subject->devices, alert->device), alert->key ? alert->key : "");
}

/* The shortest span that the device's history can tell apart at that time. */
static timestamp grain_at(const struct subject *subject, uint32_t device, timestamp time) {
    struct period pane = pane_period_at(subject, device, time);
    return MAX(window_length(subject), pane.end - pane.start);
}

static void show_alert(const struct answer *answer, const struct booked_alert *alert) {
    struct query *query = answer->query;
    query->incident =
        (struct alert_target){alert->rule_hash, alert->device, false, {alert->since, alert->since}};
    query->line = 0;
    if (has_device(answer->present, alert))
        select_device(answer, alert->device);
    centre_on(query, alert->since,
              MAX(WINDOWS_CHARTED * window_length(answer->present),
                  GRAINS_CHARTED * grain_at(answer->present, alert->device, alert->since)));
}

void open_alert(const struct answer *answer, struct alert_target target) {
    const struct booked_alert *alert = find_target(answer->present->book, target);
    answer->query->incident = target;
    if (alert)
        show_alert(answer, alert);
    else if (target.device < answer->present->devices->by_id.count) /* it is only pending */
        select_device(answer, target.device);
}

static struct found_alerts find_siblings(const struct answer *answer,
                                         const struct booked_alert *alert) {
    timestamp span = answer->present->incident_span;
    return find_alerts(answer->present->book, answer->query->incident.rule,
                       (struct period){alert->since - span, alert->until == TIME_NEVER
                                                                ? TIME_NEVER
                                                                : alert->until + span});
}

/* Those that lie ahead come first, and after them it goes round to the others. */
static bool comes_sooner(const struct booked_alert *a, const struct booked_alert *b,
                         const struct booked_alert *from, bool is_forward) {
    bool is_ahead = is_before(from, a) == is_forward;
    return is_ahead != (is_before(from, b) == is_forward) ? is_ahead
                                                          : is_before(a, b) == is_forward;
}

static void step_to_sibling(const struct answer *answer, bool is_forward) {
    const struct booked_alert *alert = find_target(answer->present->book, answer->query->incident),
                              *next = NULL;
    if (!alert)
        return;
    struct found_alerts siblings = find_siblings(answer, alert);
    ARRAY_EACH (other, &siblings)
        if ((*other)->device != alert->device &&
            (!next || comes_sooner(*other, next, alert, is_forward)))
            next = *other;
    if (next)
        show_alert(answer, next);
    ARRAY_FREE(&siblings);
}

void turn_sibling(const struct answer *answer) {
    int64_t turns = turns_of(answer, TURN_SIBLING);
    for (int64_t step = 0; step < llabs(turns); step++)
        step_to_sibling(answer, turns > 0);
}

static void name_siblings(const struct answer *answer, const struct booked_alert *alert,
                          struct incident_view *incident) {
    struct found_alerts siblings = find_siblings(answer, alert);
    bool *is_named = NEW_ARRAY(bool, answer->present->devices->by_id.count);
    struct buffer names = {0}, shared = {0};
    struct trait_lists traits = {0};
    ARRAY_EACH (other, &siblings) {
        *ARRAY_PUSH(&traits) = slice_of((*other)->traits ? (*other)->traits : "");
        if ((*other)->device == alert->device || !(*other)->key || is_named[(*other)->device])
            continue;
        is_named[(*other)->device] = true;
        if (incident->siblings++ < SIBLINGS_NAMED)
            buffer_add_item(&names, ", ", (*other)->key);
    }
    incident->sibling_names = buffer_finish(&names, &answer->view->arena);
    traits_print_shared(&traits, true, &shared);
    incident->shared = buffer_finish(&shared, &answer->view->arena);
    ARRAY_FREE(&traits);
    ARRAY_FREE(&siblings);
    free(is_named);
}

/*
 * Old panes cannot be cut, so whole ones stand in: those from the alert on, if they end by `limit`,
 * and otherwise the one that holds it.
 */
static struct period nearest_to(const struct subject *subject, uint32_t device,
                                struct period wanted, timestamp limit) {
    struct period first = undivided_at(subject, device, wanted.start),
                  last = undivided_at(subject, device, first.end + (wanted.end - wanted.start));
    struct period later = {
        first.end, last.end <= limit ? last.end : undivided_at(subject, device, limit).start};
    if (recent_within(subject, device, later).rows > 0)
        return later;
    return (struct period){first.start, undivided_at(subject, device, wanted.end).end};
}

void answer_incident(const struct answer *answer) {
    const struct subject *subject = answer->present;
    struct view *view = answer->view;
    const struct booked_alert *alert = find_target(subject->book, answer->query->incident);
    if (alert) {
        view->incident = (struct incident_view){true, alert_view_of(subject, alert, &view->arena)};
        name_siblings(answer, alert, &view->incident);
    }
    if (answer->device == NO_ID)
        return;
    /* Trouble builds up for a while before a rule sees it, so "before" stops short of that. */
    timestamp moment = answer->subject->now, grain = window_length(subject);
    if (!is_in_detail(answer, answer->device, ROW_RATE,
                      (struct period){moment - (WINDOWS_BEFORE + 2) * grain, moment + 1}))
        grain = grain_at(subject, answer->device, moment);
    struct period before = {moment - (WINDOWS_BEFORE + 2) * grain, moment - 2 * grain};
    for (timestamp lead = grain;
         lead > grain / 16 && recent_within(subject, answer->device, before).rows == 0; lead /= 2)
        before = (struct period){subject->first_time, moment - lead};
    timestamp limit =
        MAX(MIN(subject->now + 1, alert && alert->since == moment ? alert->until : TIME_NEVER),
            moment + 1);
    timestamp length = window_length(subject) / 2 + 1;
    struct period after = {moment, MIN(moment + length, limit)},
                  coarse = nearest_to(subject, answer->device, after, limit);
    /* A brief alert is too short for its peers to have rows in it. */
    struct period peers = {MIN(coarse.start, coarse.end - length), coarse.end};
    uint32_t column =
        answer_changes(answer, (struct spans){answer->device, answer->device, after, before, coarse,
                                              peers, alert ? alert->column : NO_ID});
    if (column != ROW_RATE) {
        answer->query->focus = column;
        answer->query->has_chosen_focus = true;
    }
    view->chart_name = column_title(subject, column, &view->arena);
    view->chart = chart_of(answer, answer->device, column, chart_period(answer, answer->device),
                           answer->request->room.chart_points);
}
