#include "history.h"

enum { LAST_FEW = 3 };

size_t history_search(const struct history *history, timestamp time) {
    size_t low = 0, high = history->count;
    /* It is nearly always among the last, and the rest are not in the cache. */
    for (; high > 0 && high + LAST_FEW > history->count; high--)
        if (history->items[high - 1].period.end <= time)
            return high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (history->items[middle].period.end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct window *history_insert(struct history *history, size_t index, struct window window) {
    ARRAY_RESIZE(history, history->count + 1);
    memmove(&history->items[index + 1], &history->items[index],
            (history->count - 1 - index) * sizeof window);
    history->items[index] = window;
    return &history->items[index];
}

void history_splice(struct history *history, struct period period, struct window *windows,
                    size_t count) {
    struct history spliced = {0};
    timestamp first_start = count > 0 ? windows[0].period.start : TIME_NEVER;
    size_t next = 0;
    for (; next < history->count && history->items[next].period.start < period.end; next++) {
        struct window *old = &history->items[next];
        if (old->period.start < MIN(period.start, first_start) && old->period.end <= first_start)
            *ARRAY_PUSH(&spliced) = *old;
        else
            summary_free(&old->summary);
    }
    for (size_t i = 0; i < count; i++) {
        windows[i].is_open = false;
        if (next == history->count ||
            windows[i].summary.times.end < history->items[next].period.start) {
            *ARRAY_PUSH(&spliced) = windows[i];
            ARRAY_LAST(&spliced).period.end =
                MIN(windows[i].period.end,
                    next < history->count ? history->items[next].period.start : TIME_NEVER);
        } else {
            summary_free(&windows[i].summary);
        }
    }
    for (; next < history->count; next++)
        *ARRAY_PUSH(&spliced) = history->items[next];
    ARRAY_FREE(history);
    *history = spliced;
}

/* Merges neighbours into buckets no longer than their age over `fineness`. */
static void roll_up(struct history *history, timestamp pane, int64_t fineness) {
    timestamp newest = ARRAY_LAST(history).period.end;
    size_t kept = 1;
    for (size_t i = 1; i < history->count; i++) {
        struct window *into = &history->items[kept - 1], *next = &history->items[i];
        timestamp longest = (newest - next->period.end) / fineness, bucket = pane;
        /* Two panes, then whole windows of six, and then doublings of those. */
        for (int step = 0; bucket * (step == 1 ? 3 : 2) <= longest; step++)
            bucket *= step == 1 ? 3 : 2;
        if (!next->summary.has_lost_estimates || into->is_open || next->is_open ||
            round_down(into->period.start, bucket) != round_down(next->period.start, bucket)) {
            history->items[kept++] = *next;
            continue;
        }
        summary_merge(&into->summary, &next->summary);
        summary_compact(&into->summary);
        summary_free(&next->summary);
        into->period.end = MAX(into->period.end, next->period.end);
    }
    history->count = kept;
}

static timestamp drop_oldest(struct history *history, size_t kept) {
    size_t dropped = 0, closed = 0;
    timestamp end = TIME_NONE;
    ARRAY_EACH (window, history)
        closed += !window->is_open;
    for (size_t i = 0; i < history->count; i++) {
        struct window *window = &history->items[i];
        if (!window->is_open && closed - dropped > kept) {
            end = window->period.end;
            summary_free(&window->summary);
            dropped++;
        } else if (dropped > 0) {
            history->items[i - dropped] = *window;
        }
    }
    history->count -= dropped;
    return end;
}

timestamp history_age(struct history *history, struct profile_policy policy, timestamp pane) {
    size_t closed = 0;
    for (size_t i = history->count; i-- > 0 && policy.kept_windows > 0;) {
        struct window *window = &history->items[i];
        if (window->is_open || ++closed <= policy.whole_windows)
            continue;
        if (window->summary.has_lost_estimates)
            break;
        summary_compact(&window->summary);
    }
    if (history->count <= policy.kept_windows)
        return TIME_NONE;
    /* Down to three quarters, so that the work is spread over many closings. */
    for (int64_t fineness = (int64_t)policy.kept_windows / 4;
         policy.rolls_up && fineness > 0 && 4 * history->count > 3 * policy.kept_windows;
         fineness = fineness * 2 / 3)
        roll_up(history, pane, fineness);
    return drop_oldest(history, policy.kept_windows);
}

void history_transfer(struct history *history, struct codec *codec) {
    CODEC_COUNT(codec, history);
    codec_overhead(codec, (history->capacity - history->count) * sizeof(struct window));
    ARRAY_EACH (window, history) {
        CODEC_VALUE(codec, window->period);
        CODEC_VALUE(codec, window->first_row);
        CODEC_VALUE(codec, window->revision);
        CODEC_VALUE(codec, window->is_open);
        CODEC_VALUE(codec, window->was_closed);
        CODEC_VALUE(codec, window->is_partial);
        summary_transfer(&window->summary, codec);
    }
}

void history_free(struct history *history) {
    ARRAY_EACH (window, history)
        summary_free(&window->summary);
    ARRAY_FREE(history);
}
