"""With a store, a run that is stopped or killed gives what an unbroken one does."""
import gzip
import json
import lzma
import os
import random
import signal
import sqlite3
import time
from pathlib import Path

import pytest

from driver import append, configure, feedtop, iso, run, save, table, until
from monitors import Monitor, printed, query, saved_rows
from servers import Receiver, free_port

HEADER = "time,device,temp,state"
# So far apart that the idle clock closes no window and misses no report while a test runs.
STEP = 600
EVERYTHING = {
    "feeds": {
        "pumps": {"source": "feed.csv", "key": "device", "window": "6h", "missing": [-200],
                  "dedupe": "1s",
                  "where": "abs(zscore(temp, 20 rows)) < 3 or missing(temp) or true",
                  "derive": {"smooth": "mean(temp, 3h)", "high": "quantile(temp, 0.9, 30 rows)",
                             "kinds": "distinct(state, this 1d)", "before": "prev(state)",
                             "odd": "peer_zscore(temp)",
                             "power": "pid(temp, 50, 1, 0.001, 0, 0, 99)",
                             "tip": "turn(temp, 12h)", "lifted": "lift(state)"}},
        "sliding": {"from": "pumps", "window": "12h every 6h", "keep": ["temp"]},
        "counted": {"from": "pumps", "window": "7 rows", "keep": ["temp"]},
        "daily": {"from": "pumps.windows", "window": "1d", "keep": ["temp.mean"]},
        "rises": {"from": "pumps", "sequence": "low+ high", "within": "2h", "window": "1d",
                  "steps": {"low": "temp < 45", "high": "temp > mean(low.temp) + 20"},
                  "keep": ["low.count"]},
        "pairs": {"join": {"a": "pumps", "b": "pumps"}, "by": "state", "within": "20m",
                  "match": "nearest", "window": "1d", "keep": ["b.temp"]},
        "compared": {"from": "pumps", "window": "1d", "keep": ["above"],
                     "derive": {"above": "temp - first[state].temp"}},
        "leader": {"from": "pumps", "where": 'device == "d0"', "keep": ["temp", "state"]}},
    "tables": {"first": {"from": "leader", "key": "state"}},
    "alerts": {"hot": {"feed": "pumps", "when": "smooth > 55", "for": "2 rows",
                       "clear": "smooth < 50"},
               "spike": {"feed": "pumps", "when": "temp > 85", "each": True},
               "rise": {"feed": "rises", "when": "low.count > 2"}}}


def readings(chance, count):
    return [(i // 4 * STEP + i % 4, f"d{i % 4}", -200 if chance.random() < 0.05 else
             round(chance.gauss(50, 18), 1), chance.choice(["ok", "ok", "idle", "fault"]))
            for i in range(count)]


def history(store):
    return (query("select feed, key, start, end, rows, name, count, min, max, round(mean, 9), "
                  "round(sd, 9), p95, top from windows where span = 0 order by 1, 2, 3, 6",
                  store=store),
            query("select feed, rule, key, fired, resolved, message from alerts "
                  "order by 1, 2, 3, 4", store=store))


def distinct(lines):
    return set(map(json.dumps, lines))


