/* The symbols of OCaml's code in a program for x86-64 Windows that has none, being stripped or linked by MSVC.
 *
 * The code shows where each function starts and ends, and the frame tables give the names. A function that neither
 * calls nor allocates, or that was compiled without -g, is called "(unknown)". So is such a unit "Unit" and a number.
 */
#ifndef HF_OCAML_RECOVERED_SYMBOLS_H
#define HF_OCAML_RECOVERED_SYMBOLS_H

#include "ocaml/linked_units.h"

/* Adds these and sorts, all spelled as in OCaml 5:
 *   - the four lists, such as caml_globals, and caml_program;
 *   - for each unit camlFoo, its block where it has just one, and camlFoo.entry, .gc_roots, .frametable, .code_begin,
 *     .code_end, .data_begin and .data_end;
 *   - each other function, as camlFoo.name_0.
 * The runtime's C functions and variables stay unknown. */
hf_error *hf_ocaml_recover_symbols(const hf_linked_units *units, hf_symbols *symbols) HF_MUST_USE;

#endif
