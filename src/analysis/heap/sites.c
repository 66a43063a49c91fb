#include "analysis/heap/sites.h"

#include <stdlib.h>

#include "analysis/heap/names.h"
#include "analysis/stacks/sites.h"

hf_frame_walk hf_frame_walk_start(const hf_heap_graph *graph, const hf_code *code, uint32_t stack)
{
    const void *locations = hf_strings_text(&graph->stacks, stack);
    return (hf_frame_walk){code, locations, hf_strings_length(&graph->stacks, stack) / sizeof(hf_location_id), {0}};
}

const hf_frame *hf_frame_walk_next(hf_frame_walk *walk)
{
    while (walk->frames.count > 0 || walk->location_count > 0) {
        if (walk->frames.count == 0)
            walk->frames = hf_code_frames(walk->code, walk->locations[--walk->location_count]);
        else if (walk->frames.items[--walk->frames.count].function != 0)
            return &walk->frames.items[walk->frames.count];
    }
    return NULL;
}

typedef struct {
    hf_heap_sites *sites;
    const hf_code *code;
    hf_frame_filter *frames;
    unsigned depth;
    hf_buffer name; /* of the site being found */
} finder;

static void append_function(finder *state, hf_string_id function)
{
    if (state->name.length > 0)
        hf_buffer_append_text(&state->name, " < ");
    hf_buffer_append_text(&state->name, hf_source_spelling(hf_code_name(state->code, function)));
}

/* A stack with none of the program's own code still passes over the standard library. */
static hf_error *find_user_origin(const finder *state, hf_frame_walk walk, uint8_t *origin_out)
{
    *origin_out = HF_CODE_INSTALLED;
    for (const hf_frame *frame; *origin_out != HF_CODE_OWN && (frame = hf_frame_walk_next(&walk));) {
        hf_matches matches;
        HF_TRY(hf_frame_filter_test(state->frames, state->code, frame, &matches));
        if (!(matches & HF_MATCH_HIDE))
            *origin_out = HF_MAX(*origin_out, hf_frame_origin(state->code, frame));
    }
    return NULL;
}

/* Also starts the site's name. A function that calls itself is named once. */
static hf_error *find_frames(finder *state, hf_frame_walk walk, hf_heap_site *site, bool *kept_out)
{
    bool needs_all = state->frames && state->frames->drops_stacks;
    unsigned user_count = 0;
    hf_string_id previous = 0;
    hf_matches all_matches = 0;
    uint8_t user_origin;
    HF_TRY(find_user_origin(state, walk, &user_origin));
    state->name.length = 0;
    for (const hf_frame *frame; (needs_all || user_count < state->depth) && (frame = hf_frame_walk_next(&walk));) {
        hf_matches matches;
        HF_TRY(hf_frame_filter_test(state->frames, state->code, frame, &matches));
        all_matches |= matches;
        if (user_count == state->depth || (matches & HF_MATCH_HIDE) || frame->function == previous)
            continue;
        bool is_library = hf_frame_origin(state->code, frame) < user_origin;
        if (previous == 0)
            site->innermost = *frame;
        else if (is_library)
            continue;
        else if (user_count == 0)
            site->caller = *frame;
        append_function(state, frame->function);
        user_count += !is_library;
        previous = frame->function;
    }
    *kept_out = !state->frames || hf_frame_filter_keeps(state->frames, all_matches);
    return NULL;
}

static hf_error *add_site(finder *state, hf_heap_site site, hf_heap_site_id *id_out)
{
    hf_heap_sites *sites = state->sites;
    hf_buffer *name = &state->name;
    if (name->length == 0)
        hf_buffer_append_text(name, HF_NAME_NONE);
    size_t stable_length = name->length;
    if (hf_heap_site_position(&site).file != 0)
        hf_buffer_append_text(name, "  ");
    hf_append_position(name, state->code, hf_heap_site_position(&site));
    HF_TRY(hf_buffer_error(name));

    HF_TRY(hf_strings_intern(&sites->names, name->bytes, name->length, id_out));
    if (*id_out < sites->list.count)
        return NULL;
    site.name = hf_strings_text(&sites->names, *id_out);
    site.stable_name = hf_arena_duplicate(&sites->texts, site.name, stable_length);
    return site.stable_name ? hf_vector_push(&sites->list, site) : &hf_out_of_memory;
}

static hf_error *add_sites(finder *state, const hf_heap_graph *graph)
{
    hf_heap_sites *sites = state->sites;
    HF_TRY(hf_vector_push(&sites->list, (hf_heap_site){HF_NAME_NOT_SAMPLED, HF_NAME_NOT_SAMPLED}));
    for (uint32_t stack = 0; stack < hf_strings_count(&graph->stacks); stack++) {
        hf_heap_site site = {0};
        bool kept;
        HF_TRY(find_frames(state, hf_frame_walk_start(graph, state->code, stack), &site, &kept));
        sites->of_stack[stack] = HF_SITE_FILTERED_OUT;
        if (kept)
            HF_TRY(add_site(state, site, &sites->of_stack[stack]));
    }
    return NULL;
}

hf_error *hf_heap_sites_compute(const hf_heap_graph *graph, const hf_code *code, hf_frame_filter *frames,
                                unsigned depth, hf_heap_sites *sites)
{
    sites->of_unsampled = !frames || hf_frame_filter_keeps(frames, 0) ? 0 : HF_SITE_FILTERED_OUT;
    sites->of_stack = hf_array_new(hf_heap_site_id, hf_strings_count(&graph->stacks));
    if (!sites->of_stack)
        return &hf_out_of_memory;
    finder state = {.sites = sites, .code = code, .frames = frames, .depth = depth};
    hf_error *error = add_sites(&state, graph);
    hf_buffer_deinit(&state.name);
    return error;
}

void hf_heap_sites_deinit(hf_heap_sites *sites)
{
    hf_vector_deinit(&sites->list);
    hf_free(sites->of_stack);
    hf_strings_deinit(&sites->names);
    hf_arena_deinit(&sites->texts);
    *sites = (hf_heap_sites){0};
}

static int compare_nodes(const void *left, const void *right)
{
    return HF_COMPARE(((const hf_node_sample *)left)->node, ((const hf_node_sample *)right)->node);
}

const hf_node_sample *hf_sample_of_node(const hf_heap_graph *graph, hf_node_id node)
{
    hf_node_sample wanted = {node};
    if (graph->samples.count == 0)
        return NULL;
    return bsearch(&wanted, graph->samples.items, graph->samples.count, sizeof wanted, compare_nodes);
}

hf_heap_site_id hf_heap_site_of_node(const hf_heap_sites *sites, const hf_heap_graph *graph, hf_node_id node)
{
    const hf_node_sample *sample = hf_sample_of_node(graph, node);
    return sample ? sites->of_stack[sample->stack] : 0;
}
