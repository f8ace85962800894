#include "junction.h"

#include "feedtop/order/clocks.h"

/* A side is held back once this many of its rows wait for their turn. */
enum { LONGEST_QUEUE = 16384, BATCHES_PER_STEP = 8 };

static bool has_ended(const struct junction_input *input) {
    return input->root->phase == PHASE_OVER || input->junction->is_stopping;
}

/* Rows that wait for their feed to commit are rows all the same. */
static bool is_idle(const struct junction_input *input) {
    const struct feed *root = input->root;
    return root->is_waiting && (input->pipeline || !root->pipeline) &&
           (root->inputs.last_live == TIME_NONE ||
            feed_idle_time(root, steady_clock()) >= SETTLING_PAUSE);
}

static bool has_caught_up(const struct junction_input *input) {
    return has_ended(input) ||
           (input->pipeline ? input->root->phase == PHASE_LIVE : is_idle(input));
}

static void begin_side(void *context, const struct pipeline *pipeline) {
    struct junction_input *input = context;
    input->pipeline = pipeline;
    join_begin_side(input->junction->join, input->side, pipeline_scope(pipeline));
}

static void take_rows(void *context, const struct batch *batch) {
    struct junction_input *input = context;
    const struct feed *root = input->root;
    if (root->phase == PHASE_LIVE && input->live_from == TIME_NONE) {
        input->live_from = batch->times[0];
        input->live_since = steady_clock();
    }
    join_take(input->junction->join, input->side, batch,
              input->keeps_order && root->phase < PHASE_LIVE);
}

/* An idle source's clock falls back when its rows resume, so how far it has run on is worked out
 * afresh each time. */
static void advance_side(void *context, timestamp now, bool is_running_on) {
    struct junction_input *input = context;
    if (!is_running_on || input->root->junction)
        join_advance_side(input->junction->join, input->side, now);
}

void junction_open(struct feed *feed, struct feed *first) {
    const struct settings *settings = feed->plan->settings;
    struct junction *junction = feed->junction = NEW(struct junction);
    *junction = (struct junction){join_new(settings, feed->settings, feed->family.references),
                                  .clock = TIME_NONE};
    feed->inputs.last_live = TIME_NONE;
    feed->is_settled = feed->has_inferred = true;
    feed->family.is_on_trial = false;
    for (enum join_side side = 0; side < SIDE_COUNT; side++) {
        struct junction_input *input = &junction->inputs[side];
        struct member *member = NULL;
        *input = (struct junction_input){junction, side, first, .live_from = TIME_NONE};
        while (!(member = family_member(&input->root->family,
                                        feed_joined(settings, feed->settings, side))))
            input->root++;
        input->keeps_order =
            !input->root->junction && family_keeps_order(&input->root->family, member);
        family_add_outlet(&input->root->family, member,
                          (struct outlet){begin_side, take_rows, advance_side, input,
                                          .needs_final_rows = !input->root->junction});
        feed->family.has_pivot |= input->root->family.has_pivot;
    }
}

static timestamp own_clock(const struct junction_input *input) {
    return join_side_status(input->junction->join, input->side).clock;
}

static timestamp run_on_time(const struct junction_input *input, timestamp now) {
    return input->root->junction
               ? 0
               : MAX(feed_idle_time(input->root, now) - input->root->settings->lateness, 0);
}

/* Where an idle side's clock has come to. */
static timestamp idle_clock(const struct feed *feed, const struct junction_input *input,
                            timestamp now) {
    const struct junction_input *other = &input->junction->inputs[!input->side];
    const struct feed *root = input->root;
    timestamp clock = own_clock(input), written = root->inputs.all.count > 0
                                                      ? root->inputs.all.items[0].source->modified
                                                      : TIME_NONE;
    if (root->junction)
        return clock;
    /* Two files that have not grown are shown as they were, and an empty one says nothing of the
     * past. */
    if (feed->inputs.last_live == TIME_NONE &&
        (!feed_runs_on_when_idle(feed) ||
         (clock == TIME_NONE && written != TIME_NONE && !has_caught_up(other))))
        return MAX(clock, own_clock(other));
    if (clock == TIME_NONE)
        return other->live_from == TIME_NONE ? TIME_NONE
                                             : other->live_from + (now - other->live_since);
    bool is_unwritten = root->inputs.last_live == TIME_NONE && written != TIME_NONE;
    return clock + (is_unwritten ? MAX(wall_clock() - written, run_on_time(input, now))
                                 : run_on_time(input, now));
}

