/* What a feed has to tell the user: on the screen, or else on standard error. */
#include "feed.h"
#include "feedtop/base/utf8.h"

#include <stdio.h>

void feed_notify(struct feed *feed, const char *message) {
    feed->notice.size = 0;
    buffer_add_string(&feed->notice, message);
    if (!feed->plan->output)
        return;
    buffer_add_string(&feed->remarks.pending, "feedtop: ");
    utf8_add_visible(&feed->remarks.pending, slice_of(message));
    buffer_add_char(&feed->remarks.pending, '\n');
}

void feed_check_zone(struct feed *feed, timestamp time, timestamp arrival) {
    timestamp offset;
    if (!zone_hint_observe(&feed->zone_hint, zone_to_local(feed->reader->zone, time), time, arrival,
                           &offset))
        return;
    char message[160];
    timestamp error = feed->zone_hint.quarters * 15 * MINUTE;
    snprintf(message, sizeof message,
             "the rows' times are %s %s; if they are local times, pass --zone %c%s",
             duration_label(llabs(error)).text, error > 0 ? "ahead" : "behind",
             offset < 0 ? '-' : '+', timestamp_label(llabs(offset), "%H:%M").text);
    feed_notify(feed, message);
}

void feed_pass_on_remarks(struct feed *feed) {
    ARRAY_EACH (input, &feed->inputs.all) {
        if (input->source->remark.size == 0)
            continue;
        struct buffer message = {0};
        buffer_printf(&message, "%s: %s", input->source->name,
                      buffer_string(&input->source->remark));
        feed_notify(feed, buffer_string(&message));
        buffer_free(&message);
        input->source->remark.size = 0;
    }
}

/* A screen that has rows to show stays up, and says what went wrong. */
bool feed_check_how_sources_ended(struct feed *feed, struct error *error) {
    ARRAY_EACH (input, &feed->inputs.all) {
        if (input->source->fault.size == 0)
            continue;
        error_set(error, "%s %s", input->source->name, buffer_string(&input->source->fault));
        if (!feed->plan->is_shown || !feed->plan->follows || feed->intake.rows == 0)
            return false;
        feed_notify(feed, error->message);
    }
    return true;
}
