/* The screens and their keys. It knows nothing of terminals or of the engine. */
#pragma once

#include "feedtop/ui/canvas.h"
#include "feedtop/view/view.h"

/* A key is a character, or one of these. */
enum key {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1B,
    INPUT_BACKSPACE = 0x7F,
    INPUT_UP = 0x110000,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_DELETE,
    INPUT_BACK_TAB,
    INPUT_HELP,
    INPUT_CLICK,
};

struct keystroke {
    uint32_t key;
    int x, y; /* of a click */
};

enum pane { PANE_DEVICES, PANE_COLUMNS, PANE_TRENDING, PANE_CHART, PANE_ALERTS, PANE_COUNT };
enum { HISTORY_LINES = 32, TRAIL_LENGTH = 8 };

/* The line that is being typed. */
struct prompt {
    char sign; /* : or /, or 0 while there is none */
    char text[TYPED_SIZE];
    size_t cursor;
    char history[HISTORY_LINES][TYPED_SIZE + 1]; /* each after its sign; the newest first */
    int recalled; /* one more than the index of the line that was brought back, or 0 */
};

/* Takes a character, or a key that moves or deletes. */
void prompt_edit(struct prompt *prompt, uint32_t key);
void prompt_draw_line(const struct prompt *prompt, struct pen pen);

/* What only the program round the screens can do. */
struct errand {
    enum errand_kind {
        ERRAND_NONE,
        ERRAND_SET,
        ERRAND_ADD_RULE,
        ERRAND_UNDO,
        ERRAND_SAVE,
        ERRAND_SAVE_OVER,
        ERRAND_WRITE,
        ERRAND_COPY
    } kind;
    const char *option; /* the feed's, that is to be set */
    char text[TYPED_SIZE];
};

/* Zeroed, it shows the overview. */
struct ui {
    struct view_request request;
    enum pane pane;
    enum screen_id trail[TRAIL_LENGTH]; /* the screens that were drilled down from */
    size_t trail_length;
    bool is_helping, has_mark, wants_to_quit;
    int scroll; /* of the help, of the Feeds screen, or sideways along raw rows */
    struct prompt prompt;
    struct errand errand; /* whoever runs it clears it */
    char message[1024];   /* shown until the next key */
    bool is_message_a_fault;
    uint64_t serial_at_last_key;
};

/* Both take the last view, which may be NULL or for another screen. */
void ui_press(struct ui *ui, const struct canvas *canvas, const struct view *view,
              struct keystroke keystroke);
void ui_draw(const struct ui *ui, struct canvas *canvas, const struct view *view);
/* Sizes the request for the canvas, and gives it a new serial if it differs from `last`. */
bool ui_prepare_request(struct ui *ui, const struct canvas *canvas, const struct view *view,
                        const struct view_request *last);
/* The keys of one action, and what it does. Returns false past the last. */
bool action_help(size_t index, const char **keys, const char **help);
void ui_say(struct ui *ui, bool is_fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Returns the command, for its target to be set. */
struct view_command *ui_command(struct ui *ui, enum command_kind kind, const char *text);
