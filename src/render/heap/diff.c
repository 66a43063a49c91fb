#include "render/heap/diff.h"

#include <math.h>

#include "render/heap/json_parts.h"
#include "render/heap/words.h"
#include "render/process/process.h"
#include "render/table.h"

enum {
    MAX_COLUMNS = 8
};

static bool is_series(const hf_heap_diff *diff)
{
    return diff->snapshots.count > 2;
}

static hf_amount last_amount(const hf_heap_diff *diff, const hf_heap_diff_row *row)
{
    return row->amounts[diff->snapshots.count - 1];
}

static bool has_sites(const hf_heap_diff *diff)
{
    for (size_t index = 0; index < diff->rows.count; index++) {
        if (diff->rows.items[index].site)
            return true;
    }
    return false;
}

static void append_snapshot(const hf_heap_diff *diff, size_t place, hf_text *text)
{
    hf_snapshot_ref snapshot = diff->snapshots.items[place];
    const hf_profile *profile = &snapshot.source->profile;
    const hf_snapshot_entry *entry = &profile->snapshots.items[snapshot.index];
    hf_append_snapshot_name(profile, snapshot.index, text);
    hf_text_printf(text, " at %s", hf_format_duration(entry->time).text);
    if (diff->snapshots.items[0].source != diff->snapshots.items[diff->snapshots.count - 1].source)
        hf_text_printf(text, " in %s", snapshot.source->name);
}

static bool has_estimates_outside(const hf_heap_diff *diff)
{
    for (size_t kind = 0; kind < HF_OUTSIDE_KIND_COUNT; kind++) {
        if (diff->ends[0].outside[kind].is_estimate || diff->ends[1].outside[kind].is_estimate)
            return true;
    }
    return false;
}

static void append_heading(const hf_heap_diff *diff, hf_text *text)
{
    if (is_series(diff))
        hf_text_printf(text, "Over %s snapshots, from ", hf_format_count(diff->snapshots.count).text);
    else
        hf_text_printf(text, "From snapshot ");
    append_snapshot(diff, 0, text);
    hf_text_printf(text, " to ");
    append_snapshot(diff, diff->snapshots.count - 1, text);
    hf_text_printf(text, ":\n");

    double growth = diff->total.growth;
    if (growth == 0)
        hf_text_printf(text, "live memory stayed the same");
    else
        hf_text_printf(text, "live memory %s by %s", growth > 0 ? "grew" : "shrank", hf_format_size(fabs(growth)).text);
    if (diff->total.amounts[0].outside_bytes + last_amount(diff, &diff->total).outside_bytes > 0)
        hf_text_printf(text, ", buffers outside the heap included");
    if (diff->exact)
        hf_text_printf(text, ". Sizes%s are exact.\n\n", has_estimates_outside(diff) ? " in the heap" : "");
    else
        hf_text_printf(text, ". Rows are estimated from samples.\n\n");
}

static void add_figures(const hf_heap_diff *diff, const hf_heap_diff_row *row, hf_table *cells)
{
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_size_text(hf_amount_weight(row->amounts[0])).text);
    hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_size_text(hf_amount_weight(last_amount(diff, row))).text);
    double error = sqrt(row->variance);
    hf_style style = row->growth > 0 ? HF_STYLE_RED : HF_STYLE_GREEN;
    hf_table_cell(cells, fabs(row->growth) > error ? style : HF_STYLE_DIM, "%s%s", row->growth > 0 ? "+" : "",
                  hf_format_size(row->growth).text);
    if (!diff->exact)
        hf_table_cell(cells, HF_STYLE_DIM, "%s", error > 0 ? hf_format_size(error).text : "");
    if (diff->duration > 0)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", hf_format_rate(row->growth, diff->duration).text);
    if (is_series(diff))
        hf_table_cell(cells, row->steady ? HF_STYLE_BOLD : HF_STYLE_DIM, "%s%s of %s", row->steady ? "steady, " : "",
                      hf_format_count(row->rises).text, hf_format_count(diff->snapshots.count - 1).text);
    if (row->site)
        hf_table_cell(cells, HF_STYLE_PLAIN, "%s", row->site);
    hf_table_end_row(cells);
}

