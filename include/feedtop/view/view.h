/* The plain data that the screen gets back from the engine. */
#pragma once

#include "feedtop/data/counts.h"
#include "feedtop/view/request.h"

#include <math.h>
#include <stdlib.h>

#define VIEW_LIST(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }
#define VIEW_RESERVE(view, list, most)                                                             \
    ((view)->list.items =                                                                          \
         arena_allocate(&(view)->arena, (size_t)(most) * sizeof *(view)->list.items))
#define VIEW_ADD(view, list) ((view)->list.items[(view)->list.count++])

enum feed_state {
    FEED_WAITING,
    FEED_READING,
    FEED_SORTING,
    FEED_AT_REST,
    FEED_LIVE,
    FEED_IDLE,
    FEED_REPLAYING,
    FEED_DOWN,
    FEED_ENDED
};

static inline const char *feed_state_name(enum feed_state state) {
    static const char *const names[] = {"waiting", "reading", "sorting", "at rest", "live",
                                        "idle",    "replay",  "down",    "ended"};
    return names[state];
}

struct feed_view {
    const char *name;
    int depth; /* how many feeds lie between it and a source */
    enum feed_state state;
    double progress;      /* while reading or sorting */
    double rate;          /* rows a second of wall time */
    timestamp age;        /* of the last row, when at rest or idle */
    timestamp clock, lag; /* how far that is behind the wall clock; TIME_NONE where there is none */
    const char *pace;     /* of a replay, or NULL */
    struct feed_counts counts;
    size_t devices;
    uint64_t firing;
};

/* One step of a chart. Where there were rows but no value, `missing` is 1 and the rest NaN. */
struct point {
    double min, mean, max, missing;
};

struct series {
    struct point *points;
    size_t count;
};

/* Where `value` lies from `low` to `high`. Halves keep the widest scale from overflowing. */
static inline double share_of_scale(double value, double low, double high) {
    return (value / 2 - low / 2) / (high / 2 - low / 2);
}

/* For a skew or the like, so that rounding noise round 0 is not shown as a figure. */
static inline double to_hundredths(double value) {
    return round(100 * value) / 100 + 0.0;
}

/* Four, or more for a value such as a latitude, which varies by very little of its size. */
static inline int digits_for(double mean, double sd) {
    return sd > 0 && fabs(mean) > sd ? (int)CLAMP(log10(fabs(mean) / sd) + 1, 4, 6) : 4;
}

enum { CHART_BINS = 96 };

/* All but the series is optional. */
struct chart {
    struct series series;
    double low, high; /* the scale; if they are equal, it is that of the series */
    VIEW_LIST(struct limit) limits;
    enum severity *alarms; /* by point */
    bool has_cursor;
    size_t cursor;
    float *bins; /* how many values lie in each step of the scale, from `low` */
    bool are_bins_estimated;
};

enum tone { TONE_PLAIN, TONE_FAINT, TONE_NOTABLE, TONE_GRAVE };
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
    int width; /* in the wide view, as are the next two */
    bool starts_block;
    bool is_focus;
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
    struct period coarse_span; /* that its figures cover, if that is not the window's; or empty */
    struct chart chart;
    struct point at_cursor; /* the cursor's step of the chart, up to the moment */
    uint64_t gaps;          /* runs with no value, within the chart */
    timestamp longest_gap;
    enum severity severity; /* of the alerts about it */
};

struct trending_view {
    const char *text;
    double share, usual_share;
    enum direction direction;
    struct series history; /* of its share, in percent */
};

enum alert_state { ALERT_PENDING, ALERT_FIRING, ALERT_ACKNOWLEDGED, ALERT_OVER };

struct alert_view {
    const char *rule, *key, *message;
    enum severity severity;
    timestamp since, lasted;
    enum alert_state state;
    bool is_muted;
    struct alert_target target;
    const char *shared; /* what the alerts of an incident have in common, or NULL */
};

struct line_view {
    const char *label, *text;
    const char *remark; /* or NULL */
};

/* A device, a band of them, or a column of the only one. */
struct heat_row {
    const char *name;
    size_t devices;
    enum severity severity;
    double *values;   /* NaN where there is none */
    double low, high; /* the scale */
    bool is_clipped, is_text;
};

