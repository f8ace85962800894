/* exec:COMMAND reads what a shell command prints. */
#include "feedtop/base/process.h"
#include "kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct command {
    struct process process;
    int output; /* -1 once it has been read to its end */
    struct buffer complaint;
};

static bool exec_open(struct source *source, const char *text, struct error *error) {
    int ends[2];
    if (slice_trim(slice_of(text)).size == 0)
        return error_at(error, (struct place){0}, "exec: needs a command, as in 'exec:vmstat 1'");
    if (!pipe_open(ends, error))
        return false;
    struct command command = {.output = ends[0]};
    bool has_started =
        process_start(&command.process, (const char *[]){"/bin/sh", "-c", text, NULL},
                      source->folder, -1, ends[1], error);
    close(ends[1]);
    if (!has_started) {
        close(ends[0]);
        return false;
    }
    source->state = memcpy(NEW(struct command), &command, sizeof command);
    pipe_source_listen(source, ends[0]);
    return true;
}

static enum source_status exec_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error) {
    struct command *command = source->state;
    enum source_status status =
        command->output < 0 ? SOURCE_ENDED : pipe_source_read(source, most, into, error);
    if (status == SOURCE_ENDED && command->output >= 0) {
        close(command->output);
        command->output = source->wake_descriptor = -1;
    }
    if (status == SOURCE_ENDED && !process_has_ended(&command->process, MILLISECOND))
        status = SOURCE_WAITING;
    bool has_complained = process_take_complaint(&command->process, &command->complaint);
    source->fault.size = 0;
    if (status == SOURCE_ENDED && process_describe_failure(&command->process, &source->fault)) {
        source->remark.size = 0;
        if (command->complaint.size > 0)
            buffer_printf(&source->fault, ": %s", buffer_string(&command->complaint));
    } else if (has_complained) {
        source->remark.size = 0;
        buffer_add(&source->remark, buffer_slice(&command->complaint));
    }
    return status;
}

static void exec_close(struct source *source) {
    struct command *command = source->state;
    if (command->output >= 0)
        close(command->output);
    process_stop(&command->process);
    buffer_free(&command->complaint);
    free(command);
}

const struct source_kind source_exec = {
    .scheme = "exec:",
    .open = exec_open,
    .read = exec_read,
    .close = exec_close,
};
