#include "render/heap/words.h"
#include "render/info.h"

/* `at` is the moment that a click on the finding shows. */
static const struct {
    const char *kind;
    const char *at;
    const char *text;
} kinds[HF_FINDING_KIND_COUNT] = {
    [HF_FOUND_CPU_TOTAL] = {"cpu"},
    [HF_FOUND_PEAK] = {"peak", "peak"},
    [HF_FOUND_CPU_SITE] = {"cpu"},
    [HF_FOUND_PEAK_SITE] = {"site", "peak"},
    [HF_FOUND_GROWTH] = {"growth", "end"},
    [HF_FOUND_CHURN] = {"churn"},
    [HF_FOUND_NO_GROWTH] = {"note"},
    [HF_FOUND_NO_CPU_SAMPLE] = {"note", NULL, "No CPU sample was taken: the program hardly ran."},
    [HF_FOUND_NO_CENSUS] = {"note", NULL, "The heap had no census. A short run needs a smaller +RTS -i."},
    [HF_FOUND_NO_SAMPLE] = {"note", NULL, "No allocation was sampled. For a short run, record with a higher --rate."},
    [HF_FOUND_STANDBY] = {"note", NULL,
                          "No allocation was sampled, as the program stood by. While it runs, `holdfast control PID "
                          "start` starts sampling."},
    [HF_FOUND_NO_ALLOCATIONS] = {"note", NULL, "This file has no allocation samples."},
    [HF_FOUND_NO_SNAPSHOT] = {"note", NULL,
                              "This file has no heap snapshot, so it cannot say what keeps memory alive. "
                              "holdfast run takes one at the peak."},
    [HF_FOUND_UNSAMPLED_OUTSIDE] = {"note", NULL,
                                    "Samples miss most of the memory outside the heap: they follow a buffer only while "
                                    "the block that allocated it lives. Go by the snapshot."},
};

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
    hf_buffer_append_text(text, hf_source_spelling(row->name));
    const hf_flat_caller *caller = &row->callers[0];
    if (row->caller_count > 0 && caller->samples > row->samples / 2) {
        hf_buffer_printf(text, " (%scalled by %s", caller->samples < row->samples ? "mostly " : "",
                         hf_source_spelling(caller->place.function));
        append_position(text, ", ", caller->place);
        hf_buffer_append_text(text, ")");
    } else if (*row->place.file) {
        append_position(text, " (", row->place);
        hf_buffer_append_text(text, ")");
    }
}

static void describe_cpu_total(const hf_cpu_totals *totals, hf_scale scale, hf_buffer *text)
{
    hf_buffer_printf(text, "The profile has %s%s (%s)", hf_format_samples(scale, totals->samples).text,
                     scale.per_sample > 0 ? " of CPU time" : " CPU samples",
                     hf_format_error(scale, totals->samples).text);
    if (totals->duration > 0)
        hf_buffer_printf(text, ", in a run of %s", hf_format_duration(totals->duration).text);
    hf_buffer_append_text(text, ".");

    double incomplete = hf_percent(totals->samples - totals->complete_stacks, totals->samples);
    if (incomplete >= 1)
        hf_buffer_printf(text, " %.0f%% of the stacks are incomplete.", incomplete);
}

static void describe_peak(const hf_findings *findings, hf_buffer *text)
{
    const hf_allocation_totals *totals = &findings->totals.allocations;
    hf_scale scale = findings->at_peak.scale;
    hf_buffer_printf(text, "Live memory peaks at %s (%s), %s into a run of %s",
                     hf_format_samples(scale, totals->peak_live_samples).text,
                     hf_format_error(scale, totals->peak_live_samples).text, hf_format_duration(totals->peak.time).text,
                     hf_format_duration(totals->duration).text);
    hf_buffer_printf(text,
                     findings->process_count > 1 ? "; the processes end with %s in all, each at its own end."
                                                 : "; %s is live at the end.",
                     hf_format_samples(scale, totals->live_samples_at_end).text);
    if (totals->peak_resident_bytes)
        hf_buffer_printf(text, " Resident memory reaches %s.", hf_size_text(totals->peak_resident_bytes).text);
}

