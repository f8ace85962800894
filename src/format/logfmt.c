/* Lines of name=value pairs. */
#include "named.h"

static bool is_all_pairs(struct slice line) {
    struct slice name, value;
    while (take_pair(&line, NULL, &name, &value))
        continue;
    return line.size == 0;
}

static enum certainty logfmt_recognise(struct slice head, const struct feed_settings *settings) {
    return !settings->delimiter && most_lines(head, is_all_pairs) ? SURELY : NOT_THIS;
}

static enum record_status logfmt_split(struct splitter *splitter, struct slice *text,
                                       struct slice *cells) {
    struct named_record record = named_begin(splitter, cells);
    struct slice start = *text, line = slice_trim(slice_cut(text, '\n')), name, value;
    while (take_pair(&line, splitter->arena, &name, &value))
        named_put(&record, name, value);
    return line.size == 0 ? named_end(&record, start, text)
                          : splitter_reject(splitter, "this is not all name=value pairs");
}

const struct format_kind format_logfmt = {
    .name = "logfmt",
    .is_open = true,
    .recognise = logfmt_recognise,
    .describe = named_describe,
    .split = logfmt_split,
    .learn = named_learn,
};
