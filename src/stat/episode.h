/* Makes one incident of all that the views find between a first finding and a spell of calm. */
#pragma once

#include "exam.h"

/* The aspects of `found` that may begin an incident. */
unsigned episode_news(const struct episode *episode, unsigned found, struct review review);
/* Whether the hours are wrong again within a day of an incident in which they were for long. */
bool episode_has_broken_hours(const struct episode *episode, unsigned found, struct review review);
/* After a review on `values` values. */
enum course episode_follow(struct episode *episode, const struct hearing *hearing,
                           struct review review, uint32_t values);
