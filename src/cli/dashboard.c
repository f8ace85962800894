/* The dashboard. The engine has its own thread, so it never waits for a terminal. */
#include "feedtop/base/file.h"
#include "feedtop/term/terminal.h"
#include "session.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* After a key, the engine's answer is awaited this long, to paint once and not twice. */
#define ANSWER_PATIENCE (30 * MILLISECOND)

struct dashboard {
    struct session session;
    bool has_stopped;

    struct ui ui;
    struct canvas canvas;
    struct view *view;
    struct view_request requested;
    timestamp paint_by; /* TIME_NEVER if there is nothing new to paint */
};

static void paint(struct dashboard *dashboard) {
    ui_draw(&dashboard->ui, &dashboard->canvas, dashboard->view);
    terminal_paint(&dashboard->canvas);
    dashboard->paint_by = TIME_NEVER;
}

static void send_request(struct dashboard *dashboard) {
    if (!ui_prepare_request(&dashboard->ui, &dashboard->canvas, dashboard->view,
                            &dashboard->requested))
        return;
    dashboard->requested = dashboard->ui.request;
    engine_request_view(dashboard->session.engine, &dashboard->requested);
}

static bool append_to_file(const char *path, struct slice text, struct error *error) {
    int descriptor =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    bool is_written = (descriptor >= 0 && file_write_all(descriptor, text)) ||
                      error_set(error, "%s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return is_written;
}

static bool copy_screen(struct dashboard *dashboard, const struct errand *errand,
                        struct error *error) {
    struct buffer text = {0};
    ui_draw(&dashboard->ui, &dashboard->canvas, dashboard->view);
    canvas_print(&dashboard->canvas, &text);
    bool is_done = errand->kind == ERRAND_COPY ||
                   (invocation_reads(dashboard->session.current, errand->text)
                        ? error_set(error, "%s is one of the sources", errand->text)
                        : append_to_file(errand->text, buffer_slice(&text), error));
    if (errand->kind == ERRAND_COPY) {
        terminal_copy(buffer_slice(&text));
        ui_say(&dashboard->ui, false,
               "Copied, if this terminal allows it. :write FILE saves it instead.");
    } else {
        ui_say(&dashboard->ui, false, "Added the screen to %s.", errand->text);
    }
    buffer_free(&text);
    return is_done;
}

static bool save_config(struct dashboard *dashboard, const struct errand *errand,
                        struct error *error) {
    if (!session_save(&dashboard->session, errand->text, errand->kind == ERRAND_SAVE_OVER, error))
        return false;
    const char *backup = dashboard->session.backup;
    ui_say(&dashboard->ui, false, "Saved %s%s%s. It is reloaded when it changes.",
           dashboard->session.config_path, backup ? ", and kept the old one as " : "",
           backup ? backup : "");
    return true;
}

static bool change_settings(struct dashboard *dashboard, const struct errand *errand,
                            struct error *error) {
    struct ui *ui = &dashboard->ui;
    const struct view *view = dashboard->view;
    const char *feed = view ? view->feeds.items[view->feed].name
                            : dashboard->session.current->settings.feeds.items[0].name;
    ui_say(ui, false, "Starting over…");
    paint(dashboard);
    if (!(errand->kind == ERRAND_UNDO
              ? session_undo(&dashboard->session, error)
              : session_edit(&dashboard->session, (struct edit){feed, errand->option, errand->text},
                             error)))
        return false;
    if (errand->option && strcmp(errand->option, "derive") == 0) {
        struct slice definition = slice_of(errand->text),
                     name = slice_trim(slice_cut(&definition, '='));
        memcpy(ui_command(ui, COMMAND_FOCUS, "")->text, name.data, name.size);
    }
    ui_say(ui, false,
           errand->kind == ERRAND_UNDO ? "Undone."
                                       : "Done. :undo takes it back, and :save keeps it.");
    return true;
}

static void run_errand(struct dashboard *dashboard) {
    static bool (*const runners[])(struct dashboard * dashboard, const struct errand *errand,
                                   struct error *error) = {
        [ERRAND_SET] = change_settings,   [ERRAND_ADD_RULE] = change_settings,
        [ERRAND_UNDO] = change_settings,  [ERRAND_SAVE] = save_config,
        [ERRAND_SAVE_OVER] = save_config, [ERRAND_WRITE] = copy_screen,
        [ERRAND_COPY] = copy_screen,
    };
    struct errand errand = dashboard->ui.errand;
    struct error error;
    dashboard->ui.errand.kind = ERRAND_NONE;
    if (errand.kind != ERRAND_NONE && !runners[errand.kind](dashboard, &errand, &error))
        ui_say(&dashboard->ui, true, "%s", error.message);
}

static bool look_after_session(struct dashboard *dashboard) {
    struct session *session = &dashboard->session;
    struct error error;
    if (dashboard->has_stopped && session_recover(session, &error)) {
        dashboard->has_stopped = false;
        ui_say(&dashboard->ui, true, "The last change was taken back: %s", error.message);
        return true;
    }
    if (dashboard->has_stopped || !session_config_has_changed(session))
        return false;
    if (!session_reload(session, &error))
        ui_say(&dashboard->ui, true, "%s%s", session->config_path ? "The old config runs on. " : "",
               error.message);
    else if (session->config_path)
        ui_say(&dashboard->ui, false, "Reloaded %s.", session->config_path);
    return true;
}

static void handle(struct dashboard *dashboard, enum terminal_event event) {
    struct keystroke keystroke;
    if (event == TERMINAL_RESIZED)
        terminal_fit(&dashboard->canvas);
    while (event == TERMINAL_KEYS && terminal_read_key(&keystroke)) {
        ui_press(&dashboard->ui, &dashboard->canvas, dashboard->view, keystroke);
        run_errand(dashboard);
    }
    struct view *view = engine_take_view(dashboard->session.engine, &dashboard->has_stopped);
    if (view) {
        view_free(dashboard->view);
        dashboard->view = view;
    }
    if (look_after_session(dashboard) || event != TERMINAL_TIMEOUT)
        dashboard->paint_by = MIN(dashboard->paint_by, steady_clock() + ANSWER_PATIENCE);
}

static void interact(struct dashboard *dashboard) {
    enum terminal_event event = TERMINAL_RESIZED;
    while (event != TERMINAL_GONE) {
        handle(dashboard, event);
        if (dashboard->ui.wants_to_quit || dashboard->has_stopped)
            return;
        send_request(dashboard);
        bool is_answered =
            dashboard->view && dashboard->view->serial == dashboard->requested.serial;
        if (dashboard->paint_by != TIME_NEVER &&
            (is_answered || dashboard->paint_by <= steady_clock()))
            paint(dashboard);
        timestamp wake_at = MIN(dashboard->paint_by, dashboard->session.look_at);
        event = terminal_wait(engine_view_descriptor(dashboard->session.engine),
                              milliseconds_until(wake_at));
    }
}

int show_dashboard(struct invocation *invocation, struct error *error) {
    struct dashboard *dashboard = NEW(struct dashboard);
    dashboard->canvas.is_ascii = !terminal_has_unicode();
    dashboard->paint_by = TIME_NEVER;
    bool is_shown = session_begin(&dashboard->session, invocation, error) && terminal_open(error);
    if (is_shown) {
        interact(dashboard);
        terminal_close();
    }
    view_free(dashboard->view);
    canvas_free(&dashboard->canvas);
    int status = session_end(&dashboard->session, is_shown ? error : &(struct error){0});
    free(dashboard);

    return is_shown ? status : -1;
}

int command_watch(struct invocation *invocation, struct error *error) {
    const struct cli_options *options = &invocation->options;
    invocation->stands_in_for_dashboard = true;
    if (options->wants_snapshot || options->style || options->emitted || !terminal_is_available())
        return command_run(invocation, error);
    return invocation_settle(invocation, error) ? show_dashboard(invocation, error) : -1;
}
