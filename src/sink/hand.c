#include "hand.h"

#include "feedtop/data/incident.h"

enum { HAND_SIZE = 64 * 1024 * 1024, SPANS_IN_A_STORM = 3, LULLS_IN_A_STORM = 2 };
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
                      last->head.time > first->head.time + SPANS_IN_A_STORM * first->head.span));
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

struct storm {
    bool *is_member; /* by parcel */
    size_t alerts, devices;
    timestamp last_time, last_taken;
    bool holds_up_urgent; /* parcels that are not to wait for long */
};

static bool is_within_reach(const struct storm *storm, const struct parcel *first,
                            const struct parcel *parcel) {
    return parcel->head.is_firing == first->head.is_firing &&
           parcel->head.time >= first->head.time - first->head.span &&
           parcel->head.time <= MIN(storm->last_time + first->head.span,
                                    first->head.time + SPANS_IN_A_STORM * first->head.span);
}

/* The first parcel's storm. Only an alert's first event can join, so each keeps its order. */
static struct storm mark_storm(const struct hand *hand) {
    const struct parcel *first = hand->parcels.items[0];
    struct storm storm = {NEW_ARRAY(bool, hand->parcels.count), .last_time = first->head.time};
    struct names seen = {0}, devices = {0};
    struct buffer identity = {0};
    for (size_t i = 0; i < hand->parcels.count; i++) {
        const struct parcel *parcel = hand->parcels.items[i];
        storm.holds_up_urgent |= parcel->head.lull == 0;
        if (!slice_equal(parcel->rule, first->rule) || !slice_equal(parcel->feed, first->feed))
            continue;
        size_t known = names_count(&seen);
        identity.size = 0;
        buffer_add_bytes(&identity, &parcel->head.part, sizeof parcel->head.part);
        buffer_add(&identity, parcel->key);
        names_add(&seen, text_of(buffer_slice(&identity)));
        storm.is_member[i] = names_count(&seen) > known && is_within_reach(&storm, first, parcel);
        if (!storm.is_member[i])
            continue;
        names_add(&devices, text_of(parcel->key));
        storm.alerts++;
        storm.last_time = MAX(storm.last_time, parcel->head.time);
        storm.last_taken = parcel->taken_at;
    }
    storm.devices = names_count(&devices);
    names_free(&seen);
    names_free(&devices);
    buffer_free(&identity);
    return storm;
}

/* The devices of a slow feed take a while to have their turn, unless its rows are not of now. */
static timestamp lull_of(const struct hand *hand, const struct storm *storm,
                         const struct parcel *first) {
    bool is_of_now =
        llabs(wall_clock() - first->head.time) <= (SPANS_IN_A_STORM + 1) * first->head.span;
    return MAX(hand->sent_this_minute < 2 * INCIDENT_ALERTS ? LULL : LONG_LULL,
               is_of_now && !storm->holds_up_urgent ? first->head.lull : 0);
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
    struct storm storm = mark_storm(hand);
    if (now - hand->minute_start > MINUTE) {
        hand->minute_start = now;
        hand->sent_this_minute = 0;
    }
    timestamp lull = lull_of(hand, &storm, first);
    timestamp due =
        MIN(storm.last_taken + lull, first->taken_at + MAX(LONGEST_WAIT, LULLS_IN_A_STORM * lull));
    bool can_have_company = first->key.size > 0 || part_column((uint32_t)first->head.part) != NO_ID;
    if (is_complete || !can_have_company || due <= now) {
        move_out(hand, is_incident(storm.alerts, storm.devices) ? storm.is_member : NULL, 1,
                 bundle);
        hand->sent_this_minute++;
    }
    free(storm.is_member);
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
