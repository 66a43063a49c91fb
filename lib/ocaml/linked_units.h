/* The compilation units of a program for x86-64 Windows, found without any symbol.
 *
 * When it links a program, ocamlopt lists each unit's roots, data, code and frame table. These four lists lie side by
 * side and have a form that nothing else has, so they are found by searching the program's data. */
#ifndef HF_OCAML_LINKED_UNITS_H
#define HF_OCAML_LINKED_UNITS_H

#include "object/pe_file.h"
#include "ocaml/frames.h"

typedef struct {
    hf_address_range code;
    hf_address_range data;
    uintptr_t frametable;
    uintptr_t gc_roots; /* 0 for the first unit */
} hf_linked_unit;

typedef struct {
    /* Addresses, named as the runtime names them. */
    uintptr_t caml_globals;
    uintptr_t caml_data_segments;
    uintptr_t caml_code_segments;
    uintptr_t caml_frametable;

    hf_vector(hf_linked_unit) all; /* in the order of linking; the first is the one that the linker makes up */
    hf_address_table by_code;      /* their indices */
    hf_ocaml_frames frames;
    bool has_fibers;

    /* The runtime's assembly, from the first routine that OCaml code calls to just past the start of the last. */
    hf_address_range assembly;
} hf_linked_units;

void hf_linked_units_deinit(hf_linked_units *units);

/* Searches one section of writable data, and leaves `units` zeroed if the lists are not there. They borrow the space,
 * in which all the code that the lists name must be readable unless the space checks its reads. */
hf_error *hf_linked_units_find(hf_linked_units *units, hf_address_space *space, hf_address_range data) HF_MUST_USE;

/* The same for all of a file. */
hf_error *hf_linked_units_find_in_file(hf_linked_units *units, hf_pe_file *file) HF_MUST_USE;

/* The unit whose code holds `address`, or NULL. */
const hf_linked_unit *hf_linked_unit_at(const hf_linked_units *units, uintptr_t address);

#endif
