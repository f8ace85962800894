/*
 * Runs an automaton over one device's rows, all partial matches in step, as in Pike's machine. They
 * are kept in order of preference, and of two that have the same future only the first goes on.
 */
#pragma once

#include "automaton.h"
#include "capture.h"

enum { MOST_PARTIAL_MATCHES = 10000 };

struct partial_match {
    struct capture *capture;
    uint32_t position;
    bool is_done;  /* a match, unless one before it in the list becomes one */
    bool is_stale; /* it has run out of time, and only stands for later ones that were merged into
                      it */
    uint64_t first_row, last_row;
    timestamp start, end;
    timestamp latest_start; /* of those that were merged into it */
};

struct partial_matches {
    struct partial_match *items;
    size_t count, capacity;
};

/* One device's. Zeroed has none. */
struct search {
    struct partial_matches partials;
    ARRAY(struct held_row *) recent; /* to go over again, once a stale match turns out to matter */
    size_t first_recent;
    uint64_t rows;
};

/* What the matcher leaves to the sequence. */
struct matcher_host {
    /* For the conditions that read earlier steps. */
    bool (*holds)(void *context, uint32_t step, const struct partial_match *partial,
                  const struct held_row *row);
    /* Of all that those conditions read. */
    uint64_t (*hash)(void *context, const struct partial_match *partial);
    void (*take_match)(void *context, const struct partial_match *match);
    void *context;
};

/* Zeroed but for its first five fields, it is ready. */
struct matcher {
    struct automaton automaton;
    struct capture_layout layout;
    struct matcher_host host;
    struct tolerance within;
    uint64_t dependent_steps; /* a bit for each condition that reads earlier steps */

    bool has_overflowed;
    struct partial_matches next;
    struct column_list successors;
    ARRAY(struct future) futures;
    uint64_t round;
};

/* Whether a row that meets these conditions could be a match's first. */
bool matcher_may_start(const struct matcher *matcher, uint64_t steps_met);
/* Takes over the hold on the row. Its time is not before the last one's. */
void matcher_take_row(struct matcher *matcher, struct search *search, struct held_row *row);
/* No row before `now` is to come. TIME_NEVER ends the search. */
void matcher_pass_time(struct matcher *matcher, struct search *search, timestamp now);
/* When that next changes something. */
timestamp matcher_next_due(const struct matcher *matcher, const struct search *search);
void search_transfer(const struct matcher *matcher, struct search *search, struct codec *codec);
/* Drops whatever it has. */
void search_free(const struct matcher *matcher, struct search *search);
void matcher_free(struct matcher *matcher);
