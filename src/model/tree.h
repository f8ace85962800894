/* A decision tree as one array, breadth first, so that a node's children lie side by side. */
#pragma once

#include "part.h"
#include "predicate.h"

enum on_unknown {
    UNKNOWN_IS_FALSE,
    UNKNOWN_LAST_PREDICTION,
    UNKNOWN_NULL_PREDICTION,
    UNKNOWN_DEFAULT_CHILD,
    UNKNOWN_WEIGHTED_CONFIDENCE,
    UNKNOWN_AGGREGATE_NODES,
};

struct tree_node {
    struct predicate predicate;
    uint32_t first_child, child_count;
    uint32_t default_child; /* 0, the root, for none */
    double score;
};

/* What only a classifier keeps of each node. The arrays are by class, or NULL. */
struct node_classes {
    const double *probabilities;
    const double *evidence; /* confidences or counts, for the strategies that follow many paths */
    double records;
};

struct decision_tree {
    struct tree_node *nodes;
    struct node_classes *classes;
    enum on_unknown on_unknown;
    bool stops_at_last_true;
    uint32_t stack_slot; /* two slots for each node, for those strategies */
};

static inline bool tree_follows_many(const struct decision_tree *tree) {
    return tree->on_unknown >= UNKNOWN_WEIGHTED_CONFIDENCE;
}

double tree_score(const struct part *part, struct scorer *scorer);
