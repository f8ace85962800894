/* feedtop learn */
#include "feedtop/learn/learn.h"

#include "cli.h"
#include "feedtop/base/address.h"
#include "feedtop/term/terminal.h"

#include <unistd.h>

static bool read_own_feed(struct invocation *invocation, struct classroom *classroom,
                          struct error *error) {
    if (!invocation_settle(invocation, error))
        return false;
    struct output silence = {.style = &output_json, .descriptor = STDOUT_FILENO};
    struct engine_plan plan = invocation_plan(invocation);
    const char *source = invocation->line.operands.items[0].text;
    plan.output = &silence;
    plan.checks_alerts = false;
    plan.observer = classroom_observer(classroom, invocation->options.column);
    plan_show_progress(&plan);
    struct engine *engine = engine_new(plan, error);
    /* An address may hold a password, and this goes on a projector. */
    bool is_read = engine && run_until_signalled(engine, error) &&
                   classroom_adopt_feed(
                       classroom, address_split(source).scheme.data ? "ADDRESS" : source, error);
    if (engine)
        engine_free(engine);
    return is_read;
}

static void add_page(const struct classroom *classroom, struct canvas *canvas,
                     struct buffer *text) {
    classroom_draw(classroom, canvas);
    canvas_print(canvas, text);
}

/* With no step given, it is the last event's page, and then the config's. */
static int print_lesson(const struct cli_options *options, struct classroom *classroom,
                        struct canvas *canvas, struct error *error) {
    struct size size = options->size.width ? options->size : (struct size){80, 24};
    size_t length = classroom_length(classroom);
    struct buffer text = {0};
    canvas_reset(canvas, size.width, size.height);
    if (options->wants_raw || options->wants_config) {
        (options->wants_raw ? classroom_print_events : classroom_print_config)(classroom, &text);
    } else if (length == 0 || options->steps != NO_STEP) {
        add_page(classroom, canvas, &text);
    } else {
        for (size_t step = length; step <= length + 1; step++) {
            classroom_go_to(classroom, step);
            add_page(classroom, canvas, &text);
        }
    }
    int status = print_text(buffer_slice(&text), error);
    buffer_free(&text);
    return status;
}

static int teach(struct classroom *classroom, struct canvas *canvas, struct error *error) {
    if (!terminal_open(error))
        return -1;
    for (enum terminal_event event = TERMINAL_RESIZED; event != TERMINAL_GONE;) {
        struct keystroke keystroke;
        if (event == TERMINAL_RESIZED)
            terminal_fit(canvas);
        while (event == TERMINAL_KEYS && !classroom_is_dismissed(classroom) &&
               terminal_read_key(&keystroke))
            classroom_press(classroom, keystroke);
        if (classroom_is_dismissed(classroom))
            break;
        timestamp due = classroom_play(classroom, steady_clock());
        classroom_draw(classroom, canvas);
        terminal_paint(canvas);
        event = terminal_wait(-1, milliseconds_until(due));
    }
    terminal_close();
    return EXIT_DONE;
}

static bool check_usage(const struct invocation *invocation, struct error *error) {
    const struct cli_options *options = &invocation->options;
    size_t operands = invocation->line.operands.count;
    bool reads_feed = options->column.text || options->config.text;
    ARRAY_EACH (flag, &invocation->line.flags)
        reads_feed |= flag->table == FEED_TABLE;
    if (operands == 0 && (options->wants_raw || options->wants_config ||
                          options->parameters.given || options->steps != NO_STEP))
        return error_at(error, (struct place){0},
                        "name a lesson, as in feedtop learn mean; feedtop learn lists them");
    return operands > 1 || !reads_feed ||
           error_at(error, (struct place){0},
                    "--column and the feed flags need a source, as in feedtop learn mean FILE; a "
                    "lesson's parameters are set with --set NAME=VALUE");
}

int command_learn(struct invocation *invocation, struct error *error) {
    const struct cli_options *options = &invocation->options;
    struct command_line *line = &invocation->line;
    struct classroom_plan plan = {line->operands.count ? line->operands.items[0].text : NULL,
                                  options->seed, options->parameters, line->operands.count > 1};
    struct classroom *classroom =
        check_usage(invocation, error) ? classroom_new(plan, error) : NULL;
    if (!classroom)
        return -1;
    ARRAY_REMOVE(&line->operands, 0, plan.lesson != NULL);
    struct canvas canvas = {.is_ascii = !terminal_has_unicode()};
    int status = -1;
    if (!plan.awaits_feed || read_own_feed(invocation, classroom, error)) {
        if (options->steps != NO_STEP)
            classroom_go_to(classroom, options->steps);
        bool is_printed = options->wants_snapshot || options->wants_raw || options->wants_config ||
                          !terminal_is_available();
        status = is_printed ? print_lesson(options, classroom, &canvas, error)
                            : teach(classroom, &canvas, error);
    }
    canvas_free(&canvas);
    classroom_free(classroom);
    return status;
}
