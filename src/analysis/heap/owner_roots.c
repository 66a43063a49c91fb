/* From roots to whole owners. Their ids are in the order that settles ties: what lasts before a call, data before a
 * closure, globals as they were defined, and an outer call before those that it made. */
#include "analysis/heap/names.h"
#include "analysis/heap/owner_builder.h"
#include "analysis/stacks/sites.h"

typedef enum {
    LASTING,
    CALL,
    LIBRARY_CALL,
    RUNTIME,
} standing;

typedef struct {
    hf_string_id variable; /* 0 for a root's values that have no name */
    hf_node_id root;
    hf_node_id node;
} held_value;

/* A root holder, or one variable of its frames. */
typedef struct {
    hf_holder_id holder;
    hf_root_kind kind;
    standing standing;
    size_t first_value;
    size_t value_count;
    hf_node_id only_value; /* or 0 */
    bool is_closure;
    int64_t place; /* among its kind */
    const char *name;
    bool is_demoted;
    size_t next_alias; /* the index of a later candidate with the same only value, or 0 */
    bool is_alias;
} candidate;

typedef struct {
    hf_owner_builder *builder;
    hf_vector(held_value) values;
    hf_vector(candidate) candidates;
    hf_map last_with_value; /* candidates' indexes, counted from 1 */
} gatherer;

static standing standing_of(const hf_owner_builder *builder, const hf_holder *holder)
{
    if (holder->kind == HF_ROOT_RUNTIME || holder->kind == HF_ROOT_WEAK)
        return RUNTIME;
    if (holder->kind != HF_ROOT_STACK)
        return holder->kind == HF_ROOT_C && strcmp(holder->name, "CAMLlocal") == 0 ? LIBRARY_CALL : LASTING;
    hf_string_id function = hf_node_root(builder->graph, holder->first_root)->name;
    return hf_is_library_function(hf_code_name(builder->code, function)) ? LIBRARY_CALL : CALL;
}

/* Takes the values from `first` on that have one variable. */
static hf_error *add_candidate(gatherer *state, hf_holder_id id, size_t first)
{
    hf_owner_builder *builder = state->builder;
    const hf_holder *holder = &builder->owners->holders.list.items[id];
    const held_value *values = &state->values.items[first];
    candidate added = {id, holder->kind, standing_of(builder, holder), first, 0, values->node, .name = holder->name};
    added.place = holder->kind == HF_ROOT_GLOBAL ? holder->first_root : id;
    for (; first + added.value_count < state->values.count; added.value_count++) {
        const held_value *value = &values[added.value_count];
        if (value->variable != values->variable)
            break;
        if (value->node != values->node)
            added.only_value = 0;
        if (holder->kind == HF_ROOT_STACK)
            added.place = -(int64_t)value->root;
    }
    added.is_closure = holder->kind != HF_ROOT_STACK && added.only_value != 0 &&
                       hf_is_closure_node(builder->graph, builder->code, added.only_value);
    if (values->variable != 0)
        added.name = hf_arena_printf(&builder->owners->texts, "%s: %s", holder->name,
                                     hf_code_name(builder->code, values->variable));
    return added.name ? hf_vector_push(&state->candidates, added) : &hf_out_of_memory;
}

static int compare_values(const void *left_item, const void *right_item)
{
    const held_value *left = left_item;
    const held_value *right = right_item;
    return HF_COMPARE(hf_pair(left->variable, left->root), hf_pair(right->variable, right->root));
}

