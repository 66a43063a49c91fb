#include "analysis/findings/info.h"

#include <math.h>

/* Leaves room to add up many. */
#define MAX_COUNT 0x1p53

/* The factors for the sum so far, and for the added file. */
typedef struct {
    double earlier;
    double added;
} rescalings;

static rescalings merge_scales(hf_scale *sum, bool is_first, hf_scale added)
{
    hf_scale earlier = is_first ? added : *sum;
    *sum = hf_scale_merge(earlier, added);
    return (rescalings){hf_scale_factor(earlier, *sum), hf_scale_factor(added, *sum)};
}

static uint64_t rescale(uint64_t count, double factor)
{
    return factor == 1 ? count : (uint64_t)HF_MIN(round((double)count * factor), MAX_COUNT);
}

static void add_samples(rescalings scales, uint64_t *sum, uint64_t added)
{
    *sum = rescale(*sum, scales.earlier) + rescale(added, scales.added);
}

static void add_allocations(rescalings scales, hf_allocation_totals *sum, const hf_allocation_totals *added)
{
    sum->alloc_events += added->alloc_events;
    sum->promote_events += added->promote_events;
    sum->collect_events += added->collect_events;
    sum->duration = HF_MAX(sum->duration, added->duration);
    sum->peak = added->peak;
    sum->peak_heap_bytes += added->peak_heap_bytes;
    sum->peak_resident_bytes += added->peak_resident_bytes;
    for (size_t heap = 0; heap < HF_COUNT(sum->samples_by_heap); heap++)
        add_samples(scales, &sum->samples_by_heap[heap], added->samples_by_heap[heap]);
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

static hf_error *count_parts(hf_info *info, const hf_profile *profile)
{
    info->moments.count = 0;
    HF_TRY(hf_named_moments_list(profile, &info->processes, &info->moments));
    for (size_t index = 0; index < info->moments.count; index++) {
        info->mark_count += info->moments.items[index].moment.kind == HF_MOMENT_MARK;
        info->snapshot_count += info->moments.items[index].moment.kind == HF_MOMENT_SNAPSHOT;
    }
    for (uint32_t index = 0; index < profile->processes.count; index++)
        info->process_count += hf_process_set_has(&info->processes, index);
    return NULL;
}

hf_error *hf_info_add(hf_info *info, const hf_profile *profile, const hf_totals *totals)
{
    bool is_like_others = info->file_count++ == 0 || strcmp(info->format, profile->format) == 0;
    info->format = is_like_others ? profile->format : "mixed";

    info->lacks_blocks |= profile->lacks_blocks;
    if (profile->contents & HF_HAS_CENSUS)
        add_allocations((rescalings){1, 1}, &info->census, &totals->allocations);
    if (profile->contents & HF_HAS_ALLOCATIONS) {
        rescalings scales = merge_scales(&info->allocation_scale, !(info->contents & HF_HAS_ALLOCATIONS),
                                         hf_scale_of(profile, HF_MEASURE_ALLOCATIONS));
        add_allocations(scales, &info->totals.allocations, &totals->allocations);
    }
    if (profile->contents & HF_HAS_NATIVE) {
        rescalings scales = merge_scales(&info->native_scale, !(info->contents & HF_HAS_NATIVE),
                                         hf_scale_of(profile, HF_MEASURE_NATIVE));
        add_allocations(scales, &info->totals.native, &totals->native);
    }
    if (profile->contents & HF_HAS_CPU) {
        rescalings scales =
            merge_scales(&info->cpu_scale, !(info->contents & HF_HAS_CPU), hf_scale_of(profile, HF_MEASURE_CPU));
        add_cpu(scales, &info->totals.cpu, &totals->cpu);
    }
    info->contents |= profile->contents;
    add_timeline(&info->totals.timeline, &totals->timeline);
    return count_parts(info, profile);
}

void hf_info_deinit(hf_info *info)
{
    hf_process_set_deinit(&info->processes);
    hf_vector_deinit(&info->moments);
}
