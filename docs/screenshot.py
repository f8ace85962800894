"""Runs the demo in a pseudo-terminal, and draws what the terminal shows as a picture.

    screenshot.py FEEDTOP PICTURE
"""
import fcntl
import os
import pty
import select
import struct
import sys
import termios
import time

import pyte
from PIL import Image, ImageDraw, ImageFont

COLUMNS, LINES = 112, 30
MOMENT = "09:00:28"  # by then each of the demo's faults has been found
PATIENCE = 60
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 25, 15, 29, 20
BACKGROUND, FOREGROUND = "#16181d", "#d7dae0"


def capture(program: str) -> pyte.Screen:
    screen = pyte.Screen(COLUMNS, LINES)
    stream = pyte.ByteStream(screen)
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        os.execve(program, [program, "demo"], {"TERM": "screen-256color", "LANG": "C.UTF-8"})
    deadline = time.monotonic() + PATIENCE
    try:
        # A frame is whole once nothing more of it comes.
        while (is_drawing := bool(select.select([terminal], [], [], 0.03)[0])) \
                or MOMENT not in screen.display[0]:
            if time.monotonic() > deadline:
                sys.exit(f"the demo never showed {MOMENT}")
            if is_drawing:
                stream.feed(os.read(terminal, 1 << 16))
    finally:
        os.close(terminal)
        os.waitpid(child, 0)
    return screen


def colour(name: str) -> str:
    """pyte gives the 256 colours as hex digits."""
    return FOREGROUND if name == "default" else "#" + name


def draw(screen: pyte.Screen) -> Image.Image:
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", FONT_SIZE) for face in ("", "-Bold")]
    size = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    picture = Image.new("RGB", size, BACKGROUND)
    pen = ImageDraw.Draw(picture)
    for line in range(LINES):
        for column in range(COLUMNS):
            cell = screen.buffer[line][column]
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + line * CELL_HEIGHT
            ink = colour(cell.fg)
            if cell.reverse:
                pen.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), fill=ink)
                ink = BACKGROUND
            pen.text((x, y), cell.data, font=fonts[cell.bold], fill=ink)
    return picture


if __name__ == "__main__":
    draw(capture(sys.argv[1])).quantize(256, Image.Quantize.MAXCOVERAGE).save(sys.argv[2],
                                                                              optimize=True)
