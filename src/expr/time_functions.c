/* Row functions of a time, by the calendar of the feed's zone. */
#include "term.h"

/* TIME_NONE for a missing time, or one beyond the calendar. */
static timestamp local_time_at(const struct term *term, const struct evaluation *evaluation,
                               size_t row) {
    double seconds = numbers_of(term, 0)[row];
    return fabs(seconds) < 1e12 ? zone_to_local(evaluation->zone, llround(seconds * 1e6))
                                : TIME_NONE;
}

static void calendar_field(struct term *term, struct evaluation *evaluation) {
    static const char *const names[] = {"year", "month", "day", "hour", "minute"};
    size_t field = 0;
    while (field + 1 < COUNT_OF(names) && strcmp(names[field], term->function->name) != 0)
        field++;
    for (size_t row = 0; row < evaluation->rows; row++) {
        timestamp local = local_time_at(term, evaluation, row);
        struct civil_time civil = civil_of_timestamp(local);
        int fields[] = {civil.year, civil.month, civil.day, civil.hour, civil.minute};
        term->own.numbers[row] = local == TIME_NONE ? NAN : (double)fields[field];
    }
}

static void calendar_name(struct term *term, struct evaluation *evaluation) {
    bool names_day = strcmp(term->function->name, "day_name") == 0;
    for (size_t row = 0; row < evaluation->rows; row++) {
        timestamp local = local_time_at(term, evaluation, row);
        const char *name = names_day ? day_names[weekday_of(local)]
                                     : month_names[civil_of_timestamp(local).month - 1];
        term->own.texts[row].slice = local == TIME_NONE ? (struct slice){0} : slice_of(name);
    }
}

/* clang-format off */
static const struct function functions[] = {
    {"year", "m:n", .evaluate = calendar_field},
    {"month", "m:n", .evaluate = calendar_field},
    {"day", "m:n", .evaluate = calendar_field},
    {"hour", "m:n", .evaluate = calendar_field},
    {"minute", "m:n", .evaluate = calendar_field},
    {"day_name", "m:t", .evaluate = calendar_name},
    {"month_name", "m:t", .evaluate = calendar_name},
};
/* clang-format on */

const struct function_table time_functions = {functions, COUNT_OF(functions)};
