#include "feedtop/data/incident.h"

#include "feedtop/base/names.h"

#include <math.h>

/* A line is a kind, a printable byte for the share, and the words. */
enum { HEAD_SIZE = 2, SHARE_BASE = ' ', SHARE_STEPS = 90, LONGEST_WORDS = 60 };
enum { LISTS_SAMPLED = 200, TRAITS_SHOWN = 3 };
#define MOST_ALERTS 0.8
#define FEW_DEVICES 0.6
#define COINCIDENCE 0.01

void trait_add(struct buffer *traits, enum trait_kind kind, double share, struct slice name,
               struct slice value) {
    if (name.size + value.size > LONGEST_WORDS || slice_count(name, '\n') > 0 ||
        slice_count(value, '\n') > 0)
        return;
    buffer_printf(traits, "%c%c%.*s%c%.*s%s\n", kind, SHARE_BASE + (int)ceil(SHARE_STEPS * share),
                  SLICE_ARGS(name), kind == TRAIT_CATEGORY ? '=' : ' ', SLICE_ARGS(value),
                  kind == TRAIT_PREFIX ? "*" : "");
}

struct tally {
    size_t holders;
    enum trait_kind kind;
    double share;
};

struct tallies {
    struct names words;
    ARRAY(struct tally) by_words;
    size_t lists;
};

static void count_traits(struct tallies *tallies, struct slice list) {
    while (list.size > HEAD_SIZE) {
        struct slice line = slice_cut(&list, '\n');
        uint32_t id = names_add(&tallies->words, text_of(slice_from(line, HEAD_SIZE)));
        ARRAY_RESIZE(&tallies->by_words, tallies->words.by_id.count);
        struct tally *tally = &tallies->by_words.items[id];
        *tally = (struct tally){tally->holders + 1, (enum trait_kind)line.data[0],
                                (line.data[1] - SHARE_BASE) / (double)SHARE_STEPS};
    }
    tallies->lists++;
}

static bool is_telling(struct tally tally, size_t lists) {
    return (double)tally.holders >= MOST_ALERTS * (double)lists && tally.share <= FEW_DEVICES &&
           pow(tally.share, (double)tally.holders) < COINCIDENCE;
}

/* A device's prefixes come longest first, and the shorter say nothing more. */
void traits_print_shared(const struct trait_lists *lists, bool names_columns, struct buffer *out) {
    struct tallies tallies = {0};
    for (size_t i = 0; i < lists->count; i += lists->count / LISTS_SAMPLED + 1)
        count_traits(&tallies, lists->items[i]);
    size_t shown = 0;
    bool has_prefix = false;
    for (uint32_t id = 0; id < tallies.by_words.count && shown < TRAITS_SHOWN; id++) {
        struct tally tally = tallies.by_words.items[id];
        if (!is_telling(tally, tallies.lists) || (tally.kind == TRAIT_PREFIX && has_prefix) ||
            (tally.kind == TRAIT_COLUMN && !names_columns))
            continue;
        has_prefix |= tally.kind == TRAIT_PREFIX;
        buffer_printf(out, "%s%s%s", shown++ ? ", " : "",
                      tally.holders < tallies.lists ? "mostly " : "",
                      names_get(&tallies.words, id).data);
    }
    names_free(&tallies.words);
    ARRAY_FREE(&tallies.by_words);
}
