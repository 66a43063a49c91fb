#include "analysis/series/lifetimes.h"

hf_error *hf_lifetime_query_parse(const hf_settings *settings, hf_lifetime_query *query_out)
{
    static const char *const orders[] = {"bytes", "promoted", "never_collected", NULL};
    unsigned order = HF_SORT_BY_ALLOCATED;
    HF_TRY(hf_settings_choice(settings, "sort", orders, &order));
    *query_out = (hf_lifetime_query){HF_BY_FUNCTION, (hf_lifetime_order)order, SIZE_MAX};
    HF_TRY(hf_grouping_parse(settings, &query_out->by));
    return hf_settings_count(settings, "limit", &query_out->limit);
}

uint64_t hf_lifetime_bucket_start_us(size_t bucket)
{
    static const uint64_t steps[] = {1, 2, 5};
    if (bucket == 0)
        return 0;
    uint64_t start = steps[(bucket - 1) % 3];
    for (size_t decade = 0; decade < (bucket - 1) / 3; decade++)
        start *= 10;
    return start;
}

static size_t bucket_of(uint64_t lifetime_us)
{
    if (lifetime_us == 0)
        return 0;
    size_t bucket = 1;
    for (; lifetime_us >= 10; lifetime_us /= 10)
        bucket += 3;
    return bucket + (lifetime_us >= 2) + (lifetime_us >= 5);
}

static hf_fate fate_of(unsigned flags)
{
    if (!(flags & HF_BLOCK_COLLECTED))
        return HF_NEVER_COLLECTED;
    return (flags & (HF_BLOCK_MINOR | HF_BLOCK_PROMOTED)) == HF_BLOCK_MINOR ? HF_DIED_YOUNG : HF_DIED_OLD;
}

static void count_block(hf_lifetimes *lifetimes, const hf_store *store, size_t block, uint64_t duration_us)
{
    uint64_t start = store->start_time[block];
    uint64_t end = store->end_time[block] == UINT64_MAX ? duration_us * 1000 : store->end_time[block];
    uint64_t lifetime = end > start ? end - start : 0;
    uint64_t samples = store->samples[block];
    hf_fate fate = fate_of(store->flags[block]);
    lifetimes->buckets[bucket_of(lifetime / 1000)][fate] += samples;

    hf_lifetime_row *row = &lifetimes->rows.items[hf_block_site(&lifetimes->stack_sites, store, block)];
    row->fates[fate] += samples;
    if (store->flags[block] & HF_BLOCK_PROMOTED)
        row->promoted += samples;
    if (fate != HF_NEVER_COLLECTED)
        row->collected_lifetimes += (double)lifetime * (double)samples;
}

static void add_row(hf_lifetime_row *sum, const hf_lifetime_row *row)
{
    for (size_t fate = 0; fate < HF_FATE_COUNT; fate++)
        sum->fates[fate] += row->fates[fate];
    sum->promoted += row->promoted;
    sum->collected_lifetimes += row->collected_lifetimes;
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const hf_lifetime_row *left = left_row;
    const hf_lifetime_row *right = right_row;
    if (left->sort_key != right->sort_key)
        return HF_COMPARE(right->sort_key, left->sort_key);
    int by_size = HF_COMPARE(hf_lifetime_row_samples(right), hf_lifetime_row_samples(left));
    return by_size ? by_size : strcmp(left->name, right->name);
}

/* Turns the rows by label into the sorted ones that have samples. */
static void rank_rows(hf_lifetimes *lifetimes, const hf_lifetime_query *query)
{
    size_t used = 0;
    for (size_t label = 0; label < lifetimes->rows.count; label++) {
        hf_lifetime_row row = lifetimes->rows.items[label];
        uint64_t keys[] = {hf_lifetime_row_samples(&row), row.promoted, row.fates[HF_NEVER_COLLECTED]};
        if (keys[HF_SORT_BY_ALLOCATED] == 0)
            continue;
        row.name = hf_label_name(&lifetimes->stack_sites.labels, (hf_label)label);
        row.sort_key = keys[query->order];
        add_row(&lifetimes->total, &row);
        lifetimes->rows.items[used++] = row;
    }
    lifetimes->rows.count = used;
    hf_vector_sort(&lifetimes->rows, compare_rows);

    for (; lifetimes->rows.count > query->limit; lifetimes->rest_rows++)
        add_row(&lifetimes->rest, &lifetimes->rows.items[--lifetimes->rows.count]);
}

hf_error *hf_lifetimes_compute(const hf_live_index *index, const hf_u32_vector *blocks, hf_frame_filter *frames,
                               const hf_lifetime_query *query, hf_lifetimes *lifetimes)
{
    HF_TRY(hf_stack_sites_compute(index->store, frames, query->by, &lifetimes->stack_sites));
    HF_TRY(hf_vector_extend(&lifetimes->rows, hf_labels_count(&lifetimes->stack_sites.labels)));
    for (size_t i = 0; i < blocks->count; i++)
        count_block(lifetimes, index->store, blocks->items[i], index->duration_us);
    rank_rows(lifetimes, query);
    return NULL;
}

void hf_lifetimes_deinit(hf_lifetimes *lifetimes)
{
    hf_vector_deinit(&lifetimes->rows);
    hf_stack_sites_deinit(&lifetimes->stack_sites);
}
