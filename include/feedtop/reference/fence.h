/* Areas, routes and points on the earth. As in GeoJSON, an edge is straight in longitude and
 * latitude. */
#pragma once

#include "feedtop/base/error.h"

struct location {
    double latitude, longitude;
};

/* A ring, a line or a single point. Its longitudes run on past 180 where it crosses the date line.
 */
struct fence_path {
    size_t first, count; /* among the points */
    size_t polygon; /* from 1 for a ring. A polygon's rings are adjacent, the outer one first. */
    size_t first_run, run_count;
    struct location low, high;
    double pole; /* the latitude of the one that a ring goes round, or 0 */
};

/* Zeroed is empty. */
struct fence {
    ARRAY(struct fence_path) paths;
    ARRAY(struct location) points;
    ARRAY(struct unit_vector) unit_vectors; /* by point */
    ARRAY(struct edge_run) runs;
    size_t polygons;
};

/* Whatever comes of it, free the fence. */
bool fence_read_geojson(struct fence *fence, struct slice text, const char *origin,
                        struct error *error);
/* A ring need not repeat its first point. */
void fence_add_path(struct fence *fence, const struct location *points, size_t count,
                    size_t polygon);
/* The border is inside. */
bool fence_holds(const struct fence *fence, struct location location);
/* In metres, and 0 inside. */
double fence_distance(const struct fence *fence, struct location location);
void fence_free(struct fence *fence);
