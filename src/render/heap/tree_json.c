/* A folded tree, a screen at a time. */
#include "render/heap/json_parts.h"
#include "render/heap/owners.h"
#include "render/heap/reports.h"

enum {
    MAX_FRAMES = 64
};

static json_t *add_owner(json_t *object, const hf_owner *owner)
{
    object = hf_heap_json_root(object, hf_owner_label(owner));
    object = hf_json_set(object, "selector", hf_json_name(owner->selector));
    object = hf_json_set(object, "exclusive_bytes", hf_heap_json_count(owner->exclusive.bytes));
    return hf_json_set(object, "reachable_bytes", hf_heap_json_count(owner->reachable.bytes));
}

static json_t *add_identity(json_t *object, const hf_heap *heap, const hf_folded_tree *tree, const hf_group *group)
{
    if (group->is_holder && tree == &heap->owned)
        return add_owner(object, &heap->owners.list.items[group->holder]);
    if (group->is_holder)
        return hf_heap_json_holder(object, &heap->holders, group->holder);
    if (group->depth == 0)
        return hf_heap_json_root(object, (hf_root_label){"<heap>", "heap", ""});
    static const char *const kinds[HF_SPACE_COUNT] = {"other", "blocks", "outside"};
    const char *kind = kinds[heap->graph.shapes.items[group->shape].space];
    return hf_heap_json_root(object, (hf_root_label){hf_heap_group_type(heap, group), kind, ""});
}

static json_t *node_json(const hf_heap *heap, const hf_folded_tree *tree, hf_group_id id)
{
    const hf_group *group = &tree->groups.items[id];
    json_t *object = json_pack("{s:I,s:I}", "id", (json_int_t)id, "parent", (json_int_t)group->parent);
    object = hf_heap_json_amount(add_identity(object, heap, tree, group), "", group->retained);
    hf_step members = hf_step_of(heap, tree, id);
    object = hf_heap_json_members(hf_heap_json_amount(object, "self_", group->self), &members);
    return hf_json_set(object, "child_count", json_integer(group->child_count));
}

json_t *hf_children_json(const hf_tree_view *view)
{
    const hf_heap *heap = view->heap;
    const hf_folded_tree *tree = view->group.tree;
    hf_group_id id = view->group.id;
    const hf_group *groups = tree->groups.items;
    hf_amount rest = groups[id].retained;
    hf_amount_subtract(&rest, groups[id].self);
    json_t *children = json_array();
    size_t passed = 0;
    for (hf_group_id child = id + 1; child < groups[id].end; child = groups[child].end) {
        if (passed >= view->offset && passed - view->offset >= view->limit)
            break;
        if (passed++ >= view->offset)
            children = hf_json_append(children, node_json(heap, tree, child));
        hf_amount_subtract(&rest, groups[child].retained);
    }
    return json_pack("{s:o,s:o,s:o}", "node", node_json(heap, tree, id), "children", children, "rest",
                     hf_heap_json_rest(groups[id].child_count - passed, rest));
}

static json_t *nodes_json(const hf_heap *heap, hf_heap_group top, const hf_u32_vector *ids)
{
    const hf_group *groups = top.tree->groups.items;
    json_t *nodes = json_array();
    for (size_t index = 0; index < ids->count; index++) {
        json_t *depth = json_integer(groups[ids->items[index]].depth - groups[top.id].depth);
        nodes = hf_json_append(nodes, hf_json_set(node_json(heap, top.tree, ids->items[index]), "depth", depth));
    }
    return nodes;
}

json_t *hf_icicle_json(const hf_tree_view *view)
{
    return json_pack("{s:o}", "nodes", nodes_json(view->heap, view->group, &view->icicle));
}

json_t *hf_heap_tree_json(const hf_heap_report *report)
{
    return nodes_json(report->table.heap, (hf_heap_group){report->tree}, &report->groups);
}

static json_t *site_json(const hf_heap *heap, uint32_t id)
{
    const hf_heap_site *site = &heap->sites.list.items[id];
    return hf_heap_json_site(json_pack("{s:o}", "name", hf_json_name(site->name)), heap->code, site);
}

static json_t *stack_json(const hf_heap *heap, uint32_t id)
{
    json_t *frames = json_array();
    size_t depth = 0;
    hf_frame_walk walk = hf_frame_walk_start(&heap->graph, heap->code, id);
    for (const hf_frame *frame; (frame = hf_frame_walk_next(&walk)); depth++) {
        if (depth >= MAX_FRAMES)
            continue;
        json_t *object =
            json_pack("{s:o,s:o,s:I}", "function", hf_json_name(hf_code_name(heap->code, frame->function)), "file",
                      hf_json_name(hf_code_name(heap->code, frame->file)), "line", (json_int_t)frame->line);
        frames = hf_json_append(frames, object);
    }
    return json_pack("{s:o,s:o}", "frames", frames, "depth", hf_heap_json_count(depth));
}

static json_t *samples_json(hf_sample_sum sum)
{
    return hf_heap_json_count(sum.samples + sum.outside_samples);
}

static json_t *origins_json(const hf_heap *heap, const hf_origin_list *origins, size_t limit,
                            json_t *(*describe)(const hf_heap *heap, uint32_t id))
{
    json_t *list = json_array();
    for (size_t index = 0; index < HF_MIN(limit, origins->count); index++) {
        const hf_origin *origin = &origins->items[index];
        json_t *object = hf_heap_json_amount(describe(heap, origin->id), "", origin->amount);
        list = hf_json_append(list, hf_json_set(object, "samples", samples_json(origin->samples)));
    }
    return list;
}

json_t *hf_origins_json(const hf_tree_view *view)
{
    const hf_heap *heap = view->heap;
    const hf_folded_tree *tree = view->group.tree;
    hf_lineage lineage = hf_lineage_of(tree, view->group.id);
    json_t *path = json_array();
    for (uint32_t index = 0; index < lineage.count; index++)
        path = hf_json_append(path, node_json(heap, tree, lineage.groups[index]));
    json_t *object = json_pack("{s:o,s:o,s:b,s:o,s:o,s:o}", "node", node_json(heap, tree, view->group.id), "path", path,
                               "exact", hf_heap_sites_are_exact(heap), "samples", samples_json(view->origins.samples),
                               "sites", origins_json(heap, &view->origins.sites, view->limit, site_json), "stacks",
                               origins_json(heap, &view->origins.stacks, view->limit, stack_json));
    if (tree != &heap->owned || view->group.id == 0)
        return object;
    return hf_json_set(object, "owner", hf_owner_json(heap, tree->groups.items[view->group.id].holder));
}