static hf_error *gather_holder(gatherer *state, hf_holder_id id)
{
    const hf_heap_graph *graph = state->builder->graph;
    const hf_holders *holders = &state->builder->owners->holders;
    size_t first = state->values.count;
    bool has_variables = false;
    for (hf_node_id root = holders->list.items[id].first_root; root != 0; root = holders->next_root[root]) {
        for (uint32_t edge = graph->first_edge[root]; edge < graph->first_edge[root + 1]; edge++) {
            hf_string_id variable = graph->edge_field ? hf_node_label(graph, root, graph->edge_field[edge]) : 0;
            has_variables |= variable != 0;
            HF_TRY(hf_vector_push(&state->values, (held_value){variable, root, graph->edges[edge]}));
        }
    }
    if (has_variables)
        hf_sort(state->values.items + first, state->values.count - first, sizeof(held_value), compare_values);
    for (; first < state->values.count; first += state->candidates.items[state->candidates.count - 1].value_count)
        HF_TRY(add_candidate(state, id, first));
    return NULL;
}

static int compare_candidates(const void *left_item, const void *right_item)
{
    const candidate *left = left_item;
    const candidate *right = right_item;
    if (left->standing != right->standing)
        return HF_COMPARE(left->standing, right->standing);
    if (left->is_closure != right->is_closure)
        return HF_COMPARE(left->is_closure, right->is_closure);
    if (left->kind != right->kind)
        return HF_COMPARE(left->kind, right->kind);
    return left->place != right->place ? HF_COMPARE(left->place, right->place) : strcmp(left->name, right->name);
}

static hf_error *demote(gatherer *state, const char *expression)
{
    hf_pattern *pattern;
    HF_TRY(hf_pattern_create(expression, &pattern));
    hf_error *error = NULL;
    bool found = false;
    for (size_t index = 0; !error && index < state->candidates.count; index++) {
        candidate *tried = &state->candidates.items[index];
        bool matched = false;
        error = hf_owner_root_matches(state->builder->owners, (hf_owner_root){tried->name, tried->holder}, pattern,
                                      &matched);
        tried->is_demoted |= matched;
        found |= matched;
    }
    hf_pattern_destroy(pattern);
    if (!error && !found && !state->builder->followed)
        hf_warn(state->builder->warnings, "--demote \"%s\" matches no root of the snapshot", expression);
    return error;
}

static hf_error *link_aliases(gatherer *state)
{
    candidate *candidates = state->candidates.items;
    for (size_t index = 0; index < state->candidates.count; index++) {
        if (candidates[index].only_value == 0 || candidates[index].kind == HF_ROOT_WEAK)
            continue;
        uint64_t *last = hf_map_slot(&state->last_with_value, candidates[index].only_value);
        if (!last)
            return &hf_out_of_memory;
        candidates[index].is_alias = *last != 0;
        if (*last != 0)
            candidates[*last - 1].next_alias = index;
        *last = index + 1;
    }
    return NULL;
}

static const candidate *next_alias(const gatherer *state, const candidate *current)
{
    return current->next_alias != 0 ? &state->candidates.items[current->next_alias] : NULL;
}

/* Neither a bare slot, nor a name that the source marks as unused. */
static bool is_well_named(const candidate *named)
{
    return !strchr(named->name, '[') && !strstr(named->name, "._");
}

/* The best name among the aliases that stand as the first does, other than `taken`; or NULL. */
static const candidate *choose_name(const gatherer *state, const candidate *first, const candidate *taken)
{
    const candidate *best = NULL;
    for (const candidate *alias = first; alias; alias = next_alias(state, alias)) {
        if (alias != taken && alias->standing == first->standing &&
            (!best || (!is_well_named(best) && is_well_named(alias))))
            best = alias;
    }
    return best;
}

static hf_error *list_roots(const gatherer *state, const candidate *first, const candidate *named)
{
    hf_owners *owners = state->builder->owners;
    HF_TRY(hf_vector_push(&owners->roots, (hf_owner_root){named->name, named->holder}));
    for (const candidate *alias = first; alias; alias = next_alias(state, alias)) {
        if (alias == named)
            continue;
        owners->roots.items[owners->roots.count - 1].next = (uint32_t)owners->roots.count;
        HF_TRY(hf_vector_push(&owners->roots, (hf_owner_root){alias->name, alias->holder}));
    }
    return NULL;
}

