/* Neither the cuts between batches, nor a save and a load at any row, may change what is raised. */
#include "feedtop/alert/alerts.h"
#include "feedtop/order/clocks.h"
#include "support.h"

#include <inttypes.h>

enum { DEVICES = 8, ROUNDS = 900 };

static bool is_in_spell(uint32_t round, uint32_t first) {
    return round % 300 >= first && round % 300 < first + 40;
}

static void add_reading(struct buffer *text, const char *name, double value) {
    buffer_printf(text, ",\"%s\":%.*f", name, *name == 'c' ? 0 : 2, value);
}

/* Each kind of fault, three times over. */
static void add_row(struct buffer *text, struct random *random, uint32_t round, uint32_t device) {
    bool is_frozen = is_in_spell(round, 100) && device > 1;
    buffer_printf(text, "{\"time\":%u,\"device\":\"d%u\"",
                  1700000000 + 60 * round + device +
                      (device == 0 && is_in_spell(round, 60) ? 7200 : 0),
                  device);
    add_reading(text, "fine", is_frozen ? floor(round / 300.0) + 5 : 5 + random_normal(random));
    add_reading(text, "coarse", is_frozen ? 9 : 9 + random_normal(random));
    if (device == 2 && is_in_spell(round, 150))
        buffer_add_string(text, ",\"level\":\"high\"");
    else if (!is_in_spell(round, 220) && random_below(random, 50) > 0)
        add_reading(text, "level", random_normal(random));
    add_reading(text, "wild",
                random_normal(random) + (device == 3 && round >= 400 ? 30 : 0) +
                    (device == 4 && round % 300 == 299 ? -50 : 0));
    if (round >= 50)
        add_reading(text, "late", random_normal(random));
    buffer_add_string(text, "}\n");
}

static void read_faulty_feed(struct test_feed *feed, struct random *random) {
    static const struct word path = {.text = "feed.jsonl"};
    struct buffer text = {0};
    for (uint32_t round = 0; round < ROUNDS; round++)
        for (uint32_t device = 0; device < DEVICES; device++)
            if (device != 1 || !is_in_spell(round, 180))
                add_row(&text, random, round, device);
    feed->settings.sources = (struct words){&path, 1, true};
    test_feed_read(feed, buffer_string(&text));
    buffer_free(&text);

    struct batch *batch = &feed->parsed.batch;
    struct clocks *clocks = clocks_new();
    for (size_t row = 0; row < batch->rows; row++)
        batch->standings[row].device = (uint32_t)(batch->keys[row].slice.data[1] - '0');
    clocks_advance(clocks, batch);
    clocks_free(clocks);
}

static struct alerts *new_alerts(const struct test_feed *feed) {
    static const struct settings settings;
    return alerts_new(&settings, &feed->settings, (struct scope){&feed->reader->schema});
}

static struct alerts *reloaded(struct alerts *alerts, const struct test_feed *feed) {
    struct alerts *copy = new_alerts(feed);
    for (size_t i = 0; i < alerts_checker_count(alerts); i++) {
        struct codec saving = {.mode = CODEC_SAVE};
        checker_transfer(alerts_checker(alerts, i), &saving);
        checker_transfer(alerts_checker(copy, i),
                         &(struct codec){CODEC_LOAD, .unread = buffer_slice(&saving.saved)});
        buffer_free(&saving.saved);
    }
    alerts_free(alerts);
    return copy;
}

static void raise_in_pieces(const struct test_feed *feed, struct random *random,
                            uint32_t largest_piece, struct buffer *raised) {
    struct alerts *alerts = new_alerts(feed);
    struct batch piece = {0};
    for (struct rows rows = {&feed->parsed.batch, 0, 0}; rows.end < rows.batch->rows;
         rows.first = rows.end) {
        rows.end = MIN(rows.end + 1 + random_below(random, largest_piece), rows.batch->rows);
        batch_borrow(&piece, rows);
        piece.devices = DEVICES;
        const struct alert_events *events = alerts_observe(alerts, &piece, (struct sharing){0});
        ARRAY_EACH (event, events)
            buffer_printf(raised, "%zu %" PRId64 " %u %s: %s\n", rows.first + event->row,
                          event->time, event->device, event->rule, event->message);
        alerts = largest_piece > 1 ? reloaded(alerts, feed) : alerts;
    }
    alerts_free(alerts);
    ARRAY_FREE(&piece.columns);
}

TEST(alerts_survive_any_cut_and_any_reload) {
    static const char *const happenings[] = {"silent: no row",
                                             "missing: level missing",
                                             "stuck: fine, coarse unchanged",
                                             "schema: level sent as text",
                                             "schema: level left out",
                                             "schema: late appeared",
                                             "source: its clock is",
                                             "unusual: wild -",
                                             "unusual: wild has a new normal",
                                             "unusual: wild is back to usual"};
    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct random random = {seed};
        struct test_feed feed = {0};
        struct buffer row_by_row = {0}, with_reloads = {0};
        read_faulty_feed(&feed, &random);
        raise_in_pieces(&feed, &random, 1, &row_by_row);
        raise_in_pieces(&feed, &random, 200, &with_reloads);
        TABLE_EACH (happening, happenings)
            if (!strstr(buffer_string(&row_by_row), *happening))
                fail_msg("seed %d has no \"%s\"", (int)seed, *happening);
        assert_string_equal(buffer_string(&row_by_row), buffer_string(&with_reloads));
        buffer_free(&row_by_row);
        buffer_free(&with_reloads);
        test_feed_free(&feed);
    }
}

RUN_TESTS(T(alerts_survive_any_cut_and_any_reload))
