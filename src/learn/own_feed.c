#include "own_feed.h"

#include "feedtop/output/output.h"
#include "lesson.h"

static void *begin(void *context, struct observed_feed feed) {
    struct own_feed *own = context;
    if (own->feed.settings && own->feed.settings != feed.settings)
        return NULL;
    stream_free(&own->stream);
    *own = (struct own_feed){own->kind, own->wanted, feed, .column = NO_ID};
    stream_begin(&own->stream, own->kind);
    return own;
}

static bool suits(const struct own_feed *own, const struct column *column) {
    return own->kind->value_name ? column_is_numeric(column) && column->type != COLUMN_TIME
                                 : column_is_text(column);
}

/* Left to choose, it takes what the dashboard would show first. */
static uint32_t choose_column(const struct own_feed *own) {
    const struct schema *schema = own->feed.schema;
    const struct column *best = NULL;
    if (own->wanted.text)
        return schema_find(schema, slice_of(own->wanted.text));
    ARRAY_EACH (column, &schema->columns)
        if (suits(own, column) && (column->role != ROLE_KEY || counts_items(own->kind)) &&
            (!best ||
             (column->role != best->role ? column->role < best->role : column->look < best->look)))
            best = column;
    return best ? (uint32_t)(best - schema->columns.items) : NO_ID;
}

static const char *cell_text(struct own_feed *own, const struct batch *batch, size_t row) {
    struct buffer text = {0};
    batch_print_cell(batch, own->feed.schema, own->column, row, &text);
    return buffer_finish(&text, &own->stream.arena);
}

/* The column's first two values name the two streams. */
static int side_of(struct own_feed *own, const char *text) {
    for (int side = 0; side < 2; side++)
        if (strcmp(own->sides[side] = own->sides[side] ? own->sides[side] : text, text) == 0)
            return side;
    return -1;
}

/* A lesson on values alone follows one device. */
static bool make_event(struct own_feed *own, const struct batch *batch, size_t row,
                       struct event *event) {
    const struct schema *schema = own->feed.schema;
    const struct stream_kind *kind = own->kind;
    struct slice key = schema->key.count > 0 ? batch->keys[row].slice : slice_of("feed");
    const double *numbers = batch_values(batch, schema, own->column).numbers;
    if (kind->value_name ? !numbers : !batch_has_value(batch, schema, own->column, row))
        return false;
    *event = (struct event){batch->times[row], kind->value_name && numbers ? numbers[row] : NAN};
    if (!kind->item_name) {
        own->device = own->device ? own->device : slice_copy(&own->stream.arena, key).data;
        return slice_is(key, own->device);
    }
    event->item =
        !counts_items(kind) ? slice_copy(&own->stream.arena, key).data : cell_text(own, batch, row);
    return kind->value_name || !kind->sides[0] ||
           (event->side = side_of(own, cell_text(own, batch, row))) >= 0;
}

static void take_rows(void *context, const struct batch *batch) {
    struct own_feed *own = context;
    struct event event;
    own->column = own->column == NO_ID ? choose_column(own) : own->column;
    for (size_t row = 0; own->column != NO_ID && !own->has_more && row < batch->rows; row++)
        if (make_event(own, batch, row, &event) &&
            !(own->has_more = own->stream.events.count == MOST_OWN_EVENTS))
            *ARRAY_PUSH(&own->stream.events) = event;
}

static void take_alert(void *context, struct slice key, const struct alert_event *event) {
}

struct observer own_feed_observer(struct own_feed *own) {
    return (struct observer){begin, take_rows, take_alert, own};
}

/* The round length that is nearest to the most gaps. */
static timestamp usual_gap(const struct stream *stream) {
    static const timestamp lengths[] = {MILLISECOND,
                                        10 * MILLISECOND,
                                        100 * MILLISECOND,
                                        500 * MILLISECOND,
                                        SECOND,
                                        2 * SECOND,
                                        5 * SECOND,
                                        10 * SECOND,
                                        30 * SECOND,
                                        MINUTE,
                                        2 * MINUTE,
                                        5 * MINUTE,
                                        10 * MINUTE,
                                        15 * MINUTE,
                                        30 * MINUTE,
                                        HOUR,
                                        6 * HOUR,
                                        DAY,
                                        WEEK,
                                        MONTH};
    size_t votes[COUNT_OF(lengths)] = {0}, best = 4;
    for (size_t i = 1; i < stream->events.count; i++) {
        double gap = (double)(stream->events.items[i].time - stream->events.items[i - 1].time);
        size_t nearest = 0;
        while (nearest + 1 < COUNT_OF(lengths) &&
               gap * gap > (double)lengths[nearest] * (double)lengths[nearest + 1])
            nearest++;
        best = gap > 0 && ++votes[nearest] > votes[best] ? nearest : best;
    }
    return lengths[best];
}

