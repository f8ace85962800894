#include "feedtop/base/utf8.h"
#include "feedtop/output/output.h"
#include "lesson.h"

/* 2026-01-05 09:00 */
#define SCRIPT_START (1767603600 * SECOND)

struct config_source script_source(const struct stream_kind *kind) {
    return (struct config_source){counts_items(kind) ? "    source: events.csv\n    key: none\n"
                                                     : "    source: events.csv\n",
                                  {"kind == \"impression\"", "kind == \"click\""}};
}

void stream_begin(struct stream *stream, const struct stream_kind *kind) {
    *stream = (struct stream){kind, .gap = MINUTE, kind->value_name, .source = script_source(kind)};
}

struct event *stream_add(struct stream *stream, int gaps, const char *item, double value) {
    *ARRAY_PUSH(&stream->events) =
        (struct event){SCRIPT_START + gaps * stream->gap, value,
                       item ? slice_copy(&stream->arena, slice_of(item)).data : NULL};
    return &ARRAY_LAST(&stream->events);
}

struct event *stream_add_next(struct stream *stream, const char *item, double value) {
    return stream_add(stream, (int)stream->events.count, item, value);
}

void stream_insert(struct stream *stream, size_t index, struct event event, timestamp delay) {
    if (stream->original.count == 0)
        ARRAY_EACH (each, &stream->events)
            *ARRAY_PUSH(&stream->original) = *each;
    struct event *place = ARRAY_PUSH(&stream->events);
    for (; place > &stream->events.items[index]; place--) {
        *place = place[-1];
        place->time += delay;
    }
    *place = event;
}

void stream_restore(struct stream *stream) {
    if (stream->original.count == 0)
        return;
    ARRAY_FREE(&stream->events);
    stream->events = stream->original;
    memset(&stream->original, 0, sizeof stream->original);
}

static int side_named(const struct stream_kind *kind, struct slice word) {
    for (int side = 0; kind->sides[0] && side < 2; side++)
        if (slice_equal_folded(word, slice_of(kind->sides[side])))
            return side;
    return -1;
}

/* As in -5m. */
static bool parse_offset(struct slice word, timestamp *offset) {
    bool is_earlier = slice_take(&word, "-");
    if ((!is_earlier && !slice_take(&word, "+")) || word.size == 0 ||
        !is_letter(word.data[word.size - 1]) || !duration_parse(word, offset) ||
        *offset > 12 * MONTH)
        return false;
    *offset = is_earlier ? -*offset : *offset;
    return true;
}

bool stream_parse_event(struct stream *stream, const char *typed, struct event *event,
                        struct error *error) {
    const struct stream_kind *kind = stream->kind;
    bool lacks_value = kind->value_name, is_understood = true;
    const char *last_item = event->item;
    *event = (struct event){event->time, NAN};
    for (struct slice rest = slice_of(typed); (rest = slice_trim(rest)).size > 0;) {
        struct slice word = slice_cut(&rest, ' ');
        timestamp offset;
        if (side_named(kind, word) >= 0)
            event->side = side_named(kind, word);
        else if (parse_offset(word, &offset))
            event->time += offset;
        else if (kind->item_name && !event->item)
            event->item = slice_copy(&stream->arena, word).data;
        else if (lacks_value && (slice_is(word, "missing") ||
                                 (number_parse(word, &event->value) && isfinite(event->value))))
            lacks_value = false;
        else
            is_understood = false;
    }
    if (lacks_value && event->item && number_parse(slice_of(event->item), &event->value)) {
        lacks_value = !isfinite(event->value);
        event->item = last_item;
    }
    return (is_understood && !lacks_value && (event->item || !kind->item_name)) ||
           error_set(
               error,
               "That is no event here. Type one such as \"%s\", and add -5m to make it that late.",
               kind->example);
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

double stream_quantile(const struct stream *stream, double share) {
    ARRAY(double) values = {0};
    ARRAY_EACH (event, &stream->events)
        if (!isnan(event->value))
            *ARRAY_PUSH(&values) = event->value;
    if (!values.items)
        return 0;
    ARRAY_SORT(&values, compare_numbers);
    size_t rank = (size_t)(share * (double)values.count);
    /* A level is for values to pass, and of a flag's none passes the highest. */
    while (rank > 0 && values.items[rank] == ARRAY_LAST(&values))
        rank--;
    double quantile = values.items[rank];
    ARRAY_FREE(&values);
    return quantile;
}

double stream_round_quantile(const struct stream *stream, double share) {
    double exact = stream_quantile(stream, share),
           spread = stream_quantile(stream, 0.95) - stream_quantile(stream, 0.05), rounded = exact;
    for (int digits = 2; digits <= 15; digits++)
        if (number_parse(slice_of(label_printf("%.*g", digits, exact).text), &rounded) &&
            fabs(rounded - exact) <= spread / 100)
            break;
    return rounded;
}

struct label stream_event_label(const struct stream *stream, const struct event *event) {
    const struct stream_kind *kind = stream->kind;
    struct buffer text = {0};
    if (kind->is_shown_by_time)
        return stream_time_label(stream, event->time);
    if (kind->sides[0] && (event->side > 0 || !kind->value_name))
        buffer_add_item(&text, " ", kind->sides[event->side]);
    if (event->item)
        buffer_add_item(&text, " ", item_label(event->item).text);
    if (kind->value_name)
        buffer_add_item(&text, " ", short_label(event->value).text);
    struct label label = label_printf("%s", buffer_string(&text));
    buffer_free(&text);
    return label;
}

struct label item_label(const char *item) {
    enum { LONGEST = 16 };
    struct slice start = utf8_first(slice_of(item), LONGEST);
    return label_printf("%.*s%s", SLICE_ARGS(start), item[start.size] ? "…" : "");
}

struct label stream_time_label(const struct stream *stream, timestamp time) {
    return timestamp_label(time, stream->gap >= DAY                            ? "%b %d"
                                 : stream->gap >= MINUTE && time % MINUTE == 0 ? "%H:%M"
                                                                               : "%H:%M:%S");
}

static void add_cell(struct buffer *out, const char *text) {
    if (!text)
        return;
    buffer_add_char(out, ',');
    print_csv_text(out, slice_of(text));
}

void stream_print_csv(const struct stream *stream, struct buffer *out) {
    const struct stream_kind *kind = stream->kind;
    buffer_add_string(out, "time");
    add_cell(out, kind->sides[0] ? "kind" : NULL);
    add_cell(out, kind->item_name);
    add_cell(out, stream->value_name);
    ARRAY_EACH (event, &stream->events) {
        buffer_add_char(out, '\n');
        timestamp_print(out, event->time);
        add_cell(out, kind->sides[event->side]);
        add_cell(out, event->item);
        add_cell(out, kind->value_name ? "" : NULL);
        if (!isnan(event->value))
            number_print(out, event->value);
    }
    buffer_add_char(out, '\n');
}

void stream_free(struct stream *stream) {
    ARRAY_FREE(&stream->events);
    ARRAY_FREE(&stream->original);
    arena_free(&stream->arena);
    *stream = (struct stream){0};
}
