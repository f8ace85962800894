/*
 * Finds the raw rows nearest to a moment that pass a filter, by parsing the ring and the file
 * again. The stretches nearest in time are read first, so an ordered file costs only what is shown.
 * A long search goes on over several calls.
 */
#pragma once

#include "feed.h"

/* Orders rows by time, and then by where they lie. */
struct row_place {
    timestamp time;
    uint64_t file, line;
};

struct recalled_row {
    struct row_place place;
    char *text;
};

/* A stretch of a file, or a chunk of the ring. */
struct lead {
    struct stretch stretch;
    uint64_t
        stop; /* the offset at which a stretch ends, a chunk's serial, or a stored block's id */
    bool is_live;
    timestamp distance;
};

struct row_filter {
    char text[TYPED_SIZE];
    struct buffer key;
    bool has_key, is_key_exact;
    bool is_key_absent; /* a step made it and no raw row has it, so all rows pass */
    struct schema renamed;
    struct expr *condition; /* or NULL */
    struct error fault;
};

enum { RECALLED_EACH_WAY = 1000, RECALLED_LINE_SIZE = 2000 };

/* Zeroed has found nothing, and looks for the latest rows. */
struct recall {
    struct row_filter filter;
    bool is_anchored; /* or else it looks for the latest rows */
    struct row_place anchor;
    ARRAY(struct recalled_row) rows; /* in order */

    ARRAY(struct lead) leads;
    size_t leads_done;
    struct {
        bool is_made;
        uint64_t offered, ring_serial;
        timestamp limit;
    } plan;
    struct {
        bool has_begun;
        struct position next;
        timestamp time; /* of the row before */
    } reading;
    struct chunker chunker;
    struct chunk chunk;
    struct parsed parsed;

    timestamp moment;
    bool has_cursor;
    struct row_place cursor;
    size_t room, rows_above; /* on the screen, and above the cursor there */
};

static inline int row_places_compare(struct row_place a, struct row_place b) {
    return a.time != b.time   ? COMPARE(a.time, b.time)
           : a.file != b.file ? COMPARE(a.file, b.file)
                              : COMPARE(a.line, b.line);
}

/* How many of the rows that were found are not after `place`. */
size_t recall_count_up_to(const struct recall *recall, struct row_place place);
/* Looks round another place. What was found there already is kept. */
void recall_move(struct recall *recall, bool is_anchored, struct row_place anchor);
/* Leaves out rows after `limit`. Returns the share of the search that is done. */
double recall_search(struct recall *recall, struct feed *feed, timestamp limit, timestamp deadline);
void recall_free(struct recall *recall);

/* The source's columns, under the names that `rename` gives them. */
void recall_rename_columns(struct schema *renamed, const struct feed *feed);

/* Whether the source has the columns that the condition needs. */
bool recall_can_filter_by(const struct feed *feed, const char *condition);

struct rows_question {
    const struct view_request *request;
    const struct member *member;
    const char *key;                   /* or NULL for all devices */
    timestamp moment, limit, deadline; /* each may be TIME_NEVER */
    int64_t scroll;
};

/* Fills in the view's raw rows and rejects. Returns the moment, which scrolling moves. */
timestamp recall_answer(struct recall *recall, struct feed *feed, struct rows_question question,
                        struct view *view);
