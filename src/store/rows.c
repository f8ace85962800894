/* A block is a list: the columns' names, and then each row as its number, time, key and cells. */
#include "feedtop/store/rows.h"

#include "feedtop/output/json_text.h"
#include "feedtop/output/output.h"
#include "sql.h"

#include <json.h>

enum { NUMBER, TIME, KEY, FIRST_CELL };

static bool is_stored(const struct column *column) {
    return column->role <= ROLE_KEY && column->type != COLUMN_UNTYPED;
}

static void begin_draft(struct block_draft *draft, const struct schema *schema, uint64_t number) {
    draft->block =
        (struct row_block){.first_row = number, .earliest = TIME_NEVER, .latest = TIME_NONE};
    draft->schema_version = schema->version;
    buffer_add_string(&draft->text, "[[");
    ARRAY_EACH (column, &schema->columns) {
        if (!is_stored(column))
            continue;
        buffer_add_string(&draft->text, draft->text.size > 2 ? "," : "");
        print_quoted(&draft->text, slice_of(column->name));
    }
    buffer_add_char(&draft->text, ']');
}

static void add_text(struct buffer *out, struct slice text) {
    if (text.data)
        print_quoted(out, text);
    else
        buffer_add_string(out, "null");
}

void block_draft_add(struct block_draft *draft, const struct schema *schema,
                     const struct batch *batch, size_t row, struct slice key, uint64_t number) {
    struct buffer *text = &draft->text;
    struct row_block *block = &draft->block;
    if (text->size == 0)
        begin_draft(draft, schema, number);
    *block = (struct row_block){0,
                                0,
                                MIN(block->first_row, number),
                                MAX(block->last_row, number),
                                MIN(block->earliest, batch->times[row]),
                                MAX(block->latest, batch->times[row])};
    buffer_add_string(text, ",[");
    integer_print(text, (int64_t)number);
    buffer_add_char(text, ',');
    integer_print(text, batch->times[row]);
    buffer_add_char(text, ',');
    add_text(text, key);
    for (uint32_t column = 0; column < schema->columns.count; column++) {
        if (!is_stored(&schema->columns.items[column]))
            continue;
        struct vector values = batch_values(batch, schema, column);
        buffer_add_char(text, ',');
        if (values.texts)
            add_text(text, values.texts[row].slice);
        else
            json_print_number(text, values.numbers ? values.numbers[row] : NAN);
    }
    buffer_add_char(text, ']');
}

size_t store_write_block(struct store *store, int64_t edition, struct block_draft *draft,
                         bool is_kept) {
    if (draft->text.size == 0)
        return 0;
    buffer_add_char(&draft->text, ']');
    size_t size = draft->text.size;
    SQL_RUN(store, "insert into blocks values (null, ?, ?, ?, ?, ?, ?, ?, ?)", INTEGER(edition),
            INTEGER(is_kept), INTEGER(draft->block.first_row), INTEGER(draft->block.last_row),
            INTEGER(draft->block.earliest), INTEGER(draft->block.latest), INTEGER(size),
            TEXT(buffer_slice(&draft->text)));
    draft->text.size = 0;
    return size;
}

struct log_extent store_log_extent(struct store *store, int64_t edition) {
    struct log_extent extent = {0};
    SQL_EACH (row, store, "select log_from, log_until, open_as_of from editions where id = ?",
              INTEGER(edition))
        extent = (struct log_extent){(uint64_t)sql_count(row, 0), (uint64_t)sql_count(row, 1),
                                     (uint64_t)sql_count(row, 2)};
    return extent;
}

void store_extend_log(struct store *store, int64_t edition, uint64_t until) {
    SQL_RUN(store, "update editions set log_until = ? where id = ?", INTEGER(until),
            INTEGER(edition));
}

