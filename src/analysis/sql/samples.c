/* The table `samples`: the nodes whose allocation stack is known. */
#include "analysis/sql/tables.h"

#include "base/spelling.h"

static uint32_t count_samples(const hf_sql_scope *scope)
{
    return (uint32_t)scope->graph->samples.count;
}

static const hf_node_sample *sample_of(const hf_sql_scope *scope, uint32_t row)
{
    return &scope->graph->samples.items[row];
}

static uint32_t id_key(hf_sql_scope *scope, uint32_t row)
{
    return sample_of(scope, row)->node;
}

static hf_sql_cell samples_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_integer(sample_of(scope, row.number)->samples);
}

/* Not rounded, so that the sum of any rows is their share of the total. */
static hf_sql_cell estimate(const hf_sql_scope *scope, uint64_t own_bytes, uint64_t samples, uint64_t all_samples,
                            uint64_t total_bytes)
{
    double share = samples > 0 ? (double)samples / (double)all_samples * (double)total_bytes : 0;
    return (hf_sql_cell){HF_SQL_REAL, .real = hf_heap_sites_are_exact(scope->heap) ? (double)own_bytes : share};
}

static hf_sql_cell bytes_cell(hf_sql_scope *scope, hf_sql_row row)
{
    const hf_heap *heap = scope->heap;
    hf_sample_sum own = hf_sample_sum_of(scope->graph, sample_of(scope, row.number));
    return estimate(scope, own.sampled.bytes, own.samples, heap->whole.samples, heap->total.bytes);
}

static hf_sql_cell outside_bytes_cell(hf_sql_scope *scope, hf_sql_row row)
{
    hf_sample_sum own = hf_sample_sum_of(scope->graph, sample_of(scope, row.number));
    return (hf_sql_cell){HF_SQL_REAL, .real = own.outside_bytes};
}

static uint32_t site_key(hf_sql_scope *scope, uint32_t row)
{
    return scope->heap->sites.of_stack[sample_of(scope, row)->stack];
}

static hf_frame position_of(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_heap_site_position(&scope->heap->sites.list.items[site_key(scope, row.number)]);
}

static hf_sql_cell function_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_text(hf_source_spelling(hf_code_name(scope->heap->code, position_of(scope, row).function)));
}

static hf_sql_cell file_cell(hf_sql_scope *scope, hf_sql_row row)
{
    return hf_sql_text(hf_code_name(scope->heap->code, position_of(scope, row).file));
}

static hf_sql_cell line_cell(hf_sql_scope *scope, hf_sql_row row)
{
    uint32_t line = position_of(scope, row).line;
    return line != 0 ? hf_sql_integer(line) : hf_sql_null();
}

static hf_sql_cell stack_cell(hf_sql_scope *scope, hf_sql_row row)
{
    const hf_code *code = scope->heap->code;
    hf_buffer *text = hf_sql_start_text(scope);
    hf_frame_walk walk = hf_frame_walk_start(scope->graph, code, sample_of(scope, row.number)->stack);
    for (const hf_frame *frame; (frame = hf_frame_walk_next(&walk));) {
        hf_buffer_append_text(text, text->length > 0 ? " < " : "");
        hf_buffer_append_text(text, hf_source_spelling(hf_code_name(code, frame->function)));
    }
    return hf_sql_text(hf_buffer_text(text));
}

static const hf_sql_column id = {"id", "the node that was sampled", .key = id_key};
static const hf_sql_column samples = {"samples", "how many samples fell in it", .type = HF_SQL_INTEGER,
                                      .cell = samples_cell};
static const hf_sql_column estimated_bytes = {"estimated_bytes", "the bytes of the heap that those stand for",
                                              .type = HF_SQL_REAL, .cell = bytes_cell};
static const hf_sql_column estimated_outside_bytes = {"estimated_outside_bytes", "the same outside the heap",
                                                      .type = HF_SQL_REAL, .cell = outside_bytes_cell};
static const hf_sql_column site = {"site",          "its row in `heap --by site`",   HF_SQL_SITES,
                                   .key = site_key, .name_count = hf_sql_site_count, .name_of = hf_sql_site_name};
static const hf_sql_column function = {"function", "the site's function outside the libraries", HF_SQL_SITES,
                                       HF_SQL_TEXT, function_cell};
static const hf_sql_column file = {"file", "that function's source file", HF_SQL_SITES, HF_SQL_TEXT, file_cell};
static const hf_sql_column line = {"line", "the line in that file", HF_SQL_SITES, HF_SQL_INTEGER, line_cell};
static const hf_sql_column stack = {"stack", "all the functions, innermost first, with < between them",
                                    .type = HF_SQL_TEXT, .cell = stack_cell};

const hf_sql_table hf_sql_samples = {
    "samples",
    HF_SQL_COLUMNS(&id, &samples, &estimated_bytes, &estimated_outside_bytes, &site, &function, &file, &line, &stack),
    count_samples};
