/* The allocation sites of a snapshot's stacks.
 *
 * A site is a stack's innermost line outside the standard and the installed libraries, together with the library
 * function that allocated for it, if one did: "Buffer.resize < Http.read_body http.ml:12". With a depth above 1, its
 * callers follow: "mkRef < leak". */
#ifndef HF_ANALYSIS_HEAP_SITES_H
#define HF_ANALYSIS_HEAP_SITES_H

#include "analysis/select/frame_filter.h"
#include "model/heap_graph.h"

/* Site 0 is that of the blocks without a sample. */
typedef uint32_t hf_heap_site_id;

#define HF_SITE_FILTERED_OUT UINT32_MAX
#define HF_NAME_NOT_SAMPLED "<not sampled>"

typedef struct {
    const char *name;
    const char *stable_name; /* without the position, so that a rebuild does not change it */
    hf_frame innermost;
    hf_frame caller; /* zeroed unless the innermost frame is the library's, and has a caller outside it */
} hf_heap_site;

typedef struct {
    hf_vector(hf_heap_site) list;
    hf_heap_site_id *of_stack;
    hf_heap_site_id of_unsampled;
    hf_strings names; /* name N is site N's */
    hf_arena texts;
} hf_heap_sites;

enum {
    HF_MAX_SITE_DEPTH = 32
};

/* `frames` may be NULL. `depth` is the most
 * functions outside the library in a name. */
hf_error *hf_heap_sites_compute(const hf_heap_graph *graph, const hf_code *code, hf_frame_filter *frames,
                                unsigned depth, hf_heap_sites *sites) HF_MUST_USE;
void hf_heap_sites_deinit(hf_heap_sites *sites);

/* NULL if the node was not sampled. */
const hf_node_sample *hf_sample_of_node(const hf_heap_graph *graph, hf_node_id node);
hf_heap_site_id hf_heap_site_of_node(const hf_heap_sites *sites, const hf_heap_graph *graph, hf_node_id node);

/* The frame whose position is in the site's name. */
static inline hf_frame hf_heap_site_position(const hf_heap_site *site)
{
    return site->caller.function != 0 ? site->caller : site->innermost;
}

/* Visits the frames of one of a graph's stacks, innermost first. */
typedef struct {
    const hf_code *code;
    const hf_location_id *locations;
    size_t location_count;
    hf_frames frames;
} hf_frame_walk;

hf_frame_walk hf_frame_walk_start(const hf_heap_graph *graph, const hf_code *code, uint32_t stack);

/* The next frame that has a name, or NULL. */
const hf_frame *hf_frame_walk_next(hf_frame_walk *walk);

#endif
