#include "datum.h"

#include "feedtop/base/number.h"

bool datum_parse(struct slice text, double *value) {
    static const struct {
        const char *spellings;
        double value;
    } words[] = {{"true", 1},
                 {"false", 0},
                 {"nan", NAN},
                 {"inf +inf infinity", INFINITY},
                 {"-inf -infinity", -INFINITY}};
    text = slice_trim(text);
    if (number_parse(text, value))
        return true;
    TABLE_EACH (word, words)
        if (slice_among(text, word->spellings)) {
            *value = word->value;
            return true;
        }
    return false;
}

double datum_narrowed(double value, enum datum_type type) {
    if (isnan(value))
        return value;
    if ((type == DATUM_INTEGER && value != floor(value)) ||
        (type == DATUM_BOOLEAN && value != 0 && value != 1))
        return datum_invalid();
    return datum_rounded(value, type);
}

int datum_compare(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

void datum_set_sort(struct datum_set *set) {
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!isnan(set->items[i]))
            set->items[kept++] = set->items[i];
    set->count = kept;
    array_sort(set->items, set->count, sizeof *set->items, datum_compare);
}

bool datum_set_has(const struct datum_set *set, double value) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->items[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < set->count && set->items[low] == value;
}

/* Shell's sort, since qsort may allocate and this runs for each row. */
void datum_sort(double *values, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t i = gap; i < count; i++) {
            double value = values[i];
            size_t at = i;
            for (; at >= gap && values[at - gap] > value; at -= gap)
                values[at] = values[at - gap];
            values[at] = value;
        }
    }
}
