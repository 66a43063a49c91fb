/* The tables, and the columns that several of them have. */
#ifndef HF_ANALYSIS_SQL_TABLES_H
#define HF_ANALYSIS_SQL_TABLES_H

#include "analysis/sql/table.h"

extern const hf_sql_table hf_sql_blocks, hf_sql_nodes, hf_sql_roots, hf_sql_edges, hf_sql_weak_edges, hf_sql_samples;
extern const hf_sql_table hf_sql_path_steps, hf_sql_dominators, hf_sql_dominated;

/* Of rows that are nodes. */
extern const hf_sql_column hf_sql_id, hf_sql_bytes, hf_sql_retained_bytes, hf_sql_node_type, hf_sql_owner,
    hf_sql_dominator, hf_sql_site, hf_sql_tag, hf_sql_inferred, hf_sql_value, hf_sql_node_kind;

#define HF_SQL_BLOCK_COLUMNS                                                                                           \
    &hf_sql_id, &hf_sql_bytes, &hf_sql_retained_bytes, &hf_sql_node_type, &hf_sql_owner, &hf_sql_dominator,            \
        &hf_sql_site, &hf_sql_tag, &hf_sql_inferred, &hf_sql_value

#define HF_SQL_NODE_COLUMNS &hf_sql_node_kind, HF_SQL_BLOCK_COLUMNS

/* A node's value in at most about `width` bytes; NULL for the program and its roots. */
hf_sql_cell hf_sql_printed(hf_sql_scope *scope, hf_node_id node, size_t width);

/* The names of a column of sites. */
size_t hf_sql_site_count(const hf_sql_scope *scope);
const char *hf_sql_site_name(const hf_sql_scope *scope, uint32_t site);

#endif
