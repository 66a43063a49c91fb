/* What each lane of a timeline did, as tracks. A zeroed lane is empty. */
#ifndef HF_ANALYSIS_TIMELINE_LANES_H
#define HF_ANALYSIS_TIMELINE_LANES_H

#include "analysis/timeline/spans.h"
#include "analysis/timeline/track.h"

typedef enum {
    HF_LANE_RUNNING, /* which task */
    HF_LANE_SLEEP,
    HF_LANE_PAUSE,
    HF_LANE_PHASE, /* all of the GC's spans but the outermost pause */
    HF_LANE_SPAN,
    HF_LANE_NOTE,
    HF_LANE_LOST, /* from the last event before a loss to the first after it */
    HF_LANE_KIND_COUNT,
} hf_lane_kind;

enum {
    HF_MAX_LANE_DEPTH = 16
};

typedef struct {
    hf_track track;
    hf_u64_vector sums;
} hf_lane_track;

typedef struct {
    uint32_t process;
    uint32_t number;
    uint64_t first_time;
    uint64_t last_time;
    hf_vector(hf_lane_track) tracks[HF_LANE_KIND_COUNT]; /* by depth */
    uint64_t too_deep;                                   /* spans that were left out */

    /* While events are read. */
    bool is_running;
    hf_task_index running;
    uint64_t running_since;
    unsigned open[HF_LANE_KIND_COUNT];
} hf_lane_history;

void hf_lane_history_deinit(hf_lane_history *lane);

/* Adds an item at `depth`, or deeper if another is in the way. */
hf_error *hf_lane_add(hf_lane_history *lane, hf_lane_kind kind, unsigned depth, hf_track_item item) HF_MUST_USE;

/* `task` may be HF_NO_TASK_INDEX. */
hf_error *hf_lane_switch(hf_lane_history *lane, hf_task_index task, uint64_t time) HF_MUST_USE;

/* Each span of the lane is opened and then closed, whole ones too. */
void hf_lane_open_span(hf_lane_history *lane, hf_span_kind kind);
hf_error *hf_lane_close_span(hf_lane_history *lane, const hf_span *span) HF_MUST_USE;

hf_error *hf_lane_lose(hf_lane_history *lane, uint64_t time) HF_MUST_USE;

/* Call after the last event. */
hf_error *hf_lane_finish(hf_lane_history *lane) HF_MUST_USE;

#endif
