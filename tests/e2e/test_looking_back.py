"""The moment that the screens show. Values count the seconds, so each tells when it is from."""
import csv
import re
from statistics import mean

import pytest

from driver import Terminal, append, iso, save, shared, table
from screens import clock, figures_after, line_with, shows_figures


def ramps(seconds, devices=1, step=1):
    """It falls, so that it is not taken for a counter."""
    return save(table([(s, f"d{d}", 100_000 - s) for s in range(0, seconds, step)
                       for d in range(devices)]))


def seconds_of(time_of_day):
    hours, minutes, seconds = map(int, time_of_day.split(":"))
    return (hours - 22) % 24 * 3600 + minutes * 60 + seconds


def test_figures_stop_at_a_moment_within_a_pane():
    with Terminal(ramps(1200, devices=3, step=5), "--window", "1m") as terminal:
        terminal.shows("at rest")
        terminal.press(f":at {clock(602)}\n", f"◀ {clock(602)}")
        shows_figures(terminal, "›  d0", [2, 0, 100_000 - 600, 100_000 - 600])
        assert "cover" not in terminal.text()


def test_coarse_history_says_what_it_covers_and_has_nothing_later():
    with Terminal(ramps(7000, devices=30), "--window", "10s", "--key", "device") as terminal:
        terminal.shows("at rest")
        terminal.press(f":at {clock(1013)}\n", f"◀ {clock(1013)}")
        minutes, seconds, end = re.search(r"cover (?:(\d+)m )?(?:(\d+)s )?to \D*(?:14 )?(\S+)",
                                          line_with(terminal, "the figures cover")).groups("0")
        length, end = 60 * int(minutes) + int(seconds), seconds_of(end)
        assert 1013 - length < end <= 1013
        shows_figures(terminal, "›  d0", [0, *[100_000 - (end - 1)] * 2, 100_000 - (end - length)])


def test_the_device_screen_has_the_very_window_up_to_the_cursor():
    with Terminal(ramps(7000, devices=30), "--window", "1m", "--key", "device",
                  size=(160, 40)) as terminal:
        terminal.shows("at rest")
        terminal.press(f"2:at {clock(1013)}\n", f"◀ {clock(1013)}",
                       f"min {100_000 - 1013}  max {100_000 - 954}")
        assert min(figures_after(terminal, "temp  at cursor")[:3]) == 100_000 - 1013


def test_an_old_day_of_the_air_quality_file():
    air = shared("data/airquality/AirQualityUCI.csv")
    with open(air) as file:
        hours = [(row["Date"], int(row["Time"][:2]), int(row["PT08.S1(CO)"]))
                 for row in csv.DictReader(file, delimiter=";") if row["Date"]]
    noon = [hour[:2] for hour in hours].index(("10/05/2004", 12))
    values = [hour[2] for hour in hours]
    with Terminal(air, "--missing", "-200") as terminal:
        terminal.shows("at rest")
        terminal.press(":at 2004-05-10 12:00\n", "the figures cover 2d to 2004-05-10 00:00")
        shows_figures(terminal, r"│   PT08.S1\(CO\)",
                      [values[noon - 13], 0, round(mean(values[noon - 60:noon - 12]))])
        terminal.press("2", f"mean {mean(values[noon - 23:noon + 1]):.0f}")


def test_trending_items_have_nothing_from_later():
    rows = [(s, "a", "fault" if s > 3010 else "ok") for s in range(7000)]
    with Terminal(save(table(rows, "time,device,status"))) as terminal:
        terminal.shows("at rest")
        terminal.press(f"5:at {clock(3010)}\n", f"◀ {clock(3010)}", "status · up to ", "100%")
        terminal.until(lambda: "fault" not in terminal.text())


@pytest.mark.parametrize("column, flags", [("temp", ()), ("copy", ("--derive", "copy=temp + 0"))])
@pytest.mark.parametrize("lasts", [1, 40])
def test_what_changed_begins_with_the_row_that_fired(column, flags, lasts):
    rows = [(s, f"d{d}", 90 if d == 1 and 1205 <= s < 1205 + lasts else 60 + s // 5 % 2)
            for s in range(0, 1500, 5) for d in range(3)]
    with Terminal(save(table(rows)), *flags, "--watches", "none", "--alert",
                  f"{column} > 80") as terminal:
        terminal.shows("at rest", "1 past")
        terminal.press("3", "its cause")
        terminal.press("\n", f"from {clock(1205)}")
        shows_figures(terminal, f"› {column}", [60.5, 0.5, 90])


def test_a_pause_keeps_its_moment_through_a_change():
    with Terminal(ramps(100)) as terminal:
        terminal.shows("at rest")
        append(table([(100, "d0", 100_000 - 100)], None))
        terminal.shows("101 rows")
        terminal.press(" ", "paused")
        append(table([(s, "d0", 7) for s in range(101, 200)], None))
        terminal.press(":window 1m\n", "window: 1m", "200 rows")
        terminal.press("2", f"temp  last {100_000 - 100}")
        terminal.press(" ", "temp  last 7")


def test_the_moment_goes_along_to_another_feed():
    ramps(600)
    config = "feeds:\n  all: {source: feed.csv}\n  even: {from: all, where: temp % 2 == 0}\n"
    with Terminal("-c", save(config, "c.yaml")) as terminal:
        terminal.shows("at rest")
        terminal.press(f":at {clock(591)}\n", f"◀ {clock(591)}")
        terminal.press("f", "even 2/2", f"◀ {clock(591)}")
        shows_figures(terminal, "› temp", [100_000 - 590])


def test_a_moment_that_is_none_or_out_of_reach_is_explained():
    def dated(seconds):
        return iso(seconds)[:19].replace("T", " ")

    with Terminal(ramps(600)) as terminal:
        terminal.shows("at rest")
        terminal.press(":at 100\n", '"100" is not a time')
        terminal.press(f":at {clock(900)}\n", f"end before that, at {dated(599)}")
        terminal.press(":at 1999-01-01\n", f"They begin at {dated(0)}")
        terminal.press(":at 2066-01-01\n", f"end before that, at {dated(599)}")
