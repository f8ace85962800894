"""A real Mosquitto. Its own clients write and read the other side."""
import json
import signal
import subprocess
from pathlib import Path

import pytest

from brokers import Mosquitto
from driver import (PATIENCE, Follower, Terminal, configure, feedtop, iso, save, table, until)
from monitors import Monitor, printed
from servers import certificate, free_port

ROWS = ["--emit", "rows"]


@pytest.fixture
def stopped(tmp_path):
    return Mosquitto(free_port(), tmp_path)


@pytest.fixture
def broker(stopped):
    with stopped.running():
        yield stopped


def filled(row):
    return {name: value for name, value in row["values"].items()
            if value is not None and name != "_topic"}


def subscriber(broker, count):
    known = broker.subscriptions()
    process = subprocess.Popen(["mosquitto_sub", *broker.flags, "-v", "-q", "1", "-t", "#", "-C",
                                str(count), "-W", str(PATIENCE)], stdout=subprocess.PIPE, text=True)
    until(lambda: broker.subscriptions() > known)
    return process


def test_one_subscription_takes_json_and_bare_values(broker):
    messages = [
        ("home/bridge/state", "online", {"value_text": "online"}),
        ("home/hall/temp", "21.5", {"value": 21.5}),
        ("home/Living Room", json.dumps({"battery": 97, "update": {"state": "idle"}}, indent=2),
         {"battery": 97, "update.state": "idle"}),
        ("home/hall/damp", "40 %\0", {"value": 40}),
        ("home/door", '"open, 5 cm"', {"value_text": "open, 5 cm"}),
        ("home/motion", "true", {"value": 1}),
    ]
    with Follower("--emit", "rows,summary", f"{broker.address}/home/#") as follower:
        until(broker.subscriptions)
        for topic, payload, values in messages:
            broker.publish(topic, payload)
            row = follower.next()
            assert (row["feed"], row["key"], filled(row)) == ("home", topic, values)
            broker.publish("home/camera", b"\xff\xd8\xff\xe0\x00\x10JFIF")
        broker.publish("home/big", "x" * 2_000_000)
        broker.publish("home/bridge/info", json.dumps({f"f{n}": n for n in range(5000)}))
        broker.publish("home/last", "1")
        assert follower.next()["key"] == "home/last"
        assert follower.stop()[-1]["rejected"] == len(messages) + 2


def test_a_named_level_is_the_device_and_a_local_time_is_not_trusted(broker):
    sensor = {"Time": "2020-01-01T10:00:00", "DS18B20": {"Id": "0316", "Temperature": 21.5}}
    for device in ("007", "7"):
        broker.publish(f"tele/{device}/SENSOR", json.dumps(sensor), "-r")
    with Follower(*ROWS, f"{broker.address}/tele/+device/SENSOR") as follower:
        rows = sorted((follower.next() for _ in range(2)), key=lambda row: row["key"])
    assert [(row["key"], row["values"]["device"], row["values"]["_topic"],
             row["values"]["DS18B20.Temperature"]) for row in rows] == [
        (device, device, f"tele/{device}/SENSOR", 21.5) for device in ("007", "7")]
    assert rows[0]["time"] > "2021"


def test_a_payload_may_name_its_own_device_and_time(broker):
    broker.publish("all", json.dumps([{"ts": iso(1), "device": name} for name in "ab"]), "-r")
    with Follower(*ROWS, f"{broker.address}/all") as follower:
        assert [(row["key"], row["time"]) for row in (follower.next(), follower.next())] == [
            ("a", iso(1)), ("b", iso(1))]


def test_levels_can_be_pivoted_and_check_keeps_that(broker):
    for metric, value in (("temp", "21"), ("damp", "40")):
        broker.publish(f"home/hall/{metric}", value, "-r")
    config = feedtop("check", f"{broker.address}/home/+room/+metric", "--pivot", "metric=value")
    with Follower(*ROWS, "-c", save(config.stdout, "again.yaml")) as follower:
        seen = {}
        while len(seen) < 3:
            seen |= filled(follower.next())
    assert seen == {"room": "hall", "temp": 21, "damp": 40}


def test_a_restart_is_outlived_and_a_retained_message_counts_once(tmp_path):
    broker = Mosquitto(free_port(), tmp_path, "allow_anonymous true", "persistence true",
                       f"persistence_location {tmp_path}/")
    with open("errors", "w") as errors, \
            Follower(*ROWS, f"{broker.address}/t/#", stderr=errors) as follower:
        until(lambda: "Connection refused" in Path("errors").read_text())
        for temp in (1, 2, 3):
            with broker.running():
                until(broker.subscriptions)
                broker.publish(f"t/{temp}", json.dumps({"temp": temp}), "-r")
                assert follower.temps(1) == [temp]
        until(lambda: Path("errors").read_text().count("connection was lost") == 3)
        assert follower.stop() == []


