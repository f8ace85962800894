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

/* Takes on an alert of an earlier run. If that told of it, only a sink that forgets hears again. */
void courier_adopt(struct courier *courier, struct slice key, const struct alert_event *event,
                   bool was_told);

struct told_alert {
    const char *feed, *sink, *rule, *identity;
    enum severity severity;
};

/* The alerts that sinks take to be firing, to be carried over to new settings. Zeroed is empty. */
struct told_alerts {
    ARRAY(struct told_alert) alerts;
    struct arena arena;
};

void courier_list_told(const struct courier *courier, struct told_alerts *told);
/* Of those, the ones that are firing here count as told, and the rest are told to have resolved. */
void courier_resume(struct courier *courier, const struct told_alerts *told, timestamp now);
/* Resolves what it has told, where `settings` lack that rule, feed or route, or are NULL. */
void courier_withdraw(struct courier *courier, const struct settings *settings, timestamp now);
void told_alerts_free(struct told_alerts *told);

bool courier_is_holding(const struct courier *courier);
/* Hands over what it holds, and from then on holds nothing. */
void courier_commit(struct courier *courier);
void courier_free(struct courier *courier);
