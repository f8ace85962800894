#include "feedtop/output/output.h"

#include <errno.h>

/* Held text stays in memory up to HELD_SIZE, so a small run never touches the disk. */
enum { WRITE_SIZE = 256 * 1024, HELD_SIZE = 2 * 1024 * 1024 };

static bool send(int descriptor, struct buffer *text, struct error *error) {
    bool is_written = file_write_all(descriptor, buffer_slice(text));
    text->size = 0;
    return is_written || error_set(error, "cannot write the output: %s", strerror(errno));
}

static bool send_overflow(struct spool *spool, int descriptor, struct error *error) {
    struct buffer piece = {0};
    bool is_sent = true;
    for (uint64_t offset = 0; offset < spool->overflow.size && is_sent; offset += WRITE_SIZE)
        is_sent = scratch_read(&spool->overflow, offset, WRITE_SIZE, &piece, error) &&
                  send(descriptor, &piece, error);
    buffer_free(&piece);
    scratch_close(&spool->overflow);
    return is_sent;
}

bool spool_flush(struct spool *spool, int descriptor, bool is_urgent, struct error *error) {
    if (!spool->is_held)
        return (!is_urgent && spool->pending.size < WRITE_SIZE) ||
               (send_overflow(spool, descriptor, error) &&
                send(descriptor, &spool->pending, error));
    if (spool->pending.size < (spool->overflow.is_open ? WRITE_SIZE : HELD_SIZE))
        return true;
    bool is_kept = scratch_append(&spool->overflow, buffer_slice(&spool->pending), error);
    spool->pending.size = 0;
    return is_kept;
}

bool spool_take_over(struct spool *spool, struct spool *other, int descriptor,
                     struct error *error) {
    for (uint64_t offset = 0; offset < other->overflow.size; offset += WRITE_SIZE)
        if (!scratch_read(&other->overflow, offset, WRITE_SIZE, &spool->pending, error) ||
            !spool_flush(spool, descriptor, false, error))
            return false;
    buffer_add(&spool->pending, buffer_slice(&other->pending));
    scratch_close(&other->overflow);
    other->pending.size = 0;
    return true;
}

void spool_discard(struct spool *spool) {
    buffer_free(&spool->pending);
    scratch_close(&spool->overflow);
}
