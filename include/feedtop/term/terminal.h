/* The terminal: paints a canvas, reads keys, and is put back as it was on every way out. */
#pragma once

#include "feedtop/base/error.h"
#include "feedtop/ui/ui.h"

/* Whether the user's locale has UTF-8. */
bool terminal_has_unicode(void);
/* Whether standard output is a terminal, and there is one to read keys from. */
bool terminal_is_available(void);

/* There is one at a time, since signals and ncurses are the process's. */
bool terminal_open(struct error *error);
void terminal_close(void);

enum terminal_event {
    TERMINAL_TIMEOUT,
    TERMINAL_KEYS,
    TERMINAL_OTHER,
    TERMINAL_RESIZED,
    TERMINAL_GONE
};

/* Waits for the terminal or for `other`. A timeout of -1 is none. */
enum terminal_event terminal_wait(int other, int milliseconds);
bool terminal_read_key(struct keystroke *keystroke);
/* Sizes the canvas to the terminal, and blanks it. */
void terminal_fit(struct canvas *canvas);
void terminal_paint(const struct canvas *canvas);
/* Offers the text to the terminal's clipboard. There is no telling whether it was taken. */
void terminal_copy(struct slice text);
/* The signal that made it TERMINAL_GONE, or 0. */
int terminal_ending_signal(void);
