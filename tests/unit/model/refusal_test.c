#include "cases.h"

#define DERIVED(definitions, expression)                                                           \
    PMML("<TransformationDictionary>" definitions "<DerivedField name='d'>" expression             \
         "</DerivedField></TransformationDictionary>" COPY_OF("d", ""))
#define TREE(attributes, body)                                                                     \
    PMML(MODEL("TreeModel", "regression", attributes, "<Node>" body "</Node>"))
#define ENSEMBLE(method, segments)                                                                 \
    PMML(MODEL("MiningModel", "regression", "",                                                    \
               "<Segmentation multipleModelMethod='" method "'>" segments "</Segmentation>"))

TEST(a_refusal_has_a_name_and_a_place) {
    assert_refused("<PMML version='4.4'>\n<DataDictionary/>\n <NeuralNetwork/></PMML>",
                   "m.pmml:3:2: NeuralNetwork in PMML is not supported");
}

TEST(a_prefix_and_commentary_change_nothing) {
    assert_scores(
        "<p:PMML xmlns:p='http://www.dmg.org/PMML-3_2' version='3.2'><p:Header/><p:DataDictionary/>"
        "<p:RegressionModel "
        "functionName='regression'><p:MiningSchema/><p:Extension><p:Anything/></p:Extension>"
        "<p:RegressionTable intercept='2'/></p:RegressionModel></p:PMML>",
        "", "2");
}

TEST(what_is_not_plain_pmml_is_refused) {
    assert_refused("", "not valid XML");
    assert_refused("<PMML version='4.4'><DataDictionary>", "not valid XML");
    assert_refused("<html/>", "not PMML");
    assert_refused("<PMML version='5.0'/>", "version=\"5.0\"");
    assert_refused(PMML(""), "has no model");
    assert_refused("<!DOCTYPE PMML [<!ENTITY e SYSTEM 'absent.txt'>]><PMML>&e;</PMML>", "DOCTYPE");
    assert_refused("<PMML>&e;</PMML>", "undefined entity");
}

TEST(what_is_not_implemented_is_refused) {
    static const char *const cases[][2] = {
        {DERIVED("", "<TextIndex/>"), "TextIndex in DerivedField"},
        {DERIVED("", "<Apply function='dateDaysSinceYear'/>"),
         "\"dateDaysSinceYear\" is not supported"},
        {DERIVED("", "<Constant dataType='date'>2020-01-01</Constant>"), "dataType=\"date\""},
        {DERIVED("", "<Apply function='concat'><FieldRef field='x'/></Apply>"),
         "string of a fraction"},
        {TREE("", "<True/><Regression/>"), "Regression in Node"},
        {TREE("x-novelty='1'", "<True/>"), "x-novelty in TreeModel"},
        {TREE("isScorable='false'", "<True/>"), "isScorable"},
        {TREE("missingValueStrategy='aggregateNodes'", "<True/>"), "aggregateNodes"},
        {TREE("", TEST_OF("c", "lessThan", "m")), "needs an ordinal field"},
        {ENSEMBLE("selectAll", ""), "selectAll"},
        {ENSEMBLE("sum", "<Segment><VariableWeight/></Segment>"), "VariableWeight"},
        {ENSEMBLE("modelChain",
                  "<Segment><True/>" COPY_OF(
                      "x", "<Output><OutputField name='r' "
                           "feature='residual'/></Output>") "</"
                                                            "Segment><Segment><"
                                                            "True/>" COPY_OF("r", "") "</Segment>"),
         "feature=\"residual\""},
        {PMML(MODEL("GeneralRegressionModel", "regression", "modelType='CoxRegression'", "")),
         "CoxRegression"},
        {PMML(MODEL("ClusteringModel", "clustering", "modelClass='distributionBased'",
                    "<ComparisonMeasure/>")),
         "distributionBased"},
    };
    TABLE_EACH (row, cases)
        assert_refused((*row)[0], (*row)[1]);
}

TEST(mistakes_are_refused) {
    static const char *const cases[][2] = {
        {PMML(COPY_OF("z", "")), "uses \"z\""},
        {PMML(COPY_OF("c", "")), "needs a number"},
        {PMML(COPY_OF("x", TABLE("0", ""))), "a second RegressionTable"},
        {DERIVED("<DerivedField name='d'/>", ""), "defined twice"},
        {DERIVED("", "<FieldRef field='d'/>"), "depends on itself"},
        {DERIVED("", "<Apply function='ln'/>"), "does not take 0 arguments"},
        {TREE("", ""), "has no predicate"},
        {TREE("", "<True/><False/>"), "a second predicate"},
        {TREE("", TEST_OF("x", "equal", "one")), "\"one\" in this SimplePredicate is not a number"},
    };
    TABLE_EACH (row, cases)
        assert_refused((*row)[0], (*row)[1]);
}

static const char *nested(struct arena *arena, const char *open, const char *close, int depth) {
    struct buffer text = {0};
    for (int i = 0; i < 2 * depth; i++)
        buffer_add_string(&text, i < depth ? open : close);
    return buffer_finish(&text, arena);
}

TEST(nesting_is_bounded) {
    struct arena arena = {0};
    assert_refused(arena_printf(&arena, DERIVED("", "%s"),
                                nested(&arena, "<Apply function='abs'>", "</Apply>", 2000)),
                   "more than 1000 deep");
    assert_refused(arena_printf(&arena, TREE("", "%s"),
                                nested(&arena, "<CompoundPredicate booleanOperator='or'>",
                                       "</CompoundPredicate>", 2000)),
                   "more than 1000 deep");
    assert_refused(
        arena_printf(&arena, TREE("", "%s"), nested(&arena, "<Node>", "</Node>", 100000)),
        "more than 100000 deep");
    assert_refused(DERIVED("<DefineFunction name='f'><Apply function='f'/></DefineFunction>",
                           "<Apply function='f'/>"),
                   "calls itself");
    arena_free(&arena);
}

TEST(functions_that_double_at_each_level_are_bounded) {
    struct buffer functions = {0};
    for (int i = 0; i < 60; i++)
        buffer_printf(&functions,
                      "<DefineFunction name='f%d'><Apply function='+'><Apply "
                      "function='f%d'/><Apply function='f%d'/></Apply></DefineFunction>",
                      i, i + 1, i + 1);
    assert_refused(
        filled(DERIVED("%s<DefineFunction name='f60'><Constant>1</Constant></DefineFunction>",
                       "<Apply function='f0'/>"),
               buffer_string(&functions)),
        "grows too large");
    buffer_free(&functions);
}

RUN_TESTS(T(a_refusal_has_a_name_and_a_place), T(a_prefix_and_commentary_change_nothing),
          T(what_is_not_plain_pmml_is_refused), T(what_is_not_implemented_is_refused),
          T(mistakes_are_refused), T(nesting_is_bounded),
          T(functions_that_double_at_each_level_are_bounded))