/* Any other name is replaced, so that no text of the feed's is ever run. */
static bool is_plain_name(const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz_");
    return length > 0 && length <= 12 && !name[length] &&
           !slice_among(
               slice_of(name),
               "and or not in matches true false null time key rows this decay unique device card");
}
static void print_words(struct buffer *lines, const char *key, struct words words) {
    if (!words.given)
        return;
    buffer_printf(lines, "    %s: %s", key, words.count > 0 ? "[" : "none");
    ARRAY_EACH (word, &words) {
        buffer_add_string(lines, word == words.items ? "" : ", ");
        print_quoted(lines, slice_of(word->text));
    }
    buffer_add_string(lines, words.count > 0 ? "]\n" : "\n");
}

static void print_text(struct buffer *lines, const char *key, const char *text) {
    if (!text)
        return;
    buffer_printf(lines, "    %s: ", key);
    print_quoted(lines, slice_of(text));
    buffer_add_char(lines, '\n');
}

static void add_renaming(struct buffer *pairs, const char *from, const char *to) {
    if (strcmp(from, to) == 0)
        return;
    buffer_add_string(pairs, pairs->size > 0 ? ", " : "");
    print_quoted(pairs, slice_of(from));
    buffer_printf(pairs, ": %s", to);
}

static const char *side_condition(struct own_feed *own, int side) {
    struct buffer condition = {0}, yaml = {0};
    buffer_add_string(&condition, "kind == ");
    print_quoted(&condition, slice_of(own->sides[side] ? own->sides[side] : ""));
    print_quoted(&yaml, buffer_slice(&condition));
    buffer_free(&condition);
    return buffer_finish(&yaml, &own->stream.arena);
}

static struct config_source source_of(struct own_feed *own, const char *source,
                                      const char *column) {
    const struct feed_settings *settings = own->feed.settings;
    const struct schema *schema = own->feed.schema;
    const struct stream_kind *kind = own->kind;
    struct buffer lines = {0}, pairs = {0};
    print_text(&lines, "source", source);
    print_words(&lines, "missing", settings->missing);
    print_words(&lines, "time", settings->time);
    print_text(&lines, "time_format", settings->time_format.text);
    print_words(&lines, "key",
                counts_items(kind) ? (struct words){.given = true}
                : own->sides[0]    ? (struct words){&(struct word){kind->item_name}, 1, true}
                                   : settings->key);
    print_text(&lines, "where", settings->where.text);
    add_renaming(&pairs, column,
                 kind->value_name ? own->stream.value_name
                 : own->sides[0]  ? "kind"
                                  : kind->item_name);
    if (own->sides[0])
        add_renaming(&pairs, schema->columns.items[schema->key.items[0]].name, kind->item_name);
    if (pairs.size > 0)
        buffer_printf(&lines, "    rename: {%s}\n", buffer_string(&pairs));
    buffer_free(&pairs);
    return (struct config_source){buffer_finish(&lines, &own->stream.arena),
                                  {side_condition(own, 0), side_condition(own, 1)},
                                  true};
}

static const char *title_of(struct own_feed *own, const char *column) {
    struct buffer title = {0};
    if (own->sides[1])
        buffer_printf(&title, "%s as %s, %s as %s", own->sides[0], own->kind->sides[0],
                      own->sides[1], own->kind->sides[1]);
    else
        buffer_printf(&title, "%s of %s", column,
                      own->device && own->feed.schema->key.count > 0 ? own->device
                                                                     : own->feed.settings->name);
    if (own->feed.schema->time_basis == TIME_ABSENT)
        buffer_add_string(&title, ", taken as a row a second");
    if (own->has_more)
        buffer_printf(&title, ", the first %s", count_label(MOST_OWN_EVENTS).text);
    return buffer_finish(&title, &own->stream.arena);
}

bool own_feed_finish(struct own_feed *own, const char *source, struct error *error) {
    const struct schema *schema = own->feed.schema;
    const char *need = own->kind->value_name ? "numbers"
                       : own->kind->sides[0] ? "two values, which tell its two streams apart"
                                             : "items to count";
    if (!schema || schema->columns.count == 0)
        return error_set(error, "the feed has no rows");
    if (own->wanted.text && !schema_require(schema, own->wanted, &own->column, error))
        return false;
    if (own->column == NO_ID)
        return error_at(error, (struct place){0},
                        "this lesson needs a column with %s; name one with --column", need);
    const char *column = schema->columns.items[own->column].name;
    if (own->stream.events.count == 0 || (own->sides[0] && !own->sides[1]))
        return error_at(error, own->wanted.place,
                        "this lesson needs a column with %s, and \"%s\" is not one", need, column);
    if (own->sides[0] && (schema->key.count != 1 || schema->key.items[0] == own->column))
        return error_at(error, (struct place){0},
                        "this lesson needs one other column to join by; name it with --key");
    if (own->kind->value_name)
        own->stream.value_name =
            is_plain_name(column) ? slice_copy(&own->stream.arena, slice_of(column)).data : "value";
    own->stream.gap = usual_gap(&own->stream);
    own->stream.source = source_of(own, source, column);
    own->stream.title = title_of(own, column);
    return true;
}
