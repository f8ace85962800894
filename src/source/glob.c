/*
 * A pattern of paths. It has no bytes itself, and opens a source for each file that matches. Those
 * are followed by descriptor, so a file that is renamed within the pattern is not read again.
 */
#include "feedtop/base/names.h"
#include "kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#define SEARCH_INTERVAL (500 * MILLISECOND)

struct search {
    const char *pattern;
    ARRAY(char *) found; /* still to be looked at, the first last */
    struct names paths;  /* of every file that was opened */
    struct names unreadable;
    struct names identities; /* of the files that are open, which is why no other can have them */
    ARRAY(const struct source *) members; /* by identity */
    bool is_first;
    timestamp due_at;
};

bool source_is_glob(const char *address) {
    return strpbrk(address, "*?[") && access(address, F_OK) != 0;
}

static int compare_backwards(const void *a, const void *b) {
    return slice_compare_natural(slice_of(*(char *const *)b), slice_of(*(char *const *)a));
}

static void search_now(struct search *search) {
    glob_t matches = {0};
    timestamp start = steady_clock();
    glob(search->pattern, GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        *ARRAY_PUSH(&search->found) = slice_duplicate(slice_of(matches.gl_pathv[i]));
    globfree(&matches);
    ARRAY_SORT(&search->found, compare_backwards);
    for (uint32_t id = 0; id < search->members.count; id++) {
        if (search->members.items[id] && !file_source_is_open(search->members.items[id])) {
            search->members.items[id] = NULL;
            names_remove(&search->identities, id);
        }
    }
    search->due_at = start + MAX(SEARCH_INTERVAL, 100 * (steady_clock() - start));
}

static bool glob_open(struct source *source, const char *pattern, struct error *error) {
    struct search search = {.pattern = pattern, .is_first = true};
    search_now(&search);
    if (search.found.count == 0 && !source->follows)
        return error_set(error, "no file matches %s", source->name);
    if (search.found.count == 0)
        buffer_add_string(&source->remark, "no file matches yet");
    source->state = memcpy(NEW(struct search), &search, sizeof search);
    return true;
}

/* app.log.1, app.log-20240501 and day.csv.gz hold rows that were read under the shorter name. */
static bool is_rotated_copy(const struct search *search, const char *path) {
    const char *slash = strrchr(path, '/'), *dot = strchr(slash ? slash : path, '.');
    for (const char *end = dot; end; end = strpbrk(end + 1, ".-")) {
        bool is_ending = end > dot || strcmp(end, ".gz") == 0 || strcmp(end, ".1") == 0;
        if (is_ending && names_find(&search->paths, text_of(slice_between(path, end))) != NO_ID)
            return true;
    }
    return false;
}

static enum source_status open_member(struct source *source, const char *path,
                                      struct source *member, struct error *error) {
    struct search *search = source->state;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return SOURCE_WAITING;
    uint64_t numbers[] = {(uint64_t)status.st_dev, status.st_ino};
    struct text identity = text_of((struct slice){(const char *)numbers, sizeof numbers}),
                name = text_of(slice_of(path));
    if (names_find(&search->identities, identity) != NO_ID ||
        (!search->is_first && is_rotated_copy(search, path)))
        return SOURCE_WAITING;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, "%s: %s", path, strerror(errno));
        if (names_find(&search->unreadable, name) == NO_ID)
            buffer_add_item(&source->remark, "; ", error->message);
        names_add(&search->unreadable, name);
        return search->is_first ? SOURCE_FAILED : SOURCE_WAITING;
    }
    source_prepare(member, names_get(&search->paths, names_add(&search->paths, name)).data,
                   source->follows);
    if (!search->is_first)
        status.st_size = 0; /* all of a new file is live */
    file_source_adopt(member, NULL, descriptor, &status);
    file_source_make_member(member, &search->paths);
    uint32_t id = names_add(&search->identities, identity);
    ARRAY_RESIZE(&search->members, search->identities.by_id.count);
    search->members.items[id] = member;
    return SOURCE_BYTES;
}

static enum source_status glob_spawn(struct source *source, struct source *member,
                                     struct error *error) {
    struct search *search = source->state;
    if (search->found.count == 0 && !search->is_first && source->follows &&
        steady_clock() >= search->due_at)
        search_now(search);
    enum source_status status = SOURCE_WAITING;
    while (status == SOURCE_WAITING && search->found.count > 0) {
        char *path = search->found.items[--search->found.count];
        status = open_member(source, path, member, error);
        free(path);
    }
    search->is_first &= status != SOURCE_WAITING;
    if (status != SOURCE_WAITING || source->follows || search->members.count > 0)
        return status;
    error_set(error, "no file matches %s", source->name);
    return SOURCE_FAILED;
}

static enum source_status glob_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error) {
    return source->follows ? SOURCE_WAITING : SOURCE_ENDED;
}

static void glob_close(struct source *source) {
    struct search *search = source->state;
    ARRAY_EACH (path, &search->found)
        free(*path);
    ARRAY_FREE(&search->found);
    ARRAY_FREE(&search->members);
    names_free(&search->paths);
    names_free(&search->unreadable);
    names_free(&search->identities);
    free(search);
}

const struct source_kind source_glob = {
    .scheme = "",
    .open = glob_open,
    .read = glob_read,
    .spawn = glob_spawn,
    .close = glob_close,
};