static struct join_limits limits_of(const struct feed *feed) {
    const struct junction *junction = feed->junction;
    struct join_limits limits = {{TIME_NEVER, TIME_NEVER},
                                 TIME_NEVER,
                                 0,
                                 feed->plan->memory / feed->plan->settings->feeds.count};
    timestamp now = steady_clock(), furthest = TIME_NONE;
    TABLE_EACH (input, junction->inputs) {
        struct join_side_status status = join_side_status(junction->join, input->side);
        bool is_quiet = !has_ended(input) && is_idle(input);
        timestamp clock = has_ended(input) ? TIME_NEVER
                          : is_quiet       ? idle_clock(feed, input, now)
                                           : status.clock;
        limits.settled = MIN(limits.settled, clock);
        furthest = MAX(furthest, status.clock + (is_quiet && status.clock != TIME_NONE &&
                                                         feed_runs_on_when_idle(feed)
                                                     ? run_on_time(input, now)
                                                     : 0));
        /* An idle side holds back only the rows that could not match any of its own yet. */
        limits.turns[input->side] = MIN(limits.turns[input->side], is_quiet ? TIME_NEVER : clock);
        limits.turns[!input->side] =
            MIN(limits.turns[!input->side],
                is_quiet ? MAX(clock, status.newest + feed->settings->within.length) + 1 : clock);
        limits.grace =
            input->keeps_order && input->root->phase != PHASE_LIVE ? limits.grace : JITTER;
    }
    if (limits.settled != TIME_NEVER &&
        (is_idle(&junction->inputs[SIDE_LEFT]) || is_idle(&junction->inputs[SIDE_RIGHT])))
        limits.settled = MIN(limits.settled, has_ended(&junction->inputs[SIDE_LEFT]) ||
                                                     has_ended(&junction->inputs[SIDE_RIGHT])
                                                 ? furthest + feed_idle_time(feed, now)
                                                 : furthest);
    return limits;
}

bool junction_begin(struct feed *feed, struct error *error) {
    struct junction *junction = feed->junction;
    struct pipeline_plan plan =
        pipeline_plan_heir(junction->inputs[SIDE_LEFT].pipeline, feed->settings, false);
    plan.schema = join_schema(junction->join);
    plan.expects_live_rows = feed->follows || !feed_is_recorded(feed);
    family_renew(&feed->family, plan);
    feed->pipeline = feed->family.members.items[0].pipeline;
    return feed_commit(feed, error);
}

void junction_transfer(struct junction *junction, struct codec *codec) {
    join_transfer(junction->join, codec);
    if (!codec->truncated)
        CODEC_VALUE(codec, junction->clock);
}

static bool begin(struct feed *feed, struct error *error) {
    struct junction *junction = feed->junction;
    const struct junction_input *left = &junction->inputs[SIDE_LEFT],
                                *right = &junction->inputs[SIDE_RIGHT];
    if (!feed->pipeline && left->pipeline && (right->pipeline || has_caught_up(right)) &&
        !junction_begin(feed, error))
        return false;
    if (!feed->pipeline || !right->pipeline || junction->is_checked)
        return true;
    junction->is_checked = true;
    bool is_final = !feed->follows && feed_is_recorded(feed) && !feed->family.has_pivot;
    TABLE_EACH (input, junction->inputs)
        is_final &= input->root->junction || input->root->reader->sampled_rows > 0;
    return join_check(junction->join, !is_final, error) &&
           family_check(&feed->family, is_final, false, error);
}

/* Its rows are live once both sides have caught up, and one has had a live row. */
static void follow_inputs(struct feed *feed) {
    bool have_caught_up = true;
    feed->is_rehashing = false;
    TABLE_EACH (input, feed->junction->inputs) {
        const struct feed *root = input->root;
        if (has_caught_up(input) && input->live_from == TIME_NONE &&
            (input->live_from = own_clock(input)) != TIME_NONE)
            input->live_since = steady_clock();
        have_caught_up &= has_caught_up(input);
        feed->is_rehashing |= root->is_rehashing;
        feed->resumes_delivery |= root->resumes_delivery;
        feed->is_successor |= root->is_successor;
        feed->has_replaced_source |= root->has_replaced_source;
        feed->inputs.last_live = MAX(feed->inputs.last_live, root->inputs.last_live);
        feed->has_live_rows |= root->has_live_rows;
    }
    if (have_caught_up && feed->phase == PHASE_AT_REST && !feed->junction->is_busy &&
        feed->junction->has_drained)
        feed_go_live(feed);
    feed->junction->has_drained = have_caught_up;
}

