/* The table lists the variables that a holder may have, in no order, and each of its values is tried against them all.
 *
 * A value gets a type if all the variables that fit it have that type, and a name if just one fits. A variable whose
 * type is unknown in whole or in part fits nearly anything, so strong evidence for a complete type overrules it; the
 * name then stands only if no other value of the holder has taken it. */
#include "formats/recording/names_locals.h"

#include "formats/recording/names_request.h"
#include "ocaml/layout.h"

enum {
    FIRST_VARIABLE_OF_OBJECT = 2,
    FIRST_ARGUMENT_IN_BYTECODE = 3,
    BLOCKS_FOR_A_FRAME = 1 << 16, /* among all its values, which a recursion makes many */
    LEAST_BLOCKS_FOR_A_VALUE = 8,
    MAX_LABELLED_FIELDS = 1 << 24,
};

typedef enum {
    CLOSURE,
    OBJECT,
    FRAME,
} holder_kind;

typedef struct {
    hf_string_id name;
    hf_type_number type;
    bool is_argument;
    uint32_t claims; /* by the values of the current holder */
} candidate;

/* The same for all closures of a shape, objects with one table of methods, or frames at a location. */
typedef struct {
    hf_type_number own_type;
    hf_item_range candidates;
} holder_group;

typedef struct {
    hf_type_number type;
    candidate *named; /* may be NULL */
    bool overrules;
} verdict;

typedef struct {
    hf_type_flow *flow;
    const hf_typing *typing;
    const hf_heap_graph *graph;
    hf_type_seeds *partial;
    hf_map group_numbers; /* kind and what the group has in common -> its place in `groups`, from 1 */
    hf_vector(holder_group) groups;
    hf_vector(candidate) candidates;
    hf_vector(verdict) verdicts; /* by edge of the current holder */
    hf_u32_vector labelling;
    hf_buffer key;
} local_namer;

static const hf_named_place *take_place(local_namer *state)
{
    const char *text = hf_buffer_text(&state->key);
    state->key.length = 0;
    return hf_names_table_place(state->typing->table, hf_slice_of(text));
}

/* Skips those that the group, which starts at `first`, has already. */
static hf_error *add_candidate(local_namer *state, size_t first, candidate added)
{
    for (size_t index = first; index < state->candidates.count; index++) {
        const candidate *other = &state->candidates.items[index];
        if (other->name == added.name && other->type == added.type && other->is_argument == added.is_argument)
            return NULL;
    }
    return hf_vector_push(&state->candidates, added);
}

static hf_error *add_place(local_namer *state, const hf_named_place *place, holder_group *group)
{
    for (uint32_t index = 0; index < place->variables.count; index++) {
        const hf_place_variable *variable = &state->typing->table->variables.items[place->variables.first + index];
        candidate added = {.type = variable->type, .is_argument = variable->is_argument};
        HF_TRY(hf_code_intern_name(state->typing->code, variable->name, &added.name));
        HF_TRY(add_candidate(state, group->candidates.first, added));
    }
    return NULL;
}

static hf_error *describe_closure(local_namer *state, uint32_t shape, holder_group *group)
{
    hf_append_closure_key(&state->key, state->typing->code, &state->graph->shapes.items[shape]);
    const hf_named_place *place = take_place(state);
    if (!place)
        return NULL;
    group->own_type = place->own_type;
    return add_place(state, place, group);
}

/* With inheritance the methods are of several classes, and which is the object's own is not known. */
static hf_error *describe_object(local_namer *state, hf_node_id methods, holder_group *group)
{
    const hf_heap_graph *graph = state->graph;
    bool is_first = true;
    for (uint32_t edge = graph->first_edge[methods]; edge < graph->first_edge[methods + 1]; edge++) {
        const hf_shape *shape = hf_node_shape(graph, graph->edges[edge]);
        if (!hf_is_closure_shape(shape))
            continue;
        hf_buffer_append_text(&state->key, "method ");
        hf_append_closure_key(&state->key, state->typing->code, shape);
        const hf_named_place *place = take_place(state);
        if (!place)
            continue;
        group->own_type = is_first || group->own_type == place->own_type ? place->own_type : 0;
        is_first = false;
        HF_TRY(add_place(state, place, group));
    }
    return NULL;
}

