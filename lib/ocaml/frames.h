/* The descriptors that ocamlopt emits for each return address: the frame's size, its live values and its source.
 *
 * They are read from the program's own tables, so no function of the runtime is called. A descriptor is known by its
 * address in the program. */
#ifndef HF_OCAML_FRAMES_H
#define HF_OCAML_FRAMES_H

#include "object/symbols.h"
#include "ocaml/long_names.h"
#include "ocaml/runtime.h"
#include "recording/code_writer.h"

typedef struct {
    hf_address_space *space;
    bool has_wide_locations;
    hf_u64_vector tables;         /* one for each unit */
    hf_address_table descriptors; /* by return address */
    hf_long_names *long_names;
    bool is_for_windows; /* whatever this system is */
} hf_ocaml_frames;

typedef struct {
    uintptr_t return_address;
    bool returns_to_c; /* there is no frame: a run of OCaml frames ends here */
    uint32_t frame_bytes;
    uint32_t live_count;
    uintptr_t live_offsets; /* 16 bits each: an even offset from the stack pointer, or twice a register's number + 1 */
    uint32_t block_count;   /* that are allocated here at once */
    uintptr_t block_sizes;  /* 8 bits each */
    uint32_t source_count;  /* one for each block of a combined allocation; 0 without debug information */
    uintptr_t sources;
    uintptr_t next; /* the following descriptor of its table */
} hf_ocaml_descriptor;

/* The distinct tables of one kind, such as "frametable": those in the runtime's list at `list`, which ends in 0, and
 * those that only symbols tell of, which are Dynlink's. */
hf_error *hf_ocaml_unit_tables(hf_address_space *space, const hf_symbols *symbols, uintptr_t list, const char *part,
                               hf_u64_vector *tables) HF_MUST_USE;

hf_error *hf_ocaml_frames_init(hf_ocaml_frames *frames, const hf_ocaml_runtime *runtime, hf_address_space *space,
                               const hf_symbols *symbols) HF_MUST_USE;
void hf_ocaml_frames_deinit(hf_ocaml_frames *frames);

/* 0 if it is no return address of OCaml code. */
static inline uintptr_t hf_ocaml_frames_find(const hf_ocaml_frames *frames, uintptr_t return_address)
{
    const hf_address_entry *entry = hf_address_table_find(&frames->descriptors, return_address);
    return entry ? entry->value : 0;
}

hf_ocaml_descriptor hf_ocaml_descriptor_at(hf_address_space *space, uintptr_t address);

/* Stores the calls at a descriptor, innermost first, and returns their number: 0 without debug information, more than
 * 1 after inlining, and at most HF_MAX_INLINED_FRAMES. The texts last as long as the frames and the space. */
size_t hf_ocaml_frames_source(const hf_ocaml_frames *frames, uintptr_t descriptor, hf_source_frame *source);

/* The last of those calls, which lies in the function that owns the frame. */
bool hf_ocaml_frames_outermost(const hf_ocaml_frames *frames, uintptr_t descriptor, hf_source_frame *source_out);

/* As hf_ocaml_frames_source, for one block of a combined allocation. */
size_t hf_ocaml_frames_source_of_part(const hf_ocaml_frames *frames, uintptr_t descriptor, size_t part,
                                      hf_source_frame *source);

/* Of the descriptors for the code from `start` to `end`, the one that is earliest in the source; or 0. */
uintptr_t hf_ocaml_frames_earliest(const hf_ocaml_frames *frames, uintptr_t start, uintptr_t end);

#endif
