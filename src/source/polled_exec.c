/* exec:COMMAND with `poll` runs it again and again. A run that fails gives no rows. */
#include "feedtop/base/process.h"
#include "polling.h"

#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };
#define TIME_BETWEEN_CHECKS (20 * MILLISECOND)

struct polled_command {
    struct polling polling;
    const char *text, *folder;
    struct arena arena;
};

/* Returns whether it came to its end. */
static bool gather_output(struct relay *relay, struct polling *polling, struct process *process,
                          int output) {
    char bytes[READ_SIZE];
    struct pollfd polled[2] = {[1] = {output, POLLIN}};
    ssize_t got = 0;
    while (polled[1].fd >= 0 || !process_has_ended(process, TIME_BETWEEN_CHECKS)) {
        if (!relay_poll(relay, polled, 2, polled[1].fd >= 0 ? SECOND : 0))
            return false;
        if (polled[1].revents && (got = read(output, bytes, sizeof bytes)) <= 0)
            polled[1].fd = -1;
        if (!polling_take(polling,
                          (struct slice){bytes, polled[1].revents && got > 0 ? (size_t)got : 0}))
            return false;
    }
    return true;
}

static bool run_once(struct relay *relay, struct polled_command *command, struct error *error) {
    struct process process;
    int ends[2];
    if (!pipe_open(ends, error))
        return false;
    bool has_run = process_start(&process, (const char *[]){"/bin/sh", "-c", command->text, NULL},
                                 command->folder, -1, ends[1], error);
    close(ends[1]);
    if (has_run) {
        struct buffer fault = {0}, complaint = {0};
        has_run = gather_output(relay, &command->polling, &process, ends[0]) &&
                  !process_describe_failure(&process, &fault);
        const char *colon = process_take_complaint(&process, &complaint) ? ": " : "";
        error_set(error, "it %s%s%s", buffer_string(&fault), colon, buffer_string(&complaint));
        buffer_free(&fault);
        buffer_free(&complaint);
        process_stop(&process);
    }
    close(ends[0]);
    return has_run;
}

static void command_run(struct relay *relay, void *state) {
    struct polled_command *command = state;
    struct error error;
    /* A command may do more than read, so it never runs more often than was asked. */
    do {
        polling_begin(&command->polling);
        polling_conclude(&command->polling, relay,
                         run_once(relay, command, &error) ? NULL : error.message);
    } while (polling_wait(&command->polling, relay));
}

static void command_free(void *state) {
    struct polled_command *command = state;
    polling_free(&command->polling);
    arena_free(&command->arena);
    free(command);
}

static bool polled_exec_open(struct source *source, const char *text, struct error *error) {
    if (slice_trim(slice_of(text)).size == 0)
        return source_exec.open(source, text, error); /* which says what is wrong */
    const struct feed_settings *settings = source->plan.settings;
    struct polled_command *command = NEW(struct polled_command);
    command->polling = (struct polling){settings->poll, letters_for(settings)};
    command->text = arena_printf(&command->arena, "%s", text);
    command->folder = arena_printf(&command->arena, "%s", source->folder ? source->folder : "");
    source->is_endless = source->prefers_arrival = true;
    return relay_open(source, (struct relay_work){command_run, command_free, TIME_NEVER}, command,
                      error);
}

const struct source_kind source_polled_exec = {
    .scheme = "exec:",
    .keys = "poll",
    .open = polled_exec_open,
    RELAY_MEMBERS,
};
