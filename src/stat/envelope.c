#include "feedtop/stat/envelope.h"

enum excursion envelope_stray(struct envelope *envelope, enum side side, double value,
                              struct patience patience) {
    struct edge *edge = &envelope->edges[side];
    float distance = (float)outward(side, value - envelope->centre);
    bool is_beyond = outward(side, value) > edge->record,
         is_active = edge->is_gross ? is_beyond : distance > edge->peak;
    edge->idle = is_active ? 0 : (uint16_t)(edge->idle + 1);
    edge->peak = MAX(edge->peak, distance);
    bool has_lasted = ++edge->lessons > (edge->is_gross ? patience.gross : patience.usual);
    if (!has_lasted && edge->idle <= patience.idle)
        return EXCURSION_GOES_ON;
    /* Once is an accident. What two gross excursions have both reached is a habit. */
    float learned = edge->is_gross && !has_lasted ? MIN(edge->peak, edge->once) : edge->peak;
    double reached = MAX(outward(side, envelope->centre) + learned, outward(side, value));
    *edge = (struct edge){.record = MAX(edge->record, reached),
                          .once = edge->is_gross ? edge->peak : edge->once};
    return is_beyond ? EXCURSION_TAKEN_IN : EXCURSION_PASSED;
}
