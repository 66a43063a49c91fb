/* Weighs a source's samples in one reading. It keeps the sums and, if the filter asks how blocks end, the live ones. */
#ifndef HF_ANALYSIS_STACKS_STREAM_H
#define HF_ANALYSIS_STACKS_STREAM_H

#include "analysis/select/filter.h"
#include "analysis/stacks/weighted_stacks.h"

typedef enum {
    HF_WHOLE_STACKS,
    HF_SITES_ONLY, /* stacks may be cut down to their sites (sites.h) */
} hf_stack_detail;

/* Sums the samples within the bounds into `weighted`, whose `code`, `frames` and `scale` are set and whose other
 * fields are zero. */
hf_error *hf_stream_weigh(hf_source *source, const hf_bounds *bounds, hf_stack_detail detail,
                          hf_weighted_stacks *weighted) HF_MUST_USE;

/* Sets bit N of the empty `admitted` if the Nth sample, counted from 1, is within the bounds. Stacks are not read. */
hf_error *hf_stream_admit(hf_source *source, const hf_bounds *bounds, hf_u64_vector *admitted) HF_MUST_USE;

#endif
