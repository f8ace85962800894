/* The kinds that source_path hands an open descriptor to. */
#pragma once

#include "feedtop/source/source.h"

#include <sys/stat.h>

/* Follows a regular file through rotation and truncation. `path` is NULL for standard input. */
void file_source_adopt(struct source *source, const char *path, int descriptor,
                       const struct stat *status);
void pipe_source_adopt(struct source *source, int descriptor);
