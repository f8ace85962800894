/* A rule or a watch. Each keeps its own state by device, and learns only from the rows. */
#pragma once

#include "feedtop/alert/alerts.h"

struct checker {
    const struct checker_kind *kind;
    const struct alert_settings *settings;
    const struct feed_settings *feed;
    struct scope scope;
    void *state;

    struct alert_events *events;
    struct arena *arena; /* lasts as long as the events */
};

struct checker_kind {
    const char *name; /* of a built-in watch */
    size_t state_size;
    void (*observe)(struct checker *checker, const struct batch *batch);
    /* These two are for checkers that act between rows. */
    void (*advance)(struct checker *checker, timestamp feed_clock);
    timestamp (*next_due)(const struct checker *checker);
    void (*forget)(struct checker *checker, uint32_t device);
    void (*transfer)(struct checker *checker, struct codec *codec);
    void (*free)(struct checker *checker);
};

extern const struct checker_kind rule_checker, watch_silent, watch_missing;

/* Adds the rule's name and severity, and raises the event. */
void checker_raise(struct checker *checker, struct alert_event event);

/* The time that rules take a row to have: jitter does not turn their clock back. */
static inline timestamp rule_time(const struct batch *batch, size_t row) {
    return MAX(batch->times[row], batch->standings[row].device_clock);
}
