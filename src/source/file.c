/*
 * Following a regular file. It is polled, which also works on network file systems, but seldom
 * while the system is to tell of a change. Its size cannot show that it was replaced by a longer
 * one, so the bytes last read are checked before each read.
 */
#include "feedtop/base/file.h"

#include "feedtop/base/system.h"
#include "kinds.h"
#include "rotation.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { WITNESS_SIZE = 256 };

/* A deleted file is let go once it has been quiet this long, so that its space is freed. */
#define DELETED_FILE_GRACE (2 * SECOND)
#define STILL_MEMBER_INTERVAL SECOND
/* A busy file is cheaper to poll than to be woken by, and one this quiet the other way round. */
#define QUIET_SPAN SECOND

struct file {
    const char *path;
    int descriptor; /* -1 between a deleted file and its successor */
    int changes;    /* wakes the engine while the file is quiet; or -1 */
    uint64_t offset;
    struct buffer witness; /* the bytes just before `offset` */
    struct buffer scratch;
    timestamp last_growth, looked_at;
    const struct names *fellows; /* the paths of its glob's files, or NULL */
    bool is_resumed, is_caught_up;
    struct descriptors rotated; /* that are still to be read; the last had the name at the start */
};

static void read_witness(const struct file *file, struct buffer *into) {
    size_t size = (size_t)MIN(file->offset, WITNESS_SIZE);
    into->size = 0;
    file_read_at(file->descriptor, file->offset - size, size, into);
}

static void start_over(struct source *source, int descriptor) {
    struct file *file = source->state;
    if (file->descriptor >= 0 && file->descriptor != descriptor)
        close(file->descriptor);
    file->descriptor = descriptor;
    file->offset = 0;
    file->witness.size = 0;
    source->rest_descriptor = -1;
}

static enum source_status read_growth(struct source *source, size_t most, struct buffer *into,
                                      struct error *error) {
    struct file *file = source->state;
    /* One read takes the witness and what follows it, so that no rewrite can slip between them. */
    file->scratch.size = 0;
    if (!file_read_at(file->descriptor, file->offset - file->witness.size,
                      file->witness.size + most, &file->scratch)) {
        error_set(error, "%s: %s", source->name, strerror(errno));
        return SOURCE_FAILED;
    }
    struct slice read = buffer_slice(&file->scratch);
    if (!slice_equal(slice_first(read, file->witness.size), buffer_slice(&file->witness))) {
        start_over(source, file->descriptor);
        return SOURCE_TRUNCATED;
    }
    struct slice grown = slice_from(read, file->witness.size);
    if (grown.size == 0)
        return SOURCE_WAITING;
    buffer_add(into, grown);
    file->offset += grown.size;
    file->witness.size = 0;
    buffer_add(&file->witness, slice_from(read, read.size - MIN(read.size, WITNESS_SIZE)));
    file->last_growth = steady_clock();
    source->modified = wall_clock();
    return SOURCE_BYTES;
}

/* A writer keeps to the old file until it reopens, so the new one counts once it has bytes. */
static bool has_successor(const struct file *file, const struct stat *own) {
    struct stat named;
    return file->path && stat(file->path, &named) == 0 && S_ISREG(named.st_mode) &&
           named.st_size > 0 && (named.st_ino != own->st_ino || named.st_dev != own->st_dev);
}

/* One that was only renamed, and is still written to, is no trouble. */
static void check_for_vanishing(struct source *source) {
    const struct file *file = source->state;
    source->trouble.size = 0;
    if (source->follows && file->path && !file->fellows && file->is_caught_up &&
        steady_clock() - file->last_growth > DELETED_FILE_GRACE && access(file->path, F_OK) != 0)
        buffer_add_string(&source->trouble, errno == ENOENT ? "the file is gone" : strerror(errno));
}

static int take_rotated(struct file *file) {
    int descriptor = file->rotated.items[0];
    ARRAY_REMOVE(&file->rotated, 0, 1);
    return descriptor;
}

/* Before the read, so that no write slips between. While it is being rotated, it is polled. */
static bool asks_to_be_woken(struct file *file, const struct stat *own) {
    struct stat named;
    return file->path && !file->fellows && steady_clock() - file->last_growth > QUIET_SPAN &&
           file_notice_next_change(&file->changes, file->path) && stat(file->path, &named) == 0 &&
           named.st_ino == own->st_ino && named.st_dev == own->st_dev;
}

