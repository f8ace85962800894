"""A file is written and rotated while a monitor is killed, its webhook comes and goes, and keys are
pressed at random. SOAK_ROUNDS makes it longer, and SOAK_SEED different."""
import json
import os
import random
import select
from contextlib import ExitStack
from pathlib import Path

from driver import START, Terminal, append, is_sanitized, save
from monitors import Monitor, query, saved_rows
from servers import Receiver, free_port

ROUNDS = int(os.environ.get("SOAK_ROUNDS", 48))
SEED = int(os.environ.get("SOAK_SEED", 1))
HEADER = "ts,device,id,temp,state,padding\n"
ROWS_A_ROUND, DEVICES, POSTED_EVERY, ROTATED_KEPT = 1000, 10, 500, 200
# All but those that quit, or give commands.
KEYS = [*"12345678hjklgGJKfF[]{}n+-/c<>rwvtTam .y?\t\r\r",
        "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[5~", "\x1b[6~", "\x1b\x1b", "\x7f"]


def configuration(name, url=None):
    posted = {"posted": {"from": "pumps", "where": f"id % {POSTED_EVERY} == 0", "keep": ["id"],
                         "sinks": ["hook"]}} if url else {}
    return save(json.dumps({
        "feeds": {"pumps": {"source": "feed.csv", "key": "device", "time": "ts", "window": "10m",
                            "derive": {"smooth": "mean(temp, 1m)"}, "sinks": ["ids"]}, **posted},
        "alerts": {"hot": {"feed": "pumps", "when": "smooth > 54"}},
        "sinks": {"ids": {"file": f"{name}.ids", "line": "{id}"},
                  **({"hook": {"webhook": url}} if url else {})}}), f"{name}.yaml")


class Ids:
    """Follows the lines of a file sink."""

    def __init__(self, name):
        self.file, self.seen, self.count = open(save("", f"{name}.ids"), "rb"), set(), 0

    def has_all(self, rows):
        lines, _, rest = self.file.read().rpartition(b"\n")
        self.file.seek(-len(rest), os.SEEK_CUR)
        self.seen.update(lines.split())
        self.count += len(lines.split())
        return len(self.seen) >= rows and b"%d" % (rows - 1) in self.seen


class Usage:
    """What a process held after each round."""

    def __init__(self, process):
        self.folder, self.descriptors, self.kilobytes = Path(f"/proc/{process.pid}"), [], []

    def measure(self):
        self.descriptors.append(len(os.listdir(self.folder / "fd")))
        status = (self.folder / "status").read_text()
        self.kilobytes.append(int(status.partition("RssAnon:")[2].split()[0]))

    def assert_level(self):
        """A leak raises even the least that is held."""
        third = len(self.descriptors) // 3
        assert min(self.descriptors[-third:]) <= max(self.descriptors[:third])
        assert is_sanitized() or min(self.kilobytes[-third:]) < 1.1 * max(self.kilobytes[:-third])


