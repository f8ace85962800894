/* The dashboard, and its snapshot. The engine has its own thread, so it never waits for a terminal.
 */
#include "cli.h"
#include "feedtop/base/thread.h"
#include "feedtop/term/terminal.h"

/* After a key, the engine's answer is awaited this long, to paint once and not twice. */
#define ANSWER_PATIENCE (20 * MILLISECOND)
/* A layout depends on the view and the view on the layout. They agree within this many rounds. */
enum { LAYOUT_ROUNDS = 4 };

struct dashboard {
    struct engine *engine;
    struct error *error;
    bool has_succeeded, has_stopped;

    struct ui ui;
    struct canvas canvas;
    struct view *view;
    struct view_request requested;
    timestamp paint_by; /* TIME_NEVER if there is nothing new to paint */
};

static void *run_engine(void *context) {
    struct dashboard *dashboard = context;
    dashboard->has_succeeded = engine_run(dashboard->engine, dashboard->error);
    return NULL;
}

static void handle(struct dashboard *dashboard, enum terminal_event event) {
    struct keystroke keystroke;
    if (event == TERMINAL_RESIZED)
        terminal_fit(&dashboard->canvas);
    while (event == TERMINAL_KEYS && terminal_read_key(&keystroke))
        ui_press(&dashboard->ui, &dashboard->canvas, dashboard->view, keystroke);
    struct view *view = engine_take_view(dashboard->engine, &dashboard->has_stopped);
    if (view) {
        view_free(dashboard->view);
        dashboard->view = view;
    }
    if (event != TERMINAL_TIMEOUT)
        dashboard->paint_by = MIN(dashboard->paint_by, steady_clock() + ANSWER_PATIENCE);
}

static void interact(struct dashboard *dashboard) {
    enum terminal_event event = TERMINAL_RESIZED;
    while (event != TERMINAL_GONE) {
        handle(dashboard, event);
        if (dashboard->ui.wants_to_quit || dashboard->has_stopped)
            return;
        if (ui_prepare_request(&dashboard->ui, &dashboard->canvas, dashboard->view,
                               &dashboard->requested)) {
            dashboard->requested = dashboard->ui.request;
            engine_request_view(dashboard->engine, &dashboard->requested);
        }
        bool is_answered =
            dashboard->view && dashboard->view->serial == dashboard->requested.serial;
        timestamp wait = dashboard->paint_by - steady_clock();
        if (dashboard->paint_by != TIME_NEVER && (is_answered || wait <= 0)) {
            ui_draw(&dashboard->ui, &dashboard->canvas, dashboard->view);
            terminal_paint(&dashboard->canvas);
            dashboard->paint_by = TIME_NEVER;
        }
        event =
            terminal_wait(engine_view_descriptor(dashboard->engine),
                          dashboard->paint_by == TIME_NEVER ? -1 : (int)(wait / MILLISECOND) + 1);
    }
}

static bool run_with_terminal(struct dashboard *dashboard) {
    pthread_t thread;
    if (!terminal_open(dashboard->error))
        return false;
    bool has_started = thread_start(&thread, run_engine, dashboard);
    if (has_started)
        interact(dashboard);
    terminal_close();
    if (!has_started)
        return error_set(dashboard->error, "cannot start a thread");
    engine_stop(dashboard->engine);
    pthread_join(thread, NULL);
    return dashboard->has_succeeded;
}

int show_dashboard(struct invocation *invocation, struct error *error) {
    struct engine_plan plan = invocation_plan(invocation);
    plan.is_shown = plan.follows = true;
    plan.delivery.reach =
        invocation->options.is_dry_run ? DELIVER_NOTHING : DELIVER_FROM_FIRST_LIVE_ROW;
    plan.replay = invocation->options.replay;
    struct dashboard dashboard = {.engine = engine_new(plan, error),
                                  .error = error,
                                  .canvas.is_ascii = !terminal_has_unicode(),
                                  .paint_by = TIME_NEVER};
    if (!dashboard.engine)
        return -1;
    int status =
        run_with_terminal(&dashboard) ? invocation_status(invocation, dashboard.engine) : -1;
    if (terminal_ending_signal())
        raise(terminal_ending_signal());
    view_free(dashboard.view);
    canvas_free(&dashboard.canvas);
    engine_free(dashboard.engine);
    return status;
}

static void draw_final_screen(struct dashboard *dashboard) {
    for (int round = 0;
         round < LAYOUT_ROUNDS && ui_prepare_request(&dashboard->ui, &dashboard->canvas,
                                                     dashboard->view, &dashboard->requested);
         round++) {
        dashboard->requested = dashboard->ui.request;
        view_free(dashboard->view);
        dashboard->view = engine_view_now(dashboard->engine, &dashboard->requested);
    }
    ui_draw(&dashboard->ui, &dashboard->canvas, dashboard->view);
}

int print_snapshot(struct invocation *invocation, struct error *error) {
    struct engine_plan plan = invocation_plan(invocation);
    plan.is_shown = true;
    plan_show_progress(&plan);
    struct dashboard dashboard = {.engine = engine_new(plan, error),
                                  .canvas.is_ascii = !terminal_has_unicode()};
    if (!dashboard.engine)
        return -1;
    struct buffer text = {0};
    bool has_run = engine_run(dashboard.engine, error);
    canvas_reset(&dashboard.canvas, invocation->options.size.width,
                 invocation->options.size.height);
    for (size_t feed = 0; has_run && feed < invocation_shown_feeds(invocation); feed++) {
        dashboard.ui.request.turns.feed = (int64_t)feed;
        draw_final_screen(&dashboard);
        canvas_print(&dashboard.canvas, &text);
    }
    int status = has_run && print_text(buffer_slice(&text), error) == EXIT_DONE
                     ? invocation_status(invocation, dashboard.engine)
                     : -1;
    buffer_free(&text);
    view_free(dashboard.view);
    canvas_free(&dashboard.canvas);
    engine_free(dashboard.engine);
    return status;
}

int command_watch(struct invocation *invocation, struct error *error) {
    const struct cli_options *options = &invocation->options;
    invocation->stands_in_for_dashboard = true;
    if (options->wants_snapshot || options->style || options->emitted || !terminal_is_available())
        return command_run(invocation, error);
    return invocation_settle(invocation, error) ? show_dashboard(invocation, error) : -1;
}
