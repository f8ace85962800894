#include "feedtop/base/secrets.h"

enum { SHORTEST_SECRET = 4 };

void secrets_add(struct secrets *secrets, const char *name, const char *value) {
    ARRAY_EACH (known, &secrets->all)
        if (strcmp(known->name, name) == 0)
            return;
    if (strlen(value) >= SHORTEST_SECRET)
        *ARRAY_PUSH(&secrets->all) = (struct secret){name, value};
}

void secrets_add_hidden(const struct secrets *secrets, struct buffer *out, struct slice text) {
    while (text.size > 0) {
        const struct secret *longest = NULL;
        ARRAY_EACH (secret, &secrets->all)
            if (slice_starts_with(text, secret->value) &&
                (!longest || strlen(secret->value) > strlen(longest->value)))
                longest = secret;
        if (longest)
            buffer_printf(out, "${%s}", longest->name);
        else
            buffer_add_char(out, text.data[0]);
        text = slice_from(text, longest ? strlen(longest->value) : 1);
    }
}

void secrets_free(struct secrets *secrets) {
    ARRAY_FREE(&secrets->all);
}
