#include "feedtop/base/address.h"
#include "feedtop/base/file.h"
#include "kinds.h"

#include <errno.h>

void source_prepare(struct source *source, const char *name, bool follows) {
    *source = (struct source){.name = name,
                              .follows = follows,
                              .wake_descriptor = -1,
                              .rest_descriptor = -1,
                              .newest = TIME_NONE,
                              .modified = TIME_NONE};
}

bool source_open(struct source *source, const struct source_kind *kind, struct word address,
                 struct source_plan plan, struct error *error) {
    source_prepare(source, word_shown(address), plan.follows);
    source->plan = plan;
    source->address = address;
    if (slice_ends_with(slice_of(kind->scheme), "://")) {
        address_print(&source->shown, address);
        source->name = buffer_string(&source->shown);
    }
    if (kind->missing_library)
        return error_at(error, address.place, "this feedtop was built without %s, which %s needs",
                        kind->missing_library, kind->scheme);
    source->kind = kind;
    source->folder = address.value;
    if (kind->open(source, address.text + strlen(kind->scheme), error))
        return true;
    source->kind = NULL;
    return false;
}

enum source_status source_read_rest(const struct source *source, uint64_t offset, size_t most,
                                    struct buffer *into, struct error *error) {
    if (source->rest_descriptor < 0 || offset >= source->rest_size)
        return SOURCE_ENDED;
    size_t before = into->size;
    if (!file_read_at(source->rest_descriptor, source->rest_start + offset,
                      (size_t)MIN(most, source->rest_size - offset), into)) {
        error_set(error, "%s: %s", source->name, strerror(errno));
        return SOURCE_FAILED;
    }
    return into->size > before ? SOURCE_BYTES : SOURCE_ENDED;
}

bool source_is_still(const struct source *source) {
    return source->modified != TIME_NONE && wall_clock() - source->modified > MINUTE;
}

void source_close(struct source *source) {
    if (source->kind)
        source->kind->close(source);
    buffer_free(&source->remark);
    buffer_free(&source->fault);
    buffer_free(&source->shown);
    buffer_free(&source->trouble);
    source->kind = NULL;
}
