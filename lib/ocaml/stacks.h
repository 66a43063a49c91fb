/* Finds the live values on OCaml's stacks, as the collector does. */
#ifndef HF_OCAML_STACKS_H
#define HF_OCAML_STACKS_H

#include "ocaml/frames.h"

typedef struct {
    const hf_ocaml_layout *layout;
    const hf_ocaml_frames *frames;

    /* Each value found, which is no integer, under its frame's descriptor; or under 0 for a fiber's handlers. */
    hf_address_table values;
    hf_address_table fibers; /* all that were scanned, each with its handlers */
    uint64_t stack_bytes;
    size_t unfinished; /* stacks that led to an unknown return address */
} hf_ocaml_stack_scan;

/* Where a thread of OCaml 4 last left OCaml code. `stack_pointer` is 0 if it is in none. */
typedef struct {
    uintptr_t stack_pointer;
    uintptr_t return_address;
    uintptr_t registers;
} hf_ocaml_context;

hf_error *hf_ocaml_scan_context(hf_ocaml_stack_scan *scan, hf_ocaml_context context) HF_MUST_USE;

/* A fiber of OCaml 5, which may be 0, and its parents. */
hf_error *hf_ocaml_scan_fibers(hf_ocaml_stack_scan *scan, uintptr_t fiber, uintptr_t registers) HF_MUST_USE;

#endif
