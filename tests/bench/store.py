"""What the store adds to a run, how soon attach opens, and memory over a simulated month."""
import subprocess
import tempfile
from pathlib import Path

from runs import PLAIN, RUNS, generate, run_once
from scale import ten_days_of
from screen import Dashboard

DEVICES, SECONDS_APART = 1000, 300


def time_overhead(build: Path, folder: Path, name: str, feed: Path, *flags: str) -> None:
    arguments = (*flags, str(feed))
    store = folder / "store.db"
    plain, stored = [], []
    for _ in range(RUNS):
        for path in folder.iterdir():
            path.unlink()
        plain.append(run_once(build, ("run", *arguments)).seconds)
        stored.append(run_once(build, ("run", "--store", str(store), *arguments)).seconds)
    print(f"{name:40}{min(plain):8.3f}s{min(stored):8.3f}s{min(stored) / min(plain):8.2f}"
          f"{store.stat().st_size / 1e6:10.0f}", flush=True)


def peak_megabytes(build: Path, store: Path, days: int) -> float:
    """The rows come through a pipe, as they would to a service."""
    recipe = ["plant", days * 86400 // SECONDS_APART * DEVICES, DEVICES, SECONDS_APART]
    with subprocess.Popen([str(build / "generate"), *map(str, recipe)],
                          stdout=subprocess.PIPE) as rows:
        monitor = subprocess.run(
            ["time", "--format", "%M", build / "feedtop", "run", "--store", store, "--window", "1h",
             "--emit", "summary", "-"],
            stdin=rows.stdout, capture_output=True, text=True, check=True)
    return int(monitor.stderr.split()[-1]) * 1024 / 1e6


def milliseconds_to_attach(build: Path, store: Path) -> float:
    dashboard = Dashboard(build / "feedtop", "attach", str(store))
    try:
        return dashboard.milliseconds_until("pump-", dashboard.started)
    finally:
        dashboard.close()


def time_store(build: Path) -> None:
    print(f"\n{'the store':40}{'without':>9}{'with':>9}{'ratio':>8}{'store MB':>10}")
    with tempfile.TemporaryDirectory(dir=build / "feeds") as name:
        folder = Path(name)
        plain = generate(build, PLAIN)
        time_overhead(build, folder, "5 million rows, 1h windows", plain, "--window", "1h")
        time_overhead(build, folder, "50 million", ten_days_of(plain), "--window", "1h")
        time_overhead(build, folder, "5 million, a row a second",
                      generate(build, "plant 5000000 1000 1"), "--window", "1h")
        time_overhead(build, folder, "5 million rows, 5m windows", plain, "--window", "5m")
        for days in (7, 30):
            store = folder / f"{days}.db"
            peak = peak_megabytes(build, store, days)
            opening = max(milliseconds_to_attach(build, store) for _ in range(RUNS))
            print(f"{days:2} days of {DEVICES} devices: peak {peak:.0f} MB, store "
                  f"{store.stat().st_size / 1e6:.0f} MB, attach {opening:.0f} ms", flush=True)
