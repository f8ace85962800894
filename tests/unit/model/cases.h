/* Small models written in line. Every expected value is worked out from the specification. */
#pragma once

#include "feedtop/base/number.h"
#include "feedtop/model/model.h"
#include "support.h"

#include <math.h>
#include <stdio.h>

/* The numbers x and y, the string c, and a target t with the classes a, b and c. */
#define FIELDS                                                                                     \
    "<DataField name='x' dataType='double'/><DataField name='y' dataType='double'/>"               \
    "<DataField name='c' dataType='string'/>"
#define TWO_CLASSES "<Value value='a'/><Value value='b'/>"
#define THREE_CLASSES TWO_CLASSES "<Value value='c'/>"
#define TARGET(optype, classes)                                                                    \
    "<DataField name='t' dataType='string' optype='" optype "'>" classes "</DataField>"
#define DOCUMENT(fields, rest)                                                                     \
    "<PMML version='4.4'><DataDictionary>" fields "</DataDictionary>" rest "</PMML>"
#define PMML(rest) DOCUMENT(FIELDS TARGET("categorical", TWO_CLASSES), rest)
#define SCHEMA                                                                                     \
    "<MiningSchema><MiningField name='x'/><MiningField name='y'/><MiningField name='c'/>"          \
    "<MiningField name='t' usageType='target'/></MiningSchema>"
#define MODEL(kind, function, attributes, body)                                                    \
    "<" kind " functionName='" function "' " attributes ">" SCHEMA body "</" kind ">"
#define TIMES(field, coefficient)                                                                  \
    "<NumericPredictor name='" field "' coefficient='" coefficient "'/>"
#define TABLE(intercept, terms)                                                                    \
    "<RegressionTable intercept='" intercept "'>" terms "</RegressionTable>"
#define COPY_OF(field, parts)                                                                      \
    MODEL("RegressionModel", "regression", "", parts TABLE("0", TIMES(field, "1")))
#define TEST_OF(field, operator, value)                                                            \
    "<SimplePredicate field='" field "' operator='" operator"' value='" value "'/>"

enum { MOST_INPUTS = 100 };

/* Good until the next call. */
static inline const char *__attribute__((format(printf, 1, 2))) filled(const char *format, ...) {
    static char text[1 << 14];
    va_list arguments;
    va_start(arguments, format);
    assert_true((size_t)vsnprintf(text, sizeof text, format, arguments) < sizeof text);
    va_end(arguments);
    return text;
}

static inline struct model *must_load(struct slice pmml, const char *origin) {
    struct error error;
    struct model *model = model_load(pmml, origin, &error);
    if (!model)
        fail_msg("%s", error.message);
    return model;
}

/* As a feed would give it: a number if it looks like one. */
static inline struct model_cell cell_of(struct slice text) {
    struct model_cell cell = {NAN};
    if (text.size > 0 && !number_parse(text, &cell.number))
        cell.text = text;
    return cell;
}

static inline struct model_cell cell_named(const char *row, const char *name) {
    for (struct slice rest = slice_of(row); rest.size > 0;) {
        struct slice value = slice_cut(&rest, ',');
        if (slice_is(slice_cut(&value, '='), name))
            return cell_of(value);
    }
    return (struct model_cell){NAN};
}

/* `row` is like "x=1,c=red". `expected` is the prediction or "none", then any probabilities. */
#define assert_scores(pmml, row, expected) assert_scores_at(pmml, row, expected, __FILE__, __LINE__)
static inline void assert_scores_at(const char *pmml, const char *row, const char *expected,
                                    const char *file, int line) {
    struct model *model = must_load(slice_of(pmml), file);
    struct model_cell cells[MOST_INPUTS];
    for (size_t i = 0; i < model_input_count(model); i++)
        cells[i] = cell_named(row, model_input_name(model, i));
    struct scorer *scorer = scorer_new(model);
    struct prediction prediction = scorer_score(scorer, cells);
    struct slice rest = slice_of(expected), value = slice_cut(&rest, ' ');
    struct slice text = prediction.value.text.data ? prediction.value.text : slice_of("none");
    if (!model_predicts_text(model))
        assert_close_at(prediction.value.number, cell_of(value).number, 1e-9, file, line);
    else if (!slice_equal(text, value))
        fail_msg("%s:%d: %s gives %.*s, not %s", file, line, row, SLICE_ARGS(text), expected);
    for (size_t i = 0; rest.size > 0; i++) {
        assert_true(i < model_class_count(model));
        assert_close_at(prediction.probabilities[i], cell_of(slice_cut(&rest, ' ')).number, 1e-9,
                        file, line);
    }
    scorer_free(scorer);
    model_free(model);
}

static inline void assert_refused(const char *pmml, const char *cause) {
    struct error error;
    if (model_load(slice_of(pmml), "m.pmml", &error))
        fail_msg("loaded, in spite of: %s", cause);
    if (!strstr(error.message, cause))
        fail_msg("\"%s\" does not say \"%s\"", error.message, cause);
}
