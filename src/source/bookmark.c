#include "bookmark.h"

#include "feedtop/base/file.h"
#include "feedtop/base/system.h"
#include "feedtop/base/text.h"
#include "feedtop/base/timestamp.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WITNESS_SIZE = 1024 };

struct bookmark bookmark_at(int descriptor, uint64_t offset) {
    struct buffer bytes = {0};
    struct stat status = {0};
    size_t size = (size_t)MIN(offset, WITNESS_SIZE);
    fstat(descriptor, &status);
    file_read_at(descriptor, 0, size, &bytes);
    file_read_at(descriptor, offset - size, size, &bytes);
    struct bookmark bookmark = {offset, status.st_ino, text_of(buffer_slice(&bytes)).hash};
    buffer_free(&bytes);
    return bookmark;
}

void bookmark_print(struct bookmark bookmark, struct buffer *out) {
    buffer_printf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64, bookmark.offset, bookmark.inode,
                  bookmark.hash);
}

struct bookmark bookmark_parse(struct slice text) {
    char *own = slice_duplicate(text), *rest = own;
    struct bookmark bookmark;
    bookmark.offset = strtoull(rest, &rest, 10);
    bookmark.inode = strtoull(rest, &rest, 10);
    bookmark.hash = strtoull(rest, &rest, 10);
    free(own);
    return bookmark;
}

/* An empty beginning is every file's, so there the inode has to decide. */
bool bookmark_is_in(struct bookmark bookmark, int descriptor) {
    struct bookmark found = bookmark_at(descriptor, bookmark.offset);
    return found.hash == bookmark.hash && (bookmark.offset > 0 || found.inode == bookmark.inode);
}

struct sibling {
    int descriptor;
    timestamp written;
};

static int compare_siblings(const void *a, const void *b) {
    return COMPARE(((const struct sibling *)a)->written, ((const struct sibling *)b)->written);
}

/* app.log becomes app.log.1, app.log-20240501 or app.log.old, unless it keeps its inode under any
 * name. */
static bool is_rotated_name(const char *name, const char *own) {
    struct slice ending = slice_of(name);
    return slice_take(&ending, own) && ending.size > 1 && is_one_of(ending.data[0], ".-_") &&
           (is_digit(ending.data[1]) || slice_is(ending, ".old"));
}

bool bookmark_open_rotated(struct bookmark bookmark, const char *path, struct descriptors *files) {
    const char *slash = strrchr(path, '/'), *own = slash ? slash + 1 : path;
    char *folder_name = slice_duplicate(slash ? slice_between(path, own) : slice_of("."));
    DIR *folder = opendir(folder_name);
    ARRAY(struct sibling) siblings = {0};
    struct stat status;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        bool is_wanted = strcmp(entry->d_name, own) != 0 &&
                         (entry->d_ino == bookmark.inode || is_rotated_name(entry->d_name, own)) &&
                         fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
                         S_ISREG(status.st_mode);
        int descriptor =
            is_wanted ? openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC) : -1;
        if (descriptor >= 0)
            *ARRAY_PUSH(&siblings) =
                (struct sibling){descriptor, STATUS_MODIFIED(status).tv_sec * SECOND +
                                                 STATUS_MODIFIED(status).tv_nsec / 1000};
    }
    ARRAY_SORT(&siblings, compare_siblings);
    ARRAY_EACH (sibling, &siblings) {
        if (files->count > 0 || bookmark_is_in(bookmark, sibling->descriptor))
            *ARRAY_PUSH(files) = sibling->descriptor;
        else
            close(sibling->descriptor);
    }
    if (folder)
        closedir(folder);
    ARRAY_FREE(&siblings);
    free(folder_name);
    return files->count > 0;
}
