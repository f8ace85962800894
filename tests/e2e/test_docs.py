"""Every example in the README, the docs and the help. The cookbook's recipes, the exercises and the
store's queries are run by test_patterns, test_learn and test_store, which check their answers."""
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from driver import ROOT, feedtop, run, save, table
from examples import (ADDRESS, COMMAND, FENCE, PAGES, Example, blocks, commands, follow,
                      load_config, make_files, shell_lines, spans)

# These name a command in a sentence, and are not whole lines to type.
MENTIONS = {"feedtop check": "pumps.csv", "feedtop check --notify": "-c pumps.yaml",
            "feedtop run": "pumps.csv", "feedtop attach": "pumps.db"}


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    make_files()


def each(examples):
    assert examples
    return pytest.mark.parametrize("example", examples, ids=str)


def inline(pattern, *pages):
    return [span for span in spans()
            if re.fullmatch(pattern, span.text) and (not pages or span.page in pages)]


@each([command for command in commands() if not command.needs_server()])
def test_a_command_runs(example):
    follow(f"{example.text} {MENTIONS.get(example.text, '')}")


@each([line for line in shell_lines() + spans() if re.match(r"(sudo )?make\b", line.text)])
def test_a_make_command_has_its_target_and_variables(example):
    words = shlex.split(example.text.removeprefix("sudo "))
    subprocess.run([*words, "--dry-run", "-C", ROOT, "SUBMAKE=true"], check=True,
                   stdout=subprocess.DEVNULL)
    makefiles = "".join(map(Path.read_text, [ROOT / "Makefile", *ROOT.glob("tests/*/*.mk")]))
    assert all(f"$({name})" in makefiles for name in re.findall(r"(\w+)=", example.text))
    for parts in re.findall(r"PARTS=(\w+)", example.text):
        assert parts in (ROOT / "tests/bench/bench.py").read_text()


def test_no_block_of_commands_is_passed_over():
    known = {"", "sh", "yaml", "sql", "csv", "json", "xml", "text"}
    assert {language for page in PAGES for language, _ in FENCE.findall(page.read_text())} <= known
    for page, text in blocks("", "sh"):
        lines = [line for line in text.splitlines() if not line.startswith("#")]
        are_run = [COMMAND.match(line) or re.match(r"(sudo )?make\b|micromamba ", line)
                   for line in lines]
        is_output = not any("feedtop " in line or "make " in line for line in lines)
        assert all(are_run) or is_output or (page == "patterns" and text.startswith("$ ")), text


PMML = """<PMML version="4.4"><DataDictionary>
<DataField name="x" optype="continuous" dataType="double"/>
<DataField name="fails" optype="categorical" dataType="string"/></DataDictionary>
<RegressionModel functionName="classification" normalizationMethod="logit"><MiningSchema>
<MiningField name="x"/><MiningField name="fails" usageType="target"/></MiningSchema>
<RegressionTable intercept="-2" targetCategory="yes"><NumericPredictor name="x" coefficient="1"/>
</RegressionTable><RegressionTable intercept="0" targetCategory="no"/></RegressionModel></PMML>"""
NUMBERS = "x a b temp status lat lon lat2 lon2 target amount value".split()
TEXTS = "s text site bay room group item meter metric k id request_id".split()


def setting():
    """A config that has all that the fragments speak of."""
    header = ",".join(["time,device,c,cond,CO(GT)", *NUMBERS, *TEXTS])
    save(table([(60 * i, "ab"[i % 2], "true", "false", 1, *[50 + i % 7] * len(NUMBERS),
                 *["north bay"] * len(TEXTS)) for i in range(40)], header), "all.csv")
    save("k,column,site\nnorth bay,1,north bay\n", "table.csv")
    save('{"type": "Polygon", "coordinates": [[[0, 0], [0, 60], [60, 60], [60, 0]]]}',
         "depot.geojson")
    save(PMML, "risk.pmml")
    return {"feeds": {"pumps": {"source": "all.csv", "key": "device"}},
            "tables": {name: {"source": "table.csv", "key": "k"} for name in ("table", "sites")},
            "shapes": {"shape": "depot.geojson"}, "models": {"risk": "risk.pmml"},
            "sinks": {"mail": {"file": "mail.txt"}}}


def rows_from(config, *arguments):
    """No sink is served, so no address in the config is reached."""
    assert not ADDRESS.search(json.dumps([config["feeds"], config.get("tables")]))
    path = save(json.dumps(config), "config.yaml")
    return run("-c", path, "--dry-run", "--emit", "rows,alerts,summary", *arguments)


@each([block for block in blocks("yaml") if block.page != "patterns"])
def test_a_config_runs(example, monkeypatch):
    """The sections that it lacks are filled in, and a file stands in for a broker."""
    for name in re.findall(r"\$\{(\w+)\}", example.text):
        monkeypatch.setenv(name, "from-the-environment")
    own = load_config(example.text)
    text = example.text + "".join(f"{name}: {json.dumps(section)}\n"
                                  for name, section in setting().items() if name not in own)
    stand_ins = [f"{name}=pumps.csv" for name, feed in own.get("feeds", {}).items()
                 if ADDRESS.search(str(feed.get("source")))]
    summaries = run("-c", save(text, "config.yaml"), "--dry-run", "--emit", "summary", *stand_ins)
    assert summaries and all(summary["rejected"] == 0 for summary in summaries)


