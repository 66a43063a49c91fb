#include "analysis/stacks/chosen_events.h"

#include "analysis/select/live_blocks.h"
#include "analysis/stacks/stream.h"

typedef struct {
    const hf_choice *choice;
    const hf_chosen_sink *sink;
    hf_u64_vector admitted;
    uint64_t order;
    hf_shown_stacks shown;
    uint32_t shared_as_read;  /* with the stack that was rewritten last */
    uint32_t shared_as_shown; /* with the one that was delivered last */
    hf_live_blocks live;      /* tags */
    hf_fate drained;
} chooser;

static bool is_admitted(const chooser *state, const hf_block *block)
{
    const hf_bounds *bounds = &state->choice->bounds;
    if (!bounds->needs_end)
        return hf_bounds_admit_start(bounds, block);
    uint64_t word = state->order / 64;
    return word < state->admitted.count && (state->admitted.items[word] >> state->order % 64 & 1);
}

static hf_error *choose(chooser *state, const hf_block *block, hf_stack *stack, bool *chosen_out)
{
    *chosen_out = false;
    state->shared_as_read = HF_MIN(state->shared_as_read, stack->shared);
    if (!is_admitted(state, block))
        return NULL;

    stack->shared = state->shared_as_read;
    state->shared_as_read = stack->depth;
    HF_TRY(hf_shown_stacks_rewrite(&state->shown, stack, chosen_out));
    stack->shared = HF_MIN(state->shared_as_shown, stack->shared);
    state->shared_as_shown = *chosen_out ? stack->depth : stack->shared;
    return NULL;
}

static hf_error *on_allocation(void *context, const hf_allocation *event)
{
    chooser *state = context;
    hf_allocation allocation = *event;
    hf_block block = hf_block_of_allocation(&state->choice->source->profile, event, ++state->order);
    bool chosen;
    HF_TRY(choose(state, &block, &allocation.stack, &chosen));
    if (!chosen)
        return NULL;

    uint64_t tag = 0;
    HF_TRY(state->sink->allocation(state->sink->context, &allocation, &tag));
    return state->sink->fate ? hf_live_blocks_add(&state->live, event, tag) : NULL;
}

static hf_error *on_cpu_sample(void *context, const hf_cpu_sample *event)
{
    chooser *state = context;
    hf_cpu_sample sample = *event;
    hf_block block = hf_block_of_cpu_sample(event, ++state->order);
    bool chosen;
    HF_TRY(choose(state, &block, &sample.stack, &chosen));
    return chosen ? state->sink->cpu_sample(state->sink->context, &sample) : NULL;
}

static hf_error *on_promotion(void *context, const hf_block_event *event)
{
    chooser *state = context;
    const uint64_t *tag = hf_live_blocks_find(&state->live, event);
    return tag ? state->sink->fate(state->sink->context, *tag, HF_FATE_PROMOTED, event->time) : NULL;
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    chooser *state = context;
    uint64_t tag;
    if (!hf_live_blocks_remove(&state->live, event, &tag))
        return NULL;
    return state->sink->fate(state->sink->context, tag, HF_FATE_COLLECTED, event->time);
}

static hf_error *on_drained(void *context, uint64_t tag, hf_instant end)
{
    chooser *state = context;
    return state->sink->fate(state->sink->context, tag, state->drained, end.time);
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    chooser *state = context;
    return hf_live_blocks_drain(&state->live, process, (hf_instant){time, 0}, on_drained, state);
}

static hf_error *read_chosen(chooser *state)
{
    hf_source *source = state->choice->source;
    if (hf_choice_is_cpu(state->choice))
        return source->read(source, &(hf_sink){.context = state, .cpu_sample = on_cpu_sample});
    if (state->choice->bounds.needs_end)
        HF_TRY(hf_stream_admit(source, &state->choice->bounds, &state->admitted));

    hf_sink sink = {.context = state, .allocation = on_allocation};
    if (state->sink->fate) {
        sink.promotion = on_promotion;
        sink.collection = on_collection;
        sink.process_end = on_process_end;
    }
    state->drained = HF_FATE_PROCESS_ENDED;
    HF_TRY(source->read(source, &sink));
    state->drained = HF_FATE_LEFT;
    for (uint32_t process = 0; process < state->live.count; process++)
        HF_TRY(on_process_end(state, process, 0));
    return NULL;
}

hf_error *hf_choice_read(const hf_choice *choice, const hf_chosen_sink *sink)
{
    chooser state = {
        .choice = choice, .sink = sink, .shown = {&choice->source->profile.code, choice->frames, sink->form}};
    hf_error *error = read_chosen(&state);
    hf_vector_deinit(&state.admitted);
    hf_shown_stacks_deinit(&state.shown);
    hf_live_blocks_deinit(&state.live);
    return error;
}
