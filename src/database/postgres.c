/* libpq is loaded on first use, as libcurl is. It is never left to block, so a quit need not wait
 * for a server. */
#include "engines.h"
#include "feedtop/base/library.h"

#include <libpq-fe.h>
#include <poll.h>

#define CONNECTING_PATIENCE (10 * SECOND)
/* In a transaction, so that nothing stays behind in a pooled connection. A server works on at a
 * query whose client has gone, so it is given the deadline too, unless its own limit is shorter. */
#define OPENING                                                                                    \
    "BEGIN READ ONLY; SET LOCAL DateStyle = ISO; SELECT set_config(name, "                         \
    "least(nullif(setting::int, 0), %d)::text, true) FROM pg_settings WHERE name = "               \
    "'statement_timeout'"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

enum { MILLISECONDS_BETWEEN_CHECKS = 50, MILLISECONDS_OF_GRACE = 500, BOOLEAN_TYPE = 16 };

/* clang-format off */
#define PQ_FUNCTIONS(X) \
    X(connectStartParams) X(connectPoll) X(status) X(socket) X(errorMessage) X(setNoticeProcessor) X(finish) \
    X(sendQueryParams) X(sendQuery) X(setSingleRowMode) X(consumeInput) X(isBusy) X(getResult) X(resultStatus) \
    X(resultErrorMessage) X(nfields) X(ntuples) X(fname) X(ftype) X(getisnull) X(getvalue) X(clear)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(PQ##name) *name; // NOLINT(bugprone-macro-parentheses)
    PQ_FUNCTIONS(DECLARE)
} pq;

static struct library libpq = {LIBRARY_FILE("libpq", 5), "PQ", PQ_FUNCTIONS(LIBRARY_FUNCTION_NAME),
                               &pq};

static bool await(const struct database_query *query, const PGconn *connection, short events,
                  struct error *error) {
    struct pollfd socket = {pq.socket(connection), events};
    while (!database_is_overdue(query, error))
        if (socket.fd < 0 || poll(&socket, 1, MILLISECONDS_BETWEEN_CHECKS) > 0)
            return true;
    return false;
}

static void ignore_notice(void *context, const char *message) {
}

static bool connect_to(struct database_query query, PGconn *connection, struct error *error) {
    query.deadline = MIN(query.deadline, steady_clock() + CONNECTING_PATIENCE);
    pq.setNoticeProcessor(connection, ignore_notice, NULL);
    PostgresPollingStatusType status =
        pq.status(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    for (; status != PGRES_POLLING_OK; status = pq.connectPoll(connection)) {
        if (status == PGRES_POLLING_FAILED)
            return error_set(error, "%s", pq.errorMessage(connection));
        if (!await(&query, connection, status == PGRES_POLLING_READING ? POLLIN : POLLOUT, error))
            return false;
    }
    return true;
}

struct reply {
    ARRAY(struct slice) cells;
    bool has_names, is_enough;
};

static void take_result(const struct database_query *query, const PGresult *result,
                        struct reply *reply) {
    int count = pq.nfields(result);
    ARRAY_RESIZE(&reply->cells, (size_t)count);
    for (int row = reply->has_names ? 0 : -1; row < pq.ntuples(result) && !reply->is_enough;
         row++) {
        for (int i = 0; i < count; i++) {
            const char *text = row < 0                        ? pq.fname(result, i)
                               : pq.getisnull(result, row, i) ? NULL
                                                              : pq.getvalue(result, row, i);
            if (text && row >= 0 && pq.ftype(result, i) == BOOLEAN_TYPE)
                text = *text == 't' ? "true" : "false";
            reply->cells.items[i] = text ? slice_of(text) : (struct slice){0};
        }
        reply->is_enough = !query->take_row(query->context, reply->cells.items, reply->cells.count);
    }
    reply->has_names = true;
}

static bool take_results(const struct database_query *query, PGconn *connection,
                         struct reply *reply, struct error *error) {
    bool is_fine = true;
    while (is_fine && !reply->is_enough) {
        while (pq.isBusy(connection))
            if (!await(query, connection, POLLIN, error) ||
                (!pq.consumeInput(connection) &&
                 !error_set(error, "%s", pq.errorMessage(connection))))
                return false;
        PGresult *result = pq.getResult(connection);
        if (!result)
            break;
        ExecStatusType status = pq.resultStatus(result);
        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK)
            take_result(query, result, reply);
        else if (status != PGRES_COMMAND_OK)
            is_fine = error_set(error, "%s",
                                *pq.resultErrorMessage(result)
                                    ? pq.resultErrorMessage(result)
                                    : "the query has to be one that reads rows");
        pq.clear(result);
    }
    return is_fine;
}

