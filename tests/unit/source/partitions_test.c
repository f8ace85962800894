/* What --since goes by, which the mock cluster cannot show, since it looks up no times. */
#include "../../../src/source/letters.h"
#include "../../../src/source/partitions.h"
#include "support.h"

#include <stdio.h>

TEST(the_lead_is_how_far_rows_are_dated_after_their_messages) {
    static const timestamp sent = 1700000000 * SECOND; /* 22:13:20 */
    struct partitions partitions = {&(struct feed_settings){0}};
    struct letters letters = {0};
    for (int i = 0; i < 4; i++) {
        char row[100];
        snprintf(row, sizeof row, "{\"time\":\"2023-11-14T23:13:2%dZ\",\"temp\":1}", 2 * i);
        letters.lines.size = 0;
        letters_begin(&letters, ENVELOPE_PLAIN, sent + i * SECOND);
        letters_add(&letters, slice_of(row));
        partitions_hold(&partitions, i % 2, i / 2, sent + i * SECOND, buffer_slice(&letters.lines));
    }
    struct latest_times latest = partitions_latest(&partitions);
    assert_int_equal(latest.newest, sent + HOUR + 6 * SECOND);
    assert_int_equal(latest.lead, HOUR + 3 * SECOND);
    letters_free(&letters);
    partitions_free(&partitions);
}

int main(void) {
    const struct CMUnitTest tests[] = {T(the_lead_is_how_far_rows_are_dated_after_their_messages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
