/* Functions of a latitude and a longitude. */
#include "feedtop/stat/geometry.h"
#include "memory.h"
#include "recent.h"

/* What is off the globe is missing. */
static bool location_at(const struct term *term, size_t argument, size_t row,
                        struct location *location) {
    *location =
        (struct location){numbers_of(term, argument)[row], numbers_of(term, argument + 1)[row]};
    return fabs(location->latitude) <= 90 && fabs(location->longitude) <= 360;
}

static double metres_between(struct location a, struct location b) {
    return great_circle_metres(a.latitude, a.longitude, b.latitude, b.longitude);
}

static void distance(struct term *term, struct evaluation *evaluation) {
    struct location a, b;
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] = location_at(term, 0, row, &a) && location_at(term, 2, row, &b)
                                     ? metres_between(a, b)
                                     : NAN;
}

static void inside(struct term *term, struct evaluation *evaluation) {
    struct location at;
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] =
            location_at(term, 0, row, &at) ? (double)fence_holds(&term->reference->fence, at) : NAN;
}

static void distance_to(struct term *term, struct evaluation *evaluation) {
    struct location at;
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] =
            location_at(term, 0, row, &at) ? fence_distance(&term->reference->fence, at) : NAN;
}

static struct term *require_area(struct expr *expr, struct term *call) {
    if (call->reference && call->reference->fence.polygons == 0)
        return term_fail(expr, call->arguments[2]->start,
                         "shape \"%s\" has no polygon, so nothing is inside it; for a route or a "
                         "point, use distance_to",
                         call->reference->name);
    return term_new(expr, *call);
}

struct last_fix {
    struct location location;
    timestamp time;
    double speed;
    bool is_set;
};

/* A second fix at the same time has no speed, and the next is measured from the first. */
static void speed(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct last_fix *last = state_at(term, evaluation, row),
                        fix = {.time = evaluation->batch->times[row], .speed = NAN, .is_set = true};
        bool is_fix = is_new_row(evaluation, row) && location_at(term, 0, row, &fix.location);
        if (is_fix && last->is_set && fix.time > last->time)
            fix.speed =
                metres_between(last->location, fix.location) / seconds_of(fix.time - last->time);
        if (is_fix && (!last->is_set || fix.time > last->time || fix.time < last->time - MINUTE))
            *last = fix;
        term->own.numbers[row] = evaluation->is_tick && last->is_set ? last->speed : fix.speed;
    }
}

/* The term's number says along which axis through the earth. */
static void coordinate(struct term *term, struct evaluation *evaluation) {
    struct location at;
    for (size_t row = 0; row < evaluation->rows; row++) {
        bool is_fix = location_at(term, 0, row, &at);
        struct unit_vector vector = unit_vector_at(at.latitude, at.longitude);
        term->own.numbers[row] = !is_fix             ? NAN
                                 : term->number == 0 ? vector.x
                                 : term->number == 1 ? vector.y
                                                     : vector.z;
    }
}

static double range(void *state, const struct reading *reading) {
    const struct extremes *extremes = state;
    return extremes->count > 0 ? extremes->max - extremes->min : NAN;
}

static void diagonal(struct term *term, struct evaluation *evaluation) {
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct unit_vector sides = {numbers_of(term, 0)[row], numbers_of(term, 1)[row],
                                    numbers_of(term, 2)[row]};
        term->own.numbers[row] =
            isnan(sides.x) ? NAN : metres_of_chord(chord_between(sides, (struct unit_vector){0}));
    }
}

/* The size of the box round the positions. Unlike a path's length, it does not add up a parked
 * receiver's jitter. */
static struct term *bind_moved(struct expr *expr, struct term *call) {
    static const struct reducer extremes = EXTREMES_REDUCER;
    static const struct function spread = {
        "moved",        "nw:n", evaluate_window, .memory = &recent_memory, .reducer = &extremes,
        .result = range};
    struct term whole = *call;

    whole.arguments = ARENA_NEW(&expr->arena, struct term *, whole.argument_count = 3);
    for (size_t axis = 0; axis < 3; axis++) {
        struct term along = {.type = TYPE_NUMBER,
                             .evaluate = coordinate,
                             .arguments = call->arguments,
                             .argument_count = 2,
                             .number = (double)axis,
                             .start = call->start,
                             .end = call->end};
        struct term *arguments[] = {term_new(expr, along),
                                    call->arguments[call->argument_count - 1]};
        whole.arguments[axis] = term_apply(expr, &spread,
                                           (struct term){.arguments = arguments,
                                                         .argument_count = call->argument_count - 1,
                                                         .start = call->start,
                                                         .end = call->end},
                                           TYPE_NUMBER);
        if (!whole.arguments[axis])
            return NULL;
    }
    return term_new(expr, whole);
}

static const struct memory_kind fixes = {.device_size = sizeof(struct last_fix)};

/* clang-format off */
static const struct function functions[] = {
    {"distance",    "nnnn:n", .evaluate = distance,    .gives_metres = true},
    {"speed",       "nn:n",   .evaluate = speed,       .memory = &fixes},
    {"moved",       "nnw:n",  .evaluate = diagonal,    .gives_metres = true, .bind = bind_moved},
    {"inside",      "nng:b",  .evaluate = inside,      .bind = require_area, .shows_value = true},
    {"distance_to", "nng:n",  .evaluate = distance_to, .gives_metres = true},
};
/* clang-format on */

const struct function_table place_functions = {functions, COUNT_OF(functions)};
