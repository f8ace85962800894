"""What is at a limit is read, and what is past it is refused, in little memory and time."""
import gzip
import json
import resource
import subprocess

import pytest

from driver import FEEDTOP, PATIENCE, START, is_sanitized, save

MIB = 1 << 20
CAPS = {} if is_sanitized() else {resource.RLIMIT_DATA: 192 * MIB, resource.RLIMIT_CPU: 10}
GOOD_CSV = "".join(f"{START + i},a,ok\n" for i in range(9))
GOOD_JSON = "".join(f'{{"ts":{START + i},"note":"ok"}}\n' for i in range(9))


def capped(*arguments, stdin=b""):
    def set_caps():
        for kind, most in CAPS.items():
            resource.setrlimit(kind, (most, most))

    done = subprocess.run([FEEDTOP, "run", "--threads", "2", *arguments], input=stdin,
                          capture_output=True, preexec_fn=set_caps, timeout=4 * PATIENCE)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def read(way, content, *flags):
    content = content.encode()
    if way == "pipe":
        return capped(*flags, stdin=content)
    return capped(*flags, save(gzip.compress(content, 1), "feed.gz") if way == "gzip" else
                  save(content, "feed"))


def filled(start, end, size, filler="x"):
    return start + filler * (size - len(start) - len(end)) + end + "\n"


def among_csv(record):
    return "ts,device,note\n" + GOOD_CSV + record + GOOD_CSV


def among_json(record):
    return GOOD_JSON + record + GOOD_JSON


def wide_csv(columns):
    return ",".join(f"c{i}x" for i in range(columns)) + "\n" + ("1," * (columns - 1) + "1\n") * 19


def fields(count, form, separator):
    return separator.join(form % i for i in range(count))


def nested_json(opener, closer):
    return lambda depth: among_json(
        f'{{"ts":{START},"deep":{opener * (depth - 1)}1{closer * (depth - 1)}}}\n')


def long_layout(metrics):
    return "ts,device,metric,value\n" + "".join(
        f"{START + i % 19},a,m{i},1\n" for i in sorted(range(metrics), key=lambda i: i % 19))


# Each input has 19 rows. Past its limit, one of them is rejected, or else the whole is refused.
ONE, WHOLE = "one", "whole"
INPUTS = {
    "csv record": (MIB, lambda size: among_csv(filled(f"{START},a,", "", size)), ONE, "1 MiB"),
    "quoted record": (MIB, lambda size: among_csv(filled(f'{START},a,"""', '"', size)), ONE,
                      "1 MiB"),
    "json record": (MIB, lambda size: among_json(filled(f'{{"ts":{START},"note":"', '"}', size)),
                    ONE, "1 MiB"),
    "log record": (MIB, lambda size: "it is well\n" * 9 + filled("it is ", "", size)
                   + "it is well\n" * 9, ONE, "1 MiB", "--format", "lines"),
    "header": (MIB, lambda size: filled("ts,device,", "", size) + GOOD_CSV * 2 + f"{START},a,ok\n",
               WHOLE, "1 MiB"),
    "csv columns": (4096, wide_csv, WHOLE, "4,096 columns"),
    "json columns": (4096, lambda count: among_json(
        f'{{"ts":{START},{fields(count - 2, chr(34) + "c%d" + chr(34) + ":1", ",")}}}\n'), ONE,
        "4,096 columns"),
    "logfmt columns": (4096, lambda count: "a=1 b=2\n" * 9 + fields(count - 2, "c%d=1", " ")
                       + "\n" + "a=1 b=2\n" * 9, ONE, "4,096 columns"),
    "pivoted columns": (4096, lambda count: long_layout(count - 2), WHOLE, "4,096 columns",
                        "--pivot", "metric=value"),
    "json objects": (64, nested_json('{"a":', "}"), ONE, "nested more than 64 deep"),
    "json arrays": (64, nested_json("[", "]"), ONE, "nested more than 64 deep"),
}


@pytest.mark.parametrize("way", ["file", "pipe", "gzip"])
@pytest.mark.parametrize("name", INPUTS)
def test_an_input_at_its_limit_and_past_it(name, way):
    limit, make, refused, message, *flags = INPUTS[name]
    flags += ["--emit", "summary"]
    status, printed, errors = read(way, make(limit), *flags)
    assert (status, errors) == (0, "") and json.loads(printed)["rows"] == 19
    for size in (limit + 1, 8 * limit):
        status, printed, errors = read(way, make(size), *flags)
        assert message in errors and len(errors) < 1000
        if refused == WHOLE:
            assert (status, printed, errors.count("\n")) == (1, "", 1)
        else:
            summary = json.loads(printed)
            assert (status, summary["rows"], summary["rejected"]) == (0, 18, 1)


FEED = "feeds:\n  pumps:\n    source: feed.csv\n"


def condition(make):
    return lambda depth: f"{FEED}    where: '{make(depth)}'\n"


def merged(depth):
    """The top, feeds and pumps are three of the levels."""
    return f"{FEED}    <<: {'{<<: ' * (depth - 4)}{{key: device}}{'}' * (depth - 4)}\n"


def sequence(depth):
    return (f"{FEED}  runs:\n    from: pumps\n    steps: {{a: true}}\n"
            f"    sequence: {'(' * depth}a{')' * depth}\n")


def shape(depth):
    save('{"type":"Point","coordinates":[1,2],"x":%s1%s}' % ("[" * (depth - 1), "]" * (depth - 1)),
         "shape.json")
    return FEED + "shapes: {deep: shape.json}\n"


def many(first, last, line):
    return "".join(line.format(i=i, before=i - 1) for i in range(first, last + 1))


