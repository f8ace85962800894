/* A connection to an MQTT broker, with QoS 1. It belongs to one thread, and its calls may block. */
#pragma once

#include "feedtop/data/connection.h"
#include "feedtop/net/request.h"

/* mqtt(s)://host/topic. Loads the library. No error shows the address, which may hold a secret. */
bool mqtt_check(struct word address, const struct connection_settings *settings,
                struct error *error);
bool mqtt_is_filter(const char *text);
bool mqtt_matches(const char *filter, const char *topic);

struct mqtt_message {
    struct slice topic, payload;
    bool is_retained; /* it is from before the subscription */
};

struct mqtt_receiver {
    void *context;
    void (*take)(void *context, struct mqtt_message message);
};

/* With a `client_id`, the broker keeps the session and its messages while the client is away. */
struct mqtt_client *mqtt_client_new(struct word address, const struct connection_settings *settings,
                                    struct mqtt_receiver receiver);
/* Call this first. Once the flag is set, it waits for no answer. */
void mqtt_cancel_on(struct mqtt_client *client, const atomic_bool *is_cancelled);
/* It has to be served at least this often. Any earlier connection is dropped. */
bool mqtt_connect(struct mqtt_client *client, timestamp keep_alive, struct error *error);
bool mqtt_subscribe(struct mqtt_client *client, const char *filter, struct error *error);
/* Passes on the messages that have come, or come within `patience`. Fails if it is not connected.
 */
bool mqtt_serve(struct mqtt_client *client, timestamp patience, struct error *error);
enum net_outcome mqtt_publish(struct mqtt_client *client, struct mqtt_message message,
                              struct error *error);
/* Waits until all that were published are acknowledged. */
bool mqtt_flush(struct mqtt_client *client, struct error *error);
void mqtt_client_free(struct mqtt_client *client);
