#pragma once

#include "feedtop/ui/ui.h"
#include "feedtop/ui/widgets.h"

enum { BORDERS = 2 };

struct frame {
    const struct ui *ui;
    struct canvas *canvas;
    const struct view *view;
    struct area body; /* between the top lines and the key bar */
};

struct press {
    struct ui *ui;
    struct frame frame;
    struct keystroke keystroke;
    int step; /* 1 for the first half of the action's keys, and -1 for the second */
};

struct screen_kind {
    const char *name;
    enum screen_id tab; /* that is lit while it is shown */
    bool shows_without_rows;
    const char *hints; /* pairs of a key and what it does, all split by | */
    enum filter_id filter;
    enum turn down, across; /* what the arrows move, unless that is the screen's own scrolling */
    /* Says how much it has room for. The view may be of another screen. */
    void (*plan)(const struct frame *frame, struct view_request *request);
    void (*draw)(const struct frame *frame);
    void (*open)(const struct press *press);  /* optional: what Enter does */
    void (*click)(const struct press *press); /* optional */
};

extern const struct screen_kind screen_overview, screen_device, screen_alerts, screen_heatmap,
    screen_trending, screen_rows, screen_map, screen_feeds, screen_wide, screen_all_feeds,
    screen_incident, screen_compare;
extern const struct screen_kind *const screens[SCREEN_COUNT];

struct frame frame_of(const struct ui *ui, const struct canvas *canvas, const struct view *view);
void show_screen(struct ui *ui, enum screen_id screen);
/* The same, so that Esc comes back. */
void drill_down(struct ui *ui, enum screen_id screen);
void open_device(const struct press *press);
void open_device_rows(const struct press *press);
/* Puts the moment at the click, in a chart whose points fill `plot`. */
void click_on_time(const struct press *press, struct area plot);
/* Moves the cursor to a visible line of a list, or opens that if it is there already. */
void click_on_line(const struct press *press, enum turn turn, int line, int cursor_line,
                   size_t lines);

/* Where the overview has each pane. One that is left out has no height. */
void overview_layout(const struct frame *frame, struct area panes[PANE_COUNT]);
void device_table_draw(const struct frame *frame, struct area area, const char *name,
                       bool has_focus);
int device_table_spark_width(const struct frame *frame, struct area area);
/* The cursor, the worst alert and the name. */
enum { DEVICE_MARKS_WIDTH = 3 };
void device_name_draw(struct pen *pen, int width, const char *name, enum severity severity,
                      bool is_selected);
/* Says that no device is to be seen, and why. */
void no_device_draw(const struct frame *frame, struct area inside);
void alert_pane_draw(const struct frame *frame, struct area area, bool has_focus);
/* The line under the cursor, or NULL. */
const struct alert_view *alert_under_cursor(const struct press *press);
void open_incident(const struct press *press);
void alert_pane_click(const struct press *press, struct area area);
void raw_rows_draw(const struct frame *frame, struct area inside, int indent);
/* Adds the screen's filter to a title. */
void box_show_filter(struct box *box, const struct frame *frame);
/* Adds the period of the view's charts to a title. */
void box_show_period(struct box *box, const struct view *view, struct period period);
/* Says up to when the trending items were counted, if that is before the moment. */
void box_show_trending_time(struct box *box, const struct view *view);
/* Says whose the raw rows are, if they are not the feed's or the device's own. */
void box_show_raw_origin(struct box *box, const struct view *view);
/* A chart with its time axis below it. */
void timed_chart_draw(const struct frame *frame, struct area area, const struct chart *chart,
                      struct period period);
/* `headings` are for the side that is compared with, and for the one that is looked at. */
void change_table_draw(const struct frame *frame, struct area inside, const char *const headings[2],
                       bool has_peers);

void header_draw(const struct frame *frame);
/* Between the panes and the key bar. Its height does not depend on the frame's body. */
int notice_height(const struct frame *frame);
void notice_draw(const struct frame *frame);
/* Covers the lines above `bottom` that it needs. */
void message_draw(struct canvas *canvas, int bottom, enum style style, const char *text);
void key_bar_draw(const struct frame *frame);
/* The screen whose tab in the key bar is at `x`, or SCREEN_COUNT. */
enum screen_id key_bar_screen_at(const struct canvas *canvas, int x);
void help_draw(const struct frame *frame);
int help_line_count(void);

/* Returns whether the key was for the line. */
bool prompt_press(const struct press *press);
void prompt_open(struct ui *ui, char sign);
void prompt_draw(const struct frame *frame);

/* The : line's commands. */
void command_line_run(const struct press *press, const char *line);
/* Each line is a name, a tab and its help. */
void command_line_list(struct buffer *out);

struct completion {
    size_t start;          /* of the word that is being typed */
    struct buffer choices; /* each is followed by a newline */
    const char *help;      /* of the command, or NULL */
    struct buffer commands;
};

struct completion completion_find(const struct prompt *prompt, const struct view *view);
void completion_free(struct completion *completion);
