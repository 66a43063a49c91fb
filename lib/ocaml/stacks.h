/* Finds the live values on OCaml's stacks, as the collector does. */
#ifndef HF_OCAML_STACKS_H
#define HF_OCAML_STACKS_H

#include "ocaml/frames.h"
#include "ocaml/pieces.h"

/* Where the initialiser of one of a bytecode program's own units stands. `base` is 0 if none has bindings. */
typedef struct {
    uint32_t offset;
    uintptr_t base;
} hf_ocaml_initialiser;

typedef struct {
    const hf_ocaml_layout *layout;
    const hf_ocaml_frames *frames;
    const hf_pieces
        *pieces; /* NULL for native code. In bytecode, a frame's descriptor is the address where it stands. */

    /* Each value found, which is no integer, under its frame's descriptor; or under 0 for a fiber's handlers. */
    hf_address_table values;
    hf_address_table fibers; /* all that were scanned, each with its handlers */
    uint64_t stack_bytes;
    size_t unfinished;                /* stacks that led to an unknown return address */
    hf_ocaml_initialiser initialiser; /* whose bindings are not among the values */
} hf_ocaml_stack_scan;

/* Where a thread of OCaml 4 last left OCaml code. `stack_pointer` is 0 if it is in none. */
typedef struct {
    uintptr_t stack_pointer;
    uintptr_t return_address;
    uintptr_t registers;
} hf_ocaml_context;

hf_error *hf_ocaml_scan_context(hf_ocaml_stack_scan *scan, hf_ocaml_context context) HF_MUST_USE;

/* The interpreter's stack of a thread of OCaml 4. */
hf_error *hf_ocaml_scan_interpreted(hf_ocaml_stack_scan *scan, uintptr_t stack_pointer, uintptr_t top) HF_MUST_USE;

/* A fiber of OCaml 5, which may be 0, and its parents. */
hf_error *hf_ocaml_scan_fibers(hf_ocaml_stack_scan *scan, uintptr_t fiber, uintptr_t registers) HF_MUST_USE;

#endif
