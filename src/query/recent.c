#include "recent.h"

timestamp pane_length(const struct subject *subject) {
    return subject->pane.kind == WINDOW_TIME
               ? subject->pane.size
               : MAX((subject->now + subject->lookback - subject->first_time) / 600, SECOND);
}

timestamp window_length(const struct subject *subject) {
    timestamp span = window_spec_span(subject->window);
    return span ? span : (timestamp)subject->panes_per_window * pane_length(subject);
}

/* All of a device's panes, and the time on its own clock, so that one that is hours off still has
 * figures. */
static struct recent whole_history(const struct subject *subject, uint32_t device) {
    struct recent recent = {.timeline = profile_timeline(subject->panes, device)};
    const struct window *panes = recent.timeline.windows;
    size_t count = recent.timeline.count;
    timestamp present = subject->now + subject->lookback;
    /* After a long gap, the device's clock still awaits a second row. */
    recent.last_row = recent.timeline.clock;
    if (count > 0 && panes[count - 1].period.start - present < DAY)
        recent.last_row = MAX(recent.last_row, panes[count - 1].period.start);
    timestamp heard = recent.last_row <= present ? MAX(recent.timeline.heard, recent.last_row)
                                                 : recent.timeline.heard;
    timestamp own_present = recent.last_row + MAX(present - heard, 0);
    recent.skew = llabs(own_present - present) > pane_length(subject) ? own_present - present : 0;
    recent.now = subject->lookback ? subject->now + recent.skew : own_present;
    return recent;
}

static size_t count_begun_before(const struct timeline *timeline, timestamp time) {
    size_t low = 0, high = timeline->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (timeline->windows[middle].period.start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool lies_across(const struct summary *pane, timestamp time) {
    return pane->times.start < time && pane->times.end >= time;
}

static void end_before(struct recent *recent, timestamp end) {
    size_t count = count_begun_before(&recent->timeline, end);
    const struct window *last = count > 0 ? &recent->timeline.windows[count - 1] : NULL;
    recent->stops_short =
        last && lies_across(&last->summary, end) &&
        !summary_cut(&last->summary, (struct period){TIME_NONE, end}, &recent->tail);
    recent->span.end = recent->stops_short ? last->period.start : end;
    count -= recent->stops_short || (last && last->summary.times.start >= end);
    recent->first = recent->timeline.count = count;
    recent->last_row = count > 0 ? recent_pane(recent, count - 1)->times.end : recent->span.end - 1;
}

static void take_earlier_pane(struct recent *recent) {
    recent->first--;
    recent->rows += recent_pane(recent, recent->first)->rows;
}

struct recent recent_within(const struct subject *subject, uint32_t device, struct period period) {
    struct recent recent = whole_history(subject, device);
    timestamp start = recent.span.start = period.start + recent.skew;
    recent.is_part = true;
    end_before(&recent, period.end + recent.skew);
    while (recent.first > 0 && recent_pane(&recent, recent.first - 1)->times.end >= start)
        take_earlier_pane(&recent);
    const struct summary *first = recent.rows > 0 ? recent_pane(&recent, recent.first) : NULL;
    uint64_t uncut_rows = first ? first->rows : 0;
    if (!first || !lies_across(first, start))
        return recent;
    if (summary_cut(first, (struct period){start, TIME_NEVER}, &recent.head))
        recent.rows -= uncut_rows - recent.head.rows;
    else
        recent.span.start = recent.timeline.windows[recent.first].period.start;
    return recent;
}

/* A pane counts if it begins in the window. One that was rolled up may be longer than that. */
static bool wants_earlier_pane(const struct subject *subject, const struct recent *recent) {
    const struct window *pane = &recent->timeline.windows[recent->first - 1];
    if (!window_spec_span(subject->window))
        return subject->window.kind != WINDOW_ROWS || recent->rows < (uint64_t)subject->window.size;
    bool is_rolled_up = pane->period.end - pane->period.start > pane_length(subject);
    return (is_rolled_up ? recent_pane(recent, recent->first - 1)->times.end
                         : pane->period.start) >= recent->span.start;
}

struct recent recent_of(const struct subject *subject, uint32_t device) {
    struct recent recent = whole_history(subject, device);
    recent.first = recent.timeline.count;
    recent.span.end = recent.now + 1;
    if (subject->lookback > 0)
        end_before(&recent, recent.span.end);
    recent.span.start = recent.span.end - window_spec_span(subject->window);
    while (recent.first > 0 && wants_earlier_pane(subject, &recent))
        take_earlier_pane(&recent);
    if (recent.rows > 0)
        recent.span.start =
            MIN(recent.span.start, recent.timeline.windows[recent.first].period.start);
    return recent;
}

const struct summary *recent_pane(const struct recent *recent, size_t index) {
    if (index == recent->first && recent->head.rows > 0)
        return &recent->head;
    if (index + 1 == recent->timeline.count && recent->tail.rows > 0)
        return &recent->tail;
    return &recent->timeline.windows[index].summary;
}

struct period recent_span(const struct recent *recent) {
    return (struct period){recent->span.start - recent->skew, recent->span.end - recent->skew};
}

bool recent_is_coarse(const struct subject *subject, const struct recent *recent) {
    timestamp window = window_spec_span(subject->window);
    return recent->stops_short ||
           (window && recent->span.end - recent->span.start > window + pane_length(subject));
}

struct period pane_period_at(const struct subject *subject, uint32_t device, timestamp time) {
    struct recent all = whole_history(subject, device);
    size_t count = count_begun_before(&all.timeline, time + all.skew + 1);
    if (count == 0 || all.timeline.windows[count - 1].period.end < time + all.skew)
        return (struct period){time, time};
    struct window pane = all.timeline.windows[count - 1];
    return (struct period){pane.period.start - all.skew,
                           MAX(pane.period.end, pane.summary.times.end + 1) - all.skew};
}

struct period undivided_at(const struct subject *subject, uint32_t device, timestamp time) {
    return recent_within(subject, device, (struct period){time, time}).stops_short
               ? pane_period_at(subject, device, time)
               : (struct period){time, time};
}
