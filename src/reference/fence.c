#include "feedtop/reference/fence.h"

#include "feedtop/stat/geometry.h"

/* A piece of an edge this short, in degrees, is within centimetres of the great circle. */
#define LONGEST_PIECE 0.02
enum { MOST_PIECES = 512, EDGES_PER_RUN = 32 };

/* A few edges in a row, with bounds by which most can be passed over. */
struct edge_run {
    size_t first, last; /* points */
    double south, north;
    struct unit_vector centre;
    double radius; /* as a chord */
};

static void add_point(struct fence *fence, struct fence_path *path, struct location point) {
    *ARRAY_PUSH(&fence->points) = point;
    *ARRAY_PUSH(&fence->unit_vectors) = unit_vector_at(point.latitude, point.longitude);
    path->low = (struct location){fmin(path->low.latitude, point.latitude),
                                  fmin(path->low.longitude, point.longitude)};
    path->high = (struct location){fmax(path->high.latitude, point.latitude),
                                   fmax(path->high.longitude, point.longitude)};
    path->count++;
}

static void add_edge(struct fence *fence, struct fence_path *path, struct location to) {
    struct location from = ARRAY_LAST(&fence->points);
    double north = to.latitude - from.latitude, east = to.longitude - from.longitude;
    int pieces = (int)fmin(ceil(hypot(north, east) / LONGEST_PIECE), MOST_PIECES);
    for (int piece = 1; piece < pieces; piece++)
        add_point(fence, path,
                  (struct location){from.latitude + north * piece / pieces,
                                    from.longitude + east * piece / pieces});
    add_point(fence, path, to);
}

static void add_runs(struct fence *fence, struct fence_path *path) {
    size_t last = path->first + path->count - 1;
    path->first_run = fence->runs.count;
    for (size_t first = path->first; first < last || first == path->first; first += EDGES_PER_RUN) {
        struct edge_run run = {first, MIN(first + EDGES_PER_RUN, last), 90, -90};
        run.centre = fence->unit_vectors.items[(run.first + run.last) / 2];
        for (size_t point = run.first; point <= run.last; point++) {
            run.south = fmin(run.south, fence->points.items[point].latitude);
            run.north = fmax(run.north, fence->points.items[point].latitude);
            run.radius =
                fmax(run.radius, chord_between(run.centre, fence->unit_vectors.items[point]));
        }
        *ARRAY_PUSH(&fence->runs) = run;
        path->run_count++;
    }
}

void fence_add_path(struct fence *fence, const struct location *points, size_t count,
                    size_t polygon) {
    struct fence_path path = {fence->points.count, 0, polygon, .low = points[0], .high = points[0]};
    double shift = 0;
    add_point(fence, &path, points[0]);
    for (size_t i = 1; i < count + (polygon > 0); i++) {
        struct location from = points[i - 1], to = points[i % count];
        double east = to.longitude - from.longitude;
        /* An edge takes the short way, unless it spans the whole map. */
        if (fabs(east) > 180 && fabs(east) != 360)
            shift -= 360 * round(east / 360);
        add_edge(fence, &path, (struct location){to.latitude, to.longitude + shift});
    }
    if (polygon > 0 && shift != 0)
        path.pole = path.low.latitude + path.high.latitude > 0 ? 90 : -90;
    add_runs(fence, &path);
    *ARRAY_PUSH(&fence->paths) = path;
    fence->polygons = MAX(fence->polygons, polygon);
}

enum side { OUTSIDE, INSIDE, ON_BORDER };

/* Counts the edges that lie to the east. */
static enum side side_of_ring(const struct fence *fence, const struct fence_path *ring,
                              struct location at) {
    const struct location *points = fence->points.items;
    bool is_inside = false;
    for (const struct edge_run *run = fence->runs.items + ring->first_run,
                               *end = run + ring->run_count;
         run < end; run++) {
        for (size_t i = run->first;
             at.latitude >= run->south && at.latitude <= run->north && i < run->last; i++) {
            struct location a = points[i], b = points[i + 1];
            double turn = (b.longitude - a.longitude) * (at.latitude - a.latitude) -
                          (at.longitude - a.longitude) * (b.latitude - a.latitude);
            if (turn == 0 && (at.latitude - a.latitude) * (at.latitude - b.latitude) <= 0 &&
                (at.longitude - a.longitude) * (at.longitude - b.longitude) <= 0)
                return ON_BORDER;
            is_inside ^= (a.latitude > at.latitude) != (b.latitude > at.latitude) &&
                         (turn > 0) == (b.latitude > a.latitude);
        }
    }
    /* A ring round a pole is closed by way of the pole. */
    struct location ends[] = {points[ring->first], points[ring->first + ring->count - 1]};
    TABLE_EACH (end, ends)
        is_inside ^= ring->pole != 0 && end->longitude > at.longitude &&
                     (end->latitude > at.latitude) != (ring->pole > 0);
    return is_inside ? INSIDE : OUTSIDE;
}

static enum side side_of(const struct fence *fence, const struct fence_path *ring,
                         struct location at) {
    if (ring->pole == 0 && (at.latitude < ring->low.latitude || at.latitude > ring->high.latitude))
        return OUTSIDE;
    enum side side = OUTSIDE;
    for (at.longitude += 360 * ceil((ring->low.longitude - at.longitude) / 360);
         side == OUTSIDE && at.longitude <= ring->high.longitude; at.longitude += 360)
        side = side_of_ring(fence, ring, at);
    return side;
}

bool fence_holds(const struct fence *fence, struct location location) {
    size_t polygon = 0;
    bool is_held = false;
    ARRAY_EACH (path, &fence->paths) {
        if (path->polygon == 0)
            continue;
        if (path->polygon == polygon)
            is_held = is_held && side_of(fence, path, location) != INSIDE;
        else if (!is_held)
            is_held = side_of(fence, path, location) != OUTSIDE;
        else
            break;
        polygon = path->polygon;
    }
    return is_held;
}

static double chord_to_edge(struct unit_vector point, struct unit_vector a, struct unit_vector b) {
    struct unit_vector along = {b.x - a.x, b.y - a.y, b.z - a.z};
    double reach =
        (point.x - a.x) * along.x + (point.y - a.y) * along.y + (point.z - a.z) * along.z;
    double share =
        reach > 0 ? fmin(reach / (along.x * along.x + along.y * along.y + along.z * along.z), 1)
                  : 0;
    struct unit_vector nearest = {a.x + share * along.x, a.y + share * along.y,
                                  a.z + share * along.z};
    double length = chord_between(nearest, (struct unit_vector){0});
    return chord_between(
        point, (struct unit_vector){nearest.x / length, nearest.y / length, nearest.z / length});
}

double fence_distance(const struct fence *fence, struct location location) {
    if (fence_holds(fence, location))
        return 0;
    const struct unit_vector *points = fence->unit_vectors.items;
    struct unit_vector point = unit_vector_at(location.latitude, location.longitude);
    double least = 2;
    ARRAY_EACH (run, &fence->runs)
        least = fmin(least, chord_between(point, run->centre));
    ARRAY_EACH (run, &fence->runs) {
        if (chord_between(point, run->centre) - run->radius >= least)
            continue;
        for (size_t i = run->first; i < run->last; i++)
            least = fmin(least, chord_to_edge(point, points[i], points[i + 1]));
    }
    return metres_of_chord(least);
}

void fence_free(struct fence *fence) {
    ARRAY_FREE(&fence->paths);
    ARRAY_FREE(&fence->points);
    ARRAY_FREE(&fence->unit_vectors);
    ARRAY_FREE(&fence->runs);
}
