/* What a format does: it cuts records into cells. Types, times and keys are the same for all. */
#pragma once

#include "feedtop/base/regex.h"
#include "feedtop/format/reader.h"

enum record_status {
    RECORD_ROW,
    RECORD_SKIPPED,
    RECORD_BROKEN,     /* see `cause` */
    RECORD_INCOMPLETE, /* these two take nothing from the text */
    RECORD_NEW_NAMES,
};

/* One thread's place in an input. */
struct splitter {
    const struct dialect *dialect;
    const struct schema *schema;
    struct arena *arena; /* for cells that are not verbatim in the text */
    bool is_last;
    const char *cause;

    struct csv_library *csv;
    struct json_tokener *json;
    struct json_mould *mould;
    struct regex_match match;
    struct {
        struct dialect *dialect;
        struct schema *schema;
    } learning; /* set while new names are added, instead of reported */
};

/* Where rows go that are split together: `width` cells and a record for each. */
struct row_block {
    struct slice *cells, *records;
    size_t width, room;
};

struct format_kind {
    const char *name;
    bool is_open;           /* each record names its own fields */
    bool carries_time_over; /* a row with no time has that of the row before, as in a stack trace */
    bool has_no_devices;    /* so no key is inferred */
    const char *time_column, *time_format, *key_column; /* where the format settles them */
    const struct known_pattern
        *pattern; /* that reads its lines, and can stand in for `recognise` */
    /* How sure it is that `head` is of this kind: 0 for not at all. */
    enum certainty {
        NOT_THIS,
        POSSIBLY,
        PROBABLY,
        SURELY
    } (*recognise)(struct slice head, const struct feed_settings *settings);
    /* Fills in the dialect and adds its columns. */
    bool (*describe)(struct dialect *dialect, struct schema *schema, struct slice head,
                     const struct feed_settings *settings, struct error *error);
    /* Takes one record from `text`, into a cell for each of the dialect's fields. */
    enum record_status (*split)(struct splitter *splitter, struct slice *text, struct slice *cells);
    /* Optional: the same for as many of the first records as are plain rows. Returns how many. */
    size_t (*split_many)(struct splitter *splitter, struct slice text, struct row_block block);
    /* Adds the names in a record that gave RECORD_NEW_NAMES. Takes it from `text` if it is no row.
     */
    void (*learn)(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                  struct slice *text);
    void (*free_state)(void *state);
    /* For state that depends on the input's first lines. */
    void (*transfer_state)(void *state, struct codec *codec);
};

extern const struct format_kind format_access, format_columns, format_csv, format_json,
    format_graphite, format_haproxy, format_influx, format_iostat, format_klog, format_labelled,
    format_lines, format_logfmt, format_ping, format_prometheus, format_regex, format_rfc5424,
    format_syslog;

bool format_kind_named(struct word name, const struct format_kind **kind, struct error *error);
/* Chooses the kind of an input by its first lines, and lays it out. */
bool dialect_describe(struct dialect *dialect, struct schema *schema, struct slice head,
                      const struct feed_settings *settings, struct error *error);
/* Appends a field that feeds the column of that name. Fails past COLUMN_LIMIT. */
bool dialect_add_field(struct dialect *dialect, struct schema *schema, struct slice name,
                       bool is_optional);
void dialect_free(struct dialect *dialect);

static inline uint32_t dialect_field(const struct dialect *dialect, uint32_t column) {
    return column < dialect->field_of_column.count ? dialect->field_of_column.items[column] : NO_ID;
}

/* How many cells a record is split into: its fields, and what its envelope says. */
static inline size_t dialect_width(const struct dialect *dialect) {
    return dialect->column_of_field.count + (dialect->envelopes ? dialect->labels.count + 1 : 0);
}

/* Which of those has a column's value, or NO_ID. A label wins over a field. */
static inline uint32_t dialect_cell(const struct dialect *dialect, uint32_t column) {
    for (size_t label = 0; label < dialect->labels.count; label++)
        if (dialect->labels.items[label] == column)
            return (uint32_t)(dialect->column_of_field.count + label);
    return dialect_field(dialect, column);
}

static inline enum record_status splitter_reject(struct splitter *splitter, const char *cause) {
    splitter->cause = cause;
    return RECORD_BROKEN;
}

/* The kind's split, with the rules that all kinds share. */
enum record_status splitter_next(struct splitter *splitter, struct slice *text,
                                 struct slice *cells);
/* Takes what rows it can in bulk, and returns how many. The rest are for splitter_next. */
size_t splitter_next_many(struct splitter *splitter, struct slice *text, struct row_block block);
void splitter_learn(struct splitter *splitter, struct dialect *dialect, struct schema *schema,
                    struct slice *text);
void splitter_free(struct splitter *splitter);
