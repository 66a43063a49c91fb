/* How readers hand timeline events to a sink: with times from the profile's start that never go backwards. */
#ifndef HF_FORMATS_TIMELINE_OUTPUT_H
#define HF_FORMATS_TIMELINE_OUTPUT_H

#include "model/source.h"
#include "model/timeline.h"

#define HF_LATEST_TIME (UINT64_C(1) << 62)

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

    hf_string_id recent_names[256]; /* by a hash of their ends */
} hf_timeline_output;

/* Starts a record of the input. Of the events that follow, the first counts and the rest are implied. */
static inline void hf_timeline_record(hf_timeline_output *output, uint64_t clock, uint32_t lane)
{
    uint64_t time = clock > output->start ? HF_MIN(clock - output->start, HF_LATEST_TIME) : 0;
    output->time = HF_MAX(output->time, time);
    output->lane = lane;
    output->counted = false;
}

/* The same for something that is not counted as a record. */
void hf_timeline_aside(hf_timeline_output *output, uint64_t clock, uint32_t lane);

/* Interns a name that is not empty. A long one is cut. */
hf_error *hf_timeline_name(hf_timeline_output *output, hf_slice name, hf_string_id *id_out) HF_MUST_USE;

/* hf_timeline_emit without a copy of the event, which costs as much as parsing it. */
static HF_ALWAYS_INLINE hf_error *hf_timeline_emit_in_place(hf_timeline_output *output, hf_timeline_event *event,
                                                            hf_slice name)
{
    if (name.length)
        HF_TRY(hf_timeline_name(output, name, &event->name));
    event->time = output->time;
    event->duration = HF_MIN(event->duration, event->time);
    event->process = output->process;
    event->lane = output->lane;
    event->implied = output->counted;
    output->counted = true;
    return output->sink->timeline(output->sink->context, event);
}

/* Fills in the event's time, process and lane, and its name unless `name` is empty. */
static inline hf_error *hf_timeline_emit(hf_timeline_output *output, hf_timeline_event event, hf_slice name)
{
    return hf_timeline_emit_in_place(output, &event, name);
}

/* An event between two tasks, either of which may be HF_NO_TASK. */
static HF_ALWAYS_INLINE hf_error *hf_timeline_emit_tasks(hf_timeline_output *output, hf_timeline_kind kind,
                                                         uint64_t task, uint64_t other, hf_slice name)
{
    return hf_timeline_emit_in_place(output, &(hf_timeline_event){.kind = kind, .task = task, .other = other}, name);
}

hf_error *hf_timeline_emit_span(hf_timeline_output *output, bool begins, hf_span_kind span, uint64_t task,
                                hf_slice name) HF_MUST_USE;

#define HF_NO_NAME ((hf_slice){"", 0})

#endif
