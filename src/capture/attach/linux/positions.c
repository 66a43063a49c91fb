#include "capture/attach/linux/positions.h"

#include "capture/attach/linux/tracee.h"

enum {
    /* No C code is taken to use more stack, nor is more searched. */
    MAX_C_STACK_BYTES = 1 << 20,
};

typedef struct {
    hf_target *target;
    hf_address_space *memory;
    const hf_ocaml_offsets *at;
    bool has_domains;
} thread_locator;

/* What C returns need not be a value, and after the collector the live registers are another matter. */
static bool follows_call_of_ocaml(hf_target *target, uintptr_t address)
{
    uintptr_t callee = hf_arch_call_target(&target->space, address);
    return hf_ocaml_frames_find(&target->frames, address) && (!callee || hf_target_is_compiled(target, callee));
}

static void locate_in_compiled_code(const thread_locator *locator, hf_position *position)
{
    hf_target *target = locator->target;
    const hf_registers *registers = &position->thread->registers;
    const hf_address_entry *resumption =
        hf_address_table_find(&target->resumptions, hf_arch_skip_heap_check(&target->space, registers->rip));
    uintptr_t caller = hf_space_word(locator->memory, registers->rsp);
    position->kind = HF_AT_SAFE_POINT;
    if (resumption) {
        position->return_address = hf_ocaml_descriptor_at(&target->space, resumption->value).return_address;
    } else if (follows_call_of_ocaml(target, registers->rip)) {
        position->result = registers->rax;
    } else if (hf_arch_is_return(&target->space, registers->rip) && follows_call_of_ocaml(target, caller)) {
        position->stack_pointer += HF_WORD_BYTES;
        position->return_address = caller;
        position->result = registers->rax;
    } else {
        position->kind = HF_BETWEEN_POINTS;
    }
}

/* OCaml 4 runs C on the same stack, which may be deep. OCaml 5 notes where its C stack goes on. */
static bool runs_domain(const thread_locator *locator, const hf_native_thread *thread, uintptr_t state)
{
    uintptr_t top = hf_space_word(locator->memory,
                                  state + (locator->has_domains ? locator->at->c_stack : locator->at->top_of_stack));
    uintptr_t depth = top - thread->registers.rsp;
    const hf_image *image = &locator->target->image;
    for (size_t index = 0; index < image->threads.count; index++) {
        if (top - image->threads.items[index].registers.rsp < depth)
            return false;
    }
    return thread->registers.rsp <= top && (!locator->has_domains || depth < MAX_C_STACK_BYTES);
}

static uintptr_t domain_of(const thread_locator *locator, const hf_native_thread *thread, bool is_in_ocaml)
{
    const hf_ocaml_program *program = &locator->target->program;
    for (size_t index = 0; index < program->domains.count; index++) {
        uintptr_t state = program->domains.items[index].state;
        if (is_in_ocaml ? !locator->has_domains || thread->registers.r14 == state : runs_domain(locator, thread, state))
            return state;
    }
    return 0;
}

static void recognise_collector(const thread_locator *locator, hf_position *position, uintptr_t return_address)
{
    if (position->kind == HF_IN_C_CALL &&
        hf_arch_call_target(&locator->target->space, return_address) == locator->target->call_gc)
        position->kind = HF_IN_COLLECTOR;
}

/* A [@@noalloc] external is called directly, so the runtime saves nothing. */
static void locate_in_c_5(const thread_locator *locator, hf_position *position)
{
    hf_address_space *memory = locator->memory;
    uintptr_t top = hf_space_word(memory, position->state + locator->at->c_stack);
    uintptr_t caller = hf_space_word(memory, top - HF_WORD_BYTES);
    uintptr_t fiber = hf_space_word(memory, position->state + locator->at->current_stack);
    if (!hf_code_range_holds(locator->target->compiled, caller)) {
        uintptr_t frame = hf_space_word(memory, fiber) + locator->at->first_frame;
        recognise_collector(locator, position, hf_space_word(memory, frame - HF_WORD_BYTES));
        return;
    }

    /* The caller keeps its stack pointer in rbx, which C has either saved or left alone. */
    hf_code_range stack = {fiber, hf_space_word(memory, fiber + locator->at->fiber_handler)};
    const hf_registers *registers = &position->thread->registers;
    uintptr_t saved = registers->rbx;
    for (uintptr_t slot = top; !hf_code_range_holds(stack, saved) && slot > registers->rsp;) {
        slot -= HF_WORD_BYTES;
        saved = hf_space_word(memory, slot);
    }
    position->kind = HF_BETWEEN_POINTS;
    position->stack_pointer = saved;
    position->return_address = caller;
}

