"""Joins, against a version that tries every pair."""
import os
import random
import threading

import pytest

from driver import (Follower, Terminal, append, configure, feedtop, iso, rows_of, run, save, table,
                    until)

HEADER = "time,user,id,x"
WITHIN = 7
CONDITIONS = {None: lambda a, b: True, "b.x > a.x": lambda a, b: b[3] > a[3],
              "b.time >= a.time": lambda a, b: b[0] >= a[0]}


def random_rows(chance, count, first_id, users=5):
    times = sorted(chance.randrange(count * 2) for _ in range(count))
    return [(time, f"u{chance.randrange(users)}", first_id + i, chance.randrange(10))
            for i, time in enumerate(times)]


def every_pair(left, right, by="user", when=None, match="all", result="matched"):
    """(time, left id, right id), in any order."""
    made = []
    for a in left:
        partners = [b for b in right if abs(a[0] - b[0]) <= WITHIN and a is not b
                    and (not by or a[1] == b[1]) and CONDITIONS[when](a, b)
                    and (match != "latest" or b[0] <= a[0])]
        if match != "all":
            partners = sorted(partners, key=lambda b: (abs(a[0] - b[0]), b[0],
                                                       -b[2] if b[0] <= a[0] else b[2]))[:1]
        if result != "unmatched":
            made += [(iso(max(a[0], b[0])), a[2], b[2]) for b in partners]
        if result != "matched" and not partners:
            made.append((iso(a[0] + WITHIN), a[2], 0))
    return sorted(made)


def joined(right="b", sources=("a.csv", "b.csv"), more=None, **keys):
    keys = {"by": "user", **keys}
    return configure(feeds={
        "a": {"source": sources[0], "key": "user"},
        **({"b": {"source": sources[1], "key": "user"}} if right == "b" else {}),
        "both": {"join": {"a": "a", "b": right}, "within": f"{WITHIN}s",
                 **{name: value for name, value in keys.items() if value}}, **(more or {})})


def pairs(rows):
    assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)
    return sorted((row["time"], row["values"]["a.id"], row["values"].get("b.id") or 0)
                  for row in rows)


def two_feeds(seed, counts=(600, 400)):
    chance = random.Random(seed)
    left, right = random_rows(chance, counts[0], 1), random_rows(chance, counts[1], 100_001)
    save(table(left, HEADER), "a.csv")
    save(table(right, HEADER), "b.csv")
    return left, right


@pytest.mark.parametrize("match", ["all", "nearest", "latest"])
@pytest.mark.parametrize("result", ["matched", "unmatched", "all"])
def test_every_kind_equals_trying_every_pair(match, result):
    left, right = two_feeds(f"{match} {result}")
    for by in ("user", None):
        for when in CONDITIONS:
            keys = {"by": by, "when": when, "match": match, "result": result}
            assert pairs(rows_of("both", joined(**keys))) == every_pair(left, right, **keys), keys
            assert pairs(rows_of("both", joined("a", **keys))) == every_pair(left, left, **keys)


def test_the_order_of_the_files_rows_does_not_matter():
    left, right = two_feeds(1)
    random.Random(2).shuffle(right)
    save(table(left[::-1], HEADER), "a.csv")
    save(table(right, HEADER), "b.csv")
    assert pairs(rows_of("both", joined(result="all"))) == every_pair(left, right, result="all")


@pytest.mark.parametrize("slow", [0, 1])
def test_the_result_does_not_depend_on_which_pipe_is_read_faster(slow):
    sides = two_feeds(3, (3000, 3000))
    recorded = pairs(rows_of("both", joined(result="all")))
    assert recorded == every_pair(*sides, result="all")

    def write(side, piece):
        text = table(sides[side], HEADER).encode()
        with open(f"pipe{side}", "wb", buffering=0) as pipe:
            for at in range(0, len(text), piece):
                pipe.write(text[at:at + piece])

    for side in (0, 1):
        os.mkfifo(f"pipe{side}")
        threading.Thread(target=write, args=(side, 7 if side == slow else 1 << 20),
                         daemon=True).start()
    assert pairs(rows_of("both", joined(sources=("pipe0", "pipe1"), result="all"))) == recorded


def test_a_join_can_be_joined():
    left, right = two_feeds(4, (200, 200))
    third = random_rows(random.Random(5), 200, 200_001)
    save(table(third, HEADER), "c.csv")
    config = joined(more={"c": {"source": "c.csv", "key": "user"},
                          "all": {"join": ["both", "c"], "by": "user", "within": "2s"}})
    assert sorted((row["values"]["both.a.id"], row["values"]["both.b.id"], row["values"]["c.id"])
                  for row in rows_of("all", config)) == sorted(
        (a[2], b[2], c[2]) for a in left for b in right
        if a[1] == b[1] and abs(a[0] - b[0]) <= WITHIN
        for c in third if c[1] == a[1] and abs(c[0] - max(a[0], b[0])) <= 2)


