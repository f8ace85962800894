/* Stored rows, in blocks of JSON: a log of the latest, and those that are kept for an alert. */
#pragma once

#include "feedtop/data/batch.h"
#include "feedtop/store/feeds.h"

struct row_block {
    int64_t id, edition;
    uint64_t first_row, last_row; /* they count from 1 in the edition */
    timestamp earliest, latest;
};

/* Zeroed is empty. */
struct block_draft {
    struct row_block block;
    struct buffer text;
    uint32_t schema_version;
};

/* A draft is written before it takes rows of another version of the schema. */
void block_draft_add(struct block_draft *draft, const struct schema *schema,
                     const struct batch *batch, size_t row, struct slice key, uint64_t number);
/* Empties the draft, and returns the size that it had. */
size_t store_write_block(struct store *store, int64_t edition, struct block_draft *draft,
                         bool is_kept);

/* The log has the rows after `from`, up to `until`. The open windows are as of a row in that range.
 */
struct log_extent {
    uint64_t from, until, open_as_of;
};

struct log_extent store_log_extent(struct store *store, int64_t edition);
void store_extend_log(struct store *store, int64_t edition, uint64_t until);
/* Keeps only so many bytes of it. With none, it goes on from `until`. */
void store_trim_log(struct store *store, int64_t edition, uint64_t size);

struct row_blocks {
    struct row_block *items;
    size_t count, capacity;
};

/* Those of the log that come after a row. */
void store_list_log(struct store *store, int64_t edition, uint64_t after_row,
                    struct row_blocks *blocks);
/* A feed's, in every edition. Ids rise. */
void store_list_blocks(struct store *store, const char *feed, int64_t after_id,
                       struct row_blocks *blocks);

struct row_numbers {
    uint64_t *items;
    size_t count, capacity;
};

/* Gives `batch` the rows and their keys, in the columns of the same names. A block that is gone has
 * none. */
void store_read_block(struct store *store, int64_t id, const struct schema *schema,
                      struct batch *batch, struct row_numbers *numbers);
