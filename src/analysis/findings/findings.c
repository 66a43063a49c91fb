#include "analysis/findings/findings.h"

#include "analysis/series/site_trends.h"

enum {
    MAX_SITES = 3
};

static hf_error *add(hf_findings *findings, hf_finding_kind kind)
{
    return hf_vector_push(&findings->list, (hf_finding){kind});
}

static bool is_notable(uint64_t part, uint64_t whole)
{
    return 100.0 * (double)part >= HF_FINDING_LEAST_PERCENT * (double)whole;
}

/* The setting's value may be NULL. */
static hf_error *tabulate(hf_samples *samples, hf_setting setting, size_t limit, hf_flat_table *table)
{
    hf_selection selection = {0};
    hf_error *error = hf_selection_open(samples, NULL, setting, &selection);
    if (!error)
        error = hf_selection_table(&selection, &(hf_flat_query){HF_BY_FUNCTION, limit}, table);
    hf_selection_close(&selection);
    return error;
}

/* The first row, and the others that are a notable part of `whole`. */
static hf_error *add_rows(hf_findings *findings, hf_finding_kind kind, const hf_flat_table *table, uint64_t whole)
{
    for (size_t i = 0; i < table->rows.count && (i == 0 || is_notable(table->rows.items[i].samples, whole)); i++)
        HF_TRY(hf_vector_push(&findings->list, (hf_finding){kind, &table->rows.items[i]}));
    return NULL;
}

static hf_error *find_cpu(hf_samples *samples, hf_findings *findings)
{
    if (findings->totals.cpu.samples == 0)
        return add(findings, HF_FOUND_NO_CPU_SAMPLE);
    HF_TRY(tabulate(samples, (hf_setting){"cpu", ""}, MAX_SITES, &findings->cpu));
    HF_TRY(add(findings, HF_FOUND_CPU_TOTAL));
    return add_rows(findings, HF_FOUND_CPU_SITE, &findings->cpu, findings->cpu.total.samples);
}

static hf_error *find_holders(hf_findings *findings)
{
    HF_TRY(hf_named_snapshot(&findings->heap->source->profile, findings->heap->snapshot, &findings->heap_moment));
    HF_TRY(hf_heap_need_dominators(findings->heap));
    return add(findings, HF_FOUND_HOLDERS);
}

static hf_error *find_growth(hf_samples *samples, hf_site_trends *trends, hf_findings *findings)
{
    const hf_allocation_totals *totals = &findings->totals.allocations;
    const hf_store *store;
    HF_TRY(hf_samples_store(samples, hf_profile_memory_measure(&samples->source->profile), &store));
    HF_TRY(hf_site_trends_compute(store, totals->duration, trends));
    size_t notable = 0;
    while (notable < HF_MIN(trends->rising.count, MAX_SITES) &&
           is_notable(trends->rising.items[notable].final_samples, totals->peak_live_samples))
        notable++;
    if (notable == 0)
        return add(findings, HF_FOUND_NO_GROWTH);

    HF_TRY(tabulate(samples, (hf_setting){"at", "end"}, SIZE_MAX, &findings->at_end));
    for (const hf_site_trend *trend = trends->rising.items; trend < trends->rising.items + notable; trend++) {
        for (size_t i = 0; i < findings->at_end.rows.count; i++) {
            const hf_flat_row *row = &findings->at_end.rows.items[i];
            if (strcmp(row->name, trend->name) == 0)
                HF_TRY(hf_vector_push(&findings->list, (hf_finding){HF_FOUND_GROWTH, row, trend->since, trend->until}));
        }
    }
    return NULL;
}

static hf_error *find_churn(hf_samples *samples, hf_findings *findings)
{
    HF_TRY(tabulate(samples, (hf_setting){0}, 1, &findings->allocated));
    return add_rows(findings, HF_FOUND_CHURN, &findings->allocated, 0);
}

static hf_error *find_sites(hf_samples *samples, hf_findings *findings)
{
    uint64_t peak = findings->totals.allocations.peak_live_samples;
    hf_site_trends trends = {0};
    hf_error *error = find_growth(samples, &trends, findings);
    hf_site_trends_deinit(&trends);
    HF_TRY(error);
    HF_TRY(tabulate(samples, (hf_setting){"at", "peak"}, MAX_SITES, &findings->at_peak));
    HF_TRY(add_rows(findings, HF_FOUND_PEAK_SITE, &findings->at_peak, peak));
    if (samples->source->profile.contents & HF_HAS_CENSUS)
        return NULL;

    HF_TRY(find_churn(samples, findings));
    if (!findings->heap)
        return samples->source->profile.snapshots.count ? NULL : add(findings, HF_FOUND_NO_SNAPSHOT);
    if ((double)findings->heap->total.outside_bytes > 2 * (double)peak * findings->at_peak.scale.per_sample)
        return add(findings, HF_FOUND_UNSAMPLED_OUTSIDE);
    return NULL;
}

hf_error *hf_findings_compute(hf_samples *samples, hf_heap *largest, bool with_holders, hf_findings *findings)
{
    unsigned contents = samples->source->profile.contents;
    findings->heap = largest;
    findings->process_count = samples->source->profile.processes.count;
    HF_TRY(hf_samples_sampled_totals(samples, NULL, &findings->totals));
    if (contents & HF_HAS_CPU)
        HF_TRY(find_cpu(samples, findings));

    bool has_samples = findings->totals.allocations.total_samples > 0;
    if (has_samples && samples->source->profile.lacks_blocks)
        return find_churn(samples, findings);
    if (has_samples)
        HF_TRY(add(findings, HF_FOUND_PEAK));
    if (largest && with_holders)
        HF_TRY(find_holders(findings));
    if (has_samples)
        return find_sites(samples, findings);
    if (contents & HF_HAS_CENSUS)
        return add(findings, HF_FOUND_NO_CENSUS);
    if (contents & HF_HAS_ALLOCATIONS)
        return add(findings,
                   hf_profile_has_stood_by(&samples->source->profile) ? HF_FOUND_STANDBY : HF_FOUND_NO_SAMPLE);
    return contents & HF_HAS_CPU ? NULL : add(findings, HF_FOUND_NO_ALLOCATIONS);
}

void hf_findings_deinit(hf_findings *findings)
{
    hf_vector_deinit(&findings->list);
    hf_flat_table_deinit(&findings->cpu);
    hf_flat_table_deinit(&findings->at_peak);
    hf_flat_table_deinit(&findings->at_end);
    hf_flat_table_deinit(&findings->allocated);
}
