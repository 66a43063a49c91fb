#include "analysis/growth/containers.h"

#include "analysis/inspect/steps.h"

enum {
    MOST_OWNERS = 5,
    MOST_PLACES = 256, /* that are looked at in one owner */
    MOST_DEPTH = 8,
    MOST_CONTAINERS = 4, /* of one owner */
    SMALLEST_CELL_BYTES = 24,

    /* An owner needs one part in this many of the largest growth, and one of several containers of its owner's. */
    OWNER_SHARE = 100,
    CONTAINER_SHARE = 20,
};

typedef struct {
    hf_owner_id old_id; /* 0 if the old snapshot has no such owner */
    hf_owner_id new_id;
    uint64_t growth;
} grown_owner;

/* What the same fields lead to in each snapshot. */
typedef struct {
    hf_node_id old_node; /* 0 if a field on the way held no block */
    hf_node_id new_node;
    bool has_before; /* the blocks on the way were alike */
    uint32_t parent;
    uint32_t field;
    unsigned depth;
} place;

typedef struct {
    uint32_t place;
    int64_t growth;
} candidate;

typedef struct {
    hf_heap_growth *growth;
    size_t limit;
    bool *under; /* by new owner; NULL for all */
    hf_strings names;
    hf_u32_vector old_of_name; /* AMBIGUOUS if either snapshot has several */
    hf_vector(grown_owner) owners;
    hf_vector(place) places;
    hf_map seen;
    hf_vector(candidate) candidates;
    hf_buffer text;
} finder;

#define AMBIGUOUS UINT32_MAX

static hf_error *name_number(finder *state, const hf_owner *owner, hf_string_id *id_out)
{
    state->text.length = 0;
    hf_buffer_printf(&state->text, "%s %s", owner->kind, owner->short_name);
    HF_TRY(hf_buffer_error(&state->text));
    HF_TRY(hf_strings_intern(&state->names, state->text.bytes, state->text.length, id_out));
    return hf_vector_extend(&state->old_of_name, (size_t)*id_out + 1);
}

static hf_error *list_names(finder *state, const hf_owners *owners, bool are_old)
{
    for (hf_owner_id id = 1; id < owners->list.count; id++) {
        size_t known = hf_strings_count(&state->names);
        hf_string_id name;
        HF_TRY(name_number(state, &owners->list.items[id], &name));
        if (name < known && !are_old)
            state->old_of_name.items[name] = AMBIGUOUS;
        else if (are_old)
            state->old_of_name.items[name] = state->old_of_name.items[name] == 0 ? id : AMBIGUOUS;
    }
    return NULL;
}

static int compare_owners(const void *left_item, const void *right_item)
{
    const grown_owner *left = left_item;
    const grown_owner *right = right_item;
    int order = HF_COMPARE(right->growth, left->growth);
    return order != 0 ? order : HF_COMPARE(left->new_id, right->new_id);
}

static bool has_chosen_part(const finder *state, hf_owner_id whole)
{
    const hf_owners *owners = &state->growth->new_heap->owners;
    for (hf_owner_id id = 1; state->under && id < owners->list.count; id++) {
        if (state->under[id] && hf_owner_is_in(owners, id, whole))
            return true;
    }
    return !state->under;
}

/* An owner with several values, or with the name of another, has no one place to compare. */
static hf_error *choose_owners(finder *state)
{
    const hf_owners *before = &state->growth->old_heap->owners;
    const hf_owners *after = &state->growth->new_heap->owners;
    HF_TRY(list_names(state, after, false));
    HF_TRY(list_names(state, before, true));
    for (hf_owner_id id = 1; id < after->list.count; id++) {
        const hf_owner *owner = &after->list.items[id];
        hf_string_id name;
        HF_TRY(name_number(state, owner, &name));
        hf_owner_id old_id = state->old_of_name.items[name];
        if (owner->form != HF_OWNER_WHOLE || owner->value == 0 || old_id == AMBIGUOUS)
            continue;
        uint64_t old_weight = old_id != 0 ? hf_amount_weight(before->list.items[old_id].owned) : 0;
        if (hf_amount_weight(owner->owned) > old_weight && has_chosen_part(state, id))
            HF_TRY(
                hf_vector_push(&state->owners, (grown_owner){old_id, id, hf_amount_weight(owner->owned) - old_weight}));
    }
    hf_vector_sort(&state->owners, compare_owners);
    return NULL;
}

static bool is_container(const hf_heap *heap, hf_node_id node)
{
    hf_parts_kind kind = hf_parts_kind_of(heap, node);
    return kind == HF_ELEMENTS || kind == HF_BINDINGS;
}

