#include "feedtop/source/chunker.h"

#include "decoder.h"
#include "feedtop/base/utf8.h"
#include "scrapes.h"

enum { READ_SIZE = 80 * 1024, VETTED_SIZE = 4096, OVERSIZED_KEPT = 200 };

static enum source_status read_raw(struct chunker *chunker, struct buffer *into,
                                   struct error *error) {
    struct source *source = chunker->source;
    size_t before = into->size,
           most =
               chunker->stop
                   ? (size_t)MIN(chunker->stop - MIN(chunker->bytes_read, chunker->stop), READ_SIZE)
                   : READ_SIZE;
    enum source_status status =
        chunker->is_live ? source->kind->read(source, READ_SIZE, into, error)
                         : source_read_rest(source, chunker->bytes_read, most, into, error);
    chunker->bytes_read += into->size - before;
    return status;
}

static enum source_status read_decoded(struct chunker *chunker, struct buffer *into,
                                       struct error *error) {
    size_t before = into->size;
    if (!chunker->decoder) {
        enum source_status status = read_raw(chunker, into, error);
        if (status != SOURCE_BYTES || chunker->has_begun)
            return status;
        chunker->has_begun = true;
        struct slice first = slice_from(buffer_slice(into), before);
        bool is_gzip = slice_starts_with(first, "\x1F\x8B");
        if (!is_gzip && !chunker->encoding)
            return status;
        chunker->decoder = decoder_new(is_gzip, chunker->encoding);
        buffer_add(decoder_input(chunker->decoder), first);
        into->size = before;
    }
    enum source_status status = SOURCE_BYTES;
    const char *fault = NULL;
    while (status == SOURCE_BYTES && !(fault = decoder_pull(chunker->decoder, READ_SIZE, into)) &&
           into->size == before)
        status = read_raw(chunker, decoder_input(chunker->decoder), error);
    if (status == SOURCE_ENDED && !chunker->source->follows &&
        decoder_is_cut_short(chunker->decoder))
        fault = "the gzip data ends early";
    if (fault)
        error_set(error, "%s: %s", chunker->source->name, fault);
    return fault ? SOURCE_FAILED : status;
}

/* Prometheus' samples are regrouped into rows. */
static enum source_status read_text(struct chunker *chunker, struct buffer *into,
                                    struct error *error) {
    size_t before = into->size;
    enum source_status status;
    do {
        status = read_decoded(chunker, into, error);
        if (!chunker->is_vetted && !chunker->scrapes && status == SOURCE_BYTES)
            chunker->scrapes = scrapes_new(chunker->format, buffer_slice(into));
    } while (chunker->scrapes && !scrapes_regroup(chunker->scrapes, into, before, &status));
    return status;
}

/* Refuses what is not text, by its first bytes. Long runs of NUL are holes in a text file. */
static bool vet(struct chunker *chunker, struct slice first, struct error *error) {
    first = slice_first(first, VETTED_SIZE);
    size_t lone_nuls = 0, controls = 0;
    for (size_t i = 0; i < first.size; i++) {
        char c = first.data[i];
        lone_nuls += c == '\0' && i > 0 && first.data[i - 1] != '\0';
        controls += (unsigned char)c < ' ' && c != '\0' && !is_one_of(c, "\t\n\r\f\v\x1b\x1f");
    }
    const char *name = chunker->source->name;
    bool has_mark = slice_starts_with(first, "\xFF\xFE") || slice_starts_with(first, "\xFE\xFF");
    bool starts_wide = first.size >= 16;
    for (size_t i = 0; i < 16 && starts_wide; i += 2)
        starts_wide =
            first.data[i + !first.data[0]] >= ' ' && first.data[i + !!first.data[0]] == '\0';
    if (has_mark || starts_wide ||
        (lone_nuls >= 4 && 3 * lone_nuls > first.size && 20 * controls < first.size))
        return error_set(error, "%s is not UTF-8 but looks like UTF-16; pass --encoding %s", name,
                         has_mark        ? "utf-16"
                         : first.data[0] ? "utf-16le"
                                         : "utf-16be");
    if (slice_starts_with(first, "PK\x03\x04"))
        return error_set(
            error,
            "%s is a binary file, a zip archive or a spreadsheet; unpack it or save it as CSV",
            name);
    if (lone_nuls + controls >= 3 && 50 * (lone_nuls + controls) > first.size)
        return error_set(error, "%s is a binary file, or text that needs --encoding", name);
    chunker->json.is_one_line = first.size == VETTED_SIZE &&
                                !memchr(first.data, '\n', first.size) &&
                                slice_starts_with(first, "[{");
    const char *cr = memchr(first.data, '\r', first.size - 1);
    chunker->ends_lines_with_cr = cr && !memchr(first.data, '\n', first.size) && cr[1] != '\r';
    return true;
}

