/* Tracks on a plain projection that is true to scale at its middle. */
#include "screen.h"

#include <stdio.h>

enum {
    LIST_LEAST_WIDTH = 70,
    WIDEST_NAME = 18,
    MOST_LABELS = 30,
    SCALE_BAR_CELLS = 16,
    LONGEST_JOIN = 12 /* dots */
};
#define METRES_PER_DEGREE 111195.0

/* A cell is about twice as high as it is wide. */
struct projection {
    struct area area;
    struct position_view centre;
    double cells_per_degree, narrowing; /* across, at the equator; and the cosine of the latitude */
};

struct spot {
    double x, y; /* in cells, from the area's corner */
};

static struct spot project(const struct projection *map, struct position_view position) {
    return (struct spot){map->area.width / 2.0 +
                             remainder(position.longitude - map->centre.longitude, 360) *
                                 map->narrowing * map->cells_per_degree,
                         map->area.height / 2.0 - (position.latitude - map->centre.latitude) *
                                                      map->cells_per_degree / 2};
}

/* Its longitudes count from `head`, so the date line is no edge. */
struct bounds_on_map {
    struct position_view head, low, high;
};

static void take_in(struct bounds_on_map *bounds, const struct position_view *positions,
                    size_t count) {
    for (const struct position_view *position = positions; position < positions + count;
         position++) {
        double east = remainder(position->longitude - bounds->head.longitude, 360);
        bounds->low = (struct position_view){fmin(bounds->low.latitude, position->latitude),
                                             fmin(bounds->low.longitude, east)};
        bounds->high = (struct position_view){fmax(bounds->high.latitude, position->latitude),
                                              fmax(bounds->high.longitude, east)};
    }
}

static double size_of(struct bounds_on_map bounds) {
    return fmax(fmax(bounds.high.latitude - bounds.low.latitude,
                     bounds.high.longitude - bounds.low.longitude),
                5e-3);
}

/* All of the tracks and the shapes near them, or the surroundings of the selected device once it is
 * zoomed. */
static struct projection fit(const struct map_view *view, struct area area) {
    struct position_view head = ARRAY_LAST(&ARRAY_LAST(&view->tracks).positions);
    struct bounds_on_map bounds = {head, {90, 0}, {-90, 0}};
    ARRAY_EACH (track, &view->tracks)
        take_in(&bounds, track->positions.items, track->positions.count);
    double largest = 2.5 * size_of(bounds);
    ARRAY_EACH (outline, &view->outlines) {
        struct bounds_on_map wider = bounds;
        take_in(&wider, outline->positions.items, outline->positions.count);
        bounds = size_of(wider) <= largest ? wider : bounds;
    }
    struct position_view low = bounds.low, high = bounds.high;
    struct projection map = {area,
                             {(low.latitude + high.latitude) / 2,
                              head.longitude + (low.longitude + high.longitude) / 2}};
    map.narrowing = fmax(cos(map.centre.latitude * M_PI / 180), 0.05);
    map.cells_per_degree = ldexp(
        fmin(MAX(area.width - 2, 1) / fmax((high.longitude - low.longitude) * map.narrowing, 1e-3),
             2 * MAX(area.height - 1, 1) / fmax(high.latitude - low.latitude, 1e-3)),
        view->zoom);
    map.centre = view->zoom > 0 ? head : map.centre;
    return map;
}

static void put_dot(struct canvas *canvas, struct area area, struct spot spot, enum style style) {
    if (!(spot.x >= 0 && spot.y >= 0 && spot.x < area.width && spot.y < area.height))
        return;
    int x = area.x + (int)spot.x, y = area.y + (int)spot.y;
    const struct cell *cell = canvas_cell(canvas, x, y);
    uint32_t dots = cell->character > BRAILLE && cell->style == style ? cell->character : BRAILLE;
    canvas_put(canvas, x, y,
               !canvas->is_ascii ? dots | braille_dot((int)(2 * spot.x) % 2, (int)(4 * spot.y) % 4)
               : style == STYLE_DATA  ? '#'
               : style == STYLE_FAINT ? '.'
                                      : '+',
               style);
}

static void draw_line(struct canvas *canvas, const struct projection *map,
                      const struct position_view *positions, size_t count, enum style style) {
    double longest = 8.0 * (map->area.width + map->area.height),
           round_the_world = 180 * map->narrowing * map->cells_per_degree;
    for (size_t i = count > 1; i < count; i++) {
        struct spot from = project(map, positions[i - (count > 1)]),
                    to = project(map, positions[i]);
        bool is_outside = fmax(from.x, to.x) < 0 || fmax(from.y, to.y) < 0 ||
                          fmin(from.x, to.x) > map->area.width ||
                          fmin(from.y, to.y) > map->area.height ||
                          fabs(to.x - from.x) > round_the_world;
        int steps = (int)fmin(fmax(2 * fabs(to.x - from.x), 4 * fabs(to.y - from.y)) + 1, longest);
        /* No one knows the way between two positions that are far apart. */
        int stride = steps <= LONGEST_JOIN || style == STYLE_GOOD ? 1
                     : style == STYLE_DATA                        ? 3
                                                                  : steps;
        for (int step = 0; step <= steps && !is_outside; step += stride)
            put_dot(canvas, map->area,
                    (struct spot){from.x + (to.x - from.x) * step / steps,
                                  from.y + (to.y - from.y) * step / steps},
                    style);
    }
}

