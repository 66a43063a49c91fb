/* The trigger against a simulated program, collector and walker, whose live data is known. */
#include "unit.h"

#include "base/compiler.h"
#include "core/peak_trigger.h"

static const double sample_bytes = 80e3;
static const double walk_seconds_a_byte = 3e-9;
static const double allocation_seconds_a_byte = 20e-9;

/* As in OCaml: a cycle takes some allocation in proportion to the heap, and frees what was dead when it began. */
static const double cycle_share = 0.35;

typedef struct {
    hf_peak_trigger trigger;
    double now;
    double live;
    double dead_at_cycle_start;
    double left_of_cycle;
    uint64_t cycles;
    double best_try;
    double walk_seconds;
} heap;

static void reach_safe_point(heap *state)
{
    if (!hf_peak_trigger_is_due(&state->trigger, state->now))
        return;
    double cost = 0.005 + state->live * walk_seconds_a_byte;
    hf_peak_trigger_begin_try(&state->trigger, false);
    hf_peak_trigger_end_try(&state->trigger, state->live, cost);
    state->best_try = HF_MAX(state->best_try, state->live);
    state->walk_seconds += cost;
}

static void end_cycle(heap *state)
{
    hf_peak_trigger_remove(&state->trigger, state->dead_at_cycle_start);
    hf_peak_trigger_count_cycles(&state->trigger, ++state->cycles);
    state->dead_at_cycle_start = state->trigger.size - state->live;
    state->left_of_cycle = state->trigger.size * cycle_share;
}

static void allocate(heap *state, double bytes, double surviving_share)
{
    for (size_t samples = (size_t)(bytes / sample_bytes); samples > 0; samples--) {
        state->now += sample_bytes * allocation_seconds_a_byte;
        state->trigger.cpu_time += sample_bytes * allocation_seconds_a_byte;
        state->live += sample_bytes * surviving_share;
        hf_peak_trigger_add(&state->trigger, sample_bytes);
        state->left_of_cycle -= sample_bytes;
        if (state->left_of_cycle <= 0)
            end_cycle(state);
        reach_safe_point(state);
    }
}

static void sleep_a_second(heap *state)
{
    state->now += 1;
    reach_safe_point(state);
}

static void growth_is_followed_within_the_budget(void **unused)
{
    (void)unused;
    for (unsigned megabytes = 2; megabytes < 1000; megabytes += megabytes / 2) {
        heap state = {0};
        allocate(&state, megabytes * 1e6, 1);
        assert_true(state.walk_seconds <= HF_MAX(0.4 + 0.04 * state.now, 0.21 * state.now));
        assert_true(state.best_try >= (megabytes < 50 ? 0.48 : 0.15) * state.live);
    }
}

static void a_long_growth_costs_a_bounded_share(void **unused)
{
    (void)unused;
    heap state = {0};
    allocate(&state, 20e9, 1);
    assert_true(state.walk_seconds <= 0.4 * state.now);
    assert_true(state.best_try >= 0.6 * state.live);
}

static void a_peak_that_lasts_a_second_is_caught(void **unused)
{
    (void)unused;
    for (unsigned megabytes = 2; megabytes < 1000; megabytes += megabytes / 2) {
        heap state = {0};
        allocate(&state, megabytes * 1e6, 1);
        sleep_a_second(&state);
        assert_true(state.best_try >= 0.85 * state.live);
    }
}

static void a_steady_heap_is_caught_and_then_left_alone(void **unused)
{
    (void)unused;
    heap state = {0};
    allocate(&state, 100e6, 1);
    allocate(&state, 400e6, 0);
    assert_true(state.best_try == state.live);
    double walked_early = state.walk_seconds;
    allocate(&state, 20e9, 0);
    assert_true(state.walk_seconds <= walked_early + 2 * state.live * walk_seconds_a_byte + 0.01);
}

static void a_peak_below_an_earlier_high_of_garbage_is_caught(void **unused)
{
    (void)unused;
    heap state = {0};
    allocate(&state, 50e6, 1);
    allocate(&state, 2e9, 0);
    allocate(&state, 15e6, 1);
    sleep_a_second(&state);
    assert_true(state.best_try == state.live);
}

static void a_fork_tries_only_what_it_has_added(void **unused)
{
    (void)unused;
    heap state = {0};
    allocate(&state, 100e6, 1);
    sleep_a_second(&state);
    hf_peak_trigger_fork(&state.trigger);
    assert_false(hf_peak_trigger_is_due(&state.trigger, 10) || hf_peak_trigger_is_due_closely(&state.trigger));
    hf_peak_trigger_add(&state.trigger, 5e6);
    assert_true(hf_peak_trigger_is_due_closely(&state.trigger));
}

static void a_measured_heap_of_any_size_is_judged_by_its_collections(void **unused)
{
    (void)unused;
    hf_peak_trigger trigger = {0};
    hf_peak_trigger_measure(&trigger, 1000, true);
    assert_true(hf_peak_trigger_is_due(&trigger, 0));
    hf_peak_trigger_begin_try(&trigger, false);
    hf_peak_trigger_end_try(&trigger, 600, 0.001);

    hf_peak_trigger_measure(&trigger, 1005, true);
    assert_false(hf_peak_trigger_is_due_closely(&trigger));
    hf_peak_trigger_measure(&trigger, 1140, true);
    assert_true(hf_peak_trigger_is_due_closely(&trigger));

    hf_peak_trigger_measure(&trigger, 5000, false);
    assert_false(hf_peak_trigger_is_due(&trigger, 0.1));
    assert_true(hf_peak_trigger_is_due(&trigger, 1.1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(growth_is_followed_within_the_budget),
        cmocka_unit_test(a_long_growth_costs_a_bounded_share),
        cmocka_unit_test(a_peak_that_lasts_a_second_is_caught),
        cmocka_unit_test(a_steady_heap_is_caught_and_then_left_alone),
        cmocka_unit_test(a_peak_below_an_earlier_high_of_garbage_is_caught),
        cmocka_unit_test(a_fork_tries_only_what_it_has_added),
        cmocka_unit_test(a_measured_heap_of_any_size_is_judged_by_its_collections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
