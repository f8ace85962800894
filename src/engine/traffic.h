/* Which feeds have to wait for others: for a table, for the slower side of a join, or for their
 * turn to print. */
#pragma once

#include "feed.h"

/* Lists the tables that each feed needs. Fails on a table that is needed to make itself. */
bool traffic_plan(struct feed *feeds, size_t count, struct shelf *shelf, struct error *error);
/* Sets which feeds are held for now. Returns when that may change by itself, on the steady clock.
 */
timestamp traffic_direct(struct feed *feeds, size_t count, struct shelf *shelf);
