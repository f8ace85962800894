"""The config, the flags and the demo."""
import os

import pytest

from driver import ROOT, feedtop, iso, run, save, table

FEED = "feeds:\n  pumps:\n    source: feed.csv\n"


@pytest.mark.parametrize("config, message", [
    (FEED + "    windw: 1h\n", '4:5: unknown key "windw"; did you mean "window"?'),
    (FEED + "    window: hourly\n", '4:13: "hourly" is not a window; write a length such as'),
    (FEED + "    key: devise\n", '4:10: no column "devise"; did you mean "device"?'),
    (FEED + "    key: a\n    key: b\n", '5:5: "key" is given twice'),
    (FEED + "    time_format: %d\n", "4:18: found character that cannot start any token; indent"),
    (FEED + "    zone: ${NO_SUCH_VARIABLE}\n", "4:11: the environment variable NO_SUCH_VARIABLE"),
    (FEED + "    show: [temp.p96]\n", '4:12: temp has no figure "p96"'),
    (FEED + "alerts:\n  hot: {when: 1 < tmp}\n", '5:19: no column "tmp"; did you mean "temp"?'),
    (FEED + "alerts:\n  hot: {when: pow(temp, 2) > 1}\n", '5:25: "2) > 1" was read as a key'),
    (FEED + "alerts:\n  hot: {severity: info}\n", '5:3: alert "hot" needs a condition'),
    ("feeds: &a {x: *a}", "1:15: no anchor &a comes before this"),
], ids=lambda text: text[-24:])
def test_a_mistake_names_its_place_and_what_would_work(config, message):
    save(table([(0, "a", 1)]))
    error = feedtop("run", "-c", save(config, "my.yaml"), status=2).stderr
    assert error.startswith("feedtop: my.yaml:" + message)


def test_mistakes_in_flags():
    assert 'did you mean "--window"?' in feedtop("--windw", "1h", status=2).stderr
    assert "--alert 'temp >', character 7" in feedtop("--alert", "temp >", status=2).stderr
    assert "needs a value" in feedtop("--key", status=2).stderr
    assert "--time-format FORMAT" in feedtop("--help").stdout


def test_rules_clear_each_and_messages():
    os.mkdir("site")
    save(table([(i, "a", t) for i, t in enumerate([90, 75, 91.44, 60, -200])]), "site/feed.csv")
    config = save(FEED + """    <<: {missing: [-200]}
alerts:
  hot: {when: temp > 80, clear: temp < 70, severity: critical}
  each: {when: temp > 91 or missing(temp), each: true, message: "{key} {temp:.1f} {time:%M:%S}"}
""", "site/my.yaml")
    alerts = run("-c", config, "--emit", "alerts")
    assert [(a["rule"], a["state"], a["severity"], a["time"], a["message"]) for a in alerts] == [
        ("hot", "firing", "critical", iso(0), "temp 90 > 80"),
        ("each", "firing", "warning", iso(2), "a 91.4 00:02"),
        ("hot", "resolved", "critical", iso(3), "temp 60 < 70"),
        ("each", "firing", "warning", iso(4), "a -200 00:04")]
    checked = save(feedtop("check", "-c", config).stdout, "checked.yaml")
    assert run("-c", checked, "--emit", "alerts") == alerts


def test_flags_and_sources_win_over_the_config():
    config = save(FEED + "    window: 1s\n  other: {source: absent.csv}\n", "my.yaml")
    path = save(table([(0, "a", 1), (5, "a", 2)]), "today.csv")
    [window] = run("-c", config, "--feed", "pumps", "--window", "all", "pumps=" + path)
    assert (window["feed"], window["rows"]) == ("pumps", 2)


def test_things_go_wrong_in_the_demos_first_twenty_seconds():
    path = save(feedtop("demo", "--raw").stdout)
    alerts = run("-c", save(feedtop("demo", "--show-config").stdout, "demo.yaml"), path,
                 "--emit", "alerts")
    firing = [alert for alert in alerts if alert["state"] == "firing"]
    assert sorted(alert["rule"] for alert in firing) == ["missing", "overheating", "silent",
                                                         "stuck", "unusual"]
    assert all("09:00:00" < alert["time"][11:19] < "09:00:20" for alert in firing)
    assert feedtop("demo", "--raw", "--seed", "2").stdout != open(path).read()
    screen = feedtop("demo", LC_ALL="C.UTF-8").stdout
    assert any("fault" in line and "×↑" in line for line in screen.splitlines())
    example = feedtop("--snapshot", "-c", str(ROOT / "config/example.yaml"), path).stdout
    assert "by temp.p95" in example
