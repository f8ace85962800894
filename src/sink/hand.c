#include "hand.h"

enum { HAND_SIZE = 64 * 1024 * 1024 };
/* A live storm is over after a quiet second, or after a longer lull where messages keep going out.
 */
#define LULL SECOND
#define LONG_LULL (15 * SECOND)
#define LONGEST_WAIT (30 * SECOND)

bool hand_is_full(const struct hand *hand, const struct sink_settings *settings) {
    if (settings->latest > 0)
        return false;
    if (!settings->kind->groups_storms)
        return hand->parcels.count >= MAX(settings->kind->most_at_once, 1);
    /* Once it reaches past the first parcel's storm, more would only make each choice slower. */
    const struct parcel *first = hand->parcels.count ? hand->parcels.items[0] : NULL,
                        *last = first ? ARRAY_LAST(&hand->parcels) : NULL;
    return first && (hand->size >= HAND_SIZE || !first->head.is_alert ||
                     (slice_equal(first->feed, last->feed) &&
                      last->head.time > first->head.time + 3 * STORM_SPAN));
}

bool hand_add(struct hand *hand, const struct sink_settings *settings, struct parcel *parcel) {
    size_t place =
        settings->latest > 0
            ? names_add(&hand->keys,
                        text_of(slice_between(parcel->feed.data, slice_end(parcel->key))))
            : hand->parcels.count;
    if (place == hand->parcels.count)
        ARRAY_RESIZE(&hand->parcels, place + 1);
    if (settings->latest > 0 && place == hand->sent_at.count)
        *ARRAY_PUSH(&hand->sent_at) = TIME_NONE;
    struct parcel *older = hand->parcels.items[place];
    bool replaces = older;
    free(older);
    hand->parcels.items[place] = parcel;
    hand->size += parcel->head.size;
    return replaces;
}

static timestamp choose_latest(struct hand *hand, timestamp interval, timestamp now,
                               struct parcel_list *bundle) {
    timestamp next = TIME_NEVER;
    for (size_t tries = 0; tries < hand->parcels.count && bundle->count == 0; tries++) {
        size_t key = hand->turn++ % hand->parcels.count;
        if (!hand->parcels.items[key])
            continue;
        next = MIN(next, hand->sent_at.items[key] + interval);
        if (next > now)
            continue;
        *ARRAY_PUSH(bundle) = hand->parcels.items[key];
        hand->parcels.items[key] = NULL;
        hand->sent_at.items[key] = now;
    }
    return next;
}

/* Marks the first parcel's storm. Only a device's first event can join, so each keeps its order. */
static size_t mark_storm(const struct hand *hand, bool *is_member, timestamp *last_taken) {
    const struct parcel *first = hand->parcels.items[0];
    struct names seen = {0};
    size_t count = 0;
    for (size_t i = 0; i < hand->parcels.count; i++) {
        const struct parcel *parcel = hand->parcels.items[i];
        if (!slice_equal(parcel->rule, first->rule) || !slice_equal(parcel->feed, first->feed))
            continue;
        size_t known = names_count(&seen);
        names_add(&seen, text_of(parcel->key));
        is_member[i] = names_count(&seen) > known &&
                       parcel->head.is_firing == first->head.is_firing &&
                       llabs(parcel->head.time - first->head.time) <= STORM_SPAN;
        count += is_member[i];
        *last_taken = is_member[i] ? parcel->taken_at : *last_taken;
    }
    names_free(&seen);
    return count;
}

static void move_out(struct hand *hand, const bool *is_chosen, size_t leading,
                     struct parcel_list *bundle) {
    size_t kept = 0;
    for (size_t i = 0; i < hand->parcels.count; i++) {
        struct parcel *parcel = hand->parcels.items[i];
        if (is_chosen ? is_chosen[i] : i < leading) {
            *ARRAY_PUSH(bundle) = parcel;
            hand->size -= parcel->head.size;
        } else {
            hand->parcels.items[kept++] = parcel;
        }
    }
    hand->parcels.count = kept;
}

static timestamp choose_storm(struct hand *hand, timestamp now, bool is_complete,
                              struct parcel_list *bundle) {
    const struct parcel *first = hand->parcels.items[0];
    bool *is_member = NEW_ARRAY(bool, hand->parcels.count);
    timestamp last_taken = first->taken_at;
    size_t count = mark_storm(hand, is_member, &last_taken);
    if (now - hand->minute_start > MINUTE) {
        hand->minute_start = now;
        hand->sent_this_minute = 0;
    }
    timestamp due =
        MIN(last_taken + (hand->sent_this_minute < 2 * STORM_DEVICES ? LULL : LONG_LULL),
            first->taken_at + LONGEST_WAIT);
    if (is_complete || first->key.size == 0 || due <= now) {
        move_out(hand, count >= STORM_DEVICES ? is_member : NULL, 1, bundle);
        hand->sent_this_minute++;
    }
    free(is_member);
    return due;
}

timestamp hand_choose(struct hand *hand, const struct sink_settings *settings, timestamp now,
                      bool is_last, struct parcel_list *bundle) {
    if (settings->latest > 0)
        return choose_latest(hand, is_last ? 0 : settings->latest, now, bundle);
    if (hand->parcels.count == 0)
        return TIME_NEVER;
    if (settings->kind->groups_storms && hand->parcels.items[0]->head.is_alert)
        return choose_storm(hand, now, is_last || hand_is_full(hand, settings), bundle);
    move_out(hand, NULL, MAX(settings->kind->most_at_once, 1), bundle);
    return now;
}

void hand_free(struct hand *hand) {
    ARRAY_EACH (parcel, &hand->parcels)
        free(*parcel);
    ARRAY_FREE(&hand->parcels);
    ARRAY_FREE(&hand->sent_at);
    names_free(&hand->keys);
}
