/* An alert or a row, made ready for one sink: a head, and then fields of text. */
#pragma once

#include "feedtop/base/buffer.h"
#include "feedtop/base/file.h"
#include "feedtop/base/timestamp.h"

/* Parcels are stored, so this changes whenever their head or any sink's fields do. */
#define PARCEL_FORMAT "2"

struct parcel_head {
    uint32_t size; /* with this head */
    bool is_alert, is_firing, is_single, is_timed;
    timestamp time;
    timestamp span, lull; /* as in an alert_event */
    uint64_t part;
};

/* One that has been taken from a queue. It is freed with free(). */
struct parcel {
    struct parcel_head head;
    struct slice feed, rule, key, traits; /* the first four fields */
    struct slice contents;                /* the rest, which are the sink's own */
    timestamp taken_at;                   /* on the steady clock */
    uint64_t serial;                      /* counts its sink's parcels, from 0 */
    char bytes[];
};

struct parcel_list {
    struct parcel **items;
    size_t count, capacity;
};

void parcel_add_field(struct buffer *parcel, struct slice text);
/* A field ends in a NUL. */
struct slice parcel_take_field(struct slice *contents);
struct slice parcel_field(const struct parcel *parcel, size_t index);
struct parcel *parcel_unpack(struct slice bytes);

/* A queue of parcels, in memory while it is short and then in a temporary file. Zeroed is empty. */
struct backlog {
    struct buffer newest, oldest;
    size_t taken;             /* of `oldest` */
    struct scratch_file file; /* what lies between them */
    uint64_t read, count;
};

/* Fails if the file would pass `limit`, or cannot be written. */
bool backlog_add(struct backlog *backlog, struct slice parcel, uint64_t limit, struct error *error);
/* The oldest, good until the next call. It is empty if there is none. */
struct slice backlog_take(struct backlog *backlog);
void backlog_free(struct backlog *backlog);
