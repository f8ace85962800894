/* Keeps a pipeline's state under --memory. */
#include "feedtop/base/heap.h"
#include "feedtop/pipeline/pipeline_parts.h"

/* Guesses at how fast state can grow. They only set how often it is weighed. */
enum { BYTES_PER_CELL = 48, BYTES_PER_DEVICE = 1024, THINNED_WINDOWS = 4 };
/* A chunk that holds more rows than this has no long ones. */
enum { FEW_ROWS = 256 };

static uint64_t rows_seen(const struct pipeline *pipeline) {
    return pipeline->state.totals.rows + steps_filtered(pipeline->steps) +
           steps_absorbed(pipeline->steps);
}

static uint64_t sheddable_bytes(const struct pipeline *pipeline) {
    return pipeline->alerts ? alerts_sheddable_bytes(pipeline->alerts) : 0;
}

static uint64_t weigh(struct pipeline *pipeline) {
    struct codec scale = {.mode = CODEC_MEASURE};
    pipeline_transfer(pipeline, &scale);
    pipeline->state.weighed_at_rows = rows_seen(pipeline);
    pipeline->state.unweighed_text = 0;
    pipeline->state.weighed_devices = pipeline->state.devices_version;
    pipeline->state.weighed_sheddable = sheddable_bytes(pipeline);
    return pipeline->state.weight = scale.bytes_used;
}

static void retire(struct pipeline *pipeline, uint32_t device) {
    if (pipeline->windows)
        profile_forget(pipeline->windows, device);
    pipeline_pass_on_closed(pipeline);
    window_rows_forget(&pipeline->window_rows, device);
    steps_forget(pipeline->steps, STAGE_DERIVE, device);
    trending_columns_forget(&pipeline->trending, device);
    if (pipeline->panes)
        profile_forget(pipeline->panes, device);
    if (pipeline->alerts)
        alerts_forget(pipeline->alerts, device);
    traits_forget(&pipeline->traits, device);
    book_forget(&pipeline->book, device);
    clocks_forget(pipeline->clocks, device);
    names_remove(&pipeline->devices, device);
    pipeline->state.totals.retired++;
    pipeline->state.devices_version++;
}

static void retire_unfiltered(struct pipeline *pipeline, uint32_t device) {
    steps_forget(pipeline->steps, STAGE_FILTER, device);
    clocks_forget(pipeline->unfiltered.clocks, device);
    names_remove(&pipeline->unfiltered.devices, device);
}

static double share_to_retire(const struct pipeline *pipeline) {
    return 1 - 0.6 * (double)pipeline->plan.memory / (double)pipeline->state.weight;
}

static void retire_longest_idle(struct pipeline *pipeline, const struct names *devices,
                                const struct clocks *clocks,
                                void (*retire_one)(struct pipeline *, uint32_t)) {
    double share = share_to_retire(pipeline);
    struct heap idlest = {0};
    for (uint32_t device = 0; device < devices->by_id.count; device++)
        if (names_get(devices, device).data)
            heap_push(&idlest, clocks_device_now(clocks, device), device);
    /* Rounded up, or a few devices whose functions keep a great deal would never go. */
    for (size_t count = (size_t)ceil(share * (double)idlest.entries.count); count > 0; count--)
        retire_one(pipeline, (uint32_t)heap_pop(&idlest).value);
    ARRAY_FREE(&idlest.entries);
}

static void shed_watches(struct pipeline *pipeline) {
    pipeline->state.totals.has_shed = true;
    pipeline_announce_all(pipeline, alerts_shed(pipeline->alerts, pipeline->state.now));
}

void pipeline_note_texts(struct pipeline *pipeline, const struct batch *batch) {
    const struct schema *schema = steps_schema(pipeline->steps, STAGE_SHAPE);
    for (uint32_t column = 0; batch->rows <= FEW_ROWS && column < schema->columns.count; column++) {
        const struct text *texts = batch_values(batch, schema, column).texts;
        for (size_t row = 0; texts && row < batch->rows; row++)
            pipeline->state.unweighed_text += texts[row].slice.size;
    }
}

void pipeline_limit_memory(struct pipeline *pipeline) {
    uint64_t limit = pipeline->plan.memory;
    uint64_t cells = (rows_seen(pipeline) - pipeline->state.weighed_at_rows) *
                     (pipeline->schema->columns.count + 1);
    uint64_t growth =
        cells * BYTES_PER_CELL + pipeline->state.unweighed_text +
        (pipeline->state.devices_version - pipeline->state.weighed_devices) * BYTES_PER_DEVICE +
        MAX(sheddable_bytes(pipeline), pipeline->state.weighed_sheddable) -
        pipeline->state.weighed_sheddable;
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
    if (sheddable_bytes(pipeline) > 0) {
        shed_watches(pipeline);
        if (weigh(pipeline) < limit / 8 * 7)
            return;
    }
    retire_longest_idle(pipeline, &pipeline->devices, pipeline->clocks, retire);
    retire_longest_idle(pipeline, &pipeline->unfiltered.devices, pipeline->unfiltered.clocks,
                        retire_unfiltered);
    steps_shed(pipeline->steps, share_to_retire(pipeline));
    weigh(pipeline);
}
