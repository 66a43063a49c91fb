#include "analysis/merged/totals.h"

typedef struct {
    hf_rescaling earlier;
    hf_rescaling added;
} rescalings;

static void add_samples(rescalings scales, uint64_t *sum, uint64_t added)
{
    *sum = hf_rescale(&scales.earlier, *sum) + hf_rescale(&scales.added, added);
}

static void add_allocations(rescalings scales, hf_allocation_totals *sum, const hf_allocation_totals *added)
{
    sum->alloc_events += added->alloc_events;
    sum->promote_events += added->promote_events;
    sum->collect_events += added->collect_events;
    sum->duration = HF_MAX(sum->duration, added->duration);
    add_samples(scales, &sum->total_samples, added->total_samples);
    add_samples(scales, &sum->peak_live_samples, added->peak_live_samples);
    add_samples(scales, &sum->live_samples_at_end, added->live_samples_at_end);
}

static void add_cpu(rescalings scales, hf_cpu_totals *sum, const hf_cpu_totals *added)
{
    sum->duration = HF_MAX(sum->duration, added->duration);
    add_samples(scales, &sum->samples, added->samples);
    add_samples(scales, &sum->complete_stacks, added->complete_stacks);
}

static void add_timeline(hf_timeline_totals *sum, const hf_timeline_totals *added)
{
    sum->events += added->events;
    sum->tasks += added->tasks;
    sum->failed += added->failed;
    sum->unresolved += added->unresolved;
    sum->lanes += added->lanes;
    sum->gaps += added->gaps;
    sum->duration = HF_MAX(sum->duration, added->duration);
}

static void count_parts(hf_merged_totals *merged, const hf_profile *profile, const hf_process_set *processes)
{
    for (uint32_t index = 0; index < profile->processes.count; index++)
        merged->processes += hf_process_set_has(processes, index);
    for (size_t index = 0; index < profile->marks.count; index++)
        merged->marks += hf_process_set_has(processes, profile->marks.items[index].process);
    for (size_t index = 0; index < profile->snapshots.count; index++)
        merged->snapshots += hf_process_set_has(processes, profile->snapshots.items[index].process);
}

void hf_merged_totals_add(hf_merged_totals *merged, const hf_profile *profile, const hf_process_set *processes,
                          const hf_totals *totals)
{
    bool is_like_others = merged->file_count++ == 0 || strcmp(merged->format, profile->format) == 0;
    merged->format = is_like_others ? profile->format : "mixed";
    count_parts(merged, profile, processes);

    rescalings scales = {{.factor = 1}, {.factor = 1}};
    if (profile->contents & HF_HAS_CENSUS) {
        merged->census_files++;
        add_allocations(scales, &merged->census, &totals->allocations);
    } else if (profile->contents & HF_HAS_ALLOCATIONS) {
        hf_merged_scale_add(&merged->allocation_scale, hf_scale_of(profile, false), &scales.earlier, &scales.added);
        add_allocations(scales, &merged->totals.allocations, &totals->allocations);
    }
    if (profile->contents & HF_HAS_CPU) {
        hf_merged_scale_add(&merged->cpu_scale, hf_scale_of(profile, true), &scales.earlier, &scales.added);
        add_cpu(scales, &merged->totals.cpu, &totals->cpu);
    }
    if (profile->contents & HF_HAS_TIMELINE) {
        merged->timeline_files++;
        add_timeline(&merged->totals.timeline, &totals->timeline);
    }
}
