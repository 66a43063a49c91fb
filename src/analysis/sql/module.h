/* The tables of table.h as SQLite's virtual tables, and the passing of values in both directions. */
#ifndef HF_ANALYSIS_SQL_MODULE_H
#define HF_ANALYSIS_SQL_MODULE_H

#include <sqlite3.h>

#include "analysis/sql/scope.h"

/* The declared type of a column of nodes, which SQLite passes on to a result's columns. It compares as an integer. */
#define HF_SQL_NODE_TYPE "NODE INTEGER"

/* Gives SQLite's status. */
int hf_sql_add_tables(hf_sql_scope *scope, sqlite3 *database);

/* The node that an argument of `function` is, which must not be NULL. Anything else is an error. */
hf_error *hf_sql_node_argument(const hf_sql_scope *scope, const char *function, sqlite3_value *value,
                               hf_node_id *node_out) HF_MUST_USE;

/* Makes the cell the result of a column or a function. */
hf_error *hf_sql_return(const hf_sql_scope *scope, sqlite3_context *context, hf_sql_cell cell) HF_MUST_USE;

#endif
