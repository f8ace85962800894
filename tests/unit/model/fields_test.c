/* Validity, treatments and transformations, seen through a model that predicts one field. */
#include "cases.h"

#define REF(field) "<FieldRef field='" field "'/>"
#define VALUE(text) "<Constant>" text "</Constant>"
#define APPLY(function, arguments) "<Apply function='" function "'>" arguments "</Apply>"
#define DERIVED(name, type, expression)                                                            \
    "<DerivedField name='" name "' dataType='" type "'>" expression "</DerivedField>"

static const char *treated(const char *type, const char *domain, const char *treatment) {
    return filled(DOCUMENT("<DataField name='x' dataType='%s'>%s</DataField>",
                           "<RegressionModel functionName='regression'><MiningSchema>"
                           "<MiningField name='x' %s/></MiningSchema>" TABLE(
                               "0", TIMES("x", "1")) "</RegressionModel>"),
                  type, domain, treatment);
}

static const char *derived_with(const char *definitions, const char *expression) {
    return filled(PMML("<TransformationDictionary>%s" DERIVED(
                      "d", "double", "%s") "</TransformationDictionary>" COPY_OF("d", "")),
                  definitions, expression);
}

static const char *derived(const char *expression) {
    return derived_with("", expression);
}

TEST(invalid_and_missing_values_are_treated) {
    const char *domain =
        "<Interval closure='closedOpen' leftMargin='0' rightMargin='10'/>"
        "<Value value='-999' property='missing'/><Value value='NA' property='missing'/>"
        "<Value value='5' property='invalid'/>";
    static const char *const cases[][3] = {
        {"", "x=0", "0"},
        {"", "x=10", "none"},
        {"", "x=5", "none"},
        {"", "", "none"},
        {"invalidValueTreatment='asIs'", "x=10", "10"},
        {"invalidValueTreatment='asIs'", "x=word", "none"},
        {"missingValueReplacement='7'", "", "7"},
        {"missingValueReplacement='7'", "x=-999", "7"},
        {"missingValueReplacement='7'", "x=NA", "7"},
        {"missingValueReplacement='7'", "x=word", "none"},
        {"missingValueReplacement='7' invalidValueTreatment='asMissing'", "x=11", "7"},
        {"invalidValueTreatment='asValue' invalidValueReplacement='3'", "x=11", "3"},
        {"outliers='asExtremeValues' lowValue='2' highValue='4'", "x=9", "4"},
        {"outliers='asExtremeValues' lowValue='2' highValue='4'", "x=1", "2"},
        {"outliers='asMissingValues' highValue='4' missingValueReplacement='1'", "x=9", "1"},
    };
    TABLE_EACH (row, cases)
        assert_scores(treated("double", domain, (*row)[0]), (*row)[1], (*row)[2]);
}

TEST(a_cell_is_converted_to_its_fields_type) {
    assert_scores(treated("float", "", ""), "x=16777217", "16777216");
    assert_scores(treated("integer", "", ""), "x=2.5", "none");
    assert_scores(treated("boolean", "", ""), "x=true", "1");
    const char *spelt = DOCUMENT(
        "<DataField name='c' dataType='string'><Value value='01'/><Value "
        "value='FALSE'/></DataField>",
        "<RegressionModel functionName='regression'><MiningSchema><MiningField "
        "name='c'/></MiningSchema>" TABLE(
            "0",
            "<CategoricalPredictor name='c' value='01' coefficient='4'/>") "</RegressionModel>");
    assert_scores(spelt, "c=1", "4");
    assert_scores(spelt, "c=false", "0");
    assert_scores(spelt, "c=2", "none");
}

TEST(fields_are_rescaled_and_binned) {
#define LINE(attributes)                                                                           \
    "<NormContinuous field='x' " attributes                                                        \
    "><LinearNorm orig='0' norm='0'/><LinearNorm orig='10' norm='1'/><LinearNorm orig='20' "       \
    "norm='5'/></NormContinuous>"
    assert_scores(derived(LINE("")), "x=15", "3");
    assert_scores(derived(LINE("")), "x=-10", "-1");
    assert_scores(derived(LINE("")), "x=30", "9");
    assert_scores(derived(LINE("outliers='asExtremeValues'")), "x=30", "5");
    assert_scores(derived(LINE("outliers='asMissingValues'")), "x=30", "none");
    assert_scores(derived(LINE("mapMissingTo='8'")), "", "8");
    const char *indicator = "<NormDiscrete field='c' value='red' mapMissingTo='-1'/>";
    assert_scores(derived(indicator), "c=red", "1");
    assert_scores(derived(indicator), "c=blue", "0");
    assert_scores(derived(indicator), "", "-1");
    const char *bins =
        "<Discretize field='x' defaultValue='9' mapMissingTo='8'>"
        "<DiscretizeBin binValue='1'><Interval closure='openOpen' rightMargin='0'/></DiscretizeBin>"
        "<DiscretizeBin binValue='2'><Interval closure='closedOpen' leftMargin='0' "
        "rightMargin='5'/></DiscretizeBin></Discretize>";
    assert_scores(derived(bins), "x=-3", "1");
    assert_scores(derived(bins), "x=0", "2");
    assert_scores(derived(bins), "x=5", "9");
    assert_scores(derived(bins), "", "8");
}

