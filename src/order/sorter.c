/* Runs are sorted by radix and spilled, and then merged through a heap. */
#include "feedtop/order/sorter.h"

#include "feedtop/base/file.h"
#include "feedtop/base/heap.h"
#include "feedtop/order/packed.h"

enum {
    RADIX_BITS = 11,
    ROWS_AHEAD = 16,
    WRITE_SIZE = 256 * 1024,
    MERGE_MEMORY = 4 * 1024 * 1024,
    BATCH_CELLS = 16 * 1024
};

struct run {
    uint64_t start, end, next; /* in the file; `next` is the first byte not yet in `window` */
    struct buffer window;
    size_t at;
};

struct sorter {
    size_t run_size;
    struct buffer unsorted, staged;
    ARRAY(struct heap_entry) index; /* a time, and where its row is in `unsorted` */
    struct scratch_file file;
    ARRAY(struct run) runs;
    struct heap heads; /* each run's next time */
    uint64_t rows, rows_given;
    struct {
        struct batch batch;
        struct error error;
        bool is_read, has_failed;
    } ahead;
};

struct sorter *sorter_new(size_t run_size) {
    struct sorter *sorter = NEW(struct sorter);
    sorter->run_size = run_size;
    return sorter;
}

static void sort_index(struct sorter *sorter) {
    size_t count = sorter->index.count;
    struct heap_entry *from = sorter->index.items,
                      *to = memory_resize(NULL, sorter->index.capacity, sizeof *to);
    timestamp earliest = TIME_NEVER;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        earliest = MIN(earliest, from[i].time);
    for (size_t i = 0; i < count; i++)
        varying |= (uint64_t)(from[i].time - earliest);
    for (int shift = varying ? __builtin_ctzll(varying) : 64; shift < 64 && varying >> shift;
         shift += RADIX_BITS) {
        size_t starts[(1 << RADIX_BITS) + 1] = {0}, mask = (1 << RADIX_BITS) - 1;
        for (size_t i = 0; i < count; i++)
            starts[((uint64_t)(from[i].time - earliest) >> shift & mask) + 1]++;
        for (size_t digit = 0; digit < mask; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            to[starts[(uint64_t)(from[i].time - earliest) >> shift & mask]++] = from[i];
        struct heap_entry *sorted = to;
        to = from;
        from = sorted;
    }
    sorter->index.items = from;
    free(to);
}

static bool write_staged(struct sorter *sorter, struct error *error) {
    bool is_written = scratch_append(&sorter->file, buffer_slice(&sorter->staged), error);
    sorter->staged.size = 0;
    return is_written;
}

/* A run that is the only one stays in memory, so a small file needs no disk. */
static bool finish_run(struct sorter *sorter, bool is_only, struct error *error) {
    struct run run = {.start = sorter->file.size};
    sort_index(sorter);
    ARRAY_EACH (entry, &sorter->index) {
        const char *row = sorter->unsorted.data + entry->value;
        if (entry + ROWS_AHEAD < sorter->index.items + sorter->index.count)
            memory_prefetch(sorter->unsorted.data + entry[ROWS_AHEAD].value, 128);
        buffer_add_bytes(is_only ? &run.window : &sorter->staged, row, packed_head_at(row).size);
        if (sorter->staged.size >= WRITE_SIZE && !write_staged(sorter, error))
            return false;
    }
    sorter->index.count = sorter->unsorted.size = 0;
    bool is_written = is_only || write_staged(sorter, error);
    run.end = sorter->file.size;
    *ARRAY_PUSH(&sorter->runs) = run;
    return is_written;
}

bool sorter_add(struct sorter *sorter, const struct batch *batch, const struct schema *schema,
                struct error *error) {
    if (sorter->unsorted.size >= sorter->run_size && !finish_run(sorter, false, error))
        return false;
    size_t first = sorter->index.count;
    ARRAY_RESIZE(&sorter->index, first + batch->rows);
    for (size_t row = 0; row < batch->rows; row++) {
        sorter->index.items[first + row] =
            (struct heap_entry){batch->times[row], sorter->unsorted.size};
        row_pack(batch, schema, row, &sorter->unsorted);
    }
    sorter->rows += batch->rows;
    return true;
}

static bool holds_a_row(const struct run *run) {
    size_t held = run->window.size - run->at;
    return held >= sizeof(struct packed_head) &&
           held >= packed_head_at(run->window.data + run->at).size;
}

static bool refill(struct sorter *sorter, struct run *run, struct error *error) {
    while (!holds_a_row(run) && run->next < run->end) {
        size_t size =
            (size_t)MIN(run->end - run->next, MAX(MERGE_MEMORY / sorter->runs.count, 4096));
        buffer_drop_front(&run->window, run->at);
        run->at = 0;
        if (!scratch_read(&sorter->file, run->next, size, &run->window, error))
            return false;
        run->next += size;
    }
    return true;
}

bool sorter_rewind(struct sorter *sorter, struct error *error) {
    if (sorter->index.count > 0 && !finish_run(sorter, sorter->runs.count == 0, error))
        return false;
    buffer_free(&sorter->unsorted);
    ARRAY_FREE(&sorter->index);
    sorter->heads.entries.count = sorter->rows_given = 0;
    sorter->ahead.is_read = false;
    ARRAY_EACH (run, &sorter->runs) {
        run->at = 0;
        run->next = run->start;
        if (run->end > run->start)
            run->window.size = 0;
        if (!refill(sorter, run, error))
            return false;
        heap_push(&sorter->heads, packed_head_at(run->window.data).time,
                  (uint64_t)(run - sorter->runs.items));
    }
    return true;
}

static bool merge_batch(struct sorter *sorter, const struct schema *schema, struct batch *batch,
                        struct error *error) {
    size_t room = BATCH_CELLS / (schema->columns.count + 1) + 1, bytes = 0;
    batch_clear(batch);
    batch_reserve(batch, schema, room);
    while (batch->rows < room && bytes < RECORD_LIMIT && sorter->heads.entries.count > 0) {
        uint64_t index = sorter->heads.entries.items[0].value;
        struct run *run = &sorter->runs.items[index];
        size_t size = packed_head_at(run->window.data + run->at).size;
        row_unpack(run->window.data + run->at, schema, batch);
        run->at += size;
        memory_prefetch(run->window.data + run->at + 64,
                        128); /* by the time its turn comes again */
        bytes += size;
        if (!refill(sorter, run, error))
            return false;
        if (holds_a_row(run))
            heap_replace_first(
                &sorter->heads,
                (struct heap_entry){packed_head_at(run->window.data + run->at).time, index});
        else
            heap_pop(&sorter->heads);
    }
    batch_make_keys(batch, schema, 0);
    return true;
}

void sorter_read_ahead(struct sorter *sorter, const struct schema *schema) {
    if (!sorter->ahead.is_read)
        sorter->ahead.has_failed =
            !merge_batch(sorter, schema, &sorter->ahead.batch, &sorter->ahead.error);
    sorter->ahead.is_read = true;
}

bool sorter_next(struct sorter *sorter, const struct schema *schema, struct batch *batch,
                 struct error *error) {
    sorter_read_ahead(sorter, schema);
    struct batch spent = *batch;
    *batch = sorter->ahead.batch;
    sorter->ahead.batch = spent;
    sorter->ahead.is_read = false;
    sorter->rows_given += batch->rows;
    if (sorter->ahead.has_failed)
        *error = sorter->ahead.error;
    return !sorter->ahead.has_failed;
}

double sorter_progress(const struct sorter *sorter) {
    return sorter->rows ? (double)sorter->rows_given / (double)sorter->rows : 0;
}

void sorter_free(struct sorter *sorter) {
    if (!sorter)
        return;
    ARRAY_EACH (run, &sorter->runs)
        buffer_free(&run->window);
    ARRAY_FREE(&sorter->runs);
    batch_free(&sorter->ahead.batch);
    ARRAY_FREE(&sorter->index);
    ARRAY_FREE(&sorter->heads.entries);
    buffer_free(&sorter->unsorted);
    buffer_free(&sorter->staged);
    scratch_close(&sorter->file);
    free(sorter);
}
