/* A treap whose nodes count their subtrees: Seidel and Aragon, "Randomized Search Trees" (1996). */
#include "feedtop/stat/ranks.h"

#include <math.h>

/* Node 0 stands for no node, and has a size of 0. */
struct rank_node {
    double value;
    uint32_t children[2], size, priority;
};

static void recount(struct rank_node *nodes, uint32_t at) {
    nodes[at].size = 1 + nodes[nodes[at].children[0]].size + nodes[nodes[at].children[1]].size;
}

static void split(struct rank_node *nodes, uint32_t at, double value, uint32_t *below,
                  uint32_t *rest) {
    if (at == 0) {
        *below = *rest = 0;
        return;
    }
    if (nodes[at].value < value) {
        *below = at;
        split(nodes, nodes[at].children[1], value, &nodes[at].children[1], rest);
    } else {
        *rest = at;
        split(nodes, nodes[at].children[0], value, below, &nodes[at].children[0]);
    }
    recount(nodes, at);
}

static uint32_t join(struct rank_node *nodes, uint32_t low, uint32_t high) {
    if (low == 0 || high == 0)
        return low | high;
    uint32_t top = nodes[low].priority > nodes[high].priority ? low : high;
    if (top == low)
        nodes[low].children[1] = join(nodes, nodes[low].children[1], high);
    else
        nodes[high].children[0] = join(nodes, low, nodes[high].children[0]);
    recount(nodes, top);
    return top;
}

void ranks_add(struct ranks *ranks, double value) {
    uint32_t fresh = ranks->tree.unused ? ranks->tree.unused : (uint32_t)MAX(ranks->nodes.count, 1);
    if (fresh >= ranks->nodes.count)
        ARRAY_RESIZE(&ranks->nodes, (size_t)fresh + 1);
    struct rank_node *nodes = ranks->nodes.items, *node = &nodes[fresh];
    ranks->tree.unused = node->children[0];
    *node =
        (struct rank_node){.value = value, .priority = (uint32_t)random_bits(&ranks->tree.random)};
    uint32_t *link = &ranks->tree.root;
    for (; *link != 0 && nodes[*link].priority > node->priority;
         link = &nodes[*link].children[value > nodes[*link].value])
        nodes[*link].size++;
    split(nodes, *link, value, &node->children[0], &node->children[1]);
    recount(nodes, *link = fresh);
    ranks->tree.count++;
}

void ranks_remove(struct ranks *ranks, double value) {
    struct rank_node *nodes = ranks->nodes.items;
    uint32_t *link = &ranks->tree.root;
    for (; nodes[*link].value != value; link = &nodes[*link].children[value > nodes[*link].value])
        nodes[*link].size--;
    uint32_t gone = *link;
    *link = join(nodes, nodes[gone].children[0], nodes[gone].children[1]);
    nodes[gone].children[0] = ranks->tree.unused;
    ranks->tree.unused = gone;
    ranks->tree.count--;
}

double ranks_at(const struct ranks *ranks, uint32_t rank) {
    const struct rank_node *nodes = ranks->nodes.items, *node = &nodes[ranks->tree.root];
    for (uint32_t below; (below = nodes[node->children[0]].size) != rank;) {
        node = &nodes[node->children[rank > below]];
        rank -= rank > below ? below + 1 : 0;
    }
    return node->value;
}

double ranks_quantile(const struct ranks *ranks, double share) {
    if (ranks->tree.count == 0)
        return NAN;
    double position = share * (ranks->tree.count - 1), low = ranks_at(ranks, (uint32_t)position),
           part = position - floor(position);
    return part > 0 ? low + (ranks_at(ranks, (uint32_t)position + 1) - low) * part : low;
}

/* The values nearest to the centre lie side by side, so it is a search for where they start. */
static double distance_at(const struct ranks *ranks, double centre, uint32_t rank) {
    uint32_t low = 0, high = ranks->tree.count - 1 - rank;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (centre - ranks_at(ranks, middle) > ranks_at(ranks, middle + rank + 1) - centre)
            low = middle + 1;
        else
            high = middle;
    }
    return fmax(centre - ranks_at(ranks, low), ranks_at(ranks, low + rank) - centre);
}

double ranks_median_distance(const struct ranks *ranks, double median) {
    uint32_t count = ranks->tree.count;
    double upper = distance_at(ranks, median, count / 2);
    return count % 2 ? upper : (upper + distance_at(ranks, median, count / 2 - 1)) / 2;
}

void ranks_transfer(struct ranks *ranks, struct codec *codec) {
    CODEC_ARRAY(codec, &ranks->nodes);
    CODEC_VALUE(codec, ranks->tree);
}

void ranks_free(struct ranks *ranks) {
    ARRAY_FREE(&ranks->nodes);
    *ranks = (struct ranks){0};
}
