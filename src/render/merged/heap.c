#include <math.h>

#include "render/heap/json_parts.h"
#include "render/heap/words.h"
#include "render/merged/merged.h"

static size_t shown_count(const hf_merged_heap *merged)
{
    return HF_MIN(merged->rows.count, merged->limit);
}

static hf_amount rest_of(const hf_merged_heap *merged)
{
    hf_amount rest = {0};
    for (size_t index = shown_count(merged); index < merged->rows.count; index++)
        hf_amount_add(&rest, merged->rows.items[index].amount);
    return rest;
}

static void add_figures(const hf_merged_heap *merged, hf_table *table, hf_amount amount, double variance,
                        unsigned tenths)
{
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_size_text(amount.bytes).text);
    if (merged->is_estimated)
        hf_table_cell(table, HF_STYLE_DIM, "%s", variance > 0 ? hf_format_size(sqrt(variance)).text : "");
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_tenths(tenths).text);
    if (hf_has_notable_outside(merged->total))
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_size_text(amount.outside_bytes).text);
}

static void add_rows(const hf_merged_heap *merged, const unsigned *tenths, hf_table *table)
{
    size_t shown = shown_count(merged);
    for (size_t index = 0; index < shown; index++) {
        const hf_merged_row *row = &merged->rows.items[index];
        if (merged->by == HF_HEAP_BY_ROOT)
            hf_table_cell(table, HF_STYLE_PLAIN, "%s (%s)", row->name, row->kind);
        else
            hf_table_cell(table, HF_STYLE_PLAIN, "%s", row->name);
        add_figures(merged, table, row->amount, row->variance, tenths[index]);
        hf_table_cell(table, HF_STYLE_PLAIN, "%s", hf_format_count(row->file_count).text);
        hf_table_cell(table, HF_STYLE_PLAIN, "%s in %s", hf_size_text(row->largest_weight).text, row->largest_in);
    }
    if (shown < merged->rows.count) {
        hf_table_cell(table, HF_STYLE_DIM, "%s", hf_others_text(merged->rows.count - shown).text);
        add_figures(merged, table, rest_of(merged), 0, tenths[shown]);
        hf_table_end_row(table);
    }
    hf_table_cell(table, HF_STYLE_PLAIN, "%s", "");
    add_figures(merged, table, merged->total, 0, merged->total.bytes ? 1000 : 0);
}

static void append_table(const hf_merged_heap *merged, hf_text *text)
{
    hf_column columns[HF_TABLE_MAX_COLUMNS] = {{hf_heap_heading(merged->by)}, {"BYTES", true}};
    size_t count = 2;
    if (merged->is_estimated)
        columns[count++] = (hf_column){HF_PLUS_MINUS, true};
    columns[count++] = (hf_column){"%", true};
    if (hf_has_notable_outside(merged->total))
        columns[count++] = (hf_column){"OUTSIDE", true};
    columns[count++] = (hf_column){"FILES", true};
    columns[count++] = (hf_column){"MOST"};

    size_t shown = shown_count(merged);
    uint64_t *bytes = hf_array_new(uint64_t, shown + 1);
    unsigned *tenths = hf_array_new(unsigned, shown + 1);
    for (size_t index = 0; bytes && index <= shown; index++)
        bytes[index] = index < shown ? merged->rows.items[index].amount.bytes : rest_of(merged).bytes;
    if (bytes && tenths && !hf_shares_round(bytes, shown + 1, tenths)) {
        hf_table table;
        hf_table_init(&table, columns, count);
        add_rows(merged, tenths, &table);
        hf_text_printf(text, "\n");
        hf_table_finish(&table, text);
    } else {
        text->buffer.failed = true;
    }
    hf_free(bytes);
    hf_free(tenths);
}

static double percent_of(const hf_merged_heap *merged, hf_amount amount)
{
    return hf_percent(hf_amount_weight(amount), hf_amount_weight(merged->total));
}

