"""The : line, :save, and a config that changes while the dashboard runs."""
import json
import os
import re
from pathlib import Path

import pytest

from driver import Terminal, append, iso, run, save, table, until
from servers import Site

CONFIG = """feeds:
  pumps: {source: %s, watches: none, sinks: [rows]}
alerts:
  %s
sinks:
  rows: {file: rows.jsonl}
  log: {file: alerts.jsonl}
"""
HOT = "hot: {when: temp > %d, notify: [log]}"


def sites(seconds, header="time,device,site,temp"):
    return table([(s, f"d{d}", "north" if d < 3 else "south", 10 * d) for s in seconds
                  for d in range(1, 5)], header)


def delivered(name, *fields):
    lines = Path(name).read_text().splitlines() if Path(name).exists() else []
    return [tuple(json.loads(line)[field] for field in fields) for line in lines]


def test_rules_columns_key_and_window_change_and_are_saved():
    with Terminal(save(sites(range(60)))) as terminal:
        terminal.shows("4 devices")
        terminal.press(":der\tf=te", ":derive f=te")
        terminal.until(lambda: terminal.screen.display[-2].strip() == "temp")
        terminal.press("\t * 1.8 + 32\n", "Devices · f ·", "104")
        terminal.press(":alert f > 100\n", "1 firing", "f 104 > 100")
        terminal.press(":key site\n", "2 devices", "key: site")
        terminal.press(":window 30s\n", "window: 30s", "since: ")
        terminal.press(":alert g > 1\n", 'no column "g"', "window: 30s")
        terminal.press(":\x1b[A\x1b[A", ":window 30s")
        terminal.press("\x7f\x7f\x7f5m\n", "window: 5m")
        terminal.press(":undo\n", "window: 30s")
        terminal.press(":save feed.csv\n", "is there already")
        terminal.press(":save! feed.csv\n", "one of the sources")
        terminal.press(":save\n", "Saved feedtop.yaml")
        windows = run("-c", "feedtop.yaml", "--emit", "windows")
        assert [(w["key"], w["columns"]["f"]["mean"]) for w in windows] == [
            ("north", 59), ("south", 95)] * 2
        save(Path("feedtop.yaml").read_text().replace("30s", "20s"), "feedtop.yaml")
        terminal.shows("Reloaded", "window: 20s")
        terminal.press("q")
        terminal.ends(0)


def test_a_broken_config_leaves_the_old_one_running():
    save(sites(range(60)))
    with Terminal("-c", save(CONFIG % ("feed.csv", HOT % 35), "c.yaml")) as terminal:
        terminal.shows("1 firing")
        for rule, cause in [("hot: {when: [", "c.yaml:"), ("hot: {when: tmp > 1}", '"tmp"')]:
            save(CONFIG % ("feed.csv", rule), "c.yaml")
            terminal.shows("The old config runs on", cause)
            terminal.press("1", "Overview")
        append(table([(60, "d5", "west", 50)], None))
        terminal.shows("5 devices", "2 firing")
        terminal.press(":save\n", "is not what runs")
        terminal.press(":save!\n", "kept the old one as c.yaml.~1~")
    assert "tmp > 1" in Path("c.yaml.~1~").read_text()


COMMENTED = """# The north plant.
feeds:
  pumps:
    source: feed.csv   # copied each night
    # Too noisy.
    watches: none
    derive: {tag: '"é # one"'}  # flow
alerts:
  hot:  # ask Ann
    when: >-  # folded
      temp > 35
    message: |
      # no comment
# The end.
"""


def test_saving_keeps_each_comment_at_its_key_and_the_old_file():
    save(sites(range(60)))
    with Terminal("-c", save(COMMENTED, "c.yaml")) as terminal:
        terminal.shows("1 firing")
        for window, said in (("30s", "c.yaml.~1~"), ("20s", "Saved c.yaml. It")):
            terminal.press(f":window {window}\n", f"window: {window}")
            terminal.press(":save\n", said)
    assert [path.read_text() for path in Path().glob("c.yaml.*")] == [COMMENTED]
    text = Path("c.yaml").read_text()
    for part in ["feed.csv  # copied each night\n", "    # Too noisy.\n    watches: none\n",
                 "derive:  # flow\n", "  hot:  # ask Ann\n", '"temp > 35"  # folded\n',
                 "window: 20s", "# one", "# no comment"]:
        assert text.count(part) == 1, part
    assert text.startswith("# The north plant.\nfeeds:") and text.endswith("\n# The end.\n")
    assert len(run("-c", "c.yaml", "--emit", "windows")) == 12


def test_a_password_from_the_command_line_makes_the_saved_file_private():
    os.chmod(save("feeds: {pumps: {source: feed.csv}}", "c.yaml"), 0o644)
    with Site(sites(range(60))) as site, \
            Terminal("-c", "c.yaml", site.url.replace("//", "//me:hunter22@"),
                     "--poll", "1h") as terminal:
        terminal.shows("4 devices")
        terminal.press(":save\n", "Saved")
    assert "hunter22" in Path("c.yaml").read_text() and os.stat("c.yaml").st_mode & 0o77 == 0


