/* The stacks of suspended fibers, which come from malloc.
 *
 * The collector never frees one: if its continuation is dropped, the stack stays, and the runtime keeps no list that
 * leads to it. So those are searched for in the process's memory. A suspended stack is known by three pointers into
 * itself at its start, and by frames that lead from the first of them exactly to its top.
 *
 * A stack that has ended may still look like that. But it keeps the parent to which it returned, whereas the outermost
 * fiber of a continuation has none; and while it waits to be used again, its trap pointer leads to another stack.
 * In bytecode that pointer has no other use. */
#include "ocaml/walker.h"

#include "arch/arch.h"

enum {
    MALLOC_ALIGNMENT = 2 * HF_WORD_BYTES,
    MAX_STACK_BYTES = 1 << 30,
    MAX_NESTED_FIBERS = 1024,
    MAX_SITE_DEPTH = 64,
    MAX_WORDS_BEFORE_FRAME = 8,
};

typedef struct fiber {
    uintptr_t address;
    uintptr_t handlers;
    struct fiber *next;
} fiber;

typedef struct {
    hf_ocaml_walker *walker;
    hf_arena arena; /* it frees nothing, and so unmaps none of the memory that is being searched */
    fiber *found;
    bool is_out_of_memory;
    hf_map parents; /* of those found */
} search;

typedef struct {
    uintptr_t descriptors[MAX_SITE_DEPTH]; /* innermost first; a recursion is there once */
    size_t depth;
} call_stack;

static hf_error *link_stack(hf_ocaml_walker *walker, uintptr_t address, uintptr_t handlers, hf_outside_kind kind,
                            uint32_t *node_out)
{
    uintptr_t end = handlers + walker->layout->at.handler_bytes;
    hf_snapshot_shape shape = {end - address, HF_SPACE_OUTSIDE,
                               kind == HF_OUTSIDE_FIBER_STACK ? "fiber stack" : "stack of a dropped continuation"};
    shape.outside = (hf_outside_part){kind, HF_MIN(end - hf_space_word(walker->space, address), end - address)};
    uint32_t number = hf_snapshot_writer_shape(&walker->writer, &shape);
    hf_ocaml_count_elsewhere(walker, address);
    return hf_ocaml_add_stand_in(walker, (hf_ocaml_stand_in){number}, node_out);
}

static void add_call(call_stack *calls, uintptr_t descriptor)
{
    if (calls->depth < MAX_SITE_DEPTH && (calls->depth == 0 || calls->descriptors[calls->depth - 1] != descriptor))
        calls->descriptors[calls->depth++] = descriptor;
}

/* The interpreter leaves a number on top of a stack that it suspends. A parent may have no frame left. */
static bool read_interpreted_calls(hf_ocaml_walker *walker, uintptr_t address, uintptr_t handlers, call_stack *calls)
{
    hf_stack_reader reader = {&walker->pieces};
    uintptr_t top = hf_space_word(walker->space, address);
    if (top % HF_WORD_BYTES || top >= handlers || hf_space_word(walker->space, top) % 2 == 0)
        return false;
    for (uintptr_t slot = top; slot < handlers; slot += HF_WORD_BYTES) {
        uintptr_t word = hf_space_word(walker->space, slot);
        if (hf_stack_reader_next(&reader, word) == HF_WORD_IS_FRAME)
            add_call(calls, word);
        else if (calls->depth == 0 && slot >= top + MAX_WORDS_BEFORE_FRAME * (uintptr_t)HF_WORD_BYTES)
            return false;
    }
    return true;
}

/* False unless the frames fill the stack exactly. It reads nothing outside the stack. */
static bool read_calls(hf_ocaml_walker *walker, uintptr_t address, uintptr_t handlers, call_stack *calls)
{
    const hf_ocaml_offsets *at = &walker->layout->at;
    calls->depth = 0;
    if (walker->is_bytecode)
        return read_interpreted_calls(walker, address, handlers, calls);
    for (uintptr_t frame = hf_space_word(walker->space, address) + at->first_frame; frame < handlers;) {
        uintptr_t return_address = hf_saved_code_address(walker->space, frame + (uintptr_t)at->return_address);
        uintptr_t found = hf_ocaml_frames_find(&walker->frames, return_address);
        if (!found)
            return false;
        hf_ocaml_descriptor descriptor = hf_ocaml_descriptor_at(walker->space, found);
        if (descriptor.returns_to_c || descriptor.frame_bytes == 0)
            return descriptor.returns_to_c && frame + at->stack_header_bytes == handlers;
        add_call(calls, found);
        frame += descriptor.frame_bytes;
    }
    return false;
}

/* Memprof does not see stacks, so the site of one is where it is suspended. */
static hf_error *write_site(hf_ocaml_walker *walker, uint32_t node, uintptr_t address, uintptr_t handlers)
{
    double rate = walker->writer.description.sample_rate;
    call_stack calls;
    if (rate == 0 || !read_calls(walker, address, handlers, &calls) || calls.depth == 0)
        return NULL;
    uintptr_t count = (uintptr_t)((double)(handlers - address) / HF_WORD_BYTES * rate);
    hf_ocaml_sample sample = {.count = HF_MAX(count, (uintptr_t)1), .stack = calls.descriptors, .depth = calls.depth};
    sample.is_cut = calls.depth == MAX_SITE_DEPTH;
    return hf_ocaml_write_stack_sample(walker, node, sample);
}

