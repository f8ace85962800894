"""The `unusual` watch: what it finds, what it leaves alone, and how it does on real series."""
import itertools
import math
import random
import re
import subprocess
import sys
from collections import Counter

import pytest

from driver import FEEDTOP, configure, feedtop, iso, run, save, shared, table
from fleet import DAY, HOUR, MINUTE, Fault, device_name, fleet, seconds_into

STEP = 5 * MINUTE
A_DAY = DAY // STEP
NUMBER = r"(-?[\d.]+)"


def events(*arguments, stdin=""):
    return run("--emit", "alerts", "--watches", "unusual", *arguments, stdin=stdin)


def fired(*arguments):
    return [event for event in events(*arguments) if event["state"] == "firing"]


def story(alerts):
    return [(alert["state"], alert["time"]) for alert in alerts]


def noise(count, seed=1, level=60):
    dice = random.Random(seed)
    return [round(dice.gauss(level, 1), 2) for _ in range(count)]


def series(*columns, step=STEP, header="time,temp"):
    """A file with no key."""
    return save(table([(i * step, *cells) for i, cells in enumerate(zip(*columns))], header))


def with_wave(values, swing=10):
    return [round(value - swing * math.cos(2 * math.pi * i / A_DAY), 2)
            for i, value in enumerate(values)]


def test_a_spike_says_what_was_seen_and_what_was_usual_and_resolves():
    values = noise(400)
    values[250] = 91.4
    firing, resolved = events(series(values))
    assert (firing["time"], firing["key"], firing["values"]) == (iso(250 * STEP), None,
                                                                 {"temp": 91.4})
    low, high = re.fullmatch(f"temp 91.4, usually {NUMBER}–{NUMBER}", firing["message"]).groups()
    assert float(low) == pytest.approx(min(values[:250]), abs=0.5)
    assert float(high) == pytest.approx(max(values[:250]), abs=0.5)
    assert resolved["message"] == "temp is back to usual"
    assert resolved["time"] <= iso(250 * STEP + 2 * HOUR)


def test_a_value_that_is_usual_at_noon_is_not_at_midnight():
    values = with_wave(noise(5 * A_DAY))
    values[4 * A_DAY] = 69.5
    [alert] = fired(series(values))
    low, high = re.fullmatch(f"temp 69.5, usually {NUMBER}–{NUMBER} at this hour",
                             alert["message"]).groups()
    assert alert["time"] == iso(4 * DAY) and 45 < float(low) < 50 < float(high) < 55


