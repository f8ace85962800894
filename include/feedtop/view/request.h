/* What the screen asks of the engine. */
#pragma once

#include "feedtop/data/alert_event.h"

#include <string.h>

/* The first eight have a tab. The rest are reached from those. */
enum screen_id {
    SCREEN_OVERVIEW,
    SCREEN_DEVICE,
    SCREEN_ALERTS,
    SCREEN_HEATMAP,
    SCREEN_TRENDING,
    SCREEN_ROWS,
    SCREEN_MAP,
    SCREEN_FEEDS,
    SCREEN_TABS,
    SCREEN_WIDE = SCREEN_TABS,
    SCREEN_ALL_FEEDS,
    SCREEN_INCIDENT,
    SCREEN_COMPARE,
    SCREEN_COUNT
};

/* The user's steps are added up by kind. The engine acts on how much each sum has changed. */
enum turn {
    TURN_NONE,
    TURN_FEED,
    TURN_DEVICE,
    TURN_COLUMN,
    TURN_TRENDING, /* the column that trends */
    TURN_LINE,     /* of the screen's own list: an item, a raw row or a change */
    TURN_SIBLING,  /* another device with the same alert */
    TURN_SORT,
    TURN_REVERSE,
    TURN_MEASURE, /* what the heatmap or the wide view shows */
    TURN_ZOOM,
    TURN_PAN,
    TURN_CURSOR, /* along a chart, by cells */
    TURN_SPEED,
    TURN_STEP,
    TURN_COUNT
};

/* A turn this long goes to the end. */
enum { TURN_FAR = 1000 * 1000 * 1000 };

/* What the layout has room for. */
struct view_room {
    int devices, spark_points, columns, column_points, chart_points, cells, lines, trending, alerts,
        raw_rows, feeds;
};

enum filter_id { FILTER_DEVICES, FILTER_ALERTS, FILTER_ITEMS, FILTER_ROWS, FILTER_COUNT };
enum { VIEW_COMMANDS = 16, TYPED_SIZE = 256 };

enum command_kind {
    COMMAND_ACKNOWLEDGE, /* these two are toggles */
    COMMAND_MUTE,
    COMMAND_OPEN_ALERT,
    COMMAND_SELECT, /* the device that the text names, or else the target's */
    COMMAND_FOCUS,  /* the column that the text names */
    COMMAND_GO_TO,  /* the time in the text, or the present */
    COMMAND_MARK,   /* the selected device and moment, as the first side of a comparison */
};

struct view_command {
    enum command_kind kind;
    struct alert_target target;
    char text[TYPED_SIZE];
};

/* A request is a state, not an event, so a newer one may replace one that was never read. */
struct view_request {
    uint64_t serial;
    enum screen_id screen;
    char filters[FILTER_COUNT][TYPED_SIZE];
    int64_t turns[TURN_COUNT];
    struct view_room room;
    int alert_cursor;
    bool is_paused;
    bool is_of_device; /* the trending items and raw rows are the selected device's alone */
    bool flips_bands;  /* the heatmap has bands of devices where it would not, or the reverse */
    bool wants_words;  /* to complete what is being typed */
    uint64_t command_count; /* ever given; the last few are in the ring */
    struct view_command commands[VIEW_COMMANDS];
};

static inline bool view_requests_same(const struct view_request *a, const struct view_request *b) {
    for (enum filter_id filter = 0; filter < FILTER_COUNT; filter++)
        if (strcmp(a->filters[filter], b->filters[filter]) != 0)
            return false;
    return a->screen == b->screen && memcmp(a->turns, b->turns, sizeof a->turns) == 0 &&
           memcmp(&a->room, &b->room, sizeof a->room) == 0 && a->alert_cursor == b->alert_cursor &&
           a->command_count == b->command_count && a->is_paused == b->is_paused &&
           a->is_of_device == b->is_of_device && a->flips_bands == b->flips_bands &&
           a->wants_words == b->wants_words;
}

/* The number of the first command that is still to be obeyed. */
static inline uint64_t first_fresh_command(const struct view_request *request,
                                           const struct view_request *previous) {
    return request->command_count -
           MIN(request->command_count - previous->command_count, (uint64_t)VIEW_COMMANDS);
}
