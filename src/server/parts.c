#include "server/parts.h"

static void destroy_samples(void *samples)
{
    hf_samples_deinit(samples);
    hf_free(samples);
}

static hf_error *load_samples(hf_viewed_file *file, size_t index, void **value_out)
{
    (void)index;
    hf_samples *samples = hf_new(hf_samples);
    if (!samples)
        return &hf_out_of_memory;
    *value_out = samples;
    *samples = (hf_samples){.source = file->source, .in_memory = true};

    const hf_store *store;
    return file->source->profile.contents & HF_HAS_ALLOCATIONS ? hf_samples_store(samples, false, &store) : NULL;
}

hf_error *hf_viewed_samples(hf_viewed_file *file, hf_samples **samples_out)
{
    static const hf_part_type type = {load_samples, destroy_samples};
    void *value;
    HF_TRY(hf_viewed_file_part(file, &type, 0, &value));
    *samples_out = value;
    return NULL;
}

static void destroy_live_index(void *index)
{
    hf_live_index_deinit(index);
    hf_free(index);
}

static hf_error *load_live_index(hf_viewed_file *file, size_t index, void **value_out)
{
    (void)index;
    hf_samples *samples;
    const hf_store *store;
    HF_TRY(hf_viewed_samples(file, &samples));
    HF_TRY(hf_samples_store(samples, false, &store));
    *value_out = hf_new(hf_live_index);
    return *value_out ? hf_live_index_compute(store, *value_out) : &hf_out_of_memory;
}

hf_error *hf_viewed_live_index(hf_viewed_file *file, const hf_live_index **index_out)
{
    static const hf_part_type type = {load_live_index, destroy_live_index};
    void *value;
    HF_TRY(hf_viewed_file_part(file, &type, 0, &value));
    *index_out = value;
    return NULL;
}

static void destroy_heap(void *heap)
{
    hf_heap_close(heap);
}

static hf_error *load_heap(hf_viewed_file *file, size_t index, void **value_out)
{
    hf_heap *heap;
    HF_TRY(hf_heap_open(file->source, index, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, &heap));
    *value_out = heap;
    return NULL;
}

hf_error *hf_viewed_heap(hf_viewed_file *file, const hf_settings *settings, hf_heap **heap_out)
{
    static const hf_part_type type = {load_heap, destroy_heap};
    size_t index;
    void *value;
    HF_TRY(hf_snapshot_choose(file->source, settings, "at", &index));
    HF_TRY(hf_viewed_file_part(file, &type, index, &value));
    *heap_out = value;
    return NULL;
}

static hf_error *parse_filter(const hf_source *source, const hf_settings *settings, const char *moment_key,
                              hf_settings *renamed, hf_filter *filter)
{
    for (size_t i = 0; i < settings->count; i++) {
        hf_setting setting = settings->items[i];
        if (strcmp(setting.name, moment_key) == 0)
            setting.name = "at";
        HF_TRY(hf_vector_push(renamed, setting));
    }
    return hf_filter_parse(renamed, source, filter);
}

hf_error *hf_viewed_select(hf_viewed_file *file, const hf_settings *settings, const char *moment_key,
                           hf_selected_samples *selected)
{
    hf_settings renamed = {0};
    hf_error *error = parse_filter(file->source, settings, moment_key, &renamed, &selected->filter);
    hf_vector_deinit(&renamed);
    HF_TRY(error);
    HF_TRY(hf_viewed_samples(file, &selected->samples));
    return hf_samples_bind(selected->samples, &selected->filter, &selected->bounds);
}

void hf_selected_samples_deinit(hf_selected_samples *selected)
{
    hf_filter_deinit(&selected->filter);
}
