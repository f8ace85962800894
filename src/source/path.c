#include "kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool path_open(struct source *source, const char *path, struct error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    /* Holding a FIFO open for writing too keeps it from ending between one writer and the next. */
    bool outlasts_writers = source->follows && !is_stdin && stat(path, &status) == 0 &&
                            S_ISFIFO(status.st_mode) &&
                            !slice_starts_with(slice_of(path), "/dev/") && access(path, W_OK) == 0;
    int descriptor = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path, (outlasts_writers ? O_RDWR : O_RDONLY) | O_NONBLOCK |
                                               O_NOCTTY | O_CLOEXEC);
    if (is_stdin)
        source->name = "stdin";
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return error_set(error, "%s: %s", source->name, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        close(descriptor);
        return error_set(error, "%s is a directory; name the files in it, as in %s/*.csv",
                         source->name, path);
    }
    if (S_ISREG(status.st_mode))
        file_source_adopt(source, is_stdin ? NULL : path, descriptor, &status);
    else
        pipe_source_adopt(source, descriptor);
    return true;
}

const struct source_kind source_path = {.scheme = "", .open = path_open};
