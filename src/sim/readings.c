/* Weather stations, overlapping sensors, disks, meters, and a heated room. */
#include "simulations.h"

/* They report in Fahrenheit, write -200 for no reading, and send some rows twice. */
static void stations_tick(void *state, struct random *random, timestamp elapsed,
                          struct buffer *out) {
    static const char *const names[] = {"harbour", "airport", "summit", "valley", "test-bench"};
    static const char *const remarks[] = {"all well", "all well", "gusts #wind", "#fog lifting",
                                          "#rain and #wind"};
    int index = reporter(elapsed, COUNT_OF(names), 25);
    if (index < 0)
        return;
    struct buffer row = {0};
    begin_row(&row, elapsed);
    buffer_printf(&row, ",%s", names[index]);
    add_value(&row,
              random_uniform(random) < 0.05
                  ? -200
                  : 61 - 4 * index + 3 * sin(seconds_of(elapsed) / 30 + index) +
                        random_normal(random),
              10);
    add_value(&row, 70 + 5 * index + 2 * random_normal(random), 1);
    buffer_printf(&row, ",%s\n", remarks[random_below(random, COUNT_OF(remarks))]);
    for (int copies = 1 + (random_uniform(random) < 0.1); copies > 0; copies--)
        buffer_add(out, buffer_slice(&row));
    buffer_free(&row);
}

/* Two halls with five sensors each. One of them drifts. */
static void sensors_tick(void *state, struct random *random, timestamp elapsed,
                         struct buffer *out) {
    int index = reporter(elapsed, 10, 25), hall = index / 5;
    if (index < 0)
        return;
    begin_row(out, elapsed);
    buffer_printf(out, ",sensor-%d,%s", index + 1, hall ? "south" : "north");
    add_value(out,
              19 + 4 * hall + sin(seconds_of(elapsed) / 40) + 0.15 * (index % 5) +
                  0.02 * random_normal(random) +
                  (index == 2 ? 9 * trouble(second_of_cycle(elapsed), 4, 6, 60) : 0),
              100);
    buffer_add_char(out, '\n');
}

/* One fills up, and is cleared. Another's load has a peak. */
static void disks_tick(void *state, struct random *random, timestamp elapsed, struct buffer *out) {
    int index = reporter(elapsed, 8, 25);
    double second = second_of_cycle(elapsed);
    if (index < 0)
        return;
    begin_row(out, elapsed);
    buffer_printf(out, ",db-%d", index + 1);
    add_value(out,
              40 + 3 * index + 0.05 * random_normal(random) +
                  (index == 4 && second > 0 && second < 90 ? 0.45 * second : 0),
              100);
    add_value(out,
              2 + 0.1 * random_normal(random) + (index == 1 ? 6 * trouble(second, 0, 12, 12) : 0),
              100);
    buffer_add_char(out, '\n');
}

/* The history and the live feed agree wherever they overlap. */
static void meters_tick(void *state, struct random *random, timestamp elapsed, struct buffer *out) {
    int index = reporter(elapsed, 6, 50);
    struct random own = random_for(state, elapsed);
    if (index < 0)
        return;
    begin_row(out, elapsed);
    buffer_printf(out, ",meter-%d", index + 1);
    add_value(out,
              3 + index + sin(seconds_of(elapsed) / 50) + 0.2 * random_normal(&own) +
                  (index == 3 ? 7 * trouble(second_of_cycle(elapsed), 8, 4, 50) : 0),
              100);
    buffer_add_char(out, '\n');
}

struct room {
    double temp, heater, power;
};

static void *room_begin(struct random *random) {
    return memcpy(NEW(struct room), &(struct room){.temp = 12}, sizeof(struct room));
}

/* The heater takes a while to warm, and the room loses heat to the outside, faster when its window
 * is open. */
static void room_tick(void *state, struct random *random, timestamp elapsed, struct buffer *out) {
    struct room *room = state;
    double second = second_of_cycle(elapsed), step = seconds_of(SIMULATION_TICK);
    bool is_open = second >= 10 && second < 70;
    room->heater += step * (room->power - room->heater) / 1.5;
    room->temp += step * (0.012 * room->heater - (room->temp - 8) * (is_open ? 0.07 : 0.03));
    if (reporter(elapsed, 1, 10) < 0)
        return;
    begin_row(out, elapsed);
    add_value(out, room->temp + 0.01 * random_normal(random), 100);
    buffer_add_string(out, is_open ? ",true\n" : ",false\n");
}

static void room_hear(void *state, double power) {
    ((struct room *)state)->power = CLAMP(power, 0, 100);
}

const struct simulation simulation_stations = {"stations",
                                               "time,station,Temp (F),humidity,remark\n",
                                               3 * MINUTE, begin_with_seed, stations_tick};
const struct simulation simulation_sensors = {"sensors", "time,sensor,hall,temp\n", 3 * MINUTE,
                                              begin_with_seed, sensors_tick};
const struct simulation simulation_disks = {"disks", "time,host,used,load\n", 3 * MINUTE,
                                            begin_with_seed, disks_tick};
const struct simulation simulation_meters = {"meters", "time,meter,kw\n", 20 * SECOND,
                                             begin_with_seed, meters_tick};
const struct simulation simulation_meter_history = {"meter-history", "time,meter,kw\n",
                                                    10 * MINUTE,     begin_with_seed,
                                                    meters_tick,     .is_history = true};
const struct simulation simulation_room = {
    "room", "time,temp,window_open\n", MINUTE, room_begin, room_tick, "power", room_hear};
