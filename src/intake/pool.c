#include "feedtop/intake/pool.h"

#include "feedtop/base/thread.h"

#include <sched.h>

/* Shared work mostly comes, or is done, sooner than a thread could go to sleep and be woken. */
#define LONGEST_SPIN (MILLISECOND / 5)

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_finished;
    struct job *first, *last;
    /* The caller works from the first index and helpers from the last, so that state which belongs
     * to an index tends to stay in one cache. */
    struct shares {
        shared_work *work;
        void *context;
        size_t first, end, unfinished;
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
    if (job->other_work)
        job->other_work(job->context);
    else
        reader_parse(job->reader, parser, job->passage, &job->parsed);
    pthread_mutex_lock(&pool->lock);
    job->state = JOB_PARSED;
    pthread_cond_signal(&pool->has_finished);
}

/* Likewise. */
static void do_share(struct pool *pool, size_t index) {
    struct shares shared = pool->shared;
    pthread_mutex_unlock(&pool->lock);
    shared.work(shared.context, index);
    pthread_mutex_lock(&pool->lock);
    pool->shared.unfinished--;
    pthread_cond_signal(&pool->has_finished);
}

/* Likewise. Spins until `*patience`, which it sets if that is 0, and sleeps from then on. */
static void wait_for(struct pool *pool, pthread_cond_t *change, timestamp *patience) {
    timestamp now = steady_clock();
    *patience = *patience ? *patience : now + LONGEST_SPIN;
    if (now >= *patience) {
        pthread_cond_wait(change, &pool->lock);
        return;
    }
    pthread_mutex_unlock(&pool->lock);
    sched_yield();
    pthread_mutex_lock(&pool->lock);
}

static void *help(void *context) {
    struct pool *pool = context;
    struct parser *parser = parser_new();
    pthread_mutex_lock(&pool->lock);
    for (timestamp patience = TIME_NONE; !pool->is_closing;) {
        if (pool->shared.first < pool->shared.end) {
            do_share(pool, --pool->shared.end);
            patience = 0; /* the next batch will bring more */
        } else if (pool->first) {
            parse_first(pool, parser);
            patience = MIN(patience, 0);
        } else {
            wait_for(pool, &pool->has_work, &patience);
            patience = steady_clock() < patience ? patience : TIME_NONE;
        }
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
    if (has_company || job->other_work) {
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

static void share(void *threads, shared_work *work, void *context, size_t count) {
    struct pool *pool = threads;
    pthread_mutex_lock(&pool->lock);
    pool->shared = (struct shares){work, context, 0, count, count};
    pthread_cond_broadcast(&pool->has_work);
    for (timestamp patience = 0; pool->shared.unfinished > 0;) {
        if (pool->shared.first < pool->shared.end)
            do_share(pool, pool->shared.first++);
        else
            wait_for(pool, &pool->has_finished, &patience);
    }
    pthread_mutex_unlock(&pool->lock);
}

struct sharing pool_sharing(struct pool *pool) {
    return (struct sharing){share, pool};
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
