/* What the fuzz targets share. */
#pragma once

#include "feedtop/engine/engine.h"

#include <stdio.h>

/* Each target has one. It aborts on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Aborts with the first line in which they differ, if there is one. */
void require_same_lines(struct slice a, struct slice b);
/* A refusal has to say something. */
void require_message(const struct error *error);

/* In a block of its own, so that ASan sees a read past the READ_PADDING, which is all `padding`. */
struct slice padded_copy(struct slice text, char padding);

/* A few rows from three pumps: every type of column, with gaps, a late row and extreme values. */
void fixture_add_rows(struct buffer *csv, uint32_t count, timestamp gap);
/* Rows that are read once and kept to the end. */
struct fixture_feed {
    struct feed_settings settings;
    struct buffer text;
    struct reader *reader;
    struct parsed parsed;
};

/* Its `text` has been filled. */
void fixture_feed_read(struct fixture_feed *feed);

/* Both give a path in a folder that goes when the process ends. */
const char *fixture_path(const char *name);
const char *fixture_file(const char *name, struct slice text);
/* One that prints everything, to nowhere. */
struct output fixture_output(const struct output_style *style);
/* Draws the screen, and again after each key. The engine is not running. */
void fixture_press_keys(struct engine *engine, const char *keys);
