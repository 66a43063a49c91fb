/* How a table is declared. Its rows are numbers, such as nodes or edges, and each column is a function of that number.
 * module.c makes SQLite's virtual tables of these declarations. */
#ifndef HF_ANALYSIS_SQL_TABLE_H
#define HF_ANALYSIS_SQL_TABLE_H

#include "analysis/sql/scope.h"

typedef struct {
    uint32_t number;
    uint32_t step; /* in a walk, how many rows come before it */
} hf_sql_row;

typedef struct {
    uint32_t first;
    uint32_t end;
} hf_sql_span;

/* The key of a row whose node is NULL. */
#define HF_SQL_NO_NODE UINT32_MAX

/* A column has either a `cell` or a `key`. Rows can be looked up and grouped by a key, which is a node unless the
 * column has a list of names. */
typedef struct {
    const char *name;
    const char *meaning;
    unsigned needs; /* hf_sql_needs bits */

    hf_sql_type type;
    hf_sql_cell (*cell)(hf_sql_scope *scope, hf_sql_row row);

    uint32_t (*key)(hf_sql_scope *scope, uint32_t row);

    /* If the rows are in the order of their node, those that have one. Otherwise an index finds them. */
    hf_sql_span (*rows_of)(const hf_sql_scope *scope, hf_node_id node);

    /* A name may be NULL, and need not differ from the others. It lasts as long as the statement. */
    size_t (*name_count)(const hf_sql_scope *scope);
    const char *(*name_of)(const hf_sql_scope *scope, uint32_t key);
} hf_sql_column;

/* A table has either `count` or `walk`. */
typedef struct {
    const char *name;
    const hf_sql_column *const *columns; /* ends in NULL */

    /* Its rows are the numbers below `count` that `has` accepts. */
    uint32_t (*count)(const hf_sql_scope *scope);
    bool (*has)(const hf_sql_scope *scope, uint32_t row); /* may be NULL */

    /* A table that is a function of a node appends its rows. */
    hf_error *(*walk)(hf_sql_scope *scope, hf_node_id node, hf_u32_vector *rows);
} hf_sql_table;

#define HF_SQL_COLUMNS(...) ((const hf_sql_column *const[]){__VA_ARGS__, NULL})

/* Ends in NULL. */
extern const hf_sql_table *const hf_sql_tables[];

static inline hf_sql_cell hf_sql_null(void)
{
    return (hf_sql_cell){HF_SQL_NULL};
}

static inline hf_sql_cell hf_sql_integer(uint64_t integer)
{
    return (hf_sql_cell){HF_SQL_INTEGER, .integer = (int64_t)HF_MIN(integer, (uint64_t)INT64_MAX)};
}

/* NULL if the text is empty. It must last until the next cell is asked for. */
static inline hf_sql_cell hf_sql_text(const char *text)
{
    return *text ? (hf_sql_cell){HF_SQL_TEXT, .text = text} : hf_sql_null();
}

/* The scope's buffer, emptied, for the text of a cell. */
static inline hf_buffer *hf_sql_start_text(hf_sql_scope *scope)
{
    scope->text.length = 0;
    return &scope->text;
}

#endif