static const char *after_quoted(const char *at, bool has_escapes) {
    char quote = *at++;
    while (*at && (*at != quote || at[1] == quote))
        at += (*at == quote || (has_escapes && *at == '\\')) && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

static const char *after_comment(const char *at) {
    int depth = 0;
    do {
        int change = (strncmp(at, "/*", 2) == 0) - (strncmp(at, "*/", 2) == 0);
        depth += change;
        at += change ? 2 : 1;
    } while (depth > 0 && *at);
    return at;
}

/* Past a whole word, string, comment or cast, as PostgreSQL reads them, or else one character. */
static const char *after_token(const char *at) {
    size_t tag = *at == '$' && !is_digit(at[1]) ? 1 + strspn(at + 1, NAME_CHARACTERS) : 0;
    if (tag > 0 && at[tag++] == '$') {
        const char *closer = memmem(at + tag, strlen(at + tag), at, tag);
        return closer ? closer + tag : at + strlen(at);
    }
    if (ascii_lower(*at) == 'e' && at[1] == '\'')
        return after_quoted(at + 1, true);
    if (is_one_of(*at, "'\""))
        return after_quoted(at, false);
    if (strncmp(at, "/*", 2) == 0)
        return after_comment(at);
    return at + (strncmp(at, "--", 2) == 0   ? strcspn(at, "\n")
                 : strncmp(at, "::", 2) == 0 ? 2
                                             : MAX(strspn(at, NAME_CHARACTERS "$"), 1));
}

/* Each use of :name gets a number of its own, so that each has the type that its place calls for.
 */
static size_t number_parameters(const struct database_query *query, struct buffer *sql,
                                const char **values) {
    size_t count = 0;
    for (const char *at = query->sql; *at;) {
        struct slice name = {at + 1, *at == ':' ? strspn(at + 1, NAME_CHARACTERS) : 0};
        const struct word *given = NULL;
        ARRAY_EACH (parameter, &query->parameters)
            given = slice_is(name, parameter->text) ? parameter : given;
        const char *end = given ? slice_end(name) : after_token(at);
        if (given) {
            values[count++] = given->value;
            buffer_printf(sql, "$%zu", count);
        } else {
            buffer_add(sql, slice_between(at, end));
        }
        at = end;
    }
    return count;
}

static bool take_no_row(void *context, const struct slice *cells, size_t count) {
    return true;
}

static bool begin(struct database_query query, PGconn *connection, struct error *error) {
    struct reply reply = {0};
    struct buffer sql = {0};
    query.take_row = take_no_row;
    buffer_printf(&sql, OPENING,
                  (int)(CLAMP(query.deadline - steady_clock(), 0, DAY) / MILLISECOND +
                        MILLISECONDS_OF_GRACE));
    bool is_fine = (pq.sendQuery(connection, buffer_string(&sql)) ||
                    error_set(error, "%s", pq.errorMessage(connection))) &&
                   take_results(&query, connection, &reply, error);
    buffer_free(&sql);
    ARRAY_FREE(&reply.cells);
    return is_fine;
}

static bool run(const struct database_query *query, PGconn *connection, struct error *error) {
    struct reply reply = {0};
    struct buffer sql = {0};
    const char **values = NEW_ARRAY(const char *, slice_count(slice_of(query->sql), ':'));
    int count = (int)number_parameters(query, &sql, values);
    bool is_fine =
        begin(*query, connection, error) &&
        ((pq.sendQueryParams(connection, buffer_string(&sql), count, NULL, values, NULL, NULL, 0) &&
          pq.setSingleRowMode(connection)) ||
         error_set(error, "%s", pq.errorMessage(connection))) &&
        take_results(query, connection, &reply, error) &&
        (reply.has_names || error_set(error, "the query has to be one that reads rows"));
    free(values);
    buffer_free(&sql);
    ARRAY_FREE(&reply.cells);
    return is_fine;
}

bool postgres_ask(const struct database_query *query, struct error *error) {
    if (!library_load(&libpq, query->address.place, error))
        return false;
    PGconn *connection = pq.connectStartParams(
        (const char *[]){"dbname", "client_encoding", "fallback_application_name", NULL},
        (const char *[]){query->address.text, "UTF8", "feedtop", NULL}, true);
    bool is_fine = connect_to(*query, connection, error) && run(query, connection, error);
    pq.finish(connection);
    return is_fine;
}
