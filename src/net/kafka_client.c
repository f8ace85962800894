#include "kafka_client.h"

#include "feedtop/base/library.h"

#define TOPIC_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct kafka_functions rdkafka;

const char *kafka_group(const struct connection_settings *settings) {
    const struct word *property = words_find(settings->properties, "group.id");
    return settings->group.text ? settings->group.text : property ? property->value : NULL;
}

static bool set_property(rd_kafka_conf_t *conf, struct word property, struct error *error) {
    char fault[512];
    return !property.value ||
           rdkafka.conf_set(conf, property.text, property.value, fault, sizeof fault) ==
               RD_KAFKA_CONF_OK ||
           error_at(error, property.place, "%s", fault);
}

static bool set_given(rd_kafka_conf_t *conf, struct words properties, struct error *error) {
    ARRAY_EACH (property, &properties)
        if (!set_property(conf, *property, error))
            return false;
    return true;
}

static bool set_own(rd_kafka_conf_t *conf, const struct kafka_property *properties,
                    struct error *error) {
    for (; properties->name; properties++)
        if (!set_property(conf, (struct word){properties->name, properties->value}, error))
            return false;
    return true;
}

bool kafka_check(struct word address, const struct connection_settings *settings,
                 struct error *error) {
    static struct library library = {LIBRARY_FILE("librdkafka", 1), "rd_kafka_",
                                     KAFKA_FUNCTIONS(LIBRARY_FUNCTION_NAME), &rdkafka};
    struct address parts = address_split(address.text);
    bool is_valid = slice_is(parts.scheme, "kafka") && parts.hosts.size > 0 &&
                    parts.path.size > 0 &&
                    strspn(parts.path.data, TOPIC_CHARACTERS) == parts.path.size;
    for (struct slice host; is_valid && parts.hosts.size > 0;)
        is_valid =
            address_read_host(slice_cut(&parts.hosts, ','), &host, &(int){0}) && host.size > 0;
    if (!is_valid)
        return error_at(error, address.place,
                        "expected an address such as kafka://host:9092,other:9092/topic");
    if (!connection_check(settings, error) || !library_load(&library, address.place, error))
        return false;
    rd_kafka_conf_t *conf = rdkafka.conf_new();
    is_valid = set_given(conf, settings->properties, error);
    rdkafka.conf_destroy(conf);
    return is_valid;
}

/* A reason reads "host:9092/1: what went wrong (after 3ms in state CONNECT)". */
static void hear_error(rd_kafka_t *handle, int code, const char *reason, void *opaque) {
    struct kafka_client *client = opaque;
    client->is_cut_off |= code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && client->complaint.size > 0)
        return;
    const char *start = strstr(reason, ": "), *end = strstr(reason, " (after ");
    start = start && (!end || start < end) ? start + strlen(": ") : reason;
    const char *refusal = strstr(start, " failed: ");
    /* With several brokers the cause would otherwise seem to change at each attempt. */
    if (slice_starts_with(slice_of(start), "Connect to ") && refusal && refusal < end)
        start = refusal + strlen(" failed: ");
    client->complaint.size = 0;
    buffer_add(&client->complaint, end ? slice_between(start, end) : slice_of(start));
    if (end && strstr(end, "SSL_HANDSHAKE") && !strstr(buffer_string(&client->complaint), "SSL"))
        buffer_add_string(&client->complaint, " in the SSL handshake; does that port speak TLS?");
}

static bool configure(rd_kafka_conf_t *conf, const char *brokers,
                      const struct connection_settings *own, struct kafka_role role,
                      struct error *error) {
    const char *user = own->user.text, *authorities = getenv("SSL_CERT_FILE");
    const struct kafka_property common[] = {
        {"bootstrap.servers", brokers},
        {"client.id", own->client_id.text ? own->client_id.text : "feedtop"},
        {"security.protocol", user                             ? "sasl_ssl"
                              : own->ca.text || own->cert.text ? "ssl"
                                                               : NULL},
        {"sasl.mechanisms", user ? "PLAIN" : NULL},
        {"sasl.username", user},
        {"sasl.password", own->password.text},
        {"ssl.endpoint.identification.algorithm", "https"},
        {"ssl.ca.location", own->ca.text                  ? own->ca.text
                            : authorities && *authorities ? authorities
                                                          : NULL},
        {"ssl.certificate.location", own->cert.text},
        {"ssl.key.location", own->cert_key.text ? own->cert_key.text : own->cert.text},
        {"socket.keepalive.enable", "true"},
        {"reconnect.backoff.max.ms", "5000"},
        {0}};
    return set_own(conf, common, error) && set_own(conf, role.defaults, error) &&
           set_given(conf, own->properties, error) && set_own(conf, role.musts, error);
}

bool kafka_client_open(struct kafka_client *client, struct word address,
                       const struct connection_settings *settings, struct kafka_role role,
                       struct error *error) {
    if (!kafka_check(address, settings, error))
        return false;
    struct address parts = address_split(address.text);
    struct connection_settings own = connection_for(settings, parts, &client->arena);
    client->topic_name = slice_copy(&client->arena, parts.path).data;
    rd_kafka_conf_t *conf = rdkafka.conf_new();
    rdkafka.conf_set_opaque(conf, client);
    rdkafka.conf_set_log_cb(conf, NULL); /* it would write over the screen */
    rdkafka.conf_set_error_cb(conf, hear_error);
    role.prepare(conf);
    char fault[512];
    if (configure(conf, slice_copy(&client->arena, parts.hosts).data, &own, role, error) &&
        !(client->handle = rdkafka.new(role.type, conf, fault, sizeof fault)))
        error_at(error, address.place, "%s", fault);
    if (!client->handle) {
        rdkafka.conf_destroy(conf);
        return false;
    }
    client->topic = rdkafka.topic_new(client->handle, client->topic_name, NULL);
    return client->topic ||
           error_at(error, address.place, "%s", rdkafka.err2str(rdkafka.last_error()));
}

bool kafka_client_blame(struct kafka_client *client, rd_kafka_resp_err_t code,
                        struct error *error) {
    bool is_local = code < RD_KAFKA_RESP_ERR__END;
    if (client->complaint.size == 0 &&
        (code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__TIMED_OUT))
        return error_set(error, "no broker answers");
    return error_set(error, "%s",
                     is_local && client->complaint.size > 0 ? buffer_string(&client->complaint)
                                                            : rdkafka.err2str(code));
}

void kafka_client_close(struct kafka_client *client) {
    if (client->topic)
        rdkafka.topic_destroy(client->topic);
    if (client->handle)
        rdkafka.destroy(client->handle);
    buffer_free(&client->complaint);
    arena_free(&client->arena);
}
