#include "analysis/heap/waste.h"

#include "analysis/heap/containers.h"
#include "analysis/heap/shadowed.h"

static hf_error *find_row(hf_waste_table *table, hf_waste_kind kind, hf_holder_id holder, uint64_t *number_out)
{
    hf_waste_row row = {kind, holder, hf_heap_files_root(&table->files, holder)};
    size_t index;
    hf_buffer_printf(&table->files.key, "%d %s %s", (int)kind, row.root.kind, row.root.name);
    HF_TRY(hf_heap_files_find_row(&table->files, table->waste.rows.count, &index));
    *number_out = index + 1;
    return index < table->waste.rows.count ? NULL : hf_vector_push(&table->waste.rows, row);
}

static hf_error *add_to_row(hf_waste_table *table, const hf_waste *waste, hf_map *row_by_key)
{
    hf_holder_id holder = table->files.heap->holders.of_node[waste->node];
    uint64_t *number = hf_map_slot(row_by_key, hf_pair(waste->kind, holder));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0)
        HF_TRY(find_row(table, waste->kind, holder, number));
    table->waste.rows.items[*number - 1].count++;
    table->waste.rows.items[*number - 1].bytes += waste->bytes;
    return NULL;
}

static hf_error *add_copy(hf_waste_table *table, const hf_waste *copy, hf_map *string_by_original)
{
    uint64_t *number = hf_map_slot(string_by_original, copy->original);
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        HF_TRY(hf_vector_push(&table->strings.rows, (hf_duplicated_string){copy->original}));
        *number = table->strings.rows.count;
    }
    table->strings.rows.items[*number - 1].copies++;
    table->strings.rows.items[*number - 1].bytes += copy->bytes;
    return NULL;
}

/* A table's buckets, or a Buffer's bytes, which OCaml 5 keeps in a record of their own. */
static hf_node_id wasted_block(const hf_heap_graph *graph, const hf_waste *waste)
{
    if (waste->kind == HF_WASTE_SPARSE_TABLE || waste->kind == HF_WASTE_DEGENERATE_TABLE)
        return hf_node_field(graph, waste->node, 1);
    if (waste->kind != HF_WASTE_OVERSIZED_BUFFER)
        return waste->node;
    hf_node_id first = hf_node_field(graph, waste->node, 0);
    hf_node_id inner = hf_node_field(graph, first, 0);
    return inner != 0 ? inner : first;
}

typedef struct {
    hf_waste_list all;
    hf_weak_table_list weak;
    hf_map row_by_key;
    hf_map string_by_original;
} scratch;

static hf_error *add_waste(hf_waste_table *table, scratch *state)
{
    const hf_heap_graph *graph = &table->files.heap->graph;
    HF_TRY(hf_waste_with_shadowed(graph, &state->all));
    for (size_t kind = 0; kind < HF_WASTE_KIND_COUNT; kind++)
        hf_waste_findings_start(&table->findings[kind]);
    for (size_t index = 0; index < state->all.found.count; index++) {
        const hf_waste *waste = &state->all.found.items[index];
        HF_TRY(add_to_row(table, waste, &state->row_by_key));
        HF_TRY(hf_waste_findings_add(&table->findings[waste->kind], &table->files, waste->node,
                                     wasted_block(graph, waste), (hf_waste_figures){1, waste->bytes}));
        if (waste->original != 0 && !table->files.is_sum)
            HF_TRY(add_copy(table, waste, &state->string_by_original));
    }
    for (size_t index = 0; index < state->all.sampled.count; index++) {
        hf_edge held = state->all.sampled.items[index];
        HF_TRY(hf_waste_findings_add_sample(&table->findings[HF_WASTE_SHADOWED_BINDING], &table->files, held.from,
                                            held.to));
    }
    return NULL;
}

