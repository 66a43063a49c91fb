#include "analysis/heap/account.h"
#include "analysis/heap/names.h"
#include "render/explain/explain.h"
#include "render/heap/words.h"
#include "render/sampled.h"
#include "render/shares.h"

enum {
    NAMED_PART_PERCENT = 20, /* of the process */
    ABSENT_PERCENT = 10,     /* of a part that is named */
    FEW_OWNER_SAMPLES = 20,
    FEW_SAMPLES = 100,
};

typedef struct {
    const char *words;
    uint64_t bytes;
} part;

/* The parts of the account that a headline may name. */
static const struct {
    const char *keys;
    const char *words;
} part_kinds[] = {
    {"live", "live"},
    {"outside", "in buffers outside the heap"},
    {"garbage free garbage_and_free", "garbage and free heap"},
    {"minor_heaps", "minor heaps"},
    {"stacks", "stacks"},
    {"mapped_files", "code and static data"},
    {"other", "unexplained"},
};

enum {
    PART_COUNT = HF_COUNT(part_kinds),
    MEASURED_PARTS = 2, /* the first ones, which are counted block by block */
};

static part sum_part(const hf_account *account, size_t kind)
{
    part sum = {part_kinds[kind].words};
    for (size_t index = 0; index < account->row_count; index++) {
        if (account->rows[index].bytes > 0 && hf_is_listed(account->rows[index].key, part_kinds[kind].keys))
            sum.bytes += (uint64_t)account->rows[index].bytes;
    }
    return sum;
}

static int compare_parts(const void *left, const void *right)
{
    int order = HF_COMPARE(((const part *)right)->bytes, ((const part *)left)->bytes);
    return order ? order : strcmp(((const part *)left)->words, ((const part *)right)->words);
}

/* What the account has beyond the resident size. It is not known which parts have it. */
static uint64_t absent_bytes(const hf_account *account)
{
    int64_t last = account->rows[account->row_count - 1].bytes;
    return last < 0 ? (uint64_t)-last : 0;
}

/* Largest first, and then the rest. A part of which much may not be resident gets no figure, and stays in the rest. */
static void append_parts(const hf_account *account, hf_buffer *text)
{
    part named[PART_COUNT];
    size_t count = 0;
    part unnamed = {NULL};
    uint64_t rest = account->resident_bytes;
    for (size_t kind = 0; kind < PART_COUNT; kind++) {
        part next = sum_part(account, kind);
        if (kind > 0 && hf_percent(next.bytes, account->resident_bytes) < NAMED_PART_PERCENT)
            continue;
        bool is_sure = kind < MEASURED_PARTS || hf_percent(absent_bytes(account), next.bytes) < ABSENT_PERCENT;
        if (is_sure && next.bytes <= rest) {
            named[count++] = next;
            rest -= next.bytes;
        } else if (next.bytes > unnamed.bytes) {
            unnamed = next;
        }
    }
    hf_sort(named, count, sizeof *named, compare_parts);
    for (size_t index = 0; index < count; index++)
        hf_buffer_printf(text, "%s %s %s", index ? "," : ":", hf_size_text(named[index].bytes).text,
                         named[index].words);
    if (rest > 0)
        hf_buffer_printf(text, ", %s other", hf_size_text(rest).text);
    if (rest > 0 && unnamed.bytes > absent_bytes(account) + rest / 2)
        hf_buffer_printf(text, " (mostly %s)", unnamed.words);
}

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
        hf_buffer_printf(text, " and %s in buffers outside the heap", hf_size_text(total.outside_bytes).text);
}

static void append_heap_headline(const hf_explanation *explanation, hf_buffer *text)
{
    const hf_heap *heap = explanation->report.files.heap;
    const hf_profile *profile = &heap->source->profile;
    const hf_snapshot_entry *entry = hf_heap_entry(heap);
    bool is_peak = explanation->is_peak;
    if (!is_peak) {
        hf_buffer_append_text(text, "At \"");
        hf_moment_append_spelling(profile, &explanation->moment, text);
        hf_buffer_printf(text, "\" (%s) ", hf_format_duration(entry->time).text);
    }
    append_process(profile, entry->process, is_peak ? "The" : "the", text);
    hf_buffer_append_text(text, is_peak ? " reached " : " had ");

    hf_account account = hf_account_of(&heap->graph.memory, heap->total);
    bool is_divided = account.resident_bytes >
                      heap->total.bytes + (hf_has_notable_outside(heap->total) ? heap->total.outside_bytes : 0);
    if (is_divided)
        hf_buffer_append_text(text, hf_size_text(account.resident_bytes).text);
    else
        append_live(heap->total, text);
    if (is_peak)
        hf_buffer_printf(text, " at %s", hf_format_duration(entry->time).text);
    if (is_divided)
        append_parts(&account, text);
    hf_buffer_append_text(text, ".");
    hf_buffer_u8(text, 0);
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
    bool is_exact = hf_heap_sites_are_exact(heap);
    if (sites->samples < sites->all_samples)
        hf_buffer_printf(text, "%s%.0f%% of ", is_exact ? "" : "About ",
                         HF_MIN(hf_percent(sites->samples, sites->all_samples), 99));
    hf_buffer_printf(text, "%s was allocated by ", heap->owners.list.items[owner->row->id].short_name);
    append_site(sites[0], heap->code, text);
    if (owner->site_count > 1) {
        hf_buffer_printf(text, ", and %.0f%% by ", hf_percent(sites[1].samples, sites[1].all_samples));
        append_site(sites[1], heap->code, text);
    }
    if (!is_exact && sites->all_samples < FEW_OWNER_SAMPLES)
        hf_buffer_printf(text, ", going by %u sample%s", (unsigned)sites->all_samples, hf_plural(sites->all_samples));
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

static void append_sampled(const hf_sampled_view *live, hf_buffer *text)
{
    append_total(live, text);
    if (live->selection.filter.measure != HF_MEASURE_ALLOCATIONS || live->selection.source->profile.lacks_blocks)
        return;
    append_sentence("Samples count garbage until it is collected. Only a snapshot can say what keeps memory alive.",
                    text);
    if (live->table.total.samples < FEW_SAMPLES && live->table.scale.variance > 0)
        append_sentence("So few samples give a rough picture: a higher --rate sharpens it.", text);
}

void hf_explanation_sentences(const hf_explanation *explanation, hf_buffer *sentences)
{
    const hf_heap *heap = explanation->report.files.heap;
    if (heap)
        append_heap_headline(explanation, sentences);
    else if (explanation->live.selection.source)
        append_sampled(&explanation->live, sentences);
    else if (explanation->cpu.selection.source)
        append_total(&explanation->cpu, sentences);
    else
        append_sentence("This file has no snapshot, and no samples of memory or of CPU time.", sentences);

    if (heap)
        sentences->failed |= hf_has_failed(hf_heap_describe(&explanation->report.table, sentences));
    for (size_t index = 0; heap && index < explanation->allocator_count; index++)
        append_allocators(heap, &explanation->allocators[index], sentences);
    if (explanation->missed_peak)
        append_missed_peak(&explanation->source->profile, explanation->missed_peak, sentences);
}
