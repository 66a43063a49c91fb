/* A plan is an order of the rows, packed into a number; 0 leaves them as they are. With an argument, it is a lookup by
 * the order's one column. SQLite checks a lookup's rows again, so its rules of comparison hold. */
#include "analysis/sql/module.h"

#include <math.h>

#include "analysis/sql/index.h"

typedef struct {
    hf_sql_scope *scope;
    const hf_sql_table *table;
} binding;

typedef struct {
    sqlite3_vtab base;
    hf_sql_scope *scope;
    const hf_sql_table *table;
    int column_count; /* a walk's argument is a hidden column after these */
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    hf_sql_span places;   /* those that are left */
    const uint32_t *rows; /* by place; NULL if a place is its row */
    hf_node_id argument;
    hf_u32_vector walked;
} cursor;

/* ---- Values ---- */

/* As a comparison with an integer sees it: 12.0 and '12' are node 12. HF_SQL_NO_NODE for any other value. */
static hf_error *node_of(const hf_sql_scope *scope, sqlite3_value *value, hf_node_id *node_out)
{
    sqlite3_value *copy = NULL;
    if (sqlite3_value_type(value) == SQLITE_TEXT && !(value = copy = sqlite3_value_dup(value)))
        return &hf_out_of_memory;
    int type = sqlite3_value_numeric_type(value);
    double number = type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(value) : -1;
    sqlite3_value_free(copy);
    bool is_node = number >= 0 && number < scope->graph->node_count && number == floor(number);
    *node_out = is_node ? (hf_node_id)number : HF_SQL_NO_NODE;
    return NULL;
}

hf_error *hf_sql_node_argument(const hf_sql_scope *scope, const char *function, sqlite3_value *value,
                               hf_node_id *node_out)
{
    HF_TRY(node_of(scope, value, node_out));
    if (*node_out != HF_SQL_NO_NODE)
        return NULL;
    const char *text = (const char *)sqlite3_value_text(value);
    return hf_sql_error(scope, HF_ERROR_USAGE, "%s() takes an id, and the snapshot has no node \"%.60s\"", function,
                        text ? text : "");
}

hf_error *hf_sql_return(const hf_sql_scope *scope, sqlite3_context *context, hf_sql_cell cell)
{
    if (cell.type == HF_SQL_INTEGER)
        sqlite3_result_int64(context, cell.integer);
    else if (cell.type == HF_SQL_REAL)
        sqlite3_result_double(context, cell.real);
    else if (cell.type == HF_SQL_TEXT)
        sqlite3_result_text(context, cell.text, -1, SQLITE_TRANSIENT);
    return hf_buffer_error(&scope->text);
}

/* ---- Declaring ---- */

static const char *declared_type(const hf_sql_column *column)
{
    if (column->key)
        return column->name_of ? "TEXT" : HF_SQL_NODE_TYPE;
    if (column->type == HF_SQL_TEXT)
        return "TEXT";
    return column->type == HF_SQL_REAL ? "REAL" : "INTEGER";
}

static int declare(sqlite3 *database, const hf_sql_table *table, int *column_count_out)
{
    hf_buffer text = {0};
    int count = 0;
    hf_buffer_append_text(&text, "CREATE TABLE x(");
    for (const hf_sql_column *column; (column = table->columns[count]); count++)
        hf_buffer_printf(&text, "%s\"%s\" %s", count > 0 ? ", " : "", column->name, declared_type(column));
    hf_buffer_append_text(&text, table->walk ? ", argument INTEGER HIDDEN)" : ")");

    const char *declaration = hf_buffer_text(&text);
    int status = text.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(database, declaration);
    hf_buffer_deinit(&text);
    *column_count_out = count;
    return status;
}

static int connect_table(sqlite3 *database, void *context, int argument_count, const char *const *arguments,
                         sqlite3_vtab **table_out, char **message_out)
{
    (void)argument_count;
    (void)arguments;
    (void)message_out;
    const binding *bound = context;
    int column_count;
    int status = declare(database, bound->table, &column_count);
    if (status != SQLITE_OK)
        return status;
    virtual_table *made = hf_new(virtual_table);
    if (!made)
        return SQLITE_NOMEM;
    *made = (virtual_table){.scope = bound->scope, .table = bound->table, .column_count = column_count};
    *table_out = &made->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    hf_free(table);
    return SQLITE_OK;
}

/* ---- Planning ---- */

static void expect_rows(sqlite3_index_info *plan, double rows)
{
    plan->estimatedCost = rows;
    plan->estimatedRows = (sqlite3_int64)rows;
}

