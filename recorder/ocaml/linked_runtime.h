/* The runtime that the library is compiled for and linked with. The preload library has no part in this. */
#ifndef HF_RECORDER_OCAML_LINKED_RUNTIME_H
#define HF_RECORDER_OCAML_LINKED_RUNTIME_H

#include "ocaml/runtime.h"

/* From the compiler's headers. Fails for a version whose heap cannot be walked. */
hf_error *hf_ocaml_compiled_layout(hf_ocaml_layout *layout_out) HF_MUST_USE;

/* Finds the symbols of HF_OCAML_SYMBOLS, also in an executable that exports none. */
hf_symbol_finder hf_ocaml_linked_symbols(void);

#endif
