/* A list of what is allowed, so that an element nobody thought of is refused and not skipped. */
#include "grammar.h"

#include "feedtop/base/memory.h"

#define MODELS "TreeModel MiningModel RegressionModel GeneralRegressionModel ClusteringModel"
#define MODEL_PARTS "MiningSchema Output Targets LocalTransformations "
#define EXPRESSIONS "FieldRef Constant Apply NormContinuous NormDiscrete Discretize MapValues"
#define PREDICATES "SimplePredicate True False SimpleSetPredicate CompoundPredicate"

/* Any element that is named as a child and has no rule of its own must be empty. */
static const struct grammar_rule rules[] = {
    {"Node", "Node ScoreDistribution " PREDICATES},
    {"CompoundPredicate", PREDICATES},
    {"SimpleSetPredicate", "Array"},
    {"Array", "", .has_text = true},
    {"PMML", "DataDictionary TransformationDictionary " MODELS},
    {"DataDictionary", "DataField"},
    {"DataField", "Value Interval"},
    {"TransformationDictionary", "DerivedField DefineFunction"},
    {"LocalTransformations", "DerivedField"},
    {"DerivedField", "Value Interval " EXPRESSIONS},
    {"DefineFunction", "ParameterField " EXPRESSIONS},
    {"Constant", "", .has_text = true},
    {"Apply", EXPRESSIONS},
    {"NormContinuous", "LinearNorm"},
    {"Discretize", "DiscretizeBin"},
    {"DiscretizeBin", "Interval"},
    {"MapValues", "FieldColumnPair InlineTable"},
    {"InlineTable", "row"},
    {"row", ""},
    {"MiningSchema", "MiningField"},
    {"Output", "OutputField"},
    {"OutputField", "Value " EXPRESSIONS},
    {"Targets", "Target"},
    {"Target", "TargetValue"},
    {"TreeModel", MODEL_PARTS "Node"},
    {"MiningModel", MODEL_PARTS "Segmentation"},
    {"Segmentation", "Segment"},
    {"Segment", PREDICATES " " MODELS},
    {"RegressionModel", MODEL_PARTS "RegressionTable"},
    {"RegressionTable", "NumericPredictor CategoricalPredictor PredictorTerm"},
    {"PredictorTerm", "FieldRef"},
    {"GeneralRegressionModel",
     MODEL_PARTS "ParameterList FactorList CovariateList PPMatrix ParamMatrix"},
    {"ParameterList", "Parameter"},
    {"FactorList", "Predictor"},
    {"CovariateList", "Predictor"},
    {"PPMatrix", "PPCell"},
    {"ParamMatrix", "PCell"},
    {"ClusteringModel", MODEL_PARTS "ComparisonMeasure ClusteringField Cluster"},
    {"ComparisonMeasure", "euclidean squaredEuclidean chebychev cityBlock minkowski"},
    {"Cluster", "Array"},
};
static const struct grammar_rule empty = {"", ""}, cell = {"", "", .has_text = true};

static bool is_listed(const char *list, const char *name) {
    size_t size = strlen(name);
    for (const char *at = list; size > 0 && (at = strstr(at, name)); at += size)
        if ((at == list || at[-1] == ' ') && (at[size] == ' ' || at[size] == '\0'))
            return true;
    return false;
}

/* The cells of a table may have any name. */
static bool is_row(const struct grammar_rule *rule) {
    return rule && strcmp(rule->name, "row") == 0;
}

const struct grammar_rule *grammar_child(const struct grammar_rule *parent, const char *name) {
    if (is_row(parent))
        return &cell;
    if (!is_listed(parent ? parent->children : "PMML", name))
        return NULL;
    TABLE_EACH (rule, rules)
        if (rule->name[0] == name[0] && strcmp(rule->name, name) == 0)
            return rule;
    return &empty;
}

/* MissingValueWeights scales every cluster's distance alike, so it cannot change the nearest. */
bool grammar_is_commentary(const struct grammar_rule *parent, const char *name) {
    return parent && is_listed("Extension Header MiningBuildTask ModelStats ModelExplanation "
                               "ModelVerification Taxonomy Partition PCovMatrix Covariances "
                               "KohonenMap MissingValueWeights Decisions Categories",
                               name);
}

bool grammar_knows_extension(const char *name) {
    return is_listed("mathContext missingPredictionTreatment missingThreshold "
                     "invalidValueReplacement isFinalResult missing reportField",
                     name);
}

bool grammar_is_model(const char *name) {
    return is_listed(MODELS, name);
}

bool grammar_is_expression(const char *name) {
    return is_listed(EXPRESSIONS, name);
}

bool grammar_is_predicate(const char *name) {
    return is_listed(PREDICATES, name);
}
