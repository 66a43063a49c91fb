#include "render/viewer/overview.h"

#include "analysis/series/site_trends.h"
#include "render/figures.h"
#include "render/heap/words.h"
#include "render/info.h"
#include "render/shares.h"

enum {
    MAX_SITES = 3,
    LEAST_PERCENT = 5 /* of the peak, for a site to be worth a sentence */
};

typedef struct {
    hf_samples *samples;
    const hf_store *store;
    const hf_allocation_totals *totals;
    hf_scale scale;
    hf_buffer text; /* of the finding that is being written */
    json_t *findings;
} overview;

/* Ends the text as a finding. `at` and `site` may be NULL. */
static hf_error *add_finding(overview *state, const char *kind, const char *at, const char *site)
{
    json_t *finding = json_pack("{s:s, s:o}", "kind", kind, "text", hf_json_name(hf_buffer_text(&state->text)));
    if (at)
        finding = hf_json_set(finding, "at", hf_json_name(at));
    if (site)
        finding = hf_json_set(finding, "site", hf_json_name(site));
    state->text.length = 0;
    return json_array_append_new(state->findings, finding) == 0 ? hf_buffer_error(&state->text) : &hf_out_of_memory;
}

static hf_short_text size_of(const overview *state, uint64_t samples)
{
    return hf_format_samples(state->scale, samples);
}

static hf_error *describe_peak(overview *state)
{
    const hf_allocation_totals *totals = state->totals;
    hf_buffer_printf(&state->text, "Live memory peaks at %s (%s), %s into a run of %s",
                     size_of(state, totals->peak_live_samples).text,
                     hf_format_error(state->scale, totals->peak_live_samples).text,
                     hf_format_duration(totals->peak.time).text, hf_format_duration(totals->duration).text);
    hf_buffer_printf(&state->text, "; %s is live at the end.", size_of(state, totals->live_samples_at_end).text);
    if (totals->peak_resident_bytes)
        hf_buffer_printf(&state->text, " Resident memory reaches %s.", hf_size_text(totals->peak_resident_bytes).text);
    return add_finding(state, "peak", "peak", NULL);
}

static hf_error *add_sentences(overview *state, const hf_buffer *sentences, const hf_u32_vector *nodes,
                               const char *moment)
{
    const char *sentence = (const char *)sentences->bytes;
    for (size_t i = 0; i < nodes->count; i++, sentence += strlen(sentence) + 1) {
        hf_buffer_append_text(&state->text, sentence);
        HF_TRY(add_finding(state, "holder", moment, NULL));
        json_t *finding = json_array_get(state->findings, json_array_size(state->findings) - 1);
        if (nodes->items[i] && json_object_set_new(finding, "node", json_integer(nodes->items[i])) != 0)
            return &hf_out_of_memory;
    }
    return NULL;
}

static hf_error *describe_holders(overview *state, hf_heap *heap)
{
    json_t *info = hf_info_json(heap->source, NULL, &(hf_totals){0});
    json_t *snapshot = json_array_get(json_object_get(info, "snapshots"), heap->snapshot);
    hf_buffer sentences = {0};
    hf_u32_vector nodes = {0};
    hf_error *error = info ? hf_heap_describe_groups(heap, &sentences, &nodes) : &hf_out_of_memory;
    if (!error)
        error = add_sentences(state, &sentences, &nodes, json_string_value(json_object_get(snapshot, "moment")));
    hf_vector_deinit(&nodes);
    hf_buffer_deinit(&sentences);
    json_decref(info);
    return error;
}

/* The setting's value may be NULL. */
static hf_error *tabulate(overview *state, hf_setting selection, size_t limit, hf_flat_table *table)
{
    hf_settings settings = {&selection, selection.value ? 1 : 0};
    hf_filter filter = {0};
    hf_error *error = hf_filter_parse(&settings, state->samples->source, &filter);
    if (!error)
        error = hf_samples_table(state->samples, &filter, &(hf_flat_query){HF_BY_FUNCTION, limit}, table);
    hf_filter_deinit(&filter);
    return error;
}

static void append_position(hf_buffer *text, const char *before, hf_place place)
{
    if (*place.file)
        hf_buffer_printf(text, "%s%s:%u", before, place.file, (unsigned)place.line);
}

