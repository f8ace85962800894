"""The classroom."""
import re
import shlex
import statistics
from collections import Counter
from pathlib import Path

import pytest

import lessons
from driver import ROOT, Terminal, feedtop, iso, run, save, shared, table
from lessons import answers_on, events_of, learn

# For each lesson: a line and a place among the numbers of its answers, and the right value.
RIGHT = {
    "alerts": {(0, 0): lessons.firings, (1, 0): lambda e: lessons.firings(e, rows=3, clear=75)},
    "mean": {(0, 0): lessons.variance, (2, 0): lessons.variance},
    "windows": {(0, 0): lambda e: lessons.tumbling_sum(e, 6),
                (0, 1): lambda e: lessons.decayed(e, 4, lambda event: event.amount)},
    "joins": {(0, 0): lambda e: lessons.pairs(e, 5), (1, 0): lambda e: lessons.pairs(e, 5)},
    "reference": {(0, 0): lambda e: sum(lessons.breaches(e)), (0, 1): lambda e: 0},
    "sequences": {(0, 0): lessons.stolen_cards, (1, 0): lessons.stolen_cards},
    "trends": {(0, 0): lambda e: round(lessons.slope(e, 8), 2),
               (1, 0): lambda e: round(lessons.slope(e, 8), 2)},
    "distinct": {(0, 0): lessons.two_to_the_r, (4, 0): lambda e: len({x.user for x in e})},
    "dgim": {(0, 0): lambda e: lessons.dgim(e, 24),
             (1, 0): lambda e: sum(event.failed for event in e[-24:])},
    "moments": {(1, 0): lessons.surprise, (2, 0): lessons.surprise},
    "trending": {(0, 0): lambda e: max(Counter(event.tag for event in e).values()),
                 (1, 0): lambda e: round(max(lessons.scores(e, 10).values()), 2)},
}
NAMES = [*RIGHT, "watermarks"]


