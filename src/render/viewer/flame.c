#include "render/viewer/charts.h"

#include <math.h>

#include "render/viewer/frames.h"

static double amount_of(const hf_call_tree *tree, size_t side, uint64_t samples)
{
    return round((double)samples * hf_call_tree_unit(tree, side));
}

static json_t *with_amounts(json_t *object, const hf_call_tree *tree, const hf_tree_node *node)
{
    static const char *const side_keys[HF_MAX_SIDES] = {"old", "new"};
    double self = 0;
    double total = 0;
    for (size_t side = 0; side < tree->side_count && side < HF_MAX_SIDES; side++) {
        double amount = amount_of(tree, side, node->sides[side].samples);
        total += amount;
        self += amount_of(tree, side, node->sides[side].self_samples);
        if (tree->side_count > 1)
            object = hf_json_set(object, side_keys[side], hf_json_rounded(amount));
    }
    return hf_json_set(hf_json_set(object, "self", hf_json_rounded(self)), "total", hf_json_rounded(total));
}

static hf_error *number_nodes(const hf_call_tree *tree, hf_call_paths *paths, hf_u64_vector *ids)
{
    HF_TRY(hf_call_paths_number(tree, ids));
    for (size_t i = 1; i < tree->nodes.count; i++)
        HF_TRY(hf_call_paths_add(paths, tree, ids->items, i));
    return NULL;
}

static json_t *nodes_json(const hf_call_tree *tree, hf_call_paths *paths, hf_frame_list *frames)
{
    hf_u64_vector ids = {0};
    hf_error *error = number_nodes(tree, paths, &ids);
    json_t *nodes = error ? NULL : json_array();
    for (size_t i = 0; nodes && i < tree->nodes.count; i++) {
        const hf_tree_node *node = &tree->nodes.items[i];
        json_t *object =
            json_pack("{s:I, s:I, s:o}", "id", (json_int_t)ids.items[i], "parent", i ? (json_int_t)node->parent : -1,
                      "frame", hf_frame_list_index(frames, node->name, node->place));
        nodes = hf_json_append(nodes, with_amounts(object, tree, node));
    }
    hf_error_destroy(error);
    hf_vector_deinit(&ids);
    return nodes;
}

json_t *hf_flame_json(const hf_call_tree *tree, hf_call_paths *paths)
{
    hf_scale scale = tree->sides[0].scale;
    double per_unit = tree->side_count == 1 ? scale.per_sample : hf_call_tree_compares_amounts(tree);
    hf_frame_list frames = hf_frame_list_start();
    json_t *nodes = nodes_json(tree, paths, &frames);
    json_t *object =
        json_pack("{s:f, s:o, s:o, s:I}", scale.unit == HF_UNIT_NANOSECONDS ? "ns_per_sample" : "bytes_per_sample",
                  per_unit, "frames", hf_frame_list_finish(&frames), "nodes", nodes, "zoomed", (json_int_t)tree->root);
    if (scale.parts > 0 && tree->side_count == 1)
        object = hf_json_set(object, "parts_per_sample", json_real(scale.parts));
    if (!tree->is_searched)
        return object;

    double matched = 0;
    for (size_t side = 0; side < tree->side_count; side++)
        matched += amount_of(tree, side, tree->sides[side].matched_samples);
    return hf_json_set(object, "matched", hf_json_rounded(matched));
}
