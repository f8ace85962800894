/* Sockets that others send to. */
#pragma once

#include "feedtop/base/option.h"

/* tcp:// or udp://, then PORT or :PORT for loopback, or HOST:PORT. Returns a descriptor that never
 * blocks, or -1. */
int net_listen(struct word address, struct error *error);
/* The same for the next connection that is waiting. */
int net_accept(int listener);
/* How many datagrams the system has had no room for, modulo 2^32. Only Linux tells. */
uint32_t net_dropped(int descriptor);
