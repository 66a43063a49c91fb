/* SQLite's memory, which comes from base/memory.h and is counted against a statement's bound.
 *
 * SQLite looks at the time only where its program jumps, and so not between the calls of one expression. Those are slow
 * only on long texts, so a statement that is past its time is also refused any large allocation. */
#ifndef HF_ANALYSIS_SQL_BUDGET_H
#define HF_ANALYSIS_SQL_BUDGET_H

#include "analysis/sql/scope.h"

/* Comes before any other use of SQLite. From now on, `bytes` more can be taken. */
hf_error *hf_sql_budget_start(uint64_t bytes) HF_MUST_USE;

/* Before the statement's first step. The scope is borrowed until the next start. */
void hf_sql_budget_watch_time(hf_sql_scope *scope);

/* Counts memory that is not SQLite's. False if there is no room. */
bool hf_sql_budget_take(uint64_t bytes);

/* Whether anything was refused since the start. */
bool hf_sql_budget_is_spent(void);

#endif
