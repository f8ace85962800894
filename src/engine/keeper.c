#include "keeper.h"

#include "bulletin.h"
#include "checkpoint.h"
#include "feedtop/store/alerts.h"
#include "feedtop/store/hatch.h"
#include "feedtop/store/state.h"
#include "junction.h"
#include "places.h"

#include <signal.h>

#define TICK SECOND
#define TIDYING_INTERVAL (5 * SECOND)
/* Rows that can be read again are in no hurry to be saved. */
#define REPLAYED_INTERVAL (10 * SECOND)
#define LONGEST_INTERVAL (5 * MINUTE)
/* Checkpoints take at most one part in this many of the time, and write so many bytes a second. */
enum { COST_SHARE = 20, BYTES_A_SECOND = 256 * 1024 };

struct keeper {
    const char *path;
    struct store *store;
    int hatch;
    struct kept_engine engine;
    struct bulletins bulletins;
    timestamp tick_at, save_at, tidy_at; /* on the steady clock */
    uint64_t saved_progress;
    bool has_warned_of_size;
};

struct keeper *keeper_open(const char *path, struct error *error) {
    struct keeper *keeper = NEW(struct keeper);
    signal(SIGXFSZ, SIG_IGN); /* a limit on a file's size is a full disk like any other */
    *keeper = (struct keeper){path, store_open(path, STORE_FOR_WRITING, error), -1};
    if (keeper->store && (keeper->hatch = hatch_open(path, error)) >= 0)
        return keeper;
    keeper_close(keeper);
    return NULL;
}

static bool restore_parcel(void *post, struct stored_parcel parcel) {
    return post_restore(post, parcel.sink, parcel.format, parcel.bytes);
}

static void add_parcel(void *store, const char *sink, const char *format, uint64_t serial,
                       struct slice bytes) {
    store_write_parcel(store, (struct stored_parcel){sink, format, serial, bytes});
}

static void drop_parcels(void *store, const char *sink, uint64_t serial) {
    store_drop_parcels(store, sink, serial);
}

/* What was printed goes out first, so that it can be repeated but not lost. */
static bool commit(struct keeper *keeper, bool is_running, struct error *error) {
    ARRAY_EACH (feed, &keeper->engine.feeds)
        if (!feed_flush(feed, true, error))
            return false;
    post_update_outbox(keeper->engine.post,
                       (struct outbox){add_parcel, drop_parcels, keeper->store});
    store_share_permissions(keeper->store);
    store_beat(keeper->store, is_running);
    return store_commit(keeper->store, error);
}

static void post_bulletins(struct keeper *keeper) {
    bulletins_write(&keeper->bulletins, keeper->store, keeper->engine.feeds.items,
                    keeper->engine.feeds.count);
}

bool keeper_begin(struct keeper *keeper, struct kept_engine engine, struct error *error) {
    keeper->engine = engine;
    keeper->tick_at = keeper->save_at = steady_clock() + TICK / 4;
    keeper->saved_progress = UINT64_MAX;
    bulletins_free(&keeper->bulletins);
    post_keep_parcels(engine.post);
    uint64_t lost = engine.plan->delivery.reach == DELIVER_NOTHING
                        ? 0
                        : store_take_parcels(keeper->store, restore_parcel, engine.post);
    if (lost > 0) {
        struct arena arena = {0};
        feed_notify(
            engine.feeds.items,
            arena_printf(
                &arena,
                "%s undelivered messages were dropped, since their sinks are no longer set up",
                count_label(lost).text));
        arena_free(&arena);
    }
    store_begin_feeds(keeper->store);
    ARRAY_EACH (feed, &keeper->engine.feeds) {
        feed->family.store = keeper->store;
        if (!feed_resume(feed, keeper->store, engine.shelf, error))
            return false;
    }
    post_bulletins(keeper);
    return commit(keeper, true, error);
}

/* Feeds that a join or a table links are saved together or not at all. One with no rows has nothing
 * to save. */
static bool drain(struct keeper *keeper, bool *are_links_ready, struct error *error) {
    *are_links_ready = true;
    ARRAY_EACH (feed, &keeper->engine.feeds) {
        if (feed_can_be_saved(feed) && !feed->junction && !feed_drain(feed, error))
            return false;
        *are_links_ready &= !feed->is_linked || !feed->pipeline ||
                            (feed_can_be_saved(feed) && places_are_clear(&feed->intake));
    }
    return true;
}

static bool is_replayed(const struct feed *feed) {
    return feed->junction ? is_replayed(feed->junction->inputs[SIDE_LEFT].root) &&
                                is_replayed(feed->junction->inputs[SIDE_RIGHT].root)
                          : places_can_replay(&feed->inputs);
}

