#include "analysis/live/vitals.h"

#include "recording/records.h"

#define SECOND UINT64_C(1000000000)
#define RATE_SPAN (5 * SECOND)
#define SHORTEST_SLICE (10 * SECOND)

enum {
    SLICES = 200,
    NOTABLE_BYTES = 8 << 20,
};

static void free_blocks(hf_vital_blocks *blocks)
{
    hf_live_blocks_deinit(&blocks->places);
    hf_vector_deinit(&blocks->list);
    hf_vector_deinit(&blocks->vacant);
}

static hf_error *keep_block(hf_vital_blocks *blocks, const hf_allocation *allocation, hf_site_block block)
{
    size_t place = blocks->vacant.count ? (size_t)blocks->vacant.items[--blocks->vacant.count] : blocks->list.count;
    HF_TRY(hf_vector_extend(&blocks->list, place + 1));
    blocks->list.items[place] = block;
    return hf_live_blocks_add(&blocks->places, allocation->process, allocation->id, place);
}

static void rewind_ledger(hf_vital_ledger *ledger, bool is_same_file)
{
    hf_bookmark_deinit(&ledger->bookmark);
    hf_named_sites_forget_source(&ledger->sites);
    ledger->counted_until = is_same_file ? ledger->reached : 0;
    ledger->is_outdated = true;
}

static void rewind_gc(hf_vitals *vitals)
{
    hf_bookmark_deinit(&vitals->gc_bookmark);
    hf_gc_share_deinit(&vitals->gc);
}

void hf_vitals_deinit(hf_vitals *vitals)
{
    for (hf_vital_ledger *ledger = vitals->ledgers; ledger < vitals->ledgers + HF_COUNT(vitals->ledgers); ledger++) {
        hf_bookmark_deinit(&ledger->bookmark);
        hf_named_sites_deinit(&ledger->sites);
        hf_site_growth_deinit(&ledger->growth);
        free_blocks(&ledger->blocks);
        free_blocks(&ledger->earlier);
    }
    rewind_gc(vitals);
    hf_vector_deinit(&vitals->processes);
}

void hf_vitals_change_source(hf_vitals *vitals, hf_source *source, bool is_same_file)
{
    for (size_t index = 0; index < HF_COUNT(vitals->ledgers); index++) {
        hf_vital_ledger *ledger = &vitals->ledgers[index];
        hf_scale scale = hf_scale_of(&source->profile, index ? HF_MEASURE_NATIVE : HF_MEASURE_ALLOCATIONS);
        rewind_ledger(ledger, is_same_file);

        /* The sampler of C's memory comes to a new part only when it next writes. */
        scale = index && scale.per_sample == 0 ? ledger->scale : scale;

        /* Several processes come to a new part one by one, which would look like growth. */
        if (scale.per_sample != ledger->scale.per_sample || (!is_same_file && vitals->has_several_processes)) {
            hf_site_growth_deinit(&ledger->growth);
            free_blocks(&ledger->blocks);
        }
        ledger->vitals = vitals;
        ledger->scale = scale;
        ledger->sites.is_own_file = vitals->is_own_file;
    }
    rewind_gc(vitals);
    vitals->origin = source->profile.start_unix_ns;
    vitals->start = vitals->source ? vitals->start : vitals->origin;
    vitals->clock = HF_MAX(vitals->clock, vitals->start);
    vitals->source = source;
    vitals->read_until = 0;
    vitals->marks_read = 0;
}

static bool is_of_c(const hf_vital_ledger *ledger)
{
    return ledger != ledger->vitals->ledgers;
}

static void advance_levels(hf_vitals *vitals, uint64_t time)
{
    vitals->clock = HF_MAX(vitals->clock, time);
    for (size_t vital = 0; vital < HF_VITAL_COUNT; vital++)
        hf_level_advance(&vitals->levels[vital], time);
}

/* Whether the event at this time of the source's is counted for the first time. */
static bool reach(hf_vital_ledger *ledger, uint64_t time)
{
    hf_vitals *vitals = ledger->vitals;
    time += vitals->origin;
    ledger->reached = HF_MAX(ledger->reached, time);
    hf_site_growth_advance(&ledger->growth, time);
    if (!is_of_c(ledger))
        advance_levels(vitals, time);
    if (ledger->is_outdated) {
        free_blocks(&ledger->earlier);
        ledger->earlier = ledger->blocks;
        ledger->blocks = (hf_vital_blocks){0};
        hf_site_growth_forget_blocks(&ledger->growth);
        ledger->samples = 0;
        ledger->is_outdated = false;
        vitals->processes.count = is_of_c(ledger) ? vitals->processes.count : 0;
        vitals->sum = is_of_c(ledger) ? vitals->sum : (hf_process_vitals){0};
    }
    return time > ledger->counted_until;
}

