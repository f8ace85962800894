#include "feedtop/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_write_all(int descriptor, struct slice bytes) {
    while (bytes.size > 0) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written >= 0)
            bytes = slice_from(bytes, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool file_read_at(int descriptor, uint64_t offset, size_t size, struct buffer *into) {
    while (size > 0) {
        ssize_t got = pread(descriptor, buffer_reserve(into, size), size, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got == 0;
        into->size += (size_t)got;
        offset += (size_t)got;
        size -= (size_t)got;
    }
    return true;
}

/* /var/tmp is on a disk, while /tmp is often memory. */
const char *scratch_folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

static bool scratch_failed(struct error *error) {
    return error_set(error,
                     "cannot use a temporary file in %s: %s; set TMPDIR to a folder with room",
                     scratch_folder(), strerror(errno));
}

static bool scratch_open(struct scratch_file *file) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/feedtop-XXXXXX", scratch_folder());
    file->descriptor = mkostemp(path.data, O_CLOEXEC);
    file->is_open = file->descriptor >= 0;
    if (file->is_open)
        unlink(path.data);
    buffer_free(&path);
    return file->is_open;
}

bool scratch_append(struct scratch_file *file, struct slice bytes, struct error *error) {
    if ((!file->is_open && !scratch_open(file)) || !file_write_all(file->descriptor, bytes))
        return scratch_failed(error);
    file->size += bytes.size;
    return true;
}

bool scratch_read(const struct scratch_file *file, uint64_t offset, size_t size,
                  struct buffer *into, struct error *error) {
    return file_read_at(file->descriptor, offset, size, into) || scratch_failed(error);
}

void scratch_close(struct scratch_file *file) {
    if (file->is_open)
        close(file->descriptor);
    *file = (struct scratch_file){0};
}

bool pipe_open(int ends[2], struct error *error) {
    if (pipe(ends) != 0)
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return true;
}

void descriptors_raise_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    /* macOS says that there is no hard limit, and yet has one. */
    rlim_t present = limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    while (limit.rlim_cur > present && setrlimit(RLIMIT_NOFILE, &limit) != 0)
        limit.rlim_cur /= 2;
}

bool doorbell_open(struct doorbell *bell, struct error *error) {
    int ends[2];
    if (!pipe_open(ends, error))
        return false;
    TABLE_EACH (end, ends)
        fcntl(*end, F_SETFL, O_NONBLOCK);
    *bell = (struct doorbell){ends[0], ends[1]};
    return true;
}

void doorbell_ring(const struct doorbell *bell) {
    int interrupted_errno = errno;
    if (write(bell->button, "", 1) < 0) /* a full pipe has been rung already */
        errno = interrupted_errno;
}

void doorbell_answer(const struct doorbell *bell) {
    char rings[256];
    while (read(bell->descriptor, rings, sizeof rings) == sizeof rings)
        continue;
}

void doorbell_close(struct doorbell *bell) {
    close(bell->descriptor);
    close(bell->button);
}

bool file_is_same(const char *a, const char *b) {
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && (S_ISREG(x.st_mode) || S_ISFIFO(x.st_mode)) &&
           x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

void file_make_folders(const char *path) {
    char *folder = slice_duplicate(slice_of(path));
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(folder, 0777);
    }
    free(folder);
}

bool file_save(const char *path, struct slice text, struct error *error) {
    file_make_folders(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0666);
    bool is_saved = descriptor >= 0 && file_write_all(descriptor, text);
    if (descriptor >= 0)
        is_saved &= close(descriptor) == 0;
    return is_saved || error_set(error, "%s: %s", path, strerror(errno));
}