struct heatmap_view {
    const char *measure;
    VIEW_LIST(struct heat_row) rows;
    size_t cells, cursor_row, cursor_cell, band; /* `band` devices share a row */
    size_t row_count;                            /* of devices or columns, in view or not */
    bool is_share, seeks_lowest, has_columns;
    uint32_t pointed; /* the device whose value is under the cursor */
    const char *pointed_name;
    struct period pointed_period;
};

struct position_view {
    double latitude, longitude;
};

struct track_view {
    const char *name;
    enum severity severity;
    bool is_selected, is_stale;
    VIEW_LIST(struct position_view) positions; /* oldest first */
};

/* One ring or line of a shape, or a point. */
struct outline_view {
    const char *name; /* NULL but for the shape's first */
    VIEW_LIST(struct position_view) positions;
};

struct map_view {
    bool has_columns;
    int zoom;
    VIEW_LIST(struct track_view) tracks;
    double speed;  /* the selected device's, in m/s */
    timestamp age; /* of its position */
    VIEW_LIST(struct outline_view) outlines;
};

/* A column's figures over some span. Text has only `top` and `missing`. */
struct side_view {
    double mean, sd, missing;
    const char *top;
};

enum { WORTH_A_LOOK = 3 }; /* a change's weight or shift */

/* One column here and now, beside the same elsewhere. Shifts are in standard deviations, and
 * infinite where the column does not vary. */
struct change_view {
    const char *name;
    bool is_text;
    struct side_view own, other, peers;
    double shift, peer_shift;
    double weight;
    struct period span; /* that `own` covers */
};

struct incident_view {
    bool is_found;
    struct alert_view alert;
    size_t siblings; /* the other devices that had it then */
    const char *sibling_names;
    const char *shared; /* what they and it have in common, if anything */
};

struct comparison_view {
    const char *names[2]; /* the marked one, and the selected one */
    struct period periods[2];
    struct chart charts[2];
};

/* Times are in the feed's zone. In a feed with no time they are row numbers, as seconds. */
struct view {
    uint64_t serial; /* of the request */
    enum screen_id screen;
    bool is_unfinished; /* more is being worked out, and another view will follow */
    VIEW_LIST(struct feed_view) feeds;
    size_t feed;
    bool has_rows, is_timed, is_looking_back;
    timestamp now, moment; /* the second is what the figures are of */
    const char *window, *notice;
    struct period coarse_span; /* that the figures cover, if that is not the window's; or empty */
    const char *remark;        /* on the request with `remark_serial`, or NULL */
    uint64_t remark_serial;
    const char *filter_fault; /* why the screen's filter is no expression, or NULL */
    const char *words;        /* a line for each column, device and function, after a c, d or f */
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
    struct chart chart; /* where a screen has just one */
    struct period chart_period;

    const char *trending_column;
    timestamp trending_until;   /* where old history makes the shares stop short of the moment */
    const char *item_condition; /* that finds the rows of the item under the cursor, or NULL */
    VIEW_LIST(struct trending_view) trending;
    VIEW_LIST(struct alert_view) alerts;
    size_t first_alert, alert_cursor, alert_count;
    uint64_t firing, pending, past, muted;

    size_t first_line, line_cursor, line_count; /* of the trending items, or of the changes */
    VIEW_LIST(struct change_view) changes;
    struct incident_view incident;
    struct comparison_view comparison;
    struct heatmap_view heatmap;
    struct map_view map;

    const char *raw_header;
    const char *raw_feed; /* whose rows they are, if this feed has no source; or NULL */
    VIEW_LIST(struct line_view) raw_rows, rejects, facts;
    bool raw_lacks_device; /* no row names the selected device, so they are all the source's */
    size_t raw_cursor;
    double raw_progress;
    VIEW_LIST(struct view *) parts; /* a view of each feed that is shown beside others */
    struct arena arena;
};

static inline void view_free(struct view *view) {
    if (!view)
        return;
    ARRAY_EACH (part, &view->parts)
        view_free(*part);
    arena_free(&view->arena);
    free(view);
}
