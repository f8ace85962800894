"""What the dashboard costs on a live feed, and how it fares on a slow link."""
import os
import random
import statistics
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from screen import Dashboard

DEVICES, ROWS_A_SECOND, SECONDS = 50, 100, 10
LINK_BYTES_A_SECOND = 56_000 // 8


def row(number: int, seconds: float) -> str:
    return (f"{seconds:.3f},pump-{number % DEVICES:02},{random.gauss(61, 2.4):.1f},"
            f"{random.gauss(101, 4):.1f},{random.gauss(5.5, 0.2):.2f},"
            f"{random.choice(['ok', 'ok', 'idle'])}\n")


@contextmanager
def live_feed(path: Path) -> Iterator[threading.Event]:
    """It has five minutes behind it, and goes on until the event is set."""
    past, start, stop = 300 * ROWS_A_SECOND, time.time(), threading.Event()
    path.write_text("ts,device,temp,pressure,flow,status\n" + "".join(
        row(number, start + number / ROWS_A_SECOND) for number in range(-past, 0)))

    def write() -> None:
        number = 0
        with path.open("a", buffering=1) as feed:
            while not stop.wait(start + number / ROWS_A_SECOND - time.time()):
                feed.write(row(number, time.time()))
                number += 1

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield stop
    finally:
        stop.set()
        writer.join()


class Terminal(Dashboard):
    """Like any real one, it answers when it is asked whether all is well."""
    last_bytes = b""

    def receive(self, seconds: float) -> bytes:
        return super().read(seconds)

    def read(self, seconds: float) -> bytes:
        sent = self.receive(seconds)
        os.write(self.terminal, b"\x1b[0n" * (self.last_bytes + sent).count(b"\x1b[5n"))
        self.last_bytes = (self.last_bytes + sent)[-3:]
        return sent


def watch(dashboard: Dashboard) -> tuple[float, float]:
    """Returns the bytes a second, and the percent of a core."""
    def nanoseconds() -> int:
        return sum(int(task.read_text().split()[0])
                   for task in Path(f"/proc/{dashboard.pid}/task").glob("*/schedstat"))
    before, sent = nanoseconds(), dashboard.drain(SECONDS)
    return sent / SECONDS, (nanoseconds() - before) / SECONDS / 1e7


def time_costs(feedtop: Path, path: Path) -> dict[str, float]:
    with live_feed(path) as stop:
        dashboard = Terminal(feedtop, str(path))
        dashboard.drain(2)
        sent, busy = watch(dashboard)
        status = Path(f"/proc/{dashboard.pid}/status").read_text()
        stop.set()
        dashboard.drain(12)
        _, stopped = watch(dashboard)
        dashboard.close()
    dashboard = Terminal(feedtop, str(path))
    dashboard.drain(2)
    _, resting = watch(dashboard)
    dashboard.close()
    return {"50 devices at 100 rows/s, bytes a second": sent, "the same, percent of a core": busy,
            "the same, peak MB": int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6,
            "once it has stopped, percent of a core": stopped,
            "a file at rest, percent of a core": resting}


class SlowLink(Terminal):
    """Like sshd, it takes all that is written at once, and passes it on at the link's pace."""
    queue, due = b"", 0.0

    def receive(self, seconds: float) -> bytes:
        self.due = self.due if self.queue else time.perf_counter()
        self.queue += super().receive(min(seconds, 0.002))
        size = min(int((time.perf_counter() - self.due) * LINK_BYTES_A_SECOND), len(self.queue))
        self.due += size / LINK_BYTES_A_SECOND
        passed, self.queue = self.queue[:size], self.queue[size:]
        return passed


def time_slow_link(feedtop: Path, path: Path) -> dict[str, float]:
    """A key is timed to its echo on the command line, just after a burst that redraws it all."""
    with live_feed(path):
        link = SlowLink(feedtop, str(path))
        link.drain(3)
        delays = []
        for burst, letter in zip(["2", "4", "1jjjj", "2JJJ", "6", "1", "w", "w"], "ÀÁÂÃÄÅÆÇ"):
            for key in burst:
                os.write(link.terminal, key.encode())
                link.drain(0.1)
            since = time.perf_counter()
            os.write(link.terminal, f":{letter}".encode())
            delays.append(link.milliseconds_until(letter, since))
            os.write(link.terminal, b"\x1b")
            link.drain(0.1)
        link.close()
    return {"a key at 56 kbit/s after a new screen, median, ms": statistics.median(delays),
            "the same, worst of 8, ms": max(delays)}


def time_live(build: Path) -> dict[str, float]:
    feedtop, path = build / "feedtop", build / "feeds" / "live.csv"
    return time_costs(feedtop, path) | time_slow_link(feedtop, path)
