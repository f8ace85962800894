#include "config_file.h"

#include "check.h"
#include "feedtop/base/file.h"
#include "feedtop/source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_whole(const char *path, struct buffer *text, struct stat *status) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    bool is_read = descriptor >= 0 && fstat(descriptor, status) == 0 &&
                   file_read_at(descriptor, 0, (size_t)status->st_size, text);
    if (descriptor >= 0)
        close(descriptor);
    return is_read;
}

bool config_file_has(const char *path, struct slice text) {
    struct buffer found = {0};
    struct stat status;
    bool is_same = text.data && stat(path, &status) == 0 && (size_t)status.st_size == text.size &&
                   read_whole(path, &found, &status) && slice_equal(buffer_slice(&found), text);
    buffer_free(&found);
    return is_same;
}

const char *config_file_back_up(const char *path, struct arena *arena, struct error *error) {
    struct buffer text = {0};
    struct stat status;
    const char *copy = path;
    int descriptor = -1;
    bool may_try = read_whole(path, &text, &status);
    for (int number = 1; may_try; number++) {
        copy = arena_printf(arena, "%s.~%d~", path, number);
        descriptor = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        may_try = descriptor < 0 && errno == EEXIST;
    }
    bool is_copied =
        (descriptor >= 0 && file_write_all(descriptor, buffer_slice(&text)) &&
         fsync(descriptor) == 0) ||
        error_set(error, "cannot keep a copy of what is there: %s: %s", copy, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    buffer_free(&text);
    return is_copied ? copy : NULL;
}

/* A source, a sink or a database may have a password written out. */
static bool may_have_secrets(const struct settings *settings) {
    bool may_have = settings->sinks.count + settings->tables.count > 0;
    ARRAY_EACH (alert, &settings->alerts)
        may_have |= alert->inspect.source.text != NULL;
    ARRAY_EACH (feed, &settings->feeds)
        may_have |= source_takes_key(feed, "password");
    return may_have;
}

static bool lacks(struct slice text, const char *part) {
    return !memmem(text.data, text.size, part, strlen(part));
}

/* Those are from the command line. */
static bool has_new_secrets(const struct settings *settings, struct slice former) {
    bool has_new = false;
    struct buffer hidden = {0};
    ARRAY_EACH (feed, &settings->feeds) {
        ARRAY_EACH (source, &feed->sources) {
            hidden.size = 0;
            address_print(&hidden, *source);
            has_new |= !slice_is(buffer_slice(&hidden), word_shown(*source)) &&
                       lacks(former, word_shown(*source));
        }
        ARRAY_EACH (property, &feed->connection.properties)
            has_new |= check_is_secret("properties", property->text) &&
                       lacks(former, word_shown(word_value(*property)));
    }
    buffer_free(&hidden);
    return has_new;
}

bool config_file_write(const char *path, struct slice text, const struct settings *settings,
                       struct slice former, struct error *error) {
    struct stat status;
    bool is_exposed =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 077) &&
        (former.data ? has_new_secrets(settings, former) : may_have_secrets(settings));
    if (is_exposed && chmod(path, status.st_mode & 0700) != 0)
        return error_set(error, "others could read a password in %s: %s", path, strerror(errno));
    mode_t mask = umask(077);
    umask(may_have_secrets(settings) ? mask | 077 : mask);
    bool is_saved = file_save(path, text, error);
    umask(mask);
    return is_saved;
}
