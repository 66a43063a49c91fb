#include "analysis/sql/functions.h"

#include "analysis/inspect/print.h"
#include "analysis/inspect/steps.h"
#include "analysis/select/pattern.h"
#include "analysis/sql/module.h"
#include "analysis/sql/tables.h"

/* None of the arguments is NULL. */
typedef hf_error *function_body(hf_sql_scope *scope, sqlite3_context *context, sqlite3_value **arguments);

static hf_error *find_path(hf_sql_scope *scope, sqlite3_context *context, sqlite3_value **arguments)
{
    hf_node_id node;
    HF_TRY(hf_sql_node_argument(scope, "path", arguments[0], &node));
    if (node <= scope->graph->roots.count)
        return NULL;
    HF_TRY(hf_sql_need(scope, HF_SQL_PARENTS));

    hf_access_path path = {0};
    hf_error *error = hf_access_path_compute(scope->heap, node, &path);
    if (!error)
        hf_access_path_append(&path, hf_sql_start_text(scope));
    hf_access_path_deinit(&path);
    return error ? error : hf_sql_return(scope, context, hf_sql_text(hf_buffer_text(&scope->text)));
}

static hf_error *print(hf_sql_scope *scope, sqlite3_context *context, sqlite3_value **arguments)
{
    hf_node_id node;
    HF_TRY(hf_sql_node_argument(scope, "printed", arguments[0], &node));
    sqlite3_int64 width = sqlite3_value_int64(arguments[1]);
    if (width < 1 || width > HF_MAX_PRINTED_WIDTH)
        return hf_sql_error(scope, HF_ERROR_USAGE, "printed() takes a width from 1 to %d", HF_MAX_PRINTED_WIDTH);
    return hf_sql_return(scope, context, hf_sql_printed(scope, node, (size_t)width));
}

static void destroy_pattern(void *pattern)
{
    hf_pattern_destroy(pattern);
}

/* SQLite keeps the compiled pattern for as long as its text stays the same. */
static hf_error *match(hf_sql_scope *scope, sqlite3_context *context, sqlite3_value **arguments)
{
    const char *expression = (const char *)sqlite3_value_text(arguments[0]);
    const char *text = (const char *)sqlite3_value_text(arguments[1]);
    if (!expression || !text)
        return &hf_out_of_memory;

    hf_pattern *kept = sqlite3_get_auxdata(context, 0);
    hf_pattern *pattern = kept;
    if (!kept)
        HF_TRY(hf_pattern_create(expression, &pattern));
    bool matched = false;
    hf_error *error = hf_pattern_match(pattern, text, &matched);
    if (!kept)
        sqlite3_set_auxdata(context, 0, pattern, destroy_pattern);
    return error ? error : hf_sql_return(scope, context, hf_sql_integer(matched));
}

/* Any of these can be slow, so each call looks at the time. */
static void call(function_body *body, sqlite3_context *context, int argument_count, sqlite3_value **arguments)
{
    for (int number = 0; number < argument_count; number++) {
        if (sqlite3_value_type(arguments[number]) == SQLITE_NULL)
            return;
    }
    hf_sql_scope *scope = sqlite3_user_data(context);
    hf_error *error = hf_sql_check_time(scope);
    int status = hf_sql_status(scope, error ? error : body(scope, context, arguments));
    if (status != SQLITE_OK)
        sqlite3_result_error_code(context, status);
}

static void call_path(sqlite3_context *context, int argument_count, sqlite3_value **arguments)
{
    call(find_path, context, argument_count, arguments);
}

static void call_printed(sqlite3_context *context, int argument_count, sqlite3_value **arguments)
{
    call(print, context, argument_count, arguments);
}

static void call_regexp(sqlite3_context *context, int argument_count, sqlite3_value **arguments)
{
    call(match, context, argument_count, arguments);
}

int hf_sql_add_functions(hf_sql_scope *scope, sqlite3 *database)
{
    static const struct {
        const char *name;
        int argument_count;
        void (*call)(sqlite3_context *context, int argument_count, sqlite3_value **arguments);
    } functions[] = {{"path", 1, call_path}, {"printed", 2, call_printed}, {"regexp", 2, call_regexp}};

    int status = SQLITE_OK;
    for (size_t index = 0; index < HF_COUNT(functions) && status == SQLITE_OK; index++) {
        status = sqlite3_create_function(database, functions[index].name, functions[index].argument_count,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC, scope, functions[index].call, NULL, NULL);
    }
    return status;
}
