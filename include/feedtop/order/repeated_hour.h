/* Tells the two autumn hours apart, by where each row stands in its file. */
#pragma once

#include "feedtop/data/batch.h"

/* Zeroed is ready. */
struct repeated_hour {
    struct names keys; /* the devices met in this change of the clocks */
    ARRAY(struct hour_pass) passes;
    timestamp change;
};

/*
 * `time` is the earlier of a row's two readings, and `later_by` apart from the other. `before` is
 * the time of the last row that had only one, or TIME_NONE. Returns the reading that is meant.
 */
timestamp repeated_hour_settle(struct repeated_hour *hour, struct text key, timestamp time,
                               timestamp later_by, timestamp before);
void repeated_hour_transfer(struct repeated_hour *hour, struct codec *codec);
void repeated_hour_free(struct repeated_hour *hour);
