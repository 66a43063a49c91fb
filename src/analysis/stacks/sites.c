#include "analysis/stacks/sites.h"

#include <string.h>

bool hf_is_library_function(const char *name)
{
    static const char *const prefixes[] = {"Stdlib.", "Stdlib__", "Camlinternal", "Std_exit", "caml_", "<"};
    for (size_t index = 0; index < HF_COUNT(prefixes); index++) {
        if (strncmp(name, prefixes[index], strlen(prefixes[index])) == 0)
            return true;
    }
    return strcmp(name, "Stdlib") == 0;
}

uint8_t hf_frame_origin(const hf_code *code, const hf_frame *frame)
{
    if (hf_is_library_function(hf_code_name(code, frame->function)))
        return HF_CODE_STANDARD;
    return hf_map_find(&code->installed_files, frame->file) ? HF_CODE_INSTALLED : HF_CODE_OWN;
}

static hf_error *site_of_location(const hf_code *code, hf_frame_filter *filter, hf_location_id location, hf_site *site)
{
    hf_frames frames = hf_code_frames(code, location);
    for (size_t index = 0; index < frames.count; index++) {
        const hf_frame *frame = &frames.items[index];
        hf_matches matches;
        HF_TRY(hf_frame_filter_test(filter, code, frame, &matches));
        site->matches |= matches;
        if (!frame->function || (matches & HF_MATCH_HIDE))
            continue;
        site->innermost = location;
        site->origin = HF_MAX(site->origin, hf_frame_origin(code, frame));
        if (site->origin != HF_CODE_STANDARD)
            site->user = location;
    }
    return NULL;
}

hf_error *hf_sites_update(hf_sites *sites, const hf_code *code, hf_frame_filter *frames)
{
    while (sites->count < hf_code_location_count(code)) {
        hf_site site = {0};
        HF_TRY(site_of_location(code, frames, (hf_location_id)sites->count, &site));
        HF_TRY(hf_vector_push(sites, site));
    }
    return NULL;
}

void hf_site_counts_deinit(hf_site_counts *counts)
{
    hf_vector_deinit(&counts->latest);
    hf_map_deinit(&counts->by_key);
}

static hf_error *move_to_map(hf_site_counts *counts, hf_site_count *count)
{
    if (count->samples == 0)
        return NULL;

    uint64_t *sum = hf_map_slot(&counts->by_key, count->key);
    if (!sum)
        return &hf_out_of_memory;
    *sum += count->samples;
    count->samples = 0;
    return NULL;
}

hf_error *hf_site_counts_replace(hf_site_counts *counts, uint64_t key, uint64_t samples)
{
    size_t location = hf_site_of_key(key).innermost;
    HF_TRY(hf_vector_extend(&counts->latest, location + 1));
    HF_TRY(move_to_map(counts, &counts->latest.items[location]));
    counts->latest.items[location] = (hf_site_count){key, samples};
    return NULL;
}

hf_error *hf_site_counts_finish(hf_site_counts *counts)
{
    for (size_t location = 0; location < counts->latest.count; location++)
        HF_TRY(move_to_map(counts, &counts->latest.items[location]));
    return NULL;
}
