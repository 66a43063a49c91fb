/* The result of a query as a table, as CSV and as JSON. */
#ifndef HF_RENDER_SQL_H
#define HF_RENDER_SQL_H

#include "analysis/sql/sql.h"
#include "render/json.h"
#include "render/text.h"

void hf_sql_result_text(const hf_sql_result *result, hf_text *text);
void hf_sql_result_csv(const hf_sql_result *result, hf_buffer *output);
json_t *hf_sql_result_json(const hf_sql_result *result);

/* How many of the first rows are sure to take no more than `bytes` as JSON. */
size_t hf_sql_rows_within(const hf_sql_result *result, size_t bytes);

#endif
