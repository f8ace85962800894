#include "feedtop/data/exposition.h"

#include "feedtop/base/utf8.h"

/* Past this, what has been gathered goes on even though the scrape is not complete. */
enum { MOST_SAMPLES = 1000 * 1000, MOST_FAMILIES = 65536 };

enum family_type { UNDECLARED, GAUGE, COUNTER, DISTRIBUTION };

struct sample_label {
    struct slice name, value;
};

struct sample {
    struct slice name, value, time;
    ARRAY(struct sample_label) labels;
};

struct exposition {
    struct names families;
    ARRAY(enum family_type) types; /* by family */
    struct names heads;            /* labels and time */
    ARRAY(struct buffer) rows;     /* by head */
    struct names series;
    struct sample sample;
    struct buffer text;
};

static struct slice take_name(struct slice *text) {
    struct slice name = {text->data, 0};
    while (name.size < text->size &&
           (is_letter(name.data[name.size]) || is_one_of(name.data[name.size], "_:") ||
            (name.size > 0 && (is_digit(name.data[name.size]) || name.data[name.size] == '.'))))
        name.size++;
    *text = slice_trim(slice_from(*text, name.size));
    return name;
}

static struct slice take_word(struct slice *text) {
    struct slice word = {text->data, 0};
    while (word.size < text->size && !is_blank(word.data[word.size]))
        word.size++;
    *text = slice_trim(slice_from(*text, word.size));
    return word;
}

static bool take_mark(struct slice *text, const char *mark) {
    bool is_there = slice_take(text, mark);
    *text = slice_trim(*text);
    return is_there;
}

bool exposition_take_label(struct slice *text, struct slice *name, struct slice *value) {
    struct slice rest = *text;
    *name = take_name(&rest);
    if (name->size == 0 || !take_mark(&rest, "=") || !slice_take(&rest, "\""))
        return false;
    *value = (struct slice){rest.data, 0};
    while (value->size < rest.size && rest.data[value->size] != '"')
        value->size += rest.data[value->size] == '\\' ? 2 : 1;
    if (value->size >= rest.size)
        return false;
    *text = slice_trim(slice_from(rest, value->size + 1));
    take_mark(text, ",");
    return true;
}

static int compare_labels(const void *a, const void *b) {
    return slice_compare(((const struct sample_label *)a)->name,
                         ((const struct sample_label *)b)->name);
}

static bool read_sample(struct slice line, struct sample *sample) {
    struct sample_label label;
    double number;
    sample->name = take_name(&line);
    sample->labels.count = 0;
    if (take_mark(&line, "{")) {
        while (exposition_take_label(&line, &label.name, &label.value))
            if (label.value.size > 0) /* an empty label is the same as none */
                *ARRAY_PUSH(&sample->labels) = label;
        if (!take_mark(&line, "}"))
            return false;
    }
    ARRAY_SORT(&sample->labels, compare_labels);
    line = slice_trim(slice_cut(&line, '#')); /* an exemplar may follow */
    sample->value = take_word(&line);
    sample->time = take_word(&line);
    return sample->name.size > 0 && line.size == 0 &&
           (number_parse(sample->value, &number) ||
            slice_among(sample->value, "nan inf +inf -inf infinity +infinity -infinity")) &&
           (sample->time.size == 0 || number_parse(sample->time, &number));
}

bool exposition_is_meant(const char *format, struct slice first_bytes) {
    if (format)
        return slice_among(slice_of(format), EXPOSITION_FORMAT);
    slice_take(&first_bytes, BYTE_ORDER_MARK);
    struct slice line = {0};
    bool is_declared = false;
    while (first_bytes.size > 0 && (line.size == 0 || line.data[0] == '#')) {
        line = slice_trim(slice_cut(&first_bytes, '\n'));
        is_declared |= slice_starts_with(line, "# HELP ") || slice_starts_with(line, "# TYPE ");
    }
    struct sample sample = {0};
    bool is_labelled = line.size > 0 && read_sample(line, &sample) && sample.labels.count > 0;
    ARRAY_FREE(&sample.labels);
    return is_declared || is_labelled;
}

struct exposition *exposition_new(void) {
    return NEW(struct exposition);
}

static void read_comment(struct exposition *exposition, struct slice line) {
    if (!slice_is(take_word(&line), "TYPE") || exposition->types.count == MOST_FAMILIES)
        return;
    uint32_t family = names_add(&exposition->families, text_of(take_word(&line)));
    ARRAY_RESIZE(&exposition->types, names_count(&exposition->families));
    exposition->types.items[family] = slice_among(line, "counter")             ? COUNTER
                                      : slice_among(line, "histogram summary") ? DISTRIBUTION
                                      : slice_among(line, "untyped unknown")   ? UNDECLARED
                                                                               : GAUGE;
}

