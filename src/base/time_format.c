/* strptime knows no fractions, follows the locale and is slow, so patterns are matched here. */
#include "feedtop/base/time_format.h"

#include "feedtop/base/wide.h"

#include <math.h>

enum meridiem { NO_MERIDIEM, BEFORE_NOON, AFTER_NOON };

struct reading {
    struct slice rest;
    struct civil_time civil;
    int day_of_year;
    enum meridiem meridiem;
    timestamp offset;
    bool has_offset, has_day;
};

static const struct epoch_unit {
    const char *format;
    double microseconds, below; /* `below` keeps each unit's range apart, up to the year 5138 */
} epoch_units[] = {
    {"epoch_s", 1e6, 1e11},
    {"epoch_ms", 1e3, 1e14},
    {"epoch_us", 1, 1e17},
    {"epoch_ns", 1e-3, 1e20},
};

/* Only abbreviations with one common meaning: IST, BST and CST each have several. */
static const struct {
    const char *names;
    int hours;
} zone_names[] = {
    {"Z UT UTC GMT WET", 0},
    {"CET MEZ WEST", 1},
    {"CEST MESZ EET", 2},
    {"EEST MSK", 3},
    {"HKT SGT AWST", 8},
    {"JST KST", 9},
    {"AEST", 10},
    {"AEDT", 11},
    {"NZST", 12},
    {"NZDT", 13},
    {"EDT", -4},
    {"EST CDT", -5},
    {"MDT", -6},
    {"MST PDT", -7},
    {"PST AKDT", -8},
    {"AKST", -9},
    {"HST", -10},
};

static const struct {
    char directive;
    const char *pattern;
} shorthands[] = {{'F', "%Y-%m-%d"}, {'T', "%H:%M:%S"}, {'R', "%H:%M"}, {'D', "%m/%d/%y"}};

static inline bool take_char(struct slice *text, char c) {
    if (text->size == 0 || text->data[0] != c)
        return false;
    *text = slice_from(*text, 1);
    return true;
}

static inline void skip_spaces(struct slice *text) {
    while (take_char(text, ' ') || (text->size > 2 && text->data[0] < 0 &&
                                    (slice_take(text, "\u202F") || slice_take(text, "\u00A0"))))
        continue;
}

static inline bool take_integer(struct slice *text, size_t least, size_t most, int *value) {
    size_t size = 0;
    int read = 0;
    for (most = MIN(most, text->size); size < most && is_digit(text->data[size]); size++)
        read = read * 10 + (text->data[size] - '0');
    if (size < least)
        return false;
    *value = read;
    *text = slice_from(*text, size);
    return true;
}

static struct slice leading_word(struct slice text) {
    size_t size = 0;
    while (size < text.size && is_letter(text.data[size]))
        size++;
    return slice_first(text, size);
}

/* Takes a name, or at least its first three letters. Returns its number from 1, or 0. */
static int take_name(struct slice *text, const char *const *names, int count) {
    struct slice word = leading_word(*text);
    for (int i = 0; i < count && word.size >= 3; i++) {
        if (ascii_lower(word.data[0]) == ascii_lower(names[i][0]) &&
            slice_equal_folded(word, slice_first(slice_of(names[i]), word.size))) {
            *text = slice_from(*text, word.size);
            return i + 1;
        }
    }
    return 0;
}

static inline void take_fraction_digits(struct reading *reading) {
    int scale = 100000;
    for (; reading->rest.size > 0 && is_digit(reading->rest.data[0]); scale /= 10) {
        reading->civil.microsecond += scale * (reading->rest.data[0] - '0');
        reading->rest = slice_from(reading->rest, 1);
    }
}

static inline void take_fraction(struct reading *reading) {
    struct slice *rest = &reading->rest;
    if (rest->size >= 2 && is_digit(rest->data[1]) &&
        (take_char(rest, '.') || take_char(rest, ',')))
        take_fraction_digits(reading);
}

