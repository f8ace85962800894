/* Delimited text. */
#include "cell.h"
#include "table.h"

static enum record_status split_record(struct splitter *splitter, struct slice *text,
                                       char delimiter, struct cell_list *cells) {
    return csv_split_record(splitter, text, delimiter, cells);
}

/* One name above "1,5" and "2,25" is a column with decimal commas. */
static bool is_one_column_of_decimals(const struct head *head) {
    if (head->rows.count < 2 || head->rows.items[0].count != 1 || head->usual_count > 2)
        return false;
    for (size_t i = 1; i < head->rows.count; i++) {
        struct slice rest = head->rows.items[i].text;
        if (cell_classify(slice_trim(slice_cut(&rest, '\n')), NULL) == CELL_TEXT)
            return false;
    }
    return true;
}

/* The right delimiter cuts every row alike, into cells that make sense, under a header that fits.
 */
static double score_delimiter(const struct head *head) {
    if (head->rows.count == 0 || is_one_column_of_decimals(head))
        return 0;
    const struct head_row *header = head_find_layout(head).header;
    size_t widest = MAX(head->usual_count, header ? header->count : 0);
    if (widest < 2)
        return 0;
    return head->consistency + head->typed_share / 2 +
           (header && header->count >= head->usual_count ? 0.6 : 0) +
           (double)MIN(widest, 20) / 1000;
}

/* Reads the head with the best delimiter, and returns its score: 0 for a single column. */
static double choose_delimiter(struct slice text, const struct feed_settings *settings,
                               struct head *best, char *chosen) {
    char given[] = {settings->delimiter, '\0'};
    double best_score = 0;
    *best = (struct head){0};
    *chosen = settings->delimiter;
    for (const char *delimiter = *given ? given : "\t;|,"; *delimiter; delimiter++) {
        if (!memchr(text.data, *delimiter, MIN(text.size, RECORD_LIMIT)))
            continue;
        struct head head;
        head_read(&head, text, split_record, *delimiter);
        double score = score_delimiter(&head);
        if (score > best_score) {
            head_free(best);
            *best = head;
            *chosen = *delimiter;
            best_score = score;
        } else {
            head_free(&head);
        }
    }
    if (best_score == 0) {
        if (!*chosen)
            *chosen = memchr(text.data, ',', text.size) ? ';' : ',';
        head_read(best, text, split_record, *chosen);
    }
    return best_score;
}

static enum certainty csv_recognise(struct slice text, const struct feed_settings *settings) {
    return POSSIBLY;
}

static bool csv_describe(struct dialect *dialect, struct schema *schema, struct slice text,
                         const struct feed_settings *settings, struct error *error) {
    struct head head;
    choose_delimiter(text, settings, &head, &dialect->delimiter);
    bool is_described = table_describe(dialect, schema, &head, settings, error);
    head_free(&head);
    return is_described;
}

static enum record_status csv_split(struct splitter *splitter, struct slice *text,
                                    struct slice *items) {
    struct cell_list cells = {.items = items, .room = splitter->dialect->column_of_field.count};
    struct slice record = *text;
    enum record_status status =
        csv_split_record(splitter, text, splitter->dialect->delimiter, &cells);
    if (status == RECORD_ROW || record.data[0] == '#')
        return table_judge(splitter, split_record, record, text, &cells);
    return status;
}

static size_t csv_split_many(struct splitter *splitter, struct slice text, struct row_block block) {
    size_t rows = csv_lane_split_many(text, splitter->dialect->delimiter, block);
    for (size_t row = 0; row < rows; row++) {
        if (is_digit(block.records[row].data[0])) /* as no header or comment starts */
            continue;
        struct cell_list cells = {&block.cells[row * block.width], block.width, block.width};
        struct slice record = slice_between(block.records[row].data, slice_end(text)),
                     rest = slice_from(record, block.records[row].size);
        if (table_judge(splitter, split_record, record, &rest, &cells) != RECORD_ROW)
            return row;
    }
    return rows;
}

static void csv_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                      struct slice *text) {
    table_learn(splitter, split_record, dialect, schema, text);
}

const struct format_kind format_csv = {
    .name = "csv",
    .recognise = csv_recognise,
    .describe = csv_describe,
    .split = csv_split,
    .split_many = csv_split_many,
    .learn = csv_learn,
};
