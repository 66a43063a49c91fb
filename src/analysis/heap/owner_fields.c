/* An owner that has over half of the heap is split by its fields.
 *
 * A breadth-first search of its nodes gives each field a rough size. The plan follows the field that has over half of
 * the heap, from record to record, as far as the last one where the memory forks; the large fields along that chain
 * become parts. Their exact sizes come from a contest between them, in which the chain's records lead nowhere, so that
 * a pointer back up does not make every field reach all the others. */
#include "analysis/heap/owner_builder.h"
#include "analysis/heap/spanning_tree.h"

enum {
    LEAST_SPLIT_BYTES = 100000,
    LARGE_ONE_IN = 20,
    MAX_LEVELS = 12,
    MAX_RECORD_WORDS = 64,
    LEAST_ARRAY_ELEMENTS = 5,
    HASH_TABLE_WORDS = 4,
    HASH_TABLE_BUCKETS_FIELD = 1,
};

typedef struct {
    hf_owner_builder *builder;
    const hf_heap_graph *graph;
    hf_owner_id whole;
    hf_search search;
    uint64_t *weights; /* by place in the search, with all that is found through it */
    hf_contest parts;
    hf_map planned_edges;
} splitter;

static hf_node_id field_of(const hf_heap_graph *graph, hf_node_id node, uint32_t field, uint32_t *edge_out)
{
    for (*edge_out = graph->first_edge[node]; *edge_out < graph->first_edge[node + 1]; ++*edge_out) {
        if (graph->edge_field[*edge_out] == field)
            return graph->edges[*edge_out];
    }
    return 0;
}

static bool has_same_type(const hf_heap_graph *graph, hf_node_id left, hf_node_id right)
{
    return hf_node_shape(graph, left)->type == hf_node_shape(graph, right)->type;
}

/* As in a list or a tree. Without types, one step would not tell a spine from a record that holds one of its size. */
static bool starts_spine(const hf_heap_graph *graph, hf_node_id node, uint32_t edge)
{
    hf_node_id child = graph->edges[edge];
    if (!has_same_type(graph, node, child))
        return false;
    hf_node_id grandchild = field_of(graph, child, graph->edge_field[edge], &edge);
    return hf_node_shape(graph, node)->label_count > 0 || (grandchild != 0 && has_same_type(graph, node, grandchild));
}

static uint64_t words_of(const hf_heap_graph *graph, hf_node_id node)
{
    return hf_node_shape(graph, node)->bytes / HF_MAX(graph->word_size / 8, 1U) - 1;
}

/* Whether its fields have each their own meaning, as a container's elements have not. */
static bool is_record(const splitter *state, hf_node_id node)
{
    const hf_heap_graph *graph = state->graph;
    const hf_shape *shape = hf_node_shape(graph, node);
    uint32_t first = graph->first_edge[node];
    uint32_t count = graph->first_edge[node + 1] - first;
    if (shape->space != HF_SPACE_HEAP || count == 0 || count > MAX_RECORD_WORDS)
        return false;
    bool is_uniform = true;
    for (uint32_t edge = first; edge < first + count; edge++) {
        if (starts_spine(graph, node, edge))
            return false;
        is_uniform &= has_same_type(graph, graph->edges[first], graph->edges[edge]);
    }
    if (count == 1 && words_of(graph, node) == HASH_TABLE_WORDS && graph->edge_field[first] == HASH_TABLE_BUCKETS_FIELD)
        return false;
    if (shape->label_count > 0)
        return true;
    const char *type = hf_code_name(state->builder->code, shape->type);
    const char *last_word = strrchr(type, ' ');
    return words_of(graph, node) <= MAX_RECORD_WORDS && strcmp(last_word ? last_word + 1 : type, "array") != 0 &&
           !(is_uniform && count >= LEAST_ARRAY_ELEMENTS) && !hf_is_closure_node(graph, state->builder->code, node);
}

static hf_error *weigh_fields(splitter *state)
{
    const hf_owners *owners = state->builder->owners;
    hf_search *search = &state->search;
    HF_TRY(hf_search_init(search, state->graph, 0));
    search->region = owners->of_node;
    hf_search_start_once(search, owners->list.items[state->whole].value);
    hf_search_spread(search, 1);
    state->weights = hf_search_weigh(search);
    return state->weights ? NULL : &hf_out_of_memory;
}

