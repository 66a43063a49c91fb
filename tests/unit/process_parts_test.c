/* The parts of a resident size, from figures that may contradict each other. */
#include "analysis/process/peak.h"
#include "unit.h"

enum {
    MB = 1000000,
    SURVEYED = HF_SURVEY_HAS_HEAPS | HF_SURVEY_HEAPS_ARE_RESIDENT | HF_SURVEY_HAS_ALLOCATOR,
};

static uint64_t any_size(uint64_t *seed)
{
    uint64_t bits = 10 + unit_random(seed) % 44;
    return unit_random(seed) % 4 == 0 ? 0 : unit_random(seed) % (UINT64_C(1) << bits);
}

static hf_estimate any_estimate(uint64_t *seed)
{
    double bytes = (double)any_size(seed);
    return (hf_estimate){bytes, bytes * 80000};
}

static void assert_partition(hf_process_parts parts, uint64_t resident)
{
    assert_int_equal(parts.resident, resident);
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++) {
        assert_true(parts.bytes[part] <= resident);
        resident -= parts.bytes[part];
    }
    assert_int_equal(resident, 0);
}

static void any_figures_give_a_partition(void **state)
{
    (void)state;
    uint64_t seed = 19;
    for (int round = 0; round < 5000; round++) {
        hf_process_reading readings[3] = {0};
        hf_process_history history = {.readings = {readings, HF_COUNT(readings)}, .has_native = round % 2};
        uint64_t most = 0;
        for (size_t index = 0; index < HF_COUNT(readings); index++) {
            hf_process_reading *reading = &readings[index];
            reading->survey = (hf_survey){index, 0, (unsigned)(unit_random(&seed) % 32)};
            for (size_t figure = 0; figure < HF_SURVEY_FIGURE_COUNT; figure++)
                reading->survey.bytes[figure] = any_size(&seed);
            reading->declared = any_estimate(&seed);
            reading->native = any_estimate(&seed);
            reading->native_high = (double)any_size(&seed);
            assert_partition(hf_parts_of_reading(&history, reading), hf_reading_resident(reading));
            most = HF_MAX(most, HF_MAX(hf_reading_resident(reading), reading->survey.bytes[HF_SURVEY_PEAK_RESIDENT]));
        }

        hf_snapshot_sizes snapshot = {0, 1, {any_size(&seed)}};
        snapshot.memory = (hf_memory_sizes){hf_reading_resident(&readings[1]),
                                            any_size(&seed),
                                            any_size(&seed),
                                            any_size(&seed),
                                            any_size(&seed),
                                            any_size(&seed),
                                            any_size(&seed),
                                            any_size(&seed)};
        for (size_t kind = 0; kind < HF_OUTSIDE_KIND_COUNT; kind++)
            snapshot.outside[kind].bytes = any_size(&seed);
        assert_partition(hf_parts_of_snapshot(&history, &snapshot), snapshot.memory.resident);

        hf_resident_peak peak = hf_resident_peak_of(&history, 0, round % 3 ? &snapshot : NULL);
        assert_partition(peak.parts, peak.parts.resident);
        assert_int_equal(HF_MAX(peak.parts.resident, peak.earlier), most);
    }
}

static hf_process_parts parts_with(unsigned flags, uint64_t c_in_use, double native_bytes)
{
    hf_process_reading reading = {{.flags = flags}, .native = {native_bytes, native_bytes * 80000}};
    reading.survey.bytes[HF_SURVEY_RESIDENT] = UINT64_C(100) * MB;
    reading.survey.bytes[HF_SURVEY_MAJOR_HEAP] = UINT64_C(30) * MB;
    reading.survey.bytes[HF_SURVEY_MAJOR_USED] = UINT64_C(20) * MB;
    reading.survey.bytes[HF_SURVEY_C_IN_USE] = c_in_use * MB;
    return hf_parts_of_reading(&(hf_process_history){.has_native = native_bytes > 0}, &reading);
}

static void assert_c(hf_process_parts parts, uint64_t megabytes, hf_figure_kind kind)
{
    assert_int_equal(parts.bytes[HF_PART_C], megabytes * MB);
    assert_int_equal(parts.kinds[HF_PART_C], kind);
    assert_int_equal(parts.bytes[HF_PART_OTHER], (70 - megabytes) * MB);
}

static void c_gets_only_what_was_measured(void **state)
{
    (void)state;
    const unsigned without_allocator = SURVEYED & ~HF_SURVEY_HAS_ALLOCATOR;
    assert_c(parts_with(SURVEYED, 50, 0), 50, HF_FIGURE_MEASURED);
    assert_c(parts_with(SURVEYED, 500, 0), 70, HF_FIGURE_AT_MOST);
    assert_c(parts_with(without_allocator, 0, 0), 0, HF_FIGURE_MEASURED);
    assert_c(parts_with(without_allocator, 0, 40e6), 40, HF_FIGURE_ESTIMATED);

    /* Samples add mappings to the allocator's figure, but not their own error. */
    assert_c(parts_with(SURVEYED, 50, 53e6), 50, HF_FIGURE_MEASURED);
    assert_c(parts_with(SURVEYED, 5, 60e6), 60, HF_FIGURE_ESTIMATED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_figures_give_a_partition),
        cmocka_unit_test(c_gets_only_what_was_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
