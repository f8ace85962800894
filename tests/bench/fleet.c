/*
 * Writes a healthy fleet to standard output, with any faults that are asked for. Each device draws
 * the same random numbers with or without them, so a fault changes only the cells that it names.
 */
#include "feedtop/base/file.h"
#include "feedtop/base/random.h"
#include "feedtop/base/timestamp.h"

#include <stdio.h>
#include <unistd.h>

#define START (1704067200 * SECOND) /* a Monday's midnight */
#define USAGE                                                                                      \
    "usage: fleet csv|json|labelled SEED DEVICES SPAN CADENCE [FAULT]...\n"                        \
    "A FAULT is KIND,FIRST_DEVICE,LAST_DEVICE,STEP,COLUMN,START,LENGTH,SIZE. Times are written\n"  \
    "like 36h. \"labelled\" is CSV with each device's site and firmware.\n"

enum { SITES = 10, LOST_ONE_IN = 100, EMPTY_ONE_IN = 500, FLUSH_SIZE = 1 << 20 };
#define JITTER_SHARE 0.2

/* Each kind of noise has a standard deviation of 1. */
static double flat_noise(struct random *random) {
    return (random_uniform(random) - 0.5) * sqrt(12);
}

static double skewed_noise(struct random *random) {
    return -log(1 - random_uniform(random)) - 1;
}

static double long_tailed_noise(struct random *random) {
    double size = -log(1 - random_uniform(random)) / M_SQRT2;
    return random_below(random, 2) ? size : -size;
}

/* A shape takes the share of the day that has passed. */
static double wave(double day) {
    return -cos(2 * M_PI * (day - 0.125));
}

static double two_shifts(double day) {
    return -cos(4 * M_PI * day);
}

static double daylight(double day) {
    return MAX(-cos(2 * M_PI * day), 0);
}

static const struct signal {
    const char *name;
    double level, swing, sd;
    double (*shape)(double day);
    double (*noise)(struct random *random);
    timestamp memory; /* how long its noise lingers */
    int places;
    double steps[2];    /* the resolutions of the fine and of the coarse devices */
    bool rests_at_zero; /* whenever its shape does */
} signals[] = {
    {"temp", 60, 4, 0.5, wave, random_normal, 0, 1, {0.1, 0.5}},
    {"pressure", 101, 0, 0.4, wave, random_normal, 20 * MINUTE, 2, {0.01, 0.1}},
    {"flow", 2, 12, 0.3, daylight, skewed_noise, 0, 2, {0.01, 0.1}, true},
    {"rpm", 1450, 40, 8, two_shifts, flat_noise, 0, 0, {1, 10}},
    {"volts", 230, 0, 1.2, wave, long_tailed_noise, 0, 1, {0.1, 1}},
};
enum { SIGNALS = COUNT_OF(signals) };

enum fault_kind {
    SILENCE,
    REJECTS,
    CLOCK, /* ahead by SIZE seconds */
    APPEARS,
    VANISHES,
    MISSING,
    STUCK,
    RETYPED,
    SPIKE, /* in one row, of SIZE standard deviations */
    SHIFT, /* of SIZE standard deviations */
    NOISE, /* SIZE times as much */
    SHAPE, /* the day is SIZE hours out of step */
};
static const char *const fault_names[] = {"silence",  "rejects", "clock", "appears",
                                          "vanishes", "missing", "stuck", "retyped",
                                          "spike",    "shift",   "noise", "shape"};

struct fault {
    enum fault_kind kind;
    uint32_t first, last, step;
    struct slice column;
    timestamp start, length;
    double size;
};

struct channel {
    double level, gain, noise, last;
    bool has_spiked;
};

struct device {
    struct random random;
    double phase;
    timestamp due;
    uint32_t id;
    struct channel channels[SIGNALS];
};

struct fleet {
    bool is_json, is_labelled;
    timestamp span, cadence;
    ARRAY(struct device) devices;
    ARRAY(struct fault) faults;
    struct buffer out, header, last_header;
};

static bool is_in_force(const struct fault *fault, timestamp time) {
    return time >= fault->start && time < fault->start + fault->length;
}

static bool strikes(const struct fault *fault, const struct device *device) {
    return is_in_force(fault, device->due) && device->id >= fault->first &&
           device->id <= fault->last && (device->id - fault->first) % fault->step == 0;
}

/* With no `column`, a fault of any. */
static const struct fault *find_fault(const struct fleet *fleet, const struct device *device,
                                      enum fault_kind kind, const char *column) {
    ARRAY_EACH (fault, &fleet->faults)
        if (fault->kind == kind && strikes(fault, device) &&
            (!column || slice_is(fault->column, column)))
            return fault;
    return NULL;
}

static double size_of(const struct fault *fault, double otherwise) {
    return fault ? fault->size : otherwise;
}

