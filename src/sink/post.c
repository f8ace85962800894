#include "feedtop/base/number.h"
#include "sink.h"

#include <poll.h>
#include <sys/stat.h>

/* At the end, a sink that delivers nothing for this long is given up on. */
#define PATIENCE (15 * SECOND)
#define HURRIED_PATIENCE (2 * SECOND)
/* libcurl looks at a cancellation once a second. */
#define TIME_TO_CANCEL (1200 * MILLISECOND)

struct sink *post_sink_named(const struct post *post, struct word name, struct error *error) {
    ARRAY_EACH (sink, &post->sinks)
        if (strcmp((*sink)->settings.name, name.text) == 0)
            return *sink;
    struct hint hint = {.wrong = name.text};
    ARRAY_EACH (sink, &post->sinks)
        hint_offer(&hint, (*sink)->settings.name);
    error_at(error, name.place, "no sink \"%s\" under sinks:", name.text);
    error_add_hint(error, &hint);
    return NULL;
}

static bool check_routes(const struct post *post, struct error *error) {
    ARRAY_EACH (alert, &post->settings->alerts)
        ARRAY_EACH (name, &alert->notify)
            if (!post_sink_named(post, *name, error))
                return false;
    ARRAY_EACH (feed, &post->settings->feeds) {
        ARRAY_EACH (name, &feed->sinks) {
            const struct sink *sink = post_sink_named(post, *name, error);
            if (!sink)
                return false;
            if (sink->settings.kind->takes_only_alerts)
                return error_at(error, name->place,
                                "%s takes alerts, not rows; name it in an alert's notify",
                                sink->settings.kind->name);
        }
    }
    return true;
}

static bool add_sink(struct post *post, struct sink_entry entry, const struct doorbell *bell,
                     struct error *error) {
    struct sink_settings settings;
    if (!sink_settings_read(&settings, entry, &post->arena, error))
        return false;
    struct sink *sink = *ARRAY_PUSH(&post->sinks) = NEW(struct sink);
    *sink = (struct sink){.settings = settings,
                          .secrets = &post->settings->secrets,
                          .bell = bell,
                          .state = memory_zeroed(1, settings.kind->state_size),
                          .client = {&sink->is_cancelled, settings.connection.ca.text},
                          .status = {settings.name, settings.kind->name}};
    pthread_mutex_init(&sink->lock, NULL);
    pthread_cond_init(&sink->has_changed, NULL);
    return true;
}

struct post *post_new(const struct settings *settings, const struct doorbell *bell,
                      struct error *error) {
    struct post *post = NEW(struct post);
    bool is_fine = true;
    post->settings = settings;
    ARRAY_EACH (entry, &settings->sinks)
        is_fine = is_fine && add_sink(post, *entry, bell, error);
    if (is_fine && check_routes(post, error))
        return post;
    post_free(post);
    return NULL;
}

size_t post_sink_count(const struct post *post) {
    return post->sinks.count;
}

struct sink_status post_status(const struct post *post, size_t index) {
    struct sink *sink = post->sinks.items[index];
    pthread_mutex_lock(&sink->lock);
    struct sink_status status = sink->status;
    pthread_mutex_unlock(&sink->lock);
    return status;
}

const char *sink_describe_trouble(struct sink_status status, struct arena *arena) {
    if (status.is_failing && status.waiting > 0)
        return arena_printf(arena, "sink %s is failing, with %s waiting: %s", status.name,
                            count_label(status.waiting).text, status.trouble);
    if (status.lost > 0)
        return arena_printf(arena, "sink %s could not deliver %s: %s", status.name,
                            count_label(status.lost).text, status.trouble);
    return arena_printf(arena, "sink %s is working again", status.name);
}

bool post_is_archive(const struct post *post, size_t index) {
    const struct sink_settings *sink = &post->sinks.items[index]->settings;
    ARRAY_EACH (alert, &post->settings->alerts)
        if (words_find(alert->notify, sink->name))
            return false;
    ARRAY_EACH (feed, &post->settings->feeds)
        if (words_find(feed->sinks, sink->name))
            return sink->kind == &sink_file;
    return false;
}

bool post_test(struct post *post, size_t index, struct error *error) {
    struct sink *sink = post->sinks.items[index];
    struct alert_event event = {.rule = "test",
                                .severity = SEVERITY_INFO,
                                .is_firing = true,
                                .is_single = true,
                                .time = wall_clock(),
                                .message = "a test message from feedtop check --notify"};
    struct packer packer = {.settings = &sink->settings,
                            .feed = "feedtop",
                            .scope.schema = &(struct schema){.time_basis = TIME_FROM_ROWS},
                            .key = slice_of("test"),
                            .event = &event};
    struct parcel *parcel = parcel_unpack(packer_pack(&packer));
    bool is_sent = sink->settings.kind->send(
                       sink, (struct parcel_list){&parcel, !post_is_archive(post, index), 1},
                       error) == NET_DONE;
    free(parcel);
    packer_free(&packer);
    return is_sent;
}

