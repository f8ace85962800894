#include "feedtop/base/system.h"

#ifndef SYSTEM_IS_LINUX

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LOCAL_SOCKET_ROOM = 256 * 1024 };

static int set_flags(int descriptor, enum socket_waiting waiting) {
    if (descriptor >= 0) {
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
        fcntl(descriptor, F_SETFL, waiting == SOCKET_BLOCKS ? 0 : O_NONBLOCK);
    }
    return descriptor;
}

int socket_open(int family, int type, enum socket_waiting waiting) {
    int descriptor = set_flags(socket(family, type, 0), waiting), room = LOCAL_SOCKET_ROOM;
    /* On macOS a local datagram may otherwise have only 2 KiB. */
    if (descriptor >= 0 && family == AF_UNIX) {
        setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
        setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &room, sizeof room);
    }
    return descriptor;
}

int socket_accept(int listener) {
    return set_flags(accept(listener, NULL, NULL), SOCKET_NEVER_BLOCKS);
}

/* Only Linux gives a socket a mode before it has a file. Until chmod, the umask guards it. */
bool socket_bind_private(int descriptor, const struct sockaddr_un *address) {
    return bind(descriptor, (const struct sockaddr *)address, sizeof *address) == 0 &&
           chmod(address->sun_path, 0600) == 0;
}

/* On macOS, flock would shut out SQLite's own locks. Those are never on the first byte. */
bool file_claim(int descriptor) {
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0;
}

bool file_notice_next_change(int *descriptor, const char *path) {
    return false;
}

void pipe_widen(int descriptor) {
}

/* On macOS, /dev/tty cannot be polled, but the device that it stands for can. */
const char *terminal_device(void) {
    const char *name = ttyname(STDOUT_FILENO);
    return name ? name : "/dev/tty";
}

#endif
