#include "capture.h"

/* Forks share the values that they had before they parted. */
struct kept_value {
    size_t holders;
    double value;
    struct kept_value *before;
};

struct gathered {
    struct spread spread;
    struct extremes extremes;
    double sum, rows;
    struct kept_value *values;
};

struct figure_kind {
    const char *name;
    double (*result)(const struct gathered *gathered, const struct step_figure *figure);
    bool keeps_values;
};

static char *place_texts(struct held_row *row) {
    return (char *)(row->cells + row->cell_count);
}

struct held_row *row_hold(const struct batch *batch, const struct schema *schema, size_t row) {
    size_t count = schema->columns.count,
           size = sizeof(struct held_row) + count * sizeof(struct held_cell) + READ_PADDING;
    for (size_t column = 0; column < count; column++)
        size += column_is_text(&schema->columns.items[column])
                    ? batch->columns.items[column].texts[row].slice.size
                    : 0;
    struct held_row *held = memory_resize(NULL, 1, size);
    *held = (struct held_row){1, (uint32_t)count, size, batch->times[row]};
    char *bytes = place_texts(held);
    for (uint32_t column = 0; column < count; column++) {
        struct vector values = batch_values(batch, schema, column);
        struct held_cell *cell = &held->cells[column];
        *cell = (struct held_cell){values.numbers ? values.numbers[row] : NAN,
                                   values.texts ? values.texts[row] : (struct text){{0}}};
        if (cell->text.slice.data)
            cell->text.slice.data = memcpy(bytes, cell->text.slice.data, cell->text.slice.size);
        bytes += cell->text.slice.size;
    }
    return held;
}

void row_release(struct held_row *row) {
    if (row && --row->holders == 0)
        free(row);
}

/* What is shared is saved once for each holder, but weighed only once. */
struct held_row *row_transfer(struct held_row *row, struct codec *codec) {
    if (!codec_present(codec, row))
        return NULL;
    if (row && codec->mode == CODEC_MEASURE) {
        codec_overhead(codec, row->size / row->holders);
        return row;
    }
    row = codec_block(codec, row, codec_count(codec, row ? row->size : 0));
    if (!codec_is_loading(codec))
        return row;
    row->holders = 1;
    char *bytes = place_texts(row);
    for (struct held_cell *cell = row->cells; cell < row->cells + row->cell_count; cell++) {
        cell->text.slice.data = cell->text.slice.data ? bytes : NULL;
        bytes += cell->text.slice.size;
    }
    return row;
}

static double count(const struct gathered *gathered, const struct step_figure *figure) {
    return figure->is_of_flags ? gathered->sum : gathered->spread.count;
}

static double sum(const struct gathered *gathered, const struct step_figure *figure) {
    return gathered->sum;
}

static double mean(const struct gathered *gathered, const struct step_figure *figure) {
    return gathered->spread.origin + gathered->spread.sum_from_origin / gathered->spread.count;
}

static double min(const struct gathered *gathered, const struct step_figure *figure) {
    return gathered->extremes.count > 0 ? gathered->extremes.min : NAN;
}

static double max(const struct gathered *gathered, const struct step_figure *figure) {
    return gathered->extremes.count > 0 ? gathered->extremes.max : NAN;
}

static double var(const struct gathered *gathered, const struct step_figure *figure) {
    return spread_variance(&gathered->spread);
}

static double sd(const struct gathered *gathered, const struct step_figure *figure) {
    return sqrt(spread_variance(&gathered->spread));
}

