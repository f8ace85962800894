/* Which columns differ most between two spans, and from the other devices' over the first. */
#include "feedtop/stat/quantiles.h"
#include "row_rate.h"
#include "state.h"

/* Peers are sampled so that all columns together take no more look-ups than this. */
enum { MOST_PEER_FIGURES = 4000, FEWEST_PEERS = 20, MOST_PEERS = 200 };
/* A change of all the rows to missing, or to another item, weighs as much as this many deviations.
 */
#define WEIGHT_OF_ALL 20.0
#define LARGEST_SHIFT 999.0

struct change {
    uint32_t column;
    size_t place;
    double rank;
    struct change_view view;
};

static double seconds_in(const struct subject *subject, const struct recent *recent) {
    return seconds_of(MAX(recent->span.end - recent->span.start, pane_length(subject)));
}

static struct side_view side_of(const struct subject *subject, const struct recent *recent,
                                uint32_t column) {
    if (column == ROW_RATE) { /* a count varies by about its root */
        double rate = recent->timeline.count > 0 ? recent_row_rate(subject, recent) : NAN;
        return (struct side_view){
            rate, sqrt(rate * rate_unit_of(subject).seconds / seconds_in(subject, recent)), NAN};
    }
    struct moments moments = is_text_column(subject, column)
                                 ? (struct moments){0}
                                 : recent_moments(subject, recent, column);
    return (struct side_view){moments_mean(&moments), moments_sd(&moments),
                              recent_missing(subject, recent, column)};
}

static double shift_from(double value, double centre, double spread) {
    double gap = value - centre, noise = 1e-13 * fmax(fabs(value), fabs(centre));
    if (isnan(gap) || fabs(gap) <= noise)
        return gap * 0;
    return spread > noise ? CLAMP(gap / spread, -LARGEST_SHIFT, LARGEST_SHIFT)
                          : copysign(INFINITY, gap);
}

/* What does not vary has no deviations to count, so it weighs by the share of it that changed. */
static double weight_of(double shift, double value, double centre, double most_if_steady) {
    return isinf(shift) ? fmin(WEIGHT_OF_ALL * fabs(value / centre - 1), most_if_steady)
                        : fabs(shift);
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of(double *values, size_t count) {
    array_sort(values, count, sizeof *values, compare_numbers);
    return sorted_values_quantile((struct sorted_values){values, 1, count}, 0.5);
}

/* By the median and its absolute deviation, so that a few other failed devices do not hide this
 * one. */
static void compare_with_peers(const struct subject *subject, const struct recent *peers,
                               size_t count, struct change *change) {
    double means[MOST_PEERS];
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        means[present] = side_of(subject, &peers[i], change->column).mean;
        present += isnan(means[present]) ? 0 : 1;
    }
    double median = change->view.peers.mean = median_of(means, present);
    for (size_t i = 0; i < present; i++)
        means[i] = fabs(means[i] - median);
    change->view.peers.sd = 1.4826 * median_of(means, present);
    struct side_view own = change->view.own;
    double spread = fmax(change->view.peers.sd, change->view.other.sd);
    if (change->column == ROW_RATE) /* a few rows say little about a rate */
        spread = fmax(spread, own.sd * sqrt(median / own.mean));
    change->view.peer_shift = present < 2 ? NAN : shift_from(own.mean, median, spread);
    change->view.weight =
        fmax(change->view.weight,
             weight_of(change->view.peer_shift, change->view.own.mean, median, WORTH_A_LOOK));
}

/* Half the difference of the shares, as far as the commonest items tell. */
static double compare_items(const struct answer *answer, const struct figures *own,
                            const struct figures *other, struct change_view *view) {
    double difference = 0;
    view->own.top = describe_top_items(own, 2, &answer->view->arena);
    view->other.top = describe_top_items(other, 2, &answer->view->arena);
    for (size_t i = 0; i < own->top_count && other->top_count > 0 && other->distinct <= TOP_ITEMS;
         i++) {
        double share = 0;
        for (size_t j = 0; j < other->top_count; j++)
            share += slice_equal(own->top[i].text, other->top[j].text)
                         ? (double)other->top[j].count / (double)other->count
                         : 0;
        difference += fmax((double)own->top[i].count / (double)own->count - share, 0);
    }
    return fmax(difference - 1 / sqrt((double)MIN(own->count, other->count)), 0);
}

/* Both spans, as one kind of panes has them. */
struct sides {
    struct vantage vantage;
    struct reckoning own, other;
};

static void sides_begin(struct sides *sides, struct vantage vantage, uint32_t other_device,
                        struct period own, struct period other) {
    sides->vantage = vantage;
    sides->own = reckoning_within(&sides->vantage.subject, vantage.device, own);
    sides->other = reckoning_within(&sides->vantage.subject, other_device, other);
}

/* Old panes have lost their items, so where a span has newer ones, those stand for it. */
static const struct figures *items_of(struct reckoning *reckoning, uint32_t column) {
    struct reckoning newer = *reckoning;
    while (newer.recent.first < newer.recent.timeline.count &&
           recent_pane(&newer.recent, newer.recent.first)->has_lost_estimates) {
        newer.recent.first++;
        newer.recent.head.rows = 0;
    }
    const struct figures *figures = reckoning_figures(&newer);
    reckoning->estimates = newer.estimates;
    return &figures[column];
}

