#include "engines.h"
#include "feedtop/base/buffer.h"

static const struct database_kind {
    const char *scheme, *package;
    bool (*ask)(const struct database_query *query, struct error *error);
} kinds[] = {
#ifdef WITH_sqlite3
    {"sqlite:", NULL, sqlite_ask},
#endif
#ifdef WITH_libpq
    {"postgres://", NULL, postgres_ask},
    {"postgresql://", NULL, postgres_ask},
#endif
    {"sqlite:", "SQLite"},
    {"postgres://", "libpq"},
    {"postgresql://", "libpq"},
};

static const struct database_kind *kind_for(const char *address) {
    TABLE_EACH (kind, kinds)
        if (slice_starts_with(slice_of(address), kind->scheme))
            return kind;
    return NULL;
}

bool database_is_address(const char *address) {
    return kind_for(address);
}

bool database_check(struct word address, struct error *error) {
    const struct database_kind *kind = kind_for(address.text);
    if (!kind)
        return error_at(error, address.place,
                        "a query needs a database: sqlite:FILE or postgres://HOST/NAME");
    return kind->ask ||
           error_at(error, address.place, "this feedtop was built without %s", kind->package);
}

/* The one after the user's name. It has no data if there is none. */
static struct slice login_password(const char *address) {
    const char *authority = strstr(address, "://"),
               *at = authority ? strrchr(authority, '@') : NULL,
               *named = strstr(address, "password=");
    if (named && at > named) /* that @ is in a parameter */
        at = memchr(address, '@', (size_t)(named - address));
    const char *colon =
        at > authority ? memchr(authority + 1, ':', (size_t)(at - authority)) : NULL;
    return colon ? slice_between(colon + 1, at) : (struct slice){0};
}

/* The next of the parameters password and sslpassword. */
static struct slice named_password(const char *text) {
    const char *named = strstr(text, "password=");
    named = named ? named + strlen("password=") : NULL;
    return (struct slice){named, named ? strcspn(named, "&") : 0};
}

static struct slice password_in(const char *address) {
    return login_password(address).data ? login_password(address) : named_password(address);
}

const char *database_shown(struct word address, struct arena *arena) {
    const char *rest = word_shown(address);
    struct buffer shown = {0};
    for (struct slice password = password_in(rest); password.data;
         password = named_password(rest)) {
        struct slice before = slice_between(rest, password.data);
        buffer_add(&shown, before);
        buffer_add(&shown,
                   password.size == 0 || slice_starts_with(password, "${")
                       ? password
                       : slice_of(slice_ends_with(before, "sslpassword=") ? "${PGSSLPASSWORD}"
                                                                          : "${PGPASSWORD}"));
        rest = slice_end(password);
    }
    buffer_add_string(&shown, rest);
    return buffer_finish(&shown, arena);
}

bool database_is_overdue(const struct database_query *query, struct error *error) {
    bool is_overdue = steady_clock() > query->deadline ||
                      (query->is_cancelled && atomic_load(query->is_cancelled));
    return is_overdue && !error_set(error, "it did not answer in time");
}

bool database_ask(const struct database_query *query, struct error *error) {
    struct error cause;
    if (kind_for(query->address.text)->ask(query, &cause))
        return true;
    /* libpq quotes the parts of an address that it cannot read, and one of those may be a password.
     */
    struct slice password = password_in(query->address.text);
    bool may_tell =
        password.size > 0 &&
        (strstr(cause.message, "URI") || strstr(cause.message, "percent-") ||
         strstr(cause.message, "invalid integer") || memchr(password.data, '@', password.size) ||
         memchr(password.data, '/', password.size));
    struct arena arena = {0};
    error_set(error, "%s: %.*s", database_shown(query->address, &arena),
              may_tell ? INT32_MAX : (int)strcspn(cause.message, "\n"),
              may_tell
                  ? "cannot use this address; in a password, write @ as %40, / as %2F and % as %25"
                  : cause.message);
    arena_free(&arena);
    return false;
}
