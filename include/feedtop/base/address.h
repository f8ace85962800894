/*
 * scheme://user:password@hosts/path. It is not quite a URL: Kafka lists several hosts, and in an
 * MQTT topic # and ? are just characters.
 */
#pragma once

#include "feedtop/base/option.h"

/* The parts as they were written. One that is absent has no data. */
struct address {
    struct slice scheme, user, password, hosts;
    struct slice path; /* after the slash */
};

/* All are absent if the text is not an address. */
struct address address_split(const char *text);
/* A copy with each %XX undone, or NULL for a part that is absent. */
const char *address_decode(struct slice part, struct arena *arena);
/* Reads host, host:port or [host]:port. Leaves `port` alone if there is none. */
bool address_read_host(struct slice text, struct slice *host, int *port);
/* Adds the address as it may be shown: with a ${NAME} in place of each secret that it spells out.
 */
void address_print(struct buffer *out, struct word address);
/* Adds ${OWNER_NAME}, to stand in for a secret. */
void print_variable(struct buffer *out, struct slice owner, struct slice name);
bool is_secret_name(struct slice name);
