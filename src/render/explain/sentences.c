#include "analysis/heap/names.h"
#include "render/explain/explain.h"
#include "render/heap/words.h"
#include "render/process/process.h"
#include "render/sampled.h"
#include "render/shares.h"

enum {
    SAME_SIZE_PERCENT = 99,
    FEW_OWNER_SAMPLES = 20,
    FEW_SAMPLES = 100,
};

static void append_process(const hf_profile *profile, uint32_t index, const char *article, hf_buffer *text)
{
    const hf_process *process = hf_profile_process(profile, index);
    if (profile->processes.count > 1)
        hf_buffer_printf(text, "%s (pid %llu)", hf_base_name(hf_code_name(&profile->code, process->executable)),
                         (unsigned long long)process->pid);
    else
        hf_buffer_printf(text, "%s process", article);
}

static void append_live(hf_amount total, hf_buffer *text)
{
    hf_buffer_printf(text, "%s live", hf_size_text(total.bytes).text);
    if (hf_has_notable_outside(total))
        hf_buffer_printf(text, " and %s outside the heap", hf_size_text(total.outside_bytes).text);
}

static void end_sentence(hf_buffer *text)
{
    hf_buffer_append_text(text, ".");
    hf_buffer_u8(text, 0);
}

static void append_moment(const hf_explanation *explanation, hf_buffer *text)
{
    const hf_profile *profile = &explanation->source->profile;
    const hf_snapshot_entry *entry = hf_heap_entry(explanation->report.files.heap);
    if (explanation->is_peak) {
        hf_buffer_printf(text, "At its largest snapshot (%s) ", hf_format_duration(entry->time).text);
    } else {
        hf_buffer_append_text(text, "At \"");
        hf_moment_append_spelling(profile, &explanation->moment, text);
        hf_buffer_printf(text, "\" (%s) ", hf_format_duration(entry->time).text);
    }
    append_process(profile, entry->process, "the", text);
}

static void append_peak(const hf_explanation *explanation, hf_buffer *text)
{
    const hf_resident_peak *peak = &explanation->peak;
    hf_short_text size = hf_size_text(peak->parts.resident);
    if (peak->parts.is_of_snapshot && !explanation->is_peak) {
        append_moment(explanation, text);
        bool is_same = hf_percent(explanation->at_snapshot.resident, peak->parts.resident) >= SAME_SIZE_PERCENT;
        hf_buffer_printf(text, is_same ? " had %s" : " was near its peak of %s", size.text);
    } else {
        append_process(&explanation->source->profile, peak->parts.process, "The", text);
        hf_buffer_printf(text, " reached %s %s %s", size.text, peak->is_between_readings ? "before" : "at",
                         hf_format_duration(peak->parts.time).text);
    }
    hf_append_largest_parts(&peak->parts, text);
    if (peak->earlier > peak->parts.resident + peak->parts.resident / 10)
        hf_buffer_printf(text, ". Before this file begins it had reached %s", hf_size_text(peak->earlier).text);
    end_sentence(text);
}

/* After the peak's sentence, it says only what the tables add up to. */
static void append_snapshot(const hf_explanation *explanation, hf_buffer *text)
{
    const hf_heap *heap = explanation->report.files.heap;
    append_moment(explanation, text);
    hf_buffer_append_text(text, " had ");
    if (explanation->starts_at_peak || explanation->at_snapshot.resident == 0) {
        append_live(explanation->leaves_out_outside ? (hf_amount){heap->total.bytes} : heap->total, text);
    } else {
        hf_buffer_append_text(text, hf_size_text(explanation->at_snapshot.resident).text);
        hf_append_largest_parts(&explanation->at_snapshot, text);
    }
    end_sentence(text);
}

static void append_site(hf_main_site site, const hf_code *code, hf_buffer *text)
{
    hf_frame position = hf_heap_site_position(site.site);
    bool is_unnamed = strcmp(site.site->stable_name, HF_NAME_NONE) == 0;
    hf_buffer_append_text(text, is_unnamed ? "code without debug information" : site.site->stable_name);
    if (position.file == 0)
        return;
    hf_buffer_append_text(text, " (");
    hf_append_position(text, code, position);
    hf_buffer_append_text(text, ")");
}

static void append_allocators(const hf_heap *heap, const hf_owner_sites *owner, hf_buffer *text)
{
    const hf_main_site *sites = owner->sites;
    const char *name = heap->owners.list.items[owner->row->id].short_name;
    bool is_exact = hf_heap_sites_are_exact(heap);
    if (sites->samples < sites->all_samples)
        hf_buffer_printf(text, "%s%.0f%% of ", is_exact ? "" : "About ",
                         HF_MIN(hf_percent(sites->samples, sites->all_samples), 99));
    else if (strchr(name, ' '))
        hf_buffer_append_text(text, "The memory of ");
    hf_buffer_printf(text, "%s was allocated by ", name);
    append_site(sites[0], heap->code, text);
    if (owner->site_count > 1) {
        hf_buffer_printf(text, ", and %.0f%% by ", hf_percent(sites[1].samples, sites[1].all_samples));
        append_site(sites[1], heap->code, text);
    }
    if (!is_exact && sites->all_samples < FEW_OWNER_SAMPLES)
        hf_buffer_printf(text, ", going by %u sample%s", (unsigned)sites->all_samples, hf_plural(sites->all_samples));
    if (owner->is_partly_sampled)
        hf_buffer_append_text(text, "; what came while sampling was off has no site");
    hf_buffer_append_text(text, ".");
    hf_buffer_u8(text, 0);
}