def test_a_broken_config_does_not_block_edits():
    save(sites(range(60)))
    with Terminal("-c", save(CONFIG % ("feed.csv", HOT % 35), "c.yaml")) as terminal:
        terminal.shows("1 firing")
        save("feeds: [", "c.yaml")
        terminal.shows("The old config runs on")
        terminal.press(":window 30s\n", "window: 30s", "1 firing")
        terminal.press(":save other.yaml\n", "Saved")
        save("feeds: [", "other.yaml")
        terminal.shows("The old config runs on")
        terminal.press(":key site\n", "window: 30s", "2 devices")
        terminal.press(":undo\n", "window: 30s", "4 devices")


@pytest.mark.parametrize("by_reload", [False, True])
def test_a_change_of_lateness_delivers_each_row_once(by_reload):
    def write_config(more):
        text = CONFIG % ("feed.csv" + more, HOT % 25)
        os.replace(save(text, "next.yaml"), "c.yaml")

    def add(seconds):
        append(sites(seconds, None))
        terminal.press("1", "Overview")  # the key clears the last message

    def has_delivered(seconds):
        terminal.until(lambda: len(delivered("rows.jsonl", "key")) >= 4 * (seconds - 10))

    def change(command, setting):
        if by_reload:
            write_config(setting)
        else:
            terminal.press(command)
        terminal.until(lambda: re.search("Reloaded|Done|Undone", terminal.text()))

    save(sites(range(10)))
    write_config("")
    with Terminal("-c", "c.yaml") as terminal:
        terminal.shows("40 rows")
        add(range(10, 20))
        has_delivered(20)
        change(":lateness 1h\n", ", lateness: 1h")
        add(range(20, 30))
        add(range(3630, 3640))  # these release the rows before, and wait in their turn
        has_delivered(30)
        change(":undo\n", "")
        add(range(3640, 3650))
        has_delivered(50)
        terminal.press("q")
        terminal.ends(0)
    assert delivered("rows.jsonl", "time", "key") == [
        (iso(s), f"d{d}") for s in [*range(10, 30), *range(3630, 3650)] for d in range(1, 5)]


def test_nothing_is_delivered_twice_or_lost_across_changes():
    with Terminal("-c", save(CONFIG % ("'-'", HOT % 25), "c.yaml"), piped=True) as terminal:
        def send(seconds, *header):
            terminal.process.stdin.write(sites(seconds, *header).encode())
            until(lambda: len(delivered("rows.jsonl", "key")) >= 4 * seconds.stop)

        send(range(30))
        terminal.press(":window 1m\n", "window: 1m", "120 rows")
        send(range(30, 40), None)
        save(CONFIG % ("'-'", HOT % 35), "c.yaml")
        terminal.shows("Reloaded", "1 firing")
        send(range(40, 50), None)
        save(CONFIG % ("'-'", "warm: {when: temp > 35, notify: [log]}"), "c.yaml")
        terminal.shows("warm")
        send(range(50, 60), None)
        terminal.press("q")
        terminal.ends(0)
    rows = delivered("rows.jsonl", "time", "key")
    assert len(rows) == len(set(rows)) == 240
    assert delivered("alerts.jsonl", "rule", "key", "state") == [
        ("hot", "d3", "firing"), ("hot", "d4", "firing"), ("hot", "d3", "resolved"),
        ("hot", "d4", "resolved"), ("warm", "d4", "firing")]


def test_a_long_stream_starts_over_from_its_recent_rows_under_its_header():
    with Terminal(piped=True) as terminal:
        os.set_blocking(terminal.process.stdin.fileno(), True)
        with open(terminal.process.stdin.fileno(), "w", closefd=False) as pipe:
            pipe.write("A title\n" + sites(range(90_000)))
        terminal.shows("d4", "idle", "360,000 rows")
        terminal.press(":key site\n", "2 devices", "since: ", "south", "rejected 0")
        terminal.press("6", "d4,south,40", "time,device,site,temp")
        terminal.press("8", "how far back")
        assert "360,000" not in terminal.text()


def test_a_file_that_has_grown_is_read_again_whole():
    with Terminal(save(sites(range(10)))) as terminal:
        terminal.shows("40 rows")
        append(sites(range(10, 90_000), None))
        terminal.shows("idle", "360,000 rows")
        terminal.press(":key site\n", "2 devices", "360,000 rows")


def test_a_rotated_file_starts_over_from_what_is_left():
    with Terminal(save(sites(range(10)))) as terminal:
        terminal.shows("40 rows")
        append(sites(range(10, 20), None))
        os.rename("feed.csv", "old.csv")
        save(sites(range(20, 30)))
        terminal.shows("idle", "120 rows")
        terminal.press(":key site\n", "2 devices", "80 rows", "rejected 0")


def test_a_replay_goes_on_from_where_it_was():
    save(sites(range(60)))
    config = save(CONFIG % ("feed.csv", HOT % 35), "c.yaml")
    with Terminal("-c", config, "--replay", "0.01/s") as terminal:
        terminal.shows("1 device")
        for count in range(2, 5):
            terminal.press(".", f"{count} devices")
        terminal.press(":window 1m\n", "window: 1m", "4 devices", "1 firing")
        terminal.press(" " + "+" * 24, "at rest", "240 rows")
        terminal.press("q")
        terminal.ends(0)
    assert len(delivered("rows.jsonl", "key")) == 240
    assert delivered("alerts.jsonl", "key") == [("d4",)]


def test_an_acknowledgement_outlasts_a_change():
    with Terminal("demo", "--alert", 'key == "pump-01"') as terminal:
        terminal.shows("›◆ pump-01")
        terminal.press("3a", "acknowledged")
        terminal.press(":derive x=temp * 2\n", "since: ", "acknowledged")
