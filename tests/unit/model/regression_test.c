#include "cases.h"

#define CLASS_TABLE(class, intercept)                                                              \
    "<RegressionTable targetCategory='" class "' intercept='" intercept "'/>"
#define LN_2 "0.6931471805599453"
#define LN_3 "1.0986122886681098"
/* The parameters are 1, x squared, and x where c is red. */
#define GENERAL(function, attributes, cells)                                                       \
    MODEL("GeneralRegressionModel", function, attributes,                                          \
          "<ParameterList><Parameter name='one'/><Parameter name='square'/><Parameter "            \
          "name='red'/></ParameterList>"                                                           \
          "<FactorList><Predictor name='c'/></FactorList><CovariateList><Predictor "               \
          "name='x'/></CovariateList>"                                                             \
          "<PPMatrix><PPCell parameterName='square' predictorName='x' value='2'/>"                 \
          "<PPCell parameterName='red' predictorName='x' value='1'/>"                              \
          "<PPCell parameterName='red' predictorName='c' value='red'/></PPMatrix>"                 \
          "<ParamMatrix>" cells "</ParamMatrix>")
#define BETA(parameter, beta) "<PCell parameterName='" parameter "' beta='" beta "'/>"
#define INTERCEPT(class, beta)                                                                     \
    "<PCell parameterName='one' targetCategory='" class "' beta='" beta "'/>"

TEST(terms_add_up) {
    const char *pmml =
        PMML(MODEL("RegressionModel", "regression", "",
                   TABLE("1", "<NumericPredictor name='x' exponent='2' coefficient='3'/>"
                              "<CategoricalPredictor name='c' value='red' coefficient='100'/>"
                              "<PredictorTerm coefficient='10'><FieldRef field='x'/><FieldRef "
                              "field='y'/></PredictorTerm>")));
    assert_scores(pmml, "x=2,y=3,c=red", "173");
    assert_scores(pmml, "x=2,y=3", "73");
    assert_scores(pmml, "x=2,c=red", "none");
}

TEST(a_number_is_normalized) {
    static const char *const at_one[][2] = {
        {"none", "1"},
        {"exp", "2.718281828"},
        {"logit", "0.7310585786"},
        {"softmax", "0.7310585786"},
        {"probit", "0.8413447461"},
        {"cloglog", "0.9340119642"},
        {"loglog", "0.6922006276"},
        {"cauchit", "0.75"},
    };
    TABLE_EACH (row, at_one)
        assert_scores(filled(PMML(MODEL("RegressionModel", "regression", "normalizationMethod='%s'",
                                        TABLE("1", ""))),
                             (*row)[0]),
                      "", (*row)[1]);
}

static const char *classifier(const char *optype, const char *method, const char *tables) {
    return filled(
        DOCUMENT(FIELDS TARGET("%s", THREE_CLASSES),
                 MODEL("RegressionModel", "classification", "normalizationMethod='%s'", "%s")),
        optype, method, tables);
}

TEST(tables_become_probabilities) {
    assert_scores(classifier("categorical", "logit", CLASS_TABLE("b", LN_3) CLASS_TABLE("a", "9")),
                  "", "b 0.25 0.75 0");
    assert_scores(
        classifier("categorical", "softmax", CLASS_TABLE("a", "1000") CLASS_TABLE("b", "1000")), "",
        "a 0.5 0.5 0");
    const char *three = CLASS_TABLE("a", "0.1") CLASS_TABLE("b", "0.3") CLASS_TABLE("c", "0.1");
    assert_scores(classifier("categorical", "simplemax", three), "", "b 0.2 0.6 0.2");
    assert_scores(classifier("categorical", "none", three), "", "c 0.1 0.3 0.6");
    assert_scores(classifier("ordinal", "none", three), "", "c 0.1 0.2 0.7");
    assert_refused(classifier("categorical", "probit", three), "normalizationMethod=\"probit\"");
}

TEST(targets_limit_then_rescale_then_round) {
    const char *pmml = PMML(COPY_OF(
        "x", "<Targets><Target field='t' min='0' max='10' rescaleFactor='0.5' rescaleConstant='1' "
             "castInteger='ceiling'><TargetValue defaultValue='42'/></Target></Targets>"));
    assert_scores(pmml, "x=3", "3");
    assert_scores(pmml, "x=30", "6");
    assert_scores(pmml, "", "42");
}

TEST(a_number_transformed_in_output_is_the_prediction) {
#define DOUBLED(field, attributes)                                                                 \
    PMML(COPY_OF("x", "<Output><OutputField name='raw'/><OutputField name='twice' "                \
                      "feature='transformedValue' " attributes                                     \
                      "><Apply function='*'><FieldRef field='" field                               \
                      "'/><Constant>2</Constant></Apply></OutputField></Output>"))
    assert_scores(DOUBLED("raw", ""), "x=3", "6");
    assert_scores(DOUBLED("raw", "isFinalResult='false'"), "x=3", "3");
    assert_scores(DOUBLED("y", ""), "x=3,y=10", "3");
}

