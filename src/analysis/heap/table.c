/* A table counts nodes whenever it can. It needs the samples instead if it groups or filters by stack while only some
 * blocks have one; then each row gets its share of the exact total. */
#include "analysis/heap/table.h"

#include "analysis/heap/names.h"

const char *const hf_heap_grouping_names[] = {"root", "site", "type", "ref", NULL};

static hf_error *parse_depth(const hf_settings *settings, hf_heap_query *query)
{
    size_t depth = 0;
    HF_TRY(hf_settings_count(settings, "depth", &depth));
    if (hf_settings_get(settings, "depth") && depth != SIZE_MAX && (depth < 1 || depth > HF_MAX_SITE_DEPTH))
        return hf_error_create(HF_ERROR_USAGE, "--depth takes a number from 1 to %d, or all", HF_MAX_SITE_DEPTH);
    query->depth = (unsigned)HF_MIN(depth, (size_t)HF_MAX_SITE_DEPTH);
    return NULL;
}

hf_error *hf_heap_query_parse(const hf_settings *settings, hf_heap_query *query_out)
{
    *query_out = (hf_heap_query){.limit = HF_HEAP_DEFAULT_LIMIT};
    unsigned by = HF_HEAP_BY_ROOT;
    HF_TRY(hf_settings_choice(settings, "by", hf_heap_grouping_names, &by));
    query_out->by = (hf_heap_grouping)by;
    HF_TRY(hf_settings_count(settings, "limit", &query_out->limit));
    query_out->has_limit = hf_settings_get(settings, "limit") != NULL;
    HF_TRY(parse_depth(settings, query_out));
    query_out->cells = hf_settings_get(settings, "cells");
    if (query_out->cells && by != HF_HEAP_BY_REF)
        return hf_error_create(HF_ERROR_USAGE, "--cells goes with --by ref");
    HF_TRY(hf_size_range_parse(settings, &query_out->size));
    return hf_frame_filter_parse(settings, &query_out->frames);
}

void hf_heap_query_deinit(hf_heap_query *query)
{
    hf_frame_filter_deinit(&query->frames);
}

bool hf_heap_query_filters(const hf_heap_query *query)
{
    return query->frames.drops_stacks || query->size.least > 0 || query->size.most < UINT64_MAX;
}

typedef struct {
    hf_heap_table *table;
    const hf_heap_graph *graph;
    hf_range size;
    uint32_t *row_of_id; /* index + 1 */
    hf_map site_weights; /* row and site -> samples */
    hf_map outside_site_weights;
    hf_buffer text;
} counter;

static size_t id_count(const hf_heap_table *table)
{
    if (table->by == HF_HEAP_BY_ROOT)
        return table->heap->holders.list.count;
    if (table->by == HF_HEAP_BY_REF)
        return table->cells.sets.count;
    return table->by == HF_HEAP_BY_SITE ? table->sites.list.count : hf_strings_count(&table->heap->code->names);
}

static hf_error *add_row(counter *state, uint32_t id)
{
    hf_heap_table *table = state->table;
    const char *name;
    if (table->by == HF_HEAP_BY_ROOT) {
        hf_holder_append_name(&table->heap->holders, id, &state->text);
        name = hf_keep_text(&table->texts, &state->text);
    } else if (table->by == HF_HEAP_BY_REF) {
        hf_cell_set_append_name(&table->cells.sets.items[id], true, &state->text);
        name = hf_keep_text(&table->texts, &state->text);
    } else {
        name = table->by == HF_HEAP_BY_SITE ? table->sites.list.items[id].name : hf_type_name(table->heap->code, id);
    }
    if (!name)
        return &hf_out_of_memory;
    HF_TRY(hf_vector_push(&table->rows, (hf_heap_row){.name = name, .id = id}));
    state->row_of_id[id] = (uint32_t)table->rows.count;
    return NULL;
}

