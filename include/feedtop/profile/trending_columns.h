/* The trending items of a feed's text columns, for the whole feed and for each device. */
#pragma once

#include "feedtop/data/batch.h"
#include "feedtop/data/settings.h"
#include "feedtop/stat/trending.h"

/* Only this many devices, the first to report, have their own. */
enum { TRENDING_DEVICES = 2000 };

struct trending_column {
    uint32_t column;
    bool counts_words; /* and not whole cells */
    struct trending feed;
    ARRAY(struct trending) devices;
};

/* Zeroed is empty. */
struct trending_columns {
    struct trending_column *items;
    size_t count, capacity;
};

/* The rows have their standings. Columns are taken on as they appear. */
void trending_columns_add(struct trending_columns *columns, const struct feed_settings *feed,
                          const struct schema *schema, const struct batch *batch,
                          timestamp half_life);
void trending_columns_forget(struct trending_columns *columns, uint32_t device);
void trending_columns_transfer(struct trending_columns *columns, struct codec *codec);
void trending_columns_free(struct trending_columns *columns);
