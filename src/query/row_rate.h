/*
 * The row rate, in the unit of rate_unit_of. Rows are set against the time that they took to come,
 * and not against the length of their panes, so a regular feed's rate is exact wherever the panes'
 * edges fall.
 */
#pragma once

#include "recent.h"

double recent_row_rate(const struct subject *subject, const struct recent *recent);
/* Fills in a point for each step of `period`, which is on the device's clock. */
void row_rate_fill(const struct subject *subject, const struct recent *recent, struct period period,
                   struct series series);
/* Up to when a pane's rows are the device's latest word: to the next pane, but not into an outage.
 */
timestamp pane_holds_until(const struct subject *subject, const struct recent *recent,
                           size_t index);
