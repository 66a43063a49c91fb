#include "analysis/heap/sites.h"

#include "analysis/heap/names.h"
#include "analysis/sites.h"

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

static hf_error *find_frames(hf_frame_walk walk, hf_frame_filter *frames, hf_heap_site *site, bool *kept_out)
{
    bool needs_all = frames && frames->drops_stacks;
    bool found_user = false;
    hf_matches all_matches = 0;
    for (const hf_frame *frame; (needs_all || !found_user) && (frame = hf_frame_walk_next(&walk));) {
        hf_matches matches;
        HF_TRY(hf_frame_filter_test(frames, walk.code, frame, &matches));
        all_matches |= matches;
        if (found_user || (matches & HF_MATCH_HIDE))
            continue;
        found_user = !hf_is_library_function(hf_code_name(walk.code, frame->function));
        if (site->innermost.function == 0)
            site->innermost = *frame;
        else if (found_user)
            site->caller = *frame;
    }
    *kept_out = !frames || hf_frame_filter_keeps(frames, all_matches);
    return NULL;
}

static hf_error *add_site(hf_heap_sites *sites, const hf_code *code, hf_heap_site site, hf_buffer *text,
                          hf_heap_site_id *id_out)
{
    text->length = 0;
    hf_string_id function = site.innermost.function;
    hf_buffer_append_text(text, function != 0 ? hf_source_spelling(hf_code_name(code, function)) : HF_NAME_NONE);
    if (site.caller.function != 0) {
        hf_buffer_append_text(text, " < ");
        hf_buffer_append_text(text, hf_source_spelling(hf_code_name(code, site.caller.function)));
    }
    size_t stable_length = text->length;
    if (hf_heap_site_position(&site).file != 0)
        hf_buffer_append_text(text, "  ");
    hf_append_position(text, code, hf_heap_site_position(&site));
    HF_TRY(hf_buffer_error(text));

    HF_TRY(hf_strings_intern(&sites->names, text->bytes, text->length, id_out));
    if (*id_out < sites->list.count)
        return NULL;
    site.name = hf_strings_text(&sites->names, *id_out);
    site.stable_name = hf_arena_duplicate(&sites->texts, site.name, stable_length);
    return site.stable_name ? hf_vector_push(&sites->list, site) : &hf_out_of_memory;
}

static hf_error *add_sites(const hf_heap_graph *graph, const hf_code *code, hf_frame_filter *frames,
                           hf_heap_sites *sites, hf_buffer *text)
{
    HF_TRY(hf_vector_push(&sites->list, (hf_heap_site){HF_NAME_NOT_SAMPLED, HF_NAME_NOT_SAMPLED}));
    for (uint32_t stack = 0; stack < hf_strings_count(&graph->stacks); stack++) {
        hf_heap_site site = {0};
        bool kept;
        HF_TRY(find_frames(hf_frame_walk_start(graph, code, stack), frames, &site, &kept));
        sites->of_stack[stack] = HF_SITE_FILTERED_OUT;
        if (kept)
            HF_TRY(add_site(sites, code, site, text, &sites->of_stack[stack]));
    }
    return NULL;
}

hf_error *hf_heap_sites_compute(const hf_heap_graph *graph, const hf_code *code, hf_frame_filter *frames,
                                hf_heap_sites *sites)
{
    sites->of_unsampled = !frames || hf_frame_filter_keeps(frames, 0) ? 0 : HF_SITE_FILTERED_OUT;
    sites->of_stack = hf_array_new(hf_heap_site_id, hf_strings_count(&graph->stacks));
    if (!sites->of_stack)
        return &hf_out_of_memory;
    hf_buffer text = {0};
    hf_error *error = add_sites(graph, code, frames, sites, &text);
    hf_buffer_deinit(&text);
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
