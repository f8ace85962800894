/* What the `unusual` watch weighs, and what it leaves behind when it is shed or a device goes. */
#include "feedtop/alert/alerts.h"
#include "support.h"

enum { DEVICES = 10, COLUMNS = 3, ROUNDS = 400 };

struct watched_feed {
    struct test_feed feed;
    struct alerts *alerts;
};

static const struct alert_events *observe(struct watched_feed *watched) {
    return alerts_observe(watched->alerts, &watched->feed.parsed.batch, (struct sharing){0});
}

/* The last round has a spike in two columns of device 7. */
static void prepare(struct watched_feed *watched) {
    static const struct settings settings;
    static const struct word name = {.text = "unusual"};
    struct random random = {1};
    struct buffer text = {0};
    buffer_add_string(&text, "time,device,a,b,c\n");
    for (int row = 0; row < ROUNDS * DEVICES; row++) {
        double spike = row == ROUNDS * DEVICES - 3 ? 50 : 0;
        buffer_printf(&text, "%d,d%d", 1700000000 + row / DEVICES * 300, row % DEVICES);
        for (int column = 0; column < COLUMNS; column++)
            buffer_printf(&text, ",%.2f", random_normal(&random) + (column > 0 ? spike : 0));
        buffer_add_char(&text, '\n');
    }
    watched->feed.settings.watches = (struct words){&name, 1, true};
    test_feed_read(&watched->feed, buffer_string(&text));
    buffer_free(&text);
    struct batch *batch = &watched->feed.parsed.batch;
    for (uint32_t row = 0; row < batch->rows; row++)
        batch->standings[row] = (struct standing){.device = row % DEVICES};
    batch->devices = DEVICES;
    watched->alerts = alerts_new(&settings, &watched->feed.settings,
                                 (struct scope){&watched->feed.reader->schema});
}

static size_t weigh(const struct watched_feed *watched) {
    struct codec scale = {.mode = CODEC_MEASURE};
    checker_transfer(alerts_checker(watched->alerts, 0), &scale);
    return scale.bytes_used;
}

static void finish(struct watched_feed *watched) {
    alerts_free(watched->alerts);
    test_feed_free(&watched->feed);
}

TEST(a_series_takes_under_1800_bytes_until_its_device_is_forgotten) {
    struct watched_feed watched = {0};
    prepare(&watched);
    observe(&watched);
    size_t full = weigh(&watched);
    assert_in_range(full / DEVICES / COLUMNS, 1000, 1800);
    assert_close((double)alerts_sheddable_bytes(watched.alerts), (double)full, 0.1);
    for (uint32_t device = 0; device < DEVICES; device++)
        alerts_forget(watched.alerts, device);
    assert_true(weigh(&watched) < full / 10);
    assert_true(alerts_sheddable_bytes(watched.alerts) < full / 10);
    finish(&watched);
}

TEST(shedding_resolves_what_fires_and_frees_everything) {
    struct watched_feed watched = {0};
    prepare(&watched);
    const struct alert_events *events = observe(&watched);
    assert_int_equal(events->count, 1);
    struct alert_event fired = events->items[0];
    assert_true(fired.is_firing && fired.device == 7 && fired.column_count == 2);

    events = alerts_shed(watched.alerts, fired.time + MINUTE);
    assert_int_equal(events->count, 1);
    assert_true(!events->items[0].is_firing && events->items[0].device == 7 &&
                events->items[0].part == fired.part);
    assert_int_equal(observe(&watched)->count, 0);
    assert_int_equal(alerts_sheddable_bytes(watched.alerts), 0);
    assert_true(weigh(&watched) < 100);
    finish(&watched);
}

RUN_TESTS(T(a_series_takes_under_1800_bytes_until_its_device_is_forgotten),
          T(shedding_resolves_what_fires_and_frees_everything))
