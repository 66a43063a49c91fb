/* The part of a runtime's description that its installed headers give. The library takes it from there, as it depends
 * on the processor and on how the compiler was configured. scripts/describe-ocaml prints the same list. */
#ifndef HF_RECORDER_OCAML_HEADER_OFFSETS_H
#define HF_RECORDER_OCAML_HEADER_OFFSETS_H

#include <caml/mlvalues.h>

#include <caml/backtrace_prim.h>
#include <caml/io.h>
#include <caml/stack.h>
#include <caml/version.h>

#define HF_IN_STATE(field) offsetof(caml_domain_state, field)
#define HF_IN_LOCATION(field) offsetof(struct caml_loc_info, field)

/* Some offsets are known only to macros, which are applied to an address to learn them. */
static uintnat hf_probed_words[32];
#define HF_PROBE ((char *)&hf_probed_words[16])
#define HF_PROBED(pointer) ((char *)(pointer)-HF_PROBE)

#ifndef Saved_return_address_raw
#define Saved_return_address_raw Saved_return_address
#endif

#if OCAML_VERSION_MAJOR >= 5
#include <caml/fiber.h>
#include <caml/finalise.h>
#include <caml/startup_aux.h>

#define HF_STACK_OFFSETS_OF_MAJOR_VERSION(X)                                                                           \
    X(first_frame, HF_PROBED(First_frame(HF_PROBE)))                                                                   \
    X(saved_gc_regs, HF_PROBED(&Saved_gc_regs(HF_PROBE)))                                                              \
    X(stack_header_bytes, Stack_header_size)

#define HF_OFFSETS_OF_MAJOR_VERSION(X)                                                                                 \
    X(current_stack, HF_IN_STATE(current_stack))                                                                       \
    X(minor_tables, HF_IN_STATE(minor_tables))                                                                         \
    X(c_stack, HF_IN_STATE(c_stack))                                                                                   \
    X(ephe_info, HF_IN_STATE(ephe_info))                                                                               \
    X(final_info, HF_IN_STATE(final_info))                                                                             \
    X(shared_heap, HF_IN_STATE(shared_heap))                                                                           \
    X(domain_index, HF_IN_STATE(id))                                                                                   \
    X(unique_id, HF_IN_STATE(unique_id))                                                                               \
    X(dls_root, HF_IN_STATE(dls_root))                                                                                 \
    X(memprof, HF_IN_STATE(memprof))                                                                                   \
    X(external_interrupt, HF_IN_STATE(requested_external_interrupt))                                                   \
    X(fiber_trap, offsetof(struct stack_info, exception_ptr))                                                          \
    X(fiber_handler, offsetof(struct stack_info, handler))                                                             \
    X(handler_effect, offsetof(struct stack_handler, handle_effect))                                                   \
    X(handler_parent, offsetof(struct stack_handler, parent))                                                          \
    X(handler_bytes, sizeof(struct stack_handler))                                                                     \
    X(final_first, offsetof(struct caml_final_info, first))                                                            \
    X(final_last, offsetof(struct caml_final_info, last))                                                              \
    X(final_todo, offsetof(struct caml_final_info, todo_head))                                                         \
    X(location_line, HF_IN_LOCATION(loc_start_lnum))                                                                   \
    X(location_start_column, HF_IN_LOCATION(loc_start_chr))                                                            \
    X(location_end_column, HF_IN_LOCATION(loc_end_offset))                                                             \
    X(section_table, offsetof(struct caml_params, section_table))                                                      \
    X(size_bits, HEADER_WOSIZE_BITS)                                                                                   \
    X(channel_bytes, sizeof(struct channel) + IO_BUFFER_SIZE)
#else
#include <caml/major_gc.h>

#define HF_STACK_OFFSETS_OF_MAJOR_VERSION(X) X(callback_link, HF_PROBED(Callback_link(HF_PROBE)))

#define HF_OFFSETS_OF_MAJOR_VERSION(X)                                                                                 \
    X(top_of_stack, HF_IN_STATE(top_of_stack))                                                                         \
    X(minor_tables, HF_IN_STATE(ref_table))                                                                            \
    X(bottom_of_stack, HF_IN_STATE(bottom_of_stack))                                                                   \
    X(last_return_address, HF_IN_STATE(last_return_address))                                                           \
    X(exception_pointer, HF_IN_STATE(exception_pointer))                                                               \
    X(in_minor_collection, HF_IN_STATE(in_minor_collection))                                                           \
    X(extern_sp, HF_IN_STATE(extern_sp))                                                                               \
    X(stack_high, HF_IN_STATE(stack_high))                                                                             \
    X(chunk_size, HF_PROBED(&Chunk_size(HF_PROBE)))                                                                    \
    X(chunk_next, HF_PROBED(&Chunk_next(HF_PROBE)))                                                                    \
    X(location_line, HF_IN_LOCATION(loc_lnum))                                                                         \
    X(location_start_column, HF_IN_LOCATION(loc_startchr))                                                             \
    X(location_end_column, HF_IN_LOCATION(loc_endchr))                                                                 \
    X(size_bits, 8 * sizeof(value) - 10 - PROFINFO_WIDTH)                                                              \
    X(channel_bytes, sizeof(struct channel))
#endif

#define HF_HEADER_OFFSETS(X)                                                                                           \
    X(young_ptr, HF_IN_STATE(young_ptr))                                                                               \
    X(young_start, HF_IN_STATE(young_start))                                                                           \
    X(young_end, HF_IN_STATE(young_end))                                                                               \
    X(local_roots, HF_IN_STATE(local_roots))                                                                           \
    X(gc_regs, HF_IN_STATE(gc_regs))                                                                                   \
    X(backtrace_last_exn, HF_IN_STATE(backtrace_last_exn))                                                             \
    X(channel_end, offsetof(struct channel, end))                                                                      \
    X(location_file, HF_IN_LOCATION(loc_filename))                                                                     \
    X(location_function, HF_IN_LOCATION(loc_defname))                                                                  \
    HF_OFFSETS_OF_MAJOR_VERSION(X)

/* Those of native code's stacks, which the headers have only for a processor that is named. */
#define HF_STACK_OFFSETS(X)                                                                                            \
    X(return_address, HF_PROBED(&Saved_return_address_raw(HF_PROBE)))                                                  \
    HF_STACK_OFFSETS_OF_MAJOR_VERSION(X)

#endif