/* Containers of one kind, or blocks whose fields mean the same. A short array without a type reads as a tuple. */
static bool are_alike(const hf_heap_growth *growth, hf_node_id old_node, hf_node_id new_node)
{
    hf_reading before = hf_datum_read(growth->old_heap, hf_datum_of_node(old_node));
    hf_reading after = hf_datum_read(growth->new_heap, hf_datum_of_node(new_node));
    if (before.syntax == HF_SYNTAX_CONTAINER || after.syntax == HF_SYNTAX_CONTAINER)
        return before.syntax == after.syntax && before.form == after.form;
    if (after.syntax == HF_SYNTAX_ARRAY)
        return before.syntax == HF_SYNTAX_ARRAY || before.syntax == HF_SYNTAX_TUPLE;
    if (before.preview.tag != after.preview.tag || before.preview.words != after.preview.words)
        return false;
    if (after.syntax != HF_SYNTAX_CLOSURE && !hf_heap_is_haskell(growth->new_heap))
        return true;
    hf_slice old_type = hf_datum_type_name(growth->old_heap, hf_datum_of_node(old_node));
    hf_slice new_type = hf_datum_type_name(growth->new_heap, hf_datum_of_node(new_node));
    return old_type.length == new_type.length && memcmp(old_type.text, new_type.text, old_type.length) == 0;
}

static hf_error *add_place(finder *state, hf_owner_id owner, place added)
{
    const hf_owners *owners = &state->growth->new_heap->owners;
    if (!hf_owner_is_in(owners, owners->of_node[added.new_node], owner) || hf_map_find(&state->seen, added.new_node))
        return NULL;
    if (added.old_node != 0 && !are_alike(state->growth, added.old_node, added.new_node)) {
        added.old_node = 0;
        added.has_before = false;
    }
    HF_TRY(hf_map_put(&state->seen, added.new_node, 1));
    return hf_vector_push(&state->places, added);
}

/* Taking a field a second time means following a linked structure, in which a block's place says nothing of it. */
static bool is_recursive(const finder *state, uint32_t index, uint32_t field)
{
    const hf_heap_graph *graph = &state->growth->new_heap->graph;
    const place *places = state->places.items;
    hf_node_id node = places[index].new_node;
    for (; index != 0 && hf_shape_words(graph, hf_node_shape(graph, node)) > 1; index = places[index].parent) {
        if (places[index].field == field && graph->shape[places[places[index].parent].new_node] == graph->shape[node])
            return true;
    }
    return false;
}

static hf_error *add_fields(finder *state, hf_owner_id owner, uint32_t index)
{
    const hf_heap_graph *graph = &state->growth->new_heap->graph;
    place from = state->places.items[index];
    for (uint32_t edge = graph->first_edge[from.new_node];
         edge < graph->first_edge[from.new_node + 1] && state->places.count < MOST_PLACES; edge++) {
        uint32_t field = graph->edge_field[edge];
        if (is_recursive(state, index, field))
            continue;
        hf_node_id old_node = hf_node_field(&state->growth->old_heap->graph, from.old_node, field);
        HF_TRY(add_place(state, owner,
                         (place){old_node, graph->edges[edge], from.has_before, index, field, from.depth + 1}));
    }
    return NULL;
}

static hf_error *add_candidate(finder *state, uint32_t index)
{
    const hf_heap_growth *growth = state->growth;
    place found = state->places.items[index];
    if (state->under && !state->under[growth->new_heap->owners.of_node[found.new_node]])
        return NULL;
    HF_TRY(hf_heap_need_retained(growth->new_heap));
    int64_t gain = (int64_t)hf_retained_bytes(&growth->new_heap->retained, found.new_node);
    if (found.old_node != 0) {
        HF_TRY(hf_heap_need_retained(growth->old_heap));
        gain -= (int64_t)hf_retained_bytes(&growth->old_heap->retained, found.old_node);
    }
    return hf_vector_push(&state->candidates, (candidate){index, gain});
}

static int compare_candidates(const void *left_item, const void *right_item)
{
    const candidate *left = left_item;
    const candidate *right = right_item;
    int order = HF_COMPARE(right->growth, left->growth);
    return order != 0 ? order : HF_COMPARE(left->place, right->place);
}

