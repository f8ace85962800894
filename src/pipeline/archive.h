/* Each device's rows of the last while, in temporary files. */
#pragma once

#include "feedtop/base/file.h"
#include "feedtop/data/batch.h"
#include "feedtop/data/window_spec.h"

/* Two files take turns, and the older is dropped whole. Zeroed but for `reach`, it is empty. */
struct archive {
    timestamp reach;
    struct names keys;
    ARRAY(struct archived_device) devices;
    struct scratch_file files[2];
    uint64_t generation; /* of the newer file */
    timestamp begun;     /* the clock when that was, or 0 */
    size_t waiting_bytes;
    struct error failure;
};

void archive_add(struct archive *archive, const struct schema *schema, struct rows rows);
/* Hands on the device's rows in (from, to], a batch at a time. */
bool archive_read(const struct archive *archive, const struct schema *schema, struct slice key,
                  struct period period, void (*take_rows)(void *context, const struct batch *batch),
                  void *context, struct error *error);
void archive_free(struct archive *archive);
