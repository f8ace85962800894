#include "feedtop/term/terminal.h"

#include "feedtop/base/file.h"
#include "feedtop/base/system.h"
#include "pacing.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 20, DEFAULT_COLOUR = -1, KEY_RECEIPT = KEY_MAX + 1000 };

/* The VT100's "device status report", and its answer that all is well. */
#define ASK_FOR_RECEIPT "\x1b[5n"
#define RECEIPT "\x1b[0n"

/* Signal handlers need to reach this. */
static struct {
    SCREEN *screen;
    FILE *keys;
    struct doorbell bell;
    volatile sig_atomic_t is_resized, ending_signal;
    attr_t attributes[STYLE_COUNT];
    short pairs[STYLE_COUNT];
    struct pacing pacing;
    struct keystroke next; /* read ahead, since what came may have been only a receipt */
    bool has_next;
    timestamp last_key_at;
} terminal;

/* Mid-tones, which can be read on light and on dark. The background is never set. */
static const struct look {
    short of_256, of_8;
    attr_t with_colour, without;
} looks[STYLE_COUNT] = {
    [STYLE_PLAIN] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_FAINT] = {244, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [STYLE_STRONG] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [STYLE_ACCENT] = {32, COLOR_CYAN, A_BOLD, A_BOLD},
    [STYLE_DATA] = {37, COLOR_CYAN, A_NORMAL, A_NORMAL},
    [STYLE_BAND] = {67, COLOR_BLUE, A_NORMAL, A_NORMAL},
    [STYLE_GOOD] = {34, COLOR_GREEN, A_NORMAL, A_NORMAL},
    [STYLE_WARNING] = {172, COLOR_YELLOW, A_NORMAL, A_BOLD},
    [STYLE_CRITICAL] = {196, COLOR_RED, A_BOLD, A_BOLD},
    [STYLE_SELECTED] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_REVERSE, A_REVERSE},
    [STYLE_COLDEST] = {25, COLOR_BLUE},
    {32, COLOR_BLUE},
    {31, COLOR_CYAN},
    {37, COLOR_CYAN},
    {71, COLOR_GREEN},
    {178, COLOR_YELLOW},
    {208, COLOR_YELLOW},
    {196, COLOR_RED},
};

static const struct {
    wint_t code;
    uint32_t key;
} special_keys[] = {
    {KEY_UP, INPUT_UP},         {KEY_DOWN, INPUT_DOWN},     {KEY_LEFT, INPUT_LEFT},
    {KEY_RIGHT, INPUT_RIGHT},   {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
    {KEY_HOME, INPUT_HOME},     {KEY_END, INPUT_END},       {KEY_DC, INPUT_DELETE},
    {KEY_BTAB, INPUT_BACK_TAB}, {KEY_ENTER, INPUT_ENTER},   {KEY_BACKSPACE, INPUT_BACKSPACE},
    {KEY_F(1), INPUT_HELP},
};

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

bool terminal_has_unicode(void) {
    setlocale(LC_CTYPE, "");
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool terminal_is_available(void) {
    int keys = isatty(STDOUT_FILENO) ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    return keys >= 0 && close(keys) == 0;
}

static void restore(void) {
    if (terminal.screen && !isendwin())
        endwin();
}

static void on_signal(int number) {
    if (number == SIGWINCH)
        terminal.is_resized = true;
    else
        terminal.ending_signal = number;
    doorbell_ring(&terminal.bell);
}

/* The process is lost anyway, so the unsafe call is worth the chance of a usable shell. */
static void on_fault(int number) {
    restore(); // NOLINT(bugprone-signal-handler)
    raise(number);
}

static void handle_signals(void (*ending)(int), void (*fault)(int)) {
    TABLE_EACH (number, endings)
        sigaction(*number, &(struct sigaction){.sa_handler = ending}, NULL);
    TABLE_EACH (number, faults)
        sigaction(*number, &(struct sigaction){.sa_handler = fault, .sa_flags = (int)SA_RESETHAND},
                  NULL);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = ending}, NULL);
}

