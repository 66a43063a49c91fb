#include "capture/attach/positions.h"

#include "capture/attach/tracee.h"

#ifdef HF_CAN_SNAPSHOT_FROM_OUTSIDE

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
        hf_address_table_find(&target->resumptions, hf_arch_skip_heap_check(&target->space, registers->address));
    hf_call_place caller = hf_arch_place_of_return(locator->memory, registers);
    position->kind = HF_AT_SAFE_POINT;
    if (resumption) {
        position->return_address = hf_ocaml_descriptor_at(&target->space, resumption->value).return_address;
    } else if (follows_call_of_ocaml(target, registers->address)) {
        position->result = registers->result;
    } else if (hf_arch_is_return(&target->space, registers->address) &&
               follows_call_of_ocaml(target, caller.return_address)) {
        position->stack_pointer = caller.stack_pointer;
        position->return_address = caller.return_address;
        position->result = registers->result;
    } else {
        position->kind = HF_BETWEEN_POINTS;
    }
}

/* OCaml 4 runs C on the same stack, which may be deep. OCaml 5 notes where its C stack goes on. */
static bool runs_domain(const thread_locator *locator, const hf_native_thread *thread, uintptr_t state)
{
    uintptr_t top = hf_space_word(locator->memory,
                                  state + (locator->has_domains ? locator->at->c_stack : locator->at->top_of_stack));
    uintptr_t depth = top - thread->registers.stack_pointer;
    const hf_image *image = &locator->target->image;
    for (size_t index = 0; index < image->threads.count; index++) {
        if (top - image->threads.items[index].registers.stack_pointer < depth)
            return false;
    }
    return thread->registers.stack_pointer <= top && (!locator->has_domains || depth < HF_MAX_C_STACK_BYTES);
}

static uintptr_t domain_of(const thread_locator *locator, const hf_native_thread *thread, bool is_in_ocaml)
{
    const hf_ocaml_program *program = &locator->target->program;
    for (size_t index = 0; index < program->domains.count; index++) {
        uintptr_t state = program->domains.items[index].state;
        if (is_in_ocaml ? !locator->has_domains || thread->registers.domain_state == state
                        : runs_domain(locator, thread, state))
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

static hf_thread_in_c thread_in_c(const thread_locator *locator, const hf_position *position)
{
    const hf_target *target = locator->target;
    return (hf_thread_in_c){locator->memory, &position->thread->registers, target->compiled, target->glue};
}

static void place_between_points(hf_position *position, hf_call_place place)
{
    position->kind = HF_BETWEEN_POINTS;
    position->stack_pointer = place.stack_pointer;
    position->return_address = place.return_address;
}

/* A [@@noalloc] external is called directly, so the runtime saves nothing. */
static void locate_in_c_5(const thread_locator *locator, hf_position *position)
{
    hf_address_space *memory = locator->memory;
    uintptr_t top = hf_space_word(memory, position->state + locator->at->c_stack);
    uintptr_t fiber = hf_space_word(memory, position->state + locator->at->current_stack);
    hf_thread_in_c thread = thread_in_c(locator, position);
    hf_c_entry entry = hf_arch_entry_on_c_stack(&thread, top);
    if (entry.kind == HF_ENTRY_IS_LOST && position->kind != HF_AT_REST) {
        place_between_points(position, (hf_call_place){position->return_address, hf_space_word(memory, fiber)});
        return;
    }
    if (entry.kind != HF_ENTERED_DIRECTLY) {
        uintptr_t frame = hf_space_word(memory, fiber) + locator->at->first_frame;
        recognise_collector(locator, position, hf_saved_code_address(memory, frame - HF_WORD_BYTES));
        return;
    }

    hf_code_range stack = {fiber, hf_space_word(memory, fiber + locator->at->fiber_handler)};
    uintptr_t *kept = &entry.place.stack_pointer;
    for (uintptr_t slot = top; !hf_code_range_holds(stack, *kept) && slot > position->stack_pointer;) {
        slot -= HF_WORD_BYTES;
        *kept = hf_space_word(memory, slot);
    }
    place_between_points(position, entry.place);
}

static void locate_in_c_4(const thread_locator *locator, hf_position *position)
{
    hf_address_space *memory = locator->memory;
    uintptr_t state = position->state;
    hf_call_place saved = {hf_space_word(memory, state + locator->at->last_return_address),
                           hf_space_word(memory, state + locator->at->bottom_of_stack)};
    hf_thread_in_c thread = thread_in_c(locator, position);
    hf_c_entry entry =
        hf_arch_entry_on_shared_stack(&thread, saved, hf_space_word(memory, state + locator->at->exception_pointer));

    /* Windows has callers leave room for C, in which the return address of a call that is over may linger. */
    hf_call_place caller = position->thread->caller_of_c;
    if (hf_code_range_holds(thread.compiled, caller.return_address) &&
        !hf_code_range_holds(thread.glue, hf_arch_call_target(memory, caller.return_address)) &&
        hf_arch_follows_call(memory, caller.return_address))
        entry = (hf_c_entry){HF_ENTERED_DIRECTLY, caller};

    /* A thread that waits may be in no OCaml code yet, or may have taken the place of one that has ended. */
    if (position->kind == HF_AT_REST || entry.kind == HF_NOT_FROM_OCAML)
        return;
    if (entry.kind == HF_ENTERED_DIRECTLY)
        place_between_points(position, entry.place);
    else if (hf_find_on_stack(memory, position->stack_pointer, saved.stack_pointer, locator->target->compactor))
        position->kind = HF_MOVING_BLOCKS;
    else if (entry.kind == HF_ENTRY_IS_LOST)
        position->kind = HF_BETWEEN_POINTS;
    else
        recognise_collector(locator, position, saved.return_address);
}

static hf_position locate(const thread_locator *locator, const hf_native_thread *thread)
{
    const hf_registers *registers = &thread->registers;
    bool is_compiled = hf_target_is_compiled(locator->target, registers->address);
    bool is_in_ocaml = is_compiled || hf_code_range_holds(locator->target->glue, registers->address);
    hf_position position = {HF_BETWEEN_POINTS, thread, domain_of(locator, thread, is_in_ocaml),
                            registers->stack_pointer, registers->address};
    if (is_compiled && position.state)
        locate_in_compiled_code(locator, &position);
    if (is_in_ocaml)
        return position;

    position.kind = hf_thread_was_waiting(locator->memory, registers) ? HF_AT_REST
                    : position.state                                  ? HF_IN_C_CALL
                                                                      : HF_IN_FOREIGN_CODE;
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
        if (hf_target_is_compiled(target, positions->items[index].thread->registers.address))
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

#endif
