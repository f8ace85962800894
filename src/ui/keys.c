/* Each action is listed once, with its keys and its line in the help. */
#include "screen.h"

enum { SIDEWAYS_STEP = 16, LONG_PAN = 10 };

static const struct screen_kind *screen_of(const struct press *press) {
    return screens[press->ui->request.screen];
}

static bool is_in_pane(const struct ui *ui, enum pane pane) {
    return ui->request.screen == SCREEN_OVERVIEW && ui->pane == pane;
}

static bool is_among_alerts(const struct ui *ui) {
    return ui->request.screen == SCREEN_ALERTS || is_in_pane(ui, PANE_ALERTS);
}

static void turn(const struct press *press, enum turn kind) {
    press->ui->request.turns[kind] += press->step;
}

static void move_by(const struct press *press, int rows) {
    struct ui *ui = press->ui;
    struct view_request *request = &ui->request;
    const struct view *view = press->frame.view;
    if (ui->is_helping || request->screen == SCREEN_FEEDS) {
        int lines =
            ui->is_helping ? help_line_count() : (int)(view->facts.count + view->feeds.count) + 4;
        ui->scroll = CLAMP(ui->scroll + rows, 0, lines + BORDERS - press->frame.body.height);
    } else if (is_among_alerts(ui)) {
        request->alert_cursor = CLAMP(MIN(request->alert_cursor, (int)view->alert_count - 1) + rows,
                                      0, (int)view->alert_count - 1);
    } else {
        request->turns[is_in_pane(ui, PANE_TRENDING) ? TURN_TRENDING
                       : is_in_pane(ui, PANE_COLUMNS) || is_in_pane(ui, PANE_CHART)
                           ? TURN_COLUMN
                           : screen_of(press)->down] += rows;
    }
}

static void move_a_row(const struct press *press) {
    move_by(press, press->step);
}

static void move_a_page(const struct press *press) {
    const struct view_room *room = &press->ui->request.room;
    int rows = press->ui->is_helping ? 0
               : room->devices       ? room->devices
               : room->columns       ? room->columns
               : room->lines         ? room->lines
                                     : room->trending;
    move_by(press, press->step * MAX(rows ? rows : press->frame.body.height - 3, 1));
}

static void move_to_an_end(const struct press *press) {
    move_by(press, press->step * TURN_FAR);
}

static void move_sideways(const struct press *press) {
    if (press->ui->request.screen == SCREEN_ROWS)
        press->ui->scroll = CLAMP(press->ui->scroll + press->step * SIDEWAYS_STEP, 0, 2000);
    else
        turn(press,
             is_in_pane(press->ui, PANE_TRENDING) ? TURN_TRENDING : screen_of(press)->across);
}

static void open_selection(const struct press *press) {
    if (screen_of(press)->open)
        screen_of(press)->open(press);
}

static void go_to_now(const struct press *press) {
    ui_command(press->ui, COMMAND_GO_TO, "");
}

/* It undoes the last step in: a filter, a drill-down, a tab, or a look at the past. */
static void go_back(const struct press *press) {
    struct ui *ui = press->ui;
    char *filter = ui->request.filters[screen_of(press)->filter];
    bool owns_filter =
        screen_of(press)->filter != FILTER_DEVICES || ui->request.screen == SCREEN_OVERVIEW;
    if (ui->request.screen == SCREEN_INCIDENT ||
        (ui->request.screen == SCREEN_OVERVIEW && !*filter))
        go_to_now(press);
    ui->has_mark &= ui->request.screen != SCREEN_COMPARE && ui->request.screen != SCREEN_OVERVIEW;
    ui->request.is_of_device &= ui->request.screen != SCREEN_ROWS;
    if (!owns_filter || !*filter || ui->trail_length > 0)
        show_screen(ui, ui->trail_length > 0 ? ui->trail[--ui->trail_length] : SCREEN_OVERVIEW);
    if (owns_filter)
        *filter = '\0';
}

static void next_pane(const struct press *press) {
    struct area panes[PANE_COUNT];
    overview_layout(&press->frame, panes);
    if (press->ui->request.screen != SCREEN_OVERVIEW)
        turn(press, press->ui->request.screen == SCREEN_TRENDING ? TURN_TRENDING
                    : press->ui->request.screen == SCREEN_ALL_FEEDS ||
                            press->ui->request.screen == SCREEN_FEEDS
                        ? TURN_FEED
                        : TURN_COLUMN);
    for (int tries = 0; tries < PANE_COUNT && press->ui->request.screen == SCREEN_OVERVIEW;
         tries++) {
        press->ui->pane =
            (enum pane)(((int)press->ui->pane + PANE_COUNT + press->step) % PANE_COUNT);
        if (panes[press->ui->pane].height > 0)
            break;
    }
}

