/* Deep profiles of feeds, as HTML or JSON: whole, for each device and window, or two side by side.
 */
#pragma once

#include "feedtop/data/observer.h"

extern const struct report_writer report_html, report_json;

struct report_plan {
    const struct report_writer *writer;
    bool is_for_each;
    struct words compared; /* two devices or periods, or none */
    const char *title;     /* says which rows these are, or NULL */
};

struct report *report_new(struct report_plan plan);
/* What the engine is to tell of its feeds' rows. */
struct observer report_observer(struct report *report);
/* Once the rows have ended, and while their schemas last. `path` is a folder for each, or NULL for
 * standard output. */
bool report_write(struct report *report, const char *path, struct error *error);
/* Its one feed's findings in a few sentences, with the alert's columns first. */
void report_summarise(struct report *report, const struct alert_event *event, struct buffer *out);
void report_free(struct report *report);
