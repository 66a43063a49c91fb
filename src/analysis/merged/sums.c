#include "analysis/merged/sums.h"

typedef struct {
    hf_merged_sums *merged;
    const hf_stack_sums *added;
    hf_u32_vector copies; /* by the file's location; 0 until it is needed */
    hf_u32_vector unwound;
    hf_u32_vector stack;
} adder;

void hf_merged_sums_deinit(hf_merged_sums *merged)
{
    hf_stack_sums_deinit(&merged->sums);
    hf_profile_deinit(&merged->source.profile);
}

hf_error *hf_mixed_census_error(const hf_source *source)
{
    return hf_error_create(HF_ERROR_USAGE, "%s: censuses and sampled allocations cannot go in one export",
                           source->name);
}

/* The others count blocks, whatever the rate. */
static bool counts_samples(const hf_stack_sums *sums, size_t measure)
{
    return sums->cpu || strcmp(sums->measures[measure].unit, "bytes") == 0;
}

static hf_error *add_row(adder *state, const hf_stack_row *row, double factor)
{
    hf_stack_sums *sums = &state->merged->sums;
    HF_TRY(hf_stack_builder_unwind(&state->added->stacks, row->stack, &state->unwound));
    size_t depth = state->unwound.count;
    HF_TRY(hf_vector_extend(&state->stack, depth));
    for (size_t index = 0; index < depth; index++) {
        hf_location_id location = state->unwound.items[depth - 1 - index];
        if (!state->copies.items[location])
            HF_TRY(hf_code_copy_location(&state->merged->source.profile.code, &state->added->source->profile.code,
                                         location, &state->copies.items[location]));
        state->stack.items[index] = state->copies.items[location];
    }

    size_t found;
    HF_TRY(hf_stack_sums_find(sums, &(hf_stack){state->stack.items, (uint32_t)depth, 0}, &found));
    for (size_t measure = 0; measure < sums->measure_count; measure++)
        sums->rows.items[found].sums[measure] += row->sums[measure] * (counts_samples(sums, measure) ? factor : 1);
    return NULL;
}

/* Returns the factor for the added file's samples. */
static double adopt_scale(hf_merged_sums *merged, const hf_stack_sums *added)
{
    hf_stack_sums *sums = &merged->sums;
    double per_sample = added->measures[added->cpu ? HF_CPU_TIME : added->main_measure].scale;
    hf_rescaling earlier;
    hf_rescaling own;
    hf_merged_scale_add(&merged->scale, (hf_scale){added->cpu, per_sample}, &earlier, &own);
    per_sample = merged->scale.scale.per_sample;

    for (size_t measure = 0; measure < sums->measure_count; measure++) {
        if (!counts_samples(sums, measure))
            continue;
        if (!sums->cpu || measure == HF_CPU_TIME)
            sums->measures[measure].scale = per_sample;
        for (size_t row = 0; earlier.factor != 1 && row < sums->rows.count; row++)
            sums->rows.items[row].sums[measure] *= earlier.factor;
    }
    if (sums->cpu)
        merged->source.profile.cpu_period_ns = (uint64_t)per_sample;
    if (sums->cpu && per_sample == 0) {
        sums->main_measure = HF_CPU_SAMPLES;
        sums->measure_count = 1;
    }
    return own.factor;
}

static void cover_time(hf_merged_sums *merged, const hf_stack_sums *added)
{
    uint64_t *start = &merged->source.profile.start_unix_ns;
    uint64_t added_start = added->source->profile.start_unix_ns;
    if (added_start == 0)
        return;
    uint64_t end = HF_MAX(*start + merged->sums.to, added_start + added->to);
    *start = *start ? HF_MIN(*start, added_start + added->from) : added_start + added->from;
    merged->sums.to = end - *start;
}

hf_error *hf_merged_sums_add(hf_merged_sums *merged, const hf_stack_sums *added)
{
    if (!merged->sums.source) {
        merged->source.name = "several files";
        merged->sums = (hf_stack_sums){.source = &merged->source,
                                       .cpu = added->cpu,
                                       .measure_count = added->measure_count,
                                       .main_measure = added->main_measure};
        memcpy(merged->sums.measures, added->measures, sizeof added->measures);
    }
    if (!added->cpu && added->measure_count != merged->sums.measure_count)
        return hf_mixed_census_error(added->source);
    double factor = adopt_scale(merged, added);
    cover_time(merged, added);

    adder state = {merged, added};
    hf_error *error = hf_vector_extend(&state.copies, hf_code_location_count(&added->source->profile.code));
    for (size_t index = 0; !error && index < added->rows.count; index++)
        error = add_row(&state, &added->rows.items[index], factor);
    hf_vector_deinit(&state.copies);
    hf_vector_deinit(&state.unwound);
    hf_vector_deinit(&state.stack);
    return error;
}
