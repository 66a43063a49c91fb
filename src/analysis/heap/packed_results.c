#include "analysis/heap/packed.h"

void hf_pack_holders(hf_packer *packer, hf_holders *holders, const hf_heap_graph *graph)
{
    hf_pack_array(packer, &holders->of_node, graph->node_count);
    hf_pack_array(packer, &holders->next_root, graph->roots.count + 1);
    hf_pack_value(packer, &holders->first_shared);
    hf_pack_vector(packer, &holders->list);
    for (size_t id = 0; id < holders->list.count; id++) {
        hf_holder *holder = &holders->list.items[id];
        if (id >= holders->first_shared) {
            holder->name = holder->detail = "";
            continue;
        }
        hf_pack_text(packer, &holder->name, &holders->texts);
        hf_pack_text(packer, &holder->slot_name, &holders->texts);
        hf_pack_text(packer, &holder->detail, &holders->texts);
    }
}

/* Kinds are compared by their addresses. */
static void pack_kind(hf_packer *packer, const char **kind, hf_arena *texts)
{
    hf_pack_text(packer, kind, texts);
    for (hf_root_kind known = 0; *kind && known < HF_ROOT_KIND_COUNT; known++) {
        if (strcmp(*kind, hf_root_kind_name(known)) == 0)
            *kind = hf_root_kind_name(known);
    }
}

void hf_pack_owners(hf_packer *packer, hf_owners *owners, const hf_heap_graph *graph)
{
    hf_pack_array(packer, &owners->of_node, graph->node_count);
    hf_pack_holders(packer, &owners->holders, graph);
    hf_pack_vector(packer, &owners->list);
    for (size_t id = 0; id < owners->list.count; id++) {
        hf_owner *owner = &owners->list.items[id];
        hf_pack_text(packer, &owner->name, &owners->texts);
        hf_pack_text(packer, &owner->short_name, &owners->texts);
        hf_pack_text(packer, &owner->selector, &owners->texts);
        hf_pack_text(packer, &owner->location, &owners->texts);
        pack_kind(packer, &owner->kind, &owners->texts);
    }
    hf_pack_vector(packer, &owners->roots);
    for (size_t index = 0; index < owners->roots.count; index++)
        hf_pack_text(packer, &owners->roots.items[index].name, &owners->texts);
    hf_pack_fixed_vector(packer, &owners->starts);
    hf_pack_fixed_vector(packer, &owners->shares);

    /* No set is made once the owners are known. */
    hf_pack_value(packer, &owners->sets.height);
    hf_pack_fixed_vector(packer, &owners->sets.tries);
    if (packer->is_reading)
        owners->weights = hf_arena_allocate(&owners->texts, 1, sizeof *owners->weights);
    packer->failed |= !owners->weights;
}

void hf_pack_folded_tree(hf_packer *packer, hf_folded_tree *tree, const hf_heap_graph *graph)
{
    hf_pack_array(packer, &tree->found_as, graph->node_count);
    hf_pack_fixed_vector(packer, &tree->renumbered);
    hf_pack_fixed_vector(packer, &tree->samples);
    hf_pack_vector(packer, &tree->groups);
    for (size_t id = 0; id < tree->groups.count; id++) {
        hf_group *group = &tree->groups.items[id];
        for (size_t index = 0; index < HF_MAX_FIELD_NAMES; index++) {
            if (group->labels.names[index] != 0)
                hf_pack_name(packer, &group->labels.names[index]);
            if (group->link_labels.names[index] != 0)
                hf_pack_name(packer, &group->link_labels.names[index]);
        }
    }
}
