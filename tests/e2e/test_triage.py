"""From an alert to its cause, and back in time, in a real pseudo-terminal."""
import base64
import gzip
import random
import re
from pathlib import Path
from statistics import mean, stdev

import pytest

from driver import Terminal, feedtop, iso, save, shared, table
from screens import clock, figures_after, line_with

HEADER = "time,device,temp,fan,hum,status"
ONSET, END = 3000, 3120
ONE_RULE = ["--watches", "none", "--alert", "temp > 80"]


def plant(devices=20, seconds=12_000):
    """The fan of d7 stops for two minutes and it overheats, as d3 does half a minute later."""
    rng = random.Random(1)
    rows = []
    for second in range(0, seconds, 5):
        for device in range(devices):
            broken = device == 7 and ONSET <= second < END
            hot = broken or (device == 3 and ONSET + 30 <= second < END)
            rows.append((second, f"d{device}", round(rng.gauss(90 if hot else 60, 1), 1),
                         0 if broken else rng.randint(1400, 1500), rng.randint(40, 45),
                         "fault" if broken else "ok"))
    return rows


def values(rows, device, column, start, end):
    return [row[column] for row in rows if row[1] == device and start <= row[0] < end]


def by_device(rows):
    return table(sorted(rows, key=lambda row: row[1]), HEADER)


@pytest.mark.parametrize("write", [
    lambda rows: table(rows, HEADER), by_device,
    lambda rows: table(random.Random(1).sample(rows, len(rows)), HEADER),
    lambda rows: gzip.compress(table(rows, HEADER).encode())],
    ids=["ordered", "by device", "shuffled", "gzip"])
def test_three_keys_lead_from_an_old_alert_to_its_cause(write):
    rows = plant()
    with Terminal(save(write(rows)), *ONE_RULE, size=(100, 30)) as terminal:
        terminal.shows("at rest", "2 past")
        terminal.press("3", "its cause")
        terminal.press("j\n", f"d7 · at Nov 14 {clock(ONSET)} · lasted 2m", "Also on 1 other: d3",
                       "ok 100% → fault 100%")
        names = re.findall(r"│ [ ›] (temp|fan|hum|status) ", terminal.text())
        assert names[:2] == ["temp", "fan"]
        before, _, then = figures_after(terminal, "› temp")[:3]
        assert before == round(mean(values(rows, "d7", 2, ONSET - 720, ONSET - 120)), 2)
        assert then == round(mean(values(rows, "d7", 2, ONSET, ONSET + 31)), 2)
        assert re.search(rf"› *\d+  {iso(ONSET)},d7,[\d.]+,0,\d+,fault", terminal.text())
        terminal.press("l", f"d3 · at Nov 14 {clock(ONSET + 30)}", "Also on 1 other: d7")
        terminal.press("l", f"d7 · at Nov 14 {clock(ONSET)}")
        terminal.press("h", f"d3 · at Nov 14 {clock(ONSET + 30)}")
        terminal.press("\n", "d3 ·", "at cursor", "80┤╌╌")
        terminal.press("\n", "Rows · d3", f"{iso(ONSET + 30)},d3,")
        assert ",d7," not in terminal.text()


def test_every_screen_goes_back_to_the_same_moment():
    rows = plant(10, 3300)
    with Terminal(save(table(rows, HEADER)), *ONE_RULE) as terminal:
        terminal.shows("at rest", "none firing")
        terminal.press(f":at {clock(ONSET + 59)}\n", f"◀ {clock(ONSET + 59)}", "2 firing", "›◆ d3")
        temps = values(rows, "d7", 2, ONSET, ONSET + 60)
        assert figures_after(terminal, r"◆ d7 +\ds +0%")[:5] == [
            temps[-1], min(temps), max(temps), round(mean(temps), 2),
            pytest.approx(stdev(temps), rel=0.005)]
        terminal.press("5", "↑ fault")
        terminal.press("\n", '/status == "fault"', f"{iso(ONSET + 55)},d7,")
        terminal.press("1[[", f"◀ {clock(ONSET - 61)}", "none firing")
        terminal.press("n3", "2 past")
        terminal.press(":at 1999-01-01\n", "do not reach back")


def test_filters_by_condition_on_devices_and_on_rows():
    rows = plant(10, END)
    with Terminal(save(table(rows, HEADER)), "--watches", "none") as terminal:
        terminal.shows("at rest")
        terminal.press("/temp.max > 80 and fan > 0\n", "›  d3")
        terminal.until(lambda: len(re.findall(r"│[› ]  d\d ", terminal.text())) == 1)
        terminal.press("\x1b", "d9")
        terminal.press("/tmp > 80\n", 'is not applied: no column "tmp"')
        terminal.press("6/fan == 1450 and hum < 41\n", "/fan == 1450")
        lines = [str(number) for number, row in enumerate(rows, 2) if row[3:5] == (1450, 40)]
        assert 3 < len(lines) < 30
        terminal.until(lambda: re.findall(r"│ +(\d+)  20", terminal.text()) == lines)


def test_scrolling_through_the_rows_of_a_whole_file():
    with Terminal(save(table([(s, "a", s) for s in range(30_000)]))) as terminal:
        terminal.shows("at rest")
        terminal.press("6", "a,29999")
        terminal.press("g", f"› 2  {iso(0)},a,0")
        for page in range(1, 40):
            terminal.press("\x1b[6~", f"{iso(34 * page)},a,{34 * page} ")
        terminal.press("G", "the latest", "a,29999")


def test_the_heatmap_finds_one_device_among_a_thousand():
    rows = [(s, f"d{d}", 99 if (d, s) == (612, 150) else 20 + (d + s) % 3)
            for s in range(0, 300, 10) for d in range(1000)]
    with Terminal(save(table(rows)), "--window", "1m") as terminal:
        terminal.shows("at rest")
        terminal.press("4", "the highest of 31")
        hottest = line_with(terminal, "█(?!.*highest)")
        y = terminal.screen.display.index(hottest)
        terminal.press(f":at {clock(155)}\n" + "j" * (y - 3), f"◀ {clock(155)}", "d612, ", ": 99")
        terminal.press("\n", "d612 ·")


def test_two_devices_and_two_times_side_by_side():
    rows = plant(10, 3300)
    with Terminal(save(table(rows, HEADER))) as terminal:
        terminal.shows("at rest")
        terminal.press(":compare d1 d2\n", "Differences", "d2 · 4m to")
        left, _, right = figures_after(terminal, r"│ [ ›] hum")[:3]
        assert [left, right] == [
            pytest.approx(mean(values(rows, key, 4, 3056, 3300)), abs=0.006)
            for key in ("d1", "d2")]
        terminal.press(f":device d7\n:compare {clock(ONSET - 1)} {clock(END - 1)}\n", "› fan")


def test_the_screen_is_copied_and_written_as_text():
    with Terminal(save(table([(0, "pump", 21.5)]))) as terminal:
        terminal.shows("21.50")
        terminal.press("y", "Copied")
        copied = base64.b64decode(re.search(rb"\x1b]52;c;(.*?)\a", terminal.sent)[1]).decode()
        terminal.press(":write screen.txt\n", "Added the screen")
        terminal.press(":write feed.csv\n", "one of the sources")
    assert re.search(r"pump .* 21\.50", copied) and Path("screen.txt").read_text() == copied


def test_a_code_for_missing_is_pointed_out():
    air = shared("data/airquality/AirQualityUCI.csv")
    assert ":missing -200" in feedtop("--snapshot", air).stdout
    assert "may mean missing" not in feedtop("--snapshot", air, "--missing", "-200").stdout
