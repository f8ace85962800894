#include "feedtop/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): macOS declares it nowhere

enum { COMPLAINT_SIZE = 400 };
#define TIME_TO_TIDY_UP (500 * MILLISECOND)

static void redirect(posix_spawn_file_actions_t *actions, int from, int to) {
    if (from < 0)
        posix_spawn_file_actions_addopen(actions, to, "/dev/null", O_RDWR, 0);
    else
        posix_spawn_file_actions_adddup2(actions, from, to);
}

bool process_start(struct process *process, const char *const *arguments, const char *folder,
                   int input, int output, struct error *error) {
    *process = (struct process){0};
    /* A file, since a pipe that nobody is reading would hold the child up. */
    if (!scratch_append(&process->complaints, slice_of(""), error))
        return false;
    fcntl(process->complaints.descriptor, F_SETFL, O_APPEND);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    redirect(&actions, input, STDIN_FILENO);
    redirect(&actions, output, STDOUT_FILENO);
    redirect(&actions, process->complaints.descriptor, STDERR_FILENO);
    if (folder && *folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int fault = posix_spawnp(&process->id, arguments[0], &actions, &attributes,
                             (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (fault == 0)
        return true;
    process->id = 0;
    scratch_close(&process->complaints);
    return error_set(error, "cannot run %s: %s", arguments[0], strerror(fault));
}

bool process_has_ended(struct process *process, timestamp patience) {
    timestamp deadline = steady_clock() + patience;
    for (int pause = 1; process->id != 0; pause = MIN(2 * pause, 20)) {
        if (waitpid(process->id, &process->status, WNOHANG) != 0)
            process->id = 0;
        else if (steady_clock() >= deadline)
            return false;
        else
            poll(NULL, 0, pause);
    }
    return true;
}

bool process_describe_failure(const struct process *process, struct buffer *out) {
    if (WIFSIGNALED(process->status))
        buffer_printf(out, "was killed by signal %d", WTERMSIG(process->status));
    else if (process->status != 0)
        buffer_printf(out, "exited with status %d", WEXITSTATUS(process->status));
    return process->status != 0;
}

bool process_take_complaint(struct process *process, struct buffer *line) {
    struct stat status;
    int descriptor = process->complaints.descriptor;
    if (!process->complaints.is_open || fstat(descriptor, &status) != 0 || status.st_size == 0)
        return false;
    struct buffer tail = {0};
    struct slice last = {0};
    file_read_at(descriptor, (uint64_t)MAX(status.st_size - COMPLAINT_SIZE, 0), COMPLAINT_SIZE,
                 &tail);
    for (struct slice rest = buffer_slice(&tail); rest.size > 0;) {
        struct slice next = slice_trim(slice_cut(&rest, '\n'));
        last = next.size > 0 ? next : last;
    }
    bool is_taken = ftruncate(descriptor, 0) == 0 && last.size > 0;
    if (is_taken) {
        line->size = 0;
        buffer_add(line, last);
    }
    buffer_free(&tail);
    return is_taken;
}

void process_stop(struct process *process) {
    if (process->id != 0)
        kill(-process->id, SIGTERM);
    if (!process_has_ended(process, TIME_TO_TIDY_UP)) {
        kill(-process->id, SIGKILL);
        process_has_ended(process, TIME_TO_TIDY_UP);
    }
    scratch_close(&process->complaints);
}
