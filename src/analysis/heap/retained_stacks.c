#include "analysis/heap/retained_stacks.h"

typedef struct {
    hf_heap *heap;
    hf_heap_sites sites; /* empty unless blocks are chosen by their stacks */
    size_t next_samples;
    hf_sample_sum chosen; /* of the groups so far */
    hf_amount estimated;  /* likewise */
    hf_buffer name;
} walker;

/* Rounding the running sum, rather than each group, gives the total that a heap table has. */
static hf_amount chosen_amount(walker *state, hf_group_id id)
{
    const hf_folded_tree *tree = &state->heap->dominators;
    hf_amount unsampled = tree->groups.items[id].self;
    if (!state->sites.of_stack)
        return unsampled;

    for (size_t end = hf_folded_tree_first_samples(tree, id + 1); state->next_samples < end; state->next_samples++) {
        const hf_group_samples *samples = &tree->samples.items[state->next_samples];
        hf_amount_subtract(&unsampled, samples->sum.sampled);
        if (state->sites.of_stack[samples->stack] != HF_SITE_FILTERED_OUT)
            hf_sample_sum_add(&state->chosen, samples->sum);
    }
    hf_amount amount = hf_heap_estimate(state->heap, state->chosen);
    hf_amount_subtract(&amount, state->estimated);
    hf_amount_add(&state->estimated, amount);
    if (hf_heap_sites_are_exact(state->heap) && state->sites.of_unsampled != HF_SITE_FILTERED_OUT)
        hf_amount_add(&amount, unsampled);
    return amount;
}

static hf_error *name_group(walker *state, const hf_group *group, hf_location_id *location_out)
{
    state->name.length = 0;
    if (group->parent == 0)
        hf_holder_append_label(&state->heap->holders, group->holder, true, &state->name);
    else
        hf_buffer_append_text(&state->name, hf_heap_group_type(state->heap, group));
    hf_slice name = hf_slice_of(hf_buffer_text(&state->name));
    HF_TRY(hf_buffer_error(&state->name));
    return hf_code_intern_function(&state->heap->source->profile.code, name, location_out);
}

static hf_error *add_groups(walker *state, hf_u32_vector *path, hf_stack_table *table)
{
    const hf_folded_tree *tree = &state->heap->dominators;
    for (hf_group_id id = 1; id < tree->groups.count; id++) {
        const hf_group *group = &tree->groups.items[id];
        HF_TRY(hf_vector_extend(path, group->depth));
        HF_TRY(name_group(state, group, &path->items[group->depth - 1]));
        hf_amount amount = chosen_amount(state, id);
        if (hf_amount_is_empty(amount))
            continue;

        double *sums;
        HF_TRY(hf_stack_table_find(table, &(hf_stack){path->items, group->depth, 0}, &sums));
        sums[HF_RETAINED_BLOCKS] += (double)amount.blocks;
        sums[HF_RETAINED_BYTES] += (double)amount.bytes;
        sums[HF_RETAINED_OUTSIDE_BYTES] += (double)amount.outside_bytes;
    }
    return NULL;
}

hf_error *hf_retained_stacks_compute(hf_heap *heap, hf_frame_filter *frames, hf_stack_table *table)
{
    hf_scale bytes = {HF_UNIT_BYTES, 1};
    *table = (hf_stack_table){heap->code, NULL, 3, {{HF_UNIT_BLOCKS, 1}, bytes, bytes}};
    HF_TRY(hf_heap_need_dominators(heap));

    walker state = {.heap = heap};
    hf_u32_vector path = {0};
    hf_error *error = NULL;
    if (frames->drops_stacks)
        error = hf_heap_sites_compute(&heap->graph, heap->code, frames, 1, &state.sites);
    if (!error)
        error = add_groups(&state, &path, table);
    hf_vector_deinit(&path);
    hf_heap_sites_deinit(&state.sites);
    hf_buffer_deinit(&state.name);
    return error;
}
