/* A kind of sink packs parcels on the engine's thread, and sends them on its own. */
#pragma once

#include "feedtop/expr/template.h"
#include "feedtop/net/request.h"
#include "feedtop/output/output.h"
#include "feedtop/sink/post.h"
#include "parcel.h"

#include <pthread.h>

struct sink;

struct sink_settings {
    const struct sink_kind *kind;
    const char *name, *folder;
    struct place place;
    struct word target; /* a path or an address */
    struct words command;
    struct word line, subject, body; /* templates */
    struct word table, from;
    struct words to, states;
    struct connection_settings connection;
    bool retains;
    timestamp latest;
};

/* What is being packed for one sink, and the means to do it. */
struct packer {
    const struct sink_settings *settings;
    const char *feed;
    struct scope scope;
    ARRAY(struct cached_template) templates;
    struct buffer parcel, field;
    struct buffer columns; /* the kind's own account of the schema, emptied when that changes */
    uint32_t schema_version;

    struct slice key;
    const struct alert_event *event; /* or NULL for a row */
    const struct batch *batch;
    size_t row;
};

struct sink_kind {
    const char *name;
    const char *keys;            /* those it takes besides its name, `states` and `latest` */
    const char *missing_library; /* in a build without it */
    bool is_local, groups_storms, takes_only_alerts;
    size_t most_at_once; /* 0 for 1 */
    timestamp least_interval;
    unsigned most_attempts; /* 0 for no limit */
    size_t state_size;

    bool (*check)(const struct sink_settings *settings, struct error *error); /* optional */
    void (*pack)(struct packer *packer);
    /* Several parcels for a kind that groups storms are one storm. */
    enum net_outcome (*send)(struct sink *sink, struct parcel_list parcels, struct error *error);
    void (*refresh)(struct sink *sink); /* optional: once a minute */
    void (*close)(struct sink *sink);   /* optional */
};

struct sink {
    struct sink_settings settings;
    const struct secrets *secrets;
    const struct doorbell *bell;
    atomic_bool is_cancelled;
    /* These belong to its thread. */
    void *state;
    struct net_client client;
    uint64_t taken;  /* from the queue, ever */
    size_t accepted; /* of the parcels of a refused send, those that went through all the same */

    /* These belong to the engine's. */
    struct {
        bool is_kept;
        struct backlog unsaved; /* a copy of the latest that were queued */
        uint64_t queued, dropped_before;
    } outbox;

    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t has_changed;
    struct backlog queue;
    struct sink_status status;
    bool is_closing, has_stopped;
    timestamp progressed_at;
    uint64_t done_before; /* the serial of the oldest parcel that it is not done with */
};

extern const struct sink_kind sink_file, sink_sqlite, sink_smtp, sink_webhook, sink_slack,
    sink_alertmanager, sink_exec, sink_mqtt, sink_kafka;

struct post {
    const struct settings *settings;
    ARRAY(struct sink *) sinks;
    struct post *former; /* with the sinks of earlier settings, which may still be delivering */
    struct arena arena;
};

/* The most that one sink's waiting parcels may take on disk, where they come from live rows. */
#define BACKLOG_LIMIT ((uint64_t)1 << 30)

bool sink_settings_read(struct sink_settings *settings, struct sink_entry entry,
                        struct arena *arena, struct error *error);
/* Of an MQTT sink: a template. It has no text for any other. */
struct word sink_topic(const struct sink_settings *settings);
bool sink_check_templates(const struct sink_settings *settings, struct scope scope,
                          struct error *error);
struct sink *post_sink_named(const struct post *post, struct word name, struct error *error);

/* From the engine's thread. */
void sink_enqueue(struct sink *sink, struct slice parcel, uint64_t limit);
void sink_note_queued(struct sink *sink, struct slice parcel);
void sink_count_lost(struct sink *sink, uint64_t count, const char *cause);

/* For the parcels of one incident: "40 devices within 3m; in common: column temp, site=north" */
void incident_print_headline(struct parcel_list parcels, struct buffer *out);

/* Returns the parcel, which is good until the next call. */
struct slice packer_pack(struct packer *packer);
/* Each of these adds a field. */
void pack_template(struct packer *packer, const char *template, text_adder *add_text);
void pack_printed(struct packer *packer, const struct output_style *style);
/* `body` if there is one, or else the JSON with no newline. */
void pack_payload(struct packer *packer);
void packer_free(struct packer *packer);
/* For the default text of a message. */
const char *packer_subject(const struct packer *packer);
