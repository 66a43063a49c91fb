/* A stack's site: all that a flat table needs to know of it. It is found by extending the empty site by each location
 * from the outermost, so stacks with a common prefix share that work. */
#ifndef HF_ANALYSIS_SITES_H
#define HF_ANALYSIS_SITES_H

#include "analysis/frame_filter.h"

/* Only frames that have a name and are not hidden count. */
typedef struct {
    hf_location_id innermost; /* the last location with a frame, or 0 */
    hf_location_id user;      /* the last location with a frame outside the standard library, or 0 */
    hf_matches matches;
} hf_site;

/* The site of each location by itself. */
typedef hf_vector(hf_site) hf_sites;

/* Catches up with the locations that `code` has gained. `frames` may be NULL. */
hf_error *hf_sites_update(hf_sites *sites, const hf_code *code, hf_frame_filter *frames) HF_MUST_USE;

static inline hf_site hf_site_extend(hf_site outer, hf_site inner)
{
    return (hf_site){inner.innermost ? inner.innermost : outer.innermost, inner.user ? inner.user : outer.user,
                     (hf_matches)(outer.matches | inner.matches)};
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

/* Adds to a map from sites' keys to samples. */
static inline hf_error *hf_site_count(hf_map *samples_by_site, uint64_t key, uint64_t samples)
{
    uint64_t *sum = hf_map_find(samples_by_site, key);
    if (HF_UNLIKELY(!sum))
        return hf_map_put(samples_by_site, key, samples);
    *sum += samples;
    return NULL;
}

/* Whether a function belongs to OCaml's standard library or runtime, or is a stand-in such as HF_NAME_ELIDED. */
bool hf_is_library_function(const char *name);

#endif
