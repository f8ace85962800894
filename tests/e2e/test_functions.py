"""Functions that remember, and every kind of window, against plain recomputation."""
import math
import random
import statistics

import pytest

from driver import START, iso, run, save, table

HEADER = "time,device,x,meter"


def derive(rows, *expressions, header=HEADER, live=False, extra=()):
    """Each expression's values, in time order."""
    flags = [f"--derive=f{i}={text}" for i, text in enumerate(expressions)] + [*extra]
    text = table(rows, header)
    lines = run("--emit", "rows", "--key", "device", *flags, "-" if live else save(text),
                stdin=text if live else "")
    return [[line["values"][f"f{i}"] for line in lines] for i in range(len(expressions))]


def of(values, *expressions):
    return derive([(i, "a", value, "m") for i, value in enumerate(values)], *expressions)


def unruly_rows(seed):
    """Gaps, ties and missing values, on a level that would defeat plain sums of squares."""
    rng, rows, t = random.Random(seed), [], 0
    for _ in range(500):
        t += rng.choice([0, 0, 1, 1, 2, 5]) if rng.random() < 0.98 else rng.randrange(60, 900)
        x = 10**9 * (seed % 2) + rng.randrange(-40, 40) / 64
        rows.append((t, rng.choice("aab"), "" if rng.random() < 0.15 else x, rng.choice("mnopq")))
    return rows


def latest(rows):
    return list({row[3]: row for row in rows if row[2] != ""}.values())


WINDOWS = {
    "": lambda rows, t: rows,
    ", 30s": lambda rows, t: [row for row in rows if row[0] > t - 30],
    ", 7 rows": lambda rows, t: rows[-7:] if len(rows) >= 7 else None,
    ", this 1m": lambda rows, t: [row for row in rows if row[0] // 60 == t // 60],
    ", unique meter": lambda rows, t: latest(rows),
    ", unique meter 20s": lambda rows, t: [row for row in latest(rows) if row[0] > t - 20],
}


def central(xs, power):
    xs = [x - xs[0] for x in xs]
    return math.fsum((x - statistics.fmean(xs)) ** power for x in xs)


def skew(xs):
    n, squares = len(xs), central(xs, 2)
    return n * (n - 1) ** 0.5 / (n - 2) * central(xs, 3) / squares ** 1.5 if squares else 0


def kurtosis(xs):
    n, squares = len(xs), central(xs, 2)
    return squares and (n * (n + 1) * (n - 1) * central(xs, 4) / squares ** 2
                        - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))


def quantile(xs, share):
    low, part = divmod(share * (len(xs) - 1), 1)
    pair = sorted(xs)[int(low):int(low) + 2]
    return pair[0] + (pair[-1] - pair[0]) * part


def slope(ts, xs):
    return statistics.linear_regression(ts, [x - xs[0] for x in xs]).slope if len(
        set(ts)) > 1 else None


# A call up to its window, the fewest values that it needs, and its result from times and values.
FIGURES = [
    ("count(x", 0, lambda ts, xs: len(xs)),
    ("count(x % 1 > 0.5", 0, lambda ts, xs: sum(math.fmod(x, 1) > 0.5 for x in xs)),
    ("sum(x", 0, lambda ts, xs: math.fsum(xs)),
    ("distinct(x", 0, lambda ts, xs: len(set(xs))),
    ("min(x", 1, lambda ts, xs: min(xs)),
    ("max(x", 1, lambda ts, xs: max(xs)),
    ("mean(x", 1, lambda ts, xs: statistics.fmean(xs)),
    ("quantile(x, 0.9", 1, lambda ts, xs: quantile(xs, 0.9)),
    ("var(x", 2, lambda ts, xs: central(xs, 2) / (len(xs) - 1)),
    ("sd(x", 2, lambda ts, xs: math.sqrt(central(xs, 2) / (len(xs) - 1))),
    ("slope(x", 2, slope),
    ("skew(x", 3, lambda ts, xs: skew(xs)),
    ("kurtosis(x", 4, lambda ts, xs: kurtosis(xs)),
]


def recompute(rows, window, least, figure, before=False):
    seen = {}
    for row in rows:
        own = seen.setdefault(row[1], [])
        chosen = WINDOWS[window](own[:] if before else own + [row], row[0])
        own.append(row)
        present = [r for r in chosen or [] if r[2] != ""]
        arguments = [[r[0] for r in present], [r[2] for r in present]] + [row[2]] * before
        yield None if chosen is None or len(present) < least else figure(*arguments)


