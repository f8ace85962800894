/* Each action is listed once, with its keys and its line in the help. */
#include "feedtop/base/utf8.h"
#include "screen.h"

enum { FAR = 1000 * 1000 * 1000, HELP_KEYS_WIDTH = 18, HELP_WIDTH = 80 };

struct press {
    struct ui *ui;
    struct frame frame;
    struct keystroke keystroke;
    int step; /* 1 for the first half of the action's keys, and -1 for the second */
};

static void show_screen(struct ui *ui, enum screen_id screen) {
    ui->request.screen = screen;
    ui->request.alert_cursor = ui->scroll = 0;
}

static void move_by(const struct press *press, int rows) {
    struct ui *ui = press->ui;
    struct view_request *request = &ui->request;
    const struct view *view = press->frame.view;
    enum pane pane = request->screen == SCREEN_OVERVIEW ? ui->pane
                     : request->screen == SCREEN_ALERTS ? PANE_ALERTS
                                                        : PANE_COLUMNS;
    if (ui->is_helping || request->screen == SCREEN_FEEDS) {
        int lines =
            ui->is_helping ? help_line_count() : (int)(view->facts.count + view->feeds.count) + 3;
        ui->scroll = CLAMP(ui->scroll + rows, 0, lines + 2 - press->frame.body.height);
    } else if (request->screen == SCREEN_ROWS) {
        request->turns.pan += rows;
    } else if (pane == PANE_ALERTS) {
        request->alert_cursor = CLAMP(request->alert_cursor + rows, 0, (int)view->alert_count - 1);
    } else {
        *(pane == PANE_DEVICES    ? &request->turns.device
          : pane == PANE_TRENDING ? &request->turns.trending
                                  : &request->turns.column) += rows;
    }
}

static void move_a_row(const struct press *press) {
    move_by(press, press->step);
}

static void move_a_page(const struct press *press) {
    const struct view_room *room = &press->ui->request.room;
    move_by(press, press->step * MAX(room->devices   ? room->devices
                                     : room->columns ? room->columns
                                                     : press->frame.body.height - 2,
                                     1));
}

static void move_to_an_end(const struct press *press) {
    move_by(press, press->step * FAR);
}

static void move_sideways(const struct press *press) {
    struct view_request *request = &press->ui->request;
    bool is_trending = request->screen == SCREEN_OVERVIEW && press->ui->pane == PANE_TRENDING;
    *(request->screen == SCREEN_DEVICE ? &request->turns.device
      : is_trending                    ? &request->turns.trending
                                       : &request->turns.column) += press->step;
}

static void drill_down(const struct press *press) {
    if (press->ui->request.screen == SCREEN_OVERVIEW)
        show_screen(press->ui, press->ui->pane == PANE_ALERTS ? SCREEN_ALERTS : SCREEN_DEVICE);
}

static void go_back(const struct press *press) {
    struct ui *ui = press->ui;
    if (ui->request.screen == SCREEN_OVERVIEW)
        ui->request.filter[0] = '\0';
    show_screen(ui, SCREEN_OVERVIEW);
}

static void next_pane(const struct press *press) {
    struct area panes[PANE_COUNT];
    overview_layout(&press->frame, panes);
    for (int tries = 0; tries < PANE_COUNT; tries++) {
        press->ui->pane =
            (enum pane)(((int)press->ui->pane + PANE_COUNT + press->step) % PANE_COUNT);
        if (panes[press->ui->pane].height > 0)
            break;
    }
}

static void choose_screen(const struct press *press) {
    for (enum screen_id screen = 0; screen < SCREEN_COUNT; screen++)
        if ((uint32_t)screens[screen]->key == press->keystroke.key)
            show_screen(press->ui, screen);
}

static void start_filter(const struct press *press) {
    press->ui->is_filtering = true;
}

static void turn_sort(const struct press *press) {
    press->ui->request.turns.sort += press->step;
}

static void reverse_sort(const struct press *press) {
    press->ui->request.turns.reverse++;
}

static void turn_trending(const struct press *press) {
    press->ui->request.turns.trending++;
}

static void turn_trending_scope(const struct press *press) {
    press->ui->request.turns.trending_scope++;
}

