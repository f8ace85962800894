#include "relay.h"

#include "feedtop/base/errand.h"
#include "feedtop/base/file.h"

#include <pthread.h>

enum { PIECE_SIZE = 64 * 1024, QUEUE_SIZE = 8 * 1024 * 1024 };
#define FIRST_BACK_OFF (250 * MILLISECOND)
#define LONGEST_BACK_OFF (10 * SECOND)
/* A connection that drops sooner than this has not shown that the trouble is over. */
#define STEADY_CONNECTION (5 * SECOND)
#define TIME_TO_CLOSE (800 * MILLISECOND)

struct piece {
    struct buffer bytes, place;
    bool is_rotation;
};

struct relay {
    struct relay_work work;
    void *state;
    struct errand *errand;
    struct doorbell news, room; /* rung for the reader, and for the thread */
    atomic_bool is_closed;
    timestamp left_behind_at;

    /* These belong to the thread. */
    timestamp listens_for, ends_at, up_since, down_since, back_off;

    pthread_mutex_t lock; /* guards the rest */
    ARRAY(struct piece) pieces;
    size_t taken, queued; /* of the first piece, and of all */
    bool has_rung, wants_room, has_ended;
    struct buffer place, trouble, remarks, fault;
    timestamp newest;
    struct dispatch dispatch;
    bool has_dispatch;
};

static void unlock_and_ring(struct relay *relay) {
    if (!relay->has_rung)
        doorbell_ring(&relay->news);
    relay->has_rung = true;
    pthread_mutex_unlock(&relay->lock);
}

void relay_end(struct relay *relay) {
    pthread_mutex_lock(&relay->lock);
    relay->has_ended = true;
    unlock_and_ring(relay);
}

static void run(void *context) {
    struct relay *relay = context;
    relay->work.run(relay, relay->state);
    relay_end(relay);
}

void relay_begin(struct source *source) {
    struct relay *relay = source->state;
    relay->errand = relay->errand ? relay->errand : errand_start(run, relay);
}

void *relay_state(const struct source *source) {
    return ((struct relay *)source->state)->state;
}

bool relay_open(struct source *source, struct relay_work work, void *state, struct error *error) {
    struct relay *relay = source->state = NEW(struct relay);
    timestamp listens_for = source->plan.listens_for;
    work.patience = listens_for ? 0 : work.patience;
    *relay = (struct relay){work,
                            state,
                            .news = {-1, -1},
                            .room = {-1, -1},
                            .listens_for = source->is_endless ? listens_for : 0,
                            .ends_at = TIME_NEVER,
                            .up_since = TIME_NEVER,
                            .down_since = TIME_NEVER,
                            .newest = TIME_NONE};
    pthread_mutex_init(&relay->lock, NULL);
    if (!doorbell_open(&relay->news, error) || !doorbell_open(&relay->room, error)) {
        relay_close(source);
        return false;
    }
    source->wake_descriptor = relay->news.descriptor;
    return true;
}

static void piece_free(struct piece *piece) {
    buffer_free(&piece->bytes);
    buffer_free(&piece->place);
}

/* One with a place goes whole. Any other is cut after a line. */
static void take_piece(struct relay *relay, size_t most, struct buffer *into) {
    struct piece *piece = relay->pieces.items;
    struct slice rest = slice_from(buffer_slice(&piece->bytes), relay->taken),
                 left = slice_from(rest, piece->place.size > 0 ? rest.size : MIN(most, rest.size));
    slice_cut(&left, '\n');
    buffer_add(into, slice_first(rest, rest.size - left.size));
    relay->taken += rest.size - left.size;
    relay->queued -= rest.size - left.size;
    if (left.size > 0)
        return;
    if (piece->place.size > 0)
        buffer_set(&relay->place, buffer_slice(&piece->place));
    piece_free(piece);
    ARRAY_REMOVE(&relay->pieces, 0, 1);
    relay->taken = 0;
}

enum source_status relay_read(struct source *source, size_t most, struct buffer *into,
                              struct error *error) {
    struct relay *relay = source->state;
    size_t before = into->size;
    relay_begin(source);
    if (!relay->errand) {
        error_set(error, "cannot start a thread");
        return SOURCE_FAILED;
    }
    pthread_mutex_lock(&relay->lock);
    bool is_rotated = false;
    while (relay->pieces.count > 0 && into->size == before && !is_rotated) {
        is_rotated = relay->pieces.items->is_rotation;
        take_piece(relay, most, into);
    }
    if (relay->wants_room && relay->queued < QUEUE_SIZE / 2) {
        doorbell_ring(&relay->room);
        relay->wants_room = false;
    }
    enum source_status status = is_rotated            ? SOURCE_ROTATED
                                : into->size > before ? SOURCE_BYTES
                                : relay->has_ended    ? SOURCE_ENDED
                                                      : SOURCE_WAITING;
    if (status == SOURCE_WAITING && relay->has_rung) {
        doorbell_answer(&relay->news);
        relay->has_rung = false;
    }
    buffer_set(&source->trouble, buffer_slice(&relay->trouble));
    buffer_set(&source->fault, buffer_slice(&relay->fault));
    if (relay->remarks.size > 0)
        buffer_add_item(&source->remark, "; ", buffer_string(&relay->remarks));
    relay->remarks.size = 0;
    source->newest = relay->newest;
    pthread_mutex_unlock(&relay->lock);
    return status;
}

