/* Trees, their predicates, and ensembles. */
#include "cases.h"

#define COUNTS(a, b)                                                                               \
    "<ScoreDistribution value='a' recordCount='" a                                                 \
    "'/><ScoreDistribution value='b' recordCount='" b "'/>"
#define NODE(attributes, body) "<Node " attributes ">" body "</Node>"
#define SEGMENT(weight, predicate, model)                                                          \
    "<Segment weight='" weight "'>" predicate model "</Segment>"
#define LEAF(function, attributes, body)                                                           \
    MODEL("TreeModel", function, "", NODE(attributes, "<True/>" body))
#define POSITIVE(field) TEST_OF(field, "greaterThan", "0")

/* Predicts 1 if the predicate is true, 0 if it is false, and nothing if it is unknown. */
static const char *truth_of(const char *predicate) {
    return filled(
        DOCUMENT("<DataField name='x' dataType='float'/><DataField name='y' dataType='double'/>"
                 "<DataField name='c' dataType='string' optype='ordinal'><Value "
                 "value='low'/><Value value='so &quot;so'/><Value value='high'/></DataField>",
                 MODEL("TreeModel", "regression", "missingValueStrategy='nullPrediction'",
                       NODE("", "<True/>" NODE("score='1'", "%s") NODE("score='0'", "<True/>")))),
        predicate);
}

TEST(predicates_have_three_values) {
#define BOTH(operator)                                                                             \
    "<CompoundPredicate booleanOperator='" operator"'>" POSITIVE("x")                              \
        POSITIVE("y") "</CompoundPredicate>"
#define SET(operator)                                                                              \
    "<SimpleSetPredicate field='c' booleanOperator='"                                              \
    operator"'><Array>low\n\"so \\\"so\"</Array></SimpleSetPredicate>"
    static const char *const cases[][3] = {
        {BOTH("and"), "x=1", "none"},
        {BOTH("and"), "y=0", "0"},
        {BOTH("and"), "x=1,y=1", "1"},
        {BOTH("or"), "y=1", "1"},
        {BOTH("or"), "y=0", "none"},
        {BOTH("xor"), "x=1,y=1", "0"},
        {BOTH("xor"), "x=0,y=1", "1"},
        {BOTH("xor"), "x=1", "none"},
        {BOTH("surrogate"), "x=0,y=1", "0"},
        {BOTH("surrogate"), "y=1", "1"},
        {BOTH("surrogate"), "", "none"},
        {SET("isIn"), "c=so \"so", "1"},
        {SET("isNotIn"), "c=high", "1"},
        {SET("isNotIn"), "", "none"},
        {TEST_OF("x", "isMissing", ""), "", "1"},
        {TEST_OF("x", "notEqual", "1"), "x=2", "1"},
        {TEST_OF("c", "lessThan", "high"), "c=low", "1"},
        {TEST_OF("c", "lessThan", "high"), "c=high", "0"},
        {TEST_OF("x", "lessOrEqual", "0.1"), "x=0.100000002", "1"},
        {TEST_OF("y", "lessOrEqual", "0.1"), "y=0.100000002", "0"},
    };
    TABLE_EACH (row, cases)
        assert_scores(truth_of((*row)[0]), (*row)[1], (*row)[2]);
}

static const char *tree_with(const char *attributes) {
    return filled(
        PMML(MODEL("TreeModel", "classification", "%s",
                   NODE("score='a' recordCount='100' defaultChild='right'",
                        "<True/>" COUNTS("55", "45") NODE(
                            "recordCount='60'", TEST_OF("x", "lessThan", "0") COUNTS("45", "15"))
                            NODE("id='right' recordCount='40'",
                                 POSITIVE("x") COUNTS("10", "30")
                                     NODE("recordCount='20'", POSITIVE("y") COUNTS("0", "20"))
                                         NODE("recordCount='20'", "<True/>" COUNTS("10", "10")))))),
        attributes);
}

TEST(strategies_for_a_missing_value_or_no_true_child) {
    assert_scores(tree_with(""), "x=1", "a 0.5 0.5");
    assert_scores(tree_with(""), "x=0", "none none none");
    assert_scores(tree_with("noTrueChildStrategy='returnLastPrediction'"), "x=0", "a 0.55 0.45");
    assert_scores(tree_with("missingValueStrategy='lastPrediction'"), "x=1", "b 0.25 0.75");
    assert_scores(tree_with("missingValueStrategy='nullPrediction'"), "x=1", "none");
    assert_scores(tree_with("missingValueStrategy='defaultChild'"), "y=1", "b 0 1");
    assert_scores(tree_with("missingValueStrategy='weightedConfidence'"), "y=1", "b 0.45 0.55");
    assert_scores(tree_with("missingValueStrategy='aggregateNodes'"), "y=1", "a 0.5625 0.4375");
}

TEST(priors_stand_in_for_no_prediction) {
    assert_scores(
        PMML(MODEL("TreeModel", "classification", "",
                   "<Targets><Target><TargetValue value='a' priorProbability='0.2'/><TargetValue "
                   "value='b' priorProbability='0.8'/></Target></Targets>" NODE(
                       "", "<False/>" COUNTS("1", "0")))),
        "", "b 0.2 0.8");
}

