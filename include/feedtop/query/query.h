/* Answers the screen's requests from a feed's state. It costs what the screen shows. */
#pragma once

#include "feedtop/alert/alerts.h"
#include "feedtop/alert/book.h"
#include "feedtop/data/settings.h"
#include "feedtop/profile/profile.h"
#include "feedtop/profile/trending_columns.h"
#include "feedtop/view/view.h"

/* All that a query reads. */
struct subject {
    const struct feed_settings *settings;
    const struct schema *schema;
    const struct zone *zone;
    struct window_spec window;
    size_t panes_per_window;
    const struct profile *panes;
    const struct profile *whole; /* only for the window `all` */
    const struct names *devices;
    const struct book *book;
    const struct alerts *alerts; /* or NULL */
    const struct trending_columns *trending;
    timestamp first_time, now;
    uint64_t version; /* changes whenever any of it does */
    uint64_t devices_version;
};

/* A query remembers one viewer's place in one feed: the cursor, the order and the zoom. */
struct query *query_new(void);
/* Whether `show`, `sort` and `trending` name what the schema has. */
bool query_check_settings(const struct feed_settings *settings, const struct schema *schema,
                          struct error *error);
/* `previous` is the request before, against which turns are counted. `wall` is a steady clock. */
void query_answer(struct query *query, const struct subject *subject,
                  const struct view_request *request, const struct view_request *previous,
                  timestamp wall, struct view *view);
/* The time that the viewer has gone back to, or TIME_NEVER. */
timestamp query_time(const struct query *query);
void query_free(struct query *query);
