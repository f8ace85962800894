"""Runs feedtop as a user does: to its end, following a file, or in a pseudo-terminal."""
import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from datetime import datetime, timezone
from pathlib import Path

import pyte
import pytest

ROOT = Path(__file__).resolve().parents[2]
FEEDTOP = str(ROOT / os.environ.get("FEEDTOP", "build/feedtop"))
START = 1_699_999_200  # a whole hour
PATIENCE = int(os.environ.get("PATIENCE", 30))  # seconds to wait for a condition


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the public data is absent: {path}")
    return str(path)


def is_sanitized():
    """Such a build holds on to far more memory than it uses."""
    return bool(re.search(rb"__[at]san_init", Path(FEEDTOP).read_bytes()))


def iso(seconds):
    return datetime.fromtimestamp(START + seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def table(rows, header="time,device,temp"):
    """Each row starts with its seconds after START."""
    lines = [",".join([iso(row[0]), *map(str, row[1:])]) for row in rows]
    return "".join(line + "\n" for line in ([header] if header else []) + lines)


def save(text, name="feed.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def append(text, name="feed.csv"):
    with open(name, "a") as file:
        file.write(text)


def feedtop(*arguments, stdin="", status=0, **environment):
    done = subprocess.run([FEEDTOP, *arguments], input=stdin, capture_output=True, text=True,
                          env={**os.environ, **environment}, timeout=4 * PATIENCE)
    assert done.returncode == status, done.stderr
    return done


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def run(*arguments, stdin=""):
    output = feedtop("run", *arguments, stdin=stdin).stdout
    return [json.loads(line) for line in output.splitlines()]


def configure(**sections):
    """Saves a config. JSON is YAML too."""
    return save(json.dumps(sections), "config.yaml")


def rows_of(feed, config, *arguments, stdin=""):
    return run("-c", config, "--feed", feed, "--emit", "rows", *arguments, stdin=stdin)


def whole(text, *arguments):
    """The one window of a whole file."""
    [window] = run("--window", "all", "--key", "none", "--emit", "windows", save(text), *arguments)
    return window


def open_files(process_folder):
    try:
        return [os.path.realpath(link) for link in (process_folder / "fd").iterdir()]
    except FileNotFoundError:  # one was closed meanwhile
        return []


class Follower:
    """feedtop run -f"""

    def __init__(self, *arguments, stderr=None):
        self.process = subprocess.Popen([FEEDTOP, "run", "-f", *arguments], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=stderr)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def next(self):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "nothing was printed"
        return json.loads(self.process.stdout.readline())

    def has_printed(self):
        return bool(select.select([self.process.stdout], [], [], 0)[0])

    def discard_printed(self):
        while self.has_printed():
            assert os.read(self.process.stdout.fileno(), 1 << 16)
        return True

    def temps(self, count):
        return [self.next()["values"]["temp"] for _ in range(count)]

    def has_opened(self, path):
        """Waits until it has read from the file, and so knows where that ended."""
        folder = Path(f"/proc/{self.process.pid}")
        until(lambda: os.path.realpath(path) in open_files(folder)
              and "poll" in (folder / "wchan").read_text())

    def stop(self, status=0):
        self.process.send_signal(signal.SIGTERM)
        rest = [json.loads(line) for line in self.process.stdout]
        assert self.process.wait(PATIENCE) == status
        return rest


class Screen(pyte.Screen):
    def set_margins(self, *arguments, **_):
        super().set_margins(*arguments)


class Terminal:
    def __init__(self, *arguments, size=(120, 40), piped=False, prepare=None, program=FEEDTOP,
                 **environment):
        self.screen = Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        self.screen.write_process_input = lambda answer: os.write(self.master, answer.encode())
        self.sent = b""
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.modes = termios.tcgetattr(self.slave)

        def take_terminal():
            fcntl.ioctl(1, termios.TIOCSCTTY, 0)
            if prepare:
                prepare()

        # The emulator knows the Linux console's sequences. ncurses keeps its terminals to the end.
        defaults = {"TERM": "linux", "LANG": "C.UTF-8", "ASAN_OPTIONS": "detect_leaks=0"}
        self.process = subprocess.Popen(
            [program, *arguments], stdin=subprocess.PIPE if piped else self.slave, bufsize=0,
            stdout=self.slave, stderr=self.slave, start_new_session=True, preexec_fn=take_terminal,
            env={**defaults, **environment})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text()
            if select.select([self.master], [], [], 0.02)[0]:
                data = os.read(self.master, 1 << 16)
                self.sent += data
                self.stream.feed(data)

    def text(self):
        return "\n".join(self.screen.display)

    def shows(self, *texts):
        self.until(lambda: all(text in self.text() for text in texts))

    def press(self, keys, *texts):
        os.write(self.master, keys.encode())
        self.shows(*texts)

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def ends(self, status):
        self.until(lambda: self.process.poll() is not None
                   and not select.select([self.master], [], [], 0)[0])
        assert self.process.returncode == status, self.text()
        assert termios.tcgetattr(self.slave) == self.modes
        assert not self.screen.cursor.hidden
