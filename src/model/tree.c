/* Loads a TreeModel, without recursion. */
#include "tree.h"

static uint32_t class_of(struct pmml *pmml, struct part *part, const struct element *distribution) {
    return part_class(pmml, part, distribution, pmml_text(pmml, distribution, "value"));
}

/* A node with no score of its own predicts its commonest class. */
static double load_class(struct pmml *pmml, struct part *part, const struct element *node) {
    double commonest = NAN, most = -INFINITY;
    XML_EACH (distribution, node, "ScoreDistribution") {
        uint32_t class = class_of(pmml, part, distribution);
        double weight = pmml_number_or(pmml, distribution, "probability",
                                       pmml_number_or(pmml, distribution, "recordCount", 0));
        if (weight > most) {
            most = weight;
            commonest = class;
        }
        part->has_probabilities = true;
    }
    const char *score = xml_attribute(node, "score");
    return score ? part_class(pmml, part, node, score) : commonest;
}

/* NULL unless every ScoreDistribution has the attribute. */
static double *by_class(struct pmml *pmml, struct part *part, const struct element *node,
                        const char *attribute, bool as_shares) {
    XML_EACH (distribution, node, "ScoreDistribution")
        if (!xml_attribute(distribution, attribute))
            return NULL;
    size_t count = part_class_count(part);
    if (!pmml_spend(pmml, node, count))
        return NULL;
    double *values = PMML_NEW(pmml, double, count), sum = 0;
    XML_EACH (distribution, node, "ScoreDistribution") {
        double value = part_rounded(part, pmml_number(pmml, distribution, attribute));
        values[class_of(pmml, part, distribution)] += value;
        sum += value;
    }
    for (size_t i = 0; as_shares && i < count; i++)
        values[i] = part_rounded(part, values[i] / sum);
    return values;
}

static struct node_classes load_distribution(struct pmml *pmml, struct part *part,
                                             const struct decision_tree *tree,
                                             const struct element *node) {
    struct node_classes classes = {.records = pmml_number_or(pmml, node, "recordCount", NAN)};
    if (!xml_child(node, "ScoreDistribution"))
        return classes;
    if (!(classes.probabilities = by_class(pmml, part, node, "probability", false)) &&
        !(classes.probabilities = by_class(pmml, part, node, "recordCount", true)))
        pmml_refuse(pmml, node, "a ScoreDistribution in this Node has no recordCount");
    if (tree->on_unknown == UNKNOWN_AGGREGATE_NODES)
        classes.evidence = by_class(pmml, part, node, "recordCount", false);
    else if (tree->on_unknown == UNKNOWN_WEIGHTED_CONFIDENCE &&
             !(classes.evidence = by_class(pmml, part, node, "confidence", false)))
        classes.evidence = classes.probabilities;
    return classes;
}

static struct tree_node load_node(struct pmml *pmml, struct part *part,
                                  const struct decision_tree *tree, const struct element *element,
                                  uint32_t first_child) {
    struct tree_node node = {predicate_load(pmml, part->scope, element), first_child};
    const char *default_id = xml_attribute(element, "defaultChild");
    XML_EACH (child, element, "Node") {
        if (default_id && !node.default_child && xml_says(child, "id", default_id))
            node.default_child = first_child + node.child_count;
        node.child_count++;
    }
    if (tree->on_unknown == UNKNOWN_DEFAULT_CHILD && default_id && node.child_count > 0 &&
        !node.default_child)
        pmml_refuse(pmml, element, "the defaultChild \"%s\" is no child of this Node", default_id);
    node.score = part->function == PART_CLASSIFICATION
                     ? load_class(pmml, part, element)
                     : pmml_optional(pmml, element, "score", part->math_type);
    return node;
}

static void load_nodes(struct pmml *pmml, struct part *part, struct decision_tree *tree,
                       const struct element *const *elements, size_t count) {
    tree->nodes = PMML_NEW(pmml, struct tree_node, count);
    for (uint32_t i = 0, first_child = 1; i < count && !pmml->is_refused; i++) {
        tree->nodes[i] = load_node(pmml, part, tree, elements[i], first_child);
        first_child += tree->nodes[i].child_count;
    }
    /* Only now are all the classes known. */
    if (part->has_probabilities) {
        tree->classes = PMML_NEW(pmml, struct node_classes, count);
        for (size_t i = 0; i < count && !pmml->is_refused; i++)
            tree->classes[i] = load_distribution(pmml, part, tree, elements[i]);
    }
    if (tree_follows_many(tree) && !part->has_probabilities)
        pmml_refuse_attribute(pmml, part->element, "missingValueStrategy");
    if (tree_follows_many(tree))
        tree->stack_slot = pmml_slots(pmml, part->element, 2 * count);
}

void part_load_tree(struct pmml *pmml, struct part *part) {
    struct decision_tree *tree = PMML_NEW(pmml, struct decision_tree, 1);
    tree->on_unknown = pmml_choice(
        pmml, part->element, "missingValueStrategy",
        "none lastPrediction nullPrediction defaultChild weightedConfidence aggregateNodes",
        UNKNOWN_IS_FALSE);
    tree->stops_at_last_true = pmml_choice(pmml, part->element, "noTrueChildStrategy",
                                           "returnNullPrediction returnLastPrediction", 0);
    ARRAY(const struct element *) elements = {0};
    *ARRAY_PUSH(&elements) = pmml_child(pmml, part->element, "Node");
    for (size_t i = 0; i < elements.count; i++)
        XML_EACH (child, elements.items[i], "Node")
            *ARRAY_PUSH(&elements) = child;
    load_nodes(pmml, part, tree, elements.items, elements.count);
    ARRAY_FREE(&elements);
    part->details = tree;
    part->score = tree_score;
}
