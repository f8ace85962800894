/* Two devices, or two times, side by side: the marked one and the selected one. */
#include "state.h"

enum { USUAL_WINDOWS = 4, MOST_HALVINGS = 2 };

/* As near to it as the device's history allows, and with nothing from after it. */
static struct period period_up_to(const struct subject *subject, uint32_t device, timestamp end,
                                  timestamp length) {
    end = undivided_at(subject, device, end).start;
    return (struct period){undivided_at(subject, device, end - length).start, end};
}

void answer_comparison(const struct answer *answer) {
    const struct subject *subject = answer->present;
    struct query *query = answer->query;
    struct comparison_view *comparison = &answer->view->comparison;
    if (answer->device == NO_ID)
        return;
    uint32_t devices[] = {is_still_known(subject, query->mark.device) ? query->mark.device.device
                                                                      : answer->device,
                          answer->device};
    timestamp ends[] = {MIN(query->mark.moment, MIN(subject->now, answer->asking.horizon)) + 1,
                        answer->subject->now + 1};
    /* Two times of one device are not to overlap, unless the user zooms out. */
    timestamp window = window_length(subject),
              apart = devices[0] == devices[1] && ends[0] != ends[1] ? llabs(ends[1] - ends[0])
                                                                     : TIME_NEVER;
    double usual = (double)CLAMP(apart, window, USUAL_WINDOWS * window);
    query->span_zoom = MAX(query->span_zoom, -MOST_HALVINGS);
    while (query->span_zoom > 0 &&
           ldexp(usual, query->span_zoom - 1) > (double)(subject->now - subject->first_time))
        query->span_zoom--;
    timestamp length = MAX((timestamp)ldexp(usual, query->span_zoom), pane_length(subject));
    struct period periods[] = {period_up_to(subject, devices[0], ends[0], length),
                               period_up_to(subject, devices[1], ends[1], length)};
    uint32_t column = answer_changes(
        answer,
        (struct spans){devices[1], devices[0], periods[1], periods[0], periods[1], {0}, NO_ID});
    answer->view->chart_name = column_title(subject, column, &answer->view->arena);
    for (size_t side = 0; side < COUNT_OF(devices); side++) {
        comparison->names[side] = device_name(subject, devices[side], &answer->view->arena);
        comparison->periods[side] = local_period(subject, periods[side]);
        comparison->charts[side] = chart_of(answer, devices[side], column, periods[side],
                                            answer->request->room.chart_points);
        comparison->charts[side].has_cursor = false;
    }
    struct chart *charts = comparison->charts;
    charts[0].low = charts[1].low = fmin(charts[0].low, charts[1].low);
    charts[0].high = charts[1].high = fmax(charts[0].high, charts[1].high);
}
