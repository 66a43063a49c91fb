#include "analysis/inspect/print.h"
#include "render/heap/inspect_hint.h"
#include "render/heap/owners.h"
#include "render/heap/reports.h"
#include "render/heap/waste_kinds.h"
#include "render/heap/words.h"

enum {
    STRING_WIDTH = 60,
    FEW_SAMPLES = 10,
    LEAST_DETAILED_BYTES = 1000, /* of one kind; every program has a few boxed floats */
};

static void add_figures(hf_table *table, hf_style style, const hf_waste_row *row)
{
    hf_table_cell(table, style, "%s", hf_format_size((double)row->bytes).text);
    hf_table_cell(table, style, "%s", hf_format_count(row->count).text);
}

static void append_rows(const hf_waste_table *table, hf_text *text)
{
    static const hf_column columns[] = {{"WASTE", false}, {"BYTES", true}, {"COUNT", true}, {"HELD BY", false}};
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns));
    for (size_t index = 0; index < table->waste.rows.count; index++) {
        const hf_waste_row *row = &table->waste.rows.items[index];
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_waste_kinds[row->kind].title);
        add_figures(&cells, HF_STYLE_PLAIN, row);
        if (table->files.is_sum)
            hf_table_cell(&cells, HF_STYLE_PLAIN, "%s (%s)", row->root.name, row->root.kind);
        else
            hf_table_holder(&cells, HF_STYLE_PLAIN, &table->files.heap->holders, row->holder, false);
    }
    if (table->waste.rest_rows) {
        hf_table_cell(&cells, HF_STYLE_DIM, "(%s others)", hf_format_count(table->waste.rest_rows).text);
        add_figures(&cells, HF_STYLE_DIM, &table->waste.rest);
        hf_table_end_row(&cells);
    }
    hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", "");
    add_figures(&cells, HF_STYLE_BOLD, &table->waste.total);
    hf_table_finish(&cells, text);
}

/* A few samples can miss the site that made the most, so then their number is shown. */
static void add_site(const hf_waste_finding *finding, hf_table *cells)
{
    bool are_few = finding->samples < FEW_SAMPLES && finding->figures.count > finding->samples;
    if (!finding->site)
        hf_table_cell(cells, HF_STYLE_DIM, HF_NAME_NOT_SAMPLED);
    else if (are_few && finding->site_samples == finding->samples)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s sample%s: %s", hf_format_count(finding->samples).text,
                      finding->samples == 1 ? "" : "s", finding->site);
    else if (are_few)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s of %s samples: %s", hf_format_count(finding->site_samples).text,
                      hf_format_count(finding->samples).text, finding->site);
    else if (finding->site_samples <= finding->samples / 2)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%.0f%%: %s", hf_percent(finding->site_samples, finding->samples),
                      finding->site);
    else
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", finding->site);
}

static void add_measures(hf_waste_figures figures, bool is_weak, hf_style style, hf_table *cells)
{
    hf_table_cell(cells, style, "%s", hf_size_text(figures.bytes).text);
    if (is_weak)
        hf_table_cell(cells, style, "%s of %s", hf_format_count(figures.used).text,
                      hf_format_count(figures.slots).text);
}

static void append_findings(const hf_waste_table *table, const hf_waste_findings *findings, bool is_weak, hf_text *text)
{
    bool is_sum = table->files.is_sum;
    hf_column columns[5] = {{"OWNER", false}, {is_weak ? "EMPTY" : "BYTES", true}};
    size_t count = 2;
    if (is_weak)
        columns[count++] = (hf_column){"SLOTS IN USE", true};
    if (!is_sum)
        columns[count++] = (hf_column){"EXAMPLE", true};
    columns[count++] = (hf_column){hf_heap_heading(HF_HEAP_BY_SITE), false};

    hf_table cells;
    hf_table_init(&cells, columns, count);
    for (size_t index = 0; index < findings->ranked.rows.count; index++) {
        const hf_waste_finding *finding = &findings->ranked.rows.items[index];
        if (is_sum)
            hf_table_cell(&cells, HF_STYLE_PLAIN, "%s (%s)", finding->owner.name, finding->owner.kind);
        else
            hf_table_owner(&cells, HF_STYLE_PLAIN, &table->files.heap->owners.list.items[finding->owner_id]);
        add_measures(finding->figures, is_weak, HF_STYLE_PLAIN, &cells);
        if (!is_sum)
            hf_table_cell(&cells, HF_STYLE_PLAIN, "@%lu", (unsigned long)finding->example);
        add_site(finding, &cells);
    }
    if (findings->ranked.rest_rows > 0) {
        hf_table_cell(&cells, HF_STYLE_DIM, "%s", hf_others_text(findings->ranked.rest_rows).text);
        add_measures(findings->ranked.rest.figures, is_weak, HF_STYLE_DIM, &cells);
        hf_table_end_row(&cells);
    }
    hf_table_finish(&cells, text);
}

