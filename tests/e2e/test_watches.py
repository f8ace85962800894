"""The built-in watches but `unusual`: what they find, what they leave alone, and incidents."""
import csv
import itertools
import json
import os
import random
import time
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path

import pytest

from driver import (START, Follower, Terminal, configure, feedtop, iso, run, save, shared, table,
                    until)
from fleet import COLUMNS, DAY, HOUR, MINUTE, Fault, device_name, fleet, seconds_into
from monitors import Monitor, printed, query
from servers import Receiver, Site, free_port

WATCHES = ["silent", "missing", "stuck", "schema", "source"]
ONLY = ["--watches", ",".join(WATCHES)]
CADENCE = 5 * MINUTE
NOON = DAY + 12 * HOUR


def events(*arguments, stdin=""):
    return run("--emit", "alerts", *ONLY, *arguments, stdin=stdin)


def fired(*arguments, stdin=""):
    return [event for event in events(*arguments, stdin=stdin) if event["state"] == "firing"]


def times(alerts):
    return [alert["time"] for alert in alerts]


def series(values, step=MINUTE):
    """One device's file. A value of None is no row."""
    rows = [(i * step, "a", value) for i, value in enumerate(values) if value is not None]
    return save(table(rows))


def noise(count, seed=1):
    dice = random.Random(seed)
    return [round(dice.gauss(60, 2), 3) for _ in range(count)]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.large
@pytest.mark.parametrize("seed, days, cadence", [(1, 4, CADENCE), (2, 2, MINUTE), (3, 21, HOUR)])
def test_a_healthy_fleet_raises_at_most_five_alerts_a_day(seed, days, cadence):
    alerts = [alert for alert in run("--emit", "alerts", fleet(days=days, cadence=cadence,
                                                               seed=seed))
              if alert["state"] == "firing"]
    assert [alert for alert in alerts if alert["rule"] in WATCHES] == []
    assert sum(seconds_into(alert) >= DAY for alert in alerts) <= 5 * (days - 1)


@pytest.mark.parametrize("layout", ["csv", "json"])
@pytest.mark.parametrize("fault, rule, words, most_rows", [
    (Fault("silence", 5, NOON), "silent", "usually every 5m", 7),
    (Fault("missing", 5, NOON, "flow"), "missing", "flow missing for 6 rows", 7),
    (Fault("stuck", 5, NOON, "temp"), "stuck", "temp at ", 17),
    (Fault("stuck", 7, NOON, "volts"), "stuck", "volts at ", 36),
    (Fault("retyped", 5, NOON, "rpm"), "schema", "rpm sent as text for 6 rows, usually as num", 7),
    (Fault("clock", 5, NOON, size=2 * HOUR), "source", "ahead of the other devices", 4),
    (Fault("clock", 5, NOON, size=-DAY), "source", "behind the other devices", 4),
])
def test_a_fault_of_one_device_is_one_alert(fault, rule, words, most_rows, layout):
    fault = fault._replace(length=4 * HOUR)
    began, ended = events(stdin=Path(fleet(fault, devices=20, days=2, layout=layout)).read_text())
    assert (began["rule"], began["key"]) == (rule, device_name(fault.devices))
    assert words in began["message"] and list(began["values"]) == [fault.column][:len(fault.column)]
    assert 0 < seconds_into(began) - fault.start <= most_rows * CADENCE
    assert ended["state"] == "resolved"
    assert abs(seconds_into(ended) - fault.start - fault.length) <= 2 * CADENCE


@pytest.mark.parametrize("layout", ["csv", "json"])
@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("fault, rule, words", [
    (Fault("appears", range(20), NOON, "hum"), "schema", "hum appeared on pump-"),
    (Fault("vanishes", range(20), NOON, "rpm", 2 * HOUR), "schema",
     "rpm left out of the last 21 rows"),
    (Fault("rejects", range(10), NOON, length=2 * HOUR), "source",
     'usually 0%: cannot read the time "no time"'),
])
def test_a_fault_of_the_feed_is_one_alert(fault, rule, words, piped, layout):
    path = fleet(fault, devices=20, days=3, layout=layout)
    alerts = events(stdin=Path(path).read_text()) if piped else events(path)
    began, ended = [alert for alert in alerts if alert["rule"] == rule]
    assert (began["key"], began["state"], ended["state"]) == (None, "firing", "resolved")
    assert words in began["message"] and 0 < seconds_into(began) - NOON <= 7 * CADENCE


