/* iostat's reports: a row for each device, and one for the processors, under the name avg-cpu. */
#include "named.h"
#include "times.h"

#define PROCESSORS "avg-cpu"

static bool is_device_header(struct slice line) {
    return slice_starts_with(line, "Device ") || slice_starts_with(line, "Device:");
}

static bool is_processor_header(struct slice line) {
    return slice_starts_with(line, PROCESSORS ":");
}

static bool is_time_line(struct slice line) {
    return line.size > 0 && is_digit(line.data[0]) && memchr(line.data, ':', line.size);
}

static struct slice find_line(struct slice head, bool (*passes)(struct slice)) {
    for (int tried = 0; head.size > 0 && tried < 12; tried++) {
        struct slice line = slice_trim(slice_cut(&head, '\n'));
        if (passes(line))
            return line;
    }
    return (struct slice){0};
}

static bool is_below_banner(struct slice line) {
    return line.size > 0 && !slice_starts_with(line, "Linux ");
}

/* sar and mpstat have the same first line, and then pause. Taken as iostat's, it makes no row. */
static enum certainty iostat_recognise(struct slice head, const struct feed_settings *settings) {
    bool has_banner = slice_starts_with(head, "Linux ");
    bool has_only_banner = has_banner && memmem(head.data, head.size, " CPU)", 5) &&
                           find_line(head, is_below_banner).size == 0;
    return has_only_banner || find_line(head, is_processor_header).size > 0 ||
                   (has_banner && find_line(head, is_device_header).size > 0)
               ? SURELY
               : NOT_THIS;
}

static bool add_names(struct dialect *dialect, struct schema *schema, struct slice header) {
    slice_take_word(&header);
    while (header.size > 0)
        if (!dialect_add_field(dialect, schema, slice_take_word(&header), true))
            return false;
    return true;
}

/* The fields are Device, the time under -t, the devices' figures and the processors'. */
static bool iostat_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                            const struct feed_settings *settings, struct error *error) {
    bool fits = dialect_add_field(dialect, schema, slice_of("Device"), false) &&
                (!cell_looks_like_time(find_line(head, is_time_line)) ||
                 dialect_add_field(dialect, schema, slice_of("time"), false)) &&
                add_names(dialect, schema, find_line(head, is_device_header)) &&
                add_names(dialect, schema, find_line(head, is_processor_header));
    return fits || error_set(error, "%s has more than 4,096 columns", dialect->name);
}

static bool is_heading(struct slice line) {
    return line.size == 0 || is_device_header(line) || is_processor_header(line) ||
           slice_starts_with(line, "Linux ");
}

/* A report's time has a line of its own, so it makes one record with the first row below it. */
static enum record_status iostat_split(struct splitter *splitter, struct slice *text,
                                       struct slice *cells) {
    struct slice rest = *text, line = slice_trim(slice_cut(&rest, '\n')), time = {0};
    while (is_time_line(line) || (time.size > 0 && is_heading(line))) {
        time = is_time_line(line) ? line : time;
        if (rest.size == 0 && !splitter->is_last)
            return RECORD_INCOMPLETE;
        time.size *= rest.size > 0;
        line = slice_trim(slice_cut(&rest, '\n'));
    }
    *text = rest;
    if (is_heading(line))
        return RECORD_SKIPPED;
    size_t width = named_begin(splitter, cells).width, field = 1, figures = 0;
    if (dialect_field(splitter->dialect, schema_find(splitter->schema, slice_of("time"))) == field)
        cells[field++] = time;
    double number;
    struct slice first = slice_take_word(&(struct slice){line.data, line.size});
    bool is_of_processors =
        number_parse_padded(first, '.', &number) || number_parse_padded(first, ',', &number);
    cells[0] = is_of_processors ? slice_copy(splitter->arena, slice_of(PROCESSORS))
                                : slice_take_word(&line);
    for (rest = line; rest.size > 0; figures++)
        slice_take_word(&rest);
    if (field + figures > width)
        return splitter_reject(splitter, "this has more figures than the header has names");
    for (field = is_of_processors ? width - figures : field; line.size > 0; field++)
        cells[field] = slice_take_word(&line);
    return RECORD_ROW;
}

const struct format_kind format_iostat = {
    .name = "iostat",
    .carries_time_over = true,
    .key_column = "Device",
    .recognise = iostat_recognise,
    .describe = iostat_describe,
    .split = iostat_split,
};
