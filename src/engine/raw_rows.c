/* The raw lines up to some time: from the ring if it reaches, and else from the file by its index.
 */
#include "feed.h"
#include "feedtop/base/utf8.h"

#include <inttypes.h>

enum { SHOWN_LINE_SIZE = 1000, CHUNKS_READ = 8 };

struct collection {
    struct feed *feed;
    struct view *view;
    struct slice filter;
    size_t room;
    timestamp until;
};

/* How many of the chunk's lines come before the time wanted. It takes parsing them to know. */
static uint64_t lines_before(const struct collection *collection, const struct chunk *chunk) {
    struct feed *feed = collection->feed;
    if (collection->until == TIME_NEVER || feed->reader->schema.time_basis != TIME_FROM_ROWS)
        return chunk->lines;
    struct parsed parsed = {0};
    reader_parse(feed->reader, pool_parser(feed->pool),
                 (struct passage){.text = buffer_slice(&chunk->bytes), .start = chunk->start},
                 &parsed);
    uint64_t later = 0;
    while (later < parsed.batch.rows &&
           parsed.batch.times[parsed.batch.rows - 1 - later] > collection->until)
        later++;
    parsed_free(&parsed);
    return chunk->lines - later;
}

/* Lines are collected from the newest back. */
static void collect(const struct collection *collection, const struct chunk *chunk) {
    struct view *view = collection->view;
    struct slice rest = buffer_slice(&chunk->bytes);
    for (uint64_t line = chunk->lines, wanted = lines_before(collection, chunk);
         line > 0 && view->raw_rows.count < collection->room; line--) {
        struct slice before = slice_whole_lines(slice_first(rest, rest.size - 1));
        struct slice text = slice_trim(slice_between(slice_end(before), slice_end(rest) - 1));
        rest = before;
        if (line <= wanted && text.size > 0 && slice_contains_folded(text, collection->filter))
            view->raw_rows.items[view->raw_rows.count++] = (struct line_view){
                arena_printf(&view->arena, "%" PRIu64, chunk->start.line + line - 1),
                slice_copy(&view->arena, utf8_first(text, SHOWN_LINE_SIZE)).data, NULL};
    }
}

static void collect_from_file(const struct collection *collection) {
    struct feed *feed = collection->feed;
    const struct time_mark *mark = time_index_find(
        &feed->index,
        feed->sorts || feed->reader->looks_unordered ? TIME_NEVER : collection->until);
    struct chunk chunk = {0};
    struct error ignored;
    for (int reads = 0;
         mark && reads < CHUNKS_READ && collection->view->raw_rows.count < collection->room;
         reads++) {
        struct input *input = &feed->inputs.all.items[mark->position.input];
        struct chunker chunker = inputs_chunker(&feed->inputs, mark->position.input);
        chunker_seek(&chunker, mark->position);
        bool is_read = chunker_is_verbatim(input->has_live_chunker ? &input->live : &input->rest) &&
                       chunker_next(&chunker, &chunk, &ignored) == SOURCE_BYTES;
        chunker_free(&chunker);
        while (is_read && reads > 0 && mark[1].position.input == mark->position.input &&
               chunk.start.line + chunk.lines > mark[1].position.line && chunk.lines > 0) {
            chunk.bytes.size =
                slice_whole_lines(slice_first(buffer_slice(&chunk.bytes), chunk.bytes.size - 1))
                    .size;
            chunk.lines--;
        }
        if (is_read)
            collect(collection, &chunk);
        mark = mark > feed->index.marks.items ? mark - 1 : NULL;
    }
    buffer_free(&chunk.bytes);
}

void feed_describe_raw_rows(struct feed *feed, const struct view_request *request, timestamp until,
                            struct view *view) {
    struct collection collection = {feed, view, slice_of(request->filter),
                                    (size_t)request->room.raw_rows, until};
    view->raw_rows.items = ARENA_NEW(&view->arena, struct line_view, collection.room);
    view->rejects.items = ARENA_NEW(&view->arena, struct line_view, feed->rejects.latest.count);
    for (size_t i = feed->rejects.latest.count; i-- > 0;) {
        const struct kept_reject *kept = &feed->rejects.latest.items[i];
        view->rejects.items[view->rejects.count++] =
            (struct line_view){arena_printf(&view->arena, "%s", kept->place),
                               arena_printf(&view->arena, "%s", kept->text),
                               arena_printf(&view->arena, "%s", kept->cause)};
    }
    if (!feed->reader)
        return;
    for (size_t i = feed->inputs.ring_next;
         i-- > feed->inputs.ring_first && view->raw_rows.count < collection.room;)
        if (feed->inputs.ring.items[i]->first_time != TIME_NONE &&
            feed->inputs.ring.items[i]->first_time <= until)
            collect(&collection, feed->inputs.ring.items[i]);
    collect_from_file(&collection);
}
