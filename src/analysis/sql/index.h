/* A table's rows in the order of some columns' keys, as SQL sorts them: NULL first, and texts by their bytes.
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

enum {
    HF_SQL_MAX_TERMS = 4
};

/* The first term matters most, and those past the last are zeroed. */
typedef struct {
    struct {
        const hf_sql_column *column;
        bool descends;
    } terms[HF_SQL_MAX_TERMS];
} hf_sql_order;

struct hf_sql_index {
    hf_sql_order order;
    uint32_t (*count)(const hf_sql_scope *scope); /* tables with the same share their indexes */
    hf_sql_index *next;

    /* By the first term: unless it descends, group 0 has the NULLs, and group N + 1 node N or the Nth name. */
    size_t group_count;
    uint32_t *first; /* group N is rows[first[N]] up to rows[first[N + 1]] */
    uint32_t *rows;  /* also those that the table's `has` refuses */

    hf_vector(hf_sql_name) names; /* distinct and in order */
    uint32_t *group_of_key;
};

hf_error *hf_sql_index_need(hf_sql_scope *scope, const hf_sql_table *table, const hf_sql_order *order,
                            const hf_sql_index **index_out) HF_MUST_USE;
void hf_sql_indexes_destroy(hf_sql_index *indexes);

/* These give places in `rows`, if the first term ascends. */
hf_sql_span hf_sql_index_find_node(const hf_sql_index *index, hf_node_id node);
hf_sql_span hf_sql_index_find_name(const hf_sql_index *index, const char *text);

#endif
