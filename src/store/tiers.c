#include "tiers.h"

#include "sql.h"

enum { LEAST_WINDOWS_MERGED = 12 };

timestamp span_above(timestamp span) {
    static const timestamp spans[] = {MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, MONTH};
    TABLE_EACH (above, spans)
        if (*above / LEAST_WINDOWS_MERGED >= span)
            return *above;
    return 0;
}

struct tiers tiers_of(struct store *store, const struct edition *edition) {
    struct tiers tiers = {0};
    for (timestamp length = edition->grain; length > 0; length = span_above(length)) {
        timestamp span = tiers.count == 0 ? SPAN_CLOSED : length;
        tiers.items[tiers.count++] = (struct tier){
            span, length,
            timestamp_tame(SQL_NUMBER(store, TIME_NONE,
                                      "select kept_from from tiers where edition = ? and span = ?",
                                      INTEGER(edition->id), INTEGER(span / SECOND)))};
    }
    return tiers;
}

timestamp store_closed_from(struct store *store, const struct edition *edition) {
    return tiers_of(store, edition).items[0].kept_from;
}

static timestamp rolled_until(const struct tier *tier, timestamp now) {
    return round_down(now - UNROLLED_WINDOWS * tier[-1].length, tier->span);
}

struct rolling {
    struct schema schema;
    struct shape shape;
    struct names keys;
    ARRAY(struct window) merged; /* by key */

    bool slides;
};

static void merge_window(void *context, struct stored_window *stored) {
    struct rolling *rolling = context;
    const struct window *window = &stored->window;
    uint32_t id = names_add(&rolling->keys, text_of(stored->key));
    if (id == rolling->merged.count)
        ARRAY_PUSH(&rolling->merged)->period =
            (struct period){window->period.start, window->period.start};
    struct window *merged = &rolling->merged.items[id];
    if (!rolling->slides || window->period.start >= merged->period.end) {
        summary_merge(&merged->summary, &window->summary);
        merged->period = (struct period){MIN(merged->period.start, window->period.start),
                                         MAX(merged->period.end, window->period.end)};
    }
    summary_free(&stored->window.summary);
}

static void drop_range(struct store *store, struct window_range range) {
    SQL_RUN(store,
            "delete from figures where edition = ? and span = ? and start >= ? and start < ?",
            INTEGER(range.edition), INTEGER(range.span / SECOND), INTEGER(range.starts.start),
            INTEGER(range.starts.end));
}

/* Where the tier below has been let go, what it has now is only what came since. */
static void roll_up_period(struct store *store, struct edition *edition, const struct tier *tier,
                           timestamp start) {
    struct rolling rolling = {0};
    struct window_range own = {edition->id, tier->span, {start, start + tier->span}},
                        below = {edition->id, tier[-1].span, own.starts};
    store_read_columns(store, edition->id, &rolling.schema);
    shape_update(&rolling.shape, &rolling.schema);
    struct window_reader reader = {&rolling.schema, &rolling.shape, merge_window, &rolling,
                                   TIME_NEVER};
    if (start < tier[-1].kept_from)
        store_read_windows(store, own, reader);
    rolling.slides = edition->window.step > 0 && below.span == SPAN_CLOSED;
    store_read_windows(store, below, reader);
    if (start < tier[-1].kept_from)
        drop_range(store, below);
    drop_range(store, own);
    struct figures *figures = NEW_ARRAY(struct figures, rolling.schema.columns.count);
    ARRAY_EACH (merged, &rolling.merged) {
        summary_figures(&merged->summary, &rolling.shape, &rolling.schema, figures);
        store_write_window(
            store, edition, tier->span,
            &(struct stored_window){
                names_get(&rolling.keys, (uint32_t)(merged - rolling.merged.items)), *merged},
            &rolling.schema, figures);
        summary_free(&merged->summary);
    }
    SQL_RUN(store, "delete from to_roll_up where edition = ? and span = ? and start = ?",
            INTEGER(edition->id), INTEGER(tier->span / SECOND), INTEGER(start));
    free(figures);
    ARRAY_FREE(&rolling.merged);
    names_free(&rolling.keys);
    shape_free(&rolling.shape);
    schema_free(&rolling.schema);
}