/* Breadth first, through the owner's own blocks, as far as the first container on each way. */
static hf_error *find_candidates(finder *state, grown_owner owner)
{
    const hf_heap_growth *growth = state->growth;
    hf_node_id old_value = growth->old_heap->owners.list.items[owner.old_id].value;
    state->places.count = 0;
    state->candidates.count = 0;
    HF_TRY(add_place(state, owner.new_id,
                     (place){old_value, growth->new_heap->owners.list.items[owner.new_id].value, old_value != 0}));
    for (uint32_t index = 0; index < state->places.count; index++) {
        if (is_container(growth->new_heap, state->places.items[index].new_node))
            HF_TRY(add_candidate(state, index));
        else if (state->places.items[index].depth < MOST_DEPTH)
            HF_TRY(add_fields(state, owner.new_id, index));
    }
    hf_vector_sort(&state->candidates, compare_candidates);
    return NULL;
}

static const char *name_place(finder *state, hf_owner_id owner, uint32_t index)
{
    const hf_heap *heap = state->growth->new_heap;
    uint32_t way[MOST_DEPTH];
    size_t depth = 0;
    for (; index != 0; index = state->places.items[index].parent)
        way[depth++] = index;
    state->text.length = 0;
    hf_buffer_append_text(&state->text, heap->owners.list.items[owner].short_name);
    while (depth > 0) {
        const place *step = &state->places.items[way[--depth]];
        hf_append_field_access(heap, state->places.items[step->parent].new_node, step->field, &state->text);
    }
    return state->text.failed ? NULL : hf_arena_printf(&state->growth->texts, "%s", hf_buffer_text(&state->text));
}

/* A container whose cells are shared, as with an earlier version of itself, retains little however it grows. */
static bool has_grown(const hf_entry_changes *entries, uint64_t least_bytes)
{
    return entries->after.bytes > entries->before.bytes + least_bytes ||
           entries->after.count > entries->before.count + least_bytes / SMALLEST_CELL_BYTES;
}

static hf_error *compare_container(finder *state, grown_owner owner, uint32_t index)
{
    hf_heap_growth *growth = state->growth;
    place found = state->places.items[index];
    hf_grown_container container = {
        name_place(state, owner.new_id, index), owner.new_id, {found.has_before, {found.old_node}, {found.new_node}}};
    if (!container.name)
        return &hf_out_of_memory;
    hf_error *error = hf_entry_changes_compute(growth->old_heap, growth->new_heap, state->limit, &container.entries);
    uint64_t least_bytes = state->candidates.count > 1 ? owner.growth / CONTAINER_SHARE : 0;
    bool is_kept = !error && has_grown(&container.entries, least_bytes);
    if (is_kept)
        error = hf_vector_push(&growth->containers, container);
    if (!is_kept || error)
        hf_entry_changes_deinit(&container.entries);
    return error;
}

static hf_error *find_all(finder *state, const char *under)
{
    hf_heap_growth *growth = state->growth;
    HF_TRY(hf_heap_need_owners(growth->new_heap));
    HF_TRY(hf_heap_need_owners(growth->old_heap));
    if (under)
        HF_TRY(hf_owners_require(&growth->new_heap->owners, growth->new_heap->source->name, under,
                                 HF_BY_NAME_OR_PATTERN, &state->under));
    HF_TRY(choose_owners(state));
    for (size_t rank = 0; rank < HF_MIN(state->owners.count, (size_t)MOST_OWNERS); rank++) {
        grown_owner owner = state->owners.items[rank];
        if (owner.growth < state->owners.items[0].growth / OWNER_SHARE)
            break;
        HF_TRY(find_candidates(state, owner));
        for (size_t index = 0; index < HF_MIN(state->candidates.count, (size_t)MOST_CONTAINERS); index++)
            HF_TRY(compare_container(state, owner, state->candidates.items[index].place));
    }
    return NULL;
}

hf_error *hf_heap_growth_find_containers(hf_heap_growth *growth, const char *under, size_t limit)
{
    growth->old_heap = growth->diff.first_heap;
    growth->new_heap = growth->diff.last_heap;
    if (!growth->new_heap)
        return NULL;
    finder state = {growth, limit};
    hf_error *error = find_all(&state, under);
    hf_free(state.under);
    hf_strings_deinit(&state.names);
    hf_vector_deinit(&state.old_of_name);
    hf_vector_deinit(&state.owners);
    hf_vector_deinit(&state.places);
    hf_map_deinit(&state.seen);
    hf_vector_deinit(&state.candidates);
    hf_buffer_deinit(&state.text);
    return error;
}

void hf_heap_growth_deinit(hf_heap_growth *growth)
{
    for (size_t index = 0; index < growth->containers.count; index++)
        hf_entry_changes_deinit(&growth->containers.items[index].entries);
    hf_vector_deinit(&growth->containers);
    hf_arena_deinit(&growth->texts);
    hf_heap_diff_deinit(&growth->diff);
}
