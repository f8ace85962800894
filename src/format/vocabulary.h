/* What column names and units usually mean. */
#pragma once

#include "feedtop/base/prose.h"

enum meaning {
    MEANS_NOTHING,
    MEANS_TIME,
    MEANS_DEVICE,     /* device, host, sensor_id */
    MEANS_ID,         /* id, and any other *_id */
    MEANS_GROUP,      /* site, model, channel: might tell devices apart */
    MEANS_METRIC,     /* says what a long layout's value measures */
    MEANS_VALUE,      /* that value */
    MEANS_OCCURRENCE, /* request_id, line number: names a row, not a device */
    MEANS_STATE,      /* level, status, message: never a key */
};

enum meaning name_meaning(struct slice name);
/* Whether the name is that of a temperature, a pressure or the like. */
bool name_is_of_a_level(struct slice name);
/* Whether a header cell is a unit, such as "m/s" or "[°C]". */
bool text_is_unit(struct slice text);
/* Whether a number followed by this is a quantity, as "797 MiB" is and "3rd" is not. */
bool word_is_log_level(struct slice word);
bool suffix_is_unit(struct slice suffix);
/* What a number in `from` is multiplied by to be in `to`, or 0 if they measure different things. */
double unit_ratio(struct slice from, struct slice to);
