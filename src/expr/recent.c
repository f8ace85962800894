#include "recent.h"

/* After this many half-lives, what came before no longer shows in a double. */
enum { HALF_LIVES_TO_VANISH = 64, TICKS_PER_HALF_LIFE = 8 };

static void clear_state(const struct memory *memory, struct recent *recent) {
    if (memory->reducer->free)
        memory->reducer->free(recent->state);
    memset(recent->state, 0, memory->stride - sizeof *recent);
}

static void release_recent(struct memory *memory, void *state, uint32_t device) {
    struct recent *recent = state;
    if (recent->aside)
        release_recent(memory, recent->aside, device);
    if (recent->latest)
        latest_free(recent->latest);
    clear_state(memory, recent);
    free(recent->aside);
    free(recent->latest);
    free(recent->queue.ring);
    *recent = (struct recent){0};
}

/* Whether none of the window's rows would still count at `time`, be that far ahead or far behind.
 */
static bool is_out_of_reach(struct span span, const struct recent *recent, timestamp time) {
    if (span.kind == SPAN_THIS)
        return span.calendar.kind != WINDOW_ROWS &&
               (time < recent->period.start || time >= recent->period.end);
    if (span.kind == SPAN_DECAY)
        return (time - recent->newest) / HALF_LIVES_TO_VANISH >= span.size;
    return span_length(span) > 0 && llabs(time - recent->newest) >= span.size;
}

/* A jump that proves false, such as one row dated 2066, must not cost the device its window. */
timestamp recent_leap(struct memory *memory, struct recent *recent, timestamp time,
                      bool is_unconfirmed) {
    struct recent *aside = recent->aside;
    recent->aside = NULL;
    if (aside && time - aside->newest < recent->newest - time) {
        release_recent(memory, recent, NO_ID);
        memcpy(recent, aside, memory->stride);
    } else if (aside) {
        release_recent(memory, aside, NO_ID);
    }
    free(aside);
    if (recent->rows > 0 && is_out_of_reach(memory->span, recent, time)) {
        if (time < recent->newest) {
            release_recent(memory, recent, NO_ID);
        } else if (is_unconfirmed) {
            aside = memcpy(memory_zeroed(1, memory->stride), recent, memory->stride);
            memset(recent, 0, memory->stride);
            recent->aside = aside;
        }
    }
    if (recent->rows == 0)
        recent->origin = recent->newest = time;
    return memory->span.kind == SPAN_TIME ? MAX(time, recent->newest) : time;
}

static double fading(const struct memory *memory, const struct recent *recent, timestamp time) {
    double half_lives = (double)MAX(time - recent->newest, 0) / (double)memory->span.size;
    return recent->weights.sum * exp2(-half_lives) > 1e-100 ? exp2(-half_lives) : 0;
}

void recent_move_on(struct memory *memory, struct recent *recent, const struct reading *reading,
                    const struct evaluation *evaluation) {
    struct span span = memory->span;
    if (span.kind == SPAN_UNIQUE && recent->latest) {
        latest_expire(recent->latest, memory->reducer, recent->state, reading->time);
    } else if (span.kind == SPAN_DECAY && reading->is_new) {
        double weight = fading(memory, recent, reading->time);
        memory->reducer->fade(recent->state, weight);
        recent->weights.sum *= weight;
        recent->weights.squares *= weight * weight;
    } else if (span.kind == SPAN_THIS && span.calendar.kind == WINDOW_ROWS) {
        if (reading->is_new && recent->rows % (uint64_t)span.calendar.size == 0)
            clear_state(memory, recent);
    } else if (span.kind == SPAN_THIS && is_out_of_reach(span, recent, reading->time)) {
        recent->period = window_grid_period(
            &(struct window_grid){span.calendar, evaluation->zone, evaluation->align},
            reading->time);
        clear_state(memory, recent);
    }
}

