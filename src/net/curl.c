#include "curl.h"

#include <dlfcn.h>

#ifdef __APPLE__
#define LIBRARY_NAME "libcurl.4.dylib"
#else
#define LIBRARY_NAME "libcurl.so.4"
#endif

struct curl_functions libcurl;

bool curl_load(struct place place, struct error *error) {
    if (libcurl.global_init)
        return true;
    void *library = dlopen(LIBRARY_NAME, RTLD_NOW);
    struct curl_functions found;
    bool is_whole = library;
#define FIND(name) is_whole = is_whole && (found.name = dlsym(library, "curl_" #name));
    CURL_FUNCTIONS(FIND)
    if (!is_whole)
        return error_at(error, place, "this needs libcurl: %s", dlerror());
    libcurl = found;
    libcurl.global_init(CURL_GLOBAL_DEFAULT);
    return true;
}
