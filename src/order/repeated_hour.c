#include "feedtop/order/repeated_hour.h"

struct hour_pass {
    timestamp last;
    bool is_descending, is_second;
};

timestamp repeated_hour_settle(struct repeated_hour *hour, struct text key, timestamp time,
                               timestamp later_by, timestamp before) {
    if (llabs(time - hour->change) > DAY) {
        repeated_hour_free(hour);
        hour->change = time;
    }
    uint32_t id = names_add(&hour->keys, key);
    bool is_first_row = id == hour->passes.count;
    if (is_first_row)
        *ARRAY_PUSH(&hour->passes) =
            (struct hour_pass){.is_descending = before > time && before - time < DAY};
    struct hour_pass *pass = &hour->passes.items[id];
    timestamp step = pass->is_descending ? pass->last - time : time - pass->last;
    /* An hourly feed shows the repeat as the same time twice, with no other in between. */
    bool is_hourly_repeat =
        step == 0 && llabs(time - before) >= later_by * (pass->is_descending ? 2 : 1);
    pass->is_second |= !is_first_row && (step < -MINUTE || is_hourly_repeat);
    pass->last = time;
    return time + (pass->is_second != pass->is_descending ? later_by : 0);
}

void repeated_hour_transfer(struct repeated_hour *hour, struct codec *codec) {
    names_transfer(&hour->keys, codec);
    CODEC_ARRAY(codec, &hour->passes);
    CODEC_VALUE(codec, hour->change);
}

void repeated_hour_free(struct repeated_hour *hour) {
    names_free(&hour->keys);
    ARRAY_FREE(&hour->passes);
}