DEEP = "nested more than 64 deep"
CONFIGS = {
    "size": (MIB, lambda size: filled(FEED + "#", "", size - 1), "at most 1 MiB"),
    "yaml": (64, merged, DEEP),
    "brackets": (64, condition(lambda depth: "(" * depth + "true" + ")" * depth), DEEP),
    "calls": (64, condition(lambda depth: "missing(" * depth + "note" + ")" * depth), DEEP),
    "prefixes": (64, condition(lambda depth: "not " * depth + "true"), DEEP),
    "sequence": (64, sequence, DEEP),
    "geojson": (64, shape, DEEP),
    "a line of feeds": (64, lambda count: FEED + "  f1: {from: pumps}\n"
                        + many(2, count, "  f{i}: {{from: f{before}}}\n"), "more than 64"),
    "feeds": (1000, lambda count: FEED + many(2, count, "  f{i}: {{from: pumps}}\n"), "1000 feeds"),
    "derived columns": (500, lambda count: FEED + "    derive:\n"
                        + many(1, count, "      d{i}: 1\n"), "at most 500"),
}


@pytest.mark.parametrize("way", ["file", "pipe"])
@pytest.mark.parametrize("name", CONFIGS)
def test_a_config_at_its_limit_and_past_it(name, way):
    limit, make, message = CONFIGS[name]
    save(among_csv(""))
    for size in (limit, limit + 1, 8 * limit):
        config = make(size).encode()
        status, _, errors = (capped("-c", "/dev/stdin", stdin=config) if way == "pipe" else
                             capped("-c", save(config, "config.yaml")))
        assert (status, errors) == (0, "") if size == limit else (
            status == 2 and message in errors and errors.count("\n") == 1), errors


def aliases(levels):
    return "".join(f"    - &a{i} {{<<: [{', '.join([f'*a{i - 1}'] * 9)}]}}\n"
                   for i in range(1, levels))


# Each fits in 1 MiB, and is small beside the work that it could stand for.
SWOLLEN = {
    "chain of operators": FEED + "    where: " + "1 + " * 200_000 + "1 > 0\n",
    "long list": FEED + "    where: ts in [" + "1, " * 300_000 + "1]\n",
    "merges of merges": FEED + "    show:\n    - &a0 {a: 1}\n" + aliases(40),
    "a long list named often": FEED + "    missing: &a [" + "x, " * 100_000 + "x]\n"
    + many(1, 900, "  f{i}: {{from: pumps, keep: *a}}\n"),
    "brackets": "feeds: " + "[" * 1_000_000,
    "joins of joins": FEED + "  f0: {from: pumps, where: false}\n"
    + many(1, 60, "  f{i}: {{join: {{a: f{before}, b: f{before}}}, within: 1s, keep: none}}\n"),
    "many rules": FEED + "alerts:\n" + many(1, 35_000, "  r{i}: {{when: false}}\n"),
    "repeats of repeats": sequence(0).replace("sequence: a", "sequence: " + "(" * 9 + "a"
                                              + "{99})" * 9),
    "a regex that backtracks": FEED + "    where: concat('" + "a" * 60 + "!', note) matches "
                                      "'^(a+)+$'\n",
}


@pytest.mark.large
@pytest.mark.parametrize("name", SWOLLEN)
def test_a_swollen_config_is_run_or_refused(name):
    save(among_csv(""))
    assert len(SWOLLEN[name]) <= MIB
    status, _, errors = capped("-c", save(SWOLLEN[name], "config.yaml"), "--emit", "summary")
    assert (status, errors) == (0, "") or (status == 2 and "config.yaml:" in errors), errors


@pytest.mark.large
@pytest.mark.parametrize("way", ["file", "pipe"])
@pytest.mark.parametrize("start, filler, rejected", [
    ("", "x", 1), ("", "\0", 0), (f'{START},a,"', ",", 1), ("", " " * 1023 + "\n", 0)],
    ids=["one line", "zeros", "an open quote", "blank lines"])
def test_a_gzip_bomb_is_never_held(start, filler, rejected, way):
    """It unpacks to well over the cap on memory."""
    bomb = (gzip.compress((among_csv("") + start).encode())
            + gzip.compress(filler.encode() * (MIB // len(filler))) * 320
            + gzip.compress(f"\n{GOOD_CSV}".encode()))
    status, printed, errors = (capped("--emit", "summary", stdin=bomb) if way == "pipe" else
                               capped("--emit", "summary", save(bomb, "feed.gz")))
    assert status == 0, errors
    assert (json.loads(printed)["rows"], json.loads(printed)["rejected"]) == (27, rejected)
    assert ("1 MiB" in errors) == bool(rejected)


# Without --memory, each would need more than the cap.
GROWING = {
    "devices": (400_000, "{time},k{i},1,a\n", "--key", "device"),
    "long keys": (4000, "{time},k{i}{long},1,a\n", "--key", "device"),
    "a function's window": (4000, "{time},a,1,w{i}{long}\n", "--key", "device", "--where",
                            "sum(temp, unique note) > 0"),
}


@pytest.mark.large
@pytest.mark.parametrize("way", ["file", "pipe", "gzip"])
@pytest.mark.parametrize("name", GROWING)
def test_state_stays_within_memory_and_no_row_is_lost(name, way):
    rows, line, *flags = GROWING[name]
    long = "x" * 50_000
    text = "ts,device,temp,note\n" + "".join(
        line.format(time=START + i // 1000, i=i, long=long) for i in range(rows))
    status, printed, errors = read(way, text, "--memory", "16M", "--window", "1h", "--keep", "temp",
                                   "--emit", "windows", *flags)
    assert status == 0 and "--memory" in errors, errors
    assert sum(int(line.partition('"rows":')[2].partition(",")[0])
               for line in printed.splitlines()) == rows
