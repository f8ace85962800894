"""Distances, speeds and fences."""
import json
import math
import random

import pytest

from driver import configure, feedtop, rows_of, save, table

RADIUS = 6_371_008.8
DEGREE = RADIUS * math.pi / 180


def haversine(a, b):
    (lat1, lon1), (lat2, lon2) = (map(math.radians, place) for place in (a, b))
    return 2 * RADIUS * math.asin(math.sqrt(math.sin((lat2 - lat1) / 2) ** 2 + math.cos(lat1)
                                            * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2))


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def config_for(expression, places, shape=None):
    save(table([(10 * i, *place) for i, place in enumerate(places)], "time,lat,lon"))
    save(shape if isinstance(shape, str) else json.dumps(
        shape or {"type": "Point", "coordinates": [0, 0]}), "shape.geojson")
    return configure(feeds={"vans": {"source": "feed.csv", "derive": {"x": expression}}},
                     shapes={"shape": "shape.geojson"})


def computed(*arguments):
    return [row["values"]["x"] for row in rows_of("vans", config_for(*arguments))]


def test_distance_and_speed_are_those_on_a_sphere():
    chance = random.Random(1)
    places = [(chance.uniform(-90, 90), chance.uniform(-180, 180)) for _ in range(200)]
    places += [(53.4, -2.98), (53.400001, -2.98), (0, 179.9999), (0, -179.9999)]
    assert computed("distance(lat, lon, 53.4, -2.98)", places) == pytest.approx(
        [haversine(place, (53.4, -2.98)) for place in places], rel=1e-6, abs=1e-6)
    assert computed("speed(lat, lon)", places) == pytest.approx(
        [None] + [haversine(*pair) / 10 for pair in zip(places, places[1:])], rel=1e-6)


def test_a_fix_that_is_missing_or_off_the_globe_is_passed_over():
    assert computed("speed(lat, lon)", [(0, 0), ("", 0), (999, 0), (0.003, 0)]) == pytest.approx(
        [None, None, None, 0.003 * DEGREE / 30])


def test_a_parked_receivers_jitter_is_not_movement():
    chance = random.Random(2)
    parked = [(50 + chance.uniform(0, 2e-5), 8 + chance.uniform(0, 2e-5)) for _ in range(100)]
    moved = computed("moved(lat, lon, 5m)", parked + [(50.01, 8)])
    assert max(moved[:-1]) < 5 and moved[-1] == pytest.approx(0.01 * DEGREE, rel=0.01)


@pytest.mark.parametrize("shape, holds", [
    ({"type": "Polygon", "coordinates": [box(0, 0, 9, 9), box(3, 3, 6, 6)]},
     lambda lat, lon: 0 < lat < 9 and 0 < lon < 9 and not (3 < lat < 6 and 3 < lon < 6)),
    ({"type": "Polygon", "coordinates": [[[0, 0], [0, 9], [9, 0]]]},
     lambda lat, lon: lat > 0 and lon > 0 and lat + lon < 9),
    ({"type": "MultiPolygon", "coordinates": [[box(0, 0, 9, 9), box(1, 1, 8, 8)],
                                              [box(4, 4, 5, 12)]]},
     lambda lat, lon: (0 < lat < 9 and 0 < lon < 9 and not (1 < lat < 8 and 1 < lon < 8))
     or (4 < lat < 12 and 4 < lon < 5)),
    *[(shape, lambda lat, lon: 0 < lat < 9 and abs(lon) > 175) for shape in (
        {"type": "Polygon", "coordinates": [box(175, 0, -175, 9)]},
        {"type": "Polygon", "coordinates": [box(175, 0, 185, 9)]},
        {"type": "FeatureCollection", "features": [
            {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": [ring]}}
            for ring in (box(175, 0, 180, 9), box(-180, 0, -175, 9))]})],
])
def test_inside_knows_holes_parts_and_the_date_line(shape, holds):
    chance = random.Random(3)
    places = [(chance.uniform(-3, 13), (chance.uniform(-12, 12) + middle + 180) % 360 - 180)
              for middle in (0, 180) for _ in range(500)]
    assert computed("inside(lat, lon, shape)", places, shape) == [holds(*at) for at in places]


def test_the_distance_to_a_route_is_to_its_nearest_point():
    route = {"type": "LineString", "coordinates": [[179, 0], [-179, 0], [-179, 1]]}
    places = [(0.01, 180), (0, 178), (1.5, -179), (0, 179.5)]
    assert computed("distance_to(lat, lon, shape)", places, route) == pytest.approx(
        [0.01 * DEGREE, DEGREE, DEGREE / 2, 0], abs=0.1)
    area = {"type": "Polygon", "coordinates": [box(0, 0, 1, 1)]}
    assert computed("distance_to(lat, lon, shape)", [(0.5, 0.5), (-1, 0.5)], area) == pytest.approx(
        [0, DEGREE], abs=0.1)


@pytest.mark.parametrize("expression, shape, message", [
    ("distance(lat, lon, 0, 0) < 100m", None, "metres"),
    ("inside(lat, lon, shap)", None, 'did you mean "shape"'),
    ("inside(lat, lon, shape)", None, "no polygon"),
    ("lat", {"type": "Point", "coordinates": [53, 120]}, "longitude first"),
    ("lat", '{"type": "Point", ', "cut short"),
    ("lat", {"type": "Topology"}, "expected GeoJSON"),
])
def test_a_wrong_shape_or_unit_is_named(expression, shape, message):
    assert message in feedtop("run", "-c", config_for(expression, [(0, 0)], shape), status=2).stderr
