#include "analysis/timeline/spans.h"

#define FREE_SLOT_LANE UINT32_MAX

void hf_spans_deinit(hf_spans *spans)
{
    for (size_t process = 0; process < spans->open_by_task.count; process++)
        hf_map_deinit(&spans->open_by_task.items[process]);
    hf_vector_deinit(&spans->open_by_task);
    hf_vector_deinit(&spans->lanes);
    hf_map_deinit(&spans->lane_by_number);
    hf_vector_deinit(&spans->slots);
}

hf_error *hf_spans_lane(hf_spans *spans, const hf_timeline_event *event, uint32_t *lane_out)
{
    const hf_lane *last = spans->lanes.count ? &spans->lanes.items[spans->last_lane] : NULL;
    if (!last || last->number != event->lane || last->process != event->process) {
        uint64_t *number = hf_map_slot(&spans->lane_by_number, hf_pair(event->process, event->lane));
        if (!number)
            return &hf_out_of_memory;
        if (*number == 0) {
            HF_TRY(hf_vector_push(&spans->lanes, (hf_lane){event->process, event->lane, 0}));
            *number = spans->lanes.count;
        }
        spans->last_lane = (uint32_t)*number - 1;
    }
    *lane_out = spans->last_lane;
    return NULL;
}

static hf_open_span *slot_of(const hf_spans *spans, uint32_t number)
{
    return number ? &spans->slots.items[number - 1] : NULL;
}

static hf_open_span nest(const hf_spans *spans, const hf_timeline_event *event, uint32_t lane, uint32_t innermost)
{
    const hf_open_span *outer = slot_of(spans, innermost);
    bool in_pause = outer && (outer->span.in_pause || outer->span.kind == HF_SPAN_GC_PAUSE);
    uint16_t depth = outer ? (uint16_t)(outer->span.depth + 1) : 0;
    hf_span span = {event->time, event->time, event->task, lane, event->name, event->span, depth, in_pause};
    return (hf_open_span){span, innermost};
}

static hf_error *open_span(hf_spans *spans, hf_open_span opened, uint32_t *innermost)
{
    if (opened.span.depth >= HF_MAX_OPEN_SPANS || spans->slots.count == UINT32_MAX) {
        spans->unpaired++;
        return NULL;
    }
    if (!spans->free_slot) {
        HF_TRY(hf_vector_push(&spans->slots, (hf_open_span){.outer = 0}));
        spans->free_slot = (uint32_t)spans->slots.count;
    }
    *innermost = spans->free_slot;
    spans->free_slot = slot_of(spans, *innermost)->outer;
    *slot_of(spans, *innermost) = opened;
    return NULL;
}

/* `*link` holds the span's number. */
static hf_span unlink_span(hf_spans *spans, uint32_t *link)
{
    uint32_t number = *link;
    hf_open_span *slot = slot_of(spans, number);
    hf_span span = slot->span;
    *link = slot->outer;
    slot->span.lane = FREE_SLOT_LANE;
    slot->outer = spans->free_slot;
    spans->free_slot = number;
    return span;
}

static bool close_span(hf_spans *spans, const hf_timeline_event *event, uint32_t *link, hf_span *span_out)
{
    for (; *link; link = &slot_of(spans, *link)->outer) {
        const hf_span *open = &slot_of(spans, *link)->span;
        if (open->kind == event->span && (!event->name || open->name == event->name)) {
            *span_out = unlink_span(spans, link);
            span_out->end = event->time;
            return true;
        }
    }
    spans->unpaired++;
    return false;
}

static hf_error *apply_to_owner(hf_spans *spans, const hf_timeline_event *event, uint32_t lane, uint32_t *innermost,
                                hf_span *span_out, bool *ended_out)
{
    if (event->kind == HF_TIMELINE_BEGIN)
        return open_span(spans, nest(spans, event, lane, *innermost), innermost);
    if (event->kind == HF_TIMELINE_END) {
        *ended_out = close_span(spans, event, innermost, span_out);
        return NULL;
    }
    *span_out = nest(spans, event, lane, *innermost).span;
    span_out->start -= event->duration;
    *ended_out = true;
    return NULL;
}

hf_error *hf_spans_apply(hf_spans *spans, const hf_timeline_event *event, uint32_t lane, hf_span *span_out,
                         bool *ended_out)
{
    uint32_t *on_lane = &spans->lanes.items[lane].open;
    *ended_out = false;
    for (; event->kind == HF_TIMELINE_LOST && *on_lane; spans->unpaired++)
        unlink_span(spans, on_lane);
    if (event->kind != HF_TIMELINE_BEGIN && event->kind != HF_TIMELINE_END && event->kind != HF_TIMELINE_SPAN)
        return NULL;
    if (event->task == HF_NO_TASK)
        return apply_to_owner(spans, event, lane, on_lane, span_out, ended_out);

    HF_TRY(hf_vector_extend(&spans->open_by_task, (size_t)event->process + 1));
    hf_map *by_task = &spans->open_by_task.items[event->process];
    uint64_t kept = 0;
    hf_map_remove(by_task, event->task, &kept);
    uint32_t innermost = (uint32_t)kept;
    HF_TRY(apply_to_owner(spans, event, lane, &innermost, span_out, ended_out));
    return innermost ? hf_map_put(by_task, event->task, innermost) : NULL;
}

const hf_span *hf_spans_next_open(const hf_spans *spans, size_t *position)
{
    while (*position < spans->slots.count) {
        const hf_span *span = &spans->slots.items[(*position)++].span;
        if (span->lane != FREE_SLOT_LANE)
            return span;
    }
    return NULL;
}
