#include "analysis/merged/gc.h"

void hf_merged_gc_deinit(hf_merged_gc *merged)
{
    hf_profile_deinit(&merged->profile);
    hf_gc_stats_deinit(&merged->stats);
    hf_map_deinit(&merged->lane_by_number);
    hf_map_deinit(&merged->pauses_by_length);
}

static hf_error *add_lane(hf_merged_gc *merged, const hf_gc_lane *added)
{
    uint64_t *place = hf_map_slot(&merged->lane_by_number, added->number);
    if (!place)
        return &hf_out_of_memory;
    if (*place == 0) {
        HF_TRY(hf_vector_push(&merged->stats.lanes, (hf_gc_lane){.number = added->number}));
        *place = merged->stats.lanes.count;
    }
    hf_gc_lane_add(&merged->stats.lanes.items[*place - 1], added);
    return NULL;
}

/* The sum's names are only those of phases, so they number the phases. */
static hf_error *add_phase(hf_merged_gc *merged, const hf_code *code, const hf_gc_phase *added)
{
    hf_string_id name = added->name;
    HF_TRY(hf_code_copy_name(&merged->profile.code, code, &name));
    HF_TRY(hf_vector_extend(&merged->stats.phases, (size_t)name + 1));
    hf_gc_phase *phase = &merged->stats.phases.items[name];
    *phase = (hf_gc_phase){name, phase->count + added->count, phase->time + added->time,
                           HF_MAX(phase->longest, added->longest)};
    return NULL;
}

static uint64_t leading_digits(uint64_t length)
{
    uint64_t unit = 1;
    while (length / unit >= 1000)
        unit *= 10;
    return length / unit * unit;
}

hf_error *hf_merged_gc_add(hf_merged_gc *merged, const hf_code *code, const hf_gc_stats *added)
{
    hf_gc_stats *stats = &merged->stats;
    stats->knows_promoted = added->knows_promoted && (stats->file_count == 0 || stats->knows_promoted);
    stats->file_count++;
    stats->duration += added->duration;
    stats->allocated_bytes += added->allocated_bytes;
    stats->promoted_bytes += added->promoted_bytes;
    for (size_t index = 0; index < added->lanes.count; index++)
        HF_TRY(add_lane(merged, &added->lanes.items[index]));
    for (size_t index = 0; index < added->phases.count; index++)
        HF_TRY(add_phase(merged, code, &added->phases.items[index]));
    for (size_t index = 0; index < added->pauses.count; index++) {
        uint64_t *count = hf_map_slot(&merged->pauses_by_length, leading_digits(added->pauses.items[index]));
        if (!count)
            return &hf_out_of_memory;
        ++*count;
    }
    return NULL;
}

hf_error *hf_merged_gc_finish(hf_merged_gc *merged)
{
    hf_gc_stats *stats = &merged->stats;
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&merged->pauses_by_length, &position));)
        HF_TRY(hf_vector_push(&stats->pauses, entry->key));
    size_t kept = 0;
    for (size_t index = 0; index < stats->phases.count; index++) {
        if (stats->phases.items[index].count > 0)
            stats->phases.items[kept++] = stats->phases.items[index];
    }
    stats->phases.count = kept;
    hf_gc_stats_summarise(stats);

    for (size_t index = 0; index < stats->pauses.count; index++)
        HF_TRY(hf_vector_push(&stats->repeats, *hf_map_find(&merged->pauses_by_length, stats->pauses.items[index])));
    return NULL;
}
