/* mqtt://host/filter subscribes. A level written +name is a wildcard that makes a column. */
#include "feedtop/net/mqtt.h"

#include "letters.h"
#include "relay.h"

#include <inttypes.h>
#include <unistd.h>

/* A wildcard also catches a bridge's config, whose fields would use up the feed's columns. */
enum { MOST_WILD_FIELDS = 1000, MOST_REMEMBERED_TOPICS = 100 * 1000, SENT_SIZE = 32 * 1024 };
#define KEEP_ALIVE (15 * SECOND)
#define TIME_BETWEEN_CHECKS (50 * MILLISECOND)
/* In a flood, rows go on this often, so that they go in batches. */
#define GATHERING_TIME (5 * MILLISECOND)

/* The hashes of a topic's last payloads. */
struct last_payloads {
    uint64_t retained, any;
};

struct subscription {
    struct mqtt_client *client;
    const char *filter;
    const char *topic_filter;        /* that messages have to match, or NULL */
    ARRAY(const char *) level_names; /* NULL for a level that has none */
    struct letters letters;

    bool skips_retained; /* on the first connection */
    bool has_dropped;
    struct names topics;
    ARRAY(struct last_payloads) payloads; /* by topic */
    struct arena arena;
};

/* Each new subscription is sent the retained messages again. Only one that changed meanwhile
 * counts. */
static bool is_news(struct subscription *subscription, struct mqtt_message message) {
    struct text topic = text_of(message.topic);
    uint32_t id = subscription->payloads.count < MOST_REMEMBERED_TOPICS
                      ? names_add(&subscription->topics, topic)
                      : names_find(&subscription->topics, topic);
    if (id == NO_ID)
        return !message.is_retained || !subscription->has_dropped;
    if (id == subscription->payloads.count)
        ARRAY_RESIZE(&subscription->payloads, (size_t)id + 1);
    struct last_payloads *last = &subscription->payloads.items[id];
    uint64_t hash = text_of(message.payload).hash;
    bool is_repeat = message.is_retained && (hash == last->retained || hash == last->any);
    *last = (struct last_payloads){message.is_retained ? hash : last->retained, hash};
    return !is_repeat;
}

static void take_message(void *context, struct mqtt_message message) {
    struct subscription *subscription = context;
    struct letters *letters = &subscription->letters;
    /* A session that the broker has kept still has the filters of earlier runs. */
    if (subscription->topic_filter && !mqtt_matches(subscription->topic_filter, message.topic.data))
        return;
    if (!is_news(subscription, message) ||
        (message.is_retained && subscription->skips_retained && !subscription->has_dropped))
        return;
    letters_begin(letters, ENVELOPE_PUBLISHED, wall_clock());
    envelope_add_label(&letters->envelope, TOPIC_COLUMN, message.topic);
    ARRAY_EACH (name, &subscription->level_names) {
        struct slice level = slice_cut(&message.topic, '/');
        if (*name)
            envelope_add_label(&letters->envelope, *name, level);
    }
    letters_add(letters, message.payload);
}

static void receive(struct relay *relay, struct subscription *subscription, struct error *error) {
    struct buffer *lines = &subscription->letters.lines;
    timestamp sent_at = 0;
    relay_report_up(relay);
    while (!relay_is_over(relay) &&
           mqtt_serve(subscription->client, lines->size > 0 ? GATHERING_TIME : TIME_BETWEEN_CHECKS,
                      error)) {
        if (lines->size >= SENT_SIZE ||
            (lines->size > 0 && steady_clock() >= sent_at + GATHERING_TIME)) {
            relay_send(relay, lines);
            sent_at = steady_clock();
        }
    }
    subscription->has_dropped = true;
}

static void subscription_run(struct relay *relay, void *state) {
    struct subscription *subscription = state;
    struct error error = {0};
    mqtt_cancel_on(subscription->client, relay_closed_flag(relay));
    do {
        if (mqtt_connect(subscription->client, KEEP_ALIVE, &error) &&
            mqtt_subscribe(subscription->client, subscription->filter, &error))
            receive(relay, subscription, &error);
        relay_send(relay, &subscription->letters.lines);
        relay_report_down(relay, error.message);
    } while (relay_back_off(relay, 0));
}

static void subscription_free(void *state) {
    struct subscription *subscription = state;
    mqtt_client_free(subscription->client);
    ARRAY_FREE(&subscription->level_names);
    letters_free(&subscription->letters);
    names_free(&subscription->topics);
    ARRAY_FREE(&subscription->payloads);
    arena_free(&subscription->arena);
    free(subscription);
}

static bool is_name_free(const struct subscription *subscription, struct slice name) {
    size_t named = 1;
    ARRAY_EACH (taken, &subscription->level_names) {
        if (*taken && slice_is(name, *taken))
            return false;
        named += *taken != NULL;
    }
    for (size_t i = 0; i < name.size; i++)
        if ((uint8_t)name.data[i] < ' ' || is_one_of(name.data[i], "=+#"))
            return false;
    return named < LABEL_LIMIT && !slice_is(name, TOPIC_COLUMN);
}

