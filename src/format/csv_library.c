/* libcsv, fed a line at a time, so that a stray quote can swallow no more than one record may. */
#include "csv_record.h"

#include <csv.h>

struct csv_library {
    struct csv_parser parser;
    struct cell_list *cells;
    struct arena *arena;
    bool has_ended;
};

static void on_cell(void *bytes, size_t size, void *context) {
    struct csv_library *library = context;
    cell_list_add(library->cells, slice_copy(library->arena, (struct slice){bytes, size}));
}

static void on_record(int terminator, void *context) {
    ((struct csv_library *)context)->has_ended = true;
}

static int is_padding(unsigned char c) {
    return is_blank((char)c);
}

static int is_line_end(unsigned char c) {
    return c == '\n';
}

static struct csv_library *library_new(void) {
    struct csv_library *library = NEW(struct csv_library);
    csv_init(&library->parser, 0);
    csv_set_space_func(&library->parser, is_padding);
    csv_set_term_func(&library->parser, is_line_end);
    csv_set_blk_size(&library->parser, (size_t)64 * 1024);
    return library;
}

static void begin_record(struct csv_library *library, unsigned char options) {
    csv_set_opts(&library->parser, 0);
    csv_fini(&library->parser, NULL, NULL, NULL);
    csv_set_opts(&library->parser, options | CSV_REPALL_NL);
    library->cells->count = 0;
    library->cells->lost_text = false;
    library->has_ended = false;
}

static bool feed_line(struct csv_library *library, struct slice *text) {
    struct slice line = slice_cut(text, '\n');
    return csv_parse(&library->parser, line.data, line.size + 1, on_cell, on_record, library) ==
           line.size + 1;
}

enum record_status csv_library_split(struct splitter *splitter, struct slice *text, char delimiter,
                                     struct cell_list *cells) {
    if (!splitter->csv)
        splitter->csv = library_new();
    struct csv_library *library = splitter->csv;
    library->cells = cells;
    library->arena = splitter->arena;
    csv_set_delim(&library->parser, (unsigned char)delimiter);

    begin_record(library, CSV_STRICT);
    struct slice rest = *text;
    while (feed_line(library, &rest) && text->size - rest.size <= RECORD_LIMIT) {
        if (library->has_ended) {
            *text = rest;
            return RECORD_ROW;
        }
        if (rest.size == 0 && !splitter->is_last)
            return RECORD_INCOMPLETE;
        if (rest.size == 0)
            break;
    }
    /* A quote inside a cell, as in 5" pipe, is text if the line still ends the record. */
    begin_record(library, 0);
    feed_line(library, text);
    return library->has_ended ? RECORD_ROW : splitter_reject(splitter, "a quote is never closed");
}

void csv_library_free(struct csv_library *library) {
    if (library)
        csv_free(&library->parser);
    free(library);
}
