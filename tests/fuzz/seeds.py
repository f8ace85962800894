"""seeds.py FEEDTOP FOLDER SEEDER...

Writes each fuzz target's seeds and dictionary, from the project's configs, docs, sources and
simulated feeds. A seeder is a program that saves more in the current folder."""
import ast
import csv
import hashlib
import io
import json
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXTREMES = ["0", "-1", "0.5", "1e308", "1e-320", "1e19", "4294967296", "9223372036854775807",
            "-9223372036854775808", "2305843009213693951", "999999999999", "nan", "inf"]


def texts(*patterns):
    return [path.read_text() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def words(*patterns):
    """Those of the sources' strings that are names, or lists of names."""
    strings = re.findall(r'"((?:[^"\\\n]|\\.)*)"', "".join(texts(*patterns)))
    return [word for string in strings if re.fullmatch(r"[\w %:/-]+", string)
            for word in string.split()]


def configs():
    blocks = re.findall(r"```yaml\n(.*?)```", "".join(texts("docs/*.md")), re.S)
    feed = "feeds:\n  pumps:\n    %s\n"
    return texts("config/*.yaml", "config/demos/*.yaml") + blocks + [feed % keys for keys in [
        "window: 10s every 2s", "window: 4 rows every 3", "window: session 5s", "window: 1mo",
        "pivot: {status: temp}", "explode: {tag: words(status)}", "rename: {temp: '${VAR}'}",
        "<<: &a {time: none}\n  b: *a", "zone: Europe/Rome\n    align: 2024-01-01",
        "key: device\n  j: {join: {a: pumps, b: pumps}, by: device, within: 5s, match: nearest}",
        "key: device\n  s: {from: pumps, sequence: a+ b, steps: {a: on, b: temp > a.temp}}",
        "enrich: [t]\ntables:\n  t: {source: t.csv, key: device, valid_from: time, default: x}",
        "key: device\n  w: {from: pumps.windows}\ntables:\n  t: {from: w, key: device}",
        "key: device\nalerts:\n  a: {when: temp > 80, for: 2 rows, inspect: {last: 1m}}"]]


def expressions():
    """Each function of the docs, over each kind of window, with the fixture's columns."""
    columns = {"x": "temp", "cond": "on", "c": "on", "a": "temp", "b": "flow", "s": "status",
               "sep": "' '", "regex": "'#(\\w+)'", "item": "status", "group": "status",
               "shape": "depot", "q": "0.9", "lat2": "53", "lon2": "-3", "lat": "lat",
               "lon": "lon", "W": "W", "ahead": "5s", "half_life": "5s"}
    [page] = texts("docs/expressions.md")
    calls = [f"{name}({', '.join(columns.get(each, '2') for each in arguments.split(', '))})"
             for name, arguments in re.findall(r"`(\w+)\(([\w, .]+)\)`", page)]
    calls += [f"{name}({arguments})" for names in re.findall(r"`([a-z_ ]+)`", page)
              for name in names.split() for arguments in ["temp", "temp, W", "time", "status"]]
    windows = ["10s", "3 rows", "this 1m", "decay 5s", "unique status", "unique status 9s"]
    seeds = {f"derive: {call.replace('W', window)}" for call in calls for window in windows}
    seeds |= {f"when: {condition}" for condition in re.findall(
        r'\{"(.*)", "[01?]{2}"\}', texts("tests/unit/expr/expr_test.c")[0].replace('\\"', '"'))}
    steps = "\na: temp < 75\nb: temp > a.temp\nc: mean(flow, 5s) > sum(a.flow)"
    return [*seeds, "derive: predict(failure)\nderive: probability(failure, 'fails')",
            "where: device in limits and temp < limits[device].max_temp",
            "explode: extract_all(status, '#\\w+')\nderive: lift(item)",
            "when: count(true, 5s) < 2\nclear: temp < 60\n"
            "message: {{{key} {temp:.1f} {`flow`:.0%} {time:%F %T} {status} {rule}",
            *(f"sequence: {pattern}{steps}\nderive: quantile(a.temp, 0.5) + duration + b.count"
              for pattern in ["a+ b c?", "a{2,3}? (b | c)*", "a ... b (?=c)", "a b not c"])]


def shapes():
    ring = [[170, 80], [-170, 80], [-60, 85], [60, 81]]
    figures = {"Point": ring[0], "LineString": ring, "Polygon": [ring, ring[:3]]}
    geometries = [{"type": prefix + kind, "coordinates": [figure] if prefix else figure}
                  for kind, figure in figures.items() for prefix in ["", "Multi"]]
    return [json.dumps(each) for each in [
        *geometries, {"type": "GeometryCollection", "geometries": geometries[:2]}]]


def store_changes():
    database = sqlite3.connect(":memory:")
    database.executescript(texts("src/store/layout.sql")[0])
    cells = database.execute("select t.name, c.name, c.type from sqlite_master as t, "
                             "pragma_table_info(t.name) as c where t.type = 'table'").fetchall()
    values = {"INTEGER": ["null", "-1", "9223372036854775807", "-9223372036854775808"],
              "REAL": ["null", "-1e999"]}
    ledger = ["1 1 0 1 # 0 0 5", "1 1 0 0 #", "2 1 0 2 # 0 5 9 1 0 3", "2 1 1 2 #"]
    return [f"{table} {column} {row} {value}" for table, column, kind in cells for row in "0*"
            for value in values.get(kind, ["null", "x"])] + [
        'blocks rows * [["device","temp","status"],[1,1711846740000000,"a","a",1.5,"ok"]]',
        "editions window 0 4 rows every 2", "editions natural_window 0 1mo",
        "L" + "".join(f"feedtop-tally-1 {line}\n" for line in ledger)]


def feeds(feedtop):
    """The first byte gives the settings; see formats_fuzz.c."""
    seeds = texts("config/demos/*.csv")
    for demo in ["fleet", "tracking", "counting"]:
        with subprocess.Popen([feedtop, "demo", demo, "--raw"], stdout=subprocess.PIPE,
                              text=True) as process:
            text = "".join(process.stdout.readline() for _ in range(9))
            process.kill()
        rows = list(csv.DictReader(io.StringIO(text)))
        seeds += [text, text.replace(",", ";").replace(".", ","), text.replace(",", "  "),
                  re.sub(r"[^,\n]+", r'"\g<0>"', text), json.dumps(rows[:3], indent=1),
                  "".join(re.sub(r'"(-?[\d.]+)"', r"\1", json.dumps(row)) + "\n" for row in rows),
                  "".join(" ".join(map("=".join, row.items())) + "\n" for row in rows)]
    times = ["1700000000.5", "1700000000000", "30/04/19 10.00.00", "4/5/2019,1:02 PM", "20190430",
             "Dec 31 23:59:59", "2023-10-29 02:30:00", '"Tue, 30 Apr 2019 10:00:00 GMT"']
    seeds += [f"time,v\n{time},1 kg\n{time},\"1,200.5\"\n{time},NA\n" for time in times]
    seeds += [line * 3 for line in [
        '10.0.0.1 - ann [30/Apr/2019:10:00:00 +0200] "GET /a?b HTTP/1.1" 200 12 "-" "curl"\n',
        "Apr 30 10:00:00 host cron[12]: a job ran\n",
        "<34>1 2019-04-30T10:00:00Z host su 1 ID7 [a b=\"c\"] it failed\n",
        "2019-04-30 10:00:00,123 ERROR [main] it broke\n  at a.b(C.java:1)\n",
        '# TYPE up counter\nup{job="a",le="+Inf"} 1 1700000000000\n',
        '{"t":1700000000,"a":{"b":[1,"c"],"d":"\\u00e9\\n"},"e":null,"f":true}\n']]
    for source in texts("tests/e2e/test_formats.py", "tests/e2e/test_tool_output.py"):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and re.search(r"\d.{15}", str(node.value)):
                seeds.append("".join(f"{node.value}\n".replace("{}", digit) for digit in "123"))
    return ["0" + seed for seed in seeds] + [
        "4%d.%m.%y %j %I:%M:%S %p %z\ntime,v\n" + "30.04.19 120 10:00:00 PM +0200,1\n" * 3]


def save(folder, seeds, dictionary):
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / hashlib.sha1(seed.encode()).hexdigest()).write_text(seed)
    folder.with_suffix(".dict").write_text("".join(
        '"%s"\n' % "".join(f"\\x{byte:02x}" for byte in word.encode())
        for word in sorted({*dictionary, *EXTREMES}) if len(word) < 64))


