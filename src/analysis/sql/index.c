#include "analysis/sql/index.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const hf_sql_name *)left)->text, ((const hf_sql_name *)right)->text);
}

static hf_error *order_names(const hf_sql_scope *scope, hf_sql_index *index)
{
    const hf_sql_column *column = index->order.terms[0].column;
    size_t key_count = column->name_count(scope);
    index->group_of_key = hf_array_new(uint32_t, key_count);
    if (!index->group_of_key)
        return &hf_out_of_memory;
    for (uint32_t key = 0; key < key_count; key++) {
        const char *text = column->name_of(scope, key);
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
    uint32_t key = index->order.terms[0].column->key(scope, row);
    size_t group = key != HF_SQL_NO_NODE ? (size_t)key + 1 : 0;
    if (index->group_of_key)
        group = index->group_of_key[key];
    return index->order.terms[0].descends ? index->group_count - 1 - group : group;
}

/* Within a group the rows keep the order of `unplaced`, or of their numbers if that is NULL. Each group's entry in
 * `first` is at first its end, and moves down to its start as the rows are placed. */
static hf_error *place_rows(hf_sql_scope *scope, hf_sql_index *index, const uint32_t *unplaced, uint32_t row_count)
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
    for (uint32_t place = row_count; place-- > 0;) {
        HF_TRY(hf_sql_check_turn(scope, place));
        uint32_t row = unplaced ? unplaced[place] : place;
        index->rows[--index->first[group_of(scope, index, row)]] = row;
    }
    return NULL;
}

/* Replaces `*index`, which may be NULL, by one that has the term before its own. */
static hf_error *put_term_first(hf_sql_scope *scope, const hf_sql_table *table, const hf_sql_order *order, size_t term,
                                hf_sql_index **index)
{
    const hf_sql_column *column = order->terms[term].column;
    HF_TRY(hf_sql_need(scope, column->needs));
    hf_sql_index *made = hf_new(hf_sql_index);
    if (!made)
        return &hf_out_of_memory;
    memcpy(made->order.terms, &order->terms[term], (HF_SQL_MAX_TERMS - term) * sizeof *order->terms);

    hf_error *error = column->name_of ? order_names(scope, made) : NULL;
    if (!error)
        error = place_rows(scope, made, *index ? (*index)->rows : NULL, table->count(scope));
    hf_sql_indexes_destroy(*index);
    *index = made;
    return error;
}

static bool are_same_orders(const hf_sql_order *left, const hf_sql_order *right)
{
    for (size_t term = 0; term < HF_SQL_MAX_TERMS; term++) {
        if (left->terms[term].column != right->terms[term].column ||
            left->terms[term].descends != right->terms[term].descends)
            return false;
    }
    return true;
}

hf_error *hf_sql_index_need(hf_sql_scope *scope, const hf_sql_table *table, const hf_sql_order *order,
                            const hf_sql_index **index_out)
{
    for (*index_out = scope->indexes; *index_out; *index_out = (*index_out)->next) {
        if ((*index_out)->count == table->count && are_same_orders(&(*index_out)->order, order))
            return NULL;
    }
    hf_sql_index *index = NULL;
    hf_error *error = NULL;
    for (size_t term = HF_SQL_MAX_TERMS; !error && term-- > 0;) {
        if (term == 0 || order->terms[term].column)
            error = put_term_first(scope, table, order, term, &index);
    }
    if (error) {
        hf_sql_indexes_destroy(index);
        return error;
    }
    index->count = table->count;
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
