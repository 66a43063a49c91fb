#include "analysis/timeline/gc.h"

#include <inttypes.h>

#include "analysis/timeline/spans.h"

typedef struct {
    hf_gc_lane figures;
    uint64_t last_time;
    bool running;
} followed_lane;

/* The recorder's own spans in one process. */
typedef struct {
    unsigned open;
    uint64_t last_change;
} own_work;

typedef struct {
    const hf_profile *profile;
    const hf_process_set *processes;
    hf_gc_stats *stats;
    hf_spans spans;
    hf_vector(followed_lane) lanes;
    hf_vector(own_work) own_work; /* by process */
    uint64_t shortest_kept;       /* no shorter pause can be among the longest */
    hf_map phase_by_name;         /* by the file's number for it */
    uint64_t first_time;
    uint64_t duration;
    bool knows_promoted;

    /* Names that the runtime uses. */
    hf_string_id terminate;
    hf_string_id helping;
    hf_string_id marking;
    hf_string_id allocated;
    hf_string_id promoted;
} collector;

void hf_gc_stats_deinit(hf_gc_stats *stats)
{
    hf_vector_deinit(&stats->lanes);
    hf_vector_deinit(&stats->phases);
    hf_vector_deinit(&stats->pauses);
    hf_vector_deinit(&stats->longest);
    hf_strings_deinit(&stats->phase_names);
    hf_map_deinit(&stats->lane_by_number);
    hf_map_deinit(&stats->pauses_by_length);
}

uint64_t hf_gc_percentile(const hf_gc_stats *stats, uint32_t millionths)
{
    uint64_t rank = HF_MAX((stats->total.pauses * millionths + 999999) / 1000000, 1);
    uint64_t passed = 0;
    for (size_t index = 0; index < stats->pauses.count; index++) {
        passed += *hf_map_find(&stats->pauses_by_length, stats->pauses.items[index]);
        if (passed >= rank)
            return stats->pauses.items[index];
    }
    return 0;
}

static hf_error *number_phase(collector *collect, hf_string_id name, uint64_t *number_out)
{
    hf_gc_stats *stats = collect->stats;
    const char *text = hf_code_name(&collect->profile->code, name);
    hf_string_id own_name;

    /* With its NUL, so that an empty name has a number too. */
    HF_TRY(hf_strings_intern(&stats->phase_names, text, strlen(text) + 1, &own_name));
    *number_out = own_name;
    if (own_name <= stats->phases.count)
        return NULL;
    return hf_vector_push(&stats->phases, (hf_gc_phase){hf_strings_text(&stats->phase_names, own_name), name});
}

static uint64_t leading_digits(uint64_t length)
{
    uint64_t unit = 1;
    while (length / unit >= 1000)
        unit *= 10;
    return length / unit * unit;
}

static int compare_pauses(const void *left, const void *right)
{
    const hf_gc_pause *a = left;
    const hf_gc_pause *b = right;
    if (a->length != b->length)
        return HF_COMPARE(b->length, a->length);
    return a->start != b->start ? HF_COMPARE(a->start, b->start) : HF_COMPARE(a->lane, b->lane);
}

/* Gives the length of the shortest that stays. */
static uint64_t keep_longest(hf_gc_stats *stats)
{
    hf_vector_sort(&stats->longest, compare_pauses);
    stats->longest.count = HF_MIN(stats->longest.count, stats->pause_offset + stats->pause_limit);
    return stats->longest.count ? stats->longest.items[stats->longest.count - 1].length : UINT64_MAX;
}

