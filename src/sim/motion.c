/* A football match, seen by the ball's sensor and by the players'; and delivery vans. */
#include "simulations.h"

enum { PLAYERS = 10, TICKS_PER_FIX = 5, TICKS_PER_PASS = 75 };

struct spot {
    double x, y;
};

/* In metres. Each keeps to a patch of the pitch. */
static struct spot player_at(int player, timestamp elapsed) {
    double seconds = seconds_of(elapsed);
    int row = player / 5;
    return (struct spot){12 + 20 * (player % 5) + 7 * sin(seconds / 4 + player),
                         18 + 32 * row + 12 * cos(seconds / 5 + 2 * player)};
}

/* A player often kicks the ball on for himself. */
static int kicker_of(const void *seed, int64_t pass) {
    struct random random = random_for(seed, pass);
    return random_uniform(&random) < 0.5 ? kicker_of(seed, pass - 1)
                                         : (int)random_below(&random, PLAYERS);
}

static void ball_tick(void *state, struct random *random, timestamp elapsed, struct buffer *out) {
    const timestamp length = TICKS_PER_PASS * SIMULATION_TICK;
    if (reporter(elapsed, 1, TICKS_PER_FIX) < 0)
        return;
    int64_t pass = floor_divide(elapsed, length);
    struct spot from = player_at(kicker_of(state, pass), pass * length),
                to = player_at(kicker_of(state, pass + 1), (pass + 1) * length);
    double share = (double)(elapsed - pass * length) / (double)length;
    begin_row(out, elapsed);
    add_value(out, from.x + (to.x - from.x) * share, 100);
    add_value(out, from.y + (to.y - from.y) * share, 100);
    add_value(out, share == 0 ? 70 + 60 * random_uniform(random) : 8 * random_uniform(random), 10);
    buffer_add_char(out, '\n');
}

static void players_tick(void *state, struct random *random, timestamp elapsed,
                         struct buffer *out) {
    for (int player = reporter(elapsed, TICKS_PER_FIX, TICKS_PER_FIX); player < PLAYERS;
         player += TICKS_PER_FIX) {
        struct spot spot = player_at(player, elapsed);
        begin_row(out, elapsed);
        buffer_printf(out, ",%s-%d", player % 2 ? "blue" : "red", player / 2 + 1);
        add_value(out, spot.x, 100);
        add_value(out, spot.y, 100);
        buffer_add_char(out, '\n');
    }
}

enum { VANS = 6, STRAYS = 1, STALLS = 3, SPEEDS = 4 };

/* The route is a ring of 400 m round this point, as in route.geojson. */
#define ROUTE_LATITUDE 53.4
#define ROUTE_LONGITUDE (-2.98)
#define ROUTE_RADIUS 400.0
#define METRES_PER_DEGREE 111195.0

static void *vans_begin(struct random *random) {
    double *angles = NEW_ARRAY(double, VANS);
    for (int van = 0; van < VANS; van++)
        angles[van] = 2 * M_PI * van / VANS;
    return angles;
}

static void vans_tick(void *state, struct random *random, timestamp elapsed, struct buffer *out) {
    int van = reporter(elapsed, VANS, 50);
    if (van < 0)
        return;
    double second = second_of_cycle(elapsed), *angle = (double *)state + van;
    double speed = van == STALLS && second >= 0 && second < 60   ? 0
                   : van == SPEEDS && second >= 5 && second < 40 ? 24
                                                                 : 10;
    double radius = ROUTE_RADIUS + (van == STRAYS ? 180 * trouble(second, 0, 30, 60) : 0) +
                    0.3 * random_normal(random);
    *angle += speed / radius;
    begin_row(out, elapsed);
    buffer_printf(out, ",van-%d", van + 1);
    add_value(out, ROUTE_LATITUDE + radius * sin(*angle) / METRES_PER_DEGREE, 1e6);
    add_value(out,
              ROUTE_LONGITUDE +
                  radius * cos(*angle) / METRES_PER_DEGREE / cos(ROUTE_LATITUDE * M_PI / 180),
              1e6);
    buffer_add_char(out, '\n');
}

const struct simulation simulation_ball = {"ball", "time,x,y,acceleration\n", 3 * MINUTE,
                                           begin_with_seed, ball_tick};
const struct simulation simulation_players = {"players", "time,player,x,y\n", 3 * MINUTE,
                                              begin_with_seed, players_tick};
const struct simulation simulation_vans = {"vans", "time,van,lat,lon\n", 3 * MINUTE, vans_begin,
                                           vans_tick};
