/* udp://:PORT listens. Each datagram is a message. */
#include "feedtop/net/listen.h"
#include "letters.h"
#include "relay.h"

#include <unistd.h>

enum { DATAGRAM_LIMIT = 64 * 1024, DATAGRAMS_AT_ONCE = 256 };

struct mailbox {
    int descriptor;
    struct letters letters;
    char datagram[DATAGRAM_LIMIT];
};

static void mailbox_run(struct relay *relay, void *state) {
    struct mailbox *mailbox = state;
    struct pollfd polled[2] = {[1] = {mailbox->descriptor, POLLIN}};
    relay_report_up(relay);
    while (relay_poll(relay, polled, 2, TIME_NEVER)) {
        for (int count = 0; count < DATAGRAMS_AT_ONCE; count++) {
            ssize_t size = read(mailbox->descriptor, mailbox->datagram, DATAGRAM_LIMIT);
            if (size < 0)
                break;
            letters_begin(&mailbox->letters, ENVELOPE_PLAIN, wall_clock());
            letters_add(&mailbox->letters, (struct slice){mailbox->datagram, (size_t)size});
        }
        relay_send(relay, &mailbox->letters.lines);
    }
}

static void mailbox_free(void *state) {
    struct mailbox *mailbox = state;
    close(mailbox->descriptor);
    letters_free(&mailbox->letters);
    free(mailbox);
}

static bool udp_open(struct source *source, const char *rest, struct error *error) {
    int descriptor = net_listen(source->address, error);
    if (descriptor < 0)
        return false;
    struct mailbox *mailbox = NEW(struct mailbox);
    mailbox->descriptor = descriptor;
    mailbox->letters = letters_for(source->plan.settings);
    source->is_endless = source->prefers_arrival = true;
    return relay_open(source, (struct relay_work){mailbox_run, mailbox_free, TIME_NEVER}, mailbox,
                      error);
}

const struct source_kind source_udp = {
    .scheme = "udp://",
    .is_pushed = true,
    .open = udp_open,
    RELAY_MEMBERS,
};
