"""The formats besides delimited text."""
import csv
import json
from pathlib import Path

import pytest

from driver import START, Follower, append, feedtop, iso, run, save, shared, whole

OBJECTS = [{"time": iso(i), "host": "ab"[i % 2], "cpu": {"load": i}} for i in range(10)]


def lines(objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


@pytest.mark.parametrize("text", [
    lines(OBJECTS),
    json.dumps(OBJECTS),
    json.dumps(OBJECTS, indent=2),
    "".join(json.dumps(item, indent=1) for item in OBJECTS),
    lines({**item, "cpu": {"load": str(i)}, "l": [i]} for i, item in enumerate(OBJECTS)),
    "".join(f'time={o["time"]} host="{o["host"]}" cpu.load={i}\n' for i, o in enumerate(OBJECTS)),
    "time                host  cpu.load\n" + "".join(
        f'{o["time"][:19].replace("T", " ")} {o["host"]} {i:9}\n' for i, o in enumerate(OBJECTS)),
], ids=["lines", "array", "pretty", "run together", "strings", "logfmt", "columns"])
def test_one_feed_in_each_format(text):
    windows = run("--window", "all", save(text))
    assert [(w["key"], w["start"], w["columns"]["cpu.load"]["sum"]) for w in windows] == [
        ("a", iso(0), 20), ("b", iso(1), 25)]
    assert run("-c", save(feedtop("check", "--window", "all", "feed.csv").stdout, "c.yaml")) == (
        windows)


@pytest.mark.parametrize("write", [lines, json.dumps])
def test_a_field_that_comes_once_in_a_large_json_file(write):
    objects = [{"ts": START + i, "n": 1, "s": "},{\""} for i in range(100_000)]
    objects[61_234]["rare"] = 2.5
    columns = whole(write(objects))["columns"]
    assert (columns["n"]["sum"], columns["rare"]["sum"], columns["s"]["top"]) == (
        100_000, 2.5, [["},{\"", 100_000]])


def test_a_device_shows_only_the_columns_it_has_sent():
    objects = [{"time": iso(i), "host": "ba"[i % 2], ["fan", "door"][i % 2]: i} for i in range(9)]
    assert "+ b - last" in feedtop("--snapshot", save(lines(objects)), LC_ALL="C").stdout
    screen = feedtop("--snapshot", "--sort", "key", "feed.csv", LC_ALL="C").stdout
    table, details = screen.split("+ a - last")
    assert "Devices - fan" in table and "+ a - door" in details and "fan" not in details


def test_broken_json_costs_one_line():
    text = lines(OBJECTS[:5]) + '{"time": "cut off\n[warn] a log line\n' + lines(OBJECTS[5:])
    done = feedtop("run", "--emit", "summary", save(text))
    assert '"rows":10,"filtered":0,"rejected":2' in done.stdout and "feed.csv:7: " in done.stderr


def test_a_rule_may_name_a_field_that_comes_later():
    save(lines(OBJECTS))
    with Follower("--emit", "rows,alerts", "--watches", "none", "--alert", "fan > 1",
                  "feed.csv") as follower:
        assert follower.next()["values"] == {"host": "a", "cpu.load": 0}
        append(lines([{**OBJECTS[9], "fan": 2}]))
        assert [follower.next() for _ in range(11)][-1]["values"] == {"fan": 2}


def test_json_values_that_must_be_accepted():
    paths = sorted(Path(shared("data/formats/jsontestsuite")).glob("y_*.json"))
    text = b"".join(b'{"n":1,"v":' + path.read_bytes() + b"}\n" for path in paths)
    assert whole(text, "--time", "none")["rows"] == len(paths) > 90


def test_an_access_log():
    line = ('10.0.0.{0} - - [14/Nov/2023:23:00:0{0} +0100] "GET /a?x={0} HTTP/1.1" {1} 50 "-" '
            '"curl \\"8\\"" "-" 0.25 upstream=app\n')
    path = save("".join(line.format(i, 502 if i == 3 else 200) for i in range(5)))
    rows = run("--emit", "rows,alerts", "--alert", "status >= 500", path)
    assert (rows[0]["key"], rows[0]["time"], rows[4]["time"]) == (None, iso(0), iso(3))
    assert rows[0]["values"] == {
        "client": "10.0.0.0", "method": "GET", "path": "/a", "query": "x=0", "status": "200",
        "bytes": 50, "referer": None, "agent": 'curl "8"', "request_time": 0.25, "upstream": "app"}
    assert rows[4]["type"] == "alert"


@pytest.mark.parametrize("time", ["Nov  4 22:00:00", "2023-11-04T22:00:00.000000+00:00"])
def test_syslog(time):
    [row] = run("--emit", "rows", save(f"{time} web1 sshd[42]: Accepted key, port 22\n"))
    assert (row["key"], row["time"][4:]) == ("web1", "-11-04T22:00:00Z")
    assert row["values"] == {"host": "web1", "program": "sshd", "pid": 42,
                             "message": "Accepted key, port 22"}


@pytest.mark.parametrize("stamp", ["2023-11-14 22:00:0{},000", "[Tue Nov 14 22:00:0{} 2023]"])
def test_any_other_log_is_a_time_and_a_line(stamp):
    said = ["INFO up", "ERROR it broke, badly", "  at Main.run(Main.java:42)", "INFO up again"]
    text = "".join((line if "at " in line else f"{stamp.format(i)} {line}") + "\n"
                   for i, line in enumerate(said))
    assert [(row["time"], row["values"]) for row in run("--emit", "rows", save(text))] == [
        (iso(second), {**level, "line": line.strip()}) for second, line, level in zip(
            [0, 1, 1, 3], said, [{"level": "INFO"}, {"level": "ERROR"}, {}, {"level": "INFO"}])]


def test_the_journal_is_keyed_by_unit():
    entries = [{"__CURSOR": f"s={i}", "__REALTIME_TIMESTAMP": str((START + i) * 10**6),
                "_HOSTNAME": "web1", "_PID": str(i % 5), "_SYSTEMD_UNIT": "ab"[i % 2] + ".service",
                "MESSAGE": f"tick {i}"} for i in range(20)]
    windows = run("--window", "all", save(lines(entries)))
    assert [(w["key"], w["start"]) for w in windows] == [("a.service", iso(0)),
                                                         ("b.service", iso(1))]


def test_csv_files_beside_their_right_readings():
    for path in Path(shared("data/formats/csv-spectrum/csvs")).glob("*.csv"):
        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_text())
        types = [f"--types={name}=text" for name in expected[0]]
        rows = run("--emit", "rows", "--key", "none", *types, str(path))
        assert [{name: value or "" for name, value in row["values"].items()}
                for row in rows] == expected, path.name


