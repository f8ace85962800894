#include "curl.h"

#include "feedtop/base/library.h"

struct curl_functions libcurl;

static void begin(void) {
    libcurl.global_init(CURL_GLOBAL_DEFAULT);
}

bool curl_load(struct place place, struct error *error) {
    static struct library library = {LIBRARY_FILE("libcurl", 4), "curl_",
                                     CURL_FUNCTIONS(LIBRARY_FUNCTION_NAME), &libcurl, begin};
    return library_load(&library, place, error);
}