static void show_tab(struct ui *ui, enum screen_id screen) {
    ui->request.is_of_device = screen == SCREEN_ROWS && (ui->request.screen == SCREEN_DEVICE ||
                                                         ui->request.screen == SCREEN_INCIDENT);
    ui->trail_length = 0;
    show_screen(ui, screen);
}

static void choose_screen(const struct press *press) {
    show_tab(press->ui, (enum screen_id)(press->keystroke.key - '1'));
}

static void turn_layout(const struct press *press) {
    struct view_request *request = &press->ui->request;
    if (request->screen == SCREEN_HEATMAP)
        request->flips_bands = !request->flips_bands;
    else
        show_tab(press->ui, request->screen == SCREEN_WIDE && press->frame.view->feeds.count > 1
                                ? SCREEN_ALL_FEEDS
                            : request->screen == SCREEN_WIDE || request->screen == SCREEN_ALL_FEEDS
                                ? SCREEN_OVERVIEW
                                : SCREEN_WIDE);
}

static void start_typing(const struct press *press) {
    prompt_open(press->ui, (char)press->keystroke.key);
}

static void toggle_scope(const struct press *press) {
    press->ui->request.is_of_device = !press->ui->request.is_of_device;
}

/* Among alerts it is for the line under the cursor, and elsewhere for all the selected device's. */
static void command_alerts(const struct press *press) {
    const struct view *view = press->frame.view;
    bool is_of_one = is_among_alerts(press->ui) || press->ui->request.screen == SCREEN_INCIDENT;
    const struct alert_view *alert = is_among_alerts(press->ui) ? alert_under_cursor(press)
                                     : view->incident.is_found  ? &view->incident.alert
                                                                : NULL;
    if (!view->has_rows)
        ui_say(press->ui, true, "Alerts can be acknowledged and muted once a row has come.");
    else if (is_of_one ? alert != NULL : view->selected != NULL)
        ui_command(press->ui, press->keystroke.key == 'm' ? COMMAND_MUTE : COMMAND_ACKNOWLEDGE, "")
            ->target =
            is_of_one ? alert->target : (struct alert_target){.device = view->selected_device};
}

static void compare(const struct press *press) {
    struct ui *ui = press->ui;
    const struct view *view = press->frame.view;
    if (ui->has_mark && ui->request.screen != SCREEN_COMPARE) {
        drill_down(ui, SCREEN_COMPARE);
    } else if (view->selected) {
        ui->has_mark = true;
        ui_command(ui, COMMAND_MARK, "");
        ui_say(ui, false, "Marked %s%s%s. Choose another device or time, and press c again.",
               view->selected, view->is_looking_back ? " at " : "",
               view->is_looking_back ? clock_label(view, view->moment).text : "");
    }
}

static void toggle_pause(const struct press *press) {
    press->ui->request.is_paused = !press->ui->request.is_paused;
}

static void step_one_row(const struct press *press) {
    press->ui->request.is_paused = true;
    turn(press, TURN_STEP);
}

static void zoom_or_speed(const struct press *press) {
    const struct view *view = press->frame.view;
    bool is_replay = view->feeds.count > 0 && view->feeds.items[view->feed].state == FEED_REPLAYING;
    bool has_own_zoom = press->ui->request.room.cells > 0 ||
                        press->ui->request.screen == SCREEN_MAP ||
                        press->ui->request.screen == SCREEN_COMPARE;
    turn(press, is_replay && !has_own_zoom ? TURN_SPEED : TURN_ZOOM);
}

static void pan_far(const struct press *press) {
    press->ui->request.turns[TURN_PAN] += (int64_t)LONG_PAN * press->step;
}

static void copy_screen(const struct press *press) {
    press->ui->errand = (struct errand){ERRAND_COPY};
}

static void show_help(const struct press *press) {
    press->ui->is_helping = true;
    press->ui->scroll = 0;
}

static void quit(const struct press *press) {
    press->ui->wants_to_quit = true;
}

static void click(const struct press *press) {
    const struct canvas *canvas = press->frame.canvas;
    if (press->keystroke.y == canvas->height - 1 &&
        key_bar_screen_at(canvas, press->keystroke.x) != SCREEN_COUNT)
        show_tab(press->ui, key_bar_screen_at(canvas, press->keystroke.x));
    else if (screen_of(press)->click && press->frame.view->screen == press->ui->request.screen)
        screen_of(press)->click(press);
}

