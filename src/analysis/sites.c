#include "analysis/sites.h"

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
        if (!hf_is_library_function(hf_code_name(code, frame->function)))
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
