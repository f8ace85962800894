/* Distances on the earth, taken as a sphere. Angles are in degrees. */
#pragma once

#include <math.h>

#define EARTH_RADIUS 6371008.8

static inline double great_circle_metres(double latitude, double longitude, double other_latitude,
                                         double other_longitude) {
    double radian = M_PI / 180, north = sin((other_latitude - latitude) * radian / 2),
           east = sin((other_longitude - longitude) * radian / 2);
    return 2 * EARTH_RADIUS *
           asin(fmin(sqrt(north * north +
                          cos(latitude * radian) * cos(other_latitude * radian) * east * east),
                     1));
}
