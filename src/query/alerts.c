/* The alert pane: what is firing, gravest and newest first; then what is pending; then what is
 * over. */
#include "feedtop/data/incident.h"
#include "state.h"

enum { KEYS_SHOWN = 8 };

/* It has all that sorting and grouping need, since a storm's alerts lie all over memory. */
struct line {
    const struct booked_alert *alert; /* or NULL if it is pending */
    uint64_t rule;
    timestamp since;
    uint32_t device, place, group;
    enum alert_state state;
    enum severity severity;
};

struct listing {
    ARRAY(struct line) lines;
    struct pending_alerts pending; /* by a pending line's place */
    struct device_filter *filter;  /* or NULL */
    bool *is_in_table;             /* by device, where the filter is the device table's; or NULL */
};

/* Alerts of one rule and in one state, each within the incident span of another. */
struct group {
    uint32_t first;         /* line */
    size_t devices, alerts; /* one that comes again counts once */
    struct period began;
    bool is_acknowledged;
};

struct groups {
    struct group *items;
    size_t count, capacity;
};

static int section_of(const struct line *line) {
    return line->state == ALERT_OVER ? 2 : line->state == ALERT_PENDING;
}

static int compare_lines(const void *a, const void *b) {
    const struct line *x = a, *y = b;
    if (section_of(x) != section_of(y))
        return COMPARE(section_of(x), section_of(y));
    if (x->severity != y->severity && x->state != ALERT_OVER)
        return COMPARE(y->severity, x->severity);
    return x->since != y->since     ? COMPARE(y->since, x->since)
           : x->device != y->device ? COMPARE(x->device, y->device)
                                    : COMPARE(x->place, y->place);
}

static bool passes(const struct subject *subject, const struct listing *listing, const char *rule,
                   const char *key, uint32_t device) {
    struct device_filter *filter = listing->filter;
    if (listing->is_in_table)
        return device == NO_ID || listing->is_in_table[device];
    if (!filter ||
        (!filter->condition && slice_contains_folded(slice_of(rule), slice_of(filter->text))))
        return true;
    if (filter->condition &&
        strcmp(rule, filter->text) == 0) /* a rule from a flag is named by its condition */
        return true;
    if (filter->condition)
        return device != NO_ID && names_get(subject->devices, device).data &&
               device_filter_passes(filter, subject, device);
    return !key || filter->fault.status ||
           slice_contains_folded(slice_of(key), slice_of(filter->text));
}

static bool list_booked(const struct subject *subject, struct listing *listing,
                        const struct booked_alert *alert) {
    if (!passes(subject, listing, alert->rule, alert->key, alert->device))
        return false;
    enum alert_state state = alert->until != TIME_NEVER ? ALERT_OVER
                             : alert->is_acknowledged   ? ALERT_ACKNOWLEDGED
                                                        : ALERT_FIRING;
    struct line line = {
        alert, alert->rule_hash, alert->since, alert->device, (uint32_t)listing->lines.count, 0,
        state, alert->severity};
    *ARRAY_PUSH(&listing->lines) = line;
    return true;
}

static const char *key_of(const struct subject *subject, uint32_t device) {
    return subject->schema->key.count && device != NO_ID ? names_get(subject->devices, device).data
                                                         : NULL;
}

static void list_alerts(const struct answer *answer, uint32_t device, struct listing *listing) {
    const struct subject *subject = answer->subject;
    const struct book *book = subject->book;
    struct view *view = answer->view;
    struct booked_alerts own[] = {book_firing(book, NO_ID), book_firing(book, device)};
    for (size_t i = 0; i < (device == NO_ID ? book->firing.count : COUNT_OF(own)); i++)
        ARRAY_EACH (alert, device == NO_ID ? &book->firing.items[i] : &own[i])
            view->firing += list_booked(subject, listing, alert);
    if (subject->alerts)
        alerts_list_pending(subject->alerts, &listing->pending);
    ARRAY_EACH (waiting, &listing->pending) {
        if (device != NO_ID ? waiting->device != device
                            : !passes(subject, listing, waiting->settings->name,
                                      key_of(subject, waiting->device), waiting->device))
            continue;
        *ARRAY_PUSH(&listing->lines) =
            (struct line){NULL, text_of(slice_of(waiting->settings->name)).hash, waiting->since,
                          waiting->device, (uint32_t)(waiting - listing->pending.items)};
        view->pending++;
    }
    for (size_t i = book->past.count; i-- > 0;)
        if (device == NO_ID || book->past.items[i].device == device ||
            book->past.items[i].device == NO_ID)
            view->past += list_booked(subject, listing, &book->past.items[i]);
    ARRAY_SORT(&listing->lines, compare_lines);
    if (device == NO_ID && !listing->filter)
        view->past = book->past_count;
    view->muted = names_count(&book->mutes);
}

static bool is_storm(const struct group *group) {
    return is_incident(group->alerts, group->devices);
}

