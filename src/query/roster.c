/* Keeps the devices in order of name, taking in new ones a few thousand at a time. */
#include "feedtop/base/utf8.h"
#include "state.h"

enum { MOST_NEWCOMERS = 8192, LONGEST_MEASURED_NAME = 200 };

struct newcomer {
    struct slice name;
    struct known_device known;
};

static int compare_newcomers(const void *a, const void *b) {
    return slice_compare_natural(((const struct newcomer *)a)->name,
                                 ((const struct newcomer *)b)->name);
}

/* Drops the retired devices. Returns, by id, which are listed. */
static bool *drop_retired(struct roster *roster, const struct subject *subject) {
    bool *is_listed = NEW_ARRAY(bool, subject->devices->by_id.count);
    size_t kept = 0;
    ARRAY_EACH (known, &roster->devices) {
        if (is_still_known(subject, *known)) {
            is_listed[known->device] = true;
            roster->devices.items[kept++] = *known;
        }
    }
    roster->devices.count = kept;
    return is_listed;
}

/* From the back, each to the place that a binary search finds for it. */
static void merge(struct roster *roster, const struct subject *subject,
                  const struct newcomer *newcomers, size_t count) {
    size_t end = roster->devices.count;
    ARRAY_RESIZE(&roster->devices, end + count);
    struct known_device *devices = roster->devices.items;
    while (count-- > 0) {
        size_t low = 0, high = end;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (slice_compare_natural(names_get(subject->devices, devices[middle].device),
                                      newcomers[count].name) < 0)
                low = middle + 1;
            else
                high = middle;
        }
        memmove(&devices[low + count + 1], &devices[low], (end - low) * sizeof *devices);
        devices[low + count] = newcomers[count].known;
        end = low;
    }
}

static void take_newcomers(struct roster *roster, const struct subject *subject) {
    const struct names *devices = subject->devices;
    bool *is_listed = drop_retired(roster, subject);
    ARRAY(struct newcomer) newcomers = {0};
    for (uint32_t id = 0; id < devices->by_id.count && newcomers.count < MOST_NEWCOMERS; id++) {
        struct slice name = names_get(devices, id);
        if (is_listed[id] || !name.data)
            continue;
        *ARRAY_PUSH(&newcomers) = (struct newcomer){name, {id, devices->by_id.items[id].hash}};
        name = subject->schema->key.count ? name : slice_of(subject->settings->name);
        if (name.size > roster->longest_name / 4)
            roster->longest_name = MAX(
                roster->longest_name, utf8_visible_width(slice_first(name, LONGEST_MEASURED_NAME)));
    }
    ARRAY_SORT(&newcomers, compare_newcomers);
    merge(roster, subject, newcomers.items, newcomers.count);
    roster->is_whole = newcomers.count < MOST_NEWCOMERS;
    roster->version = subject->devices_version;
    ARRAY_FREE(&newcomers);
    free(is_listed);
}

void roster_update(struct roster *roster, const struct answer *answer) {
    roster->is_whole &= roster->version == answer->subject->devices_version;
    for (bool is_first = true;
         !roster->is_whole && (is_first || steady_clock() < answer->asking.deadline);
         is_first = false)
        take_newcomers(roster, answer->subject);
}
