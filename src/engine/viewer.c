#include "viewer.h"

#include "mirror.h"

/* News is shown at once, a read's progress often, and a busy feed's figures once a second. */
#define NEWS_INTERVAL (40 * MILLISECOND)
#define PROGRESS_INTERVAL (200 * MILLISECOND)
#define FIGURES_INTERVAL SECOND
#define RESTING_INTERVAL (30 * SECOND)
/* Long work for a view is done in slices of this, so that a key never waits for more than one. */
#define TIME_SLICE (8 * MILLISECOND)
/* Views that nobody asked for take at most one part in this many of the engine's time. */
enum { COST_SHARE = 8 };
/* With more devices times columns, a pause makes no copy and only holds the screen's clock. */
enum { MOST_FROZEN_SERIES = 5000 };

bool viewer_open(struct viewer *viewer, struct feed *feeds, size_t count, struct error *error) {
    *viewer = (struct viewer){0};
    pthread_mutex_init(&viewer->lock, NULL);
    if (!doorbell_open(&viewer->bell, error))
        return false;
    viewer->watched = NEW_ARRAY(struct watched_feed, feeds->plan->settings->feeds.count);
    for (struct feed *feed = feeds; feed < feeds + count; feed++)
        ARRAY_EACH (member, &feed->family.members)
            if (!member->settings->is_hidden)
                viewer->watched[viewer->count++] =
                    (struct watched_feed){feed, member, query_new(), .paused_at = TIME_NEVER};
    return true;
}

void viewer_inherit(struct viewer *viewer, struct viewer *old) {
    viewer->posted = old->posted;
    viewer->answered = old->answered;
    for (size_t i = 0; i < viewer->count; i++) {
        for (struct watched_feed *former = old->watched; former < old->watched + old->count;
             former++) {
            if (strcmp(former->member->settings->name, viewer->watched[i].member->settings->name) !=
                0)
                continue;
            query_free(viewer->watched[i].query);
            query_restart(viewer->watched[i].query = former->query);
            former->query = NULL;
            viewer->watched[i].paused_at = former->paused_at;
            viewer->current = former == &old->watched[old->current] ? i : viewer->current;
        }
    }
}

/* The screen stays at the time of a pause, though its copy of the rows is gone. */
static void drop_copy(struct watched_feed *watched) {
    pipeline_free(watched->frozen);
    watched->frozen = NULL;
}

static void thaw(struct watched_feed *watched) {
    drop_copy(watched);
    watched->paused_at = TIME_NEVER;
}

static void freeze(struct watched_feed *watched) {
    struct subject subject = pipeline_subject(watched->member->pipeline);
    watched->paused_at = subject.now;
    if (names_count(subject.devices) * subject.schema->columns.count <= MOST_FROZEN_SERIES)
        watched->frozen = pipeline_freeze(watched->member->pipeline);
}

static timestamp horizon_of(const struct watched_feed *watched) {
    return watched->frozen ? TIME_NEVER : watched->paused_at;
}

/* New settings may leave no row that old, or give the feed another kind of time. */
static bool is_pause_out_of_reach(const struct watched_feed *watched) {
    const struct pipeline *pipeline = watched->member->pipeline;
    return pipeline && horizon_of(watched) < pipeline_subject(pipeline).first_time;
}

static int64_t turns_of(const struct viewer *viewer, const struct view_request *request,
                        enum turn turn) {
    return request->turns[turn] - viewer->answered.turns[turn];
}

static void steer_replay(const struct viewer *viewer, struct watched_feed *watched,
                         const struct view_request *request) {
    struct pacer *pacer = &watched->feed->pacer;
    pacer->is_held = request->is_paused && watched->state == FEED_REPLAYING;
    pacer->steps += pacer->is_held ? (uint64_t)turns_of(viewer, request, TURN_STEP) : 0;
    if (feed_is_replay(watched->feed))
        pacer->replay.speed = CLAMP(
            ldexp(pacer->replay.speed, (int)turns_of(viewer, request, TURN_SPEED)), 1e-3, 1e9);
}

