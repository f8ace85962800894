/* Child processes. Each has its own session, so it can neither read the terminal nor draw on it. */
#pragma once

#include "feedtop/base/error.h"
#include "feedtop/base/file.h"
#include "feedtop/base/timestamp.h"

#include <sys/types.h>

struct process {
    pid_t id; /* 0 once it has been waited for */
    int status;
    struct scratch_file complaints; /* its standard error */
};

/* `arguments` end with NULL. `folder` may be NULL. A descriptor of -1 stands for /dev/null. */
bool process_start(struct process *process, const char *const *arguments, const char *folder,
                   int input, int output, struct error *error);
/* Waits no longer than `patience`. */
bool process_has_ended(struct process *process, timestamp patience);
/* Appends how it ended, such as "exited with status 2", unless that was well. Returns whether so.
 */
bool process_describe_failure(const struct process *process, struct buffer *out);
/* Replaces `line` with the last that it has written to standard error since the call before, if
 * any. */
bool process_take_complaint(struct process *process, struct buffer *line);
/* Ends it and its own children, if need be by force. */
void process_stop(struct process *process);