static bool belongs(const struct group *group, const struct line *first, const struct line *line,
                    timestamp span) {
    return section_of(first) == section_of(line) && line->since >= group->began.start - span &&
           line->since <= group->began.end + span;
}

/* Whether no earlier line of the group has its device and part. A storm needs no more counting. */
static bool is_other_part(const struct listing *listing, const struct group *group,
                          const struct line *line) {
    if (!line->alert || line->alert->part == 0 || group->alerts >= INCIDENT_ALERTS)
        return false;
    for (const struct line *other = line; other-- > listing->lines.items + group->first;)
        if (other->group == line->group && other->device == line->device &&
            other->alert->part == line->alert->part)
            return false;
    return true;
}

static struct groups group_lines(const struct subject *subject, struct listing *listing) {
    struct groups groups = {0};
    struct column_list latest = {0};    /* each rule's last group */
    ARRAY(uint32_t *) counted_in = {0}; /* by rule and then device: its last group, plus one */
    ARRAY_EACH (line, &listing->lines) {
        size_t rule = 0;
        while (rule < latest.count &&
               listing->lines.items[groups.items[latest.items[rule]].first].rule != line->rule)
            rule++;
        if (rule == latest.count ||
            !belongs(&groups.items[latest.items[rule]],
                     &listing->lines.items[groups.items[latest.items[rule]].first], line,
                     subject->incident_span)) {
            if (rule == latest.count)
                *ARRAY_PUSH(&counted_in) = NEW_ARRAY(uint32_t, subject->devices->by_id.count + 1);
            ARRAY_RESIZE(&latest, counted_in.count);
            latest.items[rule] = (uint32_t)groups.count;
            *ARRAY_PUSH(&groups) = (struct group){
                (uint32_t)(line - listing->lines.items), 0, 0, {line->since, line->since}, true};
        }
        struct group *group = &groups.items[line->group = latest.items[rule]];
        uint32_t *stamp = &counted_in.items[rule][(uint32_t)(line->device + 1)];
        group->alerts += *stamp != line->group + 1 || is_other_part(listing, group, line);
        group->devices += *stamp != line->group + 1;
        *stamp = line->group + 1;
        group->began = (struct period){MIN(group->began.start, line->since),
                                       MAX(group->began.end, line->since)};
        group->is_acknowledged &= line->state == ALERT_ACKNOWLEDGED;
    }
    ARRAY_FREE(&latest);
    ARRAY_EACH (stamps, &counted_in)
        free(*stamps);
    ARRAY_FREE(&counted_in);
    return groups;
}

struct alert_view alert_view_of(const struct subject *subject, const struct booked_alert *alert,
                                struct arena *arena) {
    bool is_open = alert->until == TIME_NEVER;
    return (struct alert_view){
        .rule = arena_printf(arena, "%s", alert->rule),
        .key = arena_printf(arena, "%s",
                            alert->key                   ? alert->key
                            : subject->schema->key.count ? subject->settings->name
                                                         : ""),
        .message = arena_printf(arena, "%s", alert->message),
        .severity = alert->severity,
        .since = zone_to_local(subject->zone, alert->since),
        .lasted = MAX((is_open ? subject->now : alert->until) - alert->since, 0),
        .state = !is_open                 ? ALERT_OVER
                 : alert->is_acknowledged ? ALERT_ACKNOWLEDGED
                                          : ALERT_FIRING,
        .is_muted = book_is_muted(subject->book, alert->rule,
                                  alert->key ? slice_of(alert->key) : (struct slice){0}),
        .target = {alert->rule_hash, alert->device, false, {alert->since, alert->since}},
    };
}

/* A storm is described as its first line, but from the time of its earliest. */
static struct alert_view describe(const struct subject *subject, const struct listing *listing,
                                  const struct line *line, timestamp since, struct arena *arena) {
    const struct alert_settings *rule =
        line->alert ? NULL : listing->pending.items[line->place].settings;
    struct booked_alert alert =
        line->alert ? *line->alert
                    : (struct booked_alert){(char *)rule->name,
                                            arena_printf(arena, "%s, if it lasts %s",
                                                         word_shown(rule->when),
                                                         window_spec_label(rule->hold).text),
                                            (char *)key_of(subject, line->device),
                                            .device = line->device,
                                            .rule_hash = line->rule,
                                            .until = TIME_NEVER};
    alert.since = since;
    struct alert_view view = alert_view_of(subject, &alert, arena);
    view.state = line->state;
    return view;
}

/* Its devices, or the columns of its only one. */
static const char *member_name(const struct subject *subject, const struct group *group,
                               const struct line *line) {
    if (group->devices == 1)
        return line->alert->column == NO_ID
                   ? NULL
                   : subject->schema->columns.items[line->alert->column].name;
    return line->alert ? line->alert->key : key_of(subject, line->device);
}

