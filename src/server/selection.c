#include "server/selection.h"

#include "server/route.h"

hf_error *hf_selection_open(hf_viewed_file *file, const hf_settings *settings, const char *moment_key,
                            hf_selection *selection)
{
    selection->file = file;
    for (size_t i = 0; i < settings->count; i++) {
        hf_setting setting = settings->items[i];
        if (strcmp(setting.name, moment_key) == 0)
            HF_TRY(hf_vector_push(&selection->settings, (hf_setting){"at", setting.value}));
        else if (hf_is_listed(setting.name, "cpu " HF_FILTER_SETTINGS))
            HF_TRY(hf_vector_push(&selection->settings, setting));
    }
    HF_TRY(hf_filter_parse(&selection->settings, file->source, &selection->filter));
    HF_TRY(hf_viewed_samples(file, &selection->samples));
    return hf_samples_bind(selection->samples, &selection->filter, &selection->bounds);
}

void hf_selection_close(hf_selection *selection)
{
    hf_filter_deinit(&selection->filter);
    hf_vector_deinit(&selection->settings);
}

typedef struct {
    hf_selection *selection;
    const char *only_setting; /* the one that the part depends on; NULL for all */
    hf_memory_chart *chart;   /* for its layers and series */
    hf_slice further_key;
} part_request;

static hf_error *find_part(const hf_part_type *type, part_request request, void **value_out)
{
    const hf_settings *settings = &request.selection->settings;
    hf_buffer key = {0};
    hf_buffer_append(&key, request.further_key.text, request.further_key.length);
    for (size_t i = 0; i < settings->count; i++) {
        hf_setting setting = settings->items[i];
        if (request.only_setting && strcmp(setting.name, request.only_setting) != 0)
            continue;
        hf_buffer_string(&key, setting.name, strlen(setting.name));
        hf_buffer_string(&key, setting.value, strlen(setting.value));
    }

    hf_slice bytes = {(const char *)key.bytes, key.length};
    hf_error *error = hf_buffer_error(&key);
    if (!error)
        error = hf_viewed_file_part(request.selection->file, type, bytes, &request, value_out);
    hf_buffer_deinit(&key);
    return error;
}

static void free_stacks(void *weighted)
{
    hf_weighted_stacks_deinit(weighted);
}

static hf_error *weigh_stacks(hf_viewed_file *file, void *context, void *weighted)
{
    (void)file;
    hf_selection *selection = ((part_request *)context)->selection;
    return hf_samples_weigh(selection->samples, &selection->filter, HF_WHOLE_STACKS, weighted);
}

hf_error *hf_selection_stacks(hf_selection *selection, const hf_weighted_stacks **weighted_out)
{
    static const hf_part_type type = {weigh_stacks, free_stacks, sizeof(hf_weighted_stacks)};
    void *value;
    HF_TRY(find_part(&type, (part_request){selection}, &value));
    hf_weighted_stacks *weighted = value;
    weighted->frames = &selection->filter.frames; /* an earlier request's are gone */
    *weighted_out = weighted;
    return NULL;
}

static void free_blocks(void *blocks)
{
    hf_vector_deinit((hf_u32_vector *)blocks);
}

static hf_error *select_blocks(hf_viewed_file *file, void *context, void *blocks)
{
    (void)file;
    hf_selection *selection = ((part_request *)context)->selection;
    const hf_store *store;
    HF_TRY(hf_samples_store(selection->samples, false, &store));
    return hf_store_select(store, &selection->bounds, &selection->filter.frames, blocks);
}

hf_error *hf_selection_blocks(hf_selection *selection, const hf_u32_vector **blocks_out)
{
    static const hf_part_type type = {select_blocks, free_blocks, sizeof(hf_u32_vector)};
    void *value;
    HF_TRY(find_part(&type, (part_request){selection}, &value));
    *blocks_out = value;
    return NULL;
}

static void free_layers(void *layers)
{
    hf_chart_layers_deinit(layers);
}

static hf_error *choose_layers(hf_viewed_file *file, void *context, void *layers)
{
    (void)file;
    part_request *request = context;
    return hf_chart_layers_compute(request->chart->index, &request->selection->filter.frames, layers);
}

static void free_series(void *series)
{
    hf_vector_deinit((hf_live_series *)series);
}

static hf_error *follow_series(hf_viewed_file *file, void *context, void *series)
{
    (void)file;
    const hf_memory_chart *chart = ((part_request *)context)->chart;
    return hf_live_series_compute(chart->index, chart->layers, chart->range, series);
}

hf_error *hf_selection_chart(hf_selection *selection, hf_memory_chart *chart)
{
    static const hf_part_type layers_type = {choose_layers, free_layers, sizeof(hf_chart_layers)};
    static const hf_part_type series_type = {follow_series, free_series, sizeof(hf_live_series)};
    void *value;
    HF_TRY(find_part(&layers_type, (part_request){selection, "hide", chart}, &value));
    chart->layers = value;

    hf_slice range = {(const char *)&chart->range, sizeof chart->range};
    HF_TRY(find_part(&series_type, (part_request){selection, "hide", chart, range}, &value));
    chart->series = value;
    return NULL;
}
