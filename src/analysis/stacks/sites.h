/* A stack's site: all that a flat table needs to know of it. It is found by extending the empty site by each location
 * from the outermost, so stacks with a common prefix share that work. */
#ifndef HF_ANALYSIS_STACKS_SITES_H
#define HF_ANALYSIS_STACKS_SITES_H

#include "analysis/select/frame_filter.h"

/* Whose code a frame is. A stack's user is its innermost frame of the last of these that it has, but never the first.
 */
enum {
    HF_CODE_STANDARD, /* see hf_is_library_function */
    HF_CODE_INSTALLED,
    HF_CODE_OWN,
};

uint8_t hf_frame_origin(const hf_code *code, const hf_frame *frame);

/* Only frames that have a name and are not hidden count. */
typedef struct {
    hf_location_id innermost; /* the last location with a frame, or 0 */
    hf_location_id user;      /* that of the user's frame, or 0 */
    hf_matches matches;
    uint8_t origin; /* of that frame */
} hf_site;

/* The site of each location by itself. */
typedef hf_vector(hf_site) hf_sites;

/* Catches up with the locations that `code` has gained. `frames` may be NULL. */
hf_error *hf_sites_update(hf_sites *sites, const hf_code *code, hf_frame_filter *frames) HF_MUST_USE;

static inline hf_site hf_site_extend(hf_site outer, hf_site inner)
{
    hf_site user = inner.user && inner.origin >= outer.origin ? inner : outer;
    return (hf_site){inner.innermost ? inner.innermost : outer.innermost, user.user,
                     (hf_matches)(outer.matches | inner.matches), user.origin};
}

/* A site without its matches, as the key of a map. */
static inline uint64_t hf_site_key(hf_site site)
{
    return hf_pair(site.user, site.innermost);
}

static inline hf_site hf_site_of_key(uint64_t key)
{
    return (hf_site){.innermost = (hf_location_id)key, .user = (hf_location_id)(key >> 32)};
}

typedef struct {
    uint64_t key;
    uint64_t samples;
} hf_site_count;

/* Samples by site. Each innermost location keeps the count of the site that it had last, which is nearly always the
 * one that it has next; only a change goes to the map. Zeroed counts are empty. */
typedef struct {
    hf_vector(hf_site_count) latest;
    hf_map by_key;
} hf_site_counts;

void hf_site_counts_deinit(hf_site_counts *counts);
hf_error *hf_site_counts_replace(hf_site_counts *counts, uint64_t key, uint64_t samples) HF_MUST_USE;

static inline hf_error *hf_site_counts_add(hf_site_counts *counts, uint64_t key, uint64_t samples)
{
    hf_location_id location = hf_site_of_key(key).innermost;
    if (location >= counts->latest.count || counts->latest.items[location].key != key)
        return hf_site_counts_replace(counts, key, samples);
    counts->latest.items[location].samples += samples;
    return NULL;
}

/* Makes `by_key` complete. */
hf_error *hf_site_counts_finish(hf_site_counts *counts) HF_MUST_USE;

/* Whether a function belongs to OCaml's standard library or runtime, or is a stand-in such as HF_NAME_ELIDED. */
bool hf_is_library_function(const char *name);

#endif
