#include "decoder.h"

#include "feedtop/source/chunker.h"

#include <errno.h>
#include <iconv.h>
#include <zlib.h>

#define NO_CONVERSION ((iconv_t)-1) // NOLINT(performance-no-int-to-ptr): iconv's own convention

struct decoder {
    bool is_gzip, is_in_stream;
    z_stream inflater;
    iconv_t converter;
    size_t unit; /* the bytes of the encoding's shortest character */
    struct buffer packed, encoded;
};

bool encoding_check(struct word encoding, struct error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding.text);
    if (converter == NO_CONVERSION)
        return error_at(error, encoding.place,
                        "no encoding \"%s\"; try utf-16, cp1252 or latin1, or see iconv -l",
                        encoding.text);
    iconv_close(converter);
    return true;
}

/* The second newline is measured, since a byte order mark may come with the first. */
static size_t unit_of(const char *encoding) {
    iconv_t converter = iconv_open(encoding, "UTF-8");
    char newline = '\n', encoded[16];
    size_t room = sizeof encoded;
    if (converter == NO_CONVERSION)
        return 1;
    for (int times = 0; times < 2; times++) {
        room = sizeof encoded;
        iconv(converter, &(char *){&newline}, &(size_t){1}, &(char *){encoded}, &room);
    }
    iconv_close(converter);
    return MAX(sizeof encoded - room, 1);
}

struct decoder *decoder_new(bool is_gzip, const char *encoding) {
    struct decoder *decoder = NEW(struct decoder);
    decoder->is_gzip = is_gzip;
    if (is_gzip)
        inflateInit2(&decoder->inflater, MAX_WBITS + 16);
    decoder->converter = encoding ? iconv_open("UTF-8", encoding) : NO_CONVERSION;
    decoder->unit = encoding ? unit_of(encoding) : 1;
    return decoder;
}

struct buffer *decoder_input(struct decoder *decoder) {
    return decoder->is_gzip ? &decoder->packed : &decoder->encoded;
}

static const char *inflate_some(struct decoder *decoder, size_t most, struct buffer *into) {
    z_stream *stream = &decoder->inflater;
    stream->next_in = (Bytef *)decoder->packed.data;
    stream->avail_in = (uInt)decoder->packed.size;
    stream->next_out = (Bytef *)buffer_reserve(into, most);
    stream->avail_out = (uInt)most;
    int status = Z_OK;
    while (status == Z_OK && stream->avail_out > 0 &&
           (stream->avail_in > 0 || decoder->is_in_stream)) {
        if (!decoder->is_in_stream && *stream->next_in == 0) { /* padding, which gzip allows */
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        status = inflate(stream, Z_NO_FLUSH);
        decoder->is_in_stream = status != Z_STREAM_END;
        if (status == Z_STREAM_END) /* another member may follow */
            status = inflateReset(stream);
    }
    into->size += most - stream->avail_out;
    buffer_drop_front(&decoder->packed, decoder->packed.size - stream->avail_in);
    return status == Z_OK || status == Z_BUF_ERROR ? NULL : "the gzip data is damaged";
}

static void convert(struct decoder *decoder, struct buffer *into) {
    char *from = decoder->encoded.data;
    size_t left = decoder->encoded.size;
    while (left > 0) {
        size_t room = 4 * left + 16;
        char *to = buffer_reserve(into, room);
        bool failed = iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1;
        into->size = (size_t)(to - into->data);
        if (failed && errno == EINVAL) /* the rest of the character is still to come */
            break;
        if (failed && errno == EILSEQ) {
            buffer_add_string(into, "\uFFFD");
            /* In UTF-16, skipping one byte would garble all that follows. */
            from += MIN(decoder->unit, left);
            left -= MIN(decoder->unit, left);
        }
    }
    buffer_drop_front(&decoder->encoded, decoder->encoded.size - left);
}

const char *decoder_pull(struct decoder *decoder, size_t most, struct buffer *into) {
    bool converts = decoder->converter != NO_CONVERSION;
    const char *fault =
        decoder->is_gzip ? inflate_some(decoder, most, converts ? &decoder->encoded : into) : NULL;
    if (converts)
        convert(decoder, into);
    return fault;
}

bool decoder_is_cut_short(const struct decoder *decoder) {
    return decoder->is_in_stream;
}

void decoder_free(struct decoder *decoder) {
    if (!decoder)
        return;
    if (decoder->is_gzip)
        inflateEnd(&decoder->inflater);
    if (decoder->converter != NO_CONVERSION)
        iconv_close(decoder->converter);
    buffer_free(&decoder->packed);
    buffer_free(&decoder->encoded);
    free(decoder);
}