ALL_FAULTS = [Fault("silence", 1, NOON, length=HOUR), Fault("missing", 2, NOON, "temp", HOUR),
              Fault("stuck", range(4, 12), NOON, "rpm", 3 * HOUR), Fault("appears", 3, NOON, "hum"),
              Fault("retyped", 0, NOON, "volts", HOUR), Fault("vanishes", range(20), 20 * HOUR,
                                                              "flow", HOUR),
              Fault("rejects", range(12, 20), NOON, length=20 * MINUTE)]


def test_threads_pipes_and_replays_change_nothing():
    path = fleet(*ALL_FAULTS, devices=20, days=3, layout="json")
    expected = events(path, "--threads", "1")
    assert {alert["rule"] for alert in expected} == set(WATCHES)
    assert events(path, "--threads", "4") == expected
    assert events(path, "--replay", "10000000x") == expected
    assert [{**alert, "feed": "fleet"} for alert in events(stdin=Path(path).read_text())
            ] == expected


def test_a_restart_with_a_store_changes_nothing_and_attach_shows_the_alerts():
    lines = Path(fleet(*ALL_FAULTS, devices=20, days=2, layout="json")).read_text().splitlines(True)
    expected, found = events("fleet.jsonl"), []
    for share in (0.6, 0.752, 0.756, 0.766):
        save("".join(lines[:int(share * len(lines))]), "fleet.jsonl")
        found += events("--store", "store.db", "fleet.jsonl")
    screen = feedtop("attach", "store.db", "--snapshot", "--size", "140x50").stdout
    assert all(words in screen for words in (
        "usually every", "temp missing for 6 rows", "volts sent as text", "hum appeared",
        "rows rejected"))
    save("".join(lines), "fleet.jsonl")
    assert found + events("--store", "store.db", "fleet.jsonl") == expected


@pytest.mark.parametrize("sensitivity, rows", [
    ("high", [3, 3, 6, 3]), ("normal", [6, 6, 12, 6]), ("low", [20, 20, 36, 20])])
def test_sensitivity_sets_how_many_rows_it_takes(sensitivity, rows):
    config = configure(alerts={watch: {"sensitivity": sensitivity} for watch in WATCHES})
    healthy = noise(200)
    for fault, taken in zip([None, "", 55.5, "high"], rows):
        [alert] = fired("-c", config, series(healthy + [fault] * 50 + healthy))
        assert alert["time"] == iso((199 + taken) * MINUTE)


def test_the_watches_run_only_where_someone_hears_of_them():
    path = series(noise(100) + [55.5] * 50)
    assert {line["type"] for line in run("--emit", "windows", path)} == {"window"}
    feedtop("run", "--emit", "windows", "--fail-on", "warning", *ONLY, path, status=3)
    assert fired("-c", configure(alerts={"stuck": "off"}), path) == []
    feedtop("run", "--emit", "windows", path, "-c", configure(
        alerts={"stuck": {"notify": ["log"]}}, sinks={"log": {"file": "log", "line": "{rule}"}}))
    assert Path("log").read_text() == "stuck\n"


def office_hours(days, value_by_night):
    """Rows a quarter of an hour apart, from a midnight that starts five working days."""
    return [value if i // 96 % 7 < 5 and 28 <= i % 96 < 80 else value_by_night
            for i, value in enumerate(noise(days * 96))]


def test_silent_learns_nights_and_weekends_and_still_notices_a_noon():
    values = office_hours(24, None)
    values[17 * 96 + 48:17 * 96 + 64] = [None] * 16
    first_night, first_weekend, noon = fired(series(values, 15 * MINUTE))
    assert first_night["time"] == iso(19 * HOUR + 45 * MINUTE + 6 * 15 * MINUTE)
    assert iso(5 * DAY + 7 * HOUR) < first_weekend["time"] < iso(5 * DAY + 12 * HOUR)
    assert first_weekend["message"].endswith("usually back within 11h 15m")
    assert noon["time"] == iso(17 * DAY + 11 * HOUR + 45 * MINUTE + 6 * 15 * MINUTE)


