/* What a feed has to tell the user: on the screen, or else on standard error. */
#include "feed.h"
#include "feedtop/base/utf8.h"

#include <stdio.h>

void feed_notify(struct feed *feed, const char *message) {
    feed->notice.size = 0;
    secrets_add_hidden(&feed->plan->settings->secrets, &feed->notice, slice_of(message));
    if (!feed->plan->output)
        return;
    buffer_add_string(&feed->remarks.pending, "feedtop: ");
    utf8_add_visible(&feed->remarks.pending, buffer_slice(&feed->notice));
    buffer_add_char(&feed->remarks.pending, '\n');
}

void feed_warn_of_memory(struct feed *feed, const char *message) {
    if (!feed->has_warned_of_memory)
        feed_notify(feed, message);
    feed->has_warned_of_memory = true;
}

void feed_tell_of_savings(struct feed *feed, struct pipeline_totals totals) {
    static const char *const messages[] = {
        "",
        "at the --memory limit: old history is thinned",
        "at the --memory limit: old history is thinned, and the unusual watch is off",
        "at the --memory limit: old history is thinned, and the longest idle devices are retired",
        "at the --memory limit: history is thinned, unusual is off, and idle devices are retired",
    };
    int savings = totals.has_thinned ? 1 + totals.has_shed + 2 * (totals.retired > 0) : 0;
    if (savings > feed->savings_told) {
        feed->savings_told = savings;
        feed_notify(feed, messages[savings]);
    }
}

void feed_check_zone(struct feed *feed, timestamp time, timestamp arrival) {
    timestamp offset;
    if (!zone_hint_observe(&feed->zone_hint, zone_to_local(feed->reader->zone, time), time, arrival,
                           &offset))
        return;
    char message[256];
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

enum audience feed_audience(const struct feed *feed, bool is_live) {
    struct delivery delivery = feed->plan->delivery;
    bool is_recorded = feed_is_replay(feed) || (!is_live && feed->has_replaced_source);
    bool has_caught_up =
        delivery.reach == DELIVER_ONCE_CAUGHT_UP && feed->phase == PHASE_LIVE && feed->follows;
    if (delivery.reach == DELIVER_NOTHING ||
        !(is_live || feed_is_replay(feed) || has_caught_up || delivery.reach == DELIVER_EVERYTHING))
        return AUDIENCE_NOBODY;
    return is_recorded && !delivery.serves_all ? AUDIENCE_LOCAL : AUDIENCE_EVERYONE;
}

void feed_choose_audience(struct feed *feed, bool is_live) {
    enum audience audience = feed_audience(feed, is_live);
    family_set_audience(&feed->family, audience, feed->phase == PHASE_LIVE);
    if (audience != AUDIENCE_LOCAL || feed->has_warned_of_sinks ||
        !family_leaves_out(&feed->family, audience))
        return;
    feed->has_warned_of_sinks = true;
    feed_notify(feed, "this is recorded data, so only file and SQLite sinks are served; --deliver "
                      "serves them all");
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
