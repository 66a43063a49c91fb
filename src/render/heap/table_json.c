#include "analysis/heap/account.h"
#include "render/heap/json_parts.h"
#include "render/heap/outside.h"
#include "render/heap/owners.h"
#include "render/heap/reports.h"
#include "render/heap/words.h"

typedef struct {
    const hf_heap_report *report;
    const hf_heap_table *table;
    hf_group_id *node_of_holder; /* for one file by root */
    hf_buffer sentences;
} answer;

static json_t *add_figures(json_t *object, const answer *state, hf_amount amount, bool outside)
{
    hf_amount total = state->table->total;
    double percent =
        outside ? hf_percent(amount.outside_bytes, total.outside_bytes) : hf_percent(amount.bytes, total.bytes);
    return hf_json_set(hf_heap_json_amount(object, "", amount), "percent", json_real(percent));
}

static json_t *add_holder(json_t *object, const answer *state, hf_holder_id id)
{
    const hf_holders *holders = &state->table->heap->holders;
    const hf_holder *holder = &holders->list.items[id];
    json_t *roots = json_array();
    for (uint32_t index = 0; index < holder->sharer_count; index++)
        roots = hf_json_append(roots, hf_heap_json_holder(json_object(), holders, holder->sharers[index]));
    object = hf_json_set(hf_heap_json_holder(object, holders, id), "roots", roots);
    object = hf_json_set(object, "more_roots", json_boolean(holder->has_more_sharers));
    return hf_json_set(object, "node", json_integer(state->node_of_holder[id]));
}

static json_t *add_cells(json_t *object, const hf_heap_table *table, const hf_cell_set *set)
{
    object = hf_json_set(object, "cell", set->kind ? hf_json_name(set->kind) : json_null());
    object = hf_json_set(object, "cells", hf_heap_json_count(set->count));
    object = hf_json_set(object, "made_by", set->maker ? hf_json_name(set->maker->name) : json_null());
    if (set->maker)
        object = hf_heap_json_site(object, table->heap->code, set->maker);
    return hf_json_set(object, "root", hf_heap_json_holder(json_object(), &table->heap->holders, set->holder));
}

static json_t *add_details(json_t *object, const answer *state, const hf_heap_row *row, bool outside)
{
    const hf_heap_table *table = state->table;
    if (table->by == HF_HEAP_BY_ROOT)
        object = add_holder(object, state, row->id);
    if (table->by == HF_HEAP_BY_OWNER)
        object = hf_json_set_ownership(object, table->heap, row->id);
    if (table->by == HF_HEAP_BY_REF)
        object = add_cells(object, table, &table->cells.sets.items[row->id]);
    object = hf_json_set(object, "selector", row->selector ? hf_json_name(row->selector) : json_null());
    object = hf_json_set(object, "samples", hf_heap_json_count(row->samples.samples));
    if (table->by == HF_HEAP_BY_SITE)
        return hf_heap_json_site(object, table->heap->code, &table->sites.list.items[row->id]);
    const hf_heap_site *site = hf_row_main_site(row, outside).site;
    return hf_json_set(object, "allocated_by", site ? hf_json_name(site->name) : json_null());
}

static json_t *row_json(const answer *state, const hf_heap_row *row, bool outside)
{
    json_t *object = json_pack("{s:o}", "name", hf_json_name(row->name));
    if (row->kind)
        object = hf_json_set(object, "kind", json_string(row->kind));
    object = hf_json_set(add_figures(object, state, row->amount, outside), "error_bytes", hf_json_rounded(row->error));
    return state->report->files.is_sum ? hf_heap_json_spread(object, &row->spread)
                                       : add_details(object, state, row, outside);
}

static json_t *rows_json(const answer *state, bool outside)
{
    const hf_heap_ranking *ranking = outside ? &state->report->outside : &state->report->blocks;
    json_t *rows = json_array();
    for (size_t index = 0; index < ranking->rows.count; index++)
        rows = hf_json_append(rows, row_json(state, &ranking->rows.items[index], outside));
    if (ranking->rest_rows == 0)
        return rows;

    json_t *rest = json_pack("{s:s,s:b,s:o}", "name", hf_others_text(ranking->rest_rows).text, "rest", 1, "count",
                             hf_heap_json_count(ranking->rest_rows));
    if (state->table->by == HF_HEAP_BY_ROOT || state->table->by == HF_HEAP_BY_OWNER)
        rest = hf_json_set(rest, "kind", json_string("other"));
    return hf_json_append(rows, add_figures(rest, state, ranking->rest.amount, outside));
}

static json_t *account_json(const hf_heap *heap)
{
    hf_account account = hf_account_of(&heap->graph.memory, heap->total);
    json_t *rows = json_array();
    for (size_t index = 0; index < account.row_count; index++) {
        const hf_account_row *row = &account.rows[index];
        rows = hf_json_append(
            rows, json_pack("{s:s,s:s,s:I}", "key", row->key, "name", row->name, "bytes", (json_int_t)row->bytes));
    }
    return json_pack("{s:o,s:o}", "resident_bytes", hf_heap_json_count(account.resident_bytes), "rows", rows);
}

static json_t *table_json(const answer *state)
{
    const hf_heap_table *table = state->table;
    json_t *object =
        hf_json_set(hf_heap_json_files(&state->report->files), "by", json_string(hf_heap_grouping_names[table->by]));
    object = hf_json_set(object, "exact", json_boolean(table->exact));
    object = hf_json_set(hf_heap_json_amount(object, "total_", table->total), "rows", rows_json(state, false));
    if (state->report->files.is_sum)
        return object;

    const hf_heap *heap = table->heap;
    if (heap->graph.has_types)
        object = hf_json_set(object, "typed_bytes", hf_heap_json_count(heap->graph.typed_bytes));
    object = hf_json_set(object, "has_cells", json_boolean(hf_heap_has_cells(heap)));
    if (state->report->tree)
        object = hf_json_set(object, "tree", hf_heap_tree_json(state->report));
    object = hf_json_set(object, "outside", rows_json(state, true));
    object = hf_json_set(object, "outside_kinds", hf_outside_kinds_json(heap, heap->graph.outside));
    object = hf_json_set(object, "summary", hf_json_names(&state->sentences));
    return hf_json_set(object, "account", account_json(heap));
}

static hf_error *prepare_details(answer *state)
{
    const hf_heap *heap = state->table->heap;
    HF_TRY(hf_heap_describe(state->table, &state->sentences));
    if (state->table->by != HF_HEAP_BY_ROOT)
        return NULL;
    state->node_of_holder = hf_array_new(hf_group_id, heap->holders.list.count);
    if (!state->node_of_holder)
        return &hf_out_of_memory;
    const hf_group *groups = heap->dominators.groups.items;
    for (hf_group_id id = 1; id < groups[0].end; id = groups[id].end)
        state->node_of_holder[groups[id].holder] = id;
    return NULL;
}

json_t *hf_heap_report_json(const hf_heap_report *report)
{
    answer state = {report, &report->table};
    json_t *object = !report->files.is_sum && hf_has_failed(prepare_details(&state)) ? NULL : table_json(&state);
    hf_free(state.node_of_holder);
    hf_buffer_deinit(&state.sentences);
    return object;
}
