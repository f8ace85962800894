/* udp://:PORT listens. Each datagram is a message. */
#include "feedtop/base/number.h"
#include "feedtop/net/listen.h"
#include "letters.h"
#include "relay.h"

#include <unistd.h>

enum { DATAGRAM_LIMIT = 64 * 1024, DATAGRAMS_AT_ONCE = 256 };
#define TIME_BETWEEN_REMARKS (10 * SECOND)

struct mailbox {
    int descriptor;
    struct letters letters;
    uint32_t known_drops;             /* as the system counts them */
    uint64_t dropped, rejected, told; /* the last two are of the first */
    timestamp tell_at;
    char datagram[DATAGRAM_LIMIT];
};

/* Returns whether more may be waiting. */
static bool take_datagrams(struct mailbox *mailbox) {
    for (int count = 0; count < DATAGRAMS_AT_ONCE; count++) {
        ssize_t size = read(mailbox->descriptor, mailbox->datagram, DATAGRAM_LIMIT);
        if (size < 0)
            return false;
        letters_begin(&mailbox->letters, ENVELOPE_PLAIN, wall_clock());
        letters_add(&mailbox->letters, (struct slice){mailbox->datagram, (size_t)size});
    }
    return true;
}

/* Each drop becomes a reject, but only once the flood is over, since that would add to it. */
static void count_drops(struct relay *relay, struct mailbox *mailbox, bool is_flooded) {
    uint32_t drops = net_dropped(mailbox->descriptor);
    mailbox->dropped += drops - mailbox->known_drops;
    mailbox->known_drops = drops;
    letters_begin(&mailbox->letters, ENVELOPE_PLAIN, wall_clock());
    for (int count = 0;
         !is_flooded && count < DATAGRAMS_AT_ONCE && mailbox->rejected < mailbox->dropped;
         count++) {
        letters_refuse(&mailbox->letters, "the system dropped a datagram");
        mailbox->rejected++;
    }
    if (mailbox->told == mailbox->dropped || steady_clock() < mailbox->tell_at)
        return;
    struct error text;
    error_set(&text, "datagrams come faster than they are read, and the system has dropped %s",
              count_label(mailbox->dropped).text);
    relay_remark(relay, text.message);
    mailbox->told = mailbox->dropped;
    mailbox->tell_at = steady_clock() + TIME_BETWEEN_REMARKS;
}

static void mailbox_run(struct relay *relay, void *state) {
    struct mailbox *mailbox = state;
    struct pollfd polled[2] = {[1] = {mailbox->descriptor, POLLIN}};
    relay_report_up(relay);
    while (relay_poll(relay, polled, 2, mailbox->rejected < mailbox->dropped ? 0 : TIME_NEVER)) {
        count_drops(relay, mailbox, take_datagrams(mailbox));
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
