#include "analysis/series/thread_load.h"

enum {
    LEAST_PERIODS_IN_SLICE = 4,
    MAX_SLICES = 2000,
};

hf_error *hf_cpu_range_parse(const hf_settings *settings, const hf_store *store, size_t slices,
                             hf_time_range *range_out)
{
    *range_out = (hf_time_range){0, hf_microsecond_of(store->totals.cpu.duration), slices};
    return hf_time_range_parse(settings, MAX_SLICES, range_out);
}

uint64_t hf_cpu_period(const hf_store *store)
{
    const hf_cpu_totals *totals = &store->totals.cpu;
    if (store->profile->cpu_period_ns)
        return store->profile->cpu_period_ns;
    return totals->samples ? totals->duration / totals->samples : 0;
}

static int compare_tracks(const void *left_track, const void *right_track)
{
    const hf_thread_track *left = left_track;
    const hf_thread_track *right = right_track;
    if (left->total_samples != right->total_samples)
        return HF_COMPARE(right->total_samples, left->total_samples);
    return HF_COMPARE(left->thread, right->thread);
}

static void add_track(void *sum, const void *track)
{
    ((hf_thread_track *)sum)->total_samples += ((const hf_thread_track *)track)->total_samples;
}

static hf_error *add_slices(hf_thread_load *load, hf_thread_track *track)
{
    track->samples = hf_arena_allocate(&load->counts, 2 * (size_t)load->range.slices, sizeof(uint64_t));
    if (!track->samples)
        return &hf_out_of_memory;
    track->selected = track->samples + load->range.slices;
    return NULL;
}

/* `row_of` gets each thread's row, counted from 1; 0 for the rest. */
static hf_error *rank_threads(const hf_store *store, size_t limit, hf_thread_load *load, hf_u32_vector *row_of)
{
    static const hf_ranking_rules rules = {compare_tracks, add_track};
    for (size_t i = 0; i < store->count; i++) {
        HF_TRY(hf_vector_extend(row_of, (size_t)store->thread[i] + 1));
        uint32_t *row = &row_of->items[store->thread[i]];
        if (store->samples[i] == 0)
            continue;
        if (*row == 0) {
            HF_TRY(hf_vector_push(&load->rows, (hf_thread_track){store->thread[i]}));
            *row = (uint32_t)load->rows.count;
        }
        load->rows.items[*row - 1].total_samples += store->samples[i];
    }
    hf_ranking_cut(load, &rules, limit);

    for (size_t thread = 0; thread < row_of->count; thread++)
        row_of->items[thread] = 0;
    for (uint32_t row = 0; row < load->rows.count; row++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each row has extended `row_of` */
        row_of->items[load->rows.items[row].thread] = row + 1;
        HF_TRY(add_slices(load, &load->rows.items[row]));
    }
    return add_slices(load, &load->rest);
}

/* A slice has its first microsecond, and the last slice also its last. */
static void count_samples(const hf_store *store, const hf_u32_vector *selected, const uint32_t *row_of,
                          hf_thread_load *load)
{
    hf_time_range range = load->range;
    size_t slice = 0;
    uint64_t next_edge = hf_time_range_edge(range, 1);
    size_t next_selected = 0;
    for (size_t i = 0; i < store->count && hf_microsecond_of(store->start_time[i]) <= range.to_us; i++) {
        bool is_selected = selected && next_selected < selected->count && selected->items[next_selected] == i;
        next_selected += is_selected;
        uint64_t time_us = store->start_time[i] / 1000;
        if (time_us < range.from_us || store->samples[i] == 0)
            continue;
        while (time_us >= next_edge && slice + 1 < range.slices)
            next_edge = hf_time_range_edge(range, ++slice + 1);

        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each sample has extended `row_of` */
        uint32_t row = row_of[store->thread[i]];
        hf_thread_track *track = row ? &load->rows.items[row - 1] : &load->rest;
        track->samples[slice] += store->samples[i];
        track->selected[slice] += is_selected ? store->samples[i] : 0;
    }
}

hf_error *hf_thread_load_compute(const hf_store *store, const hf_u32_vector *selected, hf_time_range range,
                                 size_t limit, hf_thread_load *load)
{
    uint64_t least_us = HF_MAX(hf_cpu_period(store) / 1000 * LEAST_PERIODS_IN_SLICE, 1);
    *load = (hf_thread_load){store, selected != NULL, range};
    load->range.slices = HF_MAX(HF_MIN(range.slices, (range.to_us - range.from_us) / least_us), 1);

    hf_u32_vector row_of = {0};
    hf_error *error = rank_threads(store, limit, load, &row_of);
    if (!error)
        count_samples(store, selected, row_of.items, load);
    hf_vector_deinit(&row_of);
    return error;
}

void hf_thread_load_deinit(hf_thread_load *load)
{
    hf_vector_deinit(&load->rows);
    hf_arena_deinit(&load->counts);
}