/* A frame has the variables of each call that was inlined into it. */
static hf_error *describe_frame(local_namer *state, hf_location_id location, holder_group *group)
{
    hf_frames frames = hf_code_frames(state->typing->code, location);
    for (size_t index = 0; index < frames.count; index++) {
        hf_append_frame_key(&state->key, state->typing->code, frames.items[index]);
        const hf_named_place *place = take_place(state);
        HF_TRY(place ? add_place(state, place, group) : add_candidate(state, group->candidates.first, (candidate){0}));
    }
    return NULL;
}

static hf_error *find_group(local_namer *state, holder_kind kind, uint32_t common, holder_group *group_out)
{
    static hf_error *(*const describe[])(local_namer *, uint32_t, holder_group *) = {
        [CLOSURE] = describe_closure, [OBJECT] = describe_object, [FRAME] = describe_frame};
    uint64_t *number = hf_map_slot(&state->group_numbers, hf_pair(kind, common));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        holder_group group = {.candidates.first = (uint32_t)state->candidates.count};
        HF_TRY(describe[kind](state, common, &group));
        HF_TRY(hf_buffer_error(&state->key));
        group.candidates.count = (uint32_t)state->candidates.count - group.candidates.first;
        HF_TRY(hf_vector_push(&state->groups, group));
        *number = state->groups.count;
    }
    *group_out = state->groups.items[*number - 1];
    return NULL;
}

/* The candidates of one sort that fit a value. */
typedef struct {
    size_t count;
    candidate *last;
    hf_type_number type; /* 0 unless they agree */
    hf_fit fit;
} fitting;

static verdict judge(local_namer *state, holder_group group, hf_node_id value, bool may_be_argument, size_t block_limit)
{
    fitting complete = {0};
    fitting vague = {0};
    for (uint32_t index = 0; index < group.candidates.count; index++) {
        candidate *tried = &state->candidates.items[group.candidates.first + index];
        hf_type_number type = tried->type;
        hf_fit fit = tried->is_argument && !may_be_argument ? HF_FIT_NONE
                                                            : hf_type_fit(state->typing, value, &type, block_limit);
        if (fit == HF_FIT_NONE)
            continue;
        fitting *sort = type == 0 || hf_names_table_type(state->typing->table, type)->is_partial ? &vague : &complete;
        *sort = (fitting){sort->count + 1, tried, sort->count == 0 || sort->type == type ? type : 0, fit};
    }
    if (complete.count > 0 && vague.count > 0 && complete.fit != HF_FIT_STRONG)
        return (verdict){0};
    fitting chosen = complete.count > 0 ? complete : vague;
    return (verdict){chosen.type, chosen.count == 1 ? chosen.last : NULL, complete.count > 0 && vague.count > 0};
}

/* The runtime's partial applications have the shape of their function's closure. Each has four or five fields, of
 * which the last two are an argument and the closure before it. Bytecode's have the closure, then all arguments. */
static verdict judge_edge(local_namer *state, holder_kind kind, holder_group group, hf_node_id node, uint32_t edge)
{
    const hf_heap_graph *graph = state->graph;
    hf_node_id value = graph->edges[edge];
    uint32_t field = graph->edge_field[edge];
    if (kind == FRAME) {
        size_t share = BLOCKS_FOR_A_FRAME / (graph->first_edge[node + 1] - graph->first_edge[node]);
        return judge(state, group, value, false, HF_MAX(share, (size_t)LEAST_BLOCKS_FOR_A_VALUE));
    }
    const hf_shape *shape = hf_node_shape(graph, node);
    uint64_t words = shape->bytes / (graph->word_size / 8) - 1;
    if (kind == CLOSURE &&
        hf_slice_ends_with(hf_slice_of(hf_code_name(state->typing->code, shape->type)), HF_PARTIAL_APPLICATION_SUFFIX))
        return field < FIRST_ARGUMENT_IN_BYTECODE ? (verdict){0}
                                                  : judge(state, group, value, true, HF_FIT_USUAL_BLOCKS);
    bool may_be_partial = kind == CLOSURE && (words == 4 || words == 5);
    bool is_runtimes = kind == OBJECT
                           ? field < FIRST_VARIABLE_OF_OBJECT
                           : may_be_partial && field == words - 1 && hf_node_shape(graph, value)->type == shape->type;
    if (is_runtimes || field >= words)
        return (verdict){0};
    return judge(state, group, value, may_be_partial && field == words - 2, HF_FIT_USUAL_BLOCKS);
}

