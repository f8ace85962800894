/* Keeps a pipeline's state under --memory. */
#include "feedtop/base/heap.h"
#include "pipeline_parts.h"

/* Guesses at how fast state can grow. They only set how often it is weighed. */
enum { BYTES_PER_CELL = 48, BYTES_PER_DEVICE = 1024, THINNED_WINDOWS = 4 };

static uint64_t weigh(struct pipeline *pipeline) {
    struct codec scale = {.mode = CODEC_MEASURE};
    pipeline_transfer(pipeline, &scale);
    pipeline->state.weighed_at_rows = pipeline->state.totals.rows;
    pipeline->state.weighed_devices = pipeline->state.devices_version;
    return pipeline->state.weight = scale.bytes_used;
}

static void retire(struct pipeline *pipeline, uint32_t device) {
    if (pipeline->windows)
        profile_forget(pipeline->windows, device);
    closed_windows_print(&pipeline->closed);
    if (pipeline->panes)
        profile_forget(pipeline->panes, device);
    if (pipeline->alerts)
        alerts_forget(pipeline->alerts, device);
    book_forget(&pipeline->book, device);
    clocks_forget(pipeline->clocks, device);
    names_remove(&pipeline->devices, device);
    pipeline->state.totals.retired++;
    pipeline->state.devices_version++;
}

static void retire_longest_idle(struct pipeline *pipeline, double share) {
    struct heap idlest = {0};
    for (uint32_t device = 0; device < pipeline->devices.by_id.count; device++)
        if (names_get(&pipeline->devices, device).data)
            heap_push(&idlest, clocks_device_now(pipeline->clocks, device), device);
    for (size_t count = (size_t)(share * (double)idlest.entries.count); count > 0; count--)
        retire(pipeline, (uint32_t)heap_pop(&idlest).value);
    ARRAY_FREE(&idlest.entries);
}

void pipeline_limit_memory(struct pipeline *pipeline) {
    uint64_t limit = pipeline->plan.memory;
    uint64_t cells = (pipeline->state.totals.rows - pipeline->state.weighed_at_rows) *
                     (pipeline->plan.schema->columns.count + 1);
    uint64_t growth =
        cells * BYTES_PER_CELL +
        (pipeline->state.devices_version - pipeline->state.weighed_devices) * BYTES_PER_DEVICE;
    if (growth < limit / 8 || pipeline->state.weight + growth < limit ||
        weigh(pipeline) < limit / 8 * 7)
        return;
    if (!pipeline->state.totals.has_thinned) {
        pipeline->state.totals.has_thinned = true;
        if (pipeline->windows)
            profile_keep_at_most(pipeline->windows, THINNED_WINDOWS);
        if (pipeline->panes)
            profile_keep_at_most(pipeline->panes, 2 * pipeline->panes_per_window + THINNED_WINDOWS);
        if (weigh(pipeline) < limit / 8 * 7)
            return;
    }
    retire_longest_idle(pipeline, 1 - 0.6 * (double)limit / (double)pipeline->state.weight);
    weigh(pipeline);
}