static bool save_feeds(struct keeper *keeper, struct error *error) {
    timestamp start = steady_clock(), least = REPLAYED_INTERVAL;
    uint64_t size = 0;
    bool are_links_ready, are_all_saved = true;
    if (!drain(keeper, &are_links_ready, error))
        return false;
    ARRAY_EACH (feed, &keeper->engine.feeds) {
        bool is_ready = feed_can_be_saved(feed) &&
                        (feed->is_linked ? are_links_ready : places_are_clear(&feed->intake));
        size +=
            is_ready ? feed_save(feed, keeper->store, keeper->engine.shelf, is_replayed(feed)) : 0;
        are_all_saved &= is_ready || !feed->pipeline;
        least = is_ready && is_replayed(feed) ? least : TICK / 2;
    }
    keeper->saved_progress = are_all_saved ? keeper->saved_progress : UINT64_MAX;
    keeper->save_at =
        start + MAX(CLAMP((timestamp)(size / BYTES_A_SECOND) * SECOND, least, LONGEST_INTERVAL),
                    COST_SHARE * (steady_clock() - start));
    return true;
}

static void tidy(struct keeper *keeper) {
    keeper->tidy_at = steady_clock() + TIDYING_INTERVAL;

    if (store_tidy(keeper->store, keeper->engine.plan->store_limits) || keeper->has_warned_of_size)
        return;
    feed_notify(
        keeper->engine.feeds.items,
        "the store is past --store-size, since its latest windows and its state alone need more");
    keeper->has_warned_of_size = true;
}

bool keeper_save(struct keeper *keeper, bool is_last, struct error *error) {
    if (!save_feeds(keeper, error))
        return false;
    post_bulletins(keeper);
    if (is_last)
        tidy(keeper);
    return commit(keeper, !is_last, error);
}

static void grant(void *context, struct wish wish) {
    struct keeper *keeper = context;
    struct slice user = wish.is_on ? wish.user : (struct slice){0};
    if (wish.kind == WISH_ACKNOWLEDGE)
        store_acknowledge(keeper->store, wish.alert, user);
    else
        store_mute(keeper->store, wish.feed.data, wish.mute, user);
}

static void follow_mutes(struct keeper *keeper) {
    ARRAY_EACH (feed, &keeper->engine.feeds) {
        ARRAY_EACH (member, &feed->family.members)
            if (member->pipeline)
                pipeline_read_mutes(member->pipeline);
        family_catch_up(&feed->family); /* with what a mute had kept back */
    }
}

/* Returns a number that changes with anything that a checkpoint would have. */
static uint64_t publish(struct keeper *keeper, bool *is_reading) {
    uint64_t progress = 0;
    ARRAY_EACH (feed, &keeper->engine.feeds) {
        bool is_current = (feed->phase >= PHASE_LIVE && !feed->sorter) || feed_is_replay(feed);
        *is_reading |= feed->pipeline && !feed->is_waiting;
        progress += feed->intake.rows + feed->rejects.count + feed->is_committed + feed->phase;
        ARRAY_EACH (member, &feed->family.members) {
            if (!member->pipeline || !is_current)
                continue;
            if (feed->is_committed && feed->is_waiting)
                pipeline_end_orphans(member->pipeline);
            pipeline_publish(member->pipeline);
            progress +=
                pipeline_totals(member->pipeline).news + pipeline_totals(member->pipeline).rows;
        }
    }
    return progress;
}

bool keeper_tend(struct keeper *keeper, struct error *error) {
    timestamp now = steady_clock();
    if (now < keeper->tick_at)
        return true;
    if (hatch_take(keeper->hatch, grant, keeper))
        follow_mutes(keeper);
    bool is_reading = false;
    uint64_t progress = publish(keeper, &is_reading);
    if (now >= keeper->save_at && progress != keeper->saved_progress) {
        keeper->saved_progress = progress;
        if (!save_feeds(keeper, error))
            return false;
    }
    post_bulletins(keeper);
    if (now >= keeper->tidy_at || is_reading)
        tidy(keeper);
    keeper->tick_at = now + TICK;
    return commit(keeper, true, error);
}

timestamp keeper_next_due(const struct keeper *keeper) {
    return keeper->tick_at;
}

int keeper_descriptor(const struct keeper *keeper) {
    return keeper->hatch;
}

void keeper_hurry(struct keeper *keeper) {
    keeper->tick_at = 0;
}

void keeper_close(struct keeper *keeper) {
    if (!keeper)
        return;
    hatch_close(keeper->hatch, keeper->path);
    store_close(keeper->store);
    bulletins_free(&keeper->bulletins);
    free(keeper);
}
