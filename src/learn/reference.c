/* Looking each reading up in a table that is itself a stream. */
#include "feedtop/reference/references.h"
#include "sketchpad.h"

enum { VERSION };
enum { READING, CHANGE };
enum { MARGIN = 16, LINES_PER_DEVICE = 4 };

struct state {
    struct references references;
    struct expr *limit;
    timestamp now;
    ARRAY(double) limits;  /* that each event was given */
    ARRAY(size_t) changes; /* among the events */
    uint64_t breaches;
};

static void write_script(struct stream *stream, struct random *random) {
    static const struct {
        int minute, side;
        const char *device;
        int value;
    } script[] = {{0, CHANGE, "pump", 80},  {1, READING, "pump", 72}, {2, READING, "fan", 55},
                  {3, CHANGE, "fan", 60},   {4, READING, "pump", 83}, {5, READING, "fan", 54},
                  {6, READING, "pump", 74}, {8, CHANGE, "pump", 70},  {9, READING, "pump", 74},
                  {10, READING, "fan", 63}, {7, READING, "pump", 75}, {11, READING, "pump", 65},
                  {13, CHANGE, "fan", 70},  {14, READING, "fan", 64}, {12, READING, "fan", 65},
                  {15, READING, "pump", 72}};
    TABLE_EACH (line, script)
        stream_add(stream, line->minute, line->device,
                   line->value + (line->side == READING ? (int)random_below(random, 3) : 0))
            ->side = line->side;
}

static void print_config(const struct run *run, struct config_source source, struct buffer *out) {
    const char *name = run->stream.value_name;
    if (source.is_own)
        buffer_printf(out,
                      "feeds:\n"
                      "  readings:\n%s"
                      "    derive:\n"
                      "      allowed: limits[key].limit\n"
                      "tables:\n"
                      "  # Its columns are device, since and limit.\n"
                      "  limits: {source: limits.csv, key: device, valid_from: since}\n",
                      source.lines);
    else
        buffer_printf(out,
                      "feeds:\n"
                      "  events:\n%s"
                      "  changes: {from: events, where: kind == \"limit\"}\n"
                      "  readings:\n"
                      "    from: events\n"
                      "    where: kind == \"reading\"\n"
                      "    derive:\n"
                      "      allowed: limits[device].%s\n"
                      "tables:\n"
                      "  limits: {from: changes, key: device}\n",
                      source.lines, name);
    buffer_printf(out,
                  "alerts:\n"
                  "  breach: {feed: readings, when: %s > allowed, each: true}\n",
                  name);
}

static void begin(struct run *run) {
    struct state *state = run->state;
    struct scope scope = rig_scope(&run->rig);
    *ARRAY_PUSH(&state->references.all) =
        (struct reference){REFERENCE_TABLE, "limits", {run->rig.settings.tables.items}};
    table_add(&state->references.all.items->table, &run->rig.batch, &run->rig.schema);
    scope.references = &state->references;
    state->limit = rig_derive(&run->rig, "allowed", scope);
    state->now = TIME_NONE;
}

/* From all the changes so far. */
static double exact_limit(const struct run *run, const struct event *reading) {
    const struct event *found = NULL;
    ARRAY_EACH (index, &((const struct state *)run->state)->changes) {
        const struct event *change = run_event(run, *index);
        if (change->time <= reading->time && (!found || change->time >= found->time) &&
            strcmp(change->item, reading->item) == 0)
            found = change;
    }
    return found ? found->value : NAN;
}

static double look_up(struct run *run, const struct event *event, timestamp time) {
    struct state *state = run->state;
    return expr_evaluate(state->limit,
                         rig_admit(&run->rig, rig_row(&run->rig, &(struct event){time, event->value,
                                                                                 event->item})))
        .numbers[0];
}

static void take_reading(struct run *run, const struct event *event) {
    struct state *state = run->state;
    double then = look_up(run, event, event->time), latest = look_up(run, event, state->now);
    double limit = *ARRAY_PUSH(&state->limits) = run->settings[VERSION].choice == 0 ? then : latest;
    struct label device = item_label(event->item),
                 time = stream_time_label(&run->stream, event->time);
    state->breaches += event->value > limit;
    if (isnan(limit))
        tell(run,
             "The table has no limit for %s yet. The reading goes on with none, and is not "
             "dropped. To give it one, press e and type: limit 80",
             device.text);
    else if (then != latest && limit == then)
        tell(run,
             "This reading of %s is late. It is judged by the limit of its own time, %s, and not "
             "by today's %s. So the table keeps old versions.",
             time.text, short_label(then).text, short_label(latest).text);
    else if (then != latest)
        tell(run,
             "This reading of %s is late, and is judged by the latest limit, %s. That is wrong: at "
             "its own time the limit was %s.",
             time.text, short_label(latest).text, short_label(then).text);
    else
        tell(run,
             "The limit for %s is %s, so %s is %s. A reading never waits for the table, and is "
             "never kept.",
             device.text, short_label(limit).text, short_label(event->value).text,
             event->value > limit ? "a breach" : "fine");
}

