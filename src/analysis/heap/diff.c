#include "analysis/heap/diff.h"

#include <math.h>

static hf_error *start_row(hf_heap_diff *diff, hf_heap_diff_row *row)
{
    row->amounts = hf_arena_allocate(&diff->arena, diff->snapshots.count, sizeof *row->amounts);
    return row->amounts ? NULL : &hf_out_of_memory;
}

static hf_error *find_row(hf_heap_diff *diff, const hf_heap_table *table, const hf_heap_row *row,
                          hf_heap_diff_row **found_out)
{
    hf_stable_row stable;
    HF_TRY(hf_heap_row_match(table, row, &diff->files, &stable));
    if (stable.index == diff->rows.count) {
        hf_heap_diff_row added = {stable.name, stable.kind};
        HF_TRY(start_row(diff, &added));
        HF_TRY(hf_vector_push(&diff->rows, added));
    }
    *found_out = &diff->rows.items[stable.index];
    return NULL;
}

static hf_error *add_table(hf_heap_diff *diff, const hf_heap_table *table, size_t place)
{
    diff->exact &= table->exact;
    diff->total.amounts[place] = table->total;
    if (!table->exact && (place == 0 || place + 1 == diff->snapshots.count))
        diff->error_of_absence[place > 0] = hf_share_error(0, table->heap->whole.samples, table->heap->total.bytes);
    /* Smallest first, so that the largest of the rows that have one key names the site. */
    for (size_t index = table->rows.count; index-- > 0;) {
        const hf_heap_row *row = &table->rows.items[index];
        hf_heap_diff_row *found;
        HF_TRY(find_row(diff, table, row, &found));
        const hf_heap_site *site = hf_row_main_site(row, row->amount.outside_bytes > row->amount.bytes).site;
        if (place >= found->last_place) {
            found->site = site && diff->by != HF_HEAP_BY_SITE ? hf_heap_files_keep(&diff->files, site->name) : NULL;
            found->last_place = place;
        }
        hf_amount_add(&found->amounts[place], row->amount);
        if (place == 0 || place + 1 == diff->snapshots.count)
            found->variance += row->error * row->error;
    }
    return hf_heap_files_error(&diff->files);
}

/* A global that has a name in one snapshot and only its slot in another is called as it was in the first to be read. */
static hf_error *align_global(hf_heap_diff *diff, hf_code *code, hf_root *root)
{
    if (root->kind != HF_ROOT_GLOBAL || (root->slot < 0 && root->slot_name == 0))
        return NULL;
    hf_buffer *key = &diff->files.key;
    bool has_name = root->slot < 0;
    hf_buffer_append_text(key, hf_code_name(code, has_name ? root->slot_name : root->name));
    if (!has_name)
        hf_buffer_printf(key, "[%d]", (int)root->slot);
    const char *slot = hf_heap_files_keep_key(&diff->files);
    hf_string_id id;
    HF_TRY(hf_strings_intern(&diff->slots, slot, strlen(slot), &id));
    if (id > diff->name_of_slot.count)
        return hf_vector_push(
            &diff->name_of_slot,
            (hf_global_name){hf_heap_files_keep(&diff->files, hf_code_name(code, root->name)), root->slot});

    if (id == 0 || has_name == (diff->name_of_slot.items[id - 1].slot < 0))
        return NULL;
    root->slot = diff->name_of_slot.items[id - 1].slot;
    return hf_code_intern_name(code, hf_slice_of(diff->name_of_slot.items[id - 1].name), &root->name);
}

static bool is_kept(const hf_heap_diff *diff, size_t place)
{
    return diff->most_kept_blocks > 0 && !diff->is_too_large_to_keep &&
           (place == 0 || place + 1 == diff->snapshots.count);
}

static uint64_t blocks_at(const hf_heap_diff *diff, size_t place)
{
    hf_snapshot_ref snapshot = diff->snapshots.items[place];
    return snapshot.source->profile.snapshots.items[snapshot.index].total_blocks;
}

static void choose_what_to_keep(hf_heap_diff *diff, hf_heap_query query)
{
    query.under = NULL;
    if ((query.by != HF_HEAP_BY_ROOT && query.by != HF_HEAP_BY_OWNER) || hf_heap_query_filters(&query))
        diff->most_kept_blocks = 0;
    uint64_t blocks = HF_MAX(blocks_at(diff, 0), blocks_at(diff, diff->snapshots.count - 1));
    diff->is_too_large_to_keep = diff->most_kept_blocks > 0 && blocks > diff->most_kept_blocks;
}

static hf_error *open_heap(hf_heap_diff *diff, size_t place, const hf_settings *settings, hf_heap **heap_out)
{
    hf_snapshot_ref snapshot = diff->snapshots.items[place];
    unsigned parts = HF_GRAPH_SAMPLES | (hf_heap_query_needs_owners(settings) ? HF_GRAPH_FIELDS : 0);
    if (is_kept(diff, place))
        parts |= HF_GRAPH_FIELDS | HF_GRAPH_CONTENTS;
    HF_TRY(hf_heap_open(snapshot.source, snapshot.index, parts, heap_out));
    for (size_t index = 0; index < (*heap_out)->graph.roots.count; index++)
        HF_TRY(align_global(diff, &snapshot.source->profile.code, &(*heap_out)->graph.roots.items[index]));
    return hf_heap_rule_owners(*heap_out, settings, (hf_owner_rules){.is_for_matching = true, .plan = &diff->plan});
}

