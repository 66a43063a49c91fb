#include "ocaml/stacks.h"

#include "arch/arch.h"

enum {
    HANDLERS_OF_A_FIBER = 3
};

static hf_error *add_value(hf_ocaml_stack_scan *scan, uintptr_t descriptor, uintptr_t slot)
{
    uintptr_t value = hf_space_word(scan->frames->space, slot);
    return value & 1 ? NULL : hf_vector_push(&scan->values, (hf_address_entry){descriptor, value});
}

static uintptr_t return_address_at(const hf_ocaml_stack_scan *scan, uintptr_t stack_pointer)
{
    return hf_saved_code_address(scan->frames->space, stack_pointer + (uintptr_t)scan->layout->at.return_address);
}

/* Goes through one run of OCaml frames, and leaves the stack pointer where C entered it; or 0 if it gets lost. */
static hf_error *scan_run(hf_ocaml_stack_scan *scan, hf_ocaml_context *context)
{
    hf_address_space *space = scan->frames->space;
    for (uintptr_t address; (address = hf_ocaml_frames_find(scan->frames, context->return_address));) {
        hf_ocaml_descriptor descriptor = hf_ocaml_descriptor_at(space, address);
        if (descriptor.returns_to_c)
            return NULL;
        if (descriptor.frame_bytes == 0)
            break;

        for (uintptr_t index = 0; index < descriptor.live_count; index++) {
            uintptr_t offset = hf_space_u16(space, descriptor.live_offsets + 2 * index);
            uintptr_t slot =
                offset & 1 ? context->registers + offset / 2 * HF_WORD_BYTES : context->stack_pointer + offset;
            HF_TRY(add_value(scan, address, slot));
        }
        context->stack_pointer += descriptor.frame_bytes;
        context->return_address = return_address_at(scan, context->stack_pointer);
    }
    scan->unfinished++;
    context->stack_pointer = 0;
    return NULL;
}

hf_error *hf_ocaml_scan_context(hf_ocaml_stack_scan *scan, hf_ocaml_context context)
{
    hf_address_space *space = scan->frames->space;
    for (hf_link run = hf_link_first(context.stack_pointer); run.at;) {
        HF_TRY(scan_run(scan, &context));
        if (!context.stack_pointer)
            break;
        uintptr_t saved = context.stack_pointer + scan->layout->at.callback_link;
        context = (hf_ocaml_context){hf_space_field(space, saved, 0), hf_space_field(space, saved, 1),
                                     hf_space_field(space, saved, 2)};
        hf_link_advance(space, &run, context.stack_pointer);
    }
    return NULL;
}

/* Gives the top of what is left to scan. The program's initialisers run on an empty stack. */
static uintptr_t leave_out_bindings(hf_ocaml_stack_scan *scan, uintptr_t frame, uintptr_t top)
{
    hf_code_place place = hf_pieces_find(scan->pieces, frame);
    uint32_t words = place.number == 0 ? hf_bytecode_bound_words(place.piece, place.offset) : 0;
    if (words > 0)
        scan->initialiser = (hf_ocaml_initialiser){place.offset, top};
    return top - (uintptr_t)words * HF_WORD_BYTES;
}

hf_error *hf_ocaml_scan_interpreted(hf_ocaml_stack_scan *scan, uintptr_t stack_pointer, uintptr_t top)
{
    hf_stack_reader reader = {scan->pieces};
    uintptr_t frame = 0;
    size_t first_unowned = scan->values.count;
    for (uintptr_t slot = stack_pointer; slot < top; slot += HF_WORD_BYTES) {
        uintptr_t word = hf_space_word(scan->frames->space, slot);
        hf_stack_word kind = hf_stack_reader_next(&reader, word);
        if (kind == HF_WORD_IS_VALUE) {
            HF_TRY(add_value(scan, frame, slot));
        } else if (kind == HF_WORD_IS_GLUE) {
            first_unowned = HF_MIN(first_unowned, scan->values.count);
        } else if (kind == HF_WORD_IS_FRAME) {
            for (frame = word; first_unowned < scan->values.count; first_unowned++)
                scan->values.items[first_unowned].address = frame;
            first_unowned = SIZE_MAX;
            top = leave_out_bindings(scan, frame, top);
        }
    }
    return NULL;
}

static hf_error *scan_fiber(hf_ocaml_stack_scan *scan, uintptr_t stack_pointer, uintptr_t top, uintptr_t registers)
{
    if (scan->pieces)
        return hf_ocaml_scan_interpreted(scan, stack_pointer, top);

    const hf_ocaml_offsets *at = &scan->layout->at;
    while (stack_pointer < top) {
        stack_pointer += at->first_frame;
        hf_ocaml_context context = {stack_pointer, return_address_at(scan, stack_pointer), registers};
        HF_TRY(scan_run(scan, &context));
        if (!context.stack_pointer)
            break;
        registers = hf_space_word(scan->frames->space, context.stack_pointer + at->saved_gc_regs);
        stack_pointer = context.stack_pointer + at->stack_header_bytes;
    }
    return NULL;
}

hf_error *hf_ocaml_scan_fibers(hf_ocaml_stack_scan *scan, uintptr_t fiber, uintptr_t registers)
{
    hf_address_space *space = scan->frames->space;
    const hf_ocaml_offsets *at = &scan->layout->at;
    for (hf_link link = hf_link_first(fiber); link.at;) {
        /* A fiber starts with its stack pointer, and its handlers lie above its stack. */
        uintptr_t handlers = hf_space_word(space, link.at + at->fiber_handler);
        HF_TRY(scan_fiber(scan, hf_space_word(space, link.at), handlers, registers));
        for (uintptr_t index = 0; index < HANDLERS_OF_A_FIBER; index++)
            HF_TRY(add_value(scan, 0, handlers + index * HF_WORD_BYTES));
        scan->stack_bytes += handlers - link.at;
        HF_TRY(hf_vector_push(&scan->fibers, (hf_address_entry){link.at, handlers}));
        hf_link_advance(space, &link, hf_space_word(space, handlers + at->handler_parent));
    }
    return NULL;
}
