/* Gives each distinct text a small id. The ids of removed names are used again. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/text.h"

#define NO_ID UINT32_MAX

/* A zeroed set is empty. */
struct names {
    ARRAY(struct text) by_id; /* each ends in a NUL; a removed one has no data */
    ARRAY(uint32_t) unused_ids;
    uint32_t *slots; /* open addressing: an id plus one, or zero */
    size_t slot_count;
};

uint32_t names_find(const struct names *names, struct text name);
/* The id of `name`, which is added if it is new. */
uint32_t names_add(struct names *names, struct text name);
/* The same for many, whose ids go `stride` apart. */
void names_add_all(struct names *names, const struct text *texts, size_t count, uint32_t *ids,
                   size_t stride);
void names_remove(struct names *names, uint32_t id);
void names_transfer(struct names *names, struct codec *codec);
void names_free(struct names *names);

static inline size_t names_count(const struct names *names) {
    return names->by_id.count - names->unused_ids.count;
}

static inline struct slice names_get(const struct names *names, uint32_t id) {
    return names->by_id.items[id].slice;
}