/* A name may always cover a faint track, and if need be any line, but no head or other name. */
static bool is_clear(const struct canvas *canvas, struct pen pen, int width, bool covers_lines) {
    for (int x = pen.x; x < pen.x + width; x++) {
        if (x >= pen.end)
            return false;
        const struct cell *cell = canvas_cell(canvas, x, pen.y);
        if (cell->character != ' ' && cell->style != STYLE_FAINT &&
            !(covers_lines && (cell->style == STYLE_DATA || cell->style == STYLE_GOOD)))
            return false;
    }
    return true;
}

static bool is_on_map(const struct projection *map, struct spot spot) {
    return spot.x >= 0 && spot.y >= 0 && spot.x < map->area.width && spot.y < map->area.height;
}

static void draw_head(struct canvas *canvas, const struct projection *map,
                      const struct track_view *track) {
    struct spot spot = project(map, ARRAY_LAST(&track->positions));
    if (!is_on_map(map, spot))
        return;
    struct pen pen = pen_on(canvas, map->area, (int)spot.y);
    pen.x += (int)spot.x;
    pen_text(&pen,
             track->is_selected ? STYLE_SELECTED
             : track->severity  ? severity_style(track->severity)
                                : STYLE_BAND,
             track->severity   ? severity_mark(track->severity)
             : track->is_stale ? "○"
                               : "●");
}

/* To the right or left of its head, or else below or above. The selected one always has a name. */
static void name_track(struct canvas *canvas, const struct projection *map,
                       const struct track_view *track) {
    struct spot head = project(map, ARRAY_LAST(&track->positions));
    int width = MIN(canvas_measure(canvas, track->name), WIDEST_NAME);
    struct spot offsets[] = {{2, 0}, {-width - 1, 0}, {-width / 2.0, 1}, {-width / 2.0, -1}};
    for (int insists = 0; insists <= 1 && is_on_map(map, head); insists++) {
        TABLE_EACH (offset, offsets) {
            struct spot spot = {head.x + offset->x, head.y + offset->y};
            if (!is_on_map(map, spot) || spot.x + width > map->area.width)
                continue;
            struct pen pen = pen_on(canvas, map->area, (int)spot.y);
            pen.x += (int)spot.x;
            if (!(insists && track->is_selected) && !is_clear(canvas, pen, width + 1, insists))
                continue;
            pen_left(&pen, width, 0,
                     track->is_selected ? STYLE_STRONG : severity_style(track->severity),
                     track->name);
            return;
        }
    }
}

/* Beside the first of its points that is on the screen and has room. */
static void name_outline(struct canvas *canvas, const struct projection *map,
                         const struct outline_view *outline) {
    int width = MIN(canvas_measure(canvas, outline->name), WIDEST_NAME);
    ARRAY_EACH (position, &outline->positions) {
        struct spot spot = project(map, *position);
        if (!is_on_map(map, spot))
            continue;
        struct pen pen = {canvas, map->area.x + (int)spot.x + 2, map->area.y + (int)spot.y,
                          map->area.x + map->area.width};
        if (is_clear(canvas, pen, width + 1, false)) {
            pen_left(&pen, width, 0, STYLE_GOOD, outline->name);
            return;
        }
    }
}

static void draw_foot(const struct frame *frame, const struct projection *map, struct pen pen) {
    const struct map_view *view = &frame->view->map;
    double metres_per_cell = METRES_PER_DEGREE / map->cells_per_degree,
           unit = pow(10, floor(log10(metres_per_cell * SCALE_BAR_CELLS)));
    unit *= metres_per_cell * SCALE_BAR_CELLS >= 5 * unit   ? 5
            : metres_per_cell * SCALE_BAR_CELLS >= 2 * unit ? 2
                                                            : 1;
    for (int cell = 0, cells = (int)round(unit / metres_per_cell); cell < cells; cell++)
        pen_text(&pen, STYLE_FAINT, cell == 0 ? "├" : cell == cells - 1 ? "┤" : "─");
    pen_printf(&pen, STYLE_FAINT, " %g %s  ", unit >= 1000 ? unit / 1000 : unit,
               unit >= 1000 ? "km" : "m");
    const struct track_view *track = &ARRAY_LAST(&view->tracks);
    struct position_view head = ARRAY_LAST(&track->positions);
    if (!track->is_selected)
        return;
    pen_printf(&pen, STYLE_PLAIN, "%.4f, %.4f", head.latitude, head.longitude);
    if (track->is_stale)
        pen_printf(&pen, STYLE_WARNING, "  %s ago",
                   span_label(frame->view, round_down(view->age, SECOND)).text);
    else if (frame->view->is_timed && !isnan(view->speed))
        pen_printf(&pen, STYLE_PLAIN, "  %.0f km/h", 3.6 * view->speed);
}

