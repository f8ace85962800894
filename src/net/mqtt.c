#include "feedtop/net/mqtt.h"

#include "feedtop/base/errand.h"
#include "feedtop/base/library.h"

#include <mosquitto.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>

enum { PLAIN_PORT = 1883, TLS_PORT = 8883, QOS = 1, MESSAGES_AT_ONCE = 256, REFUSED = 0x80 };
#define ANSWER_PATIENCE (10 * SECOND)
#define TIME_TO_CLOSE (300 * MILLISECOND)
#define TIME_BETWEEN_CHECKS (50 * MILLISECOND)

/* clang-format off */
#define MOSQUITTO_FUNCTIONS(X) \
    X(lib_init) X(new) X(reinitialise) X(destroy) X(username_pw_set) X(tls_set) X(int_option) \
    X(connect_callback_set) X(subscribe_callback_set) X(publish_callback_set) X(message_callback_set) \
    X(log_callback_set) X(connect) X(disconnect) X(subscribe) X(publish) X(socket) \
    X(want_write) X(loop_read) X(loop_write) X(loop_misc) X(topic_matches_sub) \
    X(strerror) X(connack_string) X(sub_topic_check) X(validate_utf8)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(mosquitto_##name) *name; // NOLINT(bugprone-macro-parentheses)
    MOSQUITTO_FUNCTIONS(DECLARE)
} mosquitto;

struct mqtt_client {
    struct mosquitto *handle;
    struct connection_settings settings;
    const char *host;
    int port;
    bool uses_tls;
    struct mqtt_receiver receiver;
    const atomic_bool *is_cancelled;

    bool is_connected;
    size_t unanswered;  /* requests */
    uint64_t received;  /* packets of the kinds that may come in floods */
    bool may_have_more; /* in TLS's buffer, where poll does not look */
    struct buffer refusal;
    struct arena arena;
};

static void begin(void) {
    mosquitto.lib_init();
}

bool mqtt_check(struct word address, const struct connection_settings *settings,
                struct error *error) {
    static struct library library = {LIBRARY_FILE("libmosquitto", 1), "mosquitto_",
                                     MOSQUITTO_FUNCTIONS(LIBRARY_FUNCTION_NAME), &mosquitto, begin};
    struct address parts = address_split(address.text);
    struct slice host;
    if (!slice_among(parts.scheme, "mqtt mqtts") ||
        !address_read_host(parts.hosts, &host, &(int){0}) || host.size == 0)
        return error_at(error, address.place, "expected an address such as mqtt://host:1883/topic");
    if (slice_among(parts.scheme, "mqtt") && (settings->ca.text || settings->cert.text))
        return error_at(error, address.place, "certificates are for TLS; write mqtts://");
    if ((settings->password.text || parts.password.data) && !settings->user.text &&
        !parts.user.size)
        return error_at(error, address.place, "a password needs a user");
    return connection_check(settings, error) && library_load(&library, address.place, error);
}

bool mqtt_is_filter(const char *text) {
    return mosquitto.sub_topic_check(text) == MOSQ_ERR_SUCCESS &&
           mosquitto.validate_utf8(text, (int)strlen(text)) == MOSQ_ERR_SUCCESS;
}

bool mqtt_matches(const char *filter, const char *topic) {
    bool matches = false;
    return mosquitto.topic_matches_sub(filter, topic, &matches) == MOSQ_ERR_SUCCESS && matches;
}

static void on_connect(struct mosquitto *handle, void *context, int code) {
    struct mqtt_client *client = context;
    client->unanswered = 0;
    if (code == 0)
        return;
    struct slice reason = slice_of(mosquitto.connack_string(code));
    slice_take(&reason, "Connection Refused: ");
    reason.size -= slice_ends_with(reason, ".");
    buffer_printf(&client->refusal, "the broker refused the login: %.*s", SLICE_ARGS(reason));
}

static void on_subscribe(struct mosquitto *handle, void *context, int id, int count,
                         const int *granted) {
    struct mqtt_client *client = context;
    client->unanswered = 0;
    if (count < 1 || granted[0] >= REFUSED)
        buffer_add_string(&client->refusal, "the broker refused the subscription");
}

