"""What the built-in watches cost in time and memory, and how soon they find each fault."""
import json
import sqlite3
import statistics
import subprocess
from contextlib import closing
from datetime import datetime
from pathlib import Path

from runs import PLAIN, generate, time_feedtop

WATCHES = ["silent", "missing", "stuck", "schema", "source", "unusual"]
CHOICES = {**{watch: watch for watch in WATCHES}, "all but unusual": ",".join(WATCHES[:-1]),
           "all six": ",".join(WATCHES)}
DEVICES = 1000
COLUMNS = ["temp", "pressure", "flow", "rpm", "volts"]
FLEET = f"csv 1 {DEVICES} 14d 5m"
# Every device has had a long gap, and text in each column, so that nothing is left unallocated.
SCARRED = f"csv 1 {DEVICES} 2d 5m silence,0,{DEVICES},1,,20h,3h,0" + "".join(
    f" retyped,0,{DEVICES},1,{column},9h,1h,0" for column in COLUMNS)

NOON = 36  # hours into the fleet
NOON_SECONDS = 1_704_067_200 + NOON * 3600
ROW_MINUTES = 5
# Devices 0, 1 and 2 of every four have fine sensors, and 3 has coarse ones.
FAULTS = [
    ("a device falls silent", "silent", "silence,0,999,10,"),
    ("a column is empty", "missing", "missing,0,999,10,temp"),
    ("one fine sensor freezes", "stuck", "stuck,0,15,4,temp"),
    ("one coarse sensor freezes", "stuck", "stuck,3,15,4,temp"),
    ("100 sensors freeze together", "stuck", "stuck,0,99,1,temp"),
    ("a column appears", "schema", "appears,0,999,1,hum"),
    ("a column vanishes", "schema", "vanishes,0,999,1,temp"),
    ("a column turns to text", "schema", "retyped,0,999,10,temp"),
    ("a clock jumps 2 hours", "source", "clock,0,999,10,"),
    ("a tenth of the rows is rejected", "source", "rejects,0,999,10,"),
]


def time_costs(build: Path) -> None:
    feeds = {"plain CSV": generate(build, PLAIN), "fleet": generate(build, FLEET, "fleet")}
    plain = {name: time_feedtop(build, path, "--emit", "windows").seconds
             for name, path in feeds.items()}
    print(f"\n{'added to the plain profile':28}" + "".join(f"{name:>12}" for name in feeds))
    print(f"{'which takes':28}" + "".join(f"{seconds:11.3f}s" for seconds in plain.values()))
    for title, watches in CHOICES.items():
        shares = [time_feedtop(build, path, "--watches", watches).seconds / plain[name] - 1
                  for name, path in feeds.items()]
        print(f"{title:28}" + "".join(f"{share:12.0%}" for share in shares), flush=True)


def saved_bytes(build: Path, path: Path, watches: str) -> int:
    store = path.with_name("watches.db")
    subprocess.run([str(build / "feedtop"), "run", "--emit", "summary", "--window", "1d",
                    "--watches", watches, "--store", str(store), str(path)],
                   stdout=subprocess.DEVNULL, check=True)
    with closing(sqlite3.connect(store)) as database:
        [[size]] = database.execute("select sum(length(bytes)) from pieces")
    for made in path.parent.glob(store.name + "*"):
        made.unlink()
    return int(size)


def weigh_state(build: Path) -> None:
    feeds = [generate(build, f"csv 1 {DEVICES} 2d 5m", "fleet"), generate(build, SCARRED, "fleet")]
    bare = [saved_bytes(build, path, "none") for path in feeds]
    print(f"\n{'bytes a device and column':28}{'healthy':>12}{'after faults':>14}")
    for title, watches in CHOICES.items():
        healthy, scarred = [(saved_bytes(build, path, watches) - size) / (DEVICES * len(COLUMNS))
                            for path, size in zip(feeds, bare)]
        print(f"{title:28}{healthy:12.0f}{scarred:14.0f}", flush=True)


def delays_in_minutes(build: Path, watch: str, fault: str) -> list[float]:
    """Through a pipe, since a file is sorted by its times, wrong or not."""
    recipe = f"json 1 {DEVICES} {NOON + 6}h {ROW_MINUTES}m {fault},{NOON}h,1d,7200"
    with subprocess.Popen([str(build / "fleet"), *recipe.split()], stdout=subprocess.PIPE) as fleet:
        lines = subprocess.check_output(
            [str(build / "feedtop"), "run", "--emit", "alerts", "--watches", watch, "-"],
            stdin=fleet.stdout, stderr=subprocess.DEVNULL).splitlines()
    return [(datetime.fromisoformat(alert["time"]).timestamp() - NOON_SECONDS) / 60
            for alert in map(json.loads, lines) if alert["state"] == "firing"]


def time_delays(build: Path) -> None:
    print(f"\n{'minutes to the alert':34}{'watch':>8}{'alerts':>8}{'median':>8}{'longest':>9}")
    for name, watch, fault in FAULTS:
        delays = delays_in_minutes(build, watch, fault)
        print(f"{name:34}{watch:>8}{len(delays):8}{statistics.median(delays):8.1f}"
              f"{max(delays):9.1f}", flush=True)


def time_watches(build: Path) -> None:
    time_costs(build)
    weigh_state(build)
    time_delays(build)
