#include "analysis/sql/rows.h"

#include <math.h>
#include <string.h>

#include "analysis/sql/budget.h"
#include "analysis/sql/module.h"

/* A column that comes from a table keeps its type under any name. One that is computed has only its name. */
static bool has_ids(const char *name, const char *declared_type)
{
    if (declared_type)
        return strcmp(declared_type, HF_SQL_NODE_TYPE) == 0;
    return hf_is_listed(name, "id dominator source target") || sqlite3_strglob("*_id", name) == 0;
}

hf_error *hf_sql_copy_headings(sqlite3_stmt *statement, hf_sql_result *result)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        const char *name = sqlite3_column_name(statement, column);
        name = name ? hf_arena_duplicate(&result->texts, name, strlen(name)) : NULL;
        if (!name)
            return &hf_out_of_memory;
        hf_sql_heading heading = {name, has_ids(name, sqlite3_column_decltype(statement, column))};
        HF_TRY(hf_vector_push(&result->columns, heading));
    }
    return NULL;
}

/* Zeroed room for a text and its end, or NULL. */
static char *new_text(hf_sql_result *result, size_t length)
{
    return hf_sql_budget_take(length + 1) ? hf_arena_allocate(&result->texts, length + 1, 1) : NULL;
}

static const char *copy_text(hf_sql_result *result, const char *text, size_t length)
{
    static const char nul[4] = {'\\', 'x', '0', '0'};
    size_t copy_length = length;
    for (size_t index = 0; index < length; index++)
        copy_length += text[index] ? 0 : sizeof nul - 1;
    char *copy = new_text(result, copy_length);
    for (size_t index = 0, end = 0; copy && index < length; index++) {
        if (text[index]) {
            copy[end++] = text[index];
        } else {
            memcpy(copy + end, nul, sizeof nul);
            end += sizeof nul;
        }
    }
    return copy;
}

static const char *copy_blob(hf_sql_result *result, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    char *copy = new_text(result, 2 * length + 3);
    if (!copy)
        return NULL;
    char *end = copy;
    *end++ = 'x';
    *end++ = '\'';
    for (size_t index = 0; index < length; index++) {
        *end++ = digits[bytes[index] >> 4];
        *end++ = digits[bytes[index] & 15];
    }
    *end = '\'';
    return copy;
}

/* A text is NULL if memory ran out. */
static hf_sql_cell copy_cell(sqlite3_stmt *statement, int column, hf_sql_result *result)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return (hf_sql_cell){HF_SQL_NULL};
    if (type == SQLITE_INTEGER)
        return (hf_sql_cell){HF_SQL_INTEGER, .integer = sqlite3_column_int64(statement, column)};
    if (type == SQLITE_FLOAT) {
        double real = sqlite3_column_double(statement, column);
        if (isfinite(real))
            return (hf_sql_cell){HF_SQL_REAL, .real = real};
        return (hf_sql_cell){HF_SQL_TEXT, .text = real > 0 ? "Inf" : "-Inf"};
    }

    const void *bytes = sqlite3_column_blob(statement, column);
    size_t length = (size_t)sqlite3_column_bytes(statement, column);
    if (!bytes && (length > 0 || sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM))
        return (hf_sql_cell){HF_SQL_TEXT, .text = NULL};
    const char *text = type == SQLITE_TEXT ? copy_text(result, bytes, length) : copy_blob(result, bytes, length);
    return (hf_sql_cell){HF_SQL_TEXT, .text = text};
}

hf_error *hf_sql_copy_row(sqlite3_stmt *statement, hf_sql_result *result)
{
    if (!hf_sql_budget_take(result->columns.count * sizeof(hf_sql_cell)))
        return &hf_out_of_memory;
    for (size_t column = 0; column < result->columns.count; column++) {
        hf_sql_cell cell = copy_cell(statement, (int)column, result);
        if (cell.type == HF_SQL_TEXT && !cell.text)
            return &hf_out_of_memory;
        HF_TRY(hf_vector_push(&result->cells, cell));
    }
    result->row_count++;
    return NULL;
}
