#include "analysis/sql/index.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const hf_sql_name *)left)->text, ((const hf_sql_name *)right)->text);
}

static hf_error *order_names(const hf_sql_scope *scope, hf_sql_index *index)
{
    size_t key_count = index->column->name_count(scope);
    index->group_of_key = hf_array_new(uint32_t, key_count);
    if (!index->group_of_key)
        return &hf_out_of_memory;
    for (uint32_t key = 0; key < key_count; key++) {
        const char *text = index->column->name_of(scope, key);
        if (text)
            HF_TRY(hf_vector_push(&index->names, (hf_sql_name){text, key}));
    }
    hf_vector_sort(&index->names, compare_names);

    hf_sql_name *names = index->names.items;
    uint32_t distinct = 0;
    for (size_t place = 0; place < index->names.count; place++) {
        if (distinct == 0 || compare_names(&names[distinct - 1], &names[place]) != 0)
            names[distinct++] = names[place];
        index->group_of_key[names[place].key] = distinct;
    }
    index->names.count = distinct;
    return NULL;
}

static size_t group_of(hf_sql_scope *scope, const hf_sql_index *index, uint32_t row)
{
    uint32_t key = index->column->key(scope, row);
    if (index->group_of_key)
        return index->group_of_key[key];
    return key != HF_SQL_NO_NODE ? (size_t)key + 1 : 0;
}

/* Each group's entry in `first` is at first its end, and moves down to its start as the rows are placed. */
static hf_error *place_rows(hf_sql_scope *scope, hf_sql_index *index, uint32_t row_count)
{
    index->group_count = 1 + (index->group_of_key ? index->names.count : scope->graph->node_count);
    index->first = hf_array_new(uint32_t, index->group_count + 1);
    index->rows = hf_array_new(uint32_t, row_count);
    if (!index->first || !index->rows)
        return &hf_out_of_memory;

    for (uint32_t row = 0; row < row_count; row++) {
        HF_TRY(hf_sql_check_turn(scope, row));
        index->first[group_of(scope, index, row)]++;
    }
    for (size_t group = 1; group <= index->group_count; group++)
        index->first[group] += index->first[group - 1];
    for (uint32_t row = row_count; row-- > 0;) {
        HF_TRY(hf_sql_check_turn(scope, row));
        index->rows[--index->first[group_of(scope, index, row)]] = row;
    }
    return NULL;
}

static hf_error *fill(hf_sql_scope *scope, const hf_sql_table *table, hf_sql_index *index)
{
    HF_TRY(hf_sql_need(scope, index->column->needs));
    if (index->column->name_of)
        HF_TRY(order_names(scope, index));
    return place_rows(scope, index, table->count(scope));
}

hf_error *hf_sql_index_need(hf_sql_scope *scope, const hf_sql_table *table, const hf_sql_column *column,
                            const hf_sql_index **index_out)
{
    for (*index_out = scope->indexes; *index_out; *index_out = (*index_out)->next) {
        if ((*index_out)->column == column)
            return NULL;
    }
    hf_sql_index *index = hf_new(hf_sql_index);
    if (!index)
        return &hf_out_of_memory;
    index->column = column;
    hf_error *error = fill(scope, table, index);
    if (error) {
        hf_sql_indexes_destroy(index);
        return error;
    }
    index->next = scope->indexes;
    scope->indexes = index;
    *index_out = index;
    return NULL;
}

void hf_sql_indexes_destroy(hf_sql_index *indexes)
{
    while (indexes) {
        hf_sql_index *next = indexes->next;
        hf_free(indexes->first);
        hf_free(indexes->rows);
        hf_vector_deinit(&indexes->names);
        hf_free(indexes->group_of_key);
        hf_free(indexes);
        indexes = next;
    }
}

static hf_sql_span span_of(const hf_sql_index *index, size_t group)
{
    return (hf_sql_span){index->first[group], index->first[group + 1]};
}

hf_sql_span hf_sql_index_find_node(const hf_sql_index *index, hf_node_id node)
{
    return span_of(index, (size_t)node + 1);
}

hf_sql_span hf_sql_index_find_name(const hf_sql_index *index, const char *text)
{
    if (index->names.count == 0)
        return (hf_sql_span){0};
    const hf_sql_name *found =
        bsearch(&(hf_sql_name){text}, index->names.items, index->names.count, sizeof *found, compare_names);
    return found ? span_of(index, (size_t)(found - index->names.items) + 1) : (hf_sql_span){0};
}
