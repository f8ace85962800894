/* What the kinds of source build on. */
#pragma once

#include "feedtop/base/names.h"
#include "feedtop/source/source.h"

#include <sys/stat.h>

void source_prepare(struct source *source, const char *name, bool follows);

/* Follows a regular file through rotation and truncation. `path` is NULL for standard input. */
void file_source_adopt(struct source *source, const char *path, int descriptor,
                       const struct stat *status);
/* As one of a glob's many files, it ends when it is deleted, and is polled seldom while still. */
void file_source_make_member(struct source *source, const struct names *fellows);
bool file_source_is_open(const struct source *source);

void pipe_source_adopt(struct source *source, int descriptor);
/* These two are for a kind that reads a pipe of its own. */
void pipe_source_listen(struct source *source, int descriptor);
enum source_status pipe_source_read(struct source *source, size_t most, struct buffer *into,
                                    struct error *error);