static enum family_type type_of(const struct exposition *exposition, struct slice name,
                                const char *ending) {
    if (!slice_ends_with(name, ending))
        return UNDECLARED;
    uint32_t family =
        names_find(&exposition->families, text_of(slice_first(name, name.size - strlen(ending))));
    return family == NO_ID ? UNDECLARED : exposition->types.items[family];
}

static bool is_counter(const struct exposition *exposition, struct slice name) {
    static const char *const parts[] = {"_bucket", "_sum", "_count"};
    if (type_of(exposition, name, "") != UNDECLARED)
        return type_of(exposition, name, "") == COUNTER;
    TABLE_EACH (part, parts)
        if (type_of(exposition, name, *part) == DISTRIBUTION)
            return true;
    return slice_ends_with(name, "_total");
}

/* A bucket's bound, or a quantile, names a column, so that a distribution stays on one row. */
static bool names_a_column(const struct sample *sample, struct sample_label label) {
    double number;
    return (number_parse(label.value, &number) || slice_is(label.value, "+Inf")) &&
           slice_is(label.name, slice_ends_with(sample->name, "_bucket") ? "le" : "quantile");
}

static void print_head(struct buffer *out, const struct sample *sample) {
    buffer_add_char(out, '{');
    ARRAY_EACH (label, &sample->labels)
        if (!names_a_column(sample, *label))
            buffer_printf(out, "%s%.*s=\"%.*s\"", out->size > 1 ? "," : "", SLICE_ARGS(label->name),
                          SLICE_ARGS(label->value));
    buffer_add_string(out, sample->time.size > 0 ? "} @" : "}");
    buffer_add(out, sample->time);
}

static void print_column(struct buffer *out, const struct sample *sample) {
    buffer_add_char(out, ' ');
    buffer_add(out, sample->name);
    ARRAY_EACH (label, &sample->labels)
        if (names_a_column(sample, *label))
            buffer_printf(
                out, ".%.*s_%.*s", SLICE_ARGS(label->name),
                SLICE_ARGS(slice_is(label->value, "+Inf") ? slice_of("inf") : label->value));
}

static void add_sample(struct exposition *exposition, struct buffer *out) {
    const struct sample *sample = &exposition->sample;
    struct buffer *text = &exposition->text;
    text->size = 0;
    print_head(text, sample);
    size_t head_size = text->size;
    print_column(text, sample);
    struct text series = text_of(buffer_slice(text)),
                head = text_of(slice_first(series.slice, head_size));
    if (names_find(&exposition->series, series) != NO_ID ||
        names_count(&exposition->series) == MOST_SAMPLES)
        exposition_flush(exposition, out);
    names_add(&exposition->series, series);
    uint32_t index = names_add(&exposition->heads, head);
    if (index == exposition->rows.count)
        buffer_add(ARRAY_PUSH(&exposition->rows), head.slice);
    struct buffer *row = &exposition->rows.items[index];
    buffer_add(row, slice_from(series.slice, head_size));
    buffer_add_string(row, is_counter(exposition, sample->name) ? "+=" : "=");
    buffer_add(row, sample->value);
}

void exposition_add(struct exposition *exposition, struct slice lines, struct buffer *out) {
    while (lines.size > 0) {
        struct slice line = slice_trim(slice_cut(&lines, '\n'));
        slice_take(&line, BYTE_ORDER_MARK);
        if (take_mark(&line, "#")) {
            read_comment(exposition, line);
        } else if (read_sample(line, &exposition->sample)) {
            add_sample(exposition, out);
        } else if (line.size > 0) {
            buffer_add(out, line);
            buffer_add_char(out, '\n');
        }
    }
}

void exposition_flush(struct exposition *exposition, struct buffer *out) {
    ARRAY_EACH (row, &exposition->rows) {
        buffer_add(out, buffer_slice(row));
        buffer_add_char(out, '\n');
        buffer_free(row);
    }
    ARRAY_FREE(&exposition->rows);
    names_free(&exposition->heads);
    names_free(&exposition->series);
}

void exposition_free(struct exposition *exposition) {
    if (!exposition)
        return;
    exposition_flush(exposition, &exposition->text);
    names_free(&exposition->families);
    ARRAY_FREE(&exposition->types);
    ARRAY_FREE(&exposition->sample.labels);
    buffer_free(&exposition->text);
    free(exposition);
}
