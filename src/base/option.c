#include "feedtop/base/option.h"

#include <math.h>

const struct word *words_find(struct words words, const char *text) {
    ARRAY_EACH (word, &words)
        if (strcmp(word->text, text) == 0)
            return word;
    return NULL;
}

bool word_choose(struct word word, const char *what, const char *const *names, int *index,
                 struct error *error) {
    for (*index = 0; names[*index]; ++*index)
        if (slice_among(slice_of(word.text), names[*index]))
            return true;
    struct hint hint = {.wrong = word.text};
    for (; *names; names++)
        hint_offer(&hint, *names);
    error_at(error, word.place, "\"%s\" is not %s", word.text, what);
    return error_add_hint(error, &hint);
}

bool word_choose_kind(struct word word, const char *what, const void *kinds, size_t count,
                      int *index, struct error *error) {
    const char **names = NEW_ARRAY(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = *((const char *const *const *)kinds)[i];
    bool is_found = word_choose(word, what, names, index, error);
    free(names);
    return is_found;
}

bool node_expect_scalar(const struct node *node, struct error *error) {
    if (node->kind != NODE_SCALAR)
        return error_at(error, node->place,
                        "expected one value, not a %s; put text that starts with %c in quotes",
                        node->kind == NODE_LIST ? "list" : "map",
                        node->kind == NODE_LIST ? '[' : '{');
    return true;
}

bool option_read_bool(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    if (!node_expect_scalar(node, error))
        return false;
    bool *value = field;
    *value = slice_among(slice_of(node->text), "true yes on");
    return *value || slice_among(slice_of(node->text), "false no off") ||
           error_at(error, node->place, "expected true or false, not \"%s\"", node->text);
}

bool option_read_word(const struct node *node, void *field, struct arena *arena,
                      struct error *error) {
    if (!node_expect_scalar(node, error))
        return false;
    if (!*node->text)
        return error_at(error, node->place,
                        "the value is empty; put one that starts with #, ! or > in quotes");
    *(struct word *)field = node_word(node);
    return true;
}

static bool read_children(const struct node *parent, struct words *words, struct arena *arena,
                          struct error *error) {
    size_t count = 0;
    for (const struct node *child = parent->first_child; child; child = child->next)
        count++;
    struct word *items = ARENA_NEW(arena, struct word, count);
    *words = (struct words){items, count, true};
    for (const struct node *child = parent->first_child; child; child = child->next) {
        if (!node_expect_scalar(child, error))
            return false;
        *items++ = child->key ? (struct word){child->key, child->text, child->key_place,
                                              child->place, child->written}
                              : node_word(child);
    }
    return true;
}

bool option_read_words(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    if (node->kind == NODE_MAP)
        return error_at(error, node->place, "expected a value or a list such as [a, b], not a map");
    if (node->kind == NODE_LIST)
        return read_children(node, field, arena, error);
    struct word *only = ARENA_NEW(arena, struct word, 1);
    *(struct words *)field = (struct words){only, 1, true};
    return option_read_word(node, only, arena, error);
}

bool option_read_names(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    struct words *words = field;
    if (!option_read_words(node, words, arena, error))
        return false;
    if (words->count == 1 && strcmp(words->items[0].text, "none") == 0)
        words->count = 0;
    return true;
}

bool option_read_pairs(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    if (node->kind != NODE_MAP)
        return error_at(error, node->place, "expected a map such as {name: value}");
    return read_children(node, field, arena, error);
}

bool option_read_duration(const struct node *node, void *field, struct arena *arena,
                          struct error *error) {
    if (!node_expect_scalar(node, error))
        return false;
    return duration_parse(slice_of(node->text), field) ||
           error_at(
               error, node->place,
               "\"%s\" is not a duration; write a number and one of ms s m h d w mo, as in 30s",
               node->text);
}

bool option_read_count(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    double value;
    if (!node_expect_scalar(node, error))
        return false;
    if (!number_parse(slice_of(node->text), &value) || value < 0 || value > 1e15 ||
        value != floor(value))
        return error_at(error, node->place, "expected a whole number, not \"%s\"", node->text);
    *(uint64_t *)field = (uint64_t)value;
    return true;
}

bool option_read_bytes(const struct node *node, void *field, struct arena *arena,
                       struct error *error) {
    static const char *const units[] = {"K KB KiB", "M MB MiB", "G GB GiB", "T TB TiB"};
    if (!node_expect_scalar(node, error))
        return false;
    struct slice text = slice_of(node->text);
    size_t digits = strspn(node->text, "0123456789.");
    double value = 0;
    number_parse(slice_first(text, digits), &value);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (slice_among(slice_trim(slice_from(text, digits)), units[i]))
            value *= pow(1024, (double)i + 1);
    if (value < 1024 * 1024 || value > 1e18)
        return error_at(error, node->place,
                        "expected a size of at least 1M, such as 512M or 2G, not \"%s\"",
                        node->text);
    *(uint64_t *)field = (uint64_t)value;
    return true;
}

static bool refuse_key(const struct node *entry, const struct option_table *table,
                       struct error *error) {
    /* In {when: f(a, b) > 1}, YAML takes what follows the comma for another key. */
    if (entry->kind == NODE_SCALAR && !*entry->text && strpbrk(entry->key, " )"))
        return error_at(error, entry->key_place,
                        "\"%s\" was read as a key; inside { }, put a value that holds a comma in "
                        "quotes, and a space after each colon",
                        entry->key);
    struct hint hint = {.wrong = entry->key};
    for (size_t i = 0; i < table->count; i++)
        hint_offer(&hint, table->options[i].name);
    error_at(error, entry->key_place, "unknown key \"%s\"", entry->key);
    return error_add_hint(error, &hint);
}

bool options_apply(const struct node *map, const struct option_table *table, void *target,
                   struct arena *arena, struct error *error) {
    for (const struct node *entry = map->first_child; entry; entry = entry->next) {
        const struct option *option = table->options;
        while (option < table->options + table->count && strcmp(option->name, entry->key) != 0)
            option++;
        if (option == table->options + table->count)
            return refuse_key(entry, table, error);
        if (!option->read(entry, (char *)target + option->offset, arena, error))
            return false;
    }
    return true;
}
