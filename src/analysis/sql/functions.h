/* The functions that a statement has besides SQLite's own. */
#ifndef HF_ANALYSIS_SQL_FUNCTIONS_H
#define HF_ANALYSIS_SQL_FUNCTIONS_H

#include <sqlite3.h>

#include "analysis/sql/scope.h"

/* Gives SQLite's status. */
int hf_sql_add_functions(hf_sql_scope *scope, sqlite3 *database);

#endif
