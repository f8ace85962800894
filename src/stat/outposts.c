#include "feedtop/stat/outposts.h"

enum { LEAST_REPEATS = 3, LEAST_OTHERS = 10 };

/* Round negative numbers, runs of nines, and the ends of integer types. */
static bool looks_like_a_code(double value) {
    double size = fabs(value), digits = round(log10(size));
    bool is_nines =
        digits >= 2 - (value < 0) && pow(10, digits) - size > 0 && pow(10, digits) - size <= 1;
    bool is_round = value <= -100 && fmod(size, pow(10, floor(log10(size)))) == 0;
    bool is_type_limit = size >= 127 && (exp2(round(log2(size))) - size == 1 ||
                                         (value < 0 && exp2(round(log2(size))) == size));
    return is_nines || is_round || is_type_limit;
}

static bool is_code(const struct outposts *outposts, const struct outpost *end,
                    const struct outpost *other, double value) {
    uint64_t others = outposts->count - end->count;
    double gap = end->furthest - end->next, range = end->next + other->furthest;
    /* Where the rest are a few levels and no spread of readings, this is just one more level. */
    bool are_readings =
        others >= LEAST_OTHERS && range > 0 && end->next_count + other->count < others * 9 / 10;
    if (end->count < LEAST_REPEATS || !are_readings || value == 0)
        return false;
    return looks_like_a_code(value) ? gap > 1 && gap >= range / 10
                                    : gap >= 3 * range && end->count >= outposts->count / 100;
}

double outposts_code(const struct outposts *outposts, uint64_t *count) {
    bool is_low = is_code(outposts, &outposts->low, &outposts->high, -outposts->low.furthest);
    *count = is_low ? outposts->low.count : outposts->high.count;
    return is_low ? -outposts->low.furthest
           : is_code(outposts, &outposts->high, &outposts->low, outposts->high.furthest)
               ? outposts->high.furthest
               : NAN;
}
