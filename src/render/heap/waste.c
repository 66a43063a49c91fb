#include "render/heap/json_parts.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"

static const struct {
    const char *key;
    const char *title;
    const char *advice;
} kinds[HF_WASTE_KIND_COUNT] = {
    {"duplicate-string", "duplicate strings", "keep one copy of each, by interning them in a Hashtbl or a Weak set"},
    {"oversized-buffer", "oversized Buffers", "create them smaller, or call Buffer.reset rather than Buffer.clear"},
    {"sparse-hashtbl", "sparse Hashtbls", "create them smaller, or call Hashtbl.reset rather than Hashtbl.clear"},
    {"degenerate-hashtbl", "degenerate Hashtbls",
     "keys collide, so lookups are slow too; hash all of the key, or use replace rather than add"},
    {"boxed-float", "boxed floats", "keep them in a float array, or in a record whose fields are all floats"},
    {"shadowed-binding", "shadowed bindings", "call Hashtbl.replace rather than Hashtbl.add, unless you need them"},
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
        hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", kinds[row->kind].title);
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
        return;
    }
    hf_text_printf(text, "%s, %.1f%% of the %s live. Sizes are exact.\n\n", hf_size_text(table->waste.total.bytes).text,
                   hf_percent(table->waste.total.bytes, table->live_bytes), hf_size_text(table->live_bytes).text);
    append_rows(table, text);
    hf_text_printf(text, "\n");
    for (size_t kind = 0; kind < HF_WASTE_KIND_COUNT; kind++) {
        if (table->bytes_by_kind[kind])
            hf_text_printf(text, "%s in %s: %s.\n", hf_size_text(table->bytes_by_kind[kind]).text, kinds[kind].title,
                           kinds[kind].advice);
    }
}

static json_t *figures_json(const hf_waste_row *row)
{
    return json_pack("{so so}", "count", hf_heap_json_count(row->count), "bytes", hf_heap_json_count(row->bytes));
}

json_t *hf_waste_json(const hf_waste_table *table)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < table->waste.rows.count; index++) {
        const hf_waste_row *row = &table->waste.rows.items[index];
        json_t *object = hf_json_set(figures_json(row), "kind", json_string(kinds[row->kind].key));
        object = hf_json_set(object, "root", hf_heap_json_root(json_object(), row->root));
        rows = hf_json_append(rows, hf_json_set(object, "advice", json_string(kinds[row->kind].advice)));
    }
    json_t *object =
        hf_json_set(hf_heap_json_files(&table->files), "total_bytes", hf_heap_json_count(table->live_bytes));
    object = hf_json_set(object, "wasted_bytes", hf_heap_json_count(table->waste.total.bytes));
    return hf_json_set(hf_json_set(object, "rows", rows), "rest", figures_json(&table->waste.rest));
}