static bool read_filter(struct subscription *subscription, struct word address,
                        struct error *error) {
    struct address parts = address_split(address.text);
    struct slice rest =
        slice_of(parts.path.size ? address_decode(parts.path, &subscription->arena) : "#");
    struct buffer filter = {0};
    bool is_valid = true;
    /* The two levels that share a subscription are not in the topics that come. */
    size_t unseen = slice_starts_with(rest, "$share/") ? 2 : 0, count = slice_count(rest, '/') + 1;
    for (size_t index = 0; index < count; index++) {
        struct slice level = slice_cut(&rest, '/'), name = level;
        bool is_named = slice_take(&name, "+") && name.size > 0;
        is_valid &= !is_named || is_name_free(subscription, name);
        buffer_printf(&filter, "%s%.*s", index ? "/" : "",
                      SLICE_ARGS(slice_first(level, is_named ? 1 : level.size)));
        if (index >= unseen)
            *ARRAY_PUSH(&subscription->level_names) =
                is_named ? slice_copy(&subscription->arena, name).data : NULL;
    }
    subscription->filter = buffer_finish(&filter, &subscription->arena);
    return (is_valid && mqtt_is_filter(subscription->filter)) ||
           error_at(
               error, address.place,
               "in a topic, + or +name stands for one whole level, each name comes once, and # "
               "can only be the last level");
}

/* NULL for one with any other prefix, such as EMQX's $queue, which the topics may not have. */
static const char *filter_of_topics(const char *filter) {
    struct slice rest = slice_of(filter);
    if (!slice_take(&rest, "$share/"))
        return filter[0] == '$' ? NULL : filter;
    slice_cut(&rest, '/');
    return rest.data;
}

/* The same at each start of one monitor, and within the 23 letters that every broker takes. */
static const char *name_of_monitor(const struct source_plan *plan, struct arena *arena) {
    char host[256] = "", *store = realpath(plan->store, NULL);
    gethostname(host, sizeof host - 1);
    const char *identity =
        arena_printf(arena, "%s\n%s\n%s", host, store ? store : plan->store, plan->settings->name);
    free(store);
    return arena_printf(arena, "feedtop%012" PRIx64, text_of(slice_of(identity)).hash >> 16);
}

/* Clients of one name evict each other, so a feed's later subscriptions get a number. */
static const char *name_of_session(const struct source *source, struct arena *arena) {
    const struct feed_settings *settings = source->plan.settings;
    const char *name = settings->connection.client_id.text;
    if (source->plan.leaves_no_trace || (!name && !source->plan.store))
        return NULL;
    name = name ? name : name_of_monitor(&source->plan, arena);
    struct slice broker = address_split(source->address.text).hosts;
    size_t earlier = 0;
    for (size_t i = 0;
         i < settings->sources.count && settings->sources.items[i].text != source->address.text;
         i++)
        earlier += slice_equal(address_split(settings->sources.items[i].text).hosts, broker);
    return earlier ? arena_printf(arena, "%sx%zu", name, earlier + 1) : name;
}

static bool mqtt_open(struct source *source, const char *rest, struct error *error) {
    struct connection_settings connection = source->plan.settings->connection;
    if (!mqtt_check(source->address, &connection, error))
        return false;
    struct subscription *subscription = NEW(struct subscription);
    if (!read_filter(subscription, source->address, error)) {
        subscription_free(subscription);
        return false;
    }
    connection.client_id.text = name_of_session(source, &subscription->arena);
    subscription->topic_filter =
        connection.client_id.text ? filter_of_topics(subscription->filter) : NULL;
    subscription->client = mqtt_client_new(source->address, &connection,
                                           (struct mqtt_receiver){subscription, take_message});
    subscription->letters = letters_for(source->plan.settings);
    subscription->letters.most_fields = strpbrk(subscription->filter, "+#") ? MOST_WILD_FIELDS : 0;
    subscription->skips_retained = source->plan.tails;
    source->is_endless = source->prefers_arrival = true;
    return relay_open(source, (struct relay_work){subscription_run, subscription_free, TIME_NEVER},
                      subscription, error);
}

/* What is retained was counted in an earlier run. */
static void mqtt_resume(struct source *source, struct slice place) {
    ((struct subscription *)relay_state(source))->skips_retained = true;
}

#define MQTT_KIND(its_scheme)                                                                      \
    {                                                                                              \
        .scheme = (its_scheme), .keys = "user password ca cert cert_key client_id",                \
        .is_pushed = true, .open = mqtt_open, .resume = mqtt_resume, RELAY_MEMBERS                 \
    }

const struct source_kind source_mqtt = MQTT_KIND("mqtt://"), source_mqtts = MQTT_KIND("mqtts://");