def test_tail_skips_what_is_retained(broker):
    broker.publish("t", '{"temp": 1}', "-r")
    with Follower(*ROWS, "--tail", f"{broker.address}/t") as follower:
        until(broker.subscriptions)
        broker.publish("t", '{"temp": 2}')
        assert follower.temps(1) == [2]


def test_a_client_id_keeps_what_comes_between_two_runs(broker):
    config = configure(feeds={"t": {"source": f"{broker.address}/t", "client_id": "watcher"}})
    with Follower(*ROWS, "-c", config) as follower:
        until(broker.subscriptions)
        assert follower.stop() == []
    broker.publish("t", '{"temp": 1}')
    with Follower(*ROWS, "-c", config) as follower:
        assert follower.temps(1) == [1]


def test_a_kept_session_gives_no_rows_of_an_earlier_filter(broker):
    for count, topic in enumerate(("old", "new"), 1):
        config = configure(feeds={"t": {"source": f"{broker.address}/{topic}", "client_id": "w"}})
        with Follower(*ROWS, "-c", config) as follower:
            until(lambda: broker.subscriptions() == count)
            broker.publish("old", '{"temp": 1}')
            broker.publish("new", '{"temp": 2}')
            assert follower.temps(1) == [count]


def test_a_monitor_gets_what_came_while_it_was_down(broker):
    config = configure(feeds={"t": {"source": [f"{broker.address}/{topic}" for topic in "ab"]}})
    with Monitor("-c", config, *ROWS) as monitor:
        until(lambda: broker.subscriptions() == 2)
        monitor.stop()
    for value, topic in enumerate("ab"):
        broker.publish(topic, str(value))
    with Monitor("-c", config, *ROWS) as monitor:
        monitor.has_read(2)
        monitor.stop()
    assert sorted(row["values"]["value"] for row in printed()) == [0, 1]
    assert "down" not in Path("errors.txt").read_text()


def test_a_broker_is_reached_beside_a_thousand_open_files(broker):
    for number in range(1100):
        save(table([(number, "a", number)]), f"{number}.csv")
    config = configure(feeds={"t": {"source": "*.csv"}},
                       sinks={"out": {"mqtt": f"{broker.address}/t"}},
                       alerts={"hot": {"when": "temp > 1000", "notify": "out"}})
    with subscriber(broker, 1) as listener:
        feedtop("run", "-c", config)
        assert '"temp":1001' in listener.stdout.read()


def test_an_edit_keeps_the_connection_and_the_rows(broker):
    broker.publish("z/bridge", '{"config": {"channel": 11}, "room": "hall"}', "-r")
    broker.publish("z/lamp", '{"power": 4, "room": "hall"}', "-r")
    with Terminal(f"{broker.address}/z/#") as terminal:
        terminal.shows("z/lamp", "key: _topic", "Devices · power")
        terminal.press(":key room\r", "key: room", "hall")
        broker.publish("z/fan", '{"power": 9, "room": "attic"}')
        terminal.shows("attic", "2 devices")
        terminal.press("6", 'z/fan  {"power": 9')
    assert broker.subscriptions() == 1


def test_a_closed_output_still_ends_the_run(broker):
    with Follower(*ROWS, f"{broker.address}/t") as follower:
        until(broker.subscriptions)
        follower.process.stdout.close()
        broker.publish("t", "1")
        assert follower.process.wait(PATIENCE) == -signal.SIGPIPE


def test_a_wrong_password_is_shown_and_the_password_is_not(tmp_path):
    subprocess.run(["mosquitto_passwd", "-c", "-b", "passwords", "me", "r@ght/1"], check=True)
    broker = Mosquitto(free_port(), tmp_path, f"password_file {tmp_path}/passwords",
                       login=["-u", "me", "-P", "r@ght/1"])
    with broker.running():
        broker.publish("t", "1", "-r")
        with Terminal(broker.address.replace("//", "//me:hunter22@") + "/t") as terminal:
            terminal.shows("▲ down", "refused the login")
            terminal.press("8", "mqtt://me:${MQTT_PASSWORD}@", "down: the broker refused")
            terminal.press("q")
            terminal.ends(0)
        assert b"hunter22" not in terminal.sent
        config = feedtop("check", broker.address.replace("//", "//me:r%40ght%2F1@") + "/t").stdout
        assert "ght" not in config and "value: number" in config


