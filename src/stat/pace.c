/* Each run of ten rows votes for a window. Medians of the votes shrug off bursts and outages. */
#include "feedtop/stat/pace.h"

enum { ROWS_WANTED = 10, WINDOW_CHOICES = 9 };

static const timestamp windows[WINDOW_CHOICES] = {
    10 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, WEEK, MONTH};

struct device_pace {
    timestamp run_start, newest;
    uint32_t rows;
    uint32_t run_votes[WINDOW_CHOICES];
    uint32_t gap_votes[WINDOW_CHOICES]; /* for a device with no whole run yet */
};

static size_t window_holding(timestamp run) {
    size_t choice = 0;
    /* A twentieth of slack keeps a jittery 1 Hz feed at 10s. */
    while (choice + 1 < WINDOW_CHOICES && run > windows[choice] + windows[choice] / 20)
        choice++;
    return choice;
}

void pace_observe(struct pace *pace, uint32_t device, timestamp time) {
    if (device >= pace->devices.count)
        ARRAY_RESIZE(&pace->devices, (size_t)device + 1);
    struct device_pace *own = &pace->devices.items[device];
    pace->rows++;
    if (own->rows > 0 && own->rows < ROWS_WANTED)
        own->gap_votes[window_holding(MIN(llabs(time - own->newest), MONTH) * ROWS_WANTED)]++;
    if (own->rows % ROWS_WANTED == 0) {
        if (own->rows > 0)
            own->run_votes[window_holding(llabs(time - own->run_start))]++;
        own->run_start = time;
    }
    own->newest = time;
    own->rows++;
}

static size_t median_vote(const uint32_t votes[WINDOW_CHOICES]) {
    uint64_t total = 0, below = 0;
    for (size_t i = 0; i < WINDOW_CHOICES; i++)
        total += votes[i];
    size_t choice = 0;
    for (; choice < WINDOW_CHOICES && total > 0; choice++) {
        below += votes[choice];
        if (2 * below >= total)
            return choice;
    }
    return WINDOW_CHOICES;
}

timestamp pace_window(const struct pace *pace) {
    uint32_t votes[WINDOW_CHOICES + 1] = {0};
    ARRAY_EACH (device, &pace->devices)
        votes[median_vote(device->rows > ROWS_WANTED ? device->run_votes : device->gap_votes)]++;
    size_t choice = median_vote(votes);
    return choice < WINDOW_CHOICES ? windows[choice] : 0;
}

timestamp pace_window_holding(timestamp run) {
    return windows[window_holding(run)];
}

void pace_transfer(struct pace *pace, struct codec *codec) {
    CODEC_ARRAY(codec, &pace->devices);
    CODEC_VALUE(codec, pace->rows);
}

void pace_free(struct pace *pace) {
    ARRAY_FREE(&pace->devices);
}