void recent_accumulate(struct memory *memory, struct recent *recent,
                       const struct reading *reading) {
    const struct reducer *reducer = memory->reducer;
    double seconds = seconds_in(recent, reading->time), one[LARGEST_MERGED_STATE];
    if (isnan(reading->value))
        return;
    if (memory->span.kind == SPAN_UNIQUE) {
        const struct term *names = reading->term->unique_by;
        if (is_missing_at(names, reading->row))
            return;
        if (!recent->latest)
            recent->latest = NEW(struct latest);
        latest_set(recent->latest, reducer, recent->state, hashed_text_at(names, reading->row),
                   reading->value, seconds,
                   memory->span.size ? reading->time + memory->span.size : TIME_NEVER);
    } else if (reducer->merge) {
        reducer_lift(reducer, one, reading->value, seconds);
        reducer->merge(recent->state, one);
        if (reducer->steady)
            reducer->steady(recent->state);
    } else {
        reducer->add(recent->state, reading->value, seconds);
    }
    if (memory->span.kind == SPAN_DECAY) {
        recent->weights.sum++;
        recent->weights.squares++;
    }
}

/* The sample forms want weights that add up to the effective number of values (Kish, 1965). */
void *recent_read_faded(const struct memory *memory, struct recent *recent,
                        const struct reading *reading, void *room) {
    double effective =
        recent->weights.squares > 0 ? recent->weights.sum / recent->weights.squares : 0;
    bool adds_up = memory->reducer->size == sizeof(struct total);
    memcpy(room, recent->state, memory->reducer->size);
    memory->reducer->fade(room, !adds_up          ? effective
                                : reading->is_new ? 1
                                                  : fading(memory, recent, reading->time));
    return room;
}

const double *recent_values(struct term *term, const struct evaluation *evaluation) {
    const struct term *argument = term->arguments[0];
    if (!term->function->prepare)
        return argument->values.numbers;
    for (size_t row = 0; row < evaluation->rows; row++)
        term->own.numbers[row] = term->function->prepare(argument, row);
    return term->own.numbers;
}

void recent_name_results(struct term *term, const struct evaluation *evaluation) {
    for (size_t row = 0; term->function->labels && row < evaluation->rows; row++) {
        double index = term->own.numbers[row];
        term->own.texts[row].slice =
            isnan(index) ? (struct slice){0} : slice_of(term->function->labels[(int)index]);
    }
}

void evaluate_window(struct term *term, struct evaluation *evaluation) {
    recent_evaluate_as(term, evaluation, term->memory->reducer, term->function->result,
                       term->span.kind);
}

timestamp decay_next_change(timestamp half_life, timestamp newest, timestamp after) {
    return (after - newest) / HALF_LIVES_TO_VANISH < half_life
               ? after + half_life / TICKS_PER_HALF_LIFE + 1
               : TIME_NEVER;
}

static timestamp recent_next_change(const struct memory *memory, const void *state,
                                    timestamp after) {
    const struct recent *recent = state;
    struct span span = memory->span;
    if (span.kind == SPAN_TIME && recent->queue.count > 0)
        return slide_at(&recent->queue, memory->reducer, 0)->time + span.size;
    if (span.kind == SPAN_THIS && span_length(span) > 0 && recent->newest >= recent->period.start)
        return recent->period.end;
    if (span.kind == SPAN_DECAY)
        return decay_next_change(span.size, recent->newest, after);
    return recent->latest ? deadlines_next(&recent->latest->expiries) : TIME_NEVER;
}

static void transfer_recent(struct memory *memory, void *state, struct codec *codec) {
    struct recent *recent = state;
    const struct reducer *reducer = memory->reducer;
    slide_transfer(&recent->queue, slide_stride(reducer), codec);
    codec_bytes(codec, &recent->rows,
                (reducer->merge ? memory->stride : sizeof *recent) - offsetof(struct recent, rows));
    if (!reducer->merge)
        reducer->transfer(recent->state, codec);
    if (codec_present(codec, recent->latest))
        latest_transfer(recent->latest ? recent->latest : (recent->latest = NEW(struct latest)),
                        codec);
    if (codec_present(codec, recent->aside))
        transfer_recent(memory,
                        recent->aside ? recent->aside
                                      : (recent->aside = memory_zeroed(1, memory->stride)),
                        codec);
}

const struct memory_kind recent_memory = {
    .device_size = sizeof(struct recent),
    .transfer = transfer_recent,
    .release = release_recent,
    .next_change = recent_next_change,
};
