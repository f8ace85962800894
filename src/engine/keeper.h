/*
 * The engine's side of the store. Once a second it commits what has happened, for those who are
 * attached. Less often that is a checkpoint, from which a later run goes on.
 */
#pragma once

#include "feed.h"

/* What is kept. All of it outlives the keeper's use of it. */
struct kept_engine {
    const struct engine_plan *plan;
    struct {
        struct feed *items;
        size_t count;
    } feeds;
    struct shelf *shelf;
    struct post *post;
};

struct keeper *keeper_open(const char *path, struct error *error);
/* Resumes the feeds, and gives the sinks what they had still to deliver. */
bool keeper_begin(struct keeper *keeper, struct kept_engine engine, struct error *error);
/* Does what is due. */
bool keeper_tend(struct keeper *keeper, struct error *error);
/* On the steady clock. */
timestamp keeper_next_due(const struct keeper *keeper);
/* Readable when someone who is attached has asked for something. */
int keeper_descriptor(const struct keeper *keeper);
/* Makes the next tick due at once. */
void keeper_hurry(struct keeper *keeper);
/* Makes a checkpoint now. */
bool keeper_save(struct keeper *keeper, bool is_last, struct error *error);
void keeper_close(struct keeper *keeper);
