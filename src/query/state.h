/* A query's memory, and the parts that answer for each pane. */
#pragma once

#include "figure.h"
#include "filter.h"
#include "series.h"

/* The table's order is one of these, or SORT_BY_FIGURE plus the index of a figure. */
enum { SORT_WORST_FIRST, SORT_BY_NAME, SORT_BY_FIGURE };

struct ranked {
    uint32_t device, place_by_name;
    double rank;
};

struct ranking {
    struct ranked *items;
    size_t count, capacity;
};

/* Ids are used again, so the hash tells whether it is still the same device. */
struct known_device {
    uint32_t device;
    uint64_t hash;
};

/* Every device by name. It is kept because names are slow to compare. */
struct roster {
    ARRAY(struct known_device) devices;
    uint64_t version;
    bool is_whole;
    size_t longest_name;
};

struct heat_cell {
    double value;
    uint32_t device;
};

struct heat_grid {
    struct {
        uint64_t order_serial;
        timestamp length, end;
        int64_t measure, column, first, band, rows, cells;
    } key;
    struct period period;
    ARRAY(struct heat_cell) cells;
    size_t done; /* devices */
};

/* A device at a moment. */
struct bookmark {
    struct known_device device;
    timestamp moment;
};

struct query {
    bool has_begun;
    struct buffer wanted_device, wanted_column; /* to be chosen once they come, after a restart */
    struct buffer device_name, column_name;     /* those that the user has chosen */
    struct buffer remark;
    uint64_t remark_serial;

    struct column_list columns; /* in the order in which they are shown */
    uint32_t focus;             /* the column that the table is about */
    bool has_chosen_focus;
    uint32_t fault; /* the column that trouble has led to, or NO_ID */
    size_t trending;

    ARRAY(struct figure) figures;
    size_t sort;
    bool is_descending;
    struct device_filter filter, alert_filter;
    struct roster roster;
    ARRAY(double) past_trouble;         /* by device */
    struct ranking ranked, next_ranked; /* every device */
    struct ranking order, next_order;   /* those of them that pass the filter */
    struct {
        bool is_running, is_filtering, shows_progress;
        size_t done, filtered; /* of the roster, and of the ranked */
        uint64_t version, retired, serial;
        timestamp moment;
    } pass;
    timestamp moved_at;
    bool has_moved;
    uint32_t guest; /* a device that was asked for by name and is not in the order, or NO_ID */
    size_t cursor, first_device, first_column, first_alert, line, first_line;
    struct buffer line_name; /* the trending item under the cursor, once that has moved */

    timestamp moment;      /* or TIME_NEVER for the present */
    timestamp length, end; /* of the charts; 0 for all history, and TIME_NEVER for the present */
    int spark_zoom, map_zoom, span_zoom;
    size_t heat_measure, wide_measure;
    struct heat_grid heat, next_heat;
    struct alert_target incident;

    struct bookmark mark;
};

/* One request being answered. */
struct answer {
    struct query *query;
    const struct subject *subject; /* as of the moment */
    const struct subject *present;
    struct limits limits; /* of the rules */
    const struct view_request *request, *previous;
    struct asking asking;
    struct view *view;
    uint32_t device; /* the selected one, or NO_ID */
};

static inline int64_t turns_of(const struct answer *answer, enum turn turn) {
    return answer->request->turns[turn] - answer->previous->turns[turn];
}

/* The clock is read only now and then, as `done` counts up. */
static inline bool is_out_of_time(const struct answer *answer, size_t done) {
    return done % 64 == 63 && steady_clock() > answer->asking.deadline;
}

/* Moves `index` by `turns` round a ring of `count`. */
static inline size_t turn_round(size_t index, int64_t turns, size_t count) {
    return count ? (size_t)(((int64_t)index + turns % (int64_t)count + (int64_t)count) %
                            (int64_t)count)
                 : 0;
}

/* Moves `index` by `turns` along a list of `count`. */
static inline size_t turn_along(size_t index, int64_t turns, size_t count) {
    return (size_t)CLAMP((int64_t)index + turns, 0, (int64_t)count - 1);
}

/* Text cannot be charted, so the row rate stands in for it. */
static inline uint32_t charted_column(const struct answer *answer) {
    return is_text_column(answer->subject, answer->query->focus) ? ROW_RATE : answer->query->focus;
}

/* The first of `room` visible items, moved no more than it takes to show `cursor`. */
static inline size_t scroll_to_show(size_t first, size_t cursor, size_t room, size_t count) {
    room = MAX(room, 1);
    first = CLAMP(first, cursor >= room ? cursor - room + 1 : 0, cursor);
    return MIN(first, count > room ? count - room : 0);
}

static inline struct period local_period(const struct subject *subject, struct period period) {
    return (struct period){zone_to_local(subject->zone, period.start),
                           zone_to_local(subject->zone, period.end)};
}

