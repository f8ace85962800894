#include "feedtop/alert/book.h"

#include <inttypes.h>

enum { PAST_KEPT = 1000 };

static void alert_free(struct booked_alert *alert) {
    free(alert->rule);
    free(alert->message);
    free(alert->key);
    free(alert->traits);
}

static void list_free(struct booked_alerts *list) {
    ARRAY_EACH (alert, list)
        alert_free(alert);
    ARRAY_FREE(list);
}

static void add_past(struct book *book, struct booked_alert alert) {
    if (book->past.count == (size_t)2 * PAST_KEPT) {
        for (size_t i = 0; i < PAST_KEPT; i++)
            alert_free(&book->past.items[i]);
        ARRAY_REMOVE(&book->past, 0, PAST_KEPT);
    }
    *ARRAY_PUSH(&book->past) = alert;
    book->past_count++;
}

/* NO_ID wraps round to the first place. */
static size_t place_of(uint32_t device) {
    return (uint32_t)(device + 1);
}

static struct text identity_of(const struct booked_alert *alert, struct buffer *room) {
    room->size = 0;
    buffer_printf(room, "%s\n%s\n%u\n%" PRId64, alert->rule, alert->key ? alert->key : "",
                  alert->part, alert->since);
    return text_of(buffer_slice(room));
}

static bool was_acknowledged(const struct book *book, const struct booked_alert *alert) {
    struct buffer room = {0};
    bool is_listed = names_count(&book->inherited) > 0 &&
                     names_find(&book->inherited, identity_of(alert, &room)) != NO_ID;
    buffer_free(&room);
    return is_listed;
}

void book_inherit(struct book *book, const struct book *old) {
    struct buffer room = {0};
    ARRAY_EACH (identity, &old->inherited.by_id)
        names_add(&book->inherited, *identity);
    ARRAY_EACH (mute, &old->mutes.by_id)
        if (mute->slice.data)
            names_add(&book->mutes, *mute);
    ARRAY_EACH (list, &old->firing)
        ARRAY_EACH (alert, list)
            if (alert->is_acknowledged)
                names_add(&book->inherited, identity_of(alert, &room));
    buffer_free(&room);
}

void book_enter(struct book *book, const struct alert_event *event, struct slice key) {
    ARRAY_RESIZE(&book->firing, MAX(book->firing.count, place_of(event->device) + 1));
    struct booked_alerts *firing = &book->firing.items[place_of(event->device)];
    if (event->is_firing) {
        struct booked_alert alert = {
            .rule = slice_duplicate(slice_of(event->rule)),
            .message = slice_duplicate(slice_of(event_text(event))),
            .key = key.data ? slice_duplicate(key) : NULL,
            .traits =
                event->traits && *event->traits ? slice_duplicate(slice_of(event->traits)) : NULL,
            .device = event->device,
            .part = event->part,
            .column = event->column_count > 0 ? event->columns[0] : NO_ID,
            .breadth = event->part > 0 ? (uint32_t)MAX(event->column_count, 1U) : 1,
            .rule_hash = text_of(slice_of(event->rule)).hash,
            .severity = event->severity,
            .since = event->time,
            .until = event->is_single ? event->time : TIME_NEVER,
        };
        alert.is_acknowledged = was_acknowledged(book, &alert);
        if (event->is_single)
            add_past(book, alert);
        else
            *ARRAY_PUSH(firing) = alert;
        book->firing_count += !event->is_single;
        return;
    }
    for (size_t i = 0; i < firing->count; i++) {
        if (firing->items[i].part == event->part &&
            strcmp(firing->items[i].rule, event->rule) == 0) {
            firing->items[i].until = event->time;
            add_past(book, firing->items[i]);
            ARRAY_REMOVE(firing, i, 1);
            book->firing_count--;
            return;
        }
    }
}

struct booked_alert *book_restore(struct book *book, const struct alert_event *event,
                                  struct slice key, timestamp until) {
    struct alert_event firing = *event;
    firing.is_firing = true;
    firing.is_single = until != TIME_NEVER;
    book_enter(book, &firing, key);
    struct booked_alerts *list =
        firing.is_single ? &book->past : &book->firing.items[place_of(event->device)];
    ARRAY_LAST(list).until = until;
    return &ARRAY_LAST(list);
}

struct booked_alerts book_firing(const struct book *book, uint32_t device) {
    return place_of(device) < book->firing.count ? book->firing.items[place_of(device)]
                                                 : (struct booked_alerts){0};
}

/* A list that is only borrowed has no capacity. */
static void add_to_copy(struct booked_alerts *list, struct booked_alert alert) {
    struct booked_alerts borrowed = list->capacity == 0 ? *list : (struct booked_alerts){0};
    if (list->capacity == 0)
        *list = (struct booked_alerts){0};
    ARRAY_EACH (other, &borrowed)
        *ARRAY_PUSH(list) = *other;
    alert.until = TIME_NEVER;
    *ARRAY_PUSH(list) = alert;
}