def test_silent_learns_gaps_that_are_frequent():
    dice = random.Random(2)
    bursts = [[1] * dice.randint(30, 60) + [None] * dice.randint(25, 35) for _ in range(30)]
    assert len(fired(series(sum(bursts, [])))) == 2


def test_missing_learns_nights_and_still_notices_a_noon():
    values = [value if 28 <= i % 96 < 80 else "" for i, value in enumerate(noise(12 * 96))]
    values[10 * 96 + 48:10 * 96 + 60] = [""] * 12
    assert times(fired(series(values, 15 * MINUTE))) == [
        iso(85 * 15 * MINUTE), iso(10 * DAY + 53 * 15 * MINUTE)]


@pytest.mark.parametrize("share", [0.02, 0.3, 0.6, 0.85])
def test_a_field_that_comes_and_goes_is_left_alone(share):
    dice = random.Random(3)
    rows = [{"time": iso(i * 10), "device": f"d{i % 5}", "temp": temp,
             **({"rssi": -dice.randint(40, 90)} if i < 5 or dice.random() < share else {})}
            for i, temp in enumerate(noise(20000))]
    assert fired(save(json_lines(rows), "feed.jsonl")) == []


def test_a_new_kind_of_device_may_bring_new_columns():
    rows = [{"time": iso(i * 10), "device": "old", "temp": temp} if i < 500 or i % 2 == 0 else
            {"time": iso(i * 10), "device": "new", "wind": temp}
            for i, temp in enumerate(noise(1000))]
    assert fired("--key", "device", save(json_lines(rows), "feed.jsonl")) == []


@pytest.mark.parametrize("before, after, words", [
    (["open", "shut"], [0, 1], "sent as numbers for 6 rows, usually as text"),
    ([0, 1], ["open", "shut"], "sent as text for 6 rows, usually as numbers")])
@pytest.mark.parametrize("pairs_after", [20, 500])
def test_a_change_of_type_is_seen_whichever_type_wins(before, after, words, pairs_after):
    [alert] = fired("--key", "device", series(before * 100 + after * pairs_after))
    assert (alert["rule"], alert["time"], alert["message"]) == (
        "schema", iso(205 * MINUTE), f"temp {words}")


RESTING = {
    "zero at night": lambda dice: office_hours(24, 0),
    "set-point": lambda dice: [level for _ in range(80)
                               for level in [dice.randint(16, 24)] * dice.randint(20, 200)],
    "on and off": lambda dice: [dice.randint(1, 2) for _ in range(500)] + [2] * 500,
    "coarse": lambda dice: [round(20 + abs(i % 96 - 48) / 12 + dice.gauss(0, 0.1))
                            for i in range(5000)],
    "counter": lambda dice: list(itertools.accumulate(office_hours(24, 0))),
    "constant": lambda dice: [7] * 2000,
}


@pytest.mark.parametrize("kind", RESTING)
def test_values_that_normally_rest_are_not_stuck(kind):
    assert fired(series(RESTING[kind](random.Random(4)), 15 * MINUTE)) == []


def test_a_standby_level_is_learned_and_another_is_still_stuck():
    values = [value if 28 <= i % 96 < 80 else 3.5 for i, value in enumerate(noise(12 * 96))][28:]
    values[960 + 10:960 + 30] = [61.5] * 20
    first_night, other = fired(series(values, 15 * MINUTE))
    assert (first_night["values"], other["values"]) == ({"temp": 3.5}, {"temp": 61.5})


@pytest.mark.parametrize("counts", [False, True])
def test_what_never_idled_in_over_a_week_is_stuck_when_it_does(counts):
    values = noise(9 * 96) + [0] * 20
    [alert] = fired(series(list(itertools.accumulate(values)) if counts else values, 15 * MINUTE))
    assert (alert["rule"], alert["time"]) == ("stuck", iso((9 * 96 + 11 - counts) * 15 * MINUTE))


def test_a_parked_van_is_not_stuck():
    places = [(51 + value / 1000, value / 500) for value in noise(200)]
    rows = [(i * 10, "van", *place) for i, place in enumerate(places + places[-1:] * 200)]
    assert fired(save(table(rows, "time,device,lat,lon"))) == []


