/* One scan sums the stacks by site. There are few sites, so rows, lines and callers are then worked out from those. */
#include "analysis/stacks/flat_table.h"

#include <string.h>

#include "analysis/stacks/sites.h"

/* A sum of samples, with the line that gave the most. */
typedef struct {
    uint64_t samples;
    uint64_t line_samples;
    const hf_frame *frame;
} line_tally;

typedef struct {
    line_tally self;
    uint64_t inclusive_samples;
    hf_stack_id counted_until; /* stacks before this are under an outer frame of the same label */
    const hf_frame *any_frame; /* the place of a row without samples of its own */
    hf_flat_row *row;          /* NULL if it is not shown */
} label_tally;

typedef struct {
    hf_label label;
    const char *function;
    line_tally tally;
} caller_tally;

typedef struct {
    const hf_stack_column *column;
    hf_flat_table *table;
    hf_ranking_rules rules;
    hf_pattern *search;
    hf_sites sites;
    hf_site *path; /* by depth */
    hf_site_counts site_samples;
    label_tally *tallies;
    hf_map label_lines;
    hf_vector(caller_tally) callers;
    hf_map caller_numbers;
    hf_map caller_lines;
} tabulator;

static void count_inclusive(tabulator *state, hf_stack_id id, uint64_t samples)
{
    const hf_stack_node *node = &state->column->stacks.nodes[id];
    const hf_labels *labels = &state->table->labels;
    for (uint32_t index = labels->first[node->location]; index < labels->first[node->location + 1]; index++) {
        label_tally *tally = &state->tallies[labels->labels.items[index]];
        if (id >= tally->counted_until) {
            tally->inclusive_samples += samples;
            tally->counted_until = node->end;
        }
    }
}

static hf_error *sum_by_site(tabulator *state)
{
    const hf_stack_column *column = state->column;
    for (hf_stack_id id = 0; id < column->stacks.count;) {
        const hf_stack_node *node = &column->stacks.nodes[id];
        uint64_t total = hf_column_total(column, id);
        if (total == 0) {
            id = node->end;
            continue;
        }

        hf_site site = hf_site_extend(state->path[node->depth], state->sites.items[node->location]);
        state->path[node->depth + 1] = site;
        if (state->table->query.inclusive)
            count_inclusive(state, id, total);
        uint64_t self = hf_column_self(column, id++);
        if (self)
            HF_TRY(hf_site_counts_add(&state->site_samples, hf_site_key(site), self));
    }
    return NULL;
}

static hf_error *count_line(hf_map *lines, uint32_t owner, const hf_frame *frame, uint64_t samples, line_tally *tally)
{
    tally->samples += samples;
    if (!frame)
        return NULL;

    uint64_t *sum = hf_map_slot(lines, hf_pair(owner, frame->line));
    if (!sum)
        return &hf_out_of_memory;
    *sum += samples;
    if (!tally->frame || *sum > tally->line_samples ||
        (*sum == tally->line_samples && frame->line < tally->frame->line))
        *tally = (line_tally){tally->samples, *sum, frame};
    return NULL;
}

/* NULL if the location has no such frame. */
static const hf_frame *innermost_frame(const tabulator *state, hf_location_id location, uint8_t least_origin)
{
    const hf_labels *labels = &state->table->labels;
    for (uint32_t index = labels->first[location + 1]; index > labels->first[location]; index--) {
        const hf_frame *frame = labels->frames.items[index - 1];
        if (hf_frame_origin(state->column->code, frame) >= least_origin)
            return frame;
    }
    return NULL;
}

static hf_error *count_caller(tabulator *state, hf_label label, const hf_frame *frame, uint64_t samples)
{
    uint64_t *number = hf_map_slot(&state->caller_numbers, hf_pair(label, frame->function));
    if (!number)
        return &hf_out_of_memory;
    if (*number == 0) {
        const char *function = hf_code_name(state->column->code, frame->function);
        HF_TRY(hf_vector_push(&state->callers, (caller_tally){label, function}));
        *number = state->callers.count;
    }
    return count_line(&state->caller_lines, (uint32_t)*number, frame, samples,
                      &state->callers.items[*number - 1].tally);
}

static hf_error *sum_by_label(tabulator *state)
{
    HF_TRY(hf_site_counts_finish(&state->site_samples));
    size_t position = 0;
    for (const hf_map_entry *entry; (entry = hf_map_next(&state->site_samples.by_key, &position));) {
        hf_site site = hf_site_of_key(entry->key);
        hf_label label = hf_labels_innermost(&state->table->labels, site.innermost);
        const hf_frame *frame = innermost_frame(state, site.innermost, HF_CODE_STANDARD);
        const hf_frame *caller = innermost_frame(state, site.user, state->sites.items[site.user].origin);
        HF_TRY(count_line(&state->label_lines, label, frame, entry->value, &state->tallies[label].self));
        if (caller && caller != frame)
            HF_TRY(count_caller(state, label, caller, entry->value));
    }
    return NULL;
}

