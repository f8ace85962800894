/* Few random changes leave XML well formed, so most of these keep to its elements and values. */
#include "feedtop/base/buffer.h"
#include "feedtop/base/random.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed);

enum { LONGEST_VALUE = 64 };

/* Each gives the first such part from `at` on, or one with no data. */
typedef struct slice part_finder(struct slice text, size_t at);

static size_t find(struct slice text, size_t at, const char *bytes) {
    while (at < text.size && !is_one_of(text.data[at], bytes))
        at++;
    return at;
}

static struct slice find_element(struct slice text, size_t at) {
    size_t start = find(text, at, "<"), depth = 0;
    for (size_t open = start, close; (close = find(text, open, ">")) < text.size;
         open = find(text, close, "<")) {
        if (text.data[open + 1] == '/' && depth-- == 0)
            break;
        depth += text.data[open + 1] != '/' && text.data[close - 1] != '/';
        if (depth == 0)
            return slice_between(text.data + start, text.data + close + 1);
    }
    return (struct slice){0};
}

static struct slice find_value(struct slice text, size_t at) {
    size_t start = find(text, at, "=") + 2, end = find(text, start, "'\"");
    return end < text.size ? slice_between(text.data + start, text.data + end) : (struct slice){0};
}

/* With the space before it. */
static struct slice find_attribute(struct slice text, size_t at) {
    struct slice value = find_value(text, at);
    const char *start = value.data;
    while (start && start > text.data && *start != ' ')
        start--;
    return start ? slice_between(start, slice_end(value) + 1) : value;
}

static struct slice any_part(part_finder *finder, struct slice text, struct random *random) {
    return finder(text, random_below(random, (uint32_t)text.size + 1));
}

/* Returns the size, or 0 if it does not fit. `out` may be where the text is. */
static size_t replace(struct slice text, struct slice old, struct slice new, uint8_t *out,
                      size_t most) {
    struct buffer changed = {0};
    buffer_add(&changed, slice_between(text.data, old.data));
    buffer_add(&changed, new);
    buffer_add(&changed, slice_between(slice_end(old), slice_end(text)));
    size_t size = changed.size <= most ? changed.size : 0;
    memcpy(out, changed.data, size);
    buffer_free(&changed);
    return size;
}

/* Drops a part of `text`, or puts one like it from `donor` in its place or beside it. */
static size_t graft(struct slice text, struct slice donor, uint8_t *out, size_t most,
                    struct random *random) {
    static part_finder *const finders[] = {find_element, find_element, find_attribute, find_value};
    part_finder *finder = finders[random_below(random, COUNT_OF(finders))];
    struct slice old = any_part(finder, text, random), new = any_part(finder, donor, random);
    if (!old.data || !new.data)
        return 0;
    uint32_t way = random_below(random, 4);
    return replace(text, slice_first(old, way == 0 ? 0 : old.size),
                   slice_first(new, way == 1 ? 0 : new.size), out, most);
}

static size_t change_value(struct slice text, uint8_t *out, size_t most, struct random *random) {
    struct slice old = any_part(find_value, text, random);
    uint8_t value[LONGEST_VALUE] = {0};
    if (!old.data || old.size > sizeof value)
        return 0;
    /* From a single byte, a word of the dictionary often comes out alone. */
    size_t size = random_below(random, 2) ? old.size : 0;
    memcpy(value, old.data, size);
    size_t changed = LLVMFuzzerMutate(value, MAX(size, 1), sizeof value);
    struct slice new = {(const char *)value, strnlen((const char *)value, changed)};
    return replace(text, old, new, out, most);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    struct random random = {seed};
    struct slice text = {(const char *)data, size};
    uint32_t way = slice_starts_with(text, "<") ? random_below(&random, 8) : 0;
    size_t changed = way == 0  ? 0
                     : way < 4 ? change_value(text, data, most, &random)
                               : graft(text, text, data, most, &random);
    return changed > 0 ? changed : LLVMFuzzerMutate(data, size, most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed) {
    return graft((struct slice){(const char *)data, size},
                 (struct slice){(const char *)other, other_size}, out, most,
                 &(struct random){seed});
}
