/*
 * A ClusteringModel by centres. Only the nearest matters, so a distance leaves out its final root
 * and its scaling for missing fields, which are the same for every cluster.
 */
#include "part.h"

enum comparison { BY_DIFFERENCE, BY_GAUSSIAN, BY_DELTA, BY_EQUALITY };
#define COMPARISONS "absDiff gaussSim delta equal"

struct dimension {
    uint32_t slot;
    enum comparison comparison;
    double weight, scale;
};

struct centre {
    const double *coordinates;
    uint32_t class;
};

struct clustering {
    struct dimension *dimensions;
    struct centre *centres;
    size_t dimension_count, centre_count;
    double exponent;
    bool takes_greatest, is_similarity;
};

static double compare(const struct dimension *dimension, double value, double centre) {
    double gap = fabs(value - centre);
    switch (dimension->comparison) {
    case BY_GAUSSIAN:
        return exp(-M_LN2 * gap * gap / (dimension->scale * dimension->scale));
    case BY_DELTA:
        return value != centre;
    case BY_EQUALITY:
        return value == centre;
    default:
        return gap;
    }
}

/* NaN if every field is missing. */
static double measure(const struct clustering *clustering, struct scorer *scorer,
                      const struct centre *centre) {
    double total = 0;
    bool has_any = false;
    for (size_t i = 0; i < clustering->dimension_count; i++) {
        const struct dimension *dimension = &clustering->dimensions[i];
        double value = scorer_read(scorer, dimension->slot);
        if (isnan(value))
            continue;
        double gap = compare(dimension, value, centre->coordinates[i]);
        if (clustering->exponent != 1)
            gap = clustering->exponent == 2 ? gap * gap : pow(gap, clustering->exponent);
        gap *= dimension->weight;
        total = clustering->takes_greatest ? fmax(total, gap) : total + gap;
        has_any = true;
    }
    return has_any ? total : NAN;
}

static double score(const struct part *part, struct scorer *scorer) {
    const struct clustering *clustering = part->details;
    double nearest = NAN, least = INFINITY;
    for (size_t i = 0; i < clustering->centre_count; i++) {
        double distance = measure(clustering, scorer, &clustering->centres[i]);
        if (clustering->is_similarity)
            distance = -distance;
        if (distance < least) {
            least = distance;
            nearest = clustering->centres[i].class;
        }
    }
    return nearest;
}

static void load_measure(struct pmml *pmml, struct clustering *clustering,
                         const struct element *element) {
    const struct element *metric = element->first_child;
    clustering->is_similarity = pmml_choice(pmml, element, "kind", "distance similarity", REQUIRED);
    if (!metric) {
        pmml_refuse(pmml, element, "this ComparisonMeasure names no measure");
        return;
    }
    clustering->takes_greatest = xml_is(metric, "chebychev");
    if (xml_is(metric, "minkowski"))
        clustering->exponent = pmml_number(pmml, metric, "p-parameter");
    else
        clustering->exponent = clustering->takes_greatest || xml_is(metric, "cityBlock") ? 1 : 2;
    if (!(clustering->exponent > 0))
        pmml_refuse_attribute(pmml, metric, "p-parameter");
}

static void load_dimensions(struct pmml *pmml, const struct part *part,
                            struct clustering *clustering, enum comparison usual) {
    clustering->dimensions =
        PMML_NEW(pmml, struct dimension, xml_count(part->element, "ClusteringField"));
    XML_EACH (field, part->element, "ClusteringField") {
        if (!pmml_flag(pmml, field, "isCenterField", true))
            continue;
        struct dimension dimension = {
            field_scope_find_number(pmml, part->scope, field, "field").slot,
            pmml_choice(pmml, field, "compareFunction", COMPARISONS, (int)usual),
            pmml_number_or(pmml, field, "fieldWeight", 1)};
        if (dimension.comparison == BY_GAUSSIAN)
            dimension.scale = pmml_number(pmml, field, "similarityScale");
        clustering->dimensions[clustering->dimension_count++] = dimension;
    }
}

static void add_centre(struct pmml *pmml, struct part *part, struct clustering *clustering,
                       const struct element *cluster) {
    struct datum_set centre = pmml_array(pmml, cluster, DATUM_DOUBLE);
    if (centre.count != clustering->dimension_count)
        pmml_refuse(pmml, cluster, "this Cluster has %zu coordinates for %zu fields", centre.count,
                    clustering->dimension_count);
    const char *label = xml_attribute(cluster, "id");
    if (!label && !(label = xml_attribute(cluster, "name")))
        label = arena_printf(&pmml->arena, "%zu", clustering->centre_count + 1);
    clustering->centres[clustering->centre_count++] =
        (struct centre){centre.items, part_class(pmml, part, cluster, label)};
}

void part_load_clustering(struct pmml *pmml, struct part *part) {
    const struct element *element = part->element,
                         *comparison = pmml_child(pmml, element, "ComparisonMeasure");
    struct clustering *clustering = PMML_NEW(pmml, struct clustering, 1);
    pmml_choice(pmml, element, "modelClass", "centerBased", REQUIRED);
    if (!comparison)
        return;
    load_measure(pmml, clustering, comparison);
    load_dimensions(pmml, part, clustering,
                    pmml_choice(pmml, comparison, "compareFunction", COMPARISONS, BY_DIFFERENCE));
    clustering->centres = PMML_NEW(pmml, struct centre, xml_count(element, "Cluster"));
    XML_EACH (cluster, element, "Cluster")
        add_centre(pmml, part, clustering, cluster);
    if (clustering->centre_count == 0 || clustering->dimension_count == 0)
        pmml_refuse(pmml, element, "a ClusteringModel needs a Cluster and a ClusteringField");
    part->details = clustering;
    part->score = score;
}
