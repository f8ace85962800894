/* Distances on the earth, taken as a sphere. Angles are in degrees. */
#pragma once

#include <math.h>

#define EARTH_RADIUS 6371008.8

/* A point on the sphere of radius 1. */
struct unit_vector {
    double x, y, z;
};

static inline struct unit_vector unit_vector_at(double latitude, double longitude) {
    double north = latitude * M_PI / 180, east = longitude * M_PI / 180;
    return (struct unit_vector){cos(north) * cos(east), cos(north) * sin(east), sin(north)};
}

static inline double chord_between(struct unit_vector a, struct unit_vector b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

static inline double metres_of_chord(double chord) {
    return 2 * EARTH_RADIUS * asin(fmin(chord / 2, 1));
}

static inline double great_circle_metres(double latitude, double longitude, double other_latitude,
                                         double other_longitude) {
    double radian = M_PI / 180, north = sin((other_latitude - latitude) * radian / 2),
           east = sin((other_longitude - longitude) * radian / 2);
    return 2 * EARTH_RADIUS *
           asin(fmin(sqrt(north * north +
                          cos(latitude * radian) * cos(other_latitude * radian) * east * east),
                     1));
}
