"""Inference, and input that is not clean."""
import gzip
from pathlib import Path

import pytest

from driver import START, feedtop, iso, run, save, table, whole

CLEAN = "time,device,temp\n2024-05-13 10:00:00,a,1.5\n2024-05-13 10:00:01,a,1234.5\n"


@pytest.mark.parametrize("text", [
    CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    CLEAN.rstrip(),
    "\ufeff" + CLEAN.replace("time", '"time"'),
    CLEAN.replace(",", "\t"),
    CLEAN.replace(",", " | "),
    CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234") + ";;;\n",
    CLEAN.replace("\n", ",\n"),
    CLEAN.replace("1234.5", '"1,234.5"'),
    CLEAN.replace(".5", ".5 °C"),
    "Logger export\nSerial,42\n\n" + CLEAN.replace("temp\n", "temp\nUTC,,°C\n") + "# the end\n",
    "# " + CLEAN,
    CLEAN.replace("1.5\n", "1.5\ntime,device,temp\n" + "\0" * 3_000_000),
    CLEAN.replace("2024-05-13 10:00:01,a,1234.5", "temp,time\n1234.5,2024-05-13 10:00:01"),
    CLEAN.replace("2024-05-13", "13/05/2024"),
    CLEAN.replace("2024-05-13", "5/13/24").replace(",a", " AM,a"),
    CLEAN.replace("time", "date,time").replace("2024-05-13 ", "13.05.2024,"),
    CLEAN.replace("2024-05-13 10:00:0", "171559440"),
    gzip.compress(CLEAN.encode()),
], ids=lambda text: repr(text[:24]))
def test_ways_of_saving_one_table(text):
    window = whole(text)
    assert (window["start"], window["rows"], window["columns"]["temp"]["sum"]) == (
        "2024-05-13T10:00:00Z", 2, 1236)


