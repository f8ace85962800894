"""A seeded, healthy fleet and the faults that can be put into it, from tests/bench/fleet.c.

Devices are pump-0000 and up, and every fourth has coarse sensors. One row in 100 is lost, and one
cell in 500 is empty.

temp      a daily wave, with normal noise
pressure  a level, with noise that lingers for 20 minutes
flow      zero at night and an arch by day, with skewed noise
rpm       two waves a day, with flat noise, in whole numbers
volts     a level, with long-tailed noise
"""
import functools
import subprocess
from datetime import datetime
from typing import NamedTuple

from driver import ROOT

START = 1_704_067_200  # a Monday's midnight
MINUTE, HOUR, DAY = 60, 3600, 86400
COLUMNS = ["temp", "pressure", "flow", "rpm", "volts"]


class Fault(NamedTuple):
    """Times are seconds after START.

    silence, rejects   the device's rows are lost, or have no readable time
    clock              its times are `size` seconds ahead
    missing, vanishes  the column is empty, or is left out
    appears            there is a new column of that name
    stuck, retyped     the column keeps its last value, or has a word
    spike, shift       one row, or all, is `size` standard deviations of the noise higher
    noise              the noise is `size` times as large
    shape              the day is `size` hours out of step
    """
    kind: str
    devices: int | range
    start: float
    column: str = ""
    length: float = 365 * DAY
    size: float = 0

    def argument(self):
        devices = self.devices if isinstance(self.devices, range) else [self.devices]
        return (f"{self.kind},{devices[0]},{devices[-1]},{getattr(devices, 'step', 1)},"
                f"{self.column},{self.start}s,{self.length}s,{self.size}")


@functools.cache
def generator():
    subprocess.run(["make", "-s", "-C", ROOT, "BUILD=build", "build/fleet"], check=True)
    return ROOT / "build/fleet"


def fleet(*faults, devices=1000, days=3, cadence=5 * MINUTE, seed=1, layout="csv"):
    """Saves the feed and returns its name. The layout is csv, json, or labelled: CSV with the
    columns site (site-0000 and up, by device % 10) and firmware (fw-0000, by device % 7)."""
    name = "fleet.jsonl" if layout == "json" else "fleet.csv"
    with open(name, "wb") as out:
        subprocess.run([generator(), layout, str(seed), str(devices), f"{days * DAY}s",
                        f"{cadence}s", *(fault.argument() for fault in faults)],
                       stdout=out, check=True)
    return name


def device_name(number):
    return f"pump-{number:04}"


def seconds_into(alert):
    """When an alert fired or resolved, in seconds after START."""
    return datetime.fromisoformat(alert["time"]).timestamp() - START