/* An action has a function, or else it only turns something. */
/* clang-format off */
static const struct action {
    uint32_t forward[SCREEN_TABS], backward[2];
    void (*act)(const struct press *press);
    enum turn turn;
    const char *keys, *help;
} actions[] = {
    {{INPUT_DOWN, 'j'},  {INPUT_UP, 'k'},   move_a_row,     0, "Up Down k j",    "move"},
    {{INPUT_PAGE_DOWN},  {INPUT_PAGE_UP},   move_a_page,    0, "PgUp PgDn",      "move by a page"},
    {{INPUT_END, 'G'},   {INPUT_HOME, 'g'}, move_to_an_end, 0, "Home End g G",   "go to the first or the last"},
    {{INPUT_RIGHT, 'l'}, {INPUT_LEFT, 'h'}, move_sideways,  0, "Left Right h l", "another column; in charts, the cursor"},
    {{INPUT_ENTER},      {0},               open_selection, 0, "Enter",          "drill down: alert, device, raw rows"},
    {{INPUT_ESCAPE},     {0},               go_back,        0, "Esc",            "go back, or clear the filter"},
    {{INPUT_TAB},        {INPUT_BACK_TAB},  next_pane,      0, "Tab",            "the next pane, or column"},
    {{'1', '2', '3', '4', '5', '6', '7', '8'}, {0}, choose_screen, 0, "1 to 8",  "the screens in the key bar"},
    {{']'},              {'['},             NULL, TURN_PAN,    "[ ]",            "back and forward in time"},
    {{'}'},              {'{'},             pan_far,        0, "{ }",            "the same, ten times as far"},
    {{'n'},              {0},               go_to_now,      0, "n",              "back to now"},
    {{'+', '='},         {'-'},             zoom_or_speed,  0, "+ -",            "zoom; on the overview of a replay, its speed"},
    {{'/'},              {0},               start_typing,   0, "/",              "filter by text, or by a condition such as temp > 80"},
    {{':'},              {0},               start_typing,   0, ":",              "a command: see below"},
    {{'a', 'm'},         {0},               command_alerts, 0, "a m",            "acknowledge or mute an alert, or a device's"},
    {{'c'},              {0},               compare,        0, "c",              "mark a device and time; again, compare with it"},
    {{'J'},              {'K'},             NULL, TURN_DEVICE, "K J",            "the previous or the next device, on any screen"},
    {{'w'},              {0},               turn_layout,    0, "w",              "wide view, all feeds; in the heatmap, a row each"},
    {{'v'},              {'V'},             NULL, TURN_MEASURE, "v",             "what the wide view or the heatmap shows"},
    {{'>'},              {'<'},             NULL, TURN_SORT,   "< >",            "sort by another figure"},
    {{'r', 'I'},         {0},               NULL, TURN_REVERSE, "r",             "reverse the order"},
    {{'t'},              {0},               NULL, TURN_TRENDING, "t",            "the next trending column"},
    {{'T'},              {0},               toggle_scope,   0, "T",              "trending items and raw rows: the device's, or all"},
    {{'f'},              {'F'},             NULL, TURN_FEED,   "f F",            "the next or the previous feed"},
    {{' '},              {0},               toggle_pause,   0, "Space",          "pause; a live feed is still read meanwhile"},
    {{'.'},              {0},               step_one_row,   0, ".",              "one more row of a replay, or a fresh still"},
    {{'y'},              {0},               copy_screen,    0, "y",              "copy the screen as text"},
    {{'?', INPUT_HELP},  {0},               show_help,      0, "?",              "this help"},
    {{'q'},              {0},               quit,           0, "q",              "quit"},
    {{INPUT_CLICK},      {0},               click,          0, NULL,             NULL},
};
/* clang-format on */

bool action_help(size_t index, const char **keys, const char **help) {
    *keys = actions[index].keys;
    *help = actions[index].help;
    return *keys;
}

static int step_for(const struct action *action, uint32_t key) {
    TABLE_EACH (forward, action->forward)
        if (*forward == key)
            return 1;
    return action->backward[0] == key || action->backward[1] == key ? -1 : 0;
}

void ui_press(struct ui *ui, const struct canvas *canvas, const struct view *view,
              struct keystroke keystroke) {
    struct press press = {ui, frame_of(ui, canvas, view), keystroke};
    if (keystroke.key == 0)
        return;
    ui->message[0] = '\0';
    ui->serial_at_last_key = ui->request.serial;
    if (ui->prompt.sign && prompt_press(&press))
        return;
    const struct action *action = actions;
    while (action < actions + COUNT_OF(actions) && !(press.step = step_for(action, keystroke.key)))
        action++;
    if (ui->is_helping &&
        (!press.step || (action->act != move_a_row && action->act != move_a_page &&
                         action->act != move_to_an_end && action->act != quit))) {
        ui->is_helping = false;
        ui->scroll = 0;
    } else if (press.step && action->act) {
        action->act(&press);
    } else if (press.step) {
        turn(&press, action->turn);
    }
}
