#include "feedtop/alert/health.h"

#include "checker.h"
#include "feedtop/base/utf8.h"

/* By sensitivity: normal, low, high. */
static const struct {
    timestamp down_for;
    uint64_t one_reject_in, rejects_beyond; /* that share, which make an alert */
} limits[] = {{3 * SECOND, 20, 10}, {MINUTE, 4, 50}, {0, 100, 3}};

/* A connection that has only just been made may drop again. */
#define UP_FOR SECOND
/* A backlog closes in on the wall clock or falls behind. A wrong clock keeps this steady. */
#define STEADY_WITHIN (10 * SECOND)
#define STEADY_FOR MINUTE
enum { STEADY_ROWS = 3, CAUSE_SIZE = 120 };

struct verdict {
    uint64_t row; /* how many come before it */
    bool is_firing;
    char *message;
};

struct health {
    struct alert_settings untuned;
    const struct alert_settings *settings;
    struct {
        uint64_t rows, rejects, passed;
        /* Page's CUSUM (1954), in rows: each reject adds to it, and each row pays one off. */
        uint64_t debt, rows_before, rejects_before;
        bool is_firing;
    } records;
    ARRAY(struct verdict) verdicts;
    size_t next_verdict;
    struct {
        timestamp offset, since;
        uint32_t rows;
        bool is_firing;
    } clock;
    bool is_down;
    struct alert_event event;
    struct buffer message;
};

struct health *health_new(const struct settings *settings, const struct feed_settings *feed) {
    struct health *health = NEW(struct health);
    health->untuned.name = watch_source.name;
    if ((health->settings = watch_tuning(settings, feed, &health->untuned)))
        return health;
    free(health);
    return NULL;
}

static const struct alert_event *event_of(struct health *health, uint32_t part, bool is_firing,
                                          const char *message) {
    health->event =
        event_under(health->settings,
                    (struct alert_event){
                        .device = NO_ID, .is_firing = is_firing, .message = message, .part = part});
    return &health->event;
}

static void add_verdict(struct health *health, uint64_t row, struct slice message) {
    health->records.is_firing = !health->records.is_firing;
    *ARRAY_PUSH(&health->verdicts) =
        (struct verdict){row, health->records.is_firing, slice_duplicate(message)};
}

static void take_rows(struct health *health, uint64_t rows) {
    if (health->records.is_firing && rows >= health->records.debt)
        add_verdict(health, health->records.rows + health->records.debt,
                    slice_of("rows are being read again"));
    health->records.debt -= MIN(health->records.debt, rows);
    health->records.rows += rows;
}

static void report_rejects(struct health *health, const char *cause) {
    uint64_t rejects = health->records.rejects - health->records.rejects_before,
             before = health->records.rows_before + health->records.rejects_before;
    health->message.size = 0;
    buffer_printf(&health->message, "%s of the last %s rows rejected", count_label(rejects).text,
                  count_label(health->records.rows + health->records.rejects - before).text);
    if (before > 0)
        buffer_printf(&health->message, ", usually %s",
                      percent_label((double)health->records.rejects_before / (double)before).text);
    buffer_printf(&health->message, ": %.*s", SLICE_ARGS(utf8_first(slice_of(cause), CAUSE_SIZE)));
    add_verdict(health, health->records.rows, buffer_slice(&health->message));
}

static void take_reject(struct health *health, const struct reject *reject) {
    uint64_t weight = limits[health->settings->sensitivity].one_reject_in - 1,
             most = weight * limits[health->settings->sensitivity].rejects_beyond;
    if (health->records.debt == 0) {
        health->records.rows_before = health->records.rows;
        health->records.rejects_before = health->records.rejects;
    }
    health->records.rejects++;
    /* It may run up beyond the limit, so that a share near the threshold is one long alert. */
    health->records.debt = MIN(health->records.debt + weight, 3 * most);
    if (health->records.debt >= most && !health->records.is_firing)
        report_rejects(health, reject->cause);
}

