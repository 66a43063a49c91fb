#include "analysis/sql/scope.h"

#include <sqlite3.h>

#include "base/units.h"
#include "os/os.h"

void hf_sql_scope_init(hf_sql_scope *scope, hf_heap *heap, hf_sql_bounds bounds)
{
    *scope = (hf_sql_scope){.heap = heap, .graph = &heap->graph, .bounds = bounds, .start_ns = hf_monotonic_ns()};
}

void hf_sql_scope_deinit(hf_sql_scope *scope)
{
    hf_error_destroy(scope->error);
    hf_holders_deinit(&scope->root_holders);
    hf_free(scope->holder_of_root);
    hf_buffer_deinit(&scope->text);
}

static hf_error *name_roots(hf_sql_scope *scope)
{
    hf_holders *holders = &scope->root_holders;
    HF_TRY(hf_holders_list_roots(scope->graph, scope->heap->code, holders));
    scope->holder_of_root = hf_array_new(hf_holder_id, scope->graph->roots.count + 1);
    if (!scope->holder_of_root)
        return &hf_out_of_memory;
    for (hf_holder_id holder = 1; holder < holders->list.count; holder++) {
        for (hf_node_id root = holders->list.items[holder].first_root; root != 0; root = holders->next_root[root])
            scope->holder_of_root[root] = holder;
    }
    return NULL;
}

hf_error *hf_sql_need(hf_sql_scope *scope, unsigned needs)
{
    needs &= ~scope->ready;
    if (needs == 0)
        return NULL;

    uint64_t before = hf_monotonic_ns();
    if (needs & HF_SQL_DOMINATORS)
        HF_TRY(hf_heap_need_retained(scope->heap));
    if (needs & HF_SQL_OWNERS)
        HF_TRY(hf_heap_need_owners(scope->heap));
    if (needs & HF_SQL_PARENTS)
        HF_TRY(hf_heap_need_parents(scope->heap));
    if (needs & HF_SQL_SITES)
        HF_TRY(hf_heap_need_sites(scope->heap));
    if (needs & HF_SQL_ROOT_NAMES)
        HF_TRY(name_roots(scope));
    scope->ready |= needs;
    scope->start_ns += hf_monotonic_ns() - before;
    return NULL;
}

hf_error *hf_sql_check_time(const hf_sql_scope *scope)
{
    if (scope->bounds.time_ns == 0 || hf_monotonic_ns() - scope->start_ns <= scope->bounds.time_ns)
        return NULL;
    return hf_sql_error(scope, HF_ERROR_LIMIT,
                        "the query was stopped after %s; `holdfast query` without --max-time lets it take any time",
                        hf_format_duration(scope->bounds.time_ns).text);
}

int hf_sql_status(hf_sql_scope *scope, hf_error *error)
{
    if (!error)
        return SQLITE_OK;
    if (scope->error)
        hf_error_destroy(error);
    else
        scope->error = error;
    return SQLITE_ERROR;
}

hf_error *hf_sql_error(const hf_sql_scope *scope, hf_error_kind kind, const char *format, ...)
{
    hf_buffer message = {0};
    va_list values;
    va_start(values, format);
    hf_buffer_vprintf(&message, format, values);
    va_end(values);

    const char *text = hf_buffer_text(&message);
    hf_error *error =
        message.failed ? &hf_out_of_memory : hf_error_create(kind, "%s: %s", scope->heap->source->name, text);
    hf_buffer_deinit(&message);
    return error;
}
