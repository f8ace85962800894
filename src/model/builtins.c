#include "builtins.h"

#define OF_TWO(name, result)                                                                       \
    static double name(double a, double b) {                                                       \
        return result;                                                                             \
    }
OF_TWO(add, a + b)
OF_TWO(subtract, a - b)
OF_TWO(multiply, (a * b))
OF_TWO(divide, b == 0 ? NAN : a / b)
OF_TWO(modulo, a - floor(a / b) * b)
OF_TWO(is_equal, a == b)
OF_TWO(is_unequal, a != b)
OF_TWO(is_less, a < b)
OF_TWO(is_at_most, a <= b)
OF_TWO(is_greater, a > b)
OF_TWO(is_at_least, a >= b)

static double round_half_up(double value) {
    return floor(value) + (value - floor(value) >= 0.5);
}

static double negate(double truth) {
    return truth == 0;
}

static double is_missing(double value) {
    return isnan(value) != 0;
}

static double is_present(double value) {
    return !isnan(value);
}

double normal_distribution(double z) {
    return erfc(-z * M_SQRT1_2) / 2;
}

static double normal_density(double z) {
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

static double scaled_distribution(struct builtin_call call) {
    double deviation = call.values[2];
    return deviation > 0 ? normal_distribution((call.values[0] - call.values[1]) / deviation) : NAN;
}

static double scaled_density(struct builtin_call call) {
    double deviation = call.values[2];
    return deviation > 0 ? normal_density((call.values[0] - call.values[1]) / deviation) / deviation
                         : NAN;
}

static double fold(struct builtin_call call, double (*combine)(double, double)) {
    double result = call.values[0];
    for (size_t i = 1; i < call.count; i++)
        result = combine(result, call.values[i]);
    return result;
}

#define OF_MANY(name, result)                                                                      \
    static double name(struct builtin_call call) {                                                 \
        return result;                                                                             \
    }
OF_MANY(least, fold(call, fmin))
OF_MANY(greatest, fold(call, fmax))
OF_MANY(sum, fold(call, add))
OF_MANY(product, fold(call, multiply))
OF_MANY(average, fold(call, add) / (double)call.count)

static double median(struct builtin_call call) {
    datum_sort(call.values, call.count);
    return (call.values[(call.count - 1) / 2] + call.values[call.count / 2]) / 2;
}

/* One `decisive` argument settles it, even if others are missing. */
static double connect_truths(struct builtin_call call, bool decisive) {
    double result = !decisive;
    for (size_t i = 0; i < call.count; i++) {
        if (call.values[i] == decisive)
            return decisive;
        if (isnan(call.values[i]))
            result = NAN;
    }
    return result;
}

static double is_in(struct builtin_call call) {
    for (size_t i = 1; i < call.count; i++)
        if (call.values[i] == call.values[0])
            return true;
    return false;
}

OF_MANY(all, connect_truths(call, false))
OF_MANY(any, connect_truths(call, true))
OF_MANY(is_not_in, negate(is_in(call)))

static struct slice text_at(struct builtin_call call, size_t index) {
    return scorer_text(call.scorer, call.values[index]);
}

/* Goes by way of the draft, since numbering a text may move the one that it is part of. */
static double copy_text(struct scorer *scorer, struct slice text) {
    scorer->draft.size = 0;
    buffer_add(&scorer->draft, text);
    return scorer_number_text(scorer, buffer_slice(&scorer->draft));
}

/* The case of other letters depends on the language, so they give no result. */
static double change_case(struct builtin_call call, bool is_upper) {
    struct buffer *draft = &call.scorer->draft;
    struct slice text = text_at(call, 0);
    draft->size = 0;
    for (const char *c = text.data; c < slice_end(text); c++) {
        if (*c & 0x80)
            return NAN;
        buffer_add_char(draft, (char)(is_upper && is_letter(*c) ? *c & ~0x20 : ascii_lower(*c)));
    }
    return scorer_number_text(call.scorer, buffer_slice(draft));
}

OF_MANY(uppercase, change_case(call, true))
OF_MANY(lowercase, change_case(call, false))
OF_MANY(trim_blanks, copy_text(call.scorer, slice_trim(text_at(call, 0))))

static size_t bytes_in_characters(struct slice text, double characters) {
    size_t size = 0;
    for (size_t seen = 0; size < text.size && (double)seen < characters; seen++)
        for (size++; size < text.size && (text.data[size] & 0xC0) == 0x80;)
            size++;
    return size;
}

static double substring(struct builtin_call call) {
    if (call.values[1] < 1 || call.values[2] < 0)
        return NAN;
    struct slice text = text_at(call, 0);
    text = slice_from(text, bytes_in_characters(text, call.values[1] - 1));
    return copy_text(call.scorer, slice_first(text, bytes_in_characters(text, call.values[2])));
}

static double concatenate(struct builtin_call call) {
    struct buffer *draft = &call.scorer->draft;
    draft->size = 0;
    for (size_t i = 0; i < call.count && draft->size <= MOST_ROW_TEXT; i++)
        buffer_add(draft, text_at(call, i));
    return scorer_number_text(call.scorer, buffer_slice(draft));
}

static const struct pmml_builtin builtins[] = {
    {"+", SIGNATURE_ARITHMETIC, 2, 2, .of_two = add},
    {"-", SIGNATURE_ARITHMETIC, 2, 2, .of_two = subtract},
    {"*", SIGNATURE_ARITHMETIC, 2, 2, .of_two = multiply},
    {"/", SIGNATURE_REAL, 2, 2, .of_two = divide},
    {"modulo", SIGNATURE_ARITHMETIC, 2, 2, .of_two = modulo},
    {"threshold", SIGNATURE_ARITHMETIC, 2, 2, .of_two = is_greater},
    {"abs", SIGNATURE_ARITHMETIC, 1, 1, fabs},
    {"min", SIGNATURE_ARITHMETIC, 1, SIZE_MAX, .of_many = least, MISSING_LEFT_OUT},
    {"max", SIGNATURE_ARITHMETIC, 1, SIZE_MAX, .of_many = greatest, MISSING_LEFT_OUT},
    {"sum", SIGNATURE_ARITHMETIC, 1, SIZE_MAX, .of_many = sum, MISSING_LEFT_OUT},
    {"product", SIGNATURE_ARITHMETIC, 1, SIZE_MAX, .of_many = product, MISSING_LEFT_OUT},
    {"avg", SIGNATURE_REAL, 1, SIZE_MAX, .of_many = average, MISSING_LEFT_OUT},
    {"median", SIGNATURE_REAL, 1, SIZE_MAX, .of_many = median, MISSING_LEFT_OUT},
    {"floor", SIGNATURE_WHOLE, 1, 1, floor},
    {"ceil", SIGNATURE_WHOLE, 1, 1, ceil},
    {"round", SIGNATURE_WHOLE, 1, 1, round_half_up},
    {"rint", SIGNATURE_ARITHMETIC, 1, 1, rint},
    {"pow", SIGNATURE_REAL, 2, 2, .of_two = pow},
    {"hypot", SIGNATURE_REAL, 2, 2, .of_two = hypot},
    {"atan2", SIGNATURE_REAL, 2, 2, .of_two = atan2},
    {"sqrt", SIGNATURE_REAL, 1, 1, sqrt},
    {"exp", SIGNATURE_REAL, 1, 1, exp},
    {"expm1", SIGNATURE_REAL, 1, 1, expm1},
    {"ln", SIGNATURE_REAL, 1, 1, log},
    {"ln1p", SIGNATURE_REAL, 1, 1, log1p},
    {"log10", SIGNATURE_REAL, 1, 1, log10},
    {"sin", SIGNATURE_REAL, 1, 1, sin},
    {"cos", SIGNATURE_REAL, 1, 1, cos},
    {"tan", SIGNATURE_REAL, 1, 1, tan},
    {"asin", SIGNATURE_REAL, 1, 1, asin},
    {"acos", SIGNATURE_REAL, 1, 1, acos},
    {"atan", SIGNATURE_REAL, 1, 1, atan},
    {"sinh", SIGNATURE_REAL, 1, 1, sinh},
    {"cosh", SIGNATURE_REAL, 1, 1, cosh},
    {"tanh", SIGNATURE_REAL, 1, 1, tanh},
    {"erf", SIGNATURE_REAL, 1, 1, erf},
    {"stdNormalCDF", SIGNATURE_REAL, 1, 1, normal_distribution},
    {"stdNormalPDF", SIGNATURE_REAL, 1, 1, normal_density},
    {"normalCDF", SIGNATURE_REAL, 3, 3, .of_many = scaled_distribution},
    {"normalPDF", SIGNATURE_REAL, 3, 3, .of_many = scaled_density},
    {"lessThan", SIGNATURE_ORDER, 2, 2, .of_two = is_less},
    {"lessOrEqual", SIGNATURE_ORDER, 2, 2, .of_two = is_at_most},
    {"greaterThan", SIGNATURE_ORDER, 2, 2, .of_two = is_greater},
    {"greaterOrEqual", SIGNATURE_ORDER, 2, 2, .of_two = is_at_least},
    {"equal", SIGNATURE_EQUALITY, 2, 2, .of_two = is_equal},
    {"notEqual", SIGNATURE_EQUALITY, 2, 2, .of_two = is_unequal},
    {"isIn", SIGNATURE_EQUALITY, 2, SIZE_MAX, .of_many = is_in},
    {"isNotIn", SIGNATURE_EQUALITY, 2, SIZE_MAX, .of_many = is_not_in},
    {"isMissing", SIGNATURE_EQUALITY, 1, 1, is_missing, .on_missing = MISSING_SEEN},
    {"isNotMissing", SIGNATURE_EQUALITY, 1, 1, is_present, .on_missing = MISSING_SEEN},
    {"not", SIGNATURE_LOGIC, 1, 1, negate},
    {"and", SIGNATURE_LOGIC, 1, SIZE_MAX, .of_many = all, MISSING_SEEN},
    {"or", SIGNATURE_LOGIC, 1, SIZE_MAX, .of_many = any, MISSING_SEEN},
    {"uppercase", SIGNATURE_TEXT, 1, 1, .of_many = uppercase},
    {"lowercase", SIGNATURE_TEXT, 1, 1, .of_many = lowercase},
    {"trimBlanks", SIGNATURE_TEXT, 1, 1, .of_many = trim_blanks},
    {"concat", SIGNATURE_TEXT, 1, SIZE_MAX, .of_many = concatenate, MISSING_LEFT_OUT},
    {"substring", SIGNATURE_SUBSTRING, 3, 3, .of_many = substring},
};

/* JPMML wrote x-name for the functions that PMML 4.4 then adopted. */
const struct pmml_builtin *pmml_builtin_find(const char *name) {
    struct slice plain = slice_of(name);
    slice_take(&plain, "x-");
    TABLE_EACH (builtin, builtins)
        if (slice_is(plain, builtin->name))
            return builtin;
    return NULL;
}
