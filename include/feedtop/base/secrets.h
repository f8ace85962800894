/* Values that were read from the environment. Any may be a password, so none is ever shown. */
#pragma once

#include "feedtop/base/buffer.h"

struct secret {
    const char *name, *value;
};

/* Zeroed is empty. The strings belong to someone else. */
struct secrets {
    ARRAY(struct secret) all;
};

void secrets_add(struct secrets *secrets, const char *name, const char *value);
/* Adds `text` with ${NAME} in place of each value. One of under four bytes hides nothing, and
 * stays. */
void secrets_add_hidden(const struct secrets *secrets, struct buffer *out, struct slice text);
void secrets_free(struct secrets *secrets);