def test_columns_of_other_names_and_kinds_are_matched_and_empty_ones_are_not():
    save("time,id,path\n" + f"{iso(0)},7,/a\n{iso(1)},,/b\n{iso(2)},8,/c\n", "a.csv")
    save(f'{{"time":"{iso(1)}","request":"7","ms":5}}\n{{"time":"{iso(2)}","ms":6}}\n', "b.jsonl")
    config = configure(feeds={
        "a": {"source": "a.csv", "key": "none"}, "b": {"source": "b.jsonl", "key": "none"},
        "both": {"join": ["a", "b"], "by": {"id": "request"}, "within": "1m", "result": "all"}})
    assert [(row["values"]["a.path"], row["values"].get("b.ms"))
            for row in rows_of("both", config)] == [("/a", 5), ("/b", None), ("/c", None)]


def test_a_join_has_windows_and_each_of_its_rows_can_be_an_event():
    left, right = two_feeds(6)
    config = configure(
        feeds={"a": {"source": "a.csv", "key": "user"}, "b": {"source": "b.csv"},
               "both": {"join": ["a", "b"], "by": "user", "within": f"{WITHIN}s", "window": "1m"}},
        alerts={"higher": {"feed": "both", "when": "b.x > a.x"}})
    lines = run("-c", config, "--feed", "both")
    windows = [line for line in lines if line["type"] == "window"]
    assert sum(window["rows"] for window in windows) == len(every_pair(left, right))
    assert len({(window["key"], window["start"]) for window in windows}) == len(windows)
    assert [line["state"] for line in lines if line["type"] == "alert"] == [
        "firing"] * len(every_pair(left, right, when="b.x > a.x"))


def test_a_live_request_with_no_answer_comes_out_though_both_feeds_are_idle():
    save(table([(0, "u1", 1, 0)], HEADER), "a.csv")
    save(table([(0, "u1", 2, 0)], HEADER), "b.csv")
    config = configure(feeds={
        "a": {"source": "a.csv", "key": "user"}, "b": {"source": "b.csv", "key": "user"},
        "both": {"join": ["a", "b"], "by": "user", "within": "1s", "result": "all"}})
    with Follower("-c", config, "--feed", "both", "--emit", "rows") as follower:
        assert pairs([follower.next()]) == [(iso(0), 1, 2)]
        append(table([(1, "u2", 3, 0)], None), "a.csv")
        assert pairs([follower.next()]) == [(iso(2), 3, 0)]


def test_a_late_row_still_finds_its_partner():
    left = [(t, "u1", t, 0) for t in range(1, 40)]
    save(table([(2, "u1", 100, 0)], HEADER), "b.csv")
    config = joined(sources=("-", "b.csv"))
    rows = rows_of("both", config, stdin=table(left[3:] + left[:3], HEADER))
    assert pairs(sorted(rows, key=lambda row: row["time"])) == every_pair(left, [(2, "u1", 100, 0)])


def test_new_settings_deliver_no_match_twice():
    save(HEADER + "\n", "a.csv")
    save(HEADER + "\n", "b.csv")
    config = configure(
        feeds={"a": {"source": "a.csv"}, "b": {"source": "b.csv"},
               "both": {"join": ["a", "b"], "by": "user", "within": "1h", "sinks": ["log"]}},
        sinks={"log": {"file": "log.txt", "line": "{a.id} {b.id}"}})

    def adds_match(number):
        append(table([(number, f"u{number}", number, 0)], None), "a.csv")
        append(table([(number, f"u{number}", 100 + number, 0)], None), "b.csv")
        until(lambda: os.path.exists("log.txt") and str(100 + number) in open("log.txt").read())

    with Terminal("-c", config) as terminal:
        terminal.shows("Waiting")
        adds_match(1)
        terminal.press(":window 5m\r", "window: 5m")
        adds_match(2)
    assert open("log.txt").read() == "1 101\n2 102\n"


@pytest.mark.parametrize("keys, message", [
    ({"join": ["a"]}, "two feeds"),
    ({"join": ["a", "c"]}, 'no feed "c"'),
    ({"within": None}, "within"),
    ({"by": "usr"}, 'no column "usr"'),
    ({"when": "a.y > 1"}, 'did you mean "a.x"'),
    ({"match": "closest"}, "nearest"),
    ({"join": ["a", "both"]}, "in a circle"),
])
def test_a_wrong_join_is_named(keys, message):
    two_feeds(7, (20, 20))
    keys = {"join": ["a", "b"], "by": "user", "within": "1s", **keys}
    config = configure(feeds={"a": {"source": "a.csv"}, "b": {"source": "b.csv"},
                              "both": {name: value for name, value in keys.items() if value}})
    assert message in feedtop("run", "-c", config, status=2).stderr


@pytest.mark.large
def test_state_follows_within_and_not_the_input():
    for name in ("a.csv", "b.csv"):
        save("time,user,id\n" + "".join(f"{1_700_000_000 + i},u{i},{i}\n" for i in range(500_000)),
             name)
    config = configure(feeds={
        "a": {"source": "a.csv", "key": "none"}, "b": {"source": "b.csv", "key": "none"},
        "both": {"join": ["a", "b"], "by": "user", "within": "1m"}})
    done = feedtop("run", "-c", config, "--feed", "both", "--emit", "summary", "--memory", "16M")
    assert '"rows":500000' in done.stdout and done.stderr == ""