def test_a_backlog_and_an_outage_are_no_wrong_clock():
    def rows(seconds, devices):
        return [(second, device, 1) for second in seconds for device in devices]

    backlog = [row for i in range(60) for row in rows([3600 + i], "ab") + rows([60 * i], "c")]
    text = table(rows(range(3000, 3600), "ab") + backlog + rows(range(90000, 90100), "abc"))
    assert [alert for alert in fired(stdin=text) if alert["rule"] == "source"] == []


def test_a_few_rejects_are_no_alert():
    lines = table((i, "a", temp) for i, temp in enumerate(noise(5000))).splitlines(True)
    assert fired(save("".join(line + "x,y,z,w\n" * (i % 50 == 49) for i, line in enumerate(lines)))
                 ) == []


def requests(dice, count):
    """Visitors by day, and little but a health check by night."""
    second = 0
    for _ in range(count):
        is_day = 7 <= second / HOUR % 24 < 22
        second += dice.expovariate(1 / 5) if is_day else 30
        stamp = datetime.fromtimestamp(START + second, timezone.utc).strftime("%d/%b/%Y:%T")
        size = dice.choice([dice.randint(200, 90000)] * 9 + ["-"])
        page = f'/item/{dice.randint(1, 99)}?ref={dice.randint(1, 9)} HTTP/1.1" 200 {size} "/home"'
        yield (f'10.0.{dice.randint(0, 9)}.{dice.randint(2, 250)} - - [{stamp} +0000] "GET {page} '
               '"Mozilla/5.0"\n' if is_day else
               f'10.0.0.1 - - [{stamp} +0000] "GET /health HTTP/1.1" 200 2 "-" "probe"\n')


def journal(dice, count):
    """Each service writes in bursts, with fields of its own."""
    services = [{"_TRANSPORT": "kernel", "_KERNEL_DEVICE": "+pci:0000"}] + [
        {"_TRANSPORT": "journal", "_PID": str(400 + n), "_SYSTEMD_UNIT": f"unit{n}.service",
         f"FIELD_{n}": "x", **({"CODE_LINE": str(90 + n)} if n % 2 else {})} for n in range(40)]
    second = 0
    while count > 0:
        service = services[int(dice.expovariate(1 / 6)) % len(services)]
        second += dice.expovariate(1 / 120)
        for _ in range(int(dice.expovariate(1 / 15)) + 1):
            second, count = second + dice.expovariate(20), count - 1
            yield {"__REALTIME_TIMESTAMP": str(int((START + second) * 1e6)), "_HOSTNAME": "box",
                   "PRIORITY": dice.choice("3456666"), "MESSAGE": f"step {dice.random()} is done",
                   **service}


def test_a_healthy_access_log_and_journal_are_quiet():
    assert fired(save("".join(requests(random.Random(5), 40000)), "access.log")) == []
    assert fired(save(json_lines(journal(random.Random(5), 20000)), "journal.jsonl")) == []


def test_real_sensors_and_meters_are_quiet_once_they_have_been_seen():
    assert fired(shared("data/jsonl/rtl_433_home_sensors.jsonl")) == []
    alerts = fired(shared("data/wild/fluvius_meter.csv"))
    # The four registers' first rests, two columns' first evening, and the first weekend.
    assert Counter((alert["rule"], alert["time"][:10]) for alert in alerts) == {
        ("silent", "2021-10-12"): 4, ("missing", "2021-10-12"): 2, ("silent", "2021-10-16"): 2}


def test_the_air_quality_outages_come_with_the_columns_that_fail_too():
    path = shared("data/airquality/AirQualityUCI.csv")
    with open(path) as file:
        rows = [row for row in csv.DictReader(file, delimiter=";") if row["Date"]]

    def sixth_rows(column):
        gone = [False] + [row[column] in ("-200", "-200,0") for row in rows]
        return {i + 4 for i in range(1, len(gone) - 5) if all(gone[i:i + 6]) and not gone[i - 1]}

    sixth = {column: sixth_rows(column) for column in rows[0] if column}
    expected = [[column for column in sixth if row in sixth[column]]
                for row in sorted(sixth["CO(GT)"])]
    alerts = fired("--missing", "-200", path)
    assert len(expected) == 28 and {alert["rule"] for alert in alerts} == {"missing"}
    assert [list(alert["values"]) for alert in alerts if "CO(GT)" in alert["values"]] == expected