static void tell(struct sink *sink, bool cancels) {
    pthread_mutex_lock(&sink->lock);
    if (!sink->is_closing)
        sink->progressed_at = steady_clock();
    sink->is_closing = true;
    atomic_store(&sink->is_cancelled, cancels);
    pthread_cond_signal(&sink->has_changed);
    pthread_mutex_unlock(&sink->lock);
}

static bool are_nodes_alike(const struct node *a, const struct node *b) {
    if (a->kind != b->kind || (a->key && strcmp(a->key, b->key) != 0) ||
        (a->kind == NODE_SCALAR && strcmp(a->text, b->text) != 0))
        return false;
    for (a = a->first_child, b = b->first_child; a && b && are_nodes_alike(a, b); a = a->next)
        b = b->next;
    return !a && !b;
}

static void set_bell(struct sink *sink, const struct doorbell *bell) {
    pthread_mutex_lock(&sink->lock);
    sink->bell = bell;
    pthread_mutex_unlock(&sink->lock);
}

void post_inherit(struct post *post, struct post *old) {
    for (size_t i = 0; i < old->sinks.count; i++) {
        struct sink_entry former = old->settings->sinks.items[i];
        struct sink **kept = &old->sinks.items[i];
        ARRAY_EACH (entry, &post->settings->sinks) {
            struct sink **fresh = &post->sinks.items[entry - post->settings->sinks.items],
                        *unused = *fresh;
            if (!are_nodes_alike(entry->node, former.node) ||
                strcmp(entry->folder, former.folder) != 0)
                continue;
            set_bell(*fresh = *kept, unused->bell);
            *kept = unused;
        }
        set_bell(*kept, NULL);
        tell(*kept, false);
    }
    post->former = old;
}

/* Returns whether the sink is done with, one way or the other. */
static bool oversee(struct sink *sink, timestamp hurried_at) {
    pthread_mutex_lock(&sink->lock);
    bool has_stopped = sink->has_stopped || !sink->has_thread, is_failing = sink->status.is_failing;
    /* A slow server gets the whole of its request's time. A file may go on while it makes progress.
     */
    timestamp deadline = sink->progressed_at + (is_failing ? PATIENCE : MINUTE);
    if (hurried_at != TIME_NEVER)
        deadline = MAX(hurried_at, sink->settings.kind->is_local ? sink->progressed_at : 0) +
                   HURRIED_PATIENCE;
    pthread_mutex_unlock(&sink->lock);
    if (!has_stopped && steady_clock() >= deadline)
        tell(sink, true);
    return has_stopped || steady_clock() >= deadline + TIME_TO_CANCEL;
}

static void wait_for_sinks(struct post *post, const atomic_bool *is_hurried) {
    timestamp hurried_at = TIME_NEVER;
    ARRAY_EACH (sink, &post->sinks)
        tell(*sink, atomic_load(&(*sink)->is_cancelled));
    for (int pause = 1;; pause = MIN(2 * pause, 50)) {
        if (atomic_load(is_hurried))
            hurried_at = MIN(hurried_at, steady_clock());
        bool is_over = true;
        ARRAY_EACH (sink, &post->sinks)
            is_over &= oversee(*sink, hurried_at);
        if (is_over)
            return;
        poll(NULL, 0, pause);
    }
}

static void list_losses(const struct post *post, struct buffer *losses) {
    for (size_t i = 0; i < post->sinks.count; i++) {
        struct sink_status status = post_status(post, i);
        uint64_t count = status.lost + status.waiting;
        if (count > 0)
            buffer_printf(losses, "%ssink %s: %s %s not delivered: %s", losses->size ? "; " : "",
                          status.name, count_label(count).text,
                          count == 1 ? "message was" : "messages were",
                          *status.trouble ? status.trouble : "there was no time left");
    }
}

bool post_finish(struct post *post, const atomic_bool *is_hurried, struct error *error) {
    struct buffer losses = {0};
    for (; post; post = post->former) {
        wait_for_sinks(post, is_hurried);
        list_losses(post, &losses);
    }
    bool is_whole = losses.size == 0 || error_set(error, "%s", buffer_string(&losses));
    buffer_free(&losses);
    return is_whole;
}

/* A thread that is stuck in a call is left behind, with its sink, so that quitting never hangs. */
static bool sink_free(struct sink *sink) {
    static const struct secrets no_secrets;
    pthread_mutex_lock(&sink->lock);
    bool is_stuck = sink->has_thread && !sink->has_stopped;
    sink->bell = NULL;
    sink->secrets = &no_secrets;
    pthread_mutex_unlock(&sink->lock);
    if (is_stuck)
        return false;
    if (sink->has_thread)
        pthread_join(sink->thread, NULL);
    if (sink->settings.kind->close)
        sink->settings.kind->close(sink);
    backlog_free(&sink->queue);
    backlog_free(&sink->outbox.unsaved);
    free(sink->state);
    free(sink);
    return true;
}

void post_free(struct post *post) {
    if (!post)
        return;
    bool are_all_freed = true;
    ARRAY_EACH (sink, &post->sinks)
        are_all_freed &= sink_free(*sink);
    if (are_all_freed) {
        post_free(post->former);
        arena_free(&post->arena);
    }
    ARRAY_FREE(&post->sinks);
    free(post);
}
