#include "analysis/live/gc_share.h"

void hf_gc_share_deinit(hf_gc_share *share)
{
    hf_spans_deinit(&share->spans);
    hf_vector_deinit(&share->last_seen);
    *share = (hf_gc_share){0};
}

static void add_pause(hf_flow *pauses, uint64_t start, uint64_t end)
{
    start = HF_MAX(start, end - HF_MIN(end, HF_FLOW_STEPS * HF_FLOW_STEP));
    for (uint64_t next; start < end; start = next) {
        next = HF_MIN(end, start - start % HF_FLOW_STEP + HF_FLOW_STEP);
        hf_flow_add(pauses, start, (double)(next - start));
    }
}

hf_error *hf_gc_share_add(hf_gc_share *share, const hf_timeline_event *event)
{
    if (event->kind != HF_TIMELINE_LOST && event->span != HF_SPAN_GC_PAUSE && event->span != HF_SPAN_GC_PHASE)
        return NULL;

    uint32_t lane;
    hf_span span;
    bool has_ended;
    HF_TRY(hf_spans_lane(&share->spans, event, &lane));
    HF_TRY(hf_spans_apply(&share->spans, event, lane, &span, &has_ended));
    HF_TRY(hf_vector_extend(&share->last_seen, (size_t)lane + 1));
    share->last_seen.items[lane] = event->time;
    share->last_time = event->time;
    if (event->kind == HF_TIMELINE_LOST)
        share->last_loss = event->time;
    if (has_ended && hf_span_is_pause(&span)) {
        add_pause(&share->pauses, span.start, span.end);
        share->has_pauses = true;
    }
    return NULL;
}

double hf_gc_share_percent(const hf_gc_share *share, uint64_t from, uint64_t to)
{
    if (!share->has_pauses || share->last_loss > from || to <= from)
        return -1;
    size_t lanes = 0;
    for (size_t lane = 0; lane < share->last_seen.count; lane++)
        lanes += share->last_seen.items[lane] > from;
    return HF_MIN(100 * hf_flow_sum(&share->pauses, from, to) / (double)(to - from) / (double)HF_MAX(lanes, 1), 100);
}
