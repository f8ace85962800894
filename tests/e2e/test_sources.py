"""Globs, commands, FIFOs, and reading only part of a file."""
import gzip
import os
import random
import select
import subprocess
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from driver import (FEEDTOP, PATIENCE, START, Follower, Terminal, append, feedtop, iso, run, save,
                    table, until)


def temps(*arguments):
    return [row["values"]["temp"] for row in run("--emit", "rows", *arguments)]


def test_a_glob_is_one_feed_in_time_order():
    save(table([(2, "a", 2), (3, "a", 3)]), "pumps-1.csv")
    save(gzip.compress(table([(1, 1, "a")], "time,temp,device").encode()), "pumps-2.csv.gz")
    os.mkdir("pumps-old")
    rows = run("--emit", "rows", "pumps-*")
    assert [(r["feed"], r["values"]["temp"], r["values"]["_source"]) for r in rows] == [
        ("pumps", 1, "pumps-2.csv.gz"), ("pumps", 2, "pumps-1.csv"), ("pumps", 3, "pumps-1.csv")]
    assert "no file matches fans-*" in feedtop("run", "fans-*", status=1).stderr
    assert temps(save(table([(0, "a", 7)]), "odd[1].csv")) == [7]
    save(feedtop("check", "pumps-*").stdout, "pumps-old/saved.yaml")
    assert temps("-c", "pumps-old/saved.yaml") == [1, 2, 3]


def test_a_glob_picks_up_new_files_and_reads_no_row_twice():
    with Follower("--emit", "rows", "app*") as follower:
        save(table([(1, "a", 1)]), "app.log")
        assert follower.temps(1) == [1]
        save(table([(2, 2, "b")], "time,temp,device"), "app-b.log")
        assert follower.temps(1) == [2]
        os.rename("app.log", "app.log.1")
        append(table([(3, "a", 3)], None), "app.log.1")
        assert follower.temps(1) == [3]
        save(gzip.compress(Path("app.log.1").read_bytes()), "app.log.2.gz")
        os.remove("app.log.1")
        save(table([(4, "a", 4)]), "app.log")
        assert follower.temps(1) == [4]
        folder = Path(f"/proc/{follower.process.pid}/fd")
        until(lambda: not any("deleted" in os.path.realpath(link) and "app" in
                              os.path.realpath(link) for link in folder.iterdir()))
        save(table([(5, "c", 5)]), "app-c.log")
        assert follower.temps(1) == [5]
        assert follower.stop() == []


def test_a_command_is_read_from_its_configs_folder():
    os.mkdir("site")
    save(table([(0, "a", 1), (1, "a", 2)]), "site/rows.txt")
    save("feeds:\n  a:\n    source: exec:cat rows.txt; echo careful >&2\n", "site/a.yaml")
    done = feedtop("run", "--emit", "summary", "-c", "site/a.yaml")
    assert '"rows":2' in done.stdout and "careful" in done.stderr


def test_a_command_that_fails_keeps_its_rows_and_is_named():
    save(table([(0, "a", 1)]))
    done = feedtop("run", "exec:cat feed.csv; echo no route >&2; exit 4", status=1)
    assert '"rows":1' in done.stdout and "exited with status 4: no route" in done.stderr
    assert "not found" in feedtop("run", "exec:no-such-program", status=1).stderr


def test_a_command_cannot_draw_on_the_screen_and_ends_with_it():
    save(table([(0, "pump-1", 1)]))
    script = r"echo $$ > pid; cat feed.csv; printf '\033[2Jloud\n' >&2; exec sleep 999"
    with Terminal("exec:" + script, size=(200, 40), PATH=os.environ["PATH"]) as terminal:
        terminal.shows("pump-1", r": \x1b[2Jloud")
        terminal.press("q")
        terminal.ends(0)
    assert not Path("/proc", Path("pid").read_text().strip()).exists()


def test_a_fifo_outlasts_its_writers():
    os.mkfifo("rows")
    with Follower("--emit", "rows", "rows") as follower:
        for temp in (1, 2):
            append(table([(temp, "a", temp)]), "rows")
            assert follower.temps(1) == [temp]


