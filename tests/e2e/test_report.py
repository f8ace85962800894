"""The deep profile, against Python's own statistics."""
import json
import math
import random
import re
import shutil
import statistics
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

from driver import feedtop, iso, save, shared, table


def report(*arguments):
    return json.loads(feedtop("report", "--as", "json", *arguments).stdout)


def kinds(profile):
    return {(warning["kind"], warning["column"]) for warning in profile["warnings"]}


def test_the_air_quality_file():
    air = shared("data/airquality/AirQualityUCI.csv")
    profile = report(air, "--missing", "-200")
    assert round(profile["columns"]["CO(GT)"]["mean"], 2) == 2.15
    assert round(profile["correlations"]["CO(GT)"]["C6H6(GT)"], 2) == 0.93
    assert ("missing code", "CO(GT)") not in kinds(profile)
    assert "pass --missing -200" in feedtop("report", air).stdout


def test_figures_equal_a_plain_recomputation():
    rng = random.Random(1)
    xs = [round(1e6 + rng.expovariate(1), 4) for _ in range(3000)]
    ys = [round(-2 * (x - 1e6) + rng.gauss(0, 1), 4) for x in xs]
    holes = {*range(100, 130), 500, 501, 2999}
    rows = [(10 * i + 900 * (i >= 2000), x, "" if i in holes else y, i % 5 // 3, "k")
            for i, (x, y) in enumerate(zip(xs, ys))]
    profile = report(save(table(rows + rows[-2:-1], "time,x,y,z,c")), "--dedupe", "1s")
    x, y, z = (profile["columns"][name] for name in "xyz")
    n, centre, sd = len(xs), statistics.fmean(xs), statistics.stdev(xs)
    powers = [sum(((value - centre) / sd) ** k for value in xs) for k in (3, 4)]
    assert (x["mean"], x["sd"], x["skew"], x["kurtosis"]) == pytest.approx((
        centre, sd, n / (n - 1) / (n - 2) * powers[0],
        n * (n + 1) / (n - 1) / (n - 2) / (n - 3) * powers[1]
        - 3 * (n - 1) ** 2 / (n - 2) / (n - 3)), rel=1e-7)
    for percent in (1, 25, 50, 95):
        assert sum(v <= x[f"p{percent}"] for v in xs) / n == pytest.approx(percent / 100, abs=0.01)
    bins = x["histogram"]
    edge = bins["low"] + (bins["high"] - bins["low"]) / len(bins["shares"])
    assert bins["below"] + bins["shares"][0] == pytest.approx(sum(v < edge for v in xs) / n)
    assert (y["missing"], y["missing_runs"], y["longest_missing_run"]) == (33, 3, 30)
    assert (z["zeros"], z["distinct"]) == (1800, 2)
    kept = [i for i in range(n) if i not in holes]
    assert profile["correlations"]["x"]["y"] == pytest.approx(
        statistics.correlation([xs[i] for i in kept], [ys[i] for i in kept]))
    assert (profile["cadence"], profile["gaps"], profile["longest_gap"]) == (10, 1, 910)
    assert {("constant", "c"), ("outage", "y"), ("gaps", None)} <= kinds(profile)
    assert (profile["duplicates"], report("feed.csv")["duplicates"]) == (0, 1)


def test_rhythms_are_found_and_noise_has_none():
    rng = random.Random(2)
    rows = [(3600 * hour, math.sin(hour * math.pi / 12) + rng.gauss(0, 0.3), rng.gauss(0, 1))
            for hour in range(24 * 40)]
    profile = report(save(table(rows, "time,wave,noise")))
    wave, noise = profile["columns"]["wave"], profile["columns"]["noise"]
    assert (wave["period"], noise["period"]) == (86_400, None)
    assert wave["daily"] == pytest.approx(0.5 / 0.59, abs=0.03) and noise["daily"] < 0.03
    series = [row[1] for row in rows]
    assert wave["autocorrelation"] == pytest.approx(
        statistics.correlation(series[1:], series[:-1]), abs=0.01)
    assert kinds(profile) == {("seasonal", "wave")}


@pytest.mark.parametrize("step, is_timed", [(1, True), (7, True), (1, False)])
def test_devices_that_take_turns_have_no_period_or_duplicates(step, is_timed):
    rng = random.Random(4)
    rows = [(step * n, f"d{n % 3}", round(rng.gauss(20 + 10 * (n % 3), 1), 2)) for n in range(3000)]
    untimed = "device,temp\n" + "".join(f"{key},{temp}\n" for _, key, temp in rows)
    profile = report(save(table(rows) if is_timed else untimed), "--key", "device")
    assert profile["warnings"] == []


def test_values_that_wander_at_random_seldom_have_a_period():
    rng = random.Random(5)
    rows = [(0, *[0] * 100)]
    for second in range(1, 500):
        rows.append((second, *(round(0.9 * x + rng.gauss(0, 1), 3) for x in rows[-1][1:])))
    profile = report(save(table(rows, ",".join(["time", *(f"x{n}" for n in range(100))]))))
    assert sum(column["period"] is not None for column in profile["columns"].values()) <= 1


def test_a_period_that_devices_share_is_found():
    rng = random.Random(6)
    rows = [(n, f"d{n % 3}", 10 * (n % 3) + math.sin(n * math.pi / 30) + rng.gauss(0, 0.3))
            for n in range(3000)]
    assert report(save(table(rows)))["columns"]["temp"]["period"] == 60


def test_a_device_that_stopped_is_flagged_and_listed_first():
    save(table([(s, key, "" if key == "a" and s % 20 == 0 else s % 7) for s in range(0, 3600, 10)
                for key in "abc" if key != "c" or s < 3000]))
    profile = report("feed.csv")
    assert profile["silent"] == 1
    assert profile["warnings"][0]["text"] == "c stopped reporting 10m before the end"
    assert re.findall(r"<tr><th>([abc])\b", feedtop("report", "feed.csv").stdout) == ["c", "a", "b"]


def test_each_side_of_a_comparison_counts_its_alerts():
    save(table([(s, key, 90 if (key, s) in {("a", 10), ("a", 50), ("b", 70)} else 20)
                for s in range(100) for key in "ab"]))
    for sides, counts in [(("a", "b"), [2, 1]), ((f"..{iso(30)}", f"{iso(30)}.."), [1, 2])]:
        comparison = report("feed.csv", "--alert", "temp > 80", "--compare", *sides)
        assert [comparison[side]["alerts"] for side in "ab"] == counts


def fleet(first="d0"):
    rng = random.Random(3)
    return save(table([(60 * minute, key, round(rng.gauss(20 + 3 * (key == "d1"), 1), 2),
                        round(rng.gauss(50 + 20 * (minute >= 120), 5), 1))
                       for minute in range(240) for key in (first, "d1")], "time,device,temp,hum"))


def test_drift_between_devices_and_between_periods():
    def verdicts(*sides):
        drift = report(fleet(), "--compare", *sides)["drift"]
        return drift["temp"]["verdict"], drift["hum"]["verdict"]

    assert verdicts("d0", "d1") == ("strong", "none")
    assert verdicts(f"..{iso(7200)}", f"{iso(7200)}..") == ("none", "strong")
    assert '"d1"' in feedtop("report", "feed.csv", "--compare", "d0", "d1x", status=2).stderr


def test_a_page_for_each_device_and_window():
    feedtop("report", fleet("../x"), "--each", "--window", "2h", "--as", "json", "-o", "out")
    pages = [json.loads(line) for line in open("out/index.json")]
    assert sorted((page["key"], page["start"]) for page in pages) == [
        (key, iso(start)) for key in ("../x", "d1") for start in (0, 7200)]
    assert [json.load(open(Path("out", page["file"])))["rows"] for page in pages] == [120] * 4
    assert len(list(Path("out").iterdir())) == 5


def test_a_report_never_replaces_its_input():
    assert "overwritten" in feedtop("report", fleet(), "-o", "feed.csv", status=2).stderr


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.mark.large
@pytest.mark.parametrize("flags", [(), ("--compare", "<b>d0</b>", "d1")])
def test_names_stay_text_in_a_browser(flags):
    browser = shutil.which("chromium") or pytest.skip("chromium is not installed")
    feedtop("report", fleet("<b>d0</b>"), "--rename", "hum=<script>alert(1)</script>", *flags,
            "--alert", "temp < 19", "-o", "report.html")
    page = Page(subprocess.run(
        [browser, "--headless", "--no-sandbox", "--user-data-dir=profile", "--dump-dom",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
         Path("report.html").resolve().as_uri()],
        capture_output=True, text=True, check=True, timeout=120).stdout)
    assert {"<b>d0</b>", "<script>alert(1)</script>"} <= set(page.texts) and "d0" not in page.texts
    assert "svg" in page.tags and "script" not in page.tags
    assert not {"src", "href"} & page.attributes


def test_the_pipeline_as_a_flowchart():
    fleet()
    graph = feedtop("check", "--graph", "-c", save(
        "feeds:\n  all: {source: feed.csv}\n  hot: {from: all, where: 'key == \"<d>\"'}\n"
        "alerts: {warm: {feed: hot, when: temp > 22, notify: [log]}}\n"
        "sinks: {log: {file: log.csv}}\n", "c.yaml")).stdout
    assert graph.startswith("flowchart LR\n") and "#34;#60;d#62;#34;" in graph
    assert re.findall(r"--> (\w+)", graph) == ["feed0", "feed1", "alert0", "sink0"]
