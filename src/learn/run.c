#include "lesson.h"

#include <stdarg.h>
#include <stdio.h>

extern const struct lesson lesson_alerts, lesson_mean, lesson_windows, lesson_watermarks,
    lesson_joins, lesson_reference, lesson_sequences, lesson_trends, lesson_distinct, lesson_dgim,
    lesson_moments, lesson_trending;

const struct lesson *const lessons[] = {&lesson_alerts,     &lesson_mean,    &lesson_windows,
                                        &lesson_watermarks, &lesson_joins,   &lesson_reference,
                                        &lesson_sequences,  &lesson_trends,  &lesson_distinct,
                                        &lesson_dgim,       &lesson_moments, &lesson_trending};

size_t run_parameter_count(const struct run *run) {
    size_t count = 0;
    while (count < MOST_PARAMETERS && run->lesson->parameters[count].name)
        count++;
    return count;
}

size_t parameter_choice_count(const struct parameter *parameter) {
    return slice_count(slice_of(parameter->choices), ' ') + 1;
}

static struct slice nth_word(const char *words, size_t index) {
    struct slice rest = slice_of(words);
    while (index-- > 0)
        slice_cut(&rest, ' ');
    return slice_cut(&rest, ' ');
}

struct setting run_setting(const struct run *run, size_t index, size_t choice) {
    const struct parameter *parameter = &run->lesson->parameters[index];
    struct slice word = nth_word(parameter->choices, choice);
    struct setting setting = {choice, .label = label_printf("%.*s", SLICE_ARGS(word))};
    double share;
    if (!number_parse(word, &setting.number)) {
        setting.number = NAN;
    } else if (parameter->kind == PARAMETER_GAPS) {
        setting.span = (timestamp)setting.number * run->stream.gap;
        setting.label =
            setting.span > 0 ? duration_exact_label(setting.span) : (struct label){"0s"};
    } else if (parameter->kind == PARAMETER_LEVEL && run->stream.title &&
               number_parse(nth_word(parameter->shares, choice), &share)) {
        setting.number = stream_round_quantile(&run->stream, share);
        setting.label = label_printf("%.15g", setting.number);
    }
    return setting;
}

void run_open(struct run *run, uint64_t seed) {
    if (run->stream.events.count == 0) {
        stream_begin(&run->stream, &run->lesson->events);
        run->lesson->write_script(&run->stream, &(struct random){seed});
    }
    for (size_t i = 0; i < run_parameter_count(run); i++)
        run->settings[i] = run_setting(run, i, run->lesson->parameters[i].usual);
    run_replay(run, 0);
}

static void forget(struct run *run) {
    if (run->state && run->lesson->end)
        run->lesson->end(run);
    free(run->state);
    rig_free(&run->rig);
    run->state = NULL;
    run->taken = 0;
}

static void take_until(struct run *run, size_t events) {
    while (run->taken < MIN(events, run->stream.events.count))
        run->lesson->take(run, run_event(run, run->taken++));
}

void run_replay(struct run *run, size_t events) {
    struct buffer config = {0};
    forget(run);
    run->lesson->print_config(run, script_source(run->stream.kind), &config);
    rig_begin(&run->rig, buffer_slice(&config), &run->stream);
    buffer_free(&config);
    run->state = memory_zeroed(1, run->lesson->state_size);
    tell(run, "%s", run->lesson->introduction);
    if (run->lesson->begin)
        run->lesson->begin(run);
    take_until(run, events);
}

void run_go_to(struct run *run, size_t events) {
    (events < run->taken ? run_replay : take_until)(run, events);
}

void run_close(struct run *run) {
    forget(run);
    stream_free(&run->stream);
    buffer_free(&run->story);
    *run = (struct run){0};
}

timestamp run_now(const struct run *run) {
    timestamp now = run_event(run, 0)->time;
    for (size_t i = 0; i < run->taken; i++)
        now = MAX(now, run_event(run, i)->time);
    return now;
}

void tell(struct run *run, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    run->story.size = 0;
    buffer_add_string(&run->story, text);
}

void answers_add(struct answers *answers, const char *method, struct label memory,
                 const char *format, ...) {
    struct answer *answer = &answers->items[answers->count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(answer->result, sizeof answer->result, format, arguments);
    va_end(arguments);
    snprintf(answer->method, sizeof answer->method, "%s", method);
    answer->memory = memory;
}

struct label label_printf(const char *format, ...) {
    struct label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

struct label amount_label(uint64_t count, const char *noun) {
    return label_printf("%s %s%s", count_label(count).text, noun, count == 1 ? "" : "s");
}

struct label short_label(double value) {
    if (!isfinite(value))
        return (struct label){"–"};
    if (fabs(value) >= 1000 && fabs(value) < 1e15)
        return label_printf("%s%s", value < 0 ? "-" : "",
                            count_label((uint64_t)round(fabs(value))).text);
    return label_printf("%.4g", value + 0.0);
}

struct label estimate_label(double estimate, double exact) {
    double error = round(100 * (estimate - exact) / exact);
    return isfinite(error) && error != 0
               ? label_printf("%s  (%+.0f%%)", short_label(estimate).text, error)
               : short_label(estimate);
}
