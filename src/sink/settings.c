/* A sink's entry in the config. */
#include "sink.h"

#ifndef WITH_libcurl
const struct sink_kind sink_smtp = {"smtp", .missing_library = "libcurl"},
                       sink_webhook = {"webhook", .missing_library = "libcurl"},
                       sink_slack = {"slack", .missing_library = "libcurl"},
                       sink_alertmanager = {"alertmanager", .missing_library = "libcurl"};
#endif
#ifndef WITH_sqlite3
const struct sink_kind sink_sqlite = {"sqlite", .missing_library = "SQLite"};
#endif
#ifndef WITH_libmosquitto
const struct sink_kind sink_mqtt = {"mqtt", .missing_library = "libmosquitto"};
#endif
#ifndef WITH_rdkafka
const struct sink_kind sink_kafka = {"kafka", .missing_library = "librdkafka"};
#endif

static const struct sink_kind *const kinds[] = {&sink_file,    &sink_sqlite, &sink_smtp,
                                                &sink_webhook, &sink_slack,  &sink_alertmanager,
                                                &sink_exec,    &sink_mqtt,   &sink_kafka};

#define SINK(field) offsetof(struct sink_settings, field)
/* clang-format off */
static const struct option rows[] = {
    {"file", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "appends to this file: CSV if it ends in .csv, else JSON Lines"},
    {"sqlite", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "inserts into this database file"},
    {"smtp", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "mails through this smtp:// or smtps:// server"},
    {"webhook", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "posts JSON to this address"},
    {"slack", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "posts a line to this Slack webhook"},
    {"alertmanager", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "sends alerts to this Alertmanager"},
    {"mqtt", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "publishes to mqtt://HOST/TOPIC, where the topic is a template"},
    {"kafka", OPTION_SCALAR, SINK(target), option_read_word, NULL,
     "produces to kafka://BROKERS/TOPIC"},
    {"exec", OPTION_LIST, SINK(command), option_read_words, NULL,
     "runs [PROGRAM, ARGUMENT...] with no shell; arguments are templates"},
    {"line", OPTION_SCALAR, SINK(line), option_read_word, NULL,
     "of a file: a template for each line"},
    {"table", OPTION_SCALAR, SINK(table), option_read_word, NULL,
     "of a database: the table's name"},
    {"from", OPTION_SCALAR, SINK(from), option_read_word, NULL,
     "of a mail: its sender"},
    {"to", OPTION_LIST, SINK(to), option_read_words, NULL,
     "of a mail: its recipients"},
    {"subject", OPTION_SCALAR, SINK(subject), option_read_word, NULL,
     "of a mail: a template"},
    {"body", OPTION_SCALAR, SINK(body), option_read_word, NULL,
     "of a mail or a message: a template"},
    {"user", OPTION_SCALAR, SINK(connection.user), option_read_word, NULL,
     "the login's name"},
    {"password", OPTION_SCALAR, SINK(connection.password), option_read_word, NULL,
     "the login's password, best written as ${VAR}"},
    {"headers", OPTION_MAP, SINK(connection.headers), option_read_pairs, NULL,
     "HTTP headers, by name"},
    {"ca", OPTION_SCALAR, SINK(connection.ca), option_read_word, NULL,
     "the certificates that the server's is verified against"},
    {"cert", OPTION_SCALAR, SINK(connection.cert), option_read_word, NULL,
     "a client certificate, as a PEM file"},
    {"cert_key", OPTION_SCALAR, SINK(connection.cert_key), option_read_word, NULL,
     "the key of cert, as a PEM file"},
    {"client_id", OPTION_SCALAR, SINK(connection.client_id), option_read_word, NULL,
     "the client's name at an MQTT or Kafka broker"},
    {"properties", OPTION_MAP, SINK(connection.properties), option_read_pairs, NULL,
     "for librdkafka, by name"},
    {"retain", OPTION_SCALAR, SINK(retains), option_read_bool, NULL,
     "true has the MQTT broker keep the last message"},
    {"states", OPTION_LIST, SINK(states), option_read_words, NULL,
     "the changes to send (default both)", 0, "firing resolved"},
    {"latest", OPTION_SCALAR, SINK(latest), option_read_duration, NULL,
     "sends only each key's newest, at most this often"},
};
/* clang-format on */

