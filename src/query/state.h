/* A query's memory, and the parts that answer for each pane. */
#pragma once

#include "figure.h"

/* The table's order is one of these, or SORT_BY_FIGURE plus the index of a figure. */
enum { SORT_WORST_FIRST, SORT_BY_NAME, SORT_BY_FIGURE };

struct ranked {
    uint32_t device;
    double rank;
    struct slice name; /* only while names are being sorted */
    size_t place_by_name;
};

struct query {
    bool has_begun;

    struct column_list columns; /* in the order in which they are shown */
    uint32_t focus;             /* the column that the table is about */
    bool has_chosen_focus;
    size_t trending;

    ARRAY(struct figure) figures;
    size_t sort;
    bool is_descending;
    ARRAY(struct ranked) order;
    ARRAY(struct ranked) by_name; /* every device, kept because names are slow to compare */
    uint64_t ordered_version, named_version;
    size_t longest_name;
    timestamp moved_at;
    bool has_moved;
    size_t cursor, first_device, first_column, first_alert;

    int zoom;
    timestamp until; /* of the charts, or TIME_NEVER */
};

/* One request being answered. */
struct answer {
    struct query *query;
    const struct subject *subject;
    const struct view_request *request, *previous;
    timestamp wall;
    struct view *view;
};

#define TURNS(answer, field) ((answer)->request->turns.field - (answer)->previous->turns.field)

#define VIEW_RESERVE(view, list, most)                                                             \
    ((view)->list.items =                                                                          \
         arena_allocate(&(view)->arena, (size_t)(most) * sizeof *(view)->list.items))
#define VIEW_ADD(view, list) ((view)->list.items[(view)->list.count++])

/* Moves `index` by `turns` round a ring of `count`. */
static inline size_t turn_round(size_t index, int64_t turns, size_t count) {
    return count ? (size_t)(((int64_t)index + turns % (int64_t)count + (int64_t)count) %
                            (int64_t)count)
                 : 0;
}

/* Text cannot be charted, so the row rate stands in for it. */
static inline uint32_t charted_column(const struct answer *answer) {
    uint32_t focus = answer->query->focus;
    return focus != ROW_RATE && answer->subject->schema->columns.items[focus].type == COLUMN_TEXT
               ? ROW_RATE
               : focus;
}

/* The first of `room` visible items, moved no more than it takes to show `cursor`. */
static inline size_t scroll_to_show(size_t first, size_t cursor, size_t room, size_t count) {
    room = MAX(room, 1);
    first = CLAMP(first, cursor >= room ? cursor - room + 1 : 0, cursor);
    return MIN(first, count > room ? count - room : 0);
}

const char *device_name(const struct subject *subject, uint32_t device, struct arena *arena);
const char *column_title(const struct subject *subject, uint32_t column, struct arena *arena);
/* The period that `points` of a sparkline cover. */
struct period spark_period(const struct subject *subject, int points);

/* Orders the devices, and moves the cursor. Returns the selected device, or NO_ID. */
uint32_t answer_order(const struct answer *answer);
void answer_devices(const struct answer *answer);
void answer_columns(const struct answer *answer, uint32_t device, struct period period);
/* `device` is NO_ID for those of all devices. */
void answer_alerts(const struct answer *answer, uint32_t device);
