"""Finds the examples in the docs and the help, and runs them as a reader would."""
import functools
import os
import re
import signal
from pathlib import Path
from typing import NamedTuple

import yaml

from driver import FEEDTOP, ROOT, Terminal, feedtop, iso, run, save, table
from monitors import query

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ADDRESS = re.compile(r"\b(?:mqtts?|kafka|https?|tcp|udp|smtps?|postgres)://[^/\s'\"]*")
COMMAND = re.compile(r"(?:.* \| )?feedtop( |$)")

# What the capitals in a synopsis stand for.
STAND_INS = {"SOURCE...": "pumps.csv", "SOURCE": "pumps.csv", "FILE": "pumps.csv",
             "PATH": "out.html", "STORE": "pumps.db", "NAME": "trends", "LESSON": "mean", "N": "3",
             "COMMAND": "run"}


class Example(NamedTuple):
    page: str
    text: str

    def needs_server(self):
        return ADDRESS.search(self.text) or "fleet.yaml" in self.text

    def __str__(self):
        return f"{self.page}:{' '.join(self.text.split())[:70]}"


def blocks(*languages):
    return [Example(page.stem, text) for page in PAGES
            for language, text in FENCE.findall(page.read_text()) if language in languages]


def spans():
    """The code in running text and in tables."""
    return list(dict.fromkeys(
        Example(page.stem, (long or short).replace("\\|", "|").replace("\n", " "))
        for page in PAGES
        for long, short in re.findall(r"``(.+?)``|`([^`]+)`", FENCE.sub("", page.read_text()))))


def shell_lines():
    return [Example(page, re.sub(r"\s+# .*", "", line))
            for page, text in blocks("", "sh") for line in text.splitlines()]


@functools.cache
def command_names():
    return re.findall(r"^  feedtop ([a-z]+) \[", feedtop("--help").stdout, re.MULTILINE)


def help_examples(*command):
    lines = feedtop(*command, "--help").stdout.split("\nExamples:\n")[1].splitlines()
    return [Example("help", line.strip()) for line in lines if not line.startswith("  #")]


def commands():
    """Each once, with stand-ins for its capitals."""
    found = shell_lines() + spans() + help_examples()
    found += [example for name in command_names() for example in help_examples(name)]
    unique = {}
    for page, text in found:
        if COMMAND.match(text) and text != "feedtop":
            words = [STAND_INS.get(word.strip("[]"), word) for word in text.split(" ")]
            unique.setdefault(" ".join(words), page)
    return [Example(page, text) for text, page in unique.items()]


class ConfigLoader(yaml.SafeLoader):
    """As in YAML 1.2, which editors use, a date is text."""


ConfigLoader.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_scalar)


def load_config(text):
    return yaml.load(text, ConfigLoader)


def make_files():
    """Those that the examples speak of. The pumps' rows run from April into May 2024."""
    first = 1_714_521_600 - 1_699_999_200 - 3600
    save(table([(first + 60 * minute, f"pump-{pump:02}", 60 + pump + minute * 7 % 19, "ok")
                for minute in range(120) for pump in (7, 12)], "time,device,temp,status"),
         "pumps.csv")
    save(table([(3600 * hour, -200 if hour == 9 else hour * 7 % 5) for hour in range(40)],
               "time,co"), "air.csv")
    save("".join(f'10.0.0.7 - - [14/Oct/2024:11:58:{second:02} +0000] "GET /{second % 2} HTTP/1.1" '
                 f'{200 + 300 * (second > 50)} 685 "-" "curl/8"\n' for second in range(60)),
         "access.log")
    save("feeds: {pumps: {source: pumps.csv}}\nsinks: {log: {file: alerts.csv}}\n", "pumps.yaml")


def json_row(second=0):
    return f'{{"time": "{iso(second)}", "device": "p1", "temp": {60 + second % 7}}}'


def follow(line, meanwhile=lambda: None, is_under_way=None, **environment):
    """Types the line into a shell in a terminal, and returns what that then shows. One that does
    not end by itself is stopped as a user would, once it has rows to show."""
    assert all(address.split("//")[1].startswith(("127.0.0.1:", ":"))
               for address in ADDRESS.findall(line)), "an example may only reach loopback"
    if "attach pumps.db" in line:
        run("--store", "pumps.db", "pumps.csv")
    status = Path("status")
    status.unlink(missing_ok=True)
    script = f'trap : INT; feedtop() {{ "{FEEDTOP}" "$@"; echo $? > status; }}; {line}'
    with Terminal("-c", script, program="/bin/sh", PATH=os.environ["PATH"],
                  **environment) as terminal:
        def has_ended():
            return status.exists() and status.read_text().endswith("\n")

        def shows_screen():
            meanwhile()
            top = terminal.screen.display[0]
            return terminal.screen.cursor.hidden and (
                "learn" in line and top.strip() or re.search(r"\b[1-9][\d,]* (rows|devices?)", top))

        def has_stored_rows():
            return Path("pumps.db.sock").exists() and query(
                "select count(*) from windows", store="pumps.db")[0][0]

        try:
            if re.search(r"feedtop run .*-f\b", line):
                terminal.until(lambda: has_ended() or (is_under_way or has_stored_rows)())
                stop = "\x03"
            else:
                terminal.until(lambda: has_ended() or shows_screen())
                stop = "q"
            if not has_ended():
                terminal.press(stop)
            terminal.until(has_ended)
            assert status.read_text() == "0\n", terminal.text()
            return terminal.text()
        finally:
            os.killpg(terminal.process.pid, signal.SIGKILL)