/* An array on one line may be of any length, so the commas between its objects become newlines. */
static void break_json_array(struct chunker *chunker, char *at, const char *end) {
    __typeof__(chunker->json) *json = &chunker->json;
    for (; at < end; at++) {
        if (json->is_in_string)
            json->is_in_string = json->is_escaped || *at != '"';
        else if (*at == ',' && json->depth == 0)
            *at = '\n';
        else
            json->is_in_string = *at == '"';
        json->depth += json->is_in_string ? 0 : (*at == '{') - (*at == '}');
        json->is_escaped = !json->is_escaped && *at == '\\';
    }
}

/* Puts right the bytes from `fresh` on. */
static void tidy(struct chunker *chunker, struct buffer *bytes, size_t fresh) {
    char *start = bytes->data + fresh, *end = bytes->data + bytes->size;
    char *kept = memchr(start, '\0', (size_t)(end - start));
    if (kept) {
        for (const char *at = kept; at < end; at++)
            if (*at != '\0')
                *kept++ = *at;
        end = kept;
    }
    for (char *at = start;
         chunker->ends_lines_with_cr && (at = memchr(at, '\r', (size_t)(end - at)));)
        *at = '\n';
    if (chunker->json.is_one_line)
        break_json_array(chunker, start, end);
    bytes->size = (size_t)(end - bytes->data);
    if (chunker->skips_line) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        size_t skipped = (size_t)((newline ? newline + 1 : end) - start);
        chunker->skips_line = !newline;
        chunker->next.offset += skipped;
        array_remove(bytes->data, 1, &bytes->size, fresh, skipped);
    }
}

static enum source_status deliver(struct chunker *chunker, struct chunk *chunk) {
    size_t mark =
        chunker->next.line == 0 && slice_starts_with(buffer_slice(&chunk->bytes), BYTE_ORDER_MARK)
            ? strlen(BYTE_ORDER_MARK)
            : 0;
    chunk->start = chunker->next;
    chunk->start.offset += mark;
    chunk->start.line++;
    chunker->next.offset += chunk->bytes.size;
    buffer_drop_front(&chunk->bytes, mark);
    if (chunk->is_oversized)
        chunk->bytes.size = OVERSIZED_KEPT;
    if (chunk->bytes.size > 0 && chunk->bytes.data[chunk->bytes.size - 1] != '\n')
        buffer_add_char(&chunk->bytes, '\n');
    memset(buffer_reserve(&chunk->bytes, 0), 0, READ_PADDING);
    chunk->lines = slice_count(buffer_slice(&chunk->bytes), '\n');
    chunk->arrival = wall_clock();
    chunk->earliest = chunk->latest = TIME_NONE;
    chunk->has_header = chunk->was_heard = false;
    chunk->is_live = chunker->is_live;
    chunker->next.line += chunk->lines;
    return SOURCE_BYTES;
}

