#include "feedtop/intake/rejects.h"

#include "feedtop/base/utf8.h"
#include "feedtop/data/envelope.h"

#include <inttypes.h>

enum { KEPT = 100, KEPT_TEXT_SIZE = 400, WARNED = 20, WARNED_TEXT_SIZE = 100 };

static void kept_free(struct kept_reject *kept) {
    free(kept->place);
    free(kept->cause);
    free(kept->text);
}

void rejects_add(struct rejects *rejects, const char *source, bool is_line_relative,
                 const struct reject *reject, bool warns, bool saves) {
    struct slice text = reject->text;
    while (text.size > 0 && is_one_of(text.data[text.size - 1], "\r\n"))
        text.size--;
    struct buffer line = {0}, opened = {0};
    envelope_print(&opened, text);
    text = buffer_slice(&opened);
    buffer_printf(&line, "%s:%s%" PRIu64, source, is_line_relative ? "+" : "", reject->line);
    if (rejects->latest.count == KEPT) {
        kept_free(&rejects->latest.items[0]);
        ARRAY_REMOVE(&rejects->latest, 0, 1);
    }
    *ARRAY_PUSH(&rejects->latest) = (struct kept_reject){
        slice_duplicate(buffer_slice(&line)), slice_duplicate(slice_of(reject->cause)),
        slice_duplicate(utf8_first(text, KEPT_TEXT_SIZE))};
    buffer_printf(&line, ": %s: ", reject->cause);
    if (++rejects->count - rejects->inherited <= WARNED && warns) {
        buffer_add_string(&rejects->warnings.pending, "feedtop: rejected ");
        utf8_add_visible(&rejects->warnings.pending, buffer_slice(&line));
        utf8_add_visible(&rejects->warnings.pending, utf8_first(text, WARNED_TEXT_SIZE));
        buffer_add_string(&rejects->warnings.pending,
                          text.size > WARNED_TEXT_SIZE ? "...\n" : "\n");
    }
    if (saves) {
        utf8_add_visible(&rejects->saved.pending, buffer_slice(&line));
        buffer_add(&rejects->saved.pending, text);
        buffer_add_char(&rejects->saved.pending, '\n');
    }
    buffer_free(&line);
    buffer_free(&opened);
}

void rejects_conclude(struct rejects *rejects, const char *feed) {
    if (rejects->count - rejects->inherited <= WARNED)
        return;
    buffer_add_string(&rejects->warnings.pending, "feedtop: ");
    utf8_add_visible(&rejects->warnings.pending, slice_of(feed));
    buffer_printf(&rejects->warnings.pending,
                  ": %s rows were rejected in all; --rejects FILE saves them\n",
                  count_label(rejects->count).text);
}

void rejects_transfer(struct rejects *rejects, struct codec *codec) {
    CODEC_VALUE(codec, rejects->count);
    CODEC_COUNT(codec, &rejects->latest);
    ARRAY_EACH (kept, &rejects->latest) {
        codec_string(codec, &kept->place);
        codec_string(codec, &kept->cause);
        codec_string(codec, &kept->text);
    }
    rejects->inherited = codec_is_loading(codec) ? rejects->count : rejects->inherited;
}

void rejects_free(struct rejects *rejects) {
    ARRAY_EACH (kept, &rejects->latest)
        kept_free(kept);
    ARRAY_FREE(&rejects->latest);
    spool_discard(&rejects->warnings);
    spool_discard(&rejects->saved);
    rejects->count = 0;
}
