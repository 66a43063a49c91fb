#include "formats/timeline_output.h"

enum {
    MAX_NAME_BYTES = 1024
};

#define LATEST_TIME (UINT64_C(1) << 62)

void hf_timeline_record(hf_timeline_output *output, uint64_t clock, uint32_t lane)
{
    uint64_t time = clock > output->start ? HF_MIN(clock - output->start, LATEST_TIME) : 0;
    output->time = HF_MAX(output->time, time);
    output->lane = lane;
    output->counted = false;
}

void hf_timeline_aside(hf_timeline_output *output, uint64_t clock, uint32_t lane)
{
    hf_timeline_record(output, clock, lane);
    output->counted = true;
}

hf_error *hf_timeline_emit(hf_timeline_output *output, hf_timeline_event event, hf_slice name)
{
    name.length = HF_MIN(name.length, (size_t)MAX_NAME_BYTES);
    if (name.length)
        HF_TRY(hf_code_intern_name(&output->source->profile.code, name, &event.name));
    event.time = output->time;
    event.duration = HF_MIN(event.duration, event.time);
    event.process = output->process;
    event.lane = output->lane;
    event.implied = output->counted;
    output->counted = true;
    return output->sink->timeline(output->sink->context, &event);
}

hf_error *hf_timeline_emit_tasks(hf_timeline_output *output, hf_timeline_kind kind, uint64_t task, uint64_t other,
                                 hf_slice name)
{
    return hf_timeline_emit(output, (hf_timeline_event){.kind = kind, .task = task, .other = other}, name);
}

hf_error *hf_timeline_emit_span(hf_timeline_output *output, bool begins, hf_span_kind span, uint64_t task,
                                hf_slice name)
{
    hf_timeline_kind kind = begins ? HF_TIMELINE_BEGIN : HF_TIMELINE_END;
    return hf_timeline_emit(output, (hf_timeline_event){.kind = kind, .task = task, .other = HF_NO_TASK, .span = span},
                            name);
}
