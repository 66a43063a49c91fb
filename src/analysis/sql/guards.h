/* What keeps a statement to reading the snapshot, and within its time. */
#ifndef HF_ANALYSIS_SQL_GUARDS_H
#define HF_ANALYSIS_SQL_GUARDS_H

#include <sqlite3.h>

#include "analysis/sql/scope.h"

/* For a new database, before the tables are added. Gives SQLite's status. */
int hf_sql_guard_database(hf_sql_scope *scope, sqlite3 *database);

/* For a prepared statement, before its first step. `rest` is the text after it. */
hf_error *hf_sql_guard_statement(hf_sql_scope *scope, sqlite3_stmt *statement, const char *rest) HF_MUST_USE;

#endif
