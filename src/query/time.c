/* The moment that all screens show, and the period that their charts cover. */
#include "state.h"

enum { LEAST_CHART_PANES = 8, MOST_ZOOM = 16, DEVICES_SAMPLED = 9 };

static timestamp oldest_of(const struct subject *subject, uint32_t device) {
    struct recent recent = recent_of(subject, device);
    return recent.timeline.count ? recent.timeline.windows[0].period.start - recent.skew
                                 : subject->now;
}

/* One row from 1970 is not to squeeze everything else into a corner. */
static timestamp oldest_of_feed(const struct subject *subject) {
    size_t count = subject->devices->by_id.count;
    timestamp oldest = subject->now;
    for (size_t i = count > DEVICES_SAMPLED; i < MIN(count, DEVICES_SAMPLED); i++)
        oldest = MIN(oldest, oldest_of(subject, (uint32_t)i));
    return (subject->now - subject->first_time) / 10 < subject->now - oldest
               ? MIN(oldest, subject->first_time)
               : oldest;
}

static struct period reach_of(const struct answer *answer, uint32_t device) {
    const struct subject *subject = answer->present;
    timestamp pane = pane_length(subject),
              newest = round_down(MIN(subject->now, answer->asking.horizon), pane) + pane;
    timestamp oldest = device == NO_ID ? oldest_of_feed(subject) : oldest_of(subject, device);
    return (struct period){MIN(oldest, newest - LEAST_CHART_PANES * pane), newest};
}

static timestamp length_within(const struct query *query, struct period reach) {
    return query->length ? MIN(query->length, reach.end - reach.start) : reach.end - reach.start;
}

void centre_on(struct query *query, timestamp moment, timestamp length) {
    query->moment = moment;
    query->length = length ? length : query->length;
    query->end = moment == TIME_NEVER ? moment : moment + query->length / 2;
}

static void zoom_charts(const struct answer *answer, struct period reach, int64_t turns) {
    struct query *query = answer->query;
    double length =
        ldexp((double)length_within(query, reach), (int)CLAMP(-turns, -MOST_ZOOM, MOST_ZOOM));
    query->length = length >= 0.99 * (double)(reach.end - reach.start)
                        ? 0
                        : MAX((timestamp)length, LEAST_CHART_PANES * pane_length(answer->present));
    centre_on(query, query->moment, 0);
}

static void zoom(const struct answer *answer, struct period reach) {
    struct query *query = answer->query;
    int turns = (int)CLAMP(turns_of(answer, TURN_ZOOM), -MOST_ZOOM, MOST_ZOOM);
    if (answer->request->screen == SCREEN_MAP)
        query->map_zoom = CLAMP(query->map_zoom + turns, 0, MOST_ZOOM);
    else if (answer->request->screen == SCREEN_COMPARE)
        query->span_zoom = CLAMP(query->span_zoom - turns, -MOST_ZOOM, MOST_ZOOM);
    else if (answer->request->room.cells == 0)
        query->spark_zoom = CLAMP(query->spark_zoom - turns, -MOST_ZOOM, MOST_ZOOM);
    else if (turns != 0)
        zoom_charts(answer, reach, turns);
}

void turn_time(const struct answer *answer) {
    struct query *query = answer->query;
    const struct view_request *request = answer->request;
    bool is_own = (request->screen == SCREEN_DEVICE || request->screen == SCREEN_INCIDENT) &&
                  answer->device != NO_ID;
    struct period reach = reach_of(answer, is_own ? answer->device : NO_ID);
    timestamp now = MIN(answer->present->now, answer->asking.horizon),
              pane = pane_length(answer->present);
    zoom(answer, reach);
    timestamp length = length_within(query, reach);
    timestamp stride =
        request->room.cells > 0
            ? MAX(length / 8, pane)
            : MAX(window_length(answer->present),
                  request->screen == SCREEN_MAP ? (reach.end - reach.start) / 64 : 0);
    double pan = (double)turns_of(answer, TURN_PAN) * (double)stride,
           slide = (double)turns_of(answer, TURN_CURSOR) *
                   fmax((double)length / MAX(request->room.cells, 1), (double)pane);
    if (pan == 0 && slide == 0)
        return;
    double moment =
        fmax((double)MIN(query->moment, now) + pan + slide, (double)(reach.start + pane - 1));
    query->moment = moment < (double)now ? (timestamp)moment : TIME_NEVER;
    query->end = query->moment == TIME_NEVER
                     ? TIME_NEVER
                     : (timestamp)fmax((double)MIN(query->end, reach.end) + pan,
                                       (double)(reach.start + length));
}

struct period chart_period(const struct answer *answer, uint32_t device) {
    struct query *query = answer->query;
    struct period reach = reach_of(answer, device);
    timestamp length = length_within(query, reach), end = query->end;
    if (query->moment != TIME_NEVER)
        query->end = end = CLAMP(end, query->moment + 1, query->moment + length);
    end = CLAMP(end, reach.start + length, reach.end);
    answer->view->chart_period = local_period(answer->subject, (struct period){end - length, end});
    return (struct period){end - length, end};
}

struct period spark_period(const struct answer *answer, int points) {
    const struct subject *subject = answer->subject;
    int *zoom = &answer->query->spark_zoom;
    timestamp pane = pane_length(subject);
    /* A window to a point, or less while that would leave most of the line empty. */
    int64_t all = MAX((answer->present->now - subject->first_time) / pane / MAX(points, 1), 1);
    int64_t usual =
        window_spec_span(subject->window) ? MIN(all, (int64_t)subject->panes_per_window) : all;
    while (*zoom != 0 && (*zoom > 0 ? usual << *zoom > 2 * all : usual >> -*zoom == 0))
        *zoom += *zoom > 0 ? -1 : 1;
    timestamp step = pane * (*zoom > 0 ? usual << *zoom : usual >> -*zoom),
              end = round_down(subject->now, step) + step;
    return (struct period){end - step * MAX(points, 1), end};
}

size_t moment_place(const struct answer *answer, struct period period, size_t count) {
    double share =
        (double)(answer->subject->now - period.start) / (double)(period.end - period.start);
    return (size_t)CLAMP(share * (double)count, 0, (double)count - 1);
}
