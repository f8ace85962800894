/* The parts of the `unusual` watch: unusual.c feeds the detector, and the rest are named below. */
#pragma once

#include "checker.h"
#include "feedtop/stat/novelty.h"
#include "feedtop/stat/rhythm.h"

/* One column of one device. Zeroed has had no value. */
struct series {
    struct novelty novelty;
    timestamp alert_began;
    uint32_t alert;       /* the first column of the alert that it is in, plus one */
    float suspected_code; /* a value like -999 that it has had once, or 0 */
    bool has_new_normal;  /* since its alert began */
};

struct unusual_column {
    ARRAY(struct gathering)
    gatherings;                  /* by device, and apart from the rest for the cache's sake */
    ARRAY(struct series) series; /* by device */
    struct peers peers;
    float code; /* that stands for no value, or 0 */
};

struct column_finding {
    uint32_t column;
    struct finding finding;
};

struct unusual {
    ARRAY(struct rhythm) rhythms; /* by device */
    ARRAY(struct unusual_column) columns;
    struct {
        size_t series, with_views;
        double crowd; /* follows from the number of series */
        bool is_shed;
    } totals;

    struct column_list watched; /* for this version of the schema */
    uint32_t schema_version;
    ARRAY(struct column_finding) findings; /* of the row at hand */
};

/* NULL if the device has had no value in the column. */
static inline struct series *unusual_series(const struct unusual *unusual, uint32_t column,
                                            uint32_t device) {
    const struct unusual_column *watched = &unusual->columns.items[column];
    return device < watched->series.count &&
                   novelty_has_begun(&watched->series.items[device].novelty)
               ? &watched->series.items[device]
               : NULL;
}

/* unusual_values.c: what is a measurement. */
bool unusual_watches_column(const struct column *column);
bool value_looks_like_code(double value);

/* unusual_alerts.c: incidents become alerts. */
/* Raises one alert for the row's findings, unless the device has a recent one for them to join. */
void unusual_fire(struct checker *checker, const struct batch *batch, size_t row);
/* Resolves the alert, if all of its columns' incidents are over. */
void unusual_try_to_resolve(struct checker *checker, const struct batch *batch, size_t row,
                            uint32_t alert);
void unusual_abandon_alerts(struct checker *checker, timestamp now);
