#include "analysis/heap/structure.h"

#include "analysis/heap/containers.h"

enum {
    MANY = 8,
    LONGEST_BUCKET = 32,
};

/* The outline of the first group with many members, whose parent therefore has few. */
static hf_outline outline_of(const hf_heap *heap, const hf_group *group)
{
    const hf_group *parent = &heap->dominators.groups.items[group->parent];
    if (group->entries >= MANY) {
        bool parent_has_room = parent->self.bytes >= (uint64_t)group->entries * (heap->graph.word_size / 8);
        if (!parent_has_room || parent->depth == 1)
            return HF_LOOKS_UNKNOWN;
        bool has_buckets = hf_group_is_linked(group) && group->longest <= LONGEST_BUCKET &&
                           group->count < (uint64_t)group->entries * MANY;
        return has_buckets ? HF_LOOKS_LIKE_HASH_TABLE : HF_LOOKS_LIKE_ARRAY;
    }
    /* A list's elements may have the size of its cells, and so be in its group. */
    return (uint64_t)group->longest * 4 * group->entries >= group->count ? HF_LOOKS_LIKE_LIST : HF_LOOKS_LIKE_TREE;
}

static bool is_closure(const hf_heap *heap, const hf_group *group)
{
    return strncmp(hf_heap_group_type(heap, group), "closure", strlen("closure")) == 0;
}

/* A spine with few cells is no more than a record would be. */
static void note_container(const hf_heap *heap, hf_group_id id, hf_structure *structure)
{
    const hf_group *groups = heap->dominators.groups.items;
    const hf_shape *shape = &heap->graph.shapes.items[groups[id].shape];
    bool is_spine = shape->form == HF_FORM_LIST || shape->form == HF_FORM_MAP || shape->form == HF_FORM_SET;
    if (is_spine ? groups[id].count < MANY : !hf_form_has_entries(shape->form) && shape->form != HF_FORM_BUFFER)
        return;
    structure->container = shape;
    for (hf_group_id below = id + 1; shape->form == HF_FORM_HASHTBL && below < groups[id].end;) {
        hf_form form = heap->graph.shapes.items[groups[below].shape].form;
        structure->shadowed += form == HF_FORM_SHADOWED_BINDING ? groups[below].count : 0;
        below = form == HF_FORM_HASHTBL ? groups[below].end : below + 1;
    }
}

static void follow_heaviest(const hf_heap *heap, hf_group_id top, hf_structure *structure)
{
    const hf_group *groups = heap->dominators.groups.items;
    uint64_t half = hf_amount_weight(groups[top].retained) / 2;
    bool found_many = false;
    for (hf_group_id id = top + 1; groups[id - 1].child_count > 0; id++) {
        const hf_group *group = &groups[id];
        if (hf_amount_weight(group->retained) <= half)
            return;
        if (!found_many && !structure->container && group->entries == 1)
            note_container(heap, id, structure);
        if (!found_many && group->count >= MANY) {
            found_many = true;
            structure->outline = outline_of(heap, group);
        }
        if (!structure->closures.type && group->child_count > 0 && is_closure(heap, group))
            structure->closures = (hf_typed_part){hf_heap_group_type(heap, group), group->count, group->self.bytes};
    }
}

static hf_error *find_bulk(const hf_heap *heap, hf_group_id top, hf_map *bytes_by_type, hf_typed_part *bulk)
{
    const hf_group *groups = heap->dominators.groups.items;
    for (hf_group_id id = top + 1; id < groups[top].end; id++) {
        uint64_t *bytes = hf_map_slot(bytes_by_type, heap->graph.shapes.items[groups[id].shape].type);
        if (!bytes)
            return &hf_out_of_memory;
        *bytes += hf_amount_weight(groups[id].self);
        if (*bytes > bulk->bytes)
            *bulk = (hf_typed_part){hf_heap_group_type(heap, &groups[id]), 0, *bytes};
    }
    for (hf_group_id id = top + 1; id < groups[top].end; id++) {
        if (hf_heap_group_type(heap, &groups[id]) == bulk->type && !hf_amount_is_empty(groups[id].self))
            bulk->count += groups[id].count;
    }
    return NULL;
}

hf_error *hf_structure_of(const hf_heap *heap, hf_group_id top, hf_structure *structure_out)
{
    *structure_out = (hf_structure){0};
    follow_heaviest(heap, top, structure_out);
    hf_map bytes_by_type = {0};
    hf_error *error = find_bulk(heap, top, &bytes_by_type, &structure_out->bulk);
    hf_map_deinit(&bytes_by_type);
    return error;
}

hf_error *hf_widest_holder(const hf_heap *heap, hf_holder_id *holder_out, uint64_t *bytes_out)
{
    uint64_t *reached = hf_array_new(uint64_t, heap->holders.first_shared);
    if (!reached)
        return &hf_out_of_memory;
    const hf_group *groups = heap->dominators.groups.items;
    for (hf_group_id id = 1; id < groups[0].end; id = groups[id].end) {
        const hf_holder *holder = &heap->holders.list.items[groups[id].holder];
        for (uint32_t index = 0; index < holder->sharer_count; index++)
            reached[holder->sharers[index]] += groups[id].retained.bytes;
    }
    hf_holder_id widest = 0;
    for (hf_holder_id holder = 1; holder < heap->holders.first_shared; holder++) {
        if (reached[holder] > reached[widest])
            widest = holder;
    }
    *holder_out = widest;
    *bytes_out = reached[widest];
    hf_free(reached);
    return NULL;
}