static void on_publish(struct mosquitto *handle, void *context, int id) {
    struct mqtt_client *client = context;
    client->unanswered -= client->unanswered > 0;
    client->received++;
}

static void on_message(struct mosquitto *handle, void *context,
                       const struct mosquitto_message *message) {
    struct mqtt_client *client = context;
    client->received++;
    if (client->receiver.take)
        client->receiver.take(client->receiver.context,
                              (struct mqtt_message){slice_of(message->topic),
                                                    {message->payload ? message->payload : "",
                                                     (size_t)message->payloadlen},
                                                    message->retain});
}

/* Only the log says why TLS failed. */
static void on_log(struct mosquitto *handle, void *context, int level, const char *text) {
    struct mqtt_client *client = context;
    const char *colon = strrchr(text, ':');
    if (level == MOSQ_LOG_ERR && client->refusal.size == 0)
        buffer_printf(&client->refusal, "TLS failed: %.*s",
                      SLICE_ARGS(slice_trim(slice_of(colon ? colon + 1 : text))));
}

/* The library makes the whole process ignore SIGPIPE, which is how a closed output ends a run. */
static struct mosquitto *new_handle(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct sigaction before;
    pthread_mutex_lock(&lock);
    sigaction(SIGPIPE, NULL, &before);
    struct mosquitto *handle = mosquitto.new(NULL, true, NULL);
    sigaction(SIGPIPE, &before, NULL);
    pthread_mutex_unlock(&lock);
    return handle;
}

struct mqtt_client *mqtt_client_new(struct word address, const struct connection_settings *settings,
                                    struct mqtt_receiver receiver) {
    struct mqtt_client *client = NEW(struct mqtt_client);
    struct address parts = address_split(address.text);
    struct slice host;
    *client = (struct mqtt_client){new_handle(), .uses_tls = slice_among(parts.scheme, "mqtts"),
                                   .receiver = receiver};
    client->settings = connection_for(settings, parts, &client->arena);
    client->port = client->uses_tls ? TLS_PORT : PLAIN_PORT;
    address_read_host(parts.hosts, &host, &client->port);
    client->host = slice_copy(&client->arena, host).data;
    return client;
}

void mqtt_cancel_on(struct mqtt_client *client, const atomic_bool *is_cancelled) {
    client->is_cancelled = is_cancelled;
}

static bool succeeds(struct mqtt_client *client, int code, struct error *error) {
    if (code == MOSQ_ERR_SUCCESS && client->refusal.size == 0)
        return true;
    client->is_connected = false;
    return error_set(error, "%s",
                     client->refusal.size > 0 ? buffer_string(&client->refusal)
                     : code == MOSQ_ERR_EAI   ? "the host's name is not known"
                     : code == MOSQ_ERR_CONN_LOST || code == MOSQ_ERR_NO_CONN
                         ? "the connection was lost"
                         : mosquitto.strerror(code));
}

bool mqtt_flush(struct mqtt_client *client, struct error *error) {
    timestamp deadline = steady_clock() + ANSWER_PATIENCE;
    while (client->unanswered > 0) {
        size_t before = client->unanswered;
        if (!mqtt_serve(client, TIME_BETWEEN_CHECKS, error))
            return false;
        deadline = client->unanswered < before ? steady_clock() + ANSWER_PATIENCE : deadline;
        if (client->unanswered > 0 &&
            (steady_clock() > deadline || atomic_load(client->is_cancelled)))
            return client->is_connected = error_set(error, "the broker does not answer");
    }
    return true;
}

