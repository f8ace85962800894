/* --snapshot: each feed's overview as plain text, once the input is read. */
#include "cli.h"
#include "feedtop/term/terminal.h"

/* A layout depends on the view and the view on the layout. They agree within this many rounds. */
enum { LAYOUT_ROUNDS = 4 };

static void add_screen(struct engine *engine, struct ui *ui, struct canvas *canvas,
                       struct buffer *text) {
    struct view *view = NULL;
    struct view_request requested = {0};
    for (int round = 0; round < LAYOUT_ROUNDS && ui_prepare_request(ui, canvas, view, &requested);
         round++) {
        requested = ui->request;
        view_free(view);
        view = engine_view_now(engine, &requested);
    }
    ui_draw(ui, canvas, view);
    canvas_print(canvas, text);
    view_free(view);
}

int print_snapshot(struct invocation *invocation, struct error *error) {
    struct engine_plan plan = invocation_plan(invocation);
    plan.is_shown = true;
    plan_show_progress(&plan);
    struct engine *engine = engine_new(plan, error);
    if (!engine)
        return -1;
    struct ui ui = {0};
    struct canvas canvas = {.is_ascii = !terminal_has_unicode()};
    struct buffer text = {0};
    bool has_run = engine_run(engine, error);
    struct size size =
        invocation->options.size.width ? invocation->options.size : (struct size){120, 40};
    canvas_reset(&canvas, size.width, size.height);
    for (size_t feed = 0; has_run && feed < invocation_shown_feeds(invocation); feed++) {
        ui.request.turns[TURN_FEED] = (int64_t)feed;
        add_screen(engine, &ui, &canvas, &text);
    }
    int status = has_run && print_text(buffer_slice(&text), error) == EXIT_DONE
                     ? invocation_status(invocation, engine)
                     : -1;
    buffer_free(&text);
    canvas_free(&canvas);
    engine_free(engine);
    return status;
}
