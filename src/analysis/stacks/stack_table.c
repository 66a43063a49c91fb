#include "analysis/stacks/stack_table.h"

#include "base/invariant.h"

enum {
    STACKS_AT_ONCE = 1024
};

static void stop_growing(hf_stack_table *table)
{
    hf_stack_builder_deinit(&table->builder);
    hf_vector_deinit(&table->rows);
    hf_vector_deinit(&table->row_of_stack);
    hf_vector_deinit(&table->sums);
}

void hf_stack_table_deinit(hf_stack_table *table)
{
    stop_growing(table);
    if (table->owns_stacks)
        hf_stacks_deinit(&table->stacks);
    for (size_t column = 0; column < table->column_count; column++)
        hf_free(table->before[column]);
    if (table->own_code)
        hf_code_deinit(table->own_code);
    hf_free(table->own_code);
    *table = (hf_stack_table){0};
}

hf_error *hf_stack_table_add_row(hf_stack_table *table, hf_stack_id stack)
{
    if (stack >= table->row_of_stack.count)
        HF_TRY(hf_vector_extend(&table->row_of_stack, (size_t)stack + STACKS_AT_ONCE));
    if (table->sums.count < (table->rows.count + 1) * table->column_count)
        HF_TRY(hf_vector_extend(&table->sums, (table->rows.count + STACKS_AT_ONCE) * table->column_count));
    HF_TRY(hf_vector_push(&table->rows, stack));
    table->row_of_stack.items[stack] = (uint32_t)table->rows.count;
    return NULL;
}

hf_error *hf_stack_table_find(hf_stack_table *table, const hf_stack *stack, double **sums_out)
{
    hf_stack_id id;
    HF_TRY(hf_stack_builder_add(&table->builder, stack, &id));
    return hf_stack_table_row(table, id, sums_out);
}

static bool is_sealed(const hf_stack_table *table)
{
    return table->stacks.nodes != NULL;
}

static size_t stack_count(const hf_stack_table *table)
{
    return is_sealed(table) ? table->stacks.count : hf_stack_builder_count(&table->builder);
}

/* As hf_stack_builder_pop. */
static hf_location_id pop(const hf_stack_table *table, hf_stack_id *id)
{
    if (!is_sealed(table))
        return hf_stack_builder_pop(&table->builder, id);
    const hf_stack_node *node = &table->stacks.nodes[*id];
    *id = node->parent;
    return node->location;
}

typedef struct {
    hf_stack_table *sum;
    const hf_stack_table *added;
    double factor;                   /* of the column that is being added */
    hf_location_id *location_copies; /* by the added table's number; 0 until one is needed */
    hf_stack_id *stack_copies;       /* likewise */
    hf_u32_vector uncopied;
} adder;

static hf_error *copy_stack(adder *state, hf_stack_id stack)
{
    for (; stack && !state->stack_copies[stack]; pop(state->added, &stack))
        HF_TRY(hf_vector_push(&state->uncopied, stack));

    hf_stack_id copy = state->stack_copies[stack];
    while (state->uncopied.count > 0) {
        stack = state->uncopied.items[--state->uncopied.count];
        hf_location_id location = pop(state->added, &(hf_stack_id){stack});
        hf_location_id *location_copy = &state->location_copies[location];
        if (!*location_copy)
            HF_TRY(hf_code_copy_location(state->sum->own_code, state->added->code, location, location_copy));
        HF_TRY(hf_stack_builder_push(&state->sum->builder, &copy, *location_copy));
        state->stack_copies[stack] = copy;
    }
    return NULL;
}

static hf_error *add_sum(adder *state, hf_stack_id stack, size_t column, double value)
{
    double *sums;
    HF_TRY(copy_stack(state, stack));
    HF_TRY(hf_stack_table_row(state->sum, state->stack_copies[stack], &sums));
    sums[column] += value * state->factor;
    return NULL;
}

static hf_error *add_column(adder *state, size_t column)
{
    const hf_stack_table *added = state->added;
    for (size_t row = 0; row < added->rows.count; row++)
        HF_TRY(add_sum(state, added->rows.items[row], column, hf_stack_table_sums(added, row)[column]));

    hf_stack_column sealed = hf_stack_table_column(added, column);
    for (hf_stack_id id = 0; id < sealed.stacks.count; id++) {
        if (hf_column_self(&sealed, id) > 0)
            HF_TRY(add_sum(state, id, column, (double)hf_column_self(&sealed, id)));
    }
    return NULL;
}

/* Gives the factor for the added samples. */
static double adopt_scale(hf_stack_table *sum, size_t column, hf_scale added)
{
    hf_scale earlier = sum->added_tables ? sum->scales[column] : added;
    sum->scales[column] = hf_scale_merge(earlier, added);
    double factor = hf_scale_factor(earlier, sum->scales[column]);
    for (size_t row = 0; factor != 1 && row < sum->rows.count; row++)
        hf_stack_table_sums(sum, row)[column] *= factor;
    return hf_scale_factor(added, sum->scales[column]);
}

