#include "feedtop/engine/collector.h"

#include "bulletin.h"
#include "feedtop/base/process.h"
#include "feedtop/base/thread.h"
#include "feedtop/source/source.h"
#include "merged_feed.h"

#include <poll.h>
#include <pthread.h>

#define WRITING_INTERVAL SECOND
/* The first screen comes once the topic has paused this long, or has been read for the longer time.
 */
#define FIRST_PAUSE (300 * MILLISECOND)
#define FIRST_PATIENCE (5 * SECOND)
#define EMPTY_PATIENCE (15 * SECOND)

struct collector {
    struct collector_plan plan;
    struct source source;
    struct store *store;
    ARRAY(struct merged_feed *) feeds;
    struct buffer bytes;
    uint64_t held; /* about the size of the windows in memory */
    timestamp heard_at, written_at;
    bool has_ended, has_thread;
    pthread_t thread;
    atomic_bool is_stopping;
    struct error fault;
};

struct collector *collector_new(struct collector_plan plan, struct error *error) {
    struct collector *collector = NEW(struct collector);
    struct word address = plan.topic->sources.items[0];
    collector->plan = plan;
    if ((!plan.store || (collector->store = store_open(plan.store, STORE_FOR_WRITING, error))) &&
        source_open(&collector->source, source_kind_of(address.text, plan.topic), address,
                    (struct source_plan){plan.topic, plan.follows, .leaves_no_trace = true,
                                         .takes_tallies = true},
                    error))
        return collector;
    collector_free(collector);
    return NULL;
}

static struct merged_feed *feed_of(struct collector *collector, const char *name) {
    ARRAY_EACH (feed, &collector->feeds)
        if (strcmp((*feed)->name, name) == 0)
            return *feed;
    struct merged_feed *feed = *ARRAY_PUSH(&collector->feeds) = NEW(struct merged_feed);
    feed->name = slice_copy(&feed->arena, slice_of(name)).data;
    feed->store = collector->store;
    feed->printer = (struct printer){collector->plan.output, feed->name, &feed->schema};
    return feed;
}

static bool take_tally(struct collector *collector, struct tally_label label, struct slice bytes,
                       struct error *error) {
    struct feed_tally tally = {0};
    struct codec codec = {.mode = CODEC_LOAD, .unread = bytes};
    tally_transfer(&tally, &codec);
    bool is_taken = codec.truncated || codec.unread.size > 0 || !tally.feed
                        ? error_set(error, "%s has a summary that this release cannot read",
                                    collector->source.name)
                        : merged_feed_take(feed_of(collector, tally.feed), &tally, label.owner,
                                           label.former, error);
    tally_free(&tally);
    collector->held += bytes.size;
    return is_taken && (collector->store || collector->held < collector->plan.memory ||
                        error_set(error, "the windows need more than --memory"));
}

static bool write_out(struct collector *collector, struct error *error) {
    const struct source *source = &collector->source;
    struct buffer trouble = {0};
    buffer_add(&trouble, collector->fault.status ? slice_of(collector->fault.message)
                                                 : buffer_slice(&source->trouble));
    struct note notes[] = {{NOTE_FACT, "Pipeline"},
                           {NOTE_FACT, "summaries", source->name, "of a group of workers"},
                           {NOTE_NOTICE, .text = buffer_string(&trouble)}};
    bool is_full = collector->held > collector->plan.memory / 4;
    for (size_t i = 0; i < collector->feeds.count; i++) {
        merged_feed_write(collector->feeds.items[i], i,
                          (struct notes){notes, COUNT_OF(notes) - (trouble.size == 0)});
        if (is_full)
            merged_feed_forget_windows(collector->feeds.items[i]);
    }
    buffer_free(&trouble);
    collector->held = is_full ? 0 : collector->held;
    collector->written_at = steady_clock();
    store_tidy(collector->store, (struct store_limits){TIME_NEVER / 2, (uint64_t)1 << 30});
    store_beat(collector->store, true);
    return store_commit(collector->store, error);
}

static bool read_on(struct collector *collector, struct error *error) {
    struct source *source = &collector->source;
    collector->bytes.size = 0;
    enum source_status status = source->kind->read(source, SIZE_MAX, &collector->bytes, error);
    collector->has_ended = status == SOURCE_ENDED;
    if (status == SOURCE_FAILED || source->fault.size > 0)
        return source->fault.size > 0 &&
               error_set(error, "%s %s", source->name, buffer_string(&source->fault));
    if (status == SOURCE_WAITING)
        poll(&(struct pollfd){source->wake_descriptor, POLLIN}, 1, 100);
    for (struct slice rest = buffer_slice(&collector->bytes); rest.size > 0;) {
        struct tally_label label;
        memcpy(&label, rest.data, sizeof label);
        rest = slice_from(rest, sizeof label);
        if (!take_tally(collector, label, slice_first(rest, label.size), error))
            return false;
        rest = slice_from(rest, label.size);
        collector->heard_at = steady_clock();
    }
    return !collector->store || steady_clock() - collector->written_at < WRITING_INTERVAL ||
           write_out(collector, error);
}

/* A fault stays on the screen, with what there was before it. */
static void *follow(void *context) {
    struct collector *collector = context;
    struct error error;
    while (!atomic_load(&collector->is_stopping) && read_on(collector, &error))
        continue;
    if (!atomic_load(&collector->is_stopping)) {
        collector->fault = error;
        while (!atomic_load(&collector->is_stopping) &&
               (steady_clock() - collector->written_at < WRITING_INTERVAL ||
                write_out(collector, &error)))
            poll(NULL, 0, 100);
    }
    return NULL;
}

static bool has_enough_to_show(const struct collector *collector, timestamp start) {
    timestamp now = steady_clock();
    return collector->feeds.count == 0
               ? now - start > EMPTY_PATIENCE
               : now - collector->heard_at > FIRST_PAUSE || now - start > FIRST_PATIENCE;
}

bool collector_run(struct collector *collector, struct error *error) {
    struct source *source = &collector->source;
    for (timestamp start = steady_clock();
         !collector->has_ended &&
         !(collector->plan.follows && has_enough_to_show(collector, start));)
        if (!read_on(collector, error))
            return false;
    if (collector->feeds.count == 0)
        return error_set(error, "%s: %s", source->name,
                         source->trouble.size > 0 ? buffer_string(&source->trouble)
                                                  : "no worker has published to it yet");
    if (collector->store)
        return write_out(collector, error) &&
               (!collector->plan.follows ||
                (collector->has_thread = thread_start(&collector->thread, follow, collector)) ||
                error_set(error, "cannot start a thread"));
    ARRAY_EACH (feed, &collector->feeds)
        merged_feed_print(*feed);
    *error = collector->plan.output->failure;
    return error->status == EXIT_DONE;
}

void collector_free(struct collector *collector) {
    atomic_store(&collector->is_stopping, true);
    if (collector->has_thread)
        pthread_join(collector->thread, NULL);
    source_close(&collector->source);
    store_close(collector->store);
    ARRAY_EACH (feed, &collector->feeds)
        merged_feed_free(*feed);
    ARRAY_FREE(&collector->feeds);
    buffer_free(&collector->bytes);
    free(collector);
}
