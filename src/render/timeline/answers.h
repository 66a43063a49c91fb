/* The timeline's answers to the viewer; docs/timeline-api.md describes them. */
#ifndef HF_RENDER_TIMELINE_ANSWERS_H
#define HF_RENDER_TIMELINE_ANSWERS_H

#include "analysis/timeline/activity.h"
#include "analysis/timeline/chain.h"
#include "analysis/timeline/view.h"
#include "render/json.h"

extern const char *const hf_lane_kind_names[HF_LANE_KIND_COUNT];

/* A task's label; or else its kind and where it was made. */
json_t *hf_task_name_json(const hf_timeline *timeline, hf_task_index index);

/* "pending", "unresolved", "resolved", "failed", "cancelled" or "merged". */
const char *hf_task_state_name(const hf_timeline *timeline, hf_task_index index);

/* Rows, lanes and at most `limit` counters. */
json_t *hf_timeline_outline_json(const hf_timeline *timeline, size_t limit);

json_t *hf_view_json(const hf_timeline *timeline, const hf_view_query *query, const hf_view *view);
json_t *hf_task_details_json(const hf_timeline *timeline, hf_task_index index, const hf_chain *chain);
json_t *hf_task_list_json(const hf_timeline *timeline, const hf_u32_vector *tasks, size_t offset, size_t limit);
json_t *hf_activity_json(const hf_timeline *timeline, const hf_activity *rows, size_t limit);

#endif