@pytest.mark.parametrize("header, rows, keys", [
    ("time,device,temp", [(0, "007", 1), (0, 7, 2), (1, "", 3)], ["(none)", "007", "7"]),
    ("time,who,temp", [(i // 2, "xy"[i % 2], i) for i in range(40)], ["x", "y"]),
    ("time,temperature.gpu,power", [(i // 2, 40 + i % 2, i) for i in range(40)], [None]),
    ("time,sensor", [(i, 510 + i % 3) for i in range(40)], [None]),
    ("time,sensor1,sensor2", [(i, 510 + i % 3, i % 5) for i in range(40)], [None]),
    ("time,request_id,level", [(i, i, "ab"[i % 2]) for i in range(40)], [None]),
    ("time,host,metric,value", [(i // 4, "ab"[i % 2], "tp"[i // 2 % 2], i) for i in range(40)],
     ["a/p", "a/t", "b/p", "b/t"]),
])
def test_keys(header, rows, keys):
    windows = run("--window", "all", "--emit", "windows", save(table(rows, header)))
    assert sorted((w["key"] for w in windows), key=str) == keys


@pytest.mark.parametrize("gap, window", [(1, "10s"), (5, "1m"), (60, "15m"), (3600, "1d"),
                                         (86400, "1mo")])
def test_the_window_holds_ten_rows(gap, window):
    path = save(table([(i * gap, device, 1) for i in range(50) for device in "ab"]))
    assert f"window: {window}\n" in feedtop("check", path).stdout


def test_a_file_with_no_time_gets_row_windows():
    windows = run(save("temp\n1\nERR\n3\n" + "2\n" * 150))
    assert [(w["first_row"], w["rows"], w["start"]) for w in windows] == [
        (1, 100, None), (101, 53, None)]
    assert [windows[0]["columns"]["temp"][name] for name in ("invalid", "mean")] == [1, 2]


@pytest.mark.parametrize("usual, rare, total", [("2", "2,5", 600_000.5), ("", "7", 7)])
def test_one_cell_in_a_large_file_corrects_the_guess(usual, rare, total):
    cells = [rare if i == 123_457 else usual for i in range(300_000)]
    text = "ts;value\n" + "".join(f"{START + i};{cell}\n" for i, cell in enumerate(cells))
    assert whole(text)["columns"]["value"]["sum"] == total


@pytest.mark.parametrize("proof, start", [("13/02/2024", "2024-02-01"),
                                          ("02/13/2024", "2024-01-02")])
def test_one_date_in_a_large_file_settles_the_day_order(proof, start):
    text = "date,n\n" + "01/02/2024,1\n" * 123_457 + f"{proof},1\n" + "01/02/2024,1\n" * 99_999
    window = whole(text)
    assert (window["start"][:10], window["rows"]) == (start, 223_457)


def test_quoted_newlines_across_chunks():
    text = "ts,note,n\n" + "".join(f'{START + i},"one\ntwo ""{i % 3}""\n3,4",1\n'
                                   for i in range(60_000))
    window = whole(text)
    assert (window["rows"], window["columns"]["note"]["top"][0]) == (
        60_000, ['one\ntwo "0"\n3,4', 20_000])


def test_rejects_are_counted_named_and_saved():
    good = table([(i, "a", 1) for i in range(9)], None)
    bad = [f"{iso(9)},a,1,2", "yesterday,a,1", f'{iso(9)},"a,1', f"{iso(9)},a,{'9' * 2_000_000}"]
    path = save("time,device,temp\n" + "".join(good + line + "\n" for line in bad) + good)
    done = feedtop("run", "--emit", "summary", "--strict", "--rejects", "bad.txt", path, status=3)
    assert '"rows":45,"filtered":0,"rejected":4' in done.stdout
    for message in ("11: 4 cells, but only 3", '21: cannot read the time "yesterday"',
                    "31: a quote is never closed", "41: the record is longer than 1 MiB"):
        assert "feed.csv:" + message in done.stderr
    assert bad[1] in Path("bad.txt").read_text()
    assert "rejected 4" in feedtop("--snapshot", path).stdout


@pytest.mark.parametrize("content, cause", [
    (b"\x7fELF\2\1\1" + bytes(range(256)) * 4, "binary file"),
    (CLEAN.encode("utf-16"), "--encoding utf-16"),
    (CLEAN.replace("temp", "°C").encode("cp1252"), "--encoding"),
    ("date,n\n01/02/2024,1\n03/02/2024,2\n", "--time-format"),
    ], ids=lambda value: repr(value[:12]))
def test_what_cannot_be_read_gets_one_line(content, cause):
    done = feedtop("run", save(content), status=1)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and done.stdout == ""


def test_paths_that_are_no_file():
    assert feedtop("nowhere.csv", status=1).stderr == (
        "feedtop: nowhere.csv: No such file or directory\n")
    assert "is a directory" in feedtop(".", status=1).stderr
    assert run(save("")) == run(save("time,temp\n")) == run(stdin="") == []
    assert "time: none" not in feedtop("check", "feed.csv").stdout


def test_an_encoding_is_converted():
    assert "°C" in whole(CLEAN.replace("temp", "°C").encode("utf-16"), "--encoding", "utf-16")[
        "columns"]


def test_sources_with_the_same_columns_are_one_feed():
    paths = [save(table([(0, "a", 1), (2, "a", 3)]), "pumps-1.csv"),
             save(f"temp;device;time\n2,5;a;{iso(1)}\n", "pumps-2.csv"),
             save(table([(0, 5)], "time,flow"), "other.csv")]
    pumps, other = run("--window", "all", "--alert", "flow > 9", *paths)
    assert (pumps["feed"], other["feed"]) == ("pumps", "other")
    assert pumps["columns"]["temp"]["sum"] == 6.5
    assert pumps["columns"]["_source"]["top"] == [["pumps-1.csv", 2], ["pumps-2.csv", 1]]


@pytest.mark.parametrize("text, missing", [("a;b;\n1;2;\n", []), ("a,b,c\n1,2\n", ["c"])])
def test_a_trailing_separator_and_a_short_row(text, missing):
    window = whole(text)
    assert window["rows"] == 1
    assert [name for name, column in window["columns"].items() if column["missing"]] == missing


def test_duplicate_and_blank_names():
    assert list(whole("t,,t,t\n1,2,3,4\n")["columns"]) == ["t", "c2", "t_2", "t_3"]


@pytest.mark.parametrize("cells, figures", [
    (["1", "ERR", "3"], (2, 1, 2)),
    (["MM"] * 20 + ["1", "2", "6"], (3, 20, 3)),
    (["no echo"] * 20 + ["1.5", "2.5", "5"], (3, 20, 3)),
])
def test_a_word_among_readings_is_invalid(cells, figures):
    column = whole(table([(i, "a", cell) for i, cell in enumerate(cells)]))["columns"]["temp"]
    assert (column["count"], column["invalid"], column["mean"]) == figures


def test_long_ids_stay_distinct_and_as_written():
    ids = ["1234567890123456788", "1234567890123456789"]
    path = save(table([(i, ids[i % 2], 1) for i in range(8)], "time,device_id,temp"))
    assert [window["key"] for window in run("--window", "all", path)] == ids


def test_offsets_and_epochs_of_any_unit_may_be_mixed():
    for spellings in (["2020-05-20T18:40:00Z", "2020-05-20T21:40:00+03:00"],
                      ["1590000000", "1590000000000", "1590000000000000", "1590000000000000000",
                       "1.59E9"]):
        window = whole("time,n\n" + "".join(f"{spelling},1\n" for spelling in spellings))
        assert (window["start"], window["end"], window["rows"]) == (
            "2020-05-20T18:40:00Z", "2020-05-20T18:40:00Z", len(spellings))


def test_one_day_order_serves_the_whole_feed_and_a_skipped_hour_is_no_reject():
    assert whole("date,n\n30/04/19,1\n01/05/19,1\n")["end"] == "2019-05-01T00:00:00Z"
    assert whole("time,n\n2024-03-31 02:30:00,1\n", "--zone", "Europe/Rome")["start"] == (
        "2024-03-31T01:30:00Z")


@pytest.mark.parametrize("text", ["", "time,device,temp\n"])
def test_an_empty_file_is_no_error(text):
    assert run("--emit", "summary", save(text))[0]["rows"] == 0