static enum source_status file_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error) {
    struct file *file = source->state;
    if ((!source->follows && !file->is_resumed) || (file->fellows && file->descriptor < 0))
        return SOURCE_ENDED;
    if (file->fellows && source->follows && file->is_caught_up && source_is_still(source) &&
        steady_clock() - file->looked_at < STILL_MEMBER_INTERVAL)
        return SOURCE_WAITING;
    file->looked_at = steady_clock();
    struct stat own = {0};
    if (file->descriptor >= 0)
        fstat(file->descriptor, &own);
    bool will_wake = asks_to_be_woken(file, &own);
    /* Looked for first: whatever was written before the switch is then sure to be read below. */
    bool is_superseded = has_successor(file, &own);
    enum source_status status =
        file->descriptor >= 0 ? read_growth(source, most, into, error) : SOURCE_WAITING;
    file->is_caught_up = status == SOURCE_WAITING;
    source->may_not_wake = will_wake && file->is_caught_up;
    source->wake_descriptor = source->may_not_wake ? file->changes : -1;
    check_for_vanishing(source);
    if (status != SOURCE_WAITING)
        return status;
    int successor = file->rotated.count > 0 ? take_rotated(file)
                    : is_superseded         ? open(file->path, O_RDONLY | O_CLOEXEC)
                                            : -1;
    bool is_abandoned = (file->path || file->fellows) && file->descriptor >= 0 &&
                        own.st_nlink == 0 &&
                        steady_clock() - file->last_growth > DELETED_FILE_GRACE;
    if (successor < 0 && !is_abandoned)
        return source->follows ? SOURCE_WAITING : SOURCE_ENDED;
    start_over(source, successor);
    return SOURCE_ROTATED;
}

/* If the file has been cut since it was last read, all that it has now is new. */
static void file_tell(const struct source *source, uint64_t unused, struct buffer *place) {
    const struct file *file = source->state;
    struct buffer found = {0};
    read_witness(file, &found);
    bool is_same = slice_equal(buffer_slice(&found), buffer_slice(&file->witness));
    bookmark_print(
        bookmark_at(file->descriptor, is_same ? file->offset - MIN(unused, file->offset) : 0),
        place);
    buffer_free(&found);
}

static void file_resume(struct source *source, struct slice place) {
    struct file *file = source->state;
    struct bookmark bookmark = bookmark_parse(place);
    uint64_t size = file->offset;
    const char *path = file->fellows ? source->name : file->path;
    struct buffer trouble = {0};
    bool is_found =
        path && place.size > 0 &&
        rotation_open_unread((struct rotation){path, file->descriptor, bookmark, file->fellows},
                             &file->rotated, &trouble);
    if (file->rotated.count > 0) {
        *ARRAY_PUSH(&file->rotated) = file->descriptor;
        file->descriptor = take_rotated(file);
    } else {
        is_found = bookmark_is_in(bookmark, file->descriptor);
    }
    if (!is_found && bookmark.offset > 0)
        buffer_add_string(&source->remark,
                          "the place that the store has is in no file now, so this one is read "
                          "from its top, and any later rows of the old one are missed");
    if (trouble.size > 0)
        buffer_add_item(&source->remark, "; ", buffer_string(&trouble));
    buffer_free(&trouble);
    file->offset = is_found ? bookmark.offset : 0;
    file->is_resumed = true;
    read_witness(file, &file->witness);
    source->rest_descriptor = file->descriptor;
    source->rest_start = MIN(source->rest_start, file->offset);
    source->rest_size = file->offset - source->rest_start;
    source->was_still &= file->offset == size;
}

bool source_has_place(const struct source *source, struct slice place, bool needs_inode) {
    struct bookmark bookmark = bookmark_parse(place);
    struct stat status;
    return source->kind->tell == file_tell && fstat(source->rest_descriptor, &status) == 0 &&
           (needs_inode ? status.st_ino == bookmark.inode
                        : (uint64_t)status.st_size >= bookmark.offset) &&
           bookmark_is_in(bookmark, source->rest_descriptor);
}

void file_source_make_member(struct source *source, const struct names *fellows) {
    ((struct file *)source->state)->fellows = fellows;
}

bool file_source_is_open(const struct source *source) {
    return ((const struct file *)source->state)->descriptor >= 0;
}

static void file_close(struct source *source) {
    struct file *file = source->state;
    start_over(source, -1);
    while (file->rotated.count > 0)
        close(take_rotated(file));
    ARRAY_FREE(&file->rotated);
    if (file->changes >= 0)
        close(file->changes);
    buffer_free(&file->witness);
    buffer_free(&file->scratch);
    free(file);
}

void file_source_adopt(struct source *source, const char *path, int descriptor,
                       const struct stat *status) {
    static const struct source_kind kind = {.scheme = "",
                                            .read = file_read,
                                            .tell = file_tell,
                                            .resume = file_resume,
                                            .close = file_close};
    struct file *file = NEW(struct file);
    *file = (struct file){.path = path,
                          .descriptor = descriptor,
                          .changes = -1,
                          .offset = (uint64_t)status->st_size,
                          .last_growth = steady_clock()};
    read_witness(file, &file->witness);
    source->kind = &kind;
    source->state = file;
    source->rest_descriptor = descriptor;
    source->rest_start = (uint64_t)CLAMP(lseek(descriptor, 0, SEEK_CUR), 0, status->st_size);
    source->rest_size = file->offset - source->rest_start;
    source->modified = status->st_mtime * SECOND;
    source->was_still = source_is_still(source);
}
