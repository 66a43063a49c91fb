/* The skeleton's strongly connected components are put in topological order, by Pearce's variant of Tarjan's search.
 * Sets then flow along each edge once. A node without edges passes nothing on, and is left out of the order. The other
 * nodes are in order as they are. */
#include "analysis/heap/reachers.h"

#include "analysis/heap/skeleton.h"
#include "model/edge_batch.h"

/* Greater than any number that the search gives. */
#define LEADS_COMPONENT (UINT32_MAX - 1)
#define FINISHED UINT32_MAX

typedef struct {
    hf_node_id node;
    uint32_t next_edge;
    uint32_t number;
} visit;

typedef struct {
    const hf_heap_graph *graph;
    hf_node_bits skeleton;
    hf_node_bits barriers;
    uint32_t *least; /* by node: 0 until it is found, then the least number that it leads back to */
    uint32_t found_count;
    hf_vector(visit) visits;

    /* Nodes whose component is not complete wait at the start, and the order grows down from the end. */
    hf_node_id *order;
    uint32_t waiting_count;
    uint32_t first_ordered;
} search;

/* Until a node's sets are joined, its entry in `set_of_node` may be this plus the index of the last to arrive. */
#define FIRST_ARRIVAL (UINT32_C(1) << 31)

typedef struct {
    hf_set_id set;
    uint32_t earlier; /* what the node's entry was before */
} arrival;

typedef struct {
    hf_id_sets *sets;
    hf_set_id *set_of_node;
    hf_vector(arrival) arrivals;
    hf_u32_vector gathered;
} flow;

static void finish_visit(search *state, visit done)
{
    if (state->least[done.node] != done.number) {
        state->order[state->waiting_count++] = done.node;
        return;
    }
    while (state->waiting_count > 0 && state->least[state->order[state->waiting_count - 1]] >= done.number) {
        hf_node_id member = state->order[--state->waiting_count];
        state->least[member] = FINISHED;
        state->order[--state->first_ordered] = member;
    }
    state->least[done.node] = LEADS_COMPONENT;
    state->order[--state->first_ordered] = done.node;
}

static visit start_visit(search *state, hf_node_id node)
{
    state->least[node] = ++state->found_count;
    return (visit){node, state->graph->first_edge[node], state->found_count};
}

static hf_error *search_from(search *state, hf_node_id start)
{
    const hf_heap_graph *graph = state->graph;
    uint32_t *least = state->least;
    for (visit current = start_visit(state, start);;) {
        hf_node_id target = current.node;
        if (current.next_edge == graph->first_edge[current.node + 1]) {
            finish_visit(state, current);
            if (state->visits.count == 0)
                return NULL;
            current = state->visits.items[--state->visits.count];
        } else {
            target = graph->edges[current.next_edge++];
        }
        if (!hf_node_bits_has(&state->skeleton, target))
            continue;
        if (least[target] != 0) {
            least[current.node] = HF_MIN(least[current.node], least[target]);
        } else if (graph->first_edge[target] != graph->first_edge[target + 1]) {
            HF_TRY(hf_vector_push(&state->visits, current));
            current = start_visit(state, target);
        }
    }
}

static hf_error *send(flow *state, hf_set_id set, hf_node_id target)
{
    uint32_t *arrived = &state->set_of_node[target];
    if (*arrived == 0 || *arrived == set) {
        *arrived = set;
        return NULL;
    }
    if (*arrived >= FIRST_ARRIVAL && state->arrivals.items[*arrived - FIRST_ARRIVAL].set == set)
        return NULL;
    if (state->arrivals.count == FIRST_ARRIVAL)
        return hf_error_create(HF_ERROR_LIMIT, "the snapshot has over 2 billion pointers to shared blocks");
    HF_TRY(hf_vector_push(&state->arrivals, (arrival){set, *arrived}));
    *arrived = FIRST_ARRIVAL + (uint32_t)(state->arrivals.count - 1);
    return NULL;
}

static hf_error *gather(flow *state, hf_node_id node)
{
    uint32_t arrived = state->set_of_node[node];
    for (; arrived >= FIRST_ARRIVAL; arrived = state->arrivals.items[arrived - FIRST_ARRIVAL].earlier)
        HF_TRY(hf_vector_push(&state->gathered, state->arrivals.items[arrived - FIRST_ARRIVAL].set));
    return arrived != 0 ? hf_vector_push(&state->gathered, arrived) : NULL;
}

