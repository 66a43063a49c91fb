/* A table counts nodes whenever it can. It needs the samples instead if it groups or filters by stack while only some
 * blocks have one; then each row gets its share of the exact total. */
#include "analysis/heap/table.h"

#include "analysis/heap/inference.h"
#include "analysis/heap/names.h"

const char *const hf_heap_grouping_names[] = {"root", "site", "type", "ref", "owner", NULL};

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
    *query_out = (hf_heap_query){0};
    unsigned by = hf_settings_get(settings, "tree") ? HF_HEAP_BY_OWNER : HF_HEAP_BY_ROOT;
    HF_TRY(hf_settings_choice(settings, "by", hf_heap_grouping_names, &by));
    query_out->by = (hf_heap_grouping)by;
    HF_TRY(parse_depth(settings, query_out));
    query_out->cells = hf_settings_get(settings, "cells");
    if (query_out->cells && by != HF_HEAP_BY_REF)
        return hf_error_create(HF_ERROR_USAGE, "--cells goes with --by ref");
    query_out->under = hf_settings_get(settings, "under");
    if (hf_settings_get(settings, "demote") && !hf_heap_query_needs_owners(settings))
        return hf_error_create(HF_ERROR_USAGE, "--demote goes with --by owner or --under");
    HF_TRY(hf_size_range_parse(settings, &query_out->size));
    query_out->renames = query_out->depth > 0 || query_out->cells || hf_settings_get(settings, "hide");
    return hf_frame_filter_parse(settings, &query_out->frames);
}

void hf_heap_query_deinit(hf_heap_query *query)
{
    hf_frame_filter_deinit(&query->frames);
}

bool hf_heap_query_needs_owners(const hf_settings *settings)
{
    const char *by = hf_settings_get(settings, "by");
    return (by && strcmp(by, hf_heap_grouping_names[HF_HEAP_BY_OWNER]) == 0) || hf_settings_get(settings, "under") ||
           hf_settings_get(settings, "tree") || hf_settings_get(settings, "matching");
}

bool hf_heap_query_filters(const hf_heap_query *query)
{
    return query->within || query->under || query->frames.drops_stacks || query->size.least > 0 ||
           query->size.most < UINT64_MAX;
}

typedef struct {
    hf_heap_table *table;
    const hf_heap_graph *graph;
    const hf_heap_query *query;
    bool names_rows;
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
    if (table->by == HF_HEAP_BY_OWNER)
        return table->heap->owners.list.count;
    return table->by == HF_HEAP_BY_SITE ? table->sites.list.count : hf_strings_count(&table->heap->code->names);
}

static inline uint32_t id_of(const hf_heap_table *table, hf_node_id node, hf_heap_site_id site)
{
    if (table->by == HF_HEAP_BY_ROOT)
        return table->heap->holders.of_node[node];
    if (table->by == HF_HEAP_BY_REF)
        return table->cells.of_node[node];
    if (table->by == HF_HEAP_BY_OWNER) {
        hf_owner_id owner = table->heap->owners.of_node[node];
        return table->under ? owner : hf_owner_row(&table->heap->owners, owner);
    }
    return table->by == HF_HEAP_BY_SITE ? site : hf_node_shape(&table->heap->graph, node)->type;
}

static hf_error *add_selector(counter *state, hf_heap_row *row)
{
    hf_heap_table *table = state->table;
    hf_buffer *text = &state->text;
    hf_buffer_printf(text, "%s:%s", row->kind ? row->kind : hf_heap_grouping_names[table->by], row->name);
    if (table->by == HF_HEAP_BY_REF) {
        hf_buffer_append_text(text, ", held by ");
        hf_holder_append_name(&table->heap->holders, table->cells.sets.items[row->id].holder, text);
    }
    size_t length = text->length;
    hf_string_id id;
    for (unsigned repeat = 2; !text->failed && hf_strings_find(&table->selectors, text->bytes, text->length, &id);
         repeat++) {
        text->length = length;
        hf_buffer_printf(text, "#%u", repeat);
    }
    HF_TRY(hf_buffer_error(text));
    HF_TRY(hf_strings_intern(&table->selectors, text->bytes, text->length, &id));
    row->selector = hf_strings_text(&table->selectors, id);
    text->length = 0;
    return NULL;
}

