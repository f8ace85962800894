"""Kafka's protocol, against librdkafka's mock cluster. kcat writes and reads the other side."""
import json
from datetime import datetime
from pathlib import Path

import pytest

from brokers import Kafka
from driver import Follower, Terminal, configure, feedtop, iso, run, save, table, until
from monitors import Monitor, query
from servers import free_port

# The mock cluster makes a group wait for almost this long at each rebalance.
QUICK_GROUP = ["--properties", "session.timeout.ms=4000",
               "--properties", "heartbeat.interval.ms=200"]


@pytest.fixture
def kafka():
    with Kafka() as cluster:
        yield cluster


def readings(seconds, device="a"):
    return [json.dumps({"time": iso(at), "device": device, "temp": at}) for at in seconds]


def temps(*arguments):
    return [row["values"]["temp"] for row in run("--emit", "rows", *arguments)]


def test_run_reads_a_topic_to_its_end(kafka):
    address = kafka.topic("pumps", 3)
    kafka.produce("pumps", readings([0, 2], "a"), partition=0)
    kafka.produce("pumps", readings([1], "b"), partition=2)
    assert [(row["feed"], row["key"], row["time"], row["values"]["_topic"])
            for row in run("--emit", "rows", address)] == [
        ("pumps", key, iso(at), "pumps") for at, key in enumerate("aba")]
    assert run(kafka.topic("empty")) == []


def test_rows_with_no_time_have_that_of_their_message(kafka):
    address = kafka.topic("plain")
    for key in "ab":
        kafka.produce("plain", [f'{key}|{{"temp": 1}}'], "-K|")
    rows = run("--emit", "rows", "--key", "_key", "--types", "_offset=number", address)
    assert [f"{row['key']} {row['values']['_offset']} "
            f"{datetime.fromisoformat(row['time']).timestamp() * 1000:.0f}"
            for row in rows] == kafka.consume("plain", "%k %o %T")


def test_a_message_may_hold_lines_of_csv(kafka):
    address = kafka.topic("csv", 2)
    kafka.produce("csv", ["time,device,temp,note",
                          f'{iso(1)},a,1,x\r\n{iso(2)},a,2,"two\nlines"\n'],
                  partition=1)
    kafka.produce("csv", [f"{iso(3)},a,3,y"], partition=0)
    assert [(row["values"]["temp"], row["values"]["note"]) for row in run("--emit", "rows", address)
            ] == [(1, "x"), (2, "two\nlines"), (3, "y")]


def test_a_bad_message_costs_only_itself(kafka):
    address = kafka.topic("mixed")
    pretty = json.dumps([json.loads(text) for text in readings([1, 2])], indent=2)
    kafka.produce("mixed", [*readings([0]), '{"time": ', "\x00\x01avro", "words", pretty,
                            "\n".join(readings([3, 4]))])
    *rows, summary = run("--emit", "rows,summary", address)
    assert [row["values"]["temp"] for row in rows] == [0, 1, 2, 3, 4]
    assert summary["rejected"] == 3


def test_a_slow_partition_makes_no_row_late():
    with Kafka(brokers=2) as kafka:
        address = kafka.topic("split", 2)
        for partition in (0, 1):
            kafka.call("partition_set_leader", "split", partition, partition + 1)
            for start in range(partition, 40000, 10000):
                kafka.produce("split", readings(range(start, start + 10000, 2)),
                              partition=partition)
        kafka.call("broker_set_rtt", 2, 200)
        *windows, summary = run("--emit", "windows,summary", "--window", "100s", address)
    assert (summary["rows"], summary["late"]) == (40000, 0)
    assert [(window["revision"], window["columns"]["temp"]["sum"]) for window in windows] == [
        (0, sum(range(start, start + 100))) for start in range(0, 40000, 100)]


def test_a_backlog_stays_in_order_where_each_partition_has_little_memory(kafka):
    address = kafka.topic("deep", 8)
    for partition in range(8):
        kafka.produce("deep", readings(range(partition, 80000, 8)), "-X", "batch.size=30000",
                      partition=partition)
    assert temps("--memory", "4M", address) == list(range(80000))


