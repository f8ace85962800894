/*
 * A watch's alerts about columns. It goes through a batch a column at a time and notes each *turn*,
 * where one goes wrong or comes right. Those that go wrong on the same row make one alert.
 */
#pragma once

#include "checker.h"

struct column_turn {
    size_t row;
    uint32_t column;
    bool goes_wrong;
    const char *alone, *together; /* what follows its name, and what follows several */
};

struct column_in_alert {
    uint32_t column, part;
};

struct columns_in_alerts {
    struct column_in_alert *items;
    size_t count, capacity;
};

/* Zeroed is empty. */
struct column_alerts {
    ARRAY(struct columns_in_alerts) by_device;
    ARRAY(struct column_turn) turns;
};

struct alert_wording {
    const char *comes_right, *goes_on; /* each follows the names */
    bool is_of_feed;                   /* and not of the row's device */
};

/* Raises what the turns amount to, and forgets them. */
void column_alerts_raise(struct column_alerts *alerts, struct checker *checker,
                         const struct batch *batch, struct alert_wording wording);
void column_alerts_forget(struct column_alerts *alerts, uint32_t device);
void column_alerts_transfer(struct column_alerts *alerts, struct codec *codec);
void column_alerts_free(struct column_alerts *alerts);
