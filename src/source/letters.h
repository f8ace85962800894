/* Cuts a message into its records, and puts each into an envelope on a line of its own. */
#pragma once

#include "feedtop/data/envelope.h"
#include "feedtop/data/settings.h"

/* Zeroed but for its first fields, it is ready. */
struct letters {
    bool are_samples; /* Prometheus', whatever they look like */
    bool may_be_samples;
    size_t most_fields; /* of a JSON object, or 0 for no limit */

    struct buffer envelope; /* labels may be added between `begin` and `add` */
    struct buffer lines;    /* for the caller to take */
};

struct letters letters_for(const struct feed_settings *settings);
void letters_begin(struct letters *letters, enum envelope_kind kind, timestamp time);
void letters_add(struct letters *letters, struct slice message);
/* Adds a line that will be rejected. */
void letters_refuse(struct letters *letters, const char *cause);
bool letters_are_samples(const struct letters *letters, struct slice first_bytes);
void letters_free(struct letters *letters);
