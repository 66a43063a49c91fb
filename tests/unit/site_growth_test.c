/* Growth by site and levels over time, against sums over all that was given. */
#include "unit.h"

#include <math.h>

#include "analysis/live/level.h"
#include "analysis/live/site_growth.h"

#define SECOND UINT64_C(1000000000)

enum {
    LEAK,
    START_UP,
    GARBAGE,
    QUEUE,
    SITE_COUNT,
    CYCLE_SECONDS = 20,
    QUEUE_SECONDS = 100,
};

static const hf_scale scale = {HF_UNIT_BYTES, 80000, 1};

static void add(hf_site_growth *growth, uint32_t site, uint64_t second, uint64_t samples)
{
    assert_ok(hf_site_growth_add(growth, (hf_site_block){second * SECOND, samples, site}));
}

/* The leak adds a sample a second to a million. The queue's blocks each live for the same time. */
static void run_for(hf_site_growth *growth, uint64_t seconds)
{
    for (uint64_t second = 0; second < seconds; second++) {
        hf_site_growth_advance(growth, second * SECOND);
        add(growth, LEAK, second, second ? 1 : 1000000);
        add(growth, START_UP, second, second < 10 ? 1000 : 0);
        add(growth, GARBAGE, second, 500);
        add(growth, QUEUE, second, 7);
        for (uint64_t age = 0; (second + 1) % CYCLE_SECONDS == 0 && age < CYCLE_SECONDS; age++)
            hf_site_growth_remove(growth, (hf_site_block){(second - age) * SECOND, 500, GARBAGE}, true);
        if (second >= QUEUE_SECONDS)
            hf_site_growth_remove(growth, (hf_site_block){(second - QUEUE_SECONDS) * SECOND, 7, QUEUE}, true);
    }
}

static void only_a_leak_grows_and_its_error_is_that_of_its_new_blocks(void **state)
{
    (void)state;
    for (uint64_t seconds = 300; seconds < 6000; seconds += 337) {
        hf_site_growth growth = {0};
        double error;
        run_for(&growth, seconds);
        uint64_t span = hf_site_growth_span(&growth) / SECOND;
        assert_in_range(span, HF_MIN(seconds / 4, 448), HF_MIN(seconds / 2, 448));
        assert_int_equal(hf_site_growth_of(&growth, LEAK, scale, &error), span);
        assert_true(fabs(error - 1.96 * sqrt((double)span)) < 1e-6);
        for (uint32_t site = START_UP; site < SITE_COUNT; site++)
            assert_int_equal(hf_site_growth_of(&growth, site, scale, &error), 0);
        hf_site_growth_deinit(&growth);
    }
}

static void a_long_silence_is_quick_and_ends_all_growth(void **state)
{
    (void)state;
    hf_site_growth growth = {0};
    double error;
    run_for(&growth, 300);
    hf_site_growth_advance(&growth, UINT64_C(1) << 62);
    assert_int_equal(hf_site_growth_of(&growth, LEAK, scale, &error), 0);
    hf_site_growth_remove(&growth, (hf_site_block){0, 1000000, LEAK}, true);
    assert_int_equal(growth.sites.items[LEAK].by_birth[0], 299);
    hf_site_growth_deinit(&growth);
}

/* A range may be widened by a step at each end. */
static void a_level_has_the_most_of_any_range(void **state)
{
    (void)state;
    enum {
        COUNT = 3000
    };
    static uint64_t times[COUNT + 1];
    static uint64_t sizes[COUNT];
    hf_level level = {0};
    uint64_t seed = 1;
    times[0] = SECOND;
    for (size_t index = 0; index < COUNT; index++) {
        sizes[index] = unit_random(&seed) % 100000;
        times[index + 1] = times[index] + 1 + unit_random(&seed) % (index % 100 ? SECOND : 100 * SECOND);
        hf_level_advance(&level, times[index]);
        hf_level_set(&level, (hf_level_point){sizes[index], true});
    }
    assert_false(hf_level_between(&level, 0, SECOND - 1).is_known);
    for (size_t first = 0; first + 5 < COUNT; first += 7) {
        uint64_t least = 0;
        uint64_t most = 0;
        for (size_t index = 0; index < COUNT; index++) {
            if (index >= first && index <= first + 5)
                least = HF_MAX(least, sizes[index]);
            if (times[index + 1] + level.step >= times[first] && times[index] <= times[first + 5] + level.step)
                most = HF_MAX(most, sizes[index]);
        }
        assert_in_range(hf_level_between(&level, times[first], times[first + 5]).bytes, least, most);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_leak_grows_and_its_error_is_that_of_its_new_blocks),
        cmocka_unit_test(a_long_silence_is_quick_and_ends_all_growth),
        cmocka_unit_test(a_level_has_the_most_of_any_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
