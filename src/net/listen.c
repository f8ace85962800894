#include "feedtop/net/listen.h"

#include "feedtop/base/address.h"
#include "feedtop/base/system.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DATAGRAM_ROOM = 4 * 1024 * 1024 };

static void set_option(int descriptor, int name, int value) {
    setsockopt(descriptor, SOL_SOCKET, name, &value, sizeof value);
}

static int bind_to(const struct addrinfo *where) {
    int descriptor = socket_open(where->ai_family, where->ai_socktype, SOCKET_NEVER_BLOCKS);
    bool is_stream = where->ai_socktype == SOCK_STREAM;
    if (descriptor < 0)
        return -1;
    /* Two that shared a port for datagrams would each get only some. */
    set_option(descriptor, is_stream ? SO_REUSEADDR : SO_RCVBUF, is_stream ? 1 : DATAGRAM_ROOM);
    if (bind(descriptor, where->ai_addr, where->ai_addrlen) == 0 &&
        (!is_stream || listen(descriptor, SOMAXCONN) == 0))
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

int net_listen(struct word address, struct error *error) {
    struct address parts = address_split(address.text);
    struct slice host;
    char name[NI_MAXHOST], service[NI_MAXSERV];
    int port = 0;
    bool is_bare_port = strspn(parts.hosts.data, "0123456789") == parts.hosts.size;
    snprintf(name, sizeof name, "%s%.*s", is_bare_port ? ":" : "", SLICE_ARGS(parts.hosts));
    if (!address_read_host(slice_of(name), &host, &port) || port == 0 || parts.user.data ||
        parts.path.size > 0) {
        error_at(error, address.place, "expected a port to listen on, as in %.*s://:9000",
                 SLICE_ARGS(parts.scheme));
        return -1;
    }
    name[slice_end(host) - name] = '\0';
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo *found,
        hints = {.ai_socktype = slice_is(parts.scheme, "tcp") ? SOCK_STREAM : SOCK_DGRAM};
    int fault = getaddrinfo(host.size == 0 || slice_is(host, "localhost") ? "127.0.0.1" : host.data,
                            service, &hints, &found);
    int descriptor = fault ? -1 : bind_to(found);
    if (descriptor < 0)
        error_set(error, "cannot listen on %s: %s", word_shown(address),
                  fault ? gai_strerror(fault) : strerror(errno));
    if (!fault)
        freeaddrinfo(found);
    return descriptor;
}

int net_accept(int listener) {
    int descriptor = socket_accept(listener);
    if (descriptor >= 0)
        set_option(descriptor, SO_KEEPALIVE, 1);
    return descriptor;
}

#ifdef __linux__
#include <linux/sock_diag.h>

uint32_t net_dropped(int descriptor) {
    uint32_t figures[SK_MEMINFO_VARS] = {0};
    getsockopt(descriptor, SOL_SOCKET, SO_MEMINFO, figures, &(socklen_t){sizeof figures});
    return figures[SK_MEMINFO_DROPS];
}
#else
uint32_t net_dropped(int descriptor) {
    return 0;
}
#endif
