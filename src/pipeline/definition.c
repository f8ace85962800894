#include "feedtop/pipeline/definition.h"

#include "feedtop/data/lineage.h"
#include "feedtop/pattern/steps.h"

static uint64_t add_text(uint64_t hash, const char *text) {
    return hash_combine(hash + 1, text ? text_of(slice_of(text)).hash : 0);
}

static uint64_t add_words(uint64_t hash, struct words words) {
    ARRAY_EACH (word, &words)
        hash = add_text(add_text(hash, word->text), word->value);
    return hash_combine(hash + 1, words.given);
}

#define ADD_EACH(hash, add, type, ...)                                                             \
    for (size_t i = 0; i < sizeof((type[]){__VA_ARGS__}) / sizeof(type); i++)                      \
    (hash) = add(hash, (type[]){__VA_ARGS__}[i])

static uint64_t add_number(uint64_t hash, int64_t number) {
    return hash_combine(hash + 1, (uint64_t)number);
}

/* A new password leaves it the same source. */
uint64_t definition_of_sources(const struct feed_settings *feed) {
    uint64_t hash = 0;
    ARRAY_EACH (source, &feed->sources) {
        const char *scheme = strstr(source->text, "://"), *login = strrchr(source->text, '@');
        struct slice path = slice_of(source->text);
        slice_take(&path, "./");
        hash = add_text(hash, scheme && login ? login + 1
                              : scheme        ? scheme + 3
                              : strrchr(path.data, '/') && !strchr(path.data, ':')
                                  ? strrchr(path.data, '/') + 1
                                  : path.data);
    }
    return hash;
}

uint64_t definition_of_reading(const struct feed_settings *feed) {
    uint64_t hash = definition_of_sources(feed);
    ADD_EACH(hash, add_text, const char *, feed->format.text, feed->pattern.text,
             feed->encoding.text, feed->time_format.text,
             feed->zone ? zone_name(feed->zone) : NULL);
    ADD_EACH(hash, add_number, int64_t, feed->delimiter, feed->decimal, feed->header,
             feed_makes_its_key(feed));
    ADD_EACH(hash, add_words, struct words, feed->columns, feed->types, feed->missing, feed->time,
             feed->rename, feed->key, feed->pivot);
    return hash;
}

static uint64_t add_inputs(uint64_t hash, const struct settings *settings,
                           const struct feed_settings *feed) {
    bool takes_windows;
    const struct feed_settings *parent = feed_parent(settings, feed, &takes_windows);
    if (parent)
        hash = hash_combine(
            hash, (takes_windows ? definition_of_windows : definition_of_rows)(settings, parent));
    for (enum join_side side = 0; feed->join.given && side < SIDE_COUNT; side++)
        hash = hash_combine(hash, definition_of_rows(settings, feed_joined(settings, feed, side)));
    return hash;
}

uint64_t definition_of_rows(const struct settings *settings, const struct feed_settings *feed) {
    uint64_t hash = add_inputs(definition_of_reading(feed), settings, feed);
    ADD_EACH(hash, add_text, const char *, feed->when.text, feed->sequence.text, feed->where.text);
    ADD_EACH(hash, add_number, int64_t, feed->match, feed->result, feed->within.given,
             feed->within.length, feed->dedupe, feed->lateness, feed->align.time);
    ADD_EACH(hash, add_words, struct words, feed->join, feed->by, feed->steps, feed->explode,
             feed->enrich, feed->derive, feed->keep);
    /* A sequence keeps the figures of its steps that its rules ask for. */
    struct word_list expressions = {0};
    if (feed->sequence.text)
        feed_list_expressions(settings, feed, &expressions);
    ARRAY_EACH (expression, &expressions)
        hash = strchr(expression->text, '(') ? add_text(hash, expression->text) : hash;
    ARRAY_FREE(&expressions);
    return hash;
}

uint64_t definition_of_windows(const struct settings *settings, const struct feed_settings *feed) {
    uint64_t hash = definition_of_rows(settings, feed);
    for (; feed; feed = feed->window.kind  ? NULL
                        : feed->join.given ? feed_joined(settings, feed, SIDE_LEFT)
                                           : feed_parent(settings, feed, NULL))
        ADD_EACH(hash, add_number, int64_t, feed->window.kind, feed->window.size,
                 feed->window.step);
    return hash;
}

uint64_t definition_of_rule(const struct alert_settings *rule) {
    uint64_t hash = 0;
    ADD_EACH(hash, add_text, const char *, rule->name, rule->when.text, rule->clear.text);
    ADD_EACH(hash, add_number, int64_t, rule->hold.kind, rule->hold.size, rule->each,
             rule->sensitivity);
    return hash;
}
