/* What the formats whose records name their own fields share. */
#pragma once

#include "feedtop/base/wide.h"
#include "kind.h"

enum { LINES_TESTED = 20 };

struct named_record {
    struct splitter *splitter;
    struct slice *cells;
    size_t width;
    uint32_t likely_field; /* the one after the last, since records tend to keep their order */
    bool has_new_names;
};

struct named_record named_begin(struct splitter *splitter, struct slice *cells);
void named_put_anywhere(struct named_record *record, struct slice name, struct slice value);
/* `start` is the text from the record on, to go back to if it has names that must be learned. */
enum record_status named_end(const struct named_record *record, struct slice start,
                             struct slice *text);

/* As slice_equal, with no call, which would cost more than a short name does. */
static inline bool names_equal(struct slice a, struct slice b) {
    size_t same = 0;
    if (a.size != b.size)
        return false;
    while (same + 8 <= a.size && word_at(a.data + same) == word_at(b.data + same))
        same += 8;
    while (same < a.size && a.data[same] == b.data[same])
        same++;
    return same == a.size;
}

/* A later value of one name replaces an earlier one. */
static inline void named_put(struct named_record *record, struct slice name, struct slice value) {
    const struct splitter *splitter = record->splitter;
    uint32_t field = record->likely_field;
    if (field < record->width &&
        names_equal(name, names_get(&splitter->schema->names,
                                    splitter->dialect->column_of_field.items[field])))
        record->cells[record->likely_field++] = value;
    else
        named_put_anywhere(record, name, value);
}

/* These two serve as a kind's `describe` and `learn`. */
bool named_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                    const struct feed_settings *settings, struct error *error);
void named_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                 struct slice *text);

/* Whether more than half of the first lines that are not blank pass the test. */
bool most_lines(struct slice head, bool (*passes)(struct slice line));
/* A copy without the backslashes that stand before one of `escaped`. */
struct slice without_backslashes(struct slice text, const char *escaped, struct arena *arena);
/* Takes text in double quotes from the front of `line`, undoing backslashes before " and \. */
bool take_quoted(struct slice *line, struct arena *arena, struct slice *text);
/* Takes one name=value from the front of `line`, and the blanks after it. */
bool take_pair(struct slice *line, struct arena *arena, struct slice *name, struct slice *value);