static void obey_alert_commands(struct viewer *viewer, struct watched_feed *watched,
                                const struct view_request *request,
                                const struct view_request *previous) {
    for (uint64_t i = first_fresh_command(request, previous);
         watched->member->pipeline && i < request->command_count; i++) {
        const struct view_command *command = &request->commands[i % VIEW_COMMANDS];
        if (command->kind != COMMAND_ACKNOWLEDGE && command->kind != COMMAND_MUTE)
            continue;
        pipeline_obey(watched->member->pipeline, command);
        if (watched->feed->mirror && !mirror_send_wishes(watched->feed, &viewer->refusal))
            viewer->refusal_serial = request->serial;
        else if (watched->frozen)
            pipeline_obey(watched->frozen, command);
        family_catch_up(&watched->feed->family); /* with what a mute had kept back */
    }
}

/* A replay really stops. A live feed runs on, while the screen looks at a copy. */
static void follow_commands(struct viewer *viewer, struct watched_feed *watched,
                            const struct view_request *request) {
    struct feed *feed = watched->feed;
    if (watched == viewer->watched || watched[-1].feed != feed)
        steer_replay(viewer, watched, request);
    if (watched->restarts != feed->restarts) {
        query_restart(watched->query);
        recall_free(&watched->recall);
        close_up_free(&watched->close_up);
        drop_copy(watched);
    }
    if (!request->is_paused || turns_of(viewer, request, TURN_STEP) > 0 ||
        is_pause_out_of_reach(watched))
        thaw(watched);
    watched->restarts = feed->restarts;
    enum feed_state state = feed_state(feed);
    if (request->is_paused && watched->paused_at == TIME_NEVER && state != FEED_REPLAYING &&
        feed->pipeline && feed->phase == PHASE_LIVE && pipeline_totals(feed->pipeline).rows > 0)
        freeze(watched);
}

static void measure_rate(struct watched_feed *watched, timestamp now) {
    if (watched->rows < watched->rate_rows || watched->rate_at == 0 ||
        watched->state == FEED_READING ||
        watched->rate_at - watched->first_row_at < PROGRESS_INTERVAL) {
        watched->rate = NAN;
    } else if (now - watched->rate_at >= FIGURES_INTERVAL - NEWS_INTERVAL) {
        double rate =
            (double)(watched->rows - watched->rate_rows) / seconds_of(now - watched->rate_at);
        watched->rate = isnan(watched->rate) ? rate : (watched->rate + rate) / 2;
    } else {
        return;
    }
    watched->rate_at = now;
    watched->rate_rows = watched->rows;
}

static const struct pipeline *shown_pipeline(const struct watched_feed *watched) {
    return watched->frozen ? watched->frozen : watched->member->pipeline;
}

static void answer_rows(struct watched_feed *watched, struct asking asking, struct view *view) {
    const struct view_request *request = asking.request;
    struct subject subject = view->has_rows ? pipeline_subject(shown_pipeline(watched))
                                            : (struct subject){.now = TIME_NEVER};
    bool is_of_device = (request->is_of_device || request->screen != SCREEN_ROWS) &&
                        view->has_rows && subject.schema->key.count > 0;
    struct rows_question question = {
        request,
        watched->member,
        is_of_device ? view->selected : NULL,
        query_moment(watched->query),
        request->is_paused || feed_is_replay(watched->feed) ? MIN(subject.now, asking.horizon)
                                                            : TIME_NEVER,
        asking.deadline,
        request->screen == SCREEN_ROWS
            ? request->turns[TURN_LINE] - asking.previous->turns[TURN_LINE]
            : 0};
    timestamp moment =
        recall_answer(&watched->recall, feed_first_source(watched->feed), question, view);
    if (moment == question.moment)
        return;
    query_go_to(watched->query, moment);
    view->is_looking_back = moment != TIME_NEVER;
    view->moment = view->is_looking_back ? zone_to_local(subject.zone, moment) : view->now;
}

