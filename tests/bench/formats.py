"""What each format costs for a byte, against plain CSV."""
import subprocess
import time
from pathlib import Path

from runs import PLAIN, RUNS, generate, time_feedtop

FORMATS = [
    ("CSV with decimal commas", "commas 5000000 1000 10"),
    ("JSON Lines", "json 5000000 1000 10"),
    ("JSON Lines with arrays and escapes", "nested 2000000 1000 10"),
    ("logfmt", "logfmt 5000000 1000 10"),
    ("access log", "access 2000000 1000 10"),
    ("syslog", "syslog 2000000 1000 10"),
]


def time_gunzip(path: Path) -> float:
    start = time.perf_counter()
    subprocess.run(["gzip", "--test", str(path)], check=True)
    return time.perf_counter() - start


def time_formats(build: Path) -> None:
    plain = generate(build, PLAIN)
    per_byte = time_feedtop(build, plain, "--emit", "windows").seconds / plain.stat().st_size
    print(f"\n{'format':38}{'MB':>5}{'feedtop':>9}  times plain CSV's, for a byte")
    for name, recipe in FORMATS:
        path = generate(build, recipe)
        seconds, size = time_feedtop(build, path, "--emit", "windows").seconds, path.stat().st_size
        print(f"{name:38}{size / 1e6:5.0f}{seconds:8.3f}s{seconds / size / per_byte:8.2f}")
    packed, size = plain.with_suffix(".txt.gz"), plain.stat().st_size
    if not packed.exists():
        subprocess.run(["gzip", "--keep", str(plain)], check=True)
    seconds = time_feedtop(build, packed, "--emit", "windows").seconds
    print(f"{'plain CSV, gzipped':38}{size / 1e6:5.0f}{seconds:8.3f}s"
          f"{seconds / size / per_byte:8.2f}, with gzip's own "
          f"{min(time_gunzip(packed) for _ in range(RUNS)):.3f}s", flush=True)