@pytest.mark.parametrize("subject, is_trusted, cause", [
    ("IP:127.0.0.1", True, None),
    ("IP:127.0.0.1", False, "certificate verify failed"),
    ("DNS:elsewhere.invalid", True, "host name verification failed"),
])
def test_tls_verifies_both_sides(tmp_path, subject, is_trusted, cause):
    (server, server_key), (own, own_key) = certificate("server", subject), certificate("own")
    broker = Mosquitto(free_port(), tmp_path, "allow_anonymous true", f"certfile {server}",
                       f"keyfile {server_key}", f"cafile {own}", "require_certificate true",
                       login=["--cafile", server, "--insecure", "--cert", own, "--key", own_key])
    feed = {"source": broker.address.replace("mqtt", "mqtts") + "/t",
            "cert": own, "cert_key": own_key}
    with broker.running():
        broker.publish("t", "1", "-r")
        config = configure(feeds={"t": feed | {"ca": server} if is_trusted else feed})
        done = feedtop("check", "-c", config, status=1 if cause else 0)
    assert cause in done.stderr if cause else "value: number" in done.stdout


@pytest.mark.parametrize("topic", ["a/#/b", "a/b+", "+x/+x"])
def test_a_wrong_filter_is_refused(topic):
    assert "one whole level" in feedtop("run", f"mqtt://127.0.0.1:1/{topic}", status=2).stderr


def test_a_sink_publishes_each_row_with_its_key_as_one_level(broker):
    config = configure(
        feeds={"pumps": {"source": save(table([(0, "a/#", 1), (1, "b", 99)])), "sinks": "rows"}},
        alerts={"hot": {"when": "temp > 80", "notify": "alerts"}},
        sinks={"rows": {"mqtt": f"{broker.address}/rows/{{key}}", "body": "{temp}", "retain": True},
               "alerts": {"mqtt": f"{broker.address}/alerts/{{rule}}"}})
    with subscriber(broker, 3) as listener:
        alert = feedtop("run", "--emit", "alerts", "-c", config).stdout
        assert sorted(listener.stdout) == [f"alerts/hot {alert}", "rows/a%2F%23 1\n", "rows/b 99\n"]
    with subscriber(broker, 2) as latecomer:
        assert sorted(latecomer.stdout) == ["rows/a%2F%23 1\n", "rows/b 99\n"]


def test_a_sink_waits_for_a_broker_that_is_down(stopped):
    config = configure(
        feeds={"pumps": {"source": "-", "sinks": "out"}},
        sinks={"out": {"mqtt": f"{stopped.address}/{{key}}", "body": "{temp}", "retain": True}})
    assert "refused" in feedtop("check", "--notify", "-c", config, status=1).stderr
    with open("errors", "w") as errors, Follower("-c", config, stderr=errors) as follower:
        follower.process.stdin.write(table([(0, "a", 7)]).encode())
        until(lambda: "sink out is failing" in Path("errors").read_text())
        with stopped.running(), subscriber(stopped, 1) as listener:
            assert listener.stdout.read() == "a 7\n"


def test_a_tls_broker_that_has_gone_does_not_spoil_the_exit(tmp_path):
    server, key = certificate()
    broker = Mosquitto(free_port(), tmp_path, "allow_anonymous true", f"certfile {server}",
                       f"keyfile {key}", login=["--cafile", server])
    config = configure(
        feeds={"pumps": {"source": "-", "sinks": "out"}},
        sinks={"out": {"mqtt": broker.address.replace("mqtt", "mqtts") + "/t", "ca": server}})
    with Follower("-c", config) as follower:
        with broker.running(), subscriber(broker, 1) as listener:
            follower.process.stdin.write(table([(0, "a", 7)]).encode())
            assert listener.stdout.read()
        follower.stop()


def test_a_monitor_counts_nothing_retained_again_and_stores_no_password(broker):
    address = broker.address.replace("//", "//me:hunter22@") + "/t/#"
    for count in (1, 2):
        with Monitor(address, *ROWS) as monitor:
            until(lambda: broker.subscriptions() == count)
            broker.publish(f"t/{count}", str(count), "-r")
            monitor.has_read(count)
            monitor.stop()
    assert [row["values"]["value"] for row in printed()] == [1, 2]
    assert not any(b"hunter22" in path.read_bytes()
                   for path in Path().glob("store.db*") if path.is_file())
