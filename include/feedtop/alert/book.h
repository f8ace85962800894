/* The alerts that are firing, and the latest that are over, for the screen. */
#pragma once

#include "feedtop/base/names.h"
#include "feedtop/data/alert_event.h"

struct booked_alert {
    char *rule, *message;
    char *key;    /* NULL for the whole feed */
    char *traits; /* or NULL */
    uint32_t device, part;
    uint32_t column;  /* the first that it is about, or NO_ID */
    uint32_t breadth; /* how many columns a watch has found at fault, and otherwise 1 */
    uint64_t rule_hash;
    enum severity severity;
    timestamp since, until; /* `until` is TIME_NEVER while it fires */
    bool is_acknowledged;
    size_t stored_as; /* for whoever restored it */
};

struct booked_alerts {
    struct booked_alert *items;
    size_t count, capacity;
};

/* Zeroed is empty. */
struct book {
    ARRAY(struct booked_alerts) firing; /* the whole feed's, and then each device's */
    struct booked_alerts past;          /* oldest first */
    uint64_t firing_count, past_count;
    struct names mutes;     /* a rule, and then a key unless all of the rule is muted */
    struct names inherited; /* the alerts that were acknowledged before a restart */
};

void book_enter(struct book *book, const struct alert_event *event, struct slice key);
/* Enters one that fired long ago, and lasted `until`. */
struct booked_alert *book_restore(struct book *book, const struct alert_event *event,
                                  struct slice key, timestamp until);
/* `device` may be NO_ID. */
struct booked_alerts book_firing(const struct book *book, uint32_t device);
/* The book as it stood. It borrows every text, and is freed by book_free_copy. */
struct book book_as_of(const struct book *book, timestamp time);
void book_free_copy(struct book *copy);
/* An acknowledgement lasts until the alert resolves. */
void book_toggle_acknowledgement(struct book *book, struct alert_target target);
/* A mute lasts until it is taken off, and so covers later alerts too. A storm's mutes all its rule.
 */
void book_toggle_mute(struct book *book, struct alert_target target);
bool book_is_muted(const struct book *book, const char *rule, struct slice key);
/* A feed that starts over keeps the user's mutes, and acknowledges the same alerts as they come
 * again. */
void book_inherit(struct book *book, const struct book *old);
void book_forget(struct book *book, uint32_t device);
void book_transfer(struct book *book, struct codec *codec);
void book_free(struct book *book);
