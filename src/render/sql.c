#include "render/sql.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "render/csv.h"
#include "render/heap/json_parts.h"
#include "render/table.h"

_Static_assert((int)HF_SQL_MAX_COLUMNS <= (int)HF_TABLE_MAX_COLUMNS, "a table has room for any result");

/* With as many digits as in JSON, and nothing between them, so that an id can be pasted. */
static hf_short_text number_text(const hf_sql_cell *cell)
{
    hf_short_text number;
    if (cell->type == HF_SQL_INTEGER)
        snprintf(number.text, sizeof number.text, "%" PRId64, cell->integer);
    else
        snprintf(number.text, sizeof number.text, "%.15g", cell->real);
    return number;
}

static bool has_only_numbers(const hf_sql_result *result, size_t column)
{
    bool has_number = false;
    for (size_t row = 0; row < result->row_count; row++) {
        hf_sql_type type = hf_sql_result_row(result, row)[column].type;
        if (type == HF_SQL_TEXT)
            return false;
        has_number |= type != HF_SQL_NULL;
    }
    return has_number;
}

void hf_sql_result_text(const hf_sql_result *result, hf_text *text)
{
    hf_column columns[HF_SQL_MAX_COLUMNS];
    for (size_t column = 0; column < result->columns.count; column++)
        columns[column] = (hf_column){result->columns.items[column].name, has_only_numbers(result, column)};

    hf_table table;
    hf_table_init(&table, columns, result->columns.count);
    for (size_t index = 0; index < result->row_count * result->columns.count; index++) {
        const hf_sql_cell *cell = &result->cells.items[index];
        if (cell->type == HF_SQL_NULL)
            hf_table_cell(&table, HF_STYLE_DIM, "NULL");
        else
            hf_table_cell(&table, HF_STYLE_PLAIN, "%s",
                          cell->type == HF_SQL_TEXT ? cell->text : number_text(cell).text);
    }
    hf_table_finish(&table, text);

    if (result->has_more_rows)
        hf_text_printf(text, "There are more rows; --limit all shows them.\n");
    else if (result->row_count == 0)
        hf_text_printf(text, "There are no rows.\n");
}

void hf_sql_result_csv(const hf_sql_result *result, hf_buffer *output)
{
    size_t width = result->columns.count;
    for (size_t column = 0; column < width; column++) {
        hf_csv_append_text(output, result->columns.items[column].name);
        hf_buffer_u8(output, column + 1 < width ? ',' : '\n');
    }
    for (size_t index = 0; index < result->row_count * width; index++) {
        const hf_sql_cell *cell = &result->cells.items[index];
        if (cell->type == HF_SQL_TEXT)
            hf_csv_append_text(output, cell->text);
        else if (cell->type != HF_SQL_NULL)
            hf_buffer_append_text(output, number_text(cell).text);
        hf_buffer_u8(output, (index + 1) % width != 0 ? ',' : '\n');
    }
}

static json_t *cell_json(const hf_sql_cell *cell)
{
    if (cell->type == HF_SQL_INTEGER)
        return json_integer(cell->integer);
    if (cell->type == HF_SQL_REAL)
        return json_real(cell->real);
    return cell->type == HF_SQL_TEXT ? hf_json_name(cell->text) : json_null();
}

json_t *hf_sql_result_json(const hf_sql_result *result)
{
    json_t *names = json_array();
    json_t *id_columns = json_array();
    for (size_t column = 0; column < result->columns.count; column++) {
        names = hf_json_append(names, hf_json_name(result->columns.items[column].name));
        if (result->columns.items[column].has_ids)
            id_columns = hf_json_append(id_columns, hf_heap_json_count(column));
    }
    json_t *rows = json_array();
    for (size_t row = 0; rows && row < result->row_count; row++) {
        json_t *cells = json_array();
        for (size_t column = 0; column < result->columns.count; column++)
            cells = hf_json_append(cells, cell_json(&hf_sql_result_row(result, row)[column]));
        rows = hf_json_append(rows, cells);
    }

    json_t *object = json_object();
    object = hf_json_set(object, "snapshot", hf_heap_json_snapshot(result->heap->source, result->heap->snapshot));
    object = hf_json_set(object, "columns", names);
    object = hf_json_set(object, "id_columns", id_columns);
    object = hf_json_set(object, "rows", rows);
    return hf_json_set(object, "more_rows", json_boolean(result->has_more_rows));
}

/* With the punctuation around it. No byte takes more than the six of \u001b. */
static size_t most_json_bytes(const hf_sql_cell *cell)
{
    if (cell->type != HF_SQL_TEXT)
        return 28;
    size_t bytes = 6;
    for (const uint8_t *letter = (const uint8_t *)cell->text; *letter; letter++) {
        if (*letter < ' ' || *letter > '~')
            bytes += 6;
        else
            bytes += *letter == '"' || *letter == '\\' ? 2 : 1;
    }
    return bytes;
}

size_t hf_sql_rows_within(const hf_sql_result *result, size_t bytes)
{
    size_t taken = 0;
    for (size_t index = 0; index < result->row_count * result->columns.count; index++) {
        taken += most_json_bytes(&result->cells.items[index]);
        if (taken > bytes)
            return index / result->columns.count;
    }
    return result->row_count;
}