/* Only a recursion has several values for one variable. Elsewhere that shows that a variable is missing. */
static hf_error *apply_verdict(local_namer *state, holder_kind kind, uint32_t edge, verdict found)
{
    bool is_contested = found.named && found.named->name != 0 && found.named->claims > 1;
    if (is_contested && kind != FRAME)
        return NULL;
    uint32_t field = state->graph->edge_field[edge];
    if (found.named && found.named->name != 0 && !(is_contested && found.overrules) && field < MAX_LABELLED_FIELDS) {
        HF_TRY(hf_vector_extend(&state->labelling, (size_t)field + 2));
        state->labelling.items[field + 1] = found.named->name;
    }
    if (found.type == 0)
        return NULL;
    hf_type_seed seed = {state->graph->edges[edge], found.type, .is_inferred = true};
    bool is_partial = hf_names_table_type(state->typing->table, found.type)->is_partial;
    return is_partial ? hf_vector_push(state->partial, seed) : hf_type_flow_seed(state->flow, seed);
}

static hf_error *name_holder(local_namer *state, hf_node_id node, holder_kind kind, uint32_t common)
{
    holder_group group;
    HF_TRY(find_group(state, kind, common, &group));
    HF_TRY(hf_type_flow_seed(state->flow, (hf_type_seed){node, group.own_type, .is_inferred = kind == OBJECT}));
    if (group.candidates.count == 0)
        return NULL;

    uint32_t first = state->graph->first_edge[node];
    state->verdicts.count = state->labelling.count = 0;
    for (uint32_t index = 0; index < group.candidates.count; index++)
        state->candidates.items[group.candidates.first + index].claims = 0;
    for (uint32_t edge = first; edge < state->graph->first_edge[node + 1]; edge++) {
        verdict found = judge_edge(state, kind, group, node, edge);
        if (found.named)
            found.named->claims++;
        HF_TRY(hf_vector_push(&state->verdicts, found));
    }
    for (uint32_t index = 0; index < state->verdicts.count; index++)
        HF_TRY(apply_verdict(state, kind, first + index, state->verdicts.items[index]));
    if (state->labelling.count > 0)
        HF_TRY(hf_type_flow_label(state->flow, node, &state->labelling));
    return hf_type_flow_spread(state->flow);
}

static hf_error *name_holders(local_namer *state)
{
    const hf_heap_graph *graph = state->graph;
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        const hf_shape *shape = hf_node_shape(graph, node);
        if (hf_is_closure_shape(shape))
            HF_TRY(name_holder(state, node, CLOSURE, graph->shape[node]));
        else if (shape->space == HF_SPACE_HEAP && shape->tag == HF_TAG_OBJECT && hf_first_field(graph, node) != 0)
            HF_TRY(name_holder(state, node, OBJECT, hf_first_field(graph, node)));
        else if (shape->space == HF_SPACE_NONE && hf_frame_location(graph, node) != 0)
            HF_TRY(name_holder(state, node, FRAME, hf_frame_location(graph, node)));
    }
    return NULL;
}

hf_error *hf_name_locals(hf_type_flow *flow, hf_type_seeds *partial)
{
    local_namer state = {flow, &flow->typing, flow->typing.graph, partial};
    hf_error *error = flow->typing.table->places.count > 0 ? name_holders(&state) : NULL;
    hf_map_deinit(&state.group_numbers);
    hf_vector_deinit(&state.groups);
    hf_vector_deinit(&state.candidates);
    hf_vector_deinit(&state.verdicts);
    hf_vector_deinit(&state.labelling);
    hf_buffer_deinit(&state.key);
    return error;
}
