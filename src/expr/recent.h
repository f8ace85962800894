/* One device's rows in a function's window, for every kind of W. */
#pragma once

#include "feedtop/stat/latest.h"
#include "feedtop/stat/slide.h"
#include "memory.h"

enum { RECENT_ROWS_AHEAD = 12 };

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
                              struct span span, const struct reading *reading) {
    struct recent *recent = reading->recent;
    if (span.kind == SPAN_ROWS && recent->queue.count == span.size)
        slide_pop(&recent->queue, reducer, recent->state);
    if (span.kind == SPAN_ROWS || (span.kind == SPAN_TIME && !isnan(reading->value)))
        slide_push(&recent->queue, reducer, recent->state, reading->time, reading->value,
                   seconds_in(recent, reading->time));
    else if (span.kind != SPAN_TIME)
        recent_accumulate(memory, recent, reading);
    recent->rows++;
    recent->newest = reading->time;
}

SLIDE_INLINE double recent_result(struct memory *memory, const struct reducer *reducer,
                                  window_result *result, struct span span,
                                  const struct reading *reading) {
    struct recent *recent = reading->recent;
    double room[LARGEST_MERGED_STATE];
    double value =
        result(span.kind == SPAN_DECAY ? recent_read_faded(memory, recent, reading, room)
                                       : slide_read(&recent->queue, reducer, recent->state, room),
               reading);
    return span.kind == SPAN_ROWS && recent->queue.count < span.size ? NAN : value;
}

/* Many devices' windows do not fit the cache, so the two ends of each are fetched ahead of need. */
SLIDE_INLINE void recent_fetch_ahead(const struct memory *memory, const struct reducer *reducer,
                                     const struct standing *standings) {
    const char *later = memory_state(memory, standings[RECENT_ROWS_AHEAD].device);
    __builtin_prefetch(later, 1);
    __builtin_prefetch(later + memory->stride - 1, 1);
    const struct slide *queue =
        &((const struct recent *)memory_state(memory, standings[RECENT_ROWS_AHEAD / 2].device))
             ->queue;
    if (!queue->ring)
        return;
    __builtin_prefetch(slide_at(queue, reducer, queue->count), 1);
    __builtin_prefetch((const char *)slide_at(queue, reducer, 0), 1);
    __builtin_prefetch((const char *)slide_at(queue, reducer, 2) - 1, 1);
}

SLIDE_INLINE void recent_evaluate_as(struct term *term, struct evaluation *evaluation,
                                     const struct reducer *reducer, window_result *result,
                                     enum span_kind kind) {
    struct memory *memory = term->memory;
    const struct standing *standings = evaluation->batch->standings;
    const timestamp *times = evaluation->batch->times;
    const double *values = recent_values(term, evaluation);
    double *results = term->own.numbers;
    struct span span = {kind, term->span.size};
    bool looks_before = term->function->looks_before, is_tick = evaluation->is_tick;
    for (size_t row = 0, rows = evaluation->rows; row < rows; row++) {
        if (row + RECENT_ROWS_AHEAD < rows)
            recent_fetch_ahead(memory, reducer, standings + row);
        struct recent *recent = memory_state(memory, standings[row].device);
        bool is_unconfirmed = times[row] > standings[row].device_clock;
        struct reading reading = {term,
                                  row,
                                  recent,
                                  values[row],
                                  MAX(times[row], standings[row].device_clock),
                                  !is_tick && !standings[row].is_late};
        if (reading.is_new &&
            (recent->rows == 0 || reading.time < recent->newest || is_unconfirmed || recent->aside))
            reading.time = recent_leap(memory, recent, reading.time, is_unconfirmed);
        else if (!reading.is_new && !is_tick)
            reading.time = recent->newest;

        while (kind == SPAN_TIME && recent->queue.count > 0 &&
               slide_at(&recent->queue, reducer, 0)->time <= reading.time - span.size)
            slide_pop(&recent->queue, reducer, recent->state);
        if (kind != SPAN_TIME && kind != SPAN_ROWS)
            recent_move_on(memory, recent, &reading, evaluation);
        if (reading.is_new && !looks_before)
            recent_take(memory, reducer, span, &reading);
        results[row] = looks_before && is_tick
                           ? recent->result
                           : recent_result(memory, reducer, result, span, &reading);
        if (reading.is_new && looks_before) {
            recent->result = results[row];
            recent_take(memory, reducer, span, &reading);
        }
    }
    recent_name_results(term, evaluation);
}

/* Given functions that are known when compiling, a sliding window takes each row with no call at
 * all. */
SLIDE_INLINE void recent_evaluate_quickly(struct term *term, struct evaluation *evaluation,
                                          const struct reducer *reducer, window_result *result) {
    if (term->span.kind == SPAN_TIME)
        recent_evaluate_as(term, evaluation, reducer, result, SPAN_TIME);
    else if (term->span.kind == SPAN_ROWS)
        recent_evaluate_as(term, evaluation, reducer, result, SPAN_ROWS);
    else
        evaluate_window(term, evaluation);
}
