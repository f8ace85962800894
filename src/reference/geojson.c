/* GeoJSON, as RFC 7946 gives it, to a fence. */
#include "feedtop/data/schema.h"
#include "feedtop/reference/fence.h"

#include <json.h>
#include <math.h>

struct reading {
    struct fence *fence;
    struct place place;
    struct error *error;
    ARRAY(struct location) points;
};

enum figure { FIGURE_POINT, FIGURE_LINE, FIGURE_POLYGON };

static bool is_list(json_object *value) {
    return json_object_is_type(value, json_type_array);
}

static bool read_position(struct reading *reading, json_object *position) {
    double values[2];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        json_object *value = is_list(position) ? json_object_array_get_idx(position, i) : NULL;
        if (!json_object_is_type(value, json_type_double) &&
            !json_object_is_type(value, json_type_int))
            return error_at(reading->error, reading->place,
                            "expected a position such as [-2.99, 53.4], not %.60s",
                            json_object_to_json_string_ext(position, JSON_C_TO_STRING_PLAIN));
        values[i] = json_object_get_double(value);
    }
    *ARRAY_PUSH(&reading->points) = (struct location){values[1], values[0]};
    return (fabs(values[0]) <= 360 && fabs(values[1]) <= 90) ||
           error_at(
               reading->error, reading->place,
               "[%g, %g] is not on the globe; GeoJSON has the longitude first, in degrees (WGS 84)",
               values[0], values[1]);
}

static bool expect_list(struct reading *reading, json_object *value, const char *name) {
    return is_list(value) ||
           error_at(reading->error, reading->place, "expected a list in \"%s\", not %.60s", name,
                    json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN));
}

static bool read_path(struct reading *reading, json_object *positions, size_t polygon) {
    if (!expect_list(reading, positions, "coordinates"))
        return false;
    reading->points.count = 0;
    for (size_t i = 0; i < json_object_array_length(positions); i++)
        if (!read_position(reading, json_object_array_get_idx(positions, i)))
            return false;
    if (polygon > 0 && reading->points.count < 3)
        return error_at(reading->error, reading->place,
                        "a polygon's ring needs at least three positions");
    if (reading->points.count > 0)
        fence_add_path(reading->fence, reading->points.items, reading->points.count, polygon);
    return true;
}

static bool read_figure(struct reading *reading, json_object *coordinates, enum figure figure) {
    if (figure == FIGURE_LINE)
        return read_path(reading, coordinates, 0);
    if (figure == FIGURE_POINT) {
        bool is_read = read_position(reading, coordinates);
        if (is_read)
            fence_add_path(reading->fence, &ARRAY_LAST(&reading->points), 1, 0);
        return is_read;
    }
    size_t polygon = reading->fence->polygons + 1;
    bool is_read = expect_list(reading, coordinates, "coordinates");
    for (size_t i = 0; is_read && i < json_object_array_length(coordinates); i++)
        is_read = read_path(reading, json_object_array_get_idx(coordinates, i), polygon);
    return is_read;
}

static bool read_object(struct reading *reading, json_object *object) {
    static const struct kind {
        const char *type, *member;
        bool is_many, has_objects;
        enum figure figure;
    } kinds[] = {
        {"FeatureCollection", "features", true, true},
        {"GeometryCollection", "geometries", true, true},
        {"Feature", "geometry", false, true},
        {"Point", "coordinates", false, false, FIGURE_POINT},
        {"MultiPoint", "coordinates", true, false, FIGURE_POINT},
        {"LineString", "coordinates", false, false, FIGURE_LINE},
        {"MultiLineString", "coordinates", true, false, FIGURE_LINE},
        {"Polygon", "coordinates", false, false, FIGURE_POLYGON},
        {"MultiPolygon", "coordinates", true, false, FIGURE_POLYGON},
    };
    if (!object) /* a feature may have no geometry */
        return true;
    const char *type = json_object_get_string(json_object_object_get(object, "type"));
    TABLE_EACH (kind, kinds) {
        if (!type || !slice_among(slice_of(type), kind->type))
            continue;
        json_object *member = json_object_object_get(object, kind->member);
        bool is_read = !kind->is_many || expect_list(reading, member, kind->member);
        for (size_t i = 0; is_read && i < (kind->is_many ? json_object_array_length(member) : 1);
             i++) {
            json_object *item = kind->is_many ? json_object_array_get_idx(member, i) : member;
            is_read = kind->has_objects ? read_object(reading, item)
                                        : read_figure(reading, item, kind->figure);
        }
        return is_read;
    }
    return error_at(
        reading->error, reading->place,
        "expected GeoJSON with a type such as Polygon, LineString or FeatureCollection, not %.60s",
        type ? type : "none");
}

bool fence_read_geojson(struct fence *fence, struct slice text, const char *origin,
                        struct error *error) {
    struct reading reading = {fence, {origin}, error};
    json_tokener *tokener = json_tokener_new_ex(NESTING_LIMIT + 1); /* it counts a value too */
    slice_take(&text, "\xEF\xBB\xBF");
    bool is_read = true;
    /* Some tools write a feature a line. */
    while (is_read && strspn(text.data, " \t\r\n\x1E") < text.size) {
        text = slice_from(text, strspn(text.data, " \t\r\n\x1E"));
        json_tokener_reset(tokener);
        json_object *root = json_tokener_parse_ex(tokener, text.data, (int)text.size);
        enum json_tokener_error fault = json_tokener_get_error(tokener);
        is_read = fault == json_tokener_success ? read_object(&reading, root)
                  : fault == json_tokener_error_depth
                      ? error_at(error, reading.place, CAUSE_TOO_DEEP)
                      : error_at(error, reading.place, "this is not JSON in UTF-8: %s",
                                 fault == json_tokener_continue ? "it is cut short"
                                                                : json_tokener_error_desc(fault));
        text = slice_from(text, json_tokener_get_parse_end(tokener));
        json_object_put(root);
    }
    json_tokener_free(tokener);
    ARRAY_FREE(&reading.points);
    return is_read &&
           (fence->paths.count > 0 || error_at(error, reading.place, "there is no geometry in it"));
}
