/* nginx and Apache access logs, common or combined, with whatever pairs a site adds at the end. */
#include "named.h"

enum field { TIME, CLIENT, METHOD, PATH, QUERY, STATUS, BYTES, REFERER, AGENT, FIELD_COUNT };

/* What is left of a line besides its fields. */
struct extras {
    struct slice vhost, request_time;
    int bare_numbers;
};

static struct slice unless_dash(struct slice cell) {
    return slice_is(cell, "-") ? (struct slice){0} : cell;
}

/* [vhost] client ident user [time] "request" status bytes "referer" "agent" */
static bool take_fields(struct slice *line, struct arena *arena, struct slice cells[FIELD_COUNT],
                        struct slice *vhost) {
    struct slice who = slice_cut(line, '['), request;
    cells[CLIENT] = slice_cut(&who, ' ');
    if (who.size > 4 && slice_count(who, ' ') == 3 && who.data[0] != '-' &&
        !slice_ends_with(cells[CLIENT], ",")) {
        *vhost = cells[CLIENT];
        cells[CLIENT] = slice_cut(&who, ' ');
    }
    cells[TIME] = slice_cut(line, ']');
    if (who.size == 0 || !slice_take(line, " ") || !take_quoted(line, arena, &request))
        return false;
    cells[METHOD] = slice_cut(&request, ' ');
    cells[QUERY] = slice_cut(&request, ' ');
    cells[PATH] = slice_cut(&cells[QUERY], '?');
    if (cells[PATH].size == 0) /* a probe that sent no HTTP */
        cells[METHOD] = (struct slice){0};
    cells[STATUS] = slice_cut(line, ' ');
    cells[BYTES] = unless_dash(slice_cut(line, ' '));
    for (enum field field = REFERER; field <= AGENT && take_quoted(line, arena, &cells[field]);
         field++)
        cells[field] = unless_dash(cells[field]);
    return cells[STATUS].size == 3 && is_digit(cells[STATUS].data[0]);
}

static bool is_access_line(struct slice line) {
    struct slice cells[FIELD_COUNT], vhost;
    return take_fields(&line, NULL, cells, &vhost);
}

static enum certainty access_recognise(struct slice head, const struct feed_settings *settings) {
    return !settings->delimiter && most_lines(head, is_access_line) ? SURELY : NOT_THIS;
}

static bool access_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                            const struct feed_settings *settings, struct error *error) {
    static const char *const names[FIELD_COUNT] = {"time",   "client", "method",  "path", "query",
                                                   "status", "bytes",  "referer", "agent"};
    TABLE_EACH (name, names)
        if (!dialect_add_field(dialect, schema, slice_of(*name), false))
            return error_set(error, "%s would make more than 4,096 columns", dialect->name);
    schema->columns.items[dialect->column_of_field.items[STATUS]].is_code = true;
    return true;
}

static bool has_fraction(struct slice number) {
    return number.size > 0 && memchr(number.data, '.', number.size);
}

/* A lone bare number is the request's time. Of several, it is the first with a fraction, if any. */
static void take_extras(struct slice line, struct named_record *record, struct extras extras) {
    for (struct slice name, value; line.size > 0; line = slice_trim(line)) {
        double seconds;
        if (take_pair(&line, record->splitter->arena, &name, &value))
            named_put(record, name, unless_dash(value));
        else if (!take_quoted(&line, NULL, &value) &&
                 number_parse_padded(value = slice_cut(&line, ' '), '.', &seconds) &&
                 (extras.bare_numbers++ == 0 || !has_fraction(extras.request_time)))
            extras.request_time = value;
    }
    if (extras.bare_numbers == 1 || has_fraction(extras.request_time))
        named_put(record, slice_of("request_time"), extras.request_time);
    if (extras.vhost.size > 0)
        named_put(record, slice_of("vhost"), extras.vhost);
}

static enum record_status access_split(struct splitter *splitter, struct slice *text,
                                       struct slice *cells) {
    struct named_record record = named_begin(splitter, cells);
    struct slice start = *text, line = slice_trim(slice_cut(text, '\n'));
    struct extras extras = {0};
    if (line.size > 0 && !take_fields(&line, splitter->arena, cells, &extras.vhost))
        return splitter_reject(splitter, "this is not a line of an access log");
    record.likely_field = FIELD_COUNT;
    take_extras(line, &record, extras);
    return named_end(&record, start, text);
}

const struct format_kind format_access = {
    .name = "access",
    .is_open = true,
    .has_no_devices = true,
    .recognise = access_recognise,
    .describe = access_describe,
    .split = access_split,
    .learn = named_learn,
};
