/* A device's figures, made from its panes. */
#pragma once

#include "recent.h"

/* Stands for the row rate wherever a column is wanted. */
#define ROW_RATE NO_ID

static inline bool is_text_column(const struct subject *subject, uint32_t column) {
    return column != ROW_RATE && subject->schema->columns.items[column].type == COLUMN_TEXT;
}

static inline bool is_shown_as_rate(const struct subject *subject, uint32_t column) {
    return subject->schema->columns.items[column].look == LOOK_COUNTER &&
           !column_list_has(&subject->raw_counters, column);
}

struct rate_unit {
    const char *suffix, *of_rows;
    double seconds;
};

/* A slow feed's rates are by the hour or the day, where they would be specks by the second. */
struct rate_unit rate_unit_of(const struct subject *subject);
const char *device_name(const struct subject *subject, uint32_t device, struct arena *arena);
const char *column_title(const struct subject *subject, uint32_t column, struct arena *arena);

struct moments raw_moments(const struct subject *subject, const struct summary *pane,
                           uint32_t column);
/* In these two, a counter gives the moments of its rate. */
struct moments pane_moments(const struct subject *subject, const struct recent *recent,
                            size_t index, uint32_t column);
struct moments recent_moments(const struct subject *subject, const struct recent *recent,
                              uint32_t column);
/* The share of rows with no value in the column, or in those that it usually sends if ROW_RATE. */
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

enum direction direction_of(const struct moments *moments);
