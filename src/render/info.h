/* What a file holds. Each kind of data is one section of the text and one key of the JSON. */
#ifndef HF_RENDER_INFO_H
#define HF_RENDER_INFO_H

#include "analysis/series/totals.h"
#include "render/json.h"
#include "render/text.h"

/* A profile's hf_contents bits, less the allocations that only stand for censuses. */
static inline unsigned hf_info_contents(const hf_profile *profile)
{
    return profile->contents & HF_HAS_CENSUS ? profile->contents & ~(unsigned)HF_HAS_ALLOCATIONS : profile->contents;
}

/* `processes`, which may be NULL, are those that the totals are of. */
void hf_info_text(const hf_source *source, const hf_process_set *processes, const hf_totals *totals, hf_text *text);
json_t *hf_info_json(const hf_source *source, const hf_process_set *processes, const hf_totals *totals);

#endif
