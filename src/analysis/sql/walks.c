/* The tables that are functions of a node. */
#include "analysis/sql/tables.h"

#include "analysis/sql/index.h"

/* The owner's first node comes first. */
static hf_error *walk_path(hf_sql_scope *scope, hf_node_id node, hf_u32_vector *rows)
{
    HF_TRY(hf_sql_need(scope, HF_SQL_PARENTS));
    for (; node != HF_PROGRAM_NODE; node = scope->heap->parents[node]) {
        HF_TRY(hf_sql_check_turn(scope, rows->count));
        HF_TRY(hf_vector_push(rows, node));
    }
    for (size_t index = 0; index < rows->count / 2; index++) {
        hf_node_id early = rows->items[index];
        rows->items[index] = rows->items[rows->count - 1 - index];
        rows->items[rows->count - 1 - index] = early;
    }
    return NULL;
}

static hf_error *walk_dominators(hf_sql_scope *scope, hf_node_id node, hf_u32_vector *rows)
{
    HF_TRY(hf_sql_need(scope, HF_SQL_DOMINATORS));
    for (; node != HF_PROGRAM_NODE; node = hf_dominator_of(&scope->heap->retained, node)) {
        HF_TRY(hf_sql_check_turn(scope, rows->count));
        HF_TRY(hf_vector_push(rows, node));
    }
    return NULL;
}

/* Breadth first, with the rows as the queue. */
static hf_error *walk_dominated(hf_sql_scope *scope, hf_node_id node, hf_u32_vector *rows)
{
    const hf_sql_index *index;
    HF_TRY(hf_sql_index_need(scope, &hf_sql_nodes, &(hf_sql_order){{{&hf_sql_dominator}}}, &index));
    HF_TRY(hf_vector_push(rows, node));
    for (size_t next = 0; next < rows->count; next++) {
        HF_TRY(hf_sql_check_turn(scope, next));
        hf_sql_span children = hf_sql_index_find_node(index, rows->items[next]);
        for (uint32_t place = children.first; place < children.end; place++)
            HF_TRY(hf_vector_push(rows, index->rows[place]));
    }
    return NULL;
}

static hf_sql_cell step_cell(hf_sql_scope *scope, hf_sql_row row)
{
    (void)scope;
    return hf_sql_integer(row.step);
}

static const hf_sql_column step = {"step", "its place in the chain, from 0", .type = HF_SQL_INTEGER, .cell = step_cell};

const hf_sql_table hf_sql_path_steps = {"path_steps", HF_SQL_COLUMNS(&step, HF_SQL_NODE_COLUMNS), .walk = walk_path};
const hf_sql_table hf_sql_dominators = {"dominators", HF_SQL_COLUMNS(&step, HF_SQL_NODE_COLUMNS),
                                        .walk = walk_dominators};
const hf_sql_table hf_sql_dominated = {"dominated", HF_SQL_COLUMNS(HF_SQL_NODE_COLUMNS), .walk = walk_dominated};
