/* A rule or a watch. Each keeps its own state by device, and learns only from the rows. */
#pragma once

#include "feedtop/alert/alerts.h"

struct checker {
    const struct checker_kind *kind;
    const struct alert_settings *settings;
    const struct feed_settings *feed;
    struct scope scope;
    void *state;

    /* Its own, so that checkers can run side by side. They last until the next rows or tick. */
    struct alert_events events;
    struct arena arena;
    struct batch recalled; /* the cells of events that no row of the batch caused */
};

struct checker_kind {
    const char *name; /* of a built-in watch */
    size_t state_size;
    void (*begin)(struct checker *checker); /* optional */
    void (*observe)(struct checker *checker, const struct batch *batch);
    /* These two are for checkers that act between rows. */
    void (*advance)(struct checker *checker, timestamp feed_clock);
    timestamp (*next_due)(const struct checker *checker);
    void (*list_pending)(const struct checker *checker,
                         struct pending_alerts *pending);                      /* optional */
    void (*list_limits)(const struct checker *checker, struct limits *limits); /* optional */
    /* These two are for a checker that gives way under --memory: what it holds, and its end. */
    size_t (*sheddable_bytes)(const struct checker *checker);
    void (*shed)(struct checker *checker, timestamp now);
    void (*forget)(struct checker *checker, uint32_t device);
    void (*transfer)(struct checker *checker, struct codec *codec);
    void (*free)(struct checker *checker);
};

extern const struct checker_kind rule_checker, watch_silent, watch_missing, watch_stuck,
    watch_unusual, watch_schema, watch_source;
/* By sensitivity: how far off a clock may be. */
extern const timestamp clock_tolerances[3];

/* The settings of the watch that `untuned` names, which may be those; NULL if the feed lacks it. */
const struct alert_settings *watch_tuning(const struct settings *settings,
                                          const struct feed_settings *feed,
                                          const struct alert_settings *untuned);
/* The event with the rule's name and severity. */
struct alert_event event_under(const struct alert_settings *settings, struct alert_event event);

struct alert_event *checker_raise(struct checker *checker, struct alert_event event);