static void append_paths(const hf_merged_heap *merged, hf_text *text)
{
    size_t shown = shown_count(merged);
    for (size_t index = 0; index < shown; index++) {
        const hf_merged_row *path = &merged->rows.items[index];
        hf_text_printf(text, "\nPath %zu: ", index + 1);
        hf_append_amount(path->amount, !merged->is_estimated, text);
        hf_text_printf(text, " (%.1f%%), in %s; the most is %s, in %s\n  %s (%s)\n", percent_of(merged, path->amount),
                       hf_format_files(path->file_count).text, hf_size_text(path->largest_weight).text,
                       path->largest_in, path->name, path->kind);
        for (uint32_t step = 0; step < path->step_count; step++)
            hf_text_printf(text, "  -> %s " HF_TIMES " %s\n", hf_format_count(path->steps[step].count).text,
                           path->steps[step].name);
    }
    size_t rest = merged->rows.count - shown;
    if (rest == 0)
        return;
    hf_text_printf(text, "\n%s more path%s (--limit all): ", hf_format_count(rest).text, hf_plural(rest));
    hf_append_amount(rest_of(merged), !merged->is_estimated, text);
    hf_text_printf(text, " (%.1f%%)\n", percent_of(merged, rest_of(merged)));
}

void hf_merged_heap_text(const hf_merged_heap *merged, const char *pattern, hf_text *text)
{
    if (pattern)
        hf_text_printf(text, "Matching \"%s\"", pattern);
    hf_text_printf(text, "%s in a snapshot from each of %s: ", pattern ? "" : "Live",
                   hf_format_files(merged->file_count).text);
    hf_append_amount(merged->total, !pattern || !merged->is_estimated, text);
    if (merged->variance > 0)
        hf_text_printf(text, ", from samples (" HF_PLUS_MINUS " %s)", hf_format_size(sqrt(merged->variance)).text);
    hf_text_printf(text, "%s.\n", merged->is_estimated ? "" : ", exactly");
    if (pattern)
        append_paths(merged, text);
    else
        append_table(merged, text);
}

static json_t *add_amount(json_t *object, const hf_merged_heap *merged, hf_amount amount, bool is_path)
{
    double percent = is_path ? percent_of(merged, amount) : hf_percent(amount.bytes, merged->total.bytes);
    return hf_json_set(hf_heap_json_amount(object, "", amount), "percent", json_real(percent));
}

static json_t *steps_json(const hf_merged_row *path)
{
    json_t *steps = json_array();
    for (uint32_t index = 0; index < path->step_count; index++)
        steps = hf_json_append(steps, json_pack("{so so}", "name", hf_json_name(path->steps[index].name), "count",
                                                hf_heap_json_count(path->steps[index].count)));
    return steps;
}

static json_t *row_json(const hf_merged_heap *merged, const hf_merged_row *row, bool is_path)
{
    json_t *object = json_pack("{so}", "name", hf_json_name(row->name));
    if (row->kind)
        object = hf_json_set(object, "kind", json_string(row->kind));
    if (is_path)
        object = json_pack("{so so}", "root", object, "steps", steps_json(row));
    else
        object = hf_json_set(object, "error_bytes", hf_json_rounded(sqrt(row->variance)));
    object = add_amount(object, merged, row->amount, is_path);
    object = hf_json_set(object, "files", hf_heap_json_count(row->file_count));
    object = hf_json_set(object, "most_bytes", hf_heap_json_count(row->largest_weight));
    return hf_json_set(object, "most_in", hf_json_name(row->largest_in));
}

static json_t *last_row_json(const hf_merged_heap *merged, size_t count)
{
    json_t *object =
        json_pack("{ss sb so}", "name", hf_others_text(count).text, "rest", 1, "count", hf_heap_json_count(count));
    if (merged->by == HF_HEAP_BY_ROOT)
        object = hf_json_set(object, "kind", json_string("other"));
    return add_amount(object, merged, rest_of(merged), false);
}

json_t *hf_merged_heap_json(const hf_merged_heap *merged, const char *pattern)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < shown_count(merged); index++)
        rows = hf_json_append(rows, row_json(merged, &merged->rows.items[index], pattern != NULL));
    size_t rest = merged->rows.count - shown_count(merged);

    json_t *object =
        json_pack("{so sb}", "files", hf_heap_json_count(merged->file_count), "exact", !merged->is_estimated);
    object = hf_heap_json_amount(object, "total_", merged->total);
    if (!pattern) {
        object = hf_json_set(object, "by", json_string(hf_heap_grouping_names[merged->by]));
        return hf_json_set(object, "rows", rest ? hf_json_append(rows, last_row_json(merged, rest)) : rows);
    }
    object = hf_json_set(object, "pattern", hf_json_name(pattern));
    object = hf_json_set(object, "error_bytes", hf_json_rounded(sqrt(merged->variance)));
    object = hf_json_set(object, "paths", rows);
    return hf_json_set(object, "rest", hf_heap_json_rest(rest, rest_of(merged)));
}
