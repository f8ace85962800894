/* Instants, durations and the calendar. Nothing here depends on TZ or the locale. */
#pragma once

#include "feedtop/base/number.h"

/* Microseconds: since 1970 in UTC for an instant, or a length of time. */
typedef int64_t timestamp;

#define MILLISECOND ((timestamp)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define WEEK (7 * DAY)
#define MONTH (30 * DAY) /* where a month has to be a fixed length */

/* Beyond every real instant, yet safe to add to and to subtract from. */
#define TIME_NEVER (INT64_MAX / 4)
#define TIME_NONE (-TIME_NEVER)
/* No time that can be read is further from 1970. Stored ones are held to this too. */
#define TIME_FURTHEST (3000000 * DAY)

/* A stored time that has been damaged becomes one that is safe to reckon with. */
static inline timestamp timestamp_tame(int64_t time) {
    return time == TIME_NONE || time == TIME_NEVER ? time
                                                   : CLAMP(time, -TIME_FURTHEST, TIME_FURTHEST);
}

struct civil_time {
    int year, month, day, hour, minute, second, microsecond;
};

extern const char *const month_names[12];
extern const char *const day_names[7]; /* from Monday */

static inline int64_t floor_divide(int64_t a, int64_t b) {
    return a / b - (a % b < 0); // NOLINT(clang-analyzer-core.DivideZero): callers pass a length
}

static inline timestamp round_down(timestamp time, timestamp step) {
    return floor_divide(time, step) * step;
}

static inline double seconds_of(timestamp time) {
    return (double)time / 1e6;
}

/* After Hinnant, "chrono-Compatible Low-Level Date Algorithms". */
static inline int64_t days_from_civil(int year, int month, int day) {
    uint32_t shifted_year = (uint32_t)(year + 4000 - (month <= 2));
    uint32_t day_of_year = (153 * (uint32_t)(month > 2 ? month - 3 : month + 9) + 2) / 5;
    uint32_t days = shifted_year * 365 + shifted_year / 4 - shifted_year / 100 + shifted_year / 400;
    return (int64_t)(days + day_of_year) + day - 1 - 719468 - 1460970;
}

static inline int days_in_month(int year, int month) {
    if (month == 2)
        return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    return 30 + ((month + month / 8) & 1);
}

static inline timestamp timestamp_of_civil(struct civil_time civil) {
    return days_from_civil(civil.year, civil.month, civil.day) * DAY + civil.hour * HOUR +
           civil.minute * MINUTE + civil.second * SECOND + civil.microsecond;
}

struct civil_time civil_of_timestamp(timestamp time);
/* 0 is Monday. */
int weekday_of(timestamp time);

/* RFC 3339 in UTC, with a fraction only where there is one. */
void timestamp_print(struct buffer *out, timestamp time);
/* Formats as strftime does in the C locale. */
struct label timestamp_label(timestamp time, const char *format);

/* The length of "ms", "s", "m", "h", "d", "w" or "mo", or 0. */
timestamp duration_unit(struct slice name);
/* Reads "90s", "1.5h" or "1h30m". */
bool duration_parse(struct slice text, timestamp *duration);
/* Exact, in the largest unit that divides it, and readable by duration_parse. */
struct label duration_exact_label(timestamp duration);
/* Rounded for people: "0.5s", "42s", "1m 05s", "3d 4h". */
struct label duration_label(timestamp duration);

timestamp wall_clock(void);
timestamp steady_clock(void);

/* As a timeout for poll, from a time on the steady clock. */
static inline int milliseconds_until(timestamp due) {
    return due == TIME_NEVER ? -1 : (int)(MAX(due - steady_clock(), 0) / MILLISECOND) + 1;
}
