/* Tells measurements from numbers whose size means nothing. */
#include "feedtop/base/prose.h"
#include "unusual.h"

static bool is_place_or_label(struct slice name) {
    struct slice last = slice_first(name, 0);
    for (struct slice word, rest = name; (word = name_take_word(&rest)).size > 0;)
        last = word;
    /* An angle wraps round. */
    return name_has_word(name, "lat latitude lon lng longitude easting northing heading bearing "
                               "cog azimuth direction wdir mwd") ||
           slice_among(last, "long course dir pid uid gid tid port seq priority facility status "
                             "code errno line mode version");
}

bool unusual_watches_column(const struct column *column) {
    return column->role == ROLE_VALUE && column->type == COLUMN_NUMBER && !column->is_code &&
           !column->is_counter &&
           (column->look == LOOK_MEASUREMENT || column->look == LOOK_CONSTANT) &&
           !is_place_or_label(slice_of(column->name));
}

static bool is_nines(double size) {
    static const double nines[] = {99,     99.9,    99.99, 999,    999.9,   999.99, 9999,
                                   9999.9, 9999.99, 99999, 999999, 9999999, 6999,   7999};
    TABLE_EACH (code, nines)
        if (size == *code)
            return true;
    return false;
}

/* The ends of the range of an integer of 8, 16 or 32 bits. */
static bool is_end_of_integers(double value) {
    static const double ends[] = {127, 255, 32767, 65535, 2147483647, 4294967295};
    TABLE_EACH (end, ends)
        if (fabs(value) == *end || value == -*end - 1)
            return true;
    return false;
}

bool value_looks_like_code(double value) {
    if (value == -1 || (value <= -100 && value >= -1e6 && fmod(value, 100) == 0))
        return true;
    /* 99% is an ordinary way to be in trouble. */
    return (value <= -99 || value > 100) && (is_nines(fabs(value)) || is_end_of_integers(value));
}
