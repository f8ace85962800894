/* The alert pane: what is firing, gravest and newest first; then what is pending; then what is
 * over. */
#include "feedtop/base/number.h"
#include "feedtop/stat/multiset.h"
#include "state.h"

enum { KEYS_SHOWN = 8 };

struct line {
    struct booked_alert alert;
    const struct alert_settings *pending; /* its rule, if it is not firing yet */
    size_t group;
};

struct lines {
    struct line *items;
    size_t count, capacity;
};

/* Alerts of one rule and in one state, each within STORM_SPAN of another. */
struct group {
    const struct line *first;
    size_t devices;
    struct period began;
};

static int compare_lines(const void *a, const void *b) {
    const struct line *left = a, *right = b;
    const struct booked_alert *x = &left->alert, *y = &right->alert;
    if (!left->pending != !right->pending)
        return left->pending ? 1 : -1;
    if (x->severity != y->severity)
        return COMPARE(y->severity, x->severity);
    if (x->since != y->since)
        return COMPARE(y->since, x->since);
    return x->device != y->device ? COMPARE(x->device, y->device)
           : x->part != y->part   ? COMPARE(x->part, y->part)
                                  : strcmp(x->rule, y->rule);
}

static struct device_filter *filter_of(const struct answer *answer) {
    return answer->request->screen == SCREEN_ALERTS ? &answer->query->alert_filter
                                                    : &answer->query->filter;
}

static bool list_if_wanted(const struct answer *answer, struct lines *lines, struct line line,
                           uint32_t device) {
    const struct booked_alert *alert = &line.alert;
    struct device_filter *filter = filter_of(answer);
    bool is_wanted = device != NO_ID
                         ? alert->device == device || alert->device == NO_ID
                         : !*filter->text ||
                               slice_contains_folded(slice_of(alert->rule), slice_of(filter->text));
    if (device == NO_ID && !is_wanted && filter->condition)
        is_wanted = alert->device != NO_ID &&
                    names_get(answer->subject->devices, alert->device).data &&
                    device_filter_passes(filter, answer->subject, alert->device);
    else if (device == NO_ID && !is_wanted)
        is_wanted = !alert->key || filter->fault.status ||
                    slice_contains_folded(slice_of(alert->key), slice_of(filter->text));
    if (is_wanted)
        *ARRAY_PUSH(lines) = line;
    return is_wanted;
}

static void list_alerts(const struct answer *answer, uint32_t device, struct lines *lines) {
    const struct subject *subject = answer->subject;
    struct view *view = answer->view;
    struct pending_alerts pending = {0};
    ARRAY_EACH (firing, &subject->book->firing)
        ARRAY_EACH (alert, firing)
            view->firing += list_if_wanted(answer, lines, (struct line){*alert}, device);
    if (subject->alerts)
        alerts_list_pending(subject->alerts, &pending);
    ARRAY_EACH (waiting, &pending) {
        char *key = subject->schema->key.count
                        ? (char *)names_get(subject->devices, waiting->device).data
                        : NULL;
        struct booked_alert alert = {(char *)waiting->settings->name,
                                     NULL,
                                     key,
                                     waiting->device,
                                     .since = waiting->since,
                                     .until = TIME_NEVER};
        view->pending +=
            list_if_wanted(answer, lines, (struct line){alert, waiting->settings}, device);
    }
    ARRAY_FREE(&pending);
    ARRAY_SORT(lines, compare_lines);
    for (size_t i = subject->book->past.count; i-- > 0;)
        view->past +=
            list_if_wanted(answer, lines, (struct line){subject->book->past.items[i]}, device);
    if (device == NO_ID && !*filter_of(answer)->text)
        view->past = subject->book->past_count;
    view->muted = names_count(&subject->book->mutes);
}

static bool belongs(const struct group *group, const struct line *line) {
    const struct line *first = group->first;
    return strcmp(first->alert.rule, line->alert.rule) == 0 && first->pending == line->pending &&
           (first->alert.until == TIME_NEVER) == (line->alert.until == TIME_NEVER) &&
           line->alert.since >= group->began.start - STORM_SPAN &&
           line->alert.since <= group->began.end + STORM_SPAN;
}

static struct group *group_lines(struct lines *lines) {
    struct group *groups = NEW_ARRAY(struct group, lines->count);
    struct names rules = {0};
    ARRAY(size_t) last_groups = {0}; /* by rule */
    struct multiset members = {0};
    ARRAY_EACH (line, lines) {
        uint32_t rule = names_add(&rules, text_of(slice_of(line->alert.rule)));
        bool is_first = rule == last_groups.count;
        ARRAY_RESIZE(&last_groups, rules.by_id.count);
        if (is_first || !belongs(&groups[last_groups.items[rule]], line)) {
            last_groups.items[rule] = (size_t)(line - lines->items);
            groups[last_groups.items[rule]] =
                (struct group){line, 0, {line->alert.since, line->alert.since}};
        }
        struct group *group = &groups[line->group = last_groups.items[rule]];
        group->devices +=
            multiset_add(&members,
                         hash_combine(hash_combine(line->group + 1, line->alert.device), 0)) == 1;
        group->began = (struct period){MIN(group->began.start, line->alert.since),
                                       MAX(group->began.end, line->alert.since)};
    }
    names_free(&rules);
    ARRAY_FREE(&last_groups);
    multiset_free(&members);
    return groups;
}

