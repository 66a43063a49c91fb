#include "analysis/heap/report.h"

#include <math.h>

#include "analysis/heap/icicle.h"
#include "analysis/heap/selector.h"

enum {
    DEFAULT_TREE_LINES = 40
};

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

static hf_error *find_tree(hf_heap_report *report, const hf_heap_query *query)
{
    hf_heap *heap = report->files.heap;
    hf_heap_query without_under = *query;
    without_under.under = NULL;
    if (report->files.is_sum)
        return hf_error_create(HF_ERROR_USAGE, "--tree shows one file");
    if (hf_heap_query_filters(&without_under))
        return hf_error_create(HF_ERROR_USAGE, "--tree takes no filter but --under");
    if (query->by != HF_HEAP_BY_OWNER && (query->by != HF_HEAP_BY_ROOT || query->under))
        return hf_error_create(HF_ERROR_USAGE, "--tree goes with --by owner, or without --under with --by root");

    report->tree = query->by == HF_HEAP_BY_OWNER ? &heap->owned : &heap->dominators;
    if (query->under)
        return hf_heap_find_owned(heap, query->under, &report->tops);
    HF_TRY(query->by == HF_HEAP_BY_OWNER ? hf_heap_need_owned(heap) : hf_heap_need_dominators(heap));
    return hf_vector_push(&report->tops, 0);
}

static hf_error *compute_table(hf_heap_report *report, const hf_settings *settings, hf_heap_query *query,
                               hf_node_set *set, hf_heap_table *table)
{
    hf_heap *heap = report->files.heap;
    const char *selector = hf_settings_get(settings, "matching");
    HF_TRY(hf_heap_query_parse(settings, query));
    query->names_rows = !report->files.is_sum;
    query->within = selector ? set : NULL;
    if (hf_settings_get(settings, "tree"))
        HF_TRY(find_tree(report, query));
    /* The overview's words need the dominator tree. */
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

/* Each top gets its share of the lines. */
static hf_error *cut_tree(hf_heap_report *report, size_t limit)
{
    double total = fmax(1, (double)hf_amount_weight(report->table.total));
    hf_u32_vector chosen = {0};
    hf_error *error = NULL;
    for (size_t index = 0; !error && index < report->tops.count; index++) {
        hf_group_id top = report->tops.items[index];
        double share = (double)hf_amount_weight(report->tree->groups.items[top].retained) / total;
        size_t lines = limit > UINT32_MAX ? limit : (size_t)round(share * (double)limit) + (top == 0);
        if (lines == 0)
            continue;
        error = hf_icicle_choose(report->tree, top, lines, &chosen);
        for (size_t place = top == 0; !error && place < chosen.count; place++)
            error = hf_vector_push(&report->groups, chosen.items[place]);
    }
    hf_vector_deinit(&chosen);
    return error;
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
    return cut_tree(report, report->has_limit ? limit : DEFAULT_TREE_LINES);
}

void hf_heap_report_deinit(hf_heap_report *report)
{
    hf_heap_files_deinit(&report->files);
    hf_heap_table_deinit(&report->table);
    hf_vector_deinit(&report->blocks.rows);
    hf_vector_deinit(&report->outside.rows);
    hf_vector_deinit(&report->tops);
    hf_vector_deinit(&report->groups);
}
