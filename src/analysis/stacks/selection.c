#include "analysis/stacks/selection.h"

hf_error *hf_selection_open(hf_samples *samples, const hf_settings *settings, hf_setting added, hf_selection *selection)
{
    selection->samples = samples;
    selection->source = samples->source;
    for (size_t index = 0; settings && index < settings->count; index++) {
        if (hf_is_listed(settings->items[index].name, "at cpu " HF_FILTER_SETTINGS))
            HF_TRY(hf_vector_push(&selection->settings, settings->items[index]));
    }
    if (added.value)
        HF_TRY(hf_vector_push(&selection->settings, added));
    HF_TRY(hf_filter_parse(&selection->settings, samples->source, &selection->filter));
    selection->scale = hf_scale_of(&samples->source->profile, selection->filter.measure);
    return hf_samples_bind(samples, &selection->filter, &selection->bounds);
}

void hf_selection_close(hf_selection *selection)
{
    hf_stack_table_deinit(&selection->table);
    hf_filter_deinit(&selection->filter);
    hf_vector_deinit(&selection->settings);
    *selection = (hf_selection){0};
}

hf_error *hf_selection_need_blocks(const hf_selection *selection, const char *what)
{
    if (selection->filter.measure == HF_MEASURE_ALLOCATIONS && selection->source->profile.lacks_blocks)
        return hf_error_create(HF_ERROR_ABSENT, "%s has only the total that each stack allocated, but %s needs blocks",
                               selection->source->name, what);
    if (selection->filter.measure != HF_MEASURE_CENSUS)
        return NULL;
    return hf_error_create(HF_ERROR_ABSENT,
                           "%s has censuses of the heap, but %s needs allocations; for every census, use: holdfast "
                           "export --to csv --live ..",
                           selection->source->name, what);
}

static hf_error *select_unless_kept(hf_selection *selection, const hf_store *store, hf_buffer *key)
{
    hf_buffer_u8(key, (uint8_t)selection->filter.measure);
    for (size_t index = 0; index < selection->settings.count; index++) {
        hf_setting setting = selection->settings.items[index];
        if (strcmp(setting.name, "cpu") == 0)
            continue;
        hf_buffer_string(key, setting.name, strlen(setting.name));
        hf_buffer_string(key, setting.value, strlen(setting.value));
    }
    HF_TRY(hf_buffer_error(key));

    hf_samples *samples = selection->samples;
    hf_buffer kept = samples->selected_key;
    if (kept.length == key->length && memcmp(kept.bytes, key->bytes, key->length) == 0)
        return NULL;
    samples->selected_key.length = 0;
    hf_stack_table_deinit(&samples->selected_table);
    HF_TRY(hf_store_select(store, &selection->bounds, &selection->filter.frames, &samples->selected));
    samples->selected_key = *key;
    *key = kept;
    return NULL;
}

hf_error *hf_selection_indices(hf_selection *selection, const hf_store **store_out, const hf_u32_vector **indices_out)
{
    HF_TRY(hf_samples_store(selection->samples, selection->filter.measure, store_out));
    hf_buffer key = {0};
    hf_error *error = select_unless_kept(selection, *store_out, &key);
    hf_buffer_deinit(&key);
    *indices_out = &selection->samples->selected;
    return error;
}

static void start_table(hf_selection *selection, size_t column_count, hf_stack_table *table)
{
    hf_stack_table_deinit(table);
    *table = (hf_stack_table){&selection->source->profile.code, &selection->filter.frames, column_count};
    for (size_t column = 0; column < column_count; column++)
        table->scales[column] = selection->scale;
}

static void add_stored(const hf_store *store, const hf_u32_vector *indices, uint64_t *before)
{
    for (size_t index = 0, count = indices->count; index < count; index++)
        before[store->stack[indices->items[index]] + 1] += store->samples[indices->items[index]];
}

static hf_error *weigh_stored(hf_selection *selection, hf_stack_detail detail, const hf_stack_table **table_out)
{
    const hf_store *store;
    const hf_u32_vector *indices;
    HF_TRY(hf_selection_indices(selection, &store, &indices));
    hf_stack_table *table = detail == HF_TOTAL_ONLY ? &selection->table : &selection->samples->selected_table;
    table->frames = &selection->filter.frames;
    *table_out = table;
    if (table->before[0])
        return NULL;

    static hf_stack_node only_root = {.end = 1};
    start_table(selection, 1, table);
    HF_TRY(hf_stack_table_borrow(table, detail == HF_TOTAL_ONLY ? &(hf_stacks){&only_root, 1} : &store->stacks));
    for (size_t index = 0; detail == HF_TOTAL_ONLY && index < indices->count; index++)
        table->before[0][1] += store->samples[indices->items[index]];
    if (detail != HF_TOTAL_ONLY)
        add_stored(store, indices, table->before[0]);
    hf_stack_table_accumulate(table);
    return NULL;
}