/* Empty unless the figures cover some other span than the window's. */
static inline struct period coarse_span_of(const struct subject *subject,
                                           const struct recent *recent) {
    return recent_is_coarse(subject, recent) ? local_period(subject, recent_span(recent))
                                             : (struct period){0};
}

static inline bool is_still_known(const struct subject *subject, struct known_device known) {
    return known.device < subject->devices->by_id.count &&
           names_get(subject->devices, known.device).data &&
           subject->devices->by_id.items[known.device].hash == known.hash;
}

/* commands.c */
void obey_commands(const struct answer *answer);
void select_device(const struct answer *answer, uint32_t device);
/* As things stand, before any new order. */
uint32_t selected_device(const struct answer *answer);

/* coordinates.c: both are NO_ID unless the feed has both. */
struct coordinates {
    uint32_t latitude, longitude;
};
struct coordinates coordinates_of(const struct schema *schema);

/* focus.c: which columns there are, which one is in focus, and the table's figures. */
void choose_columns(const struct answer *answer);

/* time.c */
void turn_time(const struct answer *answer);
/* Puts the moment in the middle of charts that are about this long, or as long as they are if 0. */
void centre_on(struct query *query, timestamp moment, timestamp length);
/* For a device's own charts, or for those of the feed if NO_ID. The view gets it too. */
struct period chart_period(const struct answer *answer, uint32_t device);
/* The period that `points` of a sparkline cover. */
struct period spark_period(const struct answer *answer, int points);
/* Which of `count` steps of the period holds the moment. */
size_t moment_place(const struct answer *answer, struct period period, size_t count);

/* roster.c and order.c */
void roster_update(struct roster *roster, const struct answer *answer);
/* Orders the devices, and moves the cursor. Returns the selected device, or NO_ID. */
uint32_t answer_order(const struct answer *answer);
/* Where the device is in the order, or the order's length. */
size_t place_in_order(const struct query *query, uint32_t device);

/* trouble.c */
struct trouble {
    double weight;   /* 0 if nothing is firing, and otherwise above that of any past trouble */
    uint32_t column; /* of its gravest alert that wants attention, or NO_ID */
};
struct trouble trouble_of(const struct subject *subject, uint32_t device);
void weigh_past_trouble(struct query *query, const struct subject *subject);
/* That of the worst device. */
uint32_t column_at_fault(const struct subject *subject);
enum severity worst_severity(const struct subject *subject, uint32_t device);
/* Of the alerts that are about the column, or of all with NO_ID. */
enum severity column_severity(const struct subject *subject, uint32_t device, uint32_t column);

/* vantage.c: where to read a device's column over a period. */
struct vantage {
    struct subject subject;
    uint32_t device;
};
bool is_in_detail(const struct answer *answer, uint32_t device, uint32_t column,
                  struct period period);
struct vantage vantage_on(const struct answer *answer, const struct subject *subject,
                          uint32_t device, uint32_t column, struct period period);

/* charts.c */
struct chart chart_of(const struct answer *answer, uint32_t device, uint32_t column,
                      struct period period, int points);
/* The cursor's step of a chart, up to the moment. All is NaN where history is too coarse. */
struct point reading_at_cursor(const struct answer *answer, uint32_t column, struct period period,
                               const struct chart *chart);
/* Counts the chart's values by level, and the runs in which there was none. */
void chart_add_spread(const struct answer *answer, uint32_t column, struct period period,
                      struct column_view *view);

/* changes.c: how a span differs from another, and from the same span of other devices. */
struct spans {
    uint32_t device, other_device;
    struct period own, other;
    struct period coarse_own; /* stands in for `own` where there is no close-up */
    struct period peers;      /* over which other devices are measured; empty for none */
    uint32_t first_column;    /* to be listed first, or NO_ID */
};
/* Returns the column of the change under the cursor. */
uint32_t answer_changes(const struct answer *answer, struct spans spans);

/* alerts.c */
struct alert_view alert_view_of(const struct subject *subject, const struct booked_alert *alert,
                                struct arena *arena);
/* `device` is NO_ID for those of all devices. */
void answer_alerts(const struct answer *answer, uint32_t device);

/* incident.c */
void open_alert(const struct answer *answer, struct alert_target target);
void turn_sibling(const struct answer *answer);

static inline bool shows_figures_of_window(enum screen_id screen) {
    return screen == SCREEN_OVERVIEW || screen == SCREEN_WIDE || screen == SCREEN_ALL_FEEDS ||
           screen == SCREEN_MAP;
}

/* With one device, the heatmap's rows are its columns. */
static inline bool is_heatmap_of_columns(const struct answer *answer) {
    return answer->request->screen == SCREEN_HEATMAP && names_count(answer->present->devices) == 1;
}

/* heatmap.c: how many devices share a row. */
size_t heat_band(const struct answer *answer);

void answer_columns(const struct answer *answer, struct period period, bool is_charted);
typedef void answerer(const struct answer *answer);
answerer describe_order, answer_devices, answer_wide, answer_heatmap, answer_trending, answer_map,
    answer_incident, answer_comparison;