TEST(parameters_multiply_their_predictors) {
    const char *pmml = PMML(GENERAL("regression", "modelType='generalLinear'",
                                    BETA("one", "1") BETA("square", "2") BETA("red", "10")));
    assert_scores(pmml, "x=3,c=red", "49");
    assert_scores(pmml, "x=3,c=blue", "19");
    assert_scores(pmml, "x=3", "none");
}

TEST(links_offsets_and_trials) {
    static const char *const cases[][3] = {
        {"linkFunction='identity' offsetValue='2'", "1", "3"},
        {"linkFunction='log' offsetVariable='y'", "-4", "1"},
        {"linkFunction='logit' trialsVariable='y'", LN_3, "3"},
        {"linkFunction='logc'", "-" LN_2, "0.5"},
        {"linkFunction='negbin' distParameter='4'", "-" LN_2, "0.25"},
        {"linkFunction='power' linkParameter='0.5'", "3", "9"},
        {"linkFunction='power' linkParameter='0'", LN_2, "2"},
        {"linkFunction='oddspower' linkParameter='2'", "4", "0.75"},
    };
    TABLE_EACH (row, cases)
        assert_scores(filled(PMML(GENERAL("regression", "modelType='generalizedLinear' %s",
                                          BETA("one", "%s"))),
                             (*row)[0], (*row)[1]),
                      "y=4", (*row)[2]);
}

TEST(general_classifiers) {
    assert_scores(
        PMML(GENERAL("classification", "modelType='generalizedLinear' linkFunction='logit'",
                     INTERCEPT("a", LN_3))),
        "", "a 0.75 0.25");
    assert_scores(
        PMML(GENERAL(
            "classification",
            "modelType='generalizedLinear' linkFunction='logit' targetReferenceCategory='a'",
            BETA("one", LN_3))),
        "", "b 0.25 0.75");
    assert_scores(DOCUMENT(FIELDS TARGET("categorical", THREE_CLASSES),
                           GENERAL("classification", "modelType='multinomialLogistic'",
                                   INTERCEPT("a", LN_2) INTERCEPT("c", "0"))),
                  "", "a 0.5 0.25 0.25");
    assert_scores(
        DOCUMENT(FIELDS TARGET("ordinal", THREE_CLASSES),
                 GENERAL("classification", "modelType='ordinalMultinomial' cumulativeLink='logit'",
                         INTERCEPT("a", "-1") INTERCEPT("b", "0.0986122886681098")
                             BETA("square", "1"))),
        "x=1", "a 0.5 0.25 0.25");
}

static const char *clusters(const char *measure, const char *on_x) {
    return filled(
        PMML(MODEL("ClusteringModel", "clustering", "modelClass='centerBased'",
                   "<ComparisonMeasure kind='distance'>%s</ComparisonMeasure><ClusteringField "
                   "field='x' %s/><ClusteringField field='y'/>"
                   "<Cluster id='axis' name='unused'><Array>4 0</Array></Cluster><Cluster "
                   "name='diagonal'><Array>2.5 2.5</Array></Cluster>"
                   "<Cluster><Array>50 50</Array></Cluster>")),
        measure, on_x);
}

TEST(the_nearest_centre_depends_on_the_measure) {
    assert_scores(clusters("<euclidean/>", ""), "x=0,y=0", "diagonal");
    assert_scores(clusters("<cityBlock/>", ""), "x=0,y=0", "axis");
    assert_scores(clusters("<chebychev/>", ""), "x=0,y=0", "diagonal");
    assert_scores(clusters("<minkowski p-parameter='1.1'/>", ""), "x=0,y=0", "axis");
    assert_scores(clusters("<euclidean/>", "fieldWeight='0.5'"), "x=0,y=0", "axis");
    assert_scores(clusters("<euclidean/>", "compareFunction='delta'"), "x=0,y=0", "axis");
    assert_scores(clusters("<euclidean/>", ""), "y=40", "3");
    assert_scores(clusters("<euclidean/>", ""), "", "none");
}

RUN_TESTS(T(terms_add_up), T(a_number_is_normalized), T(tables_become_probabilities),
          T(targets_limit_then_rescale_then_round),
          T(a_number_transformed_in_output_is_the_prediction),
          T(parameters_multiply_their_predictors), T(links_offsets_and_trials),
          T(general_classifiers), T(the_nearest_centre_depends_on_the_measure))
