/* Going from screen to screen, and what the screens' own Enter keys and clicks share. */
#include "screen.h"

#include <stdio.h>

struct view_command *ui_command(struct ui *ui, enum command_kind kind, const char *text) {
    struct view_command *command =
        &ui->request.commands[ui->request.command_count++ % VIEW_COMMANDS];
    *command = (struct view_command){kind};
    snprintf(command->text, sizeof command->text, "%s", text);
    return command;
}

void show_screen(struct ui *ui, enum screen_id screen) {
    ui->request.screen = screen;
    ui->scroll = 0;
}

void drill_down(struct ui *ui, enum screen_id screen) {
    if (ui->trail_length == TRAIL_LENGTH)
        memmove(ui->trail, ui->trail + 1, --ui->trail_length * sizeof *ui->trail);
    if (screen != ui->request.screen)
        ui->trail[ui->trail_length++] = ui->request.screen;
    show_screen(ui, screen);
}

void open_device(const struct press *press) {
    drill_down(press->ui, SCREEN_DEVICE);
}

void open_device_rows(const struct press *press) {
    press->ui->request.is_of_device = true;
    drill_down(press->ui, SCREEN_ROWS);
}

void click_on_time(const struct press *press, struct area plot) {
    const struct view *view = press->frame.view;
    if (!area_holds(plot, press->keystroke.x, press->keystroke.y))
        return;
    timestamp time = view->chart_period.start +
                     (timestamp)((press->keystroke.x - plot.x + 0.5) / plot.width *
                                 (double)(view->chart_period.end - view->chart_period.start));
    ui_command(press->ui, COMMAND_GO_TO,
               time >= view->now ? ""
               : view->is_timed  ? timestamp_label(time, "%F %T").text
                                 : number_label(floor(seconds_of(time)), 15).text);
}

void click_on_line(const struct press *press, enum turn turn, int line, int cursor_line,
                   size_t lines) {
    const struct screen_kind *screen = screens[press->ui->request.screen];
    if (line < 0 || (size_t)line >= lines)
        return;
    press->ui->request.turns[turn] += line - cursor_line;
    if (line == cursor_line && screen->open)
        screen->open(press);
}
