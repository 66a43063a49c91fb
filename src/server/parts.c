#include "server/parts.h"

static void free_samples(void *samples)
{
    hf_samples_deinit(samples);
}

static hf_error *load_samples(hf_viewed_file *file, void *context, void *value)
{
    (void)context;
    hf_samples *samples = value;
    const hf_store *store;
    *samples = (hf_samples){.source = file->source, .in_memory = true};
    if (file->source->profile.contents & HF_HAS_ALLOCATIONS)
        HF_TRY(hf_samples_store(samples, false, &store));
    return file->source->profile.contents & HF_HAS_CPU ? hf_samples_store(samples, true, &store) : NULL;
}

hf_error *hf_viewed_samples(hf_viewed_file *file, hf_samples **samples_out)
{
    static const hf_part_type type = {load_samples, free_samples, sizeof(hf_samples)};
    void *value;
    HF_TRY(hf_viewed_file_part(file, &type, hf_slice_of(""), NULL, &value));
    *samples_out = value;
    return NULL;
}

static void free_live_index(void *index)
{
    hf_live_index_deinit(index);
}

static hf_error *load_live_index(hf_viewed_file *file, void *context, void *value)
{
    (void)context;
    hf_samples *samples;
    const hf_store *store;
    HF_TRY(hf_viewed_samples(file, &samples));
    HF_TRY(hf_samples_store(samples, false, &store));
    return hf_live_index_compute(store, value);
}

hf_error *hf_viewed_live_index(hf_viewed_file *file, const hf_live_index **index_out)
{
    static const hf_part_type type = {load_live_index, free_live_index, sizeof(hf_live_index)};
    void *value;
    HF_TRY(hf_viewed_file_part(file, &type, hf_slice_of(""), NULL, &value));
    *index_out = value;
    return NULL;
}

static void free_layers(void *layers)
{
    hf_chart_layers_deinit(layers);
}

static hf_error *load_layers(hf_viewed_file *file, void *context, void *layers)
{
    (void)file;
    const hf_memory_chart *chart = context;
    return hf_chart_layers_compute(chart->index, layers);
}

static void free_series(void *series)
{
    hf_vector_deinit((hf_live_series *)series);
}

static hf_error *load_series(hf_viewed_file *file, void *context, void *series)
{
    (void)file;
    const hf_memory_chart *chart = context;
    return hf_live_series_compute(chart->index, chart->layers, chart->range, series);
}

hf_error *hf_viewed_chart(hf_viewed_file *file, hf_memory_chart *chart)
{
    static const hf_part_type layers_type = {load_layers, free_layers, sizeof(hf_chart_layers)};
    static const hf_part_type series_type = {load_series, free_series, sizeof(hf_live_series)};
    void *value;
    HF_TRY(hf_viewed_file_part(file, &layers_type, hf_slice_of(""), chart, &value));
    chart->layers = value;

    hf_slice range = {(const char *)&chart->range, sizeof chart->range};
    HF_TRY(hf_viewed_file_part(file, &series_type, range, chart, &value));
    chart->series = value;
    return NULL;
}

static void free_heap(void *heap)
{
    hf_heap_close(*(hf_heap **)heap);
}

static hf_error *load_heap(hf_viewed_file *file, void *index, void *value)
{
    return hf_heap_open(file->source, *(size_t *)index, HF_GRAPH_SAMPLES | HF_GRAPH_FIELDS, value);
}

hf_error *hf_viewed_heap(hf_viewed_file *file, const hf_settings *settings, hf_heap **heap_out)
{
    static const hf_part_type type = {load_heap, free_heap, sizeof(hf_heap *)};
    size_t index;
    void *value;
    HF_TRY(hf_snapshot_choose(file->source, settings, "at", &index));
    HF_TRY(hf_viewed_file_part(file, &type, (hf_slice){(const char *)&index, sizeof index}, &index, &value));
    *heap_out = *(hf_heap **)value;
    return NULL;
}
