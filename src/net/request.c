#include "feedtop/net/request.h"

#include "curl.h"

#include <arpa/inet.h>
#include <stdio.h>

enum { CONNECT_SECONDS = 10, REQUEST_SECONDS = 30, SHOWN_REPLY_SIZE = 120 };

struct exchange {
    struct slice unsent;
    struct buffer reply; /* its start, or a mail server's last refusal */
    char fault[CURL_ERROR_SIZE];
    enum net_outcome *recipient, *next_recipient; /* the first while its answer is awaited */
    bool is_mail_refused;                         /* whoever it is for */
};

struct url {
    bool is_valid, is_loopback, has_login;
    char scheme[16];
};

static struct url read_address(const char *text) {
    struct url address = {0};
    CURLU *url = libcurl.url();
    char *scheme = NULL, *host = NULL, *user = NULL;
    struct in_addr numbers;
    address.is_valid = libcurl.url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK &&
                       libcurl.url_get(url, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK &&
                       libcurl.url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK;
    if (address.is_valid) {
        snprintf(address.scheme, sizeof address.scheme, "%s", scheme);
        address.is_loopback =
            slice_among(slice_of(host), "localhost [::1]") ||
            (inet_pton(AF_INET, host, &numbers) == 1 && ntohl(numbers.s_addr) >> 24 == 127);
        address.has_login = libcurl.url_get(url, CURLUPART_USER, &user, 0) == CURLUE_OK;
    }
    libcurl.free(scheme);
    libcurl.free(host);
    libcurl.free(user);
    libcurl.url_cleanup(url);
    return address;
}

bool net_check_url(struct word url, const char *schemes, struct error *error) {
    if (!curl_load(url.place, error))
        return false;
    struct url address = read_address(url.text);
    return (address.is_valid && slice_among(slice_of(address.scheme), schemes)) ||
           error_at(error, url.place, "expected an address such as %.*s://host:port",
                    (int)strcspn(schemes, " "), schemes);
}

static int check_cancelled(void *context, curl_off_t to_receive, curl_off_t received,
                           curl_off_t to_send, curl_off_t sent) {
    return atomic_load(((struct net_client *)context)->is_cancelled);
}

static size_t keep_start(char *bytes, size_t size, size_t count, void *context) {
    struct buffer *reply = &((struct exchange *)context)->reply;
    buffer_add(reply, slice_first((struct slice){bytes, count}, SHOWN_REPLY_SIZE - reply->size));
    return count;
}

/* Only libcurl's trace tells which recipient an answer is for. A login, or TLS, may be put right at
 * the server, and those are the codes from 530 on. */
static int follow_dialogue(CURL *curl, curl_infotype type, char *bytes, size_t size,
                           void *context) {
    struct exchange *exchange = context;
    struct slice line = {bytes, size};
    if (type == CURLINFO_HEADER_OUT)
        exchange->recipient =
            slice_starts_with(line, "RCPT TO:") ? exchange->next_recipient++ : NULL;
    if (type != CURLINFO_HEADER_IN || size == 0)
        return 0;
    if (exchange->recipient)
        *exchange->recipient = bytes[0] == '2'                                     ? NET_DONE
                               : bytes[0] == '5' && !slice_starts_with(line, "53") ? NET_REFUSED
                                                                                   : NET_FAILED;
    else
        exchange->is_mail_refused |= slice_starts_with(line, "55");
    if (is_one_of(bytes[0], "45"))
        buffer_set(&exchange->reply, slice_first(line, SHOWN_REPLY_SIZE));
    return 0;
}

static size_t give_bytes(char *room, size_t size, size_t count, void *context) {
    struct slice *unsent = &((struct exchange *)context)->unsent,
                 part = slice_first(*unsent, size * count);
    memcpy(room, part.data, part.size);
    *unsent = slice_from(*unsent, part.size);
    return part.size;
}

CURL *curl_prepare(struct net_client *client, const char *url) {
    const char *authorities =
        client->authority_file ? client->authority_file : getenv("SSL_CERT_FILE");
    CURL *curl = client->handle = client->handle ? client->handle : libcurl.easy_init();
    libcurl.easy_reset(curl);
    libcurl.easy_setopt(curl, CURLOPT_URL, url);
    libcurl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    libcurl.easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    libcurl.easy_setopt(curl, CURLOPT_USERAGENT, "feedtop");
    if (authorities && *authorities)
        libcurl.easy_setopt(curl, CURLOPT_CAINFO, authorities);
    /* Debian builds in a folder of the system's certificates, which is trusted beside any file. */
    if (client->authority_file)
        libcurl.easy_setopt(curl, CURLOPT_CAPATH, NULL);
    if (read_address(url).is_loopback)
        libcurl.easy_setopt(curl, CURLOPT_NOPROXY, "*");
    return curl;
}

struct curl_slist *curl_add_headers(struct curl_slist *lines, struct words headers) {
    ARRAY_EACH (header, &headers) {
        struct buffer line = {0};
        /* To libcurl, a name and a colon alone mean no such header. */
        buffer_printf(&line, *header->value ? "%s: %s" : "%s;%s", header->text, header->value);
        lines = libcurl.slist_append(lines, buffer_string(&line));
        buffer_free(&line);
    }
    return lines;
}

void curl_note_retry_after(struct net_client *client) {
    curl_off_t seconds = 0;
    libcurl.easy_getinfo(client->handle, CURLINFO_RETRY_AFTER, &seconds);
    client->retry_after = CLAMP(seconds, 0, 3600) * SECOND;
}

static CURL *begin(struct net_client *client, const char *url, struct exchange *exchange) {
    CURL *curl = curl_prepare(client, url);
    libcurl.easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS);
    libcurl.easy_setopt(curl, CURLOPT_ERRORBUFFER, exchange->fault);
    libcurl.easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    libcurl.easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_cancelled);
    libcurl.easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    libcurl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_start);
    libcurl.easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    return curl;
}

