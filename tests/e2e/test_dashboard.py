"""The dashboard in a real pseudo-terminal."""
import os
import re
import signal
from pathlib import Path

import pytest

from driver import PATIENCE, Terminal, append, save, table


def fleet():
    return save(table([(s, f"d{d}", d + s % 2) for s in range(60) for d in range(1, 41)]))


def test_scrolling_sorting_filtering_and_drilling_down():
    with Terminal(fleet(), "--alert", "temp > 39.5") as terminal:
        terminal.shows("40 devices", "at rest", "key: device", "›◆ d39", "2 firing")
        terminal.press("G", "›  d38", "–40 of 40")
        terminal.press(">>>>", "by last", "↓ last", "›◆ d40")
        terminal.press("/d2\n", "/d2", "›  d29")
        terminal.press("j\n", "d28 ·", "mean 28.50")
        terminal.until(lambda: re.search("[\u2801-\u28ff]{20}", terminal.text()))
        terminal.press("\x1b", "Devices")
        terminal.press("?", "Keys")
        terminal.press("q")
        terminal.ends(0)


def test_keys_work_while_rows_come_on_stdin():
    with Terminal(piped=True) as terminal:
        terminal.shows("Waiting for the first row")
        terminal.process.stdin.write(table([(0, "first", 21.5)]).encode())
        terminal.shows("first", "21.50", "live")
        terminal.press(" ", "paused")
        terminal.process.stdin.write(b"never,second,1\n" + table([(1, "third", 2)], None).encode())
        terminal.shows('stdin:3: cannot read the time "never"')
        terminal.press(" ", "third")
        terminal.press("6", "Rejected", "never,second,1")
        terminal.process.stdin.close()
        terminal.shows("ended")
        terminal.press("q")
        terminal.ends(0)


def test_a_pause_holds_the_screen_but_not_the_feed():
    with Terminal(fleet(), "--window", "all") as terminal:
        terminal.press("", "2,400 rows")
        terminal.press(" ", "paused")
        append(table([(60, "a-new", 1)], None) + "broken,row,1\n")
        terminal.shows("rejected 1")
        assert "40 devices" in terminal.text()
        terminal.press(" ", "41 devices", "a-new")


def test_rejects_are_saved_and_the_mouse_selects():
    append("broken,row,1\n", fleet())
    with Terminal("feed.csv", "--rejects", "bad.txt", TERM="xterm") as terminal:
        terminal.shows("rejected 1")
        terminal.press("\x1b[<0;10;7M\x1b[<0;10;7m", "›  d3")
        terminal.press("q")
        terminal.ends(0)
    assert "broken,row,1" in open("bad.txt").read()


def test_an_unfinished_last_line_survives_a_change_of_inference():
    os.utime(save(table([(0, "a", 1), (1, "b", 2)]).rstrip()), (0, 0))
    with Terminal("feed.csv") as terminal:
        terminal.shows("2 devices", "window: 10s")
        append("\n" + table([(3600 * hour, "c", 3) for hour in range(1, 30)], None))
        terminal.shows("window: 1d", "3 devices")


def test_a_replay_pauses_and_steps():
    with Terminal(fleet(), "--replay", "0.01/s") as terminal:
        terminal.shows("replay 0.01/s", "1 device")
        terminal.press(".", "paused", "2 devices")
        terminal.press(".", "3 devices")
        terminal.press(" " + "+" * 24, "at rest", "2,400 rows")


def test_it_is_whole_in_ascii_with_no_colour_at_80_by_24():
    with Terminal("demo", size=(80, 24), LANG="C", NO_COLOR="1") as terminal:
        terminal.shows("Devices", "pump-01", "Trending", "Alerts", "? help", "q quit")
        terminal.press("\n", "figures of the last 10s")
        assert terminal.sent.isascii() and not re.search(rb"\x1b\[3[0-8][;m]", terminal.sent)


def test_resizing_while_idle():
    with Terminal(fleet()) as terminal:
        terminal.shows("d1")
        terminal.resize(46, 19)
        terminal.until(lambda: terminal.screen.display[2].endswith("╮"))
        terminal.resize(1, 1)
        terminal.press("q")
        terminal.ends(0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT,
                                    signal.SIGABRT])
def test_the_terminal_is_restored_after_a_signal(number):
    with Terminal("demo") as terminal:
        terminal.shows("pump-01")
        terminal.process.send_signal(number)
        terminal.ends(-number)


def test_an_error_in_the_data_is_printed_after_the_screen_is_gone():
    with Terminal(fleet(), "--key", "devise") as terminal:
        terminal.ends(2)
        assert terminal.sent.rstrip().endswith(b'did you mean "device"?')


def test_it_exits_when_the_terminal_vanishes_without_a_signal():
    def block_hang_up():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])

    with Terminal("demo", prepare=block_hang_up) as terminal:
        terminal.shows("pump-01")
        os.close(terminal.master)
        assert terminal.process.wait(PATIENCE) == 0


def test_unknown_and_dumb_terminals():
    with Terminal("demo", TERM="from-the-future") as terminal:
        terminal.until(lambda: b"pump-01" in terminal.sent)
    with Terminal("demo", TERM="dumb") as terminal:
        terminal.ends(1)
        assert b"--snapshot" in terminal.sent


def test_run_prints_a_table_on_a_terminal():
    with Terminal("run", "--window", "all", "--key", "none", fleet()) as terminal:
        terminal.ends(0)
        assert re.search(r"temp +0% +1 +21 +41 ", terminal.text())


def test_frames_are_dropped_until_the_terminal_has_caught_up():
    held = []
    with Terminal(save("ts,device,temp\n1700000000,north,1\n1700000001,north,2\n")) as terminal:
        terminal.shows("north")
        answer, terminal.screen.write_process_input = (
            terminal.screen.write_process_input, held.append)
        for number in range(40):
            terminal.press(f":write {number}.txt\n")
            terminal.until(Path(f"{number}.txt").exists)
        assert 0 < len(held) <= 16 and "39.txt" not in terminal.text()
        terminal.screen.write_process_input = answer
        answer("".join(held))
        terminal.shows("Added the screen to 39.txt")
        terminal.press("q")
        terminal.ends(0)
