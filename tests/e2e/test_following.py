"""A file that is still being written."""
import os
from pathlib import Path

from driver import Follower, append, iso, save, table

HEADER = "time,device,temp\n"


def rows(*temps):
    return table([(temp, "a", temp) for temp in temps], None)


def follow_rows():
    return Follower("--emit", "rows", "--watches", "none", "feed.csv")


def test_a_half_written_line_waits():
    save(HEADER + rows(1) + f"{iso(2)},a,12")
    with follow_rows() as follower:
        assert follower.temps(1) == [1]
        append(f"3.5\n{iso(3)},a,4")
        assert follower.temps(1) == [123.5]
        append("5\n")
        assert follower.temps(1) == [45]


def test_the_last_line_of_a_still_file_is_a_row():
    os.utime(save(HEADER + rows(1, 2).rstrip()), (0, 0))
    with follow_rows() as follower:
        assert follower.temps(2) == [1, 2]


def test_a_file_with_only_a_header_waits():
    save(HEADER)
    with follow_rows() as follower:
        append(rows(7))
        first = follower.next()
        assert (first["key"], first["time"]) == ("a", iso(7))


def test_rotation_gives_every_row_once_and_lets_the_old_file_go():
    save(HEADER + rows(1))
    with follow_rows() as follower:
        assert follower.temps(1) == [1]
        os.rename("feed.csv", "old.csv")
        save("")
        append(rows(2), "old.csv")
        assert follower.temps(1) == [2]
        append(rows(3).rstrip(), "old.csv")
        os.remove("old.csv")
        append(f"temp,extra,time,device\n4,x,{iso(4)},a\n")
        assert follower.temps(2) == [3, 4]
        descriptors = Path(f"/proc/{follower.process.pid}/fd").iterdir()
        assert not any("old.csv" in os.readlink(link) for link in descriptors)
        assert follower.stop() == []


def test_truncation_and_a_longer_replacement_start_from_the_top():
    save(HEADER + rows(1, 2) + "2023-11-")
    with follow_rows() as follower:
        assert follower.temps(2) == [1, 2]
        save(HEADER + rows(3))
        assert follower.temps(1) == [3]
        with open("feed.csv", "r+") as file:
            file.write(HEADER + rows(4, 5, 6))
        assert follower.temps(3) == [4, 5, 6]
        assert follower.stop() == []


def test_an_idle_feed_closes_its_windows_and_is_noticed():
    save("alerts: {silent: {sensitivity: high}}", "quick.yaml")
    save(HEADER + "".join(f"{1700000000 + i / 10},{d},1\n" for i in range(15) for d in "ab"))
    with Follower("-c", "quick.yaml", "--window", "1s", "feed.csv") as follower:
        lines = [follower.next() for _ in range(5)]
        assert [line.get("rows") for line in lines] == [10, 10, 5, 5, None]
        assert (lines[4]["rule"], lines[4]["key"]) == ("silent", None)


def test_a_stop_signal_prints_the_open_windows():
    with Follower("--window", "1h", "--emit", "rows,windows") as follower:
        follower.process.stdin.write((HEADER + rows(1, 2)).encode())
        assert follower.temps(2) == [1, 2]
        assert [window["rows"] for window in follower.stop()] == [2]


def test_a_stray_quote_does_not_stall_a_live_feed():
    save(HEADER + rows(1))
    with follow_rows() as follower:
        assert follower.temps(1) == [1]
        append(f'{iso(2)},"a,2\n' + rows(3, 4))
        assert follower.temps(2) == [3, 4]
