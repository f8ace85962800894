/*
 * What is read back: by its first byte, a worker's tally (T), the lines that head tallies (L), or
 * changes to a store's cells. The checkpoints in a store have checksums, so their bytes are left
 * out.
 */
#include "../../src/engine/merged_feed.h"
#include "../../src/source/ledger.h"
#include "damaged_store.h"
#include "fixture.h"

#include <inttypes.h>

/* Two workers send it, so that it is also merged. */
static void try_tally(struct slice bytes) {
    struct output output = fixture_output(bytes.size % 2 ? &output_json : &output_csv);
    struct merged_feed *feed = NEW(struct merged_feed);
    feed->name = "pumps";
    feed->printer = (struct printer){&output, feed->name, &feed->schema};
    bool is_taken = true;
    for (uint64_t owner = 1; owner <= 2 && is_taken; owner++) {
        struct feed_tally tally = {0};
        struct codec codec = {.mode = CODEC_LOAD, .unread = bytes};
        tally_transfer(&tally, &codec);
        is_taken = !codec.truncated &&
                   merged_feed_take(feed, &tally, owner, owner - 1, &(struct error){0});
        tally_free(&tally);
    }
    if (is_taken)
        merged_feed_print(feed);
    merged_feed_free(feed);
}

static void count_tally(void *taken, uint64_t owner, uint64_t former, struct slice tally) {
    *(size_t *)taken += tally.size;
}

/* Each line heads a piece of one byte, with # for its checksum. None may be taken twice. */
static void try_ledger(struct slice lines) {
    size_t sent = 0, taken = 0;
    struct ledger ledger = {count_tally, &taken};
    struct buffer message = {0};
    for (; lines.size > 0; sent++) {
        struct slice line = slice_cut(&lines, '\n'), before = slice_cut(&line, '#');
        message.size = 0;
        buffer_printf(&message, "%.*s%" PRIu64 "%.*s\nx", SLICE_ARGS(before),
                      text_of(slice_of("x")).hash, SLICE_ARGS(line));
        ledger_enter(&ledger, slice_of("pumps"), buffer_slice(&message));
    }
    ledger_finish(&ledger);
    REQUIRE(taken <= sent);
    ledger_free(&ledger);
    buffer_free(&message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice input = {(const char *)data, size};
    if (slice_take(&input, "T"))
        try_tally(input);
    else if (slice_take(&input, "L"))
        try_ledger(input);
    else
        try_damaged_store(input);
    return 0;
}
