#pragma once

#include "feedtop/ui/ui.h"
#include "feedtop/ui/widgets.h"

struct frame {
    const struct ui *ui;
    struct canvas *canvas;
    const struct view *view;
    struct area body; /* between the top lines and the key bar */
};

struct screen_kind {
    const char *name;
    char key;
    bool needs_rows;
    const char *hints; /* pairs of a key and what it does, all split by | */
    /* Says how much it has room for. The view may be of another screen. */
    void (*plan)(const struct frame *frame, struct view_request *request);
    void (*draw)(const struct frame *frame);
};

extern const struct screen_kind screen_overview, screen_device, screen_alerts, screen_rows,
    screen_feeds;
extern const struct screen_kind *const screens[SCREEN_COUNT];

struct frame frame_of(const struct ui *ui, const struct canvas *canvas, const struct view *view);

/* Where the overview has each pane. One that is left out has no height. */
void overview_layout(const struct frame *frame, struct area panes[PANE_COUNT]);
void device_table_draw(const struct frame *frame, struct area area);
int device_table_spark_width(const struct frame *frame, struct area area);
void alert_pane_draw(const struct frame *frame, struct area area, bool has_focus);
void header_draw(const struct frame *frame);
void key_bar_draw(const struct frame *frame);
/* The screen whose tab in the key bar is at `x`, or SCREEN_COUNT. */
enum screen_id key_bar_screen_at(const struct canvas *canvas, int x);
void help_draw(const struct frame *frame);
int help_line_count(void);
