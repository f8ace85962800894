#include "feedtop/base/error.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_COMPARED = 63, CHOICES_SHOWN = 300 };

static void append(struct error *error, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void append(struct error *error, const char *format, va_list arguments) {
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

bool error_set(struct error *error, const char *format, ...) {
    *error = (struct error){.status = EXIT_FAILED};
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
    return false;
}

bool error_at(struct error *error, struct place place, const char *format, ...) {
    *error = (struct error){.status = EXIT_USAGE};
    if (place.line > 0)
        error_set(error, "%s:%d:%d: ", place.origin, place.line, place.column);
    else if (place.origin)
        error_set(error, "%s: ", place.origin);
    error->status = EXIT_USAGE;
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
    return false;
}

static size_t edit_distance(struct slice a, struct slice b) {
    size_t costs[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b.size; j++)
        costs[j] = j;
    for (size_t i = 1; i <= a.size; i++) {
        size_t diagonal = costs[0];
        costs[0] = i;
        for (size_t j = 1; j <= b.size; j++) {
            size_t replaced = diagonal + (ascii_lower(a.data[i - 1]) != ascii_lower(b.data[j - 1]));
            diagonal = costs[j];
            costs[j] = MIN(replaced, MIN(costs[j], costs[j - 1]) + 1);
        }
    }
    return costs[b.size];
}

void hint_offer(struct hint *hint, const char *name) {
    struct slice wrong = slice_first(slice_of(hint->wrong), LONGEST_COMPARED);
    size_t distance = edit_distance(wrong, slice_first(slice_of(name), LONGEST_COMPARED));
    size_t allowed = wrong.size < 5 ? 1 : 2;
    if (wrong.size >= 2 && slice_equal_folded(wrong, slice_first(slice_of(name), wrong.size)))
        distance = MIN(distance, allowed);
    if (distance <= allowed && (!hint->nearest || distance < hint->distance)) {
        hint->nearest = name;
        hint->distance = distance;
    }
    if (hint->choices.size < CHOICES_SHOWN)
        buffer_add_item(&hint->choices, ", ", name);
    else if (!slice_ends_with(buffer_slice(&hint->choices), "..."))
        buffer_add_string(&hint->choices, ", ...");
}

bool error_add_hint(struct error *error, struct hint *hint) {
    size_t used = strlen(error->message);
    char *end = error->message + used;
    size_t room = sizeof error->message - used;
    if (hint->nearest)
        snprintf(end, room, "; did you mean \"%s\"?", hint->nearest);
    else if (hint->choices.size > 0)
        snprintf(end, room, "; choose from %s", buffer_string(&hint->choices));
    buffer_free(&hint->choices);
    return false;
}
