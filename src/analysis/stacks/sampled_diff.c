#include "analysis/stacks/sampled_diff.h"

#include <math.h>
#include <string.h>

typedef struct {
    hf_sampled_diff *diff;
    hf_flat_table common_table;
    hf_strings names; /* name N is that of row N - 1 */
} differ;

/* Samples that both sides have cancel exactly, so only the others add to the error. */
static void measure(const hf_sampled_diff *diff, hf_growth *growth)
{
    hf_scale old_scale = diff->old_scale;
    hf_scale new_scale = diff->new_scale;
    bool has_unit = old_scale.per_sample > 0 && new_scale.per_sample > 0;
    double old_unit = has_unit ? old_scale.per_sample : 1;
    double new_unit = has_unit ? new_scale.per_sample : 1;

    growth->common_samples = HF_MIN(growth->common_samples, HF_MIN(growth->old_samples, growth->new_samples));
    growth->old_amount = (double)growth->old_samples * old_unit;
    growth->new_amount = (double)growth->new_samples * new_unit;

    /* A side with no samples is not known to be empty: at a coarse rate it could hide all that the other side has. So
     * the error is the one to expect if nothing had changed, and both sides had the amount that they suggest together.
     */
    double pooled = (double)(growth->old_samples + growth->new_samples - 2 * growth->common_samples) /
                    (1 / old_unit + 1 / new_unit);
    double variance = pooled * (old_unit * old_scale.variance + new_unit * new_scale.variance);
    growth->error = hf_scale_error((hf_scale){.variance = variance}, 1);
    growth->within_error = growth->error > 0 && fabs(hf_growth_amount(growth)) <= growth->error;
}

static hf_error *row_named(differ *state, const hf_flat_row *source, bool is_old, hf_sampled_diff_row **row_out)
{
    hf_string_id id;
    HF_TRY(hf_strings_intern(&state->names, source->name, strlen(source->name) + 1, &id));
    if (id > state->diff->rows.count)
        HF_TRY(hf_vector_push(&state->diff->rows, (hf_sampled_diff_row){source, is_old}));
    *row_out = &state->diff->rows.items[id - 1];
    return NULL;
}

static hf_error *join_tables(differ *state)
{
    hf_sampled_diff *diff = state->diff;
    hf_sampled_diff_row *row;
    for (size_t index = 0; index < diff->old_table.rows.count; index++) {
        HF_TRY(row_named(state, &diff->old_table.rows.items[index], true, &row));
        row->growth.old_samples = diff->old_table.rows.items[index].samples;
    }
    for (size_t index = 0; index < state->common_table.rows.count; index++) {
        const hf_flat_row *common = &state->common_table.rows.items[index];
        hf_string_id id;
        if (hf_strings_find(&state->names, common->name, strlen(common->name) + 1, &id))
            diff->rows.items[id - 1].growth.common_samples = common->samples;
    }
    for (size_t index = 0; index < diff->new_table.rows.count; index++) {
        const hf_flat_row *source = &diff->new_table.rows.items[index];
        HF_TRY(row_named(state, source, false, &row));
        row->growth.new_samples = source->samples;
        measure(diff, &row->growth);
        if (hf_growth_amount(&row->growth) >= 0)
            *row = (hf_sampled_diff_row){source, false, row->growth};
    }
    for (size_t index = 0; index < diff->rows.count; index++)
        measure(diff, &diff->rows.items[index].growth);
    return NULL;
}

static int compare_by_growth(const void *first_item, const void *second_item)
{
    const hf_sampled_diff_row *first = first_item;
    const hf_sampled_diff_row *second = second_item;
    int order = HF_COMPARE(hf_growth_amount(&second->growth), hf_growth_amount(&first->growth));
    return order ? order : strcmp(first->row->name, second->row->name);
}

static int compare_by_change(const void *first_item, const void *second_item)
{
    const hf_sampled_diff_row *first = first_item;
    const hf_sampled_diff_row *second = second_item;
    int order = HF_COMPARE(fabs(hf_growth_amount(&second->growth)), fabs(hf_growth_amount(&first->growth)));
    return order ? order : compare_by_growth(first, second);
}

static void add_counts(hf_growth *sum, const hf_growth *part)
{
    sum->old_samples += part->old_samples;
    sum->new_samples += part->new_samples;
    sum->common_samples += part->common_samples;
}

static void choose_rows(hf_sampled_diff *diff, size_t limit)
{
    hf_vector_sort(&diff->rows, compare_by_change);
    for (size_t index = 0; index < diff->rows.count; index++) {
        add_counts(&diff->total, &diff->rows.items[index].growth);
        if (index >= limit)
            add_counts(&diff->rest, &diff->rows.items[index].growth);
    }
    measure(diff, &diff->total);
    measure(diff, &diff->rest);
    diff->rest_rows = diff->rows.count - HF_MIN(diff->rows.count, limit);
    diff->rows.count -= diff->rest_rows;
    hf_vector_sort(&diff->rows, compare_by_growth);
}

static hf_error *compare_sides(differ *state, hf_diff_side old_side, hf_diff_side new_side, size_t limit)
{
    hf_sampled_diff *diff = state->diff;
    hf_flat_query query = {.by = diff->by, .limit = SIZE_MAX};
    HF_TRY(hf_samples_bind(old_side.samples, old_side.filter, &diff->old_bounds));
    HF_TRY(hf_samples_bind(new_side.samples, new_side.filter, &diff->new_bounds));
    HF_TRY(hf_samples_table_within(old_side.samples, old_side.filter, &diff->old_bounds, &query, &diff->old_table));
    HF_TRY(hf_samples_table_within(new_side.samples, new_side.filter, &diff->new_bounds, &query, &diff->new_table));
    if (old_side.samples == new_side.samples) {
        hf_bounds both = hf_bounds_intersect(&diff->new_bounds, &diff->old_bounds);
        HF_TRY(hf_samples_table_within(new_side.samples, new_side.filter, &both, &query, &state->common_table));
    }

    diff->old_scale = diff->old_table.scale;
    diff->new_scale = diff->new_table.scale;
    HF_TRY(join_tables(state));
    choose_rows(diff, limit);
    return NULL;
}

hf_error *hf_sampled_diff_compute(hf_diff_side old_side, hf_diff_side new_side, const hf_flat_query *query,
                                  hf_sampled_diff *diff)
{
    if (old_side.filter->cpu != new_side.filter->cpu)
        return hf_error_create(HF_ERROR_USAGE, "CPU samples cannot be compared with allocations");

    diff->by = query->by;
    differ state = {.diff = diff};
    hf_error *error = compare_sides(&state, old_side, new_side, query->limit);
    hf_flat_table_deinit(&state.common_table);
    hf_strings_deinit(&state.names);
    return error;
}

void hf_sampled_diff_deinit(hf_sampled_diff *diff)
{
    hf_vector_deinit(&diff->rows);
    hf_flat_table_deinit(&diff->old_table);
    hf_flat_table_deinit(&diff->new_table);
}
