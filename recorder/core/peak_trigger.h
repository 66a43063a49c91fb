/* Decides when a heap is worth another try at its peak.
 *
 * Nobody knows the peak until it is past, so the recorder snapshots a growing heap again and again and keeps the
 * largest. Each try needs a fixed factor of growth over the last, which makes their costs a geometric series.
 *
 * A size that is estimated from samples counts garbage until a collection finds it. A spike of live data can
 * hide below an earlier high of garbage, so the lows that follow collections have a series of their own.
 *
 * A zeroed trigger has seen nothing. Sizes are in bytes, of the long-lived heap only. */
#ifndef HF_RECORDER_CORE_PEAK_TRIGGER_H
#define HF_RECORDER_CORE_PEAK_TRIGGER_H

#include <stdbool.h>

typedef struct {
    double size;
    double added;         /* since the last try */
    double added_outside; /* the part of that which is memory outside the heap */
    double tried_high;    /* the greatest size at a try */
    double tried_low;     /* the same, of those that followed a collection */
    bool after_collection;
    bool has_tried;
    bool is_measured; /* the size is a collector's count of live data, and no estimate */
} hf_peak_trigger;

typedef enum {
    HF_PEAK_NOT_DUE,
    HF_PEAK_DUE_IF_IDLE, /* not worth waiting for an earlier try to be written */
    HF_PEAK_DUE,
} hf_peak_urgency;

static inline void hf_peak_trigger_add(hf_peak_trigger *trigger, double bytes)
{
    trigger->size += bytes;
    trigger->added += bytes;
}

static inline void hf_peak_trigger_remove(hf_peak_trigger *trigger, double bytes)
{
    trigger->size -= bytes;
    trigger->after_collection = true;
}

/* Ask between collections, not between the blocks that one frees. */
hf_peak_urgency hf_peak_trigger_check(hf_peak_trigger *trigger);

/* For a mark or the end, where much less growth is enough, since the program has chosen the moment. */
bool hf_peak_trigger_check_closely(const hf_peak_trigger *trigger);

void hf_peak_trigger_tried(hf_peak_trigger *trigger);

#endif
