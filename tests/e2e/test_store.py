"""What a store holds, its limits, and its refusals."""
import json
import os
import random
import resource
import sqlite3
import stat
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from driver import FEEDTOP, ROOT, START, append, feedtop, iso, run, save, table
from monitors import Monitor, query

DAY = 86400


def stored_time(seconds):
    return iso(seconds)[:-1] + ".000Z"


def month(days=30, devices=3, step=30):
    chance = random.Random(1)
    return [(t, f"d{device}", round(chance.gauss(50, 5), 2))
            for t in range(0, days * DAY, step) for device in range(devices)]


def test_windows_alerts_and_the_rows_around_them_can_be_queried():
    rows = [(t, key, 99 if (t, key) == (100, "b") else t % 7, f"s{t % 2}")
            for t in range(200) for key in "ab"]
    run("--store", "store.db", "--window", "1m", "--alert", "temp > 80", "--watches", "none",
        save(table(rows, "time,device,temp,state")))
    minute = [t % 7 for t in range(60)]
    assert query("select rows, count, missing, min, max, sum, mean, sd, p50 from windows where "
                 "(key, start, name) = ('a', ?, 'temp')", stored_time(0)) == [pytest.approx(
                     (60, 60, 0, 0, 6, sum(minute), statistics.mean(minute),
                      statistics.stdev(minute), statistics.median(minute)))]
    assert query("select distinct_items, top from windows where name = 'state' limit 1") == [
        (2, '[["s0",30],["s1",30]]')]
    assert query("select feed, rule, key, severity, fired, resolved, cells from alerts") == [
        ("feed", "temp > 80", "b", "warning", stored_time(100), stored_time(101), '{"temp":99}')]
    assert [(key, time, json.loads(cells)["temp"])
            for key, time, cells in query("select key, time, cells from alert_rows")] == [
        (key, stored_time(t), temp) for t, key, temp, _ in rows if key == "b" and 75 < t <= 110]


def test_the_queries_in_the_docs_run():
    run("--store", "store.db", "--alert", "temp > 60", save(table(month(1)), "pumps.csv"))
    statements = (ROOT / "docs/store.md").read_text().split("```sql")[1].split("```")[0].split(";")
    assert len(statements) > 3 and all(query(sql) for sql in statements[:-1])


def test_rolled_up_windows_equal_the_rows_that_they_stand_for():
    rows = month(9)
    run("--store", "store.db", "--window", "5m", save(table(rows)))
    late = (DAY + 5, "d1", 500)
    append(table([late], None))
    run("--store", "store.db", "--window", "5m", "feed.csv")
    for span in (3600, DAY):
        periods = defaultdict(list)
        for t, key, temp in rows + [late]:
            periods[key, (START + t) // span].append(temp)
        stored = query("select key, start / 1000000 / span, count, min, max, mean, sd from figures "
                       "where span = ?", span)
        assert len(stored) >= 3 * 7 * DAY // span
        for key, period, *figures in stored:
            temps = periods[key, period]
            assert figures == pytest.approx([len(temps), min(temps), max(temps),
                                             statistics.fmean(temps), statistics.stdev(temps)])


@pytest.mark.large
def test_the_size_limit_costs_detail_and_not_history():
    rows = month(60, 10, 60)
    run("--store", "store.db", "--store-size", "6M", "--window", "5m", "--emit", "summary",
        save(table(rows)))
    [(used,)] = query("select (page_count - freelist_count) * page_size "
                      "from pragma_page_count, pragma_freelist_count, pragma_page_size")
    firsts = dict(query("select span, min(start) from figures group by span"))
    assert used < 6 * 2**20 and firsts[DAY] < firsts[3600] < firsts[0]
    assert query("select sum(rows) from figures where span = 0 or (span = 3600 and start < ?) or "
                 "(span = 86400 and start < ?)", firsts[0], firsts[3600]) == [(len(rows),)]


def test_retention_counts_back_from_the_feeds_clock():
    run("--store", "store.db", "--retention", "5d", "--window", "1h", "--alert", "temp > 66",
        save(table(month(30, 1, 120))))
    [(first_window,)], [(first_alert,)] = (query("select min(start) from windows"),
                                           query("select min(fired) from alerts"))
    assert iso(22 * DAY) < first_window < iso(25 * DAY) < first_alert


def test_it_is_its_owners_alone_until_that_is_changed():
    def modes():
        return {stat.S_IMODE(path.stat().st_mode) & 0o666 for path in Path().glob("store.db*")}

    with Monitor(save(table(month(1))), umask=0) as monitor:
        monitor.has_read(3 * DAY // 30)
        assert len(list(Path().glob("store.db*"))) == 4 and modes() == {0o600}
        os.chmod("store.db", 0o660)
        monitor.waits_until(lambda: modes() == {0o660})


def refuses(message):
    before = Path("store.db").read_bytes()
    assert message in feedtop("run", "--store", "store.db", "feed.csv", status=1).stderr
    assert Path("store.db").read_bytes() == before


def test_what_is_no_store_of_this_release_is_refused_and_left_alone():
    save(save(table(month(1))) * 100, "store.db")
    refuses("is not a store")
    os.remove("store.db")
    with sqlite3.connect("store.db") as database:
        database.execute("create table mine (x)")
    refuses("not a feedtop store")
    os.remove("store.db")
    run("--store", "store.db", "feed.csv")
    whole = Path("store.db").read_bytes()
    save(whole[:60] + (99).to_bytes(4, "big") + whole[64:], "store.db")
    refuses("a newer release")
    assert "a newer release" in feedtop("attach", "store.db", status=1).stderr
    save(whole[:len(whole) // 2] + b"\xff" * 20000 + whole[len(whole) // 2 + 20000:], "store.db")
    refuses("is corrupt")
    save(whole[:len(whole) // 2], "store.db")
    refuses("is corrupt")


def test_a_second_writer_is_refused():
    with Monitor(save(table([(0, "a", 1)]))) as monitor:
        monitor.has_read(1)
        assert "in use by another feedtop" in feedtop("run", "--store", "store.db", "feed.csv",
                                                      status=1).stderr
        append(table([(1, "a", 1)], None))
        monitor.has_read(2)


def test_a_full_disk_is_named_and_nothing_is_lost():
    rows = month(4)
    arguments = ["run", "--store", "store.db", "--window", "5m", "--emit", "summary", "feed.csv"]
    save(table(rows[:3000]))
    feedtop(*arguments)
    append(table(rows[3000:], None))
    room = os.path.getsize("store.db")
    full = subprocess.run([FEEDTOP, *arguments], capture_output=True, text=True, preexec_fn=lambda:
                          resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert full.returncode == 1 and "cannot write to the store store.db" in full.stderr
    assert query("pragma integrity_check") == [("ok",)]
    feedtop(*arguments)
    assert query("select sum(rows) from windows where span = 0") == [(len(rows),)]


def test_a_store_goes_with_run_alone():
    assert "goes with run" in feedtop("check", "--store", "store.db", "feed.csv", status=2).stderr
    assert "No such file" in feedtop("attach", "store.db", status=1).stderr
    assert not os.path.exists("store.db")
