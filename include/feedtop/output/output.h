/* Windows, alerts, rows and summaries as JSON Lines, CSV or a table. */
#pragma once

#include "feedtop/base/file.h"
#include "feedtop/data/alert_event.h"
#include "feedtop/data/counts.h"
#include "feedtop/profile/profile.h"

enum emitted { EMIT_WINDOWS = 1, EMIT_ALERTS = 2, EMIT_ROWS = 4, EMIT_SUMMARY = 8 };

/* Where all the feeds print. */
struct output {
    const struct output_style *style;
    unsigned emitted;
    int descriptor;
    bool names_feeds; /* even where the layout would not, since some are made from others */
    bool has_begun;
    struct error failure; /* the first one stays */
};

extern const struct output_style output_json, output_csv, output_table;

option_reader option_read_output_style; /* const struct output_style * */
option_reader option_read_emitted;      /* unsigned */

/* Text on its way to a descriptor. While it is held, it can still be taken back. Zeroed is empty.
 */
struct spool {
    struct buffer pending;
    struct scratch_file overflow;
    bool is_held;
};

static inline bool spool_is_empty(const struct spool *spool) {
    return spool->pending.size == 0 && spool->overflow.size == 0;
}

/* Sends all that it may if `is_urgent`, and otherwise only keeps its memory small. */
bool spool_flush(struct spool *spool, int descriptor, bool is_urgent, struct error *error);
bool spool_take_over(struct spool *spool, struct spool *other, int descriptor, struct error *error);
void spool_discard(struct spool *spool);

/* One feed's part of the output. */
struct printer {
    struct output *output;
    const char *feed;
    const struct schema *schema;
    struct spool spool;

    ARRAY(struct figures) figures;
    bool omits_headings;
    size_t headed_columns; /* how many the last heading of this feed had */
};

/* `key` has no data in a feed with no key. */
void print_window(struct printer *printer, struct slice key, const struct window *window,
                  const struct shape *shape);
void print_alert(struct printer *printer, struct slice key, const struct alert_event *event);
void print_row(struct printer *printer, struct slice key, const struct batch *batch, size_t row);
void print_summary(struct printer *printer, struct feed_counts counts);
/* What comes once, before everything. */
void print_heading(const struct output *output, struct buffer *out);
/* A failure is kept in the output, and nothing is written after it. */
void printer_flush(struct printer *printer, bool is_urgent);
/* Moves what another printer has made to the end of this one's. */
void printer_take_over(struct printer *printer, struct printer *other);
/* Takes back all that is held. */
void printer_reset(struct printer *printer);
void printer_free(struct printer *printer);

/* In double quotes, as JSON and YAML both read it. */
void print_quoted(struct buffer *out, struct slice text);
/* As a cell that a spreadsheet will not run. */
void print_csv_text(struct buffer *out, struct slice text);
/* The heading for rows as CSV. */
void print_csv_names(struct buffer *out, const struct schema *schema);
/* The event's cells, as a JSON object. */
void print_alert_values(struct buffer *out, const struct schema *schema,
                        const struct alert_event *event);
