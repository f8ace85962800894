#include "classroom.h"

enum { USUAL_SPEED = 1 };
#define FRAME (50 * MILLISECOND)

void classroom_open(struct classroom *classroom, size_t lesson) {
    run_close(&classroom->run);
    classroom->run.lesson = lessons[classroom->chosen = lesson];
    classroom->parameter = 0;
    classroom->speed = USUAL_SPEED;
    classroom->is_playing = classroom->shows_config = false;
    run_open(&classroom->run, classroom->plan.seed);
}

static bool set_parameter(struct run *run, struct word wanted, struct error *error) {
    struct hint hint = {.wrong = wanted.text};
    size_t index = 0;
    for (; index < run_parameter_count(run) &&
           strcmp(run->lesson->parameters[index].name, wanted.text) != 0;
         index++)
        hint_offer(&hint, run->lesson->parameters[index].name);
    if (index == run_parameter_count(run)) {
        error_at(error, wanted.place, "\"%s\" is not a parameter of this lesson", wanted.text);
        return error_add_hint(error, &hint);
    }
    hint.choices.size = 0;
    bool is_set = false;
    for (size_t choice = 0;
         !is_set && choice < parameter_choice_count(&run->lesson->parameters[index]); choice++) {
        run->settings[index] = run_setting(run, index, choice);
        is_set = strcmp(run->settings[index].label.text, wanted.value) == 0;
        buffer_add_item(&hint.choices, ", ", run->settings[index].label.text);
    }
    if (!is_set)
        error_at(error, wanted.place, "%s is one of %s", wanted.text, buffer_string(&hint.choices));
    buffer_free(&hint.choices);
    return is_set;
}

static bool set_parameters(struct classroom *classroom, struct error *error) {
    ARRAY_EACH (wanted, &classroom->plan.settings)
        if (!set_parameter(&classroom->run, *wanted, error))
            return false;
    run_replay(&classroom->run, 0);
    return true;
}

struct words lesson_names(struct arena *arena) {
    struct word *names = ARENA_NEW(arena, struct word, LESSON_COUNT);
    for (size_t i = 0; i < LESSON_COUNT; i++)
        names[i] = (struct word){lessons[i]->name, lessons[i]->title};
    return (struct words){names, LESSON_COUNT};
}

struct classroom *classroom_new(struct classroom_plan plan, struct error *error) {
    int lesson = 0;
    if (plan.lesson &&
        !WORD_CHOOSE_KIND((struct word){plan.lesson}, "lesson", lessons, &lesson, error))
        return NULL;
    struct classroom *classroom = NEW(struct classroom);
    classroom->plan = plan;
    if (plan.lesson)
        classroom_open(classroom, (size_t)lesson);
    if (!plan.lesson || plan.awaits_feed || set_parameters(classroom, error))
        return classroom;
    classroom_free(classroom);
    return NULL;
}

struct observer classroom_observer(struct classroom *classroom, struct word column) {
    classroom->own = (struct own_feed){&classroom->run.lesson->events, column};
    return own_feed_observer(&classroom->own);
}

bool classroom_adopt_feed(struct classroom *classroom, const char *source, struct error *error) {
    if (!own_feed_finish(&classroom->own, source, error))
        return false;
    run_close(&classroom->run);
    classroom->run = (struct run){lessons[classroom->chosen], classroom->own.stream};
    classroom->own = (struct own_feed){0};
    run_open(&classroom->run, 0);
    return set_parameters(classroom, error);
}

size_t classroom_length(const struct classroom *classroom) {
    return classroom->run.stream.events.count;
}

void classroom_go_to(struct classroom *classroom, size_t step) {
    classroom->shows_config = step > classroom_length(classroom);
    run_go_to(&classroom->run, step);
}

int classroom_speed(const struct classroom *classroom) {
    static const int speeds[SPEED_COUNT] = {1, 2, 5, 10, 30, 100, 300};
    return speeds[classroom->speed];
}

timestamp classroom_play(struct classroom *classroom, timestamp now) {
    if (!classroom->is_playing)
        return TIME_NEVER;
    timestamp interval = SECOND / classroom_speed(classroom);
    /* After a stall it does not rush to catch up. */
    classroom->played_at =
        classroom->played_at ? MAX(classroom->played_at, now - interval - FRAME) : now - interval;
    timestamp steps = (now - classroom->played_at) / interval;
    classroom->played_at += steps * interval;
    run_go_to(&classroom->run, classroom->run.taken + (size_t)steps);
    classroom->is_playing = classroom->run.taken < classroom_length(classroom);
    return classroom->is_playing ? MAX(classroom->played_at + interval, now + FRAME) : TIME_NEVER;
}

bool classroom_is_dismissed(const struct classroom *classroom) {
    return classroom->is_dismissed;
}

void classroom_print_events(const struct classroom *classroom, struct buffer *csv) {
    stream_print_csv(&classroom->run.stream, csv);
}

void classroom_print_config(const struct classroom *classroom, struct buffer *yaml) {
    classroom->run.lesson->print_config(&classroom->run, classroom->run.stream.source, yaml);
}

void classroom_free(struct classroom *classroom) {
    run_close(&classroom->run);
    stream_free(&classroom->own.stream);
    free(classroom);
}
