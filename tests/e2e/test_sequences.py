"""Sequences, against a version that backtracks."""
import random
from collections import namedtuple

import pytest

from driver import Follower, append, configure, feedtop, iso, rows_of, run, save, table

HEADER = "time,card,id,x"
Row = namedtuple("Row", "time card id x")
# Each step as it is written, and as a test of a row and the rows that the steps have so far.
STEPS = {
    "a": ("x < 4", lambda row, got: row.x < 4),
    "b": ("x >= 3 and x < 7", lambda row, got: 3 <= row.x < 7),
    "c": ("x >= 6", lambda row, got: row.x >= 6),
    "up": ("x > a.x", lambda row, got: "a" in got and row.x > got["a"][-1].x),
    "over": ("x > sum(a.x)", lambda row, got: "a" in got and row.x > sum(r.x for r in got["a"])),
}


# A pattern is its text, and a function that yields each (end, rows by step) in order of preference.
def step(name):
    def ways(rows, at, got):
        if at < len(rows) and STEPS[name][1](rows[at], got):
            yield at + 1, {**got, name: got.get(name, ()) + (rows[at],)}
    return name, ways


def skip():
    return "...", lambda rows, at, got: ((end, got) for end in range(at, len(rows) + 1))


def chain(first, *rest):
    if not rest:
        return first
    others = chain(*rest)
    return f"{first[0]} {others[0]}", lambda rows, at, got: (
        way for end, more in first[1](rows, at, got) for way in others[1](rows, end, more))


def either(one, other):
    return f"({one[0]} | {other[0]})", lambda *state: (
        way for part in (one, other) for way in part[1](*state))


def repeat(part, sign):
    least, most = {"+": (1, 99), "*": (0, 99), "?": (0, 1), "{2,3}": (2, 3)}[sign]

    def ways(rows, at, got, count=0):
        for end, more in part[1](rows, at, got) if count < most else ():
            yield from ways(rows, end, more, count + 1)
        if count >= least:
            yield at, got
    return f"({part[0]}){sign}", ways


def random_part(chance, depth=0):
    """It takes at least one row."""
    kind = chance.randrange(5 if depth < 2 else 1)
    if kind < 2:
        return step(chance.choice(list(STEPS)))
    one, other = random_part(chance, depth + 1), random_part(chance, depth + 1)
    return [either(one, other), repeat(one, chance.choice(["+", "{2,3}"])),
            chain(one, repeat(other, chance.choice("*?")))][kind - 2]


def backtrack(pattern, closing, within, rows):
    """(start, last row's time, the last id and count of each step) for one card's rows."""
    start = 0
    while start < len(rows):
        near = [row for row in rows if within is None or row.time <= rows[start].time + within]
        for end, got in pattern[1](near, start, {}):
            if closing == "(?=c)" and not (end < len(near) and near[end].x >= 6):
                continue
            if closing == "not c" and any(row.x >= 6 for row in near[end:]):
                continue
            got = {**got, "c": got.get("c", ()) + (near[end],)} if closing == "(?=c)" else got
            yield (rows[start].card, iso(rows[start].time), iso(rows[end - 1].time),
                   sorted((name, taken[-1].id, len(taken)) for name, taken in got.items()))
            start = end - 1
            break
        start += 1


def matched(sequence, steps=None, source="feed.csv", alerts=None, **keys):
    steps = steps or {name: text for name, (text, _) in STEPS.items()}
    return configure(feeds={"rows": {"source": source, "key": "card"},
                            "found": {"from": "rows", "sequence": sequence, "steps": steps,
                                      **keys}}, **({"alerts": alerts} if alerts else {}))