hf_error *hf_ocaml_link_stacks(hf_ocaml_walker *walker, size_t first)
{
    for (size_t index = first; index < walker->stacks.fibers.count && !walker->space->faulted; index++) {
        hf_address_entry stack = walker->stacks.fibers.items[index];
        uint32_t node;
        walker->stacks.stack_bytes -= stack.value - stack.address;
        HF_TRY(link_stack(walker, stack.address, stack.value, HF_OUTSIDE_FIBER_STACK, &node));
        HF_TRY(write_site(walker, node, stack.address, stack.value));
    }
    return NULL;
}

static void examine(search *state, uintptr_t address, uintptr_t stack_pointer, uintptr_t limit)
{
    hf_ocaml_walker *walker = state->walker;
    const hf_ocaml_offsets *at = &walker->layout->at;
    uintptr_t header_end = address + at->fiber_handler + HF_WORD_BYTES;
    if (stack_pointer < header_end || stack_pointer >= limit)
        return;
    uintptr_t trap = hf_space_word(walker->space, address + at->fiber_trap);
    uintptr_t handlers = hf_space_word(walker->space, address + at->fiber_handler);
    bool has_trap =
        walker->is_bytecode ? trap == 0 && handlers > stack_pointer : trap > stack_pointer && handlers > trap;
    if (!has_trap || handlers > limit - at->handler_bytes || handlers - address > MAX_STACK_BYTES ||
        handlers % MALLOC_ALIGNMENT)
        return;

    /* A thread's first stack handles no effects. */
    call_stack calls;
    if (hf_address_table_find(&walker->stacks.fibers, address) || !read_calls(walker, address, handlers, &calls) ||
        hf_space_word(walker->space, handlers + at->handler_effect) & 1)
        return;
    fiber *found = hf_arena_allocate(&state->arena, 1, sizeof *found);
    state->is_out_of_memory |= !found;
    if (found) {
        *found = (fiber){address, handlers, state->found};
        state->found = found;
    }
}

static void search_range(void *context, uintptr_t start, uintptr_t end, uintptr_t limit)
{
    search *state = context;
    const char *bytes = hf_space_bytes(state->walker->space, start, end - start);
    for (uintptr_t offset = 0; bytes && offset + HF_WORD_BYTES <= end - start; offset += MALLOC_ALIGNMENT) {
        uintptr_t word;
        memcpy(&word, bytes + offset, sizeof word);
        if (HF_UNLIKELY(word - (start + offset) < MAX_STACK_BYTES))
            examine(state, start + offset, word, limit);
    }
}

static bool is_suspended(const search *state, uintptr_t address)
{
    for (unsigned depth = 0; address && depth < MAX_NESTED_FIBERS; depth++) {
        const uint64_t *parent = hf_map_find(&state->parents, address);
        if (!parent)
            return false;
        address = (uintptr_t)*parent;
    }
    return address == 0;
}

static hf_error *write_found(search *state)
{
    hf_ocaml_walker *walker = state->walker;
    for (const fiber *found = state->found; found; found = found->next) {
        uintptr_t parent = hf_space_word(walker->space, found->handlers + walker->layout->at.handler_parent);
        HF_TRY(hf_map_put(&state->parents, found->address, parent));
    }

    bool has_root = false;
    for (const fiber *found = state->found; found; found = found->next) {
        if (!is_suspended(state, found->address))
            continue;
        if (!has_root)
            hf_snapshot_writer_root(&walker->writer, &(hf_snapshot_root){HF_ROOT_RUNTIME, HF_DROPPED_STACKS_ROOT, -1});
        has_root = true;
        uint32_t node;
        HF_TRY(link_stack(walker, found->address, found->handlers, HF_OUTSIDE_DROPPED_STACK, &node));
        HF_TRY(write_site(walker, node, found->address, found->handlers));
    }
    return hf_ocaml_drain(walker);
}

static bool has_effects(const hf_ocaml_walker *walker)
{
    return walker->is_bytecode ? hf_bytecode_unit_named(hf_pieces_at(&walker->pieces, 0), "Stdlib__Effect") != NULL
                               : hf_symbols_find(&walker->program->symbols, "camlStdlib__Effect") != 0;
}

hf_error *hf_ocaml_write_dropped_fibers(hf_ocaml_walker *walker)
{
    const hf_ocaml_program *program = walker->program;
    if (!walker->has_domains || !program->each_range || !has_effects(walker))
        return NULL;

    HF_TRY(hf_address_table_sort(&walker->stacks.fibers));
    search state = {walker};
    program->each_range(program->range_context, search_range, &state);
    hf_error *error = state.is_out_of_memory ? &hf_out_of_memory : write_found(&state);
    hf_arena_deinit(&state.arena);
    hf_map_deinit(&state.parents);
    return error;
}