def close(expected):
    return pytest.approx(list(expected), rel=1e-13, abs=1e-8)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("window", WINDOWS)
def test_window_functions_equal_a_plain_recomputation(seed, window):
    rows = unruly_rows(seed)
    results = derive(rows, *(call + window + ")" for call, _, _ in FIGURES))
    for (call, least, figure), actual in zip(FIGURES, results):
        assert actual == close(recompute(rows, window, least, figure)), call


@pytest.mark.parametrize("window", ["", ", 30s", ", 7 rows", ", this 1m"])
def test_zscore_rate_and_missing_rate(window):
    def zscore(ts, xs, x):
        spread = math.sqrt(central(xs, 2) / (len(xs) - 1))
        return None if x == "" or not spread else statistics.fmean(x - v for v in xs) / spread

    rows = unruly_rows(3)
    zscores, rates, gaps = derive(rows, *(f"{name}(x{window})" for name in (
        "zscore", "rate", "missing_rate")))
    assert zscores == close(recompute(rows, window, 2, zscore, before=True))
    assert rates == close(recompute(rows, window, 2, lambda ts, xs: (
        xs[-1] - xs[0]) / (ts[-1] - ts[0]) if ts[-1] > ts[0] else None))
    flags = [(t, key, x == "", meter) for t, key, x, meter in rows]
    assert gaps == close(recompute(flags, window, 1, lambda ts, xs: statistics.fmean(xs)))


def test_decay_weighs_by_half_life():
    rows = [row for row in unruly_rows(4) if row[1] == "a" and row[2] != ""]
    sums, means, variances, counts = derive(rows, "sum(x, decay 1m)", "mean(x, decay 1m)",
                                            "var(x, decay 1m)", "decayed_count(meter, 1m)")
    for i, (now, _, _, meter) in list(enumerate(rows))[1:]:
        weighted = [(0.5 ** ((now - row[0]) / 60), row) for row in rows[:i + 1]]
        total, squares = (sum(w ** power for w, _ in weighted) for power in (1, 2))
        mean = sum(w * row[2] for w, row in weighted) / total
        variance = sum(w * (row[2] - mean) ** 2 for w, row in weighted) / (total - squares / total)
        assert [sums[i], means[i], variances[i], counts[i]] == close(
            [mean * total, mean, variance, sum(w for w, row in weighted if row[3] == meter)])


def test_history_functions():
    rows = [(0, "a", 1, "m"), (1, "b", 9, "x"), (2, "a", 3, "n"), (3, "a", "", ""),
            (7, "a", 4, "m"), (8, "a", 0, "m")]
    assert derive(rows, "prev(x)", "change(x)", "streak(x > 0)", "prev(meter)", "change(time)") == [
        [None, None, 1, 3, None, 4], [None, None, 2, None, None, -4], [1, 1, 2, 2, 3, 0],
        [None, None, "m", "n", None, "m"], [None, None, 2, 1, 4, 1]]


def test_no_value_lingers_in_a_sliding_figure():
    assert of([1200, 1.3e17, 1.5e17, 1995, 1990], "sd(x, 2 rows)")[0][-1] == pytest.approx(3.535534)
    assert of([1000] + [0] * 25, "sd(x, 10 rows)")[0][10:] == [0] * 16
    assert of([0.1] * 9, "mean(x, 3 rows) == x")[0][2:] == [True] * 7
    assert of([1] + [0] * 19, "mean(x, 1m) > 0.05")[0][-1] is False
    path = save("ts,x\n1700000000.25,5\n1700000030.25,5\n")
    assert run("--emit", "rows", "--derive", "s=slope(x, 1m)", path)[1]["values"]["s"] == 0


def test_a_wrong_date_and_a_late_row_cost_no_window():
    rows = [(t, "a", 1, "m") for t in [*range(100, 110), 40 * 365 * 86400, 110, 0, 111]]
    for sums in derive(rows, "sum(x, 1m)", "sum(x, this 1h)", live=True):
        assert sums[9:] == [10, 1, 11, 11, 12]