static int compare_by_self(const void *first_item, const void *second_item)
{
    const hf_flat_row *first = first_item;
    const hf_flat_row *second = second_item;
    return first->samples != second->samples ? HF_COMPARE(second->samples, first->samples)
                                             : strcmp(first->name, second->name);
}

static int compare_by_inclusive(const void *first_item, const void *second_item)
{
    const hf_flat_row *first = first_item;
    const hf_flat_row *second = second_item;
    return first->inclusive_samples != second->inclusive_samples
               ? HF_COMPARE(second->inclusive_samples, first->inclusive_samples)
               : compare_by_self(first, second);
}

static int compare_callers(const void *first_item, const void *second_item)
{
    const caller_tally *first = first_item;
    const caller_tally *second = second_item;
    return first->tally.samples != second->tally.samples ? HF_COMPARE(second->tally.samples, first->tally.samples)
                                                         : strcmp(first->function, second->function);
}

static void add_samples(void *sum, const void *row)
{
    ((hf_flat_row *)sum)->samples += ((const hf_flat_row *)row)->samples;
}

static hf_error *add_row(tabulator *state, hf_label label)
{
    hf_flat_table *table = state->table;
    const label_tally *tally = &state->tallies[label];
    hf_flat_row row = {.name = hf_label_name(&table->labels, label),
                       .label = label,
                       .place =
                           hf_place_of(state->column->code, tally->self.frame ? tally->self.frame : tally->any_frame),
                       .samples = tally->self.samples};
    if (table->query.inclusive)
        row.inclusive_samples = HF_MAX(tally->inclusive_samples, row.samples);
    if (row.samples == 0 && row.inclusive_samples == 0)
        return NULL;

    bool is_wanted = true;
    if (state->search)
        HF_TRY(hf_pattern_match(state->search, row.name, &is_wanted));
    if (is_wanted)
        return hf_vector_push(&table->rows, row);
    hf_ranking_leave_out(table, &state->rules, &row);
    return NULL;
}

static hf_error *choose_rows(tabulator *state)
{
    hf_flat_table *table = state->table;
    for (size_t index = table->labels.labels.count; index > 0; index--)
        state->tallies[table->labels.labels.items[index - 1]].any_frame = table->labels.frames.items[index - 1];
    for (hf_label label = 0; label < hf_labels_count(&table->labels); label++)
        HF_TRY(add_row(state, label));
    hf_ranking_cut(table, &state->rules, table->query.limit);
    for (size_t index = 0; index < table->rows.count; index++)
        state->tallies[table->rows.items[index].label].row = &table->rows.items[index];
    return NULL;
}

static void attach_callers(tabulator *state)
{
    hf_vector_sort(&state->callers, compare_callers);
    for (size_t index = 0; index < state->callers.count; index++) {
        const caller_tally *caller = &state->callers.items[index];
        hf_flat_row *row = state->tallies[caller->label].row;
        if (row && row->caller_count < HF_FLAT_MAX_CALLERS)
            row->callers[row->caller_count++] =
                (hf_flat_caller){hf_place_of(state->column->code, caller->tally.frame), caller->tally.samples};
    }
}

static hf_error *tabulate(tabulator *state)
{
    const hf_stack_column *column = state->column;
    hf_flat_table *table = state->table;
    if (table->query.search)
        HF_TRY(hf_pattern_create(table->query.search, &state->search));
    HF_TRY(hf_labels_compute(column->code, column->frames, table->query.by, &table->labels));
    HF_TRY(hf_sites_update(&state->sites, column->code, column->frames));
    state->path = hf_array_new(hf_site, (size_t)column->stacks.max_depth + 2);
    state->tallies = hf_array_new(label_tally, hf_labels_count(&table->labels));
    if (!state->path || !state->tallies)
        return &hf_out_of_memory;

    HF_TRY(sum_by_site(state));
    HF_TRY(sum_by_label(state));
    HF_TRY(choose_rows(state));
    attach_callers(state);
    return NULL;
}

hf_error *hf_flat_table_compute(const hf_stack_column *column, const hf_flat_query *query, hf_flat_table *table)
{
    table->query = *query;
    table->query.inclusive |= query->sort_by_inclusive;
    table->scale = column->scale;

    tabulator state = {column, table, {query->sort_by_inclusive ? compare_by_inclusive : compare_by_self, add_samples}};
    hf_error *error = tabulate(&state);
    hf_pattern_destroy(state.search);
    hf_vector_deinit(&state.sites);
    hf_free(state.path);
    hf_site_counts_deinit(&state.site_samples);
    hf_free(state.tallies);
    hf_map_deinit(&state.label_lines);
    hf_vector_deinit(&state.callers);
    hf_map_deinit(&state.caller_numbers);
    hf_map_deinit(&state.caller_lines);
    return error;
}

void hf_flat_table_deinit(hf_flat_table *table)
{
    hf_vector_deinit(&table->rows);
    hf_labels_deinit(&table->labels);
}
