#include "analysis/merged/stacks.h"

typedef struct {
    hf_merged_stacks *merged;
    const hf_weighted_stacks *weighted;
    hf_rescaling rescaling;
    hf_location_id *copies; /* by the file's location; 0 until it is needed */
    hf_location_id *path;
} adder;

void hf_merged_stacks_deinit(hf_merged_stacks *merged)
{
    hf_code_deinit(&merged->code);
    hf_stack_counter_deinit(&merged->counter);
}

static hf_error *add_stacks(adder *state)
{
    const hf_weighted_stacks *weighted = state->weighted;
    uint32_t shared = 0;
    for (hf_stack_id id = 0; id < weighted->stacks.count;) {
        const hf_stack_node *node = &weighted->stacks.nodes[id];
        if (hf_weighted_total(weighted, id) == 0) {
            id = node->end;
            continue;
        }
        if (node->depth > 0) {
            if (!state->copies[node->location])
                HF_TRY(hf_code_copy_location(&state->merged->code, weighted->code, node->location,
                                             &state->copies[node->location]));
            state->path[node->depth - 1] = state->copies[node->location];
            shared = HF_MIN(shared, node->depth - 1);
        }

        uint64_t samples = hf_rescale(&state->rescaling, hf_weighted_self(weighted, id++));
        if (samples == 0)
            continue;
        HF_TRY(hf_stack_counter_add(&state->merged->counter, &(hf_stack){state->path, node->depth, shared}, samples));
        shared = node->depth;
    }
    return NULL;
}

hf_error *hf_merged_stacks_add(hf_merged_stacks *merged, const hf_weighted_stacks *weighted)
{
    adder state = {.merged = merged, .weighted = weighted};
    hf_rescaling earlier;
    hf_merged_scale_add(&merged->scale, weighted->scale, &earlier, &state.rescaling);
    hf_u64_vector *samples = &merged->counter.samples;
    for (size_t id = 0; earlier.factor != 1 && id < samples->count; id++)
        samples->items[id] = hf_rescale(&earlier, samples->items[id]);
    merged->code.dotted_modules |= weighted->code->dotted_modules;

    state.copies = hf_array_new(hf_location_id, hf_code_location_count(weighted->code));
    state.path = hf_array_new(hf_location_id, (size_t)weighted->stacks.max_depth + 1);
    hf_error *error = state.copies && state.path ? add_stacks(&state) : &hf_out_of_memory;
    hf_free(state.copies);
    hf_free(state.path);
    return error;
}

hf_error *hf_merged_stacks_finish(hf_merged_stacks *merged, hf_frame_filter *frames, hf_weighted_stacks *weighted)
{
    weighted->code = &merged->code;
    weighted->scale = merged->scale.scale;
    HF_TRY(hf_stack_counter_finish(&merged->counter, weighted));
    weighted->frames = frames;
    return NULL;
}