def test_a_day_that_does_not_come_is_noticed():
    work = [40 * (9 <= i % A_DAY / 12 < 17 and i // A_DAY != 5) for i in range(8 * A_DAY)]
    values = [round(a + b, 2) for a, b in zip(noise(len(work)), work)]
    later = [alert for alert in fired(series(values)) if alert["time"] >= iso(DAY)]
    assert story(later) == [("firing", iso(5 * DAY + 9 * HOUR))]
    assert later[0]["message"].endswith("at this hour")


def test_a_lasting_shift_becomes_the_new_normal_and_a_spike_on_it_is_still_seen():
    values = noise(3 * A_DAY) + noise(3 * A_DAY, seed=2, level=90)
    values[5 * A_DAY] = 75
    shift, settled, spike, _ = events(series(values))
    assert shift["time"] == iso(3 * DAY) and spike["time"] == iso(5 * DAY)
    assert settled["message"] == "temp has a new normal"
    assert settled["time"] < iso(4 * DAY + 2 * HOUR)


def test_one_wild_value_does_not_blind_it():
    values = noise(4 * A_DAY)
    values[A_DAY], values[3 * A_DAY] = 1e300, 72
    assert [alert["time"] for alert in fired(series(values))] == [iso(DAY), iso(3 * DAY)]


@pytest.mark.parametrize("factor, words, hours", [(3, "", 2), (0.2, "varies by only", 5)])
def test_a_change_in_noise_is_one_alert(factor, words, hours):
    dice = random.Random(1)
    values = [round(60 + dice.uniform(-1, 1) * (factor if i >= 3 * A_DAY else 1), 3)
              for i in range(6 * A_DAY)]
    firing, resolved = events(series(values))
    assert iso(3 * DAY) <= firing["time"] <= iso(3 * DAY + hours * HOUR)
    assert firing["message"].startswith(f"temp {words}")
    assert resolved["message"] == "temp has a new normal"


def test_a_fast_feed_is_watched_within_a_minute():
    values = noise(120) + [80] + noise(2000, seed=2)
    text = "time,temp\n" + "".join(f"{1_700_000_000 + i / 2},{value}\n"
                                   for i, value in enumerate(values))
    firing, resolved = events(save(text))
    assert firing["values"] == {"temp": 80} and resolved["time"] < "2023-11-14T22:17"


def test_the_demo_shows_the_pump_that_overheats_and_no_other():
    lines = [line for line in feedtop("demo", "--snapshot").stdout.splitlines()
             if " unusual " in line]
    assert lines and all("pump-07" in line for line in lines)


@pytest.mark.parametrize("keyed", [False, True])
def test_a_feed_with_no_time_is_watched_by_its_rows(keyed):
    values = noise(3000) + noise(500, seed=2, level=62.5)
    values[1000] = 80
    cells = [f"{'ab'[i % 2]},{value}" if keyed else str(value) for i, value in enumerate(values)]
    alerts = fired(save("\n".join(["device,temp" if keyed else "temp", *cells, ""])))
    assert alerts[0]["values"] == {"temp": 80} and len(alerts) == 2 + keyed
    assert all(alert["time"] is None for alert in alerts)


def test_columns_that_go_wrong_together_are_one_alert():
    temp, flow, volts = (noise(3 * A_DAY, seed) for seed in range(3))
    temp[400] = flow[400] = volts[403] = volts[800] = 90
    alerts = events(series(temp, flow, volts, header="time,temp,flow,volts"))
    assert [(alert["state"], list(alert["values"])) for alert in alerts] == [
        ("firing", ["temp", "flow"]), ("resolved", ["temp", "flow", "volts"]),
        ("firing", ["volts"]), ("resolved", ["volts"])]
    assert re.fullmatch("temp 90, usually .*; flow 90, usually .*", alerts[0]["message"])


@pytest.mark.parametrize("sensitivity, count", [("low", 1), ("normal", 2), ("high", 3)])
def test_sensitivity_sets_how_far_out_a_value_must_be(sensitivity, count):
    values = [60 + (i * 7 % 11 - 5) / 5 for i in range(20 * A_DAY)]
    # Five mean deviations are 2.73.
    values[10 * A_DAY], values[13 * A_DAY], values[16 * A_DAY] = 62.9, 64.5, 90
    config = configure(alerts={"unusual": {"sensitivity": sensitivity}})
    assert len(fired("-c", config, series(values))) == count


def unmeasured(name, count):
    dice = random.Random(1)
    late = [i > count * 0.8 for i in range(count)]
    totals = itertools.accumulate(dice.randrange(500 if is_late else 5) for is_late in late)
    return {
        "bytes": [total % 100_000 for total in totals],
        "relay": [int(dice.random() < (0.9 if is_late else 0.01)) for is_late in late],
        "valve": [100 * (dice.random() < (0.9 if is_late else 0.01)) for is_late in late],
        "setpoint": [20 + is_late for is_late in late],
        "order_id": [dice.randrange(100) + 9000 * is_late for is_late in late],
        "gps_lat": [round(dice.gauss(53 + is_late, 0.001), 5) for is_late in late],
        "heading": [round(dice.gauss(-9 if is_late else 9, 1) % 360, 1) for is_late in late],
        "coarse": [20 + 0.5 * (dice.random() < 0.01) + 0.5 * is_late for is_late in late],
    }[name]


@pytest.mark.parametrize("name", ["bytes", "relay", "valve", "setpoint", "order_id", "gps_lat",
                                  "heading", "coarse"])
def test_what_is_no_measurement_is_left_alone(name):
    assert events("--key", "none", series(unmeasured(name, 3000), header=f"time,{name}")) == []


@pytest.mark.parametrize("code, first, alerts", [(-200, 3, 1), (-9999, 300, 2), (65535, 300, 2)])
def test_a_code_for_no_value_is_at_most_one_alert_and_hides_no_spike(code, first, alerts):
    values = noise(8 * A_DAY)
    for length, start in enumerate(range(first, 6 * A_DAY, 200)):
        values[start:start + 1 + 10 * length] = [code] * (1 + 10 * length)
    values[7 * A_DAY] = 45
    found = fired(series(values))
    assert len(found) == alerts and found[-1]["time"] == iso(7 * DAY)


def test_a_row_from_the_future_does_not_stop_the_steps():
    rows = [(i * STEP, value) for i, value in enumerate(noise(900) + noise(100, 2, level=62))]
    rows[500] = (40 * 365 * DAY, 60)
    [alert, *_] = events("-", stdin=table(rows, "time,temp"))
    assert iso(900 * STEP) <= alert["time"] <= iso(920 * STEP)


def test_bursts_of_requests_are_left_alone():
    dice, now, lines = random.Random(1), 0.0, []
    for i in range(40_000):
        now += dice.expovariate(20 if i % 3000 < 1000 else 0.05)
        lines.append(f'{{"time":"{iso(int(now))}","size":{int(300 * dice.paretovariate(1.1))},'
                     f'"seconds":{dice.lognormvariate(-3, 1.5):.4f}}}\n')
    assert events(save("".join(lines), "log.jsonl")) == []


def test_memory_pressure_sheds_it_before_any_device_is_retired():
    spike = Fault("spike", 0, 5 * HOUR, "temp", size=50)
    name = fleet(spike, devices=3000, days=0.25)
    arguments = ["run", "--emit", "alerts", "--watches", "unusual", "--window", "1h", name]
    assert device_name(0) in feedtop(*arguments).stdout
    done = feedtop(*arguments, "--memory", "16M")
    assert done.stdout == "" and "unusual watch is off" in done.stderr
    assert "retired" not in done.stderr


FAULTS = [  # each with its longest delay
    (Fault("spike", 0, 0, "temp", size=15), 10 * MINUTE),
    (Fault("spike", 0, 0, "volts", size=30), 10 * MINUTE),
    (Fault("shift", 0, 0, "temp", size=6), HOUR),
    (Fault("shift", 0, 0, "volts", size=-4), 2 * HOUR),
    (Fault("shift", 0, 0, "flow", 2 * HOUR, size=20), HOUR),
    (Fault("noise", 0, 0, "rpm", size=4), 2 * HOUR),
    (Fault("noise", 0, 0, "pressure", size=0.2), 8 * HOUR),
    (Fault("shape", 0, 0, "temp", size=6), 2 * HOUR),
    (Fault("shape", 0, 0, "flow", size=6), HOUR),
]


@pytest.mark.parametrize("devices, cadence", [
    (40, STEP), pytest.param(1000, STEP, marks=pytest.mark.large),
    pytest.param(200, MINUTE, marks=pytest.mark.large)])
def test_each_fault_in_a_fleet_is_one_alert_and_the_rest_stays_quiet(devices, cadence):
    start = 3 * DAY + 10 * HOUR
    faults = [fault._replace(devices=4 * i, start=start) for i, (fault, _) in enumerate(FAULTS)]
    alerts = events(fleet(*faults, devices=devices, days=5, cadence=cadence))
    for fault, (_, delay) in zip(faults, FAULTS):
        firing, resolved = [alert for alert in alerts if alert["key"] == device_name(fault.devices)]
        assert 0 <= seconds_into(firing) - start <= delay, fault
        assert list(firing["values"]) == [fault.column] and resolved["state"] == "resolved"
    faulty = {device_name(fault.devices) for fault in faults}
    assert sum(alert["state"] == "firing" and alert["key"] not in faulty
               and seconds_into(alert) > DAY for alert in alerts) <= 4


@pytest.mark.large
@pytest.mark.parametrize("cadence, days", [(30, 2), (STEP, 8), (HOUR, 30)])
def test_a_healthy_fleet_has_at_most_five_alerts_a_day_from_all_watches(cadence, days):
    alerts = run("--emit", "alerts", fleet(days=days, cadence=cadence, seed=7))
    by_day = Counter(seconds_into(alert) // DAY for alert in alerts if alert["state"] == "firing")
    assert max(by_day[day] for day in range(1, days)) <= 5


@pytest.mark.parametrize("name, most", [("jsonl/rtl_433_home_sensors.jsonl", 1),
                                        ("wild/fluvius_meter.csv", 2),
                                        ("gps/suez_ais_boat_positions.csv", 0),
                                        ("logs/OpenStack_2k.log_structured.csv", 0)])
def test_healthy_real_feeds_are_all_but_quiet(name, most):
    assert len(fired(shared(f"data/{name}"))) <= most


@pytest.mark.large
def test_the_numenta_benchmark():
    report = subprocess.check_output([sys.executable, shared("tools/nab_score.py"), FEEDTOP,
                                      shared("data/nab")], text=True, timeout=600)
    false_alarms, score = re.search(r"(\d+) false alarms, score ([\d.]+)", report).groups()
    assert float(score) >= 75 and int(false_alarms) <= 55
