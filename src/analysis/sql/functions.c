#include "analysis/sql/functions.h"

#include "analysis/select/pattern.h"
#include "analysis/sql/module.h"
#include "analysis/sql/tables.h"

/* None of the arguments is NULL. */
typedef hf_error *function_body(hf_sql_scope *scope, sqlite3_context *context, sqlite3_value **arguments);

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
    } functions[] = {{"regexp", 2, call_regexp}};

    int status = SQLITE_OK;
    for (size_t index = 0; index < HF_COUNT(functions) && status == SQLITE_OK; index++) {
        status = sqlite3_create_function(database, functions[index].name, functions[index].argument_count,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC, scope, functions[index].call, NULL, NULL);
    }
    return status;
}
