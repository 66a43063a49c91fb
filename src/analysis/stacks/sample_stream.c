#include "analysis/stacks/sample_stream.h"

#include "analysis/select/live_blocks.h"
#include "base/invariant.h"

typedef struct {
    hf_sample sample;
    uint64_t tag;
} live_sample;

typedef struct hf_sample_stream {
    const hf_profile *profile;
    const hf_bounds *bounds;
    hf_sample_sink sink;
    bool is_judged;         /* by an earlier reading, which set the bits of `admitted` */
    hf_u64_vector admitted; /* by order */
    uint64_t order;
    uint64_t ended_bands;

    hf_shown_stacks shown;
    uint32_t shared_as_read;  /* with the last stack within the bounds */
    uint32_t shared_as_shown; /* with the last that the frame filter kept too */

    hf_live_blocks live; /* indices into `slots` */
    hf_vector(live_sample) slots;
    hf_u64_vector vacant;
} streamer;

static inline bool is_admitted(const streamer *state, const hf_sample *sample)
{
    if (!state->is_judged)
        return !state->bounds->needs_start || hf_bounds_admit_start(state->bounds, sample);
    uint64_t word = state->order / 64;
    return word < state->admitted.count && (state->admitted.items[word] >> state->order % 64 & 1);
}

static hf_error *show(streamer *state, hf_stack *stack, bool *kept_out)
{
    HF_TRY(hf_shown_stacks_rewrite(&state->shown, stack, kept_out));
    stack->shared = HF_MIN(state->shared_as_shown, stack->shared);
    state->shared_as_shown = *kept_out ? stack->depth : stack->shared;
    return NULL;
}

static HF_ALWAYS_INLINE hf_error *start(streamer *state, const hf_sample *sample, hf_stack stack, uint64_t id)
{
    stack.shared = HF_MIN(state->shared_as_read, stack.shared);
    bool is_kept = is_admitted(state, sample);
    state->shared_as_read = is_kept ? stack.depth : stack.shared;
    if (is_kept && state->sink.form > HF_SHOW_UNFILTERED)
        HF_TRY(show(state, &stack, &is_kept));
    if (!is_kept)
        return NULL;
    if (!state->sink.end)
        return state->sink.start(state->sink.context, sample, &stack, &(uint64_t){0});

    size_t slot = state->vacant.count ? (size_t)state->vacant.items[state->vacant.count - 1] : state->slots.count;
    uint64_t tag = slot;
    HF_TRY(state->sink.start(state->sink.context, sample, &stack, &tag));
    if (tag == HF_UNTAGGED)
        return NULL;
    state->vacant.count -= state->vacant.count > 0;
    HF_TRY(hf_vector_extend(&state->slots, slot + 1));
    state->slots.items[slot] = (live_sample){*sample, tag};
    return hf_live_blocks_add(&state->live, sample->process, id, slot);
}

static inline hf_error *end(void *context, uint64_t slot, hf_instant instant)
{
    streamer *state = context;
    live_sample *live = &state->slots.items[slot];
    live->sample.end = instant;
    HF_TRY(hf_vector_push(&state->vacant, slot));
    return state->sink.end(state->sink.context, &live->sample, live->tag);
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    streamer *state = context;
    hf_sample sample = hf_sample_of_allocation(state->profile, allocation, ++state->order);
    return start(state, &sample, allocation->stack, allocation->id);
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    streamer *state = context;
    const uint64_t *slot = hf_live_blocks_find(&state->live, event);
    if (!slot)
        return NULL;
    live_sample *live = &state->slots.items[*slot];
    live->sample.flags |= HF_SAMPLE_PROMOTED;
    return state->sink.promotion ? state->sink.promotion(state->sink.context, event->time, live->tag) : NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    streamer *state = context;
    uint64_t slot;
    if (!hf_live_blocks_remove(&state->live, event, &slot))
        return NULL;
    state->slots.items[slot].sample.flags |= HF_SAMPLE_COLLECTED;
    return end(state, slot, (hf_instant){event->time, state->order + 1});
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    streamer *state = context;
    return hf_live_blocks_drain(&state->live, process, (hf_instant){time, state->order + 1}, end, state);
}

