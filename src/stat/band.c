#include "feedtop/stat/band.h"

/* Four weeks, at 288 a day. */
enum { REVIEWS_OF_HABIT = 8064 };

/* Once is an accident. What two gross excursions have both reached is a habit. */
static float habitual_peak(const struct excursion *excursion, uint32_t age) {
    return age - excursion->once_age <= REVIEWS_OF_HABIT ? MIN(excursion->peak, excursion->once)
                                                         : 0;
}

bool excursion_is_due(const struct excursion *excursion, uint32_t age, uint32_t period,
                      double distance) {
    int64_t off = (int64_t)(age - excursion->reviews - excursion->once_age) - period;
    return llabs(off) <= period / 6 && distance <= 1.5 * excursion->once;
}

enum fate excursion_follow(struct excursion *excursion, struct band *band, enum side side,
                           double value, struct patience patience) {
    float distance = (float)outward(side, value - band->centre);
    bool is_beyond = band_is_passed(band, side, value), is_gross = excursion->is_gross,
         is_active = is_gross ? is_beyond : distance > excursion->peak;
    excursion->idle = is_active ? 0 : (uint8_t)(excursion->idle + 1);
    excursion->peak = MAX(excursion->peak, distance);
    bool has_lasted = ++excursion->reviews > (is_gross ? patience.gross : patience.usual);
    if (!has_lasted && excursion->idle <= patience.idle)
        return FATE_GOES_ON;
    float learned = is_gross && !has_lasted ? habitual_peak(excursion, band->age) : excursion->peak;
    band_widen(band, side, band->centre + outward(side, learned));
    band_widen(band, side, value);
    *excursion = (struct excursion){.once = is_gross ? excursion->peak : excursion->once,
                                    .once_age = is_gross ? band->age - excursion->reviews
                                                         : excursion->once_age};
    return is_beyond ? FATE_TAKEN_IN : FATE_PASSED;
}