@pytest.mark.parametrize("name", RIGHT)
def test_the_answers_are_right(name):
    for seed in (0, 1):
        events = events_of(name, "--seed", seed)
        for steps in (len(events) * share // 5 for share in (2, 3, 4, 5)):
            shown = answers_on(learn(name, "--seed", seed, "--steps", steps))
            assert {place: shown[place[0]][place[1]] for place in RIGHT[name]} == pytest.approx(
                {place: right(events[:steps]) for place, right in RIGHT[name].items()}, rel=1e-3)


def test_more_lateness_means_fewer_revisions_and_the_same_result():
    events, revised = events_of("watermarks"), []
    for lateness in ("0s", "1m", "2m", "4m", "8m"):
        page = learn("watermarks", "--steps", len(events), "--set", f"lateness={lateness}")
        (first,), (last,), (exact,) = answers_on(page)
        assert last == exact
        revised.append(last - first)
    assert revised[0] == lessons.rows_after_their_window(events, 5) > revised[-1] == 0
    assert revised == sorted(revised, reverse=True)


def test_the_estimates_are_within_their_bounds():
    _, (many,), (bitmaps,), (registers,), (exact,) = answers_on(learn("distinct", "--steps", 3000))
    assert exact / 3 < many < exact * 3
    assert (bitmaps, registers) == pytest.approx((exact, exact), rel=0.2)
    page = learn("moments", "--steps", 70)
    terms = [int(line[-14:-1].replace(",", "")) for line in page.splitlines()[4:12]]
    assert answers_on(page)[0] == [round(statistics.mean(terms))]


def test_the_facts_that_lectures_get_wrong():
    assert re.search(r"33 in binary [0 ]+10 0001 .*\n.* 0 zeros", learn("distinct", "--steps", 1))
    assert re.search(r"16 in binary [0 ]+1 0000 .*\n.*\^{4} 4 zeros",
                     learn("distinct", "--steps", 3))


def test_a_seed_gives_the_same_page_every_time():
    pages = [learn("dgim", "--seed", seed, "--steps", 40, "--snapshot") for seed in (1, 1, 2)]
    assert pages[0] == pages[1] != pages[2]
    assert len(pages[0].splitlines()) == 24 and max(map(len, pages[0].splitlines())) == 80
    assert feedtop("learn", "dgim", LANG="C").stdout.isascii()
    assert "The same on a real feed" in learn("dgim")


@pytest.mark.parametrize("name", NAMES)
def test_its_config_runs_on_its_events(name):
    save(learn(name, "--raw"), "events.csv")
    summaries = run("-c", save(learn(name, "--show-config"), "lesson.yaml"), "--emit", "summary")
    rows = {summary["feed"]: summary["rows"] for summary in summaries}
    events = events_of(name)
    assert summaries[0]["rows"] == len(events)
    alerts = Counter(alert["rule"] for alert in run("-c", "lesson.yaml", "--emit", "alerts")
                     if alert["state"] == "firing")
    if name == "alerts":
        assert alerts == {"plain": lessons.firings(events), "steady": 1, "missing": 1}
    elif name == "sequences":
        assert rows["fraud"] == lessons.stolen_cards(events)
    elif name == "reference":
        assert alerts["breach"] == sum(lessons.breaches(events))


def exercises():
    lines = (ROOT / "docs/teaching.md").read_text().split("## Exercises")[1].splitlines()
    return [re.match(r"\| (\d+) \| `feedtop learn (.*?)` \| .* \| (\d[\d,.]*\d|\d)", line).groups()
            for line in lines if re.match(r"\| \d", line)]


SOLUTIONS = [
    ((1, 0), lambda e: lessons.firings(e, rows=3)),
    ((0, 0), lessons.variance),
    ((0, 0), lambda e: lessons.tumbling_sum(e, 10)),
    ((0, 0), lambda e: sum(x.time // 5 < e[-1].time // 5 for x in e)
     - lessons.rows_after_their_window(e, 5)),
    ((0, 0), lambda e: lessons.pairs(e, 2)),
    ((0, 1), lambda e: sum(map(bool.__ne__, lessons.breaches(e), lessons.breaches(e, False)))),
    ((0, 0), lambda e: lessons.stolen_cards(e, tries=3)),
    ((0, 0), lambda e: round(lessons.slope(e, 6), 2)),
    ((0, 0), lessons.two_to_the_r),
    ((0, 0), lambda e: lessons.dgim(e, 12)),
    ((2, 0), lessons.surprise),
    ((1, 0), lambda e: round(max(lessons.scores(e, 2).values()), 2)),
]


def test_the_exercises_have_the_right_answers():
    assert len(exercises()) == len(SOLUTIONS)
    for (number, command, answer), ((line, place), solve) in zip(exercises(), SOLUTIONS):
        arguments = shlex.split(command)
        steps = int(arguments[arguments.index("--steps") + 1])
        assert (solve(events_of(*arguments)[:steps]), answers_on(learn(*arguments))[line][place]
                ) == pytest.approx((float(answer.replace(",", "")),) * 2, rel=1e-3), number


def own_feed():
    return save(table([(60 * (t // 2), f"d{t % 2}", -200 if t == 4 else t % 11, "xyy"[t % 3])
                       for t in range(60)], "time,device,CO(GT),word"))


def test_a_lesson_runs_on_one_device_of_a_students_feed():
    arguments = ["mean", own_feed(), "--column", "CO(GT)", "--missing", "-200"]
    values = [t % 11 for t in range(0, 60, 2) if t != 4]
    page = learn(*arguments, "--steps", 30)
    assert "CO(GT) of d0" in page
    assert answers_on(page)[0] == pytest.approx(
        [statistics.variance(values), statistics.mean(values)], rel=1e-3)
    rows = run("-c", save(learn(*arguments, "--show-config"), "own.yaml"), "--emit", "rows")
    assert rows[-2]["values"]["running_mean"] == pytest.approx(statistics.mean(values))


@pytest.mark.parametrize("name", NAMES)
def test_every_lesson_takes_a_students_feed(name):
    arguments = [name, own_feed(), "--missing", "-200"]
    page = learn(*arguments)
    assert re.search(r"step (30 of 30|60 of 60)", page) and 'source: "feed.csv"' in page
    save(f"device,since,limit\nd0,{iso(0)},5\n", "limits.csv")
    config = save(learn(*arguments, "--show-config"), "own.yaml")
    assert all(summary["rows"] > 0 or summary["feed"] == "fraud"
               for summary in run("-c", config, "--emit", "summary"))


@pytest.mark.parametrize("name, keys", [
    ("windows", "l."), ("windows", "gls."), ("trends", "l."), ("trends", "gls."),
    ("sequences", "ebo 2\rebo 500 -5m\r"), ("joins", "gl.."), ("watermarks", "g......"),
])
def test_the_answer_stays_exact_after_a_late_row_or_a_gap(name, keys):
    with Terminal("learn", name, "--steps", "12", size=(80, 24)) as terminal:
        terminal.press(keys, f"step {12 + len(re.sub('e.*?' + chr(13), 'e', keys))} of")
        terminal.until(lambda: len(shown := answers_on(terminal.text())) > 1
                       and shown[-2][:2] == shown[-1][:2])


def test_a_long_feed_is_cut_and_that_is_said():
    page = learn("distinct", save(table([(t, f"u{t}") for t in range(12000)], "time,who")),
                 "--steps", 10000)
    assert "the first 10,000" in page and answers_on(page)[-1] == [10000]


def test_the_air_quality_file():
    path = Path(shared("data/airquality/AirQualityUCI.csv"))
    values = [float(cells[2].replace(",", ".")) for line in path.read_text().splitlines()[1:]
              if (cells := line.split(";"))[0]]
    page = learn("mean", path, "--column", "CO(GT)", "--missing", "-200", "--steps", len(values))
    assert answers_on(page)[0][0] == pytest.approx(
        statistics.variance(value for value in values if value != -200), rel=1e-3)


@pytest.mark.parametrize("arguments, message", [
    (["means"], 'did you mean "mean"'), (["--raw"], "name a lesson"),
    (["dgim", "--set", "bucket=3"], 'did you mean "buckets"'),
    (["dgim", "--set", "window=7"], "one of 12, 16, 24, 32"),
    (["mean", "--column", "x"], "need a source"), (["windows", "--window", "5m"], "--set"),
    (["mean", "feed.csv", "--column", "CO"], "CO(GT)"),
    (["mean", "feed.csv", "--column", "word"], "a column with numbers"),
])
def test_mistakes_are_named(arguments, message):
    own_feed()
    assert message in feedtop("learn", *arguments, status=2).stderr


def test_a_class_from_the_menu_to_the_config():
    with Terminal("learn", size=(80, 24)) as terminal:
        terminal.shows(*NAMES)
        terminal.press("j\r", "Welford", "step 0 of 30")
        terminal.press("e10\re20\re60\r", "step 3 of 33", "variance 700")
        terminal.press("eten\r", "That is no event here")
        terminal.press(",", "variance 50")
        terminal.press("j", "[offset 100000000]")
        terminal.press("r", "step 0 of 30")
        terminal.press("+++++ ", "step 30 of 30")
        terminal.press(".", "running_variance: var(reading)")
        terminal.press("nn.........l", "after its window has closed")
        terminal.press("?", "inject a gap")
        terminal.press("q")
        terminal.ends(0)


def test_a_piped_feed_keeps_its_order_of_arrival():
    rows = table([(60 * t, 1) for t in (0, 1, 5, 6, 2, 7)], "time,amount")
    page = learn("watermarks", "-", "--set", "lateness=0s", "--steps", 5, stdin=rows)
    assert f"The row of {iso(120)[11:16]} comes after its window has closed" in page
