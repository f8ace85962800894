/* libcurl, which is loaded on first use. */
#pragma once

#include "feedtop/net/request.h"

/* What replaces CURLOPT_REDIR_PROTOCOLS came with 7.85, and Ubuntu 22.04 has 7.81. */
#define CURL_DISABLE_DEPRECATION
#include <curl/curl.h>

/* clang-format off */
#define CURL_FUNCTIONS(X) \
    X(global_init) X(easy_init) X(easy_reset) X(easy_setopt) X(easy_perform) X(easy_getinfo) \
    X(easy_strerror) X(easy_cleanup) X(slist_append) X(slist_free_all) \
    X(multi_init) X(multi_add_handle) X(multi_remove_handle) X(multi_perform) X(multi_poll) \
    X(multi_info_read) X(multi_cleanup) \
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
/* The client's handle, with what every request has. */
CURL *curl_prepare(struct net_client *client, const char *url);
/* `headers` are pairs. */
struct curl_slist *curl_add_headers(struct curl_slist *lines, struct words headers);
void curl_note_retry_after(struct net_client *client);