void relay_tell(const struct source *source, uint64_t unused, struct buffer *place) {
    relay_place(source->state, place);
}

void relay_resume(struct source *source, struct slice place) {
    buffer_set(&((struct relay *)source->state)->place, place);
}

void relay_hang_up(struct source *source) {
    struct relay *relay = source->state;
    if (atomic_exchange(&relay->is_closed, true) || !relay->errand)
        return;
    relay->left_behind_at =
        steady_clock() + (source->trouble.size > 0 ? TIME_TO_CLOSE / 8 : TIME_TO_CLOSE);
    doorbell_ring(&relay->room);
}

/* A thread that is stuck in a call is left behind, with its relay, so that quitting never hangs. */
void relay_close(struct source *source) {
    struct relay *relay = source->state;
    relay_hang_up(source);
    if (relay->errand && !errand_finish(relay->errand, relay->left_behind_at - steady_clock()))
        return;
    relay->work.free(relay->state);
    ARRAY_EACH (piece, &relay->pieces)
        piece_free(piece);
    ARRAY_FREE(&relay->pieces);
    struct buffer *texts[] = {&relay->dispatch.tally, &relay->dispatch.place, &relay->place,
                              &relay->trouble,        &relay->remarks,        &relay->fault};
    TABLE_EACH (text, texts)
        buffer_free(*text);
    doorbell_close(&relay->news);
    doorbell_close(&relay->room);
    pthread_mutex_destroy(&relay->lock);
    free(relay);
}

bool relay_is_over(struct relay *relay) {
    return atomic_load(&relay->is_closed) ||
           (relay->ends_at != TIME_NEVER && steady_clock() >= relay->ends_at);
}

const atomic_bool *relay_closed_flag(const struct relay *relay) {
    return &relay->is_closed;
}

bool relay_poll(struct relay *relay, struct pollfd *polled, size_t count, timestamp longest) {
    timestamp wait = CLAMP(MIN(longest, relay->ends_at - steady_clock()), 0, HOUR);
    polled[0] = (struct pollfd){relay->room.descriptor, POLLIN};
    if (!relay_is_over(relay) &&
        poll(polled, (nfds_t)count, (int)((wait + MILLISECOND - 1) / MILLISECOND)) > 0 &&
        polled[0].revents)
        doorbell_answer(&relay->room);
    return !relay_is_over(relay);
}

bool relay_sleep(struct relay *relay, timestamp span) {
    timestamp end = steady_clock() + span;
    while (steady_clock() < end && relay_poll(relay, &(struct pollfd){0}, 1, end - steady_clock()))
        continue;
    return !relay_is_over(relay);
}

/* Takes the lock, once less than `size` is queued or there is no point in waiting. */
static void lock_when_below(struct relay *relay, size_t size, timestamp deadline) {
    pthread_mutex_lock(&relay->lock);
    for (bool may_wait = true; may_wait && relay->queued >= size;) {
        relay->wants_room = true;
        pthread_mutex_unlock(&relay->lock);
        may_wait = relay_poll(relay, &(struct pollfd){0}, 1, deadline - steady_clock()) &&
                   steady_clock() < deadline;
        pthread_mutex_lock(&relay->lock);
    }
}

bool relay_has_room(struct relay *relay) {
    pthread_mutex_lock(&relay->lock);
    bool has_room = relay->queued < QUEUE_SIZE;
    relay->wants_room |= !has_room;
    pthread_mutex_unlock(&relay->lock);
    return has_room;
}

void relay_send_up_to(struct relay *relay, struct buffer *lines, struct slice place) {
    lock_when_below(relay, QUEUE_SIZE, TIME_NEVER);
    bool joins_last = relay->pieces.count > 0 && !ARRAY_LAST(&relay->pieces).is_rotation &&
                      ARRAY_LAST(&relay->pieces).bytes.size + lines->size <= PIECE_SIZE;
    struct piece *piece = joins_last ? &ARRAY_LAST(&relay->pieces) : ARRAY_PUSH(&relay->pieces);
    buffer_add(&piece->bytes, buffer_slice(lines));
    buffer_set(&piece->place, place);
    relay->queued += lines->size;
    lines->size = 0;
    unlock_and_ring(relay);
}

