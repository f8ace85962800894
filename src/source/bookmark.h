/* A place in a file, known by what comes before it, so that it is found again under any name. */
#pragma once

#include "feedtop/base/buffer.h"
#include "feedtop/base/timestamp.h"

#include <sys/stat.h>

struct bookmark {
    uint64_t offset, inode, hash;
    timestamp read_until; /* a file with unread rows was written after this; 0 if not known */
};

timestamp written_at(const struct stat *status);
struct bookmark bookmark_at(int descriptor, uint64_t offset);
void bookmark_print(struct bookmark bookmark, struct buffer *out);
struct bookmark bookmark_parse(struct slice text);
bool bookmark_is_in(struct bookmark bookmark, int descriptor);