/* A start that is no time could not be crossed off, and would come up for ever. */
static timestamp first_to_roll_up(struct store *store, const struct edition *edition,
                                  const struct tier *tier) {
    return SQL_NUMBER(store, TIME_NEVER,
                      "select min(start) from to_roll_up where edition = ? and span = ? and start "
                      "between -?3 and ?3 and typeof(start) = 'integer'",
                      INTEGER(edition->id), INTEGER(tier->span / SECOND), INTEGER(TIME_FURTHEST));
}

void tiers_roll_up(struct store *store, struct edition *edition, timestamp now) {
    struct tiers tiers = tiers_of(store, edition);
    for (const struct tier *tier = tiers.items + 1; tier < tiers.items + tiers.count; tier++)
        for (timestamp start;
             (start = first_to_roll_up(store, edition, tier)) < rolled_until(tier, now);)
            roll_up_period(store, edition, tier, start);
}

bool tiers_expire(struct store *store, const struct edition *edition, timestamp time) {
    struct tiers tiers = tiers_of(store, edition);
    bool has_dropped = false;
    for (size_t i = 0; i < tiers.count; i++) {
        struct window_range range = {edition->id, tiers.items[i].span, {TIME_NONE, time}};
        has_dropped |= store_first_start(store, range) != TIME_NEVER;
        drop_range(store, range);
    }
    return has_dropped;
}

bool tiers_drop_before(struct store *store, const struct edition *edition, size_t index,
                       timestamp time) {
    struct tiers tiers = tiers_of(store, edition);
    const struct tier *tier = &tiers.items[index];
    if (index + 1 < tiers.count)
        time = round_down(MIN(time, first_to_roll_up(store, edition, tier + 1)), tier[1].span);
    struct window_range range = {edition->id, tier->span, {TIME_NONE, time}};
    if (store_first_start(store, range) == TIME_NEVER)
        return false;
    drop_range(store, range);
    SQL_RUN(store, "insert or replace into tiers values (?, ?, ?)", INTEGER(edition->id),
            INTEGER(tier->span / SECOND), INTEGER(MAX(time, tier->kept_from)));
    return true;
}

struct planning {
    struct store *store;
    int64_t edition;
    const struct tier *lowest;
    struct history_wish wish;
    struct window_ranges *ranges;
};

static void add_range(const struct planning *planning, const struct tier *tier, timestamp from,
                      timestamp until) {
    if (from < until)
        *ARRAY_PUSH(planning->ranges) =
            (struct window_range){planning->edition, tier->span, {from, until}};
}

static void plan_tier(const struct planning *planning, const struct tier *tier, timestamp from,
                      timestamp until) {
    if (tier == planning->lowest || from >= until) {
        add_range(planning, tier, from, until);
        return;
    }
    /* Its first period may have expired, while the end of that is still in the tier below. */
    timestamp begun =
        round_down(store_first_start(planning->store,
                                     (struct window_range){
                                         planning->edition, tier->span, {TIME_NONE, TIME_NEVER}}),
                   tier->span);
    begun = CLAMP(begun, from, until);
    plan_tier(planning, tier - 1, from, begun);
    from = begun;
    struct history_wish wish = planning->wish;
    timestamp reach = wish.reach * tier[-1].length,
              finer_from = CLAMP(tier[-1].kept_from, from, until);
    timestamp latest = MIN(rolled_until(tier, wish.now),
                           round_down(MIN(wish.now - reach, wish.until), tier->span));
    latest = CLAMP(latest, finer_from, until);
    timestamp near_from = CLAMP(round_down(wish.focus - reach, tier->span), finer_from, latest);
    timestamp near_until =
        CLAMP(round_down(wish.focus + reach / 2, tier->span) + tier->span, near_from, latest);
    add_range(planning, tier, from, near_from);
    plan_tier(planning, tier - 1, near_from, near_until);
    add_range(planning, tier, near_until, latest);
    plan_tier(planning, tier - 1, latest, until);
}

void store_plan_history(struct store *store, const struct edition *edition,
                        struct history_wish wish, struct window_ranges *ranges) {
    struct tiers tiers = tiers_of(store, edition);
    plan_tier(&(struct planning){store, edition->id, tiers.items, wish, ranges},
              &tiers.items[tiers.count - 1], TIME_NONE, wish.until);
}