static void append_strings(const hf_waste_table *table, hf_text *text)
{
    static const hf_column columns[] = {{"COPIES", true}, {"BYTES", true}, {"OF", true}, {"WHICH IS", false}};
    const hf_heap *heap = table->files.heap;
    hf_buffer value = {0};
    hf_table cells;
    hf_table_init(&cells, columns, HF_COUNT(columns) - !heap->graph.has_contents);
    for (size_t index = 0; index < table->strings.rows.count; index++) {
        const hf_duplicated_string *string = &table->strings.rows.items[index];
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_format_count(string->copies).text);
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_size_text(string->bytes).text);
        hf_table_cell(&cells, HF_STYLE_PLAIN, "@%lu", (unsigned long)string->original);
        if (!heap->graph.has_contents)
            continue;
        value.length = 0;
        hf_print_node(heap, string->original, STRING_WIDTH, &value);
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", hf_buffer_text(&value));
    }
    hf_text_printf(text, "\n");
    hf_table_finish(&cells, text);
    if (!heap->graph.has_contents)
        hf_text_printf(text, "  Record with --contents to see what these strings are.\n");
    text->buffer.failed |= value.failed;
    hf_buffer_deinit(&value);
}

static void append_kinds(const hf_waste_table *table, hf_text *text)
{
    for (size_t kind = 0; kind < HF_WASTE_KIND_COUNT; kind++) {
        const hf_waste_findings *findings = &table->findings[kind];
        if (findings->ranked.total.figures.count == 0)
            continue;
        hf_text_printf(text, "\n%s in %s: %s.\n", hf_size_text(findings->ranked.total.figures.bytes).text,
                       hf_waste_kinds[kind].title, hf_waste_kinds[kind].advice);
        if (findings->ranked.total.figures.bytes < LEAST_DETAILED_BYTES && kind != HF_WASTE_DEGENERATE_TABLE)
            continue;
        append_findings(table, findings, false, text);
        if (kind == HF_WASTE_DUPLICATE_STRING && table->strings.rows.count > 0)
            append_strings(table, text);
    }
}

static void append_weak_tables(const hf_waste_table *table, hf_text *text)
{
    for (size_t kind = 0; kind < HF_WEAK_KIND_COUNT && !table->lacks_weak; kind++) {
        hf_waste_figures total = table->weak[kind].ranked.total.figures;
        if (total.count == 0)
            continue;
        hf_text_printf(text, "\nIn %s, %.1f%% of the slots are in use; the others take %s.\n",
                       hf_weak_kinds[kind].title, hf_percent(total.used, total.slots), hf_size_text(total.bytes).text);
        append_findings(table, &table->weak[kind], true, text);
        if (total.used < total.slots / 4)
            hf_text_printf(text, "  To free those, %s.\n", hf_weak_kinds[kind].advice);
    }
}

static void consider_examples(const hf_waste_findings *findings, size_t count, const hf_waste_finding **largest)
{
    for (size_t kind = 0; kind < count; kind++) {
        const hf_waste_finding *first = findings[kind].ranked.rows.items;
        if (findings[kind].ranked.rows.count > 0 && (!*largest || first->figures.bytes > (*largest)->figures.bytes))
            *largest = first;
    }
}

void hf_waste_text(const hf_waste_table *table, hf_text *text)
{
    const hf_heap *heap = table->files.heap;
    if (table->files.is_sum)
        hf_text_printf(text, "Waste in a snapshot from each of %s: ", hf_format_files(table->files.count).text);
    else
        hf_text_printf(text, "Waste in snapshot \"%s\" at %s: ", hf_code_name(heap->code, hf_heap_entry(heap)->name),
                       hf_format_duration(hf_heap_entry(heap)->time).text);
    if (table->waste.total.count == 0) {
        hf_text_printf(text, "none found. Only OCaml heaps are examined.\n");
    } else {
        hf_text_printf(text, "%s, %.1f%% of the %s live. Sizes are exact.\n\n",
                       hf_size_text(table->waste.total.bytes).text,
                       hf_percent(table->waste.total.bytes, table->live_bytes), hf_size_text(table->live_bytes).text);
        append_rows(table, text);
        append_kinds(table, text);
    }
    append_weak_tables(table, text);

    const hf_waste_finding *largest = NULL;
    consider_examples(table->findings, HF_WASTE_KIND_COUNT, &largest);
    consider_examples(table->weak, HF_WEAK_KIND_COUNT, &largest);
    if (largest && !table->files.is_sum)
        hf_append_inspect_hint(heap->source, heap->snapshot, largest->example, text);
}