static hf_error *enter_claimant(const gatherer *state, const candidate *first, hf_owner_id id)
{
    static const hf_tier tiers[] = {HF_TIER_FIRST, HF_TIER_FIRST, HF_TIER_LIBRARY_CALL, HF_TIER_RUNTIME};
    hf_owner_builder *builder = state->builder;
    hf_claimant claimant = {id, tiers[first->standing], first->standing == CALL};
    const char *name = builder->owners->list.items[id].short_name;
    hf_string_id planned_turn;
    if (builder->rules->is_for_matching && first->standing != LASTING) {
        claimant.tier = HF_MAX(claimant.tier, HF_TIER_BORROWING_CALL);
        claimant.fixed_turn = id;
    } else if (builder->followed && hf_strings_find(&builder->followed->order, name, strlen(name), &planned_turn)) {
        claimant.fixed_turn = planned_turn;
    }
    for (const candidate *alias = first; alias; alias = next_alias(state, alias)) {
        if (alias->is_demoted && alias->standing == first->standing)
            claimant.tier = HF_TIER_DEMOTED;
    }
    HF_TRY(hf_contest_add(&builder->contest, claimant));
    for (size_t index = 0; index < (first->only_value != 0 ? 1 : first->value_count); index++)
        HF_TRY(hf_contest_add_start(&builder->contest, state->values.items[first->first_value + index].node));
    return NULL;
}

static hf_error *add_owner(const gatherer *state, const candidate *first)
{
    hf_owner_builder *builder = state->builder;
    hf_owners *owners = builder->owners;
    const candidate *named = choose_name(state, first, NULL);
    hf_owner owner = {.kind = hf_root_kind_name(named->kind), .value = first->only_value};
    owner.first_root = (uint32_t)owners->roots.count;
    HF_TRY(list_roots(state, first, named));

    const hf_root *root = hf_node_root(builder->graph, state->values.items[named->first_value].root);
    hf_append_position(&builder->text, builder->code, hf_innermost_frame(builder->code, root->location));
    const char *location = hf_keep_text(&owners->texts, &builder->text);
    if (!location)
        return &hf_out_of_memory;
    owner.location = *location ? location : NULL;

    hf_owner_id id;
    hf_buffer_append_text(&builder->text, named->name);
    HF_TRY(hf_owners_add(builder, owner, &id));
    const candidate *second = first->standing == LASTING ? choose_name(state, first, named) : NULL;
    hf_owner *added = &owners->list.items[id];
    if (second)
        added->name = hf_arena_printf(&owners->texts, "%s = %s", added->short_name, second->name);
    return added->name ? enter_claimant(state, first, id) : &hf_out_of_memory;
}

static hf_error *gather(gatherer *state)
{
    hf_owners *owners = state->builder->owners;
    HF_TRY(hf_holders_list_roots(state->builder->graph, state->builder->code, &owners->holders));
    for (hf_holder_id id = 1; id < owners->holders.first_shared; id++)
        HF_TRY(gather_holder(state, id));
    hf_vector_sort(&state->candidates, compare_candidates);

    const hf_buffer *demoted = &state->builder->rules->demoted;
    for (size_t start = 0; start < demoted->length; start += strlen((const char *)demoted->bytes + start) + 1)
        HF_TRY(demote(state, (const char *)demoted->bytes + start));
    HF_TRY(link_aliases(state));

    HF_TRY(hf_vector_push(&owners->list, (hf_owner){.name = "", .short_name = "", .kind = ""}));
    HF_TRY(hf_vector_push(&owners->roots, (hf_owner_root){""}));
    for (size_t index = 0; index < state->candidates.count; index++) {
        if (!state->candidates.items[index].is_alias)
            HF_TRY(add_owner(state, &state->candidates.items[index]));
    }
    return NULL;
}

hf_error *hf_owners_add_roots(hf_owner_builder *builder)
{
    gatherer state = {builder};
    hf_error *error = gather(&state);
    hf_vector_deinit(&state.values);
    hf_vector_deinit(&state.candidates);
    hf_map_deinit(&state.last_with_value);
    return error;
}
