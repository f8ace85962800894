/* The device table's columns: `rate`, `temp.p95` and the like. */
#pragma once

#include "measure.h"

struct figure {
    const struct statistic *statistic;
    uint32_t column; /* or ROW_RATE */
};

/* One device's figures, of which each part is worked out when it is first needed. */
struct reckoning {
    const struct subject *subject;
    uint32_t device;
    struct recent recent;
    struct estimates estimates;
    struct moments moments;
    uint32_t moments_column;
};

struct reckoning reckoning_begin(const struct subject *subject, uint32_t device);
struct reckoning reckoning_within(const struct subject *subject, uint32_t device,
                                  struct period period);
/* By column. They need all of the values, so they are slower than the rest. */
const struct figures *reckoning_figures(struct reckoning *reckoning);
void reckoning_end(struct reckoning *reckoning);

bool figure_parse(const struct schema *schema, struct word text, struct figure *figure,
                  struct error *error);
struct figure figure_named(const char *statistic, uint32_t column);
/* `is_qualified` puts the column's name before the statistic's. */
struct heading_view figure_heading(struct figure figure, const struct subject *subject,
                                   bool is_qualified, struct arena *arena);
/* NULL past the last. */
const char *statistic_name(size_t index);
bool figure_is_text(struct figure figure);
/* The commonest item, or the name of a trend. It lasts as long as the reckoning. */
struct text figure_text(struct figure figure, struct reckoning *reckoning);
/* What it sorts by. NaN where there is none. */
double figure_value(struct figure figure, struct reckoning *reckoning);
struct figure_view figure_view(struct figure figure, struct reckoning *reckoning,
                               struct arena *arena);

/* "ok 80%, idle 15%" */
const char *describe_top_items(const struct figures *figures, size_t most, struct arena *arena);