static void show_live(hf_vital_ledger *ledger)
{
    if (!is_of_c(ledger))
        hf_level_set(&ledger->vitals->levels[HF_VITAL_LIVE],
                     (hf_level_point){(uint64_t)((double)ledger->samples * ledger->scale.per_sample), true});
}

static uint64_t birth_of(const hf_vital_ledger *ledger, const hf_allocation *allocation)
{
    uint64_t time = ledger->vitals->origin + allocation->time;
    hf_block_event same = {.id = allocation->id, .process = allocation->process};
    const uint64_t *place = allocation->carried ? hf_live_blocks_find(&ledger->earlier.places, &same) : NULL;
    return place ? HF_MIN(ledger->earlier.list.items[*place].birth, time) : time;
}

static hf_error *on_allocation(void *context, const hf_allocation *allocation)
{
    hf_vital_ledger *ledger = context;
    hf_vitals *vitals = ledger->vitals;
    if (!hf_vitals_count(vitals, allocation->process))
        return NULL;

    uint64_t samples = allocation->samples;
    bool is_new = reach(ledger, allocation->time);
    hf_site_block block = {birth_of(ledger, allocation), samples};
    HF_TRY(hf_named_sites_find(&ledger->sites, &vitals->source->profile, allocation->process, &allocation->stack,
                               &block.site));
    HF_TRY(hf_site_growth_add(&ledger->growth, block));
    ledger->samples += samples;
    vitals->is_carrying = allocation->carried;
    if (is_new && !allocation->carried && !is_of_c(ledger)) {
        vitals->last_sample = vitals->origin + allocation->time;
        hf_flow_add(&vitals->allocated, vitals->last_sample, (double)samples * ledger->scale.per_sample);
    }
    if (is_new)
        show_live(ledger);
    return keep_block(&ledger->blocks, allocation, block);
}

static hf_error *remove_block(void *context, uint64_t place, hf_instant end)
{
    hf_vital_ledger *ledger = context;
    hf_site_block block = ledger->blocks.list.items[place];
    bool is_new = ledger->vitals->origin + end.time > ledger->counted_until;
    hf_site_growth_remove(&ledger->growth, block, is_new);
    ledger->samples -= block.samples;
    if (is_new)
        show_live(ledger);
    return hf_vector_push(&ledger->blocks.vacant, place);
}

static hf_error *on_collection(void *context, const hf_block_event *event)
{
    hf_vital_ledger *ledger = context;
    uint64_t place;
    if (!hf_vitals_count(ledger->vitals, event->process))
        return NULL;
    reach(ledger, event->time);
    if (!hf_live_blocks_remove(&ledger->blocks.places, event, &place))
        return NULL;
    return remove_block(ledger, place, (hf_instant){event->time});
}

/* A process that stands by tells only its resident size, so the figure for C may be left far behind. */
static void doubt_c(hf_vitals *vitals)
{
    uint64_t now = vitals->sum.bytes[HF_VITAL_RESIDENT];
    uint64_t then = vitals->resident_at_survey;
    if (HF_MAX(now, then) - HF_MIN(now, then) > HF_MAX(then / 8, (uint64_t)NOTABLE_BYTES))
        hf_level_set(&vitals->levels[HF_VITAL_OF_C], (hf_level_point){0});
}

static hf_error *set_size(hf_vital_ledger *ledger, uint32_t process, uint64_t time, hf_vital vital, uint64_t bytes)
{
    hf_vitals *vitals = ledger->vitals;
    if (is_of_c(ledger) || !hf_vitals_count(vitals, process))
        return NULL;
    bool is_new = reach(ledger, time);
    HF_TRY(hf_vector_extend(&vitals->processes, (size_t)process + 1));
    uint64_t *own = &vitals->processes.items[process].bytes[vital];
    vitals->sum.bytes[vital] += bytes - *own;
    *own = bytes;
    if (is_new && vitals->sum.bytes[vital] > 0)
        hf_level_set(&vitals->levels[vital], (hf_level_point){vitals->sum.bytes[vital], true});
    if (vital == HF_VITAL_OF_C)
        vitals->resident_at_survey = vitals->sum.bytes[HF_VITAL_RESIDENT];
    else if (is_new)
        doubt_c(vitals);
    return NULL;
}

