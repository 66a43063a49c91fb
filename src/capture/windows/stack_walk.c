#include "capture/windows/stack_walk.h"

#include "ocaml/code_names.h"

enum {
    MOST_FRAMES = 1 << 17,
    MOST_UNDESCRIBED_FRAMES = 1 << 12, /* each may be costly, and torn links can form a ring */
    MOST_ROOT_BLOCKS = 1024,
    CONTINUATION_TAG = 245
};

typedef enum {
    FOUND_CALLER,
    OUTERMOST,
    LOST,
} outcome;

static uint32_t described_frame_bytes(const void *program, uintptr_t return_address)
{
    const hf_walked_program *walked = program;
    uintptr_t descriptor = hf_ocaml_frames_find(walked->frames, return_address);
    return descriptor ? hf_ocaml_descriptor_at(walked->space, descriptor).frame_bytes : 0;
}

static bool is_glue(const hf_walked_program *program, uintptr_t address)
{
    return address >= program->glue_start && address < program->glue_end;
}

/* A C function without unwind data has no frame. Nor has the runtime's routine that raises exceptions until it cuts the
 * stack, after which no return address of OCaml code is on top. */
static bool leave_frameless(const hf_walked_program *program, const hf_pe_image *image, hf_machine *machine)
{
    bool in_glue = is_glue(program, machine->address);
    machine->address = hf_machine_pop(machine, program->space);
    return in_glue ? hf_ocaml_frames_find(program->frames, machine->address) != 0 : !image->holds_ocaml;
}

/* The continuation that the C frame from `start` to `end` has registered as a root, or 0. */
static uintptr_t rooted_continuation(const hf_walked_program *program, uintptr_t domain, uintptr_t start, uintptr_t end)
{
    const size_t first_table = 3;
    hf_address_space *space = program->space;
    uintptr_t roots = hf_space_word(space, domain + program->fibers->at.local_roots);
    for (unsigned count = 0; roots && roots < start && count < MOST_ROOT_BLOCKS; count++)
        roots = hf_space_word(space, roots);
    if (roots < start || roots >= end)
        return 0;
    uintptr_t block = hf_space_word(space, hf_space_field(space, roots, first_table));
    return hf_space_u8(space, block - HF_WORD_BYTES) == CONTINUATION_TAG && block % HF_WORD_BYTES == 0 ? block : 0;
}

/* For the length of a callback from C, OCaml 5 moves the current fiber's parent into a continuation. The C function
 * puts it back before it returns, and so does this, in the log. */
static void restore_parent(const hf_walked_program *program, hf_store_log *stores, uintptr_t domain, uintptr_t start,
                           uintptr_t end)
{
    hf_address_space *space = program->space;
    uintptr_t continuation = rooted_continuation(program, domain, start, end);
    if (!continuation || stores->count == HF_COUNT(stores->entries))
        return;
    const hf_ocaml_offsets *at = &program->fibers->at;
    uintptr_t fiber = hf_store_log_load(stores, stores->count, space, domain + at->current_stack);
    uintptr_t handlers = hf_space_word(space, fiber + at->fiber_handler);
    stores->entries[stores->count++] =
        (hf_address_entry){handlers + at->handler_parent, hf_space_word(space, continuation) - 1};
}

static outcome step(const hf_walked_program *program, hf_store_log *stores, bool is_stopped, hf_machine *machine)
{
    const hf_pe_image *image = program->image_at(program->context, machine->address);
    if (!image)
        return LOST;
    uint32_t frame_bytes = is_stopped ? 0 : described_frame_bytes(program, machine->address);
    if (frame_bytes) {
        hf_machine_leave_ocaml_frame(machine, program->space, frame_bytes);
        return FOUND_CALLER;
    }

    hf_emulated_program code = {program->space, program->glue_start, program->glue_end, described_frame_bytes, program};
    uintptr_t entry = hf_unwind_data_find(program->space, image, machine->address - !is_stopped);
    if (!entry && hf_emulate_return(&code, stores, machine))
        return FOUND_CALLER;
    if (!entry)
        return is_stopped && leave_frameless(program, image, machine) ? FOUND_CALLER : LOST;

    program->space->faulted = false;
    if (!hf_unwind_data_apply(program->space, image, entry, is_stopped, machine) || program->space->faulted)
        return LOST;
    /* The system starts each thread with a null return address. */
    return machine->address == 0 && !image->holds_ocaml ? OUTERMOST : FOUND_CALLER;
}

static bool is_return_address(const hf_walked_program *program, uintptr_t address)
{
    return hf_ocaml_frames_find(program->frames, address) ||
           (program->image_at(program->context, address) && hf_arch_follows_call(program->space, address));
}

hf_error *hf_stack_walk(const hf_walked_program *program, hf_machine machine, hf_stack_keys *keys)
{
    hf_store_log stores;
    stores.count = 0;
    HF_TRY(hf_vector_push(keys, machine.address + HF_STOPPED_HERE));
    hf_machine callee = {0};
    for (size_t depth = 0, undescribed = 0; depth < MOST_FRAMES && undescribed < MOST_UNDESCRIBED_FRAMES; depth++) {
        bool is_described = hf_ocaml_frames_find(program->frames, machine.address) != 0;
        undescribed += !is_described;
        hf_machine here = machine;
        outcome result = step(program, &stores, depth == 0, &machine);
        if (program->fibers && is_glue(program, callee.address) && !is_described)
            restore_parent(program, &stores, callee.registers[HF_R14], here.registers[HF_RSP],
                           machine.registers[HF_RSP]);
        callee = here;
        if (result == OUTERMOST)
            return NULL;
        if (result == LOST || !is_return_address(program, machine.address))
            break;
        HF_TRY(hf_vector_push(keys, machine.address));
    }
    return hf_vector_push(keys, HF_INCOMPLETE_KEY);
}