static void describe_members(const struct subject *subject, const struct listing *listing,
                             const struct group *group, struct buffer *names,
                             struct buffer *shared) {
    const struct line *first = &listing->lines.items[group->first];
    struct trait_lists traits = {0};
    struct names named = {0};
    for (const struct line *line = first; line < listing->lines.items + listing->lines.count;
         line++) {
        if (line->group != first->group)
            continue;
        size_t shown = names_count(&named);
        const char *name = shown <= KEYS_SHOWN ? member_name(subject, group, line) : NULL;
        if (name && names_add(&named, text_of(slice_of(name))) == shown)
            buffer_add_item(names, ", ", shown < KEYS_SHOWN ? name : "...");
        if (line->alert && group->devices > 1)
            *ARRAY_PUSH(&traits) = slice_of(line->alert->traits ? line->alert->traits : "");
    }
    traits_print_shared(&traits, false, shared); /* the message has the column */
    ARRAY_FREE(&traits);
    names_free(&named);
}

static struct alert_view describe_storm(const struct subject *subject,
                                        const struct listing *listing, const struct group *group,
                                        struct arena *arena) {
    struct buffer names = {0}, shared = {0};
    describe_members(subject, listing, group, &names, &shared);
    struct alert_view view =
        describe(subject, listing, &listing->lines.items[group->first], group->began.start, arena);
    view.state =
        view.state == ALERT_ACKNOWLEDGED && !group->is_acknowledged ? ALERT_FIRING : view.state;
    if (group->devices > 1) {
        view.key = arena_printf(arena, "%s devices", count_label(group->devices).text);
        view.shared = shared.size > 0 ? slice_copy(arena, buffer_slice(&shared)).data : NULL;
        view.message = arena_printf(arena, "%s  (%s)", view.message, buffer_string(&names));
    } else {
        view.shared = slice_copy(arena, buffer_slice(&names)).data;
    }
    view.target.is_storm = group->devices > 1;
    view.target.began = group->began;
    buffer_free(&names);
    buffer_free(&shared);
    return view;
}

/* A storm has one line. If it is still firing, that goes before the lone alerts that are as grave.
 */
static struct column_list choose_lines(const struct listing *listing, const struct groups *groups) {
    struct column_list shown = {0};
    size_t first_lone = 0;
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        const struct line *line = &listing->lines.items[i];
        const struct group *group = groups->count ? &groups->items[line->group] : NULL;
        first_lone = i > 0 && line[-1].severity != line->severity ? shown.count : first_lone;
        if (group && is_storm(group) && group->first != i)
            continue;
        *ARRAY_PUSH(&shown) = i;
        if (!group || !is_storm(group) || section_of(line) != 0)
            continue;
        memmove(&shown.items[first_lone + 1], &shown.items[first_lone],
                (shown.count - 1 - first_lone) * sizeof *shown.items);
        shown.items[first_lone++] = i;
    }
    return shown;
}

void answer_alerts(const struct answer *answer, uint32_t device) {
    struct query *query = answer->query;
    struct view *view = answer->view;
    struct device_filter *filter =
        answer->request->screen == SCREEN_ALERTS ? &query->alert_filter : &query->filter;
    device_filter_set(&query->alert_filter, answer->subject,
                      answer->request->filters[FILTER_ALERTS]);
    struct listing listing = {.filter = device == NO_ID && *filter->text ? filter : NULL};
    if (listing.filter == &query->filter) {
        listing.is_in_table = NEW_ARRAY(bool, answer->subject->devices->by_id.count);
        ARRAY_EACH (ranked, &query->order)
            listing.is_in_table[ranked->device] = true;
    }
    list_alerts(answer, device, &listing);
    /* A filter is how to see into a storm. */
    struct groups groups = device == NO_ID && !listing.filter
                               ? group_lines(answer->subject, &listing)
                               : (struct groups){0};
    struct column_list shown = choose_lines(&listing, &groups);
    size_t room = (size_t)answer->request->room.alerts;
    view->alert_count = shown.count;
    view->alert_cursor = MIN((size_t)answer->request->alert_cursor, MAX(shown.count, 1) - 1);
    view->first_alert = query->first_alert =
        scroll_to_show(query->first_alert, view->alert_cursor, room, shown.count);
    VIEW_RESERVE(view, alerts, room);
    for (size_t i = view->first_alert; i < MIN(view->first_alert + room, shown.count); i++) {
        const struct line *line = &listing.lines.items[shown.items[i]];
        VIEW_ADD(view, alerts) =
            groups.count && is_storm(&groups.items[line->group])
                ? describe_storm(answer->subject, &listing, &groups.items[line->group],
                                 &view->arena)
                : describe(answer->subject, &listing, line, line->since, &view->arena);
    }
    free(listing.is_in_table);
    ARRAY_FREE(&shown);
    ARRAY_FREE(&groups);
    ARRAY_FREE(&listing.lines);
    ARRAY_FREE(&listing.pending);
}
