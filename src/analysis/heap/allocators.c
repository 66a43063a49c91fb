#include "analysis/heap/allocators.h"

static hf_error *credit(hf_allocator_list *list, hf_map *positions, uint32_t id, hf_sample_sum samples)
{
    uint64_t *position = hf_map_slot(positions, id);
    if (!position)
        return &hf_out_of_memory;
    if (*position == 0) {
        HF_TRY(hf_vector_push(list, (hf_allocator){.id = id}));
        *position = list->count;
    }
    hf_sample_sum_add(&list->items[*position - 1].samples, samples);
    return NULL;
}

static hf_error *gather(const hf_heap *heap, hf_group_id group, hf_map *site_positions, hf_map *stack_positions,
                        hf_allocators *allocators)
{
    const hf_folded_tree *tree = &heap->dominators;
    size_t end = hf_folded_tree_first_samples(tree, tree->groups.items[group].end);
    for (size_t index = hf_folded_tree_first_samples(tree, group); index < end; index++) {
        const hf_group_samples *samples = &tree->samples.items[index];
        hf_sample_sum_add(&allocators->samples, samples->sum);
        HF_TRY(credit(&allocators->sites, site_positions, heap->sites.of_stack[samples->stack], samples->sum));
        HF_TRY(credit(&allocators->stacks, stack_positions, samples->stack, samples->sum));
    }
    return NULL;
}

static int compare_allocators(const void *left_item, const void *right_item)
{
    const hf_allocator *left = left_item;
    const hf_allocator *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    return order != 0 ? order : HF_COMPARE(left->id, right->id);
}

static void rank(const hf_heap *heap, hf_amount retained, hf_sample_sum all, hf_allocator_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        hf_allocator *allocator = &list->items[index];
        allocator->amount = hf_heap_sites_are_exact(heap) ? allocator->samples.sampled
                                                          : hf_sample_sum_share(allocator->samples, all, retained);
    }
    hf_vector_sort(list, compare_allocators);
}

hf_error *hf_allocators_compute(hf_heap *heap, hf_group_id group, hf_allocators *allocators)
{
    HF_TRY(hf_heap_need_sites(heap));
    hf_map site_positions = {0};
    hf_map stack_positions = {0};
    hf_error *error = gather(heap, group, &site_positions, &stack_positions, allocators);
    hf_map_deinit(&site_positions);
    hf_map_deinit(&stack_positions);
    HF_TRY(error);

    hf_amount retained = heap->dominators.groups.items[group].retained;
    rank(heap, retained, allocators->samples, &allocators->sites);
    rank(heap, retained, allocators->samples, &allocators->stacks);
    return NULL;
}

void hf_allocators_deinit(hf_allocators *allocators)
{
    hf_vector_deinit(&allocators->sites);
    hf_vector_deinit(&allocators->stacks);
}

static hf_error *count_stacks(const hf_heap *heap, const hf_allocator_list *stacks, hf_stack_counter *counter)
{
    for (size_t index = 0; index < stacks->count; index++) {
        const hf_allocator *allocator = &stacks->items[index];
        hf_frame_walk walk = hf_frame_walk_start(&heap->graph, heap->code, allocator->id);
        hf_stack stack = {walk.locations, (uint32_t)walk.location_count, 0};
        HF_TRY(hf_stack_counter_add(counter, &stack, allocator->samples.samples + allocator->samples.outside_samples));
    }
    return NULL;
}

hf_error *hf_heap_weigh(hf_heap *heap, const hf_settings *settings, const char *key, hf_weighted_stacks *weighted)
{
    hf_group_id group;
    HF_TRY(hf_heap_choose_group(heap, settings, key, &group));
    double rate = heap->graph.sample_rate;
    weighted->code = heap->code;
    weighted->scale = (hf_scale){.per_sample = rate > 0 ? heap->graph.word_size / 8.0 / rate : 0,
                                 .variance = rate < 1 ? 1 - rate : 0};

    hf_allocators allocators = {0};
    hf_stack_counter counter = {0};
    hf_error *error = hf_allocators_compute(heap, group, &allocators);
    if (!error)
        error = count_stacks(heap, &allocators.stacks, &counter);
    if (!error)
        error = hf_stack_counter_finish(&counter, weighted);
    hf_stack_counter_deinit(&counter);
    hf_allocators_deinit(&allocators);
    return error;
}
