/* What the tables and the functions share while one statement runs. */
#ifndef HF_ANALYSIS_SQL_SCOPE_H
#define HF_ANALYSIS_SQL_SCOPE_H

#include "analysis/sql/sql.h"

/* The analyses behind some columns. */
typedef enum {
    HF_SQL_DOMINATORS = 1 << 0,
    HF_SQL_OWNERS = 1 << 1,
    HF_SQL_PARENTS = 1 << 2,
    HF_SQL_SITES = 1 << 3,
    HF_SQL_ROOT_NAMES = 1 << 4,
} hf_sql_needs;

typedef struct hf_sql_index hf_sql_index;

typedef struct {
    hf_heap *heap;
    const hf_heap_graph *graph;
    hf_sql_bounds bounds;
    uint64_t start_ns; /* moves on by the time of each analysis */
    hf_error *error;   /* why the statement was stopped, if that was not SQLite's doing */

    unsigned ready; /* hf_sql_needs bits */
    hf_holders root_holders;
    hf_holder_id *holder_of_root; /* by its node */
    hf_sql_index *indexes;        /* a list; see index.h */
    hf_node_id last_source;       /* of an edge, since the next edge's is mostly near */
    hf_buffer text;               /* of the latest cell; its failure stops the statement */
} hf_sql_scope;

void hf_sql_scope_init(hf_sql_scope *scope, hf_heap *heap, hf_sql_bounds bounds);

/* All but the indexes. */
void hf_sql_scope_deinit(hf_sql_scope *scope);

/* Runs those of the analyses that have not run yet. */
hf_error *hf_sql_need(hf_sql_scope *scope, unsigned needs) HF_MUST_USE;

hf_error *hf_sql_check_time(const hf_sql_scope *scope) HF_MUST_USE;

/* The same, at a few of a long loop's turns. */
static inline hf_error *hf_sql_check_turn(const hf_sql_scope *scope, size_t turn)
{
    return (turn + 1) % 4096 == 0 ? hf_sql_check_time(scope) : NULL;
}

/* Takes over an error, which may be NULL, and gives the status with which a callback returns to SQLite. */
int hf_sql_status(hf_sql_scope *scope, hf_error *error);

/* An error that starts with the file's name. */
hf_error *hf_sql_error(const hf_sql_scope *scope, hf_error_kind kind, const char *format, ...)
    HF_PRINTF(3, 4) HF_MUST_USE;

#endif
