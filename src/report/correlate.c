/* Pearson's correlation for each pair of measurements, over the rows in which both have a value. */
#include "deep.h"

/* A column joins with its first values, whose mean is its centre from then on. */
static void enlist_columns(struct deep *deep) {
    for (uint32_t index = 0;
         index < deep->columns.count && deep->correlated.count < MOST_CORRELATED; index++) {
        const struct column *described = &deep->schema->columns.items[index];
        struct deep_column *column = &deep->columns.items[index];
        if (column->correlated || column->tails.moments.count == 0 ||
            described->type == COLUMN_TIME || described->look == LOOK_ID)
            continue;
        *ARRAY_PUSH(&deep->correlated) = index;
        *ARRAY_PUSH(&deep->centres) = moments_mean(&column->tails.moments);
        column->correlated = (uint32_t)deep->correlated.count;
    }
    ARRAY_RESIZE(&deep->pairs, pair_index(MAX(deep->correlated.count, 1), 0));
}

/* Each column is `rows` values, 0 where it has none, and then as many marks of 1 where it has one.
 */
static void add_pair(struct pair *pair, const double *x, const double *y, size_t rows) {
    const double *has_x = x + rows, *has_y = y + rows;
    double count = 0, sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
#pragma omp simd reduction(+ : count, sum_x, sum_y, xx, yy, xy)
    for (size_t row = 0; row < rows; row++) {
        double a = x[row] * has_y[row], b = y[row] * has_x[row];
        count += has_x[row] * has_y[row];
        sum_x += a;
        sum_y += b;
        xx += a * a;
        yy += b * b;
        xy += a * b;
    }
    *pair = (struct pair){pair->count + count, pair->x + sum_x, pair->y + sum_y,
                          pair->xx + xx,       pair->yy + yy,   pair->xy + xy};
}

void deep_correlate(struct deep *deep, const struct batch *batch) {
    enlist_columns(deep);
    size_t rows = batch->rows, count = deep->correlated.count;
    double *centred = memory_resize(NULL, 2 * rows * count, sizeof *centred);
    for (size_t i = 0; i < count; i++) {
        const double *values = batch->columns.items[deep->correlated.items[i]].numbers;
        double *own = centred + 2 * rows * i;
        for (size_t row = 0; row < rows; row++) {
            own[row] = isnan(values[row]) ? 0 : values[row] - deep->centres.items[i];
            own[rows + row] = isnan(values[row]) ? 0 : 1;
        }
        for (size_t earlier = 0; earlier < i; earlier++)
            add_pair(&deep->pairs.items[pair_index(i, earlier)], own, centred + 2 * rows * earlier,
                     rows);
    }
    free(centred);
}
