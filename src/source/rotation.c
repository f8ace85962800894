#include "rotation.h"

#include "feedtop/base/file.h"
#include "feedtop/base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

enum { UNPACKED_AT_ONCE = 256 * 1024 };

struct sibling {
    const char *path;
    struct stat status;
    bool is_packed; /* by rotation, and not as the source itself is */
    bool is_named;  /* as rotation would name it */
};

struct siblings {
    struct sibling *items;
    size_t count, capacity;
};

/* app.log becomes app.log.1, app.log-20240501 or app.log.old, and then gets an ending like .gz. */
static bool is_rotated_name(const char *name, const char *own) {
    struct slice ending = slice_of(name);
    return slice_take(&ending, own) && ending.size > 1 && is_one_of(ending.data[0], ".-_") &&
           (is_digit(ending.data[1]) || slice_among(ending, ".old .old.gz .gz"));
}

static bool is_packed_name(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && slice_among(slice_of(dot), ".gz .bz2 .xz .zst .lz4 .lzma .z .zip");
}

/* While a file is being packed, it is there twice. */
static bool is_duplicate(struct rotation rotation, struct sibling sibling, struct arena *arena) {
    if (!sibling.is_packed)
        return rotation.taken &&
               names_find(rotation.taken, text_of(slice_of(sibling.path))) != NO_ID;
    const char *plain =
        slice_copy(arena, slice_between(sibling.path, strrchr(sibling.path, '.'))).data;
    return strcmp(plain, rotation.path) != 0 && access(plain, F_OK) == 0;
}

static int compare_siblings(const void *a, const void *b) {
    return COMPARE(written_at(&((const struct sibling *)a)->status),
                   written_at(&((const struct sibling *)b)->status));
}

/* One that has kept its inode counts under any name. */
static struct siblings list_siblings(struct rotation rotation, struct arena *arena) {
    const char *slash = strrchr(rotation.path, '/'), *own = slash ? slash + 1 : rotation.path,
               *prefix = slice_copy(arena, slice_between(rotation.path, own)).data;
    DIR *folder = opendir(slash ? prefix : ".");
    struct siblings siblings = {0};
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        bool is_named = is_rotated_name(entry->d_name, own);
        if (!is_named &&
            (entry->d_ino != rotation.bookmark.inode || strcmp(entry->d_name, own) == 0))
            continue;
        struct sibling sibling = {arena_printf(arena, "%s%s", prefix, entry->d_name),
                                  .is_packed = is_named && is_packed_name(entry->d_name) &&
                                               !is_packed_name(own),
                                  .is_named = is_named};
        if (stat(sibling.path, &sibling.status) == 0 && S_ISREG(sibling.status.st_mode) &&
            !is_duplicate(rotation, sibling, arena))
            *ARRAY_PUSH(&siblings) = sibling;
    }
    if (folder)
        closedir(folder);
    ARRAY_SORT(&siblings, compare_siblings);
    return siblings;
}

/* Into a temporary file of the same age, so that a bookmark in it holds for the packed one. */
static int unpack(const struct sibling *sibling, struct error *error) {
    gzFile packed = gzopen(sibling->path, "rbe");
    struct scratch_file plain = {0};
    struct buffer bytes = {0};
    bool is_whole = (packed || error_set(error, "%s", strerror(errno))) &&
                    (!gzdirect(packed) || error_set(error, "only gzip can be unpacked"));
    for (int size = 1; is_whole && size > 0;) {
        size = gzread(packed, buffer_reserve(&bytes, UNPACKED_AT_ONCE), UNPACKED_AT_ONCE);
        is_whole =
            scratch_append(&plain, (struct slice){bytes.data, (size_t)MAX(size, 0)}, error) &&
            (size >= 0 || error_set(error, "the gzip data is damaged"));
    }
    if (packed && gzclose(packed) != Z_OK && is_whole)
        is_whole = error_set(error, "the gzip data ends early");
    buffer_free(&bytes);
    if (!is_whole) {
        scratch_close(&plain);
        return -1;
    }
    futimens(plain.descriptor, (struct timespec[]){STATUS_MODIFIED(sibling->status),
                                                   STATUS_MODIFIED(sibling->status)});
    return plain.descriptor;
}

