/* A mirror's book of alerts, and what its user does to them. */
#include "feedtop/pipeline/pipeline_parts.h"
#include "feedtop/store/hatch.h"
#include "mirror.h"

#include <pwd.h>
#include <unistd.h>

enum { PAST_READ = 900 };

static void enter(struct feed *feed, const struct stored_alerts *alerts) {
    struct pipeline *pipeline = feed->pipeline;
    ARRAY_EACH (alert, alerts) {
        uint32_t device = alert->key.data || pipeline->schema->key.count == 0
                              ? mirror_device(feed, alert->key)
                              : NO_ID;
        struct alert_event event = {alert->rule,
                                    device,
                                    alert->severity,
                                    .time = alert->since,
                                    .message = alert->message,
                                    .part = alert->part};
        event.traits = traits_of(&pipeline->traits, pipeline->schema, &pipeline->devices, &event);
        struct booked_alert *booked =
            book_restore(&pipeline->book, &event, alert->key, alert->until);
        booked->column =
            alert->column ? schema_find(pipeline->schema, slice_of(alert->column)) : NO_ID;
        booked->is_acknowledged = alert->is_acknowledged;
        booked->stored_as = (size_t)(alert - alerts->items);
    }
}

void mirror_read_alerts(struct feed *feed) {
    struct mirror *mirror = feed->mirror;
    struct book *book = &feed->pipeline->book;
    struct stored_alerts past = {0};
    const char *name = feed->settings->name;
    book_free(book);
    *book = (struct book){0};
    names_free(&mirror->mutes);
    arena_reset(&mirror->alerts_arena);
    mirror->firing.count = 0;
    store_read_firing(mirror->store, name, &mirror->firing, &mirror->alerts_arena);
    store_read_past(mirror->store, name, mirror->focus + HOUR, PAST_READ, &past,
                    &mirror->alerts_arena);
    store_read_mutes(mirror->store, name, &mirror->mutes);
    store_read_mutes(mirror->store, name, &book->mutes);
    enter(feed, &past);
    enter(feed, &mirror->firing);
    feed->pipeline->state.version++;
    ARRAY_FREE(&past);
}

struct wishes {
    struct wish *items;
    size_t count, capacity;
};

static void wish_for_mutes(struct wishes *wishes, const struct names *mutes,
                           const struct names *others, bool is_on) {
    ARRAY_EACH (mute, &mutes->by_id)
        if (mute->slice.data && names_find(others, *mute) == NO_ID)
            *ARRAY_PUSH(wishes) = (struct wish){WISH_MUTE, is_on, .mute = mute->slice};
}

bool mirror_send_wishes(struct feed *feed, struct error *error) {
    struct mirror *mirror = feed->mirror;
    const struct book *book = &feed->pipeline->book;
    const struct passwd *user = getpwuid(geteuid());
    struct wishes wishes = {0};
    ARRAY_EACH (list, &book->firing) {
        ARRAY_EACH (alert, list) {
            struct stored_alert *stored = &mirror->firing.items[alert->stored_as];
            if (stored->is_acknowledged != alert->is_acknowledged)
                *ARRAY_PUSH(&wishes) =
                    (struct wish){WISH_ACKNOWLEDGE, alert->is_acknowledged, stored->id};
            stored->is_acknowledged = alert->is_acknowledged;
        }
    }
    wish_for_mutes(&wishes, &book->mutes, &mirror->mutes, true);
    wish_for_mutes(&wishes, &mirror->mutes, &book->mutes, false);
    ARRAY_EACH (wish, &wishes) {
        wish->feed = slice_of(feed->settings->name);
        wish->user = slice_of(user ? user->pw_name : "");
    }
    bool is_sent =
        wishes.count == 0 || feed->plan->attached.is_of_group
            ? wishes.count == 0 ||
                  error_set(error, "the workers of a group take no acknowledgement or mute")
            : hatch_send(feed->plan->attached.path, wishes.items, wishes.count, error);
    ARRAY_FREE(&wishes);
    names_free(&mirror->mutes);
    ARRAY_EACH (mute, &book->mutes.by_id)
        if (mute->slice.data)
            names_add(&mirror->mutes, *mute);
    if (!is_sent)
        mirror_read_alerts(feed);
    return is_sent;
}
