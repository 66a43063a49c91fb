/* What differs between versions of OCaml's runtime: sizes, and offsets in bytes into its structures.
 *
 * The linked library takes the public part from its compiler's headers. The preload library and the command carry it
 * for the versions that they know, on x86-64. The private part is in no header, so it always comes from those tables.
 * A field that a version does not have is 0. */
#ifndef HF_OCAML_LAYOUT_H
#define HF_OCAML_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    /* The domain's state. */
    uint32_t young_ptr;
    uint32_t young_start;
    uint32_t young_end;
    uint32_t local_roots;
    uint32_t gc_regs;
    uint32_t backtrace_last_exn;
    uint32_t top_of_stack; /* OCaml 4 */
    uint32_t bottom_of_stack;
    uint32_t last_return_address;
    uint32_t current_stack; /* OCaml 5 */
    uint32_t ephe_info;
    uint32_t final_info;
    uint32_t shared_heap;
    uint32_t unique_id;
    uint32_t dls_root;
    uint32_t memprof;

    /* Stacks, relative to a frame's stack pointer. */
    int32_t return_address;
    uint32_t callback_link; /* OCaml 4 */
    uint32_t first_frame;   /* OCaml 5 */
    uint32_t saved_gc_regs;
    uint32_t stack_header_bytes;

    /* Fibers, in OCaml 5. */
    uint32_t fiber_handler;
    uint32_t handler_parent;

    /* The head that lies before each chunk of OCaml 4's major heap. */
    int32_t chunk_size;
    int32_t chunk_next;

    /* A domain's finalisers, in OCaml 5. */
    uint32_t final_first;
    uint32_t final_last;
    uint32_t final_todo;

    /* struct caml_loc_info, which caml_debuginfo_location fills. The numbers in it are ints. */
    uint32_t location_file;
    uint32_t location_function;
    uint32_t location_line;
    uint32_t location_start_column;
    uint32_t location_end_column;

    uint32_t size_bits;     /* the width of the size in a header */
    uint32_t channel_bytes; /* buffer included */
} hf_ocaml_public_layout;

typedef struct {
    /* The record of a system thread. Its first word is the Thread.t, and the next two link the ring. */
    uint32_t thread_local_roots;
    uint32_t thread_gc_regs;
    uint32_t thread_last_exn;
    uint32_t thread_top_of_stack; /* OCaml 4 */
    uint32_t thread_bottom_of_stack;
    uint32_t thread_return_address;
    uint32_t thread_current_stack; /* OCaml 5 */

    /* A Memprof entry, relative to its user data. */
    int32_t sample_block;
    int32_t sample_words;
    int32_t sample_flags; /* a 32-bit word; the masks are given where a caller needs them */
    uint32_t sample_born_young;
    uint32_t sample_promoted;
    uint32_t sample_deallocated;
    uint32_t sample_allocation_reported;
} hf_ocaml_private_layout;

typedef struct {
    unsigned major;
    unsigned minor;
    bool frame_pointers; /* matters only to OCaml 5 */
    hf_ocaml_public_layout at;
    const hf_ocaml_private_layout *private_at; /* NULL for a version that is newer than the tables */
} hf_ocaml_layout;

/* NULL for a version that the tables don't hold. */
const hf_ocaml_layout *hf_ocaml_known_layout(unsigned major, unsigned minor, bool frame_pointers);

#endif
