#include "polling.h"

enum { REPLY_LIMIT = 64 * 1024 * 1024 };
#define LEAST_PATIENCE (30 * SECOND)

void polling_begin(struct polling *polling) {
    polling->reply.size = 0;
    polling->asked_at = steady_clock();
    polling->is_too_large = polling->is_too_slow = false;
    letters_begin(&polling->letters, ENVELOPE_PLAIN, wall_clock());
}

bool polling_take(struct polling *polling, struct slice bytes) {
    buffer_add(&polling->reply, bytes);
    polling->is_too_large = polling->reply.size > REPLY_LIMIT;
    polling->is_too_slow =
        steady_clock() - polling->asked_at > MAX(polling->interval, LEAST_PATIENCE);
    return !polling->is_too_large && !polling->is_too_slow;
}

void polling_conclude(struct polling *polling, struct relay *relay, const char *fault) {
    if (fault) {
        relay_report_down(relay, polling->is_too_large ? "the reply is larger than 64 MiB"
                                 : polling->is_too_slow
                                     ? "the reply does not end; a stream needs no poll"
                                     : fault);
        return;
    }
    relay_report_up(relay);
    letters_add(&polling->letters, buffer_slice(&polling->reply));
    relay_send(relay, &polling->letters.lines);
}

bool polling_wait(const struct polling *polling, struct relay *relay) {
    return relay_sleep(relay, polling->asked_at + polling->interval - steady_clock());
}

void polling_free(struct polling *polling) {
    letters_free(&polling->letters);
    buffer_free(&polling->reply);
}