static struct change measure(const struct answer *answer, struct sides *sides, uint32_t column,
                             bool is_pooled) {
    const struct subject *subject = &sides->vantage.subject;
    struct change_view view = {column_title(subject, column, &answer->view->arena),
                               is_text_column(subject, column),
                               side_of(subject, &sides->own.recent, column),
                               side_of(subject, &sides->other.recent, column),
                               .peers = {NAN, NAN, NAN},
                               .peer_shift = NAN,
                               .span = local_period(subject, recent_span(&sides->own.recent))};
    view.shift = shift_from(
        view.own.mean, view.other.mean,
        column == ROW_RATE
            ? sqrt(fmax(view.other.mean, view.own.mean) / seconds_in(subject, &sides->own.recent))
        : is_pooled && !isnan(view.own.sd)
            ? sqrt((view.own.sd * view.own.sd + view.other.sd * view.other.sd) / 2)
            : view.other.sd);
    /* Steady columns of two devices differ as a rule. One that changes at an alert is news. */
    double weight = weight_of(view.shift, view.own.mean, view.other.mean,
                              is_pooled ? WORTH_A_LOOK : WEIGHT_OF_ALL);
    view.weight =
        fmax(fmax(weight, WEIGHT_OF_ALL * fabs(view.own.missing - view.other.missing) - 2), 0);
    if (view.is_text)
        view.weight = fmax(view.weight,
                           WEIGHT_OF_ALL * compare_items(answer, items_of(&sides->own, column),
                                                         items_of(&sides->other, column), &view));
    return (struct change){.column = column, .view = view};
}

static int compare_changes(const void *a, const void *b) {
    const struct change *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(y->rank, x->rank) : COMPARE(x->place, y->place);
}

static bool has_peers(struct spans spans) {
    return spans.peers.end > spans.peers.start;
}

/* Under an alert, those that are not worth a look keep their usual order. */
static double rank_of(const struct change *change, struct spans spans) {
    if (change->column == spans.first_column && change->column != ROW_RATE)
        return INFINITY;
    return has_peers(spans) && change->view.weight < WORTH_A_LOOK ? 0 : change->view.weight;
}

static size_t sample_peers(const struct answer *answer, struct spans spans, struct recent *peers) {
    const struct names *devices = answer->present->devices;
    size_t most = CLAMP(MOST_PEER_FIGURES / answer->query->columns.count, FEWEST_PEERS, MOST_PEERS),
           count = 0;
    for (size_t id = 0; has_peers(spans) && id < devices->by_id.count && count < most;
         id += 1 + devices->by_id.count / most) {
        peers[count] = recent_within(answer->present, (uint32_t)id, spans.peers);
        count += id != spans.device && peers[count].rows > 0;
    }
    return count;
}

uint32_t answer_changes(const struct answer *answer, struct spans spans) {
    const struct subject *subject = answer->present;
    struct query *query = answer->query;
    struct view *view = answer->view;
    struct period both = {MIN(spans.own.start, spans.other.start),
                          MAX(spans.own.end, spans.other.end)};
    struct sides coarse, fine;
    sides_begin(&coarse, (struct vantage){*subject, spans.device}, spans.other_device,
                spans.coarse_own, spans.other);
    struct vantage vantage = vantage_on(answer, subject, spans.device, ROW_RATE, both);
    sides_begin(&fine, vantage, vantage.device, spans.own, spans.other);
    struct recent peers[MOST_PEERS];
    size_t peer_count = sample_peers(answer, spans, peers),
           room = (size_t)answer->request->room.lines;
    ARRAY(struct change) changes = {0};
    ARRAY_EACH (column, &query->columns) {
        struct change change =
            measure(answer, is_in_detail(answer, spans.device, *column, both) ? &fine : &coarse,
                    *column, !has_peers(spans));
        if (*column != ROW_RATE && !(change.view.own.missing < 1 || change.view.other.missing < 1 ||
                                     *column == spans.first_column))
            continue;
        if (!change.view.is_text)
            compare_with_peers(subject, peers, peer_count, &change);
        change.place = changes.count;
        change.rank = rank_of(&change, spans);
        *ARRAY_PUSH(&changes) = change;
    }
    ARRAY_SORT(&changes, compare_changes);
    view->line_count = changes.count;
    view->line_cursor = query->line = turn_along(query->line, 0, changes.count);
    view->first_line = query->first_line =
        scroll_to_show(query->first_line, query->line, room, changes.count);
    VIEW_RESERVE(view, changes, room);
    for (size_t i = view->first_line; i < MIN(view->first_line + room, changes.count); i++)
        VIEW_ADD(view, changes) = changes.items[i].view;
    uint32_t chosen = changes.count ? changes.items[query->line].column : ROW_RATE;
    ARRAY_FREE(&changes);
    struct reckoning *reckonings[] = {&coarse.own, &coarse.other, &fine.own, &fine.other};
    TABLE_EACH (reckoning, reckonings)
        reckoning_end(*reckoning);
    return is_text_column(subject, chosen) ? ROW_RATE : chosen;
}
