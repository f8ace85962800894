/* Sources, and what gets them in at their servers, in what feedtop check prints. */
#include "check.h"
#include "feedtop/source/source.h"

#include <stdio.h>
#include <unistd.h>

static void warn_of_secret(const char *printed) {
    fprintf(stderr,
            "feedtop: a secret is written out; it is printed as %s, to be set in the environment\n",
            printed);
}

const char *check_variable_for(const char *owner, const char *name, struct arena *arena) {
    struct buffer variable = {0};
    print_variable(&variable, slice_of(owner), slice_of(name));
    warn_of_secret(buffer_string(&variable));
    return buffer_finish(&variable, arena);
}

const char *check_hidden_address(struct word address, struct arena *arena) {
    struct buffer hidden = {0};
    address_print(&hidden, address);
    if (!slice_is(buffer_slice(&hidden), word_shown(address)))
        warn_of_secret(buffer_string(&hidden));
    return buffer_finish(&hidden, arena);
}

const char *check_absolute_source(struct word source, struct arena *arena) {
    const char *address = source.text, *shown = word_shown(source);
    bool is_path = access(address, F_OK) == 0 ||
                   (source_is_glob(address) && address[0] != '~' && !source_kind_of(address, NULL));
    return is_path && address[0] != '/' ? check_absolute_path(shown, arena) : shown;
}

bool check_is_secret(const char *key, const char *entry) {
    struct slice name = slice_of(entry ? entry : "");
    return slice_among(slice_of(key), "password headers") ||
           (slice_among(slice_of(key), "properties") && is_secret_name(name) &&
            !slice_ends_with(name, ".location"));
}

static void add_connection_key(struct buffer *out, const struct feed_settings *feed,
                               const struct connection_key *key, bool keeps_secrets,
                               struct arena *arena) {
    struct words values = connection_values(&feed->connection, key);
    struct word *shown = ARENA_NEW(arena, struct word, values.count);
    for (size_t i = 0; i < values.count; i++) {
        const char *entry = key->holds == KEY_OF_MAP ? values.items[i].text : NULL;
        shown[i] = values.items[i];
        if (!keeps_secrets && !shown[i].written && check_is_secret(key->name, entry))
            shown[i].written = check_variable_for(feed->name, entry ? entry : key->name, arena);
        else if (key->holds == KEY_OF_PATH)
            shown[i].written = check_absolute_source(shown[i], arena);
    }
    (key->holds == KEY_OF_MAP ? check_add_pairs : check_add_list)(
        out, key->name, (struct words){shown, values.count, values.count > 0});
}

void check_add_sources(struct buffer *out, const struct feed_settings *feed, bool keeps_secrets,
                       struct arena *arena) {
    struct word *sources = ARENA_NEW(arena, struct word, feed->sources.count);
    for (size_t i = 0; i < feed->sources.count; i++) {
        sources[i].text = check_absolute_source(feed->sources.items[i], arena);
        sources[i].text = keeps_secrets ? sources[i].text : check_hidden_address(sources[i], arena);
    }
    check_add_list(out, "source", (struct words){sources, feed->sources.count, true});
    if (feed->poll && source_takes_key(feed, "poll"))
        check_add_entry(out, "poll", duration_exact_label(feed->poll).text);
    TABLE_EACH (key, connection_keys)
        if (source_takes_key(feed, key->name))
            add_connection_key(out, feed, key, keeps_secrets, arena);
}
