"""What the screens say of rates, counters, items and odd values, and what fits in 80 by 24."""
import json
import random
import re
from pathlib import Path

import pytest

from driver import Terminal, feedtop, iso, save, table
from screens import line_with, prose, shows_figures

SMALL = (80, 24)


def snapshot(*arguments):
    return feedtop("--snapshot", "--size", "80x24", *arguments, LANG="C.UTF-8", LC_ALL="").stdout


@pytest.mark.parametrize("step, burst, window", [(1, 1, "10s"), (5, 1, "1m"), (7, 1, "1m"),
                                                 (5, 6, "10s"), (10, 3, "10s")])
def test_a_regular_feed_has_one_exact_rate(step, burst, window):
    rows = [(s, "ok") for s in range(0, 1000, step) for _ in range(burst)]
    rate = pytest.approx(burst / step, rel=1e-3)
    with Terminal(save(table(rows, "time,status")), "--window", window) as terminal:
        terminal.shows("at rest")
        terminal.press("2", "figures of")
        shows_figures(terminal, "rows/s  last", [rate])
        terminal.press("4", "rows/s, ", "╋")
        low, high = re.search(r"(\S+) ░░▒▒▓▓██ (\S+)", line_with(terminal, "rows/s, ")).groups()
        assert float(low) == float(high) == rate


def test_the_rate_falls_when_a_device_stops():
    rows = [(s, key, 1) for s in range(600) for key in "ab" if key == "a" or s < 570]
    with Terminal(save(table(rows)), "--window", "1m", "--show", "rate") as terminal:
        terminal.shows("at rest")
        shows_figures(terminal, "│.. b ", [pytest.approx(0.5, abs=0.02)])


def test_a_counter_is_filtered_and_charted_by_its_reading():
    rows = [(s, f"h{h}", s * rate) for s in range(0, 3600, 10) for h, rate in enumerate((100, 10))]
    with Terminal(save(table(rows, "time,host,bytes_total")),
                  "--alert", "bytes_total > 100000") as terminal:
        terminal.shows("at rest", "bytes_total/s")
        for condition, kept in [("bytes_total > 100000", "h0"), ("bytes_total.rate < 50", "h1"),
                                ("bytes_total.max > 100000", "h0")]:
            terminal.press(f"/\x15{condition}\n", f"/{condition}")
            terminal.until(lambda: re.findall(r"│.. (h\d) ", terminal.text()) == [kept])
        terminal.press("3", "its cause")
        terminal.press("\n", "What changed", "100000┤╌")


def test_an_item_leads_to_the_rows_that_have_just_that():
    items = ['o"k', 'not o"k', 'o"k']
    lines = [json.dumps({"time": iso(s), "the state": items[s % 3]}) for s in range(24)]
    with Terminal(save("\n".join(lines) + "\n", "feed.jsonl"), "--key", "none") as terminal:
        terminal.shows("at rest")
        terminal.press("5", '›  o"k')
        terminal.press("\n", '/`the state` == "o\\"k"')
        wanted = [str(s + 1) for s in range(24) if s % 3 != 1]
        terminal.until(lambda: re.findall(r"│ +(\d+)  {", terminal.text()) == wanted)


def test_a_word_leads_to_the_rows_that_have_that_word():
    rows = [(s, f"disk {s} is a full disk" if s % 2 else f"diskette {s} fine") for s in range(400)]
    with Terminal(save(table(rows, "time,message"))) as terminal:
        terminal.shows("at rest")
        terminal.press("5", "›  disk ")
        terminal.press("\n", '/"disk" in words(message)', "disk 399 is")
        assert "diskette" not in terminal.text()


def test_lift_is_the_share_over_the_usual_share():
    rng = random.Random(1)
    rows = [(s, rng.choice("abcdefghijkl")) for s in range(900)]
    with Terminal(save(table(rows, "time,kind")), "--key", "none") as terminal:
        terminal.shows("at rest")
        terminal.press("5", "percent of all")
        items = re.findall(r"([\d.]+)% +([\d.]+)% +([\d.]+)×", terminal.text())
        assert len(items) == 12
        for share, usual, lift in items:
            assert float(lift) == pytest.approx(float(share) / float(usual), rel=0.1, abs=0.06)