@pytest.mark.parametrize("count", [0, 3, 100_000])
def test_tail_takes_the_header_from_the_top_and_the_first_new_row(count):
    path = save("Title\n" + table([(i, "a", -1) for i in range(count)]) + f"{iso(count)},a,12")
    with Follower("--tail", "--emit", "rows", path) as follower:
        follower.has_opened(path)
        append("3.5\n" + table([(count + 1, "a", 4)], None))
        assert follower.temps(2) == [123.5, 4]


def long_rows(order):
    rows = [(i, f"d{i % 3}", i) for i in range(120_000)]
    if order == "jittery":
        rng = random.Random(1)
        rows.sort(key=lambda row: row[0] + rng.uniform(0, 30))
    return {"newest first": rows[::-1], "by device": sorted(rows, key=lambda row: row[1])}.get(
        order, rows)


@pytest.mark.parametrize("order", ["ordered", "jittery", "newest first", "by device", "gzip"])
def test_since_and_until(order):
    text = table(long_rows(order)).encode()
    path = save(gzip.compress(text, 1) if order == "gzip" else text)
    assert temps(path, "--since", iso(50_000), "--until", iso(50_100)) == [*range(50_000, 50_100)]
    assert temps(path, "--since", "2m", "--until", "1m") == [*range(119_879, 119_939)]
    assert temps(path, "--until", iso(2)) == [0, 1]
    assert temps(path, "--since", iso(999_999)) == []


def test_an_ordered_file_is_searched_and_not_read():
    path = save(table([(i, "a", i) for i in range(600_000)]))
    script = f'"$0" run --emit summary --since {iso(300_000)} --until {iso(300_010)} {path}'
    report = subprocess.check_output(["sh", "-c", script + "; cat /proc/$$/io", FEEDTOP], text=True)
    assert '"rows":10,' in report
    assert int(report.split("rchar:")[1].split()[0]) < os.path.getsize(path) / 3


def test_a_span_counts_back_from_the_last_row_that_is_not_in_the_future():
    path = save(table([(0, "a", 0), (100, "a", 1), (40 * 365 * 86400, "a", 2), (130, "a", 3)]))
    assert temps(path, "--since", "1m") == [1, 3, 2]
    assert temps(path, "--zone", "+01:00", "--since", iso(3700)[:-1], "--until", iso(101)) == [1]


@pytest.mark.parametrize("arguments, cause", [
    (["--since", "1h", "-"], "no last row to count back from"),
    (["--since", iso(5), "--until", iso(1), "feed.csv"], "not before --until"),
    (["--since", "yesterday", "feed.csv"], "or a span such as 2h"),
    (["--since", "1h", "--time", "none", "feed.csv"], "no time column"),
    (["--tail", "--since", "1h", "feed.csv"], "use --since alone"),
])
def test_bounds_that_make_no_sense(arguments, cause):
    save(table([(0, "a", 1)]))
    assert cause in feedtop("run", *arguments, stdin=table([(0, "a", 1)]), status=2).stderr


def test_a_live_feed_in_local_time_is_told_its_zone_and_a_busy_one_is_printed():
    process = subprocess.Popen([FEEDTOP, "run", "--emit", "rows", "-"], bufsize=0,
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE)
    process.stdin.write(b"time,temp\n")
    deadline = time.monotonic() + PATIENCE
    for output in (process.stderr, process.stdout):
        while not select.select([output], [], [], 0.02)[0]:
            assert time.monotonic() < deadline
            local = datetime.now(timezone.utc) + timedelta(hours=5, minutes=45)
            process.stdin.write(local.strftime("%F %T.%f,1\n").encode())
    process.stdin.close()
    assert process.stdout.read()
    assert process.stderr.read().count(b"pass --zone +05:45") == 1
    assert process.wait() == 0


def test_several_feeds_are_followed_at_once():
    save(table([(0, "a", 1)]), "pumps.csv")
    save(f'{{"ts": {START}, "host": "h", "temp": 2}}\n', "hosts.jsonl")
    with Follower("--emit", "rows", "pumps.csv", "hosts.jsonl") as follower:
        assert {follower.next()["feed"] for _ in range(2)} == {"pumps", "hosts"}
        append(f'{{"ts": {START + 1}, "host": "h", "temp": 3}}\n', "hosts.jsonl")
        assert follower.temps(1) == [3]