/* A function of the standard library says little without its caller. */
static void append_site(hf_buffer *text, const hf_flat_row *row)
{
    if (strcmp(row->name, HF_NAME_NONE) == 0) {
        hf_buffer_append_text(text, "code without debug information");
        return;
    }
    hf_buffer_append_text(text, row->name);
    const hf_flat_caller *caller = &row->callers[0];
    if (row->caller_count > 0 && caller->samples > row->samples / 2) {
        hf_buffer_printf(text, " (%scalled by %s", caller->samples < row->samples ? "mostly " : "",
                         caller->place.function);
        append_position(text, ", ", caller->place);
        hf_buffer_append_text(text, ")");
    } else if (*row->place.file) {
        append_position(text, " (", row->place);
        hf_buffer_append_text(text, ")");
    }
}

static bool is_notable(const overview *state, uint64_t samples)
{
    return hf_percent(samples, state->totals->peak_live_samples) >= LEAST_PERCENT;
}

static hf_error *describe_peak_sites(overview *state, hf_flat_table *table)
{
    HF_TRY(tabulate(state, (hf_setting){"at", "peak"}, MAX_SITES, table));
    for (size_t i = 0; i < table->rows.count && (i == 0 || is_notable(state, table->rows.items[i].samples)); i++) {
        const hf_flat_row *row = &table->rows.items[i];
        hf_buffer_printf(&state->text, "%s of the peak (%.0f%%) was allocated by ", size_of(state, row->samples).text,
                         hf_percent(row->samples, table->total_samples));
        append_site(&state->text, row);
        hf_buffer_append_text(&state->text, ".");
        HF_TRY(add_finding(state, "site", "peak", row->name));
    }
    return NULL;
}

static hf_error *describe_trend(overview *state, const hf_site_trend *trend, const hf_flat_table *at_end)
{
    for (size_t i = 0; i < at_end->rows.count; i++) {
        const hf_flat_row *row = &at_end->rows.items[i];
        if (strcmp(row->name, trend->name) != 0)
            continue;
        hf_buffer_append_text(&state->text, "Memory from ");
        append_site(&state->text, row);
        hf_buffer_printf(&state->text, " keeps growing from %s%s, to %s at the end.",
                         trend->since ? "about " : "the start",
                         trend->since ? hf_format_duration(trend->since).text : "", size_of(state, row->samples).text);
        return add_finding(state, "growth", "end", row->name);
    }
    return NULL;
}

static hf_error *describe_growth(overview *state, hf_site_trends *trends, hf_flat_table *at_end)
{
    HF_TRY(hf_site_trends_compute(state->store, state->totals->duration, trends));
    size_t notable = 0;
    while (notable < HF_MIN(trends->rising.count, MAX_SITES) &&
           is_notable(state, trends->rising.items[notable].final_samples))
        notable++;
    if (notable == 0) {
        hf_buffer_printf(&state->text, "No function with %d%% of the peak or more keeps growing until the end.",
                         LEAST_PERCENT);
        return add_finding(state, "note", NULL, NULL);
    }

    HF_TRY(tabulate(state, (hf_setting){"at", "end"}, SIZE_MAX, at_end));
    for (size_t i = 0; i < notable; i++)
        HF_TRY(describe_trend(state, &trends->rising.items[i], at_end));
    return NULL;
}

static hf_error *describe_churn(overview *state, hf_flat_table *table)
{
    HF_TRY(tabulate(state, (hf_setting){0}, 1, table));
    if (table->rows.count == 0)
        return NULL;
    const hf_flat_row *row = &table->rows.items[0];
    hf_buffer_printf(&state->text, "In all, %s was allocated; the largest share (%.0f%%) by ",
                     size_of(state, table->total_samples).text, hf_percent(row->samples, table->total_samples));
    append_site(&state->text, row);
    hf_buffer_append_text(&state->text, ".");
    return add_finding(state, "churn", NULL, row->name);
}

static hf_error *describe_sites(overview *state)
{
    hf_site_trends trends = {0};
    hf_flat_table tables[3] = {0};
    hf_error *error = describe_growth(state, &trends, &tables[0]);
    if (!error)
        error = describe_peak_sites(state, &tables[1]);
    if (!error && !(state->samples->source->profile.contents & HF_HAS_CENSUS))
        error = describe_churn(state, &tables[2]);
    for (size_t i = 0; i < HF_COUNT(tables); i++)
        hf_flat_table_deinit(&tables[i]);
    hf_site_trends_deinit(&trends);
    return error;
}

