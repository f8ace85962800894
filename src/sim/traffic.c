/* A web shop's requests and their answers, and card payments. */
#include "simulations.h"

enum { SLOWEST_ANSWER_TICKS = 40, HOSTS = 4 };

struct request {
    bool is_made, is_answered, fails;
    int host, ticks;
    const char *path;
};

/* One host starts to fail, and to leave some requests unanswered. */
static struct request request_at(const void *seed, timestamp elapsed) {
    static const char *const paths[] = {"/", "/", "/", "/search", "/search", "/cart", "/pay"};
    struct random random = random_for(seed, elapsed);
    struct request request = {random_uniform(&random) < 0.6,
                              .host = (int)random_below(&random, HOSTS),
                              .path = paths[random_below(&random, COUNT_OF(paths))]};
    double illness = request.host == 2 ? trouble(second_of_cycle(elapsed), 3, 5, 50) : 0;
    request.fails = random_uniform(&random) < 0.005 + 0.4 * illness;
    request.is_answered = random_uniform(&random) >= 0.04 * illness;
    request.ticks =
        (int)MIN(1 + (2 + 8 * illness) * exp(0.5 * random_normal(&random)), SLOWEST_ANSWER_TICKS);
    return request;
}

static int64_t id_at(timestamp elapsed) {
    return 100000 + elapsed / SIMULATION_TICK;
}

static void requests_tick(void *state, struct random *random, timestamp elapsed,
                          struct buffer *out) {
    struct request request = request_at(state, elapsed);
    if (!request.is_made)
        return;
    begin_row(out, elapsed);
    buffer_printf(out, ",web-%d,r%lld,%s,user-%u\n", request.host + 1, (long long)id_at(elapsed),
                  request.path, random_below(random, 300));
}

static void answers_tick(void *state, struct random *random, timestamp elapsed,
                         struct buffer *out) {
    for (int ticks = SLOWEST_ANSWER_TICKS; ticks > 0; ticks--) {
        struct request request = request_at(state, elapsed - ticks * SIMULATION_TICK);
        if (!request.is_made || !request.is_answered || request.ticks != ticks)
            continue;
        begin_row(out, elapsed);
        buffer_printf(out, ",web-%d,r%lld,%d,%d\n", request.host + 1,
                      (long long)id_at(elapsed - ticks * SIMULATION_TICK),
                      request.fails ? 500 : 200, (int)(ticks * SIMULATION_TICK / MILLISECOND));
    }
}

/* Every twenty seconds a thief tries a card with small payments, and then makes a large one. */
static void payments_tick(void *state, struct random *random, timestamp elapsed,
                          struct buffer *out) {
    static const char *const shops[] = {"grocer", "cafe", "fuel", "books", "pharmacy"};
    int second = elapsed >= 0 && elapsed % SECOND == 0 ? (int)(elapsed / SECOND % 20) : 0;
    if (second >= 3 && second <= 6) {
        begin_row(out, elapsed);
        buffer_printf(out, ",card-%d,%s", 41 + (int)(elapsed / (20 * SECOND) % 4),
                      second < 6 ? "games" : "jeweller");
        add_value(out,
                  second < 6 ? 0.5 + 2 * random_uniform(random)
                             : 1200 + 900 * random_uniform(random),
                  100);
    } else if (random_uniform(random) < 0.2) {
        begin_row(out, elapsed);
        buffer_printf(out, ",card-%u,%s", 1 + random_below(random, 40),
                      shops[random_below(random, COUNT_OF(shops))]);
        add_value(out, MIN(25 * exp(0.9 * random_normal(random)), 250), 100);
    } else {
        return;
    }
    buffer_add_char(out, '\n');
}

const struct simulation simulation_requests = {"requests", "time,host,id,path,user\n", 3 * MINUTE,
                                               begin_with_seed, requests_tick};
const struct simulation simulation_answers = {"answers", "time,host,request_id,status,ms\n",
                                              3 * MINUTE, begin_with_seed, answers_tick};
const struct simulation simulation_payments = {"payments", "time,card,shop,amount\n", 3 * MINUTE,
                                               begin_with_seed, payments_tick};
