#include "analysis/live/named_sites.h"

#include "analysis/stacks/sites.h"

void hf_named_sites_forget_source(hf_named_sites *sites)
{
    hf_map_deinit(&sites->origin_by_file);
    hf_vector_deinit(&sites->by_location);
    hf_vector_deinit(&sites->prefixes);
}

void hf_named_sites_deinit(hf_named_sites *sites)
{
    hf_named_sites_forget_source(sites);
    hf_strings_deinit(&sites->keys);
    hf_vector_deinit(&sites->places);
    hf_buffer_deinit(&sites->key);
}

static hf_error *find_origin(hf_named_sites *sites, const hf_code *code, const char *executable, const hf_frame *frame,
                             uint8_t *origin_out)
{
    *origin_out = HF_CODE_STANDARD;
    if (hf_frame_origin(code, frame) == HF_CODE_STANDARD)
        return NULL;
    uint64_t *origin = hf_map_slot(&sites->origin_by_file, frame->file);
    if (!origin)
        return &hf_out_of_memory;
    if (*origin == 0)
        *origin = frame->file && sites->is_own_file(executable, hf_code_name(code, frame->file)) ? HF_CODE_OWN
                                                                                                 : HF_CODE_INSTALLED;
    *origin_out = (uint8_t)*origin;
    return NULL;
}

static hf_error *number_place(hf_named_sites *sites, hf_place place, uint32_t *site_out)
{
    sites->key.length = 0;
    hf_buffer_printf(&sites->key, "%s%c%s%c%u", place.function, 0, place.file, 0, (unsigned)place.line);
    HF_TRY(hf_buffer_error(&sites->key));
    HF_TRY(hf_vector_reserve(&sites->places, sites->places.count + 1));
    HF_TRY(hf_strings_intern(&sites->keys, sites->key.bytes, sites->key.length, site_out));
    if (*site_out <= sites->places.count)
        return NULL;
    const char *kept = hf_strings_text(&sites->keys, *site_out);
    return hf_vector_push(&sites->places, (hf_place){kept, kept + strlen(kept) + 1, place.line});
}

static hf_error *learn_location(hf_named_sites *sites, const hf_code *code, const char *executable,
                                hf_location_id location, hf_named_site *learnt)
{
    hf_frames frames = hf_code_frames(code, location);
    for (const hf_frame *frame = frames.items; frame && frame < frames.items + frames.count; frame++) {
        uint8_t origin;
        HF_TRY(find_origin(sites, code, executable, frame, &origin));
        if (!frame->function || origin < learnt->origin)
            continue;
        learnt->origin = origin;
        HF_TRY(number_place(sites, hf_place_of(code, frame), &learnt->site));
    }
    learnt->is_known = true;
    return NULL;
}

hf_error *hf_named_sites_find(hf_named_sites *sites, const hf_profile *profile, uint32_t process, const hf_stack *stack,
                              uint32_t *site_out)
{
    const hf_code *code = &profile->code;
    uint32_t shared = sites->prefixes.count ? HF_MIN(stack->shared, stack->depth) : 0;
    HF_TRY(hf_vector_extend(&sites->prefixes, (size_t)stack->depth + 1));
    HF_TRY(hf_vector_extend(&sites->by_location, hf_code_location_count(code)));
    hf_named_site *prefixes = sites->prefixes.items;
    for (uint32_t depth = shared; depth < stack->depth; depth++) {
        hf_named_site *inner = &sites->by_location.items[stack->locations[depth]];
        if (!inner->is_known)
            HF_TRY(learn_location(sites, code, hf_code_name(code, hf_profile_process(profile, process)->executable),
                                  stack->locations[depth], inner));
        prefixes[depth + 1] = inner->site && inner->origin >= prefixes[depth].origin ? *inner : prefixes[depth];
    }
    *site_out = prefixes[stack->depth].site;
    return NULL;
}

hf_place hf_named_sites_place(const hf_named_sites *sites, uint32_t site)
{
    return site ? sites->places.items[site - 1] : (hf_place){HF_NAME_NONE, ""};
}
