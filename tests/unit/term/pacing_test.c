/* The pacing on a simulated link, which passes a fixed number of bytes a second. */
#include "../../../src/term/pacing.h"
#include "support.h"

enum { WIDTH = 120, HEIGHT = 40, PROMPT_LINE = 25 };

struct link {
    struct pacing pacing;
    struct canvas canvas;
    timestamp now, per_byte, trip, busy_until;
    ARRAY(timestamp) receipts;  /* when each will come */
    timestamp arrivals[HEIGHT]; /* of what was last sent of each line */
};

static void send_frame(struct link *link) {
    link->busy_until = MAX(link->busy_until, link->now);
    timestamp start = link->busy_until;
    for (int y; (y = pacing_take_line(&link->pacing)) >= 0;)
        link->arrivals[y] = link->busy_until =
            start + (timestamp)link->pacing.drafted_bytes * link->per_byte;
    if (pacing_end_frame(&link->pacing, link->now))
        *ARRAY_PUSH(&link->receipts) = link->busy_until + link->trip;
}

/* Every cell but the prompt's changes, 25 times a second. */
static void run_busily(struct link *link, timestamp span) {
    for (timestamp end = link->now + span; link->now < end; link->now += MILLISECOND) {
        while (link->receipts.count > 0 && link->receipts.items[0] <= link->now) {
            ARRAY_REMOVE(&link->receipts, 0, 1);
            pacing_take_receipt(&link->pacing, link->now);
            send_frame(link);
        }
        if (link->now % (40 * MILLISECOND) != 0)
            continue;
        for (int y = 0; y < HEIGHT; y++)
            if (y != PROMPT_LINE)
                canvas_fill(&link->canvas, (struct area){0, y, WIDTH, 1},
                            0x100 + (uint32_t)(link->now / (40 * MILLISECOND)) % 127, STYLE_PLAIN);
        pacing_want(&link->pacing, &link->canvas, -DAY, link->now);
        send_frame(link);
    }
}

static void check_link(timestamp per_byte, timestamp trip, timestamp longest_delay,
                       timestamp oldest_line) {
    struct link link = {.per_byte = per_byte, .trip = trip};
    canvas_reset(&link.canvas, WIDTH, HEIGHT);
    send_frame(&link);
    run_busily(&link, 30 * SECOND);
    for (uint32_t key = 'a'; key <= 'z'; key++) {
        timestamp pressed = link.now;
        canvas_put(&link.canvas, 0, PROMPT_LINE, key, STYLE_PLAIN);
        pacing_want(&link.pacing, &link.canvas, pressed, link.now);
        send_frame(&link);
        run_busily(&link, 777 * MILLISECOND);
        assert_in_range(link.arrivals[PROMPT_LINE], pressed, pressed + longest_delay);
        for (int y = 0; y < HEIGHT; y++)
            assert_true(y == PROMPT_LINE || link.arrivals[y] > link.now - oldest_line);
    }
    pacing_free(&link.pacing);
    canvas_free(&link.canvas);
    ARRAY_FREE(&link.receipts);
}

TEST(a_slow_link_answers_keys_first_and_starves_no_line) {
    check_link(SECOND / 7000, 40 * MILLISECOND, 300 * MILLISECOND, 4 * SECOND);
}

TEST(a_fast_link_is_not_held_back_by_its_distance) {
    check_link(1, 150 * MILLISECOND, 50 * MILLISECOND, 100 * MILLISECOND);
}

TEST(a_terminal_that_never_answers_gets_every_frame) {
    check_link(0, DAY, 0, 50 * MILLISECOND);
}

RUN_TESTS(T(a_slow_link_answers_keys_first_and_starves_no_line),
          T(a_fast_link_is_not_held_back_by_its_distance),
          T(a_terminal_that_never_answers_gets_every_frame))