/* NULL for a node that does not count. */
static inline hf_error *find_row(counter *state, hf_node_id node, hf_heap_site_id site, hf_heap_row **row_out)
{
    const hf_shape *shape = hf_node_shape(state->graph, node);
    hf_heap_table *table = state->table;
    *row_out = NULL;
    if (site == HF_SITE_FILTERED_OUT || hf_amount_is_empty(hf_shape_amount(shape)) ||
        !hf_range_has(state->size, shape->bytes))
        return NULL;

    uint32_t id = table->by == HF_HEAP_BY_SITE ? site : shape->type;
    if (table->by == HF_HEAP_BY_ROOT)
        id = table->heap->holders.of_node[node];
    else if (table->by == HF_HEAP_BY_REF)
        id = table->cells.of_node[node];
    if (state->row_of_id[id] == 0)
        HF_TRY(add_row(state, id));
    *row_out = &table->rows.items[state->row_of_id[id] - 1];
    return NULL;
}

static hf_error *count_nodes(counter *state)
{
    const hf_heap_graph *graph = state->graph;
    const hf_heap_sites *sites = &state->table->sites;
    size_t next_sample = 0;
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        hf_heap_site_id site = sites->of_unsampled;
        for (; next_sample < graph->samples.count && graph->samples.items[next_sample].node == node; next_sample++)
            site = sites->of_stack[graph->samples.items[next_sample].stack];
        hf_heap_row *row;
        HF_TRY(find_row(state, node, site, &row));
        if (row)
            hf_amount_add(&row->amount, hf_shape_amount(hf_node_shape(graph, node)));
    }
    return NULL;
}

static hf_error *credit_site(hf_map *weights, const hf_heap_sites *sites, uint32_t row, hf_heap_site_id site,
                             uint64_t samples, hf_main_site *main_site)
{
    if (samples == 0)
        return NULL;
    uint64_t *weight = hf_map_slot(weights, hf_pair(row, site));
    if (!weight)
        return &hf_out_of_memory;
    *weight += samples;
    main_site->all_samples += samples;
    if (*weight > main_site->samples) {
        main_site->site = &sites->list.items[site];
        main_site->samples = *weight;
    }
    return NULL;
}

static hf_error *count_samples(counter *state)
{
    const hf_heap_sites *sites = &state->table->sites;
    for (size_t index = 0; index < state->graph->samples.count; index++) {
        const hf_node_sample *sample = &state->graph->samples.items[index];
        hf_heap_site_id site = sites->of_stack[sample->stack];
        hf_heap_row *row;
        HF_TRY(find_row(state, sample->node, site, &row));
        if (!row)
            continue;
        hf_sample_sum sum = hf_sample_sum_of(state->graph, sample);
        hf_sample_sum_add(&row->samples, sum);
        HF_TRY(credit_site(&state->site_weights, sites, row->id, site, sum.samples, &row->of_blocks));
        HF_TRY(credit_site(&state->outside_site_weights, sites, row->id, site, sum.outside_samples, &row->of_outside));
    }
    return NULL;
}

/* Rounding the running sum, rather than each row, makes the rows add up to the total. */
static void share_out(hf_heap_table *table)
{
    const hf_heap *heap = table->heap;
    hf_sample_sum running = {0};
    hf_amount before = {0};
    for (size_t index = 0; index < table->rows.count; index++) {
        hf_heap_row *row = &table->rows.items[index];
        hf_sample_sum_add(&running, row->samples);
        row->amount = hf_heap_estimate(heap, running);
        hf_amount_subtract(&row->amount, before);
        hf_amount_add(&before, row->amount);
        row->error = hf_sample_sum_error(row->samples, heap->all_samples, heap->total);
    }
}

/* What no sample stands for: all the blocks, or all the outside buffers, if none of them was sampled. */
static hf_error *add_unsampled_row(counter *state)
{
    hf_heap_table *table = state->table;
    hf_amount unsampled = table->heap->total;
    hf_amount_subtract(&unsampled, hf_heap_estimate(table->heap, table->heap->all_samples));
    if (table->filtered || hf_amount_is_empty(unsampled))
        return NULL;
    HF_TRY(add_row(state, 0));
    table->rows.items[table->rows.count - 1].amount = unsampled;
    return NULL;
}