static int plan_walk(virtual_table *self, sqlite3_index_info *plan)
{
    bool has_argument = false;
    for (int number = 0; number < plan->nConstraint; number++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[number];
        if (constraint->iColumn != self->column_count || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        has_argument = true;
        if (constraint->usable) {
            plan->aConstraintUsage[number] = (struct sqlite3_index_constraint_usage){.argvIndex = 1, .omit = true};
            expect_rows(plan, 20);
            return SQLITE_OK;
        }
    }
    if (has_argument)
        return SQLITE_CONSTRAINT;
    /* SQLite also asks about the parts of an OR alone, so it is an error only if this plan is run. */
    expect_rows(plan, 1e18);
    return SQLITE_OK;
}

/* NULL if the column has no keys, as the rowid has none. */
static const hf_sql_column *keyed_column(const virtual_table *self, int number)
{
    return number >= 0 && self->table->columns[number]->key ? self->table->columns[number] : NULL;
}

enum {
    TERM_BITS = 7
};

static int pack_term(int column, bool descends)
{
    return 2 * (column + 1) + descends;
}

/* 0 if no index can give the order. SQLite passes a query's ORDER BY directions on to its GROUP BY. */
static int pack_order(const virtual_table *self, const sqlite3_index_info *plan)
{
    int packed = 0;
    for (int term = plan->nOrderBy; term-- > 0;) {
        if (term >= HF_SQL_MAX_TERMS || !keyed_column(self, plan->aOrderBy[term].iColumn))
            return 0;
        packed = packed << TERM_BITS | pack_term(plan->aOrderBy[term].iColumn, plan->aOrderBy[term].desc);
    }
    return packed;
}

static hf_sql_order unpack_order(const virtual_table *self, int packed)
{
    hf_sql_order order = {0};
    for (size_t term = 0; packed != 0; term++, packed >>= TERM_BITS) {
        order.terms[term].column = keyed_column(self, packed % (1 << TERM_BITS) / 2 - 1);
        order.terms[term].descends = packed % 2;
    }
    return order;
}

/* A guess that makes SQLite prefer a lookup which needs no index, and a node to a name. */
static double rows_of_lookup(const hf_sql_column *column, double all_rows)
{
    if (column->rows_of)
        return 1;
    return column->name_of ? 5 + all_rows / 20 : 4;
}

static int plan_reading(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    virtual_table *self = (virtual_table *)table;
    if (self->table->walk)
        return plan_walk(self, plan);

    double all_rows = 10.0 + self->table->count(self->scope);
    int chosen = -1;
    expect_rows(plan, all_rows);
    for (int number = 0; number < plan->nConstraint; number++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[number];
        bool is_lookup = constraint->usable && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
        const hf_sql_column *column = is_lookup ? keyed_column(self, constraint->iColumn) : NULL;
        if (!column || sqlite3_stricmp(sqlite3_vtab_collation(plan, number), "BINARY") != 0 ||
            rows_of_lookup(column, all_rows) >= plan->estimatedCost)
            continue;
        chosen = number;
        plan->idxNum = pack_term(constraint->iColumn, false);
        expect_rows(plan, rows_of_lookup(column, all_rows));
    }
    if (chosen >= 0) {
        plan->aConstraintUsage[chosen].argvIndex = 1;
    } else {
        plan->idxNum = pack_order(self, plan);
        plan->orderByConsumed = plan->idxNum != 0;
    }
    return SQLITE_OK;
}

/* ---- Reading ---- */

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor_out)
{
    (void)table;
    cursor *made = hf_new(cursor);
    if (!made)
        return SQLITE_NOMEM;
    *cursor_out = &made->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    hf_vector_deinit(&((cursor *)base)->walked);
    hf_free(base);
    return SQLITE_OK;
}

static virtual_table *table_of(const cursor *reader)
{
    return (virtual_table *)reader->base.pVtab;
}

static uint32_t current_row(const cursor *reader)
{
    return reader->rows ? reader->rows[reader->places.first] : reader->places.first;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const cursor *reader = (cursor *)base;
    return reader->places.first >= reader->places.end;
}

static void skip_absent_rows(cursor *reader)
{
    const virtual_table *self = table_of(reader);
    while (self->table->has && !is_at_end(&reader->base) && !self->table->has(self->scope, current_row(reader)))
        reader->places.first++;
}

static hf_error *start_walk(cursor *reader, sqlite3_value *argument)
{
    const virtual_table *self = table_of(reader);
    if (!argument)
        return hf_sql_error(self->scope, HF_ERROR_USAGE, "the table %s takes an id, as in %s(12)", self->table->name,
                            self->table->name);
    if (sqlite3_value_type(argument) == SQLITE_NULL)
        return NULL;
    reader->walked.count = 0;
    HF_TRY(hf_sql_node_argument(self->scope, self->table->name, argument, &reader->argument));
    HF_TRY(self->table->walk(self->scope, reader->argument, &reader->walked));
    reader->rows = reader->walked.items;
    reader->places.end = (uint32_t)reader->walked.count;
    return NULL;
}

