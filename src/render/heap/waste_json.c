#include "analysis/inspect/print.h"
#include "render/heap/json_parts.h"
#include "render/heap/reports.h"
#include "render/heap/waste_kinds.h"

enum {
    STRING_WIDTH = 200
};

static json_t *figures_json(uint64_t count, uint64_t bytes)
{
    return json_pack("{so so}", "count", hf_heap_json_count(count), "bytes", hf_heap_json_count(bytes));
}

static json_t *rows_json(const hf_waste_table *table)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < table->waste.rows.count; index++) {
        const hf_waste_row *row = &table->waste.rows.items[index];
        const hf_waste_words *kind = &hf_waste_kinds[row->kind];
        json_t *object = hf_json_set(figures_json(row->count, row->bytes), "kind", json_string(kind->key));
        object = hf_json_set(object, "root", hf_heap_json_root(json_object(), row->root));
        rows = hf_json_append(rows, hf_json_set(object, "advice", json_string(kind->advice)));
    }
    return rows;
}

static json_t *measures_json(hf_waste_figures figures, bool is_weak)
{
    json_t *object = figures_json(figures.count, figures.bytes);
    if (!is_weak)
        return object;
    object = hf_json_set(object, "slots", hf_heap_json_count(figures.slots));
    return hf_json_set(object, "used_slots", hf_heap_json_count(figures.used));
}

static json_t *site_json(const hf_waste_finding *finding)
{
    if (!finding->site)
        return json_null();
    return json_pack("{so so so}", "name", hf_json_name(finding->site), "samples",
                     hf_heap_json_count(finding->site_samples), "all_samples", hf_heap_json_count(finding->samples));
}

static json_t *kind_json(const hf_waste_findings *findings, const hf_waste_words *words, bool is_weak)
{
    json_t *list = json_array();
    for (size_t index = 0; index < findings->ranked.rows.count; index++) {
        const hf_waste_finding *finding = &findings->ranked.rows.items[index];
        json_t *object = measures_json(finding->figures, is_weak);
        object = hf_json_set(object, "owner", hf_heap_json_root(json_object(), finding->owner));
        object = hf_json_set(object, "id", finding->example != 0 ? hf_heap_json_count(finding->example) : json_null());
        list = hf_json_append(list, hf_json_set(object, "site", site_json(finding)));
    }
    json_t *object = measures_json(findings->ranked.total.figures, is_weak);
    object = hf_json_set(object, "kind", json_string(words->key));
    object = hf_json_set(object, "title", json_string(words->title));
    object = hf_json_set(hf_json_set(object, "advice", json_string(words->advice)), "findings", list);
    return hf_json_set(object, "rest", measures_json(findings->ranked.rest.figures, is_weak));
}

static json_t *kinds_json(const hf_waste_findings *findings, const hf_waste_words *words, size_t count, bool is_weak)
{
    json_t *list = json_array();
    for (size_t kind = 0; kind < count; kind++) {
        if (findings[kind].ranked.total.figures.count > 0)
            list = hf_json_append(list, kind_json(&findings[kind], &words[kind], is_weak));
    }
    return list;
}

static json_t *string_json(const hf_heap *heap, const hf_duplicated_string *string)
{
    hf_preview preview = hf_value_preview(&heap->graph, hf_value_of_node(string->original));
    hf_buffer text = {0};
    hf_print_node(heap, string->original, STRING_WIDTH, &text);
    json_t *object =
        hf_json_set(figures_json(string->copies, string->bytes), "id", hf_heap_json_count(string->original));
    object = hf_json_set(object, "length", preview.has_data ? hf_heap_json_count(preview.data_length) : json_null());
    json_t *value = preview.has_data ? hf_json_name(hf_buffer_text(&text)) : json_null();
    object = hf_json_set(object, "value", value);
    bool has_failed = text.failed;
    hf_buffer_deinit(&text);
    return has_failed ? hf_json_set(object, "value", NULL) : object;
}

json_t *hf_waste_json(const hf_waste_table *table)
{
    json_t *strings = json_array();
    for (size_t index = 0; index < table->strings.rows.count; index++)
        strings = hf_json_append(strings, string_json(table->files.heap, &table->strings.rows.items[index]));

    json_t *object =
        hf_json_set(hf_heap_json_files(&table->files), "total_bytes", hf_heap_json_count(table->live_bytes));
    object = hf_json_set(object, "wasted_bytes", hf_heap_json_count(table->waste.total.bytes));
    object = hf_json_set(object, "rows", rows_json(table));
    object = hf_json_set(object, "rest", figures_json(table->waste.rest.count, table->waste.rest.bytes));
    object = hf_json_set(object, "kinds", kinds_json(table->findings, hf_waste_kinds, HF_WASTE_KIND_COUNT, false));
    object = hf_json_set(object, "strings", strings);
    return hf_json_set(object, "weak_tables",
                       table->lacks_weak ? json_null()
                                         : kinds_json(table->weak, hf_weak_kinds, HF_WEAK_KIND_COUNT, true));
}
