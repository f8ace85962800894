/* Types and the decimal mark, decided from a tally of each column's cells. */
#pragma once

#include "cell.h"
#include "sample.h"

struct tally {
    uint64_t kinds[CELL_KINDS];
    uint64_t long_integers; /* with more digits than a double keeps */
    uint64_t with_unit;
    uint64_t like_first_text, first_text_hash;
    bool is_first_text_a_code; /* such as MM or ERR, which loggers write for no reading */
    char unit[16];
    bool is_declared;
    bool keeps_point; /* its numbers have a point, in a file whose others have a comma */
    enum { UNMIXED, MIXED_NUMBERS, MIXED_WORDS } mixture;
    uint32_t mixed_column; /* whose words these are */
};

/* Whether the cell is one of the marks that the user gave for missing values, and which. */
bool find_missing_mark(const struct schema *schema, struct slice cell, size_t *mark);

bool tally_has_one_gap_word(const struct tally *tally);
void tally_cell(struct reader *reader, uint32_t column, struct slice cell);
/* Counts a cell as a witness to its input's decimal mark, if its column is one of numbers. */
void tally_decimal(struct reader *reader, struct dialect *dialect, uint32_t column,
                   struct slice cell);
void tally_sample(struct reader *reader, const struct sample *sample);

static inline uint64_t tally_numbers(const struct tally *tally) {
    uint64_t count = 0;
    for (int kind = CELL_INTEGER; kind <= CELL_COMMA_OR_GROUP; kind++)
        count += tally->kinds[kind];
    return count;
}

static inline uint64_t tally_values(const struct tally *tally) {
    return tally_numbers(tally) + tally->kinds[CELL_BOOL] + tally->kinds[CELL_TEXT];
}

/* Fails where the cells read two ways, and nothing says which is meant. */
bool decide_decimal(struct dialect *dialect, struct error *error);
void doubt_column_decimals(struct reader *reader);
/* The sample's rows have their devices. */
void split_mixed_columns(struct reader *reader, const struct sample *sample);
void decide_type(struct reader *reader, uint32_t index);
/* Sets how each column is presented. The sample's rows have their times and devices. */
void decide_looks(struct reader *reader, const struct sample *sample, const uint32_t *time_order);
