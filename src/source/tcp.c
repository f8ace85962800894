/* tcp://:PORT listens. Only a client's whole records go on, so those of several never mix. */
#include "feedtop/net/listen.h"
#include "letters.h"
#include "relay.h"

#include <errno.h>
#include <unistd.h>

/* Further clients wait to be accepted. The records that have no end yet share the room. */
enum { MOST_CLIENTS = 4096, READ_SIZE = 64 * 1024, UNFINISHED_ROOM = 64 * 1024 * 1024 };
#define PAUSE_AFTER_REFUSAL (100 * MILLISECOND)

struct client {
    int descriptor;
    struct buffer unfinished;
    bool skips_line;
    uint64_t records;
    struct buffer header; /* its first line, until the second shows that it is none */
};

struct server {
    int descriptor;
    ARRAY(struct client) clients;
    ARRAY(struct pollfd) polled;
    size_t unfinished_size;
    struct buffer header; /* that the feed's columns now follow */
    struct letters letters;
    char bytes[READ_SIZE];
};

/* Counts a line's cells, and those of them that start as a number does. */
static size_t count_cells(struct slice line, size_t *numbers) {
    size_t cells = 0;
    *numbers = 0;
    for (size_t i = 0; i < line.size; i++) {
        bool starts_cell = i == 0 || is_one_of(line.data[i - 1], ",;|\t");
        cells += starts_cell;
        *numbers += starts_cell && (is_digit(line.data[i]) || line.data[i] == '-');
    }
    return cells;
}

static bool is_header_of(struct slice first, struct slice second) {
    size_t first_numbers, second_numbers, cells = count_cells(first, &first_numbers);
    return cells > 1 && cells == count_cells(second, &second_numbers) && first_numbers == 0 &&
           second_numbers > 0 && !memchr(first.data, '=', first.size) && first.data[0] != '{';
}

/* Clients may order their columns differently, so each row comes under its own client's header. */
static void add_record(struct server *server, struct client *client, struct slice record) {
    struct slice header = buffer_slice(&client->header);
    if (++client->records == 1) {
        buffer_add(&client->header, record);
        server->header.size = 0;
    } else if (client->records == 2 && !is_header_of(header, record)) {
        buffer_free(&client->header);
    } else if (header.size > 0 && !slice_equal(header, buffer_slice(&server->header))) {
        letters_add(&server->letters, header);
        server->header.size = 0;
        buffer_add(&server->header, header);
    }
    letters_add(&server->letters, record);
}

/* A line, or JSON that is printed over several, from a lone { to a } that is not indented. */
static bool take_record(struct slice *text, struct slice *record) {
    bool is_spread = slice_starts_with(*text, "{\n") || slice_starts_with(*text, "{\r\n");
    const char *last = is_spread ? memmem(text->data, text->size, "\n}", 2) : NULL,
               *from = last ? last + 1 : text->data,
               *end = is_spread && !last ? NULL
                                         : memchr(from, '\n', (size_t)(slice_end(*text) - from));
    if (!end)
        return false;
    *record = slice_between(text->data, end);
    *text = slice_between(end + 1, slice_end(*text));
    return true;
}

static void take_bytes(struct server *server, struct client *client, struct slice bytes) {
    if (client->skips_line) {
        client->skips_line = !memchr(bytes.data, '\n', bytes.size);
        slice_cut(&bytes, '\n');
    }
    server->unfinished_size -= client->unfinished.size;
    buffer_add(&client->unfinished, bytes);
    struct slice rest = buffer_slice(&client->unfinished), record;
    while (take_record(&rest, &record))
        add_record(server, client, record);
    if (rest.size > RECORD_LIMIT || server->unfinished_size + rest.size > UNFINISHED_ROOM) {
        letters_refuse(&server->letters, rest.size > RECORD_LIMIT
                                             ? CAUSE_TOO_LONG
                                             : "too many clients are in the middle of long lines");
        client->skips_line = true;
        rest.size = 0;
    }
    buffer_drop_front(&client->unfinished, client->unfinished.size - rest.size);
    if (rest.size == 0)
        buffer_free(&client->unfinished);
    server->unfinished_size += rest.size;
}

/* Returns whether the client is still there. Its last line needs no newline, unless it was cut off.
 */
static bool serve(struct server *server, struct client *client) {
    ssize_t got = read(client->descriptor, server->bytes, READ_SIZE);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    letters_begin(&server->letters, ENVELOPE_PLAIN, wall_clock());
    if (got > 0)
        take_bytes(server, client, (struct slice){server->bytes, (size_t)got});
    else if (got == 0 && client->unfinished.size > 0)
        add_record(server, client, buffer_slice(&client->unfinished));
    else if (client->unfinished.size > 0)
        letters_refuse(&server->letters, "the connection broke in the middle of the line");
    return got > 0;
}

static void dismiss(struct server *server, size_t index) {
    struct client *client = &server->clients.items[index];
    server->unfinished_size -= client->unfinished.size;
    close(client->descriptor);
    buffer_free(&client->unfinished);
    buffer_free(&client->header);
    ARRAY_REMOVE(&server->clients, index, 1);
}

static bool await_clients(struct relay *relay, struct server *server) {
    ARRAY_RESIZE(&server->polled, 2);
    server->polled.items[1] =
        (struct pollfd){server->clients.count < MOST_CLIENTS ? server->descriptor : -1, POLLIN};
    ARRAY_EACH (client, &server->clients)
        *ARRAY_PUSH(&server->polled) = (struct pollfd){client->descriptor, POLLIN};
    return relay_poll(relay, server->polled.items, server->polled.count, TIME_NEVER);
}

static void server_run(struct relay *relay, void *state) {
    struct server *server = state;
    relay_report_up(relay);
    while (await_clients(relay, server)) {
        for (size_t entry = 2, index = 0; entry < server->polled.count; entry++) {
            if (server->polled.items[entry].revents &&
                !serve(server, &server->clients.items[index]))
                dismiss(server, index);
            else
                index++;
            relay_send(relay, &server->letters.lines);
        }
        if (!server->polled.items[1].revents)
            continue;
        int descriptor = net_accept(server->descriptor);
        if (descriptor >= 0)
            ARRAY_PUSH(&server->clients)->descriptor = descriptor;
        else /* it may be out of descriptors */
            relay_sleep(relay, PAUSE_AFTER_REFUSAL);
    }
}

static void server_free(void *state) {
    struct server *server = state;
    while (server->clients.count > 0)
        dismiss(server, server->clients.count - 1);
    close(server->descriptor);
    ARRAY_FREE(&server->clients);
    ARRAY_FREE(&server->polled);
    buffer_free(&server->header);
    letters_free(&server->letters);
    free(server);
}

static bool tcp_open(struct source *source, const char *rest, struct error *error) {
    int descriptor = net_listen(source->address, error);
    if (descriptor < 0)
        return false;
    struct server *server = NEW(struct server);
    server->descriptor = descriptor;
    server->letters = letters_for(source->plan.settings);
    source->is_endless = source->prefers_arrival = true;
    return relay_open(source, (struct relay_work){server_run, server_free, TIME_NEVER}, server,
                      error);
}

const struct source_kind source_tcp = {
    .scheme = "tcp://",
    .is_pushed = true,
    .open = tcp_open,
    RELAY_MEMBERS,
};
