"""rename, explode, key, pivot, dedupe, where, derive, keep, and feeds made from feeds."""
import json
import random
import statistics
from collections import Counter

import pytest

from driver import START, Follower, append, feedtop, iso, run, save, shared, table

LONG = "time,host,metric,value"


def values(*arguments, stdin=""):
    return [row["values"] for row in run("--emit", "rows", *arguments, stdin=stdin)]


def config(text):
    return save(text, "config.yaml")


def test_pivot_gives_a_column_for_each_metric_in_any_order():
    rows = [(t, host, metric, t + 100 * i) for t in range(3000) for host in "ab"
            for i, metric in enumerate(["temp", "load", "host"]) if (t, metric) != (7, "load")]
    expected = [{"host": host, "temp": t, **({} if t == 7 else {"load": t + 100}),
                 "host_2": t + 200} for t in range(3000) for host in "ab"]
    for order in (rows, sorted(rows, key=lambda row: row[2])):
        assert values("--pivot", "metric=value", save(table(order, LONG))) == expected
    assert values("--pivot", "metric=value", stdin=table(rows, LONG)) == expected


def test_pivot_loses_no_value_and_serves_rules():
    path = save(table([(0, "a", "temp", 1), (0, "a", "temp", 2), (0, "a", "limit", 1)], LONG))
    arguments = ["--pivot", "metric=value", "--key", "host", path]
    assert values(*arguments) == [{"host": "a", "temp": 1}, {"host": "a", "temp": 2, "limit": 1}]
    assert len(run("--emit", "alerts", "--alert", "temp > limit", *arguments)) == 1
    assert 'did you mean "temp"' in feedtop("run", "--alert", "tmp > 1", *arguments,
                                            status=2).stderr


def test_a_live_pivot_gives_its_row_once_the_source_pauses():
    path = save(table([(0, "a", "temp", 1), (0, "a", "load", 2)], LONG))
    with Follower("--emit", "rows", "--pivot", "metric=value", path) as follower:
        assert follower.next()["values"] == {"host": "a", "temp": 1, "load": 2}


def test_dedupe_counts_from_the_last_row_that_was_kept():
    rows = [(0, "a", 1), (0, "b", 1), (1, "a", 1), (2, "a", 1), (3, "a", 1), (3, "a", 2),
            (3, "a", 1)]
    *kept, summary = run("--dedupe", "2s", "--emit", "rows,summary", save(table(rows)))
    assert [(row["time"], row["key"], row["values"]["temp"]) for row in kept] == [
        (iso(t), key, temp) for t, key, temp in [rows[i] for i in (0, 1, 4, 5, 6)]]
    assert (summary["rows"], summary["filtered"]) == (5, 2)


def test_only_a_declared_counter_restarts_and_check_keeps_it_so():
    path = save(table([(i, "a", 1000 + 10 * i if i < 60 else 10 * (i - 59)) for i in range(62)],
                      "time,device,bytes"))
    arguments = ["--derive", "speed=rate(bytes, 3 rows)", path]
    assert values("--types", "bytes=counter", *arguments)[60]["speed"] == 10
    assert values(*arguments)[60]["speed"] == (10 - 1580) / 2
    assert values("-c", config(feedtop("check", *arguments).stdout)) == values(*arguments)
    assert "bytes/s" in feedtop("--snapshot", path).stdout
    assert run("--window", "all", "--emit", "windows", path)[0]["columns"]["bytes"]["max"] == 1590


