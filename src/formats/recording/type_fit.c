/* A fit unfolds the graph as a tree, breadth first, so it marks nothing and a cycle only uses up its limit. */
#include "formats/recording/type_fit.h"

enum {
    CASES_FOR_STRENGTH = 3,
    ELEMENTS_TRIED = 16, /* of an array */
};

typedef struct {
    hf_node_id node;
    hf_type_number type;
} claim;

typedef struct {
    const hf_typing *typing;
    claim *claims;
    size_t count;
    size_t limit;
    const hf_type_case *seen[CASES_FOR_STRENGTH];
    size_t seen_count;
    bool was_confirmed; /* by a block that has that very type already */
} trial;

hf_node_id hf_block_of_root(const hf_heap_graph *graph, size_t root)
{
    uint32_t edge = graph->first_edge[root + 1];
    return graph->first_edge[root + 2] == edge + 1 ? graph->edges[edge] : 0;
}

hf_node_id hf_first_field(const hf_heap_graph *graph, hf_node_id node)
{
    uint32_t edge = graph->first_edge[node];
    return edge < graph->first_edge[node + 1] && graph->edge_field[edge] == 0 ? graph->edges[edge] : 0;
}

static const hf_type_case *find_own_case(const hf_typing *typing, const hf_shape *shape, hf_type_number type)
{
    return hf_names_table_case(typing->table, hf_names_table_type(typing->table, type), shape->tag,
                               hf_shape_words(typing->graph, shape));
}

/* The type that the constructor of an exception, or the like, gives it; or 0. */
static hf_type_number constructed_type(const hf_typing *typing, hf_node_id node)
{
    hf_type_number constructor = hf_type_of_node(typing, hf_first_field(typing->graph, node));
    const hf_type_layout *layout = constructor != 0 ? hf_names_table_type(typing->table, constructor) : NULL;
    if (!layout || layout->role != HF_TYPE_CONSTRUCTOR || layout->related.count == 0)
        return 0;
    hf_type_number type = typing->table->related.items[layout->related.first];
    return type != 0 && find_own_case(typing, hf_node_shape(typing->graph, node), type) ? type : 0;
}

const hf_type_case *hf_type_case_of(const hf_typing *typing, hf_node_id node, hf_type_number *type)
{
    const hf_shape *shape = hf_node_shape(typing->graph, node);
    if (*type == 0 || shape->space != HF_SPACE_HEAP) {
        *type = 0;
        return NULL;
    }
    const hf_type_layout *layout = hf_names_table_type(typing->table, *type);
    hf_type_number constructed = layout->role == HF_TYPE_EXTENSIBLE ? constructed_type(typing, node) : 0;
    *type = constructed != 0 ? constructed : *type;
    const hf_type_case *found = find_own_case(typing, shape, *type);
    if (found || !layout->has_otherwise)
        return found;
    *type = layout->otherwise;
    return *type != 0 ? find_own_case(typing, shape, *type) : NULL;
}

hf_type_number hf_type_of_edge(const hf_typing *typing, const hf_type_case *found, uint32_t edge)
{
    uint32_t field = found->words == 0 ? 0 : typing->graph->edge_field[edge];
    return field < found->fields.count ? typing->table->fields.items[found->fields.first + field].type : 0;
}

bool hf_type_admits(const hf_typing *typing, hf_node_id node, hf_type_number type)
{
    return hf_type_case_of(typing, node, &type) || type == 0;
}

static const hf_type_layout *choice_of(const hf_typing *typing, hf_type_number type)
{
    const hf_type_layout *layout = type != 0 ? hf_names_table_type(typing->table, type) : NULL;
    return layout && layout->role == HF_TYPE_ONE_OF ? layout : NULL;
}