def main(feedtop, folder, *seeders):
    folder = Path(folder)
    columns = "time device temp pressure flow status lat lon on empty".split()
    spans = ["1ms", "0s", "5s", "1mo", "99999d", " rows", " every ", "session "]
    save(folder / "formats", feeds(feedtop),
         words("src/format/*.c", "src/base/time_format.c") + ['""', "\\u", "\r\n", "\ufeff"])
    save(folder / "expressions", expressions(), words("src/expr/*.c") + columns + spans + [
        "\nderive: ", "\nwhere: ", "\nwhen: ", " and ", " or ", " in ", "(?=", "...", "d1", "a."])
    save(folder / "config", configs(), columns + spans + ["${VAR}", "<<: ", "&a ", "*a"] + [
        f"\n    {key}: " for key in words("src/data/settings.c", "src/sink/settings.c")]
        + words("src/data/*.c", "src/config/config.c"))
    save(folder / "references", texts("config/demos/*.pmml", "config/demos/*.geojson") + shapes(),
         words("src/model/*.c", "src/reference/geojson.c") + ["180", "-180", "360", "90"])
    save(folder / "store", store_changes(),
         words("src/store/feeds.c", "src/engine/bulletin.h") + spans + ["null"])
    for seeder in seeders:
        subprocess.run([Path(seeder).resolve()], check=True, capture_output=True,
                       cwd=folder / ("store" if "tally" in Path(seeder).name else "references"))


if __name__ == "__main__":
    main(*sys.argv[1:])
