/* Undoes gzip, then converts to UTF-8. Either step is optional. */
#pragma once

#include "feedtop/base/error.h"

struct decoder *decoder_new(bool is_gzip, const char *encoding);
/* Where the caller appends raw bytes. */
struct buffer *decoder_input(struct decoder *decoder);
/* Appends about `most` bytes at most, and none if it needs more input. Returns NULL or a fault. */
const char *decoder_pull(struct decoder *decoder, size_t most, struct buffer *into);
/* Whether the input so far stops in the middle of a gzip stream. */
bool decoder_is_cut_short(const struct decoder *decoder);
void decoder_free(struct decoder *decoder);