struct book book_as_of(const struct book *book, timestamp time) {
    struct book copy = {.mutes = book->mutes};
    ARRAY_RESIZE(&copy.firing, book->firing.count);
    for (size_t place = 0; place < book->firing.count; place++) {
        struct booked_alerts list = book->firing.items[place]; /* oldest first */
        while (list.count > 0 && ARRAY_LAST(&list).since > time)
            list.count--;
        copy.firing.items[place] = (struct booked_alerts){list.items, list.count};
    }
    ARRAY_EACH (alert, &book->past) {
        if (alert->until <= time)
            *ARRAY_PUSH(&copy.past) = *alert;
        else if (alert->since <= time)
            add_to_copy(&copy.firing.items[place_of(alert->device)], *alert);
    }
    copy.past_count = copy.past.count;
    return copy;
}

void book_free_copy(struct book *copy) {
    ARRAY_EACH (list, &copy->firing)
        if (list->capacity > 0)
            ARRAY_FREE(list);
    ARRAY_FREE(&copy->firing);
    ARRAY_FREE(&copy->past);
}

struct selection {
    struct booked_alert **items;
    size_t count, capacity;
};

static void select_from(const struct booked_alerts *list, struct alert_target target,
                        struct selection *selection) {
    ARRAY_EACH (alert, list) {
        bool is_in_reach =
            target.is_storm ? alert->since >= target.began.start && alert->since <= target.began.end
                            : alert->device == target.device;
        if (is_in_reach && (target.rule == 0 || alert->rule_hash == target.rule))
            *ARRAY_PUSH(selection) = alert;
    }
}

static struct selection select_firing(const struct book *book, struct alert_target target) {
    struct selection selection = {0};
    ARRAY_EACH (list, &book->firing)
        select_from(list, target, &selection);
    return selection;
}

void book_toggle_acknowledgement(struct book *book, struct alert_target target) {
    struct selection selection = select_firing(book, target);
    bool are_all = true;
    ARRAY_EACH (alert, &selection)
        are_all &= (*alert)->is_acknowledged;
    ARRAY_EACH (alert, &selection)
        (*alert)->is_acknowledged = !are_all;
    ARRAY_FREE(&selection);
}

static struct text mute_of(const char *rule, struct slice key, struct buffer *room) {
    room->size = 0;
    buffer_printf(room, "%s\n%.*s", rule, SLICE_ARGS(key));
    return text_of(buffer_slice(room));
}

static struct slice key_of(const struct booked_alert *alert) {
    return slice_of(alert->key ? alert->key : "");
}

bool book_is_muted(const struct book *book, const char *rule, struct slice key) {
    struct buffer room = {0};
    bool is_muted = names_count(&book->mutes) > 0 &&
                    (names_find(&book->mutes, mute_of(rule, key, &room)) != NO_ID ||
                     names_find(&book->mutes, mute_of(rule, slice_of(""), &room)) != NO_ID);
    buffer_free(&room);
    return is_muted;
}

void book_toggle_mute(struct book *book, struct alert_target target) {
    struct selection selection = select_firing(book, target);
    struct buffer room = {0};
    bool are_all = true;
    if (target.rule != 0)
        select_from(&book->past, target, &selection);
    ARRAY_EACH (alert, &selection)
        are_all &= book_is_muted(book, (*alert)->rule, key_of(*alert));
    ARRAY_EACH (alert, &selection) {
        struct slice keys[] = {key_of(*alert), slice_of("")};
        if (!are_all)
            names_add(&book->mutes, mute_of((*alert)->rule, keys[target.is_storm], &room));
        for (size_t i = 0; are_all && i < COUNT_OF(keys); i++) {
            uint32_t id = names_find(&book->mutes, mute_of((*alert)->rule, keys[i], &room));
            if (id != NO_ID)
                names_remove(&book->mutes, id);
        }
    }
    buffer_free(&room);
    ARRAY_FREE(&selection);
}

void book_forget(struct book *book, uint32_t device) {
    book->firing_count -= book_firing(book, device).count;
    if (place_of(device) < book->firing.count)
        list_free(&book->firing.items[place_of(device)]);
}

static void list_transfer(struct booked_alerts *list, struct codec *codec) {
    CODEC_COUNT(codec, list);
    ARRAY_EACH (alert, list) {
        codec_string(codec, &alert->rule);
        codec_string(codec, &alert->message);
        codec_string(codec, &alert->key);
        codec_string(codec, &alert->traits);
        codec_bytes(codec, &alert->device, sizeof *alert - offsetof(struct booked_alert, device));
    }
}

void book_transfer(struct book *book, struct codec *codec) {
    CODEC_COUNT(codec, &book->firing);
    ARRAY_EACH (list, &book->firing)
        list_transfer(list, codec);
    list_transfer(&book->past, codec);
    CODEC_VALUE(codec, book->firing_count);
    CODEC_VALUE(codec, book->past_count);
    names_transfer(&book->mutes, codec);
}

void book_free(struct book *book) {
    ARRAY_EACH (list, &book->firing)
        list_free(list);
    ARRAY_FREE(&book->firing);
    list_free(&book->past);
    names_free(&book->mutes);
    names_free(&book->inherited);
}
