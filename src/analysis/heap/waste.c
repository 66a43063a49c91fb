#include "analysis/heap/waste.h"

enum {
    DEFAULT_LIMIT = 15
};

static void add(hf_waste_row *row, uint64_t count, uint64_t bytes)
{
    row->count += count;
    row->bytes += bytes;
}

static hf_error *group(const hf_heap *heap, hf_map *row_by_key, hf_waste_table *table)
{
    for (size_t index = 0; index < heap->graph.waste.count; index++) {
        const hf_waste *waste = &heap->graph.waste.items[index];
        hf_holder_id holder = heap->holders.of_node[waste->node];
        uint64_t *number = hf_map_slot(row_by_key, hf_pair(waste->kind, holder));
        if (!number)
            return &hf_out_of_memory;
        if (*number == 0) {
            HF_TRY(hf_vector_push(&table->rows, (hf_waste_row){waste->kind, holder, 0, 0}));
            *number = table->rows.count;
        }
        add(&table->rows.items[*number - 1], 1, waste->bytes);
        add(&table->total, 1, waste->bytes);
        table->bytes_by_kind[waste->kind] += waste->bytes;
    }
    return NULL;
}

static int compare_rows(const void *left, const void *right)
{
    const hf_waste_row *a = left;
    const hf_waste_row *b = right;
    if (a->bytes != b->bytes)
        return HF_COMPARE(b->bytes, a->bytes);
    return HF_COMPARE(hf_pair(a->kind, a->holder), hf_pair(b->kind, b->holder));
}

hf_error *hf_waste_table_compute(hf_heap *heap, const hf_settings *settings, hf_waste_table *table)
{
    size_t limit = DEFAULT_LIMIT;
    HF_TRY(hf_settings_count(settings, "limit", &limit));
    HF_TRY(hf_heap_need_holders(heap));
    hf_map row_by_key = {0};
    hf_error *error = group(heap, &row_by_key, table);
    hf_map_deinit(&row_by_key);
    HF_TRY(error);

    hf_vector_sort(&table->rows, compare_rows);
    for (; table->rows.count > limit; table->rest_rows++) {
        const hf_waste_row *row = &table->rows.items[--table->rows.count];
        add(&table->rest, row->count, row->bytes);
    }
    return NULL;
}
