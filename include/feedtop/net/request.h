/* One request at a time to a web or mail server. Certificates are always verified. */
#pragma once

#include "feedtop/base/error.h"
#include "feedtop/base/option.h"
#include "feedtop/base/timestamp.h"

#include <stdatomic.h>

enum net_outcome {
    NET_DONE,
    NET_FAILED,    /* for now */
    NET_REFUSED,   /* and would be again */
    NET_TOO_LARGE, /* refused, though a smaller one may not be */
};

/* Zeroed but for its first two fields, it is ready. It keeps its connection between requests. */
struct net_client {
    const atomic_bool *is_cancelled;
    const char
        *authority_file; /* of trusted certificates; NULL for SSL_CERT_FILE or the system's */
    void *handle, *transfers;
    timestamp retry_after; /* as the server last asked, or 0 */
};

struct net_mail {
    const char *url, *user, *password; /* the last two may be NULL */
    const char *from;
    struct words to;
    struct slice message;
    enum net_outcome *outcomes; /* are set, one for each recipient */
};

/* Call this first, on the main thread. `schemes` are separated by spaces. The error never shows the
 * address, which may hold a secret. */
bool net_check_url(struct word url, const char *schemes, struct error *error);
/* `headers` are pairs. */
enum net_outcome net_post_json(struct net_client *client, const char *url, struct words headers,
                               struct slice body, struct error *error);
/* It needs TLS, unless the host is loopback and there is no login. */
void net_send_mail(struct net_client *client, struct net_mail mail, struct error *error);
void net_client_close(struct net_client *client);
