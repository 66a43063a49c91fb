/* The timeline's answers to the viewer; docs/api.md describes them. */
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

typedef struct {
    const hf_timeline *timeline;
    size_t limit; /* of its lanes, its counters and its processes */
} hf_timeline_outline;

typedef struct {
    const hf_timeline *timeline;
    hf_view_query query;
    hf_view view;
} hf_timeline_screen;

typedef struct {
    hf_task_index task;
    uint64_t duration;
} hf_listed_task;

typedef struct {
    const hf_timeline *timeline;
    hf_vector(hf_listed_task) tasks;
    size_t offset;
    size_t limit;
} hf_task_list;

json_t *hf_timeline_outline_json(const hf_timeline_outline *outline);
json_t *hf_timeline_screen_json(const hf_timeline_screen *screen);
json_t *hf_task_details_json(const hf_chain *chain);
json_t *hf_task_list_json(const hf_task_list *list);
json_t *hf_activity_json(const hf_activity *activity);

#endif
