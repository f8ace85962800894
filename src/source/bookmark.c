#include "bookmark.h"

#include "feedtop/base/file.h"
#include "feedtop/base/system.h"
#include "feedtop/base/text.h"

#include <inttypes.h>

enum { WITNESS_SIZE = 1024 };

timestamp written_at(const struct stat *status) {
    return STATUS_MODIFIED(*status).tv_sec * SECOND + STATUS_MODIFIED(*status).tv_nsec / 1000;
}

struct bookmark bookmark_at(int descriptor, uint64_t offset) {
    struct buffer bytes = {0};
    struct stat status = {0};
    size_t size = (size_t)MIN(offset, WITNESS_SIZE);
    fstat(descriptor, &status);
    file_read_at(descriptor, 0, size, &bytes);
    file_read_at(descriptor, offset - size, size, &bytes);
    struct bookmark bookmark = {offset, status.st_ino, text_of(buffer_slice(&bytes)).hash,
                                written_at(&status) - (offset < (uint64_t)status.st_size)};
    buffer_free(&bytes);
    return bookmark;
}

void bookmark_print(struct bookmark bookmark, struct buffer *out) {
    buffer_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRId64, bookmark.offset,
                  bookmark.inode, bookmark.hash, bookmark.read_until);
}

struct bookmark bookmark_parse(struct slice text) {
    char *own = slice_duplicate(text), *rest = own;
    struct bookmark bookmark;
    bookmark.offset = strtoull(rest, &rest, 10);
    bookmark.inode = strtoull(rest, &rest, 10);
    bookmark.hash = strtoull(rest, &rest, 10);
    bookmark.read_until = strtoll(rest, &rest, 10);
    free(own);
    return bookmark;
}

/* An empty beginning is every file's, so there the inode has to decide. */
bool bookmark_is_in(struct bookmark bookmark, int descriptor) {
    struct bookmark found = bookmark_at(descriptor, bookmark.offset);
    return found.hash == bookmark.hash && (bookmark.offset > 0 || found.inode == bookmark.inode);
}