/* By the block alone, which leaves the type unknown if several are possible. False if none is. */
static bool narrow(const hf_typing *typing, const hf_type_layout *choice, claim *tried)
{
    size_t possible = 0;
    for (uint32_t index = 0; index < choice->related.count; index++) {
        hf_type_number type = typing->table->related.items[choice->related.first + index];
        if (hf_type_admits(typing, tried->node, type))
            tried->type = possible++ == 0 ? type : 0;
    }
    return possible > 0;
}

static void note_case(trial *state, const hf_type_case *found)
{
    for (size_t index = 0; index < state->seen_count; index++) {
        if (state->seen[index] == found)
            return;
    }
    if (state->seen_count < CASES_FOR_STRENGTH)
        state->seen[state->seen_count++] = found;
}

static void claim_fields(trial *state, hf_node_id node, const hf_type_case *found)
{
    const hf_heap_graph *graph = state->typing->graph;
    uint32_t first = graph->first_edge[node];
    uint32_t count = found->fields.count > 0 ? graph->first_edge[node + 1] - first : 0;
    uint32_t stride = found->words == 0 ? count / ELEMENTS_TRIED + 1 : 1;
    for (uint32_t index = 0; index < count && state->count < state->limit; index += stride) {
        hf_type_number type = hf_type_of_edge(state->typing, found, first + index);
        if (type != 0)
            state->claims[state->count++] = (claim){graph->edges[first + index], type};
    }
}

static bool try_claim(trial *state, claim tried)
{
    const hf_typing *typing = state->typing;
    const hf_type_layout *choice = choice_of(typing, tried.type);
    if (choice && !narrow(typing, choice, &tried))
        return false;
    const hf_type_case *found = hf_type_case_of(typing, tried.node, &tried.type);
    if (!found)
        return tried.type == 0;

    note_case(state, found);
    hf_type_number known = hf_type_of_node(typing, tried.node);
    const hf_type_layout *layout = hf_names_table_type(typing->table, tried.type);
    if (known == tried.type) {
        state->was_confirmed |= layout->family != 0 && !layout->is_partial;
        return true;
    }
    uint32_t known_family = known != 0 ? hf_names_table_type(typing->table, known)->family : 0;
    if (layout->family != 0 && known_family != 0 && layout->family != known_family)
        return false;
    claim_fields(state, tried.node, found);
    return true;
}

static hf_fit fit_one(const hf_typing *typing, claim first, size_t block_limit)
{
    claim claims[HF_FIT_MAX_BLOCKS];
    claims[0] = first;
    trial state = {typing, claims, 1, HF_MIN(block_limit, HF_COUNT(claims))};
    for (size_t next = 0; next < state.count; next++) {
        if (!try_claim(&state, claims[next]))
            return HF_FIT_NONE;
    }
    return state.was_confirmed || state.seen_count == CASES_FOR_STRENGTH ? HF_FIT_STRONG : HF_FIT_WEAK;
}

hf_fit hf_type_fit(const hf_typing *typing, hf_node_id node, hf_type_number *type, size_t block_limit)
{
    const hf_type_layout *choice = choice_of(typing, *type);
    if (!choice)
        return fit_one(typing, (claim){node, *type}, block_limit);

    size_t fitting = 0;
    bool has_unknown = false;
    hf_fit found = HF_FIT_NONE;
    for (uint32_t index = 0; index < choice->related.count && fitting < 2; index++) {
        hf_type_number alternative = typing->table->related.items[choice->related.first + index];
        hf_fit fit = alternative != 0 ? fit_one(typing, (claim){node, alternative}, block_limit) : HF_FIT_NONE;
        has_unknown |= alternative == 0;
        if (fit == HF_FIT_NONE)
            continue;
        fitting++;
        found = fit;
        *type = alternative;
    }
    if (fitting == 1 && (!has_unknown || found == HF_FIT_STRONG))
        return found;
    *type = choice->has_otherwise ? choice->otherwise : 0;
    return fitting > 0 || has_unknown || choice->has_otherwise ? fit_one(typing, (claim){node, *type}, block_limit)
                                                               : HF_FIT_NONE;
}