static void describe_row(const hf_findings *findings, const hf_finding *finding, hf_buffer *text)
{
    hf_scale scale = finding->kind == HF_FOUND_CHURN ? findings->allocated.scale : findings->at_peak.scale;
    uint64_t samples = finding->row->samples;
    uint64_t allocated = findings->allocated.total.samples;
    if (finding->kind == HF_FOUND_CPU_SITE)
        hf_buffer_printf(text, "%.0f%% of the CPU time was spent in ",
                         hf_percent(samples, findings->cpu.total.samples));
    else if (finding->kind == HF_FOUND_PEAK_SITE && scale.bands)
        hf_buffer_printf(text, "%s of the peak (%.0f%%) is under the %s ", hf_format_samples(scale, samples).text,
                         hf_percent(samples, findings->at_peak.total.samples), scale.bands);
    else if (finding->kind == HF_FOUND_PEAK_SITE)
        hf_buffer_printf(text, "%s of the peak (%.0f%%) was allocated by ", hf_format_samples(scale, samples).text,
                         hf_percent(samples, findings->at_peak.total.samples));
    else if (finding->kind == HF_FOUND_CHURN)
        hf_buffer_printf(text, "In all, %s was allocated; the largest share (%.0f%%) by ",
                         hf_format_samples(scale, allocated).text, hf_percent(samples, allocated));
    else if (scale.bands)
        hf_buffer_printf(text, "Memory under the %s ", scale.bands);
    else
        hf_buffer_append_text(text, "Memory from ");

    append_site(text, finding->row);
    if (finding->kind == HF_FOUND_GROWTH && finding->until)
        hf_buffer_printf(text, " grows until about %s and is not given back: %s is left at the end",
                         hf_format_duration(finding->until).text, hf_format_samples(scale, samples).text);
    else if (finding->kind == HF_FOUND_GROWTH)
        hf_buffer_printf(text, " keeps growing from %s%s, to %s at the end", finding->since ? "about " : "the start",
                         finding->since ? hf_format_duration(finding->since).text : "",
                         hf_format_samples(scale, samples).text);
    hf_buffer_append_text(text, ".");
}

static json_t *finding_json(const hf_findings *findings, const hf_finding *finding)
{
    hf_buffer text = {0};
    if (finding->row)
        describe_row(findings, finding, &text);
    else if (finding->kind == HF_FOUND_CPU_TOTAL)
        describe_cpu_total(&findings->totals.cpu, findings->cpu.scale, &text);
    else if (finding->kind == HF_FOUND_PEAK)
        describe_peak(findings, &text);
    else if (finding->kind == HF_FOUND_NO_GROWTH)
        hf_buffer_printf(&text, "No %s with %d%% of the peak or more keeps growing until the end.",
                         findings->at_peak.scale.bands ? findings->at_peak.scale.bands : "function",
                         HF_FINDING_LEAST_PERCENT);
    else
        hf_buffer_append_text(&text, kinds[finding->kind].text);

    const char *sentence = hf_buffer_text(&text);
    json_t *object =
        json_pack("{s:s, s:o}", "kind", kinds[finding->kind].kind, "text", text.failed ? NULL : hf_json_name(sentence));
    if (kinds[finding->kind].at)
        object = hf_json_set(object, "at", json_string(kinds[finding->kind].at));
    hf_buffer_deinit(&text);
    return finding->row ? hf_json_set(object, "site", hf_json_name(finding->row->name)) : object;
}

static json_t *append_holders(json_t *list, const hf_findings *findings)
{
    hf_buffer sentences = {0};
    hf_u32_vector nodes = {0};
    hf_error *error = hf_heap_describe_groups(findings->heap, &sentences, &nodes);
    const char *sentence = (const char *)sentences.bytes;
    for (size_t i = 0; !error && i < nodes.count; i++, sentence += strlen(sentence) + 1) {
        json_t *object = json_pack("{s:s, s:o, s:o}", "kind", "holder", "text", hf_json_name(sentence), "at",
                                   hf_moment_spelling_json(&findings->heap->source->profile, &findings->heap_moment));
        list =
            hf_json_append(list, nodes.items[i] ? hf_json_set(object, "node", json_integer(nodes.items[i])) : object);
    }
    if (error)
        list = hf_json_append(list, NULL);
    hf_error_destroy(error);
    hf_vector_deinit(&nodes);
    hf_buffer_deinit(&sentences);
    return list;
}

json_t *hf_findings_json(const hf_findings *findings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < findings->list.count; i++) {
        const hf_finding *finding = &findings->list.items[i];
        list = finding->kind == HF_FOUND_HOLDERS ? append_holders(list, findings)
                                                 : hf_json_append(list, finding_json(findings, finding));
    }
    return json_pack("{s:o}", "findings", list);
}
