#include "traffic.h"

#include "feedtop/pattern/steps.h"
#include "junction.h"

/* Live rows wait no longer than this for a table's first rows. */
#define TABLE_PATIENCE (2 * SECOND)

bool traffic_plan(struct feed *feeds, size_t count, struct shelf *shelf, struct error *error) {
    const struct settings *settings = shelf->plan->settings;
    ARRAY_EACH (shelved, &shelf->tables) {
        const struct feed_settings *table = &shelved->table->settings->feed;
        ARRAY_EACH (reader, &settings->feeds) {
            if (!feed_reads_table(settings, reader, table->name))
                continue;
            if (feed_descends_from(settings, table, reader))
                return error_at(error, table->place,
                                "table \"%s\" is made from \"%s\", so that feed cannot use it; use "
                                "it in a feed made from that one",
                                table->name, reader->name);
            /* The feeds that lead up to the reader wait with it, unless they make the table. */
            for (struct feed *feed = feeds; feed < feeds + count; feed++)
                if (feed_descends_from(settings, reader, feed->settings) &&
                    !feed_descends_from(settings, table, feed->settings))
                    *ARRAY_PUSH(&feed->tables) = (uint32_t)(shelved - shelf->tables.items);
        }
        for (struct feed *feed = feeds; feed < feeds + count; feed++)
            feed->is_linked |= feed_descends_from(settings, table, feed->settings);
    }
    for (struct feed *feed = feeds; feed < feeds + count; feed++)
        for (enum join_side side = 0; feed->junction && side < SIDE_COUNT; side++)
            feed->is_linked = feed->junction->inputs[side].root->is_linked = true;
    return true;
}

static bool has_all_there_is(const struct shelved_table *shelved, timestamp now) {
    const struct feed *root = shelved->root;
    if (!root)
        return shelved->table->is_read || shelved->trouble.size > 0;
    return root->phase == PHASE_OVER || feed_is_replay(root) ||
           (root->phase == PHASE_LIVE && root->is_waiting && !root->family.is_on_trial &&
            shelved->table->rows.rows > 0 &&
            (root->inputs.last_live == TIME_NONE || feed_idle_time(root, now) >= SETTLING_PAUSE));
}

/* Until when the feed waits for the table. Recorded rows wait for as long as something is being
 * done about it. */
static timestamp patience_for(const struct feed *feed, const struct shelved_table *shelved,
                              timestamp now) {
    const struct feed *root = shelved->root;
    if (has_all_there_is(shelved, now))
        return TIME_NONE;
    if (root && feed_is_recorded(root) && root->phase < PHASE_LIVE && !root->is_waiting)
        return TIME_NEVER;
    if (feed->follows || (!feed_is_recorded(feed) && !feed->is_settled))
        return shelved->shelf->opened_at + TABLE_PATIENCE;
    return root ? now - feed_idle_time(root, now) + TABLE_PATIENCE : TIME_NEVER;
}

static timestamp await_tables(struct feed *feed, struct shelf *shelf, timestamp now) {
    for (; feed->tables.count > 0; feed->tables.count--) {
        struct shelved_table *shelved = &shelf->tables.items[ARRAY_LAST(&feed->tables)];
        timestamp until = patience_for(feed, shelved, now);
        if (until > now) {
            feed->awaits = shelved->root;
            return until;
        }
        if (until != TIME_NONE && !shelved->root && !shelved->is_missed) {
            struct arena arena = {0};
            feed_notify(
                feed, arena_printf(&arena,
                                   "table \"%s\" is slow to come, so rows go on without it for now",
                                   shelved->table->settings->feed.name));
            shelved->is_missed = true;
            arena_free(&arena);
        }
    }
    return TIME_NEVER;
}

/* Feeds that wait for each other would wait for ever. One that waits only for a join's sake gives
 * way first. */
static bool gives_way(const struct feed *feed, size_t count) {
    const struct feed *link = feed->awaits;
    bool all_await_tables = true;
    for (size_t steps = 0; link && link != feed && steps < count; steps++, link = link->awaits)
        all_await_tables &= link->tables.count > 0;
    return link == feed && (feed->tables.count == 0 || all_await_tables);
}

/* Files are printed one after another, so that the order is fixed. Those that others need are read
 * meanwhile. */
static void keep_order_of_output(struct feed *feeds, size_t count) {
    bool is_taken = false;
    for (struct feed *feed = feeds; feed < feeds + count && feed->plan->output; feed++) {
        bool is_at_rest = feed_is_recorded(feed) && !feed_is_replay(feed) &&
                          (feed->follows ? feed->phase < PHASE_LIVE && !feed->is_waiting
                                         : feed->phase < PHASE_OVER);
        family_defer_output(&feed->family, is_taken && feed->is_linked && !feed->follows &&
                                               feed_is_recorded(feed));
        feed->is_held |= is_taken && is_at_rest && feed->has_inferred && !feed->is_linked;
        is_taken |= (is_at_rest || feed->family.is_deferred) && family_prints(&feed->family);
    }
}

timestamp traffic_direct(struct feed *feeds, size_t count, struct shelf *shelf) {
    timestamp now = steady_clock(), wake_at = TIME_NEVER;
    for (struct feed *feed = feeds; feed < feeds + count; feed++) {
        feed->awaits = NULL;
        wake_at = MIN(wake_at, await_tables(feed, shelf, now));
    }
    for (const struct feed *feed = feeds; feed < feeds + count; feed++) {
        for (enum join_side side = 0; feed->junction && side < SIDE_COUNT; side++) {
            struct feed *root = feed->junction->inputs[side].root;
            const struct feed *awaited = junction_awaited(feed, side);
            root->awaits =
                root->awaits || root->tables.count > 0 || awaited == root ? root->awaits : awaited;
        }
    }
    for (struct feed *feed = feeds; feed < feeds + count; feed++)
        feed->is_held = (feed->awaits || feed->tables.count > 0) && !gives_way(feed, count);
    keep_order_of_output(feeds, count);
    return wake_at;
}
