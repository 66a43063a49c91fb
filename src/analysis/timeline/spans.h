/* Numbers a timeline's lanes, and pairs the beginnings and ends of its spans. A zeroed pairer is empty.
 *
 * An end without a beginning, as after a loss of events, is dropped and counted. */
#ifndef HF_ANALYSIS_TIMELINE_SPANS_H
#define HF_ANALYSIS_TIMELINE_SPANS_H

#include "model/timeline.h"

enum {
    HF_MAX_OPEN_SPANS = 256
}; /* for one lane or task; deeper ones are dropped and counted */

typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t task; /* the event's own number, or HF_NO_TASK */
    uint32_t lane; /* index into `lanes` */
    hf_string_id name;
    hf_span_kind kind;
    uint16_t depth; /* how many spans of the same lane or task were open when it began */
    bool in_pause;  /* inside a GC pause */
} hf_span;

static inline bool hf_span_is_pause(const hf_span *span)
{
    return span->kind == HF_SPAN_GC_PAUSE && !span->in_pause;
}

typedef struct {
    uint32_t process;
    uint32_t number; /* the event's `lane` */
    uint32_t open;   /* the innermost open span, from 1 */
} hf_lane;

typedef struct {
    hf_span span;
    uint32_t outer; /* from 1; for a free slot, the next free one */
} hf_open_span;

typedef struct {
    hf_vector(hf_lane) lanes; /* in the order of their first events */
    hf_map lane_by_number;
    uint32_t last_lane;
    hf_vector(hf_map) open_by_task; /* by process */
    hf_vector(hf_open_span) slots;
    uint32_t free_slot;
    uint64_t unpaired;
} hf_spans;

void hf_spans_deinit(hf_spans *spans);

/* The index of an event's lane. */
hf_error *hf_spans_lane(hf_spans *spans, const hf_timeline_event *event, uint32_t *lane_out) HF_MUST_USE;

/* Give it every event. If one ends a span, `*ended_out` is set and `*span_out` filled. */
hf_error *hf_spans_apply(hf_spans *spans, const hf_timeline_event *event, uint32_t lane, hf_span *span_out,
                         bool *ended_out) HF_MUST_USE;

/* After the last event: the next span that never ended, or NULL. `*position` starts at 0. */
const hf_span *hf_spans_next_open(const hf_spans *spans, size_t *position);

#endif
