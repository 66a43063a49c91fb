#include "analysis/timeline/totals.h"

#include "analysis/timeline/spans.h"
#include "analysis/timeline/tasks.h"

typedef struct {
    hf_source *source;
    const hf_process_set *processes;
    hf_timeline_totals *totals;
    hf_tasks tasks;
    hf_spans spans;
    uint64_t first_time;
} counter;

static hf_error *count_event(void *context, const hf_timeline_event *event)
{
    counter *count = context;
    if (!hf_process_set_has(count->processes, event->process))
        return NULL;

    count->first_time = HF_MIN(count->first_time, event->time);
    count->totals->duration = event->time - count->first_time;
    count->totals->events += !event->implied;
    count->totals->gaps += event->kind == HF_TIMELINE_LOST;

    uint32_t lane;
    hf_task_pair pair;
    HF_TRY(hf_spans_lane(&count->spans, event, &lane));
    return hf_tasks_apply(&count->tasks, &count->source->profile.code, event, &pair);
}

static hf_error *count_all(counter *count)
{
    hf_timeline_totals *totals = count->totals;
    HF_TRY(count->source->read(count->source, &(hf_sink){.context = count, .timeline = count_event}));
    HF_TRY(hf_tasks_finish(&count->tasks, &count->source->profile.code, count->first_time + totals->duration));
    totals->lanes = count->spans.lanes.count;
    hf_tasks_count(&count->tasks, totals);
    return NULL;
}

hf_error *hf_timeline_totals_compute(hf_source *source, const hf_process_set *processes, hf_timeline_totals *totals_out)
{
    if (source->profile.has_timeline_totals && !(processes && processes->chosen)) {
        *totals_out = source->profile.timeline_totals;
        return NULL;
    }

    *totals_out = (hf_timeline_totals){0};
    counter count = {.source = source, .processes = processes, .totals = totals_out, .first_time = UINT64_MAX};
    hf_error *error = count_all(&count);
    hf_tasks_deinit(&count.tasks);
    hf_spans_deinit(&count.spans);
    return error;
}
