/* The tasks whose label, note, kind, failure or location matches a pattern. */
#ifndef HF_ANALYSIS_TIMELINE_SEARCH_H
#define HF_ANALYSIS_TIMELINE_SEARCH_H

#include "analysis/timeline/store.h"

typedef struct {
    hf_u32_vector tasks; /* in the order of their first events */
    hf_vector(bool) has; /* by task */
    hf_bands marks;      /* where their lines end */
} hf_task_matches;

/* A location is its function, or FILE:LINE. */
hf_error *hf_task_matches_compute(const hf_timeline *timeline, const char *expression,
                                  hf_task_matches *matches) HF_MUST_USE;
void hf_task_matches_deinit(hf_task_matches *matches);

/* The innermost frame of a task's location; zeroed if it has none. */
hf_frame hf_task_frame(const hf_code *code, hf_location_id location);

#endif