static double measure(const struct fleet *fleet, struct device *device, size_t index) {
    const struct signal *signal = &signals[index];
    struct channel *channel = &device->channels[index];
    double kept = signal->memory ? exp(-(double)fleet->cadence / (double)signal->memory) : 0;
    channel->noise = kept * channel->noise + sqrt(1 - kept * kept) * signal->noise(&device->random);

    const struct fault *spike = find_fault(fleet, device, SPIKE, signal->name);
    double off = size_of(find_fault(fleet, device, SHIFT, signal->name), 0) +
                 (channel->has_spiked ? 0 : size_of(spike, 0));
    channel->has_spiked = spike != NULL;
    double noise = channel->noise * size_of(find_fault(fleet, device, NOISE, signal->name), 1);
    double hours = size_of(find_fault(fleet, device, SHAPE, signal->name), 0);
    double shape = signal->shape((double)device->due / DAY + device->phase + hours / 24);
    double healthy = channel->level + channel->gain * (signal->swing * shape + signal->sd * noise);
    double value =
        (signal->rests_at_zero && shape == 0 ? 0 : healthy) + off * channel->gain * signal->sd;
    double step = signal->steps[device->id % 4 == 3];
    if (!find_fault(fleet, device, STUCK, signal->name))
        channel->last = round(value / step) * step;
    return channel->last;
}

static void begin_cell(struct fleet *fleet, struct slice name) {
    struct buffer *names = fleet->is_json ? &fleet->out : &fleet->header;
    buffer_add_string(&fleet->out, fleet->is_json ? "" : ",");
    buffer_add_string(names, fleet->is_json ? ",\"" : ",");
    buffer_add(names, name);
    buffer_add_string(names, fleet->is_json ? "\":" : "");
}

static void add_text(struct fleet *fleet, const char *name, const char *prefix, uint32_t number) {
    begin_cell(fleet, slice_of(name));
    buffer_add_string(&fleet->out, fleet->is_json ? "\"" : "");
    buffer_printf(&fleet->out, "%s%04u", prefix, number);
    buffer_add_string(&fleet->out, fleet->is_json ? "\"" : "");
}

static void add_decimal(struct buffer *out, double value, int places) {
    int64_t scale = (int64_t)powers_of_ten[places], digits = llround(fabs(value) * (double)scale);
    buffer_add_string(out, value < 0 ? "-" : "");
    integer_print(out, digits / scale);
    buffer_add_string(out, places > 0 ? "." : "");
    for (int64_t place = scale / 10; place > 0; place /= 10)
        buffer_add_char(out, (char)('0' + digits / place % 10));
}

static void add_reading(struct fleet *fleet, struct device *device, size_t index) {
    const char *name = signals[index].name;
    double value = measure(fleet, device, index);
    bool is_empty = random_below(&device->random, EMPTY_ONE_IN) == 0;
    if (find_fault(fleet, device, VANISHES, name))
        return;
    begin_cell(fleet, slice_of(name));
    if (is_empty || find_fault(fleet, device, MISSING, name))
        buffer_add_string(&fleet->out, fleet->is_json ? "null" : "");
    else if (find_fault(fleet, device, RETYPED, name))
        buffer_add_string(&fleet->out, fleet->is_json ? "\"high\"" : "high");
    else
        add_decimal(&fleet->out, value, signals[index].places);
}

static void add_cells(struct fleet *fleet, struct device *device) {
    timestamp ahead = (timestamp)(size_of(find_fault(fleet, device, CLOCK, NULL), 0) * 1e6);
    buffer_add_string(&fleet->header, "time");
    buffer_add_string(&fleet->out, fleet->is_json ? "{\"time\":\"" : "");
    if (find_fault(fleet, device, REJECTS, NULL))
        buffer_add_string(&fleet->out, "no time");
    else
        timestamp_print(&fleet->out, START + round_down(device->due + ahead, MILLISECOND));
    buffer_add_string(&fleet->out, fleet->is_json ? "\"" : "");
    add_text(fleet, "device", "pump-", device->id);
    for (size_t index = 0; index < SIGNALS; index++)
        add_reading(fleet, device, index);
    if (fleet->is_labelled) {
        add_text(fleet, "site", "site-", device->id % SITES);
        add_text(fleet, "firmware", "fw-", device->id % 7);
    }
    const struct fault *extra = find_fault(fleet, device, APPEARS, NULL);
    if (extra) {
        begin_cell(fleet, extra->column);
        add_decimal(&fleet->out, device->channels[0].noise, 2);
    }
    buffer_add_string(&fleet->out, fleet->is_json ? "}\n" : "\n");
}

