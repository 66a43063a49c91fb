/* The tables `edges` and `weak_edges`. */
#include "analysis/sql/tables.h"

static uint32_t count_edges(const hf_sql_scope *scope)
{
    return scope->graph->first_edge[scope->graph->node_count];
}

/* The program's edges to its roots are no pointers. */
static bool is_pointer(const hf_sql_scope *scope, uint32_t edge)
{
    return edge >= scope->graph->first_edge[HF_PROGRAM_NODE + 1];
}

/* The last node whose edges start at or before this one. */
static uint32_t source_key(hf_sql_scope *scope, uint32_t edge)
{
    enum {
        NEAR = 16
    };
    const uint32_t *first_edge = scope->graph->first_edge;
    hf_node_id low = 0;
    hf_node_id high = scope->graph->node_count;
    if (first_edge[scope->last_source] <= edge) {
        low = scope->last_source;
        if (high - low > NEAR && first_edge[low + NEAR] > edge)
            high = low + NEAR;
    }
    while (high - low > 1) {
        hf_node_id middle = low + (high - low) / 2;
        if (first_edge[middle] <= edge)
            low = middle;
        else
            high = middle;
    }
    scope->last_source = low;
    return low;
}

static hf_sql_span rows_of_source(const hf_sql_scope *scope, hf_node_id node)
{
    return (hf_sql_span){scope->graph->first_edge[node], scope->graph->first_edge[node + 1]};
}

static uint32_t target_key(hf_sql_scope *scope, uint32_t edge)
{
    return scope->graph->edges[edge];
}

/* Only a block has fields, and none of them holds its buffer outside the heap. */
static hf_sql_cell field_cell(hf_sql_scope *scope, hf_sql_row row)
{
    const hf_heap_graph *graph = scope->graph;
    bool is_field = hf_node_shape(graph, source_key(scope, row.number))->space == HF_SPACE_HEAP &&
                    hf_node_shape(graph, graph->edges[row.number])->space != HF_SPACE_OUTSIDE;
    return is_field ? hf_sql_integer(graph->edge_field[row.number]) : hf_sql_null();
}

static hf_sql_cell name_cell(hf_sql_scope *scope, hf_sql_row row)
{
    const hf_heap_graph *graph = scope->graph;
    hf_string_id label = hf_node_label(graph, source_key(scope, row.number), graph->edge_field[row.number]);
    return hf_sql_text(hf_code_name(scope->heap->code, label));
}

static const hf_sql_column source = {"source", "the node that points", .key = source_key, .rows_of = rows_of_source};
static const hf_sql_column target = {"target", "the node that is pointed at", .key = target_key};
static const hf_sql_column field = {"field", "which of a block's words holds the pointer, from 0",
                                    .type = HF_SQL_INTEGER, .cell = field_cell};
static const hf_sql_column name = {"name", "the name of that field or variable, if it is known", .type = HF_SQL_TEXT,
                                   .cell = name_cell};

const hf_sql_table hf_sql_edges = {"edges", HF_SQL_COLUMNS(&source, &target, &field, &name), count_edges, is_pointer};

static uint32_t count_weak_edges(const hf_sql_scope *scope)
{
    return (uint32_t)scope->graph->weak_edges.count;
}

static uint32_t weak_source_key(hf_sql_scope *scope, uint32_t edge)
{
    return scope->graph->weak_edges.items[edge].from;
}

static uint32_t weak_target_key(hf_sql_scope *scope, uint32_t edge)
{
    return scope->graph->weak_edges.items[edge].to;
}

static const hf_sql_column weak_source = {"source", "a weak pointer, a weak array or an ephemeron",
                                          .key = weak_source_key};
static const hf_sql_column weak_target = {"target", "a node that something else keeps alive", .key = weak_target_key};

const hf_sql_table hf_sql_weak_edges = {"weak_edges", HF_SQL_COLUMNS(&weak_source, &weak_target), count_weak_edges};
