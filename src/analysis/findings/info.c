#include "analysis/findings/info.h"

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
    info->contents |=
        profile->contents & HF_HAS_CENSUS ? profile->contents & ~(unsigned)HF_HAS_ALLOCATIONS : profile->contents;

    rescalings scales = {{.factor = 1}, {.factor = 1}};
    if (profile->contents & HF_HAS_CENSUS) {
        add_allocations(scales, &info->census, &totals->allocations);
    } else if (profile->contents & HF_HAS_ALLOCATIONS) {
        hf_merged_scale_add(&info->allocation_scale, hf_scale_of(profile, false), &scales.earlier, &scales.added);
        add_allocations(scales, &info->totals.allocations, &totals->allocations);
    }
    if (profile->contents & HF_HAS_CPU) {
        hf_merged_scale_add(&info->cpu_scale, hf_scale_of(profile, true), &scales.earlier, &scales.added);
        add_cpu(scales, &info->totals.cpu, &totals->cpu);
    }
    add_timeline(&info->totals.timeline, &totals->timeline);
    return count_parts(info, profile);
}

void hf_merged_scale_warn(const hf_merged_scale *scale, hf_warnings *warnings)
{
    if (scale->is_mixed && scale->scale.per_sample > 0)
        hf_warn(
            warnings,
            "the files have different rates: samples are counted at the finest, and errors are those of the coarsest");
    else if (scale->is_mixed)
        hf_warn(warnings, "not every file says how long a CPU sample is, so all samples count the same");
}

void hf_info_deinit(hf_info *info)
{
    hf_process_set_deinit(&info->processes);
    hf_vector_deinit(&info->moments);
}