/* CSV gets a new header before any row whose columns differ from the last one's. */
static void add_row(struct fleet *fleet, struct device *device) {
    size_t start = fleet->out.size;
    fleet->header.size = 0;
    add_cells(fleet, device);
    if (random_below(&device->random, LOST_ONE_IN) == 0 ||
        find_fault(fleet, device, SILENCE, NULL)) {
        fleet->out.size = start;
    } else if (!fleet->is_json &&
               !slice_equal(buffer_slice(&fleet->header), buffer_slice(&fleet->last_header))) {
        char *row = slice_duplicate(slice_from(buffer_slice(&fleet->out), start));
        fleet->out.size = start;
        buffer_printf(&fleet->out, "%s\n%s", buffer_string(&fleet->header), row);
        free(row);
        fleet->last_header.size = 0;
        buffer_add(&fleet->last_header, buffer_slice(&fleet->header));
    }
}

static void add_device(struct fleet *fleet, struct random *seeds) {
    struct device *device = ARRAY_PUSH(&fleet->devices);
    *device = (struct device){.random = {random_bits(seeds)},
                              .phase = (random_uniform(seeds) - 0.5) / 12,
                              .id = (uint32_t)fleet->devices.count - 1};
    for (size_t index = 0; index < SIGNALS; index++)
        device->channels[index] =
            (struct channel){.level = signals[index].level * (0.9 + 0.2 * random_uniform(seeds)),
                             .gain = 0.7 + 0.6 * random_uniform(seeds),
                             .noise = random_normal(seeds)};
}

static int compare_dues(const void *a, const void *b) {
    const struct device *x = a, *y = b;
    return x->due != y->due ? COMPARE(x->due, y->due) : COMPARE(x->id, y->id);
}

/* Every device reports once in each round, near its own place in it. */
static bool write_fleet(struct fleet *fleet) {
    for (timestamp round = 0; round < fleet->span; round += fleet->cadence) {
        ARRAY_EACH (device, &fleet->devices) {
            double place = (1 - JITTER_SHARE) * device->id / (double)fleet->devices.count +
                           JITTER_SHARE * random_uniform(&device->random);
            device->due = round + (timestamp)(place * (double)fleet->cadence);
        }
        ARRAY_SORT(&fleet->devices, compare_dues);
        ARRAY_EACH (device, &fleet->devices)
            add_row(fleet, device);
        if (fleet->out.size > FLUSH_SIZE || round + fleet->cadence >= fleet->span) {
            if (!file_write_all(STDOUT_FILENO, buffer_slice(&fleet->out)))
                return false;
            fleet->out.size = 0;
        }
    }
    return true;
}

static bool take_count(struct slice *text, uint32_t *count) {
    double number = 0;
    bool is_read = number_parse(slice_cut(text, ','), &number) && number >= 0;
    *count = is_read ? (uint32_t)MIN(number, 1e9) : 0;
    return is_read;
}

static bool read_fault(struct slice text, struct fault *fault) {
    struct slice name = slice_cut(&text, ',');
    while (fault->kind < COUNT_OF(fault_names) && !slice_is(name, fault_names[fault->kind]))
        fault->kind++;
    bool has_devices = take_count(&text, &fault->first) && take_count(&text, &fault->last) &&
                       take_count(&text, &fault->step) && fault->step > 0;
    fault->column = slice_cut(&text, ',');
    return fault->kind < COUNT_OF(fault_names) && has_devices &&
           duration_parse(slice_cut(&text, ','), &fault->start) &&
           duration_parse(slice_cut(&text, ','), &fault->length) &&
           number_parse(text, &fault->size);
}

static bool read_arguments(struct fleet *fleet, int count, char **arguments) {
    if (count < 6 || !slice_among(slice_of(arguments[1]), "csv json labelled") ||
        !duration_parse(slice_of(arguments[4]), &fleet->span) ||
        !duration_parse(slice_of(arguments[5]), &fleet->cadence) || fleet->cadence <= 0)
        return false;
    fleet->is_json = strcmp(arguments[1], "json") == 0;
    fleet->is_labelled = strcmp(arguments[1], "labelled") == 0;
    struct random seeds = {strtoull(arguments[2], NULL, 10)};
    for (unsigned long left = strtoul(arguments[3], NULL, 10); left > 0; left--)
        add_device(fleet, &seeds);
    for (int i = 6; i < count; i++)
        if (!read_fault(slice_of(arguments[i]), ARRAY_PUSH(&fleet->faults)))
            return false;
    return true;
}

int main(int count, char **arguments) {
    struct fleet fleet = {0};
    int status = read_arguments(&fleet, count, arguments) ? !write_fleet(&fleet) : 2;
    if (status == 2)
        fputs(USAGE, stderr);
    ARRAY_FREE(&fleet.devices);
    ARRAY_FREE(&fleet.faults);
    buffer_free(&fleet.out);
    buffer_free(&fleet.header);
    buffer_free(&fleet.last_header);
    return status;
}
