/* A store that someone has edited, or that has rotted in a way that SQLite does not notice. */
#pragma once

#include "feedtop/base/slice.h"

/*
 * Each line is "TABLE COLUMN ROW VALUE", where the row counts from 0 or is * for all. A value is
 * null, a number, or else text. A copy of a good store is changed so, attached to, and run on from.
 */
void try_damaged_store(struct slice changes);