static bool take_meridiem(struct reading *reading) {
    struct slice word = leading_word(reading->rest);
    if (slice_starts_with(slice_from(reading->rest, word.size), ".m."))
        word.size += 3;
    if (!slice_among(word, "am pm a.m. p.m."))
        return false;
    reading->meridiem = ascii_lower(word.data[0]) == 'a' ? BEFORE_NOON : AFTER_NOON;
    reading->rest = slice_from(reading->rest, word.size);
    return true;
}

static inline bool take_numeric_offset(struct slice *text, timestamp *offset) {
    struct slice rest = *text;
    bool negative = take_char(&rest, '-');
    int hours, minutes = 0;
    if ((!negative && !take_char(&rest, '+')) || !take_integer(&rest, 1, 2, &hours))
        return false;
    bool colon = take_char(&rest, ':');
    if ((!take_integer(&rest, 2, 2, &minutes) && colon) || hours > 18 || minutes > 59)
        return false;
    *offset = (negative ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    *text = rest;
    return true;
}

bool time_take_offset(struct slice *text, timestamp *offset) {
    struct slice word = leading_word(*text);
    if (word.size == 0)
        return take_numeric_offset(text, offset);
    TABLE_EACH (zone, zone_names) {
        if (slice_among(word, zone->names)) {
            *text = slice_from(*text, word.size);
            *offset = zone->hours * HOUR;
            if (zone->hours == 0)
                take_numeric_offset(text, offset);
            return true;
        }
    }
    return false;
}

static bool take_offset(struct reading *reading) {
    if (!time_take_offset(&reading->rest, &reading->offset))
        return false;
    reading->has_offset = true;
    return true;
}

/* What may follow a time whatever the pattern says, as in "3:04 PM -0700 (PDT)". */
__attribute__((noinline)) static bool take_ending(struct reading *reading) {
    struct slice *rest = &reading->rest;

    skip_spaces(rest);
    if (rest->size > 0 && is_letter(rest->data[0]) && take_meridiem(reading))
        skip_spaces(rest);
    if (rest->size > 0 && !reading->has_offset && take_offset(reading))
        skip_spaces(rest);
    if (rest->size == 0 || !reading->has_offset)
        return rest->size == 0;
    return leading_word(*rest).size == rest->size || is_one_of(rest->data[0], "([");
}

static int latest_year_passed(struct civil_time civil, timestamp now) {
    now += DAY; /* the writer's zone may be ahead of UTC */
    civil.year = civil_of_timestamp(now).year;
    for (int tries = 0; tries < 9; tries++, civil.year--)
        if (civil.day <= days_in_month(civil.year, civil.month) && timestamp_of_civil(civil) <= now)
            break;
    return civil.year;
}

static inline bool finish(struct reading *reading, timestamp now, struct written_time *written) {
    struct civil_time civil = reading->civil;
    if ((reading->rest.size > 0 && !take_ending(reading)) || civil.month < 1 || civil.month > 12)
        return false;
    if (reading->meridiem != NO_MERIDIEM && civil.hour <= 12)
        civil.hour = civil.hour % 12 + (reading->meridiem == AFTER_NOON ? 12 : 0);
    if (civil.year < 0)
        civil.year = latest_year_passed(civil, now);
    bool is_day_end = civil.hour == 24 && civil.minute == 0 && civil.second == 0;
    if (civil.day < 1 || civil.day > days_in_month(civil.year, civil.month) ||
        (civil.hour > 23 && !is_day_end) || civil.minute > 59 || civil.second > 60)
        return false;
    written->time = timestamp_of_civil(civil) + reading->day_of_year * DAY - reading->offset;
    written->has_offset = reading->has_offset;
    return true;
}

static inline int pair_at(uint64_t digits, int byte) {
    return (int)((digits >> 8 * byte & 0xFF) * 10 + (digits >> 8 * (byte + 1) & 0xFF));
}

/* "2020-07-12T00:41:10" in full, checked eight characters at a time. */
static inline bool take_full_iso(struct reading *reading) {
    const char *at = reading->rest.data;
    if (reading->rest.size < 19 || (at[10] != 'T' && at[10] != ' '))
        return false;
    uint64_t date = word_at(at) ^ word_at("0000-00-"),
             clock = word_at(at + 11) ^ word_at("00:00:00");
    /* Adding these carries out of a digit over 9, and out of a separator that differs at all. */
    uint64_t misfits = date | clock | (date + 0x0F06060F06060606U) | (clock + 0x06060F06060F0606U);
    if ((misfits & 0xF0F0F0F0F0F0F0F0U) || !is_digit(at[8]) || !is_digit(at[9]))
        return false;
    reading->civil = (struct civil_time){100 * pair_at(date, 0) + pair_at(date, 2),
                                         pair_at(date, 5),
                                         (at[8] - '0') * 10 + at[9] - '0',
                                         pair_at(clock, 0),
                                         pair_at(clock, 3),
                                         pair_at(clock, 6),
                                         0};
    reading->rest = slice_from(reading->rest, 19);
    take_fraction(reading);
    if (reading->rest.size == 1)
        reading->has_offset = take_char(&reading->rest, 'Z');
    return true;
}

__attribute__((flatten)) bool time_parse_iso(struct slice text, struct written_time *written) {
    struct reading reading = {.rest = text};
    struct slice *rest = &reading.rest;
    struct civil_time *civil = &reading.civil;
    if (take_full_iso(&reading))
        return finish(&reading, 0, written);
    if (!take_integer(rest, 4, 4, &civil->year) || !take_char(rest, '-') ||
        !take_integer(rest, 1, 2, &civil->month) || !take_char(rest, '-') ||
        !take_integer(rest, 1, 2, &civil->day))
        return false;
    if (take_char(rest, 'T') || take_char(rest, ' ') || take_char(rest, 't') ||
        take_char(rest, '_')) {
        skip_spaces(rest);
        if (take_integer(rest, 1, 2, &civil->hour) && take_char(rest, ':')) {
            if (!take_integer(rest, 2, 2, &civil->minute) ||
                (take_char(rest, ':') && !take_integer(rest, 2, 2, &civil->second)))
                return false;
            take_fraction(&reading);
        }
    }
    return finish(&reading, 0, written);
}

static inline bool scale_epoch(double epoch, const struct epoch_unit *unit, timestamp *time) {
    if (!(fabs(epoch) < unit->below))
        return false;
    /* Whole units and the fraction are scaled apart, so that no microsecond is rounded away. */
    if (unit->microseconds > 1) {
        int64_t whole = (int64_t)epoch;
        double fraction = (epoch - (double)whole) * unit->microseconds;
        *time = whole * (int64_t)unit->microseconds + (int64_t)(fraction + copysign(0.5, fraction));
    } else {
        *time = llround(epoch * unit->microseconds);
    }
    return *time > -700000 * DAY;
}

bool time_of_epoch(double epoch, timestamp *time) {
    TABLE_EACH (unit, epoch_units)
        if (fabs(epoch) < unit->below)
            return scale_epoch(epoch, unit, time);
    return false;
}

static const struct epoch_unit *epoch_unit_named(const char *format) {
    TABLE_EACH (unit, epoch_units)
        if (strcmp(format, unit->format) == 0)
            return unit;
    return NULL;
}

static bool parse_epoch(struct slice text, const char *format, struct written_time *written) {
    double epoch;
    const struct epoch_unit *unit = epoch_unit_named(format);
    written->has_offset = true;
    return number_parse(text, &epoch) &&
           (unit ? scale_epoch(epoch, unit, &written->time) : time_of_epoch(epoch, &written->time));
}

static bool match(struct reading *reading, const char *pattern);

static bool match_directive(struct reading *reading, const char *directive) {
    struct slice *rest = &reading->rest;
    struct civil_time *civil = &reading->civil;
    switch (*directive) {
    case 'Y':
        return take_integer(rest, 4, 4, &civil->year);
    case 'y':
        if (!take_integer(rest, 2, 2, &civil->year))
            return false;
        civil->year += civil->year < 69 ? 2000 : 1900;
        return true;
    case 'm':
        return take_integer(rest, 1, 2, &civil->month);
    case 'b':
    case 'B':
    case 'h':
        return (civil->month = take_name(rest, month_names, 12)) > 0;
    case 'd':
    case 'e':
        skip_spaces(rest);
        return reading->has_day = take_integer(rest, 1, 2, &civil->day);
    case 'j':
        reading->has_day = take_integer(rest, 1, 3, &reading->day_of_year);
        return --reading->day_of_year >= 0 && reading->day_of_year < 366;
    case 'H':
    case 'I':
        return take_integer(rest, 1, 2, &civil->hour);
    case 'M':
        return take_integer(rest, 1, 2, &civil->minute);
    case 'S':
        if (!take_integer(rest, 1, 2, &civil->second))
            return false;
        if (!directive[1] || directive[2] != '%' || directive[3] != 'f')
            take_fraction(reading);
        return true;
    case 'f':
        take_fraction_digits(reading);
        return true;
    case 'p':
        return take_meridiem(reading);
    case 'z':
    case 'Z':
        return take_offset(reading);
    case 'a':
    case 'A':
        take_name(rest, day_names, 7);
        return true;
    default:
        TABLE_EACH (shorthand, shorthands)
            if (shorthand->directive == *directive)
                return match(reading, shorthand->pattern);
        return take_char(rest, '%');
    }
}

static bool match(struct reading *reading, const char *pattern) {
    struct slice *rest = &reading->rest;
    for (; *pattern; pattern++) {
        if (rest->size == 0) /* only the time of day, or its tail, may be left out */
            return reading->has_day && !strpbrk(pattern, "YymdbBF");
        if (*pattern == '%' && pattern[1]) {
            if (!match_directive(reading, ++pattern))
                return false;
        } else if (*pattern == ' ') {
            size_t before = rest->size;
            if (!take_char(rest, ','))
                take_char(rest, 'T');
            skip_spaces(rest);
            if (rest->size == before)
                return false;
        } else if (!take_char(rest, *pattern)) {
            return strcmp(pattern + 1, "%S") == 0;
        }
    }
    return true;
}

static bool is_epoch_format(const char *format) {
    return strncmp(format, "epoch", 5) == 0 || strcmp(format, "%s") == 0;
}

bool time_parse(struct slice text, const char *format, timestamp now,
                struct written_time *written) {
    text = slice_trim(text);
    if (format[0] == 'i' && strcmp(format, "iso") == 0)
        return time_parse_iso(text, written);
    if ((format[0] == 'e' || format[1] == 's') && is_epoch_format(format))
        return parse_epoch(text, format, written);
    struct reading reading = {.rest = text, .civil = {.year = -1, .month = 1, .day = 1}};
    if (text.size > 0 && is_letter(text.data[0]) && !strpbrk(format, "aA") &&
        take_name(&reading.rest, day_names, 7)) {
        take_char(&reading.rest, ',');
        skip_spaces(&reading.rest);
    }
    return match(&reading, format) && finish(&reading, now, written);
}

const char *time_format_fault(const char *format) {
    if (slice_among(slice_of(format), "iso epoch %s") || epoch_unit_named(format))
        return NULL;
    if (!strchr(format, '%'))
        return format;
    for (const char *at = format; (at = strchr(at, '%')); at += 2)
        if (!is_one_of(at[1], "YymbBhdejHIMSfpzZaAFTRD%"))
            return at;
    return NULL;
}
