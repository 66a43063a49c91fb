#include "analysis/heap/amount.h"
#include "analysis/heap/spanning_tree.h"
#include "model/node_queue.h"

hf_error *hf_search_init(hf_search *search, const hf_heap_graph *graph, size_t spare_places)
{
    *search = (hf_search){.graph = graph, .count = 1};
    if (spare_places > UINT32_MAX - graph->node_count)
        return hf_error_create(HF_ERROR_LIMIT, "a search of the snapshot would start from too many blocks");
    search->tree.node = hf_array_new(hf_node_id, graph->node_count + spare_places);
    search->tree.parent = hf_array_new(uint32_t, graph->node_count + spare_places);
    search->found = hf_array_new(bool, graph->node_count);
    return search->tree.node && search->tree.parent && search->found ? NULL : &hf_out_of_memory;
}

void hf_search_deinit(hf_search *search)
{
    hf_spanning_tree_deinit(&search->tree);
    hf_free(search->found);
}

void hf_search_spread(hf_search *search, uint32_t place)
{
    const hf_heap_graph *graph = search->graph;
    for (; place < search->count; place++) {
        hf_node_id node = search->tree.node[place];
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            hf_node_id child = graph->edges[edge];
            if (search->found[child] || (search->region && search->region[child] != search->region[node]))
                continue;
            search->found[child] = true;
            search->tree.node[search->count] = child;
            search->tree.parent[search->count++] = place;
        }
    }
}

uint64_t *hf_search_weigh(const hf_search *search)
{
    uint64_t *weights = hf_array_new(uint64_t, search->count);
    for (uint32_t place = search->count - 1; weights && place > 0; place--) {
        weights[place] += hf_amount_weight(hf_node_amount(search->graph, search->tree.node[place]));
        weights[search->tree.parent[place]] += weights[place];
    }
    return weights;
}

hf_error *hf_shortest_paths_compute(const hf_heap_graph *graph, const hf_holders *holders, hf_spanning_tree *tree)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, graph, 0);
    for (hf_holder_id holder = 1; !error && holder < holders->first_shared; holder++) {
        uint32_t first_place = search.count;
        for (hf_node_id root = holders->list.items[holder].first_root; root != 0; root = holders->next_root[root])
            hf_search_start_at(&search, root);
        hf_search_spread(&search, first_place);
    }
    *tree = search.tree;
    hf_free(search.found);
    return error;
}

hf_error *hf_owned_paths_compute(const hf_heap_graph *graph, const uint32_t *owner_of_node, const hf_u32_vector *starts,
                                 hf_spanning_tree *tree)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, graph, 0);
    if (!error) {
        search.region = owner_of_node;
        hf_search_spread(&search, 0);
        uint32_t first_place = search.count;
        for (size_t index = 0; index < starts->count; index++)
            hf_search_start_once(&search, starts->items[index]);
        hf_search_spread(&search, first_place);
    }
    *tree = search.tree;
    hf_free(search.found);
    return error;
}

/* While the search lasts, a start is its own parent, so that only what has not been found has none. */
static hf_error *find_parents(const hf_heap_graph *graph, const uint32_t *owner_of_node, hf_node_queue *pending,
                              hf_node_id *parents)
{
    for (hf_node_range sources; hf_node_queue_take(pending, &sources);) {
        for (hf_node_id node = sources.first; node < sources.end; node++) {
            for (uint32_t edge = graph->first_edge[node], end = graph->first_edge[node + 1]; edge < end; edge++) {
                hf_node_id child = graph->edges[edge];
                if (parents[child] != 0 || owner_of_node[child] != owner_of_node[node])
                    continue;
                parents[child] = node;
                HF_TRY(hf_node_queue_add(pending, child));
            }
        }
    }
    return NULL;
}

hf_error *hf_owned_parents_find(const hf_heap_graph *graph, const uint32_t *owner_of_node, const hf_u32_vector *starts,
                                hf_node_id *parents)
{
    hf_node_queue pending = {0};
    hf_error *error = NULL;
    for (size_t index = 0; !error && index < starts->count; index++) {
        hf_node_id start = starts->items[index];
        error = parents[start] == 0 ? hf_node_queue_add(&pending, start) : NULL;
        parents[start] = start;
    }
    if (!error)
        error = find_parents(graph, owner_of_node, &pending, parents);
    for (size_t index = 0; index < starts->count; index++)
        parents[starts->items[index]] = 0;
    hf_node_queue_deinit(&pending);
    return error;
}
