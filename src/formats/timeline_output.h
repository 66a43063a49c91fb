/* How readers hand timeline events to a sink: with times from the profile's start that never go backwards. */
#ifndef HF_FORMATS_TIMELINE_OUTPUT_H
#define HF_FORMATS_TIMELINE_OUTPUT_H

#include "model/source.h"
#include "model/timeline.h"

/* Zeroed but for the first three fields, it is ready. */
typedef struct {
    hf_source *source;
    const hf_sink *sink;
    uint64_t start; /* the input's clock at time 0 */

    /* Of the current record. */
    uint64_t time;
    uint32_t process;
    uint32_t lane;
    bool counted;
} hf_timeline_output;

/* Starts a record of the input. Of the events that follow, the first counts and the rest are implied. */
void hf_timeline_record(hf_timeline_output *output, uint64_t clock, uint32_t lane);

/* The same for something that is not counted as a record. */
void hf_timeline_aside(hf_timeline_output *output, uint64_t clock, uint32_t lane);

/* Fills in the event's time, process, lane and name. A long name is cut. */
hf_error *hf_timeline_emit(hf_timeline_output *output, hf_timeline_event event, hf_slice name) HF_MUST_USE;

/* An event between two tasks, either of which may be HF_NO_TASK. */
hf_error *hf_timeline_emit_tasks(hf_timeline_output *output, hf_timeline_kind kind, uint64_t task, uint64_t other,
                                 hf_slice name) HF_MUST_USE;

hf_error *hf_timeline_emit_span(hf_timeline_output *output, bool begins, hf_span_kind span, uint64_t task,
                                hf_slice name) HF_MUST_USE;

#define HF_NO_NAME ((hf_slice){"", 0})

#endif
