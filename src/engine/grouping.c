/* Sources that come without a config: those with the same columns are one feed. */
#include "feedtop/base/address.h"
#include "feedtop/engine/engine.h"
#include "feedtop/intake/inputs.h"

#include <sys/stat.h>

/* The same for the same names in any order. 0 for a source that cannot be looked at beforehand. */
static bool fingerprint(const struct feed_settings *common, const struct word *source,
                        uint64_t *print, struct error *error) {
    struct stat status;
    *print = 0;
    if (stat(source->text, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct feed_settings alone = {.sources = {source, 1, true},
                                  .format = common->format,
                                  .pattern = common->pattern,

                                  .encoding = common->encoding,
                                  .delimiter = common->delimiter,
                                  .decimal = '.',
                                  .header = common->header,
                                  .columns = common->columns,
                                  .time.given = true,
                                  .key.given = true};
    struct inputs inputs;
    struct reader *reader = NULL;
    bool is_whole;
    bool is_read =
        inputs_open(&inputs, (struct source_plan){&alone}, error) &&
        inputs_infer(&inputs, &alone, true, &reader, &is_whole, error) != INFERENCE_FAILED;
    for (size_t i = 0; is_read && i < reader->schema.columns.count; i++)
        if (!reader->schema.columns.items[i].is_optional || reader->schema.is_open)
            *print += reader->schema.names.by_id.items[i].hash;
    reader_free(reader);
    inputs_close(&inputs);
    return is_read;
}

/* A topic's first level, a page's name, or else the host. Never a login or a query. */
static struct slice stem_of_address(struct address address) {
    struct slice path = slice_cut(&address.path, '?'), stem = {0};
    int port;
    bool is_web = slice_among(address.scheme, "http https");
    while (path.size > 0 && (is_web || stem.size == 0)) {
        struct slice level = slice_cut(&path, '/');
        if (level.size > 0 && !is_one_of(level.data[0], "+#$"))
            stem = is_web ? slice_cut(&level, '.') : level;
    }
    if (stem.size == 0 && !slice_among(address.scheme, "tcp udp"))
        address_read_host(address.hosts, &stem, &port);
    return stem.size > 0 ? stem : address.scheme;
}

/* The file's name without its folder and endings. */
static struct slice stem_of(const char *address) {
    struct slice command = slice_of(address);
    if (address_split(address).scheme.data)
        return stem_of_address(address_split(address));
    if (slice_take(&command, source_exec.scheme)) {
        command = slice_trim(command);
        command = slice_cut(&command, ' ');
        while (memchr(command.data, '/', command.size))
            slice_cut(&command, '/');
        return command;
    }
    const char *slash = strrchr(address, '/');
    struct slice name = slice_of(strcmp(address, "-") == 0 ? "stdin"
                                 : slash && slash[1]       ? slash + 1
                                                           : address);
    if (source_is_glob(address) && strpbrk(name.data, "*?[")) {
        name.size = strcspn(name.data, "*?[");
        while (name.size > 0 && is_one_of(name.data[name.size - 1], "-_. "))
            name.size--;
        if (name.size == 0)
            return slice_of("files");
    }
    if (slice_ends_with(name, ".gz"))
        name.size -= 3;
    for (size_t size = name.size; size > 1; size--)
        if (name.data[size - 1] == '.')
            return slice_first(name, size - 1);
    return name;
}

/* What the sources' names begin with, or the first one's name if that is little. */
static struct slice name_for(struct words sources) {
    struct slice first = stem_of(sources.items[0].text), shared = first;
    ARRAY_EACH (source, &sources)
        while (!slice_equal(slice_first(stem_of(source->text), shared.size), shared))
            shared.size--;
    while (shared.size > 0 && shared.size < first.size && !is_letter(shared.data[shared.size - 1]))
        shared.size--;
    return shared.size >= 3 ? shared : first;
}

static void name_feeds(struct settings *settings) {
    struct names taken = {0};
    ARRAY_EACH (feed, &settings->feeds) {
        struct slice stem = name_for(feed->sources);
        feed->name = slice_copy(&settings->arena, stem).data;
        for (int repeat = 2; names_find(&taken, text_of(slice_of(feed->name))) != NO_ID; repeat++)
            feed->name = arena_printf(&settings->arena, "%.*s_%d", SLICE_ARGS(stem), repeat);
        names_add(&taken, text_of(slice_of(feed->name)));
    }
    names_free(&taken);
}

bool engine_group_sources(struct settings *settings, const struct feed_settings *common,
                          struct error *error) {
    size_t count = common->sources.count;
    uint64_t *prints = ARENA_NEW(&settings->arena, uint64_t, count);
    bool *is_placed = ARENA_NEW(&settings->arena, bool, count);
    for (size_t i = 0; i < count && count > 1; i++)
        if (!fingerprint(common, &common->sources.items[i], &prints[i], error))
            return false;
    for (size_t first = 0; first < count; first++) {
        if (is_placed[first])
            continue;
        struct word *sources = ARENA_NEW(&settings->arena, struct word, count - first);
        struct feed_settings *feed = ARRAY_PUSH(&settings->feeds);
        *feed = *common;
        feed->sources = (struct words){sources, 0, true};
        for (size_t i = first; i < count; i++) {
            if (i == first || (prints[i] == prints[first] && prints[i] != 0)) {
                sources[feed->sources.count++] = common->sources.items[i];
                is_placed[i] = true;
            }
        }
    }
    name_feeds(settings);
    return true;
}
