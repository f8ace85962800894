/* A place in a file, known by what comes before it, so that it is found again under any name. */
#pragma once

#include "feedtop/base/buffer.h"

struct bookmark {
    uint64_t offset, inode, hash;
};

struct bookmark bookmark_at(int descriptor, uint64_t offset);
void bookmark_print(struct bookmark bookmark, struct buffer *out);
struct bookmark bookmark_parse(struct slice text);
bool bookmark_is_in(struct bookmark bookmark, int descriptor, bool needs_inode);

struct descriptors {
    int *items;
    size_t count, capacity;
};

/*
 * Opens what rotation has made of `path`: the file that has the bookmark, and then each that was
 * written after it. Fails if none has it.
 */
bool bookmark_open_rotated(struct bookmark bookmark, const char *path, bool needs_inode,
                           struct descriptors *files);
