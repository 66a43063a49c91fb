#include "analysis/heap/account.h"
#include "analysis/heap/table.h"
#include "render/heap/answers.h"
#include "render/heap/json_parts.h"
#include "render/heap/words.h"

typedef struct {
    hf_heap_table table;
    size_t limit;
    hf_group_id *node_of_holder; /* by root only */
    hf_buffer sentences;
} answer;

static uint64_t bytes_of(hf_amount amount, bool outside)
{
    return outside ? amount.outside_bytes : amount.bytes;
}

static json_t *add_figures(json_t *object, const answer *state, hf_amount amount, bool outside)
{
    double percent = hf_percent(bytes_of(amount, outside), bytes_of(state->table.total, outside));
    return hf_json_set(hf_heap_json_amount(object, "", amount), "percent", json_real(percent));
}

static json_t *add_holder(json_t *object, const answer *state, hf_holder_id holder)
{
    const hf_holders *holders = &state->table.heap->holders;
    object = hf_heap_json_holder(object, holders, holder);
    object = hf_json_set(object, "roots", hf_heap_json_sharers(holders, holder, 0));
    object = hf_json_set(object, "more_roots", json_boolean(holders->list.items[holder].has_more_sharers));
    return hf_json_set(object, "node", json_integer(state->node_of_holder[holder]));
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

static json_t *row_json(const answer *state, const hf_heap_row *row, bool outside)
{
    const hf_heap_table *table = &state->table;
    json_t *object = json_pack("{s:o}", "name", hf_json_name(row->name));
    if (table->by == HF_HEAP_BY_ROOT)
        object = add_holder(object, state, row->id);
    if (table->by == HF_HEAP_BY_REF)
        object = add_cells(object, table, &table->cells.sets.items[row->id]);
    object = add_figures(object, state, row->amount, outside);
    object = hf_json_set(object, "samples", hf_heap_json_count(row->samples.samples));
    object = hf_json_set(object, "error_bytes", hf_json_rounded(row->error));
    if (table->by == HF_HEAP_BY_SITE)
        return hf_heap_json_site(object, table->heap->code, &table->sites.list.items[row->id]);
    const hf_heap_site *site = hf_row_main_site(row, outside).site;
    return hf_json_set(object, "allocated_by", site ? hf_json_name(site->name) : json_null());
}

static json_t *rest_json(const answer *state, size_t count, hf_amount amount, bool outside)
{
    json_t *name = json_string(hf_others_text(count).text);
    json_t *object = json_pack("{s:o,s:b,s:o}", "name", name, "rest", 1, "count", hf_heap_json_count(count));
    if (state->table.by == HF_HEAP_BY_ROOT)
        object = hf_json_set(object, "kind", json_string("other"));
    return add_figures(object, state, amount, outside);
}

static json_t *rows_json(answer *state, bool outside)
{
    hf_heap_table *table = &state->table;
    hf_heap_table_sort(table, outside);
    json_t *rows = json_array();
    size_t rest_count = 0;
    hf_amount rest = {0};
    for (size_t index = 0; index < table->rows.count; index++) {
        const hf_heap_row *row = &table->rows.items[index];
        if (outside && row->amount.outside_bytes == 0)
            break;
        if (index < state->limit) {
            rows = hf_json_append(rows, row_json(state, row, outside));
        } else {
            rest_count++;
            hf_amount_add(&rest, row->amount);
        }
    }
    return rest_count > 0 ? hf_json_append(rows, rest_json(state, rest_count, rest, outside)) : rows;
}

static json_t *sentences_json(const hf_buffer *sentences)
{
    json_t *list = json_array();
    for (size_t start = 0; start < sentences->length;) {
        const char *sentence = (const char *)sentences->bytes + start;
        list = hf_json_append(list, hf_json_name(sentence));
        start += strlen(sentence) + 1;
    }
    return list;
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

static json_t *table_json(answer *state)
{
    const hf_heap_table *table = &state->table;
    const hf_heap *heap = table->heap;
    json_t *object = json_pack("{s:o,s:s,s:b}", "snapshot", hf_heap_json_snapshot(heap->source, heap->snapshot), "by",
                               hf_heap_grouping_names[table->by], "exact", table->exact);
    object = hf_heap_json_amount(object, "total_", table->total);
    if (heap->graph.has_types)
        object = hf_json_set(object, "typed_bytes", hf_heap_json_count(heap->graph.typed_bytes));
    object = hf_json_set(object, "has_cells", json_boolean(hf_heap_has_cells(heap)));
    object = hf_json_set(object, "rows", rows_json(state, false));
    object = hf_json_set(object, "outside", rows_json(state, true));
    object = hf_json_set(object, "summary", sentences_json(&state->sentences));
    return hf_json_set(object, "account", account_json(heap));
}

static hf_error *prepare_holders(hf_heap *heap, answer *state)
{
    HF_TRY(hf_heap_describe(heap, &state->sentences));
    state->node_of_holder = hf_array_new(hf_group_id, heap->holders.list.count);
    if (!state->node_of_holder)
        return &hf_out_of_memory;
    const hf_group *groups = heap->dominators.groups.items;
    for (hf_group_id id = 1; id < groups[0].end; id = groups[id].end)
        state->node_of_holder[groups[id].holder] = id;
    return NULL;
}

static hf_error *answer_query(hf_heap *heap, hf_heap_query *query, answer *state, json_t **object_out)
{
    state->limit = query->limit;
    if (query->by == HF_HEAP_BY_ROOT)
        HF_TRY(prepare_holders(heap, state));
    HF_TRY(hf_heap_table_compute(heap, query, &state->table));
    if (query->by == HF_HEAP_BY_REF)
        HF_TRY(hf_heap_describe_cells(&state->table, &state->sentences));
    return hf_heap_json_give(table_json(state), object_out);
}

hf_error *hf_heap_answer_table(hf_heap *heap, const hf_settings *settings, json_t **object_out)
{
    hf_heap_query query;
    answer state = {0};
    hf_error *error = hf_heap_query_parse(settings, &query);
    if (!error)
        error = answer_query(heap, &query, &state, object_out);
    hf_heap_query_deinit(&query);
    hf_heap_table_deinit(&state.table);
    hf_free(state.node_of_holder);
    hf_buffer_deinit(&state.sentences);
    return error;
}
