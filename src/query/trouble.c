/* How much is wrong with a device, and in which column. */
#include "state.h"

/* A device whose alerts are over stays above the healthy ones for so many windows. */
enum { WINDOWS_REMEMBERED = 10, MOST_COUNTED = 99 };

static bool is_loud(const struct subject *subject, const struct booked_alert *alert) {
    return !alert->is_acknowledged &&
           (names_count(&subject->book->mutes) == 0 ||
            !book_is_muted(subject->book, alert->rule, slice_of(alert->key ? alert->key : "")));
}

enum severity worst_severity(const struct subject *subject, uint32_t device) {
    return column_severity(subject, device, NO_ID);
}

enum severity column_severity(const struct subject *subject, uint32_t device, uint32_t column) {
    struct booked_alerts firing = book_firing(subject->book, device);
    enum severity worst = SEVERITY_NONE;
    ARRAY_EACH (alert, &firing)
        if (column == NO_ID || alert->column == column)
            worst = MAX(worst, alert->severity);
    return worst;
}

/* From 1 for what has just happened down towards 0. Time passing never changes the order. */
static double freshness(const struct subject *subject, timestamp time) {
    return 1 / (1 + (double)MAX(subject->now - time, 0) / (double)MAX(window_length(subject), 1));
}

struct trouble trouble_of(const struct subject *subject, uint32_t device) {
    struct booked_alerts firing = book_firing(subject->book, device);
    struct {
        const struct booked_alert *gravest;
        uint32_t breadth;
        timestamp newest;
    } quiet = {.newest = TIME_NONE}, loud = quiet;
    ARRAY_EACH (alert, &firing) {
        __auto_type kind = is_loud(subject, alert) ? &loud : &quiet;
        if (!kind->gravest || alert->severity >= kind->gravest->severity)
            kind->gravest = alert;
        kind->breadth += alert->breadth;
        kind->newest = MAX(kind->newest, alert->since);
    }
    __auto_type counted = loud.gravest ? loud : quiet;
    if (!counted.gravest)
        return (struct trouble){0, NO_ID};
    double rank = counted.gravest->severity + (loud.gravest ? SEVERITY_CRITICAL : SEVERITY_NONE);
    return (struct trouble){(MOST_COUNTED + 2) * rank +
                                MIN(counted.breadth, (uint32_t)MOST_COUNTED) +
                                freshness(subject, counted.newest),
                            loud.gravest ? loud.gravest->column : NO_ID};
}

void weigh_past_trouble(struct query *query, const struct subject *subject) {
    query->past_trouble.count = 0;
    ARRAY_RESIZE(&query->past_trouble, subject->devices->by_id.count);
    ARRAY_EACH (alert, &subject->book->past) {
        if (alert->device >= query->past_trouble.count ||
            subject->now - alert->until > WINDOWS_REMEMBERED * window_length(subject) ||
            !slice_is(names_get(subject->devices, alert->device), alert->key ? alert->key : "") ||
            !is_loud(subject, alert))
            continue;
        double *weight = &query->past_trouble.items[alert->device];
        *weight = MAX(*weight, (double)alert->severity + freshness(subject, alert->until));
    }
}

uint32_t column_at_fault(const struct subject *subject) {
    struct trouble worst = {0, NO_ID};
    for (uint32_t device = 0; device + 1 < subject->book->firing.count; device++) {
        struct trouble trouble = trouble_of(subject, device);
        worst = trouble.weight > worst.weight ? trouble : worst;
    }
    return worst.column;
}
