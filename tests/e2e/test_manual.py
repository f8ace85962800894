"""The help, the man page, the completions and the config's schema."""
import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest

from driver import ROOT, Terminal, feedtop, save, shared, table
from examples import blocks, command_names, help_examples, load_config


def generated(what):
    return feedtop("--generate", what).stdout


def flags_in(*command):
    return set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", feedtop(*command, "--help").stdout, re.M))


def test_each_command_has_its_own_help_with_examples():
    assert command_names() == ["run", "check", "report", "attach", "demo", "learn"]
    for name in command_names():
        text = feedtop(name, "--help").stdout
        assert text.startswith(f"Usage: feedtop {name} ") and text == feedtop("help", name).stdout
        assert all(len(line) <= 80 for line in text.splitlines())
        for example in help_examples(name):
            assert example.text.startswith(f"feedtop {name}")
            assert set(re.findall(r"--[a-z-]+", example.text)) <= flags_in(name)
    assert "--store" in flags_in("run") - flags_in("report")
    assert "--window" in flags_in("run") - flags_in("attach")


def test_each_flag_is_in_the_help_of_some_command():
    assert flags_in() - set().union(*map(flags_in, command_names())) == {"--generate", "--version"}


def test_the_man_page_is_sound_and_has_every_flag_and_example():
    page = save(generated("man"), "feedtop.1")
    lint = subprocess.run(["mandoc", "-Tlint", page], capture_output=True, text=True)
    assert (lint.returncode, lint.stdout) == (0, "")
    text = re.sub(".\b", "", subprocess.check_output(["mandoc", "-Tutf8", page], text=True))
    assert flags_in() <= set(re.findall(r"--[a-z-]+", text))
    assert all(example.text in text for name in command_names() for example in help_examples(name))
    assert "JSON if PATH ends in .json." in " ".join(text.split())
    assert "2001-09-09" in feedtop("--generate", "man", SOURCE_DATE_EPOCH="1000000000").stdout


def test_the_man_page_names_each_variable_that_is_read():
    read = {name for path in ROOT.glob("src/*/*.c")
            for name in re.findall(r'getenv\("(\w+)"\)', path.read_text())}
    internal = {"TZ", "SOURCE_DATE_EPOCH", "FEEDTOP_VECTORS"}
    assert read - internal <= set(re.findall(r"\w+", generated("man").replace("\\fB", "")))


# What is typed before Tab, and what the line is then.
COMPLETIONS = {
    "rep": "report",
    "pum": "pumps.csv",
    "run pum": "run pumps.csv",
    "run --time-f": "run --time-format",
    "run --as c": "run --as csv",
    "run --as=j": "run --as=json",
    "--format logf": "--format logfmt",
    "run --emit rows,sum": "run --emit rows,summary",
    "check -c my": r"check -c my\ config.yaml",
    "demo trac": "demo tracking",
    "learn wat": "learn watermarks",
    "learn mean pum": "learn mean pumps.csv",
    "demo --seed 3 seq": "demo --seed 3 sequences",
    "report --compare a b pum": "report --compare a b pumps.csv",
    "run --key pum": "run --key pum",
    "report --stor": "report --stor",
    "attach --sn": "attach --snapshot",
    "demo pum": "demo pum",
    "run --window=1h --where a=b pum": "run --window=1h --where a=b pumps.csv",
    "run kafka://a:1/b --fail-on c": "run kafka://a:1/b --fail-on critical",
}
# Ctrl-T appends the line to a file, and clears it. So no line is ever run.
BASH_NOTE = """bind -x '"\\C-t": echo "$READLINE_LINE" >> lines; READLINE_LINE='"""
ZSH_NOTE = "note() { print -r -- $BUFFER >> lines; BUFFER= }; zle -N note; bindkey -e '^T' note"
COMPINIT = "autoload compinit; compinit -u -D"


@pytest.mark.parametrize("shell, flags, setup", [
    ("bash", ["--norc", "--noprofile"], f"source completions/_feedtop; {BASH_NOTE}"),
    ("zsh", ["-f"], f"fpath=($PWD/completions $fpath); {COMPINIT}; {ZSH_NOTE}"),
    ("zsh", ["-f"], f"{COMPINIT}; cd completions; source _feedtop; cd ..; {ZSH_NOTE}"),
], ids=["bash", "zsh from fpath", "zsh sourced"])
def test_tab_completes(shell, flags, setup):
    os.mkdir("completions")
    save(generated(shell), "completions/_feedtop")
    for name in "pumps.csv", "my config.yaml", "lines":
        save("", name)
    with Terminal(*flags, "-i", program=shell, PATH=os.environ["PATH"],
                  HOME=os.getcwd()) as terminal:
        terminal.press(f"{setup}; PS1=ready$((6 * 7))\n", "ready42")
        for count, typed in enumerate(COMPLETIONS, 1):
            terminal.press(f"feedtop {typed}\t\x14")
            terminal.until(lambda: Path("lines").read_text().count("\n") == count)
    # After a flag zsh adds its =, and after an item its comma.
    lines = [line.removeprefix("feedtop ").rstrip(" =,\n") for line in open("lines")]
    assert dict(zip(COMPLETIONS, lines)) == COMPLETIONS


