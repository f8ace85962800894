#include "archive.h"

#include "feedtop/order/packed.h"

enum {
    EXTENT_SIZE = 32 * 1024,
    MOST_WAITING_BYTES = 16 * 1024 * 1024,
    LARGEST_FILE = 1024 * 1024 * 1024
};

struct extent {
    uint64_t generation, offset;
    size_t size;
    timestamp latest;
};

struct archived_device {
    ARRAY(struct extent) extents;
    struct buffer waiting;
    timestamp latest; /* of the rows that are waiting */
};

static void write_out(struct archive *archive, struct archived_device *device) {
    struct scratch_file *file = &archive->files[archive->generation % 2];
    struct extent extent = {archive->generation, file->size, device->waiting.size, device->latest};
    if (extent.size > 0 && scratch_append(file, buffer_slice(&device->waiting), &archive->failure))
        *ARRAY_PUSH(&device->extents) = extent;
    archive->waiting_bytes -= extent.size;
    buffer_free(&device->waiting);
}

static void begin_generation(struct archive *archive, timestamp now) {
    ARRAY_EACH (device, &archive->devices) {
        size_t gone = 0;
        write_out(archive, device);
        while (gone < device->extents.count &&
               device->extents.items[gone].generation < archive->generation)
            gone++;
        ARRAY_REMOVE(&device->extents, 0, gone);
        if (gone > 0 && device->extents.count == 0)
            names_remove(&archive->keys, (uint32_t)(device - archive->devices.items));
    }
    scratch_close(&archive->files[++archive->generation % 2]);
    archive->begun = now;
}

void archive_add(struct archive *archive, const struct schema *schema, struct rows rows) {
    const struct batch *batch = rows.batch;
    for (size_t row = rows.first; row < rows.end; row++) {
        timestamp now = batch->standings[row].feed_clock;
        archive->begun = archive->begun ? archive->begun : MAX(now, 0);
        if (now - archive->begun > archive->reach + archive->reach / 2 ||
            archive->files[archive->generation % 2].size > LARGEST_FILE)
            begin_generation(archive, now);
        uint32_t id = names_add(
            &archive->keys, text_of(schema->key.count > 0 ? batch->keys[row].slice : slice_of("")));
        if (id >= archive->devices.count)
            ARRAY_RESIZE(&archive->devices, (size_t)id + 1);
        struct archived_device *device = &archive->devices.items[id];
        size_t before = device->waiting.size;
        device->latest = before > 0 ? MAX(device->latest, batch->times[row]) : batch->times[row];
        row_pack(batch, schema, row, &device->waiting);
        archive->waiting_bytes += device->waiting.size - before;
        if (device->waiting.size >= EXTENT_SIZE)
            write_out(archive, device);
        for (size_t i = 0, count = archive->waiting_bytes > MOST_WAITING_BYTES
                                       ? archive->devices.count
                                       : 0;
             i < count; i++)
            write_out(archive, &archive->devices.items[i]);
    }
}

static void unpack(struct slice bytes, const struct schema *schema, struct period period,
                   struct batch *batch) {
    batch_clear(batch);
    for (; bytes.size > 0; bytes = slice_from(bytes, packed_head_at(bytes.data).size)) {
        timestamp time = packed_head_at(bytes.data).time;
        batch_reserve(batch, schema, 1);
        if (time > period.start && time <= period.end)
            row_unpack(bytes.data, schema, batch);
    }
    batch_make_keys(batch, schema, 0);
}

bool archive_read(const struct archive *archive, const struct schema *schema, struct slice key,
                  struct period period, void (*take_rows)(void *context, const struct batch *batch),
                  void *context, struct error *error) {
    uint32_t id = names_find(&archive->keys, text_of(key));
    const struct archived_device *device = id == NO_ID ? NULL : &archive->devices.items[id];
    struct buffer bytes = {0};
    struct batch batch = {0};
    *error = archive->failure;
    for (size_t i = 0; device && i <= device->extents.count && error->status == EXIT_DONE; i++) {
        const struct extent *extent = i < device->extents.count ? &device->extents.items[i] : NULL;
        bytes.size = 0;
        if (extent && extent->latest > period.start)
            scratch_read(&archive->files[extent->generation % 2], extent->offset, extent->size,
                         &bytes, error);
        unpack(buffer_slice(extent ? &bytes : &device->waiting), schema, period, &batch);
        if (batch.rows > 0)
            take_rows(context, &batch);
    }
    buffer_free(&bytes);
    batch_free(&batch);
    return error->status == EXIT_DONE;
}

void archive_free(struct archive *archive) {
    ARRAY_EACH (device, &archive->devices) {
        ARRAY_FREE(&device->extents);
        buffer_free(&device->waiting);
    }
    ARRAY_FREE(&archive->devices);
    names_free(&archive->keys);
    TABLE_EACH (file, archive->files)
        scratch_close(file);
}