hf_error *hf_stack_table_add(hf_stack_table *sum, const hf_stack_table *added)
{
    HF_ASSERT(!is_sealed(sum) && (sum->added_tables == 0 || sum->column_count == added->column_count));
    if (!sum->own_code)
        sum->code = sum->own_code = hf_new(hf_code);
    if (!sum->own_code)
        return &hf_out_of_memory;
    sum->own_code->dotted_modules |= added->code->dotted_modules;
    sum->column_count = added->column_count;

    adder state = {.sum = sum,
                   .added = added,
                   .location_copies = hf_array_new(hf_location_id, hf_code_location_count(added->code)),
                   .stack_copies = hf_array_new(hf_stack_id, stack_count(added))};
    hf_error *error = state.location_copies && state.stack_copies ? NULL : &hf_out_of_memory;
    for (size_t column = 0; !error && column < sum->column_count; column++) {
        state.factor = adopt_scale(sum, column, added->scales[column]);
        error = add_column(&state, column);
    }
    sum->added_tables++;
    hf_free(state.location_copies);
    hf_free(state.stack_copies);
    hf_vector_deinit(&state.uncopied);
    HF_VALIDATE(error ? NULL : hf_stack_table_fault(sum));
    return error;
}

hf_error *hf_stack_table_borrow(hf_stack_table *table, const hf_stacks *stacks)
{
    table->stacks = *stacks;
    for (size_t column = 0; column < table->column_count; column++) {
        table->before[column] = hf_array_new(uint64_t, (size_t)stacks->count + 1);
        if (!table->before[column])
            return &hf_out_of_memory;
    }
    return NULL;
}

void hf_stack_table_accumulate(hf_stack_table *table)
{
    for (size_t column = 0; column < table->column_count; column++) {
        uint64_t sum = 0;
        uint64_t *end = table->before[column] + table->stacks.count + 1;
        for (uint64_t *samples = table->before[column]; samples < end; samples++) {
            sum += *samples;
            *samples = sum;
        }
    }
    HF_VALIDATE(hf_stack_table_fault(table));
}

/* The fraction that one row leaves goes to the next, so their sum stays right. */
static hf_error *round_column(hf_stack_table *table, size_t column, const hf_stack_id *renumbered,
                              const hf_matches *matches, const hf_frame_filter *keeps)
{
    double total = 0;
    double owed = 0.5;
    for (size_t row = 0; row < table->rows.count; row++) {
        hf_stack_id id = renumbered[table->rows.items[row]];
        if (matches && !hf_frame_filter_keeps(keeps, matches[id]))
            continue;

        double sum = hf_stack_table_sums(table, row)[column];
        total += sum;
        if (!(total < 0x1p63))
            return hf_error_create(HF_ERROR_LIMIT, "the samples add up to over 2^63");
        int64_t whole = (int64_t)sum;
        owed += sum - (double)whole;
        if (owed >= 1) {
            whole++;
            owed--;
        }
        table->before[column][id + 1] = (uint64_t)whole;
    }
    return NULL;
}

hf_error *hf_stack_table_seal(hf_stack_table *table, hf_frame_filter *keeps)
{
    HF_VALIDATE(hf_stack_table_fault(table));
    hf_stacks stacks = {0};
    hf_stack_id *renumbered;
    hf_vector_deinit(&table->row_of_stack);
    HF_TRY(hf_stack_builder_seal(&table->builder, &stacks, &renumbered));
    table->owns_stacks = true;

    hf_matches *matches = NULL;
    hf_error *error = hf_stack_table_borrow(table, &stacks);
    if (!error && keeps && keeps->drops_stacks)
        error = hf_stacks_match(&stacks, table->code, keeps, &matches);
    for (size_t column = 0; !error && column < table->column_count; column++)
        error = round_column(table, column, renumbered, matches, keeps);
    hf_free(matches);
    hf_free(renumbered);
    stop_growing(table);
    if (!error)
        hf_stack_table_accumulate(table);
    return error;
}

static const char *rows_fault(const hf_stack_table *table)
{
    if (table->sums.count < table->rows.count * table->column_count)
        return "a row has no sums";
    for (size_t row = 0; row < table->rows.count; row++) {
        hf_stack_id stack = table->rows.items[row];
        if (stack >= HF_MIN(stack_count(table), table->row_of_stack.count) ||
            table->row_of_stack.items[stack] != row + 1)
            return "a row and its stack do not name each other";
        for (size_t column = 0; column < table->column_count; column++) {
            if (!(hf_stack_table_sums(table, row)[column] >= 0))
                return "a sum is negative, or not a number";
        }
    }
    return NULL;
}

/* Each stack's children must tile the numbers from its own up to its end. */
static const char *preorder_fault(const hf_stacks *stacks)
{
    const hf_stack_node *nodes = stacks->nodes;
    if (nodes[0].end != stacks->count || nodes[0].depth != 0)
        return "the empty stack is not the root of all";
    for (hf_stack_id id = 0; id < stacks->count; id++) {
        for (hf_stack_id child = id + 1; child < nodes[id].end; child = nodes[child].end) {
            if (nodes[child].parent != id || nodes[child].end <= child || nodes[child].end > nodes[id].end)
                return "the stacks are not in preorder";
            if (nodes[child].depth != nodes[id].depth + 1 || nodes[child].depth > stacks->max_depth)
                return "a stack has the wrong depth";
        }
    }
    return NULL;
}

const char *hf_stack_table_fault(const hf_stack_table *table)
{
    for (hf_stack_id id = 1; id < stack_count(table); id++) {
        hf_stack_id parent = id;
        if (pop(table, &parent) >= hf_code_location_count(table->code))
            return "a stack has a location that the code lacks";
        if (parent >= id)
            return "a stack does not come after its parent";
    }
    if (!is_sealed(table))
        return rows_fault(table);

    for (size_t column = 0; column < table->column_count; column++) {
        for (hf_stack_id id = 0; id < table->stacks.count; id++) {
            if (table->before[column][0] != 0 || table->before[column][id + 1] < table->before[column][id])
                return "a column's running sums do not rise from zero";
        }
    }
    return preorder_fault(&table->stacks);
}
