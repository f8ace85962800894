"""Order, late rows, wrong clocks, and the alerts that depend on them."""
import random
from datetime import datetime, timedelta

import pytest

from driver import feedtop, iso, run, save, table

YEARS = 40 * 365 * 86400


def brief(lines):
    return [(line["rule"], line["key"], line["state"], line["time"]) for line in lines]


def steady(seconds, devices="abc"):
    return [(second, device, 20) for second in seconds for device in devices]


@pytest.mark.parametrize("count", [300, 30_000])
def test_a_file_gives_the_same_output_in_any_order(count):
    dice = random.Random(1)
    rows = [(3 * i + d, f"d{d}", dice.randrange(100)) for i in range(count) for d in range(3)
            if not (d == 1 and 100 < i < 150)]
    flags = ["run", "--alert", "temp > 97", "--emit", "windows,alerts,summary"]
    expected = feedtop(*flags, "--threads", "1", save(table(rows))).stdout
    assert '"silent"' in expected and '"revision":1' not in expected and '"late":0' in expected
    for order in rows[::-1], sorted(rows, key=lambda row: row[1]), dice.sample(rows, len(rows)):
        assert feedtop(*flags, "--threads", "4", save(table(order))).stdout == expected
    assert feedtop(*flags, "--replay", "1e9x", "feed.csv", TZ="Asia/Tokyo").stdout == expected
    assert feedtop(*flags, stdin=table(rows)).stdout == expected.replace('"feed":"feed"',
                                                                         '"feed":"stdin"')


def test_late_rows_revise_their_windows():
    rows = steady(range(0, 600, 10), "a") + [(485, "a", 90), (600, "a", 20), (5, "a", 90)]
    *lines, summary = run("--window", "1m", "--alert", "temp > 80", "--emit",
                          "windows,alerts,summary", stdin=table(rows))
    revised = [(w["start"], w["rows"], w["columns"]["temp"]["mean"], w["columns"]["temp"]["p50"])
               for w in lines if w["revision"] == 1]
    assert revised == [(iso(480), 7, 30, 20), (iso(0), 7, 30, None)]
    assert summary["late"] == 2


def test_a_row_from_before_all_history_is_partial():
    rows = steady(range(0, 9000, 10), "a") + [(5, "a", 90)]
    [window] = [w for w in run("--window", "1m", stdin=table(rows)) if w.get("partial")]
    assert (window["start"], window["rows"]) == (iso(0), 1)


def test_lateness_puts_live_rows_in_order():
    rows = [(second, "a", 1) for second in (0, 130, 10, 140, 120, 400, 410)]
    lines = run("--lateness", "3m", "--emit", "rows", stdin=table(rows))
    assert [line["time"] for line in lines] == [iso(row[0]) for row in sorted(rows)]


def test_three_late_rows_set_the_clock_back():
    rows = steady(range(3600, 3620), "a") + steady(range(10), "a") + [(10, "a", 90)]
    alert, summary = run("--alert", "temp > 80", "--emit", "alerts,summary", stdin=table(rows))
    assert (alert["time"], summary["late"]) == (iso(10), 2)


@pytest.mark.parametrize("piped", [True, False])
@pytest.mark.parametrize("is_wrong", [lambda s: s == 0, lambda s: s == 50, lambda s: True])
def test_one_wrong_clock_harms_no_other_device(piped, is_wrong):
    text = table([(s + YEARS * (d == "a" and is_wrong(s)), d, t) for s, d, t in steady(range(300))])
    lines = run("--window", "1m", *([] if piped else [save(text)]), stdin=text)
    others = [(w["type"], w["revision"], w["rows"]) for w in lines if w["key"] != "a"]
    assert others == [("window", 0, 60)] * 10


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("minutes", [10, 60])
def test_the_autumn_hour_comes_twice(minutes, newest_first):
    offsets = [timedelta(minutes=m + (120 if m < 180 else 60)) for m in range(0, 360, minutes)]
    lines = [f"{datetime(2024, 10, 26, 22) + offset},{i}\n" for i, offset in enumerate(offsets)]
    path = save("time,n\n" + "".join(lines[::-1] if newest_first else lines))
    windows = run("--zone", "Europe/Rome", "--window", "1h", path)
    each = 60 // minutes
    assert [(w["rows"], w["columns"]["n"]["min"]) for w in windows] == [
        (each, hour * each) for hour in range(6)]


def test_a_rule_fires_and_resolves_for_each_device():
    rows = [(0, "a", 70), (1, "b", 90), (2, "a", 91), (3, "b", ""), (4, "a", 95), (5, "b", 10)]
    alerts = run("--alert", "temp > 80", "--emit", "alerts", save(table(rows)))
    assert [line[1:] for line in brief(alerts)] == [
        ("b", "firing", iso(1)), ("a", "firing", iso(2)), ("b", "resolved", iso(5))]
    assert (alerts[1]["message"], alerts[1]["values"]) == ("temp 91 > 80", {"temp": 91})
    feedtop("run", "--alert", "temp > 80", "--fail-on", "warning", "feed.csv", status=3)
    feedtop("run", "--alert", "temp > 80", "--fail-on", "critical", "feed.csv", status=0)


def test_silent_names_a_device_or_the_whole_feed():
    rows = (steady(range(30)) + steady(range(30, 60), "ab") + steady(range(60, 90))
            + steady(range(5000, 5030)))
    assert brief(run("--emit", "alerts", save(table(rows)))) == [
        ("silent", "c", "firing", iso(35)), ("silent", "c", "resolved", iso(60)),
        ("silent", None, "firing", iso(95)), ("silent", None, "resolved", iso(5000))]


def test_silent_leaves_random_arrivals_and_a_skewed_clock_alone():
    dice = random.Random(1)
    rows = [(second - 45 * (device == "c"), device, 1) for second in range(3000) for device in "abc"
            if device != "b" or dice.random() < 0.05]
    assert run("--emit", "alerts", stdin=table(rows)) == []


def test_missing_takes_six_in_a_row_of_a_usual_column():
    rows = [(i, "a", "" if 20 <= i < 25 or 60 <= i < 70 else 1, "" if i % 9 else 1)
            for i in range(90)]
    alerts = run("--emit", "alerts", save(table(rows, "time,device,temp,rare")))
    assert brief(alerts) == [("missing", "a", "firing", iso(65)),
                             ("missing", "a", "resolved", iso(70))]
    assert run("--emit", "alerts", "--watches", "silent", "feed.csv") == []
