#include "feedtop/expr/template.h"

static const char *const names[TEMPLATE_NAMES] = {"rule",     "feed",    "key",   "state",
                                                  "severity", "message", "detail"};

struct piece {
    enum { PIECE_TEXT, PIECE_NAMED, PIECE_TIME, PIECE_COLUMN } kind;
    struct slice text; /* or a field's format, which ends in a NUL */
    struct slice name; /* of a column */
    uint32_t index;
    int precision;
    char style; /* f, e, g or %, or 0 for the cell as it is */
};

struct template {
    ARRAY(struct piece) pieces;
    struct scope scope;
    struct buffer field;
    struct arena arena;
};

static bool read_number_format(struct piece *piece) {
    struct slice format = piece->text;
    if (format.size == 0)
        return true;
    piece->precision = slice_is(format, "d") ? 0 : 6;
    if (slice_take(&format, "."))
        for (piece->precision = 0;
             format.size > 0 && is_digit(*format.data) && piece->precision < 10;
             format = slice_from(format, 1))
            piece->precision = piece->precision * 10 + (*format.data - '0');
    piece->style = (char)(slice_is(format, "d") ? 'f' : *format.data);
    return format.size == 1 && is_one_of(piece->style, "feg%");
}

static bool add_field(struct template *template, struct slice field, struct place place,
                      struct error *error) {
    bool is_quoted = slice_take(&field, "`");
    struct slice name = slice_trim(slice_cut(&field, is_quoted ? '`' : ':'));
    if (is_quoted)
        slice_take(&field, ":");
    struct piece *piece = ARRAY_PUSH(&template->pieces);
    piece->text = slice_copy(&template->arena, field);
    for (piece->index = 0; piece->index < TEMPLATE_NAMES && !is_quoted; piece->index++) {
        if (slice_is(name, names[piece->index])) {
            piece->kind = PIECE_NAMED;
            return true;
        }
    }
    if (!is_quoted && slice_is(name, "time")) {
        piece->kind = PIECE_TIME;
        return true;
    }
    piece->kind = PIECE_COLUMN;
    if (!read_number_format(piece))
        return error_at(error, place,
                        "\"%s\" is not a number format; write one such as .1f, .3g or .0%%",
                        piece->text.data);
    const struct schema *schema = template->scope.schema;
    struct word word = {.text = slice_copy(&template->arena, name).data, .place = place};
    piece->name = slice_of(word.text);
    piece->index = NO_ID;
    return !schema || schema_require(schema, word, &piece->index, error) ||
           (template->scope.is_lenient && schema->is_open);
}

static struct template *compile(struct word source, struct scope scope, struct error *error) {
    struct template *template = NEW(struct template);
    template->scope = scope;
    for (struct slice rest = slice_of(source.text); rest.size > 0;) {
        size_t plain = strcspn(rest.data, "{}");
        bool is_doubled = plain == 0 && rest.data[1] == rest.data[0];
        if (plain > 0 || is_doubled || rest.data[0] == '}') {
            *ARRAY_PUSH(&template->pieces) =
                (struct piece){.text = slice_first(rest, MAX(plain, 1))};
            rest = slice_from(rest, MAX(plain, 1) + is_doubled);
            continue;
        }
        struct place place = source.place;
        place.column += (int)(rest.data - source.text);
        bool is_closed = strchr(rest.data, '}') ||
                         error_at(error, place, "this { is never closed; write {{ for a brace");
        if (!is_closed ||
            !add_field(template, slice_from(slice_cut(&rest, '}'), 1), place, error)) {
            template_free(template);
            return NULL;
        }
    }
    return template;
}

bool template_check(struct word source, struct scope scope, struct error *error) {
    struct template *template = compile(source, scope, error);
    template_free(template);
    return template;
}

struct template *template_new(struct word source, struct scope scope) {
    struct error ignored;
    struct template *template = compile(source, (struct scope){0}, &ignored);
    template->scope = scope;
    return template;
}

struct template_values template_values_of(const char *feed, struct slice key,
                                          const struct alert_event *event) {
    return (struct template_values){
        {slice_of(event->rule), slice_of(feed), key, slice_of(event_state(event)),
         slice_of(severity_names[event->severity]), slice_of(event->message ? event->message : ""),
         slice_of(event->detail ? event->detail : "")},
        event->time,
        event->batch,
        event->cells_row};
}

static void render_column(const struct piece *piece, const struct schema *schema,
                          const struct batch *batch, size_t row, struct buffer *out) {
    if (!piece->style || schema->columns.items[piece->index].type != COLUMN_NUMBER ||
        !batch_has_value(batch, schema, piece->index, row)) {
        batch_print_cell(batch, schema, piece->index, row, out);
        return;
    }
    double value = batch->columns.items[piece->index].numbers[row];
    if (piece->style == '%')
        buffer_printf(out, "%.*f%%", piece->precision, 100 * value);
    else
        buffer_printf(out,
                      piece->style == 'f'   ? "%.*f"
                      : piece->style == 'e' ? "%.*e"
                                            : "%.*g",
                      piece->precision, value);
}

static void render_field(const struct template *template, struct piece *piece,
                         const struct template_values *values, struct buffer *out) {
    const struct schema *schema = template->scope.schema;
    bool is_timed = piece->kind == PIECE_TIME && (!schema || schema->time_basis != TIME_ABSENT);
    if (piece->kind == PIECE_COLUMN && piece->index == NO_ID && schema)
        piece->index = schema_find(schema, piece->name);
    if (piece->kind == PIECE_NAMED)
        buffer_add(out, values->named[piece->index]);
    else if (is_timed && piece->text.size > 0)
        buffer_add_string(out, timestamp_label(zone_to_local(template->scope.zone, values->time),
                                               piece->text.data)
                                   .text);
    else if (is_timed)
        timestamp_print(out, values->time);
    else if (piece->kind == PIECE_COLUMN && piece->index != NO_ID && schema && values->batch)
        render_column(piece, schema, values->batch, values->row, out);
}

void template_render(struct template *template, const struct template_values *values,
                     text_adder *add_text, struct buffer *out) {
    ARRAY_EACH (piece, &template->pieces) {
        template->field.size = 0;
        if (piece->kind == PIECE_TEXT) {
            buffer_add(out, piece->text);
        } else {
            render_field(template, piece, values, &template->field);
            add_text(out, buffer_slice(&template->field));
        }
    }
}

void template_free(struct template *template) {
    if (!template)
        return;
    ARRAY_FREE(&template->pieces);
    buffer_free(&template->field);
    arena_free(&template->arena);
    free(template);
}
