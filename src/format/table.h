/* What the formats with a header line share: finding it, and knowing it when it comes again. */
#pragma once

#include "csv_record.h"

typedef enum record_status table_splitter(struct splitter *splitter, struct slice *text,
                                          char delimiter, struct cell_list *cells);

struct head_row {
    struct slice text;
    int line, line_after;
    bool is_comment; /* its cells are those after the # */
    struct slice *cells;
    size_t count, filled; /* `filled` leaves out empty cells at the end */
};

/* An input's first records that are not blank. */
struct head {
    ARRAY(struct head_row) rows;
    size_t usual_count; /* the commonest number of cells */
    double consistency; /* the share of the later rows that have it */
    double typed_share; /* the share of their cells that are numbers or times */
    struct arena arena;
};

/* Takes the # of a comment, and the label that some logs put between it and their names. */
bool take_comment_mark(struct slice *text);
void head_read(struct head *head, struct slice text, table_splitter *split, char delimiter);
void head_free(struct head *head);

struct layout {
    const struct head_row *header; /* or NULL */
    size_t first_data;             /* the rows before this index are titles, the header and units */
};

struct layout head_find_layout(const struct head *head);

bool table_describe(struct dialect *dialect, struct schema *schema, const struct head *head,
                    const struct feed_settings *settings, struct error *error);
/* Judges a record that `split` has just cut into `cells`. `record` is where it began. */
enum record_status table_judge(struct splitter *splitter, table_splitter *split,
                               struct slice record, struct slice *text, struct cell_list *cells);
void table_learn(struct splitter *splitter, table_splitter *split, struct dialect *dialect,
                 struct schema *schema, struct slice *text);