/* The first word from `start` on that points into the code, or 0. */
static uintptr_t find_on_stack(const thread_locator *locator, uintptr_t start, uintptr_t end, hf_code_range code)
{
    for (uintptr_t slot = start; slot < end && slot - start < MAX_C_STACK_BYTES; slot += HF_WORD_BYTES) {
        if (hf_code_range_holds(code, hf_space_word(locator->memory, slot)))
            return slot;
    }
    return 0;
}

/* What was saved is current if it describes a call that has not returned, and no OCaml code runs below that call. */
static void locate_in_c_4(const thread_locator *locator, hf_position *position)
{
    hf_address_space *memory = locator->memory;
    uintptr_t state = position->state;
    uintptr_t start = position->stack_pointer;
    uintptr_t bottom = hf_space_word(memory, state + locator->at->bottom_of_stack);
    uintptr_t handler = hf_space_word(memory, state + locator->at->exception_pointer);
    uintptr_t return_address = hf_space_word(memory, state + locator->at->last_return_address);
    bool is_saved =
        bottom > start && handler >= bottom && hf_space_word(memory, bottom - HF_WORD_BYTES) == return_address;
    if (is_saved && position->kind == HF_IN_C_CALL && find_on_stack(locator, start, bottom, locator->target->compactor))
        position->kind = HF_MOVING_BLOCKS;
    if (is_saved)
        recognise_collector(locator, position, return_address);

    /* A thread that waits may be in no OCaml code yet, or may have taken the place of one that has ended. */
    if (is_saved || position->kind == HF_AT_REST || handler < start)
        return;
    position->kind = HF_BETWEEN_POINTS;
    for (uintptr_t slot; (slot = find_on_stack(locator, start, handler, locator->target->compiled));) {
        start = slot + HF_WORD_BYTES;
        position->stack_pointer = start;
        position->return_address = hf_space_word(memory, slot);
        uintptr_t callee = hf_arch_call_target(&locator->target->space, position->return_address);
        if (callee && !hf_target_is_compiled(locator->target, callee))
            return;
    }
}

static hf_position locate(const thread_locator *locator, const hf_native_thread *thread)
{
    const hf_registers *registers = &thread->registers;
    bool is_compiled = hf_target_is_compiled(locator->target, registers->rip);
    bool is_in_ocaml = is_compiled || hf_code_range_holds(locator->target->glue, registers->rip);
    hf_position position = {HF_BETWEEN_POINTS, thread, domain_of(locator, thread, is_in_ocaml), registers->rsp,
                            registers->rip};
    if (is_compiled && position.state)
        locate_in_compiled_code(locator, &position);
    if (is_in_ocaml)
        return position;

    position.kind = hf_thread_was_waiting(registers) ? HF_AT_REST : position.state ? HF_IN_C_CALL : HF_IN_FOREIGN_CODE;
    if (position.state)
        (locator->has_domains ? locate_in_c_5 : locate_in_c_4)(locator, &position);
    return position;
}

/* In OCaml 5 blocks move only once every domain has left OCaml code. */
static bool are_blocks_moving(const thread_locator *locator, const hf_positions *positions)
{
    const hf_target *target = locator->target;
    if (!locator->has_domains) {
        return target->program.domains.count > 0 &&
               hf_space_word(locator->memory,
                             target->program.domains.items[0].state + locator->at->in_minor_collection);
    }
    for (size_t index = 0; index < positions->count; index++) {
        if (hf_target_is_compiled(target, positions->items[index].thread->registers.rip))
            return false;
    }
    return hf_space_word(locator->memory, target->stop_leader) != 0;
}

hf_error *hf_positions_find(hf_target *target, hf_address_space *memory, hf_positions *positions)
{
    const thread_locator locator = {target, memory, &target->runtime.layout.at, target->runtime.layout.has_domains};
    positions->count = 0;
    for (size_t index = 0; index < target->image.threads.count; index++)
        HF_TRY(hf_vector_push(positions, locate(&locator, &target->image.threads.items[index])));
    if (are_blocks_moving(&locator, positions)) {
        for (size_t index = 0; index < positions->count; index++)
            positions->items[index].kind = HF_MOVING_BLOCKS;
    }
    return NULL;
}
