"""The life cycle of an alert, in event time and on the screen."""
import random

import pytest

from driver import Follower, Terminal, feedtop, iso, run, save, table


def config(rule):
    return save(f"feeds:\n  pumps: {{source: feed.csv, key: device, watches: none}}\n"
                f"alerts:\n  rule: {{{rule}}}\n", "config.yaml")


def changes(rows, rule, live=False):
    save(table(rows))
    lines = run("--emit", "alerts", "-c", config(rule), *["-"] * live, stdin=table(rows) * live)
    return [(line["key"], line["state"], line["time"]) for line in lines]


def series(*temps, gap=10):
    return [(gap * i, "a", temp) for i, temp in enumerate(temps)]


def test_for_rows_and_clear():
    rows = series(9, 9, 1, 9, "", 9, 9, 6, "", 4, 9)
    assert changes(rows, "when: temp > 8, for: 3 rows, clear: temp < 5") == [
        ("a", "firing", iso(60)), ("a", "resolved", iso(90))]


def test_for_fires_on_the_clock_between_rows_and_with_the_last_values():
    rows = series(9, 9, 1, 9, 10, 11, 12, 1)
    assert changes(rows, 'when: temp > 8, for: 25s, message: "{key} {temp:.1f} {time:%M:%S}"') == [
        ("a", "firing", iso(55)), ("a", "resolved", iso(70))]
    firing = run("--emit", "alerts", "-c", "config.yaml")[0]
    assert (firing["message"], firing["values"]) == ("a 11.0 00:55", {"temp": 11})


def test_a_firing_device_that_sends_missing_values_stays_firing():
    assert changes(series(9, "", "", ""), "when: temp > 8") == [("a", "firing", iso(0))]
    assert changes(series(9, *[""] * 20), "when: 'mean(temp, 30s) > 8'") == [
        ("a", "firing", iso(0))]


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("has_company", [False, True])
def test_an_outage_fires_a_count_and_start_up_does_not(has_company, live):
    rows = [(t, device, 1) for t in range(0, 3000, 10) for device in "ab"[:1 + has_company]
            if device == "b" or not 1000 < t < 2000]
    # The tenth newest row, at 910, leaves at 1210. The tenth after the outage comes at 2090.
    assert changes(rows, "when: 'count(true, 5m) < 10', for: 5m", live) == [
        ("a", "firing", iso(1510)), ("a", "resolved", iso(2090))]


def test_one_wrong_date_is_no_outage():
    rows = [(t, "a", 1) for t in [*range(100), 40 * 365 * 86400, *range(100, 200)]]
    assert changes(rows, "when: 'count(true, 20s) < 5', for: 10s", live=True) == []


@pytest.mark.parametrize("seed", range(4))
def test_for_equals_a_second_by_second_simulation(seed):
    rng, hold = random.Random(seed), [3, 7, 20, 45][seed]
    rows = [(t, device, rng.choice([1, 9, 9, 9, 9, 9])) for t in range(4000) for device in "abcd"
            if rng.random() < (1 if device == "a" else 0.15)]
    by_time, expected = {(t, device): temp for t, device, temp in rows}, []
    for device in "abcd":
        temp, since, is_firing = 0, None, False
        for t in range(4000 - 1):
            temp = by_time.get((t, device), temp)
            since = None if temp < 5 else t if since is None else since
            if is_firing != (since is not None and t - since >= hold):
                is_firing = not is_firing
                expected.append((device, "firing" if is_firing else "resolved", iso(t)))
    actual = [change for change in changes(rows, f"when: temp > 5, for: {hold}s")
              if change[2] < iso(3999)]
    assert len(expected) > 20 and sorted(actual, key=lambda change: change[0]) == expected


def test_rules_run_on_while_a_live_source_is_idle():
    save(table([(0, "a", 9)]))
    path = config("when: 'max(temp, 2s) > 8 and count(true, 2s) > 0', for: 500ms")
    with Follower("--emit", "alerts", "-c", path) as follower:
        assert [follower.next()["time"] for _ in range(2)] == [iso(0)[:-1] + ".500Z", iso(2)]


def test_fail_on_sees_a_derived_feed():
    save(table(series(1, 9)))
    path = save("feeds:\n  a: {source: feed.csv}\n  b: {from: a.windows}\n"
                "alerts:\n  hot: {feed: b, when: temp.max > 8}\n", "config.yaml")
    feedtop("run", "-c", path, "--fail-on", "warning", status=3)
    feedtop("run", "-c", path, "--fail-on", "critical")


def test_a_storm_is_one_line_that_can_be_acknowledged_muted_and_opened():
    save(table([(t, f"pump-{i}", 9 if t + i % 3 > 5 else 1) for t in range(9) for i in range(500)]))
    with Terminal("-c", config("when: temp > 8")) as terminal:
        terminal.press("3", "500 firing", "500 devices  temp 9 > 8  (pump-0, pump-3,")
        assert terminal.text().count("temp 9 > 8") == 1
        terminal.press("a", "500 devices  acknowledged")
        terminal.press("m", "500 devices  muted", "1 muted")
        terminal.press("m/pump-499\n", "pump-499  acknowledged")
        terminal.press("a", "pump-499  temp 9 > 8")
        terminal.press("q")
        terminal.ends(0)


def test_the_screen_shows_what_is_pending():
    save(table(series(1, 9, 9)))
    assert "pending  temp > 8, if it lasts 5m  so far 10s" in feedtop(
        "--snapshot", "-c", config("when: temp > 8, for: 5m")).stdout


def test_words_trend_for_the_feed_and_for_a_device():
    path = save(table([(i, "ab"[i % 2], f"The {('pump', 'valve')[i % 2]} {i} is running as it must"
                        + " #Flood!" * (i > 1900 and i % 2)) for i in range(2000)],
                      "time,host,message"))
    with Terminal(path) as terminal:
        terminal.shows("words in message", "#flood", "pump", "valve")
        terminal.press("T", "words in message of a")
        assert "#flood " not in terminal.text()
        terminal.press("j", "words in message of b", "#flood ")


def test_derived_feeds_have_screens_and_can_be_paused():
    save(table([(t, "a", metric, t) for t in range(200) for metric in ("temp", "load")],
               "time,host,metric,value"))
    path = save("feeds:\n  raw: {source: feed.csv, pivot: {metric: value}}\n"
                "  smooth: {from: raw, derive: {calm: 'mean(temp, 5 rows)'}, keep: [calm]}\n"
                "  tens: {from: smooth.windows}\n", "config.yaml")
    with Terminal("-c", path) as terminal:
        terminal.shows("raw 1/3", "200 rows", "load")
        terminal.press(" f", "smooth 2/3", "from: raw", "calm", "paused")
        terminal.press("f", "tens 3/3", "calm.mean")
        terminal.press("q")
        terminal.ends(0)
