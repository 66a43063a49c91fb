/* The runtime that the library is compiled for and linked with. The preload library has no part in this. */
#ifndef HF_RECORDER_OCAML_LINKED_RUNTIME_H
#define HF_RECORDER_OCAML_LINKED_RUNTIME_H

#include "ocaml/runtime.h"

/* This version's description, with what the compiler's headers say. Fails for a version that has none. Native
 * code's stacks are described only for a processor that is known. */
hf_error *hf_ocaml_compiled_layout(hf_ocaml_layout *layout_out) HF_MUST_USE;

/* Finds the symbols that hf_host_find_collector needs, also in an executable that exports none. */
hf_symbol_finder hf_ocaml_linked_symbols(void);

/* Fills in hf_host. The module Holdfast must have registered its closures. */
void hf_library_host_init(bool is_native);

#endif
