#include "analysis/findings/explanation.h"

#include "analysis/stacks/sites.h"

enum {
    PROCESSES = 20,          /* that are shown whatever the limit */
    NOTABLE_PERCENT = 10,    /* of the snapshot for an owner, and of an owner for its second site */
    OWN_SITE_PERCENT = 5,    /* of an owner */
    TELLING_PERCENT = 25,    /* likewise: with less in its first site, only the largest owner gets a sentence */
    SUFFICIENT_PERCENT = 75, /* likewise: a site with as much stands alone */
    NEAR_PEAK_PERCENT = 90,  /* of the largest process, for the snapshot's own to stand for it */
};

static bool is_at_least(uint64_t part, uint64_t whole, unsigned percent)
{
    return part > 0 && 100.0 * (double)part >= percent * (double)whole;
}

static bool is_own(const hf_code *code, const hf_heap_site *site)
{
    return site->innermost.function != 0 && hf_frame_origin(code, &site->innermost) == HF_CODE_OWN;
}

static bool is_installed(const hf_code *code, const hf_heap_site *site)
{
    return hf_frame_origin(code, &site->innermost) == HF_CODE_INSTALLED;
}

/* Takes the heaviest site out of `samples`, which is by site. Without a site if none is left. */
static hf_main_site take_heaviest(const hf_heap_table *table, uint64_t *samples, uint64_t all_samples, bool only_own)
{
    size_t best = 0;
    for (size_t site = 1; site < table->sites.list.count; site++) {
        if (samples[site] > samples[best] && (!only_own || is_own(table->heap->code, &table->sites.list.items[site])))
            best = site;
    }
    hf_main_site heaviest = {best ? &table->sites.list.items[best] : NULL, samples[best], all_samples};
    samples[best] = 0;
    return heaviest;
}

static void choose_sites(const hf_heap_table *table, uint64_t *samples, uint64_t all_samples, hf_owner_sites *owner)
{
    hf_main_site first = take_heaviest(table, samples, all_samples, false);
    if (!first.site)
        return;
    owner->sites[owner->site_count++] = first;

    /* A library's frames may hide their caller, as a tail call or a scheduler does. */
    bool needs_own = is_installed(table->heap->code, first.site);
    if (!needs_own && is_at_least(first.samples, all_samples, SUFFICIENT_PERCENT))
        return;
    hf_main_site second = take_heaviest(table, samples, all_samples, needs_own);
    if (is_at_least(second.samples, all_samples, needs_own ? OWN_SITE_PERCENT : NOTABLE_PERCENT))
        owner->sites[owner->site_count++] = second;
}

static hf_error *find_sites(const hf_heap_table *table, bool outside, hf_owner_sites *owner)
{
    const hf_heap *heap = table->heap;
    uint64_t *samples = hf_array_new(uint64_t, table->sites.list.count);
    if (!samples)
        return &hf_out_of_memory;
    uint64_t all_samples = 0;
    for (size_t index = 0; index < heap->graph.samples.count; index++) {
        const hf_node_sample *sample = &heap->graph.samples.items[index];
        if (hf_owner_row(&heap->owners, heap->owners.of_node[sample->node]) != owner->row->id)
            continue;
        hf_sample_sum sum = hf_sample_sum_of(&heap->graph, sample);
        uint64_t count = outside ? sum.outside_samples : sum.samples;
        samples[table->sites.of_stack[sample->stack]] += count;
        all_samples += count;
    }
    uint64_t whole = outside ? all_samples
                             : hf_heap_whole(heap, (hf_sample_sum){.samples = all_samples}, owner->row->amount).samples;
    owner->is_partly_sampled = whole > all_samples;
    choose_sites(table, samples, whole, owner);
    hf_free(samples);
    return NULL;
}

static hf_error *find_allocators(hf_explanation *explanation)
{
    const hf_heap_table *table = &explanation->report.table;
    bool outside = explanation->owners == &explanation->report.outside;
    uint64_t shown = explanation->leaves_out_outside ? table->total.bytes : hf_amount_weight(table->total);
    for (size_t index = 0; index < HF_MIN(explanation->owners->rows.count, (size_t)HF_EXPLAINED_OWNERS); index++) {
        hf_owner_sites owner = {&explanation->owners->rows.items[index]};
        if (index > 0 && !is_at_least(hf_amount_weight(owner.row->amount), shown, NOTABLE_PERCENT))
            break;
        HF_TRY(find_sites(table, outside, &owner));
        if (owner.site_count > 0 &&
            (index == 0 || is_at_least(owner.sites->samples, owner.sites->all_samples, TELLING_PERCENT)))
            explanation->allocators[explanation->allocator_count++] = owner;
    }
    return NULL;
}

static hf_error *explain_heap(hf_heap *heap, hf_explanation *explanation)
{
    hf_heap_report *report = &explanation->report;
    report->files = (hf_heap_files){.heap = heap, .count = 1};
    HF_TRY(hf_heap_report_add(report, &(hf_settings){&(hf_setting){"by", "owner"}, 1, 1}));
    HF_TRY(hf_heap_report_finish(report, explanation->limit));

    explanation->is_largest = hf_largest_snapshot(&heap->source->profile, NULL) == heap->snapshot;
    return hf_named_snapshot(&heap->source->profile, heap->snapshot, &explanation->moment);
}

static hf_error *tabulate(hf_samples *samples, const hf_settings *settings, hf_setting added, size_t limit,
                          hf_sampled_view *view)
{
    HF_TRY(hf_selection_open(samples, settings, added, &view->selection));
    return hf_selection_table(&view->selection, &(hf_flat_query){.limit = limit}, &view->table);
}

