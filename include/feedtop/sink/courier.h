/* Takes one feed's alerts and rows to their sinks, once the feed has committed to them. */
#pragma once

#include "feedtop/expr/expr.h"
#include "feedtop/sink/post.h"

/* Who hears of what happens now. Each takes in the one before. */
enum audience {
    AUDIENCE_NOBODY,
    AUDIENCE_LOCAL, /* files and SQLite, which page no one */
    AUDIENCE_EVERYONE,
};

struct muting {
    bool (*is_muted)(const void *context, const char *rule, struct slice key);
    const void *context;
};

/* NULL if nothing of this feed has a sink. */
struct courier *courier_new(struct post *post, const struct feed_settings *feed, struct scope scope,
                            struct muting muting);
/* Whether the sinks' templates suit the feed's columns. */
bool courier_check(const struct courier *courier, bool is_lenient, struct error *error);
/* Whether some sink of the feed is beyond this audience. */
bool courier_leaves_out(const struct courier *courier, enum audience audience);
bool courier_takes_rows(const struct courier *courier);

/* What live rows cause is dropped, and counted, if too much is waiting already. */
void courier_set_audience(struct courier *courier, enum audience audience, bool is_live);
/* A sink hears that an alert has resolved only if it was told that it fired. */
void courier_take_alert(struct courier *courier, struct slice key, const struct alert_event *event);
void courier_take_row(struct courier *courier, struct slice key, const struct batch *batch,
                      size_t row);
/* Tells the audience of the alerts that are still firing and that it has not heard of. */
void courier_catch_up(struct courier *courier);

bool courier_is_holding(const struct courier *courier);
/* Hands over what it holds, and from then on holds nothing. */
void courier_commit(struct courier *courier);
void courier_free(struct courier *courier);