static int set_up_tls(const struct mqtt_client *client) {
    const struct connection_settings *own = &client->settings;
    const char *key = own->cert_key.text ? own->cert_key.text : own->cert.text;
    /* The library takes a client's certificate only beside a file or a folder of authorities. */
    if (!own->ca.text)
        mosquitto.int_option(client->handle, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    return mosquitto.tls_set(client->handle, own->ca.text, own->ca.text ? NULL : "/etc/ssl/certs",
                             own->cert.text, key, NULL);
}

bool mqtt_connect(struct mqtt_client *client, timestamp keep_alive, struct error *error) {
    const struct connection_settings *own = &client->settings;
    struct mosquitto *handle = client->handle;
    client->refusal.size = 0;
    client->unanswered = 1;
    int code = mosquitto.reinitialise(handle, own->client_id.text, !own->client_id.text, client);
    if (!succeeds(client, code, error))
        return false;
    mosquitto.connect_callback_set(handle, on_connect);
    mosquitto.subscribe_callback_set(handle, on_subscribe);
    mosquitto.publish_callback_set(handle, on_publish);
    mosquitto.message_callback_set(handle, on_message);
    mosquitto.log_callback_set(handle, on_log);
    mosquitto.int_option(handle, MOSQ_OPT_TCP_NODELAY, 1);
    code = mosquitto.username_pw_set(handle, own->user.text, own->password.text);
    code = !code && client->uses_tls ? set_up_tls(client) : code;
    code = code ? code
                : mosquitto.connect(handle, client->host, client->port, (int)(keep_alive / SECOND));
    client->is_connected = true;
    bool is_connected = succeeds(client, code, error) && mqtt_flush(client, error);
    mosquitto.log_callback_set(handle, NULL); /* it would be given a line for each message */
    return is_connected;
}

bool mqtt_subscribe(struct mqtt_client *client, const char *filter, struct error *error) {
    client->unanswered = 1;
    return succeeds(client, mosquitto.subscribe(client->handle, NULL, filter, QOS), error) &&
           mqtt_flush(client, error);
}

/* The library's own loop uses select, and so fails once a process has 1,024 descriptors. */
bool mqtt_serve(struct mqtt_client *client, timestamp patience, struct error *error) {
    struct mosquitto *handle = client->handle;
    if (!client->is_connected || mosquitto.socket(handle) < 0)
        return succeeds(client, MOSQ_ERR_NO_CONN, error);
    struct pollfd polled = {mosquitto.socket(handle),
                            mosquitto.want_write(handle) ? POLLIN | POLLOUT : POLLIN};
    poll(&polled, 1, client->may_have_more ? 0 : (int)(patience / MILLISECOND));
    uint64_t before = client->received;
    int code = mosquitto.loop_read(handle, 1);
    for (uint64_t reads = 1;
         !code && client->received >= before + reads && reads < MESSAGES_AT_ONCE; reads++)
        code = mosquitto.loop_read(handle, 1);
    client->may_have_more = client->received > before;
    code = code || !(polled.revents & POLLOUT) ? code : mosquitto.loop_write(handle, 1);
    code = code ? code : mosquitto.loop_misc(handle);
    return succeeds(client, code, error);
}

enum net_outcome mqtt_publish(struct mqtt_client *client, struct mqtt_message message,
                              struct error *error) {
    int code =
        mosquitto.publish(client->handle, NULL, message.topic.data, (int)message.payload.size,
                          message.payload.data, QOS, message.is_retained);
    if (code == MOSQ_ERR_INVAL || code == MOSQ_ERR_MALFORMED_UTF8 ||
        code == MOSQ_ERR_PAYLOAD_SIZE) {
        error_set(error, "MQTT does not allow the topic \"%.200s\", or a message so long",
                  message.topic.data);
        return NET_REFUSED;
    }
    client->unanswered++;
    return succeeds(client, code, error) ? NET_DONE : NET_FAILED;
}

static void say_goodbye(void *context) {
    struct mqtt_client *client = context;
    if (client->is_connected)
        mosquitto.disconnect(client->handle);
    mosquitto.destroy(client->handle);
    buffer_free(&client->refusal);
    arena_free(&client->arena);
    free(client);
}

/* On the main thread, writing to a broker that has gone would end the process with SIGPIPE. */
void mqtt_client_free(struct mqtt_client *client) {
    if (client)
        errand_run(say_goodbye, client, TIME_TO_CLOSE);
}