static hf_error *consider_pause(collector *collect, const hf_span *span, const hf_gc_lane *lane, const char *phase)
{
    hf_gc_stats *stats = collect->stats;
    if (stats->is_sum || span->end - span->start < collect->shortest_kept)
        return NULL;

    HF_TRY(hf_vector_extend(&collect->own_work, (size_t)lane->process + 1));
    const own_work *own = &collect->own_work.items[lane->process];
    HF_TRY(hf_vector_push(&stats->longest,
                          (hf_gc_pause){span->start, span->end - span->start,
                                        hf_profile_process(collect->profile, lane->process)->pid, lane->number, phase,
                                        own->open || own->last_change > span->start}));
    if (stats->longest.count / 2 > stats->pause_offset + stats->pause_limit)
        collect->shortest_kept = keep_longest(stats);
    return NULL;
}

static hf_error *follow_own_work(collector *collect, const hf_timeline_event *event)
{
    if (!hf_slice_starts_with(hf_slice_of(hf_code_name(&collect->profile->code, event->name)), HF_OWN_SPAN_PREFIX))
        return NULL;

    HF_TRY(hf_vector_extend(&collect->own_work, (size_t)event->process + 1));
    own_work *own = &collect->own_work.items[event->process];
    if (own->open)
        collect->stats->own_time += event->time - own->last_change;
    own->last_change = event->time;
    if (event->kind == HF_TIMELINE_BEGIN)
        collect->stats->own_stops += own->open++ == 0;
    else
        own->open -= own->open > 0;
    return NULL;
}

static hf_error *add_span(collector *collect, const hf_span *span)
{
    hf_gc_stats *stats = collect->stats;
    uint64_t time = span->end - span->start;
    uint64_t *number = hf_map_slot(&collect->phase_by_name, span->name);
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0)
        HF_TRY(number_phase(collect, span->name, number));
    hf_gc_phase *phase = &stats->phases.items[*number - 1];
    phase->count++;
    phase->time += time;
    phase->longest = HF_MAX(phase->longest, time);

    hf_gc_lane *lane = &collect->lanes.items[span->lane].figures;
    if (span->name == collect->helping && !span->in_pause)
        lane->helping_time += time;
    if (!hf_span_is_pause(span))
        return NULL;
    lane->pauses++;
    lane->gc_time += time;
    lane->longest = HF_MAX(lane->longest, time);
    lane->elapsed = HF_MAX(lane->elapsed, lane->gc_time);
    HF_TRY(consider_pause(collect, span, lane, phase->name));
    if (lane->is_collector)
        return NULL;
    uint64_t *count = hf_map_slot(&stats->pauses_by_length, stats->is_sum ? leading_digits(time) : time);
    if (!count)
        return &hf_out_of_memory;
    ++*count;
    return NULL;
}

static hf_error *advance_lane(collector *collect, const hf_timeline_event *event, uint32_t index)
{
    HF_TRY(hf_vector_extend(&collect->lanes, (size_t)index + 1));
    followed_lane *lane = &collect->lanes.items[index];
    lane->figures.process = event->process;
    lane->figures.number = event->lane;
    if (event->kind == HF_TIMELINE_LOST)
        lane->figures.gaps++;
    else if (lane->running)
        lane->figures.elapsed += event->time - lane->last_time;
    lane->figures.is_collector |= event->kind == HF_TIMELINE_BEGIN && event->name == collect->marking;
    lane->last_time = event->time;
    lane->running = event->kind != HF_TIMELINE_NOTE || event->name != collect->terminate;
    return NULL;
}

