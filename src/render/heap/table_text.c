/* What surrounds a snapshot's table: the headline, the summary in words, the account and the next step. */
#include "analysis/heap/account.h"
#include "analysis/heap/names.h"
#include "render/heap/rows_text.h"
#include "render/heap/text.h"
#include "render/heap/words.h"
#include "render/table.h"

enum {
    PARAGRAPH_COLUMNS = 100,
    SUMMARY_ROWS = 5,
};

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
        hf_text_printf(text, " and %s outside the heap", hf_size_text(heap->total.outside_bytes).text);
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

/* Overwrites the spaces in `words`. */
static void append_paragraph(char *words, hf_text *text)
{
    size_t width = text->columns > 0 ? HF_MIN(text->columns, (unsigned)PARAGRAPH_COLUMNS) : PARAGRAPH_COLUMNS;
    size_t column = 0;
    for (bool more = true; more; words++) {
        size_t length = strcspn(words, " ");
        more = words[length] != '\0';
        words[length] = '\0';
        if (column > 0) {
            bool fits = column + 1 + length <= width;
            hf_buffer_u8(&text->buffer, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        hf_text_append_name(text, words);
        column += length;
        words += length;
    }
    hf_text_printf(text, "\n");
}

/* Of the cells if there is a table of them, and otherwise of the roots. */
static hf_error *append_description(hf_heap *heap, const hf_heap_table *by_ref, hf_text *text)
{
    hf_buffer sentences = {0};
    hf_error *error = by_ref ? hf_heap_describe_cells(by_ref, &sentences) : hf_heap_describe(heap, &sentences);
    if (sentences.length > 0)
        hf_text_printf(text, "\n");
    for (size_t start = 0; !error && start < sentences.length;) {
        char *sentence = (char *)sentences.bytes + start;
        start += strlen(sentence) + 1;
        append_paragraph(sentence, text);
    }
    hf_buffer_deinit(&sentences);
    return error;
}

static bool is_mostly_outside(hf_amount amount)
{
    return hf_has_notable_outside(amount) && amount.outside_bytes > amount.bytes;
}

static hf_error *append_rows(hf_heap_table *table, hf_rows_layout layout, hf_text *text)
{
    hf_heap_table_sort(table, layout.outside);
    hf_text_printf(text, "\n");
    return hf_heap_rows_text(table, layout, text);
}

/* The outside buffers come first if they are the larger part. */
static hf_error *append_tables(hf_heap_table *table, hf_rows_layout layout, hf_text *text)
{
    hf_amount total = table->total;
    hf_rows_layout outside = {.limit = layout.limit, .outside = true, .with_tiny_rows = layout.with_tiny_rows};
    if (is_mostly_outside(total))
        HF_TRY(append_rows(table, outside, text));
    if (total.bytes > 0 && (layout.with_blocks || total.bytes >= total.outside_bytes / 100))
        HF_TRY(append_rows(table, layout, text));
    if (!is_mostly_outside(total) && total.outside_bytes > 0 &&
        (hf_has_notable_outside(total) || layout.limit == SIZE_MAX))
        HF_TRY(append_rows(table, outside, text));
    return NULL;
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

/* Double quotes where they will do, as Windows knows no others. */
static void append_argument(const char *argument, hf_text *text)
{
    if (*argument && !strpbrk(argument, " \t\"'`$!&|;<>()[]{}*?#~^"))
        hf_text_printf(text, " %s", argument);
    else
        hf_text_printf(text, strpbrk(argument, "\"`$!") ? " '%s'" : " \"%s\"", argument);
}

static void append_next_step(hf_heap_table *table, hf_text *text)
{
    const hf_heap *heap = table->heap;
    bool outside = is_mostly_outside(table->total);
    hf_heap_table_sort(table, outside);
    if (table->rows.count == 0)
        return;
    const hf_heap_row *row = &table->rows.items[0];
    hf_main_site main_site = hf_row_main_site(row, outside);
    hf_string_id function = hf_is_majority(main_site) ? hf_heap_site_position(main_site.site).function : 0;

    hf_text_printf(text, "\nNext: holdfast why");
    append_argument(heap->source->name, text);
    append_argument(function != 0 ? hf_source_spelling(hf_code_name(heap->code, function)) : row->name, text);
    hf_text_printf(text, "  \xc2\xb7  holdfast view");
    append_argument(heap->source->name, text);
    hf_text_printf(text, "\n");
}

static void append_precision(const hf_heap_table *table, hf_text *text)
{
    if (table->filtered)
        hf_text_printf(text, "The filters keep %s of it. ", hf_size_text(table->total.bytes).text);
    uint64_t samples = table->heap->all_samples.samples;
    if (table->exact)
        hf_text_printf(text, "Sizes are exact.\n");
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

static hf_error *append_report(hf_heap *heap, hf_heap_query *query, hf_heap_table *table, hf_text *text)
{
    bool is_overview = query->by == HF_HEAP_BY_ROOT && !hf_heap_query_filters(query);
    if (is_overview)
        HF_TRY(hf_heap_need_dominators(heap));
    HF_TRY(hf_heap_table_compute(heap, query, table));

    append_headline(heap, text);
    hf_text_printf(text, table->exact && !table->filtered ? " " : "\n");
    append_precision(table, text);
    if (query->by == HF_HEAP_BY_TYPE || query->by == HF_HEAP_BY_REF)
        append_untyped_share(heap, text);
    if (is_overview || query->by == HF_HEAP_BY_REF)
        HF_TRY(append_description(heap, is_overview ? NULL : table, text));
    hf_rows_layout layout = {.limit = query->limit, .with_blocks = true, .with_tiny_rows = query->has_limit};
    HF_TRY(append_tables(table, layout, text));
    if (is_overview)
        append_account(heap, text);
    return NULL;
}

hf_error *hf_heap_table_text(hf_heap *heap, const hf_settings *settings, hf_text *text)
{
    hf_heap_query query;
    hf_heap_table table = {0};
    hf_error *error = hf_heap_query_parse(settings, &query);
    if (!error)
        error = append_report(heap, &query, &table, text);
    hf_heap_table_deinit(&table);
    hf_heap_query_deinit(&query);
    return error;
}

static hf_error *append_summary(hf_heap *heap, hf_heap_table *table, hf_text *text)
{
    append_headline(heap, text);
    hf_text_printf(text, " Recorded in %s.\n", heap->source->name);
    HF_TRY(append_description(heap, NULL, text));

    hf_heap_query query = {.by = HF_HEAP_BY_ROOT, .size = {0, UINT64_MAX}};
    hf_error *error = hf_heap_table_compute(heap, &query, table);
    hf_heap_query_deinit(&query);
    HF_TRY(error);
    HF_TRY(append_tables(table, (hf_rows_layout){.limit = SUMMARY_ROWS}, text));
    append_next_step(table, text);
    return NULL;
}

hf_error *hf_heap_summary_text(hf_heap *heap, hf_text *text)
{
    hf_heap_table table = {0};
    hf_error *error = append_summary(heap, &table, text);
    hf_heap_table_deinit(&table);
    return error;
}
