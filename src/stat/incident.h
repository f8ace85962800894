/* Makes one incident of all that the views find between a first finding and a spell of calm. */
#pragma once

#include "exam.h"

/* The aspects of `found` that may begin an incident. */
unsigned incident_news(const struct incident *incident, unsigned found, struct lesson lesson);
/* Whether the hours are wrong again within a day of an incident in which they were for long. */
bool incident_has_broken_hours(const struct incident *incident, unsigned found,
                               struct lesson lesson);
/* After a lesson on `values` values. */
enum turn incident_follow(struct incident *incident, const struct hearing *hearing,
                          struct lesson lesson, uint32_t values);