static void add_counter(collector *collect, const hf_timeline_event *event)
{
    uint64_t bytes = event->value > 0 && event->value < 1e15 ? (uint64_t)event->value : 0;
    if (event->name == collect->allocated)
        collect->stats->allocated_bytes += bytes;
    if (event->name == collect->promoted) {
        collect->stats->promoted_bytes += bytes;
        collect->knows_promoted = true;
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
    collect->duration = event->time - collect->first_time;
    if (event->kind == HF_TIMELINE_COUNTER && event->of_runtime)
        add_counter(collect, event);
    if (event->span == HF_SPAN_USER && (event->kind == HF_TIMELINE_BEGIN || event->kind == HF_TIMELINE_END))
        return follow_own_work(collect, event);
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
    return a->time != b->time ? HF_COMPARE(b->time, a->time) : HF_COMPARE(a->order, b->order);
}

static int compare_times(const void *left, const void *right)
{
    return HF_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void add_figures(hf_gc_lane *sum, const hf_gc_lane *lane)
{
    sum->elapsed += lane->elapsed;
    sum->gc_time += lane->gc_time;
    sum->helping_time += lane->helping_time;
    sum->pauses += lane->pauses;
    sum->gaps += lane->gaps;
    sum->longest = HF_MAX(sum->longest, lane->longest);
}

hf_error *hf_gc_stats_finish(hf_gc_stats *stats)
{
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&stats->pauses_by_length, &position));)
        HF_TRY(hf_vector_push(&stats->pauses, entry->key));
    hf_vector_sort(&stats->lanes, compare_lanes);
    hf_vector_sort(&stats->phases, compare_phases);
    hf_vector_sort(&stats->pauses, compare_times);
    keep_longest(stats);
    for (size_t index = 0; index < stats->lanes.count; index++) {
        if (!stats->lanes.items[index].is_collector)
            add_figures(&stats->total, &stats->lanes.items[index]);
    }
    return NULL;
}

static hf_error *add_lane(hf_gc_stats *stats, const hf_profile *profile, const hf_gc_lane *added)
{
    uint32_t process = stats->is_sum ? 0 : added->process;
    uint64_t *place =
        hf_map_slot(&stats->lane_by_number, hf_pair(process, added->is_collector ? UINT32_MAX : added->number));
    if (!place)
        return &hf_out_of_memory;
    if (*place == 0) {
        HF_TRY(hf_vector_push(&stats->lanes, (hf_gc_lane){process, profile->processes.items[added->process].pid,
                                                          added->number, .is_collector = added->is_collector}));
        *place = stats->lanes.count;
    }
    add_figures(&stats->lanes.items[*place - 1], added);
    return NULL;
}

static hf_error *collect_all(hf_source *source, collector *collect)
{
    hf_code *code = &source->profile.code;
    HF_TRY(hf_code_intern_name(code, hf_slice_of("domain_terminate"), &collect->terminate));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("stw_handler"), &collect->helping));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("concurrent mark"), &collect->marking));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("minor_allocated"), &collect->allocated));
    HF_TRY(hf_code_intern_name(code, hf_slice_of("minor_promoted"), &collect->promoted));
    HF_TRY(source->read(source, &(hf_sink){.context = collect, .timeline = collect_event}));

    hf_gc_stats *stats = collect->stats;
    stats->knows_promoted = collect->knows_promoted && (stats->file_count == 0 || stats->knows_promoted);
    stats->has_many_processes = !stats->is_sum && source->profile.processes.count > 1;
    stats->duration += collect->duration;
    stats->file_count++;

    uint64_t gaps = 0;
    for (size_t index = 0; index < collect->lanes.count; index++) {
        gaps += collect->lanes.items[index].figures.gaps;
        HF_TRY(add_lane(stats, &source->profile, &collect->lanes.items[index].figures));
    }
    if (gaps)
        hf_warn(source->warnings, "%s: events were lost in %" PRIu64 " place%s; the figures leave those times out",
                source->name, gaps, gaps == 1 ? "" : "s");
    return NULL;
}

hf_error *hf_gc_stats_add(hf_gc_stats *stats, hf_source *source, const hf_process_set *processes)
{
    if (!(source->profile.contents & HF_HAS_TIMELINE))
        return hf_error_create(HF_ERROR_ABSENT, "%s: it has no GC events; record them with holdfast run --timeline",
                               source->name);

    collector collect = {&source->profile, processes, stats, .first_time = UINT64_MAX};
    hf_error *error = collect_all(source, &collect);
    hf_spans_deinit(&collect.spans);
    hf_vector_deinit(&collect.lanes);
    hf_vector_deinit(&collect.own_work);
    hf_map_deinit(&collect.phase_by_name);
    return error;
}
