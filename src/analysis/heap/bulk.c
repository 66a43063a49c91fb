#include "analysis/heap/bulk.h"

#include "analysis/stacks/sites.h"

/* `row_of` is by owner, and counts from 1. */
static hf_error *weigh_types(const hf_heap *heap, const uint32_t *row_of, hf_site_counts *weights)
{
    const hf_heap_graph *graph = &heap->graph;
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        uint32_t row = row_of[hf_owner_row(&heap->owners, heap->owners.of_node[node])];
        if (row == 0)
            continue;
        const hf_shape *shape = hf_node_shape(graph, node);
        HF_TRY(hf_site_counts_add(weights, hf_pair(row, shape->type), hf_amount_weight(hf_shape_amount(shape))));
    }
    return hf_site_counts_finish(weights);
}

static void choose_types(const hf_map *weights, hf_heap_row *rows)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(weights, &position));) {
        hf_bulk *bulk = &rows[(entry->key >> 32) - 1].bulk;
        hf_string_id type = (hf_string_id)entry->key;
        if (entry->value > bulk->weight || (entry->value == bulk->weight && type < bulk->type))
            *bulk = (hf_bulk){type, entry->value};
    }
}

hf_error *hf_find_bulks(const hf_heap *heap, hf_heap_row *rows, size_t count)
{
    uint32_t *row_of = hf_array_new(uint32_t, heap->owners.list.count);
    if (!row_of)
        return &hf_out_of_memory;
    bool is_needed = false;
    for (uint32_t index = 0; index < count; index++) {
        row_of[rows[index].id] = heap->owners.list.items[rows[index].id].value == 0 ? index + 1 : 0;
        is_needed |= row_of[rows[index].id] != 0;
    }

    hf_site_counts weights = {0};
    hf_error *error = is_needed ? weigh_types(heap, row_of, &weights) : NULL;
    if (!error)
        choose_types(&weights.by_key, rows);
    hf_site_counts_deinit(&weights);
    hf_free(row_of);
    return error;
}
