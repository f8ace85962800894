/* An error says where, what, and what would work. */
#pragma once

#include "feedtop/base/buffer.h"

#include <string.h>

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_FLAGGED };

struct error {
    enum exit_status status;
    char message[1024];
};

/* Where the user wrote something: a file with a line and column from 1, or a flag with line 0. */
struct place {
    const char *origin;
    int line, column;
};

/* Both return false, so that `return error_set(...)` fails the caller. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* For a mistake in the usage or the config. */
bool error_at(struct error *error, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The message of a mistake in one line of text, whose place was given as {"", 1, 1}, without that.
 */
static inline const char *error_cause(const struct error *error) {
    const char *space = strchr(error->message, ' ');
    return space ? space + 1 : error->message;
}

/* Collects the names that would have worked in place of a wrong one. */
struct hint {
    const char *wrong;
    const char *nearest;
    size_t distance;
    struct buffer choices;
};

void hint_offer(struct hint *hint, const char *name);
/* Ends the message with the nearest name, or else with the choices. Frees the hint. Returns false.
 */
bool error_add_hint(struct error *error, struct hint *hint);