static void choose_looks(void) {
    const char *refusal = getenv("NO_COLOR");
    bool is_coloured =
        !(refusal && *refusal) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (short style = 0; style < (short)STYLE_COUNT; style++) {
        short colour = (short)(COLORS >= 256 ? looks[style].of_256 : looks[style].of_8);
        terminal.attributes[style] = is_coloured ? looks[style].with_colour : looks[style].without;
        /* Not pair 0 even for plain text, since going back to that one takes twice the bytes. */
        short pair = (short)(colour == DEFAULT_COLOUR ? STYLE_COUNT : style);
        terminal.pairs[style] =
            (short)(is_coloured && init_pair(pair, colour, DEFAULT_COLOUR) == OK ? pair : 0);
    }
    wbkgdset(stdscr, ' ' | (chtype)COLOR_PAIR(terminal.pairs[STYLE_PLAIN]));
}

/* A terminal that this host has never heard of, as is common over SSH, is all but surely an xterm.
 */
static SCREEN *open_screen(void) {
    const char *const names[] = {getenv("TERM"), "xterm-256color", "xterm", "vt100"};
    SCREEN *screen = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !screen; i++)
        screen = names[i] && *names[i] ? newterm(names[i], stdout, terminal.keys) : NULL;
    return screen;
}

static void paint_line(const struct canvas *canvas, int y) {
    wmove(stdscr, y, 0);
    wclrtoeol(stdscr);
    for (int x = 0; x < canvas->width; x++) {
        const struct cell *cell = canvas_cell(canvas, x, y);
        /* A blank has no colour to show, and changing to one costs bytes on the link. */
        if (cell->character == 0 || (cell->character == ' ' && cell->style != STYLE_SELECTED))
            continue;
        cchar_t painted;
        setcchar(&painted, (wchar_t[]){(wchar_t)cell->character, (wchar_t)cell->mark, 0},
                 terminal.attributes[cell->style], terminal.pairs[cell->style], NULL);
        mvwadd_wch(stdscr, y, x, &painted);
    }
}

/* Sends as much of what is wanted as the link has room for. */
static void send_frame(void) {
    for (int y; (y = pacing_take_line(&terminal.pacing)) >= 0;)
        if (y < getmaxy(stdscr))
            paint_line(&terminal.pacing.shown, y);
    wrefresh(stdscr);
    if (pacing_end_frame(&terminal.pacing, steady_clock()))
        file_write_all(STDOUT_FILENO, slice_of(ASK_FOR_RECEIPT));
}

static void start_over(void) {
    wclear(stdscr);
    pacing_start_over(&terminal.pacing);
}

static struct keystroke read_mouse(void) {
    MEVENT event;
    if (getmouse(&event) != OK)
        return (struct keystroke){0};
    uint32_t key = event.bstate & BUTTON4_PRESSED   ? INPUT_UP
                   : event.bstate & BUTTON5_PRESSED ? INPUT_DOWN
                   : event.bstate & BUTTON1_PRESSED ? INPUT_CLICK
                                                    : 0;
    return (struct keystroke){key, event.x, event.y};
}

static struct keystroke keystroke_of(int kind, wint_t code) {
    if (kind == OK)
        return (struct keystroke){code == '\r'   ? INPUT_ENTER
                                  : code == '\b' ? INPUT_BACKSPACE
                                                 : (uint32_t)code};
    TABLE_EACH (special, special_keys)
        if (special->code == code)
            return (struct keystroke){special->key};
    return code == KEY_MOUSE ? read_mouse() : (struct keystroke){0};
}

/* Takes the receipts that have come, up to the next key. Returns whether there is one. */
static bool read_ahead(void) {
    wint_t code;
    for (int kind; !terminal.has_next && (kind = wget_wch(stdscr, &code)) != ERR;) {
        if (kind == KEY_CODE_YES && code == KEY_RECEIPT) {
            pacing_take_receipt(&terminal.pacing, steady_clock());
            continue;
        }
        bool redraws = kind == OK && code == ('L' & 0x1F);
        if (redraws)
            start_over();
        terminal.next = redraws ? (struct keystroke){0} : keystroke_of(kind, code);
        terminal.has_next = true;
        terminal.last_key_at = steady_clock();
    }
    return terminal.has_next;
}

