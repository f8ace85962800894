"""A monitor with a store, as a service runs it."""
import json
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from driver import FEEDTOP, PATIENCE, until


def query(sql, *values, store="store.db"):
    with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as database:
        return database.execute(sql, values).fetchall()


def stored_rows(feed=None):
    """How many rows the store knows a feed to have had, or 0 while it is being made."""
    try:
        return query("select coalesce(sum(rows + filtered), 0) from feeds "
                     "where name = coalesce(?, name)", feed)[0][0]
    except sqlite3.OperationalError:
        return 0


def saved_rows():
    return query("select coalesce(max(saved_rows), 0) from editions")[0][0] if stored_rows() else 0


def printed(name="out.jsonl"):
    """A kill may cut a line short."""
    return [json.loads(line) for line in Path(name).read_text().splitlines() if line[-2:] == "}}"]


class Monitor:
    """feedtop run -f --store store.db, which adds to out.jsonl and errors.txt."""

    def __init__(self, *arguments, **options):
        with open("out.jsonl", "a") as out, open("errors.txt", "a") as errors:
            out.write("\n")
            out.flush()
            self.process = subprocess.Popen(
                [FEEDTOP, "run", "-f", "--store", "store.db", *arguments], bufsize=0,
                stdin=subprocess.PIPE, stdout=out, stderr=errors, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def waits_until(self, condition):
        until(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, Path("errors.txt").read_text()

    def has_read(self, rows, feed=None):
        self.waits_until(lambda: stored_rows(feed) == rows)

    def says(self, text, times=1):
        self.waits_until(lambda: Path("errors.txt").read_text().count(text) >= times)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, Path("errors.txt").read_text()
