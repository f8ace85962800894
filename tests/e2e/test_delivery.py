"""Sinks, and who is told of what. Mail and Alertmanager are in tests/services."""
import csv
import json
import os
import sqlite3
import sys
from pathlib import Path

import pytest

from driver import START, Follower, Terminal, append, feedtop, iso, run, save, table, until
from servers import Receiver, free_port

HOSTILE = "=1+1'); drop table rows;-- <!channel> & $(touch pwned) \"\x1b[2J"
QUOTED = '"' + HOSTILE.replace('"', '""') + '"'
# a fires and resolves, and b is still firing at the end.
HISTORY = [(0, "a", 9), (1, "b", 9), (2, "a", 1)]


def config(sinks, rows=None, feed="", rule=""):
    """The rule notifies every sink, unless the feed's rows go there."""
    if rows is not None:
        save(table(rows))
    names = "[" + ", ".join(sinks) + "]"
    return save(f"feeds:\n  pumps: {{source: feed.csv, key: device, {feed}}}\n"
                f"alerts:\n  hot: {{when: temp > 8, notify: {'none' if feed else names}, {rule}}}\n"
                "sinks:\n" + "".join(f"  {name}: {{{keys}}}\n" for name, keys in sinks.items()),
                "config.yaml")


def lines(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def test_files_are_appended_to_and_their_folders_made():
    path = config({"c": "file: out/deep/rows.csv", "j": "file: rows.jsonl",
                   "t": "file: rows.log, line: '{time:%T}, {key} {temp:.1f}'"},
                  [(0, QUOTED, 1), (1, '"b\nc"', -200)], "missing: [-200], sinks: [c, j, t]")
    save("kept, with no newline", "rows.log")
    printed = run("--emit", "rows", "-c", path)
    feedtop("run", "-c", path, "--derive", "twice=2 * temp")
    feedtop("run", "-c", path)
    feedtop("run", "-c", path)
    with open("out/deep/rows.csv", newline="") as file:
        cells = list(csv.reader(file))
    assert [i for i, row in enumerate(cells) if row[0] == "time"] == [0, 3, 6] and len(cells) == 11
    assert cells[1:3] == [[iso(0), "'" + HOSTILE.replace("\x1b", "\\x1b"), "1"],
                          [iso(1), "b\nc", ""]]
    assert [json.loads(line) for line in lines("rows.jsonl")[:2]] == printed
    assert lines("rows.log")[0:3:2] == ["kept, with no newline", "22:00:01, b\\nc -200"]


def test_a_restart_delivers_nothing_twice():
    rows = [(t, "a", t) for t in range(100_000)]
    rows.insert(70_001, rows.pop(5))
    feedtop("run", "-c", config({"log": "file: rows.txt, line: '{temp}'"}, rows, "sinks: [log]"))
    assert lines("rows.txt") == [str(t) for t in range(100_000)]


def test_sqlite_binds_values_and_gains_columns():
    save(json.dumps({"ts": START, "device": "007", "temp": 9, "Temp": 0.5, HOSTILE: HOSTILE}))
    path = config({"db": "sqlite: out/a.db"}, feed="sinks: [db]")
    feedtop("run", "-c", path)
    feedtop("run", "-c", path, "--derive", "hot=temp > 8")
    feedtop("run", "-c", config({"db": "sqlite: out/a.db"}))
    database = sqlite3.connect("out/a.db")
    rows = database.execute("select * from pumps")
    assert [column[0] for column in rows.description] == [
        "time", "device", "temp", "Temp_2", HOSTILE, "hot"]
    assert rows.fetchall() == [(iso(0), "007", 9, 0.5, HOSTILE, hot) for hot in (None, 1)]
    assert database.execute("select * from alerts").fetchall() == [
        (iso(0), "pumps", "hot", "007", "firing", "warning", "temp 9 > 8", '{"temp":9}')]


def recorder(script=""):
    os.mkdir("bin")
    save(f"#!{sys.executable}\nimport json, os, sys\n{script}\n"
         "print(json.dumps([sys.argv[1:], json.load(sys.stdin)]), file=open('calls', 'a'))\n",
         "bin/record")
    os.chmod("bin/record", 0o755)


def test_exec_has_no_shell_and_is_tried_again():
    recorder("if not os.path.exists('tried'): open('tried', 'w'); sys.exit(1)")
    feedtop("run", "-c", config({"e": "exec: [bin/record, '{key}', 'at {temp}']"},
                                [(0, QUOTED, 9)]))
    [(arguments, alert)] = map(json.loads, lines("calls"))
    assert (arguments, alert["state"]) == ([HOSTILE, "at 9"], "firing")
    assert not Path("pwned").exists()


@pytest.mark.parametrize("arguments, sent", [
    ("'{key}', '{temp}'", [["-", "-1"]]),
    ("--, '{key}'", [["--", "--force"], ["--", "-"]]),
    ("'--key={key}'", [["--key=--force"], ["--key=-"]]),
])
def test_text_from_a_feed_is_never_an_option(arguments, sent):
    recorder()
    path = config({"e": f"exec: [bin/record, {arguments}]"}, [(0, "--force", 1), (1, "-", -1)],
                  "sinks: [e]")
    errors = feedtop("run", "-c", path, status=2 - len(sent)).stderr
    assert [json.loads(line)[0] for line in lines("calls")] == sent
    assert ("for an option" in errors) == (len(sent) == 1)


def test_text_from_a_feed_is_never_a_shells_script():
    path = config({"e": "exec: [/bin/sh, -ec, 'echo {key}']"}, [(0, QUOTED, 9)])
    assert "pass it as an argument" in feedtop("run", "-c", path, status=2).stderr
    feedtop("run", "-c", config({"e": """exec: [sh, -c, 'echo "$1" >said', sh, '{key}']"""}))
    assert lines("said") == [HOSTILE]


def test_a_row_that_sqlite_refuses_costs_only_itself():
    database = sqlite3.connect("a.db")
    database.execute("create table pumps (time, device, temp check (temp != 500))")
    path = config({"db": "sqlite: a.db"}, [(t, "a", t) for t in range(1000)], "sinks: [db]")
    assert "1 message was not delivered" in feedtop("run", "-c", path, status=1).stderr
    assert database.execute("select count(*) from pumps").fetchone() == (999,)


def test_an_incident_that_is_too_large_is_sent_in_parts():
    with Receiver(413, 413) as receiver:
        rows = [(0, f"p{i}", 9) for i in range(100)]
        feedtop("run", "-c", config({"hook": f"webhook: '{receiver.url}'"}, rows))
    assert [body["count"] for body in receiver.bodies] == [25, 25, 50]
    assert [alert["key"] for body in receiver.bodies for alert in body["alerts"]] == [
        key for _, key, _ in rows]


def test_latest_sends_each_keys_newest_row():
    recorder()
    path = config({"e": "exec: [bin/record, '{key}', '{temp}'], latest: 1h"},
                  [(t, device, t) for t in range(500) for device in "ab"], "sinks: [e]")
    feedtop("run", "-c", path)
    calls = [json.loads(line)[0] for line in lines("calls")]
    assert len(calls) <= 4 and dict(calls) == {"a": "499", "b": "499"}


def test_a_webhook_is_retried_in_order_and_takes_only_its_states():
    with Receiver(500, 429) as all_states, Receiver() as firing:
        path = config({"a": f"webhook: '{all_states.url}', headers: {{X-Token: '${{TOKEN}}'}}",
                       "f": f"webhook: '{firing.url}', states: [firing]"}, HISTORY)
        printed = feedtop("run", "--emit", "alerts", "-c", path, TOKEN="hunter2").stdout
    assert all_states.bodies == [json.loads(line) for line in printed.splitlines()]
    assert all_states.requests[0][1]["X-Token"] == "hunter2"
    assert firing.changes() == [("a", "firing"), ("b", "firing")]


def test_a_storm_is_one_message_and_text_stays_text_in_slack():
    rows = [(i // 20, QUOTED if i == 0 else f"p{i}", 9) for i in range(500)] + [(900, "late", 9)]
    with Receiver() as hook, Receiver() as slack:
        feedtop("run", "-c", config({"h": f"webhook: '{hook.url}'", "s": f"slack: '{slack.url}'",
                                     "log": "file: alerts.csv"}, rows))
    assert [(body.get("count"), len(body.get("alerts", []))) for body in hook.bodies] == [
        (500, 500), (None, 0)]
    storm, single = [body["text"] for body in slack.bodies]
    assert storm.startswith("500 devices") and "&lt;!channel&gt; &amp; " in storm
    assert "<" not in storm and single == "[warning] hot firing: late: temp 9 &gt; 8"
    assert len(lines("alerts.csv")) == 1 + 501


def test_what_is_refused_is_reported_with_no_secret():
    with Receiver(404) as receiver:
        path = config({"hook": f"webhook: '{receiver.url}/${{TOKEN}}'"}, HISTORY)
        done = feedtop("run", "-c", path, status=1, TOKEN="hunter2")
    assert "sink hook: 1 message was not delivered: the server answered 404" in done.stderr
    assert len(receiver.bodies) == 2 and done.stdout.count('"window"') == 2
    checked = feedtop("check", "-c", path, TOKEN="hunter2").stdout
    assert "/${TOKEN}" in checked and "hunter2" not in checked + done.stderr


def test_check_prints_no_password_that_was_written_out():
    path = config({"mail": "smtp: 'smtp://localhost', from: a@b.example, to: c@d.example, "
                           "user: me, password: hunter2",
                   "hook": "webhook: 'https://localhost/api/hunter2-0123456789'",
                   "chat": "slack: 'https://localhost/services/hunter2'"}, HISTORY)
    done = feedtop("check", "-c", path)
    assert "${MAIL_PASSWORD}" in done.stdout and "hunter2" not in done.stdout + done.stderr


def test_check_notify_tests_each_sink():
    with Receiver() as receiver:
        path = config({"up": f"webhook: '{receiver.url}'", "log": "file: log.jsonl",
                       "down": f"webhook: 'http://127.0.0.1:{free_port()}'"}, HISTORY)
        done = feedtop("check", "--notify", "-c", path, status=1)
    assert [body["rule"] for body in receiver.bodies] == ["test"] and len(lines("log.jsonl")) == 1
    assert "sink down: Failed to connect" in done.stderr and "1 of 3 sinks" in done.stderr


@pytest.mark.parametrize("arguments, posts, logged", [
    (["run"], 3, 3),
    (["run", "--emit", "summary"], 3, 3),
    ([], 0, 0),
    (["check"], 0, 0),
    (["--snapshot"], 0, 0),
    (["run", "--dry-run"], 0, 0),
    (["run", "--replay", "1000x"], 0, 3),
    (["run", "feed.csv"], 0, 3),
    (["run", "feed.csv", "--deliver"], 3, 3),
    (["run", "--replay", "1000x", "--deliver"], 3, 3),
    (["run", "-"], 3, 3),
    (["-"], 3, 3),
], ids=str)
def test_recorded_data_pages_no_one(arguments, posts, logged):
    with Receiver() as receiver:
        path = config({"pager": f"webhook: '{receiver.url}'", "log": "file: log.jsonl"}, HISTORY)
        done = feedtop(*arguments, "-c", path, stdin=table(HISTORY))
    assert (len(receiver.requests), len(lines("log.jsonl"))) == (posts, logged)
    assert ("--deliver serves them all" in done.stderr) == (posts < logged)


def test_following_delivers_what_is_still_firing_and_then_live_rows():
    with Receiver() as receiver:
        path = config({"pager": f"webhook: '{receiver.url}'"}, HISTORY)
        with Follower("-c", path) as follower:
            until(lambda: receiver.bodies)
            append(table([(3, "b", 1)], None))
            until(lambda: len(receiver.bodies) == 2)
            follower.stop()
    assert receiver.changes() == [("b", "firing"), ("b", "resolved")]


def test_the_dashboard_waits_for_a_live_row_and_a_mute_holds_delivery_back():
    with Receiver() as receiver:
        path = config({"pager": f"webhook: '{receiver.url}'"}, HISTORY)
        with Terminal("-c", path) as terminal:
            terminal.shows("1 firing")
            terminal.press("q")
            terminal.ends(0)
        assert receiver.requests == []
        with Terminal("-c", path) as terminal:
            terminal.press("3", "1 firing", "1 past")
            terminal.press("jm", "1 muted")
            append(table([(3, "a", 9), (4, "c", 9)], None))
            terminal.until(lambda: len(receiver.bodies) == 2)
            assert sorted(receiver.changes()) == [("b", "firing"), ("c", "firing")]
            terminal.press("m")
            terminal.until(lambda: len(receiver.bodies) == 3)
            terminal.press("8", "pager (webhook): 3 delivered, 0 waiting")
    assert receiver.changes()[2] == ("a", "firing")


def test_a_sink_that_is_down_is_shown_and_catches_up():
    port = free_port()
    with Terminal("-c", config({"pager": f"webhook: 'http://127.0.0.1:{port}'"}, [])) as terminal:
        terminal.shows("Waiting")
        append(table(HISTORY, None))
        terminal.shows("sink pager is failing, with 3 waiting")
        with Receiver(port=port) as receiver:
            terminal.until(lambda: len(receiver.bodies) == 3 and "failing" not in terminal.text())
    assert receiver.changes() == [("a", "firing"), ("b", "firing"), ("a", "resolved")]


def test_a_sink_that_hangs_holds_up_neither_the_feed_nor_the_exit():
    with Receiver() as receiver:
        receiver.gate.clear()
        with Follower("--emit", "alerts", "-c", config(
                {"pager": f"webhook: '{receiver.url}'"}, [(0, "a", 9)])) as follower:
            until(lambda: receiver.requests)
            append(table([(1, "a", 1)], None))
            assert [follower.next()["state"] for _ in range(2)] == ["firing", "resolved"]
            follower.stop(status=1)


def test_a_watch_reaches_a_sink_only_when_routed():
    save(table([(t, device, 1) for t in range(60) for device in "abc" if device != "c" or t < 20]))
    text = "feeds:\n  p: {source: feed.csv}\nsinks:\n  log: {file: log.txt, line: '{rule} {key}'}\n"
    feedtop("run", "-c", save(text, "config.yaml"))
    assert lines("log.txt") == []
    feedtop("run", "-c", save(text + "alerts:\n  silent: {notify: [log]}\n", "config.yaml"))
    assert lines("log.txt") == ["silent c"]


@pytest.mark.parametrize("sinks, message", [
    ({"s": "line: x"}, "needs one of file"),
    ({"s": "file: a, to: b"}, 'file takes no "to"'),
    ({"s": "file: a, line: '{tmp}'"}, 'no column "tmp"; did you mean "temp"'),
    ({"s": "webhook: 'file:///etc/passwd'"}, "expected an address such as https://"),
    ({"s": "exec: ['{key}']"}, "a fixed program"),
    ({"s": "smtp: 'smtp://localhost', from: a@b.example"}, "needs from and to"),
    ({"s": 'smtp: "smtp://localhost", from: a@b.example, to: "c@d.example\\r\\nDATA"'},
     "one mail address"),
    ({"s": "file: a, states: [fired]"}, "is not a state"),
])
def test_mistakes_in_sinks(sinks, message):
    assert message in feedtop("run", "-c", config(sinks, HISTORY), status=2).stderr