static struct alert_view describe(const struct subject *subject, const struct line *line,
                                  struct arena *arena) {
    const struct booked_alert *alert = &line->alert;
    bool is_open = alert->until == TIME_NEVER;
    return (struct alert_view){
        .rule = arena_printf(arena, "%s", alert->rule),
        .key = arena_printf(arena, "%s", alert->key ? alert->key : subject->schema->key.count ? subject->settings->name : ""),
        .message = line->pending
                       ? arena_printf(arena, "%s, if it lasts %s", line->pending->when.text,
                                      window_spec_label(line->pending->hold).text)
                       : arena_printf(arena, "%s", alert->message),
        .severity = alert->severity,
        .since = zone_to_local(subject->zone, alert->since),
        .lasted = MAX((is_open ? subject->now : alert->until) - alert->since, 0),
        .state = line->pending            ? ALERT_PENDING
                 : !is_open               ? ALERT_OVER
                 : alert->is_acknowledged ? ALERT_ACKNOWLEDGED
                                          : ALERT_FIRING,
        .is_muted = book_is_muted(subject->book, alert->rule,
                                  alert->key ? slice_of(alert->key) : (struct slice){0}),
        .target = {text_of(slice_of(alert->rule)).hash,
                   alert->device,
                   false,
                   {alert->since, alert->since}},
    };
}

struct alert_view alert_view_of(const struct subject *subject, const struct booked_alert *alert,
                                struct arena *arena) {
    return describe(subject, &(struct line){*alert}, arena);
}

static struct alert_view describe_storm(const struct subject *subject, const struct lines *lines,
                                        const struct group *group, struct arena *arena) {
    struct line earliest = *group->first;
    struct buffer keys = {0};
    size_t shown = 0;
    earliest.alert.since = group->began.start;
    for (const struct line *line = group->first; line < lines->items + lines->count; line++) {
        if (line->group != group->first->group)
            continue;
        earliest.alert.is_acknowledged &= line->alert.is_acknowledged;
        if (line->alert.key && shown++ < KEYS_SHOWN)
            buffer_add_item(&keys, ", ", line->alert.key);
    }
    struct alert_view view = describe(subject, &earliest, arena);
    view.key = arena_printf(arena, "%s devices", count_label(group->devices).text);
    view.message = arena_printf(arena, "%s  (%s%s)", view.message, buffer_string(&keys),
                                shown > KEYS_SHOWN ? ", ..." : "");
    view.target.is_storm = true;
    view.target.began = group->began;
    buffer_free(&keys);
    return view;
}

void answer_alerts(const struct answer *answer, uint32_t device) {
    struct view *view = answer->view;
    struct lines lines = {0};
    device_filter_set(&answer->query->alert_filter, answer->subject,
                      answer->request->filters[FILTER_ALERTS]);
    list_alerts(answer, device, &lines);
    /* A filter is how to see into a storm. */
    struct group *groups =
        device == NO_ID && !*filter_of(answer)->text ? group_lines(&lines) : NULL;
    struct column_list shown = {0};
    for (uint32_t i = 0; i < lines.count; i++)
        if (!groups || groups[lines.items[i].group].devices < STORM_DEVICES ||
            lines.items[i].group == i)
            *ARRAY_PUSH(&shown) = i;

    size_t room = (size_t)answer->request->room.alerts;
    view->alert_count = shown.count;
    view->alert_cursor = MIN((size_t)answer->request->alert_cursor, MAX(shown.count, 1) - 1);
    view->first_alert = answer->query->first_alert =
        scroll_to_show(answer->query->first_alert, view->alert_cursor, room, shown.count);
    VIEW_RESERVE(view, alerts, room);
    for (size_t i = view->first_alert; i < MIN(view->first_alert + room, shown.count); i++) {
        const struct line *line = &lines.items[shown.items[i]];
        bool is_storm = groups && groups[line->group].devices >= STORM_DEVICES;
        VIEW_ADD(view, alerts) =
            is_storm ? describe_storm(answer->subject, &lines, &groups[line->group], &view->arena)
                     : describe(answer->subject, line, &view->arena);
    }
    ARRAY_FREE(&shown);
    ARRAY_FREE(&lines);
    free(groups);
}
