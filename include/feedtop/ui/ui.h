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
    INPUT_BACK_TAB,
    INPUT_HELP,
    INPUT_CLICK,
};

struct keystroke {
    uint32_t key;
    int x, y; /* of a click */
};

enum pane { PANE_DEVICES, PANE_COLUMNS, PANE_TRENDING, PANE_CHART, PANE_ALERTS, PANE_COUNT };

/* Zeroed, it shows the overview. */
struct ui {
    struct view_request request;
    enum pane pane;
    bool is_helping, is_filtering, wants_to_quit;
    int scroll; /* of the help, or of the Feeds screen */
};

/* Both take the last view, which may be NULL or for another screen. */
void ui_press(struct ui *ui, const struct canvas *canvas, const struct view *view,
              struct keystroke keystroke);
void ui_draw(const struct ui *ui, struct canvas *canvas, const struct view *view);
/* Sizes the request for the canvas, and gives it a new serial if it differs from `last`. */
bool ui_prepare_request(struct ui *ui, const struct canvas *canvas, const struct view *view,
                        const struct view_request *last);
