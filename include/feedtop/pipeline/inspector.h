/* A closer look at the device of an alert that fires: the deep profile of its history, or a query.
 */
#pragma once

#include "feedtop/data/observer.h"
#include "feedtop/expr/expr.h"

struct inspector_plan {
    const struct settings *settings;
    struct observed_feed feed;
    struct scope scope;
    bool writes_reports;
    bool is_live; /* so a database may keep it waiting only briefly */
};

bool inspection_check(const struct alert_settings *alert, struct scope scope, struct error *error);
bool feed_is_inspected(const struct settings *settings, const struct feed_settings *feed);

struct inspector *inspector_new(struct inspector_plan plan);
/* Each row comes before the alerts that it causes. */
void inspector_take_rows(struct inspector *inspector, struct rows rows);
/* The alert's detail, or NULL. It is good until the next call. If the look fails, it says why. */
const char *inspector_look(struct inspector *inspector, struct slice key,
                           const struct alert_event *event);
void inspector_free(struct inspector *inspector);
