#include "query/heaps.h"

#include "base/units.h"
#include "query/parts.h"
#include "query/route.h"
#include "render/sql.h"

/* The server answers one request at a time, so a query that takes long holds up the whole viewer. */
#define SERVED_TIME_NS UINT64_C(10000000000)

enum {
    DEFAULT_BYTES = 1000000000,
    SERVED_VALUE_BYTES = 100000,
    SERVED_ROWS_BYTES = HF_MAX_ANSWER_BYTES - 200000,
};

static const hf_option options[] = {
    {"sql", "SQL", "one SELECT statement", .is_operand = true},
    {"csv", NULL, "print the rows as CSV"},
    {"max-time", "TIME", "stop a query that takes longer, such as 30s"},
    {"max-memory", "SIZE", "stop a query that takes more memory beside the snapshot's; 1GB by default"},
    {0},
};

typedef struct {
    hf_sql_result result;
    bool is_csv;
} table;

static hf_error *read_bounds(const hf_request *request, hf_sql_bounds *bounds)
{
    const char *time = hf_request_text(request, "max-time");
    if (time && (!hf_parse_duration(hf_slice_of(time), &bounds->time_ns) || bounds->time_ns == 0))
        return hf_error_create(HF_ERROR_USAGE, "--max-time %s: expected a time above 0, such as 30s", time);
    const char *size = hf_request_text(request, "max-memory");
    if (size && !hf_parse_size(hf_slice_of(size), &bounds->bytes))
        return hf_error_create(HF_ERROR_USAGE, "--max-memory %s: expected a size, such as 4GB", size);
    return NULL;
}

static hf_error *bound_for_server(hf_sql_bounds *bounds)
{
    if (bounds->time_ns > SERVED_TIME_NS || bounds->bytes > DEFAULT_BYTES)
        return hf_error_create(HF_ERROR_USAGE,
                               "the server gives a query at most %s and %s; `holdfast query` gives more",
                               hf_format_duration(SERVED_TIME_NS).text, hf_format_size(DEFAULT_BYTES).text);
    bounds->time_ns = bounds->time_ns > 0 ? bounds->time_ns : SERVED_TIME_NS;
    bounds->value_bytes = SERVED_VALUE_BYTES;
    return NULL;
}

/* The route would otherwise run the query again and again, with ever fewer rows. */
static hf_error *cut_for_server(hf_sql_result *result)
{
    size_t count = hf_sql_rows_within(result, SERVED_ROWS_BYTES);
    if (count == 0 && result->row_count > 0)
        return hf_error_create(HF_ERROR_LIMIT,
                               "the query's first row is too large to send; `holdfast query` prints it");
    result->has_more_rows |= count < result->row_count;
    result->row_count = count;
    return NULL;
}

static hf_error *compute(hf_request *request, table *shown)
{
    bool is_served = request->session->keeps;
    shown->is_csv = hf_request_text(request, "csv") != NULL;
    if (shown->is_csv && (is_served || hf_request_text(request, "json")))
        return hf_error_create(HF_ERROR_USAGE, "--csv does not go with JSON");

    hf_sql_bounds bounds = {.rows = request->limit, .bytes = DEFAULT_BYTES};
    HF_TRY(read_bounds(request, &bounds));
    if (is_served)
        HF_TRY(bound_for_server(&bounds));

    hf_heap *heap;
    HF_TRY(hf_session_heap(request->file, request->settings, HF_SQL_GRAPH_PARTS, &heap));
    HF_TRY(hf_sql_run(heap, hf_request_text(request, "sql"), bounds, &shown->result));
    if (shown->is_csv && shown->result.has_more_rows)
        hf_warn(request->warnings, "there are more rows; --limit all prints them");
    return is_served ? cut_for_server(&shown->result) : NULL;
}

static void deinit(table *shown)
{
    hf_sql_result_deinit(&shown->result);
}

static json_t *as_json(const table *shown)
{
    return hf_sql_result_json(&shown->result);
}

static void as_text(const table *shown, hf_text *text)
{
    if (shown->is_csv)
        hf_sql_result_csv(&shown->result, &text->buffer);
    else
        hf_sql_result_text(&shown->result, text);
}

HF_DEFINE_ANSWER(table, compute, deinit, as_json, as_text)

const hf_question hf_question_query = {
    .name = "query",
    .rank = 67,
    .summary = "ask about a snapshot in SQL",
    .description =
        "Runs one SELECT statement of SQLite on a snapshot. The main tables are blocks (id, bytes,\n"
        "retained_bytes, type, owner, dominator, site, value), edges (source, target, field, name), roots and\n"
        "samples; the table columns describes them all. path(id) says how a block's owner reaches it, and\n"
        "path_steps(id), dominators(id) and dominated(id) are tables of nodes.\n",
    .examples =
        "holdfast query app.holdfast \"SELECT type, sum(bytes) FROM blocks GROUP BY 1 ORDER BY 2 DESC LIMIT 9\"\n"
        "holdfast query app.holdfast \"SELECT id, bytes, path(id) FROM blocks WHERE bytes > 100000\" --csv\n"
        "holdfast query app.holdfast \"SELECT * FROM columns\"\n",
    .files = HF_ONE_FILE,
    .limit = {"rows", 1000, 20000, SIZE_MAX},
    .options = {options, hf_owner_options, hf_snapshot_options, hf_process_options},
    .answer = answer,
    .shape = "QueryResult",
    .types = "interface QueryResult { snapshot: SnapshotName; columns: string[]; id_columns: number[];"
             "  rows: (number | string | null)[][]; more_rows: boolean }",
};