static hf_error *add_note(overview *state, const char *text)
{
    hf_buffer_append_text(&state->text, text);
    return add_finding(state, "note", NULL, NULL);
}

static hf_error *explain_outside(overview *state, const hf_heap *heap)
{
    if ((double)heap->total.outside_bytes <= 2 * (double)state->totals->peak_live_samples * state->scale.per_sample)
        return NULL;
    return add_note(state,
                    "Samples miss most of the memory outside the heap: they follow a buffer only while the block "
                    "that allocated it lives. Go by the snapshot.");
}

static hf_error *describe_memory(overview *state, hf_heap *largest)
{
    const hf_profile *profile = &state->samples->source->profile;
    if (profile->contents & HF_HAS_ALLOCATIONS) {
        HF_TRY(hf_samples_store(state->samples, false, &state->store));
        state->totals = &state->store->totals.allocations;
        state->scale = hf_scale_of(profile, false);
    }

    bool has_samples = state->totals && state->totals->total_samples > 0;
    if (has_samples)
        HF_TRY(describe_peak(state));
    if (largest)
        HF_TRY(describe_holders(state, largest));
    if (has_samples)
        HF_TRY(describe_sites(state));
    else if (profile->contents & HF_HAS_CENSUS)
        HF_TRY(add_note(state, "The heap had no census. A short run needs a smaller +RTS -i."));
    else if (state->totals)
        HF_TRY(add_note(state, "No allocation was sampled. For a short run, record with a higher --rate."));
    else if (!(profile->contents & HF_HAS_CPU))
        HF_TRY(add_note(state, "This file has no allocation samples."));

    if (!has_samples || (profile->contents & HF_HAS_CENSUS))
        return NULL;
    if (largest)
        return explain_outside(state, largest);
    return add_note(state, "This file has no heap snapshot, so it cannot say what keeps memory alive. "
                           "holdfast run takes one at the peak.");
}

static hf_error *describe_cpu_total(overview *state, const hf_cpu_totals *totals, hf_scale scale)
{
    hf_buffer_printf(&state->text, "The profile has %s%s (%s)", hf_format_samples(scale, totals->samples).text,
                     scale.per_sample > 0 ? " of CPU time" : " CPU samples",
                     hf_format_error(scale, totals->samples).text);
    if (totals->duration > 0)
        hf_buffer_printf(&state->text, ", in a run of %s", hf_format_duration(totals->duration).text);
    hf_buffer_append_text(&state->text, ".");

    double incomplete = hf_percent(totals->samples - totals->complete_stacks, totals->samples);
    if (incomplete >= 1)
        hf_buffer_printf(&state->text, " %.0f%% of the stacks are incomplete.", incomplete);
    return add_finding(state, "cpu", NULL, NULL);
}

static hf_error *describe_cpu(overview *state, hf_flat_table *table)
{
    const hf_store *store;
    if (!(state->samples->source->profile.contents & HF_HAS_CPU))
        return NULL;
    HF_TRY(hf_samples_store(state->samples, true, &store));
    if (store->totals.cpu.samples == 0)
        return add_note(state, "No CPU sample was taken: the program hardly ran.");

    HF_TRY(tabulate(state, (hf_setting){"cpu", ""}, MAX_SITES, table));
    HF_TRY(describe_cpu_total(state, &store->totals.cpu, table->scale));
    for (size_t i = 0; i < table->rows.count; i++) {
        const hf_flat_row *row = &table->rows.items[i];
        double percent = hf_percent(row->samples, table->total_samples);
        if (i > 0 && percent < LEAST_PERCENT)
            break;
        hf_buffer_printf(&state->text, "%.0f%% of the CPU time was spent in ", percent);
        append_site(&state->text, row);
        hf_buffer_append_text(&state->text, ".");
        HF_TRY(add_finding(state, "cpu", NULL, row->name));
    }
    return NULL;
}

hf_error *hf_overview_json(hf_samples *samples, hf_heap *largest, json_t **object_out)
{
    overview state = {.samples = samples, .findings = json_array()};
    hf_flat_table cpu_table = {0};
    hf_error *error = describe_cpu(&state, &cpu_table);
    hf_flat_table_deinit(&cpu_table);
    if (!error)
        error = describe_memory(&state, largest);
    if (!error)
        *object_out = json_pack("{s:O}", "findings", state.findings);
    json_decref(state.findings);
    hf_buffer_deinit(&state.text);
    return error || *object_out ? error : &hf_out_of_memory;
}
