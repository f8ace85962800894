#pragma once

#include "feedtop/base/option.h"
#include "feedtop/base/secrets.h"

enum { CONFIG_LIMIT = 1024 * 1024 };

/* The root of a YAML text, with aliases and merges resolved and ${VAR} read. NULL with an error. */
const struct node *yaml_read(struct slice text, const char *origin, struct secrets *secrets,
                             struct arena *arena, struct error *error);
