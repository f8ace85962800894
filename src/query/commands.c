/* What the user asks for outright: a device, a column, a time, an alert. */
#include "state.h"

#include <stdio.h>

static void set_text(struct buffer *buffer, const char *text) {
    buffer->size = 0;
    buffer_add_string(buffer, text);
}

static void remark(const struct answer *answer, const char *text) {
    set_text(&answer->query->remark, text);
    answer->query->remark_serial = answer->request->serial;
}

void select_device(const struct answer *answer, uint32_t device) {
    struct query *query = answer->query;
    size_t place = place_in_order(query, device);
    query->guest = place < query->order.count ? NO_ID : device;
    query->cursor = place < query->order.count ? place : query->cursor;
    query->has_moved = true;
}

uint32_t selected_device(const struct answer *answer) {
    const struct query *query = answer->query;
    uint32_t device = query->guest != NO_ID || query->cursor >= query->order.count
                          ? query->guest
                          : query->order.items[query->cursor].device;
    return device != NO_ID && names_get(answer->present->devices, device).data ? device : NO_ID;
}

static void obey_select(const struct answer *answer, const struct view_command *command) {
    const struct names *devices = answer->present->devices;
    uint32_t device = *command->text ? names_find(devices, text_of(slice_of(command->text)))
                                     : command->target.device;
    if (device < devices->by_id.count && names_get(devices, device).data)
        select_device(answer, device);
    else
        remark(answer,
               arena_printf(&answer->view->arena, "There is no device \"%s\".", command->text));
}

static void obey_focus(const struct answer *answer, const struct view_command *command) {
    set_text(&answer->query->wanted_column, command->text);
}

/* A bare number is a time only if it is as large as an epoch. */
#define LEAST_EPOCH 1e8

/* A time of day is the last such before `now`, unless the rows do not reach back to that. */
static bool read_time(const struct subject *subject, timestamp now, const char *text,
                      timestamp *time) {
    struct moment moment;
    struct error ignored;
    double number;
    char dated[TYPED_SIZE + 64];
    bool is_time_of_day = text[1] == ':' || (text[1] && text[2] == ':');
    snprintf(dated, sizeof dated, "%s%s",
             is_time_of_day ? timestamp_label(zone_to_local(subject->zone, now), "%F ").text : "",
             text);
    if ((number_parse(slice_of(text), &number) && number < LEAST_EPOCH) ||
        !option_read_moment(&(struct node){.text = dated}, &moment, NULL, &ignored))
        return false;
    *time = moment.is_span ? now - moment.time : moment_instant(moment, subject->zone);
    *time -= is_time_of_day && *time > now && *time - DAY >= subject->first_time ? DAY : 0;
    return true;
}

/* In a feed with no time it is a row's number. */
static bool read_moment(const struct subject *subject, timestamp now, const char *text,
                        timestamp *time, struct error *error) {
    double row;
    if (subject->schema->time_basis != TIME_ABSENT)
        return read_time(subject, now, text, time) ||
               error_set(error,
                         "\"%s\" is not a time such as 14:30 or 2024-05-01 14:30, or a span such "
                         "as 2h.",
                         text);
    bool is_row = number_parse(slice_of(text), &row) && fabs(row) < 1e12;
    *time = is_row ? (timestamp)row * SECOND : 0;
    return is_row || error_set(error, "This feed has no time, so give a row's number.");
}

static void remark_on_edge(const struct answer *answer, const char *text, timestamp edge) {
    const struct subject *subject = answer->present;
    struct arena *arena = &answer->view->arena;
    remark(
        answer,
        subject->schema->time_basis == TIME_ABSENT
            ? arena_printf(arena, "%s row %s.", text, count_label((uint64_t)(edge / SECOND)).text)
            : arena_printf(arena, "%s %s.", text,
                           timestamp_label(zone_to_local(subject->zone, edge), "%F %T").text));
}

static void obey_go_to(const struct answer *answer, const struct view_command *command) {
    const struct subject *subject = answer->present;
    struct error error;
    timestamp now = MIN(subject->now, answer->asking.horizon), time = now;
    if (*command->text && !read_moment(subject, now, command->text, &time, &error))
        remark(answer, error.message);
    else if (time < subject->first_time - pane_length(subject))
        remark_on_edge(answer, "The rows do not reach back that far. They begin at",
                       subject->first_time);
    else
        centre_on(answer->query, time < now ? time : TIME_NEVER, 0);
    if (time > now)
        remark_on_edge(answer, "The rows end before that, at", now);
}

static void obey_mark(const struct answer *answer, const struct view_command *command) {
    struct query *query = answer->query;
    uint32_t device = selected_device(answer);
    if (device != NO_ID)
        query->mark = (struct bookmark){
            {device, answer->present->devices->by_id.items[device].hash}, query->moment};
}

static void obey_open_alert(const struct answer *answer, const struct view_command *command) {
    open_alert(answer, command->target);
}

void obey_commands(const struct answer *answer) {
    static void (*const obeyers[])(const struct answer *answer,
                                   const struct view_command *command) = {
        [COMMAND_OPEN_ALERT] = obey_open_alert,
        [COMMAND_SELECT] = obey_select,
        [COMMAND_FOCUS] = obey_focus,
        [COMMAND_GO_TO] = obey_go_to,
        [COMMAND_MARK] = obey_mark,
    };
    struct query *query = answer->query;
    for (uint64_t i = first_fresh_command(answer->request, answer->previous);
         i < answer->request->command_count; i++) {
        const struct view_command *command = &answer->request->commands[i % VIEW_COMMANDS];
        if (obeyers[command->kind])
            obeyers[command->kind](answer, command);
    }
    uint32_t wanted =
        query->wanted_device.size > 0
            ? names_find(answer->present->devices, text_of(buffer_slice(&query->wanted_device)))
            : NO_ID;
    if (wanted != NO_ID)
        select_device(answer, wanted);
    if (wanted != NO_ID || turns_of(answer, TURN_DEVICE))
        query->wanted_device.size = 0;
}
