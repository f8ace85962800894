/* A source that is asked again and again, each reply a whole document. */
#pragma once

#include "letters.h"
#include "relay.h"

struct polling {
    timestamp interval;
    struct letters letters;
    struct buffer reply;
    timestamp asked_at; /* on the steady clock */
    bool is_too_large, is_too_slow;
};

void polling_begin(struct polling *polling);
/* Takes more of the reply, or nothing. Returns false once it has become too large or too slow. */
bool polling_take(struct polling *polling, struct slice bytes);
/* Sends the reply's rows, or reports `fault` if that is not NULL. */
void polling_conclude(struct polling *polling, struct relay *relay, const char *fault);
/* Waits for the next time to ask. Returns whether to. */
bool polling_wait(const struct polling *polling, struct relay *relay);
void polling_free(struct polling *polling);
