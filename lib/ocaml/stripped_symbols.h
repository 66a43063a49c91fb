/* An OCaml program's symbols, also where its file has none.
 *
 * On Windows that is usual, since MSVC's linker writes them only to a PDB. There FlexDLL's table names the runtime, and
 * the frame tables name the OCaml code that it leaves out. */
#ifndef HF_OCAML_STRIPPED_SYMBOLS_H
#define HF_OCAML_STRIPPED_SYMBOLS_H

#include "object/symbols.h"

/* As hf_coff_add_symbols, for a file with COFF symbols or a 64-bit OCaml program without. It does not sort. */
hf_error *hf_ocaml_add_pe_symbols(const void *bytes, size_t length, uintptr_t base, hf_symbols *symbols) HF_MUST_USE;

/* As hf_symbols_load_own, on any system. */
hf_error *hf_ocaml_load_own_symbols(hf_symbols *symbols) HF_MUST_USE;

#endif
