#include "pacing.h"

/* How long a frame may wait in the link, beyond the quickest trip. */
#define AIMED_DELAY (120 * MILLISECOND)
/*
 * A frame that ncurses could scroll was smaller than it was reckoned, and flatters the link. So for
 * this long after one was late, only a full frame with next to no delay shows that it has become
 * faster.
 */
#define WARY_SPAN MINUTE
#define NO_DELAY (8 * MILLISECOND)
#define RECEIPT_IS_LOST (10 * SECOND)
#define FIRST_RECEIPT_PATIENCE (400 * MILLISECOND)
#define LAST_RECEIPT_PATIENCE (1500 * MILLISECOND)

/* What changes this soon after a key is taken to be its answer. */
#define ANSWER_SPAN (200 * MILLISECOND)

enum { FEWEST_BYTES = 384, FIRST_BYTES = 2048, MOST_BYTES = 1 << 20 };
enum { BYTES_TO_MOVE = 6, BYTES_TO_RESTYLE = 12 };
/* An empty frame times the trip, and the first screen the link. */
enum { TRIAL_FRAMES = 2 };

struct change {
    size_t bytes; /* about so many, and 0 only if nothing differs */
    int end;
};

/* What turns that line of `old` into that of `fresh`, up to where it takes the `most` bytes. */
static struct change change_of_line(const struct canvas *fresh, const struct canvas *old, int y,
                                    size_t most) {
    const struct cell *wanted = canvas_cell(fresh, 0, y), *shown = canvas_cell(old, 0, y);
    enum style style = STYLE_PLAIN;
    size_t bytes = 0;
    for (int x = 0, cursor = -1; x < fresh->width; x++) {
        struct cell cell = wanted[x];
        if (bytes >= most && cell.character != 0 &&
            shown[x].character != 0) /* no half of a wide one */
            return (struct change){bytes, x};
        if (cell.character == shown[x].character && cell.mark == shown[x].mark &&
            cell.style == shown[x].style)
            continue;
        bytes += x == cursor ? 0 : BYTES_TO_MOVE;
        cursor = x + 1;
        if (cell.character == ' ' && cell.style != STYLE_SELECTED) /* runs of blanks are erased */
            continue;
        bytes += (cell.style == style ? 0U : BYTES_TO_RESTYLE) + (cell.character < 0x80 ? 1U : 3U);
        style = cell.style;
    }
    return (struct change){bytes, fresh->width};
}

static void copy_line(struct canvas *into, const struct canvas *from, int y, int end) {
    memcpy(canvas_cell(into, 0, y), canvas_cell(from, 0, y), (size_t)end * sizeof(struct cell));
}

static bool has_selection(const struct canvas *canvas, int y) {
    for (int x = 0; x < canvas->width; x++)
        if (canvas_cell(canvas, x, y)->style == STYLE_SELECTED)
            return true;
    return false;
}

void pacing_want(struct pacing *pacing, const struct canvas *canvas, timestamp last_key,
                 timestamp now) {
    if (canvas->width != pacing->wanted.width || canvas->height != pacing->wanted.height) {
        canvas_reset(&pacing->wanted, canvas->width, canvas->height);
        pacing_start_over(pacing);
    }
    if (pacing->unconfirmed_count > 0 && now - pacing->unconfirmed[0].at > RECEIPT_IS_LOST)
        pacing_give_up(pacing);
    for (int y = 0; y < canvas->height; y++) {
        if (now - last_key < ANSWER_SPAN && change_of_line(canvas, &pacing->wanted, y, 1).bytes > 0)
            pacing->answers.items[y] = (struct answer){
                last_key, has_selection(canvas, y) || has_selection(&pacing->shown, y)};
        copy_line(&pacing->wanted, canvas, y, canvas->width);
    }
}

void pacing_start_over(struct pacing *pacing) {
    canvas_reset(&pacing->shown, pacing->wanted.width, pacing->wanted.height);
    ARRAY_RESIZE(&pacing->answers, (size_t)pacing->wanted.height);
    pacing->next_line = 0;
}

/* A line of many colours can take a slow link a third of a second, so it may be cut short. */
static bool take_if_changed(struct pacing *pacing, int y) {
    size_t room = pacing->allowed_bytes - pacing->queued_bytes - pacing->drafted_bytes;
    struct change change =
        change_of_line(&pacing->wanted, &pacing->shown, y,
                       pacing->allowed_bytes ? MAX(room, (size_t)FEWEST_BYTES) : SIZE_MAX);
    if (change.end == pacing->wanted.width) {
        pacing->answers.items[y] = (struct answer){0};
        pacing->next_line =
            y == pacing->next_line ? (y + 1) % pacing->wanted.height : pacing->next_line;
    }
    pacing->drafted_bytes += change.bytes;
    copy_line(&pacing->shown, &pacing->wanted, y, change.end);
    return change.bytes > 0;
}

