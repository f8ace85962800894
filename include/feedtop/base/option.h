/* Option tables. One row gives a config key, its flag, and all that the manual says of them. */
#pragma once

#include "feedtop/base/error.h"
#include "feedtop/base/timestamp.h"

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

/* A value as the user wrote it, in YAML or after a flag. */
struct node {
    enum node_kind kind;
    struct place place;
    const char *text;    /* of a scalar */
    const char *written; /* the text before ${VAR} was read, if it had one */
    const char *key;     /* where the parent is a map */
    struct place key_place;
    struct node *first_child, *next;
};

/* How a flag's text becomes a node. */
enum option_shape {
    OPTION_SWITCH, /* it has none */
    OPTION_SCALAR,
    OPTION_LIST, /* split at commas */
    OPTION_MAP,  /* NAME=VALUE, where the name may hold a = */
    OPTION_REPEATED,
    OPTION_DEFINITIONS, /* NAME=VALUE, where the value may */
    OPTION_PAIR,        /* two arguments */
};

/* Checks `node` and stores its value in `field`. */
typedef bool option_reader(const struct node *node, void *field, struct arena *arena,
                           struct error *error);

struct option {
    const char *name; /* the config key; the flag has - for _ */
    enum option_shape shape;
    size_t offset;
    option_reader *read;
    const char *placeholder; /* of a flag's value; NULL for a switch, or a key that is no flag */
    const char *help;
    char letter;         /* a short flag, or 0 */
    const char *choices; /* optional: all that a value or an item may be, with spaces between */
};

static inline bool option_is_flag(const struct option *option) {
    return option->placeholder || option->shape == OPTION_SWITCH;
}

struct option_table {
    const struct option *options;
    size_t count;
};

#define OPTION_EACH(row, table)                                                                    \
    for (const struct option *row = (table)->options; row < (table)->options + (table)->count;     \
         row++)

/* Text that remembers where it was written, for errors that only the data can reveal. */
struct word {
    const char *text;
    const char *value; /* in a map */
    struct place place;
    struct place value_place;
    const char *written; /* as in a node: of the value, if there is one */
};

/* What may be shown. Values from the environment may be secrets. */
static inline const char *word_shown(struct word word) {
    return word.written ? word.written : word.text;
}

/* The value of a word from a map. */
static inline struct word word_value(struct word word) {
    return (struct word){.text = word.value, .place = word.value_place, .written = word.written};
}

struct words {
    const struct word *items;
    size_t count;
    bool given; /* tells `none` from "infer it" */
};

/* Stores a map's entries into the struct that the table describes. */
bool options_apply(const struct node *map, const struct option_table *table, void *target,
                   struct arena *arena, struct error *error);
const struct word *words_find(struct words words, const char *text);
/* Finds `word` among `names`, which end with NULL, or fails with a hint. */
bool word_choose(struct word word, const char *what, const char *const *names, int *index,
                 struct error *error);
/* The same in a table of pointers to descriptors, whose first member is their name. */
bool word_choose_kind(struct word word, const char *what, const void *kinds, size_t count,
                      int *index, struct error *error);
#define WORD_CHOOSE_KIND(word, what, kinds, index, error)                                          \
    word_choose_kind(word, what, kinds, COUNT_OF(kinds), index, error)
bool node_expect_scalar(const struct node *node, struct error *error);

static inline struct word node_word(const struct node *node) {
    return (struct word){.text = node->text, .place = node->place, .written = node->written};
}

option_reader option_read_bool;     /* bool */
option_reader option_read_word;     /* struct word */
option_reader option_read_words;    /* struct words, from a list or one scalar */
option_reader option_read_names;    /* the same, where `none` is the empty list */
option_reader option_read_pairs;    /* struct words with values, from a map */
option_reader option_read_duration; /* timestamp */
option_reader option_read_count;    /* uint64_t */
option_reader option_read_bytes;    /* uint64_t, such as 512M */
