/* The wide view: one figure for each device and column. */
#include "feedtop/base/utf8.h"
#include "state.h"

enum { WIDEST_HEADING = 16, TEXT_CELL_WIDTH = 12, UNUSUAL_DEVIATIONS = 4, WINDOWS_BEFORE = 10 };

static const char *const measures[] = {"last", "mean", "sd", "min", "max", "missing"};

/* A cell has a figure, an arrow and a gap. */
static int width_of(const struct answer *answer, size_t index) {
    uint32_t column = answer->query->columns.items[index];
    int name = (int)MIN(
        utf8_visible_width(slice_of(column_title(answer->subject, column, &answer->view->arena))),
        WIDEST_HEADING);
    return MAX(name, is_text_column(answer->subject, column) ? TEXT_CELL_WIDTH : FIGURE_WIDTH) + 2;
}

/* Fills the blocks of one page with the columns from `first` on. Returns the one after its last. */
static size_t fill_page(const struct answer *answer, size_t first) {
    const struct query *query = answer->query;
    struct view *view = answer->view;
    int room = 0, blocks = MAX(answer->request->room.lines, 1);
    view->headings.count = 0;
    for (; first < query->columns.count; first++) {
        uint32_t column = query->columns.items[first];
        int width = width_of(answer, first);
        if (width > room && blocks-- == 0)
            break;
        VIEW_ADD(view, headings) =
            (struct heading_view){column_title(answer->subject, column, &view->arena),
                                  .is_text = is_text_column(answer->subject, column),
                                  .width = width, width > room, column == query->focus};
        room = (width > room ? answer->request->room.columns : room) - width;
    }
    return first;
}

/* The page that has the column in focus. */
static void choose_headings(const struct answer *answer) {
    const struct query *query = answer->query;
    struct view *view = answer->view;
    size_t focus = 0, end = 0;
    for (size_t i = 0; i < query->columns.count; i++)
        focus = query->columns.items[i] == query->focus ? i : focus;
    view->column_count = query->columns.count;
    VIEW_RESERVE(view, headings, query->columns.count);
    while (end <= focus)
        end = fill_page(answer, view->first_column = end);
}

static enum tone tone_of(const struct answer *answer, struct reckoning *reckoning, uint32_t column,
                         const struct moments *moments) {
    const struct subject *subject = answer->subject;
    struct booked_alerts firing = book_firing(subject->book, reckoning->device);
    ARRAY_EACH (alert, &firing)
        if (alert->column == column)
            return alert->severity == SEVERITY_CRITICAL ? TONE_GRAVE : TONE_NOTABLE;
    if (moments->count == 0)
        return TONE_PLAIN;
    timestamp window = window_length(subject);
    struct recent before = recent_within(
        subject, reckoning->device,
        (struct period){subject->now - (WINDOWS_BEFORE + 2) * window, subject->now - 2 * window});
    struct moments usual = recent_moments(subject, &before, column);
    return usual.count >= 10 &&
                   fabs(moments_mean(moments) - moments_mean(&usual)) >
                       UNUSUAL_DEVIATIONS * moments_sd(&usual) &&
                   moments_sd(&usual) > 0
               ? TONE_NOTABLE
               : TONE_PLAIN;
}

static struct figure_view describe_cell(const struct answer *answer, struct reckoning *reckoning,
                                        uint32_t column) {
    const char *measure = measures[answer->query->wide_measure];
    bool is_text = is_text_column(answer->subject, column),
         is_share = strcmp(measure, "missing") == 0;
    if (column != ROW_RATE && !has_sent(answer->subject, &reckoning->recent, column))
        return (struct figure_view){.text = ""};
    struct figure figure = figure_named(is_share             ? measure
                                        : column == ROW_RATE ? "rate"
                                        : is_text            ? "top"
                                                             : measure,
                                        column);
    struct figure_view cell = figure_view(figure, reckoning, &answer->view->arena);
    if (is_text && !is_share && cell.text)
        cell.text = slice_copy(&answer->view->arena, figure_text(figure, reckoning).slice).data;
    struct moments moments = is_text || column == ROW_RATE
                                 ? (struct moments){0}
                                 : recent_moments(answer->subject, &reckoning->recent, column);
    enum tone tone = tone_of(answer, reckoning, column, &moments);
    cell.tone = tone ? tone : cell.tone;
    cell.direction = is_share ? DIRECTION_UNKNOWN : direction_of(&moments);
    return cell;
}

void answer_wide(const struct answer *answer) {
    struct query *query = answer->query;
    struct view *view = answer->view;
    size_t room = (size_t)answer->request->room.devices;
    query->wide_measure =
        turn_round(query->wide_measure, turns_of(answer, TURN_MEASURE), COUNT_OF(measures));
    describe_order(answer);
    choose_headings(answer);
    view->focus = measures[query->wide_measure];
    view->first_device = query->first_device =
        scroll_to_show(query->first_device, query->cursor, room, query->order.count);
    VIEW_RESERVE(view, devices, room);
    for (size_t i = query->first_device; i < MIN(query->first_device + room, query->order.count);
         i++) {
        struct reckoning reckoning = reckoning_begin(answer->subject, query->order.items[i].device);
        struct figure_view *cells =
            ARENA_NEW(&view->arena, struct figure_view, view->headings.count);
        for (size_t cell = 0; cell < view->headings.count; cell++)
            cells[cell] =
                describe_cell(answer, &reckoning, query->columns.items[view->first_column + cell]);
        VIEW_ADD(view, devices) =
            (struct device_view){device_name(answer->subject, reckoning.device, &view->arena),
                                 worst_severity(answer->subject, reckoning.device), cells};
        reckoning_end(&reckoning);
    }
    answer_alerts(answer, NO_ID);
}