static uint32_t field_between(const hf_heap_graph *graph, hf_node_id parent, hf_node_id child)
{
    uint32_t edge = graph->first_edge[parent];
    while (graph->edges[edge] != child)
        edge++;
    return graph->edge_field[edge];
}

/* Every large field along the chain is planned at first, and the plan is then cut back to the last fork. */
static hf_error *make_plan(splitter *state, hf_split_plan *plan)
{
    const hf_spanning_tree *tree = &state->search.tree;
    uint64_t large = state->builder->heap_weight / LARGE_ONE_IN;
    size_t kept_levels = 0;
    size_t kept_fields = 0;
    uint32_t place = 1;
    for (uint32_t level = 0; place != 0 && level < MAX_LEVELS && is_record(state, tree->node[place]); level++) {
        uint32_t heaviest = 0;
        uint64_t most = 0;
        for (uint32_t child = place + 1; child < state->search.count && tree->parent[child] <= place; child++) {
            if (tree->parent[child] != place || state->weights[child] < large)
                continue;
            uint32_t field = field_between(state->graph, tree->node[place], tree->node[child]);
            HF_TRY(hf_vector_push(&plan->fields, (hf_planned_field){level, field}));
            heaviest = state->weights[child] > most ? child : heaviest;
            most = state->weights[heaviest];
        }
        if (most > 0 && state->weights[place] - most >= large) {
            kept_levels = level;
            kept_fields = plan->fields.count;
        }
        if (most <= state->builder->heap_weight / 2)
            break;
        HF_TRY(hf_vector_push(&plan->chain, field_between(state->graph, tree->node[place], tree->node[heaviest])));
        place = heaviest;
    }
    plan->chain.count = kept_levels;
    plan->fields.count = kept_fields;
    return NULL;
}

static bool is_barrier(const splitter *state, hf_node_id node)
{
    for (size_t index = 0; index < state->parts.barriers.count; index++) {
        if (state->parts.barriers.items[index] == node)
            return true;
    }
    return false;
}

static bool can_take_apart(const splitter *state, hf_node_id node)
{
    return node != 0 && state->builder->owners->of_node[node] == state->whole && !is_barrier(state, node);
}

/* The only field of a ref goes without saying. */
static void append_field(const splitter *state, hf_node_id node, uint32_t field)
{
    hf_string_id label = hf_node_label(state->graph, node, field);
    const char *name = hf_code_name(state->builder->code, label);
    if (words_of(state->graph, node) == 1 && (label == 0 || strcmp(name, "contents") == 0))
        return;
    if (label != 0)
        hf_buffer_printf(&state->builder->text, ".%s", name);
    else
        hf_buffer_printf(&state->builder->text, ".%u", (unsigned)field);
}

static hf_error *add_part(splitter *state, hf_owner_form form, hf_node_id value, hf_claimant claimant)
{
    const hf_owner *whole = &state->builder->owners->list.items[state->whole];
    hf_owner part = {form, .kind = whole->kind, .location = whole->location, .value = value, .whole = state->whole};
    part.first_root = whole->first_root;
    HF_TRY(hf_owners_add(state->builder, part, &claimant.id));
    return hf_contest_add(&state->parts, claimant);
}

static hf_error *add_field(splitter *state, const hf_split_plan *plan, size_t index)
{
    const hf_node_id *records = state->parts.barriers.items;
    hf_planned_field planned = plan->fields.items[index];
    uint32_t edge = 0;
    bool is_there = planned.level < state->parts.barriers.count;
    hf_node_id value = is_there ? field_of(state->graph, records[planned.level], planned.field, &edge) : 0;
    if (!can_take_apart(state, value))
        return NULL;

    hf_buffer_append_text(&state->builder->text, state->builder->owners->list.items[state->whole].short_name);
    for (uint32_t level = 0; level <= planned.level; level++)
        append_field(state, records[level], level < planned.level ? plan->chain.items[level] : planned.field);
    uint32_t fixed_turn = state->builder->rules->plan ? (uint32_t)index + 1 : 0;
    HF_TRY(add_part(state, HF_OWNER_FIELD, value, (hf_claimant){.fixed_turn = fixed_turn}));
    HF_TRY(hf_map_put(&state->planned_edges, edge, 0));
    return hf_contest_add_start(&state->parts, value);
}

