/* Reads the top of a table as a person would: where do the rows begin, and which line names them?
 */
#include "cell.h"
#include "table.h"
#include "times.h"
#include "vocabulary.h"

enum { HEAD_ROWS = 300, HEAD_CELLS = 40000, BODY_ROWS = 24 };

enum content { CONTENT_NONE, CONTENT_TEXT, CONTENT_NUMBER, CONTENT_TIME, CONTENT_KINDS };

static enum content content_of(struct slice cell) {
    enum cell_kind kind = cell_classify(cell, NULL);
    if (kind == CELL_MISSING)
        return CONTENT_NONE;
    if (kind != CELL_TEXT)
        return CONTENT_NUMBER;
    return cell_looks_like_time(cell) ? CONTENT_TIME : CONTENT_TEXT;
}

/* Titles and headers are at the top, so the last rows are the ones to trust. */
static size_t body_start(const struct head *head) {
    size_t start = head->rows.count, taken = 0, plain = 0;
    ARRAY_EACH (row, &head->rows)
        plain += !row->is_comment;
    while (start > 0 && taken < MIN((plain + 1) / 2, BODY_ROWS))
        taken += !head->rows.items[--start].is_comment;
    return start;
}

static void measure(struct head *head) {
    const struct head_row *body = head->rows.items + body_start(head),
                          *end = head->rows.items + head->rows.count;
    size_t rows = 0, most_alike = 0, cells = 0, typed = 0;
    for (const struct head_row *row = body; row < end; row++) {
        if (row->is_comment)
            continue;
        size_t alike = 0;
        for (const struct head_row *other = body; other < end; other++)
            alike += !other->is_comment && other->count == row->count;
        if (alike > most_alike || (alike == most_alike && row->count > head->usual_count)) {
            most_alike = alike;
            head->usual_count = row->count;
        }
        for (size_t i = 0; i < MIN(row->count, 16); i++, cells++)
            typed += content_of(row->cells[i]) != CONTENT_TEXT;
        rows++;
    }
    head->consistency = rows ? (double)most_alike / (double)rows : 0;
    head->typed_share = cells ? (double)typed / (double)cells : 0;
}

static bool is_all_text(const struct head_row *row) {
    for (size_t i = 0; i < row->filled; i++)
        if (content_of(row->cells[i]) >= CONTENT_NUMBER)
            return false;
    return row->filled >= 2;
}

static bool share_a_name(const struct head_row *a, const struct head_row *b) {
    for (size_t i = 0; i < MIN(a->filled, 16); i++)
        for (size_t j = 0; j < MIN(b->filled, 16); j++)
            if (a->cells[i].size > 0 && slice_equal(a->cells[i], b->cells[j]))
                return true;
    return false;
}

/* Where a second header follows some rows, only the first table counts, or it would pass for a
 * title. */
static void cut_at_second_header(struct head *head) {
    const struct head_row *rows = head->rows.items, *header = NULL;
    for (size_t i = 1; i < head->rows.count; i++) {
        bool is_text = is_all_text(&rows[i]);
        if (header && is_text && share_a_name(header, &rows[i]))
            head->rows.count = i;
        else if (!header && !is_text && !rows[i].is_comment && rows[i].count == rows[i - 1].count &&
                 is_all_text(&rows[i - 1]))
            header = &rows[i - 1];
    }
}

bool take_comment_mark(struct slice *text) {
    return slice_take(text, "#Fields: ") || slice_take(text, "#fields\t") || slice_take(text, "#");
}

void head_read(struct head *head, struct slice text, table_splitter *split, char delimiter) {
    *head = (struct head){0};
    struct splitter splitter = {.arena = &head->arena, .is_last = true};
    struct slice *room = memory_resize(NULL, COLUMN_LIMIT + 1, sizeof *room);
    size_t cell_count = 0;
    for (int line = 1; text.size > 0 && head->rows.count < HEAD_ROWS &&
                       (cell_count < HEAD_CELLS || head->rows.count < 8);) {
        struct head_row row = {.text = text, .line = line, .is_comment = take_comment_mark(&text)};
        struct cell_list cells = {.items = room, .room = COLUMN_LIMIT + 1};
        bool is_row = split(&splitter, &text, delimiter, &cells) == RECORD_ROW;
        row.text.size -= text.size;
        line = row.line_after = line + (int)slice_count(row.text, '\n');
        row.count = row.filled = is_row ? MIN(cells.count, cells.room) : 0;
        while (row.filled > 0 && room[row.filled - 1].size == 0)
            row.filled--;
        if (row.filled == 0)
            continue;
        row.cells = memcpy(ARENA_NEW(&head->arena, struct slice, row.count), room,
                           row.count * sizeof *room);
        /* "#" alone names a column of row numbers, and #ff0000 is a colour. */
        bool is_cell =
            row.cells[0].size == 0 ||
            (row.cells[0].size == 6 && strspn(row.cells[0].data, "0123456789abcdefABCDEF") >= 6);
        if (row.is_comment && is_cell && row.count > 1) {
            row.is_comment = false;
            row.cells[0] = slice_first(row.text, row.cells[0].size + 1);
        }
        cell_count += row.count;
        *ARRAY_PUSH(&head->rows) = row;
    }
    free(room);
    splitter_free(&splitter);
    cut_at_second_header(head);
    if (head->rows.count > 0)
        measure(head);
}

