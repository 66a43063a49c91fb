#include "analysis/stacks/native_memory.h"

#include "analysis/stacks/scale.h"

typedef struct {
    uint64_t site; /* the caller and the allocator */
    uint64_t samples;
} live_block;

typedef struct {
    const hf_code *code;
    uint32_t process;
    uint64_t time;
    hf_map by_id; /* indices into `blocks` */
    hf_vector(live_block) blocks;
    hf_u64_vector vacant;
    hf_map by_site; /* samples */
    hf_map by_caller;
} census;

static void census_deinit(census *state)
{
    hf_map_deinit(&state->by_id);
    hf_vector_deinit(&state->blocks);
    hf_vector_deinit(&state->vacant);
    hf_map_deinit(&state->by_site);
    hf_map_deinit(&state->by_caller);
}

static bool is_in_ocaml(const hf_code *code, hf_location_id location)
{
    hf_frames frames = hf_code_frames(code, location);
    return frames.count > 0 && hf_slice_ends_with(hf_slice_of(hf_code_name(code, frames.items[0].file)), ".ml");
}

static uint64_t site_of(const hf_code *code, const hf_stack *stack)
{
    size_t depth = stack->depth;
    while (depth > 0 && !is_in_ocaml(code, stack->locations[depth - 1]))
        depth--;
    return hf_pair(depth ? stack->locations[depth - 1] : 0, stack->depth ? stack->locations[stack->depth - 1] : 0);
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    census *state = context;
    if (allocation->heap < HF_HEAP_EXTERNAL || allocation->process != state->process || allocation->time > state->time)
        return NULL;
    size_t slot = state->vacant.count ? (size_t)state->vacant.items[--state->vacant.count] : state->blocks.count;
    HF_TRY(hf_vector_extend(&state->blocks, slot + 1));
    state->blocks.items[slot] = (live_block){site_of(state->code, &allocation->stack), allocation->samples};
    return hf_map_put(&state->by_id, allocation->id, slot);
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    census *state = context;
    uint64_t slot;
    if (event->time > state->time || !hf_map_remove(&state->by_id, event->id, &slot))
        return NULL;
    state->blocks.items[slot].samples = 0;
    return hf_vector_push(&state->vacant, slot);
}

static hf_error *add(hf_map *sums, uint64_t key, uint64_t samples)
{
    uint64_t *sum = hf_map_slot(sums, key);
    if (!sum)
        return &hf_out_of_memory;
    *sum += samples;
    return NULL;
}

static hf_error *take_census(census *state, hf_source *source, bool is_native)
{
    hf_sink sink = {state, .is_native = is_native, .allocation = on_allocation, .collection = on_collection};
    HF_TRY(source->read(source, &sink));
    for (size_t index = 0; index < state->blocks.count; index++) {
        live_block block = state->blocks.items[index];
        if (block.samples == 0)
            continue;
        HF_TRY(add(&state->by_site, block.site, block.samples));
        HF_TRY(add(&state->by_caller, block.site >> 32, block.samples));
    }
    return NULL;
}

static int compare_sites(const void *left_site, const void *right_site)
{
    const hf_native_site *left = left_site;
    const hf_native_site *right = right_site;
    if (left->bytes != right->bytes)
        return HF_COMPARE(right->bytes, left->bytes);
    return HF_COMPARE(hf_pair(left->caller, left->allocator), hf_pair(right->caller, right->allocator));
}

static hf_error *subtract(const hf_profile *profile, const census *native, const census *declared,
                          hf_native_memory *memory)
{
    hf_scale scale = hf_scale_of(profile, HF_MEASURE_NATIVE);
    double per_declared_sample = hf_scale_of(profile, HF_MEASURE_ALLOCATIONS).per_sample;
    double samples = 0;
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&native->by_site, &position));) {
        hf_native_site site = {(hf_location_id)entry->key, (hf_location_id)(entry->key >> 32)};
        const uint64_t *of_declared = site.caller ? hf_map_find(&declared->by_caller, site.caller) : NULL;
        const uint64_t *of_native = hf_map_find(&native->by_caller, site.caller);
        double share = of_declared && of_native
                           ? (double)*of_declared * per_declared_sample / ((double)*of_native * scale.per_sample)
                           : 0;
        double bytes = (double)entry->value * scale.per_sample;
        site.bytes = bytes * (1 - HF_MIN(share, 1));
        memory->bytes += site.bytes;
        memory->declared_bytes += bytes - site.bytes;

        /* A difference has the errors of both its terms. */
        samples += (double)entry->value * (1 + HF_MIN(share, 1));
        if (site.bytes > 0)
            HF_TRY(hf_vector_push(&memory->sites, site));
    }
    memory->error = hf_scale_error(scale, (uint64_t)samples) * scale.per_sample;
    hf_vector_sort(&memory->sites, compare_sites);
    return NULL;
}

hf_error *hf_native_memory_compute(hf_samples *samples, uint32_t process, uint64_t time, hf_native_memory *memory)
{
    const hf_profile *profile = &samples->source->profile;
    *memory = (hf_native_memory){0};
    if (!(profile->contents & HF_HAS_NATIVE))
        return NULL;

    census native = {&profile->code, process, time};
    census declared = native;
    hf_error *error = take_census(&native, samples->source, true);
    if (!error && native.by_site.count > 0)
        error = take_census(&declared, samples->source, false);
    if (!error)
        error = subtract(profile, &native, &declared, memory);
    census_deinit(&native);
    census_deinit(&declared);
    return error;
}

void hf_native_memory_deinit(hf_native_memory *memory)
{
    hf_vector_deinit(&memory->sites);
}
