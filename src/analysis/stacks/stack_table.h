/* The stack table: a prefix tree of stacks, with a column of sums for each thing that is counted. Flat tables, call
 * trees, flame graphs, diffs and exports are all made from it, for samples of any measure and for a snapshot's blocks.
 *
 * A table first grows. Each stack that has had a sample is then a row, in the order of those first samples, and its
 * sums may have fractions: an estimate of blocks does, and so does a count from a file with another rate. Exports read
 * the rows, and the sum of many files is one table to which each file's is added.
 *
 * Sealing renumbers the stacks in preorder and turns each column into running sums of whole samples, so the total under
 * any stack is one subtraction. Analyses read a sealed table, one column at a time. */
#ifndef HF_ANALYSIS_STACKS_STACK_TABLE_H
#define HF_ANALYSIS_STACKS_STACK_TABLE_H

#include "analysis/stacks/scale.h"
#include "analysis/stacks/stack_tree.h"

enum {
    HF_MAX_COLUMNS = 4
};

/* Zeroed but for the first four fields, it is empty. For a sum of tables, those are zero too. */
typedef struct {
    const hf_code *code;
    hf_frame_filter *frames; /* borrowed, for the frames that it hides; may be NULL */
    size_t column_count;
    hf_scale scales[HF_MAX_COLUMNS];

    /* While it grows. */
    hf_stack_builder builder;
    hf_u32_vector rows;         /* their stacks */
    hf_u32_vector row_of_stack; /* from 1 */
    hf_vector(double) sums;     /* by row, then by column */

    /* Once it is sealed. */
    hf_stacks stacks;
    bool owns_stacks;
    uint64_t *before[HF_MAX_COLUMNS]; /* see hf_stack_column */

    /* Of a sum. */
    hf_code *own_code;
    size_t added_tables;
} hf_stack_table;

void hf_stack_table_deinit(hf_stack_table *table);

/* NULL, or the rule that the table breaks. */
const char *hf_stack_table_fault(const hf_stack_table *table);

/* A row's sums, by column. They move when a row is added. */
static inline double *hf_stack_table_sums(const hf_stack_table *table, size_t row)
{
    return &table->sums.items[row * table->column_count];
}

hf_error *hf_stack_table_add_row(hf_stack_table *table, hf_stack_id stack) HF_MUST_USE;

/* The sums of a stack of the table's builder, which becomes a row if it is none yet. */
static inline hf_error *hf_stack_table_row(hf_stack_table *table, hf_stack_id stack, double **sums_out)
{
    if (stack >= table->row_of_stack.count || table->row_of_stack.items[stack] == 0)
        HF_TRY(hf_stack_table_add_row(table, stack));
    *sums_out = hf_stack_table_sums(table, table->row_of_stack.items[stack] - 1);
    return NULL;
}

/* The same for any stack, whose `shared` must refer to the one that was given last, or be 0. */
hf_error *hf_stack_table_find(hf_stack_table *table, const hf_stack *stack, double **sums_out) HF_MUST_USE;

/* Adds a table, sealed or not, to a growing sum of tables with as many columns. Frames are matched by their names and
 * positions and copied, so memory grows with the distinct stacks, and the added table's file can then be closed. */
hf_error *hf_stack_table_add(hf_stack_table *sum, const hf_stack_table *added) HF_MUST_USE;

/* Stacks that `keeps`, which may be NULL, does not keep are left without samples. */
hf_error *hf_stack_table_seal(hf_stack_table *table, hf_frame_filter *keeps) HF_MUST_USE;

/* Seals an empty table over stacks that it borrows. The caller adds the samples of each stack N to `before[N + 1]` of
 * each column, and then has them accumulated. */
hf_error *hf_stack_table_borrow(hf_stack_table *table, const hf_stacks *stacks) HF_MUST_USE;
void hf_stack_table_accumulate(hf_stack_table *table);

/* A view of one column of a sealed table. */
typedef struct {
    const hf_code *code;
    hf_frame_filter *frames;
    hf_scale scale;
    hf_stacks stacks;
    const uint64_t *before; /* for each stack and one more, the samples of all stacks with a smaller number */
} hf_stack_column;

static inline hf_stack_column hf_stack_table_column(const hf_stack_table *table, size_t column)
{
    return (hf_stack_column){table->code, table->frames, table->scales[column], table->stacks, table->before[column]};
}

/* The samples of exactly this stack. */
static inline uint64_t hf_column_self(const hf_stack_column *column, hf_stack_id id)
{
    return column->before[id + 1] - column->before[id];
}

/* The samples of this stack and those that extend it. Stack 0 gives the total. */
static inline uint64_t hf_column_total(const hf_stack_column *column, hf_stack_id id)
{
    return column->before[column->stacks.nodes[id].end] - column->before[id];
}

#endif