/* A band is known by its order. */
static hf_error *on_census(void *context, const hf_census *census)
{
    streamer *state = context;
    while (state->ended_bands < state->order)
        HF_TRY(on_collection(state, &(hf_block_event){census->time, ++state->ended_bands}));
    for (size_t index = 0; index < census->band_count; index++) {
        hf_sample sample = hf_sample_of_band(census, &census->bands[index], ++state->order);
        HF_TRY(start(state, &sample, census->bands[index].stack, state->order));
    }
    return NULL;
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *event)
{
    streamer *state = context;
    hf_sample sample = hf_sample_of_cpu(event, ++state->order);
    return start(state, &sample, event->stack, state->order);
}

hf_error *hf_sample_stream_resume(streamer *state, hf_source *source, hf_bookmark *bookmark)
{
    const hf_filter *filter = state->bounds->filter;
    hf_sink events = {.context = state, .skip_stacks = state->sink.form == HF_SHOW_NOTHING};
    if (filter->measure == HF_MEASURE_CPU) {
        events.cpu_sample = on_cpu_sample;
        state->sink.end = NULL;
    } else if (filter->measure == HF_MEASURE_CENSUS) {
        events.census = on_census;
    } else {
        events.allocation = on_allocation;
        events.is_native = filter->measure == HF_MEASURE_NATIVE;
    }
    if (state->sink.end) {
        events.promotion = state->sink.promotion || (filter->heaps & HF_SAMPLE_PROMOTED) ? on_promotion : NULL;
        events.collection = on_collection;
        events.process_end = on_process_end;
    }

    return hf_source_read_from(source, bookmark, &events);
}

static hf_error *stream(streamer *state, hf_source *source)
{
    HF_TRY(hf_sample_stream_resume(state, source, NULL));
    for (uint32_t process = 0; process < state->live.count; process++)
        HF_TRY(hf_live_blocks_drain(&state->live, process, HF_INSTANT_NEVER, end, state));
    return NULL;
}

static hf_error *await_verdict(void *context, const hf_sample *sample, const hf_stack *stack, uint64_t *tag)
{
    (void)stack;
    streamer *state = context;
    *tag = sample->start.order;
    return hf_vector_extend(&state->admitted, (size_t)(*tag / 64) + 1);
}

static hf_error *judge(void *context, const hf_sample *sample, uint64_t order)
{
    streamer *state = context;
    if (hf_bounds_admit_end(state->bounds, sample))
        state->admitted.items[order / 64] |= UINT64_C(1) << order % 64;
    return NULL;
}

static void release(streamer *state)
{
    hf_shown_stacks_deinit(&state->shown);
    hf_live_blocks_deinit(&state->live);
    hf_vector_deinit(&state->slots);
    hf_vector_deinit(&state->vacant);
}

static hf_error *stream_and_free(streamer *state, hf_source *source)
{
    hf_error *error = stream(state, source);
    release(state);
    return error;
}

static streamer make_streamer(hf_source *source, const hf_bounds *bounds, hf_frame_filter *frames,
                              const hf_sample_sink *sink)
{
    return (streamer){.profile = &source->profile,
                      .bounds = bounds,
                      .sink = *sink,
                      .is_judged = bounds->needs_end && !sink->judges_ends,
                      .shown = {&source->profile.code, frames, sink->form}};
}

hf_error *hf_sample_stream_create(hf_source *source, const hf_bounds *bounds, hf_frame_filter *frames,
                                  const hf_sample_sink *sink, streamer **stream_out)
{
    *stream_out = hf_new(streamer);
    if (!*stream_out)
        return &hf_out_of_memory;
    **stream_out = make_streamer(source, bounds, frames, sink);
    HF_ASSERT(!(*stream_out)->is_judged);
    return NULL;
}

void hf_sample_stream_destroy(streamer *state)
{
    if (state)
        release(state);
    hf_free(state);
}

hf_error *hf_sample_stream_read(hf_source *source, const hf_bounds *bounds, hf_frame_filter *frames,
                                const hf_sample_sink *sink)
{
    streamer state = make_streamer(source, bounds, frames, sink);
    streamer earlier = {&source->profile, bounds, {&state, HF_SHOW_NOTHING, await_verdict, judge}};
    hf_error *error = state.is_judged ? stream_and_free(&earlier, source) : NULL;
    if (!error)
        error = stream_and_free(&state, source);
    hf_vector_deinit(&state.admitted);
    return error;
}
