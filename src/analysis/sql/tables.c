/* The list of tables, and the table that describes them. */
#include "analysis/sql/tables.h"

typedef struct {
    const hf_sql_table *table;
    const hf_sql_column *column;
} entry;

static uint32_t count_columns(const hf_sql_table *table)
{
    uint32_t count = 0;
    while (table->columns[count])
        count++;
    return count;
}

static uint32_t count_entries(const hf_sql_scope *scope)
{
    (void)scope;
    uint32_t count = 0;
    for (const hf_sql_table *const *table = hf_sql_tables; *table; table++)
        count += count_columns(*table);
    return count;
}

static entry entry_at(uint32_t row)
{
    const hf_sql_table *const *table = hf_sql_tables;
    for (; row >= count_columns(*table); table++)
        row -= count_columns(*table);
    return (entry){*table, (*table)->columns[row]};
}

static hf_sql_cell table_cell(hf_sql_scope *scope, hf_sql_row row)
{
    const hf_sql_table *table = entry_at(row.number).table;
    hf_buffer_printf(hf_sql_start_text(scope), "%s%s", table->name, table->walk ? "(id)" : "");
    return hf_sql_text(hf_buffer_text(&scope->text));
}

static hf_sql_cell name_cell(hf_sql_scope *scope, hf_sql_row row)
{
    (void)scope;
    return hf_sql_text(entry_at(row.number).column->name);
}

static hf_sql_cell meaning_cell(hf_sql_scope *scope, hf_sql_row row)
{
    (void)scope;
    return hf_sql_text(entry_at(row.number).column->meaning);
}

static const hf_sql_column table_name = {"table_name", "the table", .type = HF_SQL_TEXT, .cell = table_cell};
static const hf_sql_column name = {"name", "one of its columns", .type = HF_SQL_TEXT, .cell = name_cell};
static const hf_sql_column meaning = {"meaning", "what that holds", .type = HF_SQL_TEXT, .cell = meaning_cell};

static const hf_sql_table columns = {"columns", HF_SQL_COLUMNS(&table_name, &name, &meaning), count_entries};

const hf_sql_table *const hf_sql_tables[] = {
    &hf_sql_blocks,     &hf_sql_edges,      &hf_sql_roots,     &hf_sql_samples, &hf_sql_nodes, &hf_sql_weak_edges,
    &hf_sql_path_steps, &hf_sql_dominators, &hf_sql_dominated, &columns,        NULL,
};
