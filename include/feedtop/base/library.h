/*
 * A connector's library brings up to thirty others with it, which would cost every start 10 ms and
 * 6 MB. So each is loaded when a config first asks for it.
 */
#pragma once

#include "feedtop/base/error.h"

#ifdef __APPLE__
#define LIBRARY_FILE(name, version) name "." #version ".dylib"
#else
#define LIBRARY_FILE(name, version) name ".so." #version
#endif

/* Applied to a list of functions, it gives a library's `names`. */
#define LIBRARY_FUNCTION_NAME(name) #name "\0"

struct library {
    const char *file, *prefix;
    const char *names;   /* without the prefix */
    void *functions;     /* a struct with a pointer for each name, in the same order */
    void (*begin)(void); /* optional: runs once it is loaded */
    bool is_loaded;
};

/* From any thread, any number of times. */
bool library_load(struct library *library, struct place place, struct error *error);
