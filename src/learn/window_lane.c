#include "window_lane.h"

enum { REVISABLE_WINDOWS = 100 };

static struct seen_window see(const struct window_lane *lane, const struct window *window) {
    struct tallied tally =
        summary_tally(&window->summary, profile_shape(lane->profile), lane->schema, RIG_VALUE);
    return (struct seen_window){
        window->period,       window->first_row,           window->summary.rows,
        window->summary.rows, moments_sum(&tally.moments), window->revision};
}

static void take_closed(void *context, uint32_t device, struct window *window, bool is_kept) {
    struct window_lane *lane = context;
    size_t place = lane->closed.count;
    lane->news = see(lane, window);
    lane->has_news = true;
    while (place > 0 && lane->closed.items[place - 1].period.start > window->period.start)
        place--;
    if (window->revision > 0 && place > 0 &&
        lane->closed.items[place - 1].period.start == window->period.start) {
        lane->news.rows_at_first = lane->closed.items[--place].rows_at_first;
    } else {
        struct seen_window *last = ARRAY_PUSH(&lane->closed), *room = &lane->closed.items[place];
        memmove(room + 1, room, (size_t)(last - room) * sizeof *room);
    }
    lane->closed.items[place] = lane->news;
}

void window_lane_begin(struct window_lane *lane, const struct schema *schema,
                       struct window_spec spec) {
    lane->schema = schema;
    lane->profile = profile_new(
        (struct window_grid){spec, NULL, TIME_NONE},
        (struct profile_policy){.kept_windows = window_spec_span(spec) ? REVISABLE_WINDOWS : 0},
        (struct window_listener){take_closed, lane});
}

void window_lane_add(struct window_lane *lane, const struct batch *batch) {
    lane->has_news = false;
    if (batch->rows > 0)
        profile_add(lane->profile, lane->schema, (struct rows){batch, 0, batch->rows});
}

struct listing {
    const struct window_lane *lane;
    struct seen_windows all;
};

/* A late row opens its window again, until the clock next moves. */
static void list_open(void *context, uint32_t device, const struct window *window) {
    struct listing *listing = context;
    struct seen_window open = see(listing->lane, window), *place = NULL;
    ARRAY_EACH (closed, &listing->all)
        place = window->was_closed && closed->period.start == open.period.start ? closed : place;
    open.rows_at_first = place ? place->rows_at_first : open.rows;
    open.is_open = true;
    *(place ? place : ARRAY_PUSH(&listing->all)) = open;
}

struct seen_windows window_lane_list(const struct window_lane *lane) {
    struct listing listing = {lane};
    ARRAY_EACH (window, &lane->closed)
        *ARRAY_PUSH(&listing.all) = *window;
    profile_visit_open(lane->profile, list_open, &listing);
    return listing.all;
}

void window_lane_free(struct window_lane *lane) {
    profile_free(lane->profile);
    ARRAY_FREE(&lane->closed);
}