/* `index` is NULL if the column needs none. */
static hf_error *look_up(cursor *reader, const hf_sql_column *column, const hf_sql_index *index, sqlite3_value *value)
{
    const hf_sql_scope *scope = table_of(reader)->scope;
    hf_sql_span found = {0};
    if (!column->name_of) {
        hf_node_id node;
        HF_TRY(node_of(scope, value, &node));
        if (node != HF_SQL_NO_NODE)
            found = index ? hf_sql_index_find_node(index, node) : column->rows_of(scope, node);
    } else if (sqlite3_value_type(value) != SQLITE_NULL && sqlite3_value_type(value) != SQLITE_BLOB) {
        const char *text = (const char *)sqlite3_value_text(value);
        if (!text)
            return &hf_out_of_memory;
        found = hf_sql_index_find_name(index, text);
    }
    reader->places = (hf_sql_span){found.first, HF_MIN(found.end, reader->places.end)};
    return NULL;
}

static hf_error *start_reading(cursor *reader, int plan, sqlite3_value *argument)
{
    const virtual_table *self = table_of(reader);
    hf_sql_order order = unpack_order(self, plan);
    const hf_sql_column *column = order.terms[0].column;
    const hf_sql_index *index = NULL;
    if (column && (!column->rows_of || order.terms[0].descends || order.terms[1].column))
        HF_TRY(hf_sql_index_need(self->scope, self->table, &order, &index));
    reader->rows = index ? index->rows : NULL;
    reader->places.end = self->table->count(self->scope);
    if (column && argument)
        HF_TRY(look_up(reader, column, index, argument));
    skip_absent_rows(reader);
    return NULL;
}

static int start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argument_count,
                 sqlite3_value **arguments)
{
    (void)plan_text;
    cursor *reader = (cursor *)base;
    const virtual_table *self = table_of(reader);
    sqlite3_value *argument = argument_count > 0 ? arguments[0] : NULL;
    reader->places = (hf_sql_span){0};
    return hf_sql_status(self->scope,
                         self->table->walk ? start_walk(reader, argument) : start_reading(reader, plan, argument));
}

static int advance(sqlite3_vtab_cursor *base)
{
    cursor *reader = (cursor *)base;
    reader->places.first++;
    skip_absent_rows(reader);
    return SQLITE_OK;
}

static hf_error *return_column(hf_sql_scope *scope, const hf_sql_column *column, hf_sql_row row,
                               sqlite3_context *context)
{
    HF_TRY(hf_sql_need(scope, column->needs));
    if (column->cell)
        return hf_sql_return(scope, context, column->cell(scope, row));

    uint32_t key = column->key(scope, row.number);
    if (column->name_of)
        sqlite3_result_text(context, column->name_of(scope, key), -1, SQLITE_STATIC);
    else if (key != HF_SQL_NO_NODE)
        sqlite3_result_int64(context, key);
    return NULL;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    const cursor *reader = (cursor *)base;
    const virtual_table *self = table_of(reader);
    if (number == self->column_count) {
        sqlite3_result_int64(context, reader->argument);
        return SQLITE_OK;
    }
    hf_sql_row row = {current_row(reader), reader->places.first};
    return hf_sql_status(self->scope, return_column(self->scope, self->table->columns[number], row, context));
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid_out)
{
    const cursor *reader = (cursor *)base;
    *rowid_out = (sqlite3_int64)((uint64_t)reader->argument << 32 | current_row(reader));
    return SQLITE_OK;
}

/* Without xCreate a module is itself a table, so the database's schema stays empty. */
static const sqlite3_module module = {
    .xConnect = connect_table,
    .xBestIndex = plan_reading,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start,
    .xNext = advance,
    .xEof = is_at_end,
    .xColumn = read_column,
    .xRowid = read_rowid,
};

int hf_sql_add_tables(hf_sql_scope *scope, sqlite3 *database)
{
    int status = SQLITE_OK;
    for (const hf_sql_table *const *table = hf_sql_tables; *table && status == SQLITE_OK; table++) {
        binding *bound = hf_new(binding);
        if (!bound)
            return SQLITE_NOMEM;
        *bound = (binding){scope, *table};
        status = sqlite3_create_module_v2(database, (*table)->name, &module, bound, hf_free);
    }
    return status;
}