def test_the_steps_run_in_their_order():
    save(table([(0, "n-1", "#a #b", 10), (1, "n-2", "none", 20), (2, "s-1", "#a", 30),
                (3, "n-1", "#a", 50), (4, "lab-1", "#a", 60)], "time,Who,text,T (C)"))
    path = config("""
feeds:
  posts:
    source: feed.csv
    rename: {"T (C)": temp, Who: device}
    explode: {tag: 'extract_all(text, "#\\w+")'}
    key: [site, tag]
    where: site != "lab"
    derive:
      parts: split(device, "-", 1)
      site: lower(parts)
      temp: temp * 2
      total: sum(temp)
    keep: [total]
alerts:
  hot: {when: temp > 90}
""")
    lines = run("--emit", "rows,alerts,summary", "-c", path)
    assert [(line["key"], line["values"]) for line in lines[:-1]] == [
        ("n/#a", {"site": "n", "tag": "#a", "total": 20}),
        ("n/#b", {"site": "n", "tag": "#b", "total": 20}),
        ("s/#a", {"site": "s", "tag": "#a", "total": 60}),
        ("n/#a", {"site": "n", "tag": "#a", "total": 120}),
        ("n/#a", {"temp": 100})]
    assert (lines[-1]["rows"], lines[-1]["filtered"]) == (4, 2)
    assert all(list(w["columns"]) == ["total"] for w in run("--emit", "windows", "-c", path))
    saved = save(feedtop("check", "-c", path).stdout, "saved.yaml")
    assert run("--emit", "rows,alerts,summary", "-c", saved) == lines


def test_explode_takes_a_json_array_and_derive_a_field_that_comes_later():
    text = "".join(json.dumps({"ts": START + i, "host": "h", "tags": tags, **extra}) + "\n"
                   for i, (tags, extra) in enumerate([(["x", 7], {}), ([], {}), (["y"], {"n": 2})]))
    rows = values("--explode", "tag=tags", "--derive", "twice=2 * n", "--keep", "tag,twice",
                  stdin=text)
    assert [(row["tag"], row["twice"]) for row in rows] == [("x", None), ("7", None), ("y", 4)]


def test_functions_in_where_see_every_row_and_those_in_derive_the_kept_ones():
    path = save(table([(i, "a", temp) for i, temp in enumerate([1, 5, 2, "", 3, 9])]))
    rows = values("--where", "change(temp) > 0", "--derive", "before=prev(temp)", path)
    assert [(row["temp"], row["before"]) for row in rows] == [(5, None), (9, 5)]


FAMILY = """
feeds:
  pumps: {source: feed.csv, key: [device, bay], window: 1m}
  hot: {from: pumps, where: temp > 2.5, key: bay}
  minutes: {from: pumps.windows, keep: [rows, temp.mean], window: all}
  busy: {from: minutes, where: rows > 15}
alerts:
  quiet: {feed: hot, when: "count(true, 1m) == 0"}
"""


def family_rows():
    rng = random.Random(2)
    return [(i, f"p/{rng.randrange(2)}", rng.randrange(2), round(rng.gauss(0, 1), 2))
            for i in range(9000)]


