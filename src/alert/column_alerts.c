#include "column_alerts.h"

enum { NAMES_SHOWN = 6 };

/* The turns of one row. */
struct row_turns {
    struct checker *checker;
    const struct batch *batch;
    struct alert_wording wording;
    const struct column_turn *first, *end;
    struct columns_in_alerts *open;
};

static int compare_turns(const void *a, const void *b) {
    const struct column_turn *x = a, *y = b;
    return x->row != y->row ? COMPARE(x->row, y->row) : COMPARE(x->column, y->column);
}

static void raise_for(const struct row_turns *turns, const struct column_list *columns,
                      uint32_t part, bool is_firing, const char *phrase) {
    struct checker *checker = turns->checker;
    struct standing standing = turns->batch->standings[turns->first->row];
    struct buffer message = {0};
    schema_print_names(checker->scope.schema,
                       &(struct column_list){columns->items, MIN(columns->count, NAMES_SHOWN), 0},
                       ", ", &message);
    if (columns->count > NAMES_SHOWN)
        buffer_printf(&message, " and %zu more", columns->count - NAMES_SHOWN);
    buffer_printf(&message, " %s", phrase);
    checker_raise(checker,
                  (struct alert_event){
                      .device = turns->wording.is_of_feed ? NO_ID : standing.device,
                      .is_firing = is_firing,
                      .time = batch_rule_time(turns->batch, turns->first->row),
                      .message = buffer_finish(&message, &checker->arena),
                      .part = part,
                      .row = turns->first->row,
                      .batch = turns->batch,
                      .cells_row = turns->first->row,
                      .columns = memcpy(ARENA_NEW(&checker->arena, uint32_t, columns->count),
                                        columns->items, columns->count * sizeof(uint32_t)),
                      .column_count = columns->count,
                  });
}

static void begin_alert(const struct row_turns *turns, const struct column_list *columns,
                        const char *phrase) {
    ARRAY_EACH (column, columns)
        *ARRAY_PUSH(turns->open) = (struct column_in_alert){*column, columns->items[0] + 1};
    if (columns->count > 0)
        raise_for(turns, columns, columns->items[0] + 1, true, phrase);
}

static bool comes_right(const struct row_turns *turns, uint32_t column) {
    const struct column_turn *turn =
        bsearch(&(struct column_turn){turns->first->row, column}, turns->first,
                (size_t)(turns->end - turns->first), sizeof *turn, compare_turns);
    return turn && !turn->goes_wrong;
}

/* An alert ends with the first of its columns to come right. Any others go on as a new one. */
static void end_alert(const struct row_turns *turns, uint32_t part) {
    struct column_list right = {0}, wrong = {0};
    size_t kept = 0;
    ARRAY_EACH (open, turns->open) {
        struct column_list *list = comes_right(turns, open->column) ? &right : &wrong;
        if (open->part == part)
            *ARRAY_PUSH(list) = open->column;
        else
            turns->open->items[kept++] = *open;
    }
    turns->open->count = kept;
    if (right.count > 0)
        raise_for(turns, &right, part, false, turns->wording.comes_right);
    begin_alert(turns, &wrong, turns->wording.goes_on);
    ARRAY_FREE(&right);
    ARRAY_FREE(&wrong);
}

static void take_row(const struct row_turns *turns) {
    for (size_t i = 0; i < turns->open->count;) {
        if (comes_right(turns, turns->open->items[i].column)) {
            end_alert(turns, turns->open->items[i].part);
            i = 0;
        } else {
            i++;
        }
    }
    struct column_list wrong = {0};
    const struct column_turn *leader = NULL;
    for (const struct column_turn *turn = turns->first; turn < turns->end; turn++) {
        leader = !leader && turn->goes_wrong ? turn : leader;
        if (turn->goes_wrong)
            *ARRAY_PUSH(&wrong) = turn->column;
    }
    if (leader)
        begin_alert(turns, &wrong,
                    wrong.count > 1 && leader->together ? leader->together : leader->alone);
    ARRAY_FREE(&wrong);
}

void column_alerts_raise(struct column_alerts *alerts, struct checker *checker,
                         const struct batch *batch, struct alert_wording wording) {
    ARRAY_SORT(&alerts->turns, compare_turns);
    for (size_t first = 0, end = 0; first < alerts->turns.count; first = end) {
        size_t row = alerts->turns.items[first].row;
        size_t device = wording.is_of_feed ? 0 : batch->standings[row].device;
        while (end < alerts->turns.count && alerts->turns.items[end].row == row)
            end++;
        ARRAY_RESIZE(&alerts->by_device, MAX(alerts->by_device.count, device + 1));
        take_row(&(struct row_turns){checker, batch, wording, &alerts->turns.items[first],
                                     &alerts->turns.items[end], &alerts->by_device.items[device]});
    }
    alerts->turns.count = 0;
}

void column_alerts_forget(struct column_alerts *alerts, uint32_t device) {
    if (device < alerts->by_device.count)
        ARRAY_FREE(&alerts->by_device.items[device]);
}

void column_alerts_transfer(struct column_alerts *alerts, struct codec *codec) {
    CODEC_COUNT(codec, &alerts->by_device);
    ARRAY_EACH (open, &alerts->by_device)
        CODEC_ARRAY(codec, open);
}

void column_alerts_free(struct column_alerts *alerts) {
    ARRAY_EACH (open, &alerts->by_device)
        ARRAY_FREE(open);
    ARRAY_FREE(&alerts->by_device);
    ARRAY_FREE(&alerts->turns);
}
