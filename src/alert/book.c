#include "feedtop/alert/book.h"

enum { PAST_KEPT = 1000 };

static void alert_free(struct booked_alert *alert) {
    free(alert->rule);
    free(alert->message);
    free(alert->key);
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

void book_enter(struct book *book, const struct alert_event *event, struct slice key) {
    ARRAY_RESIZE(&book->firing, MAX(book->firing.count, place_of(event->device) + 1));
    struct booked_alerts *firing = &book->firing.items[place_of(event->device)];
    if (event->is_firing) {
        struct booked_alert alert = {
            .rule = slice_duplicate(slice_of(event->rule)),
            .message = slice_duplicate(slice_of(event->message)),
            .key = key.data ? slice_duplicate(key) : NULL,
            .device = event->device,
            .part = event->part,
            .severity = event->severity,
            .since = event->time,
            .until = event->is_single ? event->time : TIME_NEVER,
        };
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

struct booked_alerts book_firing(const struct book *book, uint32_t device) {
    return place_of(device) < book->firing.count ? book->firing.items[place_of(device)]
                                                 : (struct booked_alerts){0};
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
}

void book_free(struct book *book) {
    ARRAY_EACH (list, &book->firing)
        list_free(list);
    ARRAY_FREE(&book->firing);
    list_free(&book->past);
}
