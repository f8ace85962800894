"""Inputs on which a library, left to itself, gives a wrong result in silence."""
import gzip
import json

import pytest

from driver import feedtop, iso, run, save, table


def column(name, *arguments):
    return [row["values"][name] for row in run("--emit", "rows", *arguments)]


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be", "utf-32le"])
def test_a_broken_wide_character_costs_only_itself(encoding):
    path = save(table([(0, "a\ud800b", 1), (1, "c", 2)]).encode(encoding, "surrogatepass"))
    assert column("device", "--encoding", encoding, path) == ["a\ufffdb", "c"]


def test_gzip_may_be_padded_with_zeros():
    path = save(gzip.compress(table([(0, "a", 1)]).encode()) + bytes(512), "feed.csv.gz")
    assert column("temp", path) == [1]


def test_a_repeated_group_matches_a_long_line():
    path = save(f'{iso(0)} "{"x" * 200_000}" 7\n')
    pattern = r'^(?<time>\S+) "(?:[^"\\]|\\.)*" (?<temp>\d+)'
    assert column("temp", "--format", "regex", "--pattern", pattern, path) == [7]


def test_json_integers_beyond_64_bits_keep_their_digits():
    ids = [2 ** 70, 2 ** 70 + 1, -2 ** 63 - 1, 7]
    path = save("".join(json.dumps({"time": iso(0), "tags": [{"a": '" 1'}], "id": id, "x": id},
                                   indent=1) + "\n" for id in ids))
    assert column("id", "--types", "id=text", "--key", "none", path) == list(map(str, ids))
    assert column("x", "--types", "x=number", "--key", "none", path) == pytest.approx(ids)


def test_a_pattern_that_gives_up_is_neither_a_match_nor_none():
    feed = save(f"id,text\n1,aaa\n2,ab\n3,{'a' * 60}b\n")
    rows = run(feed, "--emit", "rows", "--derive", 'only_a=text matches "^(a|aa)+$"')
    assert [row["values"]["only_a"] for row in rows] == [True, False, None]


def test_a_column_named_like_a_variable_survives_check():
    feed = save("ts,device,${HOME},a$${b}${\n1700000000,a,1,2\n1700000001,a,3,4\n")
    config = save(feedtop("check", feed).stdout, "c.yaml")
    [window] = run("-c", config, "--emit", "windows", "--window", "1h")
    assert {name: figures["mean"] for name, figures in window["columns"].items()} == {
        "${HOME}": 2, "a$${b}${": 3}


@pytest.mark.parametrize("after", ["/var/log/app: full", "/* open", "// note"])
def test_a_line_that_starts_with_a_slash_costs_no_object(after):
    objects = [json.dumps({"n": n, "parts": [{"text": "}/"}]}) for n in range(6)]
    feed = save("\n".join([*objects[:4], after, *objects[4:], ""]), "feed.jsonl")
    *rows, summary = run(feed, "--emit", "rows,summary")
    assert ([row["values"]["n"] for row in rows], summary["rejected"]) == (list(range(6)), 1)
