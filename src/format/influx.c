/* InfluxDB's line protocol: measurement,tag=a field=1.5,count=2i 1700000000000000000 */
#include "cell.h"
#include "named.h"

/* Up to the first `separator` that is neither escaped nor in a quoted value. */
static struct slice take_part(struct slice *text, char separator) {
    size_t size = 0;
    for (bool is_quoted = false; size < text->size && (is_quoted || text->data[size] != separator);
         size++) {
        if (text->data[size] == '"')
            is_quoted = !is_quoted && size > 0 && text->data[size - 1] == '=';
        size += text->data[size] == '\\' && size + 1 < text->size;
    }
    struct slice part = slice_first(*text, size);
    *text = slice_from(*text, MIN(size + 1, text->size));
    return part;
}

static struct slice unescaped(struct slice text, struct arena *arena) {
    return memchr(text.data, '\\', text.size) ? without_backslashes(text, ", =", arena) : text;
}

static struct slice field_value(struct slice value, struct arena *arena) {
    struct slice text;
    if (take_quoted(&value, arena, &text))
        return text;
    if (slice_among(value, "t f"))
        return slice_copy(arena, slice_of(slice_among(value, "t") ? "true" : "false"));
    value.size -= value.size > 1 && is_one_of(value.data[value.size - 1], "iu");
    return value;
}

struct point_line {
    struct slice measurement, tags, fields, time;
};

static bool cut_line(struct slice line, struct point_line *point) {
    point->tags = take_part(&line, ' ');
    point->measurement = take_part(&point->tags, ',');
    point->fields = take_part(&line, ' ');
    point->time = line;
    return point->measurement.size > 0 && memchr(point->fields.data, '=', point->fields.size) &&
           (line.size == 0 || cell_classify(line, NULL) == CELL_INTEGER);
}

/* A word and one pair could be any log, so it takes a tag or a time. */
static bool is_point_line(struct slice line) {
    struct point_line point;
    return cut_line(line, &point) && is_letter(line.data[0]) &&
           !memchr(point.measurement.data, '=', point.measurement.size) &&
           (point.tags.size > 0 ? memchr(point.tags.data, '=', point.tags.size) != NULL
                                : point.time.size >= 10);
}

static enum certainty influx_recognise(struct slice head, const struct feed_settings *settings) {
    return !settings->delimiter && most_lines(head, is_point_line) ? SURELY : NOT_THIS;
}

static void put_pairs(struct named_record *record, struct slice pairs,
                      struct slice (*read)(struct slice, struct arena *)) {
    struct arena *arena = record->splitter->arena;
    while (pairs.size > 0) {
        struct slice value = take_part(&pairs, ','), name = take_part(&value, '=');
        named_put(record, unescaped(name, arena), read(value, arena));
    }
}

static enum record_status influx_split(struct splitter *splitter, struct slice *text,
                                       struct slice *cells) {
    struct named_record record = named_begin(splitter, cells);
    struct slice start = *text, line = slice_trim(slice_cut(text, '\n'));
    struct point_line point;
    if (line.size == 0 || line.data[0] == '#')
        return RECORD_SKIPPED;
    if (!cut_line(line, &point))
        return splitter_reject(splitter, "this is not a line of InfluxDB's protocol");
    if (point.time.size > 0)
        named_put(&record, slice_of("time"), point.time);
    named_put(&record, slice_of("measurement"), unescaped(point.measurement, splitter->arena));
    put_pairs(&record, point.tags, unescaped);
    put_pairs(&record, point.fields, field_value);
    return named_end(&record, start, text);
}

const struct format_kind format_influx = {
    .name = "influx",
    .is_open = true,
    .recognise = influx_recognise,
    .describe = named_describe,
    .split = influx_split,
    .learn = named_learn,
};