static struct area take_list(const struct frame *frame, struct area *body) {
    bool has_list = body->width >= LIST_LEAST_WIDTH && frame->view->map.has_columns &&
                    frame->view->feeds.items[frame->view->feed].devices > 1;
    return area_take_right(body, has_list ? CLAMP(frame->view->longest_name, 7, WIDEST_NAME) +
                                                DEVICE_MARKS_WIDTH + 3
                                          : 0);
}

static void map_plan(const struct frame *frame, struct view_request *request) {
    request->room.devices = MAX(frame->body.height - BORDERS, 0);
}

static void draw_list(const struct frame *frame, struct area area) {
    const struct view *view = frame->view;
    struct box box = box_draw(frame->canvas, area, "Devices", false);
    for (int row = 0; row < MIN((int)view->devices.count, box.inside.height); row++) {
        struct pen pen = pen_on(frame->canvas, box.inside, row);
        pen.x--;
        device_name_draw(&pen, area.width - DEVICE_MARKS_WIDTH - 3, view->devices.items[row].name,
                         view->devices.items[row].severity,
                         view->first_device + (size_t)row == view->cursor);
    }
}

static void map_draw(const struct frame *frame) {
    const struct map_view *view = &frame->view->map;
    struct area body = frame->body;
    draw_list(frame, take_list(frame, &body));
    struct box box = box_draw(frame->canvas, body, "Map", false);
    if (view->has_columns && frame->view->selected)
        box_subtitle(&box, STYLE_STRONG, frame->view->selected);
    box_show_filter(&box, frame);
    struct pen pen = pen_on(frame->canvas, box.inside, 0);
    if (view->tracks.count == 0) {
        pen_text(&pen, STYLE_FAINT,
                 view->has_columns
                     ? "No device has a position."
                     : "A map needs columns named like lat and lon. :rename y=lat gives a name.");
        return;
    }
    box_remark(&box, "north is up");
    pen = pen_on(frame->canvas, area_take_bottom(&box.inside, 1), 0);
    struct projection map = fit(view, box.inside);
    for (size_t i = 0; i + 1 < view->tracks.count; i++)
        draw_line(frame->canvas, &map, view->tracks.items[i].positions.items,
                  view->tracks.items[i].positions.count, STYLE_FAINT);
    ARRAY_EACH (outline, &view->outlines)
        draw_line(frame->canvas, &map, outline->positions.items, outline->positions.count,
                  STYLE_GOOD);
    const struct track_view *last = &ARRAY_LAST(&view->tracks);
    draw_line(frame->canvas, &map, last->positions.items, last->positions.count,
              last->is_selected ? STYLE_DATA : STYLE_FAINT);
    for (size_t i = view->tracks.count - 1; i-- > 0;) /* the worst last, so that they are on top */
        draw_head(frame->canvas, &map, &view->tracks.items[i]);
    draw_head(frame->canvas, &map, last);
    name_track(frame->canvas, &map, last);
    for (size_t i = 0; i + 1 < MIN(view->tracks.count, MOST_LABELS); i++)
        if (view->tracks.items[i].severity ||
            (view->tracks.count < MOST_LABELS && !view->tracks.items[i].is_stale))
            name_track(frame->canvas, &map, &view->tracks.items[i]);
    ARRAY_EACH (outline, &view->outlines)
        if (outline->name)
            name_outline(frame->canvas, &map, outline);
    draw_foot(frame, &map, pen);
}

static void map_click(const struct press *press) {
    const struct view *view = press->frame.view;
    struct area body = press->frame.body;
    if (area_holds(take_list(&press->frame, &body), press->keystroke.x, press->keystroke.y))
        click_on_line(press, TURN_DEVICE, press->keystroke.y - body.y - 1,
                      (int)(view->cursor - view->first_device), view->devices.count);
}

const struct screen_kind screen_map = {
    .name = "Map",
    .tab = SCREEN_MAP,
    .hints = "Enter|charts|j k|device|+ -|zoom|[ ]|time|/|filter",
    .down = TURN_DEVICE,
    .across = TURN_PAN,
    .plan = map_plan,
    .draw = map_draw,
    .open = open_device,
    .click = map_click,
};
