#include "excerpt.h"

#include "feedtop/order/clocks.h"

/* A file counts as ordered if this many probes, spread over it, are. A smaller one is just read. */
enum { ORDER_PROBES = 64, PROBE_SIZE = 32 * 1024, LEAST_SEARCHED_SIZE = 1024 * 1024 };

struct searched_file {
    const struct source *source;
    uint32_t input;
    const struct reader *reader;
    struct parser *parser;
    timestamp margin;
    struct buffer bytes;
    struct parsed parsed;
};

struct probe {
    uint64_t offset; /* of its first whole line */
    timestamp earliest, latest;
    bool is_ordered; /* false too if it has no time */
};

static bool has_span(struct bounds bounds) {
    return bounds.since.is_span || bounds.until.is_span;
}

bool bounds_reach_the_future(struct bounds bounds) {
    struct moment until = bounds.until;
    return !until.given ||
           (!until.is_span && until.time + (until.has_offset ? 0 : DAY / 2) > wall_clock());
}

bool excerpt_check(const struct excerpt *excerpt, const struct inputs *inputs,
                   const struct reader *reader, struct error *error) {
    struct bounds bounds = excerpt->bounds;
    struct place place = {.origin = bounds.since.given ? "--since" : "--until"};
    const char *name = inputs->all.items[0].source->name;
    if ((bounds.since.given || bounds.until.given) && reader->schema.time_basis == TIME_ABSENT &&
        reader->sampled_rows > 0)
        return error_at(error, place, "%s has no time column; name one with --time", name);
    if (has_span(bounds) && inputs->all.items[0].source->modified == TIME_NONE &&
        !inputs->has_globs && !inputs->all.items[0].source->looks_back)
        return error_at(error, place,
                        "%s is a stream, so it has no last row to count back from; give a time "
                        "such as 2024-05-01T10:00:00Z",
                        name);
    bool is_backwards = bounds.since.is_span ? bounds.since.time <= bounds.until.time
                                             : moment_instant(bounds.since, reader->zone) >=
                                                   moment_instant(bounds.until, reader->zone);
    if (bounds.since.given && bounds.until.given && bounds.since.is_span == bounds.until.is_span &&
        is_backwards)
        return error_at(error, place, "this is not before --until, so no row would be left");
    return true;
}

static struct probe probe_at(struct searched_file *file, uint64_t offset) {
    struct error ignored;
    file->bytes.size = 0;
    source_read_rest(file->source, offset, PROBE_SIZE, &file->bytes, &ignored);
    memset(buffer_reserve(&file->bytes, 0), 0, READ_PADDING);
    struct slice text = buffer_slice(&file->bytes);
    slice_cut(&text, '\n');
    struct probe probe = {offset + file->bytes.size - text.size, TIME_NEVER, TIME_NONE, true};
    reader_parse(file->reader, file->parser,
                 (struct passage){.text = slice_whole_lines(text),
                                  .start = {file->input, 1, probe.offset, 1}},
                 &file->parsed);
    for (size_t row = 0; row < file->parsed.batch.rows; row++) {
        timestamp time = file->parsed.batch.times[row];
        if (time == TIME_NONE)
            continue;
        probe.is_ordered &= time >= probe.latest - file->margin;
        probe.earliest = MIN(probe.earliest, time);
        probe.latest = MAX(probe.latest, time);
    }
    probe.is_ordered &= probe.latest != TIME_NONE;
    return probe;
}

static bool looks_ordered(struct searched_file *file) {
    uint64_t last = file->source->rest_size - PROBE_SIZE,
             step = MAX(last / ORDER_PROBES, (uint64_t)PROBE_SIZE);
    timestamp latest = TIME_NONE;
    for (uint64_t offset = last % step; offset <= last; offset += step) {
        struct probe probe = probe_at(file, offset);
        if (!probe.is_ordered || probe.earliest < latest - file->margin)
            return false;
        latest = probe.latest;
    }
    return true;
}

/* The start of a line with only earlier times before it, or with only later ones after it. */
static uint64_t bisect(struct searched_file *file, timestamp time, bool wants_later) {
    uint64_t low = 0, high = file->source->rest_size, found = 0;
    while (high - low > (uint64_t)2 * PROBE_SIZE) {
        uint64_t middle = low + (high - low) / 2;
        struct probe probe = probe_at(file, middle);
        if (!probe.is_ordered)
            break;
        bool is_clear =
            wants_later ? probe.earliest > time + file->margin : probe.latest < time - file->margin;
        /* A line that cannot be read may be the middle of a quoted cell. */
        found = is_clear && file->parsed.batch.rejects.count == 0 ? probe.offset : found;
        *(is_clear == wants_later ? &high : &low) = middle;
    }
    return found;
}