def test_a_pattern_with_named_groups():
    flags = ["--pattern", r"^at (?<time>\S+) took (?<ms>\d+)ms"]
    window = whole(f"at {iso(0)} took 5ms\nnoise\nat {iso(1)} took 7ms\n", *flags)
    assert (window["end"], window["columns"]["ms"]["mean"]) == (iso(1), 6)
    assert "(?<ms>" in feedtop("check", *flags, "feed.csv").stdout


@pytest.mark.parametrize("number", ["001", "005", "006", "007", "008", "009", "010"])
def test_w3c_files_beside_their_right_readings(number):
    path = shared(f"data/formats/csvw/test{number}.csv")
    reading = json.loads(Path(path).with_suffix(".json").read_text())
    rows = run("--emit", "rows", "--time", "none", path)
    assert [{name: str(cell) for name, cell in row["values"].items() if cell is not None}
            for row in rows] == [row["describes"][0] for row in reading["tables"][0]["row"]]


@pytest.mark.parametrize("name, encoding", [("utf8", ""), ("utf8-bom", ""), ("utf16", "utf-16le"),
                                            ("utf16-bom", "utf-16")])
def test_w3c_files_in_each_encoding(name, encoding):
    path = shared(f"data/formats/csvw/test-{name}.csv")
    if encoding:
        assert f"--encoding {encoding}\n" in feedtop("run", path, status=1).stderr
    rows = run("--emit", "rows", "--time", "none", "--encoding", encoding or "utf-8", path)
    with open(path, encoding=encoding or "utf-8-sig", newline="") as file:
        assert [row["values"]["test text"] for row in rows] == [
            row["test text"] for row in csv.DictReader(file)]
