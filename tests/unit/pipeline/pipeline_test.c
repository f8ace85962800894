/* Neither the cuts between batches, nor a save and a load at any row, may change the output. */
#include "feedtop/intake/pacer.h"
#include "feedtop/pipeline/pipeline.h"
#include "support.h"

enum { ROWS = 6000 };

/* Gaps, late rows, a silent device, outages, a wrong clock and a busy window. */
static void write_unruly_feed(struct random *random, struct buffer *text) {
    buffer_add_string(text, "time,device,value,other,word\n");
    for (uint32_t i = 0; i < ROWS; i++) {
        uint32_t device = i < 1500 ? 0 : i % 5,
                 time = 1700000000 + (i < 1500 ? i / 100 : i / 5 - 285) + (i > 4000 ? 500 : 0);
        if (device == 3 && i > 2000 && i < 2600)
            continue;
        time += random_below(random, 400) == 0 ? 1000000000 : 0;
        time -= random_below(random, 100) == 0 ? random_below(random, 400) : 0;
        buffer_printf(text, "%u,d%u,%.3f,%s,w%u\n", time, device, 10 * random_normal(random),
                      i / 70 % 9 == 8 ? "" : "1", random_below(random, 300));
    }
}

static struct pipeline *reloaded(struct pipeline *pipeline) {
    struct pipeline *copy = pipeline_freeze(pipeline);
    pipeline_free(pipeline);
    return copy;
}

static char *run_in_pieces(struct test_feed *feed, struct random *random, uint32_t largest_piece,
                           bool reloads) {
    struct alert_settings rules[] = {
        {.name = "high", .when.text = "value > 20"},
        {.name = "slow",
         .when.text = "count(true, 20s) < 10",
         .hold = {WINDOW_TIME, 7 * SECOND},
         .message.text = "{key} {word} {other}"},
        {.name = "held", .when.text = "value > -3", .hold = {WINDOW_TIME, 5 * SECOND}},
        {.name = "mixed",
         .when.text = "quantile(value, 0.9, 30s) + sd(value, decay 5s) + sum(value, unique word "
                      "9s) + distinct(word, this 1m) > 70 and prev(word) != word",
         .clear.text = "max(value, 5 rows) < 5"},
        {.name = "sketched",
         .when.text = "dgim(value > 0, 1m) + ams_moment(word, 2) / 99 + flajolet_martin(word) + "
                      "decayed_count(word, 9s) + lift(word) + quantile(value, 0.5) + "
                      "distinct(word) > 600 + 99 * peer_zscore(value)"},
    };
    struct settings settings = {.alerts = {rules, COUNT_OF(rules), COUNT_OF(rules)}};
    struct output output = {.style = &output_json, .emitted = EMIT_WINDOWS | EMIT_ALERTS};
    struct printer printer = {
        .output = &output, .feed = "test", .schema = &feed->reader->schema, .spool.is_held = true};
    struct window_spec minute = {WINDOW_TIME, MINUTE};
    struct pipeline *pipeline = pipeline_new((struct pipeline_plan){
        &settings, &feed->settings, printer.schema, NULL, feed->settings.window, minute, &printer,
        .is_shown = true, .checks_alerts = true, .expects_live_rows = true, .memory = 1U << 30});
    struct batch piece = {0};
    printer.schema = pipeline_scope(pipeline).schema;
    for (struct rows rows = {&feed->parsed.batch, 0, 0}; rows.end < rows.batch->rows;
         rows.first = rows.end) {
        rows.end += 1 + random_below(random, largest_piece);
        rows.end = MIN(rows.end, rows.batch->rows);
        batch_borrow(&piece, rows);
        pipeline_apply(pipeline, &piece, true);
        pipeline = reloads ? reloaded(pipeline) : pipeline;
        printer.schema = pipeline_scope(pipeline).schema;
    }
    pipeline_finish(pipeline);
    assert_int_equal(printer.spool.overflow.size, 0);
    char *printed = slice_duplicate(buffer_slice(&printer.spool.pending));
    pipeline_free(pipeline);
    printer_free(&printer);
    ARRAY_FREE(&piece.columns);
    return printed;
}

TEST(output_survives_any_cut_and_any_reload) {
    static const struct window_spec windows[] = {
        {WINDOW_TIME, MINUTE}, {WINDOW_TIME, MINUTE, 40 * SECOND}, {WINDOW_SESSION, 20 * SECOND}};
    static const struct word derived = {"smooth", "mean(value, 10 rows)"};
    for (uint64_t seed = 1; seed <= 6; seed++) {
        struct random random = {seed};
        struct buffer text = {0};
        struct test_feed feed = {.settings.lateness = seed % 2 ? 5 * SECOND : 0};
        feed.settings.name = "test";
        feed.settings.window = windows[seed % COUNT_OF(windows)];
        if (seed > 3) {
            feed.settings.where.text =
                "abs(zscore(value, 9 rows)) < 3 or time < '2023-11-14T22:18:00Z' or missing(other)";
            feed.settings.dedupe = SECOND;
            feed.settings.derive = (struct words){&derived, 1, true};
        }
        write_unruly_feed(&random, &text);
        test_feed_read(&feed, buffer_string(&text));
        char *row_by_row = run_in_pieces(&feed, &random, 1, false),
             *with_reloads = run_in_pieces(&feed, &random, 300, true);
        static const char *const happenings[] = {"\"revision\":1",       "\"rule\":\"silent\"",
                                                 "\"rule\":\"missing\"", "\"rule\":\"high\"",
                                                 "\"rule\":\"slow\"",    "\"rule\":\"held\"",
                                                 "\"rule\":\"mixed\"",   "\"rule\":\"sketched\""};
        TABLE_EACH (happening, happenings)
            if (!strstr(row_by_row, *happening))
                fail_msg("seed %d has no %s", (int)seed, *happening);
        assert_true(strcmp(row_by_row, with_reloads) == 0);
        free(row_by_row);
        free(with_reloads);
        test_feed_free(&feed);
        buffer_free(&text);
    }
}

TEST(a_replay_keeps_pace_skips_gaps_and_steps) {
    timestamp times[] = {0, 60 * SECOND, 120 * SECOND, DAY, DAY + 60 * SECOND}, wait;
    struct batch batch = {.rows = COUNT_OF(times), .times = times};
    struct pacer pacer = {.replay.speed = 60};
    assert_int_equal(pacer_admit(&pacer, &batch, 0, 0, &wait), 1);
    assert_int_equal(pacer_admit(&pacer, &batch, 1, SECOND / 4, &wait), 0);
    assert_int_equal(wait, 3 * SECOND / 4);
    assert_int_equal(pacer_admit(&pacer, &batch, 1, 2 * SECOND, &wait), 2);
    assert_int_equal(pacer_admit(&pacer, &batch, 3, 2 * SECOND, &wait), 0);
    assert_int_equal(pacer_admit(&pacer, &batch, 3, 3 * SECOND, &wait), 1);
    pacer.is_held = true;
    assert_int_equal(pacer_admit(&pacer, &batch, 4, HOUR, &wait), 0);
    pacer.steps = 1;
    assert_int_equal(pacer_admit(&pacer, &batch, 4, HOUR, &wait), 1);
}

RUN_TESTS(T(output_survives_any_cut_and_any_reload), T(a_replay_keeps_pace_skips_gaps_and_steps))
