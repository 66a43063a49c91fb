#include "analysis/process/causes.h"

enum {
    LEAST_BYTES = 8000000,
    LEAST_PERCENT = 20,       /* of the resident size */
    LEAST_SPARE_PERCENT = 33, /* likewise: a collector needs room to work in */
    DWARFING_FACTOR = 10,
    TINY_HEAP_BYTES = 100000,
};

static uint64_t spare_heap(const hf_process_parts *parts, const hf_snapshot_sizes *snapshot)
{
    uint64_t spare = parts->bytes[HF_PART_GARBAGE] + parts->bytes[HF_PART_FREE_HEAP];
    uint64_t used = parts->bytes[HF_PART_USED_HEAP];
    return snapshot ? spare + used - HF_MIN(used, snapshot->total.bytes) : spare;
}

/* What the snapshot's owners hold is theirs to explain. */
static uint64_t weight_of(const hf_process_causes *causes, hf_process_part part, const hf_snapshot_sizes *snapshot)
{
    uint64_t bytes = causes->size.parts.bytes[part];
    switch (part) {
    case HF_PART_GARBAGE:
        return causes->spare_heap;
    case HF_PART_ANY_OUTSIDE:
        return bytes - HF_MIN(bytes, snapshot ? hf_owned_amount(snapshot).outside_bytes : 0);
    case HF_PART_STACKS:
        return bytes - HF_MIN(bytes, snapshot ? snapshot->outside[HF_OUTSIDE_FIBER_STACK].bytes : 0);
    case HF_PART_C:
        return bytes - HF_MIN(bytes, causes->size.parts.c_doubt);
    case HF_PART_DEAD_OUTSIDE:
    case HF_PART_DROPPED_STACKS:
    case HF_PART_PINNED:
    case HF_PART_MINOR_HEAPS:
    case HF_PART_C_FREE:
    case HF_PART_OTHER:
        return bytes;
    default:
        return 0;
    }
}

static bool is_notable(const hf_process_causes *causes, hf_process_part part, uint64_t weight)
{
    unsigned percent = part == HF_PART_GARBAGE ? LEAST_SPARE_PERCENT : LEAST_PERCENT;
    return weight >= LEAST_BYTES && 100.0 * (double)weight >= percent * (double)causes->size.parts.resident;
}

/* The size of the collector's own parts follows from the live data, unless there is next to none. */
static bool dwarfs(const hf_process_causes *causes, hf_process_part part, uint64_t weight, uint64_t owned)
{
    bool is_collectors = part == HF_PART_GARBAGE || part == HF_PART_MINOR_HEAPS || part == HF_PART_STACKS;
    return causes->size.parts.is_surveyed && weight / DWARFING_FACTOR > owned &&
           (!is_collectors || owned < TINY_HEAP_BYTES);
}

static void rank(hf_process_causes *causes, const hf_snapshot_sizes *snapshot)
{
    const hf_snapshot_sizes *own = snapshot && snapshot->process == causes->size.parts.process ? snapshot : NULL;
    uint64_t weights[HF_PART_COUNT];
    causes->snapshot = own ? *own : (hf_snapshot_sizes){0};
    causes->spare_heap = spare_heap(&causes->size.parts, own);
    for (hf_process_part part = 0; part < HF_PART_COUNT; part++) {
        uint64_t weight = weight_of(causes, part, own);
        weights[part] = is_notable(causes, part, weight) ? weight : 0;
    }
    for (causes->count = 0; causes->count < HF_MOST_CAUSES; causes->count++) {
        hf_process_part largest = 0;
        for (hf_process_part part = 0; part < HF_PART_COUNT; part++)
            largest = weights[part] > weights[largest] ? part : largest;
        if (weights[largest] == 0)
            return;
        causes->list[causes->count] = largest;
        if (causes->count == 0 && own)
            causes->dwarfs_snapshot = dwarfs(causes, largest, weights[largest], hf_amount_weight(hf_owned_amount(own)));
        weights[largest] = 0;
    }
}

hf_error *hf_process_causes_find(hf_process_causes *causes, const hf_snapshot_sizes *snapshot)
{
    rank(causes, snapshot);
    if (!hf_process_causes_have(causes, HF_PART_C))
        return NULL;
    return hf_c_sites_compute(NULL, NULL, causes->history->source, &causes->size.parts, &causes->c_sites);
}
