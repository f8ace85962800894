/* A feed with `publish`: one of the workers of a consumer group. It tallies its rows, and hands
 * each tally to its source. */
#pragma once

#include "feed.h"

/* Refuses what a worker cannot do with only its share of the rows. */
bool publisher_check(const struct engine_plan *plan, const struct feed_settings *feed,
                     struct error *error);
/* NULL unless the feed publishes. */
struct publisher *publisher_new(struct feed *feed);
struct observer publisher_observer(struct publisher *publisher);
/* The feed starts over if the rows that come next are of another assignment of partitions. */
void publisher_follow(struct publisher *publisher, uint32_t assignment);
/* Publishes if that is due, and returns when it next is, on the steady clock. */
bool publisher_tend(struct publisher *publisher, timestamp *due, struct error *error);
/* Publishes the rest. In a hurry, it is no failure to leave that to the next worker. */
bool publisher_finish(struct publisher *publisher, bool is_hurried, struct error *error);
void publisher_free(struct publisher *publisher);
