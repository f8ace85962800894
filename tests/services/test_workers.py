"""Workers in one Kafka group, and the fleet that their summaries make."""
import json
import random
import signal
import statistics
from collections import Counter, defaultdict

import pytest

from brokers import Kafka
from driver import ROOT, Follower, Terminal, configure, feedtop, iso, run, until

PARTITIONS = 4


@pytest.fixture
def kafka():
    with Kafka() as cluster:
        cluster.topic("summaries")
        yield cluster


def worker(kafka, alerts=None, more=None, **keys):
    feed = {"source": f"kafka://{kafka.brokers}/pumps", "group": "fleet", "publish": "summaries",
            "key": "device", "time": "time", "window": "10s", **keys,
            "properties": {"session.timeout.ms": "3000", "heartbeat.interval.ms": "200"}}
    return ["-c", configure(feeds={"pumps": {name: value for name, value in feed.items() if value},
                                   **(more or {})}, **({"alerts": alerts} if alerts else {}))]


def merged(kafka, emitted="windows"):
    done = feedtop("attach", f"kafka://{kafka.brokers}/summaries", "--emit", emitted)
    return [json.loads(line) for line in done.stdout.splitlines()]


class Fleet:
    """Rows go to any partition, and each partition's have their fields in another order."""

    def __init__(self, kafka):
        self.kafka, self.chance = kafka, random.Random(1)
        self.rows, self.ends = [], [0] * PARTITIONS
        kafka.topic("pumps", PARTITIONS)

    def send(self, count):
        shares = defaultdict(list)
        for _ in range(count):
            row = {"time": iso(len(self.rows) // 20), "device": f"d{self.chance.randrange(3)}",
                   "temp": self.chance.randrange(100), "state": self.chance.choice("xyz"),
                   "flow": self.chance.randrange(9)}
            self.rows.append(row)
            shares[self.chance.randrange(PARTITIONS)].append(row)
        for partition, rows in shares.items():
            self.ends[partition] += len(rows)
            fields = [dict(sorted(row.items(), reverse=partition % 2)) for row in rows]
            self.kafka.produce("pumps", map(json.dumps, fields), partition=partition)

    def is_committed(self):
        return self.kafka.committed("fleet", "pumps", PARTITIONS) == self.ends

    def windows(self):
        periods = defaultdict(list)
        for row in self.rows:
            periods[row["time"][:-2] + "0Z", row["device"]].append(row)
        return [(*place, len(rows), sum(row["flow"] for row in rows),
                 pytest.approx(statistics.stdev(row["temp"] for row in rows)),
                 statistics.median(row["temp"] for row in rows),
                 sum(row["state"] == "x" for row in rows))
                for place, rows in sorted(periods.items())]


def figures(windows):
    return [(each["start"], each["key"], each["rows"], each["columns"]["flow"]["sum"],
             each["columns"]["temp"]["sd"], each["columns"]["temp"]["p50"],
             dict(each["columns"]["state"]["top"])["x"]) for each in windows]


def test_with_a_worker_added_and_one_killed_the_merged_windows_are_whole(kafka):
    fleet = Fleet(kafka)
    arguments = ["--emit", "rows", *worker(kafka)]
    fleet.send(200)
    with Follower(*arguments) as first:
        until(fleet.is_committed)
        with Follower(*arguments) as second:
            until(lambda: fleet.send(8) or second.has_printed() or not first.discard_printed())
            fleet.send(100)
            until(lambda: first.discard_printed() and second.discard_printed()
                  and fleet.is_committed())
            fleet.send(100)
            first.process.send_signal(signal.SIGKILL)
            fleet.send(200 - len(fleet.rows) % 200)
            until(lambda: second.discard_printed() and fleet.is_committed())
    assert figures(merged(kafka)) == fleet.windows()


def test_a_tally_that_was_published_but_not_committed_is_not_counted_twice(kafka):
    fleet = Fleet(kafka)
    fleet.send(200)
    offset_commit, group_authorization_failed = 8, 30
    kafka.call("push_request_errors", offset_commit, 2, *[group_authorization_failed] * 2)
    with Follower(*worker(kafka)):
        until(lambda: kafka.consume("summaries", "%o"))
    fleet.send(200)
    assert run(*worker(kafka)) == []
    assert len(kafka.consume("summaries", "%o")) >= 3
    assert figures(merged(kafka)) == fleet.windows()
    assert merged(kafka, "summary")[0]["rows"] == 400


def test_the_dashboard_follows_the_fleet_and_its_alerts(kafka):
    fleet = Fleet(kafka)
    fleet.send(200)
    with Follower(*worker(kafka, {"hot": {"when": "temp > 100"}})):
        until(fleet.is_committed)
        with Terminal("attach", f"kafka://{kafka.brokers}/summaries") as terminal:
            terminal.shows("200 rows", "3 devices", "none firing")
            kafka.produce("pumps", [json.dumps({"time": iso(11), "device": "new", "temp": 123})])
            terminal.shows("201 rows", "4 devices", "temp 123 > 100")
            terminal.press("3", "Enter its cause")
            terminal.press("a", "take no acknowledgement")
            terminal.press("q")
            terminal.ends(0)
    assert [(alert["key"], alert["state"]) for alert in merged(kafka, "alerts")] == [
        ("new", "firing")]


@pytest.mark.parametrize("keys, message", [
    ({"group": None}, "a group"), ({"window": None}, "the key, the time and the window"),
    ({"window": "session 1m"}, "tumbling"), ({"publish": "pumps"}, "another topic"),
    ({"derive": {"odd": "peer_zscore(temp)"}}, "peer_zscore needs every device"),
    ({"more": {"pairs": {"join": {"a": "pumps", "b": "pumps"}, "within": "1s"}}}, "is a join"),
])
def test_what_a_worker_cannot_do_is_refused_by_name(kafka, keys, message):
    assert message in feedtop("run", *worker(kafka, **keys), status=2).stderr


def test_a_topic_of_rows_is_no_topic_of_summaries(kafka):
    Fleet(kafka).send(5)
    done = feedtop("attach", f"kafka://{kafka.brokers}/pumps", status=1)
    assert "leave out attach" in done.stderr


def test_a_tally_of_the_first_release_is_read_whole(kafka):
    """It is of 2,000 rows in one window: enough for sketches, and for raw rows beside them."""
    fleet = Fleet(kafka)
    fleet.send(2000)
    kafka.kcat("-P", "-t", "summaries", "-k", "pumps", str(ROOT / "tests/services/tally-1.bin"))
    windows = merged(kafka)
    assert [window["key"] for window in windows] == ["d0", "d1", "d2"]
    for window in windows:
        rows = [row for row in fleet.rows if row["device"] == window["key"]]
        temps, temp = [row["temp"] for row in rows], window["columns"]["temp"]
        assert (temp["count"], temp["sum"], temp["sd"]) == pytest.approx(
            (len(temps), sum(temps), statistics.stdev(temps)))
        assert temp["p50"] == pytest.approx(statistics.median(temps), abs=2)
        assert dict(window["columns"]["state"]["top"]) == Counter(row["state"] for row in rows)
