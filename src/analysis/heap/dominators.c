/* The skeleton's dominators by Semi-NCA (Georgiadis, Tarjan and Werneck), without recursion.
 *
 * 1. A depth-first search gives each node its place, and its parent in the search.
 * 2. Backwards by place, each node gets its semidominator, from a forest with path compression.
 * 3. Forwards, a node's dominator is its parent's deepest dominator at or above its semidominator.
 *
 * Only the edges into joints are kept reversed, as any other node's semidominator is its parent. Step 3 as published
 * climbs one dominator at a time, which is quadratic when a list's elements are also in a table; skew-binary jump
 * pointers (Myers) make each climb logarithmic.
 *
 * Two arrays of scratch serve all the steps in turn. With the result, that is 16 bytes for each node of the skeleton,
 * and 4 for each joint and each edge into one. */
#include "analysis/heap/dominators.h"

#include "base/invariant.h"

typedef struct {
    const hf_heap_graph *graph;
    const hf_node_bits *skeleton;
    hf_node_bits joints;
    hf_node_bits visited; /* joints */
    hf_node_id *node;
    uint32_t *parent;
    union {
        uint32_t *least; /* the least semidominator on the compressed path */
        uint32_t *depth;
    };
    union {
        uint32_t *next_edge;
        uint32_t *ancestor;
        uint32_t *jump;
    };
    uint32_t *first_source; /* by a joint's rank, and one more */
    uint32_t *sources;      /* the places with an edge to each joint; after step 2, its first is its semidominator */
} search;

/* Leaves in `first_source` the end of each joint's sources. */
static void count_sources(const search *state)
{
    const hf_node_id *edges = state->graph->edges;
    const uint32_t *first_edge = state->graph->first_edge;
    for (hf_node_id node = 0; node != UINT32_MAX; node = hf_node_bits_next(state->skeleton, node + 1)) {
        for (uint32_t edge = first_edge[node], end = first_edge[node + 1]; edge < end; edge++) {
            if (hf_node_bits_has(&state->joints, edges[edge]))
                state->first_source[hf_node_bits_rank(&state->joints, edges[edge])]++;
        }
    }
    for (uint32_t rank = 0; rank < state->joints.count; rank++)
        state->first_source[rank + 1] += state->first_source[rank];
}

/* Returns the number of nodes found. */
static uint32_t search_depth_first(const search *state)
{
    const hf_heap_graph *graph = state->graph;
    uint32_t found = 1;
    uint32_t current = 0;
    uint32_t edge = graph->first_edge[HF_PROGRAM_NODE];
    uint32_t end = graph->first_edge[HF_PROGRAM_NODE + 1];
    while (edge < end || current != 0) {
        if (edge == end) {
            current = state->parent[current];
            edge = state->next_edge[current];
            end = graph->first_edge[state->node[current] + 1];
            continue;
        }
        hf_node_id target = graph->edges[edge++];
        if (hf_node_bits_has(&state->joints, target)) {
            state->sources[--state->first_source[hf_node_bits_rank(&state->joints, target)]] = current;
            if (hf_node_bits_has(&state->visited, target))
                continue;
            hf_node_bits_add(&state->visited, target);
        } else if (!hf_node_bits_has(state->skeleton, target)) {
            continue;
        }
        state->next_edge[current] = edge;
        state->node[found] = target;
        state->parent[found] = current;
        current = found++;
        edge = graph->first_edge[target];
        end = graph->first_edge[target + 1];
    }
    return found;
}

/* The start and the end of a place's sources; NULL if it is no joint. */
static const uint32_t *sources_of(const search *state, uint32_t place)
{
    hf_node_id node = state->node[place];
    return hf_node_bits_has(&state->joints, node) ? &state->first_source[hf_node_bits_rank(&state->joints, node)]
                                                  : NULL;
}

/* The least semidominator from `place` up through the places after `limit`. The way up reverses the links, so that
 * the way down needs no stack. */