/* The eye is at a cursor or a prompt, and not on the figures that changed meanwhile. */
static int line_of_latest_key(const struct pacing *pacing) {
    struct answer best = {0};
    int line = -1;
    for (int y = 0; y < pacing->wanted.height; y++) {
        struct answer answer = pacing->answers.items[y];
        if (answer.key_at > best.key_at ||
            (answer.key_at == best.key_at && answer.has_cursor && !best.has_cursor)) {
            best = answer;
            line = y;
        }
    }
    return line;
}

int pacing_take_line(struct pacing *pacing) {
    int height = pacing->wanted.height;
    if (pacing->allowed_bytes > 0 &&
        (pacing->queued_bytes + pacing->drafted_bytes >= pacing->allowed_bytes ||
         pacing->unconfirmed_count == MOST_UNCONFIRMED))
        return -1;
    for (int y; (y = line_of_latest_key(pacing)) >= 0;)
        if (take_if_changed(pacing, y))
            return y;
    /* The others take turns, so that a busy top does not starve the bottom. */
    for (int tries = 0; tries < height; tries++) {
        int y = pacing->next_line;
        if (take_if_changed(pacing, y))
            return y;
    }
    return -1;
}

bool pacing_end_frame(struct pacing *pacing, timestamp now) {
    size_t bytes = pacing->drafted_bytes;
    pacing->drafted_bytes = 0;
    bool is_first = pacing->allowed_bytes == 0 && pacing->unconfirmed_count == 0;
    if (!is_first &&
        (bytes == 0 || (pacing->allowed_bytes == 0 && pacing->unconfirmed_count == TRIAL_FRAMES)))
        return false;
    pacing->queued_bytes += bytes;
    pacing->unconfirmed[pacing->unconfirmed_count++] =
        (struct frame_sent){now, bytes, pacing->queued_bytes};
    return true;
}

void pacing_take_receipt(struct pacing *pacing, timestamp now) {
    if (pacing->unconfirmed_count == 0)
        return;
    struct frame_sent frame = pacing->unconfirmed[0];
    array_remove(pacing->unconfirmed, sizeof frame, &pacing->unconfirmed_count, 0, 1);
    pacing->queued_bytes -= frame.bytes;
    if (pacing->allowed_bytes == 0) {
        pacing->allowed_bytes = FIRST_BYTES;
        pacing->quickest_trip = TIME_NEVER;
    }
    pacing->quickest_trip = MIN(pacing->quickest_trip, now - frame.at);
    timestamp delay = now - frame.at - pacing->quickest_trip;
    size_t fitting = frame.queued * AIMED_DELAY / (size_t)MAX(delay, AIMED_DELAY / 3);
    /* A small frame that came through in time says nothing against a larger one. */
    if (delay > AIMED_DELAY) {
        pacing->allowed_bytes = CLAMP(fitting, (size_t)FEWEST_BYTES, pacing->allowed_bytes);
        pacing->wary_until = now + WARY_SPAN;
    } else if (now > pacing->wary_until) {
        pacing->allowed_bytes = CLAMP(fitting, pacing->allowed_bytes, (size_t)MOST_BYTES);
    } else if (delay < NO_DELAY && frame.queued >= pacing->allowed_bytes) {
        pacing->allowed_bytes += pacing->allowed_bytes / 4;
    }
}

void pacing_give_up(struct pacing *pacing) {
    if (pacing->allowed_bytes > 0) /* one that has never answered is not asked again */
        pacing->unconfirmed_count = pacing->queued_bytes = 0;
}

timestamp pacing_awaits_until(const struct pacing *pacing) {
    if (pacing->unconfirmed_count == 0)
        return 0;
    return pacing->allowed_bytes == 0
               ? pacing->unconfirmed[0].at + FIRST_RECEIPT_PATIENCE
               : pacing->unconfirmed[pacing->unconfirmed_count - 1].at + LAST_RECEIPT_PATIENCE;
}

void pacing_free(struct pacing *pacing) {
    canvas_free(&pacing->wanted);
    canvas_free(&pacing->shown);
    ARRAY_FREE(&pacing->answers);
    *pacing = (struct pacing){0};
}
