/* The two sides of a comparison: a moment of an old file and a moment of a new one, which may be the same file. */
#ifndef HF_QUERY_SIDES_H
#define HF_QUERY_SIDES_H

#include "analysis/growth/containers.h"
#include "analysis/stacks/sampled_diff.h"
#include "query/question.h"

/* --from and --to. */
extern const hf_option hf_side_options[];

/* --series and --entries. */
extern const hf_option hf_series_options[];

typedef struct {
    hf_session_file *files[HF_MAX_SIDES];
    const char *moments[HF_MAX_SIDES]; /* for CPU samples, ranges; NULL where none was given */
    bool is_series;
} hf_sides;

/* As the options above give them. */
hf_sides hf_request_sides(const hf_request *request);

/* Opens the selection of each side's samples. */
hf_error *hf_sides_select(const hf_request *request, const hf_sides *sides, hf_selection *selections) HF_MUST_USE;

/* The parts of the process at the moments of those selections, where they are known. */
hf_error *hf_sides_compare_processes(const hf_sides *sides, const hf_selection *selections,
                                     hf_process_change *change) HF_MUST_USE;

/* A side without a moment is its file's largest snapshot. A series runs by default from the first to the last. */
hf_error *hf_sides_compare_snapshots(const hf_request *request, const hf_sides *sides,
                                     hf_heap_growth *growth) HF_MUST_USE;

#endif
