"""What particular programs write, each of which stands for a kind of file."""
import json
from pathlib import Path

import pytest

from driver import START, Follower, feedtop, iso, run, save, table

VMSTAT = ("procs ---memory--- ---cpu--- ---timestamp---\n"
          " r  b  swpd  free  us  id                 CEST\n")
ACCESS = '10.0.0.7 - - [14/Oct/2026:11:58:00 +0000] "GET /a HTTP/1.1" 200 685 "-" "curl/8"'


def rows_of(text, *arguments):
    return run("--emit", "rows", save(text), *arguments)


def vmstat_line(second):
    return f" 1  0     0  9000   5  {85 + second * second % 7}  2026-10-14 12:00:{second:02}\n"


def test_idle_time_is_not_an_id_and_a_zone_may_name_the_time():
    rows = rows_of(VMSTAT + "".join(map(vmstat_line, range(60))))
    assert [(row["key"], row["time"]) for row in rows] == [
        (None, f"2026-10-14T10:00:{second:02}Z") for second in range(60)]


def test_one_timed_row_under_a_banner_is_a_table():
    with Follower("--emit", "rows", "-") as follower:
        follower.process.stdin.write((VMSTAT + vmstat_line(0)).encode())
        assert follower.next()["values"]["id"] == 85


def test_a_header_that_starts_with_the_time_of_day():
    blocks = "".join(f"\n11:58:{i:02} AM  IFACE  rx/s\n11:58:{i + 1:02} AM  lo  {i}.50\n"
                     f"11:58:{i + 1:02} AM  eth0  7.00\n" for i in range(20))
    windows = run("--window", "all", save(f"Linux 6.1 (web1)\n{blocks}Average:  lo  10.00\n"))
    assert [(w["key"], w["rows"], w["columns"]["rx/s"]["mean"]) for w in windows] == [
        ("eth0", 20, 7), ("lo", 20, 10)]


@pytest.mark.parametrize("line, values", [
    (ACCESS + " 391 0.472 [web] 612 0.004", {"request_time": 0.472}),
    (ACCESS + " 391 1024", {"request_time": None}),
    (ACCESS + " 17", {"request_time": 17}),
    ("www.example.org:443 " + ACCESS, {"client": "10.0.0.7", "vhost": "www.example.org:443"}),
])
def test_what_a_site_adds_to_its_access_log(line, values):
    [row] = rows_of(line + "\n")
    assert {name: row["values"].get(name) for name in values} == values


def test_a_log_that_labels_its_names():
    head = "#Software: a server\n#Fields: date time path agent took\n"
    rows = rows_of((head + "2026-10-14 11:58:00 /a Moz+(NT;+x64) 57\n" * 3) * 2)
    assert [row["values"] for row in rows] == [
        {"path": "/a", "agent": "Moz+(NT;+x64)", "took": 57}] * 6


def test_the_bounds_of_a_query_are_not_the_time():
    text = "_start,_stop,_time,_value\n" + "".join(
        f"{iso(0)},{iso(3600)},{iso(60 * i)},1\n" for i in range(5))
    assert [row["time"] for row in rows_of(text)] == [iso(60 * i) for i in range(5)]


def test_a_time_with_its_zone_spelt_out():
    [row] = rows_of("time,v\nWed Oct 14 2026 11:58:00 GMT+0200 (Central European Summer Time),9\n")
    assert (row["time"], row["values"]) == ("2026-10-14T09:58:00Z", {"v": 9})


def test_a_banner_is_no_header_for_longer_lines():
    replies = "[1791979080.5] 64 bytes from 1.2.3.4: probe=1 hops=57 took=11.3 ms\n" * 9
    assert len(rows_of("PROBE a (1.2.3.4) 56(84) bytes of data.\n" + replies)) == 10


@pytest.mark.parametrize("cell, value", [
    ("($82.00)", -82), ("(1.5)", -1.5), ("82.50-", -82.5), ("2Gi", 2)])
def test_more_ways_to_write_a_number(cell, value):
    assert rows_of(table([(0, cell)], "time,v"))[0]["values"]["v"] == value


LONG = [(i, "a", *reading) for i in range(9) for reading in [
    ("door", ["open", "shut"][i % 2]), ("lamp", "on"), ("temp", 20.5 if i else "unavailable")]]


def test_readings_and_words_in_one_column():
    name = save(table(LONG, "time,device,metric,value"))
    door, _, temp = windows = run("--window", "all", name)
    assert "value" not in door["columns"] and door["columns"]["value_text"] == {
        "count": 9, "missing": 0, "distinct": 2, "top": [["open", 5], ["shut", 4]]}
    assert [temp["columns"]["value"][figure] for figure in ("count", "invalid", "mean")] == [
        8, 1, 20.5]
    assert run("-c", save(feedtop("check", "--window", "all", name).stdout, "c.yaml")) == windows


def test_each_pivoted_metric_has_its_own_type():
    rows = rows_of(table(LONG, "time,device,metric,value"), "--pivot", "metric=value")
    assert rows[1]["values"] == {"device": "a", "door": "shut", "lamp": "on", "temp": 20.5}


def test_each_file_of_a_glob_has_its_own_decimal_mark():
    save(f"time,x\n{iso(0)},1.5\n{iso(1)},2.5\n", "1.csv")
    save(f"time;x\n{iso(2)};3,5\n", "2.csv")
    assert [row["values"]["x"] for row in run("--emit", "rows", "*.csv")] == [1.5, 2.5, 3.5]


def test_rows_inside_one_object_get_a_message():
    reply = json.dumps({"data": [{"time": iso(i), "v": i} for i in range(3)]}, indent=1)
    assert "jq -c '.data[]'" in feedtop("run", save(reply), status=1).stderr


def test_a_search_does_not_start_inside_a_quoted_cell():
    name = save("time,note\n" + "".join(f'{iso(i)},"one\ntwo, more"\n' for i in range(80_000)))
    for since in range(30_000, 30_005):
        [summary] = run("--emit", "summary", "--since", iso(since), "--until", iso(40_000), name)
        assert (summary["rows"], summary["rejected"]) == (40_000 - since, 0)


def test_a_quiet_devices_window_is_not_late():
    times = zip([0, 2, 12, 420, 421, 431, 436], "abacaac")
    save("ts,device,x\n" + "".join(f"{START + 59 + time},{key},1\n" for time, key in times))
    config = save("feeds:\n  p: {source: feed.csv, key: device, window: 1m}\n"
                  "  w: {from: p.windows, key: none, derive: {total: sum(rows)}}\n", "c.yaml")
    *rows, summary = run("-c", config, "--feed", "w", "--emit", "rows,summary")
    assert (rows[-1]["values"]["total"], summary["late"]) == (7, 0)


def test_neither_a_past_period_nor_a_test_message_reaches_an_archive():
    save(table([(0, "a", 90), (60, "a", 10)]))
    config = save("feeds: {p: {source: feed.csv, sinks: [rows]}}\n"
                  "alerts: {hot: {when: temp > 80, notify: [pager]}}\n"
                  "sinks: {rows: {file: rows.csv}, pager: {exec: [touch, paged]}}\n", "c.yaml")
    assert run("-f", "--until", iso(30), "--emit", "alerts", "-c", config)[0]["state"] == "firing"
    assert not Path("paged").exists()
    feedtop("check", "--notify", "-c", config)
    assert Path("paged").exists() and Path("rows.csv").read_text() == ""