class Soak:
    def __init__(self, stack):
        self.stack, self.chance, self.port = stack, random.Random(SEED), free_port()
        self.rows, self.receiver, self.receivers = 0, None, []
        self.ids = {name: Ids(name) for name in ("monitor", "dashboard")}
        self.flags = ["-c", configuration("monitor", f"http://127.0.0.1:{self.port}")]
        save(HEADER)
        self.monitor = stack.enter_context(Monitor(*self.flags))
        self.terminals = []
        self.open_terminal("-c", configuration("dashboard"))
        self.monitor.waits_until(lambda: Path("store.db.sock").exists())

    def open_terminal(self, *arguments):
        leaks = save("leak:libtinfo\nleak:libncurses\n", "kept-by-ncurses.txt")
        terminal = self.stack.enter_context(Terminal(
            *arguments, size=(100, 30), ASAN_OPTIONS="",
            LSAN_OPTIONS=f"suppressions={leaks}:print_suppressions=0"))
        terminal.shows("pumps")
        self.terminals.append(terminal)

    def write_rows(self):
        """In two parts, cut anywhere."""
        text = "".join(f"{START + i // DEVICES},d{i % DEVICES},{i},{self.chance.gauss(50, 12):.1f},"
                       f"{self.chance.choice(['ok', 'ok', 'idle'])},{'x' * 300}\n"
                       for i in range(self.rows, self.rows + ROWS_A_ROUND))
        cut = self.chance.randrange(len(text))
        append(text[:cut])
        append(text[cut:])
        self.rows += ROWS_A_ROUND

    def rotate(self):
        for age in reversed(range(1, ROTATED_KEPT)):
            if os.path.exists(f"feed.csv.{age}"):
                os.rename(f"feed.csv.{age}", f"feed.csv.{age + 1}")
        os.rename("feed.csv", "feed.csv.1")
        save(HEADER)

    def set_webhook(self, is_up):
        if is_up and not self.receiver:
            self.receiver = Receiver(500, port=self.port).__enter__()
            self.receivers.append(self.receiver)
        elif self.receiver and not is_up:
            self.receiver = self.receiver.__exit__()

    def are_terminals_alive(self):
        """Their output is dropped, since to emulate it would take most of the time."""
        for terminal in self.terminals:
            while select.select([terminal.master], [], [], 0)[0]:
                terminal.sent = terminal.sent[-4000:] + os.read(terminal.master, 1 << 16)
            assert terminal.process.poll() is None, terminal.sent.decode(errors="replace")
        return True

    def has_posted_all(self):
        posted = {body["values"]["id"] for receiver in self.receivers for body in receiver.bodies}
        return posted == set(range(0, self.rows, POSTED_EVERY))

    def catch_up(self):
        """The webhook is waited for too, or its back-off would outgrow the outages."""
        self.monitor.waits_until(
            lambda: self.are_terminals_alive() and (not self.receiver or self.has_posted_all())
            and all(ids.has_all(self.rows) for ids in self.ids.values()))

    def play_round(self, may_kill):
        is_killed = may_kill and self.chance.random() < 0.2
        if self.chance.random() < 0.4:
            self.rotate()
        self.write_rows()
        if is_killed:
            self.monitor.__exit__()
        if self.chance.random() < (0.15 if self.receiver else 0.3):
            self.set_webhook(not self.receiver)
        for terminal in self.terminals:
            os.write(terminal.master, "".join(self.chance.choices(KEYS, k=6)).encode())
        if is_killed:
            self.monitor = self.stack.enter_context(Monitor(*self.flags))
        self.catch_up()


def test_no_row_is_lost_and_nothing_leaks():
    with ExitStack() as stack:
        soak = Soak(stack)
        stack.callback(soak.set_webhook, False)
        soak.play_round(may_kill=False)
        soak.monitor.waits_until(lambda: soak.are_terminals_alive() and saved_rows() > 0)
        soak.open_terminal("attach", "store.db")
        for _ in range(ROUNDS // 3):
            soak.play_round(may_kill=True)
        # One monitor now lives long enough for a leak to show.
        usages = [Usage(each.process) for each in [soak.monitor, *soak.terminals]]
        for _ in range(ROUNDS - ROUNDS // 3):
            soak.play_round(may_kill=False)
            for usage in usages:
                usage.measure()
        soak.set_webhook(True)
        soak.catch_up()
        soak.monitor.stop()
        for terminal in soak.terminals:
            os.write(terminal.master, b"\r\rqqq")  # out of a filter and the help first
            terminal.ends(0)

    every_id = {b"%d" % i for i in range(soak.rows)}
    assert all(ids.seen >= every_id for ids in soak.ids.values())
    assert soak.ids["dashboard"].count == soak.rows
    assert query("select sum(rows), sum(sum) from windows where feed = 'pumps' and name = 'id' "
                 "and span <= 0") == [(soak.rows, sum(range(soak.rows)))]
    for usage in usages:
        usage.assert_level()
