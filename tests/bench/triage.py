"""Times every screen's keys with 100,000 live devices, and the report."""
import random
import subprocess
import threading
import time
from pathlib import Path

from runs import PLAIN, RUNS, generate, time_feedtop
from screen import Dashboard

DEVICES = 100_000
# Each text comes only with the engine's answer to the key.
KEYS = [
    ("move", [("j", "›"), ("G", "100,000 of 100,000"), ("g", "1–")]),
    ("sort", [(">", "by name"), (">", "by seen"), ("<<", "worst first")]),
    ("filter", [("/pump-9999\n", "pump-99990"), ("\x1b", "of 100,000")]),
    ("filter by a condition", [('/key matches "7{3}"\n', "777"), ("\x1b", "of 100,")]),
    ("device", [("\n", "figures of"), ("h", "at cursor"), ("n", "last ")]),
    ("alerts", [("3", "firing"), ("\n", "What changed"), ("\x1b", "firing")]),
    ("heatmap", [("4", "highest of"), ("v", "lowest of"), ("vvv", "highest of")]),
    ("trending", [("5", "percent of all")]),
    ("rows", [("6", "pump-"), ("k", "back"), ("n", "the latest")]),
    ("feeds", [("8", "Pipeline")]),
    ("wide", [("w", "pressure"), ("w", "Trending")]),
    ("back in time", [("[", "back"), ("n", "rejected 0")]),
    ("pause", [(" ", "paused"), (" ", "live")]),
]


def keep_writing(path: Path, stop: threading.Event) -> None:
    """A thousand rows a second, on from the file's last."""
    with path.open("rb") as feed:
        feed.seek(-200, 2)
        stamp = feed.read().splitlines()[-1].split(b",")[0].decode()
    while not stop.wait(0.1):
        with path.open("a") as feed:
            feed.writelines(f"{stamp},pump-{random.randrange(DEVICES):04},"
                            f"{random.gauss(61, 2.4):.1f},101,5.5,1450,230,ok\n"
                            for _ in range(100))


def time_keys(build: Path, rule: str) -> dict[str, list[float]]:
    path = build / "feeds" / "live.csv"
    path.write_bytes(generate(build, f"plant 2000000 {DEVICES} 10").read_bytes())
    dashboard = Dashboard(build / "feedtop", str(path), "--alert", rule, "--watches", "none")
    dashboard.milliseconds_until("rest", dashboard.started)
    stop = threading.Event()
    writer = threading.Thread(target=keep_writing, args=(path, stop))
    writer.start()
    dashboard.drain(3)
    figures: dict[str, list[float]] = {}
    try:
        for name, presses in KEYS * RUNS:
            for keys, expected in presses:
                dashboard.drain(0.2)
                figures.setdefault(name, []).append(dashboard.press(keys, expected))
    finally:
        stop.set()
        writer.join()
        dashboard.close()
    return figures


def time_report(build: Path, path: Path) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([build / "feedtop", "report", path, "-o", build / "feeds" / "report.html"],
                       check=True)
        return time.perf_counter() - start
    return min(once() for _ in range(RUNS))


def time_triage(build: Path) -> None:
    calm, stormy = time_keys(build, "temp > 70"), time_keys(build, "temp > 61")
    print(f"\n{'100,000 devices, ms to the answer':36}{'few alerts':>18}{'50,000 firing':>18}")
    print(f"{'':36}" + f"{'median':>9}{'worst':>9}" * 2)
    for name in calm:
        print(f"{name:36}" + "".join(f"{sorted(times)[len(times) // 2]:9.0f}{max(times):9.0f}"
                                     for times in (calm[name], stormy[name])))
    print()
    for recipe in ("plant 10000 1 3600", PLAIN):
        path = generate(build, recipe)
        seconds, plain = time_report(build, path), time_feedtop(build, path).seconds
        print(f"report on {recipe:26}{seconds:8.3f}s{seconds / plain:6.1f}x the plain profile")
