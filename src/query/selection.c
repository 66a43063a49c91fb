#include "query/selection.h"

hf_error *hf_selection_open(hf_session_file *file, const hf_settings *settings, hf_setting added,
                            hf_selection *selection)
{
    selection->file = file;
    for (size_t i = 0; i < settings->count; i++) {
        if (hf_is_listed(settings->items[i].name, "at cpu " HF_FILTER_SETTINGS))
            HF_TRY(hf_vector_push(&selection->settings, settings->items[i]));
    }
    if (added.value)
        HF_TRY(hf_vector_push(&selection->settings, added));
    HF_TRY(hf_filter_parse(&selection->settings, file->source, &selection->filter));
    HF_TRY(hf_session_samples(file, &selection->samples));
    HF_TRY(hf_samples_store(selection->samples, selection->filter.cpu, &selection->store));
    return hf_samples_bind(selection->samples, &selection->filter, &selection->bounds);
}

void hf_selection_close(hf_selection *selection)
{
    hf_filter_deinit(&selection->filter);
    hf_vector_deinit(&selection->settings);
}

hf_error *hf_answer_selection(hf_selection_answer *answer, const hf_request *request, bool cpu, json_t **object_out)
{
    hf_selection selection = {0};
    hf_error *error =
        hf_selection_open(request->file, request->settings, (hf_setting){"cpu", cpu ? "" : NULL}, &selection);
    if (!error)
        error = answer(request, &selection, object_out);
    hf_selection_close(&selection);
    return error;
}

static hf_error *find_part(hf_selection *selection, const hf_part_type *type, void **value_out)
{
    hf_buffer key = {0};
    hf_buffer_u8(&key, selection->filter.cpu);
    for (size_t i = 0; i < selection->settings.count; i++) {
        hf_setting setting = selection->settings.items[i];
        if (strcmp(setting.name, "cpu") == 0)
            continue;
        hf_buffer_string(&key, setting.name, strlen(setting.name));
        hf_buffer_string(&key, setting.value, strlen(setting.value));
    }

    hf_slice bytes = {(const char *)key.bytes, key.length};
    hf_error *error = hf_buffer_error(&key);
    if (!error)
        error = hf_session_part(selection->file, type, bytes, selection, value_out);
    hf_buffer_deinit(&key);
    return error;
}

static void free_blocks(void *blocks)
{
    hf_vector_deinit((hf_u32_vector *)blocks);
}

static hf_error *select_blocks(hf_session_file *file, const void *context, void *blocks)
{
    (void)file;
    hf_selection *selection = (hf_selection *)context;
    return hf_store_select(selection->store, &selection->bounds, &selection->filter.frames, blocks);
}

hf_error *hf_selection_blocks(hf_selection *selection, const hf_u32_vector **blocks_out)
{
    static const hf_part_type type = {select_blocks, free_blocks, sizeof(hf_u32_vector)};
    void *value;
    HF_TRY(find_part(selection, &type, &value));
    *blocks_out = value;
    return NULL;
}

static void free_stacks(void *weighted)
{
    hf_weighted_stacks_deinit(weighted);
}

/* The blocks have passed the frame filter, so the sum needs none. */
static hf_error *weigh_blocks(hf_session_file *file, const void *context, void *value)
{
    hf_selection *selection = (hf_selection *)context;
    const hf_store *store = selection->store;
    const hf_u32_vector *blocks;
    HF_TRY(hf_selection_blocks(selection, &blocks));

    hf_weighted_stacks *weighted = value;
    weighted->code = &file->source->profile.code;
    weighted->scale = hf_scale_of(&file->source->profile, selection->filter.cpu);
    weighted->stacks = store->stacks;
    HF_TRY(hf_weighted_stacks_begin(weighted));
    for (size_t i = 0; i < blocks->count; i++)
        weighted->before[store->stack[blocks->items[i]] + 1] += store->samples[blocks->items[i]];
    return hf_weighted_stacks_sum(weighted);
}

hf_error *hf_selection_stacks(hf_selection *selection, const hf_weighted_stacks **weighted_out)
{
    static const hf_part_type type = {weigh_blocks, free_stacks, sizeof(hf_weighted_stacks)};
    void *value;
    HF_TRY(find_part(selection, &type, &value));
    hf_weighted_stacks *weighted = value;
    weighted->frames = &selection->filter.frames;
    *weighted_out = weighted;
    return NULL;
}
