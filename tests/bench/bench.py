"""Times feedtop on feeds that it generates: bench.py BUILD_FOLDER [PART]..."""
import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

from classroom import time_lessons
from formats import time_formats
from live import time_live
from messages import time_brokers
from patterns import time_patterns
from rules import time_rules
from runs import PLAIN, RUNS, count_output, generate, time_feedtop
from scale import time_features, time_sizes
from screen import time_screen
from store import time_store
from triage import time_triage
from unusual import time_unusual
from watches import time_watches

FEEDS = [
    ("epoch times, full-precision floats", "telemetry 5000000 1000 10"),
    ("the same, every cell quoted", "quoted 5000000 1000 10"),
    ("ISO times, short decimals, text", PLAIN),
    ("the same, a row a second", "plant 5000000 1000 1"),
    ("the same, shuffled", "shuffled 5000000 1000 10"),
    ("the same, as JSON Lines", "json 5000000 1000 10"),
    ("the same, 10,000 rows of 20 devices", "plant 10000 20 10"),
    ("full-precision floats, a row a second", "telemetry 5000000 1000 1"),
]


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


def time_beside_peers(build: Path) -> None:
    peers = find_peers()
    print(f"\n{'best of ' + str(RUNS):38}{'MB':>5}{'feedtop':>9}{'peak MB':>9}", end="")
    print("".join(f"{peer:>9}" for peer in peers) + ("    ratio" if peers else ""))
    for name, recipe in FEEDS:
        path = generate(build, recipe)
        own = time_feedtop(build, path, "--emit", "windows")
        windows, _ = count_output(build)
        times = [min(run_peer(peer, path, windows) for _ in range(RUNS)) for peer in peers]
        print(f"{name:38}{path.stat().st_size / 1e6:5.0f}{own.seconds:8.3f}s", end="")
        print(f"{own.megabytes:9.0f}" + "".join(f"{seconds:8.3f}s" for seconds in times), end="")
        print(f"{min(times) / own.seconds:8.2f}x" if times else "", flush=True)


def time_the_screen(build: Path) -> None:
    print()
    figures = time_screen(build / "feedtop", generate(build, FEEDS[0][1]))
    for name, figure in (figures | time_live(build)).items():
        print(f"{name:56}{figure:8.1f}")


def time_vector_sets(build: Path) -> None:
    """The last is the build that other processors get, run on this one."""
    portable = build / "portable"
    subprocess.run(["make", "--silent", f"BUILD={portable}", "CPPFLAGS=-DFEEDTOP_PORTABLE"],
                   stdout=subprocess.DEVNULL, check=True)
    (portable / "feeds").mkdir(exist_ok=True)
    builds = {"avx512": build, "avx2": build, "plain": build, "portable": portable}
    print(f"\n{'':38}" + "".join(f"{name:>9}" for name in builds))
    for name, recipe in (FEEDS[0], FEEDS[2], FEEDS[5]):
        print(f"{name:38}", end="")
        for os.environ["FEEDTOP_VECTORS"], folder in builds.items():
            own = time_feedtop(folder, generate(build, recipe), "--emit", "windows")
            print(f"{own.seconds:8.3f}s", end="", flush=True)
        print()
    del os.environ["FEEDTOP_VECTORS"]


def main() -> None:
    parts = {"peers": time_beside_peers, "formats": time_formats, "rules": time_rules,
             "patterns": time_patterns, "screen": time_the_screen, "triage": time_triage,
             "brokers": time_brokers, "store": time_store, "lessons": time_lessons,
             "watches": time_watches, "unusual": time_unusual, "features": time_features,
             "sizes": time_sizes, "vectors": time_vector_sets}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))


if __name__ == "__main__":
    main()