hf_error *hf_selection_weigh(hf_selection *selection, hf_stack_detail detail, const hf_stack_table **table_out)
{
    *table_out = &selection->table;
    start_table(selection, 1, &selection->table);
    if (selection->samples->in_memory)
        return weigh_stored(selection, detail, table_out);
    return hf_source_weigh(selection->source, &selection->bounds, detail, &selection->table);
}

static hf_error *weigh_column(hf_selection *selection, hf_stack_detail detail, hf_stack_column *column_out)
{
    const hf_stack_table *table;
    HF_TRY(hf_selection_weigh(selection, detail, &table));
    *column_out = hf_stack_table_column(table, 0);
    return NULL;
}

static hf_error *weigh_stored_columns(hf_selection *selection, const hf_bounds *bounds, hf_u32_vector *indices)
{
    const hf_store *store;
    hf_stack_table *table = &selection->table;
    HF_TRY(hf_samples_store(selection->samples, selection->filter.measure, &store));
    HF_TRY(hf_stack_table_borrow(table, &store->stacks));
    for (size_t column = 0; column < table->column_count; column++) {
        HF_TRY(hf_store_select(store, &bounds[column], table->frames, indices));
        add_stored(store, indices, table->before[column]);
    }
    hf_stack_table_accumulate(table);
    return NULL;
}

hf_error *hf_selection_weigh_sides(hf_selection sides[HF_MAX_SIDES], hf_stack_detail detail, size_t count,
                                   hf_stack_column *columns_out)
{
    if (sides[HF_OLD].samples != sides[HF_NEW].samples) {
        memset(columns_out, 0, count * sizeof *columns_out);
        HF_TRY(weigh_column(&sides[HF_OLD], detail, &columns_out[HF_OLD]));
        return weigh_column(&sides[HF_NEW], detail, &columns_out[HF_NEW]);
    }

    hf_bounds bounds[] = {sides[HF_OLD].bounds, sides[HF_NEW].bounds,
                          hf_bounds_intersect(&sides[HF_NEW].bounds, &sides[HF_OLD].bounds)};
    hf_u32_vector indices = {0};
    start_table(sides, count, &sides->table);
    hf_error *error = sides->samples->in_memory ? weigh_stored_columns(sides, bounds, &indices)
                                                : hf_source_weigh(sides->source, bounds, detail, &sides->table);
    hf_vector_deinit(&indices);
    for (size_t column = 0; column < count; column++)
        columns_out[column] = hf_stack_table_column(&sides->table, column);
    return error;
}

hf_error *hf_selection_table(hf_selection *selection, const hf_flat_query *query, hf_flat_table *table)
{
    hf_stack_column column;
    HF_TRY(weigh_column(selection, hf_flat_query_detail(query), &column));
    return hf_flat_table_compute(&column, query, table);
}

hf_error *hf_selection_tree(hf_selection *selection, const hf_tree_query *query, hf_call_tree *tree)
{
    hf_stack_column column;
    HF_TRY(weigh_column(selection, HF_WHOLE_STACKS, &column));
    return hf_call_tree_compute(&column, 1, query, tree);
}

hf_error *hf_selection_sum_add(hf_selection_sum *sum, hf_samples *samples, const hf_settings *settings,
                               hf_stack_detail detail)
{
    hf_error *error = hf_selection_open(samples, settings, (hf_setting){0}, &sum->selection);
    if (!sum->is_of_many)
        return error ? error : weigh_column(&sum->selection, detail, &sum->column);

    const hf_stack_table *table;
    if (!error)
        error = hf_selection_weigh(&sum->selection, detail, &table);
    if (!error) {
        sum->moment = sum->selection.filter.at.kind;
        sum->is_native = sum->selection.filter.measure == HF_MEASURE_NATIVE;
        sum->narrows = sum->selection.filter.narrows;
        error = hf_stack_table_add(&sum->table, table);
    }
    hf_selection_close(&sum->selection);
    return error;
}

/* The stacks have passed their own files' filters, so this one only hides frames. */
hf_error *hf_selection_sum_finish(hf_selection_sum *sum, const hf_settings *settings, hf_warnings *warnings)
{
    if (!sum->is_of_many)
        return NULL;
    hf_scale_warn(sum->table.scales[0], warnings);
    sum->at = hf_settings_get(settings, "at");
    sum->table.frames = &sum->frames;
    HF_TRY(hf_frame_filter_parse(settings, &sum->frames));
    HF_TRY(hf_stack_table_seal(&sum->table, NULL));
    sum->column = hf_stack_table_column(&sum->table, 0);
    return NULL;
}

void hf_selection_sum_deinit(hf_selection_sum *sum)
{
    hf_selection_close(&sum->selection);
    hf_stack_table_deinit(&sum->table);
    hf_frame_filter_deinit(&sum->frames);
}