static void answer_for(struct watched_feed *watched, struct asking asking, struct view *view) {
    const struct pipeline *pipeline = shown_pipeline(watched);
    enum screen_id screen = asking.request->screen;
    bool has_rows = pipeline && pipeline_totals(pipeline).rows > 0;
    struct subject subject = has_rows ? pipeline_subject(pipeline) : (struct subject){0};
    asking.horizon = horizon_of(watched);
    asking.only_moves = (screen == SCREEN_DEVICE || screen == SCREEN_INCIDENT) &&
                        !watched->feed->mirror && close_up_is_possible(watched->member->settings);
    if (has_rows)
        query_answer(watched->query, &subject, asking, view);
    else
        sentry_show_outage(&watched->feed->sentry, view);
    if (watched->feed->mirror)
        mirror_look_at(watched->feed, query_moment(watched->query));
    bool wants_close_up = asking.only_moves && view->is_looking_back && view->selected;
    if (screen == SCREEN_ROWS || screen == SCREEN_INCIDENT || wants_close_up)
        answer_rows(watched, asking, view);
    if (wants_close_up && view->raw_progress == 1)
        close_up_update(&watched->close_up, &watched->recall, watched->feed);
    if (view->item_condition &&
        !recall_can_filter_by(feed_first_source(watched->feed), view->item_condition))
        view->item_condition = NULL;
    asking.detail = wants_close_up ? &watched->close_up.detail : NULL;
    asking.previous = asking.request;
    if (has_rows && asking.only_moves) {
        asking.only_moves = asking.is_refresh = false;
        query_answer(watched->query, &subject, asking, view);
    }
}

static bool is_timed(const struct watched_feed *watched) {
    const struct pipeline *pipeline = watched->member->pipeline;
    return !pipeline || pipeline_subject(pipeline).schema->time_basis != TIME_ABSENT;
}

/* A row's number means the same only among the feeds of one source. */
static void share_moment(const struct watched_feed *from, struct watched_feed *to) {
    if (from != to && (from->feed == to->feed || (is_timed(from) && is_timed(to))))
        query_go_to(to->query, query_moment(from->query));
}

/* The current feed is among those of its page, but the view itself is about it, so it has no part.
 */
static void answer_for_others(struct viewer *viewer, struct asking asking, struct view *view) {
    size_t room = (size_t)MAX(asking.request->room.feeds, 1), first = viewer->current / room * room;
    asking.previous = asking.request;
    VIEW_RESERVE(view, parts, room);
    for (size_t i = first; i < MIN(first + room, viewer->count); i++) {
        struct view *part = VIEW_ADD(view, parts) = i == viewer->current ? NULL : NEW(struct view);
        if (!part)
            continue;
        part->feeds = view->feeds;
        part->feed = i;
        share_moment(&viewer->watched[viewer->current], &viewer->watched[i]);
        answer_for(&viewer->watched[i], asking, part);
        view->is_unfinished |= part->is_unfinished;
    }
}

struct view *viewer_answer(struct viewer *viewer, struct asking asking) {
    struct view *view = NEW(struct view);
    const struct view_request *request = asking.request;
    asking.previous = &viewer->answered;
    asking.wall = steady_clock();
    struct watched_feed *shown = &viewer->watched[viewer->current];
    if (shown->restarts == shown->feed->restarts)
        obey_alert_commands(viewer, shown, request, &viewer->answered);
    int64_t turned = (int64_t)viewer->current + turns_of(viewer, request, TURN_FEED);
    view->serial = request->serial;
    view->screen = request->screen;
    view->feed = viewer->current = (size_t)(turned - round_down(turned, (int64_t)viewer->count));
    VIEW_RESERVE(view, feeds, viewer->count);
    for (struct watched_feed *watched = viewer->watched; watched < viewer->watched + viewer->count;
         watched++) {
        follow_commands(viewer, watched, request);
        measure_rate(watched, asking.wall);
        struct feed_view feed =
            feed_describe(watched->feed, watched->member, shown_pipeline(watched), &view->arena);
        feed.rate = request->is_paused || watched->feed->phase == PHASE_OVER ? NAN : watched->rate;
        VIEW_ADD(view, feeds) = feed;
    }
    /* A feed that has just been turned to may have been left for a long time. */
    asking.is_refresh |= shown != &viewer->watched[viewer->current];
    share_moment(shown, &viewer->watched[viewer->current]);
    shown = &viewer->watched[viewer->current];
    feed_describe_inference(shown->feed, shown->member, view);
    answer_for(shown, asking, view);
    if (request->screen == SCREEN_FEEDS)
        shown->feed->mirror ? mirror_describe_facts(shown->feed, view)
                            : feed_describe_facts(shown->feed, shown->member, view);
    if (viewer->refusal_serial == request->serial && viewer->refusal.status != EXIT_DONE) {
        view->remark = arena_printf(&view->arena, "Not done: %s.", viewer->refusal.message);
        view->remark_serial = request->serial;
    }
    if (request->screen == SCREEN_ALL_FEEDS)
        answer_for_others(viewer, asking, view);
    viewer->answered = *request;
    return view;
}

