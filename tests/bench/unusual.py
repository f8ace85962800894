"""How soon the `unusual` watch finds each kind of fault in a fleet, and how quiet it is without."""
import json
import statistics
import subprocess
from collections import Counter
from datetime import datetime
from pathlib import Path

START = 1_704_067_200  # of the fleet
HOUR, DAY = 3600, 86400
DEVICES, STRUCK = 1000, 8
# Each is a kind, a column and a size, and strikes that many devices in turn on the fourth day.
FAULTS = [("spike", "temp", 10), ("spike", "volts", 20), ("spike", "flow", 20),
          ("shift", "temp", 3), ("shift", "temp", 6), ("shift", "volts", 3), ("shift", "flow", 6),
          ("noise", "temp", 4), ("noise", "volts", 4), ("noise", "flow", 4),
          ("noise", "pressure", 0.2), ("shape", "temp", 6), ("shape", "flow", 6)]


def firings(build: Path, days: int, cadence: str, faults: list[str]) -> list[tuple[int, float]]:
    """Each is a device's number and the seconds since the start."""
    with subprocess.Popen([str(build / "fleet"), "csv", "1", str(DEVICES), f"{days}d", cadence,
                           *faults], stdout=subprocess.PIPE) as fleet:
        lines = subprocess.check_output(
            [str(build / "feedtop"), "run", "--emit", "alerts", "--watches", "unusual", "-"],
            stdin=fleet.stdout).splitlines()
    return [(int(alert["key"][-4:]), datetime.fromisoformat(alert["time"]).timestamp() - START)
            for alert in map(json.loads, lines) if alert["state"] == "firing"]


def onset(device: int) -> int:
    return 3 * DAY + 6 * HOUR + device % STRUCK * 90 * 60


def time_faults(build: Path, cadence: str) -> None:
    faults = [f"{kind},{device},{device},1,{column},{onset(device)}s,9d,{size}"
              for i, (kind, column, size) in enumerate(FAULTS)
              for device in range(i * STRUCK, (i + 1) * STRUCK)]
    found = [(device, time - onset(device)) for device, time in firings(build, 5, cadence, faults)]
    print(f"\n{'a row every ' + cadence:24}{'caught':>8}{'alerts':>8}{'median, minutes':>17}")
    for i, (kind, column, size) in enumerate(FAULTS):
        own = [(device, delay) for device, delay in found if device // STRUCK == i and delay >= 0]
        firsts = dict(reversed(own))
        median = f"{statistics.median(firsts.values()) / 60:.0f}" if firsts else ""
        print(f"{f'{kind} of {size} in {column}':24}{len(firsts):8}{len(own):8}{median:>17}")


def time_unusual(build: Path) -> None:
    print("\nalerts on each day of a healthy fleet")
    for cadence, days in (("10s", 3), ("1m", 5), ("5m", 14), ("1h", 30)):
        by_day = Counter(time // DAY for _, time in firings(build, days, cadence, []))
        print(f"{cadence:4}", *(by_day[day] for day in range(days)), flush=True)
    for cadence in ("5m", "1m"):
        time_faults(build, cadence)
