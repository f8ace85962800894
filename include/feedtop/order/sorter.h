/* A stable sort of any number of rows by time, in fixed memory and a temporary file. */
#pragma once

#include "feedtop/data/batch.h"

/* `run_size` is how many bytes of rows are sorted in memory at a time. */
struct sorter *sorter_new(size_t run_size);
bool sorter_add(struct sorter *sorter, const struct batch *batch, const struct schema *schema,
                struct error *error);
/* Ends the adding, and goes to the earliest row. It may be called again. */
bool sorter_rewind(struct sorter *sorter, struct error *error);
/* Fills `batch` with the next rows, or with none at the end. */
bool sorter_next(struct sorter *sorter, const struct schema *schema, struct batch *batch,
                 struct error *error);
/* Does the work of the next sorter_next, so that another thread can do it early. */
void sorter_read_ahead(struct sorter *sorter, const struct schema *schema);
/* The share of the rows that sorter_next has given. */
double sorter_progress(const struct sorter *sorter);
void sorter_free(struct sorter *sorter);
