/* One feed's part of a report: which rows go to which deep profile. */
#pragma once

#include "feedtop/base/file.h"
#include "writer.h"

/* A deep profile of only some rows. They wait until there are enough to make a batch. */
struct portion {
    struct deep deep;
    struct batch waiting;
    struct period period; /* of its window, or that it is limited to */
    uint64_t rows, alerts;
};

/* A side of a comparison is a device if one has that name, and otherwise a period. */
struct side {
    struct portion device, period;
    bool is_period;
};

struct study {
    const struct report_plan *plan;
    struct observed_feed feed;
    struct names keys; /* the engine's ids change as devices are retired */
    ARRAY(struct standing) standings;
    struct batch view;

    struct deep whole;
    struct noted_alerts alerts;
    struct side sides[2];

    ARRAY(struct portion *) open; /* by device */
    struct page_links links;
    ARRAY(uint64_t) page_ends; /* in `pages`, where they wait in case the feed starts over */
    struct scratch_file pages;
    struct names files;
    struct error failure;
    struct arena arena;
};

void study_begin(struct study *study, const struct report_plan *plan, struct observed_feed feed);
void study_take_rows(void *context, const struct batch *batch);
void study_take_alert(void *context, struct slice key, const struct alert_event *event);
/* Adds its section to the page or, for each device and window, makes its last pages. */
bool study_finish(struct study *study, struct buffer *page, struct error *error);
void study_end(struct study *study);