static size_t choose_columns(const hf_heap_diff *diff, hf_column *columns)
{
    size_t count = 0;
    columns[count++] = (hf_column){hf_heap_heading(diff->by), false};
    columns[count++] = (hf_column){is_series(diff) ? "FIRST" : "OLD", true};
    columns[count++] = (hf_column){is_series(diff) ? "LAST" : "NEW", true};
    columns[count++] = (hf_column){"GROWTH", true};
    if (!diff->exact)
        columns[count++] = (hf_column){HF_PLUS_MINUS, true};
    if (diff->duration > 0)
        columns[count++] = (hf_column){"RATE", true};
    if (is_series(diff))
        columns[count++] = (hf_column){"NEW HIGHS", true};
    if (has_sites(diff))
        columns[count++] = (hf_column){hf_heap_heading(HF_HEAP_BY_SITE), false};
    return count;
}

void hf_heap_diff_text(const hf_heap_diff *diff, hf_text *text)
{
    append_heading(diff, text);
    hf_column columns[MAX_COLUMNS];
    hf_table cells;
    hf_table_init(&cells, columns, choose_columns(diff, columns));
    for (size_t index = 0; index < diff->rows.count; index++) {
        const hf_heap_diff_row *row = &diff->rows.items[index];
        if (row->kind)
            hf_table_cell(&cells, HF_STYLE_PLAIN, "%s (%s)", row->name, row->kind);
        else
            hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", row->name);
        add_figures(diff, row, &cells);
    }
    if (diff->rest_rows > 0) {
        hf_table_cell(&cells, HF_STYLE_DIM, "%s", hf_others_text(diff->rest_rows).text);
        add_figures(diff, &diff->rest, &cells);
    }
    hf_table_cell(&cells, HF_STYLE_PLAIN, "%s", "");
    add_figures(diff, &diff->total, &cells);
    hf_table_finish(&cells, text);
}

static json_t *difference_json(uint64_t old_count, uint64_t new_count)
{
    return json_integer((json_int_t)(new_count - old_count));
}

static json_t *add_growth(json_t *object, const hf_heap_diff *diff, const hf_heap_diff_row *row)
{
    hf_amount first = row->amounts[0];
    hf_amount last = last_amount(diff, row);
    object = hf_heap_json_amount(hf_heap_json_amount(object, "old_", first), "new_", last);
    object = hf_json_set(object, "delta_bytes", difference_json(first.bytes, last.bytes));
    object = hf_json_set(object, "delta_blocks", difference_json(first.blocks, last.blocks));
    object = hf_json_set(object, "delta_outside_bytes", difference_json(first.outside_bytes, last.outside_bytes));
    object = hf_json_set(object, "error_bytes", hf_json_rounded(sqrt(row->variance)));
    if (diff->duration > 0)
        object =
            hf_json_set(object, "bytes_per_second", hf_json_rounded(hf_bytes_a_second(row->growth, diff->duration)));
    if (!is_series(diff))
        return object;

    json_t *series = json_array();
    for (size_t place = 0; place < diff->snapshots.count; place++)
        series = hf_json_append(series, hf_heap_json_count(hf_amount_weight(row->amounts[place])));
    object = hf_json_set(object, "steady", json_boolean(row->steady));
    object = hf_json_set(object, "rises", hf_heap_json_count(row->rises));
    return hf_json_set(object, "series", series);
}

static json_t *row_json(const hf_heap_diff *diff, const hf_heap_diff_row *row)
{
    json_t *object = json_pack("{s:o}", "name", hf_json_name(row->name));
    if (row->kind)
        object = hf_json_set(object, "kind", json_string(row->kind));
    if (diff->by != HF_HEAP_BY_SITE)
        object = hf_json_set(object, "allocated_by", row->site ? hf_json_name(row->site) : json_null());
    return add_growth(object, diff, row);
}

json_t *hf_heap_diff_json(const hf_heap_diff *diff)
{
    json_t *snapshots = json_array();
    for (size_t place = 0; place < diff->snapshots.count; place++) {
        hf_snapshot_ref snapshot = diff->snapshots.items[place];
        snapshots = hf_json_append(snapshots, hf_heap_json_snapshot(snapshot.source, snapshot.index));
    }
    json_t *rows = json_array();
    for (size_t index = 0; index < diff->rows.count; index++)
        rows = hf_json_append(rows, row_json(diff, &diff->rows.items[index]));

    json_t *object = json_pack("{s:o,s:s,s:b}", "snapshots", snapshots, "by", hf_heap_grouping_names[diff->by], "exact",
                               diff->exact);
    object = hf_json_set(add_growth(object, diff, &diff->total), "rows", rows);
    json_t *rest = json_pack("{s:o}", "count", hf_heap_json_count(diff->rest_rows));
    return hf_json_set(object, "rest", add_growth(rest, diff, &diff->rest));
}
