/* Saves tallies of the fixture's rows in the current folder, as inputs of the store target. */
#include "../../src/engine/tally.h"
#include "fixture.h"

static void save_tally(const struct fixture_feed *feed, size_t rows, bool is_compact) {
    struct feed_tally tally = {(char *)"pumps", (char *)"UTC", (char *)"1m", .rows = rows,
                               .schema = feed->reader->schema};
    struct slot_vectors vectors = {0};
    struct codec codec = {.mode = CODEC_SAVE};
    const struct batch *batch = &feed->parsed.batch;
    struct tallied_window *tallied = ARRAY_PUSH(&tally.windows);
    *tallied =
        (struct tallied_window){(char *)"pump-07", {{batch->times[0], batch->times[0] + MINUTE}}};
    shape_update(&tally.shape, &tally.schema);
    tally.shape.numbers.count = 1; /* which keeps it small */
    slot_vectors_bind(&vectors, &tally.shape, batch);
    for (size_t row = 0; row < rows; row++)
        summary_add_row(&tallied->window.summary, &vectors, row % batch->rows, batch->times[0]);
    if (is_compact)
        summary_compact(&tallied->window.summary);
    *ARRAY_PUSH(&tally.alerts) =
        (struct tallied_alert){(char *)"hot",
                               tallied->key,
                               (char *)"temp 91 > 80",
                               (char *)"{}",
                               {batch->times[0], 0, SEVERITY_WARNING, true}};
    buffer_add_char(&codec.saved, 'T');
    tally_transfer(&tally, &codec);
    char name[32];
    snprintf(name, sizeof name, "tally-%zu-%d", rows, is_compact);
    REQUIRE(file_save(name, buffer_slice(&codec.saved), &(struct error){0}));
}

int main(void) {
    static const size_t sizes[] = {1, 20, BLOCK_ROWS + 1, 2 * BLOCK_ROWS + 1};
    struct fixture_feed feed = {{"pumps"}};
    fixture_add_rows(&feed.text, 30, SECOND);
    fixture_feed_read(&feed);
    REQUIRE(feed.reader);
    TABLE_EACH (rows, sizes) {
        save_tally(&feed, *rows, false);
        save_tally(&feed, *rows, true);
    }
    return 0;
}
