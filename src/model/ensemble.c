/* Loads a MiningModel. */
#include "ensemble.h"

/* What later models see of `part`. One that may be skipped cannot take over an earlier name. */
static const struct field_scope *with_outputs(struct pmml *pmml, const struct field_scope *scope,
                                              const struct part *part, bool always_runs) {
    if (part->last_link)
        scope = with_outputs(pmml, scope, part->last_link, always_runs);
    return field_scope_import(pmml, scope, part->outputs, always_runs);
}

static void add_segment(struct pmml *pmml, struct part *part, struct ensemble *ensemble,
                        const struct element *element) {
    const struct element *model = pmml_child_where(pmml, element, grammar_is_model, "model");
    if (!model)
        return;
    struct segment *segment = &ensemble->segments[ensemble->count++];
    bool is_weighted = ensemble->method == METHOD_WEIGHTED_VOTE ||
                       ensemble->method == METHOD_WEIGHTED_AVERAGE ||
                       ensemble->method >= METHOD_WEIGHTED_SUM;
    segment->weight =
        is_weighted ? part_rounded(part, pmml_number_or(pmml, element, "weight", 1)) : 1;
    segment->predicate = predicate_load(pmml, part->scope, element);
    segment->part = part_load(pmml, model, part, part->scope);
    if (ensemble->method == METHOD_CHAIN) {
        part->scope = with_outputs(pmml, part->scope, segment->part,
                                   segment->predicate.kind == PREDICATE_TRUE);
        part->last_link = segment->part;
    }
}

static void accept_answers(struct pmml *pmml, struct part *part, struct ensemble *ensemble,
                           struct segment *segment) {
    const struct part *member = segment->part;
    uint32_t *classes = PMML_NEW(pmml, uint32_t, part_class_count(member));
    for (uint32_t i = 0; i < part_class_count(member); i++)
        classes[i] = part_class(pmml, part, member->element, names_get(&member->classes, i).data);
    segment->classes = classes;
    segment->can_answer = true;
    part->has_probabilities |= member->has_probabilities;
    if (member->function != part->function)
        pmml_refuse_attribute(pmml, member->element, "functionName");
    if (part->function != PART_REGRESSION && ensemble->method >= METHOD_AVERAGE &&
        !member->has_probabilities)
        pmml_refuse(pmml, member->element, "this %s has no probabilities to combine",
                    member->element->name);
}

/* A chain answers with the last model that ran, which is never one before a link that always does.
 */
static size_t first_to_answer(const struct ensemble *ensemble) {
    size_t first = 0;
    for (size_t i = 0; ensemble->method == METHOD_CHAIN && i < ensemble->count; i++)
        if (ensemble->segments[i].predicate.kind == PREDICATE_TRUE)
            first = i;
    return first;
}

static void load_method(struct pmml *pmml, struct part *part, struct ensemble *ensemble,
                        const struct element *segmentation) {
    ensemble->method =
        pmml_choice(pmml, segmentation, "multipleModelMethod",
                    "selectFirst modelChain majorityVote weightedMajorityVote "
                    "average weightedAverage median max sum weightedSum weightedMedian",
                    REQUIRED);
    ensemble->on_missing = pmml_choice(pmml, segmentation, "missingPredictionTreatment",
                                       "continue returnMissing skipSegment", ON_MISSING_CONTINUE);
    ensemble->missing_threshold = pmml_number_or(pmml, segmentation, "missingThreshold", 1);
    bool is_vote = ensemble->method == METHOD_VOTE || ensemble->method == METHOD_WEIGHTED_VOTE;
    if (part->function == PART_REGRESSION ? is_vote : ensemble->method >= METHOD_SUM)
        pmml_refuse_attribute(pmml, segmentation, "multipleModelMethod");
    if (ensemble->method == METHOD_CHAIN && ensemble->on_missing == ON_MISSING_SKIP)
        pmml_refuse_attribute(pmml, segmentation, "missingPredictionTreatment");
    part->has_probabilities = is_vote && part->function == PART_CLASSIFICATION;
}

void part_load_ensemble(struct pmml *pmml, struct part *part) {
    const struct element *segmentation = pmml_child(pmml, part->element, "Segmentation");
    struct ensemble *ensemble = PMML_NEW(pmml, struct ensemble, 1);
    load_method(pmml, part, ensemble, segmentation);
    ensemble->segments = PMML_NEW(pmml, struct segment, xml_count(segmentation, "Segment"));
    XML_EACH (segment, segmentation, "Segment")
        if (!pmml->is_refused)
            add_segment(pmml, part, ensemble, segment);
    if (ensemble->count == 0)
        pmml_refuse(pmml, part->element, "this MiningModel has no Segment");
    for (size_t i = first_to_answer(ensemble); i < ensemble->count; i++) {
        struct segment *segment = &ensemble->segments[i];
        bool only_feeds = ensemble->method == METHOD_CHAIN && i + 1 < ensemble->count &&
                          segment->part->function != part->function;
        if (!only_feeds)
            accept_answers(pmml, part, ensemble, segment);
    }
    if (ensemble_goes_by_rank(ensemble))
        ensemble->scratch_slot = pmml_slots(pmml, part->element, ensemble->count);
    part->details = ensemble;
    part->score = ensemble_score;
}
