#include "analysis/heap/report.h"

#include <math.h>

#include "analysis/heap/selector.h"

static hf_error *add_to_sum(hf_heap_report *report, const hf_heap_table *added)
{
    hf_heap_table *sum = &report->table;
    sum->by = added->by;
    sum->exact = added->exact && (sum->exact || report->files.count == 1);
    hf_amount_add(&sum->total, added->total);
    for (const hf_heap_row *row = added->rows.items; row != added->rows.items + added->rows.count; row++) {
        hf_stable_row stable;
        HF_TRY(hf_heap_row_match(added, row, &report->files, &stable));
        if (stable.index == sum->rows.count)
            HF_TRY(hf_vector_push(&sum->rows, (hf_heap_row){stable.name, stable.kind, .id = (uint32_t)stable.index}));
        hf_heap_row *summed = &sum->rows.items[stable.index];
        hf_amount_add(&summed->amount, row->amount);
        hf_spread_add(&summed->spread, &report->files, hf_amount_weight(row->amount));
        summed->error = hypot(summed->error, row->error);
    }
    return NULL;
}

static hf_error *compute_table(hf_heap_report *report, const hf_settings *settings, hf_heap_query *query,
                               hf_node_set *set, hf_heap_table *table)
{
    hf_heap *heap = report->files.heap;
    const char *selector = hf_settings_get(settings, "matching");
    HF_TRY(hf_heap_query_parse(settings, query));
    query->names_rows = !report->files.is_sum;
    query->within = selector ? set : NULL;
    /* The overview's words need the dominator tree, which takes the least memory when it comes first. */
    if (query->by == HF_HEAP_BY_ROOT && !hf_heap_query_filters(query) && !report->files.is_sum)
        HF_TRY(hf_heap_need_dominators(heap));
    if (selector)
        HF_TRY(hf_select(heap, selector, set, NULL));
    return hf_heap_table_compute(heap, query, table);
}

hf_error *hf_heap_report_add(hf_heap_report *report, const hf_settings *settings)
{
    hf_heap_query query = {0};
    hf_node_set set = {0};
    hf_heap_table added = {0};
    report->has_limit = hf_settings_get(settings, "limit") != NULL;
    hf_error *error = compute_table(report, settings, &query, &set, report->files.is_sum ? &added : &report->table);
    if (!error && report->files.is_sum)
        error = add_to_sum(report, &added);
    hf_heap_table_deinit(&added);
    hf_node_set_deinit(&set);
    hf_heap_query_deinit(&query);
    return error;
}

static int compare_weights(const void *left_item, const void *right_item)
{
    const hf_heap_row *left = left_item;
    const hf_heap_row *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    return order != 0 ? order : hf_heap_row_compare_names(left, right);
}

static int compare_outside(const void *left_item, const void *right_item)
{
    const hf_heap_row *left = left_item;
    const hf_heap_row *right = right_item;
    int order = HF_COMPARE(right->amount.outside_bytes, left->amount.outside_bytes);
    return order != 0 ? order : hf_heap_row_compare(left, right);
}

static void add_amount(void *sum, const void *row)
{
    hf_amount_add(&((hf_heap_row *)sum)->amount, ((const hf_heap_row *)row)->amount);
}

hf_error *hf_heap_report_finish(hf_heap_report *report, size_t limit)
{
    bool is_sum = report->files.is_sum;
    for (size_t index = 0; index < report->table.rows.count; index++) {
        const hf_heap_row *row = &report->table.rows.items[index];
        HF_TRY(hf_vector_push(&report->blocks.rows, *row));
        if (row->amount.outside_bytes > 0 && !is_sum)
            HF_TRY(hf_vector_push(&report->outside.rows, *row));
    }
    const hf_ranking_rules of_blocks = {is_sum ? compare_weights : hf_heap_row_compare, add_amount};
    const hf_ranking_rules of_outside = {compare_outside, add_amount};
    hf_ranking_cut(&report->blocks, &of_blocks, limit);
    hf_ranking_cut(&report->outside, &of_outside, limit);
    report->limit = limit;
    return NULL;
}

void hf_heap_report_deinit(hf_heap_report *report)
{
    hf_heap_files_deinit(&report->files);
    hf_heap_table_deinit(&report->table);
    hf_vector_deinit(&report->blocks.rows);
    hf_vector_deinit(&report->outside.rows);
}
