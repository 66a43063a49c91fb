/* SQLite's memory, which comes from base/memory.h and is counted against a statement's bound. */
#ifndef HF_ANALYSIS_SQL_BUDGET_H
#define HF_ANALYSIS_SQL_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Comes before any other use of SQLite. From now on, `bytes` more can be taken. */
hf_error *hf_sql_budget_start(uint64_t bytes) HF_MUST_USE;

/* Counts memory that is not SQLite's. False if there is no room. */
bool hf_sql_budget_take(uint64_t bytes);

/* Whether anything was refused since the start. */
bool hf_sql_budget_is_spent(void);

#endif
