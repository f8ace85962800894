#include "feedtop/stat/swings.h"

/* With fewer values, a zigzag and noise look the same, and it is taken for a zigzag. */
enum { ENOUGH_TO_TELL_NOISE = 20 };
/* Tops are level if they differ by no more than this share of the dip between them. */
#define LEVEL_TOLERANCE 0.2

/* Von Neumann's ratio of squared steps to squares is 2 for noise. This tests it at about 0.1%. */
static bool is_noise(const struct roughness *window) {
    double n = window->spread.count;
    return n >= ENOUGH_TO_TELL_NOISE &&
           window->squared_steps >=
               (2 - 5.6 / sqrt(n)) * (n - 1) * spread_variance(&window->spread);
}

static double least_swing(const struct roughness *window) {
    double range = window->extremes.max - window->extremes.min;
    double noise = sqrt(window->squared_steps / (2 * MAX(window->spread.count - 1, 1)));
    return MAX(range / 3, MIN(6 * noise, 0.6 * range));
}

static void add_turn(struct swings *swings, struct turn turn, int direction, struct turn point) {
    /* Where the series began is no turn, since nothing led up to it. */
    if (swings->direction != 0) {
        memmove(swings->turns + 1, swings->turns, (TURNS_KEPT - 1) * sizeof turn);
        swings->turns[0] = turn;
        swings->count = MIN(swings->count + 1, TURNS_KEPT);
    }
    swings->direction = direction;
    swings->high = swings->low = point;
}

/* The swing that led to a turn may have come to look small, now that the range has grown. */
static bool stands_out(const struct swings *swings, int index, double least) {
    return index + 1 >= swings->count ||
           fabs(swings->turns[index].value - swings->turns[index + 1].value) >= least;
}

void swings_observe(struct swings *swings, struct turn point, const struct roughness *window) {
    if (!swings->has_begun || point.value >= swings->high.value)
        swings->high = point;
    if (!swings->has_begun || point.value <= swings->low.value)
        swings->low = point;
    swings->has_begun = true;
    double least = least_swing(window);
    if (swings->direction >= 0 && swings->high.value - point.value > least)
        add_turn(swings, swings->high, -1, point);
    else if (swings->direction <= 0 && point.value - swings->low.value > least)
        add_turn(swings, swings->low, 1, point);
}

int swings_last_turn(const struct swings *swings, int64_t start, const struct roughness *window) {
    bool counts = swings->count > 0 && swings->turns[0].position > start && !is_noise(window);
    return counts && stands_out(swings, 0, (window->extremes.max - window->extremes.min) / 4)
               ? -swings->direction
               : 0;
}

bool swings_repeat(const struct swings *swings, int side, int count, int64_t start,
                   const struct roughness *window) {
    int oldest = 2 * (count - 1);
    if (swings_last_turn(swings, start, window) != side || swings->count <= oldest ||
        swings->turns[oldest].position <= start)
        return false;
    double edge = side > 0 ? window->extremes.max : window->extremes.min, shallowest = INFINITY,
           furthest = 0;
    for (int i = 0; i <= oldest; i++) {
        double distance = fabs(edge - swings->turns[i].value);
        if (i % 2 == 0)
            furthest = MAX(furthest, distance);
        else
            shallowest = MIN(shallowest, distance);
    }
    return furthest <= LEVEL_TOLERANCE * shallowest &&
           shallowest >= (window->extremes.max - window->extremes.min) / 4;
}
