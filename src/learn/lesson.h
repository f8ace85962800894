/* A lesson, and one run of it. A page is a function of the events so far and the parameters. */
#pragma once

#include "feedtop/base/random.h"
#include "feedtop/ui/widgets.h"
#include "rig.h"
#include "stream.h"

enum { MOST_PARAMETERS = 4, MOST_ANSWERS = 5 };

struct parameter {
    const char *name;
    const char *choices; /* with spaces between them */
    size_t usual;
    enum {
        PARAMETER_PLAIN,
        PARAMETER_GAPS,  /* a length of time, in usual gaps between two events */
        PARAMETER_LEVEL, /* on a student's feed, the quantile in `shares` stands in */
    } kind;
    const char *shares;
};

/* A parameter's value. One that is a word has no number. */
struct setting {
    size_t choice;
    double number;
    timestamp span;
    struct label label;
};

struct run {
    const struct lesson *lesson;
    struct stream stream;
    struct setting settings[MOST_PARAMETERS];
    struct rig rig;
    void *state;
    size_t taken;        /* of the events, with the one that is being taken */
    struct buffer story; /* what the last of them did */
};

/* The exact one comes last. */
struct answers {
    struct answer {
        char method[48], result[96];
        struct label memory;
    } items[MOST_ANSWERS];
    size_t count;
};

struct lesson {
    const char *name, *title, *introduction, *picture_name;
    struct stream_kind events;
    struct parameter parameters[MOST_PARAMETERS];
    bool ignores_time, spikes_in_bursts;
    void (*write_script)(struct stream *stream, struct random *random);

    /* These lines are both shown and run. */
    void (*print_config)(const struct run *run, struct config_source source, struct buffer *out);

    size_t state_size;
    void (*begin)(struct run *run); /* optional, as is `end` */
    void (*take)(struct run *run, const struct event *event);
    void (*answer)(const struct run *run, struct answers *answers);
    void (*draw)(const struct run *run, struct canvas *canvas, struct area area);
    void (*end)(struct run *run);
};

enum { LESSON_COUNT = 12 };
extern const struct lesson *const lessons[LESSON_COUNT];

/* The run has its lesson. A stream that it lacks is the lesson's own script. */
void run_open(struct run *run, uint64_t seed);
size_t run_parameter_count(const struct run *run);
size_t parameter_choice_count(const struct parameter *parameter);
struct setting run_setting(const struct run *run, size_t index, size_t choice);
/* Starts over, as it has to after a change of a setting or of an event that was taken. */
void run_replay(struct run *run, size_t events);
void run_go_to(struct run *run, size_t events);
void run_close(struct run *run);

/* Says what has just happened, in place of anything that was said of this event before. */
void tell(struct run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
void answers_add(struct answers *answers, const char *method, struct label memory,
                 const char *format, ...) __attribute__((format(printf, 4, 5)));

static inline const struct event *run_event(const struct run *run, size_t index) {
    return &run->stream.events.items[index];
}

static inline const struct event *run_last(const struct run *run) {
    return run->taken > 0 ? run_event(run, run->taken - 1) : NULL;
}

/* For a lesson that admits each event once, as it comes. */
static inline bool run_was_late(const struct run *run, const struct event *event) {
    return run->rig.was_late.items[event - run->stream.events.items];
}

/* The newest time so far. */
timestamp run_now(const struct run *run);

struct label label_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* "1 row" and "1,200 rows" */
struct label amount_label(uint64_t count, const char *noun);
struct label item_label(const char *item);
/* With no zeros at its end. */
struct label short_label(double value);
/* "120 (+20%)" */
struct label estimate_label(double estimate, double exact);