def test_a_rise_from_none_to_half_has_an_arrow_in_a_slow_feed():
    rows = [(10 * n, "fault" if n >= 298 else "ok") for n in range(300)]
    screen = snapshot(save(table(rows, "time,status")), "--window", "1m", "--key", "none")
    assert re.search(r"fault .*↑", screen)


def test_a_sparse_field_is_not_missed_but_one_that_stops_is():
    def row(s):
        host = s % 3
        return {"ts": iso(s), "host": f"h{host}", "cpu": s % 7,
                **({"err": "boom"} if host == 1 and s % 50 == 1 else {}),
                **({"fan": s % 5} if host < 2 or s < 900 else {})}

    screen = snapshot(save("".join(json.dumps(row(s)) + "\n" for s in range(1200)), "feed.jsonl"),
                      "--window", "1m")
    assert re.findall(r"(h\d) +\ds +(\d+)%", screen) == [("h2", "50"), ("h0", "0"), ("h1", "0")]


def test_differences_are_ranked_by_their_size():
    rows = [(s, f"d{d}", *(level * d + s % 2 for level in (0.2, 1, 5)), s * (d + 1))
            for s in range(600) for d in range(2)]
    with Terminal(save(table(rows, "time,device,small,some,large,total"))) as terminal:
        terminal.shows("at rest")
        terminal.press(":compare d0 d1\n", "+100%")
        terminal.until(lambda: re.findall(r"│ [› ] (small|some|large|total)", terminal.text()) == [
            "large", "total", "some", "small"])


def test_the_rows_of_a_made_feed_say_whose_they_are():
    save(table([(s, "ab"[s % 2], s % 9) for s in range(100)]))
    save(table([(s, s % 2) for s in range(100)], "time,door"), "doors.csv")
    config = """feeds:
      pumps: {source: feed.csv}
      hot: {from: pumps, where: temp > 5}
      doors: {source: doors.csv, key: none}
      both: {join: [doors, pumps], within: 100ms, key: pumps.device}
    """
    with Terminal("-c", save(config, "c.yaml"), size=SMALL) as terminal:
        terminal.shows("at rest")
        terminal.press("6f", "hot keeps no raw rows. These are from pumps")
        terminal.press("ff", "both keeps no raw rows. These are from doors")
        terminal.press("T", "(all: none names a)", f"{iso(99)},1")


def test_the_first_column_in_focus_has_values():
    save(table([(s, s, s % 5) for s in range(100)], "time,id,size"))
    save(table([(s, s, s % 7) for s in range(50)], "time,id,cost"), "answers.csv")
    config = """feeds:
      answers: {source: answers.csv, key: none}
      requests: {source: feed.csv, key: none, keep: [id]}
      lost: {join: [requests, answers], by: id, within: 2s, result: unmatched}
    """
    with Terminal("-c", save(config, "c.yaml")) as terminal:
        terminal.shows("at rest")
        terminal.press("F", "lost 3/3", "│›  lost ")
        terminal.until(lambda: "Devices · answers" not in terminal.text())


def test_a_position_comes_after_the_measurements_and_has_its_digits():
    rows = [(s, 53.4 + s % 10 / 1e4, -2.98, 30 + s % 3) for s in range(100)]
    screen = snapshot(save(table(rows, "time,lat,lon,kmh")))
    assert "Devices · kmh" in screen and "53.4009" in screen


def test_long_errors_are_shown_whole():
    names = [f"measurement_{letter * 12}" for letter in "abcdefgh"]
    rows = [(s, *[s % 3] * len(names)) for s in range(20)]
    with Terminal(save(table(rows, ",".join(["time", *names]))), size=SMALL) as terminal:
        terminal.shows("at rest")
        terminal.press("6/z > 1", names[-1])
        terminal.press("\n", "The filter is not applied", names[-1])
        terminal.press("\x1b", "the latest ─")
        wrong = " ".join(["no", "such", "column"] * 14)
        terminal.press(f":alert `{wrong}` > 1\n")
        terminal.until(lambda: f'no column "{wrong}"; choose from' in prose(terminal)
                       and names[-1] in terminal.text())


def test_a_small_screen_has_whole_addresses_a_time_of_day_and_the_whole_hint():
    rng = random.Random(1)
    rows = [(s, f"192.168.100.{200 + s % 4}", *[-200 if s % 9 == 0 else rng.randint(1, 30)] * 13)
            for s in range(600)]
    header = "time,client," + ",".join(f"sensor_number_{n}" for n in range(13))
    screen = snapshot(save(table(rows, header), "a_rather_long_name.csv"), "--key", "none")
    assert iso(599)[:16].replace("T", " ") in screen.splitlines()[0]
    assert "│ 192.168.100.203 " in screen
    assert "in sensor_number_0 and 12 more; if so, type :missing -200" in " ".join(screen.split())


