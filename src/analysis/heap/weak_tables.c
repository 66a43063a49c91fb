#include "analysis/heap/weak_tables.h"

#include "analysis/heap/containers.h"
#include "analysis/heap/contexts.h"

enum {
    ABSTRACT_TAG = 251,

    /* A set's record has its buckets, an array of hashes for each, and three numbers. */
    SET_WORDS = 5,
    SET_BUCKETS = 0,
    SET_HASHES = 1,

    TABLE_BUCKETS = 1,
};

typedef struct {
    const hf_heap_graph *graph;
    hf_map index_of_node; /* in the graph's `weak_slots` */
    bool *is_in_table;    /* by that index */
    hf_weak_table table;  /* that is being added up */
    hf_u32_vector parts;  /* its weak blocks, by that index */
    bool is_whole;        /* each was counted */
} finder;

static uint64_t word_bytes(const hf_heap_graph *graph)
{
    return graph->word_size == 32 ? 4 : 8;
}

static uint64_t words_of(const hf_heap_graph *graph, hf_node_id node)
{
    return hf_shape_words(graph, hf_node_shape(graph, node));
}

static void start_table(finder *state, hf_weak_kind kind, hf_node_id node, uint32_t buckets_field)
{
    state->table = (hf_weak_table){kind, node, hf_node_field(state->graph, node, buckets_field)};
    state->parts.count = 0;
    state->is_whole = true;
}

/* Gives no slots for a block that was not counted. */
static hf_error *add_part(finder *state, hf_node_id node, hf_weak_slots *part_out)
{
    const uint64_t *index = hf_map_find(&state->index_of_node, node);
    *part_out = index ? state->graph->weak_slots.items[*index] : (hf_weak_slots){0};
    state->is_whole &= index != NULL;
    return index ? hf_vector_push(&state->parts, (uint32_t)*index) : NULL;
}

static hf_error *finish_table(finder *state, hf_weak_table_list *tables)
{
    if (!state->is_whole || state->table.slots == 0)
        return NULL;
    for (size_t index = 0; index < state->parts.count; index++)
        state->is_in_table[state->parts.items[index]] = true;
    return hf_vector_push(tables, state->table);
}

/* A binding whose key has died stays until the table is cleaned. */
static hf_error *add_binding(void *context, hf_entry binding)
{
    finder *state = context;
    hf_weak_slots keys;
    HF_TRY(add_part(state, binding.value, &keys));
    state->table.slots++;
    if (keys.used == keys.slots)
        state->table.used++;
    else
        state->table.empty_bytes +=
            hf_node_shape(state->graph, binding.cell)->bytes + hf_node_shape(state->graph, binding.value)->bytes;
    return NULL;
}

/* Every bucket is a block, as the empty ones share one. Each slot also takes a word for its hash. */
static hf_error *add_set(finder *state, hf_node_id node, hf_weak_table_list *tables)
{
    const hf_heap_graph *graph = state->graph;
    start_table(state, HF_WEAK_SET, node, SET_BUCKETS);
    hf_node_id buckets = state->table.array;
    hf_node_id hashes = hf_node_field(graph, node, SET_HASHES);
    if (buckets == 0 || hashes == 0 || graph->first_edge[node + 1] - graph->first_edge[node] != 2 ||
        words_of(graph, buckets) != words_of(graph, hashes) ||
        words_of(graph, buckets) != graph->first_edge[buckets + 1] - graph->first_edge[buckets])
        return NULL;

    for (uint32_t edge = graph->first_edge[buckets]; state->is_whole && edge < graph->first_edge[buckets + 1]; edge++) {
        hf_weak_slots bucket;
        HF_TRY(add_part(state, graph->edges[edge], &bucket));
        state->table.slots += bucket.slots;
        state->table.used += bucket.used;
    }
    uint64_t hash_count = 0;
    for (uint32_t edge = graph->first_edge[hashes]; state->is_whole && edge < graph->first_edge[hashes + 1]; edge++)
        hash_count += words_of(graph, graph->edges[edge]);
    state->is_whole &= hash_count == state->table.slots;
    state->table.empty_bytes = (state->table.slots - state->table.used) * 2 * word_bytes(graph);
    return finish_table(state, tables);
}

static hf_error *find_all(finder *state, const hf_heap *heap, hf_weak_table_list *tables)
{
    const hf_heap_graph *graph = state->graph;
    const hf_weak_slots *counted = graph->weak_slots.items;
    for (size_t index = 0; index < graph->weak_slots.count; index++) {
        if (hf_node_shape(graph, counted[index].node)->tag == ABSTRACT_TAG)
            HF_TRY(hf_map_put(&state->index_of_node, counted[index].node, index));
    }
    for (size_t index = 0; index < graph->weak_slots.count; index++) {
        if (hf_node_shape(graph, counted[index].node)->form != HF_FORM_HASHTBL)
            continue;
        state->is_in_table[index] = true;
        start_table(state, HF_EPHEMERON_TABLE, counted[index].node, TABLE_BUCKETS);
        HF_TRY(hf_each_entry(heap, counted[index].node, UINT32_MAX, add_binding, state));
        HF_TRY(finish_table(state, tables));
    }
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        if (hf_shape_is(graph, hf_node_shape(graph, node), 0, SET_WORDS))
            HF_TRY(add_set(state, node, tables));
    }
    for (size_t index = 0; index < graph->weak_slots.count; index++) {
        hf_weak_slots array = counted[index];
        uint64_t empty_bytes = (array.slots - array.used) * word_bytes(graph);
        if (!state->is_in_table[index] && array.slots > 0)
            HF_TRY(hf_vector_push(
                tables, (hf_weak_table){HF_WEAK_ARRAY, array.node, array.node, array.slots, array.used, empty_bytes}));
    }
    return NULL;
}

hf_error *hf_weak_tables_find(const hf_heap *heap, hf_weak_table_list *tables)
{
    if (heap->graph.weak_slots.count == 0)
        return NULL;
    finder state = {&heap->graph, .is_in_table = hf_array_new(bool, heap->graph.weak_slots.count)};
    hf_error *error = state.is_in_table ? find_all(&state, heap, tables) : &hf_out_of_memory;
    hf_free(state.is_in_table);
    hf_map_deinit(&state.index_of_node);
    hf_vector_deinit(&state.parts);
    return error;
}

bool hf_weak_tables_are_known(const hf_heap_graph *graph)
{
    bool may_have_any = graph->weak_edges.count > 0;
    for (size_t index = 0; index < graph->shapes.count; index++)
        may_have_any |= graph->shapes.items[index].tag == ABSTRACT_TAG;
    return graph->weak_slots.count > 0 || !may_have_any;
}