static hf_error *add_weak(hf_waste_table *table, hf_weak_table_list *found)
{
    table->lacks_weak |= !hf_weak_tables_are_known(&table->files.heap->graph);
    HF_TRY(hf_weak_tables_find(table->files.heap, found));
    for (size_t kind = 0; kind < HF_WEAK_KIND_COUNT; kind++)
        hf_waste_findings_start(&table->weak[kind]);
    for (size_t index = 0; index < found->count; index++) {
        const hf_weak_table *weak = &found->items[index];
        HF_TRY(hf_waste_findings_add(&table->weak[weak->kind], &table->files, weak->node, weak->array,
                                     (hf_waste_figures){1, weak->empty_bytes, weak->slots, weak->used}));
    }
    return NULL;
}

hf_error *hf_waste_table_add(hf_waste_table *table)
{
    hf_heap *heap = table->files.heap;
    HF_TRY(hf_heap_need_holders(heap));
    HF_TRY(hf_heap_need_owners(heap));
    HF_TRY(hf_heap_need_sites(heap));
    table->live_bytes += hf_heap_entry(heap)->total_bytes;
    scratch state = {0};
    hf_error *error = add_waste(table, &state);
    if (!error)
        error = add_weak(table, &state.weak);
    hf_waste_list_deinit(&state.all);
    hf_vector_deinit(&state.weak);
    hf_map_deinit(&state.row_by_key);
    hf_map_deinit(&state.string_by_original);
    return error ? error : hf_heap_files_error(&table->files);
}

static int compare_rows(const void *left_item, const void *right_item)
{
    const hf_waste_row *left = left_item;
    const hf_waste_row *right = right_item;
    if (left->bytes != right->bytes)
        return HF_COMPARE(right->bytes, left->bytes);
    int order = HF_COMPARE(hf_pair(left->kind, left->holder), hf_pair(right->kind, right->holder));
    return order != 0 ? order : strcmp(left->root.name, right->root.name);
}

static void add_row(void *sum, const void *row)
{
    ((hf_waste_row *)sum)->count += ((const hf_waste_row *)row)->count;
    ((hf_waste_row *)sum)->bytes += ((const hf_waste_row *)row)->bytes;
}

static int compare_strings(const void *left_item, const void *right_item)
{
    const hf_duplicated_string *left = left_item;
    const hf_duplicated_string *right = right_item;
    int order = HF_COMPARE(right->bytes, left->bytes);
    return order != 0 ? order : HF_COMPARE(left->original, right->original);
}

static void add_string(void *sum, const void *string)
{
    ((hf_duplicated_string *)sum)->copies += ((const hf_duplicated_string *)string)->copies;
    ((hf_duplicated_string *)sum)->bytes += ((const hf_duplicated_string *)string)->bytes;
}

void hf_waste_table_finish(hf_waste_table *table, size_t limit, size_t details)
{
    static const hf_ranking_rules rules = {compare_rows, add_row};
    static const hf_ranking_rules string_rules = {compare_strings, add_string};
    hf_ranking_cut(&table->waste, &rules, limit);
    hf_ranking_cut(&table->strings, &string_rules, details);
    for (size_t kind = 0; kind < HF_WASTE_KIND_COUNT; kind++)
        hf_waste_findings_finish(&table->findings[kind], details);
    for (size_t kind = 0; kind < HF_WEAK_KIND_COUNT; kind++)
        hf_waste_findings_finish(&table->weak[kind], details);
}

void hf_waste_table_deinit(hf_waste_table *table)
{
    hf_heap_files_deinit(&table->files);
    hf_vector_deinit(&table->waste.rows);
    hf_vector_deinit(&table->strings.rows);
    for (size_t kind = 0; kind < HF_WASTE_KIND_COUNT; kind++)
        hf_waste_findings_deinit(&table->findings[kind]);
    for (size_t kind = 0; kind < HF_WEAK_KIND_COUNT; kind++)
        hf_waste_findings_deinit(&table->weak[kind]);
}
