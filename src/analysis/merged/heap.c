/* A row's key is its name, its kind and the names of its steps, each with a NUL. So it also holds those texts. */
#include "analysis/merged/heap.h"

void hf_merged_heap_deinit(hf_merged_heap *merged)
{
    hf_vector_deinit(&merged->rows);
    hf_strings_deinit(&merged->keys);
    hf_arena_deinit(&merged->steps);
}

static void append_text(hf_buffer *key, const char *text)
{
    hf_buffer_u8(key, 0);
    hf_buffer_append_text(key, text ? text : "");
}

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

static hf_error *create_row(hf_merged_heap *merged, const char *key, const char *kind, uint32_t step_count)
{
    hf_merged_row row = {.name = key, .kind = kind, .step_count = step_count};
    if (step_count > 0) {
        row.steps = hf_arena_allocate(&merged->steps, step_count, sizeof *row.steps);
        if (!row.steps)
            return &hf_out_of_memory;
    }
    const char *text = next_text(key);
    for (uint32_t index = 0; index < step_count; index++) {
        text = next_text(text);
        row.steps[index] = (hf_merged_step){text};
    }
    return hf_vector_push(&merged->rows, row);
}

static hf_error *find_row(hf_merged_heap *merged, const hf_buffer *key, const char *kind, uint32_t step_count,
                          hf_merged_row **row_out)
{
    hf_string_id id;
    HF_TRY(hf_buffer_error(key));
    HF_TRY(hf_strings_intern(&merged->keys, key->bytes, key->length, &id));
    if (id > merged->rows.count)
        HF_TRY(create_row(merged, hf_strings_text(&merged->keys, id), kind, step_count));
    *row_out = &merged->rows.items[id - 1];
    return NULL;
}

/* Several rows of one file can have the same key. */
static void add_amount(const hf_merged_heap *merged, hf_merged_row *row, const char *file, hf_amount amount)
{
    if (row->latest_file != merged->file_count) {
        row->latest_file = merged->file_count;
        row->latest_weight = 0;
        row->file_count++;
    }
    hf_amount_add(&row->amount, amount);
    row->latest_weight += hf_amount_weight(amount);
    if (!row->largest_in || row->latest_weight > row->largest_weight) {
        row->largest_weight = row->latest_weight;
        row->largest_in = file;
    }
}

static void add_file(hf_merged_heap *merged, size_t limit, hf_amount total, bool exact)
{
    merged->file_count++;
    merged->limit = limit;
    merged->is_estimated |= !exact;
    hf_amount_add(&merged->total, total);
}

static hf_error *add_table(hf_merged_heap *merged, const hf_heap_table *table, const char *file, hf_buffer *key)
{
    for (size_t index = 0; index < table->rows.count; index++) {
        const hf_heap_row *added = &table->rows.items[index];
        key->length = 0;
        const char *kind = hf_heap_row_append_stable_name(table, added, key);
        append_text(key, kind);

        hf_merged_row *row;
        HF_TRY(find_row(merged, key, kind, 0, &row));
        add_amount(merged, row, file, added->amount);
        row->variance += added->error * added->error;
    }
    return NULL;
}

hf_error *hf_merged_heap_add_table(hf_merged_heap *merged, hf_heap *heap, const char *file, const hf_settings *settings)
{
    hf_heap_query query;
    hf_heap_table table = {0};
    hf_buffer key = {0};
    hf_error *error = hf_heap_query_parse(settings, &query);
    if (!error)
        error = hf_heap_table_compute(heap, &query, &table);
    if (!error) {
        merged->by = query.by;
        add_file(merged, query.limit, table.total, table.exact);
        error = add_table(merged, &table, file, &key);
    }
    hf_buffer_deinit(&key);
    hf_heap_table_deinit(&table);
    hf_heap_query_deinit(&query);
    return error;
}

static hf_error *add_path(hf_merged_heap *merged, const hf_paths *paths, const hf_path *path, const char *file,
                          hf_buffer *key)
{
    const hf_group *groups = paths->tree->groups.items;
    hf_steps steps = hf_steps_to(paths->tree, path->last_step);
    key->length = 0;
    const char *kind = hf_holder_append_lasting_name(&paths->heap->holders, groups[steps.groups[0]].holder, key);
    append_text(key, kind);
    for (uint32_t index = 1; index < steps.count; index++)
        append_text(key, hf_heap_group_type(paths->heap, &groups[steps.groups[index]]));

    hf_merged_row *row;
    HF_TRY(find_row(merged, key, kind, steps.count - 1, &row));
    add_amount(merged, row, file, path->amount);
    for (uint32_t index = 0; index < row->step_count; index++)
        row->steps[index].count += groups[steps.groups[index + 1]].count;
    return NULL;
}

hf_error *hf_merged_heap_add_paths(hf_merged_heap *merged, hf_heap *heap, const char *file, const hf_settings *settings)
{
    hf_paths_query query;
    HF_TRY(hf_paths_query_parse(settings, &query));
    HF_TRY(hf_heap_need_paths(heap));

    hf_paths paths = {0};
    hf_buffer key = {0};
    hf_error *error = hf_paths_compute(heap, &heap->paths, query.pattern, &paths);
    add_file(merged, query.limit, paths.total, paths.exact);
    merged->variance += paths.error * paths.error;
    for (size_t index = 0; !error && index < paths.paths.count; index++)
        error = add_path(merged, &paths, &paths.paths.items[index], file, &key);
    hf_buffer_deinit(&key);
    hf_paths_deinit(&paths);
    return error;
}

static int compare_rows(const void *left_item, const void *right_item)
{
    const hf_merged_row *left = left_item;
    const hf_merged_row *right = right_item;
    int order = HF_COMPARE(hf_amount_weight(right->amount), hf_amount_weight(left->amount));
    return order != 0 ? order : strcmp(left->name, right->name);
}

void hf_merged_heap_finish(hf_merged_heap *merged)
{
    hf_vector_sort(&merged->rows, compare_rows);
}
