#include "analysis/heap/origins.h"

static hf_error *credit(hf_origin_list *list, hf_map *positions, uint32_t id, hf_sample_sum samples)
{
    uint64_t *position = hf_map_slot(positions, id);
    if (!position)
        return &hf_out_of_memory;
    if (*position == 0) {
        HF_TRY(hf_vector_push(list, (hf_origin){.id = id}));
        *position = list->count;
    }
    hf_sample_sum_add(&list->items[*position - 1].samples, samples);
    return NULL;
}

static hf_error *gather(const hf_heap *heap, hf_heap_group group, hf_map *site_positions, hf_map *stack_positions,
                        hf_origins *origins)
{
    const hf_folded_tree *tree = group.tree;
    size_t end = hf_folded_tree_first_samples(tree, tree->groups.items[group.id].end);
    for (size_t index = hf_folded_tree_first_samples(tree, group.id); index < end; index++) {
        const hf_group_samples *samples = &tree->samples.items[index];
        hf_sample_sum_add(&origins->samples, samples->sum);
        HF_TRY(credit(&origins->sites, site_positions, heap->sites.of_stack[samples->stack], samples->sum));
        HF_TRY(credit(&origins->stacks, stack_positions, samples->stack, samples->sum));
    }
    return NULL;
}

static int compare_origins(const void *left_item, const void *right_item)
{
    const hf_origin *left = left_item;
    const hf_origin *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    return order != 0 ? order : HF_COMPARE(left->id, right->id);
}

static void rank(const hf_heap *heap, hf_amount retained, hf_sample_sum all, hf_origin_list *list)
{
    for (size_t index = 0; index < list->count; index++) {
        hf_origin *origin = &list->items[index];
        origin->amount = hf_heap_sites_are_exact(heap) ? origin->samples.sampled
                                                       : hf_sample_sum_share(origin->samples, all, retained);
    }
    hf_vector_sort(list, compare_origins);
}

hf_error *hf_origins_compute(hf_heap *heap, hf_heap_group group, hf_origins *origins)
{
    HF_TRY(hf_heap_need_sites(heap));
    hf_map site_positions = {0};
    hf_map stack_positions = {0};
    hf_error *error = gather(heap, group, &site_positions, &stack_positions, origins);
    hf_map_deinit(&site_positions);
    hf_map_deinit(&stack_positions);
    HF_TRY(error);

    hf_amount retained = group.tree->groups.items[group.id].retained;
    hf_sample_sum whole = hf_heap_whole(heap, origins->samples, retained);
    rank(heap, retained, whole, &origins->sites);
    rank(heap, retained, whole, &origins->stacks);
    return NULL;
}

void hf_origins_deinit(hf_origins *origins)
{
    hf_vector_deinit(&origins->sites);
    hf_vector_deinit(&origins->stacks);
}

hf_error *hf_heap_weigh(hf_heap *heap, hf_heap_group group, hf_stack_table *table)
{
    *table = (hf_stack_table){heap->code, NULL, 1, {hf_scale_of_rate(heap->graph.sample_rate, heap->graph.word_size)}};
    hf_origins origins = {0};
    hf_error *error = hf_origins_compute(heap, group, &origins);
    for (size_t index = 0; !error && index < origins.stacks.count; index++) {
        const hf_origin *origin = &origins.stacks.items[index];
        hf_frame_walk walk = hf_frame_walk_start(&heap->graph, heap->code, origin->id);
        double *sums;
        error = hf_stack_table_find(table, &(hf_stack){walk.locations, (uint32_t)walk.location_count, 0}, &sums);
        if (!error)
            *sums += (double)(origin->samples.samples + origin->samples.outside_samples);
    }
    hf_origins_deinit(&origins);
    return error ? error : hf_stack_table_seal(table, NULL);
}