static void take(struct run *run, const struct event *event) {
    struct state *state = run->state;
    struct table *table = &state->references.all.items->table;
    bool is_late = event->time < state->now;
    state->now = MAX(state->now, event->time);
    if (event->side == READING) {
        take_reading(run, event);
        return;
    }
    table_add(table, rig_admit(&run->rig, rig_row(&run->rig, event)), &run->rig.schema);
    table_settle(table);
    *ARRAY_PUSH(&state->changes) = run->taken - 1;
    *ARRAY_PUSH(&state->limits) = NAN;
    tell(run, "From %s on, the limit for %s is %s. %s",
         stream_time_label(&run->stream, event->time).text, item_label(event->item).text,
         short_label(event->value).text,
         is_late ? "It comes too late for the readings that have been judged."
                 : "A change only updates the table, and makes no output.");
}

static void answer(const struct run *run, struct answers *answers) {
    const struct state *state = run->state;
    uint64_t exact = 0, wrong = 0;
    for (size_t i = 0; i < run->taken; i++) {
        const struct event *event = run_event(run, i);
        bool is_breach = event->side == READING && event->value > exact_limit(run, event);
        exact += is_breach;
        wrong += is_breach != (event->value > state->limits.items[i]);
    }
    answers_add(answers, "look-up in the table", amount_label(state->changes.count, "limit"),
                "%s over, %s misjudged", count_label(state->breaches).text,
                count_label(wrong).text);
    answers_add(answers, "exact: join the two logs", amount_label(run->taken, "row"), "%s over",
                count_label(exact).text);
}

static void draw_versions(const struct run *run, const struct axis *axis, struct slice device,
                          int row) {
    const struct batch *rows =
        &((const struct state *)run->state)->references.all.items->table.rows;
    for (size_t i = 0; i < rows->rows; i++) {
        timestamp until = TIME_NEVER;
        if (!slice_equal(rows->columns.items[RIG_ITEM].texts[i].slice, device))
            continue;
        for (size_t next = 0; next < rows->rows; next++)
            if (rows->times[next] > rows->times[i] &&
                slice_equal(rows->columns.items[RIG_ITEM].texts[next].slice, device))
                until = MIN(until, rows->times[next]);
        axis_draw_span(
            axis, row, axis_x(axis, rows->times[i]),
            until == TIME_NEVER ? axis->area.width - 1 : axis_x(axis, until) - 1,
            label_printf(" %s ", short_label(rows->columns.items[RIG_VALUE].numbers[i]).text).text,
            until == TIME_NEVER);
    }
}

static void draw_device(const struct run *run, const struct axis *axis, struct area area,
                        struct slice device, int row) {
    const struct state *state = run->state;
    struct pen pen = pen_on(axis->canvas, area, row);
    pen_left(&pen, MARGIN - 8, 1, STYLE_STRONG, device.data);
    pen_text(&pen, STYLE_PLAIN, "limit");
    pen = pen_at(axis->canvas, area, MARGIN - 7, row + 1);
    pen_text(&pen, STYLE_PLAIN, "reads");
    draw_versions(run, axis, device, row);
    for (size_t i = 0; i < run->taken; i++) {
        const struct event *event = run_event(run, i);
        double limit = state->limits.items[i];
        int x = axis_x(axis, event->time);
        if (event->side != READING || !slice_is(device, event->item))
            continue;
        pen = pen_at(axis->canvas, axis->area, x, row + 1);
        pen_left(&pen, axis->cells_per_gap, 0, i + 1 == run->taken ? STYLE_SELECTED : STYLE_STRONG,
                 short_label(event->value).text);
        put_in(axis->canvas, axis->area, x, row + 2,
               isnan(limit)           ? U'–'
               : event->value > limit ? U'▲'
                                      : U'✓',
               event->value > limit ? STYLE_CRITICAL : STYLE_GOOD);
    }
}

/* The device of the last event is always among those in view. */
static void draw(const struct run *run, struct canvas *canvas, struct area area) {
    const struct names *devices = &run->rig.devices;
    struct area right = area;
    struct axis axis =
        axis_begin(run,
                   (struct axis){canvas, area_take_right(&right, area.width - MARGIN),
                                 .cells_per_gap = run->stream.title ? 6 : 3},
                   3);
    uint32_t room = (uint32_t)MAX((area.height - 1) / LINES_PER_DEVICE, 1);
    uint32_t first = run->taken > 0
                         ? names_find(devices, text_of(slice_of(run_last(run)->item))) / room * room
                         : 0;
    struct pen legend = pen_at(canvas, area, MARGIN, area.height - 1);
    axis_draw(&axis, &run->stream, 0, 5 * run->stream.gap);
    for (uint32_t id = first; id < MIN(first + room, devices->by_id.count); id++)
        draw_device(run, &axis, area, names_get(devices, id),
                    1 + (int)(id - first) * LINES_PER_DEVICE);
    pen_text(&legend, STYLE_PLAIN, "▲ over its limit   ✓ fine   – no limit known");
}

static void end(struct run *run) {
    struct state *state = run->state;
    expr_free(state->limit);
    references_free(&state->references);
    ARRAY_FREE(&state->limits);
    ARRAY_FREE(&state->changes);
}

const struct lesson lesson_reference = {
    .name = "reference",
    .title = "Looking up reference data that changes",
    .introduction = "Each device has its own limit, and the limits come in a stream of their own. "
                    "Which version should a reading be judged by?",
    .picture_name = "The table's versions, and the readings",
    .events = {"temp", "device", {"reading", "limit"}, "limit fan 50"},
    .parameters = {{"version", "as-of latest", 0}},
    .write_script = write_script,
    .print_config = print_config,
    .state_size = sizeof(struct state),
    .begin = begin,
    .take = take,
    .answer = answer,
    .draw = draw,
    .end = end,
};