/* Among alerts it is for the line under the cursor, and elsewhere for all the selected device's. */
static void command_alerts(const struct press *press) {
    struct view_request *request = &press->ui->request;
    const struct view *view = press->frame.view;
    bool is_among_alerts = request->screen == SCREEN_ALERTS ||
                           (request->screen == SCREEN_OVERVIEW && press->ui->pane == PANE_ALERTS);
    size_t line = MIN((size_t)request->alert_cursor, view->alert_count - 1) - view->first_alert;
    if (is_among_alerts ? line >= view->alerts.count : !view->selected)
        return;
    request->commands[request->command_count++ % VIEW_COMMANDS] = (struct alert_command){
        press->keystroke.key == 'm', is_among_alerts
                                         ? view->alerts.items[line].target
                                         : (struct alert_target){.device = view->selected_device}};
}

static void turn_feed(const struct press *press) {
    press->ui->request.turns.feed += press->step;
}

static void toggle_pause(const struct press *press) {
    press->ui->request.is_paused = !press->ui->request.is_paused;
}

static void step_one_row(const struct press *press) {
    press->ui->request.is_paused = true;
    press->ui->request.turns.step++;
}

static void zoom_or_speed(const struct press *press) {
    struct view_request *request = &press->ui->request;
    *(request->screen == SCREEN_DEVICE || request->screen == SCREEN_ROWS ? &request->turns.zoom
                                                                         : &request->turns.speed) +=
        press->step;
}

static void pan(const struct press *press) {
    if (press->ui->request.screen != SCREEN_ROWS)
        show_screen(press->ui, SCREEN_DEVICE);
    press->ui->request.turns.pan += press->step;
}

static void show_help(const struct press *press) {
    press->ui->is_helping = true;
    press->ui->scroll = 0;
}

static void quit(const struct press *press) {
    press->ui->wants_to_quit = true;
}

static void click_pane(const struct press *press, enum pane pane, int row) {
    const struct view *view = press->frame.view;
    struct view_turns *turns = &press->ui->request.turns;
    press->ui->pane = pane;
    if (pane == PANE_ALERTS && row >= 0 && (size_t)row < view->alerts.count)
        press->ui->request.alert_cursor = (int)view->first_alert + row;
    if (pane == PANE_DEVICES && row >= 1 && (size_t)row <= view->devices.count) {
        int64_t distance = (int64_t)view->first_device + row - 1 - (int64_t)view->cursor;
        turns->device += distance;
        if (distance == 0)
            drill_down(press);
    }
    for (size_t i = 0; pane == PANE_COLUMNS && row >= 0 && (size_t)row < view->columns.count &&
                       i < view->columns.count;
         i++)
        turns->column += view->columns.items[i].is_focus ? row - (int64_t)i : 0;
}

static void click(const struct press *press) {
    struct keystroke at = press->keystroke;
    struct area panes[PANE_COUNT];
    overview_layout(&press->frame, panes);
    if (at.y == press->frame.canvas->height - 1 &&
        key_bar_screen_at(press->frame.canvas, at.x) != SCREEN_COUNT)
        show_screen(press->ui, key_bar_screen_at(press->frame.canvas, at.x));
    for (enum pane pane = 0; pane < PANE_COUNT && press->ui->request.screen == SCREEN_OVERVIEW;
         pane++)
        if (area_holds(panes[pane], at.x, at.y))
            click_pane(press, pane, at.y - panes[pane].y - 1);
}