@pytest.mark.parametrize("seed", range(8))
def test_random_patterns_equal_backtracking(seed):
    chance = random.Random(seed)
    total = 0
    for _ in range(12):
        times = sorted(chance.randrange(150) for _ in range(150))
        rows = [Row(time, f"k{chance.randrange(3)}", i, chance.randrange(10))
                for i, time in enumerate(times)]
        save(table(rows, HEADER))
        pattern = chain(chance.choice([step("a"), repeat(step("a"), "+")]),
                        *([skip()] if chance.random() < 0.3 else []), random_part(chance))
        closing = chance.choice(["", "", "(?=c)", "not c"])
        within = chance.choice([8, 20] + ([] if closing == "not c" else [None]))
        found = rows_of("found", matched(f"{pattern[0]} {closing}",
                                         **({"within": f"{within}s"} if within else {})))
        assert sorted(
            (row["key"], row["values"]["start"], row["time"],
             sorted((name, row["values"][f"{name}.id"], row["values"][f"{name}.count"])
                    for name in STEPS if row["values"].get(f"{name}.count")))
            for row in found) == sorted(
            match for card in ("k0", "k1", "k2") for match in backtrack(
                pattern, closing, within, [row for row in rows if row.card == card])), (
            pattern[0], closing, within)
        total += len(found)
    assert total > 50


def test_figures_over_a_steps_rows():
    save(table([(t, "k", t, x) for t, x in enumerate([1, 3, 2, 9])], HEADER))
    derived = {"total": "sum(a.x)", "usual": "mean(a.x)", "most": "max(a.x)", "spread": "sd(a.x)"}
    [row] = rows_of("found", matched("a+ c", derive=derived))
    assert [row["values"][name] for name in [*derived, "duration", "c.x"]] == [6, 2, 3, 1, 3, 9]


@pytest.mark.parametrize("sequence", ["(a | a a)+ (a*)* c", "a ... a ... a ... a ... c",
                                      "(a?){30} a{30} c", "a+ ... up"])
@pytest.mark.parametrize("within", [{}, {"within": "1d"}])
def test_no_input_makes_matching_blow_up(sequence, within):
    """A matcher that backtracks, or keeps every partial match, would not end."""
    save(table([(t, "k", t, 1) for t in range(20_000)] + [(20_000, "k", 0, 9)], HEADER))
    assert [row["time"] for row in rows_of("found", matched(sequence, **within))] == [iso(20_000)]


def test_a_live_absence_is_an_event_once_within_has_passed():
    save(table([(0, "k1", 1, 1), (0, "k2", 2, 1), (0, "k2", 3, 9)], HEADER))
    config = matched("a not c", within="1s", alerts={"unfinished": {"feed": "found", "when": True}})
    with Follower("-c", config, "--feed", "found", "--emit", "alerts") as follower:
        assert follower.next()["key"] == "k1"
        append(table([(5, "k3", 4, 1)], None))
        assert follower.next()["key"] == "k3"
        assert follower.stop() == []


def test_a_stream_gives_what_a_file_does():
    chance = random.Random(9)
    text = table([(t, f"k{chance.randrange(40)}", t, chance.randrange(10)) for t in range(20_000)],
                 HEADER)
    save(text)
    arguments = ["--feed", "found", "--emit", "rows,windows"]
    recorded = run("-c", matched("a+ c", within="2m", window="1h"), *arguments)
    piped = run("-c", matched("a+ c", source="-", within="2m", window="1h"), *arguments, stdin=text)
    assert len(recorded) > 1000 and sorted(map(str, piped)) == sorted(map(str, recorded))


@pytest.mark.parametrize("sequence, message", [
    ("a+ ovr", 'did you mean "over"'), ("a (b", "expected )"), ("a{3,2}", "write a count as"),
    ("a not c b", "can only close"), ("a not c", "needs within"), ("... a", "cannot begin"),
    ("(a{100}){100}", "more than 4000 parts"), ("(" * 100 + "a" + ")" * 100, "nested"),
])
def test_a_wrong_sequence_is_named(sequence, message):
    save(table([(0, "k", 1, 1)], HEADER))
    assert message in feedtop("run", "-c", matched(sequence), status=2).stderr
