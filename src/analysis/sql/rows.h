/* Copies what a prepared statement gives into a result. */
#ifndef HF_ANALYSIS_SQL_ROWS_H
#define HF_ANALYSIS_SQL_ROWS_H

#include <sqlite3.h>

#include "analysis/sql/sql.h"

/* These fail only for lack of memory, which may be the budget's. */
hf_error *hf_sql_copy_headings(sqlite3_stmt *statement, hf_sql_result *result) HF_MUST_USE;
hf_error *hf_sql_copy_row(sqlite3_stmt *statement, hf_sql_result *result) HF_MUST_USE;

#endif