static double missing_rate(const struct gathered *gathered, const struct step_figure *figure) {
    return 1 - gathered->spread.count / gathered->rows;
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double *sorted_values(const struct gathered *gathered, size_t *count) {
    double *values = NEW_ARRAY(double, (size_t)gathered->spread.count);
    *count = 0;
    for (const struct kept_value *kept = gathered->values; kept; kept = kept->before)
        values[(*count)++] = kept->value;
    array_sort(values, *count, sizeof *values, compare_numbers);
    return values;
}

static double distinct(const struct gathered *gathered, const struct step_figure *figure) {
    size_t count, different = 0;
    double *values = sorted_values(gathered, &count);
    for (size_t i = 0; i < count; i++)
        different += i == 0 || values[i] != values[i - 1];
    free(values);
    return (double)different;
}

static double quantile(const struct gathered *gathered, const struct step_figure *figure) {
    size_t count;
    double *values = sorted_values(gathered, &count), rank = figure->share * ((double)count - 1);
    double result =
        count == 0 ? NAN
                   : values[(size_t)rank] +
                         (rank - floor(rank)) * (values[(size_t)ceil(rank)] - values[(size_t)rank]);
    free(values);
    return result;
}

static const struct figure_kind kinds[] = {
    {"count", count},
    {"sum", sum},
    {"mean", mean},
    {"min", min},
    {"max", max},
    {"sd", sd},
    {"var", var},
    {"missing_rate", missing_rate},
    {"distinct", distinct, true},
    {"quantile", quantile, true},
};

const struct figure_kind *figure_kind_named(const char *function) {
    TABLE_EACH (kind, kinds)
        if (strcmp(kind->name, function) == 0)
            return kind;
    return NULL;
}

void figure_kinds_list(struct buffer *out) {
    TABLE_EACH (kind, kinds)
        buffer_add_item(out, ", ", kind->name);
}

static size_t size_of(const struct capture_layout *layout) {
    return sizeof(struct capture) + layout->steps * sizeof(struct captured_step) +
           layout->figures.count * sizeof(struct gathered);
}

static struct gathered *gathered_in(const struct capture *capture,
                                    const struct capture_layout *layout) {
    return (struct gathered *)(capture->steps + layout->steps);
}

static struct capture *make_own(struct capture *capture, const struct capture_layout *layout) {
    if (capture && capture->holders == 1)
        return capture;
    struct capture *own = memory_resize(NULL, 1, size_of(layout));
    if (capture) {
        memcpy(own, capture, size_of(layout));
        capture->holders--;
    } else {
        memset(own, 0, size_of(layout));
    }
    own->holders = 1;
    for (size_t step = 0; step < layout->steps; step++)
        if (own->steps[step].last)
            own->steps[step].last->holders++;
    for (size_t figure = 0; figure < layout->figures.count; figure++)
        if (gathered_in(own, layout)[figure].values)
            gathered_in(own, layout)[figure].values->holders++;
    return own;
}

static void keep_value(struct kept_value **values, double value) {
    struct kept_value *kept = NEW(struct kept_value);
    *kept = (struct kept_value){1, value, *values};
    *values = kept;
}

/* A text that is no number stands for itself by its hash, where it is only counted. */
static double value_for(const struct step_figure *figure, struct held_cell cell) {
    if (!cell.text.slice.data)
        return cell.number;
    if (figure->kind->result == count || figure->kind->result == distinct ||
        figure->kind->result == missing_rate)
        return (double)(cell.text.hash >> 11);
    return number_parse(cell.text.slice, &cell.number) ? cell.number : NAN;
}

struct capture *capture_add(struct capture *capture, const struct capture_layout *layout,
                            uint32_t step, struct held_row *row) {
    capture = make_own(capture, layout);
    row->holders++;
    row_release(capture->steps[step].last);
    capture->steps[step] = (struct captured_step){row, capture->steps[step].count + 1};
    ARRAY_EACH (figure, &layout->figures) {
        struct gathered *gathered = &gathered_in(capture, layout)[figure - layout->figures.items];
        double value =
            figure->step == step ? value_for(figure, row_cell(row, figure->column)) : NAN;
        gathered->rows += figure->step == step;
        if (isnan(value))
            continue;
        gathered->sum += value;
        spread_merge(&gathered->spread, &(struct spread){1, value});
        extremes_merge(&gathered->extremes, &(struct extremes){1, value, value});
        if (figure->kind->keeps_values)
            keep_value(&gathered->values, value);
    }
    return capture;
}

double capture_figure(const struct capture *capture, const struct capture_layout *layout,
                      size_t figure) {
    const struct step_figure *own = &layout->figures.items[figure];
    return own->kind->result(
        capture ? &gathered_in(capture, layout)[figure] : &(struct gathered){0}, own);
}

uint64_t capture_hash_figure(const struct capture *capture, const struct capture_layout *layout,
                             size_t figure) {
    const struct figure_kind *kind = layout->figures.items[figure].kind;
    if (kind->result == count || kind->result == sum || kind->result == min || kind->result == max)
        return bits_of_double(capture_figure(capture, layout, figure));
    return text_of((struct slice){(const char *)&gathered_in(capture, layout)[figure],
                                  sizeof(struct gathered)})
        .hash;
}

static void transfer_values(struct gathered *gathered, struct codec *codec) {
    if (codec_is_loading(codec))
        gathered->values = NULL;
    /* Their order does not matter. */
    struct kept_value *kept = gathered->values;
    for (size_t i = 0; i < (size_t)gathered->spread.count && !codec->truncated; i++) {
        if (codec_is_loading(codec)) {
            keep_value(&gathered->values, 0);
            kept = gathered->values;
        }
        CODEC_VALUE(codec, kept->value);
        kept = kept->before;
    }
}

struct capture *capture_transfer(struct capture *capture, const struct capture_layout *layout,
                                 struct codec *codec) {
    capture = codec_block(codec, capture, size_of(layout));
    if (codec_is_loading(codec))
        capture->holders = 1;
    for (size_t step = 0; step < layout->steps; step++)
        capture->steps[step].last =
            row_transfer(codec_is_loading(codec) ? NULL : capture->steps[step].last, codec);
    for (size_t figure = 0; figure < layout->figures.count; figure++)
        if (layout->figures.items[figure].kind->keeps_values)
            transfer_values(&gathered_in(capture, layout)[figure], codec);
    return capture;
}

void capture_release(struct capture *capture, const struct capture_layout *layout) {
    if (!capture || --capture->holders > 0)
        return;
    for (size_t step = 0; step < layout->steps; step++)
        row_release(capture->steps[step].last);
    for (size_t figure = 0; figure < layout->figures.count; figure++) {
        for (struct kept_value *kept = gathered_in(capture, layout)[figure].values, *before;
             kept && --kept->holders == 0; kept = before) {
            before = kept->before;
            free(kept);
        }
    }
    free(capture);
}
