/* A sink's thread: it sends in order, and tries again with back-off. It holds the lock but to send.
 */
#include "feedtop/base/thread.h"
#include "hand.h"

#include <stdio.h>
#include <time.h>

#define FIRST_BACK_OFF (250 * MILLISECOND)
#define LONGEST_BACK_OFF (30 * SECOND)
/* At the end of the input, someone is waiting. */
#define LONGEST_LAST_BACK_OFF (2 * SECOND)
#define REFRESH_INTERVAL MINUTE

static void wait_until(struct sink *sink, timestamp steady_time) {
    timestamp wall = wall_clock() + CLAMP(steady_time - steady_clock(), 0, REFRESH_INTERVAL);
    pthread_cond_timedwait(&sink->has_changed, &sink->lock,
                           &(struct timespec){wall / SECOND, wall % SECOND * 1000});
}

static void set_trouble(struct sink *sink, bool is_failing, const char *cause) {
    struct sink_status *status = &sink->status;
    struct buffer hidden = {0};
    secrets_add_hidden(sink->secrets, &hidden, slice_of(cause));
    bool is_news = is_failing != status->is_failing || (*cause && !*status->trouble);
    if (*cause || status->lost == 0)
        snprintf(status->trouble, sizeof status->trouble, "%s", buffer_string(&hidden));
    status->is_failing = is_failing;
    status->changes += is_news;
    if (is_news && sink->bell)
        doorbell_ring(sink->bell);
    buffer_free(&hidden);
}

static void take_from_queue(struct sink *sink, struct hand *hand) {
    for (struct slice bytes;
         !hand_is_full(hand, &sink->settings) && (bytes = backlog_take(&sink->queue)).size > 0;) {
        struct parcel *parcel = parcel_unpack(bytes);
        parcel->taken_at = steady_clock();
        parcel->serial = sink->taken++;
        sink->status.waiting -= hand_add(hand, &sink->settings, parcel);
    }
}

static void pause_for(struct sink *sink, timestamp least, timestamp back_off) {
    timestamp start = steady_clock(), end;
    while (!atomic_load(&sink->is_cancelled) &&
           steady_clock() <
               (end = start + MAX(least, sink->is_closing ? MIN(back_off, LONGEST_LAST_BACK_OFF)
                                                          : back_off)))
        wait_until(sink, end);
}

static void deliver(struct sink *sink, struct parcel_list bundle) {
    const struct sink_kind *kind = sink->settings.kind;
    timestamp back_off = FIRST_BACK_OFF;
    for (unsigned attempts = 1; !atomic_load(&sink->is_cancelled);
         attempts++, back_off = MIN(2 * back_off, LONGEST_BACK_OFF)) {
        struct error error;
        pthread_mutex_unlock(&sink->lock);
        sink->accepted = 0;
        enum net_outcome outcome = kind->send(sink, bundle, &error);
        pthread_mutex_lock(&sink->lock);
        if (outcome == NET_TOO_LARGE && bundle.count > 1) {
            size_t half = bundle.count / 2;
            deliver(sink, (struct parcel_list){bundle.items, half});
            deliver(sink, (struct parcel_list){bundle.items + half, bundle.count - half});
            return;
        }
        if (outcome == NET_FAILED && atomic_load(&sink->is_cancelled))
            return;
        /* By the time that it could be tried again, the latest value would be stale. */
        bool is_over =
            outcome != NET_FAILED || sink->settings.latest > 0 || attempts == kind->most_attempts;
        if (is_over) {
            sink->status.waiting -= bundle.count;
            size_t delivered = outcome == NET_DONE     ? bundle.count
                               : outcome == NET_FAILED ? 0
                                                       : sink->accepted;
            sink->status.delivered += delivered;
            sink->status.lost += bundle.count - delivered;
        }
        if (outcome != NET_FAILED)
            sink->progressed_at = steady_clock();
        set_trouble(sink, outcome == NET_FAILED, outcome == NET_DONE ? "" : error.message);
        if (is_over)
            return;
        pause_for(sink, MAX(kind->least_interval, sink->client.retry_after), back_off);
    }
}

static void *work(void *context) {
    struct sink *sink = context;
    const struct sink_kind *kind = sink->settings.kind;
    struct hand hand = {0};
    struct parcel_list bundle = {0};
    timestamp refresh_at = kind->refresh ? steady_clock() + REFRESH_INTERVAL : TIME_NEVER,
              ready_at = 0;
    pthread_mutex_lock(&sink->lock);
    while (!atomic_load(&sink->is_cancelled)) {
        if (kind->refresh && steady_clock() >= refresh_at) {
            pthread_mutex_unlock(&sink->lock);
            kind->refresh(sink);
            pthread_mutex_lock(&sink->lock);
            refresh_at = steady_clock() + REFRESH_INTERVAL;
        }
        take_from_queue(sink, &hand);
        timestamp due =
            hand_choose(&hand, &sink->settings, steady_clock(), sink->is_closing, &bundle);
        if (bundle.count == 0 && sink->is_closing)
            break;
        if (bundle.count == 0) {
            wait_until(sink, MIN(due, refresh_at));
            continue;
        }
        pause_for(sink, ready_at - steady_clock(), 0);
        deliver(sink, bundle);
        ready_at = steady_clock() + kind->least_interval;
        if (!atomic_load(&sink->is_cancelled) && !sink->settings.latest)
            sink->done_before =
                hand.parcels.count > 0 ? hand.parcels.items[0]->serial : sink->taken;
        for (; bundle.count > 0; bundle.count--)
            free(ARRAY_LAST(&bundle));
    }
    sink->has_stopped = true;
    pthread_mutex_unlock(&sink->lock);
    hand_free(&hand);
    ARRAY_FREE(&bundle);
    return NULL;
}

void sink_count_lost(struct sink *sink, uint64_t count, const char *cause) {
    pthread_mutex_lock(&sink->lock);
    sink->status.lost += count;
    set_trouble(sink, sink->status.is_failing, cause);
    pthread_mutex_unlock(&sink->lock);
}

void sink_enqueue(struct sink *sink, struct slice parcel, uint64_t limit) {
    struct error error;
    pthread_mutex_lock(&sink->lock);
    sink->has_thread = sink->has_thread || thread_start(&sink->thread, work, sink);
    bool is_queued = sink->has_thread ? backlog_add(&sink->queue, parcel, limit, &error)
                                      : error_set(&error, "cannot start a thread");
    sink->status.waiting += is_queued;
    if (sink->queue.count == 1)
        pthread_cond_signal(&sink->has_changed);
    pthread_mutex_unlock(&sink->lock);
    if (!is_queued)
        sink_count_lost(sink, 1, error.message);
    else if (sink->outbox.is_kept)
        sink_note_queued(sink, parcel);
}
