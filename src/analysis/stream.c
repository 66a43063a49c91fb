/* Each stack is reduced to a key as it arrives: its number in a builder, or its site. Either costs only the locations
 * that it does not share with the stack before. The samples go to the key's sum at once if the block can be judged at
 * its allocation, and otherwise wait with the block for its end. */
#include "analysis/stream.h"

#include "analysis/live_blocks.h"
#include "analysis/sites.h"

typedef struct {
    hf_block block;
    uint64_t key;
    uint64_t samples;
} waiting_block;

typedef struct {
    const hf_profile *profile;
    const hf_bounds *bounds;
    hf_frame_filter *frames;
    hf_stack_detail detail;
    uint64_t order;
    uint32_t shared; /* with the stack that was reduced last, which need not be the previous one */

    hf_stack_counter counter;
    hf_sites sites;
    hf_sites path; /* the sites of the last stack's prefixes, by depth */
    hf_map site_samples;

    hf_live_blocks live; /* indices into `waiting` */
    hf_vector(waiting_block) waiting;
    hf_u64_vector vacant;
} streamer;

static inline hf_error *find_site(streamer *state, const hf_stack *stack, hf_site *site_out)
{
    if (HF_UNLIKELY(state->sites.count < hf_code_location_count(&state->profile->code)))
        HF_TRY(hf_sites_update(&state->sites, &state->profile->code, state->frames));
    HF_TRY(hf_vector_extend(&state->path, (size_t)stack->depth + 1));

    const hf_site *sites = state->sites.items;
    hf_site *path = state->path.items;
    hf_site site = path[stack->shared];
    for (size_t depth = stack->shared, end = stack->depth; depth < end; depth++) {
        site = hf_site_extend(site, sites[stack->locations[depth]]);
        path[depth + 1] = site;
    }
    *site_out = site;
    return NULL;
}

static inline hf_error *count(streamer *state, uint64_t key, uint64_t samples)
{
    if (state->detail == HF_SITES_ONLY)
        return hf_site_count(&state->site_samples, key, samples);
    return hf_stack_counter_add_id(&state->counter, (hf_stack_id)key, samples);
}

/* Whether the sample is still in the running, and if so its key. */
static inline hf_error *admit(streamer *state, const hf_block *block, hf_stack stack, bool *admitted_out,
                              uint64_t *key_out)
{
    stack.shared = state->shared = HF_MIN(state->shared, stack.shared);
    *admitted_out = hf_bounds_admit_start(state->bounds, block);
    if (!*admitted_out)
        return NULL;

    state->shared = stack.depth;
    if (state->detail == HF_WHOLE_STACKS) {
        hf_stack_id id;
        HF_TRY(hf_stack_builder_add(&state->counter.builder, &stack, &id));
        *key_out = id;
        return NULL;
    }
    hf_site site;
    HF_TRY(find_site(state, &stack, &site));
    *admitted_out = hf_frame_filter_keeps(state->frames, site.matches);
    *key_out = hf_site_key(site);
    return NULL;
}

static hf_error *wait_for_end(streamer *state, const hf_allocation *allocation, const waiting_block *waiting)
{
    size_t index = state->vacant.count ? (size_t)state->vacant.items[--state->vacant.count] : state->waiting.count;
    HF_TRY(hf_vector_extend(&state->waiting, index + 1));
    state->waiting.items[index] = *waiting;
    return hf_live_blocks_add(&state->live, allocation, index);
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    streamer *state = context;
    hf_block block = hf_block_of_allocation(state->profile, allocation, ++state->order);
    bool admitted;
    uint64_t key;
    HF_TRY(admit(state, &block, allocation->stack, &admitted, &key));
    if (!admitted)
        return NULL;
    if (state->bounds->needs_end)
        return wait_for_end(state, allocation, &(waiting_block){block, key, allocation->samples});
    return count(state, key, allocation->samples);
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    streamer *state = context;
    hf_block block = hf_block_of_cpu_sample(sample, ++state->order);
    bool admitted;
    uint64_t key;
    HF_TRY(admit(state, &block, sample->stack, &admitted, &key));
    return admitted ? count(state, key, sample->samples) : NULL;
}

static hf_error *judge(void *context, uint64_t index, hf_instant end)
{
    streamer *state = context;
    waiting_block *waiting = &state->waiting.items[index];
    waiting->block.end = end;
    HF_TRY(hf_vector_push(&state->vacant, index));
    return hf_bounds_admit_end(state->bounds, &waiting->block) ? count(state, waiting->key, waiting->samples) : NULL;
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    streamer *state = context;
    const uint64_t *index = hf_live_blocks_find(&state->live, event);
    if (index)
        state->waiting.items[*index].block.flags |= HF_BLOCK_PROMOTED;
    return NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    streamer *state = context;
    uint64_t index;
    if (!hf_live_blocks_remove(&state->live, event, &index))
        return NULL;
    state->waiting.items[index].block.flags |= HF_BLOCK_COLLECTED;
    return judge(state, index, (hf_instant){event->time, state->order + 1});
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    streamer *state = context;
    return hf_live_blocks_drain(&state->live, process, (hf_instant){time, state->order + 1}, judge, state);
}

static hf_sink sink_for(streamer *state)
{
    if (state->bounds->filter->cpu)
        return (hf_sink){.context = state, .cpu_sample = on_cpu_sample};
    if (!state->bounds->needs_end)
        return (hf_sink){.context = state, .allocation = on_allocation};
    return (hf_sink){.context = state,
                     .allocation = on_allocation,
                     .promotion = state->bounds->filter->heaps & HF_BLOCK_PROMOTED ? on_promotion : NULL,
                     .collection = on_collection,
                     .process_end = on_process_end};
}

/* Each site becomes the shortest stack that has it. These have passed the filter already, and may have lost the frame
 * that it asks for. */
static hf_error *finish_sites(streamer *state, hf_weighted_stacks *weighted)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->site_samples, &position));) {
        hf_site site = hf_site_of_key(entry->key);
        hf_location_id locations[] = {site.user, site.innermost};
        HF_TRY(hf_stack_counter_add(&state->counter, &(hf_stack){locations, HF_COUNT(locations), 0}, entry->value));
    }
    weighted->frames = NULL;
    hf_error *error = hf_stack_counter_finish(&state->counter, weighted);
    weighted->frames = state->frames;
    return error;
}

static hf_error *stream(streamer *state, hf_source *source, hf_weighted_stacks *weighted)
{
    hf_sink sink = sink_for(state);
    HF_TRY(source->read(source, &sink));
    for (uint32_t process = 0; process < state->live.count; process++)
        HF_TRY(hf_live_blocks_drain(&state->live, process, HF_INSTANT_NEVER, judge, state));
    return state->detail == HF_SITES_ONLY ? finish_sites(state, weighted)
                                          : hf_stack_counter_finish(&state->counter, weighted);
}

hf_error *hf_stream_weigh(hf_source *source, const hf_bounds *bounds, hf_stack_detail detail,
                          hf_weighted_stacks *weighted)
{
    streamer state = {.profile = &source->profile, .bounds = bounds, .frames = weighted->frames, .detail = detail};
    hf_error *error = stream(&state, source, weighted);
    hf_stack_counter_deinit(&state.counter);
    hf_vector_deinit(&state.sites);
    hf_vector_deinit(&state.path);
    hf_map_deinit(&state.site_samples);
    hf_live_blocks_deinit(&state.live);
    hf_vector_deinit(&state.waiting);
    hf_vector_deinit(&state.vacant);
    return error;
}
