"""What common programs print, read with no flags."""
import pytest

from driver import Follower, append, feedtop, iso, run, save

BANNER = "Linux 6.1.0-18-amd64 (web1) \t{} \t_x86_64_\t(2 CPU)\n\n"
REQUEST = ('10.0.1.2:33317 [14/Nov/2023:22:00:0{}.000] http-in static/srv1 10/0/-1/69/+109 503 '
           '2750 - - SC-- 1/1/1/1/0 0/0 {{a.eu}} "GET /a?b=1 HTTP/1.1"')
REQUEST_VALUES = {
    "client": "10.0.1.2", "frontend": "http-in", "backend": "static", "server": "srv1",
    "request_ms": 10, "queue_ms": 0, "response_ms": 69, "total_ms": 109, "status": "503",
    "bytes": 2750, "termination": "SC--", "method": "GET", "path": "/a", "query": "b=1"}


def rows_in(text):
    """The file's rows, which the config that `check` prints has to give as well."""
    rows = run("--emit", "rows", save(text))
    assert run("--emit", "rows", "-c", save(feedtop("check", "feed.csv").stdout, "c.yaml")) == rows
    return [(row["key"], row["time"],
             {name: value for name, value in row["values"].items() if value is not None})
            for row in rows]


@pytest.mark.parametrize("line, key, values", [
    ("2023-11-14T22:00:0{}Z INFO it is up", None, {"level": "INFO", "line": "INFO it is up"}),
    ("2023-11-14 23:00:0{} CET [12] LOG: an error", None, {"line": "[12] LOG: an error"}),
    ("2023/11/14 22:00:0{} [warn] 1#1: slow", None, {"level": "warn", "line": "[warn] 1#1: slow"}),
    ("ERROR 2023-11-14 22:00:0{},000 no", None, {"level": "ERROR", "line": "ERROR no"}),
    ("1:M 14 Nov 2023 22:00:0{}.000 * Ready", None, {"line": "1:M * Ready"}),
    ("\033[2m2023-11-14T22:00:0{}Z\033[0m \033[1;31mWARN\033[0m hot", None,
     {"level": "WARN", "line": "WARN hot"}),
    ("<34>1 2023-11-14T22:00:0{}Z web1 su - ID47 - it failed ", "web1",
     {"host": "web1", "program": "su", "message": "it failed"}),
    (REQUEST, None, REQUEST_VALUES),
    ("Nov 14 22:00:09 lb1 haproxy[14389]: " + REQUEST, None, REQUEST_VALUES),
    ("web.a.load 1.5 169999920{}", "web.a.load", {"metric": "web.a.load", "value": 1.5}),
    (r'cpu,host=a\ b n=2i,on=t,say="x, \"y\"" 169999920{}000000000', "a b",
     {"measurement": "cpu", "host": "a b", "n": 2, "on": True, "say": 'x, "y"'}),
    ("[169999920{}.000000] 64 bytes from ::1: icmp_seq=7 ttl=57 time=1.25 ms", None,
     {"seq": 7, "ttl": 57, "rtt": 1.25}),
])
def test_a_line_with_a_time(line, key, values):
    assert rows_in("".join(line.format(i) + "\n" for i in range(4))) == [
        (key, iso(i), values) for i in range(4)]


@pytest.mark.parametrize("line", ["temp:{}.5,hum:40", "temp:{}.5 hum:40", "temp={}.5;hum=40",
                                  "temp={}.5, hum=40", "temp: {}.5 *C\thum: 40 %",
                                  "temp: {}.5°C | hum: 40%", "temp: {},5 hum: 40"])
def test_readings_after_their_labels(line):
    assert rows_in("".join(line.format(i) + "\r\n" for i in range(4))) == [
        (None, None, {"temp": i + 0.5, "hum": 40}) for i in range(4)]


def test_pairs_with_a_colon_in_a_value_are_still_logfmt():
    assert "format: logfmt" in feedtop("check", save("n=1 at=10:30 m=2\n" * 3)).stdout


def test_klog_and_the_lines_that_go_on_from_it():
    rows = rows_in("E1114 22:00:00.500000       1 a.go:12] it broke\n\tin b\n"
                   "I1114 22:00:01.000000       1 a.go:13] fine\n")
    assert [(time[4:], values) for _, time, values in rows] == [
        ("-11-14T22:00:00.500Z",
         {"level": "E", "pid": 1, "caller": "a.go:12", "message": "it broke"}),
        ("-11-14T22:00:00.500Z", {"message": "in b"}),
        ("-11-14T22:00:01Z", {"level": "I", "pid": 1, "caller": "a.go:13", "message": "fine"})]


