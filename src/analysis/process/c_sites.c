#include "analysis/process/c_sites.h"

#include <math.h>

#include "analysis/stacks/native_memory.h"
#include "analysis/stacks/scale.h"

enum {
    STANDARD_ERRORS = 3,
    LEAST_PARTS = 10, /* a site has at least one part in so many of what the first has */
};

typedef struct {
    hf_vector(hf_c_site) list;
    hf_map by_names; /* one more than the index */
} site_table;

static hf_frame innermost(const hf_code *code, hf_location_id location)
{
    hf_frames frames = hf_code_frames(code, location);
    return frames.count > 0 ? frames.items[frames.count - 1] : (hf_frame){0};
}

static uint64_t hash_of_name(const hf_code *code, hf_frame frame)
{
    const char *name = hf_code_name(code, frame.function);
    return hf_hash_bytes(name, strlen(name));
}

static hf_error *add_site(site_table *table, const hf_code *code, const hf_native_site *found, bool is_old)
{
    hf_c_site site = {code, innermost(code, found->allocator), innermost(code, found->caller)};
    uint64_t *place = hf_map_slot(&table->by_names,
                                  hf_hash_u64(hash_of_name(code, site.allocator)) ^ hash_of_name(code, site.caller));
    if (!place)
        return &hf_out_of_memory;
    if (*place == 0) {
        HF_TRY(hf_vector_push(&table->list, site));
        *place = table->list.count;
    }
    hf_c_site *sum = &table->list.items[*place - 1];
    *(is_old ? &sum->old_bytes : &sum->bytes) += found->bytes;
    return NULL;
}

static hf_error *add_side(site_table *table, hf_source *source, const hf_process_parts *parts, bool is_old)
{
    hf_samples samples = {.source = source};
    hf_native_memory memory = {0};
    hf_error *error = hf_native_memory_compute(&samples, parts->process, parts->time, &memory);
    for (size_t index = 0; !error && index < memory.sites.count; index++)
        error = add_site(table, &source->profile.code, &memory.sites.items[index], is_old);
    hf_native_memory_deinit(&memory);
    hf_samples_deinit(&samples);
    return error;
}

static double growth_of(const hf_c_site *site)
{
    return site->bytes - site->old_bytes;
}

static int compare_growth(const void *left, const void *right)
{
    return HF_COMPARE(growth_of(right), growth_of(left));
}

static void choose(site_table *table, double per_sample, hf_c_sites *sites)
{
    hf_vector_sort(&table->list, compare_growth);
    for (size_t index = 0; index < table->list.count && sites->count < HF_MOST_C_SITES; index++) {
        const hf_c_site *site = &table->list.items[index];
        if (growth_of(site) > STANDARD_ERRORS * sqrt((site->bytes + site->old_bytes) * per_sample) &&
            growth_of(site) >= growth_of(table->list.items) / LEAST_PARTS)
            sites->items[sites->count++] = *site;
    }
}

hf_error *hf_c_sites_compute(hf_source *old_source, const hf_process_parts *old_parts, hf_source *source,
                             const hf_process_parts *parts, hf_c_sites *sites)
{
    *sites = (hf_c_sites){0};
    if (!(source->profile.contents & HF_HAS_NATIVE) || (old_source && !(old_source->profile.contents & HF_HAS_NATIVE)))
        return NULL;
    site_table table = {0};
    hf_error *error = add_side(&table, source, parts, false);
    if (!error && old_source)
        error = add_side(&table, old_source, old_parts, true);
    if (!error)
        choose(&table, hf_scale_of(&source->profile, HF_MEASURE_NATIVE).per_sample, sites);
    hf_vector_deinit(&table.list);
    hf_map_deinit(&table.by_names);
    return error;
}
