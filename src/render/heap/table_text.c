/* What surrounds a snapshot's table: the headline, the summary in words and the account. */
#include "analysis/heap/account.h"
#include "analysis/heap/names.h"
#include "render/heap/outside.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"
#include "render/table.h"

static void append_headline(const hf_heap *heap, hf_text *text)
{
    const hf_snapshot_entry *entry = hf_heap_entry(heap);
    const hf_profile *profile = &heap->source->profile;
    const char *name = hf_code_name(heap->code, entry->name);
    hf_text_style(text, HF_STYLE_BOLD);
    if (strcmp(name, "peak") == 0) {
        hf_text_printf(text, "Peak");
    } else {
        hf_text_printf(text, "Snapshot ");
        hf_append_snapshot_name(profile, heap->snapshot, text);
    }
    hf_text_printf(text, ": %s live", hf_size_text(heap->total.bytes).text);
    if (hf_has_notable_outside(heap->total))
        hf_text_printf(text, " and %s%s outside the heap", hf_outside_is_estimated(&heap->graph) ? "about " : "",
                       hf_size_text(heap->total.outside_bytes).text);
    hf_text_style(text, HF_STYLE_PLAIN);

    hf_text_printf(text, " at %s", hf_format_duration(entry->time).text);
    if (profile->processes.count > 1 && entry->process < profile->processes.count) {
        const hf_process *process = &profile->processes.items[entry->process];
        hf_text_printf(text, " in %s, pid %llu", hf_base_name(hf_code_name(heap->code, process->executable)),
                       (unsigned long long)process->pid);
    }
    if (heap->graph.memory.resident > 0)
        hf_text_printf(text, " (process %s)", hf_size_text(heap->graph.memory.resident).text);
    hf_text_printf(text, ".");
}

static void append_description(const hf_heap_table *table, hf_text *text)
{
    hf_buffer sentences = {0};
    text->buffer.failed |= hf_has_failed(hf_heap_describe(table, &sentences));
    if (sentences.length > 0)
        hf_text_printf(text, "\n");
    for (size_t start = 0; !text->buffer.failed && start < sentences.length;) {
        char *sentence = (char *)sentences.bytes + start;
        start += strlen(sentence) + 1;
        hf_text_paragraph(text, sentence);
    }
    hf_buffer_deinit(&sentences);
}

void hf_heap_tables_text(const hf_heap_report *report, hf_rows_layout layout, hf_text *text)
{
    hf_amount total = report->table.total;
    hf_rows_layout outside = {.outside = true, .with_tiny_rows = layout.with_tiny_rows};
    if (hf_is_mostly_outside(total))
        hf_heap_rows_text(report, outside, text);
    if (total.bytes > 0 && (layout.with_blocks || total.bytes >= total.outside_bytes / 100))
        hf_heap_rows_text(report, layout, text);
    if (!hf_is_mostly_outside(total) && total.outside_bytes > 0 &&
        (hf_has_notable_outside(total) || report->limit == SIZE_MAX))
        hf_heap_rows_text(report, outside, text);
}

static void append_account(const hf_heap *heap, hf_text *text)
{
    static const hf_column columns[] = {{"PROCESS MEMORY", false}, {"BYTES", true}};
    hf_account account = hf_account_of(&heap->graph.memory, heap->total);
    if (account.row_count < 2)
        return;
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns));
    for (size_t index = 0; index < account.row_count; index++) {
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", account.rows[index].name);
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_format_size((double)account.rows[index].bytes).text);
    }
    if (account.resident_bytes > 0) {
        hf_table_cell(&cells, HF_STYLE_BOLD, "resident");
        hf_table_cell(&cells, HF_STYLE_BOLD, "%s", hf_size_text(account.resident_bytes).text);
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
}

static void append_precision(const hf_heap_table *table, hf_text *text)
{
    if (table->filtered && table->total.outside_bytes > 0 && hf_outside_is_estimated(&table->heap->graph))
        hf_text_printf(text, "The filters keep %s of it, and %s outside the heap.\n",
                       hf_size_text(table->total.bytes).text, hf_size_text(table->total.outside_bytes).text);
    else if (table->filtered)
        hf_text_printf(text, "The filters keep %s of it. ", hf_size_text(table->total.bytes).text);
    uint64_t samples = table->heap->all_samples.samples;
    if (table->exact)
        hf_text_printf(text, "Sizes%s are exact.\n",
                       hf_outside_is_estimated(&table->heap->graph) ? " in the heap" : "");
    else
        hf_text_printf(text, "Rows are shares of %s sample%s; " HF_PLUS_MINUS " is the error at 95%% confidence.\n",
                       hf_format_count(samples).text, hf_plural(samples));
}

static void append_untyped_share(const hf_heap *heap, hf_text *text)
{
    if (!heap->graph.has_types || heap->total.bytes == 0)
        return;
    uint64_t untyped = heap->total.bytes - heap->graph.typed_bytes;
    hf_text_printf(text, "No type is known for %s (%.1f%%) of the snapshot.\n", hf_size_text(untyped).text,
                   100.0 * (double)untyped / (double)heap->total.bytes);
}

static void append_sum(const hf_heap_report *report, hf_text *text)
{
    hf_text_printf(text, "Live in a snapshot from each of %s: ", hf_format_files(report->files.count).text);
    hf_append_amount(report->table.total, true, text);
    hf_text_printf(text, "%s.\n", report->table.exact ? ", exactly" : "");
    hf_heap_rows_text(report, (hf_rows_layout){.with_tiny_rows = true}, text);
}

void hf_heap_report_text(const hf_heap_report *report, hf_text *text)
{
    if (report->files.is_sum) {
        append_sum(report, text);
        return;
    }
    const hf_heap_table *table = &report->table;
    bool is_overview = table->by == HF_HEAP_BY_ROOT && !table->filtered;
    append_headline(table->heap, text);
    hf_text_printf(text, table->exact && !table->filtered ? " " : "\n");
    append_precision(table, text);
    if (report->tree) {
        hf_heap_tree_text(report, text);
        return;
    }
    if (table->by == HF_HEAP_BY_TYPE || table->by == HF_HEAP_BY_REF)
        append_untyped_share(table->heap, text);
    if (is_overview || table->by == HF_HEAP_BY_REF || table->by == HF_HEAP_BY_OWNER)
        append_description(table, text);
    hf_heap_tables_text(report, (hf_rows_layout){.with_blocks = true, .with_tiny_rows = report->has_limit}, text);
    if (!table->filtered)
        hf_outside_kinds_text(table->heap, text);
    if (is_overview)
        append_account(table->heap, text);
}