def test_a_ping_with_no_answer_is_a_missing_value():
    rows = rows_in("PING a (10.0.0.1) 56(84) bytes of data.\n"
                   "64 bytes from 10.0.0.1: icmp_seq=1 ttl=57 time=9.5 ms\n"
                   "Request timeout for icmp_seq 2\n\n--- a ping statistics ---\n")
    assert [values for *_, values in rows] == [{"seq": 1, "ttl": 57, "rtt": 9.5}, {"seq": 2}]


@pytest.mark.parametrize("is_timed", [False, True])
@pytest.mark.parametrize("has_processors", [False, True])
def test_iostat(is_timed, has_processors):
    text, expected = BANNER.format("11/14/2023"), []
    for i in range(3000):  # several chunks
        time = iso(i) if is_timed else None
        text += f"11/14/2023 10:{i // 60:02}:{i % 60:02} PM\n" * is_timed
        text += f"avg-cpu:  %user   %idle\n           {i}.50   90.00\n\n" * has_processors
        text += f"Device   tps   kB_read/s\nsda   {i}   2.00\ndm-0   3.00   4.00\n\n\n"
        expected += [("avg-cpu", time, {"%user": i + 0.5, "%idle": 90})] * has_processors
        expected += [("sda", time, {"tps": i, "kB_read/s": 2}),
                     ("dm-0", time, {"tps": 3, "kB_read/s": 4})]
    assert rows_in(text) == [(key, time, {"Device": key, **rest}) for key, time, rest in expected]


def sar(date, *clocks):
    return BANNER.format(date) + f"{clocks[0]}  CPU  %user\n" + "".join(
        f"{clock}  all  1.50\n" for clock in clocks[1:]) + "Average:  all  1.50\n"


@pytest.mark.parametrize("date, clocks", [
    ("11/04/2023", ["11:40:00 PM", "11:50:00 PM", "12:00:00 AM"]),
    ("2023-11-04", ["23:40:00", "23:50:00", "00:00:00"]),
    ("04.11.2023", ["23:40:00", "23:50:00", "00:00:00"]),
])
def test_sar_takes_its_date_from_the_first_line(date, clocks):
    times = ["2023-11-04T23:50:00Z", "2023-11-05T00:00:00Z"]
    assert [time for _, time, _ in rows_in(sar(date, *clocks))] == times
    assert [row["time"] for row in run("--emit", "rows", stdin=sar(date, *clocks))] == times


def test_sar_with_a_date_that_reads_both_ways_has_no_time():
    assert rows_in(sar("11/04/23", "23:40:00", "23:50:00", "23:55:00"))[0][1] is None


def test_a_sar_that_keeps_running_has_the_time_of_arrival():
    with Follower("--emit", "rows", "-") as follower:
        follower.process.stdin.write(sar("2023-11-04", "23:40:00", "23:50:00", "23:55:00").encode())
        assert follower.next()["time"] > iso(0)


@pytest.mark.parametrize("first", [BANNER.format("2023-11-04"), "PING a (::1) 56 data bytes\n"])
def test_a_tool_s_first_line_is_no_row_while_it_pauses(first):
    assert run("--emit", "rows", stdin=first) == []


@pytest.mark.parametrize("first, rest, column", [
    (BANNER.format("2023-11-04"), "23:40:00  CPU  %user\n23:40:01  all  1.5\n", "%user"),
    ("PING a (::1) 56 data bytes\n", "64 bytes from ::1: icmp_seq=1 ttl=5 time=1.5 ms\n", "rtt")])
def test_the_rows_that_come_after_that_pause(first, rest, column):
    with Follower("--emit", "rows", save(first)) as follower:
        follower.has_opened("feed.csv")
        append(rest)
        assert follower.next()["values"][column] == 1.5


def test_a_column_of_months_is_the_time():
    assert rows_in("month,sales\n2020-11,1\n2020-12,2\n")[1] == (
        None, "2020-12-01T00:00:00Z", {"sales": 2})


@pytest.mark.parametrize("text", [
    sar("2023-11-04", *(f"23:{minute}:00" for minute in range(10, 50))),
    "".join(f"INFO 2023-11-14 22:00:{second} it is up\n" for second in range(10, 50)),
    "".join(REQUEST.format(second // 4) + "\n" for second in range(40)),
], ids=["sar", "lines", "haproxy"])
def test_a_run_with_a_store_goes_on_with_what_the_first_lines_said(text):
    whole = run("--emit", "rows", save(text))
    save("".join(text.splitlines(True)[:25]))
    first = run("--emit", "rows", "--store", "store.db", "feed.csv")
    append("".join(text.splitlines(True)[25:]))
    assert first + run("--emit", "rows", "--store", "store.db", "feed.csv") == whole
