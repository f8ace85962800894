#include "feedtop/base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static bool find_functions(const struct library *library) {
    void *handle = dlopen(library->file, RTLD_NOW), *function = handle;
    char *slot = library->functions, symbol[128];
    for (const char *name = library->names; function && *name; name += strlen(name) + 1) {
        snprintf(symbol, sizeof symbol, "%s%s", library->prefix, name);
        function = dlsym(handle, symbol);
        memcpy(slot, &function, sizeof function);
        slot += sizeof function;
    }
    if (function && library->begin)
        library->begin();
    return function;
}

bool library_load(struct library *library, struct place place, struct error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_loaded = library->is_loaded = library->is_loaded || find_functions(library);
    pthread_mutex_unlock(&lock);
    return is_loaded || error_at(error, place, "this needs %s: %s", library->file, dlerror());
}