static hf_error *on_gauge(void *context, const hf_gauge *gauge)
{
    return gauge->resident_bytes
               ? set_size(context, gauge->process, gauge->time, HF_VITAL_RESIDENT, gauge->resident_bytes)
               : NULL;
}

static hf_error *on_survey(void *context, const hf_survey *survey)
{
    HF_TRY(on_gauge(context, &(hf_gauge){survey->time, survey->process, 0, survey->bytes[HF_SURVEY_RESIDENT]}));
    if (!(survey->flags & HF_SURVEY_HAS_ALLOCATOR))
        return NULL;
    return set_size(context, survey->process, survey->time, HF_VITAL_OF_C,
                    HF_MAX(survey->bytes[HF_SURVEY_C_IN_USE], 1));
}

static hf_error *on_process_end(void *context, uint32_t process, uint64_t time)
{
    hf_vital_ledger *ledger = context;
    if (ledger->vitals->key)
        return NULL;
    reach(ledger, time);
    HF_TRY(set_size(ledger, process, time, HF_VITAL_RESIDENT, 0));
    HF_TRY(set_size(ledger, process, time, HF_VITAL_OF_C, 0));
    return hf_live_blocks_drain(&ledger->blocks.places, process, (hf_instant){time}, remove_block, ledger);
}

static hf_error *on_timeline(void *context, const hf_timeline_event *event)
{
    hf_vitals *vitals = context;
    return hf_vitals_count(vitals, event->process) ? hf_gc_share_add(&vitals->gc, event) : NULL;
}

static hf_error *read_ledger(hf_vital_ledger *ledger, uint64_t until)
{
    hf_source *source = ledger->vitals->source;
    hf_sink sink = {ledger,
                    .is_native = is_of_c(ledger),
                    .allocation = on_allocation,
                    .collection = on_collection,
                    .gauge = on_gauge,
                    .survey = on_survey,
                    .process_end = on_process_end};
    ledger->bookmark.until = source->profile.processes.count > 1 ? HF_MIN(until, source->settled_time) : until;
    HF_TRY(hf_source_read_from(source, &ledger->bookmark, &sink));
    if (ledger->bookmark.is_overtaken) {
        rewind_ledger(ledger, true);
        ledger->vitals->read_until = 0;
    }
    return NULL;
}

/* Even one process has several streams in its timeline. */
static hf_error *read_gc(hf_vitals *vitals, uint64_t until)
{
    vitals->gc_bookmark.until = HF_MIN(until, vitals->source->settled_time);
    HF_TRY(hf_source_read_from(vitals->source, &vitals->gc_bookmark, &(hf_sink){vitals, .timeline = on_timeline}));
    if (vitals->gc_bookmark.is_overtaken) {
        rewind_gc(vitals);
        vitals->read_until = 0;
    }
    return NULL;
}

static void read_switches(hf_vitals *vitals)
{
    const hf_profile *profile = &vitals->source->profile;
    for (uint32_t index = 0; !vitals->switched_off && index < profile->processes.count; index++) {
        if (profile->processes.items[index].has_stood_by && hf_vitals_count(vitals, index))
            vitals->switched_off = vitals->origin + profile->processes.items[index].standby_time;
    }
    if (!vitals->switched_off || vitals->marks_read == profile->marks.count)
        return;

    /* Marks are kept in time order, so a new one may lie anywhere. */
    vitals->marks_read = profile->marks.count;
    for (const hf_mark *mark = profile->marks.items; mark < profile->marks.items + profile->marks.count; mark++) {
        const char *name = hf_vitals_count(vitals, mark->process) ? hf_code_name(&profile->code, mark->name) : "";
        if (strcmp(name, HF_MARK_SAMPLING_ON) == 0)
            vitals->switched_on = HF_MAX(vitals->switched_on, vitals->origin + mark->time);
        if (strcmp(name, HF_MARK_SAMPLING_OFF) == 0)
            vitals->switched_off = HF_MAX(vitals->switched_off, vitals->origin + mark->time);
    }
}

/* A later part of a recording tells only that its process has stood by. A sample then shows that it no longer does,
 * unless it may have been drawn before the switch. */
static bool is_switched_on(const hf_vitals *vitals)
{
    return vitals->switched_on >= vitals->switched_off ||
           (!vitals->switched_on && vitals->last_sample > vitals->switched_off + SECOND);
}

