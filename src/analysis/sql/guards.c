/* The authorizer lists what is allowed, so whatever a later SQLite learns is refused. Behind it, no database can be
 * attached, sorting never spills into a file, and a statement that SQLite does not call read-only is never run. */
#include "analysis/sql/guards.h"

#include <string.h>

enum {
    STEPS_BETWEEN_CHECKS = 100,
    MAX_LIKE_PATTERN_BYTES = 1000,
};

static hf_error *refusal(const hf_sql_scope *scope, const char *what)
{
    return hf_sql_error(scope, HF_ERROR_USAGE, "a query can only read the snapshot, with SELECT, so %s is refused",
                        what);
}

static const char *action_name(int action)
{
    if (action == SQLITE_ATTACH)
        return "ATTACH";
    return action == SQLITE_PRAGMA ? "PRAGMA" : "this statement";
}

/* The one loads a library, and the other takes the address of code. */
static bool is_unsafe_function(const char *name)
{
    return sqlite3_stricmp(name, "load_extension") == 0 || sqlite3_stricmp(name, "fts3_tokenizer") == 0;
}

static int authorize(void *context, int action, const char *first, const char *second, const char *database,
                     const char *view)
{
    (void)database;
    (void)view;
    hf_sql_scope *scope = context;
    /* Some releases ask for this when a virtual table declares its columns, though they write nothing. */
    bool declares_table = action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0;
    if (action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE || declares_table ||
        (action == SQLITE_FUNCTION && !is_unsafe_function(second)))
        return SQLITE_OK;
    hf_sql_status(scope, refusal(scope, action == SQLITE_FUNCTION ? second : action_name(action)));
    return SQLITE_DENY;
}

static int check_progress(void *scope)
{
    return hf_sql_status(scope, hf_sql_check_time(scope));
}

int hf_sql_guard_database(hf_sql_scope *scope, sqlite3 *database)
{
    static const char *kept_modules[] = {"json_each", "json_tree", NULL};
    int status = sqlite3_exec(database, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_drop_modules(database, kept_modules);
    if (status == SQLITE_OK)
        status = sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    /* Otherwise a misspelt column in double quotes is taken for a text. */
    if (status == SQLITE_OK)
        status = sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    if (status != SQLITE_OK)
        return status;

    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_WORKER_THREADS, 0);
    sqlite3_limit(database, SQLITE_LIMIT_COLUMN, HF_SQL_MAX_COLUMNS);
    sqlite3_limit(database, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MAX_LIKE_PATTERN_BYTES);
    if (scope->bounds.value_bytes > 0)
        sqlite3_limit(database, SQLITE_LIMIT_LENGTH, (int)scope->bounds.value_bytes);
    if (scope->bounds.time_ns > 0)
        sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, check_progress, scope);
    return sqlite3_set_authorizer(database, authorize, scope);
}

/* Blanks, comments and semicolons give no statement. Anything else may be one, even if it is wrong. */
static hf_error *check_rest(hf_sql_scope *scope, sqlite3 *database, const char *rest)
{
    sqlite3_stmt *next = NULL;
    int status = sqlite3_prepare_v2(database, rest, -1, &next, NULL);
    bool is_blank = status == SQLITE_OK && !next;
    sqlite3_finalize(next);
    if (status == SQLITE_NOMEM)
        return &hf_out_of_memory;
    return is_blank ? NULL : hf_sql_error(scope, HF_ERROR_USAGE, "a query is one statement, and this has several");
}

hf_error *hf_sql_guard_statement(hf_sql_scope *scope, sqlite3_stmt *statement, const char *rest)
{
    if (!statement)
        return hf_sql_error(scope, HF_ERROR_USAGE, "the query is empty; try: SELECT * FROM blocks LIMIT 10");
    if (!sqlite3_stmt_readonly(statement) || sqlite3_column_count(statement) == 0)
        return refusal(scope, "this statement");
    return check_rest(scope, sqlite3_db_handle(statement), rest);
}
