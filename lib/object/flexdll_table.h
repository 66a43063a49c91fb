/* The table of global symbols that flexlink, OCaml's linker on Windows, leaves in an executable's data for Dynlink.
 * Stripping does not remove it. It is a count, and that many pairs of an address and a pointer to a name. */
#ifndef HF_OBJECT_FLEXDLL_TABLE_H
#define HF_OBJECT_FLEXDLL_TABLE_H

#include "object/pe_file.h"

/* Finds the table by one of its entries, and adds all of them without sizes. A file that has none adds nothing. */
hf_error *hf_flexdll_add_symbols(hf_pe_file *file, hf_symbol known, hf_symbols *symbols) HF_MUST_USE;

#endif
