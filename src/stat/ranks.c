/*
 * The values are kept in order, in short blocks. A Fenwick tree over the blocks' lengths finds a
 * rank. A search tree takes as few steps, but misses the cache at nearly every one.
 */
#include "feedtop/stat/ranks.h"

#include <math.h>

enum { LONGEST_BLOCK = 256 };

struct rank_block {
    ARRAY(double) values; /* none only if it is the only block */
    double last;
    size_t lengths; /* of the run of blocks that ends with this one, in the Fenwick tree */
};

static void rebuild_tree(struct ranks *ranks) {
    struct rank_block *blocks = ranks->blocks.items;
    ARRAY_EACH (block, &ranks->blocks)
        block->lengths = block->values.count;
    for (size_t i = 0; i < ranks->blocks.count; i++)
        if ((i | (i + 1)) < ranks->blocks.count)
            blocks[i | (i + 1)].lengths += blocks[i].lengths;
}

static void note_change(struct ranks *ranks, struct rank_block *block, int change) {
    ranks->count += (uint32_t)change;
    block->last = block->values.count > 0 ? ARRAY_LAST(&block->values) : 0;
    for (size_t i = (size_t)(block - ranks->blocks.items); i < ranks->blocks.count; i |= i + 1)
        ranks->blocks.items[i].lengths += (size_t)change;
}

/* The first block that reaches `value`, or else the last. `place` is where in it the value belongs.
 */
static struct rank_block *find(const struct ranks *ranks, double value, size_t *place) {
    struct rank_block *block = ranks->blocks.items;
    for (size_t left = ranks->blocks.count; left > 1; left -= left / 2)
        block += block[left / 2 - 1].last < value ? left / 2 : 0;
    *place = 0;
    for (size_t left = block->values.count + 1; left > 1; left -= left / 2)
        *place += block->values.items[*place + left / 2 - 1] < value ? left / 2 : 0;
    return block;
}

/* Moves the values from `first` on to the end of another block. */
static void move_values(struct rank_block *from, size_t first, struct rank_block *to) {
    for (size_t i = first; i < from->values.count; i++)
        to->last = *ARRAY_PUSH(&to->values) = from->values.items[i];
    from->values.count = first;
    from->last = first > 0 ? ARRAY_LAST(&from->values) : 0;
}

static void split(struct ranks *ranks, size_t index) {
    ARRAY_RESIZE(&ranks->blocks, ranks->blocks.count + 1);
    struct rank_block *block = &ranks->blocks.items[index];
    memmove(block + 1, block, (ranks->blocks.count - 1 - index) * sizeof *block);
    block[1] = (struct rank_block){0};
    move_values(block, LONGEST_BLOCK / 2, block + 1);
    rebuild_tree(ranks);
}

void ranks_add(struct ranks *ranks, double value) {
    if (ranks->blocks.count == 0)
        ARRAY_RESIZE(&ranks->blocks, 1);
    size_t place;
    struct rank_block *block = find(ranks, value, &place);
    ARRAY_RESIZE(&block->values, block->values.count + 1);
    memmove(block->values.items + place + 1, block->values.items + place,
            (block->values.count - 1 - place) * sizeof value);
    block->values.items[place] = value;
    note_change(ranks, block, 1);
    if (block->values.count == LONGEST_BLOCK)
        split(ranks, (size_t)(block - ranks->blocks.items));
}

void ranks_remove(struct ranks *ranks, double value) {
    size_t place;
    struct rank_block *block = find(ranks, value, &place);
    ARRAY_REMOVE(&block->values, place, 1);
    note_change(ranks, block, -1);
    if (ranks->blocks.count == 1)
        return;
    struct rank_block *left = block > ranks->blocks.items ? block - 1 : block;
    if (block->values.count > 0 && left[0].values.count + left[1].values.count > LONGEST_BLOCK / 2)
        return;
    move_values(left + 1, 0, left);
    ARRAY_FREE(&left[1].values);
    ARRAY_REMOVE(&ranks->blocks, (size_t)(left + 1 - ranks->blocks.items), 1);
    rebuild_tree(ranks);
}

static inline double value_at(const struct ranks *ranks, size_t rank) {
    size_t passed = 0, count = ranks->blocks.count;
    for (size_t step = (size_t)1 << (63 - __builtin_clzll(count)); step > 0; step /= 2) {
        size_t lengths = ranks->blocks.items[MIN(passed + step, count) - 1].lengths;
        bool passes = (passed + step < count) & (lengths <= rank);
        passed += passes ? step : 0;
        rank -= passes ? lengths : 0;
    }
    return ranks->blocks.items[passed].values.items[rank];
}

double ranks_at(const struct ranks *ranks, uint32_t rank) {
    return value_at(ranks, rank);
}

double ranks_quantile(const struct ranks *ranks, double share) {
    if (ranks->count == 0)
        return NAN;
    double position = share * (ranks->count - 1);
    uint32_t below = (uint32_t)position;
    double low = value_at(ranks, below);
    return position > below ? low + (value_at(ranks, below + 1) - low) * (position - below) : low;
}

/* The half of the values that are nearest to the median lie side by side. This finds where. */
double ranks_median_distance(const struct ranks *ranks, double median) {
    uint32_t count = ranks->count, length = (count + 1) / 2, low = 0, high = count - length;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (median - value_at(ranks, middle) > value_at(ranks, middle + length) - median)
            low = middle + 1;
        else
            high = middle;
    }
    double within = fmax(median - value_at(ranks, low), value_at(ranks, low + length - 1) - median);
    if (count % 2)
        return within;
    double next = fmin(low > 0 ? median - value_at(ranks, low - 1) : INFINITY,
                       low + length < count ? value_at(ranks, low + length) - median : INFINITY);
    return (within + next) / 2;
}

void ranks_transfer(struct ranks *ranks, struct codec *codec) {
    CODEC_VALUE(codec, ranks->count);
    CODEC_COUNT(codec, &ranks->blocks);
    ARRAY_EACH (block, &ranks->blocks) {
        CODEC_ARRAY(codec, &block->values);
        CODEC_VALUE(codec, block->last);
        CODEC_VALUE(codec, block->lengths);
    }
}

void ranks_free(struct ranks *ranks) {
    ARRAY_EACH (block, &ranks->blocks)
        ARRAY_FREE(&block->values);
    ARRAY_FREE(&ranks->blocks);
    ranks->count = 0;
}