def test_long_windows_that_never_let_go_are_estimated_within_bounds():
    values = list(range(20_000))
    random.Random(5).shuffle(values)
    quantiles, distinct, martin, bits, moment = of(
        values, "quantile(x, 0.95)", "distinct(x)", "flajolet_martin(x)",
        "dgim(x % 4 == 0, 5000 rows)", "ams_moment(x % 10, 2)")
    assert quantiles[-1] == pytest.approx(19_000, abs=200)
    assert (distinct[999], distinct[-1]) == (1000, pytest.approx(20_000, rel=3 * 0.023))
    assert martin[-1] == pytest.approx(20_000, rel=3 * 0.049)
    assert bits[4998] is None
    assert bits[-1] == pytest.approx(sum(x % 4 == 0 for x in values[-5000:]), rel=0.05)
    assert moment[-1] == pytest.approx(10 * 2000 ** 2, rel=0.1)


def test_trends_go_by_significance():
    rng = random.Random(6)
    noise = [rng.gauss(0, 1) for _ in range(2000)]
    trends, turns, tops = of(noise, "trend(x, 50 rows)", "turn(x, 50 rows)",
                             "double_top(x, 50 rows) or triple_bottom(x, 50 rows)")
    assert trends.count("flat") > 1900 and turns.count("none") > 1930 and tops.count(True) < 5
    hill = [x + 30 - abs(i - 100) * 0.3 for i, x in enumerate(noise[:200])]
    trends, turns = of(hill, "trend(x, 50 rows)", "turn(x, 100 rows)")
    assert (trends[99], trends[199]) == ("rising", "falling")
    assert (turns[99], turns[160], set(turns[99:])) == ("none", "peak", {"none", "peak"})
    assert of([5, 4, 3, 2, 1, 2, 3, 4, 5], "turn(x, 1m)")[0][4::4] == ["none", "trough"]


@pytest.mark.parametrize("corners, shapes", [
    ([0, 10, 4, 10, 0], {"double_top"}),
    ([10, 0, 6, 0.5, 10], {"double_bottom"}),
    ([0, 10, 4, 10, 4, 9.6, 0], {"double_top", "double_bottom", "triple_top"}),
    ([10, 0, 6, 0, 6, 0, 10], {"double_bottom", "double_top", "triple_bottom"}),
    ([0, 6, 2, 10, 0], set()),
    ([0, 10, 9, 10, 0], set()),
])
def test_tops_and_bottoms(corners, shapes):
    rng = random.Random(7)
    values = [a + (b - a) * i / 20 + rng.gauss(0, 0.1)
              for a, b in zip(corners, corners[1:]) for i in range(20)]
    names = ["double_top", "double_bottom", "triple_top", "triple_bottom"]
    found = {name for name, truths in zip(names, of(values, *(f"{n}(x, 1h)" for n in names)))
             if True in truths}
    main = {name for name in shapes if ("top" in name) == (corners[0] == 0)}
    assert main <= found <= shapes


def test_the_disk_is_full_in_three_days_until_it_stops_filling():
    rows = [(3600 * i, "disk", 4 + min(i, 24), "m") for i in range(60)]
    ahead, left = derive(rows, "forecast(x, 12h, 2h)", "time_until(x, 100, 12h)")
    assert (ahead[24], left[24], left[-1]) == pytest.approx((30, 3 * 86400, None))
    firing, resolved = run("--emit", "alerts", "--alert", "time_until(x, 100, 12h) <= 73h",
                           "--watches", "none", "feed.csv")
    assert firing["time"] in (iso(23 * 3600), iso(24 * 3600)) and " 3d" in firing["message"]
    assert resolved["state"] == "resolved"


def test_peers_find_the_failed_sensor_and_where_keeps_it_out():
    rng = random.Random(8)
    rows = [(10 * t + i, f"{room}{i}", round(level + t / 100 + rng.gauss(0, 0.2) + (
        15 if (room, i) == ("n", 1) and t >= 200 else 0), 1), room)
        for t in range(400) for room, level in (("n", 20), ("s", 50)) for i in range(3)]
    path = save(table(rows, "time,device,temp,room"))
    alerts = run("--emit", "alerts", "--watches", "none", "--alert",
                 "abs(peer_zscore(temp, room)) > 8", path)
    assert [(a["key"], a["time"]) for a in alerts] == [("n1", iso(2001))]
    kept = run("--emit", "rows", "--where", "abs(peer_zscore(temp, room)) < 8", path)
    assert len(kept) == 2200 and all(row["values"]["temp"] < 26 for row in kept
                                     if row["values"]["room"] == "n")