/* Gives all the nodes of a component the union of what has arrived at them. */
static hf_error *settle(flow *state, const hf_node_id *nodes, uint32_t count)
{
    if (count == 1 && state->set_of_node[*nodes] < FIRST_ARRIVAL)
        return NULL;
    for (uint32_t index = 0; index < count; index++)
        HF_TRY(gather(state, nodes[index]));
    hf_set_id set = hf_id_set_join_all(state->sets, &state->gathered);
    for (uint32_t index = 0; index < count; index++)
        state->set_of_node[nodes[index]] = set;
    return set == 0 ? hf_id_sets_error(state->sets) : NULL;
}

static hf_error *flow_in_order(flow *state, const search *ordered)
{
    const hf_heap_graph *graph = ordered->graph;
    for (uint32_t place = ordered->first_ordered; place < graph->node_count;) {
        uint32_t end = place + 1;
        while (end < graph->node_count && ordered->least[ordered->order[end]] == FINISHED)
            end++;
        HF_TRY(settle(state, &ordered->order[place], end - place));
        for (; place < end; place++) {
            hf_node_id node = ordered->order[place];
            for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
                if (hf_node_bits_has(&ordered->skeleton, graph->edges[edge]))
                    HF_TRY(send(state, state->set_of_node[node], graph->edges[edge]));
            }
        }
    }
    for (hf_node_id node = 0; node != UINT32_MAX; node = hf_node_bits_next(&ordered->skeleton, node + 1))
        HF_TRY(settle(state, &node, 1));
    return NULL;
}

static void flow_into_trees(const flow *state, const search *ordered)
{
    const hf_heap_graph *graph = ordered->graph;
    hf_set_id *const set_of_node = state->set_of_node;
    hf_edge_batch batch;
    for (hf_edge_batch_start(&batch, graph, (hf_node_range){1, graph->node_count});
         hf_edge_batch_next(&batch, graph);) {
        const hf_node_id *edges = graph->edges + batch.first_edge;
        for (uint32_t index = 0, count = batch.count; index < count; index++) {
            hf_node_id target = edges[index];
            if (!hf_node_bits_has(&ordered->skeleton, target) &&
                !hf_node_bits_has(&ordered->barriers, batch.sources[index]))
                set_of_node[target] =
                    hf_id_set_join(state->sets, set_of_node[target], set_of_node[batch.sources[index]]);
        }
    }
}

static hf_error *spread(search *state, const hf_u32_vector *barriers, flow *flowing)
{
    if (!state->least || !state->order)
        return &hf_out_of_memory;
    HF_TRY(hf_skeleton_find(state->graph, &state->skeleton, NULL));
    HF_TRY(hf_node_bits_init(&state->barriers, state->graph));
    for (size_t index = 0; index < barriers->count; index++) {
        state->least[barriers->items[index]] = FINISHED;
        hf_node_bits_add(&state->barriers, barriers->items[index]);
    }
    for (hf_node_id node = 0; node != UINT32_MAX; node = hf_node_bits_next(&state->skeleton, node + 1)) {
        if (flowing->set_of_node[node] != 0 && state->least[node] == 0)
            HF_TRY(search_from(state, node));
    }
    hf_vector_deinit(&state->visits);
    HF_TRY(flow_in_order(flowing, state));
    flow_into_trees(flowing, state);
    return hf_id_sets_error(flowing->sets);
}

hf_error *hf_reachers_spread(const hf_heap_graph *graph, const hf_u32_vector *barriers, hf_id_sets *sets,
                             hf_set_id *set_of_node)
{
    search state = {.graph = graph, .first_ordered = graph->node_count};
    state.least = hf_array_new(uint32_t, graph->node_count);
    state.order = hf_array_new(hf_node_id, graph->node_count);
    flow flowing = {sets, set_of_node};
    hf_error *error = spread(&state, barriers, &flowing);
    hf_vector_deinit(&flowing.arrivals);
    hf_vector_deinit(&flowing.gathered);
    hf_node_bits_deinit(&state.skeleton);
    hf_node_bits_deinit(&state.barriers);
    hf_free(state.least);
    hf_free(state.order);
    hf_vector_deinit(&state.visits);
    return error;
}
