"""The dashboard on a store."""
import gzip
import os
import random
import re
import signal
from pathlib import Path

import pytest

from driver import ROOT, Terminal, append, configure, feedtop, iso, run, save, table, until
from monitors import Monitor, query

DAY = 86400
RULE = {"hot": {"when": "temp > 80", "severity": "critical"}}


def snapshot(*arguments):
    return feedtop(*arguments, "--snapshot", LANG="C.UTF-8").stdout


def device_lines(screen):
    """Each device's figures, up to its sparkline."""
    return re.findall(r"pump-\d+ +\d+\w .*?(?:rise|fall|flat|–  )", screen)


def test_a_finished_monitor_shows_what_the_dashboard_does():
    save(feedtop("demo", "--raw").stdout, "pumps.csv")
    flags = ["pumps.csv", "--alert", "temp > 85"]
    run("--store", "store.db", *flags)
    own, attached = snapshot(*flags), snapshot("attach", "store.db")
    assert device_lines(attached)[:15] == [device_lines(own)[i] for i in range(15)]
    assert re.findall("Alerts · .*?firing", attached) == re.findall("Alerts · .*?firing", own)
    assert "the monitor stopped" in attached


@pytest.mark.parametrize("window", ["1h", "1h every 10m", "session 1h", "90000 rows"])
def test_the_log_and_the_stored_windows_count_each_row_once(window):
    """The log is far shorter than the file, so the first of its windows lies across its start."""
    rows = [(t // 40, f"pump-{t % 2}", 1) for t in range(40 * 3000)]
    run("--store", "store.db", "--window", window, "--emit", "summary", save(table(rows)))
    shown = re.findall(r"pump-\d +(\d+)", snapshot("attach", "store.db", "--show", "rows"))
    assert shown == ["60000"] * 2


def pumps(alerts=RULE, **keys):
    return configure(feeds={"pumps": {"source": "feed.csv", "key": "device", **keys}},
                     alerts=alerts, sinks={"log": {"file": "log.txt", "line": "{key} {state}"}})


def test_every_screen_follows_a_running_monitor():
    header = "time,device,temp,state,lat,lon"
    save(table([(t, f"pump-{t % 3}", t % 9, "fine", 50 + t / 1e4, 8) for t in range(900)], header))
    config = pumps({**RULE, "warm": {"when": "temp > 70", "for": "1h"}})
    with Monitor("-c", config) as monitor:
        monitor.has_read(900)
        with Terminal("attach", "store.db") as terminal:
            terminal.shows("3 devices", "none firing")
            append(table([(900, "pump-9", 91.5, "burning", 50, 8)], None) + "bad,1,2,3,4,5,6\n")
            terminal.shows("4 devices", "1 firing", "1 pending", "temp 91.5 > 80", "rejected 1")
            for key, *texts in [("2", "80"), ("3", "hot"), ("\r", "burning"), ("4", "pump-2"),
                                ("5", "burning"), ("6", "pump-9,91.5,burning", "7 cells"),
                                ("/temp == 8 and lat > 50.089\r", iso(899)), ("7", "pump-9"),
                                ("8", "the monitor is running", "feed.csv", "temp > 80")]:
                terminal.press(key, *texts)
            terminal.press(":window 1h\r", "only show, sort and trending")
            terminal.press("1:show temp.max\r", "temp.max")
            monitor.stop()
            terminal.shows("the monitor stopped")
            terminal.press("q")
            terminal.ends(0)


def test_acknowledgements_and_mutes_reach_everyone_and_outlive_a_restart():
    config = pumps({"hot": {"when": "temp > 80", "notify": ["log"]}})
    save(table([(0, "a", 99)]))
    with Monitor("-c", config) as monitor:
        monitor.has_read(1)
        with Terminal("attach", "store.db") as one, Terminal("attach", "store.db") as other:
            for terminal in (one, other):
                terminal.press("3", "1 firing", "Enter its cause")
            one.press("a")
            other.shows("acknowledged")
            other.press("m")
            one.shows("muted")
            assert query("select count(acknowledged_by) from alerts") == [(1,)]
            monitor.stop()
            one.press("m", "the monitor is not running")
            append(table([(1, "a", 1), (2, "a", 99)], None))
            with Monitor("-c", config) as again:
                again.has_read(3)
                other.shows("muted", "1 past")
                until(lambda: Path("log.txt").read_text() == "a firing\na resolved\n")
                other.press("m")
                until(lambda: Path("log.txt").read_text().count("firing") == 2)


def test_a_frozen_viewer_holds_nothing_up_and_a_reload_reaches_it():
    save(table([(0, "a", 1)]))
    with Monitor("-c", pumps()) as monitor:
        monitor.has_read(1)
        with Terminal("attach", "store.db") as terminal:
            terminal.shows("1 device")
            terminal.process.send_signal(signal.SIGSTOP)
            append(table([(t // 100, f"d{t % 2}", 1) for t in range(200_000)], None))
            monitor.has_read(200_001)
            terminal.process.send_signal(signal.SIGCONT)
            terminal.shows("3 devices", "200,001 rows")
            pumps(derive={"doubled": "2 * temp"})
            monitor.process.send_signal(signal.SIGHUP)
            monitor.says("has been reloaded")
            append(table([(2000, "a", 21)], None))
            terminal.shows("doubled")
            monitor.process.kill()
            terminal.shows("the monitor was killed")


@pytest.mark.large
def test_an_old_alert_opens_on_its_moment_with_its_rows():
    chance = random.Random(1)
    rows = [(t, f"pump-{i}", 93.25 if (t, i) == (3 * DAY, 7) else round(chance.gauss(50, 1), 2))
            for t in range(0, 20 * DAY, 60) for i in range(20)]
    save(table(rows))
    run("--store", "store.db", "-c", pumps(window="5m", watches="none"), "--emit", "summary")
    with Terminal("attach", "store.db") as terminal:
        terminal.press("3", "1 past")
        terminal.press("\r", f"{iso(3 * DAY)},pump-7,93.25", f"{iso(3 * DAY - 120)},pump-7")
        before = rows[(10 * DAY // 60 - 1) * 20 + 3]
        terminal.press(f"1/pump-3\r:at {iso(10 * DAY - 1)}\r", f"{before[2]:.2f}")


def test_the_store_of_the_first_release_opens_whole():
    """It holds three hours of four pumps, with one alert acknowledged and one muted."""
    save(gzip.decompress((ROOT / "tests/e2e/store-1.db.gz").read_bytes()), "store.db")
    before = [query(f"select * from {view}") for view in ("windows", "alerts", "alert_rows")]
    screen = snapshot("attach", "store.db")
    assert all(text in screen for text in ("4 devices", "temp 91.5 > 80", "acknowledged", "muted"))
    os.chmod("store.db", 0o600)
    run("--store", "store.db", save(table([(0, "a", 1)]), "other.csv"))
    for view, rows in zip(("windows", "alerts", "alert_rows"), before):
        assert rows and set(rows) <= set(query(f"select * from {view}"))
