#include "tree.h"

/* The nodes that are still to be visited, each with its share of the row. */
struct paths {
    double *stack;
    size_t size;
};

static void push(struct paths *paths, uint32_t node, double share) {
    paths->stack[paths->size++] = node;
    paths->stack[paths->size++] = share;
}

/* Takes every child that may be true. Confidences share the row out by the children's records. */
static void push_candidates(const struct decision_tree *tree, struct scorer *scorer,
                            struct paths *paths, const struct tree_node *parent, double share) {
    size_t first = paths->size;
    double records = 0;
    for (uint32_t i = parent->first_child; i < parent->first_child + parent->child_count; i++) {
        enum truth truth = predicate_test(&tree->nodes[i].predicate, scorer);
        if (truth == TRUTH_FALSE)
            continue;
        push(paths, i, tree->classes[i].records);
        records += tree->classes[i].records;
        if (truth == TRUTH_TRUE &&
            (tree->on_unknown == UNKNOWN_AGGREGATE_NODES || paths->size == first + 2))
            break;
    }
    bool is_shared = tree->on_unknown == UNKNOWN_WEIGHTED_CONFIDENCE && paths->size > first + 2;
    for (size_t i = first + 1; i < paths->size; i += 2)
        paths->stack[i] = is_shared ? share * paths->stack[i] / records : share;
}

static double follow_many(const struct part *part, struct scorer *scorer, uint32_t start) {
    const struct decision_tree *tree = part->details;
    struct paths paths = {&scorer->slots[tree->stack_slot]};
    size_t count = part_class_count(part);
    double *totals = memset(part_probabilities(part, scorer), 0, count * sizeof(double)), sum = 0;
    push(&paths, start, 1);
    while (paths.size > 0) {
        size_t size = paths.size -= 2, index = (size_t)paths.stack[size];
        double share = paths.stack[size + 1];
        push_candidates(tree, scorer, &paths, &tree->nodes[index], share);
        if (paths.size > size || (tree->nodes[index].child_count > 0 && !tree->stops_at_last_true))
            continue;
        const double *evidence = tree->classes[index].evidence;
        if (!evidence)
            return NAN;
        for (size_t i = 0; i < count; i++) {
            totals[i] += share * evidence[i];
            sum += share * evidence[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        totals[i] /= sum;
    return part_likeliest(part, totals);
}

static double stop_at(const struct part *part, struct scorer *scorer,
                      const struct tree_node *node) {
    const struct decision_tree *tree = part->details;
    if (part->has_probabilities && tree->classes[node - tree->nodes].probabilities)
        memcpy(part_probabilities(part, scorer), tree->classes[node - tree->nodes].probabilities,
               part_class_count(part) * sizeof(double));
    return node->score;
}

double tree_score(const struct part *part, struct scorer *scorer) {
    const struct decision_tree *tree = part->details;
    const struct tree_node *nodes = tree->nodes, *node = nodes;
    if (predicate_test(&node->predicate, scorer) != TRUTH_TRUE)
        return NAN;
    while (node->child_count > 0) {
        const struct tree_node *child = &nodes[node->first_child], *end = child + node->child_count;
        enum truth truth;
        do {
            truth = predicate_test(&child->predicate, scorer);
            if (truth == TRUTH_UNKNOWN && tree->on_unknown == UNKNOWN_IS_FALSE)
                truth = TRUTH_FALSE;
        } while (truth == TRUTH_FALSE && ++child < end);
        if (truth == TRUTH_TRUE)
            node = child;
        else if (truth == TRUTH_FALSE)
            return tree->stops_at_last_true ? stop_at(part, scorer, node) : NAN;
        else if (tree->on_unknown == UNKNOWN_DEFAULT_CHILD && node->default_child)
            node = &nodes[node->default_child];
        else if (tree_follows_many(tree))
            return follow_many(part, scorer, (uint32_t)(node - nodes));
        else
            return tree->on_unknown == UNKNOWN_LAST_PREDICTION ? stop_at(part, scorer, node) : NAN;
    }
    return stop_at(part, scorer, node);
}
