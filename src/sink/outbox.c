/* Tells an outbox what the sinks have still to deliver, so that a crash can repeat a message but
 * not lose it. */
#include "sink.h"

#include <stdio.h>

/* A sink with `latest` never sends a stale value, so it keeps none. */
void post_keep_parcels(struct post *post) {
    ARRAY_EACH (sink, &post->sinks)
        (*sink)->outbox.is_kept = !(*sink)->settings.latest;
}

void sink_note_queued(struct sink *sink, struct slice parcel) {
    struct error error;
    sink->outbox.queued++;
    if (!backlog_add(&sink->outbox.unsaved, parcel, UINT64_MAX, &error))
        backlog_free(
            &sink->outbox
                 .unsaved); /* so that serials stay true; the disk is full, and the store says so */
}

static struct label format_of(const struct sink *sink) {
    struct label format;
    snprintf(format.text, sizeof format.text, "%s " PARCEL_FORMAT, sink->settings.kind->name);
    return format;
}

static void update(struct sink *sink, struct outbox outbox) {
    pthread_mutex_lock(&sink->lock);
    uint64_t done_before = sink->done_before;
    pthread_mutex_unlock(&sink->lock);
    struct label format = format_of(sink);
    uint64_t serial = sink->outbox.queued - sink->outbox.unsaved.count;
    for (struct slice bytes; (bytes = backlog_take(&sink->outbox.unsaved)).size > 0; serial++)
        if (serial >= done_before)
            outbox.add(outbox.context, sink->settings.name, format.text, serial, bytes);
    if (done_before > sink->outbox.dropped_before)
        outbox.drop_before(outbox.context, sink->settings.name, done_before);
    sink->outbox.dropped_before = done_before;
}

void post_update_outbox(struct post *post, struct outbox outbox) {
    ARRAY_EACH (sink, &post->sinks)
        update(*sink, outbox);
}

bool post_restore(struct post *post, const char *name, const char *format, struct slice bytes) {
    struct sink *sink = post_sink_named(post, (struct word){.text = name}, &(struct error){0});
    if (!sink || strcmp(format, format_of(sink).text) != 0)
        return false;
    sink_enqueue(sink, bytes, UINT64_MAX);
    return true;
}