static uint32_t compress_path(search *state, uint32_t place, uint32_t limit)
{
    uint32_t below = 0;
    while (state->ancestor[place] > limit) {
        uint32_t above = state->ancestor[place];
        state->ancestor[place] = below;
        below = place;
        place = above;
    }
    uint32_t top = state->ancestor[place];
    uint32_t least = state->least[place];
    while (below != 0) {
        uint32_t next = state->ancestor[below];
        least = HF_MIN(least, state->least[below]);
        state->least[below] = least;
        state->ancestor[below] = top;
        below = next;
    }
    return least;
}

static void find_semidominators(search *state)
{
    for (uint32_t place = state->skeleton->count - 1; place > 0; place--) {
        uint32_t least = state->parent[place];
        const uint32_t *range = sources_of(state, place);
        for (uint32_t index = range ? range[0] : 0, end = range ? range[1] : 0; index < end; index++) {
            uint32_t source = state->sources[index];
            uint32_t candidate = source <= place ? source : compress_path(state, source, place);
            least = HF_MIN(least, candidate);
        }
        if (range)
            state->sources[range[0]] = least;
        state->least[place] = least;
        state->ancestor[place] = state->parent[place];
    }
}

/* Turns each parent into the immediate dominator. */
static void climb_to_dominators(search *state)
{
    uint32_t *jump = state->jump;
    uint32_t *depth = state->depth;
    jump[0] = 0;
    depth[0] = 0;
    for (uint32_t place = 1; place < state->skeleton->count; place++) {
        const uint32_t *range = sources_of(state, place);
        uint32_t above = state->parent[place];
        uint32_t limit = range ? state->sources[range[0]] : above;
        while (above > limit)
            above = jump[above] >= limit ? jump[above] : state->parent[above];

        uint32_t far = jump[above];
        bool equal_jumps = depth[above] - depth[far] == depth[far] - depth[jump[far]];
        state->parent[place] = above;
        depth[place] = depth[above] + 1;
        jump[place] = equal_jumps ? jump[far] : above;
    }
}

static hf_error *find_dominators(search *state, hf_dominance *dominance)
{
    HF_TRY(hf_skeleton_find(state->graph, &dominance->skeleton, &state->joints));
    HF_TRY(hf_node_bits_init(&state->visited, state->graph));
    uint32_t count = dominance->skeleton.count;
    state->node = dominance->tree.node = hf_array_new(hf_node_id, count);
    state->parent = dominance->tree.parent = hf_array_new(uint32_t, count);
    state->least = hf_array_new(uint32_t, count);
    state->next_edge = hf_array_new(uint32_t, count);
    state->first_source = hf_array_new(uint32_t, (size_t)state->joints.count + 1);
    if (!state->node || !state->parent || !state->least || !state->next_edge || !state->first_source)
        return &hf_out_of_memory;

    count_sources(state);
    state->sources = hf_array_new(uint32_t, state->first_source[state->joints.count]);
    if (!state->sources)
        return &hf_out_of_memory;
    if (search_depth_first(state) != count)
        return hf_unreachable_blocks_error();
    find_semidominators(state);
    climb_to_dominators(state);
    return NULL;
}

hf_error *hf_dominance_compute(const hf_heap_graph *graph, hf_dominance *dominance)
{
    search state = {graph, &dominance->skeleton};
    hf_error *error = find_dominators(&state, dominance);
    hf_node_bits_deinit(&state.joints);
    hf_node_bits_deinit(&state.visited);
    hf_free(state.least);
    hf_free(state.next_edge);
    hf_free(state.first_source);
    hf_free(state.sources);
    return error;
}

void hf_dominance_deinit(hf_dominance *dominance)
{
    hf_node_bits_deinit(&dominance->skeleton);
    hf_spanning_tree_deinit(&dominance->tree);
}