static void await_receipts(void) {
    struct pollfd keys = {fileno(terminal.keys), POLLIN, 0};
    for (timestamp until; (until = pacing_awaits_until(&terminal.pacing)) > steady_clock();) {
        if (poll(&keys, 1, milliseconds_until(until)) <= 0 || keys.revents != POLLIN)
            return;
        while (read_ahead())
            terminal.has_next = false;
    }
}

bool terminal_open(struct error *error) {
    terminal.keys = fopen(terminal_device(), "r+e");
    if (!terminal.keys)
        return error_set(error, "%s: %s", terminal_device(), strerror(errno));
    if (!doorbell_open(&terminal.bell, error))
        return false;
    handle_signals(on_signal, on_fault);
    memory_on_exhaustion(restore);
    terminal.screen = open_screen();
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_close();
        return error_set(
            error,
            "this terminal cannot show the dashboard; set TERM, or use feedtop run or --snapshot");
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    define_key(RECEIPT, KEY_RECEIPT);
    choose_looks();
    send_frame();
    return true;
}

void terminal_close(void) {
    await_receipts();
    pacing_free(&terminal.pacing);
    restore();
    handle_signals(SIG_DFL, SIG_DFL);
    if (terminal.screen)
        delscreen(terminal.screen);
    terminal.screen = NULL;
    fclose(terminal.keys);
    doorbell_close(&terminal.bell);
}

static enum terminal_event wait_once(int other, int milliseconds) {
    struct pollfd polled[] = {{fileno(terminal.keys), POLLIN, 0},
                              {other, POLLIN, 0},
                              {terminal.bell.descriptor, POLLIN, 0}};
    int ready = poll(polled, COUNT_OF(polled), milliseconds);
    if (terminal.ending_signal || (polled[0].revents & (POLLHUP | POLLERR | POLLNVAL)))
        return TERMINAL_GONE;
    if (terminal.is_resized || ready < 0) { /* a resize while stopped sends no signal */
        struct winsize size;
        if (!terminal.is_resized) /* it was stopped, so the shell has had its receipts */
            pacing_give_up(&terminal.pacing);
        terminal.is_resized = false;
        doorbell_answer(&terminal.bell);
        if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
            resizeterm(size.ws_row, size.ws_col);
        start_over();
        return TERMINAL_RESIZED;
    }
    return polled[0].revents   ? TERMINAL_KEYS
           : polled[1].revents ? TERMINAL_OTHER
                               : TERMINAL_TIMEOUT;
}

enum terminal_event terminal_wait(int other, int milliseconds) {
    timestamp until = milliseconds < 0 ? TIME_NEVER : steady_clock() + milliseconds * MILLISECOND;
    enum terminal_event event = TERMINAL_KEYS;
    while (!terminal.has_next &&
           (event = wait_once(other, milliseconds_until(until))) == TERMINAL_KEYS && !read_ahead())
        send_frame();
    return event;
}

bool terminal_read_key(struct keystroke *keystroke) {
    bool has_key = read_ahead();
    *keystroke = has_key ? terminal.next : (struct keystroke){0};
    terminal.has_next = false;
    return has_key;
}

void terminal_fit(struct canvas *canvas) {
    canvas_reset(canvas, getmaxx(stdscr), getmaxy(stdscr));
}

void terminal_paint(const struct canvas *canvas) {
    pacing_want(&terminal.pacing, canvas, terminal.last_key_at, steady_clock());
    send_frame();
}

/* By OSC 52, which reaches the clipboard of the machine that the user sits at, over SSH too. */
void terminal_copy(struct slice text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fputs("\x1b]52;c;", stdout);
    for (size_t at = 0; at < text.size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < text.size ? (uint8_t)text.data[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putchar(at + i <= text.size ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    fputs("\a", stdout);
    fflush(stdout);
}

int terminal_ending_signal(void) {
    return terminal.ending_signal;
}
