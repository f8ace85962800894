/* What one cell says, for those that are not plain numbers. Cells have READ_PADDING after them. */
#pragma once

#include "feedtop/base/number.h"

enum cell_kind {
    CELL_MISSING,
    CELL_INTEGER,
    CELL_POINT,          /* a number only if the decimal mark is a point: 2.5 or 1,234.5 */
    CELL_COMMA,          /* and only if it is a comma */
    CELL_POINT_OR_GROUP, /* 1.234 */
    CELL_COMMA_OR_GROUP, /* 1,234 */
    CELL_BOOL,
    CELL_TEXT,
    CELL_KINDS,
};

/* `unit` (optional) gets what follows a number. */
enum cell_kind cell_classify(struct slice cell, struct slice *unit);

/* Empty, or NA, N/A, NaN or null in any case, or a program's own spelling of those. */
bool cell_is_missing_word(struct slice cell);

static inline bool cell_is_missing(struct slice cell) {
    return cell.size == 0 ||
           (((cell.data[0] | 0x20) == 'n' || cell.data[0] < '2' || cell.data[0] == '[') &&
            cell_is_missing_word(cell));
}

/* Such as MM or ERR, which loggers write for no reading. */
bool cell_is_gap_word(struct slice cell);

/* Reads a number as people write them: with groups of thousands, a currency sign or a unit. */
bool cell_number(struct slice cell, char decimal_mark, double *value, struct slice *unit);
/* `loosely` also takes yes, no, on, off, 1 and 0. */
bool cell_bool(struct slice cell, bool loosely, double *value);
/* Without the ="..." in which spreadsheets protect text. */
struct slice cell_unprotect(struct slice cell);
