/* How a source or a sink gets in at its server. */
#pragma once

#include "feedtop/base/address.h"

struct connection_settings {
    struct word user, password;
    struct word ca, cert, cert_key; /* paths */
    struct word client_id, group;
    struct words headers, properties;
};

struct connection_key {
    const char *name;
    size_t offset;
    enum { KEY_OF_TEXT, KEY_OF_PATH, KEY_OF_MAP } holds;
};

extern const struct connection_key connection_keys[9];

/* None, one, or a map's pairs. */
struct words connection_values(const struct connection_settings *settings,
                               const struct connection_key *key);
bool connection_same(const struct connection_settings *a, const struct connection_settings *b);
/* A copy that lasts as long as `arena`. The login in the address wins over that of the settings. */
struct connection_settings connection_for(const struct connection_settings *settings,
                                          struct address address, struct arena *arena);
/* Refuses files that cannot be read, and headers that are not one line. */
bool connection_check(const struct connection_settings *settings, struct error *error);
