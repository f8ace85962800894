/* Fifty pumps that each report twice a second. Five things go wrong, and come right, every two
 * minutes, each time to other pumps. */
#include "simulations.h"

enum { PUMPS = 50, TICKS_PER_REPORT = 25, ROLE_STEP = 7 };
enum { OVERHEATS = 6, FALLS_SILENT = 30, LOSES_SENSOR = 11, FREEZES = 22 };

struct pump {
    double temp, pressure, flow; /* its usual levels */
    double phase, drift;
    double gauge; /* the pressure that it last read */
};

static void *fleet_begin(struct random *random) {
    struct pump *pumps = NEW_ARRAY(struct pump, PUMPS);
    for (size_t i = 0; i < PUMPS; i++) {
        pumps[i].temp = 58 + 8 * random_uniform(random);
        pumps[i].pressure = 98 + 6 * random_uniform(random);
        pumps[i].flow = 5 + 2 * random_uniform(random);
        pumps[i].phase = 2 * M_PI * random_uniform(random);
    }
    return pumps;
}

static void report(struct pump *pump, int index, struct random *random, timestamp elapsed,
                   struct buffer *out) {
    double second = second_of_cycle(elapsed);
    int role = (int)((index + MAX(elapsed, 0) / TROUBLE_CYCLE * ROLE_STEP) % PUMPS);
    if (role == FALLS_SILENT && second >= 3 && second < 70)
        return;
    double heat = role == OVERHEATS ? trouble(second, 1, 32, 65) : 0,
           load = sin(seconds_of(elapsed) / 25 + pump->phase);
    bool has_flow =
        !(role == LOSES_SENSOR && second >= 7 && second < 55) && random_uniform(random) > 0.002;
    double fault_share = 0.01 + 0.2 * trouble(second, 8, 8, 50), draw = random_uniform(random);
    pump->drift = 0.97 * pump->drift + 0.06 * random_normal(random);

    begin_row(out, elapsed);
    buffer_printf(out, ",pump-%02d", index + 1);
    add_value(out,
              pump->temp + 1.2 * load + pump->drift + 0.5 * random_normal(random) +
                  42 * sqrt(heat) * (heat > 0.02),
              10);
    double pressure = pump->pressure + 0.8 * load + 0.6 * random_normal(random) + 6 * heat;
    pump->gauge = role == FREEZES && second >= 8 && second < 80 ? pump->gauge : pressure;
    add_value(out, pump->gauge, 10);
    add_value(out,
              has_flow ? pump->flow + 0.3 * load + 0.15 * random_normal(random) - 3 * heat : NAN,
              100);
    buffer_add_string(out, draw < fault_share ? ",fault\n"
                           : draw > 0.96      ? ",priming\n"
                           : draw > 0.82      ? ",idle\n"
                                              : ",ok\n");
}

static void fleet_tick(void *state, struct random *random, timestamp elapsed, struct buffer *out) {
    for (int index = reporter(elapsed, TICKS_PER_REPORT, TICKS_PER_REPORT); index < PUMPS;
         index += TICKS_PER_REPORT)
        report((struct pump *)state + index, index, random, elapsed, out);
}

const struct simulation simulation_fleet = {
    .name = "fleet",

    .header = "time,device,temp,pressure,flow,status\n",
    .head_start = 3 * MINUTE,
    .begin = fleet_begin,
    .tick = fleet_tick,
};
