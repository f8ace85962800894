/* How often each of some well-mixed hashes has been added and not removed. */
#pragma once

#include "feedtop/base/codec.h"
#include "feedtop/base/memory.h"

struct multiset_slot {
    uint64_t hash, count; /* a count of 0 is an empty slot */
};

/* Zeroed is empty. */
struct multiset {
    ARRAY(struct multiset_slot) slots;
    size_t distinct;
};

/* Both return the hash's new count. */
uint64_t multiset_add(struct multiset *set, uint64_t hash);
uint64_t multiset_remove(struct multiset *set, uint64_t hash, uint64_t times);
uint64_t multiset_count(const struct multiset *set, uint64_t hash);
void multiset_transfer(struct multiset *set, struct codec *codec);
void multiset_free(struct multiset *set);
