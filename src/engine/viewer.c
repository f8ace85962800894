#include "viewer.h"

/* News is shown at once, a read's progress often, and a busy feed's figures once a second. */
#define NEWS_INTERVAL (40 * MILLISECOND)
#define PROGRESS_INTERVAL (200 * MILLISECOND)
#define FIGURES_INTERVAL SECOND
#define RESTING_INTERVAL (30 * SECOND)
/* Views that nobody asked for take at most one part in this many of the engine's time. */
enum { COST_SHARE = 8 };

bool viewer_open(struct viewer *viewer, struct feed *feeds, size_t count, struct error *error) {
    *viewer = (struct viewer){0};
    pthread_mutex_init(&viewer->lock, NULL);
    if (!doorbell_open(&viewer->bell, error))
        return false;
    viewer->watched = NEW_ARRAY(struct watched_feed, feeds->plan->settings->feeds.count);
    for (struct feed *feed = feeds; feed < feeds + count; feed++)
        ARRAY_EACH (member, &feed->family.members)
            if (!member->settings->is_hidden)
                viewer->watched[viewer->count++] = (struct watched_feed){feed, member};
    return true;
}

static void thaw(struct watched_feed *watched) {
    pipeline_free(watched->frozen);
    watched->frozen = NULL;
}

static void steer_replay(struct watched_feed *watched, const struct view_request *request,
                         const struct view_request *previous) {
    struct pacer *pacer = &watched->feed->pacer;
    pacer->is_held = request->is_paused && watched->state == FEED_REPLAYING;
    pacer->steps += pacer->is_held ? (uint64_t)(request->turns.step - previous->turns.step) : 0;
    if (feed_is_replay(watched->feed))
        pacer->replay.speed =
            CLAMP(ldexp(pacer->replay.speed, (int)(request->turns.speed - previous->turns.speed)),
                  1e-3, 1e9);
}

static void obey_alert_commands(struct watched_feed *watched, const struct view_request *request,
                                const struct view_request *previous) {
    uint64_t fresh = MIN(request->command_count - previous->command_count, (uint64_t)VIEW_COMMANDS);
    for (uint64_t i = request->command_count - fresh;
         watched->member->pipeline && i < request->command_count; i++) {
        pipeline_obey(watched->member->pipeline, request->commands[i % VIEW_COMMANDS]);
        if (watched->frozen)
            pipeline_obey(watched->frozen, request->commands[i % VIEW_COMMANDS]);
        family_catch_up(&watched->feed->family); /* with what a mute had kept back */
    }
}

/* A replay really stops. A live feed runs on, while the screen looks at a copy. */
static void follow_commands(struct viewer *viewer, struct watched_feed *watched,
                            const struct view_request *request) {
    struct feed *feed = watched->feed;
    int64_t steps = request->turns.step - viewer->answered.turns.step;
    bool is_replaying = watched->state == FEED_REPLAYING;
    if (watched == viewer->watched || watched[-1].feed != feed)
        steer_replay(watched, request, &viewer->answered);
    if (watched->restarts != feed->restarts) {
        query_free(watched->query);
        watched->query = query_new();
    }
    if (!request->is_paused || steps > 0 || watched->restarts != feed->restarts)
        thaw(watched);
    watched->restarts = feed->restarts;
    if (request->is_paused && !is_replaying && !watched->frozen && feed->pipeline &&
        feed->phase != PHASE_OVER)
        watched->frozen = pipeline_freeze(watched->member->pipeline);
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

struct view *viewer_answer(struct viewer *viewer, const struct view_request *request) {
    struct view *view = NEW(struct view);
    timestamp now = steady_clock();
    struct watched_feed *shown = &viewer->watched[viewer->current];
    if (shown->restarts == shown->feed->restarts)
        obey_alert_commands(shown, request, &viewer->answered);
    int64_t turned = (int64_t)viewer->current + (request->turns.feed - viewer->answered.turns.feed);
    view->serial = request->serial;
    view->feed = viewer->current = (size_t)(turned - round_down(turned, (int64_t)viewer->count));
    view->feeds.items = ARENA_NEW(&view->arena, struct feed_view, viewer->count);
    for (size_t i = 0; i < viewer->count; i++) {
        struct watched_feed *watched = &viewer->watched[i];
        follow_commands(viewer, watched, request);
        measure_rate(watched, now);
        view->feeds.items[i] = feed_describe(
            watched->feed, watched->member,
            watched->frozen ? watched->frozen : watched->member->pipeline, &view->arena);
        view->feeds.items[view->feeds.count++].rate = request->is_paused ? NAN : watched->rate;
    }
    struct watched_feed *watched = &viewer->watched[viewer->current];
    struct feed *feed = watched->feed;
    const struct pipeline *pipeline = watched->frozen ? watched->frozen : watched->member->pipeline;
    timestamp until = TIME_NEVER;
    feed_describe_inference(feed, watched->member, view);
    if (pipeline && pipeline_totals(pipeline).rows > 0) {
        struct subject subject = pipeline_subject(pipeline);
        query_answer(watched->query, &subject, request, &viewer->answered, now, view);
        until = MIN(query_time(watched->query),
                    request->is_paused || feed_is_replay(feed) ? subject.now : TIME_NEVER);
    }
    if (request->screen == SCREEN_FEEDS)
        feed_describe_facts(feed, watched->member, view);
    if (request->screen == SCREEN_ROWS)
        feed_describe_raw_rows(feed, request, until, view);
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

timestamp viewer_serve(struct viewer *viewer) {
    pthread_mutex_lock(&viewer->lock);
    struct view_request request = viewer->posted;
    pthread_mutex_unlock(&viewer->lock);
    if (request.serial == 0)
        return TIME_NEVER;
    timestamp now = steady_clock();
    for (size_t i = 0; i < viewer->count; i++)
        viewer->due_at =
            MIN(viewer->due_at, viewer->answered_at + MAX(wanted_interval(&viewer->watched[i], now),
                                                          COST_SHARE * viewer->cost));
    bool is_asked = request.serial != viewer->answered.serial;
    if (!is_asked && now < viewer->due_at)
        return viewer->due_at;

    struct view *view = viewer_answer(viewer, &request);
    pthread_mutex_lock(&viewer->lock);
    struct view *unread = viewer->ready;
    viewer->ready = view;
    pthread_mutex_unlock(&viewer->lock);
    doorbell_ring(&viewer->bell);
    view_free(unread);
    /* An answer to a key keeps the order as it was, so it does not stand in for a refresh. */
    if (!is_asked) {
        viewer->answered_at = steady_clock();
        viewer->cost = viewer->answered_at - now;
        viewer->due_at = TIME_NEVER;
    }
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
    }
    free(viewer->watched);
    view_free(viewer->ready);
    doorbell_close(&viewer->bell);
}
