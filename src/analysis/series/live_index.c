#include "analysis/series/live_index.h"

/* Orders the blocks by the number of allocations before their end. Those with an equal number are then sorted by time,
 * which for a minor collection's thousands of ends they mostly already are. */
static void count_sort_ends(hf_live_index *index, uint32_t *next_place)
{
    const hf_store *store = index->store;
    for (size_t block = 0; block < store->count; block++) {
        if (store->end_time[block] != UINT64_MAX)
            next_place[HF_MIN(store->end_order[block], store->count + 1) + 1]++;
    }
    for (size_t order = 1; order <= store->count + 2; order++)
        next_place[order] += next_place[order - 1];
    index->ended_count = next_place[store->count + 2];

    for (size_t block = 0; block < store->count; block++) {
        if (store->end_time[block] != UINT64_MAX)
            index->ended[next_place[HF_MIN(store->end_order[block], store->count + 1)]++] = (uint32_t)block;
    }
}

typedef struct {
    uint64_t time;
    uint32_t block;
} block_end;

typedef hf_vector(block_end) block_ends;

static int compare_ends(const void *left, const void *right)
{
    return HF_COMPARE(((const block_end *)left)->time, ((const block_end *)right)->time);
}

static hf_error *sort_by_end_time(const hf_store *store, uint32_t *blocks, size_t count, block_ends *scratch)
{
    size_t ordered = 1;
    while (ordered < count && store->end_time[blocks[ordered - 1]] <= store->end_time[blocks[ordered]])
        ordered++;
    if (ordered >= count)
        return NULL;

    scratch->count = 0;
    for (size_t i = 0; i < count; i++)
        HF_TRY(hf_vector_push(scratch, (block_end){store->end_time[blocks[i]], blocks[i]}));
    hf_vector_sort(scratch, compare_ends);
    for (size_t i = 0; i < count; i++)
        blocks[i] = scratch->items[i].block;
    return NULL;
}

static hf_error *order_ends(hf_live_index *index, uint32_t *next_place, block_ends *scratch)
{
    count_sort_ends(index, next_place);
    uint32_t start = 0;
    for (size_t order = 0; order <= index->store->count + 1; order++) {
        HF_TRY(sort_by_end_time(index->store, index->ended + start, next_place[order] - start, scratch));
        start = next_place[order];
    }
    return NULL;
}

static uint64_t last_time(const hf_live_index *index)
{
    const hf_store *store = index->store;
    const hf_profile *profile = store->profile;
    uint64_t time = store->count ? store->start_time[store->count - 1] : 0;
    if (index->ended_count)
        time = HF_MAX(time, store->end_time[index->ended[index->ended_count - 1]]);
    if (store->gauges.count)
        time = HF_MAX(time, store->gauges.items[store->gauges.count - 1].time);
    if (profile->marks.count)
        time = HF_MAX(time, profile->marks.items[profile->marks.count - 1].time);
    if (profile->snapshots.count)
        time = HF_MAX(time, profile->snapshots.items[profile->snapshots.count - 1].time);
    return time;
}

hf_error *hf_live_index_compute(const hf_store *store, hf_live_index *index)
{
    index->store = store;
    index->ended = hf_array_new(uint32_t, store->count);
    uint32_t *next_place = hf_array_new(uint32_t, store->count + 3);
    block_ends scratch = {0};
    hf_error *error = index->ended && next_place ? order_ends(index, next_place, &scratch) : &hf_out_of_memory;
    hf_vector_deinit(&scratch);
    hf_free(next_place);
    index->duration_us = hf_microsecond_of(last_time(index));
    return error;
}

void hf_live_index_deinit(hf_live_index *index)
{
    hf_free(index->ended);
}
