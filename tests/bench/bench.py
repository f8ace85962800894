"""Times feedtop beside DuckDB and Polars on feeds that it generates: bench.py BUILD_FOLDER."""
import importlib.metadata
import os
import subprocess
import sys
import time
from pathlib import Path

from screen import time_screen

RUNS = 3
# A name, and the generator's kind, rows, devices and seconds between a device's rows.
FEEDS = [
    ("epoch times, full-precision floats", "telemetry 5000000 1000 10"),
    ("the same, every cell quoted", "quoted 5000000 1000 10"),
    ("ISO times, short decimals, text", "plant 5000000 1000 10"),
    ("the same, a row a second", "plant 5000000 1000 1"),
    ("the same, shuffled", "shuffled 5000000 1000 10"),
    ("the same, as JSON Lines", "json 5000000 1000 10"),
    ("the same, as logfmt", "logfmt 5000000 1000 10"),
    ("the same, 10,000 rows of 20 devices", "plant 10000 20 10"),
]


def generate(build: Path, recipe: str) -> Path:
    path = build / "feeds" / (recipe.replace(" ", "-") + ".txt")
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with path.with_suffix(".part").open("wb") as out:
            subprocess.run([str(build / "generate"), *recipe.split()], stdout=out, check=True)
        path.with_suffix(".part").rename(path)
    return path


def run_feedtop(feedtop: Path, path: Path) -> tuple[float, float, int]:
    """Returns the whole process's seconds and peak megabytes, and the windows that it printed."""
    output = path.with_name("output.jsonl")
    with output.open("wb") as out:
        start = time.perf_counter()
        process = subprocess.Popen([str(feedtop), "run", "--window", "1h", str(path)], stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"feedtop failed on {path}")
    with output.open("rb") as lines:
        windows = sum(line.startswith(b'{"type":"window"') for line in lines)
    return seconds, usage.ru_maxrss * 1024 / 1e6, windows


def run_peer(peer: str, path: Path, expected_windows: int) -> float:
    script = str(Path(__file__).with_name("peer.py"))
    seconds, windows = subprocess.check_output([sys.executable, script, peer, str(path)]).split()
    if int(windows) != expected_windows:
        sys.exit(f"{peer} found {int(windows)} windows in {path}, and feedtop {expected_windows}")
    return float(seconds)


def find_peers() -> list[str]:
    peers = []
    for peer in ("duckdb", "polars"):
        try:
            print(peer, importlib.metadata.version(peer))
            peers.append(peer)
        except importlib.metadata.PackageNotFoundError:
            print(f"{peer} is not installed for {sys.executable}, so it is skipped. It is on "
                  "conda-forge; pass BENCH_PYTHON=... to use another Python.")
    return peers


def main() -> None:
    build = Path(sys.argv[1])
    feedtop = build / "feedtop"
    peers = find_peers()
    paths = [generate(build, recipe) for _, recipe in FEEDS]
    os.sync()
    print(f"\n{'best of ' + str(RUNS):38}{'MB':>5}{'feedtop':>9}{'peak MB':>9}", end="")
    print("".join(f"{peer:>9}" for peer in peers) + ("    ratio" if peers else ""))
    for (name, recipe), path in zip(FEEDS, paths):
        able = [] if recipe.startswith("logfmt") else peers
        runs = [run_feedtop(feedtop, path) for _ in range(RUNS)]
        seconds, _, windows = min(runs)
        times = [min(run_peer(peer, path, windows) for _ in range(RUNS)) for peer in able]
        print(f"{name:38}{path.stat().st_size / 1e6:5.0f}{seconds:8.3f}s", end="")
        print(f"{max(run[1] for run in runs):9.0f}", end="")
        print("".join(f"{peer_time:8.3f}s" for peer_time in times), end="")
        print(f"{min(times) / seconds:8.2f}x" if times else "", flush=True)
    print()
    for name, figure in time_screen(feedtop, paths[0]).items():
        print(f"{name:48}{figure:8.0f}")


if __name__ == "__main__":
    main()
