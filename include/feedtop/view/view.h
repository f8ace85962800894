/* What the screen asks of the engine, and the plain data that it gets back. */
#pragma once

#include "feedtop/data/alert_event.h"
#include "feedtop/data/counts.h"
#include "feedtop/data/window_spec.h"

enum screen_id {
    SCREEN_OVERVIEW,
    SCREEN_DEVICE,
    SCREEN_ALERTS,
    SCREEN_ROWS,
    SCREEN_FEEDS,
    SCREEN_COUNT
};

/* These add up the user's steps. The engine acts on how much they have changed. */
struct view_turns {
    int64_t feed, device, column, trending, trending_scope, sort, reverse, zoom, pan, speed, step;
};

/* What the layout has room for. */
struct view_room {
    int devices, spark_points, columns, column_points, chart_points, trending, alerts, raw_rows;
};

enum { VIEW_COMMANDS = 16 };

/* A request is a state, not an event, so a newer one may replace one that was never read. */
struct view_request {
    uint64_t serial;
    enum screen_id screen;
    char filter[128];
    struct view_turns turns;
    struct view_room room;
    int alert_cursor;
    bool is_paused;
    uint64_t command_count; /* ever given; the last few are in the ring */
    struct alert_command commands[VIEW_COMMANDS];
};

static inline bool view_requests_same(const struct view_request *a, const struct view_request *b) {
    return a->screen == b->screen && strcmp(a->filter, b->filter) == 0 &&
           memcmp(&a->turns, &b->turns, sizeof a->turns) == 0 &&
           memcmp(&a->room, &b->room, sizeof a->room) == 0 && a->alert_cursor == b->alert_cursor &&
           a->command_count == b->command_count && a->is_paused == b->is_paused;
}

enum feed_state {
    FEED_WAITING,
    FEED_READING,
    FEED_SORTING,
    FEED_AT_REST,
    FEED_LIVE,
    FEED_IDLE,
    FEED_REPLAYING,
    FEED_ENDED
};

static inline const char *feed_state_name(enum feed_state state) {
    static const char *const names[] = {"waiting", "reading", "sorting", "at rest",
                                        "live",    "idle",    "replay",  "ended"};
    return names[state];
}

struct feed_view {
    const char *name;
    enum feed_state state;
    double progress;  /* while reading or sorting */
    double rate;      /* rows a second of wall time */
    timestamp age;    /* of the last row, when at rest or idle */
    const char *pace; /* of a replay, or NULL */
    struct feed_counts counts;
    size_t devices;
    uint64_t firing;
};

/* One step of a chart. Where there were rows but no value, `missing` is 1 and the rest NaN. */
struct point {
    float min, mean, max, missing;
};

struct series {
    struct point *points;
    size_t count;
};

enum tone { TONE_PLAIN, TONE_FAINT, TONE_NOTABLE };
enum direction { DIRECTION_UNKNOWN, DIRECTION_FLAT, DIRECTION_UP, DIRECTION_DOWN };

struct figure_view {
    const char *text; /* NULL where there is none */
    enum tone tone;
    enum direction direction;
};

struct heading_view {
    const char *name;
    int importance; /* the least important ones give way first */
    bool is_text, is_trend;
};

struct device_view {
    const char *name;
    enum severity severity;
    struct figure_view *figures; /* by heading */
    struct series spark;
};

struct column_view {
    const char *name;
    bool is_text, is_focus;
    double last, missing, mean, sd, min, max, sum, skew, p50, p95, p99;
    enum direction direction;
    uint64_t distinct;
    const char *top;
    struct series series;
};

struct trending_view {
    const char *text;
    double share, usual_share, lift;
    enum direction direction;
};

enum alert_state { ALERT_PENDING, ALERT_FIRING, ALERT_ACKNOWLEDGED, ALERT_OVER };

struct alert_view {
    const char *rule, *key, *message;
    enum severity severity;
    timestamp since, lasted;
    enum alert_state state;
    bool is_muted;
    struct alert_target target;
};

struct line_view {
    const char *label, *text;
    const char *remark; /* or NULL */
};

#define VIEW_LIST(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* Times are in the feed's zone. In a feed with no time they are row numbers, as seconds. */
struct view {
    uint64_t serial; /* of the request */
    VIEW_LIST(struct feed_view) feeds;
    size_t feed;
    bool has_rows, is_timed;
    timestamp now;
    const char *window, *notice;
    VIEW_LIST(struct line_view) inferred;

    const char *focus, *order;
    timestamp spark_step;
    VIEW_LIST(struct heading_view) headings;
    int sorted_heading; /* or -1 */
    bool is_descending, has_chosen_figures;
    int longest_name;
    VIEW_LIST(struct device_view) devices;
    size_t first_device, cursor, matching;

    const char *selected;
    uint32_t selected_device;
    VIEW_LIST(struct column_view) columns;
    size_t first_column, column_count;
    const char *chart_name;
    struct series chart; /* the overview's one */
    struct period chart_period;
    bool is_looking_back;

    const char *trending_column;
    VIEW_LIST(struct trending_view) trending;
    VIEW_LIST(struct alert_view) alerts;
    size_t first_alert, alert_cursor, alert_count;
    uint64_t firing, pending, past, muted;

    VIEW_LIST(struct line_view) raw_rows, rejects, facts;
    struct arena arena;
};

static inline void view_free(struct view *view) {
    if (view)
        arena_free(&view->arena);
    free(view);
}
