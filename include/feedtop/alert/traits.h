/* What devices have in common: the categories that each keeps to, and the start of its name. */
#pragma once

#include "feedtop/data/alert_event.h"

struct device_category {
    uint64_t hash;
    uint32_t value; /* its id plus one, once the device has kept to it */
    uint32_t rows;  /* in a row, up to that */
};

struct category_column {
    ARRAY(struct device_category) by_device;
    struct names values;
    ARRAY(uint32_t) holders; /* by value */
};

/* Zeroed is empty. */
struct traits {
    ARRAY(struct category_column) columns;
    struct buffer common_start; /* of the names of the first `compared` devices */
    size_t compared;
    struct buffer text;
};

void traits_take_rows(struct traits *traits, const struct schema *schema, struct rows rows);
/* The event's traits, as incident.h has them. They are good until the next call. */
const char *traits_of(struct traits *traits, const struct schema *schema,
                      const struct names *devices, const struct alert_event *event);
void traits_forget(struct traits *traits, uint32_t device);
void traits_transfer(struct traits *traits, struct codec *codec);
void traits_free(struct traits *traits);