def test_feeds_made_from_rows_and_from_windows():
    rows = family_rows()
    save(table(rows, "time,device,bay,temp"))
    lines = run("--emit", "rows", "-c", config(FAMILY))
    assert [(r["time"], r["key"]) for r in lines if r["feed"] == "hot"] == [
        (iso(t), str(bay)) for t, _, bay, temp in rows if temp > 2.5]
    minutes = {}
    for t, device, bay, temp in rows:
        minutes.setdefault((iso(t // 60 * 60), device, str(bay)), []).append(temp)
    made = {(r["time"], r["values"]["device"], r["values"]["bay"]): r["values"]["temp.mean"]
            for r in lines if r["feed"] == "minutes"}
    assert made == pytest.approx({key: statistics.fmean(all) for key, all in minutes.items()})
    busy = run("--emit", "rows", "--feed", "busy", "-c", "config.yaml")
    assert Counter(r["feed"] for r in busy) == {"busy": sum(len(v) > 15 for v in minutes.values())}


def test_a_feed_with_few_rows_keeps_its_parents_time():
    save(table([(i, "a", 0, 9 if i == 10 else 0) for i in range(500)], "time,device,bay,temp"))
    [alert] = run("--emit", "alerts", "--feed", "hot", "-c", config(FAMILY))
    assert (alert["rule"], alert["time"]) == ("quiet", iso(70))
    with Follower("--emit", "windows", "--feed", "hot", "-c", "config.yaml") as follower:
        assert follower.next()["rows"] == 1
        append(table([(500 + i, "a", 0, 9 * (i < 2)) for i in range(200)], None))
        assert follower.next()["rows"] == 2


def test_a_family_prints_the_same_however_its_input_is_cut():
    text = table(family_rows(), "time,device,bay,temp")
    arguments = ["--emit", "windows,alerts,rows", "-c", config(FAMILY)]
    assert run(*arguments, save(text)) == run(*arguments, "--threads", "1", save(
        text.replace(",", "      ,"), "padded.csv"))


@pytest.mark.parametrize("feeds, message", [
    ("a: {source: feed.csv}\n  b: {from: c}", 'config.yaml:3:13: no feed "c"'),
    ("a: {from: b}\n  b: {from: a.windows}", "in a circle"),
    ("a: {source: feed.csv}\n  b: {from: a, missing: [0]}", "takes no missing"),
    ("a: {source: feed.csv}\n  b: {from: a.windows, where: temp.meen > 1}",
     'config.yaml:3:31: no column "temp.meen"; did you mean "temp.mean"'),
    ("a: {source: feed.csv, keep: [temp], derive: {x: 1}}\n  b: {from: a, where: x > 1}",
     'no column "x"'),
    ("a: {source: feed.csv, rename: {tmp: t}}", 'did you mean "temp"'),
    ("a: {source: feed.csv, rename: {temp: device}}", "another column's name"),
    ("a: {source: feed.csv, derive: {x: 1}, where: x > 1}", "where comes before derive"),
    ("a: {source: feed.csv, derive: {x: prev(temp)}, key: x}", "rows have no device yet"),
    ("a: {source: feed.csv, derive: {device: 1}}", "is the key"),
    ("a: {source: feed.csv, window: 1m every 5m}", "longer than the window"),
    ("a: {source: feed.csv, window: 1d every 1s}", "at most 10,000 steps"),
    ("a: {source: feed.csv, time: none, where: 'sum(temp, 5m) > 1'}", "has no time"),
])
def test_mistakes_in_steps(feeds, message):
    save(table([(0, "a", 1), (1, "a", 2)]))
    assert message in feedtop("run", "-c", config(f"feeds:\n  {feeds}\n"), status=2).stderr


def firings(lines, rule):
    return [line["time"] for line in lines if line.get("rule") == rule
            and line["state"] == "firing"]


def test_air_example():
    lines = run("--emit", "windows,alerts,rows", "-c", shared("examples/air.yaml"))
    high, down = firings(lines, "high_co"), firings(lines, "sensor_down")
    assert (len(high), high[0][:16], high[-1][:16]) == (30, "2004-03-15T09:00", "2005-02-10T20:00")
    assert [len(firings(lines, rule)) for rule in ("co_episode", "no_co")] == [20, 1683]
    assert (len(down), [time[5:13] for time in down[:3]]) == (
        28, ["04-03T15", "04-14T18", "04-17T08"])
    assert sum(line["type"] == "window" and line["feed"] == "air" for line in lines) == 391
    assert [time[:10] for time in firings(lines, "bad_day")] == [
        "2004-10-20", "2004-11-23", "2004-12-24"]
    valid = [line["values"] for line in lines if line["type"] == "row" and line["feed"] == "valid"]
    assert (len(valid), valid[-1]["mean_so_far"], valid[-1]["sd_so_far"]) == pytest.approx(
        (7674, 2.1527495439, 1.4532520363), abs=1e-10)
    assert [row[name] for name in ("mean3", "sd3") for row in valid[:5]] == pytest.approx(
        [None, None, 2.266667, 2.133333, 2, None, None, 0.305505, 0.115470, 0.346410], abs=1e-6)


def test_market_example():
    lines = run("--emit", "alerts", "-c", shared("examples/market.yaml"))
    assert [time[:10] for time in firings(lines, "slide")] == [
        "2008-10-09", "2011-08-02", "2011-11-25", "2016-11-02", "2020-02-28"]
    shocks = firings(lines, "shock")
    assert (len(shocks), shocks[0][:10], shocks[-1][:10]) == (8, "2008-10-13", "2020-03-16")
