/* What the lanes of a timeline did in a range of time, added up by name. */
#ifndef HF_ANALYSIS_TIMELINE_ACTIVITY_H
#define HF_ANALYSIS_TIMELINE_ACTIVITY_H

#include "analysis/timeline/store.h"

typedef struct {
    hf_lane_kind kind;  /* running, sleep, pause or span */
    hf_string_id name;  /* of a span */
    hf_task_index task; /* of tasks that are named alike, the one with the longest run */
    uint64_t longest;
    uint64_t time; /* within the range, over all lanes */
    uint64_t count;
} hf_activity_row;

typedef struct {
    const hf_timeline *timeline;
    hf_vector(hf_activity_row) rows; /* the longest first */
    size_t limit;                    /* of those that are shown */
} hf_activity;

/* Tasks are named alike if they have the same label, or none and the same kind and location. */
static inline uint64_t hf_task_name_key(const hf_task *task)
{
    return task->label ? hf_pair(task->label, UINT32_MAX) : hf_pair(task->kind, task->location);
}

hf_error *hf_activity_compute(const hf_timeline *timeline, uint64_t from, uint64_t to,
                              hf_activity *activity) HF_MUST_USE;
void hf_activity_deinit(hf_activity *activity);

#endif
