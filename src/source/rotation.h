/* What rotation has made of a file while nobody was reading it. */
#pragma once

#include "bookmark.h"
#include "feedtop/base/error.h"
#include "feedtop/base/names.h"

struct rotation {
    const char *path;
    int descriptor; /* of the file that has the name now */
    struct bookmark bookmark;
    const struct names *taken; /* paths that are read as files of their own, or NULL */
};

struct descriptors {
    int *items;
    size_t count, capacity;
};

/*
 * Opens the former files that have unread rows, oldest first, and unpacks those that are gzipped.
 * Returns whether the first has the bookmark. Any that cannot be read are named in `trouble`.
 */
bool rotation_open_unread(struct rotation rotation, struct descriptors *files,
                          struct buffer *trouble);