def test_messages_that_were_deleted_before_they_were_read_are_told_of(kafka):
    kept = ["run", "--store", "store.db", kafka.topic("brief"), "--emit", "summary"]
    kafka.produce("brief", readings([0]))
    assert "deleted" not in feedtop(*kept).stderr
    kafka.produce("brief", [text + " " * 100_000 for text in readings(range(1, 100))])
    first = int(kafka.consume("brief", "%o")[0])
    assert f"deleted offsets 1 to {first - 1} of partition 0" in feedtop(*kept).stderr


def test_since_takes_a_time_or_a_span(kafka):
    address = kafka.topic("day", 2)
    kafka.produce("day", readings(range(0, 1000, 20)), partition=0)
    kafka.produce("day", readings(range(10, 1000, 20)), partition=1)
    assert temps("--since", iso(960), address) == [960, 970, 980, 990]
    assert temps("--since", "25s", address) == [970, 980, 990]


def test_tail_skips_what_is_there(kafka):
    address = kafka.topic("tailed")
    kafka.produce("tailed", readings([1]))
    with Follower("--tail", "--emit", "rows", address) as follower:
        until(lambda: kafka.produce("tailed", readings([2])) or follower.has_printed())
        assert follower.temps(1) == [2]


def test_history_comes_before_the_topic(kafka):
    address = kafka.topic("pumps")
    kafka.produce("pumps", readings([1, 2, 3]))
    history = save(table([(at, "a", at) for at in (0, 1, 2)]))
    assert temps("-c", configure(feeds={"pumps": {"source": [history, address]}})) == [0, 1, 2, 3]


def test_a_group_goes_on_where_it_left_off(kafka):
    group = [kafka.topic("shared", 2), "--group", "watchers", *QUICK_GROUP]
    kafka.produce("shared", readings([0, 2]), partition=0)
    kafka.produce("shared", readings([1]), partition=1)
    assert "group: watchers" in feedtop("check", *group).stdout
    assert temps("--dry-run", *group) == temps(*group) == [0, 1, 2]
    kafka.produce("shared", readings([3]), partition=1)
    assert temps(*group) == [3]


