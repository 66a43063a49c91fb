/* The containers that grew in the owners that grew the most, from one snapshot to another.
 *
 * A container is the same in both if the same fields lead to it from an owner of the same name. */
#ifndef HF_ANALYSIS_GROWTH_CONTAINERS_H
#define HF_ANALYSIS_GROWTH_CONTAINERS_H

#include "analysis/growth/entry_changes.h"
#include "analysis/heap/diff.h"
#include "analysis/process/change.h"

typedef struct {
    const char *name; /* "App.state.cache" */
    hf_owner_id owner;
    hf_entry_changes entries;
} hf_grown_container;

typedef struct {
    hf_heap_diff diff;
    hf_process_change process;
    hf_heap *old_heap; /* the diff's first and last; NULL unless containers were looked for */
    hf_heap *new_heap;
    hf_vector(hf_grown_container) containers; /* in the order of their owners' growth */
    hf_arena texts;
} hf_heap_growth;

/* Adds the containers to a diff that has been computed, if it kept its heaps, and names at most `limit` entries of
 * each. If `under` is not NULL, it looks only at the owners that it means. */
hf_error *hf_heap_growth_find_containers(hf_heap_growth *growth, const char *under, size_t limit) HF_MUST_USE;
void hf_heap_growth_deinit(hf_heap_growth *growth);

#endif