void head_free(struct head *head) {
    ARRAY_FREE(&head->rows);
    arena_free(&head->arena);
}

/* What the body holds in each field. */
struct signature {
    enum content *fields;
    size_t count, filled, typed, time_field;
};

static struct signature signature_of(const struct head *head) {
    struct signature signature = {NEW_ARRAY(enum content, head->usual_count), head->usual_count, 0,
                                  0, SIZE_MAX};
    size_t body = body_start(head);
    for (size_t field = 0; field < signature.count; field++) {
        size_t seen[CONTENT_KINDS] = {0};
        for (size_t i = body; i < head->rows.count; i++)
            if (!head->rows.items[i].is_comment && field < head->rows.items[i].count)
                seen[content_of(head->rows.items[i].cells[field])]++;
        seen[CONTENT_NONE] = 0;
        enum content *content = &signature.fields[field];
        for (enum content kind = CONTENT_TEXT; kind < CONTENT_KINDS; kind++)
            if (seen[kind] > 0 && seen[kind] >= seen[*content])
                *content = kind;
        signature.filled += *content != CONTENT_NONE;
        signature.typed += *content >= CONTENT_NUMBER;
        if (*content == CONTENT_TIME)
            signature.time_field = MIN(signature.time_field, field);
    }
    return signature;
}

static bool is_data(const struct head_row *row, const struct signature *signature) {
    if (row->is_comment || 2 * row->count <= signature->filled)
        return false;
    size_t fitting = 0, unfitting = 0;
    for (size_t field = 0; field < MIN(row->count, signature->count); field++) {
        enum content content = content_of(row->cells[field]);
        if (field == signature->time_field)
            return content == CONTENT_TIME;
        if (signature->fields[field] >= CONTENT_NUMBER) {
            fitting += content >= CONTENT_NUMBER;
            unfitting += content == CONTENT_TEXT;
        }
    }
    return fitting > unfitting;
}

static bool is_units(const struct head_row *row, const struct signature *signature) {
    size_t units = 0, others = 0;
    for (size_t i = 0; i < row->filled; i++) {
        if (content_of(row->cells[i]) >= CONTENT_NUMBER)
            return false;
        if (row->cells[i].size > 0)
            ++*(text_is_unit(row->cells[i]) ? &units : &others);
    }
    return (signature->time_field != SIZE_MAX && 2 * row->count > signature->count) ||
           units > others;
}

/* How much a row is like the names of the columns: 0 for not at all. */
static size_t header_score(const struct head_row *row, const struct signature *signature) {
    struct names distinct = {0};
    bool names_time = false;
    for (size_t i = 0; i < row->filled; i++) {
        enum content content = content_of(row->cells[i]);
        if (content == CONTENT_TEXT ||
            (content == CONTENT_NUMBER && signature->time_field != SIZE_MAX &&
             i != signature->time_field))
            names_add(&distinct, text_of(row->cells[i]));
        names_time |= i == signature->time_field && name_meaning(row->cells[i]) == MEANS_TIME;
    }
    size_t names = MIN(names_count(&distinct), signature->count);
    names_free(&distinct);
    bool fits = row->is_comment
                    ? row->count == signature->count
                    : 2 * row->count > signature->filled &&
                          (2 * names >= signature->filled || row->count == signature->count);
    return fits && names > 0 ? 2 * names + 3 * (size_t)names_time : 0;
}

static const struct head_row *best_header(const struct head *head, size_t end,
                                          const struct signature *signature) {
    const struct head_row *best = NULL;
    size_t best_score = 0;
    for (const struct head_row *row = head->rows.items; row < head->rows.items + end; row++) {
        size_t score = row->is_comment ? 0 : header_score(row, signature);
        bool follows_gap = row > head->rows.items && row->line > row[-1].line_after;
        if (score > best_score || (score > 0 && score == best_score && follows_gap)) {
            best = row;
            best_score = score;
        }
    }
    for (const struct head_row *row = head->rows.items; !best && row < head->rows.items + end;
         row++)
        if (row->is_comment && header_score(row, signature) > 0 &&
            (signature->count > 1 || !memchr(row->cells[0].data, ' ', row->cells[0].size)))
            best = row;
    return best;
}

struct layout head_find_layout(const struct head *head) {
    const struct head_row *rows = head->rows.items;
    struct signature signature = signature_of(head);
    size_t data = 0;
    if (signature.typed > 0) {
        while (data < head->rows.count && !is_data(&rows[data], &signature))
            data++;
    } else { /* with only text to go by, the first full row is the header */
        while (data < head->rows.count &&
               (rows[data].is_comment || rows[data].count < signature.count ||
                2 * rows[data].filled <= signature.filled))
            data++;
        data = MIN(data + 1, head->rows.count);
    }
    struct layout layout = {best_header(head, data, &signature), data};
    if (layout.header && signature.typed > 0) {
        layout.first_data = (size_t)(layout.header - rows) + 1;
        while (layout.first_data < data && (rows[layout.first_data].is_comment ||
                                            is_units(&rows[layout.first_data], &signature)))
            layout.first_data++;
    }
    free(signature.fields);
    return layout;
}