static enum feed_step wait_for_inputs(struct feed *feed, struct join_limits limits, timestamp due) {
    const struct junction *junction = feed->junction;
    timestamp now = steady_clock();
    feed->is_waiting = true;
    TABLE_EACH (input, junction->inputs)
        feed->is_waiting &= has_ended(input) || is_idle(input);
    if (feed->phase != PHASE_LIVE || junction->clock == TIME_NONE ||
        (feed_is_recorded(feed) && !feed->follows && !feed_is_replay(feed)))
        return STEP_WAITS;
    bool runs_on = feed->is_waiting && feed_runs_on_when_idle(feed);
    timestamp wait = family_pass_time(&feed->family, junction->clock,
                                      runs_on ? MAX(feed_idle_time(feed, now), 1) : 0);
    if (runs_on)
        feed->wake_at = now + MAX(MIN(wait, due - limits.settled), SOURCE_RETRY);
    if (feed->is_waiting && !feed->is_rehashing)
        feed_resume_delivery(feed);
    return STEP_WAITS;
}

enum feed_step junction_step(struct feed *feed, struct error *error) {
    struct junction *junction = feed->junction;
    bool is_over =
        has_ended(&junction->inputs[SIDE_LEFT]) && has_ended(&junction->inputs[SIDE_RIGHT]);
    if (!begin(feed, error) || (feed->pipeline && !family_check_faults(&feed->family, error)))
        return STEP_FAILED;
    if (!feed->pipeline) {
        feed->is_waiting = is_idle(&junction->inputs[SIDE_LEFT]);
        feed->phase = is_over ? PHASE_OVER : feed->phase;
        return STEP_WAITS;
    }
    enum feed_phase phase = feed->phase;
    bool had_drained = junction->has_drained, has_worked = false;
    follow_inputs(feed);
    struct join_limits limits = limits_of(feed);
    struct join_progress progress = {.has_worked = true};
    for (int batches = 0; batches < BATCHES_PER_STEP && progress.has_worked; batches++) {
        progress = join_work(junction->join, limits);
        has_worked |= progress.has_worked;
        feed_apply(feed, progress.rows, feed->has_live_rows && junction->has_drained,
                   feed->is_rehashing);
        junction->clock = progress.clock == TIME_NEVER ? junction->clock : progress.clock;
        if (progress.is_at_milestone && junction->clock != TIME_NONE)
            family_pass_time(&feed->family, junction->clock - 1, 0);
        if (progress.has_shed)
            feed_warn_of_memory(feed, "at the --memory limit: a join lets go of rows before within "
                                      "has passed, so matches may be missed");
    }
    junction->is_busy = progress.has_worked;
    if (is_over && !has_worked) {
        timestamp end =
            MAX(own_clock(&junction->inputs[SIDE_LEFT]), own_clock(&junction->inputs[SIDE_RIGHT]));
        family_pass_time(&feed->family, end, 0);
        return feed_finish(feed, error) && (!feed->family.has_pivot || feed->plan->only_infers ||
                                            join_check(junction->join, false, error))
                   ? STEP_WORKED
                   : STEP_FAILED;
    }
    return has_worked || phase != feed->phase || had_drained != junction->has_drained
               ? STEP_WORKED
               : wait_for_inputs(feed, limits, progress.due);
}

/* The source that the join's clock waits for. */
static const struct feed *slowest_source(const struct junction_input *input) {
    if (has_ended(input) || is_idle(input))
        return NULL;
    const struct junction *inner = input->root->junction;
    if (!inner || inner->is_busy || input->root->is_held)
        return input->root;
    const struct junction_input *left = &inner->inputs[SIDE_LEFT],
                                *right = &inner->inputs[SIDE_RIGHT];
    return slowest_source(
        has_ended(left) || (!has_ended(right) && own_clock(right) < own_clock(left)) ? right
                                                                                     : left);
}

const struct feed *junction_awaited(const struct feed *feed, enum join_side side) {
    const struct junction *junction = feed->junction;
    const struct junction_input *other = &junction->inputs[!side];
    if (join_side_status(junction->join, side).queued < LONGEST_QUEUE)
        return NULL;
    if (junction->is_busy || feed->is_held)
        return feed;
    return own_clock(other) < own_clock(&junction->inputs[side]) ? slowest_source(other) : NULL;
}

void junction_free(struct junction *junction) {
    if (junction)
        join_free(junction->join);
    free(junction);
}
