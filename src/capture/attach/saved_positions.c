#include "capture/attach/positions.h"

#include "ocaml/names.h"
#include "ocaml/stacks.h"

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

/* Not an address that a process has, so the saved registers hide none of the process's memory. */
#define REGISTERS_ADDRESS ((uintptr_t)1 << (8 * HF_WORD_BYTES - 1))

enum {
    MAX_SEARCHED_BYTES = 1 << 16,
};

static hf_error *save_registers(hf_image *image, const hf_registers *from, uintptr_t *address_out)
{
    const uint64_t in_order[] = {HF_COLLECTOR_REGISTERS(*from)};
    char *bytes = hf_arena_allocate(&image->texts, 1, sizeof in_order);
    if (!bytes)
        return &hf_out_of_memory;
    memcpy(bytes, in_order, sizeof in_order);
    uintptr_t start = HF_MAX(REGISTERS_ADDRESS, image->copied.items[image->copied.count - 1].end);
    *address_out = start;
    return hf_image_add_memory(image, (hf_memory_range){start, start + sizeof in_order, bytes});
}

static void save_frame(hf_target *target, uintptr_t state, uintptr_t stack_pointer, uintptr_t return_address)
{
    const hf_ocaml_offsets *at = &target->runtime.layout.at;
    if (!target->runtime.layout.has_domains) {
        hf_image_store(&target->image, state + at->bottom_of_stack, stack_pointer);
        hf_image_store(&target->image, state + at->last_return_address, return_address);
        return;
    }
    hf_image_store(&target->image, hf_space_word(&target->space, state + at->current_stack),
                   stack_pointer - at->first_frame);
    hf_image_store(&target->image, stack_pointer - HF_WORD_BYTES, return_address);
}

/* Leaves the domain's running stack, or in OCaml 5 its running fiber, without frames. */
static void save_no_frame(hf_target *target, uintptr_t state)
{
    const hf_ocaml_offsets *at = &target->runtime.layout.at;
    if (!target->runtime.layout.has_domains) {
        save_frame(target, state, 0, 0);
        return;
    }
    uintptr_t fiber = hf_space_word(&target->space, state + at->current_stack);
    hf_image_store(&target->image, fiber, hf_space_word(&target->space, fiber + at->fiber_handler));
}

static hf_error *check_saved_stack(hf_target *target, uintptr_t state, bool *is_whole_out)
{
    hf_address_space *space = &target->space;
    const hf_ocaml_offsets *at = &target->runtime.layout.at;
    hf_ocaml_stack_scan scan = {.layout = &target->runtime.layout, .frames = &target->frames};
    hf_error *error;
    space->faulted = false;
    if (target->runtime.layout.has_domains) {
        error = hf_ocaml_scan_fibers(&scan, hf_space_word(space, state + at->current_stack), 0);
    } else {
        error = hf_ocaml_scan_context(&scan, (hf_ocaml_context){hf_space_word(space, state + at->bottom_of_stack),
                                                                hf_space_word(space, state + at->last_return_address)});
    }
    *is_whole_out = !scan.unfinished && !space->faulted;
    hf_vector_deinit(&scan.values);
    return error;
}

/* The unused slots of the running function's frame may hold return addresses of calls that are long over. */
static uintptr_t smallest_frame(hf_target *target, uintptr_t address)
{
    const hf_symbol *function = hf_ocaml_symbol_at(&target->program.symbols, address);
    const hf_address_table *descriptors = &target->frames.descriptors;
    if (!function || function->address == address)
        return HF_WORD_BYTES;

    uintptr_t smallest = UINTPTR_MAX;
    size_t end = hf_address_table_rank(descriptors, hf_symbols_end(&target->program.symbols, function) + 1);
    for (size_t rank = hf_address_table_rank(descriptors, function->address + 1); rank < end; rank++)
        smallest = HF_MIN(smallest, hf_ocaml_descriptor_at(&target->space, descriptors->items[rank].value).frame_bytes);
    return smallest == UINTPTR_MAX ? HF_WORD_BYTES : HF_MAX(smallest, (uintptr_t)HF_WORD_BYTES);
}

/* Takes the first return address from which the frames lead to the end of the stack. */
static hf_error *save_outer_frames(hf_target *target, const hf_position *position)
{
    for (uintptr_t offset = smallest_frame(target, position->return_address); offset < MAX_SEARCHED_BYTES;
         offset += HF_WORD_BYTES) {
        uintptr_t frame = position->stack_pointer + offset;
        uintptr_t return_address = hf_saved_code_address(&target->space, frame - HF_WORD_BYTES);
        if (!hf_ocaml_frames_find(&target->frames, return_address) ||
            hf_code_range_holds(target->glue, hf_arch_call_target(&target->space, return_address)))
            continue;
        bool is_whole;
        save_frame(target, position->state, frame, return_address);
        HF_TRY(check_saved_stack(target, position->state, &is_whole));
        if (is_whole)
            return NULL;
    }
    save_no_frame(target, position->state);
    return NULL;
}

static hf_error *save_safe_point(hf_target *target, const hf_position *position)
{
    uintptr_t registers = 0;
    HF_TRY(save_registers(&target->image, &position->thread->registers, &registers));
    hf_image_store(&target->image, position->state + target->runtime.layout.at.gc_regs, registers);
    save_frame(target, position->state, position->stack_pointer, position->return_address);
    return position->result ? hf_vector_push(&target->program.other_roots, position->result) : NULL;
}

hf_error *hf_positions_save(hf_target *target, const hf_positions *positions)
{
    target->program.other_roots.count = 0;
    for (size_t index = 0; index < positions->count; index++) {
        const hf_position *position = &positions->items[index];
        if (position->kind == HF_AT_SAFE_POINT)
            HF_TRY(save_safe_point(target, position));
        else if (position->kind == HF_BETWEEN_POINTS && position->state)
            HF_TRY(save_outer_frames(target, position));
    }
    return NULL;
}

#endif
