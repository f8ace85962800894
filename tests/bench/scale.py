"""Each feature and each way in, on a small feed and on larger ones, to see how its cost grows."""
import json
import random
import shlex
from pathlib import Path

from runs import PLAIN, Timing, generate, run_once

PROFILE = "run --emit windows --window 1h"
QUIET = "run --emit summary --window 1h --watches none"
FEATURES = {
    "windows as JSON": PROFILE,
    "with the watches": "run --window 1h",
    "windows as CSV": f"{PROFILE} --as csv",
    "windows as a table": f"{PROFILE} --as table",
    "rows as JSON": "run --emit rows",
    "rows as CSV": "run --emit rows --as csv",
    "rows as a table": "run --emit rows --as table",
    "the dashboard's --snapshot": "--snapshot",
    "report": "report -o {folder}/report.html",
    "check": "check",
    **{f"window {window}": f"run --emit windows --window '{window}'"
       for window in ("5m", "100 rows", "1h every 15m", "400 rows every 100", "session 5m", "all")},
    **{f"{family}: {call.split('(')[0]}": f"{QUIET} --derive 'x={call}'" for family, call in [
        ("row", "round(sqrt(temp) * log(rpm))"), ("row", 'concat(upper(status), "-", device)'),
        ("row", 'extract(device, "-(0.)")'), ("history", "rate(temp, 5m)"),
        ("window", "sd(temp, 1h)"), ("window", "mean(temp, decay 10m)"),
        ("window", "sum(flow, unique status)"), ("window", "quantile(temp, 0.95, 1h)"),
        ("window", "distinct(rpm, 1h)"), ("trend", "time_until(temp, 90, 1h)"),
        ("trend", "double_top(temp, 1h)"), ("trend", "lift(status)"),
        ("peers", "peer_zscore(temp)"), ("place", "speed(temp, pressure)"),
        ("sketch", "dgim(temp > 61, 1h)"), ("sketch", "flajolet_martin(rpm)"),
        ("sketch", "ams_moment(rpm, 2)"), ("sketch", "decayed_count(status, 5m)"),
        ("control", "pid(temp, 60, 1, 0.1, 0, 0, 100)")]},
    "a forest of 20 trees, 6 deep": f"{QUIET} -c {{folder}}/forest.yaml",
}
FEATURE_ROWS = (10_000, 200_000, 2_000_000)


def grow_tree(chance: random.Random, depth: int, test: str = "<True/>") -> str:
    field, level = chance.choice([("temp", 61), ("pressure", 101), ("rpm", 1450)])
    value = level * chance.gauss(1, 0.04)
    branches = "".join(
        grow_tree(chance, depth - 1,
                  f'<SimplePredicate field="{field}" operator="{operator}" value="{value}"/>')
        for operator in ("lessOrEqual", "greaterThan") if depth > 0)
    return f'<Node score="{chance.random()}">{test}{branches}</Node>'


def write_forest(folder: Path) -> None:
    names = ("temp", "pressure", "rpm")
    fields = "".join(f'<DataField name="{name}" optype="continuous" dataType="double"/>'
                     for name in names)
    inputs = "".join(f'<MiningField name="{name}"/>' for name in names)
    kind = f'functionName="regression"><MiningSchema>{inputs}</MiningSchema>'
    trees = "".join(f"<Segment><True/><TreeModel {kind}{grow_tree(random.Random(seed), 6)}"
                    "</TreeModel></Segment>" for seed in range(20))
    (folder / "forest.pmml").write_text(
        f'<PMML version="4.4"><DataDictionary>{fields}</DataDictionary><MiningModel {kind}'
        f'<Segmentation multipleModelMethod="average">{trees}</Segmentation></MiningModel></PMML>')
    (folder / "forest.yaml").write_text(json.dumps(
        {"feeds": {"f": {"derive": {"x": "predict(forest)"}}},
         "models": {"forest": "forest.pmml"}}))


def better_of_two(build: Path, command: str, path: Path) -> Timing:
    """A command that ends in - gets the file through a pipe."""
    words = tuple(shlex.split(command.format(folder=path.parent)))
    is_piped = words[-1] == "-"
    return min(run_once(build, words if is_piped else (*words, str(path)),
                        path if is_piped else None) for _ in range(2))


def print_line(name: str, timings: list[Timing]) -> None:
    print(f"{name:36}" + "".join(f"{seconds:9.3f}s{megabytes:6.0f} MB"
                                 for seconds, megabytes in timings), flush=True)


def time_features(build: Path) -> None:
    paths = [generate(build, f"plant {rows} 100 10") for rows in FEATURE_ROWS]
    write_forest(paths[0].parent)
    print(f"\n{'rows of 100 devices':36}" + "".join(f"{rows:19,}" for rows in FEATURE_ROWS))
    for name, command in FEATURES.items():
        print_line(name, [better_of_two(build, command, path) for path in paths])


def ten_days_of(plain: Path) -> Path:
    """The plain feed lies within one day, and copying it is quicker than making more."""
    path = plain.with_name("ten-days.txt")
    if not path.exists():
        with path.with_suffix(".part").open("wb") as out:
            for day in range(12, 22):
                with plain.open("rb") as rows:
                    header = rows.readline()
                    out.write(b"" if out.tell() else header)
                    while block := rows.read(1 << 20) + rows.readline():
                        out.write(block.replace(b"-07-12T", b"-07-%dT" % day))
        path.with_suffix(".part").rename(path)
    return path


def time_sizes(build: Path) -> None:
    plain = generate(build, PLAIN)
    tenth = generate(build, "plant 500000 1000 10")

    def made(recipe: str, *sizes: int) -> list[Path]:
        return [generate(build, recipe.format(size)) for size in sizes]

    cases = [
        ("5 and 50 million rows", PROFILE, [plain, ten_days_of(plain)]),
        ("0.5 and 5 million, through a pipe", f"{PROFILE} -", [tenth, plain]),
        ("0.5 and 5 million, shuffled", PROFILE, made("shuffled {} 1000 10", 500_000, 5_000_000)),
        ("0.5 and 5 million, --snapshot", "--snapshot", [tenth, plain]),
        *((f"10,000 and 100,000 devices{how}", command,
           [generate(build, f"plant {20 * count} {count} 10") for count in (10_000, 100_000)])
          for how, command in (("", PROFILE), (", watched", "run --window 1h"),
                               (", screen", "--snapshot"))),
        *((name, command, made("wide {} 10 10", 3000, 30_000))
          for name, command in (("1,000 columns, 3,000 and 30,000 rows", PROFILE),
                                ("the same, watched", "run --window 1h"),
                                ("the same, screen", "--snapshot"))),
        ("1s windows, 20,000 and 200,000", "run --emit windows --window 1s",
         made("plant {} 100 10", 20_000, 200_000)),
        ("new keys, 0.2 and 2 million, 100M", "run --window 1h --key id --memory 100M",
         made("requests {} 1000 10", 200_000, 2_000_000)),
    ]
    print(f"\n{'':36}{'the smaller':>19}{'the larger':>19}")
    for name, command, paths in cases:
        print_line(name, [better_of_two(build, command, path) for path in paths])
