"""Makes the benchmark's feeds, and times feedtop on them."""
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

RUNS = 3
PLAIN = "plant 5000000 1000 10"
WINDOW = re.compile(rb'{"type":"window".*?"rows":(\d+)')


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def generate(build: Path, recipe: str, generator: str = "generate") -> Path:
    """A recipe is the generator's arguments: for `generate` the kind, rows, devices and seconds
    between a device's rows."""
    path = build / "feeds" / (recipe.replace(" ", "-") + ".txt")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with path.with_suffix(".part").open("wb") as out:
            subprocess.run([str(build / generator), *recipe.split()], stdout=out, check=True)
            os.fsync(out.fileno())
        path.with_suffix(".part").rename(path)
    return path


def run_once(build: Path, arguments: tuple[str, ...], piped: Path | None = None) -> Timing:
    output = build / "feeds" / "output.jsonl"
    with output.open("wb") as out:
        start = time.perf_counter()
        cat = subprocess.Popen(["cat", piped], stdout=subprocess.PIPE) if piped else None
        # Through GNU time, because a child's peak of memory starts at its parent's.
        process = subprocess.run(["time", "--format", "%M", build / "feedtop", *arguments],
                                 stdin=cat.stdout if cat else subprocess.DEVNULL, stdout=out,
                                 stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
    if cat:
        cat.communicate()
    if process.returncode != 0:
        sys.exit(f"feedtop failed with {arguments}: {process.stderr}")
    return Timing(seconds, int(process.stderr.split()[-1]) * 1024 / 1e6)


def count_output(build: Path) -> tuple[int, int]:
    """The windows that the last run printed, and the rows in them."""
    windows = rows = 0
    with (build / "feeds" / "output.jsonl").open("rb") as lines:
        for found in filter(None, map(WINDOW.match, lines)):
            windows, rows = windows + 1, rows + int(found[1])
    return windows, rows


def time_run(build: Path, *arguments: str) -> Timing:
    """The whole process: its best time, and its highest peak of memory."""
    runs = [run_once(build, ("run", *arguments)) for _ in range(RUNS)]
    return min(runs)._replace(megabytes=max(run.megabytes for run in runs))


def time_feedtop(build: Path, path: Path, *flags: str) -> Timing:
    return time_run(build, "--window", "1h", *flags, str(path))