static int compare_rows(const void *left_item, const void *right_item)
{
    const hf_heap_row *left = left_item;
    const hf_heap_row *right = right_item;
    if (left->amount.bytes != right->amount.bytes)
        return HF_COMPARE(right->amount.bytes, left->amount.bytes);
    int order = strcmp(left->name, right->name);
    return order != 0 ? order : HF_COMPARE(left->id, right->id);
}

static hf_error *count(counter *state)
{
    hf_heap_table *table = state->table;
    if (!state->row_of_id)
        return &hf_out_of_memory;
    HF_TRY(count_samples(state));
    if (table->exact) {
        HF_TRY(count_nodes(state));
    } else {
        share_out(table);
        HF_TRY(add_unsampled_row(state));
    }
    for (size_t index = 0; index < table->rows.count; index++)
        hf_amount_add(&table->total, table->rows.items[index].amount);
    hf_vector_sort(&table->rows, compare_rows);
    return NULL;
}

hf_error *hf_heap_table_compute(hf_heap *heap, hf_heap_query *query, hf_heap_table *table)
{
    table->heap = heap;
    table->by = query->by;
    table->filtered = hf_heap_query_filters(query);
    table->exact = hf_heap_sites_are_exact(heap) || (query->by != HF_HEAP_BY_SITE && !query->frames.drops_stacks);
    unsigned depth = query->depth > 0 ? query->depth : heap->site_depth;
    HF_TRY(hf_heap_sites_compute(&heap->graph, heap->code, &query->frames, depth, &table->sites));
    if (query->by == HF_HEAP_BY_REF)
        HF_TRY(hf_cells_compute(heap, query->cells, depth, &table->cells));
    if (query->by == HF_HEAP_BY_ROOT)
        HF_TRY(hf_heap_need_holders(heap));

    counter state = {.table = table, .graph = &heap->graph, .size = query->size};
    state.row_of_id = hf_array_new(uint32_t, id_count(table));
    hf_error *error = count(&state);
    hf_free(state.row_of_id);
    hf_map_deinit(&state.site_weights);
    hf_map_deinit(&state.outside_site_weights);
    hf_buffer_deinit(&state.text);
    return error;
}

void hf_heap_table_deinit(hf_heap_table *table)
{
    hf_vector_deinit(&table->rows);
    hf_heap_sites_deinit(&table->sites);
    hf_cells_deinit(&table->cells);
    hf_arena_deinit(&table->texts);
}

static int compare_outside(const void *left_item, const void *right_item)
{
    const hf_heap_row *left = left_item;
    const hf_heap_row *right = right_item;
    int order = HF_COMPARE(right->amount.outside_bytes, left->amount.outside_bytes);
    return order != 0 ? order : compare_rows(left, right);
}

void hf_heap_table_sort(hf_heap_table *table, bool by_outside)
{
    hf_vector_sort(&table->rows, by_outside ? compare_outside : compare_rows);
}

const char *hf_heap_row_append_stable_name(const hf_heap_table *table, const hf_heap_row *row, hf_buffer *name)
{
    const hf_holders *holders = &table->heap->holders;
    if (table->by == HF_HEAP_BY_ROOT)
        return hf_holder_append_lasting_name(holders, row->id, name);
    if (table->by == HF_HEAP_BY_REF) {
        const hf_cell_set *set = &table->cells.sets.items[row->id];
        hf_cell_set_append_name(set, false, name);
        hf_buffer_append_text(name, ", held by ");
        return hf_holder_append_lasting_name(holders, set->holder, name);
    }
    hf_buffer_append_text(name,
                          table->by == HF_HEAP_BY_SITE ? table->sites.list.items[row->id].stable_name : row->name);
    return NULL;
}
