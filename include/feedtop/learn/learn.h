/* The classroom: lessons that show the product's own algorithms at work, one event at a time. */
#pragma once

#include "feedtop/data/observer.h"
#include "feedtop/ui/ui.h"

struct classroom_plan {
    const char *lesson; /* or NULL for the menu */
    uint64_t seed;
    struct words settings; /* parameters, each with its value */
    bool awaits_feed;
};

/* Each has its title as its value. */
struct words lesson_names(struct arena *arena);

struct classroom *classroom_new(struct classroom_plan plan, struct error *error);

/*
 * To run its lesson on a feed, hand that to the observer, and then adopt what it has seen.
 * `column` may have no text. `source` is how the feed is written in a config.
 */
struct observer classroom_observer(struct classroom *classroom, struct word column);
bool classroom_adopt_feed(struct classroom *classroom, const char *source, struct error *error);

size_t classroom_length(const struct classroom *classroom);
/* The step after the last event is the page of config lines. */
void classroom_go_to(struct classroom *classroom, size_t step);
void classroom_press(struct classroom *classroom, struct keystroke keystroke);
/* Takes the steps that are due while it plays. Returns when the next is, or TIME_NEVER. */
timestamp classroom_play(struct classroom *classroom, timestamp now);
bool classroom_is_dismissed(const struct classroom *classroom);
void classroom_draw(const struct classroom *classroom, struct canvas *canvas);
void classroom_print_events(const struct classroom *classroom, struct buffer *csv);
void classroom_print_config(const struct classroom *classroom, struct buffer *yaml);
void classroom_free(struct classroom *classroom);