/* Returns the server's last status code. */
static long perform(struct net_client *client, struct exchange *exchange, CURLcode *code,
                    struct error *error) {
    long status = 0;
    *code = libcurl.easy_perform(client->handle);
    libcurl.easy_getinfo(client->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_note_retry_after(client);
    libcurl.easy_reset(client->handle); /* it points at things that are about to go */
    struct slice reply = buffer_slice(&exchange->reply), line = slice_trim(slice_cut(&reply, '\n'));
    if (*code == CURLE_OK)
        error_set(error, "the server answered %ld%s%.*s", status, line.size ? ": " : "",
                  SLICE_ARGS(line));
    else
        error_set(error, "%s%s%.*s",
                  *exchange->fault ? exchange->fault : libcurl.easy_strerror(*code),
                  line.size ? ": " : "", SLICE_ARGS(line));
    return status;
}

enum net_outcome net_post_json(struct net_client *client, const char *url, struct words headers,
                               struct slice body, struct error *error) {
    struct exchange exchange = {0};
    struct curl_slist *lines = curl_add_headers(libcurl.slist_append(NULL, "Expect:"), headers);
    bool has_type = false;
    ARRAY_EACH (header, &headers)
        has_type |= slice_among(slice_of(header->text), "content-type");
    if (!has_type)
        lines = libcurl.slist_append(lines, "Content-Type: application/json");
    CURL *curl = begin(client, url, &exchange);
    libcurl.easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
    libcurl.easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    libcurl.easy_setopt(curl, CURLOPT_POSTFIELDS, body.data);
    CURLcode code;
    long status = perform(client, &exchange, &code, error);
    libcurl.slist_free_all(lines);
    buffer_free(&exchange.reply);
    if (code != CURLE_OK || status >= 500 || status == 408 || status == 429)
        return NET_FAILED;
    return status / 100 == 2 ? NET_DONE : status == 413 ? NET_TOO_LARGE : NET_REFUSED;
}

void net_send_mail(struct net_client *client, struct net_mail mail, struct error *error) {
    struct exchange exchange = {.unsent = mail.message, .next_recipient = mail.outcomes};
    for (size_t i = 0; i < mail.to.count; i++)
        mail.outcomes[i] = NET_FAILED;
    struct url address = read_address(mail.url);
    struct curl_slist *recipients = NULL;
    ARRAY_EACH (to, &mail.to)
        recipients = libcurl.slist_append(recipients, to->text);
    CURL *curl = begin(client, mail.url, &exchange);
    bool may_be_plain =
        address.is_loopback && !address.has_login && !mail.user && !client->authority_file;
    libcurl.easy_setopt(curl, CURLOPT_USE_SSL,
                        (long)(may_be_plain ? CURLUSESSL_NONE : CURLUSESSL_ALL));
    if (mail.user) {
        libcurl.easy_setopt(curl, CURLOPT_USERNAME, mail.user);
        libcurl.easy_setopt(curl, CURLOPT_PASSWORD, mail.password);
    }
    libcurl.easy_setopt(curl, CURLOPT_MAIL_FROM, mail.from);
    libcurl.easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
    libcurl.easy_setopt(curl, CURLOPT_MAIL_RCPT_ALLLOWFAILS, 1L);
    libcurl.easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    libcurl.easy_setopt(curl, CURLOPT_READFUNCTION, give_bytes);
    libcurl.easy_setopt(curl, CURLOPT_READDATA, &exchange);
    libcurl.easy_setopt(curl, CURLOPT_DEBUGFUNCTION, follow_dialogue);
    libcurl.easy_setopt(curl, CURLOPT_DEBUGDATA, &exchange);
    libcurl.easy_setopt(curl, CURLOPT_VERBOSE, 1L);
    /* Saying goodbye on an idle connection later could wait on a server that has gone. */
    libcurl.easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    CURLcode code;
    perform(client, &exchange, &code, error);
    struct slice refusal = buffer_slice(&exchange.reply);
    if (code == CURLE_OK)
        error_set(error, "a recipient was refused: %.*s",
                  SLICE_ARGS(slice_trim(
                      slice_first(refusal, strcspn(buffer_string(&exchange.reply), "\n")))));
    /* A server that turns a client away at the door, or at its login, has not seen the mail. */
    bool is_final =
        exchange.is_mail_refused && code != CURLE_LOGIN_DENIED && code != CURLE_WEIRD_SERVER_REPLY;
    is_final |= exchange.is_mail_refused && exchange.next_recipient > mail.outcomes;
    for (size_t i = 0; code != CURLE_OK && i < mail.to.count; i++)
        if (mail.outcomes[i] != NET_REFUSED)
            mail.outcomes[i] = is_final ? NET_REFUSED : NET_FAILED;
    libcurl.slist_free_all(recipients);
    buffer_free(&exchange.reply);
}

void net_client_close(struct net_client *client) {
    libcurl.easy_cleanup(client->handle);
    libcurl.multi_cleanup(client->transfers);
    client->handle = client->transfers = NULL;
}
