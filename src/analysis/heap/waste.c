#include "analysis/heap/waste.h"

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

static hf_error *group(hf_waste_table *table, const hf_waste *list, size_t count, hf_map *row_by_key)
{
    const hf_heap *heap = table->files.heap;
    for (size_t index = 0; index < count; index++) {
        const hf_waste *waste = &list[index];
        hf_holder_id holder = heap->holders.of_node[waste->node];
        uint64_t *number = hf_map_slot(row_by_key, hf_pair(waste->kind, holder));
        if (!number)
            return &hf_out_of_memory;
        if (*number == 0)
            HF_TRY(find_row(table, waste->kind, holder, number));
        table->waste.rows.items[*number - 1].count++;
        table->waste.rows.items[*number - 1].bytes += waste->bytes;
        table->bytes_by_kind[waste->kind] += waste->bytes;
    }
    return NULL;
}

hf_error *hf_waste_table_add(hf_waste_table *table)
{
    hf_heap *heap = table->files.heap;
    HF_TRY(hf_heap_need_holders(heap));
    table->live_bytes += hf_heap_entry(heap)->total_bytes;
    hf_map row_by_key = {0};
    hf_waste_list all = {0};
    hf_error *error = hf_waste_with_shadowed(&heap->graph, &all);
    if (!error)
        error = group(table, all.items, all.count, &row_by_key);
    hf_vector_deinit(&all);
    hf_map_deinit(&row_by_key);
    return error;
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

void hf_waste_table_finish(hf_waste_table *table, size_t limit)
{
    static const hf_ranking_rules rules = {compare_rows, add_row};
    hf_ranking_cut(&table->waste, &rules, limit);
}

void hf_waste_table_deinit(hf_waste_table *table)
{
    hf_heap_files_deinit(&table->files);
    hf_vector_deinit(&table->waste.rows);
}
