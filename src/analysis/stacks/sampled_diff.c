#include "analysis/stacks/sampled_diff.h"

#include <math.h>
#include <string.h>

/* Samples that both sides have cancel exactly, so only the others add to the error. */
static void measure(const hf_sampled_diff *diff, hf_growth *growth)
{
    hf_scale old_scale = diff->sides[HF_OLD].scale;
    hf_scale new_scale = diff->sides[HF_NEW].scale;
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

/* Name N is that of row N - 1. */
static hf_error *join_table(hf_sampled_diff *diff, size_t column, hf_strings *names)
{
    for (size_t index = 0; index < diff->tables[column].rows.count; index++) {
        const hf_flat_row *row = &diff->tables[column].rows.items[index];
        hf_string_id id;
        HF_TRY(hf_strings_intern(names, row->name, strlen(row->name) + 1, &id));
        if (id > diff->rows.count)
            HF_TRY(hf_vector_push(&diff->rows, (hf_growth){row, column == HF_OLD}));

        hf_growth *growth = &diff->rows.items[id - 1];
        uint64_t *counts[] = {&growth->old_samples, &growth->new_samples, &growth->common_samples};
        *counts[column] = row->samples;
        measure(diff, growth);
        if (column == HF_NEW && hf_growth_amount(growth) >= 0) {
            growth->row = row;
            growth->is_from_old = false;
        }
    }
    return NULL;
}

static int compare_by_growth(const void *first_item, const void *second_item)
{
    const hf_growth *first = first_item;
    const hf_growth *second = second_item;
    int order = HF_COMPARE(hf_growth_amount(second), hf_growth_amount(first));
    return order ? order : strcmp(first->row->name, second->row->name);
}

static int compare_by_change(const void *first, const void *second)
{
    int order = HF_COMPARE(fabs(hf_growth_amount(second)), fabs(hf_growth_amount(first)));
    return order ? order : compare_by_growth(first, second);
}

static void add_counts(void *sum_item, const void *part_item)
{
    hf_growth *sum = sum_item;
    const hf_growth *part = part_item;
    sum->old_samples += part->old_samples;
    sum->new_samples += part->new_samples;
    sum->common_samples += part->common_samples;
}

static hf_error *join_columns(hf_sampled_diff *diff, hf_strings *names)
{
    hf_stack_column columns[HF_COUNT(diff->tables)];
    HF_TRY(hf_selection_weigh_sides(diff->sides, HF_SITES_ONLY, HF_COUNT(columns), columns));
    for (size_t column = 0; column < HF_COUNT(columns) && columns[column].before; column++) {
        HF_TRY(hf_flat_table_compute(&columns[column], &(hf_flat_query){diff->by, SIZE_MAX}, &diff->tables[column]));
        HF_TRY(join_table(diff, column, names));
    }
    return NULL;
}

hf_error *hf_sampled_diff_compute(hf_sampled_diff *diff, hf_grouping by, size_t limit)
{
    static const hf_ranking_rules rules = {compare_by_change, add_counts};
    hf_strings names = {0};
    diff->by = by;
    hf_error *error = join_columns(diff, &names);
    hf_strings_deinit(&names);
    HF_TRY(error);

    hf_ranking_cut(diff, &rules, limit);
    measure(diff, &diff->total);
    measure(diff, &diff->rest);
    hf_vector_sort(&diff->rows, compare_by_growth);
    return NULL;
}

void hf_sampled_diff_deinit(hf_sampled_diff *diff)
{
    hf_vector_deinit(&diff->rows);
    for (size_t column = 0; column < HF_COUNT(diff->tables); column++)
        hf_flat_table_deinit(&diff->tables[column]);
    hf_selection_close(&diff->sides[HF_OLD]);
    hf_selection_close(&diff->sides[HF_NEW]);
}
