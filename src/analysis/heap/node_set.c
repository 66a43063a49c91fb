#include "analysis/heap/node_set.h"

const char *const hf_match_kind_names[] = {"nothing", "blocks", "roots", "callers", "row"};

void hf_node_set_deinit(hf_node_set *set)
{
    hf_free(set->nodes);
}

void hf_node_set_add_sample(hf_node_set *set, const hf_heap_graph *graph, const hf_node_sample *sample)
{
    if (hf_node_set_has(set, sample->node))
        return;
    set->count++;
    set->nodes[sample->node] = HF_NAMED_BY_SAMPLE;
    hf_sample_sum_add(&set->by_site, hf_sample_sum_of(graph, sample));
}

void hf_node_set_add_owned(hf_node_set *set, const hf_heap *heap, const bool *owners)
{
    for (hf_node_id node = 1; node < heap->graph.node_count; node++) {
        if (owners[heap->owners.of_node[node]])
            hf_node_set_add(set, node);
    }
    set->matched = HF_MATCHED_ROW;
    set->is_of_owners = true;

    size_t outermost_count = 0;
    for (hf_owner_id id = 1; id < heap->owners.list.count; id++) {
        const hf_owner *owner = &heap->owners.list.items[id];
        if (owners[id] && !owners[owner->whole] && !owners[owner->module])
            set->owner = outermost_count++ == 0 ? id : 0;
    }
}

void hf_node_set_add_values(hf_node_set *set, const hf_heap_graph *graph)
{
    for (hf_node_id root = 1; root <= graph->roots.count; root++) {
        for (uint32_t edge = graph->first_edge[root]; set->nodes[root] && edge < graph->first_edge[root + 1]; edge++)
            hf_node_set_add(set, graph->edges[edge]);
    }
}

hf_error *hf_node_set_reached(const hf_node_set *set, const hf_heap *heap, hf_amount *amount_out)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, &heap->graph, 0);
    for (hf_node_id node = 1; !error && node < heap->graph.node_count; node++) {
        if (hf_node_set_has(set, node))
            hf_search_start_once(&search, node);
    }
    hf_search_spread(&search, 1);
    *amount_out = (hf_amount){0};
    for (uint32_t place = 1; place < search.count; place++)
        hf_amount_add(amount_out, hf_node_amount(&heap->graph, search.tree.node[place]));
    hf_search_deinit(&search);
    return error;
}

static hf_amount keep_retained(hf_node_set *set, const hf_heap *heap, hf_search *search)
{
    const hf_heap_graph *graph = &heap->graph;
    for (hf_node_id node = 1; node < graph->node_count; node++)
        search->found[node] = hf_node_set_has(set, node);
    hf_search_spread(search, 0);
    hf_amount retained = heap->total;
    for (uint32_t place = 0; place < search->count; place++)
        hf_amount_subtract(&retained, hf_node_amount(graph, search->tree.node[place]));

    set->is_of_owners = false;
    set->keeps_estimate = hf_amount_weight(set->estimate) > hf_amount_weight(retained);
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        if (!set->keeps_estimate)
            set->nodes[node] = hf_node_set_has(set, node) || !search->found[node] ? HF_NAMED : HF_LEFT_OUT;
        else if (set->nodes[node] != HF_NAMED_BY_SAMPLE)
            set->nodes[node] = HF_LEFT_OUT;
    }
    return set->keeps_estimate ? set->estimate : retained;
}

hf_error *hf_node_set_become_retained(hf_node_set *set, const hf_heap *heap, hf_amount *amount_out)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, &heap->graph, 0);
    if (!error)
        *amount_out = keep_retained(set, heap, &search);
    hf_search_deinit(&search);
    return error;
}

/* Appends the nodes from a place up to the top of the search. */
static hf_error *trace_back(const hf_search *search, uint32_t place, hf_u32_vector *path)
{
    for (; place != 0; place = search->tree.parent[place])
        HF_TRY(hf_vector_push(path, search->tree.node[place]));
    return NULL;
}

/* Goes on from the path's last node to a root. */
static hf_error *trace_to_root(const hf_heap_graph *graph, hf_u32_vector *path)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, graph, 0);
    if (!error) {
        hf_search_spread(&search, 0);
        uint32_t place = 0;
        while (search.tree.node[place] != path->items[path->count - 1])
            place++;
        error = trace_back(&search, search.tree.parent[place], path);
    }
    hf_search_deinit(&search);
    return error;
}

/* A start is not found until a pointer leads to it, and then has a second place. */
static hf_error *find_reached(hf_search *search, const hf_node_set *from, const hf_node_set *to, hf_reach *reach)
{
    const hf_heap_graph *graph = search->graph;
    for (hf_node_id node = 1; from && node < graph->node_count; node++) {
        if (hf_node_set_has(from, node))
            hf_search_start_at(search, node);
    }
    uint32_t first_reached = search->count;
    hf_search_spread(search, from ? 1 : 0);

    for (uint32_t place = first_reached; place < search->count; place++) {
        hf_amount amount = hf_node_amount(graph, search->tree.node[place]);
        if (!hf_node_set_has(to, search->tree.node[place]) || hf_amount_is_empty(amount))
            continue;
        if (reach->count++ == 0)
            HF_TRY(trace_back(search, place, &reach->path));
        hf_amount_add(&reach->amount, amount);
    }
    return NULL;
}

hf_error *hf_reach_compute(const hf_heap *heap, const hf_node_set *from, const hf_node_set *to, hf_reach *reach)
{
    hf_search search;
    hf_error *error = hf_search_init(&search, &heap->graph, from ? from->count : 0);
    if (!error)
        error = find_reached(&search, from, to, reach);
    hf_search_deinit(&search);
    return error || !from || reach->count == 0 ? error : trace_to_root(&heap->graph, &reach->path);
}