static void drop_verdicts(struct health *health) {
    ARRAY_EACH (verdict, &health->verdicts)
        free(verdict->message);
    health->verdicts.count = health->next_verdict = 0;
}

/* Verdicts are kept only for rows that wait in a sort, which may go on more than once. */
void health_take_records(struct health *health, const struct batch *batch) {
    if (health->records.passed == health->records.rows && health_rows_to_go(health) == UINT64_MAX)
        drop_verdicts(health);
    size_t taken = 0;
    ARRAY_EACH (reject, &batch->rejects) {
        size_t row = CLAMP(reject->row, taken, batch->rows);
        take_rows(health, row - taken);
        take_reject(health, reject);
        taken = row;
    }
    take_rows(health, batch->rows - taken);
}

uint64_t health_rows_to_go(const struct health *health) {
    if (health->next_verdict == health->verdicts.count)
        return UINT64_MAX;
    uint64_t row = health->verdicts.items[health->next_verdict].row;
    return row - MIN(health->records.passed, row);
}

void health_pass_rows(struct health *health, size_t rows) {
    health->records.passed += rows;
}

const struct alert_event *health_take_due(struct health *health) {
    if (health_rows_to_go(health) > 0)
        return NULL;
    const struct verdict *verdict = &health->verdicts.items[health->next_verdict++];
    return event_of(health, PART_REJECTS, verdict->is_firing, verdict->message);
}

void health_rewind(struct health *health, bool is_read_again) {
    health->records.passed = health->next_verdict = 0;
    memset(&health->clock, 0, sizeof health->clock);
    if (!is_read_again)
        return;
    memset(&health->records, 0, sizeof health->records);
    drop_verdicts(health);
}

const struct alert_event *health_check_sources(struct health *health, const char *trouble,
                                               timestamp lasted) {
    if (health->is_down == (trouble != NULL) ||
        lasted < (trouble ? limits[health->settings->sensitivity].down_for : UP_FOR))
        return NULL;
    health->is_down = trouble;
    return event_of(health, PART_OUTAGE, trouble, trouble ? trouble : "up again");
}

const struct alert_event *health_check_clock(struct health *health, timestamp feed_clock,
                                             timestamp arrival) {
    timestamp offset = feed_clock - arrival,
              tolerance = clock_tolerances[health->settings->sensitivity];
    if (health->clock.rows == 0 || llabs(offset - health->clock.offset) > STEADY_WITHIN) {
        health->clock.offset = offset;
        health->clock.since = arrival;
        health->clock.rows = 0;
    }
    health->clock.rows += health->clock.rows < STEADY_ROWS;
    bool is_off = health->clock.is_firing
                      ? llabs(offset) > tolerance / 2
                      : llabs(offset) > tolerance && health->clock.rows == STEADY_ROWS &&
                            arrival - health->clock.since >= STEADY_FOR;
    if (is_off == health->clock.is_firing)
        return NULL;
    health->clock.is_firing = is_off;
    health->message.size = 0;
    buffer_printf(&health->message, "the rows' times are %s %s this machine's clock",
                  duration_label(llabs(offset)).text, offset > 0 ? "ahead of" : "behind");
    return event_of(health, PART_FEED_CLOCK, is_off,
                    is_off ? buffer_string(&health->message) : "the rows' times are right again");
}

const struct alert_settings *health_settings(const struct health *health) {
    return health->settings;
}

bool health_is_down(const struct health *health) {
    return health->is_down;
}

void health_forget_outage(struct health *health) {
    health->is_down = false;
}

/* A feed is saved only when every row that it has read has gone on, and so has every verdict. */
void health_transfer(struct health *health, struct codec *codec) {
    CODEC_VALUE(codec, health->records);
    CODEC_VALUE(codec, health->clock);
    CODEC_VALUE(codec, health->is_down);
}

void health_free(struct health *health) {
    if (!health)
        return;
    drop_verdicts(health);
    ARRAY_FREE(&health->verdicts);
    buffer_free(&health->message);
    free(health);
}