void relay_send(struct relay *relay, struct buffer *bytes) {
    if (bytes->size > 0)
        relay_send_up_to(relay, bytes, slice_of(""));
}

void relay_begin_anew(struct relay *relay) {
    pthread_mutex_lock(&relay->lock);
    ARRAY_PUSH(&relay->pieces)->is_rotation = true;
    unlock_and_ring(relay);
}

void source_publish(struct source *source, uint32_t assignment, struct buffer *tally) {
    struct relay *relay = source->state;
    pthread_mutex_lock(&relay->lock);
    buffer_free(&relay->dispatch.tally);
    relay->dispatch.assignment = assignment;
    relay->dispatch.tally = *tally;
    buffer_set(&relay->dispatch.place, buffer_slice(&relay->place));
    relay->has_dispatch = true;
    *tally = (struct buffer){0};
    pthread_mutex_unlock(&relay->lock);
    doorbell_ring(&relay->room);
}

const struct dispatch *relay_dispatch(struct relay *relay) {
    pthread_mutex_lock(&relay->lock);
    const struct dispatch *dispatch = relay->has_dispatch ? &relay->dispatch : NULL;
    pthread_mutex_unlock(&relay->lock);
    return dispatch;
}

bool source_is_publishing(const struct source *source) {
    return relay_dispatch(source->state);
}

void relay_finish_dispatch(struct relay *relay) {
    pthread_mutex_lock(&relay->lock);
    relay->has_dispatch = false;
    pthread_mutex_unlock(&relay->lock);
}

void relay_drain(struct relay *relay, timestamp longest) {
    lock_when_below(relay, 1, steady_clock() + longest);
    pthread_mutex_unlock(&relay->lock);
}

void relay_place(struct relay *relay, struct buffer *place) {
    pthread_mutex_lock(&relay->lock);
    buffer_add(place, buffer_slice(&relay->place));
    pthread_mutex_unlock(&relay->lock);
}

void relay_set_newest(struct relay *relay, timestamp time) {
    pthread_mutex_lock(&relay->lock);
    relay->newest = time;
    pthread_mutex_unlock(&relay->lock);
}

void relay_remark(struct relay *relay, const char *remark) {
    pthread_mutex_lock(&relay->lock);
    if (relay->remarks.size > PIECE_SIZE / 64)
        relay->remarks.size = 0; /* nobody is reading them */
    buffer_add_item(&relay->remarks, "; ", remark);
    unlock_and_ring(relay);
}

/* Returns whether it has changed. */
static bool set_trouble(struct relay *relay, const char *cause) {
    pthread_mutex_lock(&relay->lock);
    bool is_news = !slice_is(buffer_slice(&relay->trouble), cause);
    buffer_set(&relay->trouble, slice_of(cause));
    pthread_mutex_unlock(&relay->lock);
    return is_news;
}

void relay_report_up(struct relay *relay) {
    if (relay->up_since != TIME_NEVER)
        return;
    relay->up_since = steady_clock();
    relay->down_since = TIME_NEVER;
    if (relay->listens_for)
        relay->ends_at = MIN(relay->ends_at, relay->up_since + relay->listens_for);
    if (set_trouble(relay, ""))
        relay_remark(relay, "up again");
}

void relay_fail(struct relay *relay, const char *cause) {
    pthread_mutex_lock(&relay->lock);
    relay->fault.size = 0;
    buffer_printf(&relay->fault, "cannot be read: %s", cause);
    pthread_mutex_unlock(&relay->lock);
    relay->ends_at = TIME_NONE;
}

void relay_report_down(struct relay *relay, const char *cause) {
    timestamp now = steady_clock();
    if (relay_is_over(relay))
        return;
    if (now - relay->up_since >= STEADY_CONNECTION)
        relay->back_off = 0;
    relay->up_since = TIME_NEVER;
    relay->down_since = MIN(relay->down_since, now);
    struct buffer remark = {0};
    buffer_printf(&remark, "down, and being tried again: %s", cause);
    if (now - relay->down_since >= relay->work.patience)
        relay_fail(relay, cause);
    else if (set_trouble(relay, cause))
        relay_remark(relay, buffer_string(&remark));
    buffer_free(&remark);
}

bool relay_back_off(struct relay *relay, timestamp least) {
    relay->back_off = CLAMP(2 * relay->back_off, FIRST_BACK_OFF, LONGEST_BACK_OFF);
    return relay_sleep(relay, MAX(relay->back_off, least));
}
