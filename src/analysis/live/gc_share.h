/* The share of the last few seconds that a program spent in GC pauses, from its timeline. A zeroed one knows nothing.
 */
#ifndef HF_ANALYSIS_LIVE_GC_SHARE_H
#define HF_ANALYSIS_LIVE_GC_SHARE_H

#include "analysis/live/level.h"
#include "analysis/timeline/spans.h"

/* Times are those of the source. */
typedef struct {
    hf_spans spans;
    hf_flow pauses;
    hf_u64_vector last_seen; /* by lane: its last event of the GC, or 0 */
    uint64_t last_time;
    uint64_t last_loss;
    bool has_pauses;
} hf_gc_share;

/* Leaves it zeroed. */
void hf_gc_share_deinit(hf_gc_share *share);
hf_error *hf_gc_share_add(hf_gc_share *share, const hf_timeline_event *event) HF_MUST_USE;

/* Of the time of the lanes that the GC worked in. Negative if no pause is on record, or events have been lost. */
double hf_gc_share_percent(const hf_gc_share *share, uint64_t from, uint64_t to);

#endif
