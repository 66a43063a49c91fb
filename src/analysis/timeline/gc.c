#include "analysis/timeline/gc.h"

#include <inttypes.h>

#include "analysis/timeline/spans.h"

typedef struct {
    uint64_t last_time;
    bool running;
} lane_clock;

typedef struct {
    const hf_process_set *processes;
    hf_gc_stats *stats;
    hf_spans spans;
    hf_vector(lane_clock) clocks;
    hf_map phase_by_name;
    uint64_t first_time;

    /* Names that the runtime uses. */
    hf_string_id terminate;
    hf_string_id helping;
    hf_string_id allocated;
    hf_string_id promoted;
} collector;

void hf_gc_stats_deinit(hf_gc_stats *stats)
{
    hf_vector_deinit(&stats->lanes);
    hf_vector_deinit(&stats->phases);
    hf_vector_deinit(&stats->pauses);
    hf_vector_deinit(&stats->repeats);
}

uint64_t hf_gc_percentile(const hf_gc_stats *stats, uint32_t millionths)
{
    uint64_t rank = HF_MAX((stats->total.pauses * millionths + 999999) / 1000000, 1);
    if (stats->repeats.count == 0)
        return stats->pauses.count ? stats->pauses.items[rank - 1] : 0;

    size_t index = 0;
    while (rank > stats->repeats.items[index])
        rank -= stats->repeats.items[index++];
    return stats->pauses.items[index];
}

static hf_error *add_span(collector *collect, const hf_span *span)
{
    hf_gc_stats *stats = collect->stats;
    uint64_t time = span->end - span->start;
    uint64_t *number = hf_map_slot(&collect->phase_by_name, span->name);
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&stats->phases, (hf_gc_phase){.name = span->name}));
        *number = stats->phases.count;
    }
    hf_gc_phase *phase = &stats->phases.items[*number - 1];
    phase->count++;
    phase->time += time;
    phase->longest = HF_MAX(phase->longest, time);

    hf_gc_lane *lane = &stats->lanes.items[span->lane];
    if (span->name == collect->helping && !span->in_pause)
        lane->helping_time += time;
    if (!hf_span_is_pause(span))
        return NULL;
    lane->pauses++;
    lane->gc_time += time;
    lane->longest = HF_MAX(lane->longest, time);
    lane->elapsed = HF_MAX(lane->elapsed, lane->gc_time);
    return hf_vector_push(&stats->pauses, time);
}

static hf_error *advance_lane(collector *collect, const hf_timeline_event *event, uint32_t index)
{
    HF_TRY(hf_vector_extend(&collect->stats->lanes, (size_t)index + 1));
    HF_TRY(hf_vector_extend(&collect->clocks, (size_t)index + 1));
    hf_gc_lane *lane = &collect->stats->lanes.items[index];
    lane_clock *clock = &collect->clocks.items[index];
    lane->process = event->process;
    lane->number = event->lane;
    if (event->kind == HF_TIMELINE_LOST)
        lane->gaps++;
    else if (clock->running)
        lane->elapsed += event->time - clock->last_time;
    *clock = (lane_clock){event->time, event->kind != HF_TIMELINE_NOTE || event->name != collect->terminate};
    return NULL;
}

static void add_counter(const collector *collect, const hf_timeline_event *event)
{
    uint64_t bytes = event->value > 0 && event->value < 1e15 ? (uint64_t)event->value : 0;
    if (event->name == collect->allocated)
        collect->stats->allocated_bytes += bytes;
    if (event->name == collect->promoted) {
        collect->stats->promoted_bytes += bytes;
        collect->stats->knows_promoted = true;
    }
}

static hf_error *collect_event(void *context, const hf_timeline_event *event)
{
    collector *collect = context;
    if (!hf_process_set_has(collect->processes, event->process))
        return NULL;

    uint32_t lane;
    HF_TRY(hf_spans_lane(&collect->spans, event, &lane));
    HF_TRY(advance_lane(collect, event, lane));
    collect->first_time = HF_MIN(collect->first_time, event->time);
    collect->stats->duration = event->time - collect->first_time;
    if (event->kind == HF_TIMELINE_COUNTER && event->of_runtime)
        add_counter(collect, event);
    if (event->kind != HF_TIMELINE_LOST && event->span != HF_SPAN_GC_PAUSE && event->span != HF_SPAN_GC_PHASE)
        return NULL;

    hf_span span;
    bool ended;
    HF_TRY(hf_spans_apply(&collect->spans, event, lane, &span, &ended));
    return ended ? add_span(collect, &span) : NULL;
}

static int compare_lanes(const void *left, const void *right)
{
    const hf_gc_lane *a = left;
    const hf_gc_lane *b = right;
    return HF_COMPARE(hf_pair(a->process, a->number), hf_pair(b->process, b->number));
}

static int compare_phases(const void *left, const void *right)
{
    const hf_gc_phase *a = left;
    const hf_gc_phase *b = right;
    return a->time != b->time ? HF_COMPARE(b->time, a->time) : HF_COMPARE(a->name, b->name);
}

static int compare_times(const void *left, const void *right)
{
    return HF_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void hf_gc_lane_add(hf_gc_lane *sum, const hf_gc_lane *lane)
{
    sum->elapsed += lane->elapsed;
    sum->gc_time += lane->gc_time;
    sum->helping_time += lane->helping_time;
    sum->pauses += lane->pauses;
    sum->gaps += lane->gaps;
    sum->longest = HF_MAX(sum->longest, lane->longest);
}

void hf_gc_stats_summarise(hf_gc_stats *stats)
{
    hf_vector_sort(&stats->lanes, compare_lanes);
    hf_vector_sort(&stats->phases, compare_phases);
    hf_vector_sort(&stats->pauses, compare_times);
    for (size_t index = 0; index < stats->lanes.count; index++)
        hf_gc_lane_add(&stats->total, &stats->lanes.items[index]);
}

static hf_error *collect_all(hf_source *source, collector *collect)
{
    hf_code *code = &source->profile.code;
    HF_TRY(hf_code_intern_name(code, hf_slice_of("domain_terminate"), &collect->terminate));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("stw_handler"), &collect->helping));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("minor_allocated"), &collect->allocated));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("minor_promoted"), &collect->promoted));
    HF_TRY(source->read(source, &(hf_sink){.context = collect, .timeline = collect_event}));
    hf_gc_stats_summarise(collect->stats);

    uint64_t gaps = collect->stats->total.gaps;
    if (gaps)
        hf_warn(source->warnings, "%s: events were lost in %" PRIu64 " place%s; the figures leave those times out",
                source->name, gaps, gaps == 1 ? "" : "s");
    return NULL;
}

hf_error *hf_gc_stats_compute(hf_source *source, const hf_process_set *processes, hf_gc_stats *stats)
{
    if (!(source->profile.contents & HF_HAS_TIMELINE))
        return hf_error_create(HF_ERROR_ABSENT, "%s: it has no GC events; record them with holdfast run --timeline",
                               source->name);

    collector collect = {.processes = processes, .stats = stats, .first_time = UINT64_MAX};
    hf_error *error = collect_all(source, &collect);
    hf_spans_deinit(&collect.spans);
    hf_vector_deinit(&collect.clocks);
    hf_map_deinit(&collect.phase_by_name);
    return error;
}
