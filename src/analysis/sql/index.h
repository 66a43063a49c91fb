/* A table's rows in the order of one column's keys, as SQL sorts them: NULL first, and texts by their bytes.
 *
 * SQLite never indexes a virtual table. So without these a join would be quadratic, and a GROUP BY would copy and sort
 * every row. An index is made by counting, at its first use, and lasts until the statement ends. */
#ifndef HF_ANALYSIS_SQL_INDEX_H
#define HF_ANALYSIS_SQL_INDEX_H

#include "analysis/sql/table.h"

typedef struct {
    const char *text;
    uint32_t key;
} hf_sql_name;

struct hf_sql_index {
    const hf_sql_column *column;
    hf_sql_index *next;

    /* Group 0 has the NULLs. Group N + 1 has node N, or the Nth of the distinct names. */
    size_t group_count;
    uint32_t *first; /* group N is rows[first[N]] up to rows[first[N + 1]] */
    uint32_t *rows;  /* also those that the table's `has` refuses */

    hf_vector(hf_sql_name) names; /* distinct and in order */
    uint32_t *group_of_key;
};

hf_error *hf_sql_index_need(hf_sql_scope *scope, const hf_sql_table *table, const hf_sql_column *column,
                            const hf_sql_index **index_out) HF_MUST_USE;
void hf_sql_indexes_destroy(hf_sql_index *indexes);

/* These give places in `rows`. */
hf_sql_span hf_sql_index_find_node(const hf_sql_index *index, hf_node_id node);
hf_sql_span hf_sql_index_find_name(const hf_sql_index *index, const char *text);

#endif
