/* A datagram holds wishes, each as five fields that end in a NUL. */
#include "feedtop/store/hatch.h"

#include "feedtop/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { DATAGRAM_SIZE = 32 * 1024, MOST_DATAGRAMS = 64 };

static const char *const verbs[2][2] = {
    [WISH_ACKNOWLEDGE] = {"unacknowledge", "acknowledge"}, [WISH_MUTE] = {"unmute", "mute"}};

struct hatch_address {
    struct sockaddr_un socket;
    int folder;
};

/* An address is short, so on Linux a long path is reached through its folder's descriptor. */
static struct hatch_address address_of(const char *store) {
    struct hatch_address address = {{.sun_family = AF_UNIX}, -1};
    char *path = realpath(store, NULL), *name = path ? strrchr(path, '/') : NULL;
    if (name && (size_t)snprintf(address.socket.sun_path, sizeof address.socket.sun_path, "%s.sock",
                                 path) >= sizeof address.socket.sun_path) {
        *name++ = '\0';
        address.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if ((size_t)snprintf(address.socket.sun_path, sizeof address.socket.sun_path,
                             "/proc/self/fd/%d/%s.sock", address.folder,
                             name) >= sizeof address.socket.sun_path)
            address.socket.sun_path[0] = '\0';
    }
    free(path);
    return address;
}

static void remove_socket(const struct hatch_address *address) {
    struct stat status;
    if (lstat(address->socket.sun_path, &status) == 0 && S_ISSOCK(status.st_mode))
        unlink(address->socket.sun_path);
}

static void release(struct hatch_address address, int descriptor) {
    if (address.folder >= 0)
        close(address.folder);
    if (descriptor >= 0)
        close(descriptor);
}

int hatch_open(const char *store, struct error *error) {
    struct hatch_address address = address_of(store);
    int descriptor = socket_open(AF_UNIX, SOCK_DGRAM, SOCKET_NEVER_BLOCKS);
    remove_socket(&address);
    errno = ENAMETOOLONG;
    bool is_open = (address.socket.sun_path[0] && descriptor >= 0 &&
                    socket_bind_private(descriptor, &address.socket)) ||
                   error_set(error, "%s.sock: %s", store, strerror(errno));
    release(address, is_open ? -1 : descriptor);

    return is_open ? descriptor : -1;
}

bool hatch_take(int descriptor, void (*take)(void *context, struct wish wish), void *context) {
    char bytes[DATAGRAM_SIZE + 1];
    int count = 0;
    for (ssize_t size;
         count < MOST_DATAGRAMS && (size = recv(descriptor, bytes, DATAGRAM_SIZE, 0)) >= 0;
         count++) {
        bytes[size] = '\0';
        for (struct slice rest = {bytes, (size_t)size}; rest.size > 0;) {
            struct slice verb = slice_cut(&rest, '\0');
            struct wish wish = {.alert = strtoll(slice_cut(&rest, '\0').data, NULL, 10)};
            wish.feed = slice_cut(&rest, '\0');
            wish.mute = slice_cut(&rest, '\0');
            wish.user = slice_cut(&rest, '\0');
            for (wish.kind = 0; wish.kind < COUNT_OF(verbs); wish.kind++)
                if ((wish.is_on = slice_is(verb, verbs[wish.kind][true])) ||
                    slice_is(verb, verbs[wish.kind][false]))
                    take(context, wish);
        }
    }
    return count > 0;
}

void hatch_close(int descriptor, const char *store) {
    struct hatch_address address = address_of(store);
    if (descriptor >= 0)
        remove_socket(&address);
    release(address, descriptor);
}

bool hatch_is_deserted(const char *store) {
    struct hatch_address address = address_of(store);
    int descriptor = socket_open(AF_UNIX, SOCK_DGRAM, SOCKET_BLOCKS);
    bool is_deserted =
        connect(descriptor, (struct sockaddr *)&address.socket, sizeof address.socket) != 0 &&
        errno == ECONNREFUSED;
    release(address, descriptor);
    return is_deserted;
}

bool hatch_send(const char *store, const struct wish *wishes, size_t count, struct error *error) {
    struct hatch_address address = address_of(store);
    struct buffer datagram = {0};
    int descriptor = socket_open(AF_UNIX, SOCK_DGRAM, SOCKET_BLOCKS);
    bool is_sent =
        setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){1},
                   sizeof(struct timeval)) == 0 &&
        connect(descriptor, (struct sockaddr *)&address.socket, sizeof address.socket) == 0;
    for (const struct wish *wish = wishes; is_sent && wish < wishes + count; wish++) {
        buffer_printf(&datagram, "%s%c%" PRId64 "%c%.*s%c%.*s%c%.*s%c",
                      verbs[wish->kind][wish->is_on], 0, wish->alert, 0, SLICE_ARGS(wish->feed), 0,
                      SLICE_ARGS(wish->mute), 0, SLICE_ARGS(wish->user), 0);
        if (datagram.size < DATAGRAM_SIZE / 2 && wish + 1 < wishes + count)
            continue;
        is_sent = send(descriptor, datagram.data, datagram.size, 0) >= 0;
        datagram.size = 0;
    }
    if (!is_sent)
        error_set(error, "%s",
                  errno == EACCES ? "that takes the right to write to the store"
                  : errno == ENOENT || errno == ECONNREFUSED ? "the monitor is not running"
                  : errno == EAGAIN                          ? "the monitor does not answer"
                                                             : strerror(errno));
    release(address, descriptor);
    buffer_free(&datagram);
    return is_sent;
}
