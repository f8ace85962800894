#include "feedtop/base/system.h"

#ifdef SYSTEM_IS_LINUX

#include <fcntl.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <unistd.h>

enum { WIDE_PIPE = 1024 * 1024 };

int socket_open(int family, int type, enum socket_waiting waiting) {
    return socket(family, type | SOCK_CLOEXEC | (waiting == SOCKET_BLOCKS ? 0 : SOCK_NONBLOCK), 0);
}

int socket_accept(int listener) {
    return accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

/* The file is made with the socket's mode, so it is never open to others for a moment. */
bool socket_bind_private(int descriptor, const struct sockaddr_un *address) {
    return fchmod(descriptor, 0600) == 0 &&
           bind(descriptor, (const struct sockaddr *)address, sizeof *address) == 0;
}

bool file_claim(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0;
}

bool file_notice_next_change(int *descriptor, const char *path) {
    char earlier_events[1024];
    if (*descriptor < 0 && (*descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0)
        return false;
    while (read(*descriptor, earlier_events, sizeof earlier_events) > 0)
        continue;
    return inotify_add_watch(*descriptor, path,
                             IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF | IN_ONESHOT) >= 0;
}

void pipe_widen(int descriptor) {
    fcntl(descriptor, F_SETPIPE_SZ, WIDE_PIPE);
}

const char *terminal_device(void) {
    return "/dev/tty";
}

#endif
