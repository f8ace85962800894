"""Reads times and figures off a terminal's screen."""
import re

from driver import iso


def clock(seconds):
    return iso(seconds)[11:19]


def line_with(terminal, pattern):
    """Waits until just one line matches."""
    def lines():
        return [line for line in terminal.screen.display if re.search(pattern, line)]

    terminal.until(lambda: len(lines()) == 1)
    return lines()[0]


def figures_after(terminal, label):
    rest = re.split(label, line_with(terminal, label))[1]
    return [float(n) for n in re.findall(r"[-+]?\d+\.?\d*", rest)]


def shows_figures(terminal, label, expected):
    """Waits for them, since a screen comes in pieces, and may come before all is worked out."""
    terminal.until(lambda: figures_after(terminal, label)[:len(expected)] == expected)


def prose(terminal):
    """The screen with its wrapped lines joined."""
    return " ".join(terminal.text().split())
