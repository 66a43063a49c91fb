/* The table `roots`, whose rows are their nodes. */
#include "analysis/sql/tables.h"

#include "analysis/heap/names.h"

static uint32_t count_roots(const hf_sql_scope *scope)
{
    return (uint32_t)scope->graph->roots.count + 1;
}

static bool is_root(const hf_sql_scope *scope, uint32_t node)
{
    return hf_node_root(scope->graph, node) != NULL;
}

static const hf_root *root_of(const hf_sql_scope *scope, hf_sql_row row)
{
    return &scope->graph->roots.items[row.number - 1];
}

static hf_sql_cell kind_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_text(hf_root_kind_name(root_of(scope, row)->kind));
}

static uint32_t name_key(hf_sql_scope *scope, uint32_t node)
{
    return scope->holder_of_root[node];
}

static size_t count_names(const hf_sql_scope *scope)
{
    return scope->root_holders.list.count;
}

static const char *holder_name(const hf_sql_scope *scope, uint32_t holder)
{
    return holder != 0 ? scope->root_holders.list.items[holder].name : NULL;
}

static hf_sql_cell location_cell(hf_sql_scope *scope, hf_sql_row row)
{
    const hf_code *code = scope->heap->code;
    hf_append_position(hf_sql_start_text(scope), code, hf_innermost_frame(code, root_of(scope, row)->location));
    return hf_sql_text(hf_buffer_text(&scope->text));
}

static hf_sql_cell thread_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_text(hf_code_name(scope->heap->code, root_of(scope, row)->thread));
}

static const hf_sql_column kind = {"kind", "global, stack, c-root or another kind of root", .type = HF_SQL_TEXT,
                                   .cell = kind_cell};
static const hf_sql_column name = {"name",
                                   "its row in `heap --by root`, which several may share",
                                   HF_SQL_ROOT_NAMES,
                                   .key = name_key,
                                   .name_count = count_names,
                                   .name_of = holder_name};
static const hf_sql_column location = {"location", "where it is defined, or where its frame stands",
                                       .type = HF_SQL_TEXT, .cell = location_cell};
static const hf_sql_column thread = {"thread", "whose stack or state it is", .type = HF_SQL_TEXT, .cell = thread_cell};

const hf_sql_table hf_sql_roots = {"roots",
                                   HF_SQL_COLUMNS(&hf_sql_id, &kind, &name, &location, &thread, &hf_sql_retained_bytes),
                                   count_roots, is_root};
