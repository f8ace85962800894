#include "partitions.h"

#include "feedtop/format/timekeeper.h"

#include <inttypes.h>

enum { STUDIED_SIZE = 16 * 1024, LAST_STUDY = 65536, MOST_PARTITIONS = 1000 * 1000 };

struct partition *partitions_at(struct partitions *partitions, int32_t index) {
    while (partitions->all.count <= (size_t)index)
        *ARRAY_PUSH(&partitions->all) = (struct partition){.next = -1, .last_time = TIME_NONE};
    return &partitions->all.items[index];
}

/* Forgets what has been merged, once that is half of all. */
static void compact(struct partition *partition) {
    if (partition->first == 0 || 2 * partition->first < partition->held.count)
        return;
    buffer_drop_front(&partition->lines, partition->taken);
    ARRAY_REMOVE(&partition->held, 0, partition->first);
    partition->timed -= MIN(partition->first, partition->timed);
    partition->first = partition->taken = 0;
}

void partitions_hold(struct partitions *partitions, int32_t index, int64_t offset, timestamp time,
                     struct slice lines) {
    struct partition *partition = partitions_at(partitions, index);
    compact(partition);
    buffer_add(&partition->lines, lines);
    *ARRAY_PUSH(&partition->held) = (struct held_message){offset, time, lines.size};
    partitions->messages++;
}

static struct slice held_lines(const struct partition *partition) {
    return slice_from(buffer_slice(&partition->lines), partition->taken);
}

/* Only one partition may have the header, so each is tried. As in a feed, so is each doubling. */
static void study(struct partitions *partitions) {
    if (partitions->timekeeper || partitions->messages < 2 * partitions->studied_at ||
        partitions->studied_at > LAST_STUDY)
        return;
    partitions->studied_at = partitions->messages;
    ARRAY_EACH (partition, &partitions->all) {
        struct slice lines = held_lines(partition), rest = lines;
        while (rest.size > 0 && lines.size - rest.size < STUDIED_SIZE)
            slice_cut(&rest, '\n');
        if (!partitions->timekeeper && lines.size > 0)
            partitions->timekeeper =
                timekeeper_new(partitions->settings, slice_first(lines, lines.size - rest.size));
    }
}

/* A message with no time that can be read goes with the one before it. */
static void read_times(const struct partitions *partitions, struct partition *partition,
                       size_t count) {
    struct slice lines = held_lines(partition);
    size_t end = MIN(partition->first + count, partition->held.count);
    for (size_t i = partition->first; partitions->timekeeper && i < end; i++) {
        struct held_message *message = &partition->held.items[i];
        if (i >= partition->timed) {
            timestamp time =
                timekeeper_read(partitions->timekeeper, slice_first(lines, message->size));
            message->time = partition->last_time = time == TIME_NONE ? partition->last_time : time;
            partition->timed = i + 1;
        }
        lines = slice_from(lines, message->size);
    }
}

/* The next message has a say, so that one row dated far ahead does not hold its partition back. */
static timestamp first_time(const struct partitions *partitions, struct partition *partition) {
    read_times(partitions, partition, 2);
    const struct held_message *first = &partition->held.items[partition->first];
    return partition->first + 1 < partition->held.count ? MIN(first[0].time, first[1].time)
                                                        : first->time;
}

static void take_first(struct partition *partition, struct buffer *out) {
    const struct held_message *message = &partition->held.items[partition->first++];
    buffer_add(out, slice_first(held_lines(partition), message->size));
    partition->taken += message->size;
    partition->next = message->offset + 1;
}

bool partitions_merge(struct partitions *partitions, size_t most, struct buffer *out) {
    struct heap *heap = &partitions->heap;
    size_t holders = 0;
    ARRAY_EACH (partition, &partitions->all) {
        if (partition->is_awaited && partition_held_size(partition) == 0)
            return false;
        holders += partition_held_size(partition) > 0;
    }
    if (holders > 0 && partitions->all.count > 1)
        study(partitions);
    heap->entries.count = 0;
    ARRAY_EACH (partition, &partitions->all)
        if (partition_held_size(partition) > 0)
            heap_push(heap, holders > 1 ? first_time(partitions, partition) : 0,
                      (uint64_t)(partition - partitions->all.items));
    while (heap->entries.count > 0 && out->size < most) {
        uint64_t index = heap->entries.items[0].value;
        struct partition *partition = &partitions->all.items[index];
        take_first(partition, out);
        if (partition_held_size(partition) == 0 && partition->is_awaited)
            break;
        if (partition_held_size(partition) == 0)
            heap_pop(heap);
        else if (heap->entries.count > 1)
            heap_replace_first(heap, (struct heap_entry){first_time(partitions, partition), index});
    }
    return holders > 0;
}

struct latest_times partitions_latest(struct partitions *partitions) {
    struct latest_times latest = {TIME_NONE, 0};
    timestamp tomorrow = wall_clock() + DAY;
    study(partitions);
    ARRAY_EACH (partition, &partitions->all) {
        for (size_t i = 0; i < partition->held.count; i++) {
            const struct held_message *message = &partition->held.items[i];
            timestamp sent = message->time;
            read_times(partitions, partition, i + 1);
            if (message->time == TIME_NONE || message->time >= tomorrow)
                continue;
            latest.newest = MAX(latest.newest, message->time);
            latest.lead = MAX(latest.lead, message->time - sent);
        }
    }
    return latest;
}

void partition_drop_held(struct partition *partition) {
    buffer_free(&partition->lines);
    ARRAY_FREE(&partition->held);
    partition->first = partition->timed = partition->taken = 0;
    partition->last_time = TIME_NONE;
}

void partitions_print_place(const struct partitions *partitions, struct buffer *out) {
    for (size_t i = 0; i < partitions->all.count; i++)
        if (partitions->all.items[i].next >= 0)
            buffer_printf(out, "%s%zu:%" PRId64, out->size > 0 ? " " : "", i,
                          partitions->all.items[i].next);
}

bool place_take(struct slice *place, int32_t *partition, int64_t *offset) {
    struct slice entry = slice_cut(place, ' ');
    double index, next;
    if (!number_parse(slice_cut(&entry, ':'), &index) || !number_parse(entry, &next) || index < 0 ||
        index > MOST_PARTITIONS || next < 0 || next > 0x1p53)
        return false;
    *partition = (int32_t)index;
    *offset = (int64_t)next;
    return true;
}

void partitions_free(struct partitions *partitions) {
    ARRAY_EACH (partition, &partitions->all)
        partition_drop_held(partition);
    ARRAY_FREE(&partitions->all);
    ARRAY_FREE(&partitions->heap.entries);
    timekeeper_free(partitions->timekeeper);
}
