/* The folded dominator tree, a screen at a time. */
#include "analysis/heap/icicle.h"
#include "analysis/heap/origins.h"
#include "analysis/heap/paths.h"
#include "render/heap/answers.h"
#include "render/heap/json_parts.h"

enum {
    DEFAULT_CHILDREN = 50,
    DEFAULT_ICICLE_NODES = 1000,
    DEFAULT_ORIGINS = 10,
    MAX_FRAMES = 64,
};

static json_t *add_identity(json_t *object, const hf_heap *heap, const hf_group *group)
{
    if (group->depth == 1)
        return hf_heap_json_holder(object, &heap->holders, group->holder);
    const char *name = "<heap>";
    const char *kind = "heap";
    if (group->depth > 1) {
        static const char *const kinds[HF_SPACE_COUNT] = {"other", "blocks", "outside"};
        name = hf_heap_group_type(heap, group);
        kind = kinds[heap->graph.shapes.items[group->shape].space];
    }
    object = hf_json_set(object, "name", hf_json_name(name));
    object = hf_json_set(object, "kind", json_string(kind));
    return hf_json_set(object, "detail", json_string(""));
}

static json_t *node_json(const hf_heap *heap, hf_group_id id)
{
    const hf_group *group = &heap->dominators.groups.items[id];
    json_t *object = json_pack("{s:I,s:I}", "id", (json_int_t)id, "parent", (json_int_t)group->parent);
    object = hf_heap_json_amount(add_identity(object, heap, group), "", group->retained);
    object = hf_heap_json_members(hf_heap_json_amount(object, "self_", group->self), heap->code, group);
    return hf_json_set(object, "child_count", json_integer(group->child_count));
}

hf_error *hf_heap_answer_children(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    hf_group_id id;
    size_t offset = 0;
    size_t limit = DEFAULT_CHILDREN;
    HF_TRY(hf_heap_choose_group(heap, settings, "node", &id));
    HF_TRY(hf_settings_count(settings, "offset", &offset));
    HF_TRY(hf_settings_count(settings, "limit", &limit));

    const hf_group *groups = heap->dominators.groups.items;
    hf_amount rest = groups[id].retained;
    hf_amount_subtract(&rest, groups[id].self);
    json_t *children = json_array();
    size_t passed = 0;
    for (hf_group_id child = id + 1; child < groups[id].end; child = groups[child].end) {
        if (passed >= offset && passed - offset >= limit)
            break;
        if (passed++ >= offset)
            children = hf_json_append(children, node_json(heap, child));
        hf_amount_subtract(&rest, groups[child].retained);
    }
    return hf_heap_json_give(json_pack("{s:o,s:o,s:o}", "node", node_json(heap, id), "children", children, "rest",
                                       hf_heap_json_rest(groups[id].child_count - passed, rest)),
                             object_out);
}

static json_t *icicle_json(const hf_heap *heap, const hf_u32_vector *chosen)
{
    const hf_group *groups = heap->dominators.groups.items;
    json_t *nodes = json_array();
    for (size_t index = 0; index < chosen->count; index++) {
        hf_group_id id = chosen->items[index];
        json_t *depth = json_integer(groups[id].depth - groups[chosen->items[0]].depth);
        nodes = hf_json_append(nodes, hf_json_set(node_json(heap, id), "depth", depth));
    }
    return json_pack("{s:o}", "nodes", nodes);
}

hf_error *hf_heap_answer_icicle(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    hf_group_id id;
    size_t limit = DEFAULT_ICICLE_NODES;
    HF_TRY(hf_heap_choose_group(heap, settings, "node", &id));
    HF_TRY(hf_settings_count(settings, "limit", &limit));

    hf_u32_vector chosen = {0};
    hf_error *error = hf_icicle_choose(&heap->dominators, id, limit, &chosen);
    if (!error)
        error = hf_heap_json_give(icicle_json(heap, &chosen), object_out);
    hf_vector_deinit(&chosen);
    return error;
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

static json_t *selection_json(const hf_heap *heap, hf_group_id id, const hf_origins *origins, size_t limit)
{
    hf_steps steps = hf_steps_to(&heap->dominators, id);
    json_t *path = json_array();
    for (uint32_t index = 0; index < steps.count; index++)
        path = hf_json_append(path, node_json(heap, steps.groups[index]));
    return json_pack("{s:o,s:o,s:b,s:o,s:o,s:o}", "node", node_json(heap, id), "path", path, "exact",
                     hf_heap_sites_are_exact(heap), "samples", samples_json(origins->samples), "sites",
                     origins_json(heap, &origins->sites, limit, site_json), "stacks",
                     origins_json(heap, &origins->stacks, limit, stack_json));
}

hf_error *hf_heap_answer_selection(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    hf_group_id id;
    size_t limit = DEFAULT_ORIGINS;
    HF_TRY(hf_heap_choose_group(heap, settings, "node", &id));
    HF_TRY(hf_settings_count(settings, "limit", &limit));

    hf_origins origins = {0};
    hf_error *error = hf_origins_compute(heap, id, &origins);
    if (!error)
        error = hf_heap_json_give(selection_json(heap, id, &origins, limit), object_out);
    hf_origins_deinit(&origins);
    return error;
}