def test_peers_leave_out_the_silent_and_need_two():
    rows = [(t, device, x, "m") for t in range(60) for device, x in zip("abc", (1, 2, 9))
            if device != "c" or t < 20]
    medians, zscores = derive(rows, "peer_median(x, meter)", "peer_zscore(x, meter)")
    assert medians[:6] == [None, 1, 1.5, 5.5, 5, 1.5] and medians[-2:] == [2, 1]
    assert zscores[:3] == [0, 0, 7.5] and zscores[-2:] == [0, 0]


def test_lift_finds_a_rising_hashtag():
    rng = random.Random(9)
    rows = [(i, "web", " ".join(rng.sample(["#cats", "#dogs", "#rain", "#news"], 2)
                                + ["#quake"] * (i >= 3000 or i % 500 == 0)))
            for i in range(3100)]
    path = save(table(rows, "time,host,text"))
    alerts = run("--emit", "alerts", "--window", "1m", "--watches", "none", "--alert",
                 "lift(tag) > 5", "--explode", "tag=words(text)", "--key", "tag", path)
    assert {alert["key"] for alert in alerts} == {"#quake"} and alerts[0]["time"] > iso(3000)
    assert run("--emit", "alerts", "--window", "1m", "--alert", "lift(words(text)) > 5",
               path)[0]["time"] == alerts[0]["time"]


def windows_of(rows, window, *extra, live=False):
    text = table(rows, HEADER)
    lines = run("--emit", "windows", "--key", "device", "--window", window, *extra,
                "-" if live else save(text), stdin=text if live else "")
    return sorted((w["key"], w["start"], w["end"], w["revision"], w["rows"],
                   w["columns"]["x"]["sum"], w["columns"]["x"]["p50"]) for w in lines)


def described(key, start, end, rows):
    xs = [row[2] for row in rows if row[2] != ""]
    return (key, iso(start), iso(end), 0, len(rows), sum(xs), statistics.median(xs) if xs else None)


@pytest.mark.parametrize("size, step", [(60, 10), (50, 20)])
def test_windows_that_slide_in_time(size, step):
    rows = unruly_rows(10)
    starts = [t for t in range(-size, rows[-1][0] + 1) if (START + t) % step == 0]
    spans = [(key, t, t + size, [r for r in rows if r[1] == key and t <= r[0] < t + size])
             for key in "ab" for t in starts]
    assert windows_of(rows, f"{size}s every {step}s") == [described(*s) for s in spans if s[3]]


@pytest.mark.parametrize("size, step", [(10, 1), (10, 4), (400, 100)])
def test_windows_that_slide_by_rows(size, step):
    rows, expected = unruly_rows(12), []
    for key in "ab":
        own = [row for row in rows if row[1] == key]
        for first in range(0, max(len(own) - size, 0) + step, step):
            part = own[first:first + size]
            expected.append(described(key, part[0][0], part[-1][0], part))
    assert windows_of(rows, f"{size} rows every {step}") == sorted(expected)


def test_sessions():
    rows, expected = unruly_rows(14), []
    for key in "ab":
        sessions = []
        for row in (row for row in rows if row[1] == key):
            if not sessions or row[0] - sessions[-1][-1][0] >= 10:
                sessions.append([])
            sessions[-1].append(row)
        expected += [described(key, s[0][0], s[-1][0] + 10, s) for s in sessions]
    assert windows_of(rows, "session 10s") == expected


def test_a_late_row_revises_sliding_windows_and_joins_sessions():
    rows = [(t, "a", 1, "m") for t in [*range(0, 125, 5), *range(140, 300, 5), 128, 300]]
    revised = [w[1:5] for w in windows_of(rows, "2m every 1m", live=True) if w[3]]
    assert revised == [(iso(60), iso(180), 1, 22), (iso(120), iso(240), 1, 22)]
    assert windows_of(rows, "session 15s", live=True)[1][1:5] == (iso(0), iso(315), 1, 59)


def test_sliding_windows_follow_the_calendar():
    path = save("date,x\n2024-03-31,1\n")
    for window, spans in [("2d every 1d", [("03-29T23", "03-31T22"), ("03-30T23", "04-01T22")]),
                          ("2mo every 1mo", [("01-31T23", "03-31T22"), ("02-29T23", "04-30T22")]),
                          ("2w every 1w", [("03-17T23", "03-31T22"), ("03-24T23", "04-07T22")])]:
        assert [(w["start"][5:13], w["end"][5:13]) for w in run(
            "--zone", "Europe/Rome", "--window", window, path)] == spans
