/* The classic sketches against exact answers, within the bounds that their papers give. */
#include "feedtop/base/random.h"
#include "feedtop/stat/ams.h"
#include "feedtop/stat/decayed.h"
#include "feedtop/stat/dgim.h"
#include "feedtop/stat/flajolet_martin.h"
#include "feedtop/stat/ranks.h"
#include "support.h"

static uint64_t hash_of(uint64_t item) {
    return random_bits(&(struct random){item});
}

TEST(dgim_is_within_its_bound_in_logarithmic_memory) {
    enum { WINDOW = 5000, LENGTH = 40000 };
    static const size_t choices[] = {2, 11};
    static int ones_until[LENGTH + 1];
    TABLE_EACH (per_size, choices) {
        struct random random = {*per_size};
        struct dgim dgim = {0};
        double worst = 0;
        for (int at = 1; at <= LENGTH; at++) {
            bool is_one = random_uniform(&random) < (at / 7000 % 2 ? 0.002 : 0.7);
            ones_until[at] = ones_until[at - 1] + is_one;
            dgim_expire(&dgim, at - WINDOW);
            if (is_one)
                dgim_add_one(&dgim, at, *per_size);
            double exact = ones_until[at] - ones_until[MAX(at - WINDOW, 0)];
            worst = fmax(worst, fabs(dgim_estimate(&dgim) - exact) / fmax(exact, 1));
            assert_true((double)dgim.buckets.count <= (double)*per_size * (log2(WINDOW) + 1));
        }
        assert_true(worst > 0 && worst <= 1 / (2 * (double)*per_size - 2));
        ARRAY_FREE(&dgim.buckets);
    }
}

TEST(flajolet_martin_has_the_papers_standard_error) {
    enum { TRIALS = 60 };
    static const uint64_t counts[] = {1, 30, 400, 700, 2000, 50000};
    TABLE_EACH (count, counts) {
        double squares = 0;
        for (uint64_t trial = 0; trial < TRIALS; trial++) {
            struct flajolet_martin sketch = {0};
            for (uint64_t i = 0; i < 2 * *count; i++)
                flajolet_martin_add(&sketch, hash_of(trial << 32 | i % *count));
            squares += pow(flajolet_martin_estimate(&sketch) / (double)*count - 1, 2);
        }
        /* The paper's bound is for counts well above the number of bitmaps. */
        if (sqrt(squares / TRIALS) >
            (*count >= 2000 ? 1.3 : 1.7) * 0.78 / sqrt(FLAJOLET_MARTIN_BITMAPS))
            fail_msg("the error is %g at %g", sqrt(squares / TRIALS), (double)*count);
    }
}

TEST(ams_is_exact_at_first_and_then_within_its_variance) {
    enum { ITEMS = 200, LENGTH = 30000 };
    for (uint64_t seed = 1; seed <= 12; seed++) {
        struct random random = {seed};
        struct ams ams = {.stream.random = {seed}};
        double counts[ITEMS] = {0}, k = 1 + (double)(seed % 3), exact = 0, second_moment = 0;
        for (int at = 1; at <= LENGTH; at++) {
            uint64_t item = (uint64_t)(ITEMS * pow(random_uniform(&random), 3));
            double increment = pow(counts[item] + 1, k) - pow(counts[item], k);
            counts[item]++;
            exact += increment;
            second_moment += increment * increment;
            ams_add(&ams, hash_of(item), k);
            if (at <= AMS_VARIABLES)
                assert_close(ams.stream.estimate, exact, 1e-12);
        }
        /* One group's mean has this sd. The estimate may also be a hundredth of the stream behind.
         */
        double sd = sqrt((LENGTH * second_moment - exact * exact) / AMS_GROUP_SIZE);
        assert_true(fabs(ams.stream.estimate - exact) <= 2 * sd + 0.011 * k * exact);
        assert_true(ams.occurrences.distinct <= AMS_VARIABLES);
        ams_free(&ams);
    }
}

TEST(decayed_counts_are_exact_for_common_items_in_bounded_memory) {
    struct decayed_counts counts = {0};
    struct text common = text_of(slice_of("common"));
    double exact = 0;
    for (uint64_t at = 1; at <= 50000; at++) {
        bool is_common = at % 10 == 1;
        exact = exact * pow(0.5, 1 / 3000.0) + is_common;
        decayed_counts_add(
            &counts, is_common ? common : text_of((struct slice){(const char *)&at, sizeof at}),
            (timestamp)at * SECOND, 3000 * SECOND);
        assert_close(decayed_counts_get(&counts, common, (timestamp)at * SECOND, 3000 * SECOND),
                     exact, 1e-9);
    }
    assert_int_equal(counts.counts.count, DECAYED_ITEMS);
    decayed_counts_free(&counts);
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

TEST(ranks_agree_with_sorting) {
    struct random random = {1};
    struct ranks ranks = {0};
    static double held[1500], copy[COUNT_OF(held)];
    size_t count = 0;
    for (int step = 0; step < 30000; step++) {
        /* It swells and shrinks, and its level drifts, so that blocks split, empty and merge. */
        if (count == COUNT_OF(held) ||
            (count > 1 && random_below(&random, 10) < (step / 4000 % 2 ? 7U : 3U))) {
            double *gone = &held[random_below(&random, (uint32_t)count)];
            ranks_remove(&ranks, *gone);
            *gone = held[--count];
        } else {
            ranks_add(&ranks,
                      held[count++] = round(step % 9000 * 0.01 + 9 * random_normal(&random)));
        }
        if (count > 20 && step % 61 != 0)
            continue;
        double median = median_of(memcpy(copy, held, count * sizeof *held), count);
        assert_close(ranks_quantile(&ranks, 0.5), median, 0);
        for (uint32_t i = 0; i < count; i++)
            assert_close(ranks_at(&ranks, i), copy[i], 0);
        for (size_t i = 0; i < count; i++)
            copy[i] = fabs(held[i] - median);
        assert_close(ranks_median_distance(&ranks, median), median_of(copy, count), 0);
    }
    ranks_free(&ranks);
}

RUN_TESTS(T(dgim_is_within_its_bound_in_logarithmic_memory),
          T(flajolet_martin_has_the_papers_standard_error),
          T(ams_is_exact_at_first_and_then_within_its_variance),
          T(decayed_counts_are_exact_for_common_items_in_bounded_memory),
          T(ranks_agree_with_sorting))
