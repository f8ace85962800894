/* A feed's rules and built-in watches, which turn rows and the passing of time into events. */
#pragma once

#include "feedtop/base/sharing.h"
#include "feedtop/data/settings.h"
#include "feedtop/expr/expr.h"

struct alert_events {
    struct alert_event *items; /* in the order of their rows */
    size_t count, capacity;
};

/* Its condition holds, but not yet for long enough. */
struct pending_alert {
    const struct alert_settings *settings;
    uint32_t device;
    timestamp since;
};

struct pending_alerts {
    struct pending_alert *items;
    size_t count, capacity;
};

/* Checks all that can be checked without the data. */
bool alerts_check_settings(const struct settings *settings, struct error *error);
/* Whether a rule is one that the schema can serve, as it stands. */
bool alerts_check_rule(const struct alert_settings *rule, struct scope scope, struct error *error);
bool alert_is_for_feed(const struct alert_settings *alert, const struct feed_settings *feed);

struct alerts *alerts_new(const struct settings *settings, const struct feed_settings *feed,
                          struct scope scope);
/* What rules that run elsewhere are waiting for, and compare with. */
struct relayed_rules {
    struct pending_alerts pending;
    struct limits limits;
};

/* Alerts that only list those, as they stand at the time. */
struct alerts *alerts_relay(const struct relayed_rules *rules);
/* The rows have their standings. The events are good until the next call. */
const struct alert_events *alerts_observe(struct alerts *alerts, const struct batch *batch,
                                          struct sharing sharing);
const struct alert_events *alerts_advance(struct alerts *alerts, timestamp feed_clock);
/* When that next may raise an event. */
timestamp alerts_next_due(const struct alerts *alerts);
void alerts_list_pending(const struct alerts *alerts, struct pending_alerts *pending);
void alerts_list_limits(const struct alerts *alerts, struct limits *limits);
void alerts_forget(struct alerts *alerts, uint32_t device);
/* Roughly what alerts_shed would free. */
size_t alerts_sheddable_bytes(const struct alerts *alerts);
/* Stops the watches that need the most memory, for good, and resolves their alerts. */
const struct alert_events *alerts_shed(struct alerts *alerts, timestamp now);
/* Each rule and watch is saved by itself. */
size_t alerts_checker_count(const struct alerts *alerts);
struct checker *alerts_checker(const struct alerts *alerts, size_t index);
const struct alert_settings *checker_settings(const struct checker *checker);
void checker_transfer(struct checker *checker, struct codec *codec);
void alerts_free(struct alerts *alerts);