static void seek_input(const struct excerpt *excerpt, struct input *input,
                       struct searched_file *file) {
    uint64_t start = 0;
    bool is_searched = !excerpt->bounds.tails && !excerpt->distrusts_order &&
                       file->reader->schema.time_basis == TIME_FROM_ROWS && looks_ordered(file);
    if (excerpt->bounds.tails || (is_searched && !excerpt->is_resolved)) {
        start = probe_at(file, file->source->rest_size - PROBE_SIZE).offset;
        start = slice_count(buffer_slice(&file->bytes), '\n') > 1 ? start : 0;
    } else if (is_searched) {
        start = bisect(file, excerpt->period.start, false);
        input->rest.stop = file->source->follows ? 0 : bisect(file, excerpt->period.end, true);
    }
    input->is_searched = is_searched;
    input->lacks_line_numbers = start > 0;
    if (start > 0)
        chunker_seek(&input->rest, (struct position){file->input, 1, start, 1});
}

static timestamp instant_of(const struct excerpt *excerpt, struct moment moment,
                            const struct zone *zone, timestamp otherwise) {
    timestamp last =
        excerpt->last_time != TIME_NONE ? excerpt->last_time : excerpt->last_future_time;
    if (!moment.given)
        return otherwise;
    return moment.is_span ? (last != TIME_NONE ? last : wall_clock()) - moment.time
                          : moment_instant(moment, zone);
}

bool excerpt_resolve(struct excerpt *excerpt, const struct zone *zone) {
    if (excerpt->is_resolved)
        return false;
    excerpt->period = (struct period){instant_of(excerpt, excerpt->bounds.since, zone, TIME_NONE),
                                      instant_of(excerpt, excerpt->bounds.until, zone, TIME_NEVER)};
    return excerpt->is_resolved = true;
}

void excerpt_go_on(struct excerpt *excerpt, const struct zone *zone) {
    struct bounds bounds = excerpt->bounds;
    excerpt->bounds =
        (struct bounds){false, bounds.since.is_span ? (struct moment){0} : bounds.since,
                        bounds.until.is_span ? (struct moment){0} : bounds.until};
    excerpt->is_resolved = false;
    excerpt_resolve(excerpt, zone);
}

static bool takes_all(struct bounds bounds) {
    return !bounds.tails && !bounds.since.given && !bounds.until.given;
}

void excerpt_seek(struct excerpt *excerpt, struct inputs *inputs, const struct reader *reader,
                  struct parser *parser) {
    if (!excerpt->is_resolved)
        excerpt->last_time = excerpt->last_future_time = inputs->all.items[0].source->newest;
    if (!has_span(excerpt->bounds))
        excerpt_resolve(excerpt, reader->zone);
    excerpt->margin = JITTER + (reader->zone ? HOUR : 0);
    excerpt->reading.input = NO_ID;
    struct searched_file file = {.reader = reader, .parser = parser, .margin = excerpt->margin};
    for (; file.input < inputs->all.count && !takes_all(excerpt->bounds); file.input++) {
        struct input *input = &inputs->all.items[file.input];
        file.source = input->source;
        /* Past a second header, a line cannot be read without knowing which one it lies under. */
        if (input->is_verbatim && file.source->rest_size > LEAST_SEARCHED_SIZE &&
            reader->dialects.items[file.input].first_fields.count == 0)
            seek_input(excerpt, input, &file);
    }
    buffer_free(&file.bytes);
    parsed_free(&file.parsed);
}

bool excerpt_cut(struct excerpt *excerpt, const struct inputs *inputs, const struct schema *schema,
                 struct batch *batch, bool is_live) {
    if (takes_all(excerpt->bounds))
        return true;
    if (excerpt->reading.input != batch->start.input)
        excerpt->reading = (__typeof__(excerpt->reading)){batch->start.input, TIME_NONE};
    bool takes_none = !is_live && (excerpt->bounds.tails || !excerpt->is_resolved),
         is_ordered = true;
    timestamp tomorrow = wall_clock() + DAY;
    uint32_t *kept = NEW_ARRAY(uint32_t, batch->rows), count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        timestamp time = batch->times[row];
        timestamp *last = time < tomorrow ? &excerpt->last_time : &excerpt->last_future_time;
        *last = MAX(*last, time);
        is_ordered &= time >= excerpt->reading.newest - excerpt->margin;
        excerpt->reading.newest = MAX(excerpt->reading.newest, time);
        kept[count] = row;
        count += !takes_none && time >= excerpt->period.start && time < excerpt->period.end;
    }
    /* What cannot be read among rows that are not wanted is not wanted either. */
    if (takes_none || (count == 0 && batch->rows > 0))
        batch->rejects.count = 0;
    batch_gather(batch, batch, schema, kept, count);
    free(kept);
    if (is_ordered || is_live || !inputs->all.items[batch->start.input].is_searched)
        return true;
    excerpt->distrusts_order = true;
    excerpt->is_resolved = false;
    return false;
}