static void append_missed_peak(const hf_profile *profile, const hf_process_peak *peak, hf_buffer *text)
{
    hf_scale scale = hf_scale_of(profile, HF_MEASURE_ALLOCATIONS);
    hf_buffer_printf(
        text,
        "The samples reached %s at %s, and were at %s at this snapshot. Either the difference was garbage, or "
        "the snapshot missed the peak: --snapshot every=TIME would tell.",
        hf_format_samples(scale, peak->peak_samples).text, hf_format_duration(peak->peak_time).text,
        hf_format_samples(scale, peak->samples_at_largest).text);
    hf_buffer_u8(text, 0);
}

static void append_sentence(const char *sentence, hf_buffer *text)
{
    hf_buffer_append(text, sentence, strlen(sentence) + 1);
}

/* The line that `holdfast top` starts with. */
static void append_total(const hf_sampled_view *view, hf_buffer *text)
{
    hf_text line = {0};
    hf_selection_text(&view->selection, view->table.total.samples, &line);
    if (!line.buffer.failed) {
        line.buffer.length--;
        append_sentence(hf_buffer_text(&line.buffer), text);
    }
    text->failed |= line.buffer.failed;
    hf_buffer_deinit(&line.buffer);
}

static void append_sampling_notes(const hf_sampled_view *live, hf_buffer *text)
{
    if (live->selection.filter.measure != HF_MEASURE_ALLOCATIONS || live->selection.source->profile.lacks_blocks)
        return;
    if (live->table.total.samples == 0 && hf_profile_has_stood_by(&live->selection.source->profile)) {
        append_sentence("The program stood by, and samples nothing until `holdfast control` starts that.", text);
        return;
    }
    append_sentence("Samples count garbage until it is collected. Only a snapshot can say what keeps memory alive.",
                    text);
    if (live->table.total.samples < FEW_SAMPLES && live->table.scale.variance > 0)
        append_sentence("So few samples give a rough picture: a higher --rate sharpens it.", text);
}

static void append_opening(const hf_explanation *explanation, hf_buffer *sentences)
{
    const hf_heap *heap = explanation->report.files.heap;
    const hf_process_causes *causes = &explanation->causes;
    if (explanation->starts_at_peak)
        append_peak(explanation, sentences);
    else if (heap)
        append_snapshot(explanation, sentences);
    for (size_t index = 0; index < causes->count; index++)
        hf_append_cause(causes, causes->list[index], sentences);

    if (heap && explanation->starts_at_peak && !causes->size.parts.is_of_snapshot)
        append_snapshot(explanation, sentences);
    else if (!heap && explanation->live.selection.source)
        append_total(&explanation->live, sentences);
    else if (!heap && explanation->cpu.selection.source)
        append_total(&explanation->cpu, sentences);
    else if (!heap)
        append_sentence("This file has no snapshot, and no samples of memory or of CPU time.", sentences);
}

static bool owners_exceed_process(const hf_explanation *explanation)
{
    hf_amount total = explanation->report.table.total;
    uint64_t resident = explanation->at_snapshot.resident;
    return resident > 0 && (explanation->leaves_out_outside ? total.bytes : hf_amount_weight(total)) > resident;
}

size_t hf_explanation_sentences(const hf_explanation *explanation, hf_buffer *sentences)
{
    append_opening(explanation, sentences);
    size_t opening = 0;
    for (size_t index = 0; !sentences->failed && index < sentences->length; index++)
        opening += sentences->bytes[index] == 0;

    const hf_heap *heap = explanation->report.files.heap;
    if (!heap && explanation->live.selection.source)
        append_sampling_notes(&explanation->live, sentences);
    if (heap && !explanation->causes.dwarfs_snapshot) {
        if (owners_exceed_process(explanation))
            append_sentence("Owners are charged for all that was allocated, and some of that is not resident.",
                            sentences);
        sentences->failed |= hf_has_failed(hf_heap_describe(&explanation->report.table, sentences));
        for (size_t index = 0; index < explanation->allocator_count; index++)
            append_allocators(heap, &explanation->allocators[index], sentences);
    }
    if (explanation->missed_peak)
        append_missed_peak(&explanation->source->profile, explanation->missed_peak, sentences);
    return opening;
}
