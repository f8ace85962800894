/*
 * Tells a feed's `health` how its sources are doing, and announces what comes of that. Until the
 * first row there is no pipeline to do so, and the sentry prints and delivers for itself.
 */
#pragma once

#include "feedtop/alert/health.h"
#include "feedtop/output/output.h"

struct feed;
struct view;

struct sentry {
    struct health *health; /* or NULL */
    bool has_trouble;
    timestamp changed_at; /* on the steady clock */
    struct buffer trouble;
    struct batch piece;

    struct {
        bool is_firing;
        enum severity worst;
        struct schema schema;
        struct courier *courier; /* or NULL */
    } own;
};

void sentry_open(struct feed *feed);
/* Returns when it next has to look, on the steady clock. With `is_last` it does not wait to see
 * whether a source stays up. */
timestamp sentry_look(struct feed *feed, bool is_last);
/* With no row there is no book to show, so this gives the view its one alert, if there is one. */
void sentry_show_outage(const struct sentry *sentry, struct view *view);
bool sentry_sees_outage(const struct sentry *sentry);
/* A new pipeline takes the rows from the top. */
void sentry_rewind(struct feed *feed, bool is_read_again);
/* Applies the rows, and between them announces what is due. */
void sentry_apply(struct feed *feed, struct batch *batch, bool is_live, bool was_heard,
                  void (*apply)(struct feed *, struct batch *, bool is_live, bool was_heard));
void sentry_close(struct sentry *sentry);
