/* Where the devices have been, from the rows that their panes still hold, or else from each one's
 * last. */
#include "feedtop/reference/references.h"
#include "feedtop/stat/geometry.h"
#include "state.h"

/* The first so many devices have a track, and so many more a position. */
enum { MOST_TRACKS = 400, MOST_POSITIONS = 4000, MOST_TRACK_POINTS = 30000, MOST_PER_PANE = 16 };

struct fix {
    struct position_view position;
    double time;
};

/* A receiver with no fix reports 0, 0, or a value that is off the globe. */
static bool is_on_the_globe(struct position_view position) {
    return fabs(position.latitude) <= 90 && fabs(position.longitude) <= 360 &&
           (position.latitude != 0 || position.longitude != 0);
}

/* `back` counts from the pane's last row. */
static struct fix fix_in(const struct subject *subject, const struct summary *summary,
                         struct coordinates columns, size_t back) {
    const uint32_t *slots = profile_shape(subject->panes)->slot_of_column.items;
    if (back < summary->raw_rows &&
        MAX(slots[columns.latitude], slots[columns.longitude]) < summary->number_count) {
        size_t row = summary->raw_rows - 1 - back;
        return (struct fix){{summary_raw_value(summary, row, slots[columns.latitude]),
                             summary_raw_value(summary, row, slots[columns.longitude])},
                            summary_raw_seconds(summary, row)};
    }
    struct moments latitude = raw_moments(subject, summary, columns.latitude),
                   longitude = raw_moments(subject, summary, columns.longitude);
    return (struct fix){
        {latitude.count > 0 ? latitude.last : NAN, longitude.count > 0 ? longitude.last : NAN},
        latitude.last_time};
}

static void add_track(const struct answer *answer, uint32_t device, struct coordinates columns,
                      size_t most) {
    struct view *view = answer->view;
    struct recent recent = recent_of(answer->subject, device);
    struct position_view *end = ARENA_NEW(&view->arena, struct position_view, most) + most,
                         *start = end;
    struct fix newest = {0};
    for (size_t i = recent.timeline.count; i-- > 0 && (size_t)(end - start) < most;) {
        const struct summary *pane = recent_pane(&recent, i);
        for (size_t back = 0;
             back < CLAMP(pane->raw_rows, 1, MOST_PER_PANE) && (size_t)(end - start) < most;
             back++) {
            struct fix fix = fix_in(answer->subject, pane, columns, back);
            if (!is_on_the_globe(fix.position))
                continue;
            newest = start == end ? fix : newest;
            if (device == answer->device && end - start == 1 && newest.time > fix.time)
                view->map.speed =
                    great_circle_metres(fix.position.latitude, fix.position.longitude,
                                        newest.position.latitude, newest.position.longitude) /
                    (newest.time - fix.time);
            *--start = fix.position;
        }
    }
    if (start == end)
        return;
    if (device == answer->device)
        view->map.age = MAX(recent.now - (timestamp)(newest.time * 1e6), 0);
    VIEW_ADD(view, map.tracks) =
        (struct track_view){device_name(answer->subject, device, &view->arena),
                            worst_severity(answer->subject, device),
                            device == answer->device,
                            recent.rows == 0,
                            {start, (size_t)(end - start)}};
}

static void add_outlines(const struct references *references, struct view *view) {
    size_t paths = 0, points = 0;
    ARRAY_EACH (shape, &references->all) {
        paths += shape->fence.paths.count;
        points += shape->fence.points.count;
    }
    size_t stride = points / MOST_TRACK_POINTS + 1;
    VIEW_RESERVE(view, map.outlines, paths = MIN(paths, MOST_POSITIONS));
    ARRAY_EACH (shape, &references->all) {
        for (size_t i = 0; i < shape->fence.paths.count && view->map.outlines.count < paths; i++) {
            const struct fence_path *path = &shape->fence.paths.items[i];
            size_t count = (path->count + stride - 2) / stride + 1;
            struct position_view *positions = ARENA_NEW(&view->arena, struct position_view, count);
            for (size_t point = 0; point < count; point++) {
                struct location at =
                    shape->fence.points.items[path->first + MIN(point * stride, path->count - 1)];
                positions[point] = (struct position_view){at.latitude, at.longitude};
            }
            VIEW_ADD(view, map.outlines) =
                (struct outline_view){i == 0 ? shape->name : NULL, {positions, count}};
        }
    }
}

void answer_map(const struct answer *answer) {
    const struct ranking *order = &answer->query->order;
    struct view *view = answer->view;
    struct coordinates columns = coordinates_of(answer->subject->schema);
    view->map = (struct map_view){columns.latitude != NO_ID, answer->query->map_zoom, .speed = NAN};
    if (!view->map.has_columns)
        return;
    answer_devices(answer);
    if (answer->subject->references)
        add_outlines(answer->subject->references, view);
    size_t count = MIN(order->count, MOST_POSITIONS);
    VIEW_RESERVE(view, map.tracks, count + 1);
    for (size_t i = 0; i < count; i++)
        if (order->items[i].device != answer->device)
            add_track(answer, order->items[i].device, columns,
                      i < MOST_TRACKS ? MOST_TRACK_POINTS / MIN(count, MOST_TRACKS) : 1);
    if (answer->device != NO_ID)
        add_track(answer, answer->device, columns, MOST_TRACK_POINTS / 8);
}
