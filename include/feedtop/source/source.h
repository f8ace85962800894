/* Bytes in. A source has a part at rest, which can be read in any order, and then a live part. */
#pragma once

#include "feedtop/data/settings.h"

enum source_status {
    SOURCE_BYTES,
    SOURCE_WAITING,   /* nothing now, but there may be more */
    SOURCE_ROTATED,   /* the last file is complete, and a new one follows */
    SOURCE_TRUNCATED, /* the last file was cut off, and a new one follows */
    SOURCE_ENDED,
    SOURCE_FAILED,
};

/* A source with nothing to poll is tried again this often. */
#define SOURCE_RETRY (40 * MILLISECOND)
#define SOURCE_SLOW_RETRY SECOND

struct source;

/* How a feed wants its sources read. */
struct source_plan {
    const struct feed_settings *settings;
    bool follows, tails;
    struct moment since;
    bool leaves_no_trace;  /* it joins no consumer group, and takes over no session */
    timestamp listens_for; /* to a source that has no end; 0 for as long as it runs */
    bool takes_tallies; /* that workers have published; each read is whole ones, after their labels
                         */
    uint64_t memory;    /* the feed's limit, of which a backlog may take a part; 0 for none */
    const char *store;  /* the path of the one that it will be resumed from, or NULL */
};

struct tally_label {
    uint64_t owner;  /* one worker, under one assignment of partitions */
    uint64_t former; /* from whom it has just taken one over, or 0 */
    size_t size;
};

struct source_kind {
    const char *scheme;          /* what its addresses start with */
    const char *keys;            /* the feed keys that are for it, such as `poll`; or NULL */
    const char *missing_library; /* in a build without it */
    bool is_pushed;              /* its rows come unasked, so a table takes them as they come */
    bool (*open)(struct source *source, const char *address, struct error *error);
    /* Optional: connects, once any `resume` is past. The first read does so too. */
    void (*begin)(struct source *source);
    /* Appends up to `most` live bytes. Never blocks. */
    enum source_status (*read)(struct source *source, size_t most, struct buffer *into,
                               struct error *error);
    /* Optional: opens the next source that it has found, with SOURCE_BYTES. `member` stays put. */
    enum source_status (*spawn)(struct source *source, struct source *member, struct error *error);
    /* Optional, for one that can be read again. Appends where the next read would begin, as text
     * that later releases can take. Its last `unused` bytes do not count as read. */
    void (*tell)(const struct source *source, uint64_t unused, struct buffer *place);
    /* Goes on from such a place. It is called after `open`, before the first read. A kind
     * with no `tell` is given no place, and only learns that it was read before. */
    void (*resume)(struct source *source, struct slice place);
    /* Optional: starts to close, so that many which are slow at it take no longer than one. */
    void (*hang_up)(struct source *source);
    void (*close)(struct source *source);
};

struct source {
    const struct source_kind *kind;
    void *state;
    const char *name;
    const char *folder;   /* of the config that named it, or NULL */
    struct buffer remark; /* for the user; whoever passes it on empties it */
    struct buffer fault;  /* why its end is a failure */
    bool follows;         /* whether a file's end means "wait" */

    struct source_plan plan;
    struct word address;
    struct buffer shown;   /* holds the name, where secrets were taken out of it */
    struct buffer trouble; /* why it is down, while it is */
    bool is_endless;       /* so in a list it is read beside those after it */
    bool prefers_arrival;  /* to times that are written with no offset */
    timestamp newest; /* of the rows that a broker held at the start, if it looked; or TIME_NONE */
    bool looks_back;  /* though it is a stream, a span can be counted back in it */

    int wake_descriptor; /* readable when there may be live bytes, or -1 */
    bool may_not_wake;   /* so it is also tried every SOURCE_SLOW_RETRY */
    int rest_descriptor; /* holds the part at rest, or -1 once that is gone */
    uint64_t rest_start, rest_size;
    bool was_still;     /* when it was opened, so that its part at rest ends with a whole line */
    timestamp modified; /* of a file, or TIME_NONE */
    bool is_driven;  /* its next rows depend on what is made of its last, so it is not read ahead */
    bool is_unpaced; /* makes rows as fast as they are asked for, like a file */
};

/* The address's `value` is its folder. */
bool source_open(struct source *source, const struct source_kind *kind, struct word address,
                 struct source_plan plan, struct error *error);
/* Appends up to `most` bytes from `offset` in the part at rest. */
enum source_status source_read_rest(const struct source *source, uint64_t offset, size_t most,
                                    struct buffer *into, struct error *error);
/* A last line with no newline is taken to be whole once its file has not been written for a minute.
 */
bool source_is_still(const struct source *source);
/* Whether it is a file that has what `tell` once gave, in the same inode or in any. */
bool source_has_place(const struct source *source, struct slice place, bool needs_inode);
/*
 * For the source of a feed with `publish`. It is rotated whenever its partitions are taken away,
 * and `assignment` counts those times. It takes the tally, which is of all that has been read since
 * the last.
 */
void source_publish(struct source *source, uint32_t assignment, struct buffer *tally);
bool source_is_publishing(const struct source *source);
void source_close(struct source *source);

/* A regular file, a FIFO, a device, or "-" for standard input. */
extern const struct source_kind source_path;
extern const struct source_kind source_exec, source_glob;
extern const struct source_kind source_polled_exec, source_http, source_https, source_mqtt,
    source_mqtts, source_kafka, source_tcp, source_udp;
/* One of those, or exec. NULL for any other address. `settings` may be NULL. */
const struct source_kind *source_kind_of(const char *address, const struct feed_settings *settings);
bool source_takes_key(const struct feed_settings *settings, const char *key);
/* Refuses a key such as `poll` that none of the feed's sources has a use for. */
bool source_check_keys(const struct feed_settings *settings, struct error *error);
/* Whether sources that were opened under the one would be opened just so under the other. */
bool source_keys_same(const struct feed_settings *a, const struct feed_settings *b);
/* A path with wildcards, unless a file has just that name. */
bool source_is_glob(const char *address);
