#include "render/heap/waste.h"

#include "analysis/heap/waste.h"
#include "base/units.h"
#include "render/heap/json_parts.h"
#include "render/table.h"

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
};

static void add_figures(hf_table *table, hf_style style, const hf_waste_row *row)
{
    hf_table_cell(table, style, "%s", hf_format_size((double)row->bytes).text);
    hf_table_cell(table, style, "%s", hf_format_count(row->count).text);
}

static void append_rows(const hf_heap *heap, const hf_waste_table *waste, hf_text *text)
{
    static const hf_column columns[] = {{"WASTE", false}, {"BYTES", true}, {"COUNT", true}, {"HELD BY", false}};
    hf_table table;
    hf_buffer label = {0};
    hf_table_init(&table, columns, HF_COUNT(columns));
    for (size_t index = 0; index < waste->rows.count; index++) {
        const hf_waste_row *row = &waste->rows.items[index];
        label.length = 0;
        hf_holder_append_label(&heap->holders, row->holder, false, &label);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", kinds[row->kind].title);
        add_figures(&table, HF_STYLE_PLAIN, row);
        hf_table_cell(&table, HF_STYLE_PLAIN, "%s", hf_buffer_text(&label));
    }
    if (waste->rest_rows) {
        hf_table_cell(&table, HF_STYLE_DIM, "(%s others)", hf_format_count(waste->rest_rows).text);
        add_figures(&table, HF_STYLE_DIM, &waste->rest);
        hf_table_end_row(&table);
    }
    hf_table_cell(&table, HF_STYLE_PLAIN, "%s", "");
    add_figures(&table, HF_STYLE_BOLD, &waste->total);
    hf_table_finish(&table, text);
    text->buffer.failed |= label.failed;
    hf_buffer_deinit(&label);
}

static void append_report(const hf_heap *heap, const hf_waste_table *waste, hf_text *text)
{
    const hf_snapshot_entry *entry = hf_heap_entry(heap);
    hf_text_printf(text, "Waste in snapshot \"%s\" at %s: ", hf_code_name(heap->code, entry->name),
                   hf_format_duration(entry->time).text);
    if (waste->total.count == 0) {
        hf_text_printf(text, "none found. Only OCaml heaps are examined.\n");
        return;
    }
    hf_text_printf(text, "%s, %.1f%% of the %s live. Sizes are exact.\n\n",
                   hf_format_size((double)waste->total.bytes).text,
                   100.0 * (double)waste->total.bytes / (double)HF_MAX(entry->total_bytes, 1),
                   hf_format_size((double)entry->total_bytes).text);
    append_rows(heap, waste, text);
    hf_text_printf(text, "\n");
    for (size_t kind = 0; kind < HF_WASTE_KIND_COUNT; kind++) {
        if (waste->bytes_by_kind[kind])
            hf_text_printf(text, "%s in %s: %s.\n", hf_format_size((double)waste->bytes_by_kind[kind]).text,
                           kinds[kind].title, kinds[kind].advice);
    }
}

hf_error *hf_heap_waste_text(hf_heap *heap, const hf_settings *settings, hf_text *text)
{
    hf_waste_table waste = {0};
    hf_error *error = hf_waste_table_compute(heap, settings, &waste);
    if (!error)
        append_report(heap, &waste, text);
    hf_vector_deinit(&waste.rows);
    return error;
}

static json_t *figures_json(const hf_waste_row *row)
{
    return json_pack("{so so}", "count", hf_heap_json_count(row->count), "bytes", hf_heap_json_count(row->bytes));
}

static json_t *waste_json(const hf_heap *heap, const hf_waste_table *waste)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < waste->rows.count; index++) {
        const hf_waste_row *row = &waste->rows.items[index];
        json_t *object = hf_json_set(figures_json(row), "kind", json_string(kinds[row->kind].key));
        object = hf_json_set(object, "root", hf_heap_json_holder(json_object(), &heap->holders, row->holder));
        rows = hf_json_append(rows, hf_json_set(object, "advice", json_string(kinds[row->kind].advice)));
    }
    return json_pack("{so so so so so}", "snapshot", hf_heap_json_snapshot(heap->source, heap->snapshot), "total_bytes",
                     hf_heap_json_count(hf_heap_entry(heap)->total_bytes), "wasted_bytes",
                     hf_heap_json_count(waste->total.bytes), "rows", rows, "rest", figures_json(&waste->rest));
}

hf_error *hf_heap_answer_waste(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    hf_waste_table waste = {0};
    hf_error *error = hf_waste_table_compute(heap, settings, &waste);
    if (!error)
        error = hf_heap_json_give(waste_json(heap, &waste), object_out);
    hf_vector_deinit(&waste.rows);
    return error;
}
