/* Finds the columns that give a position, by their names. */
#include "state.h"

static bool names_one_of(const char *name, const char *words) {
    for (struct slice rest = slice_of(name); rest.size > 0;) {
        size_t size = 0;
        while (size < rest.size && is_letter(rest.data[size]) &&
               !(size > 0 && rest.data[size - 1] >= 'a' && rest.data[size] < 'a'))
            size++;
        if (slice_among(slice_first(rest, size), words))
            return true;
        rest = slice_from(rest, MAX(size, 1));
    }
    return false;
}

static uint32_t find_column(const struct schema *schema, const char *words) {
    ARRAY_EACH (column, &schema->columns)
        if (column->role == ROLE_VALUE && column->type == COLUMN_NUMBER &&
            (names_one_of(column->name, words) || slice_among(slice_of(column->name), words)))
            return (uint32_t)(column - schema->columns.items);
    return NO_ID;
}

struct coordinates coordinates_of(const struct schema *schema) {
    struct coordinates columns = {find_column(schema, "lat latitude"),
                                  find_column(schema, "lon lng long longitude")};
    return columns.latitude == NO_ID || columns.longitude == NO_ID
               ? (struct coordinates){NO_ID, NO_ID}
               : columns;
}
