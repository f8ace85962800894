/* Records that came in messages: each is taken out of its envelope, and then read by its format. */
#pragma once

#include "feedtop/data/envelope.h"
#include "sample.h"

/* Notes in the dialect whether `head` has envelopes, and adds their labels as columns. Returns the
 * bare records, line for line. */
struct slice messages_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                               struct arena *arena);
/* Whether published records are best read as JSON objects and bare values. */
bool messages_are_loose(struct slice records);
/* As a kind's `split`. After the fields come a cell for each label, and then the message's time. */
enum record_status messages_split(struct splitter *splitter, struct slice *text,
                                  struct slice *cells);
/* As a kind's `learn`. */
void messages_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                    struct slice *text);
/* A line that is one value: a number goes to `value`, and anything else to `value_text`. */
enum record_status messages_split_bare(struct splitter *splitter, struct slice *text,
                                       struct slice *cells);
/* Puts the key that was inferred from the records right by what their messages say. */
void messages_choose_key(struct reader *reader, const struct sample *sample);

/* One subscription mixes readings with the housekeeping of devices and bridges. */
void messages_rank_column(struct column *column);

/* When the message with these cells came, or TIME_NONE. */
static inline timestamp message_time(const struct dialect *dialect, const struct slice *cells) {
    return dialect->envelopes ? envelope_time(cells[dialect_width(dialect) - 1]) : TIME_NONE;
}