/* clang-format off */
static const struct action {
    uint32_t forward[5], backward[2];
    void (*act)(const struct press *press);
    const char *keys, *help;
} actions[] = {
    {{INPUT_DOWN, 'j'}, {INPUT_UP, 'k'}, move_a_row, "Up Down  k j", "move"},
    {{INPUT_PAGE_DOWN}, {INPUT_PAGE_UP}, move_a_page, "PgUp PgDn", "move by a page"},
    {{INPUT_END, 'G'}, {INPUT_HOME, 'g'}, move_to_an_end, "Home End  g G", "go to the first or the last"},
    {{INPUT_RIGHT, 'l'}, {INPUT_LEFT, 'h'}, move_sideways, "Left Right  h l",
     "another column; in the charts, another device"},
    {{INPUT_ENTER}, {0}, drill_down, "Enter", "open the device's charts"},
    {{INPUT_ESCAPE}, {0}, go_back, "Esc", "go back, or clear the filter"},
    {{INPUT_TAB}, {INPUT_BACK_TAB}, next_pane, "Tab", "the next pane"},
    {{'1', '2', '3', '6', '8'}, {0}, choose_screen, "1 2 3 6 8", "the screens in the key bar"},
    {{'/'}, {0}, start_filter, "/", "filter devices, alerts or raw rows by text"},
    {{'>'}, {'<'}, turn_sort, "< >", "sort by another column"},
    {{'r', 'I'}, {0}, reverse_sort, "r", "reverse the order"},
    {{'t'}, {0}, turn_trending, "t", "the next trending column"},
    {{'T'},                       {0},                   turn_trending_scope, "T",          "trending for the device, or the whole feed"},
    {{'a', 'm'},                  {0},                   command_alerts, "a m",             "acknowledge or mute an alert, or a device's"},
    {{'f'}, {'F'}, turn_feed, "f F", "the next or the previous feed"},
    {{' '}, {0}, toggle_pause, "Space", "pause; a live feed is still read meanwhile"},
    {{'.'}, {0}, step_one_row, ".", "one more row of a replay, or a fresh still"},
    {{'+', '='}, {'-'}, zoom_or_speed, "+ -", "zoom the charts; elsewhere, a replay's speed"},
    {{']'}, {'['}, pan, "[ ]", "back and forward in time, in charts and rows"},
    {{'?', INPUT_HELP}, {0}, show_help, "?", "this help"},
    {{'q'}, {0}, quit, "q", "quit"},
    {{INPUT_CLICK}, {0}, click, NULL, NULL},
};
/* clang-format on */

/* Returns whether the key was for the filter. The arrows still move the cursor. */
static bool edit_filter(struct ui *ui, uint32_t key) {
    struct buffer text = {0};
    struct slice old = slice_of(ui->request.filter);
    if (key >= INPUT_UP)
        return false;
    if (key != INPUT_ESCAPE && key != ('U' & 0x1F))
        buffer_add(&text,
                   key == INPUT_BACKSPACE && old.size > 0 ? utf8_first(old, old.size - 1) : old);
    if (utf8_width(key) >= 0)
        utf8_add(&text, key);
    if (text.size < sizeof ui->request.filter)
        memcpy(ui->request.filter, buffer_string(&text), text.size + 1);
    ui->is_filtering = key != INPUT_ENTER && key != INPUT_ESCAPE;
    buffer_free(&text);
    return true;
}

static int step_for(const struct action *action, uint32_t key) {
    TABLE_EACH (forward, action->forward)
        if (*forward == key)
            return 1;
    return action->backward[0] == key || action->backward[1] == key ? -1 : 0;
}

void ui_press(struct ui *ui, const struct canvas *canvas, const struct view *view,
              struct keystroke keystroke) {
    if (keystroke.key == 0 || (ui->is_filtering && edit_filter(ui, keystroke.key)))
        return;
    const struct action *action = actions;
    while (action < actions + COUNT_OF(actions) && !step_for(action, keystroke.key))
        action++;
    bool is_known = action < actions + COUNT_OF(actions);
    if (ui->is_helping && (!is_known || (action->act != move_a_row && action->act != move_a_page &&
                                         action->act != quit))) {
        ui->is_helping = false;
        ui->scroll = 0;
    } else if (is_known) {
        action->act(&(struct press){ui, frame_of(ui, canvas, view), keystroke,
                                    step_for(action, keystroke.key)});
    }
}

int help_line_count(void) {
    return (int)COUNT_OF(actions) - 1;
}

void help_draw(const struct frame *frame) {
    struct area area = frame->body;
    area.width = MIN(area.width, HELP_WIDTH);
    area.height = MIN(area.height, help_line_count() + 2);
    area.x += (frame->body.width - area.width) / 2;
    area.y += (frame->body.height - area.height) / 2;
    struct box box = box_draw(frame->canvas, area, "Keys", true);
    box_remark(&box, "▲ critical  ◆ warning  ● info  ○ pending  ✓ resolved");
    for (int row = 0; row < box.inside.height && row + frame->ui->scroll < help_line_count();
         row++) {
        struct pen pen = pen_on(frame->canvas, box.inside, row);
        pen_left(&pen, HELP_KEYS_WIDTH, 0, STYLE_ACCENT, actions[row + frame->ui->scroll].keys);
        pen_text(&pen, STYLE_PLAIN, actions[row + frame->ui->scroll].help);
    }
}
