#include "scribe.h"

#include "feedtop/base/thread.h"

enum { WORTH_WAKING = 256 * 1024, MOST_WAITING = 8 * 1024 * 1024 };

/* Its values follow, and then their bytes, up to a multiple of this size. */
struct statement {
    const char *sql;
    uint32_t count, size;
};

struct scribe {
    struct store *store;
    scribe_run *run;
    struct buffer drafted; /* the caller's */
    bool has_thread, may_be_busy;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct buffer waiting;
    bool is_busy, is_closing;
};

struct scribe *scribe_new(struct store *store, scribe_run *run) {
    struct scribe *scribe = NEW(struct scribe);
    *scribe = (struct scribe){store, run, .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    return scribe;
}

static void run_all(const struct scribe *scribe, struct buffer *statements) {
    for (size_t at = 0; at < statements->size;) {
        struct statement *statement = (void *)(statements->data + at);
        struct sql_value *values = (void *)(statement + 1);
        const char *bytes = (void *)(values + statement->count);
        for (struct sql_value *value = values; value < values + statement->count; value++) {
            value->bytes.data = value->bytes.data ? bytes : NULL;
            bytes += value->bytes.size;
        }
        scribe->run(scribe->store, statement->sql, statement->count > 0 ? values : NULL,
                    statement->count);
        at += statement->size;
    }
    statements->size = 0;
}

static void *work(void *context) {
    struct scribe *scribe = context;
    struct buffer own = {0};
    pthread_mutex_lock(&scribe->lock);
    while (!scribe->is_closing) {
        scribe->is_busy = scribe->waiting.size > 0;
        struct buffer emptied = own;
        own = scribe->waiting;
        scribe->waiting = emptied;
        pthread_cond_broadcast(&scribe->changed);
        if (!scribe->is_busy) {
            pthread_cond_wait(&scribe->changed, &scribe->lock);
            continue;
        }
        pthread_mutex_unlock(&scribe->lock);
        run_all(scribe, &own);
        pthread_mutex_lock(&scribe->lock);
    }
    pthread_mutex_unlock(&scribe->lock);
    buffer_free(&own);
    return NULL;
}

void scribe_hand_over(struct scribe *scribe) {
    scribe->has_thread = scribe->has_thread || thread_start(&scribe->thread, work, scribe);
    if (!scribe->has_thread) {
        scribe_finish(scribe);
        return;
    }
    pthread_mutex_lock(&scribe->lock);
    while (scribe->waiting.size > MOST_WAITING)
        pthread_cond_wait(&scribe->changed, &scribe->lock);
    buffer_add(&scribe->waiting, buffer_slice(&scribe->drafted));
    pthread_cond_broadcast(&scribe->changed);
    pthread_mutex_unlock(&scribe->lock);
    scribe->drafted.size = 0;
    scribe->may_be_busy = true;
}

void scribe_add(struct scribe *scribe, const char *sql, const struct sql_value *values,
                size_t count) {
    static const struct statement padding;
    struct buffer *drafted = &scribe->drafted;
    size_t start = drafted->size;
    buffer_add_bytes(drafted, &(struct statement){sql, (uint32_t)count}, sizeof padding);
    buffer_add_bytes(drafted, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (values[i].bytes.size > 0)
            buffer_add(drafted, values[i].bytes);
    buffer_add_bytes(drafted, &padding, -drafted->size % sizeof padding);
    ((struct statement *)(void *)(drafted->data + start))->size = (uint32_t)(drafted->size - start);
    if (drafted->size > WORTH_WAKING)
        scribe_hand_over(scribe);
}

void scribe_finish(struct scribe *scribe) {
    if (scribe->may_be_busy) {
        pthread_mutex_lock(&scribe->lock);
        while (scribe->is_busy || scribe->waiting.size > 0)
            pthread_cond_wait(&scribe->changed, &scribe->lock);
        pthread_mutex_unlock(&scribe->lock);
        scribe->may_be_busy = false;
    }
    run_all(scribe, &scribe->drafted);
}

void scribe_free(struct scribe *scribe) {
    pthread_mutex_lock(&scribe->lock);
    scribe->is_closing = true;
    pthread_cond_broadcast(&scribe->changed);
    pthread_mutex_unlock(&scribe->lock);
    if (scribe->has_thread)
        pthread_join(scribe->thread, NULL);
    buffer_free(&scribe->drafted);
    buffer_free(&scribe->waiting);
    free(scribe);
}
