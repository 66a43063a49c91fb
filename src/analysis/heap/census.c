#include "analysis/heap/census.h"

/* The latest nodes of a shape, which have not been counted yet. */
typedef struct {
    uint32_t key;
    uint32_t count; /* 0 before the first */
    uint32_t place; /* in the census */
} streak;

static hf_error *start_streak(hf_map *places, uint64_t shape_and_key, hf_node_id node, hf_node_census *census,
                              streak *latest)
{
    uint64_t *place = hf_map_slot(places, shape_and_key);
    if (!place)
        return &hf_out_of_memory;
    if (*place == 0) {
        HF_TRY(hf_vector_push(census, (hf_like_nodes){node}));
        *place = census->count;
    }
    census->items[latest->place].count += latest->count;
    *latest = (streak){(uint32_t)shape_and_key, 0, (uint32_t)*place - 1};
    return NULL;
}

static hf_error *count_nodes(const hf_heap_graph *graph, const uint32_t *key_of_node, streak *streaks, hf_map *places,
                             hf_node_census *census)
{
    const uint32_t *shapes = graph->shape;
    for (hf_node_id node = 0, end = graph->node_count; node < end; node++) {
        uint32_t key = key_of_node ? key_of_node[node] : 0;
        streak *latest = &streaks[shapes[node]];
        if (HF_UNLIKELY(latest->key != key || latest->count == 0))
            HF_TRY(start_streak(places, hf_pair(shapes[node], key), node, census, latest));
        latest->count++;
    }
    for (size_t shape = 0; shape < graph->shapes.count; shape++)
        census->items[streaks[shape].place].count += streaks[shape].count;
    return NULL;
}

hf_error *hf_node_census_take(const hf_heap_graph *graph, const uint32_t *key_of_node, hf_node_census *census)
{
    hf_map places = {0};
    streak *streaks = hf_array_new(streak, graph->shapes.count);
    hf_error *error = streaks ? count_nodes(graph, key_of_node, streaks, &places, census) : &hf_out_of_memory;
    hf_free(streaks);
    hf_map_deinit(&places);
    return error;
}