/* How soon after the last view this feed wants another. */
static timestamp wanted_interval(struct watched_feed *watched, timestamp now) {
    const struct feed *feed = watched->feed;
    struct pipeline_totals totals =
        feed->pipeline ? pipeline_totals(watched->member->pipeline) : (struct pipeline_totals){0};
    enum feed_state state = feed_state(feed);
    bool has_rows = totals.rows != watched->rows,
         is_loading = state == FEED_READING || state == FEED_SORTING;
    bool is_first = has_rows && watched->rows == 0;
    bool is_news = state != watched->state || totals.news + feed->rejects.count != watched->news ||
                   feed->restarts != watched->restarts ||
                   (has_rows && (now - watched->row_at > SECOND || feed->pacer.is_held));
    watched->first_row_at = is_first ? now : watched->first_row_at;
    watched->row_at = has_rows ? now : watched->row_at;
    watched->rows = totals.rows;
    watched->news = totals.news + feed->rejects.count;
    watched->state = state;
    if (is_first || is_loading)
        return is_first ? 0 : PROGRESS_INTERVAL;
    if (is_news)
        return NEWS_INTERVAL;
    return state == FEED_AT_REST || state == FEED_ENDED || state == FEED_WAITING ? RESTING_INTERVAL
                                                                                 : FIGURES_INTERVAL;
}

static void publish(struct viewer *viewer, struct view *view) {
    pthread_mutex_lock(&viewer->lock);
    struct view *unread = viewer->ready;
    viewer->ready = view;
    pthread_mutex_unlock(&viewer->lock);
    doorbell_ring(&viewer->bell);
    view_free(unread);
}

timestamp viewer_serve(struct viewer *viewer) {
    pthread_mutex_lock(&viewer->lock);
    if (viewer->posted.serial != viewer->standing.serial)
        viewer->standing = viewer->posted;
    pthread_mutex_unlock(&viewer->lock);
    if (viewer->standing.serial == 0)
        return TIME_NEVER;
    timestamp now = steady_clock();
    for (size_t i = 0; i < viewer->count; i++)
        viewer->due_at =
            MIN(viewer->due_at, viewer->answered_at + MAX(wanted_interval(&viewer->watched[i], now),
                                                          COST_SHARE * viewer->cost));
    bool is_asked = viewer->standing.serial != viewer->answered.serial;
    /* An answer to a key keeps the order as it was, so it does not stand in for a refresh. */
    bool is_refresh = !is_asked && !viewer->is_unfinished;
    timestamp due_at = is_refresh ? viewer->due_at : viewer->slice_at;
    if (!is_asked && now < due_at)
        return due_at;

    bool is_only_work = !is_asked && now - viewer->published_at < PROGRESS_INTERVAL;
    struct view *view =
        viewer_answer(viewer, (struct asking){&viewer->standing, .deadline = now + TIME_SLICE,
                                              is_refresh, is_only_work});
    viewer->is_unfinished = view->is_unfinished;
    if (!is_only_work || !view->is_unfinished) {
        publish(viewer, view);
        viewer->published_at = now;
    } else {
        view_free(view);
    }
    if (is_refresh) {
        viewer->answered_at = now;
        viewer->cost = 0;
        viewer->due_at = TIME_NEVER;
    }
    viewer->is_refreshing = is_refresh || (viewer->is_refreshing && !is_asked);
    viewer->slice_at = viewer->is_refreshing ? now + 3 * TIME_SLICE : 0; /* the rows come first */
    viewer->cost += viewer->is_refreshing ? steady_clock() - now : 0;
    viewer->is_refreshing &= viewer->is_unfinished;
    return now;
}

void viewer_announce_stop(struct viewer *viewer) {
    pthread_mutex_lock(&viewer->lock);
    viewer->has_stopped = true;
    pthread_mutex_unlock(&viewer->lock);
    doorbell_ring(&viewer->bell);
}

void viewer_close(struct viewer *viewer) {
    if (!viewer->watched)
        return;
    for (size_t i = 0; i < viewer->count; i++) {
        thaw(&viewer->watched[i]);
        query_free(viewer->watched[i].query);
        recall_free(&viewer->watched[i].recall);
        close_up_free(&viewer->watched[i].close_up);
    }
    free(viewer->watched);
    view_free(viewer->ready);
    doorbell_close(&viewer->bell);
}