static void begin_new_file(struct chunker *chunker) {
    decoder_free(chunker->decoder);
    chunker->decoder = NULL;
    chunker->has_begun = chunker->skips_line = false;
    chunker->next.line = 0;
    chunker->next.file++;
}

static enum source_status on_pause(struct chunker *chunker, enum source_status status,
                                   struct chunk *chunk) {
    const struct source *source = chunker->source;
    bool is_new_file = status == SOURCE_ROTATED || status == SOURCE_TRUNCATED;
    bool is_over = status == SOURCE_ENDED && (chunker->is_live || !source->follows);
    bool is_still = chunker->is_live ? source_is_still(source) : source->was_still;
    if (status == SOURCE_TRUNCATED)
        chunk->bytes.size = 0;
    if (is_new_file || ((is_over || is_still) && chunk->bytes.size > 0)) {
        chunk->is_last = true;
        deliver(chunker, chunk);
        if (is_new_file)
            begin_new_file(chunker);
        return SOURCE_BYTES;
    }
    buffer_add(&chunker->unfinished, buffer_slice(&chunk->bytes));
    return status;
}

enum source_status chunker_next(struct chunker *chunker, struct chunk *chunk, struct error *error) {
    struct buffer *bytes = &chunk->bytes;
    chunk->is_last = chunk->is_oversized = false;
    bytes->size = 0;
    buffer_reserve(bytes, READ_SIZE + 4096);
    buffer_add(bytes, buffer_slice(&chunker->unfinished));
    chunker->unfinished.size = 0;
    size_t fresh = bytes->size;
    enum source_status status = read_text(chunker, bytes, error);
    for (int reads = 1; status == SOURCE_BYTES; reads++) {
        if (!chunker->is_vetted && !vet(chunker, buffer_slice(bytes), error))
            return SOURCE_FAILED;
        chunker->is_vetted = true;
        tidy(chunker, bytes, fresh);
        size_t whole = fresh + slice_whole_lines(slice_from(buffer_slice(bytes), fresh)).size;
        chunk->is_oversized = whole == fresh && bytes->size > RECORD_LIMIT;
        chunker->skips_line |= chunk->is_oversized;
        /* A long run of nothing is handed on as an empty chunk, so that the caller stays in charge.
         */
        if (whole > fresh || reads == 32) {
            whole = whole > fresh ? whole : 0;
            buffer_add(&chunker->unfinished, slice_from(buffer_slice(bytes), whole));
            bytes->size = whole;
            chunk->is_oversized = false;
            return deliver(chunker, chunk);
        }
        if (chunk->is_oversized)
            return deliver(chunker, chunk);
        fresh = bytes->size;
        status = read_text(chunker, bytes, error);
    }
    return status == SOURCE_FAILED ? status : on_pause(chunker, status, chunk);
}

bool chunker_is_verbatim(const struct chunker *chunker) {
    return !chunker->decoder && !chunker->scrapes && !chunker->ends_lines_with_cr &&
           !chunker->json.is_one_line;
}

void chunker_seek(struct chunker *chunker, struct position position) {
    chunker->next = position;
    chunker->next.line--;
    chunker->bytes_read = position.offset;
    chunker->unfinished.size = 0;
    chunker->has_begun = chunker->is_vetted = true;
}

void chunker_put_back(struct chunker *chunker, struct slice lines) {
    struct buffer joined = {0};
    buffer_add(&joined, lines);
    buffer_add(&joined, buffer_slice(&chunker->unfinished));
    buffer_free(&chunker->unfinished);
    chunker->unfinished = joined;
    chunker->next.offset -= lines.size;
    chunker->next.line -= slice_count(lines, '\n');
}

void chunker_free(struct chunker *chunker) {
    decoder_free(chunker->decoder);
    chunker->decoder = NULL;
    scrapes_free(chunker->scrapes);
    chunker->scrapes = NULL;
    buffer_free(&chunker->unfinished);
}
