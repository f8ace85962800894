/* A GET whose reply is passed on as it comes, for as long as it goes on. */
#pragma once

#include "feedtop/data/connection.h"
#include "feedtop/net/request.h"

struct net_reply {
    struct slice type; /* its Content-Type */
    bool has_length;
};

struct net_fetch {
    const char *url;
    const struct connection_settings *connection;
    void *context;
    /* Only for a good reply. It is also called with no bytes while none come. False cuts it off. */
    bool (*take)(void *context, struct net_reply reply, struct slice bytes);
    const char *last_event; /* the id that server-sent events go on from, or empty */
};

/* Returns whether the reply was good and whole. No error shows the address. */
bool net_fetch(struct net_client *client, struct net_fetch fetch, struct error *error);
