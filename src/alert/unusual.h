/* The parts of the `unusual` watch: unusual.c feeds the detector, and the rest are named below. */
#pragma once

#include "checker.h"
#include "feedtop/stat/novelty.h"
#include "feedtop/stat/rhythm.h"

/* One column of one device. Zeroed has had no value. */
struct series {
    struct novelty novelty;
    timestamp alert_began;
    uint32_t alert;       /* the first slot of the alert that it is in, plus one */
    float suspected_code; /* a value like -999 that it has had once, or 0 */
    bool has_new_normal;  /* since its alert began */
};

/* Its arrays are by slot, and empty until it is watched. */
struct unusual_device {
    struct rhythm rhythm;
    ARRAY(struct gathering) gatherings; /* apart from the rest, for the cache's sake */
    ARRAY(struct series) series;
};

struct unusual_column {
    uint32_t index; /* in the schema */
    float code;     /* that stands for no value, or 0 */
    struct peers peers;
};

struct slot_finding {
    uint32_t slot;
    struct finding finding;
};

struct unusual {
    ARRAY(struct unusual_device) devices;
    ARRAY(struct unusual_column) columns; /* by slot, in the order in which they came */
    struct {
        size_t slots, series, with_views; /* of all devices */
        double crowd;                     /* follows from the number of series */
        bool is_shed;
    } totals;

    uint32_t schema_version; /* that the columns were chosen from, plus one */
    ARRAY(const double *) numbers;       /* of the batch, by slot */
    ARRAY(struct slot_finding) findings; /* of the row at hand */
};

/* The row at hand. */
struct cursor {
    const struct batch *batch;
    size_t row;
    struct unusual_device *device;
};

/* unusual_values.c: what is a measurement. */
bool unusual_watches_column(const struct column *column);
bool value_looks_like_code(double value);

/* unusual_alerts.c: incidents become alerts. */
/* Raises one alert for the row's findings, unless the device has a recent one for them to join. */
void unusual_fire(struct checker *checker, struct cursor at);
/* Resolves the alert, if all of its columns' incidents are over. */
void unusual_try_to_resolve(struct checker *checker, struct cursor at, uint32_t alert);
void unusual_abandon_alerts(struct checker *checker, timestamp now);
