/* A user's rule. rule.c has its life cycle, and rule_clock.c what happens between a device's rows.
 */
#pragma once

#include "checker.h"
#include "feedtop/base/deadlines.h"
#include "feedtop/expr/template.h"
#include "last_rows.h"

enum phase { PHASE_CALM, PHASE_PENDING, PHASE_FIRING };

/* Its times are on its own clock, but for `heard`. */
struct timed_device {
    timestamp last_time, heard, usual_gap;
    timestamp ticked_at;
    uint64_t segment; /* the last one that had a row of it */
    bool is_overdue, is_listed;
};

struct rule_wait {
    timestamp since;
    int64_t rows;
};

struct rule {
    struct expr *when, *clear;
    struct template *message;
    ARRAY(uint8_t) phases; /* by device, as are the next two */
    ARRAY(struct rule_wait) waits;
    ARRAY(struct timed_device) devices;

    bool is_each;
    timestamp hold; /* `for`, if that is a time */
    timestamp span; /* the shortest window that time moves, or 0 */
    struct last_rows last_rows;
    struct deadlines deadlines; /* on the feed's clock */
    /* Most waits end early. So their deadlines first stand in line, which costs less than the heap.
     */
    ARRAY(struct heap_entry) waits_in_line;
    struct column_list reporting; /* the devices that are not overdue */
    struct {
        timestamp sweep_at, advanced_to;
        uint64_t segment;
        size_t waits_served;
        size_t unsettled; /* devices that are pending or firing */
    } progress;

    struct batch segment, tick;
    struct buffer text;
};

/* Evaluates some rows, and moves their devices through the life cycle. */
void rule_judge_rows(struct checker *checker, struct rows rows);
/* The same for a device with no new row. Its events come before the batch's row `before`. */
void rule_judge_tick(struct checker *checker, uint32_t device, timestamp time, size_t before);

void rule_observe_in_time(struct checker *checker, const struct batch *batch);
void rule_advance(struct checker *checker, timestamp feed_clock);
timestamp rule_next_due(const struct checker *checker);
/* A device has become pending. */
void rule_schedule(struct rule *rule, uint32_t device);