def at_once(**sinks):
    return configure(alerts={"source": {"sensitivity": "high", "notify": list(sinks)}}, sinks=sinks)


def test_a_source_that_is_down_from_the_start_is_printed_delivered_and_stored():
    port = free_port()
    address = f"http://127.0.0.1:{port}/x?token=opensesame"
    with Receiver() as hook, Monitor("-c", at_once(hook={"webhook": hook.url}), address,
                                     "--poll", "50ms", "--emit", "alerts") as monitor:
        monitor.waits_until(lambda: hook.bodies)
        with Site('{"temp": 1}', port=port):
            monitor.waits_until(lambda: len(hook.bodies) == 2)
            monitor.stop()
    down, up = hook.bodies
    assert [down, up] == printed()
    assert (down["rule"], down["key"], up["state"]) == ("source", None, "resolved")
    assert "Connection refused" in down["message"] and "opensesame" not in down["message"]
    assert query("select rule, resolved is not null from alert_log") == [("source", 1)]


def test_a_source_that_is_down_from_the_start_shows_in_the_pane():
    config = at_once(log={"file": "log.jsonl"})
    with Site(503) as site, Terminal("-c", config, site.url, "--poll", "50ms") as screen:
        screen.shows("0 rows", "1 firing", "source", "is down: ", "503")
        screen.press("3a", "once a row has come")


def test_a_source_that_goes_down_shows_in_the_pane_with_its_cause():
    config = at_once(log={"file": "log.jsonl"})
    with Site('{"temp": 1}', '{"temp": 2}', 503) as site, \
            Terminal("-c", config, site.url, "--poll", "50ms") as screen:
        screen.shows("1 firing", "source", "is down: ", "503")
        screen.until(lambda: Path("log.jsonl").exists() and printed("log.jsonl"))


def test_a_file_that_vanishes_is_down_until_it_is_back():
    path = series([1, 2, 3], HOUR)
    with Follower("--emit", "alerts", "-c", at_once(log={"file": "log.jsonl"}), path) as follower:
        follower.has_opened(path)
        os.remove(path)
        assert follower.next()["message"] == "feed.csv is down: the file is gone"
        save(table([(4 * HOUR, "a", 4)]))
        assert follower.next()["state"] == "resolved"


@pytest.mark.parametrize("rows", ["", "echo temp; echo 1; "])
def test_a_command_that_fails_is_an_alert_with_its_last_words(rows):
    done = feedtop("run", "--emit", "alerts", f"exec:{rows}cat no-such-file", status=1, LANG="C")
    [alert] = map(json.loads, done.stdout.splitlines())
    assert alert["rule"] == "source" and "No such file or directory" in alert["message"]


def deliveries(rule, path):
    with Receiver() as hook:
        alerts = fired(path, "-c", configure(alerts={rule: {"notify": ["hook"]}},
                                             sinks={"hook": {"webhook": hook.url}}))
    return alerts, hook.bodies


def snapshot(path, *arguments):
    return feedtop("--snapshot", "--size", "130x40", *ONLY, *arguments, path, LANG="C.UTF-8",
                   LC_ALL="C.UTF-8").stdout


@pytest.mark.parametrize("fault, rule, in_common", [
    (Fault("silence", range(3, 100, 10), NOON), "silent", "site=site-0003"),
    (Fault("stuck", range(2, 100, 7), NOON, "volts"), "stuck", "column volts, firmware=fw-0002"),
    (Fault("missing", range(40), NOON, "temp"), "missing", "column temp"),
])
def test_devices_that_fail_together_are_one_incident(fault, rule, in_common):
    path = fleet(fault, devices=100, days=1.6, layout="labelled")
    alerts, [message] = deliveries(rule, path)
    assert sorted(alert["key"] for alert in alerts) == [device_name(n) for n in fault.devices]
    assert message["alerts"] == alerts
    assert message["incident"].startswith(f"{len(alerts)} devices within ")
    assert message["incident"].endswith(f"; in common: {in_common}")
    [line] = [line for line in snapshot(path).splitlines() if f"  {rule}  " in line]
    assert f"{len(alerts)} devices" in line
    assert all(trait.removeprefix("column ") in line for trait in in_common.split(", "))


