#include "closed_loop.h"

#include "feedtop/sim/sim.h"

static void begin(void *context, const struct pipeline *pipeline) {
}

static void take_rows(void *context, const struct batch *batch) {
    struct feed *feed = context;
    const struct schema *schema = pipeline_scope(feed->pipeline).schema;
    uint32_t column = schema_find(
        schema, slice_of(simulation_at(feed->settings->sources.items[0].text)->driven_by));
    const double *values = column == NO_ID ? NULL : batch_values(batch, schema, column).numbers;
    if (values && !isnan(values[batch->rows - 1]))
        simulation_drive(feed->inputs.all.items[0].source, values[batch->rows - 1]);
}

void feed_close_loop(struct feed *feed) {
    const struct simulation *simulation = feed->settings->sources.count == 1
                                              ? simulation_at(feed->settings->sources.items[0].text)
                                              : NULL;
    if (simulation && simulation->hear)
        family_add_outlet(&feed->family, feed->family.members.items,
                          (struct outlet){begin, take_rows, NULL, feed});
}
