/* The C functions that allocated the most of a process's memory, or of its growth, beyond what values declared. */
#ifndef HF_ANALYSIS_PROCESS_C_SITES_H
#define HF_ANALYSIS_PROCESS_C_SITES_H

#include "analysis/process/parts.h"

enum {
    HF_MOST_C_SITES = 3
};

/* Sites are matched by the names of both functions, so they survive a rebuild. */
typedef struct {
    const hf_code *code;
    hf_frame allocator; /* the function that called malloc */
    hf_frame caller;    /* the nearest in OCaml; its function may be 0 */
    double old_bytes;
    double bytes;
} hf_c_site;

/* Those that stand out from the sampling error, by their growth. Empty without native samples. */
typedef struct {
    hf_c_site items[HF_MOST_C_SITES];
    size_t count;
} hf_c_sites;

/* At the process and the time of `parts`. The old side may be NULL, for the growth from nothing. */
hf_error *hf_c_sites_compute(hf_source *old_source, const hf_process_parts *old_parts, hf_source *source,
                             const hf_process_parts *parts, hf_c_sites *sites) HF_MUST_USE;

#endif