static int open_sibling(const struct sibling *sibling, struct error *error) {
    if (sibling->is_packed)
        return unpack(sibling, error);
    int descriptor = open(sibling->path, O_RDONLY | O_CLOEXEC);
    error_set(error, "%s", strerror(errno));
    return descriptor;
}

/* Such as a backup of the file that is still being written. */
static bool is_start_of(int descriptor, int longer) {
    struct stat status;
    return fstat(descriptor, &status) == 0 &&
           bookmark_is_in(bookmark_at(descriptor, (uint64_t)status.st_size), longer);
}

static void close_first(struct descriptors *files, size_t count) {
    for (size_t i = 0; i < count; i++)
        close(files->items[i]);
    ARRAY_REMOVE(files, 0, count);
}

/* Returns whether it has the bookmark. An inode may have gone to an unrelated file. */
static bool open_later(struct rotation rotation, const struct sibling *sibling,
                       struct descriptors *files, struct buffer *trouble) {
    struct error cause, remark;
    int descriptor = open_sibling(sibling, &cause);
    if (descriptor < 0) {
        error_set(&remark, "the rows of %s are missed: %s", sibling->path, cause.message);
        buffer_add_item(trouble, "; ", remark.message);
        return false;
    }
    bool has_bookmark = bookmark_is_in(rotation.bookmark, descriptor);
    if ((!sibling->is_named && !has_bookmark) || is_start_of(descriptor, rotation.descriptor)) {
        close(descriptor);
        return false;
    }
    *ARRAY_PUSH(files) = descriptor;
    return has_bookmark;
}

/* A file that was read to its end has not been written since, and a copy may have lost its time. */
static bool find_among_older(struct rotation rotation, const struct siblings *siblings,
                             size_t *first) {
    for (size_t i = *first; i-- > 0;) {
        int descriptor = open_sibling(&siblings->items[i], &(struct error){0});
        bool has_bookmark = descriptor >= 0 && bookmark_is_in(rotation.bookmark, descriptor);
        if (descriptor >= 0)
            close(descriptor);
        if (has_bookmark) {
            *first = i;
            return true;
        }
    }
    return false;
}

/* Replaces `files` and `trouble`. Returns whether one has the bookmark, and then it is the first.
 */
static bool open_from(struct rotation rotation, const struct siblings *siblings, size_t first,
                      struct descriptors *files, struct buffer *trouble) {
    bool is_found = false;
    close_first(files, files->count);
    trouble->size = 0;
    for (size_t i = first; i < siblings->count; i++) {
        if (!open_later(rotation, &siblings->items[i], files, trouble) || is_found)
            continue;
        is_found = true;
        if (rotation.bookmark.offset > 0)
            close_first(files, files->count - 1);
    }
    return is_found;
}

bool rotation_open_unread(struct rotation rotation, struct descriptors *files,
                          struct buffer *trouble) {
    struct arena arena = {0};
    struct siblings siblings = list_siblings(rotation, &arena);
    struct bookmark bookmark = rotation.bookmark;
    size_t first = 0;
    while (
        first < siblings.count &&
        (!bookmark.read_until || written_at(&siblings.items[first].status) <= bookmark.read_until))
        first++;
    /* A new file, too, seems to have a bookmark that was set after no more than a header. */
    bool seems_here = bookmark_is_in(bookmark, rotation.descriptor),
         is_found = open_from(rotation, &siblings, first, files, trouble);
    if (!is_found && !seems_here && find_among_older(rotation, &siblings, &first))
        is_found = open_from(rotation, &siblings, first, files, trouble);
    if (!is_found && seems_here && bookmark.offset > 0)
        open_from(rotation, &siblings, siblings.count, files, trouble);
    ARRAY_FREE(&siblings);
    arena_free(&arena);
    return is_found;
}
