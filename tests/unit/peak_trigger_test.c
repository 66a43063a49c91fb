#include "unit.h"

#include "core/peak_trigger.h"

static const double sample_bytes = 80e3;

typedef struct {
    hf_peak_trigger trigger;
    hf_peak_urgency needed;
    double live;
    double best_try;
    double walked;
} heap;

static void allocate(heap *state, double bytes, bool stays_live)
{
    for (size_t samples = (size_t)(bytes / sample_bytes); samples > 0; samples--) {
        hf_peak_trigger_add(&state->trigger, sample_bytes);
        state->live += stays_live ? sample_bytes : 0;
        if (hf_peak_trigger_check(&state->trigger) < state->needed)
            continue;
        hf_peak_trigger_tried(&state->trigger);
        state->best_try = HF_MAX(state->best_try, state->live);
        state->walked += state->live;
    }
}

static void collect(heap *state)
{
    hf_peak_trigger_remove(&state->trigger, state->trigger.size - state->live);
}

static void growth_is_followed_at_a_cost_proportional_to_the_heap(void **unused)
{
    (void)unused;
    for (unsigned megabytes = 2; megabytes < 20000; megabytes += megabytes / 2) {
        heap idle = {.needed = HF_PEAK_DUE_IF_IDLE};
        heap busy = {.needed = HF_PEAK_DUE};
        allocate(&idle, megabytes * 1e6, true);
        allocate(&busy, megabytes * 1e6, true);
        assert_true(idle.best_try >= 0.86 * idle.live && idle.walked <= 8 * idle.live);
        assert_true(busy.best_try >= 0.75 * busy.live && busy.walked <= 4 * busy.live);
    }
}

static void a_steady_heap_is_left_alone(void **unused)
{
    (void)unused;
    heap state = {.needed = HF_PEAK_DUE_IF_IDLE};
    allocate(&state, 100e6, true);
    double walked_early = 0;
    for (int cycle = 0; cycle < 500; cycle++) {
        allocate(&state, 120e6, false);
        collect(&state);
        walked_early = cycle == 2 ? state.walked : walked_early;
    }
    assert_true(state.walked == walked_early);
}

static void growth_below_an_earlier_high_of_garbage_is_seen(void **unused)
{
    (void)unused;
    heap state = {.needed = HF_PEAK_DUE_IF_IDLE};
    allocate(&state, 50e6, true);
    allocate(&state, 500e6, false);
    collect(&state);
    allocate(&state, 150e6, true);
    allocate(&state, 10e6, false);
    collect(&state);
    allocate(&state, 1e6, false);
    assert_true(state.best_try == state.live);
}

static void a_measured_heap_of_any_size_is_tried_at_each_step_of_growth(void **unused)
{
    (void)unused;
    hf_peak_trigger trigger = {.size = 1000, .is_measured = true};
    assert_int_equal(hf_peak_trigger_check(&trigger), HF_PEAK_DUE);
    hf_peak_trigger_tried(&trigger);
    trigger.size = 1005;
    assert_false(hf_peak_trigger_check_closely(&trigger));
    trigger.size = 1140;
    assert_true(hf_peak_trigger_check_closely(&trigger));
    assert_int_equal(hf_peak_trigger_check(&trigger), HF_PEAK_NOT_DUE);
    trigger.size = 1160;
    assert_int_equal(hf_peak_trigger_check(&trigger), HF_PEAK_DUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(growth_is_followed_at_a_cost_proportional_to_the_heap),
        cmocka_unit_test(a_steady_heap_is_left_alone),
        cmocka_unit_test(growth_below_an_earlier_high_of_garbage_is_seen),
        cmocka_unit_test(a_measured_heap_of_any_size_is_tried_at_each_step_of_growth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
