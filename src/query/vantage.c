/* Chooses between the feed's panes and a device's close-up, which is finer but has less. */
#include "feedtop/data/lineage.h"
#include "state.h"

bool is_in_detail(const struct answer *answer, uint32_t device, uint32_t column,
                  struct period period) {
    const struct detail *detail = answer->asking.detail;
    const struct subject *subject = answer->present;
    if (!detail || !detail->panes || period.start < detail->period.start ||
        MIN(period.end, subject->now) > detail->period.end ||
        !slice_equal(detail->key, names_get(subject->devices, device)))
        return false;
    if (column == ROW_RATE)
        return true;
    const struct column *own = &subject->schema->columns.items[column];
    return schema_find(detail->schema, slice_of(own->name)) == column &&
           detail->schema->columns.items[column].type == own->type &&
           !feed_makes_column(subject->settings, own->name);
}

struct vantage vantage_on(const struct answer *answer, const struct subject *subject,
                          uint32_t device, uint32_t column, struct period period) {
    struct vantage vantage = {*subject, device};
    if (is_in_detail(answer, device, column, period)) {
        vantage.subject.panes = answer->asking.detail->panes;
        vantage.subject.schema = answer->asking.detail->schema;
        vantage.device = 0;
    }
    return vantage;
}
