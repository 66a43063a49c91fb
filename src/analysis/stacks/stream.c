/* Each stack is reduced to a key as it arrives: its number in a builder, or its site. Either costs only the locations
 * that it does not share with the stack before. The samples go to the key's sum at once if the block can be judged at
 * its allocation, and otherwise wait with the block for its end. */
#include "analysis/stacks/stream.h"

#include "analysis/select/live_blocks.h"
#include "analysis/stacks/sites.h"

/* The key of a sample that the filter has already refused. */
#define DROPPED UINT64_MAX

enum {
    NEARBY_LOCATIONS = 24
};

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
    hf_u64_vector *admitted; /* if set, the key is the block's order, and counting it sets that bit */
    uint64_t order;
    uint32_t shared; /* with the stack that `path` or the builder saw last, which need not be the previous one */

    hf_stack_counter counter;
    hf_sites sites;
    hf_sites path; /* the sites of the last stack's prefixes, by depth */
    hf_site_counts site_samples;

    hf_live_blocks live; /* indices into `waiting` */
    hf_vector(waiting_block) waiting;
    hf_u64_vector vacant;
} streamer;

/* Most stacks have a frame of the user's near their inner end, and then the others do not matter. */
static inline bool find_site_nearby(const hf_site *sites, const hf_stack *stack, hf_site *site_out)
{
    hf_location_id innermost = 0;
    size_t last = stack->depth - HF_MIN(stack->depth, (uint32_t)NEARBY_LOCATIONS);
    for (size_t depth = stack->depth; depth > last; depth--) {
        const hf_site *site = &sites[stack->locations[depth - 1]];
        innermost = innermost ? innermost : site->innermost;
        if (site->user) {
            *site_out = (hf_site){innermost, site->user};
            return true;
        }
    }
    return false;
}

static hf_error *find_site_by_prefixes(streamer *state, const hf_stack *stack, hf_site *site_out)
{
    HF_TRY(hf_vector_extend(&state->path, (size_t)stack->depth + 1));
    const hf_site *sites = state->sites.items;
    hf_site *path = state->path.items;
    hf_site site = path[state->shared];
    for (size_t depth = state->shared, end = stack->depth; depth < end; depth++) {
        site = hf_site_extend(site, sites[stack->locations[depth]]);
        path[depth + 1] = site;
    }
    state->shared = stack->depth;
    *site_out = site;
    return NULL;
}

/* DROPPED if the frame filter does not keep the stack. */
static inline hf_error *reduce_to_site(streamer *state, const hf_stack *stack, uint64_t *key_out)
{
    if (HF_UNLIKELY(state->sites.count < hf_code_location_count(&state->profile->code)))
        HF_TRY(hf_sites_update(&state->sites, &state->profile->code, state->frames));

    hf_site site;
    if (state->frames->drops_stacks || !find_site_nearby(state->sites.items, stack, &site))
        HF_TRY(find_site_by_prefixes(state, stack, &site));
    *key_out = hf_frame_filter_keeps(state->frames, site.matches) ? hf_site_key(site) : DROPPED;
    return NULL;
}

static hf_error *reduce_to_number(streamer *state, const hf_stack *stack, uint64_t *key_out)
{
    hf_stack_id id;
    HF_TRY(
        hf_stack_builder_add(&state->counter.builder, &(hf_stack){stack->locations, stack->depth, state->shared}, &id));
    state->shared = stack->depth;
    *key_out = id;
    return NULL;
}

static hf_error *admit(hf_u64_vector *admitted, uint64_t order)
{
    HF_TRY(hf_vector_extend(admitted, (size_t)(order / 64) + 1));
    admitted->items[order / 64] |= UINT64_C(1) << order % 64;
    return NULL;
}

static inline hf_error *count(streamer *state, uint64_t key, uint64_t samples)
{
    if (state->admitted)
        return admit(state->admitted, key);
    if (state->detail == HF_WHOLE_STACKS)
        return hf_stack_counter_add_id(&state->counter, (hf_stack_id)key, samples);
    return hf_site_counts_add(&state->site_samples, key, samples);
}

static inline hf_error *reduce(streamer *state, const hf_block *block, const hf_stack *stack, uint64_t *key_out)
{
    state->shared = HF_MIN(state->shared, stack->shared);
    *key_out = DROPPED;
    if (state->bounds->needs_start && !hf_bounds_admit_start(state->bounds, block))
        return NULL;
    if (state->admitted) {
        *key_out = state->order;
        return NULL;
    }
    return state->detail == HF_SITES_ONLY ? reduce_to_site(state, stack, key_out)
                                          : reduce_to_number(state, stack, key_out);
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
    uint64_t key;
    HF_TRY(reduce(state, &block, &allocation->stack, &key));
    if (key == DROPPED)
        return NULL;
    if (state->bounds->needs_end)
        return wait_for_end(state, allocation, &(waiting_block){block, key, allocation->samples});
    return count(state, key, allocation->samples);
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *sample)
{
    streamer *state = context;
    hf_block block = hf_block_of_cpu_sample(sample, ++state->order);
    uint64_t key;
    HF_TRY(reduce(state, &block, &sample->stack, &key));
    return key == DROPPED ? NULL : count(state, key, sample->samples);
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
    HF_TRY(hf_site_counts_finish(&state->site_samples));
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->site_samples.by_key, &position));) {
        hf_site site = hf_site_of_key(entry->key);
        hf_location_id locations[] = {site.user, site.innermost};
        HF_TRY(hf_stack_counter_add(&state->counter, &(hf_stack){locations, HF_COUNT(locations), 0}, entry->value));
    }
    weighted->frames = NULL;
    hf_error *error = hf_stack_counter_finish(&state->counter, weighted);
    weighted->frames = state->frames;
    return error;
}

static hf_error *stream(streamer *state, hf_source *source)
{
    hf_sink sink = sink_for(state);
    sink.skip_stacks = state->admitted != NULL;
    HF_TRY(source->read(source, &sink));
    for (uint32_t process = 0; process < state->live.count; process++)
        HF_TRY(hf_live_blocks_drain(&state->live, process, HF_INSTANT_NEVER, judge, state));
    return NULL;
}

static void streamer_deinit(streamer *state)
{
    hf_stack_counter_deinit(&state->counter);
    hf_vector_deinit(&state->sites);
    hf_vector_deinit(&state->path);
    hf_site_counts_deinit(&state->site_samples);
    hf_live_blocks_deinit(&state->live);
    hf_vector_deinit(&state->waiting);
    hf_vector_deinit(&state->vacant);
}

hf_error *hf_stream_weigh(hf_source *source, const hf_bounds *bounds, hf_stack_detail detail,
                          hf_weighted_stacks *weighted)
{
    streamer state = {.profile = &source->profile, .bounds = bounds, .frames = weighted->frames, .detail = detail};
    hf_error *error = stream(&state, source);
    if (!error)
        error = detail == HF_SITES_ONLY ? finish_sites(&state, weighted)
                                        : hf_stack_counter_finish(&state.counter, weighted);
    streamer_deinit(&state);
    return error;
}

hf_error *hf_stream_admit(hf_source *source, const hf_bounds *bounds, hf_u64_vector *admitted)
{
    streamer state = {.profile = &source->profile, .bounds = bounds, .admitted = admitted};
    hf_error *error = stream(&state, source);
    streamer_deinit(&state);
    return error;
}
