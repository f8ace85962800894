/* Keeps a store within its retention and its size. */
#include "sql.h"
#include "tiers.h"

/* Alerts, and the rows kept for them, may each take one part in this many of the size. */
enum { ALERTS_SHARE = 8, BYTES_PER_ALERT = 300 };
/* So much of a thing goes at a time, which is quick enough not to hold up the rows. */
enum { PARTS_DROPPED = 32 };

struct aged_edition {
    struct edition edition;
    timestamp now;
};

struct aged_editions {
    struct aged_edition *items;
    size_t count, capacity;
};

static void drop_expired(struct store *store, const struct edition *edition, const char *feed,
                         bool is_current, timestamp before) {
    struct tiers tiers = tiers_of(store, edition);
    bool has_windows = false;
    if (!tiers_expire(store, edition, before - edition->grain))
        return;
    for (size_t i = 0; i < tiers.count; i++)
        has_windows |=
            store_first_start(store, (struct window_range){edition->id,
                                                           tiers.items[i].span,
                                                           {TIME_NONE, TIME_NEVER}}) != TIME_NEVER;
    SQL_RUN(store, "delete from blocks where edition = ? and is_kept >= ? and latest < ?",
            INTEGER(edition->id), INTEGER(is_current), INTEGER(before));
    SQL_RUN(store, "delete from alert_log where feed = ?1 and fired < ?2 and resolved < ?2",
            STRING(feed), INTEGER(before));
    SQL_RUN(store, "update feeds set first_time = max(first_time, ?) where name = ?",
            INTEGER(before), STRING(feed));
    if (!has_windows && !is_current &&
        SQL_NUMBER(store, 0, "select 1 from alert_log where edition = ?", INTEGER(edition->id)) ==
            0)
        store_drop_edition(store, edition->id);
}

static void age_editions(struct store *store, timestamp retention, struct aged_editions *aged) {
    struct arena arena = {0};
    struct feed_standings feeds = {0};
    store_read_feeds(store, &feeds, &arena);
    ARRAY_EACH (feed, &feeds) {
        struct editions editions = {0};
        store_list_editions(store, feed->name, &editions);
        ARRAY_EACH (edition, &editions) {
            if (feed->clock == TIME_NONE)
                break;
            tiers_roll_up(store, edition, feed->clock);
            /* A clock that is far ahead must not wipe the history. */
            if (window_spec_span(edition->natural_window) > 0)
                drop_expired(store, edition, feed->name, edition == &ARRAY_LAST(&editions),
                             MIN(feed->clock, wall_clock()) - retention);
            *ARRAY_PUSH(aged) = (struct aged_edition){*edition, feed->clock};
        }
        ARRAY_FREE(&editions);
    }
    ARRAY_FREE(&feeds);
    arena_free(&arena);
}

static bool thin_alerts(struct store *store, uint64_t size) {
    int64_t alerts =
        SQL_NUMBER(store, 0, "select count(*) from alert_log where resolved is not null");
    if ((uint64_t)alerts * BYTES_PER_ALERT <= size)
        return false;
    SQL_RUN(store,
            "delete from alert_log where id in (select id from alert_log where resolved is not "
            "null order by id limit ?)",
            INTEGER(alerts / (PARTS_DROPPED / 4) + 1));
    store->pulse.alerts_version++;
    return true;
}

/* The logs of earlier editions count too. */
static bool thin_kept_rows(struct store *store, uint64_t size) {
#define OLD_BLOCKS                                                                                 \
    "blocks where (is_kept or edition not in (select max(id) from editions group by feed))"
    int64_t kept = SQL_NUMBER(store, 0, "select sum(size) from " OLD_BLOCKS);
    if ((uint64_t)kept <= size)
        return false;
    SQL_RUN(store,
            "delete from blocks where id in (select id from (select id, sum(size) over (order by "
            "id) - size as before from " OLD_BLOCKS ") where before < ?)",
            INTEGER(kept / (PARTS_DROPPED / 4) + 1));
    return true;
}

/* The tier that reaches back the most windows loses its oldest. */
static bool thin_windows(struct store *store, const struct aged_editions *aged) {
    struct {
        const struct edition *edition;
        size_t index;
        timestamp before;
        int64_t depth;
    } deepest = {.depth = 2 * (int64_t)UNROLLED_WINDOWS};
    ARRAY_EACH (each, aged) {
        struct tiers tiers = tiers_of(store, &each->edition);
        for (size_t i = 0; i < tiers.count; i++) {
            const struct tier *tier = &tiers.items[i];
            timestamp first =
                          store_first_start(store, (struct window_range){each->edition.id,
                                                                         tier->span,
                                                                         {TIME_NONE, TIME_NEVER}}),
                      step = i + 1 < tiers.count ? tier[1].span : tier->length;
            int64_t depth = (each->now - first - step) / tier->length;
            if (first != TIME_NEVER && depth > deepest.depth)
                deepest = (__typeof__(deepest)){
                    &each->edition, i, first + MAX(step, (each->now - first) / PARTS_DROPPED),
                    depth};
        }
    }
    return deepest.edition &&
           tiers_drop_before(store, deepest.edition, deepest.index, deepest.before);
}

static uint64_t size_in_use(struct store *store) {
    return (uint64_t)SQL_NUMBER(store, 0,
                                "select (page_count - freelist_count) * page_size from "
                                "pragma_page_count, pragma_freelist_count, pragma_page_size");
}

bool store_tidy(struct store *store, struct store_limits limits) {
    struct aged_editions aged = {0};
    age_editions(store, limits.retention, &aged);
    /* The file never shrinks, so room is made before it is needed. */
    while (size_in_use(store) > limits.size / 10 * 9 &&
           (thin_kept_rows(store, limits.size / ALERTS_SHARE) ||
            thin_alerts(store, limits.size / ALERTS_SHARE) || thin_windows(store, &aged)))
        continue;
    ARRAY_FREE(&aged);
    return size_in_use(store) <= limits.size;
}