hf_error *hf_dominator_walk_init(hf_dominator_walk *walk, const hf_heap_graph *graph, const hf_dominance *dominance)
{
    *walk = (hf_dominator_walk){.marks = hf_array_new(uint64_t, dominance->skeleton.count)};
    return walk->marks ? hf_node_bits_init(&walk->visited, graph) : &hf_out_of_memory;
}

void hf_dominator_walk_deinit(hf_dominator_walk *walk)
{
    hf_vector_deinit(&walk->steps);
    hf_free(walk->marks);
    hf_node_bits_deinit(&walk->visited);
}

typedef struct {
    hf_spanning_tree *tree;
    uint32_t last_place;
} unfolder;

static bool give_place(void *context, hf_arrival *arrival)
{
    unfolder *state = context;
    state->tree->node[++state->last_place] = arrival->node;
    state->tree->parent[state->last_place] = (uint32_t)arrival->mark;
    arrival->mark = state->last_place;
    return true;
}

static hf_error *unfold(const hf_heap_graph *graph, hf_dominance *dominance, hf_dominator_walk *walk,
                        hf_spanning_tree *tree)
{
    HF_TRY(hf_dominance_compute(graph, dominance));
    HF_TRY(hf_dominator_walk_init(walk, graph, dominance));
    tree->node = hf_array_new(hf_node_id, graph->node_count);
    tree->parent = hf_array_new(uint32_t, graph->node_count);
    if (!tree->node || !tree->parent)
        return &hf_out_of_memory;
    HF_TRY(hf_dominator_walk_run(walk, graph, dominance, give_place, &(unfolder){tree}));
    HF_VALIDATE(hf_dominators_fault(graph, tree));
    return NULL;
}

hf_error *hf_dominators_compute(const hf_heap_graph *graph, hf_spanning_tree *tree)
{
    hf_dominance dominance = {0};
    hf_dominator_walk walk = {0};
    hf_error *error = unfold(graph, &dominance, &walk, tree);
    hf_dominator_walk_deinit(&walk);
    hf_dominance_deinit(&dominance);
    return error;
}

/* A node's place in the tree, and its subtree as a range of a numbering in preorder. */
typedef struct {
    uint32_t place;
    uint32_t first;
    uint32_t size;
    uint32_t next_free;
} subtree;

static const char *find_fault(const hf_heap_graph *graph, const hf_spanning_tree *tree, subtree *of_node)
{
    for (uint32_t place = graph->node_count - 1; place > 0; place--) {
        hf_node_id node = tree->node[place];
        if (node == HF_PROGRAM_NODE || node >= graph->node_count || of_node[node].place != 0)
            return "every node has one place";
        if (tree->parent[place] >= place || tree->node[tree->parent[place]] >= graph->node_count)
            return "a dominator comes before what it dominates";
        of_node[node].place = place;
        of_node[tree->node[tree->parent[place]]].size += of_node[node].size + 1;
    }
    for (uint32_t place = 1; place < graph->node_count; place++) {
        subtree *own = &of_node[tree->node[place]];
        subtree *parent = &of_node[tree->node[tree->parent[place]]];
        own->first = own->next_free = parent->next_free + 1;
        parent->next_free += own->size + 1;
    }
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        for (uint32_t edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            const subtree *dominator = &of_node[tree->node[tree->parent[of_node[graph->edges[edge]].place]]];
            if (of_node[node].first - dominator->first > dominator->size)
                return "no edge leads to a node from outside its dominator's subtree";
        }
    }
    return NULL;
}

/* Not hf_array_new, whose failures the tests provoke and expect to hear of. */
const char *hf_dominators_fault(const hf_heap_graph *graph, const hf_spanning_tree *tree)
{
    subtree *of_node = calloc(graph->node_count, sizeof *of_node);
    const char *fault = of_node ? find_fault(graph, tree, of_node) : NULL;
    free(of_node);
    return fault;
}