static hf_error *add_snapshot(hf_heap_diff *diff, size_t place, const hf_settings *settings)
{
    hf_heap_query query;
    hf_heap *heap = NULL;
    hf_heap_table table = {0};
    hf_error *error = hf_heap_query_parse(settings, &query);
    diff->by = query.by;
    if (!error)
        choose_what_to_keep(diff, query);
    query.under_may_be_absent = place + 1 < diff->snapshots.count;
    if (!error)
        error = open_heap(diff, place, settings, &heap);
    if (!error)
        error = hf_heap_table_compute(heap, &query, &table);
    if (!error)
        error = add_table(diff, &table, place);
    if (!error && diff->visit_last && place + 1 == diff->snapshots.count)
        error = diff->visit_last(diff->context, &table);
    if (!error && (place == 0 || place + 1 == diff->snapshots.count))
        diff->ends[place > 0] = hf_snapshot_sizes_of(heap);
    hf_heap_table_deinit(&table);
    if (is_kept(diff, place))
        *(place == 0 ? &diff->first_heap : &diff->last_heap) = heap;
    else
        hf_heap_close(heap);
    hf_heap_query_deinit(&query);
    return error;
}

/* Steadiness is judged by new highs, so that a dip, as while a table is being resized, does not hide it. */
static void measure_growth(hf_heap_diff_row *row, size_t count)
{
    double high = 0;
    double largest_rise = 0;
    for (size_t place = 1; place < count; place++) {
        row->growth = (double)hf_amount_weight(row->amounts[place]) - (double)hf_amount_weight(row->amounts[0]);
        row->rises += row->growth > high;
        largest_rise = fmax(largest_rise, row->growth - high);
        high = fmax(high, row->growth);
    }
    row->steady = count >= 3 && row->rises * 2 > count - 1 && row->growth >= high / 2 && largest_rise <= 0.8 * high &&
                  row->growth > sqrt(row->variance);
}

static int compare_names(const hf_heap_diff_row *left, const hf_heap_diff_row *right)
{
    int order = strcmp(left->name, right->name);
    return order != 0 || !left->kind ? order : strcmp(left->kind, right->kind);
}

static int compare_changes(const void *left_item, const void *right_item)
{
    const hf_heap_diff_row *left = left_item;
    const hf_heap_diff_row *right = right_item;
    int order = HF_COMPARE(fabs(right->growth), fabs(left->growth));
    return order != 0 ? order : compare_names(left, right);
}

static int compare_growth(const void *left_item, const void *right_item)
{
    const hf_heap_diff_row *left = left_item;
    const hf_heap_diff_row *right = right_item;
    if (left->steady != right->steady)
        return HF_COMPARE(right->steady, left->steady);
    int order = HF_COMPARE(right->growth, left->growth);
    return order != 0 ? order : compare_names(left, right);
}

static void rank_rows(hf_heap_diff *diff)
{
    size_t count = diff->snapshots.count;
    for (hf_heap_diff_row *row = diff->rows.items; row < diff->rows.items + diff->rows.count; row++) {
        for (size_t side = 0; side < HF_COUNT(diff->error_of_absence); side++) {
            if (hf_amount_is_empty(row->amounts[side * (count - 1)]))
                row->variance += diff->error_of_absence[side] * diff->error_of_absence[side];
        }
        measure_growth(row, count);
    }
    hf_vector_sort(&diff->rows, compare_changes);

    while (diff->rows.count > diff->limit ||
           (diff->rows.count > 0 && diff->rows.items[diff->rows.count - 1].growth == 0)) {
        const hf_heap_diff_row *row = &diff->rows.items[--diff->rows.count];
        for (size_t place = 0; place < count; place++)
            hf_amount_add(&diff->rest.amounts[place], row->amounts[place]);
        diff->rest.variance += row->variance;
        diff->rest_rows++;
    }
    hf_vector_sort(&diff->rows, compare_growth);
    measure_growth(&diff->rest, count);
    measure_growth(&diff->total, count);
}

static hf_error *compare_snapshots(hf_heap_diff *diff, const hf_settings *settings)
{
    diff->exact = true;
    diff->files.is_sum = true;
    HF_TRY(start_row(diff, &diff->total));
    HF_TRY(start_row(diff, &diff->rest));
    /* The last snapshot comes first, and makes the plan for the owners of all. */
    for (size_t place = diff->snapshots.count; place-- > 0;)
        HF_TRY(add_snapshot(diff, place, settings));
    rank_rows(diff);
    return NULL;
}

hf_error *hf_heap_diff_compute(const hf_snapshot_ref *snapshots, size_t count, const hf_settings *settings,
                               hf_heap_diff *diff)
{
    for (size_t index = 0; index < count; index++)
        HF_TRY(hf_vector_push(&diff->snapshots, snapshots[index]));
    return compare_snapshots(diff, settings);
}

hf_error *hf_heap_diff_series(hf_source *source, size_t first, size_t last, const hf_settings *settings,
                              hf_heap_diff *diff)
{
    const hf_snapshot_entry *entries = source->profile.snapshots.items;
    for (size_t index = first; index <= last; index++) {
        if (entries[index].process == entries[last].process)
            HF_TRY(hf_vector_push(&diff->snapshots, (hf_snapshot_ref){source, index}));
    }
    if (diff->snapshots.count < 2)
        return hf_error_create(HF_ERROR_ABSENT,
                               "%s: growth needs two snapshots of one process; record with --snapshot every=10s",
                               source->name);
    return compare_snapshots(diff, settings);
}

void hf_heap_diff_deinit(hf_heap_diff *diff)
{
    hf_heap_close(diff->first_heap);
    hf_heap_close(diff->last_heap);
    hf_vector_deinit(&diff->snapshots);
    hf_vector_deinit(&diff->rows);
    hf_heap_files_deinit(&diff->files);
    hf_owner_plan_deinit(&diff->plan);
    hf_strings_deinit(&diff->slots);
    hf_vector_deinit(&diff->name_of_slot);
    hf_arena_deinit(&diff->arena);
}
