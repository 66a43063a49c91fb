/* The tables `blocks` and `nodes`. */
#include "analysis/sql/tables.h"

#include "analysis/heap/names.h"
#include "analysis/inspect/print.h"

enum {
    VALUE_WIDTH = 120
};

static bool follows_roots(const hf_sql_scope *scope, hf_node_id node)
{
    return node > scope->graph->roots.count;
}

static bool is_block(const hf_sql_scope *scope, uint32_t node)
{
    return hf_node_shape(scope->graph, node)->space == HF_SPACE_HEAP;
}

static uint32_t count_nodes(const hf_sql_scope *scope)
{
    return scope->graph->node_count;
}

static uint32_t id_key(hf_sql_scope *scope, uint32_t node)
{
    (void)scope;
    return node;
}

static hf_sql_span rows_of_id(const hf_sql_scope *scope, hf_node_id node)
{
    (void)scope;
    return (hf_sql_span){node, node + 1};
}

const hf_sql_column hf_sql_id = {"id", "its number, as in `holdfast inspect FILE @ID`", .key = id_key,
                                 .rows_of = rows_of_id};

static hf_sql_cell kind_cell(hf_sql_scope *scope, hf_sql_row row)
{
    static const char *const by_space[HF_SPACE_COUNT] = {"uncounted", "block", "outside"};
    if (!follows_roots(scope, row.number))
        return hf_sql_text(row.number == HF_PROGRAM_NODE ? "program" : "root");
    return hf_sql_text(by_space[hf_node_shape(scope->graph, row.number)->space]);
}

const hf_sql_column hf_sql_node_kind = {"kind", "block, root, outside, uncounted or program", .type = HF_SQL_TEXT,
                                        .cell = kind_cell};

static hf_sql_cell bytes_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_integer(hf_amount_weight(hf_node_amount(scope->graph, row.number)));
}

const hf_sql_column hf_sql_bytes = {"bytes", "its own size, with the header", .type = HF_SQL_INTEGER,
                                    .cell = bytes_cell};

static hf_sql_cell retained_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_integer(hf_retained_bytes(&scope->heap->retained, row.number));
}

const hf_sql_column hf_sql_retained_bytes = {"retained_bytes", "what would be freed with it, also outside the heap",
                                             HF_SQL_DOMINATORS, HF_SQL_INTEGER, retained_cell};

/* Key 0 is no type, and the shapes follow. */
static uint32_t type_key(hf_sql_scope *scope, uint32_t node)
{
    return follows_roots(scope, node) ? scope->graph->shape[node] + 1 : 0;
}

static size_t count_types(const hf_sql_scope *scope)
{
    return scope->graph->shapes.count + 1;
}

static const char *type_name(const hf_sql_scope *scope, uint32_t key)
{
    return key != 0 ? hf_type_name(scope->heap->code, scope->graph->shapes.items[key - 1].type) : NULL;
}

const hf_sql_column hf_sql_node_type = {"type", "its row in `heap --by type`", .key = type_key,
                                        .name_count = count_types, .name_of = type_name};

static uint32_t owner_key(hf_sql_scope *scope, uint32_t node)
{
    return scope->heap->owners.of_node[node];
}

static size_t count_owners(const hf_sql_scope *scope)
{
    return scope->heap->owners.list.count;
}

static const char *owner_name(const hf_sql_scope *scope, uint32_t owner)
{
    const hf_owners *owners = &scope->heap->owners;
    return owner != 0 ? owners->list.items[hf_owner_row(owners, owner)].name : NULL;
}

const hf_sql_column hf_sql_owner = {"owner",          "its row in `heap --by owner`", HF_SQL_OWNERS,
                                    .key = owner_key, .name_count = count_owners,     .name_of = owner_name};

static uint32_t dominator_key(hf_sql_scope *scope, uint32_t node)
{
    return node != HF_PROGRAM_NODE ? hf_dominator_of(&scope->heap->retained, node) : HF_SQL_NO_NODE;
}

const hf_sql_column hf_sql_dominator = {"dominator", "the nearest node on every path to it; 0 if roots share it",
                                        HF_SQL_DOMINATORS, .key = dominator_key};

static uint32_t site_key(hf_sql_scope *scope, uint32_t node)
{
    return hf_heap_site_of_node(&scope->heap->sites, scope->graph, node);
}

size_t hf_sql_site_count(const hf_sql_scope *scope)
{
    return scope->heap->sites.list.count;
}

const char *hf_sql_site_name(const hf_sql_scope *scope, uint32_t site)
{
    return site != 0 ? scope->heap->sites.list.items[site].name : NULL;
}

const hf_sql_column hf_sql_site = {"site",
                                   "where it was allocated, if it was sampled",
                                   HF_SQL_SITES,
                                   .key = site_key,
                                   .name_count = hf_sql_site_count,
                                   .name_of = hf_sql_site_name};

static hf_sql_cell tag_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return is_block(scope, row.number) ? hf_sql_integer(hf_node_shape(scope->graph, row.number)->tag) : hf_sql_null();
}

const hf_sql_column hf_sql_tag = {"tag", "OCaml's tag, or GHC's closure type", .type = HF_SQL_INTEGER,
                                  .cell = tag_cell};

static hf_sql_cell inferred_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_integer(hf_node_shape(scope->graph, row.number)->is_inferred);
}

const hf_sql_column hf_sql_inferred = {"inferred", "1 if its type is likely but not certain, otherwise 0",
                                       .type = HF_SQL_INTEGER, .cell = inferred_cell};

hf_sql_cell hf_sql_printed(hf_sql_scope *scope, hf_node_id node, size_t width)
{
    if (!follows_roots(scope, node))
        return hf_sql_null();
    hf_print_node(scope->heap, node, width, hf_sql_start_text(scope));
    return hf_sql_text(hf_buffer_text(&scope->text));
}

static hf_sql_cell value_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return scope->graph->has_contents ? hf_sql_printed(scope, row.number, VALUE_WIDTH) : hf_sql_null();
}

const hf_sql_column hf_sql_value = {"value", "as `inspect` prints it, cut to fit; NULL without --contents",
                                    .type = HF_SQL_TEXT, .cell = value_cell};

const hf_sql_table hf_sql_blocks = {"blocks", HF_SQL_COLUMNS(HF_SQL_BLOCK_COLUMNS), count_nodes, is_block};
const hf_sql_table hf_sql_nodes = {"nodes", HF_SQL_COLUMNS(HF_SQL_NODE_COLUMNS), count_nodes};
