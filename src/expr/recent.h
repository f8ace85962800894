/* One device's rows in a function's window, for every kind of W. */
#pragma once

#include "feedtop/stat/latest.h"
#include "feedtop/stat/slide.h"
#include "memory.h"

struct recent {
    struct slide queue;
    struct latest *latest; /* for `unique` */
    struct recent *aside; /* all of this as it was before a jump in time, until that is confirmed */
    uint64_t rows;
    timestamp origin, newest; /* the first row's time and the last's */
    union {
        struct period period; /* for `this` */
        struct {
            double sum, squares;
        } weights; /* for `decay` */
    };
    double result;
    double state[]; /* the reducer's, and then the function's own */
};

/* What a function's result is worked out from. */
struct reading {
    const struct term *term;
    size_t row;
    struct recent *recent;
    double value;
    timestamp time;
    bool is_new;
};

extern const struct memory_kind recent_memory;

static inline double seconds_in(const struct recent *recent, timestamp time) {
    return (double)(time - recent->origin) * 1e-6;
}

/* For a row that is the first, or is not simply a step forward. Returns the time that it counts at.
 */
timestamp recent_leap(struct memory *memory, struct recent *recent, timestamp time,
                      bool is_unconfirmed);
/* These three serve the windows that are not a queue. */
void recent_move_on(struct memory *memory, struct recent *recent, const struct reading *reading,
                    const struct evaluation *evaluation);
void recent_accumulate(struct memory *memory, struct recent *recent, const struct reading *reading);
void *recent_read_faded(const struct memory *memory, struct recent *recent,
                        const struct reading *reading, void *room);

/* Turns the first argument into the numbers that are reduced, in the term's own vector. */
const double *recent_values(struct term *term, const struct evaluation *evaluation);
void recent_name_results(struct term *term, const struct evaluation *evaluation);

SLIDE_INLINE void recent_take(struct memory *memory, const struct reducer *reducer,
                              enum span_kind kind, const struct reading *reading) {
    struct recent *recent = reading->recent;
    if (kind == SPAN_ROWS && recent->queue.count == memory->span.size)
        slide_pop(&recent->queue, reducer, recent->state);
    if (kind == SPAN_ROWS || (kind == SPAN_TIME && !isnan(reading->value)))
        slide_push(&recent->queue, reducer, recent->state, reading->time, reading->value,
                   seconds_in(recent, reading->time));
    else if (kind != SPAN_TIME)
        recent_accumulate(memory, recent, reading);
    recent->rows++;
}

SLIDE_INLINE double recent_result(struct memory *memory, const struct reducer *reducer,
                                  enum span_kind kind, const struct reading *reading) {
    struct recent *recent = reading->recent;
    double room[LARGEST_MERGED_STATE];
    void *state = kind == SPAN_DECAY ? recent_read_faded(memory, recent, reading, room)
                                     : slide_read(&recent->queue, reducer, recent->state, room);
    double result = reading->term->function->result(state, reading);
    return kind == SPAN_ROWS && recent->queue.count < memory->span.size ? NAN : result;
}

SLIDE_INLINE void recent_evaluate_as(struct term *term, struct evaluation *evaluation,
                                     const struct reducer *reducer, enum span_kind kind) {
    struct memory *memory = term->memory;
    const struct batch *batch = evaluation->batch;
    const double *values = recent_values(term, evaluation);
    bool looks_before = term->function->looks_before;
    for (size_t row = 0; row < evaluation->rows; row++) {
        struct recent *recent = state_at(term, evaluation, row);
        struct reading reading = {term,
                                  row,
                                  recent,
                                  values[row],
                                  batch_rule_time(batch, row),
                                  is_new_row(evaluation, row)};
        bool is_unconfirmed = reading.time > batch->standings[row].device_clock;
        if (reading.is_new &&
            (recent->rows == 0 || reading.time < recent->newest || is_unconfirmed || recent->aside))
            reading.time = recent_leap(memory, recent, reading.time, is_unconfirmed);
        else if (!reading.is_new && !evaluation->is_tick)
            reading.time = recent->newest;

        while (kind == SPAN_TIME && recent->queue.count > 0 &&
               slide_at(&recent->queue, reducer, 0)->time <= reading.time - memory->span.size)
            slide_pop(&recent->queue, reducer, recent->state);
        if (kind != SPAN_TIME && kind != SPAN_ROWS)
            recent_move_on(memory, recent, &reading, evaluation);
        if (looks_before && !evaluation->is_tick)
            term->own.numbers[row] = recent_result(memory, reducer, kind, &reading);
        if (reading.is_new) {
            recent->newest = reading.time;
            recent_take(memory, reducer, kind, &reading);
        }
        if (!looks_before)
            term->own.numbers[row] = recent_result(memory, reducer, kind, &reading);
        else if (reading.is_new)
            recent->result = term->own.numbers[row];
        else if (evaluation->is_tick)
            term->own.numbers[row] = recent->result;
    }
    recent_name_results(term, evaluation);
}

/* With a reducer that is known when compiling, each row is handled with no call but for the result.
 */
SLIDE_INLINE void recent_evaluate_quickly(struct term *term, struct evaluation *evaluation,
                                          const struct reducer *reducer) {
    if (term->span.kind == SPAN_TIME)
        recent_evaluate_as(term, evaluation, reducer, SPAN_TIME);
    else if (term->span.kind == SPAN_ROWS)
        recent_evaluate_as(term, evaluation, reducer, SPAN_ROWS);
    else
        evaluate_window(term, evaluation);
}