static hf_error *add_row(counter *state, uint32_t id)
{
    hf_heap_table *table = state->table;
    hf_heap_row row = {.id = id};
    if (table->by == HF_HEAP_BY_ROOT) {
        hf_holder_append_name(&table->heap->holders, id, &state->text);
        row.name = hf_keep_text(&table->texts, &state->text);
        row.kind = hf_holder_kind_name(&table->heap->holders, id);
    } else if (table->by == HF_HEAP_BY_REF) {
        hf_cell_set_append_name(&table->cells.sets.items[id], true, &state->text);
        row.name = hf_keep_text(&table->texts, &state->text);
    } else if (table->by == HF_HEAP_BY_OWNER) {
        const hf_owner *owner = &table->heap->owners.list.items[id];
        row.selector = owner->selector;
        row.name = owner->name;
        row.kind = owner->kind;
    } else {
        row.name =
            table->by == HF_HEAP_BY_SITE ? table->sites.list.items[id].name : hf_type_name(table->heap->code, id);
    }
    if (!row.name)
        return &hf_out_of_memory;
    if (state->names_rows && !row.selector)
        HF_TRY(add_selector(state, &row));
    HF_TRY(hf_vector_push(&table->rows, row));
    state->row_of_id[id] = (uint32_t)table->rows.count;
    return NULL;
}

/* NULL for a node that does not count. */
static inline hf_error *find_row(counter *state, hf_node_id node, hf_heap_site_id site, hf_heap_row **row_out)
{
    const hf_shape *shape = hf_node_shape(state->graph, node);
    const hf_node_set *within = state->query->within;
    *row_out = NULL;
    if (site == HF_SITE_FILTERED_OUT || hf_amount_is_empty(hf_shape_amount(shape)) ||
        !hf_range_has(state->query->size, shape->bytes) || (within && within->nodes[node] == HF_LEFT_OUT))
        return NULL;
    if (state->table->under && !state->table->under[state->table->heap->owners.of_node[node]])
        return NULL;

    uint32_t id = id_of(state->table, node, site);
    if (state->row_of_id[id] == 0)
        HF_TRY(add_row(state, id));
    *row_out = &state->table->rows.items[state->row_of_id[id] - 1];
    return NULL;
}

/* For each node in turn. `*next_sample` starts at 0. */
static inline hf_heap_site_id site_of_next(const hf_heap_table *table, hf_node_id node, size_t *next_sample)
{
    const hf_heap_graph *graph = &table->heap->graph;
    hf_heap_site_id site = table->sites.of_unsampled;
    for (; *next_sample < graph->samples.count && graph->samples.items[*next_sample].node == node; ++*next_sample)
        site = table->sites.of_stack[graph->samples.items[*next_sample].stack];
    return site;
}

static hf_error *count_nodes(counter *state)
{
    const hf_heap_graph *graph = state->graph;
    size_t next_sample = 0;
    for (hf_node_id node = 0; node < graph->node_count; node++) {
        hf_heap_row *row;
        HF_TRY(find_row(state, node, site_of_next(state->table, node, &next_sample), &row));
        if (row)
            hf_amount_add(&row->amount, hf_node_amount(graph, node));
    }
    return NULL;
}

static hf_error *count_like_nodes(counter *state, const hf_node_census *census)
{
    for (size_t index = 0; index < census->count; index++) {
        hf_heap_row *row;
        HF_TRY(find_row(state, census->items[index].first, state->table->sites.of_unsampled, &row));
        if (row)
            hf_amount_add(&row->amount, hf_like_nodes_amount(state->graph, census->items[index]));
    }
    return NULL;
}

