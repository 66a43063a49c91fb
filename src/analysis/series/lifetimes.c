#include "analysis/series/lifetimes.h"

/* One file's samples under one label. */
typedef struct {
    uint64_t fates[HF_FATE_COUNT];
    uint64_t promoted;
    double collected_lifetimes;
} site_counts;

typedef struct {
    hf_stack_sites sites;
    hf_vector(site_counts) by_label;
    uint64_t buckets[HF_LIFETIME_BUCKETS][HF_FATE_COUNT];
} file_counts;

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
    if (!(flags & HF_SAMPLE_COLLECTED))
        return HF_NEVER_COLLECTED;
    return (flags & (HF_SAMPLE_MINOR | HF_SAMPLE_PROMOTED)) == HF_SAMPLE_MINOR ? HF_DIED_YOUNG : HF_DIED_OLD;
}

static void count_block(file_counts *counts, const hf_store *store, size_t block)
{
    uint64_t start = store->start_time[block];
    uint64_t end = store->end_time[block] == UINT64_MAX ? store->duration_us * 1000 : store->end_time[block];
    uint64_t lifetime = end > start ? end - start : 0;
    uint64_t samples = store->samples[block];
    hf_fate fate = fate_of(store->flags[block]);
    counts->buckets[bucket_of(lifetime / 1000)][fate] += samples;

    site_counts *row = &counts->by_label.items[hf_block_site(&counts->sites, store, block)];
    row->fates[fate] += samples;
    if (store->flags[block] & HF_SAMPLE_PROMOTED)
        row->promoted += samples;
    if (fate != HF_NEVER_COLLECTED)
        row->collected_lifetimes += (double)lifetime * (double)samples;
}

static void add_row(void *sum_item, const void *row_item)
{
    hf_lifetime_row *sum = sum_item;
    const hf_lifetime_row *row = row_item;
    sum->bytes += row->bytes;
    for (size_t fate = 0; fate < HF_FATE_COUNT; fate++)
        sum->fates[fate] += row->fates[fate];
    sum->promoted += row->promoted;
    sum->collected_lifetimes += row->collected_lifetimes;
}

static hf_error *add_site(hf_lifetimes *lifetimes, const char *name, const site_counts *site, double bytes)
{
    uint64_t samples = site->fates[HF_DIED_YOUNG] + site->fates[HF_DIED_OLD] + site->fates[HF_NEVER_COLLECTED];
    if (samples == 0)
        return NULL;
    hf_lifetime_row added = {.bytes = (double)samples * bytes,
                             .promoted = (double)site->promoted * bytes,
                             .collected_lifetimes = site->collected_lifetimes * bytes};
    for (size_t fate = 0; fate < HF_FATE_COUNT; fate++)
        added.fates[fate] = (double)site->fates[fate] * bytes;

    hf_string_id id;
    HF_TRY(hf_strings_intern(&lifetimes->names, name, strlen(name) + 1, &id));
    if (id > lifetimes->rows.count)
        HF_TRY(hf_vector_push(&lifetimes->rows, (hf_lifetime_row){hf_strings_text(&lifetimes->names, id)}));
    add_row(&lifetimes->rows.items[id - 1], &added);
    return NULL;
}

static hf_error *add_file(hf_lifetimes *lifetimes, const hf_store *store, const hf_u32_vector *blocks,
                          file_counts *counts)
{
    HF_TRY(hf_vector_extend(&counts->by_label, hf_labels_count(&counts->sites.labels)));
    for (size_t i = 0; i < blocks->count; i++)
        count_block(counts, store, blocks->items[i]);

    double bytes = hf_scale_of(store->profile, store->measure).per_sample;
    for (hf_label label = 0; label < counts->by_label.count; label++)
        HF_TRY(add_site(lifetimes, hf_label_name(&counts->sites.labels, label), &counts->by_label.items[label], bytes));
    for (size_t bucket = 0; bucket < HF_LIFETIME_BUCKETS; bucket++) {
        for (size_t fate = 0; fate < HF_FATE_COUNT; fate++)
            lifetimes->buckets[bucket][fate] += (double)counts->buckets[bucket][fate] * bytes;
    }
    lifetimes->file_count++;
    lifetimes->end_us = store->duration_us;
    return NULL;
}

hf_error *hf_lifetimes_add(hf_lifetimes *lifetimes, const hf_store *store, const hf_u32_vector *blocks,
                           hf_frame_filter *frames)
{
    file_counts counts = {0};
    hf_error *error = hf_stack_sites_compute(store, frames, lifetimes->by, &counts.sites);
    if (!error)
        error = add_file(lifetimes, store, blocks, &counts);
    hf_stack_sites_deinit(&counts.sites);
    hf_vector_deinit(&counts.by_label);
    return error;
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const hf_lifetime_row *left = left_row;
    const hf_lifetime_row *right = right_row;
    if (left->sort_key != right->sort_key)
        return HF_COMPARE(right->sort_key, left->sort_key);
    int by_size = HF_COMPARE(right->bytes, left->bytes);
    return by_size ? by_size : strcmp(left->name, right->name);
}

void hf_lifetimes_rank(hf_lifetimes *lifetimes, hf_lifetime_order order, size_t limit)
{
    static const hf_ranking_rules rules = {compare_rows, add_row};
    for (size_t index = 0; index < lifetimes->rows.count; index++) {
        hf_lifetime_row *row = &lifetimes->rows.items[index];
        double keys[] = {row->bytes, row->promoted, row->fates[HF_NEVER_COLLECTED]};
        row->sort_key = keys[order];
    }
    hf_ranking_cut(lifetimes, &rules, limit);
}

void hf_lifetimes_deinit(hf_lifetimes *lifetimes)
{
    hf_vector_deinit(&lifetimes->rows);
    hf_strings_deinit(&lifetimes->names);
}
