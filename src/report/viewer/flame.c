#include "report/viewer/charts.h"

#include <math.h>

typedef struct {
    const hf_flame *flame;
    hf_call_paths *paths;
    hf_u32_vector ids; /* by node */
    hf_strings frame_keys;
    hf_buffer key;
    json_t *frames;
    json_t *nodes;
} writer;

static double amount_of(const hf_flame *flame, size_t side, uint64_t samples)
{
    return flame->side_count == 1 ? (double)samples : round((double)samples * flame->trees[side].scale.per_sample);
}

static hf_error *add_frame(writer *state, const hf_flame_node *node, uint32_t *frame_out)
{
    state->key.length = 0;
    hf_buffer_string(&state->key, node->name, strlen(node->name));
    hf_buffer_string(&state->key, node->place.file, strlen(node->place.file));
    hf_buffer_u32(&state->key, node->place.line);
    HF_TRY(hf_buffer_error(&state->key));

    hf_string_id id;
    HF_TRY(hf_strings_intern(&state->frame_keys, state->key.bytes, state->key.length, &id));
    *frame_out = id - 1;
    if (*frame_out < json_array_size(state->frames))
        return NULL;
    json_t *frame = json_pack("{s:o, s:o, s:I}", "name", hf_json_name(node->name), "file",
                              hf_json_name(node->place.file), "line", (json_int_t)node->place.line);
    return json_array_append_new(state->frames, frame) == 0 ? NULL : &hf_out_of_memory;
}

static json_t *with_amounts(json_t *object, const hf_flame *flame, const hf_flame_node *node)
{
    static const char *const side_keys[HF_FLAME_MAX_SIDES] = {"old", "new"};
    double self = 0;
    double total = 0;
    for (size_t side = 0; side < flame->side_count && side < HF_FLAME_MAX_SIDES; side++) {
        double amount = amount_of(flame, side, node->sides[side].samples);
        total += amount;
        self += amount_of(flame, side, node->sides[side].self_samples);
        if (flame->side_count > 1)
            object = hf_json_set(object, side_keys[side], hf_json_rounded(amount));
    }
    return hf_json_set(hf_json_set(object, "self", hf_json_rounded(self)), "total", hf_json_rounded(total));
}

static hf_error *add_nodes(writer *state)
{
    const hf_flame *flame = state->flame;
    HF_TRY(hf_vector_extend(&state->ids, flame->nodes.count));
    for (size_t i = 0; i < flame->nodes.count; i++) {
        const hf_flame_node *node = &flame->nodes.items[i];
        if (i > 0)
            HF_TRY(
                hf_call_paths_extend(state->paths, state->ids.items[node->parent], node->name, &state->ids.items[i]));
        uint32_t frame;
        HF_TRY(add_frame(state, node, &frame));

        json_t *object = json_pack("{s:I, s:I, s:I}", "id", (json_int_t)state->ids.items[i], "parent",
                                   i ? (json_int_t)node->parent : -1, "frame", (json_int_t)frame);
        if (json_array_append_new(state->nodes, with_amounts(object, flame, node)) != 0)
            return &hf_out_of_memory;
    }
    return NULL;
}

static json_t *whole_json(const writer *state)
{
    const hf_flame *flame = state->flame;
    double bytes_per_sample = flame->side_count == 1 ? flame->trees[0].scale.per_sample : 1;
    json_t *object = json_pack("{s:f, s:O, s:O, s:I}", "bytes_per_sample", bytes_per_sample, "frames", state->frames,
                               "nodes", state->nodes, "zoomed", (json_int_t)flame->zoomed);
    if (!flame->searched)
        return object;

    double matched = 0;
    for (size_t side = 0; side < flame->side_count; side++)
        matched += amount_of(flame, side, flame->matched[side]);
    return hf_json_set(object, "matched", hf_json_rounded(matched));
}

json_t *hf_flame_json(const hf_flame *flame, hf_call_paths *paths)
{
    writer state = {.flame = flame, .paths = paths, .frames = json_array(), .nodes = json_array()};
    hf_error *error = add_nodes(&state);
    json_t *object = error ? NULL : whole_json(&state);
    hf_error_destroy(error);
    json_decref(state.nodes);
    json_decref(state.frames);
    hf_buffer_deinit(&state.key);
    hf_strings_deinit(&state.frame_keys);
    hf_vector_deinit(&state.ids);
    return object;
}
