/*
 * libcurl brings some thirty libraries with it, which would cost every start 10 ms and 6 MB. So it
 * is loaded when a config first asks for it.
 */
#pragma once

#include "feedtop/base/error.h"

#include <curl/curl.h>

/* clang-format off */
#define CURL_FUNCTIONS(X) \
    X(global_init) X(easy_init) X(easy_reset) X(easy_setopt) X(easy_perform) X(easy_getinfo) \
    X(easy_strerror) X(easy_cleanup) X(slist_append) X(slist_free_all) \
    X(url) X(url_set) X(url_get) X(url_cleanup) X(free)
/* clang-format on */

struct curl_functions {
#define DECLARE(name) __typeof__(curl_##name) *name; // NOLINT(bugprone-macro-parentheses)
    CURL_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Set once, by curl_load, before any thread uses it. */
extern struct curl_functions libcurl;

bool curl_load(struct place place, struct error *error);