def test_a_new_member_takes_over_a_partition_with_no_row_lost(kafka):
    group = ["--emit", "rows", kafka.topic("shared", 2), "--group", "watchers", *QUICK_GROUP]
    for partition in (0, 1):
        kafka.produce("shared", readings([partition]), partition=partition)
    with Follower(*group) as first:
        assert first.temps(2) == [0, 1]
        until(lambda: kafka.committed("watchers", "shared", 2) == [1, 1])
        with Follower(*group) as second:
            sent = []

            def send_more():
                for partition in (0, 1):
                    sent.append(len(sent) + 2)
                    kafka.produce("shared", readings(sent[-1:]), partition=partition)
                return second.has_printed()

            until(send_more)
            until(lambda: kafka.committed("watchers", "shared", 2) == [len(sent) // 2 + 1] * 2)
            seen = {row["values"]["temp"] for row in second.stop() + first.stop()}
    assert seen == set(sent)


def test_an_outage_is_shown_and_outlived(kafka):
    address = kafka.topic("shaky")
    kafka.produce("shaky", readings([0]))
    with Terminal(address, "--key", "device") as terminal:
        terminal.shows("1 device")
        kafka.call("broker_set_down", 1)
        terminal.shows("▲ down", "Connection refused")
        kafka.call("broker_set_up", 1)
        kafka.produce("shaky", readings([1], "b"))
        terminal.shows("2 devices", "2 rows")
        kafka.call("broker_set_down", 1)
        terminal.shows("▲ down")
        terminal.press("q")
        terminal.ends(0)


def test_a_cluster_that_is_down_is_named_without_its_password():
    failed = feedtop("check", f"kafka://me:hunter22@127.0.0.1:{free_port()}/t", status=1)
    assert "Connection refused" in failed.stderr and "hunter22" not in failed.stderr


def test_a_login_is_not_sent_in_the_clear(kafka):
    address = kafka.topic("t").replace("//", "//me:hunter22@")
    assert "SSL" in feedtop("check", address, status=1).stderr


@pytest.mark.parametrize("arguments, message", [
    (["kafka://127.0.0.1:1"], "such as kafka://"),
    (["kafka://127.0.0.1:1/t", "--properties", "no.such=1"], "no.such"),
    (["-", "--group", "g"], 'takes "group"'),
])
def test_mistakes_are_named(arguments, message):
    assert message in feedtop("run", *arguments, status=2).stderr


def test_a_sink_keeps_each_device_in_one_partition_and_in_order(kafka):
    rows = [(at, f"pump-{at % 7}", at) for at in range(3000)]
    config = configure(feeds={"pumps": {"source": save(table(rows)), "sinks": "out"}},
                       sinks={"out": {"kafka": kafka.topic("out", 3)}})
    run("-c", config)
    messages = [line.split(" ", 2) for line in kafka.consume("out", "%k %p %s")]
    assert len({(key, partition) for key, partition, _ in messages}) == 7
    assert [(key, json.loads(text)["values"]["temp"])
            for key, _, text in sorted(messages, key=lambda message: message[0])] == sorted(
        (key, temp) for _, key, temp in rows)


def test_a_message_that_is_too_large_costs_only_itself(kafka):
    rows = [(at, "a" * (2000 if at == 50 else 1), at) for at in range(100)]
    config = configure(
        feeds={"pumps": {"source": save(table(rows)), "sinks": "out"}},
        sinks={"out": {"kafka": kafka.topic("out"), "properties": {"message.max.bytes": "1500"}}})
    assert "1 message was not delivered" in feedtop("run", "-c", config, status=1).stderr
    assert len(kafka.consume("out")) == 99


def test_a_sink_waits_for_a_cluster_that_is_down(kafka):
    config = configure(feeds={"pumps": {"source": "-", "sinks": "out"}},
                       sinks={"out": {"kafka": kafka.topic("out"), "body": "{key}={temp}"}})
    kafka.call("broker_set_down", 1)
    with open("errors", "w") as errors, Follower("-c", config, stderr=errors) as follower:
        follower.process.stdin.write(table([(0, "a", 7)]).encode())
        until(lambda: "Connection refused" in Path("errors").read_text())
        kafka.call("broker_set_up", 1)
        until(lambda: "working again" in Path("errors").read_text())
    assert kafka.consume("out") == ["a=7"]


def test_check_hides_the_secrets_of_sources_and_sinks(kafka):
    properties = {"sasl.password": "hunter22", "client.rack": "north"}
    kafka.produce(kafka.topic("t").split("/")[-1], readings([0]))
    config = configure(
        feeds={"t": {"source": f"kafka://{kafka.brokers}/t", "properties": properties}},
        sinks={"out": {"kafka": f"kafka://me:hunter22@{kafka.brokers}/t",
                       "properties": properties}})
    done = feedtop("check", "-c", config)
    assert "hunter22" not in done.stdout + done.stderr and done.stdout.count("north") == 2


def test_a_table_follows_a_topic(kafka):
    address = kafka.topic("sites")
    kafka.produce("sites", [json.dumps({"device": "a", "site": site}) for site in ("old", "new")])
    config = configure(feeds={"pumps": {"source": save(table([(0, "a", 1)])), "enrich": "sites"}},
                       tables={"sites": {"source": address, "key": "device"}})
    assert [row["values"]["site"] for row in run("-c", config, "--emit", "rows")] == ["new"]


def test_a_monitor_that_is_killed_goes_on_from_its_store(kafka):
    address = kafka.topic("kept", 2)
    kafka.produce("kept", ["time,device,temp"])
    for start in range(0, 3000, 1000):
        for partition in (0, 1):
            rows = [(at, "ab"[partition], at) for at in range(start + partition, start + 1000, 2)]
            kafka.produce("kept", table(rows, None).splitlines(), partition=partition)
        with Monitor(address, "--window", "100s") as monitor:
            monitor.has_read(start + 1000)
            if start != 1000:
                monitor.stop()
    assert query("select rows, late, rejected from feeds") == [(3000, 0, 0)]