static hf_error *explain_samples(hf_samples *samples, const hf_settings *processes, const char *at,
                                 hf_explanation *explanation)
{
    const hf_profile *profile = &samples->source->profile;
    const hf_heap *heap = explanation->report.files.heap;
    if (profile->contents & HF_HAS_CPU)
        HF_TRY(tabulate(samples, processes, (hf_setting){"cpu", ""}, explanation->limit, &explanation->cpu));
    if (!heap && (profile->contents & HF_HAS_MEMORY))
        HF_TRY(tabulate(samples, processes, (hf_setting){"at", at}, explanation->limit, &explanation->live));
    if (heap || profile->processes.count > 1)
        HF_TRY(hf_process_peaks_compute(samples, processes, &explanation->processes));
    explanation->shown_processes = HF_MIN(explanation->processes.count, HF_MAX(explanation->limit, (size_t)PROCESSES));

    for (size_t index = 0; heap && index < explanation->processes.count; index++) {
        const hf_process_peak *peak = &explanation->processes.items[index];
        if (peak->largest != hf_heap_entry(heap) || strcmp(hf_code_name(heap->code, peak->largest->name), "peak") != 0)
            continue;
        explanation->is_peak = true;

        /* A buffer can outlive its sample, so the snapshot may have more than the samples ever had. */
        double sampled = (double)peak->peak_samples * hf_scale_of(profile, HF_MEASURE_ALLOCATIONS).per_sample;
        if (sampled > (double)hf_amount_weight(heap->total) &&
            hf_process_peak_was_missed(profile, peak, heap->graph.memory.minor_heaps))
            explanation->missed_peak = peak;
    }
    return NULL;
}

static hf_error *find_resident_peak(const hf_settings *settings, const hf_snapshot_sizes *snapshot,
                                    hf_explanation *explanation)
{
    const hf_process_history *history = explanation->causes.history;
    hf_process_set processes = {0};
    uint32_t largest = 0;
    hf_error *error = hf_process_set_parse(settings, history->source, &processes);
    if (!error && hf_largest_process(history, &processes, &largest))
        explanation->peak = hf_resident_peak_of(history, largest, snapshot);
    hf_process_set_deinit(&processes);
    if (!snapshot)
        return error;
    hf_resident_peak own = hf_resident_peak_of(history, snapshot->process, snapshot);
    if (is_at_least(own.parts.resident, explanation->peak.parts.resident, NEAR_PEAK_PERCENT))
        explanation->peak = own;
    return error;
}

static hf_error *explain_process(const hf_settings *settings, hf_explanation *explanation)
{
    const hf_heap *heap = explanation->report.files.heap;
    hf_snapshot_sizes sizes = heap ? hf_snapshot_sizes_of(heap) : (hf_snapshot_sizes){0};
    const hf_snapshot_sizes *snapshot = heap ? &sizes : NULL;
    HF_TRY(find_resident_peak(settings, snapshot, explanation));
    if (snapshot)
        explanation->at_snapshot = hf_parts_of_snapshot(explanation->causes.history, snapshot);

    const char *at = hf_settings_get(settings, "at");
    explanation->starts_at_peak =
        (!at || strcmp(at, "peak") == 0 || explanation->is_largest) && explanation->peak.parts.resident > 0;
    explanation->causes.size =
        explanation->starts_at_peak ? explanation->peak : (hf_resident_peak){explanation->at_snapshot};
    HF_TRY(hf_process_causes_find(&explanation->causes, snapshot));

    /* Whoever names a moment other than the peak wants its owners. */
    explanation->causes.dwarfs_snapshot &= explanation->starts_at_peak;
    return NULL;
}

/* C blocks that no value points at are in the snapshot, but have no owner to look into. */
static hf_error *choose_owners(hf_explanation *explanation)
{
    const hf_heap_report *report = &explanation->report;
    const hf_process_causes *causes = &explanation->causes;
    explanation->leaves_out_outside = causes->c_sites.count > 0 && causes->snapshot.time > 0 &&
                                      !hf_has_notable_outside(hf_owned_amount(&causes->snapshot));
    bool is_outside = hf_is_mostly_outside(report->table.total) && !explanation->leaves_out_outside;
    explanation->owners = is_outside ? &report->outside : &report->blocks;
    return find_allocators(explanation);
}

hf_error *hf_explanation_compute(hf_samples *samples, hf_heap *heap, const hf_settings *settings,
                                 hf_explanation *explanation)
{
    explanation->source = samples->source;
    if (heap)
        HF_TRY(explain_heap(heap, explanation));

    hf_settings processes = {0};
    hf_error *error = NULL;
    const char *process;
    for (size_t position = 0; !error && (process = hf_settings_next(settings, "process", &position));)
        error = hf_vector_push(&processes, (hf_setting){"process", process});
    const char *at = hf_settings_get(settings, "at");
    if (!error)
        error = explain_samples(samples, &processes, at || samples->source->profile.lacks_blocks ? at : "peak",
                                explanation);
    hf_vector_deinit(&processes);
    HF_TRY(error);
    HF_TRY(explain_process(settings, explanation));
    return heap ? choose_owners(explanation) : NULL;
}

static void close_view(hf_sampled_view *view)
{
    hf_flat_table_deinit(&view->table);
    hf_selection_close(&view->selection);
}

void hf_explanation_deinit(hf_explanation *explanation)
{
    hf_heap_report_deinit(&explanation->report);
    close_view(&explanation->live);
    close_view(&explanation->cpu);
    hf_vector_deinit(&explanation->processes);
}