ARGUMENTS = {"W": "5m", "q": "0.9", "k": "2", "n": "1", "places": "1", "base": "2", "sep": '" "',
             "regex": '"(a)"', "half_life": "5m", "ahead": "1m", "level": "90", "...": "0",
             **dict.fromkeys(["kp", "ki", "kd", "low"], "0"), "high": "100"}
CALL = r"[a-z_]+\(.*\)"
CONDITION = r"[a-z_]+(\(.*\))? ([<>-]|[<>=!]=|matches|in|not in) .*[^(\[]"
# Those that stand for something else: C, and a sequence's column, which is tested below.
NOT_EXPRESSIONS = {'snprintf("%.15g")', "sum(a.x)"}


@each([span for span in inline(f"{CALL}|{CONDITION}|table\\[k\\]\\.column")
       if span.text not in NOT_EXPRESSIONS])
def test_an_expression_is_evaluated(example):
    text = example.text if "table[" in example.text else re.sub(
        r"(?<=[(\[ ])(\w+|\.\.\.)(?=[,)\]])", lambda word: ARGUMENTS.get(word[0], word[0]),
        example.text)
    is_list = re.fullmatch(r"split\(s, sep\)|(extract_all|words)\(.*", example.text)
    rows = rows_from(setting(), "--explode" if is_list else "--derive", f"result={text}")
    assert "result" in rows[0]["values"]


@each([Example(page, name) for page, text in inline(r"[a-z_]+( [a-z_]+)+", "expressions")
       if not re.search(r"\b(in|or|unique)\b", text) for name in text.split()])
def test_a_listed_function_exists(example):
    config = save(json.dumps(setting()), "config.yaml")
    refusal = feedtop("run", "-c", config, "--derive", f"y={example.text}()", status=2).stderr
    assert "takes" in refusal, refusal


@each(inline(r"(this|decay|unique) .*|\d+ rows", "expressions"))
def test_a_functions_window_is_taken(example):
    rows = rows_from(setting(), "--derive", f"result=mean(x, {example.text})")
    assert 50 <= [row for row in rows if row["type"] == "row"][-1]["values"]["result"] <= 56


@each(inline(r"\d+(h| rows)( every .*)?|session .*", "config"))
def test_a_feeds_window_is_taken(example):
    assert run("--window", example.text, "--emit", "windows", "pumps.csv")


@each([Example("config", f"{key}: {value}") for key, value in re.findall(
    r"^\| `(\w+)` \| `(.+?)` \|", (ROOT / "docs/config.md").read_text().split("## Steps")[1],
    re.MULTILINE)])
def test_a_step_runs(example):
    config = setting()
    config["feeds"]["pumps"] |= {"derive": {"smooth": "temp"}} if "keep" in example.text else {}
    config["feeds"]["pumps"] |= load_config(example.text)
    assert rows_from(config)[-1]["rows"] > 0


@each(inline(r"a[ +].*", "combining"))
def test_a_sequence_is_matched(example):
    config = setting()
    config["feeds"]["found"] = {"from": "pumps", "sequence": example.text, "within": "30m",
                                "steps": {"a": "x < 99", "b": "x == 50"},
                                "derive": {"total": "sum(a.x)"}}
    assert rows_from(config, "--feed", "found")[-1]["rows"] > 0


def places_for(entry, config):
    """The config with the entry at the top, or in a feed, a rule, its inspect, a sink or a join."""
    feed, rule = config["feeds"]["pumps"], {"when": "temp > 50"}
    join = {"join": {"a": "pumps", "b": "pumps"}, "within": "1m"}
    yield {**config, **entry}
    yield {**config, "feeds": {"pumps": {**feed, **entry}}}
    yield {**config, "alerts": {"hot": {**rule, **entry}}}
    yield {**config, "alerts": {"hot": {**rule, "inspect": {"last": "1d", **entry}}}}
    yield {**config, "sinks": {"log": {"file": "log.txt", **entry}}}
    yield {**config, "feeds": {"pumps": feed, "joined": {**join, **entry}}}


@each(inline(r"[a-z_]+: [^A-Z]*")
      + [Example(page, "message: " + text) for page, text in inline(r'".*\{key\} .*"')])
def test_a_line_of_config_has_a_place_where_it_runs(example):
    refusals = []
    for config in places_for(load_config(example.text), setting()):
        try:
            assert rows_from(config)
            return
        except AssertionError as refusal:
            refusals.append(str(refusal))
    pytest.fail("\n".join(refusals))


OTHER_PROGRAMS_FLAGS = {"--force"}


@each([span for span in inline(r"--[a-z-]+( .*)?") if span.text not in OTHER_PROGRAMS_FLAGS])
def test_a_flag_is_known_and_takes_its_value(example):
    """--version ends it once the values have been read."""
    flag, *values = shlex.split(example.text)
    usage = re.search(rf"^  (?:-\w, )?{flag}((?: [A-Z][A-Zx=]*)*)(?: |$)",
                      feedtop("--help").stdout, re.MULTILINE)
    assert usage, "feedtop has no such flag"
    if values and not any(re.fullmatch(r"[A-Z=]+", value) for value in values):
        assert usage[1], "it takes no value"
        feedtop(flag, *values, "--version")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)",
                                   FENCE.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\(docs/(\w+)\.md\) \|", PAGES[0].read_text())
    assert sorted(listed) == sorted(page.stem for page in PAGES[1:])
