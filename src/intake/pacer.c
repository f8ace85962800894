#include "feedtop/intake/pacer.h"

#include <stdio.h>

/* A gap that would take longer than LONGEST_WAIT on the wall is cut to SHORTENED_WAIT. */
#define LONGEST_WAIT (3 * SECOND)
#define SHORTENED_WAIT SECOND
/* Rows go in bursts no closer than this, which keeps a fast replay cheap. */
#define SHORTEST_WAIT (10 * MILLISECOND)

bool option_read_replay(const struct node *node, void *field, struct arena *arena,
                        struct error *error) {
    struct replay *replay = field;
    struct slice text = slice_of(node->text);
    replay->counts_rows = slice_ends_with(text, "/s");
    size_t suffix = replay->counts_rows ? 2 : slice_ends_with(text, "x");
    if (suffix == 0 || !number_parse(slice_first(text, text.size - suffix), &replay->speed) ||
        !(replay->speed >= 1e-3 && replay->speed <= 1e12))
        return error_at(error, node->place,
                        "expected a speed such as 60x, or a rate such as 20/s, not \"%s\"",
                        node->text);
    return true;
}

static double due_at(const struct pacer *pacer, const struct batch *batch, size_t first,
                     size_t count) {
    return pacer->replay.counts_rows ? (double)(pacer->passed + count) * 1e6
                                     : (double)batch->times[first + count];
}

size_t pacer_admit(struct pacer *pacer, const struct batch *batch, size_t first, timestamp wall,
                   timestamp *wait) {
    size_t left = batch->rows - first,
           count =
               (size_t)MIN(left, MAX(pacer->passed_before_restart, pacer->passed) - pacer->passed);
    if (!pacer->has_begun)
        pacer->reached = due_at(pacer, batch, first, 0) + (double)pacer->replay.head_start;
    else if (!pacer->is_held)
        pacer->reached += (double)MIN(wall - pacer->wall, LONGEST_WAIT) * pacer->replay.speed;
    pacer->has_begun = true;
    pacer->wall = wall;
    if (pacer->is_held) {
        size_t stepped = (size_t)MIN(left - count, pacer->steps);
        pacer->steps -= stepped;
        count += stepped;
        pacer->reached = count > 0 ? MAX(pacer->reached, due_at(pacer, batch, first, count - 1))
                                   : pacer->reached;
    }
    while (!pacer->is_held && count < left && due_at(pacer, batch, first, count) <= pacer->reached)
        count++;
    *wait = TIME_NEVER;
    if (count == 0 && !pacer->is_held) {
        double due = due_at(pacer, batch, first, 0);
        if (due - pacer->reached > (double)LONGEST_WAIT * pacer->replay.speed &&
            !pacer->replay.counts_rows)
            pacer->reached = due - (double)SHORTENED_WAIT * pacer->replay.speed;
        *wait = CLAMP((timestamp)((due - pacer->reached) / pacer->replay.speed), SHORTEST_WAIT,
                      SHORTENED_WAIT);
    }
    pacer->passed += count;
    return count;
}

void pacer_restart(struct pacer *pacer) {
    pacer->passed_before_restart = MAX(pacer->passed_before_restart, pacer->passed);
    pacer->passed = 0;
}

struct label replay_label(struct replay replay) {
    struct label label;
    snprintf(label.text, sizeof label.text, "%.6g%s", replay.speed,
             replay.counts_rows ? "/s" : "x");
    return label;
}