hf_error *hf_vitals_read(hf_vitals *vitals, bool *has_all_out)
{
    const hf_source *source = vitals->source;
    uint64_t slice_end = vitals->read_until + HF_MAX(source->latest_time / SLICES, SHORTEST_SLICE);
    uint64_t until = slice_end < source->latest_time ? slice_end : UINT64_MAX;
    vitals->read_until = HF_MAX(HF_MIN(slice_end, source->latest_time), 1);
    vitals->has_several_processes = !vitals->key && source->profile.processes.count > 1;
    vitals->is_carrying = false;
    read_switches(vitals);
    HF_TRY(read_ledger(&vitals->ledgers[0], until));
    if (hf_profile_has(&source->profile, HF_MEASURE_NATIVE))
        HF_TRY(read_ledger(&vitals->ledgers[1], until));
    HF_TRY(read_gc(vitals, until));
    *has_all_out = until == UINT64_MAX && vitals->read_until > 0;
    return NULL;
}

void hf_vitals_wait_until(hf_vitals *vitals, uint64_t now)
{
    uint64_t until = vitals->ledgers[0].bookmark.until;
    uint64_t time = now - HF_MIN(now, HF_WRITING_DELAY / 2);
    time = until == UINT64_MAX ? time : HF_MIN(time, vitals->origin + until);
    if (vitals->is_carrying)
        return;
    advance_levels(vitals, time);
    for (size_t index = 0; index < HF_COUNT(vitals->ledgers); index++)
        hf_site_growth_advance(&vitals->ledgers[index].growth, time);
}

static void add_growing_sites(const hf_vital_ledger *ledger, hf_vital_trends *trends)
{
    double per_sample = ledger->scale.per_sample;
    double seconds = (double)hf_site_growth_span(&ledger->growth) / SECOND;
    for (uint32_t site = 0; site < ledger->growth.sites.count; site++) {
        double error;
        double growth = (double)hf_site_growth_of(&ledger->growth, site, ledger->scale, &error) * per_sample;
        size_t rank = trends->site_count;
        while (growth > 0 && rank > 0 && trends->sites[rank - 1].bytes_per_second < growth / seconds)
            rank--;
        if (growth == 0 || rank == HF_MAX_GROWING_SITES)
            continue;
        trends->site_count += trends->site_count < HF_MAX_GROWING_SITES;
        memmove(&trends->sites[rank + 1], &trends->sites[rank],
                (trends->site_count - 1 - rank) * sizeof *trends->sites);
        trends->sites[rank] = (hf_growing_site){hf_named_sites_place(&ledger->sites, site),
                                                is_of_c(ledger),
                                                (double)ledger->growth.sites.items[site].live * per_sample,
                                                growth,
                                                error * per_sample,
                                                growth / seconds};
    }
}

/* The start of the steps of a flow that stand for the time up to `end`. */
static uint64_t start_of_span(uint64_t end)
{
    uint64_t start = end - HF_MIN(end, RATE_SPAN);
    return start - start % HF_FLOW_STEP;
}

void hf_vitals_trends(const hf_vitals *vitals, hf_vital_trends *trends)
{
    const hf_vital_ledger *own = &vitals->ledgers[0];
    *trends = (hf_vital_trends){.allocated_per_second = -1, .has_stood_by = vitals->switched_off > 0};
    trends->is_sampling = own->scale.per_sample > 0 && is_switched_on(vitals);
    trends->live_error = hf_scale_error(own->scale, own->samples) * own->scale.per_sample;

    uint64_t from = HF_MAX(start_of_span(vitals->clock), HF_MAX(vitals->start, vitals->switched_on));
    if (trends->is_sampling && vitals->clock > from)
        trends->allocated_per_second =
            hf_flow_sum(&vitals->allocated, from, vitals->clock + 1) * SECOND / (double)(vitals->clock - from);

    uint64_t end = HF_MIN(vitals->clock - HF_MIN(vitals->clock, vitals->origin), vitals->gc_bookmark.until);
    end = HF_MAX(end, vitals->gc.last_time);
    trends->gc_percent = hf_gc_share_percent(&vitals->gc, start_of_span(end), end);

    trends->growth_span = trends->is_sampling ? hf_site_growth_span(&own->growth) : 0;
    for (size_t index = 0; trends->growth_span && index < HF_COUNT(vitals->ledgers); index++)
        add_growing_sites(&vitals->ledgers[index], trends);
}
