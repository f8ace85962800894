#include "pool.h"

#include "feedtop/base/thread.h"

#include <sched.h>

/* A helper's last share is usually done sooner than this thread could go to sleep and be woken. */
#define LONGEST_SPIN (MILLISECOND / 5)

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_finished;
    struct job *first, *last;
    struct shared_work {
        void (*work)(void *context, size_t index);
        void *context;
        size_t count, started, done;
    } shared;
    bool is_closing;
    int wanted_helpers;
    ARRAY(pthread_t) helpers;
    struct parser *parser;
};

struct pool *pool_new(int helpers) {
    struct pool *pool = NEW(struct pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_cond_init(&pool->has_finished, NULL);
    pool->wanted_helpers = helpers;
    pool->parser = parser_new();
    return pool;
}

/* Called with the lock, which it lets go of for the while. */
static void parse_first(struct pool *pool, struct parser *parser) {
    struct job *job = pool->first;
    pool->first = job->next;
    job->state = JOB_PARSING;
    pthread_mutex_unlock(&pool->lock);
    reader_parse(job->reader, parser, job->passage, &job->parsed);
    pthread_mutex_lock(&pool->lock);
    job->state = JOB_PARSED;
    pthread_cond_signal(&pool->has_finished);
}

/* Likewise. */
static void do_a_share(struct pool *pool) {
    struct shared_work shared = pool->shared;
    pool->shared.started++;
    pthread_mutex_unlock(&pool->lock);
    shared.work(shared.context, shared.started);
    pthread_mutex_lock(&pool->lock);
    pool->shared.done++;
    pthread_cond_signal(&pool->has_finished);
}

static void *help(void *context) {
    struct pool *pool = context;
    struct parser *parser = parser_new();
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (pool->shared.started < pool->shared.count)
            do_a_share(pool);
        else if (pool->first)
            parse_first(pool, parser);
        else
            pthread_cond_wait(&pool->has_work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    parser_free(parser);
    return NULL;
}

static void start_helpers(struct pool *pool) {
    for (pthread_t helper; pool->wanted_helpers > 0; pool->wanted_helpers--)
        if (thread_start(&helper, help, pool))
            *ARRAY_PUSH(&pool->helpers) = helper;
}

void pool_submit(struct pool *pool, struct job *job) {
    pthread_mutex_lock(&pool->lock);
    bool has_company = pool->first;
    job->state = JOB_QUEUED;
    job->next = NULL;
    *(has_company ? &pool->last->next : &pool->first) = job;
    pool->last = job;
    pthread_mutex_unlock(&pool->lock);
    if (has_company) {
        start_helpers(pool);
        pthread_cond_signal(&pool->has_work);
    }
}

void pool_finish(struct pool *pool, struct job *job) {
    pthread_mutex_lock(&pool->lock);
    while (job->state != JOB_PARSED) {
        if (pool->first)
            parse_first(pool, pool->parser);
        else
            pthread_cond_wait(&pool->has_finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_withdraw(struct pool *pool, struct job *job) {
    pthread_mutex_lock(&pool->lock);
    while (job->state == JOB_PARSING)
        pthread_cond_wait(&pool->has_finished, &pool->lock);
    for (struct job **link = &pool->first; job->state == JOB_QUEUED && *link;) {
        if (*link == job) {
            *link = job->next;
        } else {
            pool->last = *link;
            link = &(*link)->next;
        }
    }
    job->state = JOB_IDLE;
    pthread_mutex_unlock(&pool->lock);
}

static void spin(struct pool *pool) {
    pthread_mutex_unlock(&pool->lock);
    sched_yield();
    pthread_mutex_lock(&pool->lock);
}

void pool_share(struct pool *pool, void (*work)(void *context, size_t index), void *context,
                size_t count) {
    if (!pool || count < 2) {
        for (size_t index = 0; index < count; index++)
            work(context, index);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->shared = (struct shared_work){work, context, count};
    pthread_cond_broadcast(&pool->has_work);
    for (timestamp spin_until = 0; pool->shared.done < count;) {
        if (pool->shared.started < count)
            do_a_share(pool);
        else if (steady_clock() <
                 (spin_until = spin_until ? spin_until : steady_clock() + LONGEST_SPIN))
            spin(pool);
        else
            pthread_cond_wait(&pool->has_finished, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

struct parser *pool_parser(struct pool *pool) {
    return pool->parser;
}

void pool_free(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    ARRAY_EACH (helper, &pool->helpers)
        pthread_join(*helper, NULL);
    ARRAY_FREE(&pool->helpers);
    parser_free(pool->parser);
    free(pool);
}
