#include "feedtop/base/address.h"

/* A value in a query that is this long, and has no spaces or brackets, is taken for a key. */
enum { SHORTEST_TOKEN = 20 };

#define ALPHANUMERICS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* Whether the text can only be a user and the start of a password that has a slash in it. */
static bool is_half_a_login(struct slice text) {
    slice_cut(&text, ':');
    bool could_be_hosts = memchr(text.data, ']', text.size) || slice_starts_with(text, "${");
    struct slice port = slice_cut(&text, ',');
    return !could_be_hosts && strspn(port.data, "0123456789") < port.size;
}

struct address address_split(const char *text) {
    size_t length = strspn(text, ALPHANUMERICS);
    if (length == 0 || !slice_starts_with(slice_of(text + length), "://"))
        return (struct address){0};
    struct address address = {.scheme = {text, length}};
    const char *start = text + length + strlen("://"), *end = start + strcspn(start, "/"),
               *at = NULL;
    for (const char *next = start; next < end; next++)
        at = *next == '@' ? next : at;
    if (!at && is_half_a_login(slice_between(start, end)))
        at = strrchr(end, '@');
    if (at) {
        const char *colon = memchr(start, ':', (size_t)(at - start));
        address.user = slice_between(start, colon ? colon : at);
        address.password = colon ? slice_between(colon + 1, at) : address.password;
        start = at + 1;
    }
    address.hosts = (struct slice){start, strcspn(start, "/?")};
    address.path = slice_of(slice_end(address.hosts));
    slice_take(&address.path, "/");
    return address;
}

const char *address_decode(struct slice part, struct arena *arena) {
    char *plain = part.data ? arena_allocate(arena, part.size + 1) : NULL, *end = plain;
    for (size_t i = 0; plain && i < part.size; i++) {
        char digits[3] = {0};
        if (part.data[i] == '%' && i + 2 < part.size)
            memcpy(digits, part.data + i + 1, 2);
        long byte = strspn(digits, "0123456789abcdefABCDEF") == 2 ? strtol(digits, NULL, 16) : 0;
        *end++ = (char)(byte ? byte : part.data[i]);
        i += byte ? 2 : 0;
    }
    return plain;
}

bool address_read_host(struct slice text, struct slice *host, int *port) {
    bool is_bracketed = slice_take(&text, "[");
    *host = slice_cut(&text, is_bracketed ? ']' : ':');
    if (text.size == 0 || (is_bracketed && !slice_take(&text, ":")))
        return text.size == 0;
    *port = 0;
    for (; text.size > 0 && is_digit(text.data[0]) && *port <= UINT16_MAX;
         text = slice_from(text, 1))
        *port = 10 * *port + text.data[0] - '0';
    return text.size == 0 && *port >= 1 && *port <= UINT16_MAX;
}

static void add_capitals(struct buffer *out, struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        buffer_add_char(out, (char)(is_letter(c) ? c & ~0x20 : is_digit(c) ? c : '_'));
    }
}

void print_variable(struct buffer *out, struct slice owner, struct slice name) {
    buffer_add_string(out, "${");
    add_capitals(out, owner);
    buffer_add_char(out, '_');
    add_capitals(out, name);
    buffer_add_char(out, '}');
}

bool is_secret_name(struct slice name) {
    static const char *const signs[] = {"pass", "pwd", "secret",     "token", "key",
                                        "auth", "sig", "credential", "jaas",  "session"};
    TABLE_EACH (sign, signs)
        if (slice_contains_folded(name, slice_of(*sign)))
            return true;
    return slice_among(name, "p pw code appid");
}

/* Adds what comes before the secret, and then its stand-in. */
static void hide(struct buffer *out, struct slice *rest, struct slice secret, struct slice owner,
                 struct slice name) {
    bool is_variable = slice_starts_with(secret, "${") && slice_ends_with(secret, "}");
    if (secret.size == 0 || is_variable)
        return;
    buffer_add(out, slice_between(rest->data, secret.data));
    print_variable(out, owner, name);
    *rest = slice_between(slice_end(secret), slice_end(*rest));
}

void address_print(struct buffer *out, struct word address) {
    struct slice rest = slice_of(word_shown(address));
    struct address parts = address_split(rest.data);
    bool is_web = slice_among(parts.scheme, "http https");
    if (is_web && parts.password.size == 0)
        hide(out, &rest, parts.user, parts.scheme, slice_of("token"));
    hide(out, &rest, parts.password, parts.scheme, slice_of("password"));
    struct slice query = is_web ? parts.path : slice_of("");
    for (slice_cut(&query, '?'); query.size > 0;) {
        struct slice value = slice_cut(&query, '&'), name = slice_cut(&value, '=');
        if (is_secret_name(name) ||
            (value.size >= SHORTEST_TOKEN && strspn(value.data, ALPHANUMERICS "-") >= value.size))
            hide(out, &rest, value, parts.scheme, name);
    }
    buffer_add(out, rest);
}