def test_the_heatmap_of_a_slow_feed_has_holes_only_in_an_outage():
    rows = [(s, 20 + s % 3) for s in range(0, 200, 5) if not 100 < s < 130]
    with Terminal(save(table(rows, "time,temp")), "--window", "10s") as terminal:
        terminal.shows("at rest")
        terminal.press("4", "Heatmap ·", "╋")
        assert len(re.findall("[░▒▓█╋]+", line_with(terminal, "›  temp"))) == 2


def test_extreme_values_are_drawn_to_scale_and_undefined_figures_left_out():
    rows = [(s, f"{1e9 + s % 2 * 0.006:.3f}", (-1e308, 1e308)[s // 30 % 2], (1e-300, 3e-300)[s % 2],
             (0.1, 0.2, 0.3)[s % 3]) for s in range(120)]
    with Terminal(save(table(rows, "time,meter,huge,tiny,even")), "--window", "30s",
                  size=(170, 50)) as terminal:
        terminal.shows("at rest")
        assert "±" not in line_with(terminal, "│   tiny")
        terminal.press("2", "+0.0060┤", " 1e+308┤", "-1e+308┤", "3e-300┤")
        assert "nan" not in terminal.text()
        terminal.until(lambda: " skew 0 " in line_with(terminal, "even  last"))
    feedtop("report", "feed.csv", "-o", "report.html")
    page = Path("report.html").read_text()
    assert "1000000000.006" in page and not re.search(r"nan|\de-1\d", page)


@pytest.mark.parametrize("step, unit, rows, used", [(900, "h", "4", "8"), (86400, "d", "1", "2")])
def test_a_slow_feed_has_its_rates_by_the_hour_or_the_day(step, unit, rows, used):
    screen = snapshot(save(table([(i * step, 2 * i) for i in range(200)], "time,kwh")))
    assert re.search(rf"rows/{unit} +{rows} ", screen), screen
    assert re.search(rf"kwh/{unit} +{used} ", screen), screen


def test_a_filter_has_its_rates_by_the_second_on_any_feed():
    rows = [(s, name, 1) for s in range(0, 90000, 300) for name in ("fast", "slow")
            if name == "fast" or s % 600 == 0]
    with Terminal(save(table(rows))) as terminal:
        terminal.shows("rows/h", "slow")
        terminal.press("/rate > 1/450\r", "fast")
        terminal.until(lambda: "slow" not in terminal.text())


def test_a_feed_with_no_time_has_no_holes_in_its_lines():
    screen = snapshot(save("a,b\n" + "".join(f"{i % 7},{i % 3}\n" for i in range(37))))
    assert re.search("[▁-█]{30}", screen) and not re.search("[▁-█] [▁-█]", screen)


def test_a_second_time_and_a_large_id_do_not_lead_the_screen():
    rows = [(i, iso(i // 10 * 10), 300 + i // 2 * 37 % 500, "ab"[i % 7 == 0]) for i in range(90)]
    screen = snapshot(save(table(rows, "time,ended,Id,level")), "--key", "none")
    assert "Devices · rows/s" in screen and "Trending · level" in screen


def test_a_status_trends_before_other_categories():
    rows = [(i, f"10.0.0.{i % 7}", "ab"[i % 9 == 0]) for i in range(90)]
    path = save(table(rows, "time,client,status"))
    assert "Trending · status" in snapshot(path, "--key", "none")
    assert "Trending · client" in snapshot(path, "--key", "none", "--trending", "client,status")


def test_a_lone_series_gives_its_spare_lines_to_the_chart():
    screen = snapshot(save(table([(i, i % 50) for i in range(500)], "time,temp")))
    assert re.search(r"rows/s .*\n╰", screen)


def test_a_lesson_keeps_its_scale_when_a_level_is_far_off():
    path = save(table([(i, 1000 + i % 10 + (i > 200) * 9000) for i in range(400)], "time,temp"))
    page = feedtop("learn", "trends", path, "--steps", "40", "--snapshot", LANG="C.UTF-8",
                   LC_ALL="").stdout
    assert "1,009 │" in page and "1,000 │" in page
