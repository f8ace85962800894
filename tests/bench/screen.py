"""Times the dashboard in a pseudo-terminal: how soon it shows things, and what it sends."""
import fcntl
import os
import pty
import re
import select
import struct
import termios
import time
from pathlib import Path


def has_text(sent: bytes, text: str) -> bool:
    return text.replace(" ", "").encode() in re.sub(rb"\x1b[\[(][0-9;?]*[A-Za-z]| ", b"", sent)


class Dashboard:
    def __init__(self, feedtop: Path, *arguments: str) -> None:
        self.started = time.perf_counter()
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
            environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
            os.execve(feedtop, [str(feedtop), *arguments], environment)

    def read(self, seconds: float) -> bytes:
        ready, _, _ = select.select([self.terminal], [], [], max(seconds, 0))
        return os.read(self.terminal, 1 << 16) if ready else b""

    def drain(self, seconds: float) -> int:
        """Returns the bytes that were sent in that time."""
        end, size = time.perf_counter() + seconds, 0
        while time.perf_counter() < end:
            size += len(self.read(end - time.perf_counter()))
        return size

    def milliseconds_until(self, text: str, since: float) -> float:
        seen = b""
        while text.encode() not in seen:
            seen += self.read(1)
            if time.perf_counter() - since > 20:
                raise TimeoutError(f"{text} never came")
        return 1000 * (time.perf_counter() - since)

    def press(self, keys: str, expected: str) -> float:
        self.drain(0.03)
        since = time.perf_counter()
        os.write(self.terminal, keys.encode())
        seen = self.read(1)
        while not has_text(seen, expected):
            if time.perf_counter() - since > 20:
                raise TimeoutError(f"{expected} never came")
            more = self.read(0.002)
            if not more:  # it may have come as changes to what was there, so all is repainted
                os.write(self.terminal, b"\x0c")
            seen += more or self.read(1)
        return 1000 * (time.perf_counter() - since)

    def close(self) -> None:
        os.close(self.terminal)
        os.waitpid(self.pid, 0)


def time_news(feedtop: Path, folder: Path) -> dict[str, float]:
    path = folder / "live.csv"
    rows = "".join(f"{time.time() - 99 + i:.3f},d{i % 3},{20 + i % 7}\n" for i in range(99))
    path.write_text("ts,device,temp\n" + rows)
    dashboard = Dashboard(feedtop, str(path), "--alert", "temp > 900", "--watches", "none")
    dashboard.milliseconds_until("d2", dashboard.started)
    worst: dict[str, float] = {}
    for number, letter in enumerate("VWXYZ"):
        cases = {
            "a new device": (f"{letter * 4},20", letter * 4, 0.13),
            "a new alert": (f"{letter * 4},999", "◆", 0.13),
            "a row after a quiet second": (f"d0,{number + 3}{number + 3}{number + 3}", "", 1.1),
        }
        for name, (row, expected, pause) in cases.items():
            dashboard.drain(pause)
            since = time.perf_counter()
            with path.open("a") as feed:
                feed.write(f"{time.time():.3f},{row}\n")
            delay = dashboard.milliseconds_until(expected or row[-3:], since)
            worst[name] = max(worst.get(name, 0), delay)
    dashboard.close()
    return {f"{name}, worst of 5, ms": delay for name, delay in worst.items()}


def time_screen(feedtop: Path, large: Path) -> dict[str, float]:
    figures = time_news(feedtop, large.parent)
    dashboard = Dashboard(feedtop, str(large))
    first = dashboard.milliseconds_until("worst", dashboard.started)
    keys = [("\n", "figures"), ("1", "worst"), ("?", "Keys"), ("1", "flat")] * 3
    figures["first screen with data, 5 million rows, ms"] = first
    figures["a key while that loads, worst of 12, ms"] = max(dashboard.press(*key) for key in keys)
    dashboard.close()

    dashboard = Dashboard(feedtop, "demo")
    dashboard.drain(1)
    figures["demo at 120x40, bytes a second"] = dashboard.drain(10) / 10
    dashboard.close()
    return figures
