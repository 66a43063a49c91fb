#include "analysis/stacks/weighted_stacks.h"

#include <math.h>

#include "analysis/stacks/sites.h"

#define NORMAL_95_PERCENT 1.96

/* Each word is sampled independently, so a count of allocation samples is binomial. */
hf_scale hf_scale_of(const hf_profile *profile, bool cpu)
{
    if (cpu)
        return (hf_scale){true, (double)profile->cpu_period_ns, 1};
    if (!(profile->sample_rate > 0))
        return (hf_scale){false, 0, 1};
    return (hf_scale){false, hf_profile_bytes_per_sample(profile), HF_MAX(1 - profile->sample_rate, 0)};
}

double hf_scale_error(hf_scale scale, uint64_t samples)
{
    return NORMAL_95_PERCENT * sqrt((double)samples * scale.variance);
}

void hf_weighted_stacks_deinit(hf_weighted_stacks *weighted)
{
    if (weighted->owns_stacks)
        hf_stacks_deinit(&weighted->stacks);
    hf_free(weighted->before);
    *weighted = (hf_weighted_stacks){0};
}

hf_error *hf_stacks_match(const hf_stacks *stacks, const hf_code *code, hf_frame_filter *frames,
                          hf_matches **matches_out)
{
    hf_sites sites = {0};
    hf_matches *matches = hf_array_new(hf_matches, stacks->count);
    hf_error *error = matches ? hf_sites_update(&sites, code, frames) : &hf_out_of_memory;
    for (hf_stack_id id = 1; !error && id < stacks->count; id++)
        matches[id] = matches[stacks->nodes[id].parent] | sites.items[stacks->nodes[id].location].matches;
    hf_vector_deinit(&sites);
    if (error)
        hf_free(matches);
    else
        *matches_out = matches;
    return error;
}

hf_error *hf_weighted_stacks_begin(hf_weighted_stacks *weighted)
{
    weighted->before = hf_array_new(uint64_t, (size_t)weighted->stacks.count + 1);
    return weighted->before ? NULL : &hf_out_of_memory;
}

hf_error *hf_weighted_stacks_sum(hf_weighted_stacks *weighted)
{
    hf_matches *matches = NULL;
    if (weighted->frames && weighted->frames->drops_stacks)
        HF_TRY(hf_stacks_match(&weighted->stacks, weighted->code, weighted->frames, &matches));

    uint64_t sum = 0;
    for (size_t id = 0; id < weighted->stacks.count; id++) {
        if (!matches || hf_frame_filter_keeps(weighted->frames, matches[id]))
            sum += weighted->before[id + 1];
        weighted->before[id + 1] = sum;
    }
    hf_free(matches);
    return NULL;
}

void hf_stack_counter_deinit(hf_stack_counter *counter)
{
    hf_stack_builder_deinit(&counter->builder);
    hf_vector_deinit(&counter->samples);
}

hf_error *hf_stack_counter_add_id(hf_stack_counter *counter, hf_stack_id id, uint64_t samples)
{
    HF_TRY(hf_vector_extend(&counter->samples, (size_t)id + 1));
    counter->samples.items[id] += samples;
    return NULL;
}

hf_error *hf_stack_counter_add(hf_stack_counter *counter, const hf_stack *stack, uint64_t samples)
{
    hf_stack_id id;
    HF_TRY(hf_stack_builder_add(&counter->builder, stack, &id));
    return hf_stack_counter_add_id(counter, id, samples);
}

hf_error *hf_stack_counter_finish(hf_stack_counter *counter, hf_weighted_stacks *weighted)
{
    hf_stack_id *renumbered;
    HF_TRY(hf_stack_builder_seal(&counter->builder, &weighted->stacks, &renumbered));
    weighted->owns_stacks = true;

    hf_error *error = hf_weighted_stacks_begin(weighted);
    for (size_t id = 0; !error && id < counter->samples.count; id++)
        weighted->before[renumbered[id] + 1] = counter->samples.items[id];
    hf_free(renumbered);
    hf_stack_counter_deinit(counter);
    return error ? error : hf_weighted_stacks_sum(weighted);
}