@pytest.mark.parametrize("seed", range(3))
def test_kills_at_any_moment_change_no_window_and_no_alert(seed):
    chance = random.Random(seed)
    rows = readings(chance, 6000)
    text, config = table(rows, HEADER), configure(**EVERYTHING)
    save(text)
    expected = run("-c", config, "--store", "unbroken.db")
    cuts = sorted(chance.sample(range(len(text) // 4, len(text)), 12))
    save(text[:cuts[0]])
    for start, middle, end in zip(cuts[::2], cuts[1::2], cuts[2::2] + [len(text)]):
        with Monitor("-c", config) as monitor:
            append(text[start:middle])
            ending = chance.choice(["at once", "once saved", "once saved", "gently"])
            if ending != "at once":
                monitor.waits_until(lambda: saved_rows() >= text[:start].count("\n") - 1)
            if ending == "gently":  # by then it has its signal handlers
                monitor.has_read(text[:middle].count("\n") - 1, "pumps")
            append(text[middle:end])
            if ending == "gently":
                monitor.stop()
            elif chance.random() < 0.7:
                monitor.has_read(text[:end].count("\n") - 1, "pumps")
    last = run("-c", config, "--store", "store.db")
    assert len(last) < len(expected) > 1000
    assert distinct(printed() + last) ^ distinct(expected) == set()
    assert history("store.db") == history("unbroken.db")


def temps(*arguments):
    return [row["values"]["temp"]
            for row in run("--store", "store.db", "--emit", "rows", *arguments)]


def numbered(first, end, header="time,device,temp"):
    return table([(t, "a", t) for t in range(first, end)], header)


def test_a_second_run_reads_only_what_is_new_and_revises_its_window():
    save(numbered(0, 90))
    run("--store", "store.db", "--window", "1m", "feed.csv")
    assert run("--store", "store.db", "--window", "1m", "feed.csv") == []
    append(numbered(90, 100, None))
    [window] = run("--store", "store.db", "--window", "1m", "feed.csv")
    assert (window["start"], window["rows"], window["revision"]) == (iso(60), 40, 1)
    assert query("select rows, mean from windows where span = 0") == [(60, 29.5), (40, 79.5)]


@pytest.mark.parametrize("source", ["feed.csv", "feed.csv*", "*.csv"])
@pytest.mark.parametrize("rotation", ["rename", "copy", "twice"])
def test_a_file_that_was_rotated_meanwhile_loses_no_row(source, rotation):
    save(numbered(0, 50))
    assert temps(source) == list(range(50))
    append(numbered(50, 60, None))
    if rotation == "copy":
        save(Path("feed.csv").read_text(), "feed.csv.1")
    else:
        os.rename("feed.csv", "feed.csv.1")
    os.utime("feed.csv.1", (1e9, 1e9))
    if rotation == "twice":
        os.rename("feed.csv.1", "feed.csv.2")
        save(numbered(60, 70), "feed.csv.1")
    save(table([(t, t, "a") for t in range(70 if rotation == "twice" else 60, 200)],
               "time,temp,device"))
    assert temps(source) == list(range(50, 200))
    append(table([(200, 200, "a")], None))
    assert temps(source) == [200]


def rotate(name, pack=gzip.compress):
    """As logrotate does, which keeps a file's time. Each is a second younger than the last."""
    written = os.stat("feed.csv").st_mtime + len(os.listdir())
    os.utime(save(pack(Path("feed.csv").read_bytes()), name), (written, written))
    os.remove("feed.csv")


@pytest.mark.parametrize("source", ["feed.csv", "feed.csv*", "*.csv"])
@pytest.mark.parametrize("known", [0, 50])
def test_a_file_that_was_rotated_and_compressed_meanwhile_loses_no_row(source, known):
    save(numbered(0, known))
    assert temps(source) == list(range(known))
    append(numbered(known, 60, None))
    rotate("feed.csv.3.gz")
    for name, first, pack in (("feed.csv.2.gz", 60, gzip.compress), ("feed.csv.1", 70, bytes)):
        save(numbered(first, first + 10))
        rotate(name, pack)
    os.utime(save(numbered(80, 100)), (time.time() + 100,) * 2)
    assert sorted(temps(source)) == list(range(known, 100))
    append(numbered(100, 101, None))
    assert temps(source) == [100]


def test_a_rotated_file_that_cannot_be_unpacked_is_named_and_later_ones_are_read():
    temps(save(numbered(0, 50)))
    append(numbered(50, 60, None))
    rotate("feed.csv.2.xz", lzma.compress)
    save(numbered(60, 70))
    rotate("feed.csv.1.gz")
    done = feedtop("run", "--store", "store.db", "--emit", "rows", save(numbered(70, 80)))
    assert len(done.stdout.splitlines()) == 20 and "feed.csv.2.xz are missed" in done.stderr


def test_a_backup_of_a_growing_file_is_not_taken_for_a_rotation():
    temps(save(numbered(0, 50)))
    append(numbered(50, 60, None))
    save(Path("feed.csv").read_text(), "feed.csv.old")
    append(numbered(60, 70, None))
    assert temps("feed.csv") == list(range(50, 70))


def test_a_replaced_file_is_read_from_its_top_and_that_is_said():
    temps(save(numbered(0, 50)))
    done = feedtop("run", "--store", "store.db", "--emit", "rows", save(numbered(100, 200)))
    assert len(done.stdout.splitlines()) == 100 and "read from its top" in done.stderr


@pytest.mark.parametrize("name, flags, encode", [
    ("feed.csv.gz", [], lambda text, _: gzip.compress(text.encode())),
    ("feed.csv", ["--encoding", "utf-16"], lambda text, top: (top + text).encode("utf-16-be")),
    ("feed.csv", [], lambda text, top: (top + text).replace("\n", "\r").encode())])
def test_a_file_that_is_decoded_goes_on_too(name, flags, encode):
    save(encode(numbered(0, 50), "\ufeff"), name)
    assert temps(name, *flags) == list(range(50))
    with open(name, "ab") as file:
        file.write(encode(numbered(50, 60, None), ""))
    assert temps(name, *flags) == list(range(50, 60))


def test_a_stream_keeps_its_open_windows_over_a_stop():
    arguments = ["-", "--window", "1h", "--key", "device"]
    with Monitor(*arguments) as monitor:
        monitor.process.stdin.write(numbered(0, 30).encode())
        monitor.has_read(30)
        monitor.stop()
    assert printed() == []
    [window] = run("--store", "store.db", *arguments, stdin=numbered(30, 50))
    assert (window["rows"], window["columns"]["temp"]["p50"]) == (50, 24.5)


def pumps(alerts, sinks=None, **keys):
    return configure(feeds={"pumps": {"source": "feed.csv", "key": "device", "window": "1h",
                                      **keys}},
                     alerts=alerts, **({"sinks": sinks} if sinks else {}))


def test_a_new_rule_leaves_the_windows_and_the_other_rules_as_they_were():
    rules = {"long": {"when": "streak(temp >= 0) >= 40"}}
    save(numbered(0, 30))
    with Monitor("-c", pumps(rules)) as monitor:
        monitor.has_read(30)
        monitor.stop()
    append(numbered(30, 50, None))
    rules["fresh"] = {"when": "count(temp) >= 15"}
    *alerts, window = run("--store", "store.db", "-c", pumps(rules))
    assert [(alert["rule"], alert["time"]) for alert in alerts] == [("long", iso(39)),
                                                                    ("fresh", iso(44))]
    assert window["rows"] == 50 and "partial" not in window


@pytest.mark.parametrize("change", [{"derive": {"twice": "2 * temp"}}, {"missing": [-1]},
                                    {"window": "30m"}])
def test_a_changed_feed_keeps_its_history_and_counts_no_row_twice(change):
    save(numbered(0, 4000))
    with Monitor("-c", pumps({})) as monitor:
        monitor.has_read(4000)
        monitor.stop()
    append(numbered(4000, 4100, None))
    [window] = run("--store", "store.db", "-c", pumps({}, **change))
    assert (window["rows"], window["partial"]) == (100, True)
    assert query("select start, sum(count) from windows where name = 'temp' and span <= 0 "
                 "group by start") == [(iso(0)[:-1] + ".000Z", 3600),
                                       (iso(3600)[:-1] + ".000Z", 500)]


def test_state_from_another_build_is_learned_again():
    temps(save(numbered(0, 50)))
    with sqlite3.connect("store.db") as database:
        database.execute("update pieces set key = key + 1")
    append(numbered(50, 60, None))
    assert temps("feed.csv") == list(range(50, 60))


def test_a_notification_outlives_a_kill_and_is_not_sent_again_after_a_stop():
    port = free_port()
    config = pumps({"hot": {"when": "temp > 80", "notify": ["hook"]}},
                   {"hook": {"webhook": f"http://127.0.0.1:{port}"}}, source="-")
    with Monitor("-c", config) as monitor:
        monitor.process.stdin.write(table([(0, "a", 99)]).encode())
        monitor.waits_until(lambda: saved_rows() and query("select count(*) from outbox") == [(1,)])
    with Receiver(port=port) as receiver:
        with Monitor("-c", config) as monitor:
            until(lambda: receiver.changes() == [("a", "firing")])
            monitor.stop()
        run("--store", "store.db", "-c", config, stdin=table([(1, "a", 99), (2, "a", 1)]))
        assert receiver.changes() == [("a", "firing"), ("a", "resolved")]
    assert query("select count(*) from outbox") == [(0,)]


def test_an_alert_whose_rule_changed_goes_on_or_is_resolved():
    sinks = {"log": {"file": "log.txt", "line": "{key} {state}"}}
    save(table([(0, "a", 99), (0, "b", 85)]))
    run("--store", "store.db", "-c",
        pumps({"hot": {"when": "temp > 80", "notify": ["log"]}}, sinks))
    with Monitor("-c", pumps({"hot": {"when": "temp > 90", "notify": ["log"]}}, sinks)) as monitor:
        for count in range(1, 1000):
            append(table([(count * STEP, "a", 99), (count * STEP, "b", 85)], None))
            monitor.has_read(2 + 2 * count)
            if query("select count(resolved) from alerts") == [(1,)]:
                break
        monitor.stop()
    assert query("select key, fired, resolved is null from alerts") == [
        (key, iso(0)[:-1] + ".000Z", key == "a") for key in "ab"]
    assert Path("log.txt").read_text().splitlines()[-1] == "b resolved"


@pytest.mark.parametrize("source", ["feed.csv", "-"])
def test_a_hangup_reloads_the_config_and_a_broken_one_leaves_the_old_running(source):
    def send(first, end):
        text = numbered(first, end, None if first else "time,device,temp")
        append(text) if source != "-" else monitor.process.stdin.write(text.encode())
        monitor.has_read(end)

    save("")
    with Monitor("-c", pumps({"first": {"when": "temp == 5", "each": True}},
                             source=source)) as monitor:
        send(0, 30)
        monitor.waits_until(saved_rows)
        pumps({"hot": {"when": "tmp > 35"}}, source=source)
        monitor.process.send_signal(signal.SIGHUP)
        monitor.says('the old config runs on: config.yaml:1:')
        send(30, 40)
        pumps({"hot": {"when": "temp > 35"}}, source=source)
        monitor.process.send_signal(signal.SIGHUP)
        monitor.says("has been reloaded")
        send(40, 3700)
        monitor.stop()
    _, alert, window = printed()
    assert (alert["time"], window["rows"]) == (iso(40), 3600)
