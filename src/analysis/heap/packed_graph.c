#include "analysis/heap/packed.h"

#include "formats/recording/names_table_reader.h"

typedef struct {
    hf_packer *packer;
    const hf_used_code *used;
    hf_map locations; /* from the writer's numbers to the reader's */
    hf_u32_vector numbers;
    hf_vector(hf_frame) frames;
} graph_packer;

static int compare_numbers(const void *left, const void *right)
{
    return HF_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Leaves the writer's keys in `numbers`, in order. */
static void pack_keys(graph_packer *state, const hf_map *keys)
{
    size_t position = 0;
    state->numbers.count = 0;
    for (const hf_map_entry *entry; !state->packer->is_reading && (entry = hf_map_next(keys, &position));)
        hf_pack_check(state->packer, hf_vector_push(&state->numbers, (uint32_t)entry->key));
    hf_vector_sort(&state->numbers, compare_numbers);
    hf_pack_vector(state->packer, &state->numbers);
}

static void pack_frames(graph_packer *state, hf_location_id location)
{
    hf_packer *packer = state->packer;
    hf_frames written = hf_code_frames(packer->code, packer->is_reading ? 0 : location);
    state->frames.count = 0;
    for (size_t index = 0; index < written.count; index++)
        hf_pack_check(packer, hf_vector_push(&state->frames, written.items[index]));
    hf_pack_vector(packer, &state->frames);
    for (size_t index = 0; index < state->frames.count; index++) {
        hf_pack_name(packer, &state->frames.items[index].function);
        hf_pack_name(packer, &state->frames.items[index].file);
    }
    hf_location_id read = location;
    if (packer->is_reading && !packer->failed)
        hf_pack_check(packer, hf_code_intern_location(packer->code, state->frames.items, state->frames.count, &read));
    hf_pack_check(packer, hf_map_put(&state->locations, location, read));
}

static void pack_code(graph_packer *state)
{
    pack_keys(state, &state->used->names);
    for (size_t index = 0; index < state->numbers.count; index++)
        hf_pack_name(state->packer, &state->numbers.items[index]);
    pack_keys(state, &state->used->locations);
    for (size_t index = 0; index < state->numbers.count; index++)
        pack_frames(state, state->numbers.items[index]);
}

/* For a location whose number has been packed. */
static void translate(graph_packer *state, hf_location_id *location)
{
    const uint64_t *read = hf_map_find(&state->locations, *location);
    state->packer->failed |= *location != 0 && !read;
    if (read)
        *location = (hf_location_id)*read;
}

static void pack_shapes(graph_packer *state, hf_heap_graph *graph)
{
    hf_pack_vector(state->packer, &graph->shapes);
    for (size_t index = 0; index < graph->shapes.count; index++) {
        hf_shape *shape = &graph->shapes.items[index];
        hf_pack_name(state->packer, &shape->type);
        hf_pack_name(state->packer, &shape->cell);
        hf_pack_name(state->packer, &shape->plain_type);
        hf_pack_name(state->packer, &shape->made_in);
        translate(state, &shape->location);
    }
    hf_pack_vector(state->packer, &graph->labels);
    for (size_t index = 0; index < graph->labels.count; index++)
        hf_pack_name(state->packer, &graph->labels.items[index]);
}

static void pack_roots(graph_packer *state, hf_heap_graph *graph)
{
    hf_pack_vector(state->packer, &graph->roots);
    for (size_t index = 0; index < graph->roots.count; index++) {
        hf_root *root = &graph->roots.items[index];
        hf_pack_name(state->packer, &root->name);
        hf_pack_name(state->packer, &root->thread);
        hf_pack_name(state->packer, &root->slot_name);
        translate(state, &root->location);
    }
}

static void read_stack(graph_packer *state, hf_slice stored, hf_strings *stacks)
{
    state->numbers.count = 0;
    hf_pack_check(state->packer, hf_vector_extend(&state->numbers, stored.length / sizeof(hf_location_id)));
    for (size_t index = 0; index < state->numbers.count; index++) {
        memcpy(&state->numbers.items[index], stored.text + index * sizeof(hf_location_id), sizeof(hf_location_id));
        translate(state, &state->numbers.items[index]);
    }
    hf_string_id stack;
    hf_pack_check(state->packer, hf_strings_intern(stacks, state->numbers.items,
                                                   state->numbers.count * sizeof(hf_location_id), &stack));
}

static void pack_stacks(graph_packer *state, hf_strings *stacks)
{
    hf_packer *packer = state->packer;
    size_t count = hf_strings_count(stacks);
    hf_pack_value(packer, &count);
    for (hf_string_id stack = 1; !packer->failed && stack < count; stack++) {
        hf_string_id known = packer->is_reading ? 0 : stack;
        hf_slice stored =
            hf_pack_slice(packer, (hf_slice){hf_strings_text(stacks, known), hf_strings_length(stacks, known)});
        if (packer->is_reading)
            read_stack(state, stored, stacks);
    }
    packer->failed |= hf_strings_count(stacks) != count;
}

/* The table points into its bytes, so it is read from them again. */
static void pack_names_table(hf_packer *packer, hf_heap_graph *graph)
{
    hf_buffer *bytes = &graph->names.bytes;
    hf_pack_buffer(packer, bytes);
    if (!packer->is_reading || packer->failed || bytes->length == 0)
        return;
    hf_cursor cursor = hf_cursor_over(bytes->bytes, bytes->length, 0);
    hf_pack_check(packer, hf_names_table_read(&cursor, &graph->names));
    packer->failed |= cursor.problem != NULL;
}

static void pack_arrays(hf_packer *packer, hf_heap_graph *graph, bool wants_fields)
{
    uint32_t edge_count = packer->is_reading ? 0 : graph->first_edge[graph->node_count];
    hf_pack_value(packer, &edge_count);
    hf_pack_value(packer, &graph->node_count);
    hf_pack_array(packer, &graph->shape, graph->node_count);
    hf_pack_array(packer, &graph->first_edge, (size_t)graph->node_count + 1);
    hf_pack_array(packer, &graph->edges, edge_count);
    hf_pack_run(packer, (void *)&graph->edge_field, edge_count * sizeof *graph->edge_field, wants_fields);
    hf_pack_value(packer, &graph->static_fields.count);
    hf_pack_run(packer, (void *)&graph->static_fields.items, graph->static_fields.count * sizeof(hf_static_fields),
                wants_fields);
    hf_pack_fixed_vector(packer, &graph->samples);
    hf_pack_vector(packer, &graph->weak_edges);
    hf_pack_vector(packer, &graph->waste);
    hf_pack_vector(packer, &graph->weak_slots);
}

void hf_pack_graph(hf_packer *packer, hf_heap_graph *graph, const hf_used_code *used, bool wants_fields)
{
    graph_packer state = {packer, used};
    pack_arrays(packer, graph, wants_fields);
    pack_code(&state);
    pack_shapes(&state, graph);
    pack_roots(&state, graph);
    pack_stacks(&state, &graph->stacks);
    pack_names_table(packer, graph);
    hf_pack_value(packer, &graph->sample_rate);
    hf_pack_value(packer, &graph->frames_are_bindings);
    hf_pack_value(packer, &graph->has_types);
    hf_pack_value(packer, &graph->typed_bytes);
    hf_pack_value(packer, &graph->inferred_bytes);
    hf_pack_value(packer, &graph->word_size);
    hf_pack_value(packer, &graph->memory);
    hf_pack_value(packer, &graph->outside);
    hf_map_deinit(&state.locations);
    hf_vector_deinit(&state.numbers);
    hf_vector_deinit(&state.frames);
}
