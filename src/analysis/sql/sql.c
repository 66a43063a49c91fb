#include "analysis/sql/sql.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/sql/budget.h"
#include "analysis/sql/functions.h"
#include "analysis/sql/guards.h"
#include "analysis/sql/index.h"
#include "analysis/sql/module.h"
#include "analysis/sql/rows.h"
#include "base/units.h"

typedef struct {
    hf_sql_scope scope;
    sqlite3 *database;
    sqlite3_stmt *statement;
} runner;

static const char *way_out(const char *cause)
{
    if (sqlite3_strglob("no such table: *", cause) == 0 || sqlite3_strglob("no such column: *", cause) == 0)
        return "; a text goes in single quotes, and SELECT * FROM columns lists the tables and their columns";
    return "";
}

/* The error for one of SQLite's statuses. A callback's own error says more than SQLite can. */
static hf_error *failure(runner *state, int status)
{
    hf_sql_scope *scope = &state->scope;
    hf_error *own = scope->error;
    scope->error = NULL;
    if (own || status == SQLITE_OK)
        return own;
    if (status == SQLITE_NOMEM)
        return &hf_out_of_memory;

    if (status == SQLITE_TOOBIG && scope->bounds.value_bytes > 0)
        return hf_sql_error(scope, HF_ERROR_LIMIT,
                            "a text or a row of the query passes %s; `holdfast query` allows more",
                            hf_format_size(scope->bounds.value_bytes).text);
    const char *cause = sqlite3_errmsg(state->database);
    return hf_sql_error(scope, HF_ERROR_USAGE, "the query failed: %s%s", cause, way_out(cause));
}

static int open_database(runner *state)
{
    int status = sqlite3_open_v2(":memory:", &state->database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    if (status == SQLITE_OK)
        status = hf_sql_guard_database(&state->scope, state->database);
    if (status == SQLITE_OK)
        status = hf_sql_add_tables(&state->scope, state->database);
    return status == SQLITE_OK ? hf_sql_add_functions(&state->scope, state->database) : status;
}

/* With a LIMIT, SQLite sorts only the rows that are kept, and computes the columns of few others. A statement that has
 * one already, or can have none, does not compile with this one and stays as it is. */
static hf_error *add_limit(runner *state)
{
    if (state->scope.bounds.rows >= INT32_MAX)
        return NULL;
    hf_buffer text = {0};
    hf_buffer_append_text(&text, sqlite3_sql(state->statement));
    text.length -= text.length > 0 && text.bytes[text.length - 1] == ';';
    hf_buffer_printf(&text, "\nLIMIT %zu", state->scope.bounds.rows + 1);

    sqlite3_stmt *limited = NULL;
    const char *sql = hf_buffer_text(&text);
    int status = text.failed ? SQLITE_NOMEM : sqlite3_prepare_v2(state->database, sql, -1, &limited, NULL);
    hf_buffer_deinit(&text);
    if (limited) {
        sqlite3_finalize(state->statement);
        state->statement = limited;
    }
    return status == SQLITE_NOMEM ? &hf_out_of_memory : NULL;
}

/* To SQLite, an id as `inspect` spells it is a parameter. Any parameter left without a value would be NULL. */
static hf_error *bind_ids(runner *state)
{
    for (int number = 1; number <= sqlite3_bind_parameter_count(state->statement); number++) {
        const char *name = sqlite3_bind_parameter_name(state->statement, number);
        size_t digits = name && name[0] == '@' ? strspn(name + 1, "0123456789") : 0;
        if (digits == 0 || digits > 18 || name[1 + digits] != '\0')
            return hf_sql_error(&state->scope, HF_ERROR_USAGE, "the query's parameter %s has no value",
                                name ? name : "?");
        HF_TRY(failure(state, sqlite3_bind_int64(state->statement, number, strtoll(name + 1, NULL, 10))));
    }
    return NULL;
}

static hf_error *run(runner *state, const char *sql, hf_sql_result *result)
{
    const char *rest;
    HF_TRY(hf_sql_budget_start(state->scope.bounds.bytes));
    HF_TRY(failure(state, open_database(state)));
    HF_TRY(failure(state, sqlite3_prepare_v2(state->database, sql, -1, &state->statement, &rest)));
    HF_TRY(hf_sql_guard_statement(&state->scope, state->statement, rest));
    HF_TRY(hf_sql_copy_headings(state->statement, result));
    HF_TRY(add_limit(state));
    HF_TRY(bind_ids(state));

    hf_sql_budget_watch_time(&state->scope);
    int status;
    while ((status = sqlite3_step(state->statement)) == SQLITE_ROW && result->row_count < state->scope.bounds.rows)
        HF_TRY(hf_sql_copy_row(state->statement, result));
    result->has_more_rows = status == SQLITE_ROW;
    return failure(state, status == SQLITE_ROW || status == SQLITE_DONE ? SQLITE_OK : status);
}

hf_error *hf_sql_run(hf_heap *heap, const char *sql, hf_sql_bounds bounds, hf_sql_result *result)
{
    runner state = {0};
    hf_sql_scope_init(&state.scope, heap, bounds);
    result->heap = heap;
    hf_error *error = run(&state, sql, result);
    sqlite3_finalize(state.statement);
    sqlite3_close(state.database);
    if (error == &hf_out_of_memory && hf_sql_budget_is_spent())
        error = hf_sql_error(&state.scope, HF_ERROR_LIMIT,
                             "the query needs more than %s of memory; ask for fewer rows, or give `holdfast query` a "
                             "larger --max-memory",
                             hf_format_size((double)bounds.bytes).text);
    hf_sql_indexes_destroy(state.scope.indexes);
    hf_sql_scope_deinit(&state.scope);
    return error;
}

void hf_sql_result_deinit(hf_sql_result *result)
{
    hf_vector_deinit(&result->columns);
    hf_vector_deinit(&result->cells);
    hf_arena_deinit(&result->texts);
}
