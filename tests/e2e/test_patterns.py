"""History followed by a live source, the demos, the cookbook, and the shared examples."""
import os
import re
import statistics
import threading

import pytest

from driver import (ROOT, Follower, Terminal, append, configure, feedtop, rows_of, run, save,
                    shared, table)


def readings(first, end):
    return [(t // 2, key, t) for t in range(first, end) for key in "ab"]


def in_turn(*sources):
    return configure(feeds={"pumps": {"source": list(sources), "derive": {"rows": "count(true)"}}})


def assert_each_once(rows, end):
    assert [(row["key"], row["values"]["temp"], row["values"]["rows"]) for row in rows] == [
        (key, t, t + 1) for t in range(end) for key in "ab"]


@pytest.mark.parametrize("first_live", [0, 60, 100, 101])
def test_the_live_source_goes_on_where_the_history_ends(first_live):
    """The history ends between two rows of one second."""
    save(table(readings(0, 101)), "history.csv")
    live = table(readings(first_live, 200))
    assert_each_once(rows_of("pumps", in_turn("history.csv", "-"), stdin=live), 200)
    *_, summary = run("-c", in_turn("history.csv", "-"), "--emit", "summary", stdin=live)
    assert summary["filtered"] == 2 * (101 - first_live)


def test_a_followed_file_goes_on_where_the_history_ends():
    save(table(readings(0, 100)), "history.csv")
    save(table(readings(50, 150)))
    with Follower("-c", in_turn("history.csv", "feed.csv"), "--emit", "rows") as follower:
        rows = [follower.next() for _ in range(300)]
        append(table(readings(150, 160), None))
        assert_each_once(rows + [follower.next() for _ in range(20)], 160)


def test_live_rows_wait_for_a_slow_history():
    os.mkfifo("history")
    threading.Thread(target=save, args=(table(readings(0, 5000)), "history"), daemon=True).start()
    assert_each_once(rows_of("pumps", in_turn("history", "-"), stdin=table(readings(4000, 6000))),
                     6000)


# What each demo's comments promise, as its rules and the devices for which they fire.
STORIES = {
    "preprocessing": {}, "thresholds": {"overheating": {"pump-07"}},
    "counting": {"failing": {"web-3"}}, "joining": {}, "correlation": {"lost": {"web-3"}},
    "databases": {"large": {"retail"}}, "sequences": {},
    "tracking": {"strayed": {"van-2"}, "stalled": {"van-4"}, "speeding": {"van-5"}},
    "trends": {"filling": {"db-5"}}, "batch-and-live": {"surge": {"meter-4"}},
    "detail": {"overheating": {"pump-07"}}, "model": {"at_risk": {"pump-07"}},
    "control": {"getting_cold": {None}}, "fleet": {"overheating": {"pump-07"}},
}


def test_the_demos_are_listed():
    assert {line.split()[0] for line in feedtop("demo", "list").stdout.splitlines()} == {*STORIES}


@pytest.mark.parametrize("name", STORIES)
def test_a_demo_tells_its_story_and_its_config_can_be_reused(name):
    printed = feedtop("demo", name, "--emit", "alerts,summary").stdout
    config = save(feedtop("demo", name, "--show-config").stdout, "demo.yaml")
    lines = run("-c", config, "--emit", "alerts,summary", "--dry-run")
    assert len(lines) == len(printed.splitlines())
    assert all(line["rows"] > 0 == line["rejected"] for line in lines if line["type"] == "summary")
    for rule, keys in STORIES[name].items():
        assert {line["key"] for line in lines if line.get("rule") == rule} == keys
    checked = save(feedtop("check", "-c", config).stdout, "checked.yaml")
    assert sorted(map(str, run("-c", checked, "--emit", "alerts,summary", "--dry-run"))) == sorted(
        map(str, lines))
    with Terminal("demo", name, size=(80, 24)) as terminal:
        terminal.shows("Alerts")
        terminal.press("q")
        terminal.ends(0)


def test_the_demos_room_really_follows_its_heater():
    def last_temp(*arguments):
        return rows_of("room", config, *arguments)[-1]["values"]["temp"]

    config = save(feedtop("demo", "control", "--show-config").stdout, "demo.yaml")
    assert last_temp() == pytest.approx(21, abs=0.3)
    assert last_temp("--derive", "power=0", "--derive", "ahead=temp") < 18


def test_each_recipe_of_the_cookbook_gives_what_it_shows():
    """A recipe is its files, as blocks under their names, and then a command with its output."""
    blocks = re.findall(r"(?:`([\w.-]+)`:\n\n)?```\w*\n(.*?)```",
                        (ROOT / "docs/patterns.md").read_text(), re.DOTALL)
    commands = 0
    for name, text in blocks:
        if name:
            save(text, name)
            continue
        command, output = text.split("\n", 1)
        assert command.startswith("$ feedtop ")
        assert feedtop(*command.split()[2:]).stdout == output, command
        commands += 1
    assert commands >= 10


def example(name, feed):
    return [{**row["values"], "time": row["time"]}
            for row in rows_of(feed, shared(f"examples/{name}.yaml"))]


def firings(name, rule):
    alerts = run("-c", shared(f"examples/{name}.yaml"), "--emit", "alerts")
    return [line["time"] for line in alerts if (line["rule"], line["state"]) == (rule, "firing")]


def test_the_ads_example():
    clicked = example("ads", "clicked")
    assert len(clicked) == 30 and len(example("ads", "ignored")) == 486
    assert [row["delay"] for row in clicked if str(row["userId"]) == "35"] == pytest.approx(
        [346.357456])
    assert statistics.mean(row["delay"] for row in clicked) == pytest.approx(368.031482)


def test_the_logons_example():
    assert [(row["Location"], row["who"]) for row in example("logons", "logons")] == [
        ("Seattle", "ops-1"), ("Portland", "ops-2"), ("Seattle", "ops-1"), ("Tacoma", "ops-2"),
        ("Unknown", "Unknown")]
    assert [time[11:19] for time in firings("logons", "stranger")] == ["00:00:07"]


def test_the_cards_and_possession_examples():
    assert [(row["card"], row["time"][11:16], row["small.count"], row["large.amount"])
            for row in example("cards", "tested")] == [("A", "10:03", 2, 1800)]
    assert [(row["card"], row["time"][11:16]) for row in example("cards", "loose")] == [
        ("A", "10:03"), ("B", "10:04")]
    assert [(int(row["first.player"]), row["held"])
            for row in example("possession", "possession")] == [(7, 5), (9, 4), (4, 7)]


def test_the_buses_and_iris_examples():
    assert (len(firings("buses", "speeding")), len(firings("buses", "downtown"))) == (2, 13)
    answers = open(shared("data/pmml/rattle/csv/RandomForestIris.csv")).read().splitlines()[1:]
    assert [(row["guess"], row["p"]) for row in example("iris", "flowers")] == [
        (cells[1], pytest.approx(float(cells[-1]))) for cells in (a.split(",") for a in answers)]
