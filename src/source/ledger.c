#include "ledger.h"

#include "feedtop/base/text.h"

#include <inttypes.h>

#define MARK "feedtop-tally-1 "
enum { PIECE_SIZE = 512 * 1024, MOST_UNPROVEN = 1000 };

struct ledger_entry {
    uint64_t feed; /* a hash */
    struct tally_head head;
    struct buffer bytes;
    size_t pieces_lacking;
};

struct ledger_partition {
    uint64_t feed, owner;
    int32_t partition;
    int64_t end;
};

size_t tally_piece_count(struct slice tally) {
    return tally.size / PIECE_SIZE + 1;
}

/* A line of text, and then the bytes. */
static void print_message(const struct tally_head *head, size_t index, size_t count,
                          struct slice bytes, struct buffer *out) {
    out->size = 0;
    buffer_printf(out, MARK "%" PRIu64 " %" PRIu64 " %zu %zu %" PRIu64, head->owner, head->serial,
                  index, count, text_of(bytes).hash);
    ARRAY_EACH (range, &head->ranges)
        buffer_printf(out, " %" PRId32 " %" PRId64 " %" PRId64, range->partition, range->first,
                      range->end);
    buffer_add_char(out, '\n');
    buffer_add(out, bytes);
}

void tally_print_piece(const struct tally_head *head, struct slice tally, size_t index,
                       struct buffer *out) {
    print_message(head, index, tally_piece_count(tally),
                  slice_first(slice_from(tally, index * PIECE_SIZE), PIECE_SIZE), out);
}

void tally_print_receipt(const struct tally_head *head, struct buffer *out) {
    print_message(head, 0, 0, slice_of(""), out);
}

static uint64_t take_number(struct slice *line) {
    uint64_t number = 0;
    for (struct slice digits = slice_cut(line, ' '); digits.size > 0;
         digits = slice_from(digits, 1))
        number = 10 * number + (uint64_t)(digits.data[0] - '0');
    return number;
}

static struct ledger_partition *partition_of(struct ledger *ledger, uint64_t feed, int32_t index) {
    ARRAY_EACH (partition, &ledger->partitions)
        if (partition->feed == feed && partition->partition == index)
            return partition;
    *ARRAY_PUSH(&ledger->partitions) = (struct ledger_partition){feed, .partition = index};
    return &ARRAY_LAST(&ledger->partitions);
}

static void discard(struct ledger *ledger, size_t index) {
    ARRAY_FREE(&ledger->unproven.items[index].head.ranges);
    buffer_free(&ledger->unproven.items[index].bytes);
    ARRAY_REMOVE(&ledger->unproven, index, 1);
}

static bool is_counted(struct ledger *ledger, const struct ledger_entry *entry) {
    ARRAY_EACH (range, &entry->head.ranges)
        if (range->first < partition_of(ledger, entry->feed, range->partition)->end)
            return true;
    return false;
}

static void prove(struct ledger *ledger, size_t index) {
    const struct ledger_entry *entry = &ledger->unproven.items[index];
    uint64_t former = 0;
    if (entry->pieces_lacking == 0 && !is_counted(ledger, entry)) {
        ARRAY_EACH (range, &entry->head.ranges) {
            struct ledger_partition *partition =
                partition_of(ledger, entry->feed, range->partition);
            former = partition->owner && partition->owner != entry->head.owner ? partition->owner
                                                                               : former;
            partition->owner = entry->head.owner;
            partition->end = range->end;
        }
        ledger->take(ledger->context, entry->head.owner, former, buffer_slice(&entry->bytes));
    }
    discard(ledger, index);
}

/* Of rivals, the one that reaches furthest is the one that was committed. */
static void prove_predecessor(struct ledger *ledger, uint64_t feed, struct offset_range next) {
    size_t best = SIZE_MAX;
    int64_t furthest = 0;
    ARRAY_EACH (entry, &ledger->unproven) {
        ARRAY_EACH (range, &entry->head.ranges) {
            if (entry->feed != feed || entry->pieces_lacking > 0 ||
                range->partition != next.partition || range->end > next.first ||
                range->end < furthest || is_counted(ledger, entry))
                continue;
            best = (size_t)(entry - ledger->unproven.items);
            furthest = range->end;
        }
    }
    if (best != SIZE_MAX)
        prove(ledger, best);
}

static size_t find_entry(const struct ledger *ledger, const struct tally_head *head) {
    size_t index = 0;
    while (index < ledger->unproven.count &&
           (ledger->unproven.items[index].head.owner != head->owner ||
            ledger->unproven.items[index].head.serial != head->serial))
        index++;
    return index;
}

static void begin_entry(struct ledger *ledger, struct ledger_entry entry, struct slice ranges) {
    while (ranges.size > 0) {
        struct offset_range *range = ARRAY_PUSH(&entry.head.ranges);
        range->partition = (int32_t)take_number(&ranges);
        range->first = (int64_t)take_number(&ranges);
        range->end = (int64_t)take_number(&ranges);
        prove_predecessor(ledger, entry.feed, *range);
    }
    for (size_t i = ledger->unproven.count; i-- > 0;)
        if (i + MOST_UNPROVEN <= ledger->unproven.count ||
            is_counted(ledger, &ledger->unproven.items[i]))
            discard(ledger, i);
    *ARRAY_PUSH(&ledger->unproven) = entry;
}

/* A piece may come twice, when it was sent again. */
bool ledger_enter(struct ledger *ledger, struct slice feed, struct slice message) {
    struct slice line = slice_cut(&message, '\n');
    struct tally_head head = {0};
    if (!slice_take(&line, MARK))
        return false;
    head.owner = take_number(&line);
    head.serial = take_number(&line);
    size_t piece = take_number(&line), count = take_number(&line),
           index = find_entry(ledger, &head);
    if (take_number(&line) != text_of(message).hash)
        return false;
    if (count == 0 && index < ledger->unproven.count)
        prove(ledger, index);
    if (count > 0 && piece == 0 && index == ledger->unproven.count) {
        begin_entry(ledger,
                    (struct ledger_entry){text_of(feed).hash, head, .pieces_lacking = count}, line);
        index = ledger->unproven.count - 1;
    }
    struct ledger_entry *entry =
        piece < count && index < ledger->unproven.count ? &ledger->unproven.items[index] : NULL;
    if (entry && entry->pieces_lacking == count - piece) {
        buffer_add(&entry->bytes, message);
        entry->pieces_lacking--;
    }
    return true;
}

void ledger_finish(struct ledger *ledger) {
    while (ledger->unproven.count > 0)
        prove(ledger, ledger->unproven.count - 1);
}

void ledger_free(struct ledger *ledger) {
    while (ledger->unproven.count > 0)
        discard(ledger, 0);
    ARRAY_FREE(&ledger->unproven);
    ARRAY_FREE(&ledger->partitions);
}
