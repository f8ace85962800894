"""Makes the benchmark's feeds, and times feedtop on them."""
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

RUNS = 3
PLAIN = "plant 5000000 1000 10"


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    windows: int


def generate(build: Path, recipe: str) -> Path:
    """A recipe is the generator's kind, rows, devices and seconds between a device's rows."""
    path = build / "feeds" / (recipe.replace(" ", "-") + ".txt")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with path.with_suffix(".part").open("wb") as out:
            subprocess.run([str(build / "generate"), *recipe.split()], stdout=out, check=True)
            os.fsync(out.fileno())
        path.with_suffix(".part").rename(path)
    return path


def run_once(build: Path, path: Path, flags: tuple[str, ...]) -> Timing:
    output = path.with_name("output.jsonl")
    with output.open("wb") as out:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(build / "feedtop"), "run", "--window", "1h", *flags, str(path)], stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"feedtop failed on {path}")
    with output.open("rb") as lines:
        windows = sum(line.startswith(b'{"type":"window"') for line in lines)
    return Timing(seconds, usage.ru_maxrss * 1024 / 1e6, windows)


def time_feedtop(build: Path, path: Path, *flags: str) -> Timing:
    """The whole process: its best time, and its highest peak of memory."""
    runs = [run_once(build, path, flags) for _ in range(RUNS)]
    return min(runs)._replace(megabytes=max(run.megabytes for run in runs))
