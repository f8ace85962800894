#include "feedtop/data/matching.h"

#include "feedtop/base/number.h"
#include "feedtop/base/random.h"

/* A double cannot tell longer ids apart, so they would all share a hash. */
enum { LONGEST_NUMBER = 16 };

struct match_key match_key_of(const struct batch *batch, const struct schema *schema,
                              const struct column_list *columns) {
    struct match_key key = {.count = columns->count};
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i] != NO_ID)
            key.parts[i] = batch_values(batch, schema, columns->items[i]);
    return key;
}

static inline double number_at(struct vector values, size_t row) {
    if (!values.texts)
        return values.numbers ? values.numbers[row] : NAN;
    struct slice text = values.texts[row].slice;
    double number;
    return text.size > 0 && text.size <= LONGEST_NUMBER && text.data[0] <= '9' &&
                   number_parse(text, &number)
               ? number
               : NAN;
}

void match_key_hash(const struct match_key *key, size_t first, size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++)
        hashes[i] = 1;
    for (const struct vector *part = key->parts; part < key->parts + key->count; part++) {
        for (size_t i = 0; i < count; i++) {
            double number = number_at(*part, first + i);
            struct text text = part->texts ? part->texts[first + i] : (struct text){0};
            uint64_t own = !isnan(number)
                               ? random_bits(&(struct random){bits_of_double(number + 0.0)})
                           : !text.slice.data  ? 0
                           : key->lacks_hashes ? text_of(text.slice).hash
                                               : text.hash;
            hashes[i] = own && hashes[i] ? hash_combine(hashes[i], own) | 1ULL << 63 : 0;
        }
    }
}

bool cells_match_by_number(struct vector a, size_t a_row, struct vector b, size_t b_row) {
    return number_at(a, a_row) == number_at(b, b_row);
}