def test_attach_names_what_an_incident_has_in_common():
    path = fleet(Fault("silence", range(3, 100, 10), NOON + 13 * HOUR), devices=100, days=2.1,
                 layout="labelled")
    feedtop("run", *ONLY, "--store", "store.db", path)
    assert "site=site-0003: " in feedtop("attach", "store.db", "--snapshot").stdout


def test_an_incident_names_a_prefix_that_the_others_lack():
    devices = [f"plant/{hall}/m{n}" for hall in ("east", "west", "north") for n in range(6)]
    path = save(table((second, device, 1) for second in range(100) for device in devices
                      if second < 50 or "west" not in device))
    _, [message] = deliveries("silent", path)
    assert message["incident"] == "6 devices at once; in common: named plant/west/*"
    assert "6 devices  named plant/west/*: no row for 6s" in snapshot(path)


def test_columns_that_fail_together_are_one_incident():
    path = fleet(*(Fault("missing", 1, NOON + i * CADENCE, column) for i, column in
                   enumerate(COLUMNS[:3])), devices=8, days=1.6)
    alerts, [message] = deliveries("missing", path)
    assert len(alerts) == message["count"] == 3 and message["incident"].startswith("3 columns")
    assert "pump-0001  flow, pressure, temp: flow missing" in snapshot(path)


def test_a_rule_is_not_held_up_by_a_watch_that_waits_for_company():
    now = int(time.time()) - START
    rows = [(now + (i - 39) * CADENCE, f"d{n}", "" if n == 0 and i > 33 else 1 + (i == 39) * n)
            for i in range(40) for n in range(8)]
    with Receiver() as hook:
        config = configure(sinks={"hook": {"webhook": hook.url}}, alerts={
            "missing": {"notify": ["hook"]}, "hot": {"when": "temp > 7", "notify": ["hook"]}})
        with Follower("--emit", "alerts", *ONLY, "-c", config, save(table(rows))):
            until(lambda: [body["rule"] for body in hook.bodies] == ["missing", "hot"])


def test_a_device_that_freezes_whole_is_one_alert():
    [alert] = fired(fleet(*(Fault("stuck", 3, NOON, column) for column in COLUMNS), devices=8,
                          days=1.6))
    assert list(alert["values"]) == COLUMNS


def ranking(screen):
    rows = [line.split("pump-")[1] for line in screen.split("╰")[0].splitlines() if "pump-" in line]
    return [int(row[:4]) for row in rows]


TROUBLES = [Fault("missing", 1, NOON, "temp"), Fault("silence", 2, NOON + HOUR),
            Fault("stuck", 4, NOON - 2 * HOUR, "rpm"), Fault("stuck", 4, NOON - 2 * HOUR, "volts"),
            Fault("missing", 5, NOON - 4 * HOUR, "flow", HOUR)]


def test_worst_first_goes_by_severity_then_breadth_then_recency():
    path = fleet(*TROUBLES, devices=8, days=1.6)
    assert ranking(snapshot(path))[:4] == [4, 2, 1, 5]
    assert "Devices · rpm · worst first" in snapshot(path)
    graver = snapshot(path, "-c", configure(alerts={
        "low": {"when": 'device == "pump-0006" and pressure > 0', "severity": "critical"},
        "silent": {"severity": "info"}}))
    assert ranking(graver)[:5] == [6, 4, 1, 2, 5]


def test_a_device_opens_at_its_column_and_drops_once_acknowledged():
    with Terminal(*ONLY, fleet(*TROUBLES, devices=8, days=1.6)) as terminal:
        terminal.shows("Devices · rpm · worst first", "◆ rpm")
        terminal.press("a", "acknowledged")
        terminal.until(lambda: ranking(terminal.text())[:3] == [2, 1, 4])
        terminal.press("j", "◆ temp")
        terminal.press("\n", "› temp")


@pytest.mark.large
def test_many_clocks_that_jump_together_do_not_take_the_feeds_along():
    path = fleet(Fault("clock", range(0, 1000, 10), NOON, size=2 * HOUR), days=1.6)
    alerts = fired(stdin=Path(path).read_text())
    assert Counter(alert["rule"] for alert in alerts) == {"source": 100}
