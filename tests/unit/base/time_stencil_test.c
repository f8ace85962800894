/* The stencil against time_parse: whatever time it takes, it must read the same way. */
#include "feedtop/base/time_stencil.h"
#include "support.h"

static const struct {
    const char *text, *format;
    bool has_stencil;
} examples[] = {
    {"2020-07-12T00:41:10Z", "iso", true},
    {"2020-02-29 23:59:59.123", "iso", true},
    {"2020-07-12T12:41:10,123456789+05:30", "iso", true},
    {"12/Jul/2020:10:41:10 -0700", "%d/%b/%Y:%H:%M:%S %z", true},
    {"2020:07:12 10:41:10", "%Y:%m:%d %T", true},
    {"07/12/2020 12:41:10 AM", "%m/%d/%Y %H:%M:%S", false},
    {"2020-07-12T10:41Z (12:00:00)", "iso", false},
    {"Jul 12 10:41:10", "%b %e %T", false},
};

TEST(the_stencil_equals_the_parser) {
    struct random random = {1};
    TABLE_EACH (example, examples) {
        struct time_stencil stencil;
        size_t size = strlen(example->text), taken = 0;
        time_stencil_cut(&stencil, slice_of(example->text), example->format);
        for (int i = 0; i < 20000; i++) {
            char text[STENCIL_SIZE + READ_PADDING];
            struct slice cell = {memmove(memset(text, '7', sizeof text), example->text, size),
                                 size};
            for (uint32_t changes = random_below(&random, 4); changes > 0; changes--)
                text[random_below(&random, (uint32_t)size)] =
                    "0123456789:;/ ."[random_below(&random, 15)];
            struct written_time expected;
            timestamp time;
            if (time_stencil_read(&stencil, &cell, 1, 1, &time) == 0)
                continue;
            taken++;
            assert_true(time_parse(cell, example->format, 0, &expected));
            assert_int_equal(time, expected.time);
            assert_int_equal(stencil.midnight.has_offset, expected.has_offset);
        }
        assert_int_equal(taken > 5000, example->has_stencil);
    }
}

RUN_TESTS(T(the_stencil_equals_the_parser))
