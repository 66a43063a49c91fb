#include "analysis/timeline/lanes.h"

void hf_lane_history_deinit(hf_lane_history *lane)
{
    for (unsigned kind = 0; kind < HF_LANE_KIND_COUNT; kind++) {
        for (size_t depth = 0; depth < lane->tracks[kind].count; depth++) {
            hf_vector_deinit(&lane->tracks[kind].items[depth].track);
            hf_vector_deinit(&lane->tracks[kind].items[depth].sums);
        }
        hf_vector_deinit(&lane->tracks[kind]);
    }
}

static HF_ALWAYS_INLINE hf_error *add_item(hf_lane_history *lane, hf_lane_kind kind, unsigned depth, hf_track_item item)
{
    for (; depth < HF_MAX_LANE_DEPTH; depth++) {
        HF_TRY(hf_vector_extend(&lane->tracks[kind], (size_t)depth + 1));
        hf_track *track = &lane->tracks[kind].items[depth].track;
        if (track->count == 0 || track->items[track->count - 1].end <= item.start)
            return hf_track_add(track, item.start, item.end, item.task, item.name);
    }
    lane->too_deep++;
    return NULL;
}

hf_error *hf_lane_add(hf_lane_history *lane, hf_lane_kind kind, unsigned depth, hf_track_item item)
{
    return add_item(lane, kind, depth, item);
}

hf_error *hf_lane_switch(hf_lane_history *lane, hf_task_index task, uint64_t time)
{
    if (lane->is_running && lane->running == task)
        return NULL;
    if (lane->is_running) {
        hf_track_item run = {.start = lane->running_since, .end = time, .task = lane->running};
        HF_TRY(add_item(lane, HF_LANE_RUNNING, 0, run));
    }
    lane->is_running = task != HF_NO_TASK_INDEX;
    lane->running = task;
    lane->running_since = time;
    return NULL;
}

/* Pauses and phases nest in each other, so they are counted together. */
static hf_lane_kind family_of(hf_span_kind kind)
{
    if (kind == HF_SPAN_USER)
        return HF_LANE_SPAN;
    return kind == HF_SPAN_SLEEP ? HF_LANE_SLEEP : HF_LANE_PHASE;
}

void hf_lane_open_span(hf_lane_history *lane, hf_span_kind kind)
{
    lane->open[family_of(kind)]++;
}

hf_error *hf_lane_close_span(hf_lane_history *lane, const hf_span *span)
{
    hf_lane_kind kind = family_of(span->kind);
    hf_track_item item = {.start = span->start, .end = span->end, .task = HF_NO_TASK_INDEX, .name = span->name};
    lane->open[kind] -= lane->open[kind] > 0;
    if (hf_span_is_pause(span))
        return hf_lane_add(lane, HF_LANE_PAUSE, 0, item);

    unsigned depth = lane->open[kind];
    return hf_lane_add(lane, kind, depth - (kind == HF_LANE_PHASE && span->in_pause && depth > 0), item);
}

hf_error *hf_lane_lose(hf_lane_history *lane, uint64_t time)
{
    memset(lane->open, 0, sizeof lane->open);
    HF_TRY(hf_lane_switch(lane, HF_NO_TASK_INDEX, lane->last_time));
    return hf_lane_add(lane, HF_LANE_LOST, 0,
                       (hf_track_item){.start = lane->last_time, .end = time, .task = HF_NO_TASK_INDEX});
}

hf_error *hf_lane_finish(hf_lane_history *lane)
{
    HF_TRY(hf_lane_switch(lane, HF_NO_TASK_INDEX, lane->last_time));
    for (unsigned kind = 0; kind < HF_LANE_KIND_COUNT; kind++) {
        for (size_t depth = 0; depth < lane->tracks[kind].count; depth++)
            HF_TRY(hf_track_sum(&lane->tracks[kind].items[depth].track, &lane->tracks[kind].items[depth].sums));
    }
    return NULL;
}