TEST(a_table_maps_several_fields) {
    const char *map = "<MapValues outputColumn='data:out' defaultValue='9' mapMissingTo='8'>"
                      "<FieldColumnPair field='c' column='colour'/><FieldColumnPair field='x' "
                      "column='size'/><InlineTable>"
                      "<row><colour>red</colour><size>1</size><data:out>10</data:out></row>"
                      "<row><colour>blue</colour><size>1</size><data:out>20</data:out></row>"
                      "<row><colour>red</colour><size>2.0</size><data:out>30</data:out></row></"
                      "InlineTable></MapValues>";
    assert_scores(derived(map), "c=red,x=2", "30");
    assert_scores(derived(map), "c=blue,x=1", "20");
    assert_scores(derived(map), "c=blue,x=2", "9");
    assert_scores(derived(map), "c=blue", "8");
}

TEST(built_in_functions) {
    static const char *const cases[][3] = {
        {APPLY("-", REF("x") REF("y")), "x=5,y=2", "3"},
        {APPLY("-", REF("x") REF("y")), "x=5", "none"},
        {APPLY("modulo", REF("x") VALUE("3")), "x=-7", "2"},
        {APPLY("round", REF("x")), "x=-2.5", "-2"},
        {APPLY("rint", REF("x")), "x=2.5", "2"},
        {APPLY("pow", REF("x") VALUE("3")), "x=2", "8"},
        {APPLY("x-hypot", REF("x") REF("y")), "x=3,y=4", "5"},
        {APPLY("threshold", REF("x") VALUE("2")), "x=2", "0"},
        {APPLY("avg", REF("x") REF("y") VALUE("4")), "x=1", "2.5"},
        {APPLY("median", REF("x") REF("y") VALUE("4")), "x=9,y=1", "4"},
        {APPLY("normalCDF", REF("x") VALUE("1") VALUE("2")), "x=3", "0.8413447461"},
        {APPLY("if", APPLY("isMissing", REF("x")) VALUE("1") REF("x")), "", "1"},
        {APPLY("if", APPLY("lessThan", REF("x") VALUE("0")) VALUE("1")), "x=1", "none"},
        {APPLY("and", APPLY("isNotMissing", REF("x")) APPLY("equal", REF("x") VALUE("1"))), "",
         "0"},
        {APPLY("isIn", REF("c") VALUE("red") VALUE("7")), "c=7", "1"},
        {APPLY("equal", APPLY("uppercase", REF("c")) VALUE("RED")), "c=Red", "1"},
        {APPLY("equal", APPLY("lowercase", REF("c")) REF("c")), "c=unheard", "1"},
        {APPLY("equal", APPLY("substring", REF("c") VALUE("2") VALUE("2")) VALUE("éc")), "c=décor",
         "1"},
        {APPLY("concat", APPLY("trimBlanks", VALUE(" 4. ")) REF("c")), "c=25", "4.25"},
    };
    TABLE_EACH (row, cases)
        assert_scores(derived((*row)[0]), (*row)[1], (*row)[2]);
}

TEST(a_call_says_what_stands_in_for_no_result) {
#define RATIO(attributes) "<Apply function='/' " attributes ">" REF("x") REF("y") "</Apply>"
    assert_scores(derived(RATIO("mapMissingTo='1' defaultValue='2'")), "x=1", "1");
    assert_scores(derived(RATIO("defaultValue='2'")), "x=1", "2");
    assert_scores(derived(RATIO("defaultValue='2'")), "x=1,y=0", "none");
    assert_scores(derived(RATIO("defaultValue='2' invalidValueTreatment='asMissing'")), "x=1,y=0",
                  "2");
    assert_scores(
        derived_with(DERIVED("ratio", "double", RATIO("")),
                     APPLY("if", APPLY("equal", REF("y") VALUE("0")) VALUE("5") REF("ratio"))),
        "x=1,y=0", "5");
}

TEST(floats_round_at_each_step) {
    assert_scores(derived_with(DERIVED("f", "float", REF("x")), APPLY("+", REF("f") VALUE("1"))),
                  "x=16777216", "16777216");
    assert_scores(derived(APPLY("+", REF("x") VALUE("1"))), "x=16777216", "16777217");
}

TEST(a_defined_function_can_be_called_within_its_own_arguments) {
    const char *gap =
        "<DefineFunction name='gap'><ParameterField name='x'/><ParameterField name='z'/>" APPLY(
            "-", REF("x") REF("z")) "</DefineFunction>";
    assert_scores(derived_with(gap, APPLY("gap", REF("y") APPLY("gap", REF("x") VALUE("1")))),
                  "x=3,y=10", "8");
}

RUN_TESTS(T(invalid_and_missing_values_are_treated), T(a_cell_is_converted_to_its_fields_type),
          T(fields_are_rescaled_and_binned), T(a_table_maps_several_fields), T(built_in_functions),
          T(a_call_says_what_stands_in_for_no_result), T(floats_round_at_each_step),
          T(a_defined_function_can_be_called_within_its_own_arguments))
