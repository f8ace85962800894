/* The kinds of source that an address names, and the feed keys that are for them. */
#include "feedtop/source/source.h"

#ifndef WITH_libcurl
const struct source_kind source_http = {"http://", .missing_library = "libcurl"},
                         source_https = {"https://", .missing_library = "libcurl"};
#endif
#ifndef WITH_libmosquitto
const struct source_kind source_mqtt = {"mqtt://", .missing_library = "libmosquitto"},
                         source_mqtts = {"mqtts://", .missing_library = "libmosquitto"};
#endif
#ifndef WITH_rdkafka
const struct source_kind source_kafka = {"kafka://", .missing_library = "librdkafka"};
#endif

static const struct source_kind *const kinds[] = {&source_exec, &source_http,  &source_https,
                                                  &source_mqtt, &source_mqtts, &source_kafka,
                                                  &source_tcp,  &source_udp};

const struct source_kind *source_kind_of(const char *address,
                                         const struct feed_settings *settings) {
    if (settings && settings->poll && slice_starts_with(slice_of(address), source_exec.scheme))
        return &source_polled_exec;
    TABLE_EACH (kind, kinds)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes a global's address for null
        if (slice_starts_with(slice_of(address), (*kind)->scheme))
            return *kind;
    return NULL;
}

bool source_takes_key(const struct feed_settings *settings, const char *key) {
    ARRAY_EACH (address, &settings->sources) {
        const struct source_kind *kind = source_kind_of(address->text, settings);
        if (kind &&
            (kind->missing_library || (kind->keys && slice_among(slice_of(key), kind->keys))))
            return true;
    }
    return false;
}

bool source_check_keys(const struct feed_settings *settings, struct error *error) {
    /* One config serves both a broker and a file that stands in for it. */
    if (settings->has_replaced_source)
        return true;
    if (settings->poll && !source_takes_key(settings, "poll"))
        return error_at(error, settings->place, "only an http or exec source can be polled");
    TABLE_EACH (key, connection_keys)
        if (connection_values(&settings->connection, key).count > 0 &&
            !source_takes_key(settings, key->name))
            return error_at(error, settings->place, "no source of \"%s\" takes \"%s\"",
                            settings->name, key->name);
    return true;
}

bool source_keys_same(const struct feed_settings *a, const struct feed_settings *b) {
    return a->poll == b->poll && connection_same(&a->connection, &b->connection);
}
