/* The data of ephemerons hangs from one root, which says nothing of why it is there. It is divided by the owner of the
 * ephemeron, which is its table, and the owner of the first key.
 *
 * An ephemeron's weak edges lead to its data and then to its keys. Those of a weak array look the same, so data that
 * two blocks would put in different parts stays with the root. */
#include "analysis/heap/owner_builder.h"

#define EPHEMERON_ROOT "data of ephemerons"

enum {
    UNCLAIMED = 0,
    DISPUTED = HF_MAX_EPHEMERON_PARTS + 1,
};

typedef struct {
    hf_owner_builder *builder;
    hf_owner_id whole;
    hf_map part_of_data; /* counted from 1 */
    hf_map part_of_pair; /* by table and keys */
    hf_vector(hf_owner) found;
    hf_u64_vector starts; /* part and data */
    hf_contest parts;
} divider;

static hf_error *note_ephemeron(divider *state, hf_node_id ephemeron, hf_node_id key, uint64_t *data_part)
{
    hf_owners *owners = state->builder->owners;
    hf_owner part = {HF_OWNER_EPHEMERON_DATA, .table = owners->of_node[ephemeron], .keys = owners->of_node[key]};
    uint64_t *number = hf_map_slot(&state->part_of_pair, hf_pair(part.table, part.keys));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0 && part.table != state->whole && state->found.count < HF_MAX_EPHEMERON_PARTS) {
        part.dies_with_keys = part.keys != 0 && part.keys != state->whole;
        HF_TRY(hf_vector_push(&state->found, part));
        *number = state->found.count;
    }
    *data_part = *number != 0 && (*data_part == UNCLAIMED || *data_part == *number) ? *number : DISPUTED;
    if (*number != 0 && state->builder->contest.set_of_node[key] != hf_id_set_of(&owners->sets, part.keys))
        state->found.items[*number - 1].dies_with_keys = false;
    return NULL;
}

static hf_error *find_parts(divider *state)
{
    const hf_heap_graph *graph = state->builder->graph;
    const hf_contest *contest = &state->builder->contest;
    const hf_claimant *root = contest->claimants.items;
    while (root->id != state->whole)
        root++;
    for (size_t index = 0; index < root->start_count; index++)
        HF_TRY(hf_map_put(&state->part_of_data, contest->starts.items[root->first_start + index], UNCLAIMED));

    const hf_edge *edges = graph->weak_edges.items;
    for (size_t index = 0; index < graph->weak_edges.count; index++) {
        uint64_t *data_part = hf_map_find(&state->part_of_data, edges[index].to);
        if (!data_part || (index > 0 && edges[index - 1].from == edges[index].from))
            continue;
        bool has_key = index + 1 < graph->weak_edges.count && edges[index + 1].from == edges[index].from;
        HF_TRY(note_ephemeron(state, edges[index].from, has_key ? edges[index + 1].to : 0, data_part));
    }

    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->part_of_data, &position));) {
        uint32_t number = entry->value == UNCLAIMED ? DISPUTED : (uint32_t)entry->value;
        HF_TRY(hf_vector_push(&state->starts, hf_pair(number, (hf_node_id)entry->key)));
    }
    return NULL;
}

static hf_error *add_part(divider *state, uint32_t number)
{
    hf_owner_builder *builder = state->builder;
    const hf_owner *list = builder->owners->list.items;
    hf_owner part = number == DISPUTED ? (hf_owner){HF_OWNER_REST} : state->found.items[number - 1];
    part.kind = list[state->whole].kind;
    part.first_root = list[state->whole].first_root;
    part.whole = state->whole;
    if (number == DISPUTED)
        hf_buffer_append_text(&builder->text, "other " EPHEMERON_ROOT);
    else
        hf_buffer_printf(&builder->text, "data in %s", list[part.table].short_name);
    if (part.keys != 0)
        hf_buffer_printf(&builder->text, ", alive through %s", list[part.keys].short_name);

    hf_claimant claimant = {.tier = number == DISPUTED ? HF_TIER_DEMOTED : HF_TIER_FIRST};
    HF_TRY(hf_owners_add(builder, part, &claimant.id));
    return hf_contest_add(&state->parts, claimant);
}

static int compare_starts(const void *left, const void *right)
{
    return HF_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static hf_error *divide(divider *state)
{
    HF_TRY(find_parts(state));
    if (state->found.count == 0)
        return NULL;
    hf_vector_sort(&state->starts, compare_starts);
    for (size_t index = 0; index < state->starts.count; index++) {
        uint64_t start = state->starts.items[index];
        if (index == 0 || state->starts.items[index - 1] >> 32 != start >> 32)
            HF_TRY(add_part(state, (uint32_t)(start >> 32)));
        HF_TRY(hf_contest_add_start(&state->parts, (hf_node_id)start));
    }
    return hf_owners_divide(state->builder, state->whole, &state->parts);
}

hf_error *hf_owners_split_ephemerons(hf_owner_builder *builder)
{
    divider state = {builder};
    for (hf_owner_id id = 1; id < builder->owners->list.count; id++) {
        const hf_owner *owner = &builder->owners->list.items[id];
        if (owner->member_count == 0 && strcmp(owner->short_name, EPHEMERON_ROOT) == 0)
            state.whole = id;
    }
    hf_error *error = state.whole != 0 ? divide(&state) : NULL;
    hf_map_deinit(&state.part_of_data);
    hf_map_deinit(&state.part_of_pair);
    hf_vector_deinit(&state.found);
    hf_vector_deinit(&state.starts);
    hf_contest_deinit(&state.parts);
    return error;
}
