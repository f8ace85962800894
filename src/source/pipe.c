/* Anything that is read once, from start to end: a pipe, a FIFO, a socket or a device. */
#include "feedtop/base/system.h"
#include "kinds.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum source_status pipe_source_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error) {
    /* Standard input is shared with the shell, so it is polled and never made non-blocking. */
    if (poll(&(struct pollfd){.fd = source->wake_descriptor, .events = POLLIN}, 1, 0) <= 0)
        return SOURCE_WAITING;
    ssize_t got = read(source->wake_descriptor, buffer_reserve(into, most), most);
    if (got >= 0) {
        into->size += (size_t)got;
        return got > 0 ? SOURCE_BYTES : SOURCE_ENDED;
    }
    if (errno == EAGAIN || errno == EINTR)
        return SOURCE_WAITING;
    error_set(error, "%s: %s", source->name, strerror(errno));
    return SOURCE_FAILED;
}

static void pipe_close(struct source *source) {
    close(source->wake_descriptor);
}

void pipe_source_adopt(struct source *source, int descriptor) {
    static const struct source_kind kind = {
        .scheme = "", .read = pipe_source_read, .close = pipe_close};
    source->kind = &kind;
    pipe_source_listen(source, descriptor);
}

void pipe_source_listen(struct source *source, int descriptor) {
    source->wake_descriptor = descriptor;
    pipe_widen(descriptor);
}
