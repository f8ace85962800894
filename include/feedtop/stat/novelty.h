/*
 * Finds what a series has never done before: a spike, a new level, more or less noise, or a value
 * that is wrong for the hour.
 *
 * The series is seen through eleven *views*, such as its mean over an hour, and each view has a
 * band. A *finding* is a record that is both far outside the view's own noise and past a bar
 * that rises with the number of series watched, as in Bonferroni's correction. Taking the bar from
 * the tail of the data, with no model of the rest, follows Siffer, Fouque, Termier and Largouët,
 * "Anomaly Detection in Streams with Extreme Value Theory" (2017).
 *
 * A value costs a range test and a few sums. All else is done in *reviews*, on what those gathered.
 * Memory is constant.
 */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/timestamp.h"
#include "feedtop/stat/band.h"
#include "feedtop/stat/gathering.h"
#include "feedtop/stat/tail.h"

/* In the order in which they best describe what several of them see. */
enum aspect {
    ASPECT_VALUE,
    ASPECT_HOUR, /* the value, less what is usual at this hour */
    ASPECT_HOUR_SHORT,
    ASPECT_HOUR_MEDIUM,
    ASPECT_JUMP, /* the value, less the short mean before it */
    ASPECT_SHORT,
    ASPECT_MEDIUM,
    ASPECT_LONG,
    ASPECT_DRIFT, /* the medium mean, less the long one */
    ASPECT_NOISE, /* the mean distance from one value to the next */
    ASPECT_CALM,  /* one over that */
    ASPECTS
};

/* What like series, such as one column of many devices, share. */
struct peers {
    /* On its first day a series breaks records just by going through the day. */
    struct tail young[ASPECTS], grown[ASPECTS];
};

/* What a series is judged against. */
struct jury {
    struct peers *peers;
    double crowd;      /* how many times rarer a false finding must be than in a lone series */
    double margin;     /* the least ratio that counts */
    bool is_irregular; /* its values come at random times */
};

struct finding {
    enum aspect aspect;
    double seen;
    double low, high; /* what was usual; a jump or a drift began midway between them */
};

struct review {
    bool is_step; /* it ends a full step, and so goes to every view */
    bool has_time_of_day;
    timestamp local_time;
    uint16_t steps_a_day;
};

/* What a review does to an incident. */
enum course { COURSE_UNCHANGED, COURSE_BEGAN, COURSE_BACK_TO_USUAL, COURSE_NEW_NORMAL };

/* The state of a series' incident. */
struct episode {
    uint16_t alarmed; /* the aspects that have had a finding in it; 0 between incidents */
    uint16_t spent;   /* those that are only lagging behind it, or behind the last */
    uint16_t calm;    /* how far it has come towards its end */
    bool has_moved;   /* it has widened what is usual */
    bool last_has_moved;
    uint16_t last, since; /* the aspects of the one before, and the reviews since that ended */
};

struct novelty {
    struct band range;
    struct excursion excursions[SIDES]; /* from the range */
    struct views *views;                /* NULL until it has shown that it varies, and will last */
    double levels[2];                   /* its first two distinct values */
    double last;                        /* of the values that had a closer look */
    float resolution;                   /* the least difference between two values so far */
    float move;                         /* the mean distance from one value to the next */
    float first_jump;                   /* the longest move before it was ready */
    float values;                       /* in past reviews */
    float chance;                       /* that the next review has a record */
    int32_t climb; /* its rises, less 20 for each fall, until that shows it to be no counter */
    struct episode episode;
    uint16_t straying, frozen; /* the aspects with an excursion under way; with a gross one */
    uint16_t steps_a_day;      /* at the last review, or 0 with no time of day */
    uint8_t distinct;          /* up to 3 */
    bool is_grown;             /* it has seen a whole day */
};

/* Zeroed, a novelty has yet to begin. */
void novelty_begin(struct novelty *novelty, struct gathering *gathering, double first);

static inline bool novelty_has_begun(const struct novelty *novelty) {
    return novelty->distinct > 0;
}

static inline bool novelty_is_in_incident(const struct novelty *novelty) {
    return novelty->episode.alarmed != 0;
}

/* Whether it has seen enough to judge a value. */
bool novelty_is_ready(const struct novelty *novelty);
/*
 * The closer look, at a value that was not expected. Returns whether it begins an incident. Unless
 * novelty_gather follows, the value is not learned.
 */
bool novelty_test(struct novelty *novelty, double value, const struct jury *jury,
                  struct finding *finding);
void novelty_gather(struct novelty *novelty, struct gathering *gathering, double value);
/* Judges and learns what was gathered, which is at least one value. */
enum course novelty_learn(struct novelty *novelty, struct gathering *gathering,
                          struct review review, const struct jury *jury, struct finding *finding);
/* Narrows a finding on a value to what is usual at this hour, if that is known. */
struct finding novelty_at_hour(struct novelty *novelty, struct finding finding,
                               struct review review);
/* A hint that a review is coming. */
void novelty_prefetch(const struct novelty *novelty);
size_t novelty_bytes_of_views(void);
void novelty_transfer(struct novelty *novelty, struct codec *codec);
void novelty_free(struct novelty *novelty);
