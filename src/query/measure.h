/* A device's figures and series, made from its panes. */
#pragma once

#include "feedtop/query/query.h"

/* Stands for the row rate wherever a column is wanted. */
#define ROW_RATE NO_ID

/* The panes that make up the last window's span. */
struct recent {
    struct timeline timeline;
    size_t first;
    uint64_t rows;
    timestamp now, last_row, covered;
    bool is_part; /* of what the window holds, even if that is all rows */
};

static inline bool is_text_column(const struct subject *subject, uint32_t column) {
    return column != ROW_RATE && subject->schema->columns.items[column].type == COLUMN_TEXT;
}

const char *device_name(const struct subject *subject, uint32_t device, struct arena *arena);
const char *column_title(const struct subject *subject, uint32_t column, struct arena *arena);

struct recent recent_of(const struct subject *subject, uint32_t device);
/* The panes that touch a period on the feed's clock. */
struct recent recent_within(const struct subject *subject, uint32_t device, struct period period);
struct moments raw_moments(const struct subject *subject, const struct window *pane,
                           uint32_t column);
/* In these two, a counter gives the moments of its rate. */
struct moments pane_moments(const struct subject *subject, const struct timeline *timeline,
                            size_t index, uint32_t column);
struct moments recent_moments(const struct subject *subject, const struct recent *recent,
                              uint32_t column);
/* The share of rows with no value in the column, or in any that the device has sent if ROW_RATE. */
double recent_missing(const struct subject *subject, const struct recent *recent, uint32_t column);
/* The newest value however old it is, or NaN. */
double last_value(const struct subject *subject, const struct recent *recent, uint32_t column);
bool has_sent(const struct subject *subject, const struct recent *recent, uint32_t column);

/* The figures that need all of the values. Zeroed is empty. */
struct estimates {
    struct summary merged;
    struct figures *by_column;
};

const struct figures *estimates_of(struct estimates *estimates, const struct subject *subject,
                                   const struct recent *recent, uint32_t device);
void estimates_free(struct estimates *estimates);

/* `period` is on the feed's clock. */
struct series series_of(const struct subject *subject, const struct recent *recent, uint32_t column,
                        struct period period, int count, struct arena *arena);
timestamp pane_length(const struct subject *subject);
/* Where time does not cut the windows, it is that of a few panes. */
timestamp window_length(const struct subject *subject);
enum direction direction_of(const struct moments *moments);
