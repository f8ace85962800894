/*
 * The calls that differ between systems. system_linux.c has Linux's own. system_portable.c has
 * those that macOS offers too, and FEEDTOP_PORTABLE picks them on Linux, so that they can be
 * tested.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/un.h>

#if defined(__linux__) && !defined(FEEDTOP_PORTABLE)
#define SYSTEM_IS_LINUX
#endif

#ifdef __APPLE__
#define STATUS_MODIFIED(status) ((status).st_mtimespec)
#define STATUS_CHANGED(status) ((status).st_ctimespec)
#else
#define STATUS_MODIFIED(status) ((status).st_mtim)
#define STATUS_CHANGED(status) ((status).st_ctim)
#endif

/* Neither socket passes to a child process. An accepted one does not block. */
enum socket_waiting { SOCKET_BLOCKS, SOCKET_NEVER_BLOCKS };
int socket_open(int family, int type, enum socket_waiting waiting);
int socket_accept(int listener);
/* Makes the socket's file, for its owner alone. */
bool socket_bind_private(int descriptor, const struct sockaddr_un *address);

/* Fails if another has the file. It lasts until it is closed, and SQLite's locks are left alone. */
bool file_claim(int descriptor);
/*
 * Makes `*descriptor`, which starts as -1 and is the caller's to close, readable at the file's next
 * change. Fails where the system cannot. A change made from another host may go unnoticed.
 */
bool file_notice_next_change(int *descriptor, const char *path);
/* Lets the writer run on while a chunk is applied, where the system allows. */
void pipe_widen(int descriptor);
/* The device that keys come from, given that standard output is the terminal. It can be polled. */
const char *terminal_device(void);