/* A census serves if it keeps apart all the nodes that the table does. */
static hf_error *count_exactly(counter *state)
{
    const hf_heap_table *table = state->table;
    hf_heap *heap = table->heap;
    bool needs_sites =
        (table->by == HF_HEAP_BY_SITE || state->query->frames.drops_stacks) && heap->graph.samples.count > 0;
    if (needs_sites || state->query->within || table->by == HF_HEAP_BY_REF ||
        (table->by == HF_HEAP_BY_ROOT && table->under))
        return count_nodes(state);
    if (table->by == HF_HEAP_BY_ROOT) {
        HF_TRY(hf_heap_need_census_by_holder(heap));
        return count_like_nodes(state, &heap->by_holder);
    }
    if (table->by == HF_HEAP_BY_OWNER || table->under) {
        HF_TRY(hf_heap_need_census_by_owner(heap));
        return count_like_nodes(state, &heap->by_owner);
    }
    return count_like_nodes(state, &heap->by_shape);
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

static void share_out(hf_heap_table *table)
{
    const hf_heap *heap = table->heap;
    hf_running_share running = {.whole = heap->whole, .total = heap->total};
    for (size_t index = 0; index < table->rows.count; index++) {
        hf_heap_row *row = &table->rows.items[index];
        row->amount = hf_running_share_next(&running, row->samples);
        row->error = hf_sample_sum_error(row->samples, heap->whole, heap->total);
    }
}

/* What no sample stands for: all the blocks if none of them was sampled, those from while sampling was off, and some
 * memory outside the heap. */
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

int hf_heap_row_compare_names(const hf_heap_row *left, const hf_heap_row *right)
{
    int order = strcmp(left->name, right->name);
    return order != 0 ? order : HF_COMPARE(left->id, right->id);
}

int hf_heap_row_compare(const void *left_item, const void *right_item)
{
    const hf_heap_row *left = left_item;
    const hf_heap_row *right = right_item;
    int order = HF_COMPARE(right->amount.bytes, left->amount.bytes);
    return order != 0 ? order : hf_heap_row_compare_names(left, right);
}

static hf_error *count(counter *state)
{
    hf_heap_table *table = state->table;
    if (!state->row_of_id)
        return &hf_out_of_memory;
    HF_TRY(count_samples(state));
    if (table->exact) {
        HF_TRY(count_exactly(state));
    } else {
        share_out(table);
        HF_TRY(add_unsampled_row(state));
    }
    for (size_t index = 0; index < table->rows.count; index++) {
        hf_heap_row *row = &table->rows.items[index];
        hf_amount_add(&table->total, row->amount);
        if (table->exact)
            row->of_blocks.all_samples = hf_heap_whole(table->heap, row->samples, row->amount).samples;
    }
    hf_vector_sort(&table->rows, hf_heap_row_compare);
    return NULL;
}

static hf_error *choose_owners(hf_heap_table *table, const hf_heap_query *query)
{
    const hf_owners *owners = &table->heap->owners;
    if (!query->under_may_be_absent)
        return hf_owners_require(owners, table->heap->source->name, query->under, HF_BY_NAME_OR_PATTERN, &table->under);
    HF_TRY(hf_owners_find(owners, query->under, HF_BY_NAME_OR_PATTERN, &table->under));
    if (!table->under)
        table->under = hf_array_new(bool, owners->list.count);
    return table->under ? NULL : &hf_out_of_memory;
}

hf_error *hf_heap_table_compute(hf_heap *heap, hf_heap_query *query, hf_heap_table *table)
{
    table->heap = heap;
    table->by = query->by;
    table->filtered = hf_heap_query_filters(query);
    bool by_stack = query->by == HF_HEAP_BY_SITE || query->frames.drops_stacks ||
                    (query->within && !hf_amount_is_empty(query->within->estimate));
    table->exact = hf_heap_sites_are_exact(heap) || !by_stack;
    unsigned depth = query->depth > 0 ? query->depth : heap->site_depth;
    HF_TRY(hf_heap_sites_compute(&heap->graph, heap->code, &query->frames, depth, &table->sites));
    if (query->by == HF_HEAP_BY_REF)
        HF_TRY(hf_cells_compute(heap, query->cells, depth, &table->cells));
    if (query->by == HF_HEAP_BY_ROOT)
        HF_TRY(hf_heap_need_holders(heap));
    if (query->by == HF_HEAP_BY_OWNER || query->under)
        HF_TRY(hf_heap_need_owners(heap));
    if (query->under)
        HF_TRY(choose_owners(table, query));

    counter state = {.table = table, .graph = &heap->graph, .query = query};
    state.names_rows = query->names_rows && !query->renames && !table->filtered;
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
    hf_free(table->under);
    hf_arena_deinit(&table->texts);
    hf_strings_deinit(&table->selectors);
}

static bool has_kind(const char *selector, const char *kind)
{
    return strncmp(selector, kind, strlen(kind)) == 0 && selector[strlen(kind)] == ':';
}

bool hf_selector_grouping(const char *selector, hf_heap_grouping *by_out)
{
    for (*by_out = HF_HEAP_BY_SITE; hf_heap_grouping_names[*by_out]; ++*by_out) {
        if (has_kind(selector, hf_heap_grouping_names[*by_out]))
            return true;
    }
    *by_out = HF_HEAP_BY_ROOT;
    for (hf_root_kind kind = 0; kind < HF_ROOT_KIND_COUNT; kind++) {
        if (has_kind(selector, hf_root_kind_name(kind)))
            return true;
    }
    return has_kind(selector, "shared");
}

void hf_heap_row_select(const hf_heap_table *table, const hf_heap_row *row, hf_node_set *set)
{
    const hf_heap_graph *graph = &table->heap->graph;
    bool is_root = table->by == HF_HEAP_BY_ROOT && row->id < table->heap->holders.first_shared;
    size_t next_sample = 0;
    for (hf_node_id node = 1; node < graph->node_count; node++) {
        if (id_of(table, node, site_of_next(table, node, &next_sample)) != row->id)
            continue;
        /* In a table of estimates, the row without samples counts heap blocks only if none was sampled. */
        hf_amount amount = hf_node_amount(graph, node);
        bool counts = (amount.blocks && row->amount.blocks) || (amount.outside_bytes && row->amount.outside_bytes);
        if (is_root && !hf_node_root(graph, node))
            set->nodes[node] = HF_HELD;
        else if (!table->exact && row->id != 0)
            hf_node_set_add_sample(set, graph, &graph->samples.items[next_sample - 1]);
        else if (is_root || counts)
            hf_node_set_add(set, node);
    }
    set->matched = HF_MATCHED_ROW;
    set->keeps_estimate = !hf_amount_is_empty(set->by_site.sampled);
    set->estimate = set->keeps_estimate ? row->amount : (hf_amount){0};
}

/* Returns the kind of the row's root, or NULL if it has none. */
static const char *append_stable_name(const hf_heap_table *table, const hf_heap_row *row, hf_buffer *name)
{
    const hf_holders *holders = &table->heap->holders;
    if (table->by == HF_HEAP_BY_ROOT)
        return hf_holder_append_lasting_name(holders, row->id, name);
    if (table->by == HF_HEAP_BY_OWNER) {
        hf_buffer_append_text(name, row->name);
        return row->kind;
    }
    if (table->by == HF_HEAP_BY_REF) {
        const hf_cell_set *set = &table->cells.sets.items[row->id];
        hf_cell_set_append_name(set, false, name);
        hf_buffer_append_text(name, ", held by ");
        return hf_holder_append_lasting_name(holders, set->holder, name);
    }
    /* Where unsampled blocks seem to be made depends on the luck of the samples. */
    const char *text = table->by == HF_HEAP_BY_SITE ? table->sites.list.items[row->id].stable_name : row->name;
    const char *place = table->by == HF_HEAP_BY_TYPE ? strstr(text, HF_MADE_IN) : NULL;
    hf_buffer_append(name, text, place ? (size_t)(place - text) : strlen(text));
    return NULL;
}

hf_error *hf_heap_row_match(const hf_heap_table *table, const hf_heap_row *row, hf_heap_files *files,
                            hf_stable_row *stable_out)
{
    const char *kind = append_stable_name(table, row, &files->key);
    hf_buffer_u8(&files->key, 0);
    hf_buffer_append_text(&files->key, kind ? kind : "");
    HF_TRY(hf_heap_files_find_row(files, 0, &stable_out->index));
    stable_out->name = hf_strings_text(&files->keys, (hf_string_id)stable_out->index + 1);
    stable_out->kind = kind;
    return NULL;
}
