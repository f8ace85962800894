/* Threads that parse chunks. The engine's thread parses too, whenever it would otherwise wait. */
#pragma once

#include "feedtop/base/sharing.h"
#include "feedtop/format/reader.h"

struct job {
    void (*other_work)(void *context); /* if set, it is done instead of a parse */
    void *context;
    const struct reader *reader;
    struct passage passage;
    struct parsed parsed;
    enum { JOB_IDLE, JOB_QUEUED, JOB_PARSING, JOB_PARSED } state;
    struct job *next;
};

/* Helpers start once there is more than one parse at a time, or other work. */
struct pool *pool_new(int helpers);
void pool_submit(struct pool *pool, struct job *job);
/* Returns once the job is parsed. */
void pool_finish(struct pool *pool, struct job *job);
/* Returns once no thread is using the job, which is then idle. */
void pool_withdraw(struct pool *pool, struct job *job);
/* Only the thread that submits jobs may share work. */
struct sharing pool_sharing(struct pool *pool);
/* The calling thread's own. */
struct parser *pool_parser(struct pool *pool);
void pool_free(struct pool *pool);