def offered(flag):
    """By the bash script."""
    script = f'{generated("bash")}\nCOMP_WORDS=(feedtop {flag} ""); COMP_CWORD=2; _feedtop; ' \
             'echo "${COMPREPLY[@]}"'
    return set(subprocess.check_output(["bash", "-c", script], text=True).split())


def accepted(*arguments):
    """The choices that the program lists when it refuses zzzz."""
    save(table([(0, "a", 1)]))
    refusal = feedtop("run", "feed.csv", *arguments, status=2).stderr
    return set(refusal.split("choose from ")[1].strip().split(", "))


@pytest.mark.parametrize("flag", ["--format", "--watches", "--emit", "--as", "--fail-on",
                                  "--generate"])
def test_the_choices_offered_for_a_flag_are_those_accepted(flag):
    assert offered(flag) - {"none"} == accepted(flag, "zzzz")


@pytest.fixture(scope="module")
def schema():
    schema = json.loads(generated("schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_projects_configs_are_valid(schema):
    paths = list((ROOT / "config").rglob("*.yaml"))
    assert len(paths) > 10
    for text in [path.read_text() for path in paths] + [block.text for block in blocks("yaml")]:
        schema.validate(load_config(text))


def test_the_shared_examples_are_valid(schema):
    paths = list(Path(shared("examples")).glob("*.yaml"))
    assert paths
    for path in paths:
        schema.validate(load_config(path.read_text()))


def test_what_check_prints_is_valid(schema):
    for name in re.findall(r"^\S+", feedtop("demo", "list").stdout, re.MULTILINE):
        config = save(feedtop("demo", name, "--show-config").stdout, "demo.yaml")
        schema.validate(load_config(feedtop("check", "-c", config).stdout))


def with_feed(keys="", rest=""):
    return f"feeds:\n  pumps: {{source: feed.csv, {keys}}}\n{rest}\n"


@pytest.mark.parametrize("text", [
    with_feed("window: '${SPAN}', lateness: '${SPAN}', dedupe: 1m 30s, header: 1, missing: -200"),
    with_feed("watches: none, key: [device], lateness: 0, window: session 5m"),
    with_feed(rest="alerts:\ntables:\nsinks:"),
    with_feed(rest="alerts: {stuck: off, silent: 'off', hot: {when: temp > 1, each: 'yes'}}"),
    with_feed(rest="sinks: {log: {file: a.csv, states: firing, latest: 5s}}"),
])
def test_what_the_program_takes_is_valid(schema, text):
    save(table([(0, "a", 1)]))
    feedtop("check", "-c", save(text, "my.yaml"), SPAN="5m")
    schema.validate(load_config(text))


@pytest.mark.parametrize("text", [
    "feed: {pumps: {source: feed.csv}}", "feeds: [feed.csv]",
    *map(with_feed, ["windw: 1h", "window: hourly", "window: 60", "lateness: 30", "poll: often",
                     "format: cvs", "types: {temp: float}", "watches: [silnet]", "derive: temp",
                     "where: [a, b]", "key: {a: b}", "match: closest"]),
    *[with_feed(rest=rest) for rest in [
        "alerts: {hot: {wen: temp > 1}}", "alerts: {hot: {when: temp > 1, severity: fatal}}",
        "alerts: {hot: {when: temp > 1, each: maybe}}", "alerts: {stuck: of}",
        "alerts: {hot: {when: temp > 1, inspect: {lats: 1d}}}",
        "tables: {t: {source: feed.csv, window: 1h}}", "sinks: {log: {fiel: a.csv}}",
        "sinks: {log: {file: a.csv, subject: hot}}", "sinks: {log: {line: hot}}",
        "sinks: {log: {file: a.csv, states: [fired]}}", "shapes: [depot.geojson]"]],
], ids=lambda text: " ".join(text.split())[-40:])
def test_a_mistake_is_refused_by_both_the_schema_and_the_program(schema, text):
    save(table([(0, "a", 1)]))
    feedtop("run", "-c", save(text, "my.yaml"), status=2)
    assert not schema.is_valid(load_config(text))


@pytest.mark.parametrize("section, key, config", [
    ("feeds", "match", with_feed("match: zzzz")), ("feeds", "result", with_feed("result: zzzz")),
    ("feeds", "types", with_feed("types: {temp: zzzz}")),
    ("alerts", "severity", with_feed(rest="alerts: {a: {severity: zzzz}}")),
    ("alerts", "sensitivity", with_feed(rest="alerts: {silent: {sensitivity: zzzz}}")),
    ("sinks", "states", with_feed(rest="sinks: {a: {file: a.csv, states: zzzz}}")),
], ids=lambda text: text[:12])
def test_the_choices_in_the_schema_are_those_accepted(schema, section, key, config):
    entry = schema.schema["definitions"][section]
    keys = entry.get("properties") or entry["anyOf"][0]["properties"]
    listed = json.loads(re.search(r'"enum": (\[.*?\])', json.dumps(keys[key]))[1])
    assert set(listed) == accepted("-c", save(config, "my.yaml"))
