/* The alert pane: what is firing, gravest and newest first, and then what is over. */
#include "state.h"

static int compare_alerts(const void *a, const void *b) {
    const struct booked_alert *x = *(const struct booked_alert *const *)a,
                              *y = *(const struct booked_alert *const *)b;
    if (x->severity != y->severity)
        return COMPARE(y->severity, x->severity);
    if (x->since != y->since)
        return COMPARE(y->since, x->since);
    return x->device != y->device ? COMPARE(x->device, y->device) : COMPARE(x, y);
}

static bool is_wanted(const struct answer *answer, const struct booked_alert *alert,
                      uint32_t device) {
    struct slice filter = slice_of(answer->request->filter);
    if (device != NO_ID)
        return alert->device == device || alert->device == NO_ID;
    return !alert->key || slice_contains_folded(slice_of(alert->key), filter) ||
           slice_contains_folded(slice_of(alert->rule), filter);
}

static struct alert_view describe(const struct subject *subject, const struct booked_alert *alert,
                                  struct arena *arena) {
    bool is_firing = alert->until == TIME_NEVER;
    return (struct alert_view){
        .rule = arena_printf(arena, "%s", alert->rule),
        .key = arena_printf(arena, "%s", alert->key ? alert->key : subject->settings->name),
        .message = arena_printf(arena, "%s", alert->message),
        .severity = alert->severity,
        .since = zone_to_local(subject->zone, alert->since),
        .lasted = MAX((is_firing ? subject->now : alert->until) - alert->since, 0),
        .is_firing = is_firing,
    };
}

void answer_alerts(const struct answer *answer, uint32_t device) {
    const struct book *book = answer->subject->book;
    struct view *view = answer->view;
    ARRAY(const struct booked_alert *) listed = {0};
    ARRAY_EACH (firing, &book->firing)
        ARRAY_EACH (alert, firing)
            if (is_wanted(answer, alert, device))
                *ARRAY_PUSH(&listed) = alert;
    ARRAY_SORT(&listed, compare_alerts);
    view->firing = listed.count;
    for (size_t i = book->past.count; i-- > 0;)
        if (is_wanted(answer, &book->past.items[i], device))
            *ARRAY_PUSH(&listed) = &book->past.items[i];
    view->past = device == NO_ID && !answer->request->filter[0] ? book->past_count
                                                                : listed.count - view->firing;
    view->alert_count = listed.count;

    size_t room = (size_t)answer->request->room.alerts;
    view->first_alert =
        MIN((size_t)answer->request->first_alert, listed.count - MIN(room, listed.count));
    VIEW_RESERVE(view, alerts, room);
    for (size_t i = view->first_alert; i < MIN(view->first_alert + room, listed.count); i++)
        VIEW_ADD(view, alerts) = describe(answer->subject, listed.items[i], &view->arena);
    ARRAY_FREE(&listed);
}
