/* Ties the sampled blocks of C's allocator to the values that point into them.
 *
 * Each block also stands for the like ones that were not sampled: its node's size is its own divided by the chance of
 * its sample. Whether a value points at it does not depend on that chance, so the sums under any owner are unbiased.
 *
 * That would not hold for a block that is reached through another, which is itself seen only by luck, and whose words
 * may be stale. So C's memory is never read, and such a block is among those that no value points at. */
#include "ocaml/walker.h"

#include "base/chance.h"

enum {
    MAX_SEARCHED_WORDS = 1 << 12 /* of a block; a larger one is data, or a weak array */
};

hf_error *hf_ocaml_begin_c_blocks(hf_ocaml_walker *walker)
{
    const hf_ocaml_program *program = walker->program;
    if (program->c_blocks.count == 0)
        return NULL;
    for (size_t index = 0; index < program->c_blocks.count; index++)
        HF_TRY(hf_vector_push(&walker->c_addresses, (hf_address_entry){program->c_blocks.items[index].address, index}));
    HF_TRY(hf_address_table_sort(&walker->c_addresses));
    walker->c_states = hf_array_new(hf_ocaml_c_state, program->c_blocks.count);
    if (!walker->c_states)
        return &hf_out_of_memory;

    /* A list that was made beside running threads may repeat a block. The last is the one that is found. */
    const hf_address_entry *entries = walker->c_addresses.items;
    for (size_t index = 1; index < walker->c_addresses.count; index++)
        walker->c_states[entries[index - 1].value].is_counted_elsewhere =
            entries[index - 1].address == entries[index].address;
    return NULL;
}

/* The place of the block that holds the address, or SIZE_MAX. */
static size_t find_block(const hf_ocaml_walker *walker, uintptr_t address)
{
    size_t rank = walker->c_states ? hf_address_table_rank(&walker->c_addresses, address + 1) : 0;
    if (rank == 0)
        return SIZE_MAX;
    size_t place = walker->c_addresses.items[rank - 1].value;
    const hf_ocaml_c_block *block = &walker->program->c_blocks.items[place];
    return address - block->address < block->bytes ? place : SIZE_MAX;
}

/* `counted_bytes` are those of the block that no other node has. */
static hf_error *add_node(hf_ocaml_walker *walker, uint64_t field, size_t place, uint64_t counted_bytes,
                          hf_outside_kind kind)
{
    const hf_ocaml_c_block *block = &walker->program->c_blocks.items[place];
    double rate = walker->program->c_rate;
    double chance = rate < 1 ? hf_chance_of_sample(rate / HF_WORD_BYTES, block->bytes) : 1;
    uint64_t bytes = HF_MAX((uint64_t)((double)counted_bytes / chance), counted_bytes);
    hf_snapshot_shape shape = {bytes, HF_SPACE_OUTSIDE, rate < 1 ? "C block (estimate)" : "C block"};
    shape.outside = (hf_outside_part){kind, bytes, rate < 1 ? counted_bytes : 0};
    walker->untied_c_bytes += kind == HF_OUTSIDE_UNTIED_C ? bytes : 0;

    hf_ocaml_c_state *state = &walker->c_states[place];
    state->shape = hf_snapshot_writer_shape(&walker->writer, &shape);
    HF_TRY(hf_ocaml_add_stand_in_at(walker, field, (hf_ocaml_stand_in){state->shape}, &state->node));
    hf_snapshot_writer_c_sample(&walker->writer, state->node, block->id);
    return NULL;
}

static hf_error *tie(hf_ocaml_walker *walker, uint64_t field, uintptr_t pointer, uint64_t *declared_bytes)
{
    size_t place = find_block(walker, pointer);
    if (place == SIZE_MAX || walker->c_states[place].is_counted_elsewhere)
        return NULL;
    hf_ocaml_c_state *state = &walker->c_states[place];
    if (state->node) {
        hf_ocaml_add_old_edge(walker, field, state->node);
        return NULL;
    }

    /* A declared size has been rounded to words. */
    uint64_t bytes = walker->program->c_blocks.items[place].bytes;
    uint64_t declared = HF_MIN(bytes, *declared_bytes);
    *declared_bytes -= declared;
    state->is_counted_elsewhere = declared > 0 && bytes - declared < HF_WORD_BYTES;
    return state->is_counted_elsewhere ? NULL : add_node(walker, field, place, bytes - declared, HF_OUTSIDE_TIED_C);
}

hf_error *hf_ocaml_tie_pointer(hf_ocaml_walker *walker, uint64_t field, uintptr_t pointer)
{
    return tie(walker, field, pointer, &(uint64_t){0});
}

bool hf_ocaml_is_naked_c_pointer(const hf_ocaml_walker *walker, uintptr_t value)
{
    return !walker->has_domains && value % HF_WORD_BYTES == 0 && find_block(walker, value) != SIZE_MAX;
}

hf_error *hf_ocaml_tie_words(hf_ocaml_walker *walker, uintptr_t block, uint64_t declared_bytes)
{
    if (!walker->c_states)
        return NULL;
    uintptr_t words = HF_MIN(hf_ocaml_words(walker, hf_ocaml_header(walker, block)), (uintptr_t)MAX_SEARCHED_WORDS);
    for (uintptr_t field = 0; field < words; field++)
        HF_TRY(tie(walker, walker->writer.next_field, hf_space_field(walker->space, block, field), &declared_bytes));
    return NULL;
}

void hf_ocaml_count_elsewhere(hf_ocaml_walker *walker, uintptr_t address)
{
    size_t place = find_block(walker, address);
    if (place != SIZE_MAX)
        walker->c_states[place].is_counted_elsewhere = true;
}

/* The walk can come to a pointer into a Bigarray's data before it comes to the Bigarray. */
static void empty_node(hf_ocaml_walker *walker, const hf_ocaml_c_state *state)
{
    hf_snapshot_shape shape = {0, HF_SPACE_OUTSIDE, "C block that is counted elsewhere",
                               .outside = {HF_OUTSIDE_TIED_C}};
    hf_snapshot_writer_reshape(&walker->writer, state->node, state->shape,
                               hf_snapshot_writer_shape(&walker->writer, &shape));
}

hf_error *hf_ocaml_finish_c_blocks(hf_ocaml_walker *walker)
{
    for (size_t index = 0; index < walker->stacks.fibers.count; index++)
        hf_ocaml_count_elsewhere(walker, walker->stacks.fibers.items[index].address);

    bool has_root = false;
    for (size_t place = 0; place < walker->c_addresses.count; place++) {
        const hf_ocaml_c_state *state = &walker->c_states[place];
        uint64_t bytes = walker->program->c_blocks.items[place].bytes;
        if (state->node && state->is_counted_elsewhere)
            empty_node(walker, state);
        if (state->node || state->is_counted_elsewhere || bytes == 0)
            continue;
        if (!has_root)
            hf_snapshot_writer_root(&walker->writer, &(hf_snapshot_root){HF_ROOT_RUNTIME, HF_UNTIED_C_ROOT, -1});
        has_root = true;
        HF_TRY(add_node(walker, walker->writer.next_field, place, bytes, HF_OUTSIDE_UNTIED_C));
    }
    return hf_ocaml_drain(walker);
}
