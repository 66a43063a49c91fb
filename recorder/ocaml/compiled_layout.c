#include "linked_runtime.h"

/* The runtime's headers describe native code only under these names, which its own build defines. */
#define CAML_INTERNALS
#define NATIVE_CODE
#ifndef CAML_NAME_SPACE
#define CAML_NAME_SPACE
#endif
#if defined(__x86_64__) || defined(_M_X64)
#define TARGET_amd64
#elif defined(__aarch64__)
#define TARGET_arm64
#endif

#include <caml/version.h>

#if (OCAML_VERSION >= 41300 && OCAML_VERSION < 50000 || OCAML_VERSION >= 50300) &&                                     \
    (defined(TARGET_amd64) || defined(TARGET_arm64))

#include <caml/mlvalues.h>

#include <caml/backtrace_prim.h>
#include <caml/io.h>
#include <caml/stack.h>
#if OCAML_VERSION_MAJOR >= 5
#include <caml/fiber.h>
#include <caml/finalise.h>
#else
#include <caml/major_gc.h>
#endif

#define STATE(field) ((uint32_t)offsetof(caml_domain_state, field))
#define LOCATION(field) ((uint32_t)offsetof(struct caml_loc_info, field))

/* Some offsets are known only to macros, which are applied to this address to learn them. */
static uintnat probe[32];
#define BASE ((char *)&probe[16])
#define OFFSET(pointer) ((int32_t)((char *)(pointer)-BASE))

#if OCAML_VERSION_MAJOR >= 5
static void fill_by_major_version(hf_ocaml_layout *layout)
{
    hf_ocaml_public_layout *at = &layout->at;
    at->current_stack = STATE(current_stack);
    at->ephe_info = STATE(ephe_info);
    at->final_info = STATE(final_info);
    at->shared_heap = STATE(shared_heap);
    at->unique_id = STATE(unique_id);
    at->dls_root = STATE(dls_root);
    at->memprof = STATE(memprof);
    at->first_frame = (uint32_t)OFFSET(First_frame(BASE));
    at->saved_gc_regs = (uint32_t)OFFSET(&Saved_gc_regs(BASE));
    at->stack_header_bytes = Stack_header_size;
    at->fiber_handler = offsetof(struct stack_info, handler);
    at->handler_parent = offsetof(struct stack_handler, parent);
    at->final_first = offsetof(struct caml_final_info, first);
    at->final_last = offsetof(struct caml_final_info, last);
    at->final_todo = offsetof(struct caml_final_info, todo_head);
    at->location_line = LOCATION(loc_start_lnum);
    at->location_start_column = LOCATION(loc_start_chr);
    at->location_end_column = LOCATION(loc_end_chr);
    at->size_bits = HEADER_WOSIZE_BITS;
    at->channel_bytes = sizeof(struct channel) + IO_BUFFER_SIZE;
#ifdef WITH_FRAME_POINTERS
    layout->frame_pointers = true;
#endif
}
#else
static void fill_by_major_version(hf_ocaml_layout *layout)
{
    hf_ocaml_public_layout *at = &layout->at;
    at->top_of_stack = STATE(top_of_stack);
    at->bottom_of_stack = STATE(bottom_of_stack);
    at->last_return_address = STATE(last_return_address);
    at->callback_link = (uint32_t)OFFSET(Callback_link(BASE));
    at->chunk_size = OFFSET(&Chunk_size(BASE));
    at->chunk_next = OFFSET(&Chunk_next(BASE));
    at->location_line = LOCATION(loc_lnum);
    at->location_start_column = LOCATION(loc_startchr);
    at->location_end_column = LOCATION(loc_endchr);
    at->size_bits = 54 - PROFINFO_WIDTH;
    at->channel_bytes = sizeof(struct channel);
}
#endif

hf_error *hf_ocaml_compiled_layout(hf_ocaml_layout *layout_out)
{
    hf_ocaml_layout layout = {.major = OCAML_VERSION_MAJOR, .minor = OCAML_VERSION_MINOR};
    layout.at = (hf_ocaml_public_layout){
        .young_ptr = STATE(young_ptr),
        .young_start = STATE(young_start),
        .young_end = STATE(young_end),
        .local_roots = STATE(local_roots),
        .gc_regs = STATE(gc_regs),
        .backtrace_last_exn = STATE(backtrace_last_exn),
        .return_address = OFFSET(&Saved_return_address(BASE)),
        .location_file = LOCATION(loc_filename),
        .location_function = LOCATION(loc_defname),
    };
    fill_by_major_version(&layout);

    const hf_ocaml_layout *known = hf_ocaml_known_layout(layout.major, layout.minor, layout.frame_pointers);
    layout.private_at = known ? known->private_at : NULL;
    *layout_out = layout;
    return NULL;
}

#else

hf_error *hf_ocaml_compiled_layout(hf_ocaml_layout *layout_out)
{
    (void)layout_out;
    return hf_error_create(HF_ERROR_UNRECOGNISED, "heap snapshots need OCaml 4.13, 4.14, or 5.3 or later, on x86-64 or "
                                                  "arm64; this is OCaml " OCAML_VERSION_STRING);
}

#endif