const struct option_table sink_options = {rows, COUNT_OF(rows)};
static const char common_keys[] = "states latest";

const char *sink_keys_of_kind(const char *name, struct arena *arena) {
    TABLE_EACH (kind, kinds)
        if (strcmp(name, (*kind)->name) == 0 && !(*kind)->missing_library)
            return arena_printf(arena, "%s %s %s", name, common_keys, (*kind)->keys);
    return NULL;
}

static bool find_kind(struct sink_settings *settings, const struct node *map, struct error *error) {
    for (const struct node *entry = map->first_child; entry && !settings->kind; entry = entry->next)
        TABLE_EACH (kind, kinds)
            if (strcmp(entry->key, (*kind)->name) == 0)
                settings->kind = *kind;
    const struct sink_kind *kind = settings->kind;
    if (!kind)
        return error_at(error, settings->place,
                        "sink \"%s\" needs one of file, sqlite, smtp, webhook, slack, "
                        "alertmanager, mqtt, kafka and exec",
                        settings->name);
    if (kind->missing_library)
        return error_at(error, settings->place, "this feedtop was built without %s, which %s needs",
                        kind->missing_library, kind->name);
    for (const struct node *entry = map->first_child; entry; entry = entry->next) {
        struct slice key = slice_of(entry->key);
        if (!slice_is(key, kind->name) && !slice_among(key, common_keys) &&
            !slice_among(key, kind->keys))
            return error_at(error, entry->key_place, "%s takes no \"%s\"", kind->name, entry->key);
    }
    return true;
}

static void resolve_path(struct word *path, const char *folder, struct arena *arena) {
    if (path->text && path->text[0] != '/')
        path->text = arena_printf(arena, "%s%s", folder, path->text);
}

struct word sink_topic(const struct sink_settings *settings) {
    const char *topic =
        settings->kind == &sink_mqtt ? address_split(settings->target.text).path.data : NULL;
    return (struct word){topic, .place = settings->target.place};
}

bool sink_check_templates(const struct sink_settings *settings, struct scope scope,
                          struct error *error) {
    struct word topic = sink_topic(settings);
    const struct word *templates[] = {&topic, &settings->line, &settings->subject, &settings->body};
    TABLE_EACH (template, templates)
        if ((*template)->text && !template_check(**template, scope, error))
            return false;
    for (size_t i = 1; i < settings->command.count; i++)
        if (!template_check(settings->command.items[i], scope, error))
            return false;
    return true;
}

bool sink_settings_read(struct sink_settings *settings, struct sink_entry entry,
                        struct arena *arena, struct error *error) {
    static const char *const states[] = {"firing", "resolved", NULL};
    *settings = (struct sink_settings){
        .name = entry.node->key, .folder = entry.folder, .place = entry.node->key_place};
    if (!options_apply(entry.node, &sink_options, settings, arena, error) ||
        !find_kind(settings, entry.node, error))
        return false;
    int index;
    ARRAY_EACH (state, &settings->states)
        if (!word_choose(*state, "a state", states, &index, error))
            return false;
    resolve_path(&settings->connection.ca, entry.folder, arena);
    resolve_path(&settings->connection.cert, entry.folder, arena);
    resolve_path(&settings->connection.cert_key, entry.folder, arena);
    if (settings->kind->is_local)
        resolve_path(&settings->target, entry.folder, arena);
    return sink_check_templates(settings, (struct scope){0}, error) &&
           (!settings->kind->check || settings->kind->check(settings, error));
}
