#include "feedtop/net/fetch.h"

#include "curl.h"

enum { MILLISECONDS_BETWEEN_CHECKS = 50, MOST_REDIRECTS = 5, SECONDS_BETWEEN_PROBES = 15 };
#define ANSWER_PATIENCE (30 * SECOND)

struct transfer {
    struct net_fetch fetch;
    CURL *curl;
    long status;
    char fault[CURL_ERROR_SIZE];
};

static bool pass_on(struct transfer *transfer, struct slice bytes) {
    const char *type = NULL;
    curl_off_t length = -1;
    libcurl.easy_getinfo(transfer->curl, CURLINFO_CONTENT_TYPE, &type);
    libcurl.easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return transfer->fetch.take(transfer->fetch.context,
                                (struct net_reply){slice_of(type ? type : ""), length >= 0}, bytes);
}

static bool is_good(struct transfer *transfer) {
    libcurl.easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &transfer->status);
    return transfer->status / 100 == 2;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context) {
    return is_good(context) && pass_on(context, (struct slice){bytes, count}) ? count : 0;
}

static void set_options(struct transfer *transfer, struct curl_slist *headers) {
    const struct connection_settings *own = transfer->fetch.connection;
    CURL *curl = transfer->curl;
    libcurl.easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->fault);
    libcurl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    libcurl.easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    libcurl.easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    libcurl.easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    libcurl.easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    libcurl.easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, (long)SECONDS_BETWEEN_PROBES);
    libcurl.easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, (long)SECONDS_BETWEEN_PROBES);
    /* libcurl would take the user's own headers, with any key in them, on to another host. */
    libcurl.easy_setopt(curl, CURLOPT_FOLLOWLOCATION, (long)(own->headers.count == 0));
    libcurl.easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    libcurl.easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS,
                        (long)(slice_starts_with(slice_of(transfer->fetch.url), "https")
                                   ? CURLPROTO_HTTPS
                                   : CURLPROTO_HTTP | CURLPROTO_HTTPS));
    libcurl.easy_setopt(curl, CURLOPT_SSLCERT, own->cert.text);
    libcurl.easy_setopt(curl, CURLOPT_SSLKEY, own->cert_key.text);
    libcurl.easy_setopt(curl, CURLOPT_USERNAME, own->user.text);
    libcurl.easy_setopt(curl, CURLOPT_PASSWORD, own->password.text);
}

static CURLcode perform(struct net_client *client, struct transfer *transfer) {
    timestamp deadline = steady_clock() + ANSWER_PATIENCE;
    for (int running, left; libcurl.multi_perform(client->transfers, &running) == CURLM_OK;) {
        const CURLMsg *end = libcurl.multi_info_read(client->transfers, &left);
        if (end)
            return end->data.result;
        if (atomic_load(client->is_cancelled) ||
            (is_good(transfer) ? !pass_on(transfer, slice_of("")) : steady_clock() > deadline))
            break;
        libcurl.multi_poll(client->transfers, NULL, 0, MILLISECONDS_BETWEEN_CHECKS, NULL);
    }
    return CURLE_OPERATION_TIMEDOUT;
}

/* libcurl's own text counts milliseconds and bytes, so one cause would seem ever new. */
static bool blame(const struct transfer *transfer, CURLcode code, struct error *error) {
    long cause = 0;
    libcurl.easy_getinfo(transfer->curl, CURLINFO_OS_ERRNO, &cause);
    if (transfer->status >= 300)
        return error_set(error, "the server answered %ld%s", transfer->status,
                         transfer->status == 401 || transfer->status == 403 ? ", refusing the login"
                         : transfer->status < 400 ? ", a redirect that is not followed"
                                                  : "");
    return error_set(error, "%s",
                     code == CURLE_COULDNT_CONNECT && cause ? strerror((int)cause)
                     : code == CURLE_PARTIAL_FILE           ? "the reply was cut short"
                     : code == CURLE_PEER_FAILED_VERIFICATION && *transfer->fault
                         ? transfer->fault
                         : libcurl.easy_strerror(code));
}

bool net_fetch(struct net_client *client, struct net_fetch fetch, struct error *error) {
    struct transfer transfer = {fetch, curl_prepare(client, fetch.url)};
    struct curl_slist *headers = curl_add_headers(NULL, fetch.connection->headers);
    headers =
        curl_add_headers(headers, (struct words){&(struct word){"Last-Event-ID", fetch.last_event},
                                                 *fetch.last_event != 0});
    set_options(&transfer, headers);
    client->transfers = client->transfers ? client->transfers : libcurl.multi_init();
    libcurl.multi_add_handle(client->transfers, transfer.curl);
    CURLcode code = perform(client, &transfer);
    bool is_whole = (is_good(&transfer) && code == CURLE_OK) || blame(&transfer, code, error);
    curl_note_retry_after(client);
    libcurl.multi_remove_handle(client->transfers, transfer.curl);
    libcurl.easy_reset(transfer.curl); /* it points at things that are about to go */
    libcurl.slist_free_all(headers);
    return is_whole;
}
