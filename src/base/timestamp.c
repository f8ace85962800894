#include "feedtop/base/timestamp.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#define LONGEST_DURATION (36500 * DAY)

const char *const month_names[12] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
const char *const day_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                  "Friday", "Saturday", "Sunday"};

static const struct unit {
    const char *name, *spellings;
    timestamp length;
} units[] = {
    {"mo", "month months", MONTH},
    {"w", "week weeks", WEEK},
    {"d", "day days", DAY},
    {"h", "hr hour hours", HOUR},
    {"m", "min mins minute minutes", MINUTE},
    {"s", "sec secs second seconds", SECOND},
    {"ms", "msec", MILLISECOND},
};

struct civil_time civil_of_timestamp(timestamp time) {
    int64_t days = floor_divide(time, DAY), in_day = time - days * DAY;
    int64_t era = floor_divide(days + 719468, 146097), in_era = days + 719468 - era * 146097;
    int64_t year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
    int64_t in_year = in_era - (365 * year + year / 4 - year / 100);
    int64_t from_march = (5 * in_year + 2) / 153;
    return (struct civil_time){
        .year = (int)(year + era * 400 + (from_march >= 10)),
        .month = (int)(from_march < 10 ? from_march + 3 : from_march - 9),
        .day = (int)(in_year - (153 * from_march + 2) / 5 + 1),
        .hour = (int)(in_day / HOUR),
        .minute = (int)(in_day / MINUTE % 60),
        .second = (int)(in_day / SECOND % 60),
        .microsecond = (int)(in_day % SECOND),
    };
}

int weekday_of(timestamp time) {
    return (int)((time + 3 * DAY - round_down(time + 3 * DAY, WEEK)) / DAY);
}

static void add_padded(struct buffer *out, int value, int width, char after) {
    char *at = buffer_reserve(out, (size_t)width + 1);
    for (int i = width - 1; i >= 0; i--, value /= 10)
        at[i] = (char)('0' + value % 10);
    at[width] = after;
    out->size += (size_t)width + 1;
}

void timestamp_print(struct buffer *out, timestamp time) {
    struct civil_time civil = civil_of_timestamp(time);
    add_padded(out, CLAMP(civil.year, 0, 9999), 4, '-');
    add_padded(out, civil.month, 2, '-');
    add_padded(out, civil.day, 2, 'T');
    add_padded(out, civil.hour, 2, ':');
    add_padded(out, civil.minute, 2, ':');
    add_padded(out, civil.second, 2, civil.microsecond ? '.' : 'Z');
    if (civil.microsecond % 1000)
        add_padded(out, civil.microsecond, 6, 'Z');
    else if (civil.microsecond)
        add_padded(out, civil.microsecond / 1000, 3, 'Z');
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
struct label timestamp_label(timestamp time, const char *format) {
    struct label label;
    time_t seconds = (time_t)floor_divide(time, SECOND);
    struct tm fields;
    if (!gmtime_r(&seconds, &fields) || !strftime(label.text, sizeof label.text, format, &fields))
        label.text[0] = '\0';
    return label;
}
#pragma GCC diagnostic pop

timestamp duration_unit(struct slice name) {
    if (slice_is(name, "M")) /* a minute to some, and a month to others */
        return 0;
    TABLE_EACH (unit, units)
        if (slice_among(name, unit->name) || slice_among(name, unit->spellings))
            return unit->length;
    return 0;
}

static struct slice take_run(struct slice *text, bool letters) {
    size_t size = 0;
    while (size < text->size && is_letter(text->data[size]) == letters)
        size++;
    struct slice run = slice_first(*text, size);
    *text = slice_from(*text, size);
    return slice_trim(run);
}

bool duration_parse(struct slice text, timestamp *duration) {
    text = slice_trim(text);
    double total = 0;
    if (text.size == 0)
        return false;
    while (text.size > 0 && !slice_is(text, "0")) {
        double amount;
        if (!number_parse(take_run(&text, false), &amount) || amount < 0)
            return false;
        timestamp unit = duration_unit(take_run(&text, true));
        total += amount * (double)unit;
        if (!unit || total > (double)LONGEST_DURATION)
            return false;
    }
    *duration = llround(total);
    return true;
}

struct label duration_exact_label(timestamp duration) {
    struct label label = {"0s"};
    const struct unit *unit = &units[1];
    while (unit->length > MILLISECOND && duration % unit->length != 0)
        unit++;
    if (duration != 0)
        snprintf(label.text, sizeof label.text, "%.15g%s", (double)duration / (double)unit->length,
                 unit->name);
    return label;
}

struct label duration_label(timestamp duration) {
    struct label label;
    const struct unit *unit = &units[2];
    while (unit->length > SECOND && duration < unit->length)
        unit++;
    int64_t whole = duration / unit->length, part = duration % unit->length / unit[1].length;
    if (duration >= 730 * DAY)
        snprintf(label.text, sizeof label.text, "%" PRId64 "y", duration / (365 * DAY + 6 * HOUR));
    else if (duration > 0 && duration < 10 * SECOND)
        snprintf(label.text, sizeof label.text, "%.2gs", seconds_of(duration));
    else if (unit->length == SECOND || part == 0 || duration >= 10 * DAY)
        snprintf(label.text, sizeof label.text, "%" PRId64 "%s", whole, unit->name);
    else
        snprintf(label.text, sizeof label.text, "%" PRId64 "%s %0*" PRId64 "%s", whole, unit->name,
                 unit->length == DAY ? 1 : 2, part, unit[1].name);
    return label;
}

static timestamp read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

timestamp wall_clock(void) {
    return read_clock(CLOCK_REALTIME);
}

timestamp steady_clock(void) {
    return read_clock(CLOCK_MONOTONIC);
}
