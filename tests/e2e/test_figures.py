"""Figures against Python's own arithmetic, and against published results."""
import csv
import io
import random
import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import pytest
from pytest import approx

from driver import feedtop, iso, run, save, shared, table, whole


def exact_figures(values):
    n, exact = len(values), [Fraction(value) for value in values]
    mean = sum(exact) / n
    squares, cubes = (float(sum((x - mean) ** power for x in exact)) for power in (2, 3))
    return {"count": n, "min": min(values), "max": max(values), "last": values[-1],
            "sum": float(sum(exact)), "mean": float(mean), "sd": (squares / (n - 1)) ** 0.5,
            "skew": n * (n - 1) ** 0.5 / (n - 2) * cubes / squares ** 1.5}


@pytest.mark.parametrize("level, noise", [(20, 3), (1e9, 0.01), (0, 1e-6)])
@pytest.mark.parametrize("window, seconds", [("5m", 300), ("1h", 3600)])
def test_windows_equal_exact_arithmetic(level, noise, window, seconds):
    dice = random.Random(1)
    rows = [(second, f"d{device}",
             dice.choice(["", "ERR"] + [level + noise * dice.expovariate(1)] * 20),
             dice.choice("aaabbc")) for second in range(3600) for device in range(2)]
    groups = defaultdict(list)
    for row in rows:
        groups[row[1], iso(row[0] // seconds * seconds)].append(row)
    windows = run("--window", window, "--emit", "windows",
                  save(table(rows, "time,device,temp,state")))
    assert sorted((w["key"], w["start"]) for w in windows) == sorted(groups)
    for found in windows:
        cells = [row[2] for row in groups[found["key"], found["start"]]]
        values = [cell for cell in cells if isinstance(cell, float)]
        temp, expected = found["columns"]["temp"], exact_figures(values)
        assert {name: temp[name] for name in expected} == approx(expected, rel=1e-9, abs=0)
        assert (temp["missing"], temp["invalid"]) == (cells.count(""), cells.count("ERR"))
        cuts = statistics.quantiles(values, n=200, method="inclusive")
        for name, cut in ("p50", 99), ("p95", 189), ("p99", 197):
            if len(values) <= 500:
                assert temp[name] == approx(cuts[cut], rel=1e-14)
            else:
                assert cuts[cut - 1] <= temp[name] <= cuts[cut + 1]
        states = Counter(row[3] for row in groups[found["key"], found["start"]])
        top = sorted(map(list, states.items()), key=lambda item: (-item[1], item[0]))
        assert found["columns"]["state"]["top"] == top


def test_trends_booleans_and_undefined_figures():
    dice = random.Random(2)
    rows = [(i, i + dice.gauss(0, 9), -i / 10, dice.random(), i % 4 == 0, "" if i else 5)
            for i in range(100)]
    columns = whole(table(rows, "time,up,down,noise,on,once"))["columns"]
    assert [columns[c]["trend"] for c in ("up", "down", "noise")] == ["rising", "falling", "flat"]
    assert columns["on"]["mean"] == 0.25
    assert [columns["once"][name] for name in ("mean", "sd", "skew", "trend")] == [5] + 3 * [None]


def test_the_three_outputs_agree():
    path = save(table([(0, "=cmd()", 1), (1, "=cmd()", 90), (2, "a\x1b[2J", 3)]))
    flags = ["--alert", "temp > 80", "--emit", "windows,alerts,summary", path]
    lines = list(csv.DictReader(io.StringIO(feedtop("run", "--as", "csv", *flags).stdout)))
    assert [line["type"] for line in lines] == [line["type"] for line in run(*flags)]
    assert (lines[1]["key"], lines[1]["mean"], lines[2]["key"]) == ("'=cmd()", "45.5", "a\\x1b[2J")
    assert (lines[0]["state"], lines[3]["rows"], lines[3]["late"]) == ("firing", "3", "0")
    text = feedtop("run", "--as", "table", *flags).stdout
    assert "45.5" in text and "FIRING" in text and "\x1b" not in text
    wide = feedtop("run", "--as", "csv", "--emit", "rows", path).stdout
    assert wide.startswith(f"time,device,temp\n{iso(0)},\"'=cmd()\",1\n")


def test_the_screen_shows_the_last_windows_span():
    rows = [(second, "d1", 1000 if second < 120 else second) for second in range(180)]
    screen = feedtop("--snapshot", "--window", "1m", save(table(rows)), LC_ALL="C").stdout
    spread = f"{statistics.stdev(range(120, 180)):.1f}"
    assert screen.splitlines()[4].split()[1:9] == ["d1", "0s", "0%", "179", "120", "179", "149.5",
                                                   spread]


def test_telemetry_example():
    windows = run("-c", shared("examples/telemetry.yaml"), "--emit", "windows")
    assert [(w["key"], w["start"], w["rows"], round(w["columns"]["temp"]["mean"], 6),
             round(w["columns"]["temp"]["sd"], 6)) for w in windows] == [
        ("00:0f:00:70:91:0a", "2020-07-12T00:00:00Z", 273, 19.582052, 0.782816),
        ("1c:bf:ce:15:ec:4d", "2020-07-12T00:00:00Z", 269, 26.998513, 0.024389),
        ("b8:27:eb:bf:9d:51", "2020-07-12T00:00:00Z", 457, 22.417505, 0.209741)]
    screen = feedtop("--snapshot", shared("data/iot/iot_telemetry_data_1000.csv")).stdout
    assert all(window["key"] in screen for window in windows) and "3 devices" in screen


@pytest.mark.parametrize("clock_mark", [":", "."])
def test_air_quality(clock_mark):
    text = Path(shared("data/airquality/AirQualityUCI.csv")).read_text().replace(":", clock_mark)
    window = whole(text, "--missing", "-200")
    co = window["columns"]["CO(GT)"]
    assert (window["rows"], co["count"], co["missing"]) == (9357, 7674, 1683)
    assert (co["mean"], co["sd"]) == approx((2.1527495439, 1.4532520363), abs=1e-10)
    assert (window["start"], len(window["columns"])) == ("2004-03-10T18:00:00Z", 13)
    alerts = run("--missing", "-200", "--emit", "alerts", "--alert", "`CO(GT)` > 8", "feed.csv")
    assert sum(a["state"] == "firing" and a["rule"] == "`CO(GT)` > 8" for a in alerts) == 20


def test_public_files_and_their_checked_configs():
    with open(shared("data/expected.tsv")) as listing:
        cases = list(csv.DictReader(listing, delimiter="\t"))
    assert len(cases) >= 20
    for case in cases:
        flags = [*case["flags"].split(), shared("data/" + case["file"])]
        [window] = run("--key", "none", "--window", "all", "--emit", "windows", *flags)
        column = window["columns"][case["column"]]
        assert (window["rows"], (window["start"] or "")[:19], column["count"], column["mean"]) == (
            int(case["rows"]), case["first_time"], int(case["count"]),
            approx(float(case["mean"]), rel=1e-10)), case["file"]
        devices = len(run("--window", "all", "--emit", "windows", *flags))
        assert case["devices"] in ("", str(devices)), case["file"]
        config = save(feedtop("check", *flags).stdout, "checked.yaml")
        assert feedtop("run", "-c", config).stdout == feedtop("run", *flags).stdout, case["file"]
