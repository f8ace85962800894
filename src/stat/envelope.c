#include "feedtop/stat/envelope.h"

/* Four weeks, at 288 a day. */
enum { LESSONS_OF_HABIT = 8064 };

/* Once is an accident. What two gross excursions have both reached is a habit. */
static float habitual_peak(const struct excursion *excursion, uint32_t age) {
    return age - excursion->once_age <= LESSONS_OF_HABIT ? MIN(excursion->peak, excursion->once) : 0;
}

enum fate excursion_follow(struct excursion *excursion, struct envelope *envelope, enum side side,
                           double value, struct patience patience) {
    float distance = (float)outward(side, value - envelope->centre);
    bool is_beyond = envelope_is_passed(envelope, side, value), is_gross = excursion->is_gross,
         is_active = is_gross ? is_beyond : distance > excursion->peak;
    excursion->idle = is_active ? 0 : (uint8_t)(excursion->idle + 1);
    excursion->peak = MAX(excursion->peak, distance);
    bool has_lasted = ++excursion->lessons > (is_gross ? patience.gross : patience.usual);
    if (!has_lasted && excursion->idle <= patience.idle)
        return FATE_GOES_ON;
    float learned = is_gross && !has_lasted ? habitual_peak(excursion, envelope->age) : excursion->peak;
    envelope_widen(envelope, side, envelope->centre + outward(side, learned));
    envelope_widen(envelope, side, value);
    *excursion = (struct excursion){.once = is_gross ? excursion->peak : excursion->once,
                                    .once_age = is_gross ? envelope->age : excursion->once_age};
    return is_beyond ? FATE_TAKEN_IN : FATE_PASSED;
}