static hf_error *add_rest(splitter *state)
{
    const hf_heap_graph *graph = state->graph;
    hf_buffer_printf(&state->builder->text, "%s (other fields)",
                     state->builder->owners->list.items[state->whole].short_name);
    HF_TRY(add_part(state, HF_OWNER_REST, 0, (hf_claimant){.tier = HF_TIER_DEMOTED}));
    for (size_t index = 0; index < state->parts.barriers.count; index++) {
        hf_node_id record = state->parts.barriers.items[index];
        HF_TRY(hf_contest_add_start(&state->parts, record));
        for (uint32_t edge = graph->first_edge[record]; edge < graph->first_edge[record + 1]; edge++) {
            if (!hf_map_find(&state->planned_edges, edge))
                HF_TRY(hf_contest_add_start(&state->parts, graph->edges[edge]));
        }
    }
    return NULL;
}

static hf_error *follow_plan(splitter *state, const hf_split_plan *plan)
{
    hf_node_id record = state->builder->owners->list.items[state->whole].value;
    for (size_t level = 0; can_take_apart(state, record); level++) {
        HF_TRY(hf_vector_push(&state->parts.barriers, record));
        uint32_t edge;
        record = level < plan->chain.count ? field_of(state->graph, record, plan->chain.items[level], &edge) : 0;
    }
    if (state->parts.barriers.count == 0)
        return NULL;
    for (size_t index = 0; index < HF_MIN(plan->fields.count, (size_t)HF_MAX_FIELD_PARTS); index++)
        HF_TRY(add_field(state, plan, index));
    HF_TRY(add_rest(state));
    return hf_owners_divide(state->builder, state->whole, &state->parts);
}

static hf_error *split_afresh(splitter *state, hf_split_plan *plan)
{
    const hf_owner *whole = &state->builder->owners->list.items[state->whole];
    if (!can_take_apart(state, whole->value) || !is_record(state, whole->value))
        return NULL;
    HF_TRY(weigh_fields(state));
    HF_TRY(make_plan(state, plan));
    hf_search_deinit(&state->search);
    state->search = (hf_search){0};
    if (plan->fields.count == 0)
        return NULL;
    hf_owner_plan *kept = state->builder->rules->plan;
    if (kept)
        hf_strings_find(&kept->order, whole->short_name, strlen(whole->short_name), &kept->split_owner);
    return follow_plan(state, plan);
}

static bool is_to_be_split(const hf_owner_builder *builder, const hf_owner *owner)
{
    const hf_owner_plan *plan = builder->followed;
    if (plan)
        return plan->split_owner != 0 &&
               strcmp(hf_strings_text(&plan->order, plan->split_owner), owner->short_name) == 0;
    return hf_amount_weight(owner->owned) > HF_MAX(builder->heap_weight / 2, (uint64_t)LEAST_SPLIT_BYTES) &&
           strcmp(owner->kind, hf_root_kind_name(HF_ROOT_WEAK)) != 0;
}

hf_error *hf_owners_split_by_fields(hf_owner_builder *builder)
{
    splitter state = {builder, builder->graph, 1};
    while (state.whole < builder->owners->list.count &&
           !is_to_be_split(builder, &builder->owners->list.items[state.whole]))
        state.whole++;
    if (state.whole == builder->owners->list.count)
        return NULL;

    hf_split_plan unkept = {0};
    hf_split_plan *plan = builder->rules->plan ? &builder->rules->plan->split : &unkept;
    hf_error *error = builder->followed ? follow_plan(&state, plan) : split_afresh(&state, plan);
    hf_split_plan_deinit(&unkept);
    hf_search_deinit(&state.search);
    hf_free(state.weights);
    hf_contest_deinit(&state.parts);
    hf_map_deinit(&state.planned_edges);
    return error;
}
