/* Bytes to batches: what was inferred about a feed, and the parser that follows it. */
#pragma once

#include "feedtop/data/envelope.h"
#include "feedtop/data/settings.h"

/* The whole lines of one input that inference looks at. */
struct specimen {
    const char *name;
    struct slice head;
    const struct slice *blocks; /* from throughout the rest of it */
    size_t block_count;
    bool is_whole;          /* `head` is all that there is so far */
    bool is_recorded;       /* at rest, and no longer being written */
    bool is_stream;         /* none of it is at rest */
    bool prefers_arrival;   /* to times that are written with no offset */
    timestamp arrival_span; /* how long its rows took to arrive */
};

/* How one input is laid out. */
struct dialect {
    const struct format_kind *kind; /* NULL until the input has a line */
    const char *name;
    char delimiter, decimal;
    int header_line; /* or HEADER_NONE */
    uint64_t preamble_lines;
    struct names preamble; /* titles and units, to know them again after a rotation */
    bool has_one_date;     /* above the rows, which have only times of day; for inference alone */
    bool has_comments;
    struct column_list column_of_field, field_of_column;
    struct column_list
        first_fields; /* `column_of_field` under the first header, once another came */
    void *state;      /* the kind's own */

    enum envelope_kind envelopes; /* 0 unless its records came in messages */
    struct column_list labels;    /* the columns that those fill in */

    struct {
        uint64_t point, comma, point_or_group, comma_or_group;
    } marks_seen;
    bool is_decimal_proven;
};

struct reader {
    const struct feed_settings *settings;
    struct schema schema;
    ARRAY(struct dialect) dialects; /* by input */
    ARRAY(struct tally) tallies;    /* by column */
    uint32_t source_column;

    const char *time_format;
    const char *rival_time_format; /* the other day order, until a date settles it */
    const struct zone *zone;
    timestamp now; /* for dates with no year */

    struct window_spec window;
    struct window_spec natural_window; /* what the window would be if none were given */
    bool is_window_a_guess;            /* from a sample of a larger file */
    bool looks_unordered;
    size_t sampled_rows;
    timestamp first_time; /* of the sample, for rows that come before any time */
    struct column_list key_candidates;
    struct arena arena;
};

enum inference { INFERENCE_DONE, INFERENCE_NEEDS_ROWS, INFERENCE_FAILED };

/*
 * Infers whatever `settings` leave open, from one specimen for each input. With
 * INFERENCE_NEEDS_ROWS there is a reader too, but it knows no more than the names. Free it in every
 * case.
 */
enum inference reader_infer(struct reader **made, const struct feed_settings *settings,
                            const struct specimen *specimens, size_t count, bool names_sources,
                            struct error *error);
/* Makes room for an input that came later. */
void reader_add_input(struct reader *reader, const char *name);
/* Lays out an input that had no line when the rest was inferred. */
bool reader_describe_input(struct reader *reader, uint32_t input, struct slice head,
                           struct error *error);
/* Whether both turn the same bytes into the same rows and windows. */
bool reader_same(const struct reader *a, const struct reader *b);
/* Whether some column has a decimal point in an input whose others have a comma. */
bool reader_mixes_decimals(const struct reader *reader);
const char *dialect_format_name(const struct dialect *dialect);
/* A line that names the input's fields as they now lie. Nothing where rows name their own. */
void reader_print_names(const struct reader *reader, uint32_t input, struct buffer *out);
/* The window that a result of pace_window stands for. */
struct window_spec window_of_pace(timestamp span);
/* Loads into one that is zeroed but for its settings. Its inputs then have no names. */
void reader_transfer(struct reader *reader, struct codec *codec);
/* Gives each of `count` inputs the layout of a former one, or none yet for NO_ID. */
void reader_reorder_inputs(struct reader *reader, const uint32_t *formers, size_t count);
void reader_free(struct reader *reader);

/* Whole lines of an input, with READ_PADDING after them. */
struct passage {
    struct slice text;
    struct position start;
    timestamp arrival;
    bool is_last;      /* a record that is still open at its end is broken */
    bool is_rehearsed; /* reader_learn has seen its first record */
    bool keeps_records;
};

enum parse_stop {
    PARSE_DONE,
    PARSE_INCOMPLETE, /* the next record runs on past the passage */
    PARSE_LESSON,     /* the next record has something for reader_learn */
};

/* How many of a column's cells are of its type, and how many speak for the other. */
struct fit {
    uint64_t agree, disagree;
};

/* A row whose local time came twice, the second time this much later. */
struct repeated_time {
    size_t row;
    timestamp later_by;
};

struct parsed {
    struct batch batch;
    enum parse_stop stop;
    size_t consumed;
    ARRAY(struct slice) records; /* by row, if the passage asks for them */
    ARRAY(struct fit) fits;
    ARRAY(struct repeated_time) repeated_times;
    bool day_order_mattered;
    bool has_local_times;  /* written with no offset */
    bool has_untimed_rows; /* their time is TIME_NONE, and is to be that of the row before */
};

/* One thread's working memory. */
struct parser *parser_new(void);
void parser_free(struct parser *parser);

/* Any number of threads may parse at once, but none while the reader learns. */
void reader_parse(const struct reader *reader, struct parser *parser, struct passage passage,
                  struct parsed *parsed);
void parsed_free(struct parsed *parsed);

struct lesson {
    size_t consumed;   /* the size of a header */
    bool changes_past; /* earlier rows would now be read differently */
    bool has_studied_row;
};

/* Takes in the record at which a parse stopped with PARSE_LESSON. */
bool reader_learn(struct reader *reader, struct parser *parser, struct passage passage,
                  struct lesson *lesson, struct error *error);
/* Puts each input's columns back where its first header has them, to read it again from the top. */
void reader_rewind(struct reader *reader);
/* Corrects the types by the fits of a whole file. Returns whether any changed. */
bool reader_audit(struct reader *reader, const struct fit *fits, size_t count);
/* The message for a file whose day order mattered and was never settled. Returns false. */
bool reader_refuse_day_order(const struct reader *reader, struct error *error);
