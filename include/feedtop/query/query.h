/* Answers the screen's requests from a feed's state. It costs what the screen shows. */
#pragma once

#include "feedtop/alert/alerts.h"
#include "feedtop/alert/book.h"
#include "feedtop/profile/profile.h"
#include "feedtop/profile/trending_columns.h"
#include "feedtop/view/view.h"

/* All that a query reads. */
struct subject {
    const struct feed_settings *settings;
    const struct schema *schema;
    const struct zone *zone;
    const struct references *references;
    struct window_spec window, pane;
    size_t panes_per_window;
    const struct profile *panes;
    const struct profile *whole; /* only for the window `all` */
    const struct names *devices;
    const struct book *book;
    const struct alerts *alerts; /* or NULL */
    const struct trending_columns *trending;
    timestamp half_life; /* of what is trending */
    timestamp incident_span;
    timestamp usual_window; /* that inference would choose, which gives the unit of rates; or 0 */
    timestamp first_time, now;
    timestamp lookback; /* how long ago `now` is, where a query has gone back in time */
    uint64_t version;   /* changes whenever any of it does */
    uint64_t devices_version, retired;
    struct column_list raw_counters; /* that are read as they are, and not as rates */
};

/* One device over a short period, with a pane for each instant and only its source's columns. */
struct detail {
    const struct profile *panes; /* or NULL */
    const struct schema *schema;
    struct slice key;
    struct period period;
};

struct asking {
    const struct view_request *request;
    const struct view_request *previous; /* against which turns are counted */
    timestamp wall, deadline; /* on the steady clock; long work stops then, and goes on next time */
    bool is_refresh;          /* so devices may change places */
    bool is_only_work;        /* the view is of no use unless it is finished */
    timestamp horizon;        /* nothing later is to be shown; or TIME_NEVER */
    const struct detail *detail; /* or NULL */
    bool only_moves; /* it finds the device and the moment, and is asked again for the rest */
};

/* A query remembers one viewer's place in one feed: the cursor, the order and the zoom. */
struct query *query_new(void);
/* The feed starts over. The same device and column are looked for by name, as they come again. */
void query_restart(struct query *query);
/* Whether `show`, `sort` and `trending` name what the schema has. */
bool query_check_settings(const struct feed_settings *settings, const struct schema *schema,
                          struct error *error);
void query_answer(struct query *query, const struct subject *subject, struct asking asking,
                  struct view *view);
/* The time that the viewer has gone back to, or TIME_NEVER. */
timestamp query_moment(const struct query *query);
void query_go_to(struct query *query, timestamp moment);
void query_free(struct query *query);

/* Whether a filter is meant as an expression, and not as text to look for. */
bool filter_is_expression(const char *filter);