void store_trim_log(struct store *store, int64_t edition, uint64_t size) {
    SQL_RUN(
        store,
        "delete from blocks where id in (select id from (select id, sum(size) over (order by "
        "last_row desc) as newer from blocks where edition = ? and is_kept = 0) where newer > ?)",
        INTEGER(edition), INTEGER(size));
    SQL_RUN(store,
            "update editions set log_from = coalesce((select min(first_row) - 1 from blocks where "
            "edition = ?1 and is_kept = 0), log_until) where id = ?1",
            INTEGER(edition));
}

#define BLOCK_HEADS "select blocks.id, edition, first_row, last_row, earliest, latest from blocks "

static struct row_block block_in(struct sql_rows *row) {
    return (struct row_block){
        sql_integer(row, 0),         sql_integer(row, 1), (uint64_t)sql_count(row, 2),
        (uint64_t)sql_count(row, 3), sql_time(row, 4),    sql_time(row, 5)};
}

void store_list_log(struct store *store, int64_t edition, uint64_t after_row,
                    struct row_blocks *blocks) {
    SQL_EACH (row, store,
              BLOCK_HEADS "where edition = ? and is_kept = 0 and last_row > ? order by last_row",
              INTEGER(edition), INTEGER(after_row))
        *ARRAY_PUSH(blocks) = block_in(row);
}

void store_list_blocks(struct store *store, const char *feed, int64_t after_id,
                       struct row_blocks *blocks) {
    SQL_EACH (row, store,
              BLOCK_HEADS "where edition in (select id from editions where feed = ?) and id > ?",
              STRING(feed), INTEGER(after_id))
        *ARRAY_PUSH(blocks) = block_in(row);
}

static size_t length_of(json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static struct slice text_in(json_object *value) {
    return json_object_is_type(value, json_type_string)
               ? (struct slice){json_object_get_string(value),
                                (size_t)json_object_get_string_len(value)}
               : (struct slice){0};
}

static void read_row(json_object *cells, const struct column_list *columns,
                     const struct schema *schema, struct batch *batch) {
    size_t row = batch_add_row(batch, schema,
                               CLAMP(json_object_get_int64(json_object_array_get_idx(cells, TIME)),
                                     -TIME_FURTHEST, TIME_FURTHEST));
    batch->keys[row] =
        text_of(slice_copy(&batch->arena, text_in(json_object_array_get_idx(cells, KEY))));
    for (size_t i = 0; i < columns->count; i++) {
        json_object *cell = json_object_array_get_idx(cells, FIRST_CELL + i);
        struct vector into = cell && columns->items[i] != NO_ID
                                 ? batch_values(batch, schema, columns->items[i])
                                 : (struct vector){0};
        struct slice text = text_in(cell);
        if (into.texts && text.data)
            into.texts[row] = text_of(slice_copy(&batch->arena, text));
        else if (into.numbers && !text.data)
            into.numbers[row] = json_object_get_double(cell);
    }
}

void store_read_block(struct store *store, int64_t id, const struct schema *schema,
                      struct batch *batch, struct row_numbers *numbers) {
    json_tokener *tokener = json_tokener_new();
    json_object *block = NULL;
    struct column_list columns = {0};
    SQL_EACH (row, store, "select rows from blocks where id = ?", INTEGER(id))
        block = json_tokener_parse_ex(tokener, sql_bytes(row, 0).data, (int)sql_bytes(row, 0).size);
    json_object *names = length_of(block) > 0 ? json_object_array_get_idx(block, 0) : NULL;
    for (size_t i = 0; i < length_of(names); i++)
        *ARRAY_PUSH(&columns) = schema_find(schema, text_in(json_object_array_get_idx(names, i)));
    batch_clear(batch);
    batch_reserve(batch, schema, 1); /* so that it has its columns, even with no row */
    numbers->count = 0;
    for (size_t i = 1; i < length_of(block); i++) {
        json_object *cells = json_object_array_get_idx(block, i);
        if (length_of(cells) < FIRST_CELL)
            continue;
        *ARRAY_PUSH(numbers) = json_object_get_uint64(json_object_array_get_idx(cells, NUMBER));
        read_row(cells, &columns, schema, batch);
    }
    ARRAY_FREE(&columns);
    json_object_put(block);
    json_tokener_free(tokener);
}
