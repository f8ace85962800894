/*
 * What a monitor keeps, in SQLite. docs/store.md describes the tables. All calls between two
 * commits are one transaction. After a failure they do nothing, and the next commit reports it.
 */
#pragma once

#include "feedtop/base/buffer.h"
#include "feedtop/base/error.h"
#include "feedtop/base/timestamp.h"

struct store;

enum store_use { STORE_FOR_READING, STORE_FOR_WRITING };

/* A writer makes the file if need be, keeps other writers out, and undoes what an earlier one did
 * past its last checkpoint. */
struct store *store_open(const char *path, enum store_use use, struct error *error);
bool store_commit(struct store *store, struct error *error);
/* Takes back what was not committed. */
void store_close(struct store *store);

/* Gives the files beside it the group and the mode that it now has. */
void store_share_permissions(const struct store *store);

/* What a reader looks at to see whether anything is new. */
struct store_pulse {
    int64_t tick; /* counts the writer's commits */
    timestamp written_at;
    bool is_running;
    int64_t generation; /* changes when feeds or their editions do */
    int64_t alerts_version;
};

struct store_pulse store_read_pulse(struct store *store);
/* The writer's last call before each commit. */
void store_beat(struct store *store, bool is_running);

struct store_limits {
    timestamp retention; /* back from each feed's clock */
    uint64_t size;
};

/* Rolls old windows up, and lets go of what is past the limits. Returns false if the size cannot be
 * kept to. */
bool store_tidy(struct store *store, struct store_limits limits);