TEST(a_tree_may_be_very_deep) {
    enum { DEPTH = 50000 };
    struct buffer nodes = {0}, pmml = {0};
    for (int i = 1; i <= DEPTH; i++)
        buffer_printf(&nodes, "<Node score='%d'><True/>", i);
    for (int i = 0; i < DEPTH; i++)
        buffer_add_string(&nodes, "</Node>");
    buffer_printf(&pmml, PMML(MODEL("TreeModel", "regression", "", "%s")), buffer_string(&nodes));
    assert_scores(buffer_string(&pmml), "", "50000");
    buffer_free(&nodes);
    buffer_free(&pmml);
}

static const char *ensemble(const char *function, const char *method, const char *attributes,
                            const char *segments) {
    return filled(PMML(MODEL("MiningModel", "%s", "",
                             "<Segmentation multipleModelMethod='%s' %s>%s</Segmentation>")),
                  function, method, attributes, segments);
}

TEST(numbers_are_combined) {
    const char *segments = SEGMENT("1", "<True/>", COPY_OF("x", ""))
        SEGMENT("9", "<False/>", LEAF("regression", "score='100'", ""))
            SEGMENT("2", "<True/>", LEAF("regression", "score='9'", ""))
                SEGMENT("5", "<True/>", LEAF("regression", "score='2'", ""));
#define SKIP "missingPredictionTreatment='skipSegment'"
    static const char *const cases[][4] = {
        {"sum", "", "x=4", "15"},
        {"weightedSum", "", "x=4", "32"},
        {"average", "", "x=4", "5"},
        {"weightedAverage", "", "x=4", "4"},
        {"median", "", "x=4", "4"},
        {"max", "", "x=4", "9"},
        {"weightedMedian", "", "x=4", "2"},
        {"x-weightedMedian", "", "x=1", "2"},
        {"selectFirst", "", "x=4", "4"},
        {"sum", "", "", "none"},
        {"selectFirst", "", "", "none"},
        {"median", SKIP, "", "5.5"},
        {"selectFirst", SKIP, "", "9"},
        {"sum", SKIP " missingThreshold='0.3'", "", "none"},
        {"modelChain", "", "", "2"},
        {"modelChain", "missingPredictionTreatment='returnMissing'", "", "none"},
    };
    TABLE_EACH (row, cases)
        assert_scores(ensemble("regression", (*row)[0], (*row)[1], segments), (*row)[2], (*row)[3]);
}

TEST(classes_are_combined) {
    const char *segments = SEGMENT("1", "<True/>", LEAF("classification", "", COUNTS("6", "4")))
        SEGMENT("1", "<True/>", LEAF("classification", "", COUNTS("8", "2")))
            SEGMENT("3", "<True/>", LEAF("classification", "", COUNTS("0", "10")));
    static const char *const cases[][2] = {
        {"majorityVote", "a 0.6666666667 0.3333333333"},
        {"weightedMajorityVote", "b 0.4 0.6"},
        {"average", "b 0.4666666667 0.5333333333"},
        {"weightedAverage", "b 0.28 0.72"},
        {"median", "a 0.6 0.4"},
        {"max", "b 0 1"},
    };
    TABLE_EACH (row, cases)
        assert_scores(ensemble("classification", (*row)[0], "", segments), "", (*row)[1]);
}

TEST(outputs_feed_later_links_of_a_chain) {
    const char *segments = SEGMENT(
        "1", "<True/>",
        MODEL("TreeModel", "classification", "",
              "<Output><OutputField name='class'/><OutputField name='p' feature='probability' "
              "value='b'/></Output>" NODE("", "<True/>" NODE("", POSITIVE("x") COUNTS("1", "3"))
                                                  NODE("", "<True/>" COUNTS("3", "1")))))
        SEGMENT("1", TEST_OF("class", "equal", "b"), COPY_OF("p", ""));
    assert_scores(ensemble("regression", "modelChain", "", segments), "x=1", "0.75");
    assert_scores(ensemble("regression", "modelChain", "", segments), "x=0", "none");
}

TEST(a_members_treatment_is_its_own) {
    const char *segments =
        SEGMENT("1", "<True/>",
                "<RegressionModel functionName='regression'><MiningSchema><MiningField name='x' "
                "outliers='asExtremeValues' highValue='1'/></MiningSchema>" TABLE(
                    "0", TIMES("x", "1")) "</RegressionModel>")
            SEGMENT("1", "<True/>", COPY_OF("x", ""));
    assert_scores(ensemble("regression", "sum", "", segments), "x=10", "11");
}

TEST(a_float_context_sums_in_floats) {
    assert_scores(PMML(MODEL("MiningModel", "regression", "x-mathContext='float'",
                             "<Segmentation multipleModelMethod='sum'>" SEGMENT("1", "<True/>",
                                                                                COPY_OF("x", ""))
                                 SEGMENT("1", "<True/>", COPY_OF("y", "")) "</Segmentation>")),
                  "x=16777216,y=1", "16777216");
}

RUN_TESTS(T(predicates_have_three_values), T(strategies_for_a_missing_value_or_no_true_child),
          T(priors_stand_in_for_no_prediction), T(a_tree_may_be_very_deep), T(numbers_are_combined),
          T(classes_are_combined), T(outputs_feed_later_links_of_a_chain),
          T(a_members_treatment_is_its_own), T(a_float_context_sums_in_floats))
